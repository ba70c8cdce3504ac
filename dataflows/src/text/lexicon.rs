//! What is known of about 170,000 English words and names, by the key of their folded spelling.

use std::sync::LazyLock;

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

use super::table::Table;
use crate::key::Key;

/// The length of a word vector.
pub const DIMENSIONS: usize = 48;

/// A word's place among its likes, in units of 1/24 of a standard deviation.
pub type Vector = [i8; DIMENSIONS];

bitflags! {
    /// The lists that a word is on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Classes: u16 {
        /// An ordinary English word.
        const DICTIONARY = 1;
        /// Mostly a verb or an adverb.
        const VERBAL = 1 << 1;
        const PERSON_NOUN = 1 << 2;
        const GROUP_NOUN = 1 << 3;
        const PLACE_NOUN = 1 << 4;
        const GIVEN_NAME = 1 << 5;
        /// A given name that is seldom a surname.
        const FIRST_NAME = 1 << 6;
        const SURNAME = 1 << 7;
        /// A surname that too many share for it to identify anyone.
        const COMMON_SURNAME = 1 << 8;
        /// The first of the several words of a name in the gazetteer.
        const BEGINS_NAME = 1 << 9;
    }
}

/// One word. Shares run from 0 to 255.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Entry {
    pub classes: u16,
    /// The natural logarithm of its probability in web text, plus 20.
    pub frequency: u8,
    /// The share of its uses in web text that have a capital.
    pub capitalised: u8,
    /// The share that are all capitals.
    pub all_capitals: u8,
    /// The share that have a capital inside a sentence of edited prose, from 1; 0 if unknown.
    pub capitalised_in_prose: u8,
    /// The paths of the Brown clusters of its lower-case and capitalised forms, from the lowest bit.
    pub clusters: [u16; 2],
}

impl Entry {
    /// Whether it is on any of these lists.
    pub fn is(&self, any_of: Classes) -> bool {
        self.classes & any_of.bits() != 0
    }
}

static TABLES: LazyLock<(Table<Entry>, Table<Vector>)> = LazyLock::new(|| {
    let (entries, rest) = Table::read(include_bytes!("../../models/lexicon.bin"));
    (entries, Table::read(rest).0)
});

/// Starts to load a word's entry.
#[inline]
pub(crate) fn announce_entry(folded: Key) {
    TABLES.0.announce(folded);
}

/// Starts to load a word's vector.
#[inline]
pub(crate) fn announce_vector(folded: Key) {
    TABLES.1.announce(folded);
}

pub(crate) fn entry(folded: Key) -> Option<Entry> {
    TABLES.0.get(folded)
}

pub(crate) fn vector(folded: Key) -> Option<Vector> {
    TABLES.1.get(folded)
}
