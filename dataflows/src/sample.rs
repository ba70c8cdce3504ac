//! The documents with the smallest identities, as many as fit a budget: a sample that does not depend
//! on the order of rows or on how threads share them.

use std::collections::BTreeMap;

use crate::document::Document;
use crate::key::Key;
use serde::{Deserialize, Serialize};

/// The bytes of text in a sample, each document counting [`OVERHEAD`] more.
const BUDGET: usize = 6 << 20;
const OVERHEAD: usize = 250;

/// A sample in the making, for [`Prior::learn`](crate::warm::Prior::learn).
#[derive(Default, Serialize, Deserialize)]
pub struct Sample {
    documents: BTreeMap<Key, Document>,
    bytes: usize,
    /// The least identity that did not fit. None above it can.
    pub ceiling: Option<Key>,
}

fn cost(document: &Document) -> usize {
    (OVERHEAD + document.title.len() + document.text.len()).min(BUDGET / 100)
}

impl Sample {
    /// The sample that had these `documents` and this `ceiling`.
    pub fn of(documents: Vec<Document>, ceiling: Option<Key>) -> Self {
        let mut sample = Self { ceiling, ..Self::default() };
        documents.into_iter().for_each(|document| sample.offer(document));
        sample
    }

    /// Keeps `document` if its identity is among the smallest.
    pub fn offer(&mut self, document: Document) {
        self.insert(document.identity(), document);
    }

    fn insert(&mut self, identity: Key, document: Document) {
        if self.ceiling.is_some_and(|ceiling| identity >= ceiling) || self.documents.contains_key(&identity) {
            return;
        }
        self.bytes += cost(&document);
        self.documents.insert(identity, document);
        while self.bytes > BUDGET {
            let (identity, document) = self.documents.pop_last().expect("bytes belong to documents");
            self.bytes -= cost(&document);
            self.ceiling = Some(identity);
        }
    }

    /// Adds the sample of other documents.
    pub fn merge(&mut self, other: Self) {
        self.ceiling = self.ceiling.into_iter().chain(other.ceiling).min();
        if let Some(ceiling) = self.ceiling {
            self.bytes -= self.documents.split_off(&ceiling).values().map(cost).sum::<usize>();
        }
        other.documents.into_iter().for_each(|(identity, document)| self.insert(identity, document));
    }

    /// Its documents, in order of identity.
    pub fn into_documents(self) -> Vec<Document> {
        self.documents.into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_order_and_split_gives_the_same_sample() {
        let mut random = fastrand::Rng::with_seed(1);
        let document = |time| Document { time, text: "x".repeat(random.usize(..40_000)), ..Document::default() };
        let mut documents: Vec<_> = (0..1500).map(document).collect();
        let mut whole = Sample::default();
        documents.iter().for_each(|document| whole.offer(document.clone()));
        random.shuffle(&mut documents);
        let mut merged = Sample::default();
        for part in documents.chunks(700) {
            let mut sample = Sample::default();
            part.iter().for_each(|document| sample.offer(document.clone()));
            merged.merge(sample);
        }
        assert!((200..400).contains(&whole.documents.len()));
        assert!(whole.into_documents() == merged.into_documents());
    }
}
