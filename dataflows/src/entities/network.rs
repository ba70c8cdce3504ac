//! The trained model: a small network over a window of five tokens, whose scores a CRF turns into names.
//!
//! A spelling's features are summed and rectified into an embedding. Each place in the window has a matrix that
//! maps an embedding to its share of the hidden layer. Those shares depend on the spelling alone, so they are
//! worked out once as its [`Profile`], and scoring a token is five additions of rows and one small product.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use super::candidates::{SETTINGS, Setting};
use super::features::Features;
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
    pub vector: [[f32; EMBEDDING]; DIMENSIONS],
    pub window: [[[f32; HIDDEN]; EMBEDDING]; WINDOW],
    pub settings: [[f32; HIDDEN]; SETTINGS],
    pub output: [[f32; LABELS]; HIDDEN],
    pub bias: [f32; LABELS],
}

/// A spelling's share of the hidden layer, for each place in the window.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Profile([[i8; HIDDEN]; WINDOW]);

/// A trained model.
pub struct Network {
    layers: Box<Layers>,
    /// `layers.settings` on the scale of profiles.
    settings: [[i16; HIDDEN]; SETTINGS],
    features: Table<'static, [i8; EMBEDDING]>,
}

pub(super) static EMBEDDED: LazyLock<Network> =
    LazyLock::new(|| Network::read(include_bytes!("../../models/tagger.bin")));

impl Network {
    /// Reads a table of feature weights followed by [`Layers`].
    pub fn read(bytes: &'static [u8]) -> Network {
        let (features, rest) = Table::read(bytes);
        let layers: Box<Layers> = Box::new(bytemuck::pod_read_unaligned(rest));
        let settings = layers.settings.map(|row| row.map(|weight| (weight * PROFILE_SCALE).round() as i16));
        Network { layers, settings, features }
    }

    #[inline(always)]
    pub(super) fn profile(&self, features: &Features) -> Profile {
        let mut sums = [0i16; EMBEDDING];
        for row in features.keys.iter().filter_map(|(_, key)| self.features.get(*key)) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += i16::from(weight));
        }
        let mut embedding = sums.map(|sum| f32::from(sum) / FEATURE_SCALE);
        if let Some(vector) = &features.vector {
            add_product(&mut embedding, &vector_input(vector), &self.layers.vector);
        }
        embedding.iter_mut().for_each(|value| *value = value.max(0.0) * PROFILE_SCALE);
        let mut profile = Profile([[0; HIDDEN]; WINDOW]);
        for (shares, matrix) in profile.0.iter_mut().zip(&self.layers.window) {
            let mut exact = [0.0; HIDDEN];
            add_product(&mut exact, &embedding, matrix);
            shares.iter_mut().zip(exact).for_each(|(share, exact)| *share = round_to_byte(exact));
        }
        profile
    }

    /// The score of each label for the token in the middle of a window.
    #[inline(always)]
    pub(super) fn score(&self, window: [&Profile; WINDOW], setting: Setting) -> [f32; LABELS] {
        let [case, edges, phrase] = setting.map(|feature| &self.settings[usize::from(feature)]);
        let mut hidden = [0.0; HIDDEN];
        for (unit, value) in hidden.iter_mut().enumerate() {
            let shares: i16 = (0..WINDOW).map(|place| i16::from(window[place].0[place][unit])).sum();
            *value = f32::from((shares + case[unit] + edges[unit] + phrase[unit]).max(0)) * (1.0 / PROFILE_SCALE);
        }
        // Four running sums, because one would wait for each addition in turn.
        let mut sums = [self.layers.bias, [0.0; LABELS], [0.0; LABELS], [0.0; LABELS]];
        for (values, rows) in hidden.as_chunks::<4>().0.iter().zip(self.layers.output.as_chunks::<4>().0) {
            for lane in 0..4 {
                add_scaled(&mut sums[lane], values[lane], &rows[lane]);
            }
        }
        std::array::from_fn(|label| (sums[0][label] + sums[1][label]) + (sums[2][label] + sums[3][label]))
    }
}

/// A word vector as the network takes it.
#[inline(always)]
pub fn vector_input(vector: &Vector) -> [f32; DIMENSIONS] {
    vector.map(|component| f32::from(component) / 48.0)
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
