//! An event as users see it.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::analysis::{Kind, Place};
use crate::document::Time;
use crate::key::Key;

/// All that is said of an event. It refers to nothing in the engine's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The same on every run with the same documents and settings.
    pub id: Key,
    /// The id of the story that it belongs to.
    pub story: Key,
    /// Greater is more important.
    pub score: f64,
    /// The title or sentence of its most typical document.
    pub headline: String,
    /// The time of its first document.
    pub start: Time,
    /// The close of the period that revealed it.
    pub detected: Time,
    /// The start of its busiest period.
    pub peak: Time,
    /// The time of its last document.
    pub end: Time,
    /// The standard deviation of its documents' times, in seconds.
    pub spread: Time,
    /// When it was active.
    pub periods: Vec<(Time, Time)>,
    /// The most telling first.
    pub entities: Vec<Name>,
    /// Whole words, the most telling first.
    pub keywords: Vec<CompactString>,
    /// For each keyword, a bit for each of the event's most typical documents that has it.
    pub keyword_evidence: Vec<u64>,
    /// The words of the topic that most of its documents have.
    pub topic: Vec<CompactString>,
    /// Where it happened, if its documents agree.
    pub place: Option<Whereabouts>,
    /// Its documents, copies included.
    pub documents: u32,
    /// Its independent reports.
    pub observed: u32,
    /// The reports that its most telling words would usually get in its active periods.
    pub expected: f64,
    /// Its periods with documents, in order. Past 256 of them, earlier ones are joined.
    pub profile: Vec<Level>,
    /// The most typical first.
    pub evidence: Vec<Evidence>,
}

impl Record {
    /// The order of a ranked list: best first, and the same on every run.
    pub fn by_rank(&self, other: &Self) -> std::cmp::Ordering {
        other.score.total_cmp(&self.score).then(self.id.cmp(&other.id))
    }
}

/// An entity of an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    /// Its canonical name.
    pub name: CompactString,
    /// Its class.
    pub kind: Kind,
}

/// A named place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Whereabouts {
    /// Its canonical name.
    pub name: CompactString,
    /// Its coordinates, country and extent.
    pub place: Place,
}

/// An event in one period.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    /// The start of the period.
    pub time: Time,
    /// Its documents, copies included.
    pub documents: u32,
    /// Its independent reports.
    pub observed: u32,
    /// The reports that would be usual.
    pub expected: f64,
}

/// A document that shows an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The document's id.
    pub id: CompactString,
    /// When it was published.
    pub time: Time,
    /// Its title, or the sentence that tells of the event.
    pub text: String,
    /// Its outlet, site or account.
    pub source: CompactString,
    /// Where it can be read.
    pub url: String,
}
