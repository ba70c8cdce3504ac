//! The documents with the smallest identities, as many as fit a budget: a sample that does not depend
//! on the order of rows or on how threads share them.

use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::key::Key;

/// The bytes in a sample of text, each document counting [`OVERHEAD`] more.
const TEXT_BUDGET: usize = 6 << 20;
const OVERHEAD: usize = 250;

/// A sample in the making.
#[derive(Serialize, Deserialize)]
pub struct Sample<D> {
    /// Each with its identity and its cost. Some are yet to be cut.
    documents: Vec<(Key, usize, D)>,
    spent: usize,
    budget: usize,
    ceiling: Option<Key>,
}

impl<D> Sample<D> {
    /// A sample whose documents may cost this much in all.
    pub fn new(budget: usize) -> Self {
        Self { documents: Vec::new(), spent: 0, budget, ceiling: None }
    }

    /// Offers a document that costs 1. Returns whether it may be in the sample.
    pub fn offer(&mut self, identity: Key, document: D) -> bool {
        self.offer_at(identity, 1, document)
    }

    fn offer_at(&mut self, identity: Key, cost: usize, document: D) -> bool {
        if self.budget == 0 || self.ceiling.is_some_and(|ceiling| identity >= ceiling) {
            return false;
        }
        self.documents.push((identity, cost, document));
        self.spent += cost;
        if self.spent > self.budget + self.budget / 8 {
            self.cut();
        }
        true
    }

    /// The least identity that is known not to fit. None above it can.
    pub fn ceiling(&self) -> Option<Key> {
        self.ceiling
    }

    /// Learns that, beside documents which it has not been offered, `identity` does not fit.
    pub fn rule_out(&mut self, identity: Key) {
        self.ceiling = Some(self.ceiling.map_or(identity, |ceiling| ceiling.min(identity)));
    }

    /// Adds the sample of other documents.
    pub fn merge(&mut self, other: Self) {
        other.ceiling.into_iter().for_each(|identity| self.rule_out(identity));
        other.documents.into_iter().for_each(|(identity, cost, document)| _ = self.offer_at(identity, cost, document));
    }

    /// Leaves an empty sample with the same budget.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.budget))
    }

    /// Its documents, in order of identity.
    pub fn documents(&mut self) -> impl Iterator<Item = &D> {
        self.cut();
        self.documents.iter().map(|(_, _, document)| document)
    }

    /// The same, owned.
    pub fn into_documents(mut self) -> Vec<D> {
        self.cut();
        self.documents.into_iter().map(|(_, _, document)| document).collect()
    }

    fn cut(&mut self) {
        // All but the latest are in order already, which this sort makes use of.
        self.documents.sort_by_key(|&(identity, ..)| identity);
        self.documents.dedup_by_key(|&mut (identity, ..)| identity);
        self.spent = 0;
        for (at, &(identity, cost, _)) in self.documents.iter().enumerate() {
            if self.spent + cost > self.budget || self.ceiling.is_some_and(|ceiling| identity >= ceiling) {
                self.rule_out(identity);
                return self.documents.truncate(at);
            }
            self.spent += cost;
        }
    }
}

impl Sample<Document> {
    /// A sample for [`Prior::learn`](crate::warm::Prior::learn), to be filled by [`offer_text`](Self::offer_text).
    pub fn of_text() -> Self {
        Self::new(TEXT_BUDGET)
    }

    /// Offers a document that costs its bytes, or a hundredth of the budget if that is less.
    pub fn offer_text(&mut self, document: Document) {
        let cost = (OVERHEAD + document.title.len() + document.text.len()).min(self.budget / 100);
        self.offer_at(document.identity(), cost, document);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]
        #[test]
        fn any_order_and_split_gives_the_smallest_identities_that_fit_once_each(
            parts in prop::collection::vec(prop::collection::vec(0..300 as Key, 0..200), 1..5),
            budget in 0..400usize,
        ) {
            let cost = |identity: Key| identity as usize * 7 % 10 + 1;
            let mut merged = Sample::new(budget);
            for part in &parts {
                let mut sample = Sample::new(budget);
                part.iter().for_each(|&identity| _ = sample.offer_at(identity, cost(identity), identity));
                merged.merge(sample);
            }
            let mut spent = 0;
            let expected = BTreeSet::from_iter(parts.concat()).into_iter().take_while(|&identity| {
                spent += cost(identity);
                spent <= budget
            });
            prop_assert_eq!(merged.into_documents(), Vec::from_iter(expected));
        }
    }
}
