//! An inverted index of fixed size, which finds the likely neighbours of a vector.
//!
//! Each bucket keeps the latest postings of the terms that fall in it. Nothing is ever removed: a stale
//! posting only yields a candidate that the caller's exact comparison turns down.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::weights::vector::{MOST_TERMS, Probe, Term, Vector};

const POSTINGS: usize = 16;
/// How many of a vector's heaviest terms are posted and looked up.
const LEADING_TERMS: usize = MOST_TERMS / POSTINGS;
const CANDIDATES: usize = 5;

/// Ids below 2^31 by the heaviest terms of their vectors.
#[derive(Serialize, Deserialize)]
pub struct Index {
    /// A posting is 32 bits of id + 1, 16 of the term and 16 of weight. The latest comes first.
    buckets: Vec<[u64; POSTINGS]>,
}

impl Index {
    /// An index of 2^`bits` buckets, 128 bytes each.
    pub fn new(bits: u32) -> Self {
        Self { buckets: vec![[0; POSTINGS]; 1 << bits] }
    }

    fn bucket(&self, term: Term) -> usize {
        term as usize & (self.buckets.len() - 1)
    }

    /// Files `id` under the leading terms of `vector`, which has this `length` and the heaviest first.
    pub fn post(&mut self, id: u32, vector: &Vector, length: f32) {
        for &(term, weight) in vector.0.iter().take(LEADING_TERMS) {
            let label = u64::from(id + 1) << 16 | u64::from(term >> 16);
            let bucket = self.bucket(term);
            let bucket = &mut self.buckets[bucket];
            let replaced = bucket.iter().position(|posting| posting >> 16 == label).unwrap_or(POSTINGS - 1);
            bucket.copy_within(..replaced, 1);
            bucket[0] = label << 16 | u64::from((weight / length * 65535.0) as u16);
        }
    }

    /// The few `wanted` ids that share the most weight with the leading terms of `vector`, best first.
    pub fn candidates(
        &self,
        vector: &Vector,
        scratch: &mut Probe,
        wanted: impl Fn(u32) -> bool,
    ) -> smallvec::IntoIter<[u32; CANDIDATES]> {
        let leading = &vector.0[..vector.0.len().min(LEADING_TERMS)];
        // Which postings match is settled for all terms first, so that the cache misses overlap.
        let mut matches = [0u32; LEADING_TERMS];
        for (mask, &(term, _)) in matches.iter_mut().zip(leading) {
            let postings = self.buckets[self.bucket(term)].iter().enumerate();
            *mask = postings.fold(0, |mask, (at, &posting)| mask | u32::from((posting as u32 ^ term) >> 16 == 0) << at);
        }
        scratch.clear();
        for (mut mask, &(term, weight)) in matches.into_iter().zip(leading) {
            let bucket = &self.buckets[self.bucket(term)];
            while mask != 0 {
                let posting = bucket[mask.trailing_zeros() as usize % POSTINGS];
                mask &= mask - 1;
                if posting != 0 {
                    *scratch.entry((posting >> 32) as u32) += weight * f32::from(posting as u16);
                }
            }
        }
        let mut best = SmallVec::<[(u32, f32); CANDIDATES + 1]>::new();
        for (id, score) in scratch.terms() {
            if best.get(CANDIDATES - 1).is_none_or(|worst| score > worst.1) && wanted(id - 1) {
                best.insert(best.partition_point(|other| other.1 >= score), (id - 1, score));
                best.truncate(CANDIDATES);
            }
        }
        best.into_iter().map(|(id, _)| id).collect::<SmallVec<_>>().into_iter()
    }
}

/// The id with the greatest similarity, if any reaches `least`. The first wins a tie.
pub fn most_similar<T>(scored: impl Iterator<Item = (T, f32)>, least: f32) -> Option<T> {
    scored
        .filter(|(_, score)| *score >= least)
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map(|best| best.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_come_best_first_and_once() {
        let (a, b, c) = (0x1_0001, 0x2_0002, 0x3_0001);
        let mut index = Index::new(4);
        index.post(0, &Vector(vec![(a, 1.0)]), 1.0);
        index.post(1, &Vector(vec![(a, 0.8), (b, 0.6)]), 1.0);
        index.post(0, &Vector(vec![(a, 1.0)]), 1.0);
        index.post(2, &Vector(vec![(c, 1.0)]), 1.0);
        let query = Vector(vec![(a, 0.7), (b, 0.7)]);
        assert_eq!(Vec::from_iter(index.candidates(&query, &mut Probe::default(), |_| true)), [1, 0]);
        assert_eq!(Vec::from_iter(index.candidates(&query, &mut Probe::default(), |id| id != 1)), [0]);
    }
}
