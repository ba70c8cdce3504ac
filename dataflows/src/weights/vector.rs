//! Sparse term vectors, and the table that makes their dot products cheap.

use serde::{Deserialize, Serialize};

use super::heaviest::heaviest;
use crate::key::Key;

/// A term within vectors: 32 bits of its key, never zero.
pub type Term = u32;

/// The most terms that a vector may hold.
pub const MOST_TERMS: usize = 192;

/// The vector term of a key.
#[inline]
pub fn short(key: Key) -> Term {
    (key as Term).max(1)
}

/// Distinct terms with their weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector(pub Vec<(Term, f32)>);

impl Vector {
    /// The heaviest `most` of distinct `terms`, heaviest first, at unit length.
    pub fn unit(terms: &mut [(Term, f32)], most: usize) -> Self {
        let mut vector = Self(heaviest(terms, most).to_vec());
        vector.scale(1.0 / vector.length().max(f32::MIN_POSITIVE));
        vector
    }

    /// Its Euclidean length.
    pub fn length(&self) -> f32 {
        self.0.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt()
    }

    /// Multiplies every weight by `factor`.
    pub fn scale(&mut self, factor: f32) {
        self.0.iter_mut().for_each(|(_, weight)| *weight *= factor);
    }

    /// Keeps the heaviest `most` terms, heaviest first.
    pub fn trim(&mut self, most: usize) {
        let kept = heaviest(&mut self.0, most).len();
        self.0.truncate(kept);
    }
}

const SLOTS: usize = 2048;
const USED: usize = (MOST_TERMS + 1).next_power_of_two();

/// One vector spread over a small hash table, to be compared with many others.
pub struct Probe {
    slots: Box<[(Term, f32); SLOTS]>,
    /// The first `len` are the slots in use.
    used: [u16; USED],
    len: usize,
}

/// What two vectors have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlap {
    /// Their dot product.
    pub dot: f32,
    /// The part of `dot` that is due to the one heaviest shared term.
    pub largest: f32,
    /// The number of terms that they share.
    pub terms: u32,
}

impl Default for Probe {
    fn default() -> Self {
        Self { slots: Box::new([(0, 0.0); SLOTS]), used: [0; USED], len: 0 }
    }
}

impl Probe {
    /// The slot that holds `term`, or the empty one that would.
    #[inline]
    fn slot(&self, term: Term) -> usize {
        let mut at = term as usize % SLOTS;
        // One test, which seldom holds, rather than two that a processor cannot predict.
        while (self.slots[at].0 ^ term).min(self.slots[at].0) != 0 {
            at = (at + 1) % SLOTS;
        }
        at
    }

    /// Holds `vector`, of at most [`MOST_TERMS`] terms, in place of the last one.
    pub fn hold(&mut self, vector: &Vector) {
        self.clear();
        vector.0.iter().take(MOST_TERMS).for_each(|&(term, weight)| *self.entry(term) = weight);
    }

    /// Lets go of the vector held.
    pub fn clear(&mut self) {
        for &at in &self.used[..std::mem::take(&mut self.len)] {
            self.slots[at as usize % SLOTS] = (0, 0.0);
        }
    }

    /// The weight of `term`, which is added if absent. The caller keeps within [`MOST_TERMS`].
    #[inline]
    pub fn entry(&mut self, term: Term) -> &mut f32 {
        let at = self.slot(term);
        self.used[self.len % USED] = at as u16;
        self.len += usize::from(self.slots[at].0 == 0);
        self.slots[at].0 = term;
        &mut self.slots[at].1
    }

    /// The weight of `term`, or 0.
    #[inline]
    pub fn weight(&self, term: Term) -> f32 {
        self.slots[self.slot(term)].1
    }

    /// The terms held, in the order in which they came.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = (Term, f32)> {
        self.used[..self.len].iter().map(|&at| self.slots[at as usize % SLOTS])
    }

    /// What the vector held has in common with `other`.
    #[inline]
    pub fn overlap(&self, other: &Vector) -> Overlap {
        let mut sum = Overlap::default();
        for terms in other.0.chunks(u64::BITS as usize) {
            // Most terms fall on an empty slot. Sorting those out takes no branch and no arithmetic.
            let taken = |&(term, _): &(Term, f32)| u64::from(self.slots[term as usize % SLOTS].0 != 0);
            let mut hits = terms.iter().rev().fold(0, |hits, term| hits << 1 | taken(term));
            while hits != 0 {
                let (term, weight) = terms[hits.trailing_zeros() as usize];
                hits &= hits - 1;
                let product = self.weight(term) * weight;
                let largest = if product > sum.largest { product } else { sum.largest };
                sum = Overlap { dot: sum.dot + product, largest, terms: sum.terms + u32::from(product > 0.0) };
            }
        }
        sum
    }

    /// Adds `factor` times `addend` to `sum`, dropping terms that fall to nothing. Leaves the probe spent.
    pub fn add(&mut self, sum: &mut Vector, addend: &Vector, factor: f32) {
        // Most sums are of two vectors, so the first makes room for the second.
        sum.0.reserve(addend.0.len() * if sum.0.is_empty() { 2 } else { 1 });
        self.hold(addend);
        for (term, weight) in &mut sum.0 {
            let at = self.slot(*term);
            *weight += factor * std::mem::take(&mut self.slots[at].1);
        }
        if factor > 0.0 {
            sum.0
                .extend(self.terms().filter(|&(_, weight)| weight > 0.0).map(|(term, weight)| (term, factor * weight)));
        } else {
            sum.0.retain(|&(_, weight)| weight > 1e-4);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    fn vector(terms: &BTreeMap<Term, u8>) -> Vector {
        Vector(terms.iter().map(|(&term, &weight)| (term * 1024, f32::from(weight))).collect())
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]
        #[test]
        fn products_and_sums_equal_those_of_maps(
            a in prop::collection::btree_map(1..60u32, 1..9u8, 0..40),
            b in prop::collection::btree_map(1..60u32, 1..9u8, 0..40),
        ) {
            let mut probe = Probe::default();
            probe.hold(&vector(&a));
            let dot: u32 = a.iter().filter_map(|(term, &x)| Some(u32::from(x) * u32::from(*b.get(term)?))).sum();
            prop_assert_eq!(probe.overlap(&vector(&b)).dot, dot as f32);

            let (mut sum, mut expected) = (vector(&a), a.clone());
            probe.add(&mut sum, &vector(&b), 1.0);
            b.iter().for_each(|(&term, weight)| *expected.entry(term).or_default() += weight);
            sum.0.sort_by_key(|&(term, _)| term);
            prop_assert_eq!(sum, vector(&expected));
        }
    }
}
