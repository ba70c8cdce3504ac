//! The sum of a group's document vectors.

use serde::{Deserialize, Serialize};

use crate::weights::vector::{Probe, Vector};

/// The terms that a centroid keeps when it is tidied.
const KEPT_TERMS: usize = 64;

/// A sum of unit vectors, cut to its heaviest terms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Centroid {
    /// The terms that it has kept.
    pub sum: Vector,
    /// How many unit vectors it holds.
    pub mass: f32,
    /// The Euclidean length of `sum`.
    pub length: f32,
}

impl Centroid {
    /// Adds `factor` times a `vector` that stands for `mass` documents.
    pub fn add(&mut self, vector: &Vector, mass: f32, factor: f32, scratch: &mut Probe) {
        scratch.add(&mut self.sum, vector, factor);
        self.mass += mass * factor;
        if self.sum.0.len() > 2 * KEPT_TERMS {
            self.tidy();
        } else {
            self.length = self.sum.length();
        }
    }

    /// Puts the heaviest terms first, as an index needs, and drops the tail.
    pub fn tidy(&mut self) {
        self.sum.trim(KEPT_TERMS);
        self.length = self.sum.length();
    }

    /// What to divide a dot product by. With `strictness` 0 that gives the cosine to the centroid,
    /// which favours loose groups; with 1, the mean cosine to the members.
    pub fn scale(&self, strictness: f32) -> f32 {
        (self.length + strictness * (self.mass - self.length)).max(f32::MIN_POSITIVE)
    }
}

/// The similarity of the vector in `probe` to `other`, given the product of their scales. One shared
/// term is a coincidence, however heavy, so the heaviest counts only for `lone_term` of its worth.
pub fn similarity(probe: &Probe, other: &Vector, scale: f32, lone_term: f32) -> f32 {
    let overlap = probe.overlap(other);
    if overlap.terms < 2 { 0.0 } else { (overlap.dot - (1.0 - lone_term) * overlap.largest) / scale }
}
