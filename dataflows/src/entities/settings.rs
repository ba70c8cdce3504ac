//! What a user can say about how documents are read.

use serde::{Deserialize, Serialize};

use crate::analysis::Kind;
use crate::text::Language;

/// The settings of the reading stage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadingSettings {
    /// The language of every document. Without it, each document's is recognised.
    pub language: Option<Language>,
    /// Words and phrases that yield neither words nor entities, in any letter case.
    pub ignored_words: Vec<String>,
    /// Names that take precedence over the built-in recognition.
    pub names: Vec<UserName>,
}

/// A name from the user's own gazetteer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UserName {
    /// The canonical name.
    pub name: String,
    /// Its class.
    pub kind: Kind,
    /// Other names of the same thing.
    pub aliases: Vec<String>,
    /// Latitude and longitude, in degrees.
    pub coordinates: Option<(f32, f32)>,
}
