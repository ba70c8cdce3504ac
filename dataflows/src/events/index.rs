//! An inverted index of fixed size, which finds the likely neighbours of a vector.
//!
//! Each bucket keeps the latest postings of the terms that fall in it. Nothing is ever removed: a stale
//! posting only yields a candidate that the caller's exact comparison turns down.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::prefetch::prefetch;
use crate::weights::vector::{MOST_TERMS, Probe, Term, Vector};

const POSTINGS: usize = 10;
/// How many of a vector's heaviest terms are posted and looked up.
const LEADING_TERMS: usize = 10;
const CANDIDATES: usize = 5;
/// The least share of a neighbour's dot product that shows in the leading terms' postings.
const VISIBLE: f32 = 0.45;
const FULL_WEIGHT: f32 = u8::MAX as f32;

const _: () = assert!(POSTINGS * LEADING_TERMS <= MOST_TERMS);

/// One cache line of postings.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
struct Bucket {
    tags: [u8; POSTINGS],
    weights: [u8; POSTINGS],
    /// The place that the next new posting takes.
    next: u8,
    ids: [u32; POSTINGS],
}

/// Ids below 2^31 by the heaviest terms of their vectors.
#[derive(Serialize, Deserialize)]
pub struct Index {
    buckets: Vec<Bucket>,
}

impl Index {
    /// An index of 2^`bits` buckets, 64 bytes each.
    pub fn new(bits: u32) -> Self {
        Self { buckets: vec![Bucket::default(); 1 << bits] }
    }

    fn bucket(&self, term: Term) -> usize {
        term as usize & (self.buckets.len() - 1)
    }

    /// Starts to load the buckets that `vector` will be looked up in.
    pub fn prepare(&self, vector: &Vector) {
        vector.0.iter().take(LEADING_TERMS).for_each(|&(term, _)| prefetch(&self.buckets[self.bucket(term)]));
    }

    /// Files `id` under the leading terms of `vector`, which has this `length` and the heaviest first.
    pub fn post(&mut self, id: u32, vector: &Vector, length: f32) {
        for &(term, weight) in vector.0.iter().take(LEADING_TERMS) {
            let bucket = self.bucket(term);
            let bucket = &mut self.buckets[bucket];
            let at =
                (0..POSTINGS).find(|&at| bucket.ids[at] == id && bucket.tags[at] == tag(term)).unwrap_or_else(|| {
                    bucket.next = (bucket.next + 1) % POSTINGS as u8;
                    bucket.next.into()
                });
            (bucket.ids[at], bucket.tags[at], bucket.weights[at]) =
                (id, tag(term), (weight / length * FULL_WEIGHT) as u8);
        }
    }

    /// The few `wanted` ids that share the most weight with the leading terms of `vector`, best first.
    /// Those that cannot be expected to reach a dot product of `least` with it are left out.
    pub fn candidates(
        &self,
        vector: &Vector,
        least: f32,
        scratch: &mut Probe,
        wanted: impl Fn(u32) -> bool,
    ) -> smallvec::IntoIter<[u32; CANDIDATES]> {
        let leading = &vector.0[..vector.0.len().min(LEADING_TERMS)];
        // Which postings match is settled for all terms first, so that the cache misses overlap.
        let mut matches = [0u32; LEADING_TERMS];
        for (mask, &(term, _)) in matches.iter_mut().zip(leading) {
            let tags = self.buckets[self.bucket(term)].tags.iter().enumerate();
            *mask = tags.fold(0, |mask, (at, &other)| mask | u32::from(other == tag(term)) << at);
        }
        scratch.clear();
        for (mut mask, &(term, weight)) in matches.into_iter().zip(leading) {
            let bucket = &self.buckets[self.bucket(term)];
            while mask != 0 {
                let at = mask.trailing_zeros() as usize % POSTINGS;
                mask &= mask - 1;
                *scratch.entry(bucket.ids[at] + 1) += weight * f32::from(bucket.weights[at]);
            }
        }
        let (mut best, mut least) = (SmallVec::<[(u32, f32); CANDIDATES + 1]>::new(), least * VISIBLE * FULL_WEIGHT);
        for (id, score) in scratch.terms() {
            if score > least && wanted(id - 1) {
                best.insert(best.partition_point(|other| other.1 >= score), (id - 1, score));
                best.truncate(CANDIDATES);
                least = best.get(CANDIDATES - 1).map_or(least, |worst| worst.1).max(best[0].1 * VISIBLE);
            }
        }
        best.into_iter().filter(|&(_, score)| score >= least).map(|(id, _)| id).collect::<SmallVec<_>>().into_iter()
    }
}

/// The bits of a term that its bucket does not tell, and never those of an empty place.
fn tag(term: Term) -> u8 {
    ((term >> 24) as u8).max(1)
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
        let (a, b, c) = (0x100_0001, 0x200_0002, 0x300_0001);
        let mut index = Index::new(4);
        index.post(0, &Vector(vec![(a, 1.0)]), 1.0);
        index.post(1, &Vector(vec![(a, 0.8), (b, 0.6)]), 1.0);
        index.post(0, &Vector(vec![(a, 1.0)]), 1.0);
        index.post(2, &Vector(vec![(c, 1.0)]), 1.0);
        let query = Vector(vec![(a, 0.7), (b, 0.7)]);
        assert_eq!(Vec::from_iter(index.candidates(&query, 0.1, &mut Probe::default(), |_| true)), [1, 0]);
        assert_eq!(Vec::from_iter(index.candidates(&query, 0.1, &mut Probe::default(), |id| id != 1)), [0]);
    }
}
