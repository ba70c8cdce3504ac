//! Which documents count? Spam is dropped, an identical row counts once, and a copy adds reach but
//! not evidence.

pub mod copies;
pub mod operator;
pub mod spam;

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::analysis::Analysed;
use crate::key::Key;

/// A document that passed the filters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    /// That of `read`, which is then loaded only if it is wanted.
    pub identity: Key,
    /// The document with its analysis.
    pub read: Arc<Analysed>,
    /// The identity of an earlier document that it copies.
    pub original: Option<Key>,
}

/// What became of the documents of a period or a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Census {
    /// Documents that count as evidence.
    pub originals: u64,
    /// Exact or near copies of an earlier document.
    pub copies: u64,
    /// Rows identical to an earlier row.
    pub repeated: u64,
    /// Documents with too few words.
    pub too_short: u64,
    /// Documents with too many links for their text.
    pub link_heavy: u64,
    /// Documents from an ignored source.
    pub ignored: u64,
    /// Documents in a script that cannot be split into words.
    pub unsupported_script: u64,
}

impl Census {
    /// Documents that passed the filters.
    pub fn kept(&self) -> u64 {
        self.originals + self.copies
    }

    /// All documents.
    pub fn total(&self) -> u64 {
        self.kept() + self.repeated + self.too_short + self.link_heavy + self.ignored + self.unsupported_script
    }
}

impl AddAssign for Census {
    fn add_assign(&mut self, other: Self) {
        self.originals += other.originals;
        self.copies += other.copies;
        self.repeated += other.repeated;
        self.too_short += other.too_short;
        self.link_heavy += other.link_heavy;
        self.ignored += other.ignored;
        self.unsupported_script += other.unsupported_script;
    }
}

impl std::iter::Sum for Census {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum += part;
            sum
        })
    }
}
