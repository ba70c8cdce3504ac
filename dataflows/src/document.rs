//! The unit of input.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::analysis::Kind;
use crate::key::{Key, combine, key_of};

/// Seconds since 1970, in UTC.
pub type Time = i64;

/// One dated text, free of markup. A field that the input lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// What the results call it.
    pub id: CompactString,
    /// When it was published.
    pub time: Time,
    /// Its headline, which a post does not have.
    pub title: String,
    /// Its body.
    pub text: String,
    /// Its outlet, site or account. An event takes two sources.
    pub source: CompactString,
    /// Where it can be read.
    pub url: String,
    /// Entities that came with the input. When present, they replace recognition.
    pub given: Option<Vec<GivenEntity>>,
}

/// An entity that the input names itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GivenEntity {
    /// The name as the input spells it.
    pub name: String,
    /// Its class.
    pub kind: Kind,
}

impl Document {
    /// The same for identical rows, which count once.
    pub fn identity(&self) -> Key {
        let fields = [self.id.as_str(), &self.source, &self.url, &self.title, &self.text];
        fields.into_iter().map(key_of).fold(self.time as Key, combine)
    }
}
