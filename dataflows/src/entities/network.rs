//! The trained model: a small network over a window of five tokens, whose scores a CRF turns into names.
//!
//! A spelling's features are summed and rectified into an embedding. Each place in the window has a matrix that
//! maps an embedding to its share of the hidden layer. Those shares depend on the spelling alone, so they are
//! worked out once as its [`Profile`], and scoring a token is five additions of rows and one small product.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use super::candidates::{SETTINGS, Setting};
use super::features::Features;
use crate::prefetch::prefetch;
use crate::text::lexicon::{DIMENSIONS, Vector};
use crate::text::table::Table;

/// The width of an embedding.
pub const EMBEDDING: usize = 48;
/// The width of the hidden layer.
pub const HIDDEN: usize = 64;
/// The token, and two on either side.
pub const WINDOW: usize = 5;
/// Four kinds for each of four places in a name: first, inner, last and only. Being in no name scores 0.
pub const LABELS: usize = 16;
/// A stored feature weight is this many times the real one.
pub const FEATURE_SCALE: f32 = 128.0;
const PROFILE_SCALE: f32 = 20.0;

/// The weights other than those of features.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Layers {
    /// From a word vector to the embedding.
    pub vector: [[f32; EMBEDDING]; DIMENSIONS],
    /// From the embedding to the hidden layer, for each place in the window.
    pub window: [[[f32; HIDDEN]; EMBEDDING]; WINDOW],
    /// What each setting of a token adds to the hidden layer.
    pub settings: [[f32; HIDDEN]; SETTINGS],
    /// From the hidden layer to the labels' scores.
    pub output: [[f32; LABELS]; HIDDEN],
    /// What is added to each label's score.
    pub bias: [f32; LABELS],
}

/// A spelling's share of the hidden layer, for each place in the window.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Profile([[i8; HIDDEN]; WINDOW]);

impl Profile {
    /// Starts to load its share for one place.
    #[inline(always)]
    pub fn announce(&self, place: usize) {
        prefetch(&self.0[place]);
    }
}

/// A trained model.
pub struct Network {
    layers: Box<Layers>,
    /// `layers.settings` on the scale of profiles.
    settings: [[i8; HIDDEN]; SETTINGS],
    features: Table<'static, [i8; EMBEDDING]>,
}

pub(super) static EMBEDDED: LazyLock<Network> =
    LazyLock::new(|| Network::read(include_bytes!("../../models/tagger.bin")));

impl Network {
    /// Reads a table of feature weights followed by [`Layers`].
    pub fn read(bytes: &'static [u8]) -> Network {
        let (features, rest) = Table::read(bytes);
        let layers: Box<Layers> = Box::new(bytemuck::pod_read_unaligned(rest));
        let settings = layers.settings.map(|row| row.map(|weight| round_to_byte(weight * PROFILE_SCALE)));
        Network { layers, settings, features }
    }

    // These two are written as plain loops, so that they inline into the caller's choice of SIMD instructions.
    #[inline(always)]
    pub(super) fn profile(&self, features: &Features) -> Profile {
        for (_, key) in &features.keys {
            self.features.announce(*key);
        }
        let mut sums = [0i16; EMBEDDING];
        for (_, key) in &features.keys {
            if let Some(row) = self.features.get(*key) {
                add_bytes(&mut sums, &row);
            }
        }
        let mut embedding = [0.0; EMBEDDING];
        for unit in 0..EMBEDDING {
            embedding[unit] = f32::from(sums[unit]) / FEATURE_SCALE;
        }
        if let Some(vector) = &features.vector {
            add_product(&mut embedding, &vector_input(vector), &self.layers.vector);
        }
        let (mut active, mut count) = ([0; EMBEDDING], 0);
        for (unit, value) in embedding.iter().enumerate() {
            active[count] = unit;
            count += usize::from(*value > 0.0);
        }
        let mut profile = Profile([[0; HIDDEN]; WINDOW]);
        for place in 0..WINDOW {
            let mut shares = [0.0; HIDDEN];
            for &unit in &active[..count] {
                add_scaled(&mut shares, embedding[unit] * PROFILE_SCALE, &self.layers.window[place][unit]);
            }
            for (rounded, share) in profile.0[place].iter_mut().zip(&shares) {
                *rounded = round_to_byte(*share);
            }
        }
        profile
    }

    /// The score of each label for the token in the middle of a window.
    #[inline(always)]
    pub(super) fn score(&self, profiles: &[Profile], window: &[u32], setting: Setting) -> [f32; LABELS] {
        let mut hidden = [0; HIDDEN];
        for feature in setting {
            add_bytes(&mut hidden, &self.settings[usize::from(feature)]);
        }
        for place in 0..WINDOW {
            add_bytes(&mut hidden, &profiles[window[place] as usize].0[place]);
        }
        let mut active = [0.0; HIDDEN];
        for unit in 0..HIDDEN {
            active[unit] = f32::from(hidden[unit].max(0)) * (1.0 / PROFILE_SCALE);
        }
        // Four running sums, because one would wait for each addition in turn.
        let (mut first, mut second, mut third, mut fourth) =
            (self.layers.bias, [0.0; LABELS], [0.0; LABELS], [0.0; LABELS]);
        for unit in 0..HIDDEN / 4 {
            add_scaled(&mut first, active[4 * unit], &self.layers.output[4 * unit]);
            add_scaled(&mut second, active[4 * unit + 1], &self.layers.output[4 * unit + 1]);
            add_scaled(&mut third, active[4 * unit + 2], &self.layers.output[4 * unit + 2]);
            add_scaled(&mut fourth, active[4 * unit + 3], &self.layers.output[4 * unit + 3]);
        }
        for label in 0..LABELS {
            first[label] = (first[label] + second[label]) + (third[label] + fourth[label]);
        }
        first
    }
}

#[inline(always)]
fn add_bytes<const N: usize>(sums: &mut [i16; N], row: &[i8; N]) {
    for index in 0..N {
        sums[index] += i16::from(row[index]);
    }
}

/// A word vector as the network takes it.
#[inline(always)]
pub fn vector_input(vector: &Vector) -> [f32; DIMENSIONS] {
    let mut input = [0.0; DIMENSIONS];
    for index in 0..DIMENSIONS {
        input[index] = f32::from(vector[index]) / 48.0;
    }
    input
}

/// Adds the product of a row vector and a matrix.
#[inline(always)]
pub fn add_product<const N: usize, const M: usize>(sums: &mut [f32; M], input: &[f32; N], matrix: &[[f32; M]; N]) {
    let mut held = *sums;
    for (value, row) in input.iter().zip(matrix) {
        add_scaled(&mut held, *value, row);
    }
    *sums = held;
}

/// Adds a multiple of a row. Nothing is fused or reordered, so every processor gives the same bits.
#[inline(always)]
pub fn add_scaled<const N: usize>(sums: &mut [f32; N], factor: f32, row: &[f32; N]) {
    for index in 0..N {
        sums[index] += factor * row[index];
    }
}

/// Adding 1.5 * 2^23 leaves the nearest integer in the low bits; unlike a cast, this vectorises.
#[inline(always)]
fn round_to_byte(value: f32) -> i8 {
    (value.clamp(-127.0, 127.0) + 12_582_912.0).to_bits() as i8
}
