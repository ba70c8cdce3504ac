//! Which combinations of entities and topic are suddenly frequent? Algorithm 1 of Vavliakis et al.,
//! literally ([`thresholds`]) and with a significance test in place of its thresholds ([`surges`]).

pub mod combinations;
pub mod operator;
pub mod surges;
pub mod thresholds;

use serde::{Deserialize, Serialize};

use crate::document::Time;
use crate::key::Key;

/// One document's use of one combination: all that travels for counting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    /// The key of the combination.
    pub combination: Key,
    /// The document's identity.
    pub document: Key,
    /// The document's time.
    pub time: Time,
    /// The low bits of the key of the document's source.
    pub source: u32,
    /// The least usual rate to assume. A topic's documents were there before a rebuild named them.
    pub least_usual: f32,
}

/// A combination that is unusually frequent as a period closes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Burst {
    /// The key of the combination.
    pub combination: Key,
    /// Where it stands.
    pub phase: Phase,
    /// The identities of the documents that make it so.
    pub documents: Vec<Key>,
    /// The share of documents that usually have it.
    pub usual: f64,
    /// The log-likelihood ratio of its rise, which the literal algorithm leaves at zero.
    pub strength: f64,
}

/// Where a burst stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// An active period begins.
    Detected,
    /// It is still active, and has new documents.
    Continued,
    /// Its active period is over. Only the literal algorithm says so.
    Pruned,
}
