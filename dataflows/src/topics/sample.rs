//! The documents of an interval that have the smallest identities: the same sample in any order of arrival.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::analysis::Analysed;
use crate::key::Key;

/// The sample so far, and some documents that are yet to be cut from it.
#[derive(Default, Serialize, Deserialize)]
pub struct Sample {
    documents: Vec<(Key, Arc<Analysed>)>,
    /// The least identity that has been cut.
    ceiling: Option<Key>,
}

impl Sample {
    /// Returns whether the document may be in a sample of this `size`.
    pub fn offer(&mut self, identity: Key, read: &Arc<Analysed>, size: usize) -> bool {
        if size == 0 || self.ceiling.is_some_and(|ceiling| identity >= ceiling) {
            return false;
        }
        self.documents.push((identity, read.clone()));
        if self.documents.len() > size + size / 8 {
            self.cut(size);
        }
        true
    }

    /// The sample of this `size`, in order of identity.
    pub fn into_documents(mut self, size: usize) -> Vec<Arc<Analysed>> {
        self.cut(size);
        self.documents.into_iter().map(|(_, read)| read).collect()
    }

    fn cut(&mut self, size: usize) {
        // All but the latest are in order already, which this sort makes use of.
        self.documents.sort_by_key(|&(identity, _)| identity);
        self.documents.dedup_by_key(|&mut (identity, _)| identity);
        self.ceiling = self.documents.get(size).map(|&(identity, _)| identity).or(self.ceiling);
        self.documents.truncate(size);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_the_smallest_identities_once_each() {
        let mut identities: Vec<Key> = (0..500).chain(0..100).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut identities);
        let mut sample = Sample::default();
        for identity in identities {
            sample.offer(identity, &Arc::new(Analysed { identity, ..Analysed::default() }), 40);
        }
        assert!(sample.into_documents(40).iter().map(|read| read.identity).eq(0..40));
    }
}
