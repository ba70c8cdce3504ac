//! The documents of an interval that have the smallest identities: the same sample in any order of arrival.

use serde::{Deserialize, Serialize};

use crate::key::Key;

/// The sample so far, and some documents that are yet to be cut from it.
#[derive(Serialize, Deserialize)]
pub struct Sample<D> {
    documents: Vec<(Key, D)>,
    /// The least identity that has been cut.
    ceiling: Option<Key>,
}

impl<D> Sample<D> {
    pub fn new() -> Self {
        Self { documents: Vec::new(), ceiling: None }
    }

    /// Returns whether the document may be in a sample of this `size`.
    pub fn offer(&mut self, identity: Key, document: D, size: usize) -> bool {
        if size == 0 || self.ceiling.is_some_and(|ceiling| identity >= ceiling) {
            return false;
        }
        self.documents.push((identity, document));
        if self.documents.len() > size + size / 8 {
            self.cut(size);
        }
        true
    }

    /// The sample of this `size`, in order of identity.
    pub fn into_documents(mut self, size: usize) -> Vec<D> {
        self.cut(size);
        self.documents.into_iter().map(|(_, document)| document).collect()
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
        let mut sample = Sample::new();
        for identity in identities {
            sample.offer(identity, identity, 40);
        }
        assert_eq!(sample.into_documents(40), Vec::from_iter(0..40));
    }
}
