//! What one reading of a document yields. No later stage reads its text again, except to quote it.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::document::Document;
use crate::key::Key;

/// How many of a document's entities count towards events, as in Vavliakis et al.
pub const SALIENT_ENTITIES: usize = 5;

/// A document with its analysis.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysed {
    /// [`Document::identity`], computed once.
    pub identity: Key,
    /// The document as it came.
    pub document: Document,
    /// Its words and names.
    pub analysis: Analysis,
}

/// The words and names of a document. It depends on that document and the settings alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// Content words in reading order, the title's first. Stop words, URLs and handles are left out,
    /// but every mention of an entity has at least one word here.
    #[serde(with = "crate::plain")]
    pub words: Vec<Word>,
    /// Distinct entities, the most salient first.
    pub entities: Vec<Entity>,
    /// The byte offset at which each sentence of the text (not the title) begins.
    pub sentences: SmallVec<[u32; 4]>,
    /// All words and numbers, stop words included.
    pub tokens: u32,
    /// URLs.
    pub links: u32,
    /// Most letters are in a script that cannot be split into words.
    pub unsupported_script: bool,
}

/// One occurrence of a content word or number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Word {
    /// The key of its lower-case stem.
    pub stem: Key,
    /// Byte offset into the title or the text, by [`Marks::TITLE`].
    pub start: u32,
    /// Its length in bytes.
    pub len: u8,
    /// What is known of this occurrence.
    pub marks: Marks,
    /// Index into [`Analysis::entities`] of the name that it is part of, or [`Word::NO_ENTITY`].
    pub entity: u16,
}

bitflags! {
    /// What is known of one occurrence of a word.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Marks: u8 {
        /// It stands in the title.
        const TITLE = 1;
        /// It directly follows the previous content word, with no stop word or punctuation between.
        const ADJACENT = 2;
        /// It can be part of a noun phrase: a noun, an adjective or a name.
        const NOMINAL = 4;
        /// It begins with a digit.
        const NUMBER = 8;
        /// It is (part of) a hashtag.
        const HASHTAG = 16;
        /// It is (part of) an amount of money.
        const MONEY = 32;
        /// It names a weekday or a month.
        const CALENDAR = 64;
    }
}

impl Word {
    /// The `entity` of a word that is part of no name.
    pub const NO_ENTITY: u16 = u16::MAX;

    /// The word as its document spells it.
    pub fn spelling<'a>(&self, document: &'a Document) -> &'a str {
        let field = if self.marks.contains(Marks::TITLE) { &document.title } else { &document.text };
        &field[self.start as usize..][..self.len as usize]
    }
}

/// One thing that a document names, however often and in whatever forms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    /// The same for every name of the thing, in every document, and never the key of a stem.
    pub key: Key,
    /// Its class.
    pub kind: Kind,
    /// The canonical name, or the fullest form in the document.
    pub name: CompactString,
    /// Where it is, if it is a location with known coordinates.
    pub place: Option<Place>,
}

/// The class of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// One human being.
    Person,
    /// A company, agency, team or other body.
    Organization,
    /// A place of any size.
    Location,
    /// Any other named thing.
    Other,
}

/// Where a location is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Degrees north.
    pub latitude: f32,
    /// Degrees east.
    pub longitude: f32,
    /// ISO 3166-1 alpha-2.
    pub country: [u8; 2],
    /// How much ground it covers.
    pub extent: Extent,
}

/// How much ground a place covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Extent {
    /// A town or city.
    Town,
    /// A part of a country, such as a state.
    Region,
    /// A whole country.
    Country,
}

impl Analysis {
    /// The entities that count towards events.
    pub fn salient(&self) -> &[Entity] {
        &self.entities[..self.entities.len().min(SALIENT_ENTITIES)]
    }
}
