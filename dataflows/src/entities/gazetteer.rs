//! The embedded list of places, organisations and well-known persons, by the key of their words.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use crate::analysis::{Extent, Place};
use crate::key::{Key, combine};
use crate::text::table::Table;
use crate::text::{Terms, Token, Traits};

/// What a listed name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// A whole country.
    Country,
    /// A part of a country, such as a state.
    Region,
    /// A large town.
    City,
    /// A smaller one.
    Town,
    /// A location without coordinates.
    Landmark,
    /// One of the few hundred that are most in the news.
    Organization,
    /// A business.
    Company,
    /// Any other body of people.
    Group,
    /// One human being.
    Person,
    /// The adjective or the people of a country or region.
    Demonym,
    /// Any other named thing.
    Other,
}

impl Category {
    /// In the order of their numbers.
    pub const ALL: [Category; 11] = {
        use Category::*;
        [Country, Region, City, Town, Landmark, Organization, Company, Group, Person, Demonym, Other]
    };

    /// Whether the name means this nearly always, whatever else bears it.
    pub(super) fn is_prominent(self) -> bool {
        matches!(
            self,
            Category::Country | Category::Region | Category::City | Category::Organization | Category::Demonym
        )
    }
}

/// One meaning of a name. A name's meanings are listed by prominence.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Listing {
    /// A [`Category`] in the low four bits, and the flags below.
    pub tag: u8,
    /// Hundredths of a degree.
    pub coordinates: [i16; 2],
    /// Zeros for what is not a place.
    pub country: [u8; 2],
    /// A hash of the first-level division that it is or lies in, or 0.
    pub region: u8,
    /// Where its canonical key and name are, or 0 if the name is canonical itself.
    pub canonical: [u8; 3],
}

impl Listing {
    /// The name is not used in English.
    pub const FOREIGN: u8 = 1 << 4;
    /// The name is a short acronym, which is another word unless it is in capitals.
    pub const CAPITALS: u8 = 1 << 5;
    /// It is the demonym of a region, not of a country.
    pub const REGIONAL: u8 = 1 << 6;

    /// What it stands for.
    pub fn category(&self) -> Category {
        Category::ALL[usize::from(self.tag & 15)]
    }

    pub(super) fn place(&self) -> Option<Place> {
        let extent = match self.category() {
            Category::Demonym if self.tag & Listing::REGIONAL != 0 => Extent::Region,
            Category::Country | Category::Demonym => Extent::Country,
            Category::Region => Extent::Region,
            Category::City | Category::Town => Extent::Town,
            _ => return None,
        };
        let [latitude, longitude] = self.coordinates.map(|hundredths| f32::from(hundredths) / 100.0);
        Some(Place { latitude, longitude, country: self.country, extent })
    }

    pub(super) fn is_place(&self) -> bool {
        self.country != [0; 2]
    }

    /// The key of the name that stands for all its aliases.
    pub(super) fn canonical_key(&self) -> Option<Key> {
        Some(Key::from_le_bytes(*self.canonical_record()?.first_chunk()?))
    }

    pub(super) fn canonical_name(&self) -> Option<&'static str> {
        let (len, name) = self.canonical_record()?[size_of::<Key>()..].split_first()?;
        str::from_utf8(&name[..usize::from(*len)]).ok()
    }

    fn canonical_record(&self) -> Option<&'static [u8]> {
        let [low, middle, high] = self.canonical;
        let offset = u32::from_le_bytes([low, middle, high, 0]) as usize;
        (offset > 0).then(|| &GAZETTEER.canonical[offset..])
    }
}

struct Gazetteer {
    listings: Table<'static, Listing>,
    /// The keys of the names of several words, and of their prefixes. This small table spares most lookups in the other.
    prefixes: Table<'static, ()>,
    /// After one unused byte, records of a key, a length byte and a name.
    canonical: &'static [u8],
}

static GAZETTEER: LazyLock<Gazetteer> = LazyLock::new(|| {
    let (listings, rest) = Table::read(include_bytes!("../../models/gazetteer.bin"));
    let (prefixes, canonical) = Table::read(rest);
    Gazetteer { listings, prefixes, canonical }
});

/// The key of a name: its folded words in order, whatever stands between them.
#[inline]
pub(super) fn name_key(tokens: &[Token], terms: &Terms) -> Key {
    let mut key = 0;
    for token in tokens {
        if token.is(Traits::WORD) {
            key = combine(key, terms[token.term].folded);
        }
    }
    key
}

/// Starts to load the meanings of a name.
#[inline]
pub(super) fn announce(key: Key) {
    GAZETTEER.listings.announce(key);
}

/// The meanings of a name, in English text or in any other.
#[inline]
pub(super) fn listings(key: Key, in_english: bool) -> impl Iterator<Item = Listing> {
    GAZETTEER.listings.all(key).filter(move |listing| !in_english || listing.tag & Listing::FOREIGN == 0)
}

/// The length and first meaning of the longest name of several words that the tokens begin with.
pub(super) fn longest_phrase(tokens: &[Token], terms: &Terms, in_english: bool) -> Option<(usize, Listing)> {
    let (mut key, mut longest) = (combine(0, terms[tokens[0].term].folded), None);
    for (index, token) in tokens.iter().enumerate().skip(1) {
        if !token.is(Traits::WORD) {
            if token.is(Traits::CONNECTOR) && tokens[index - 1].is(Traits::WORD) {
                continue;
            }
            break;
        }
        key = combine(key, terms[token.term].folded);
        if GAZETTEER.prefixes.get(key).is_none() {
            break;
        }
        longest = listings(key, in_english).next().map(|listing| (index + 1, listing)).or(longest);
    }
    longest
}
