//! The identities of the latest documents, for a run that has no store to remember them all.

use groundswell_dataflows::key::{Key, KeySet};

/// At least this many are remembered, and at most twice as many.
const GENERATION: usize = 400_000;

#[derive(Default)]
pub struct Recent {
    newer: KeySet,
    older: KeySet,
}

impl Recent {
    /// Returns whether `identity` is new.
    pub fn insert(&mut self, identity: Key) -> bool {
        if self.newer.len() >= GENERATION {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        !self.older.contains(&identity) && self.newer.insert(identity)
    }
}
