//! Fits the network, by Adam with dropout. Everything is seeded and sequential.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use fastrand::Rng;
use groundswell_dataflows::entities::training::*;
use groundswell_dataflows::key::{Key, KeyMap};
use groundswell_dataflows::text::lexicon::DIMENSIONS;
use groundswell_dataflows::text::table::Table;

use crate::corpus::{Sentence, Set};
use crate::crf;
use crate::examples::{Example, epoch};

const SEED: u64 = 1;
const BATCH: usize = 64;
const MOST_FEATURES: usize = 20_000;
const EPOCHS: usize = 10;
const LAYER_RATE: f32 = 0.005;
const FEATURE_RATE: f32 = 0.035;
const WEIGHT_DECAY: f32 = 0.02;
const VECTOR_DROPOUT: f32 = 0.08;
const EMBEDDING_DROPOUT: f32 = 0.15;
const HIDDEN_DROPOUT: f32 = 0.1;
/// A token whose labels are all this near their targets teaches too little to be worth the time.
const LEAST_ERROR: f32 = 0.003;

type Row = [f32; EMBEDDING];

/// How often a family of features is hidden.
fn dropout(family: Family) -> f32 {
    match family {
        Family::Shape => 0.0,
        Family::Identity => 0.6,
        Family::Affix => 0.3,
        Family::Usage => 0.1,
        Family::Cluster => 0.25,
        Family::Listing => 0.15,
    }
}

/// Returns the contents of `tagger.bin`.
pub fn train(sentences: &[(&Set, Sentence)]) -> Vec<u8> {
    let (mut reader, mut random) = (Reader::default(), Rng::with_seed(SEED));
    let mut examples = epoch(sentences, &mut reader, &mut random);
    let mut learner = Learner::new(frequent_features(&examples, &reader), random.fork());
    for done in 0..EPOCHS {
        let batches = examples.len().div_ceil(BATCH);
        for (index, batch) in examples.chunks(BATCH).enumerate() {
            let remaining = 1.0 - (done * batches + index) as f32 / (EPOCHS * batches) as f32;
            pulp::Arch::new().dispatch(Step { learner: &mut learner, batch, features: &reader.features, remaining });
        }
        examples = epoch(sentences, &mut reader, &mut random);
    }
    learner.into_bytes()
}

/// The work on one batch, which is compiled once for each set of SIMD instructions.
struct Step<'a> {
    learner: &'a mut Learner,
    batch: &'a [Example],
    features: &'a [Features],
    /// The share of training that is left, which scales the learning rates.
    remaining: f32,
}

impl pulp::WithSimd for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        for example in self.batch {
            self.learner.learn(example, self.features, self.remaining);
        }
        self.learner.step(self.remaining);
    }
}

fn frequent_features(examples: &[Example], reader: &Reader) -> Vec<Key> {
    let mut counts = KeyMap::<u32>::default();
    for &term in examples.iter().flat_map(|example| &example.stretch.window) {
        reader.features[term].keys.iter().for_each(|(_, key)| *counts.entry(*key).or_default() += 1);
    }
    let mut keys: Vec<Key> = counts.keys().copied().collect();
    keys.sort_by_cached_key(|key| (std::cmp::Reverse(counts[key]), *key));
    keys.truncate(MOST_FEATURES);
    keys
}

struct Learner {
    keys: Vec<Key>,
    row_of: KeyMap<usize>,
    /// The weights of each feature, with the sum of its squared gradients, for AdaGrad.
    rows: Vec<(Row, f32)>,
    layers: Box<Layers>,
    gradient: Box<Layers>,
    /// Adam's two running means.
    moments: [Box<Layers>; 2],
    random: Rng,
}

/// One token's way through the first layer.
struct Embedded {
    rows: Vec<usize>,
    vector: Option<[f32; DIMENSIONS]>,
    values: Row,
    gradient: Row,
}

impl Learner {
    fn new(keys: Vec<Key>, mut random: Rng) -> Self {
        let zeros = || Box::new(Layers::zeroed());
        let mut layers = zeros();
        flat_mut(&mut layers).iter_mut().for_each(|weight| *weight = (random.f32() - 0.5) * 0.25);
        let rows = keys.iter().map(|_| (std::array::from_fn(|_| (random.f32() - 0.5) * 0.02), 0.1)).collect();
        let row_of = keys.iter().copied().zip(0..).collect();
        let mut moments = [zeros(), zeros()];
        flat_mut(&mut moments[1]).fill(1.0);
        Learner { keys, row_of, rows, layers, gradient: zeros(), moments, random }
    }

    #[inline(always)]
    fn embed(&mut self, features: &Features) -> Embedded {
        let draws: [f32; 6] = std::array::from_fn(|_| self.random.f32());
        let shown = features.keys.iter().filter(|(family, _)| draws[*family as usize] >= dropout(*family));
        let rows: Vec<usize> = shown.filter_map(|(_, key)| self.row_of.get(key).copied()).collect();
        let vector = features.vector.as_ref().filter(|_| self.random.f32() >= VECTOR_DROPOUT).map(vector_input);
        let mut values = [0.0; EMBEDDING];
        for &row in &rows {
            add_scaled(&mut values, 1.0, &self.rows[row].0);
        }
        if let Some(vector) = &vector {
            add_product(&mut values, vector, &self.layers.vector);
        }
        rectify(&mut values, EMBEDDING_DROPOUT, &mut self.random);
        Embedded { rows, vector, values, gradient: [0.0; EMBEDDING] }
    }

    /// Adds an example's gradient to that of the layers, and applies it to the features at once.
    #[inline(always)]
    fn learn(&mut self, Example { stretch, allowed }: &Example, features: &[Features], remaining: f32) {
        let mut tokens = Vec::with_capacity(stretch.window.len());
        for &term in &stretch.window {
            tokens.push(self.embed(&features[term]));
        }
        let hides_phrases = self.random.f32() < dropout(Family::Listing);
        let (mut hiddens, mut scores) = (Vec::new(), Vec::new());
        for (window, &[case, edges, phrase]) in tokens.windows(WINDOW).zip(&stretch.settings) {
            let setting = [case, edges, if hides_phrases { UNLISTED } else { phrase }].map(usize::from);
            let (mut hidden, mut score) = ([0.0; HIDDEN], self.layers.bias);
            for feature in setting {
                add_scaled(&mut hidden, 1.0, &self.layers.settings[feature]);
            }
            for (token, matrix) in window.iter().zip(&self.layers.window) {
                add_product(&mut hidden, &token.values, matrix);
            }
            rectify(&mut hidden, HIDDEN_DROPOUT, &mut self.random);
            add_product(&mut score, &hidden, &self.layers.output);
            hiddens.push((hidden, setting));
            scores.push(score);
        }
        let Some(errors) = crf::gradient(&scores, allowed) else { return };
        for (at, (error, (hidden, setting))) in errors.iter().zip(&hiddens).enumerate() {
            if error.iter().all(|error| error.abs() < LEAST_ERROR) {
                continue;
            }
            add_scaled(&mut self.gradient.bias, 1.0, error);
            let mut back = [0.0; HIDDEN];
            propagate(hidden, error, &self.layers.output, &mut self.gradient.output, &mut back);
            for &feature in setting {
                add_scaled(&mut self.gradient.settings[feature], 1.0, &back);
            }
            for (place, token) in tokens[at..at + WINDOW].iter_mut().enumerate() {
                let gradient = &mut self.gradient.window[place];
                propagate(&token.values, &back, &self.layers.window[place], gradient, &mut token.gradient);
            }
        }
        for token in &tokens {
            let square = dot(&token.gradient, &token.gradient) / EMBEDDING as f32;
            if square == 0.0 {
                continue;
            }
            for (value, row) in token.vector.iter().flatten().zip(&mut self.gradient.vector) {
                add_scaled(row, *value, &token.gradient);
            }
            for &row in &token.rows {
                let (weights, squares) = &mut self.rows[row];
                *squares += square;
                add_scaled(weights, -FEATURE_RATE * remaining / squares.sqrt(), &token.gradient);
            }
        }
    }

    #[inline(always)]
    fn step(&mut self, remaining: f32) {
        let [means, squares] = &mut self.moments;
        let moments = flat_mut(means).iter_mut().zip(flat_mut(squares));
        let weights = flat_mut(&mut self.layers).iter_mut().zip(flat_mut(&mut self.gradient));
        for ((weight, gradient), (mean, square)) in weights.zip(moments) {
            // The small constants keep the means of dead units out of the slow subnormal range.
            *mean += 0.1 * (*gradient - *mean) + 1e-20;
            *square += 0.005 * (*gradient * *gradient - *square) + 1e-8;
            *weight -= LAYER_RATE * remaining * (*mean / square.sqrt() + WEIGHT_DECAY * *weight);
            *gradient = 0.0;
        }
    }

    fn into_bytes(self) -> Vec<u8> {
        let rows = self.rows.iter().map(|(row, _)| row.map(|weight| (weight * FEATURE_SCALE).round() as i8));
        [&Table::pack(self.keys.into_iter().zip(rows).collect())[..], cast_slice(&[*self.layers])].concat()
    }
}

fn flat_mut(layers: &mut Layers) -> &mut [f32] {
    cast_slice_mut(std::slice::from_mut(layers))
}

/// A rectifier with dropout.
#[inline(always)]
fn rectify<const N: usize>(values: &mut [f32; N], dropout: f32, random: &mut Rng) {
    let mut draws = [0; N];
    random.fill(&mut draws);
    let (least, scale) = ((dropout * 256.0) as u8, 1.0 / (1.0 - dropout));
    for (value, draw) in values.iter_mut().zip(draws) {
        *value = value.max(0.0) * if draw < least { 0.0 } else { scale };
    }
}

/// Takes the error of a layer's output back to its matrix and to its rectified input.
#[inline(always)]
fn propagate<const N: usize, const M: usize>(
    input: &[f32; N],
    error: &[f32; M],
    matrix: &[[f32; M]; N],
    gradient: &mut [[f32; M]; N],
    input_error: &mut [f32; N],
) {
    for unit in 0..N {
        if input[unit] > 0.0 {
            add_scaled(&mut gradient[unit], input[unit], error);
            input_error[unit] += dot(&matrix[unit], error);
        }
    }
}

#[inline(always)]
fn dot<const N: usize>(left: &[f32; N], right: &[f32; N]) -> f32 {
    const { assert!(N.is_multiple_of(8), "no remainder is summed") };
    let mut sums = [0.0; 8];
    for chunk in 0..N / 8 {
        for lane in 0..8 {
            sums[lane] += left[8 * chunk + lane] * right[8 * chunk + lane];
        }
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}
