//! The inner loop of the Gibbs sampler: equation 2 of Vavliakis et al., for all topics at once.
//!
//! Vectors have 16 lanes on every instruction set, and only exactly rounded operations in a fixed order touch them,
//! so every machine draws the same topics. Counts are whole numbers held as floats.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

const LANES: usize = 16;

/// Draws between two divisions by the topics' totals, which barely move in between.
const DRAWS_PER_DIVISION: usize = 32;

/// Sixteen counts in one cache line. A row of blocks has a count for each topic.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block(pub [f32; LANES]);

/// One occurrence of a word. Its document and word are row numbers within a [`Shard`].
#[derive(Clone, Copy)]
pub struct Token {
    pub document: u32,
    pub word: u32,
    pub topic: u8,
}

/// The constants of equation 2, and the layout of a row.
pub struct Equation {
    topics: usize,
    alpha: f32,
    beta: f32,
    all_betas: f32,
    /// Blocks in a row.
    pub width: usize,
    /// For each topic, the row that counts it once.
    units: Vec<Block>,
    /// The row that counts every topic once, and so leaves out the padding.
    live: Vec<Block>,
}

/// Tokens with the rows that they count in, which nothing else touches meanwhile.
pub struct Shard<'a> {
    pub tokens: &'a mut [Token],
    pub documents: &'a mut [Block],
    pub words: &'a mut [Block],
    pub totals: &'a mut [Block],
    pub seed: u64,
}

impl Equation {
    pub fn new(topics: usize, alpha: f32, beta: f32, vocabulary: usize) -> Self {
        let width = topics.div_ceil(LANES).next_power_of_two();
        let (mut units, mut live) = (vec![Block::default(); topics * width], vec![Block::default(); width]);
        for topic in 0..topics {
            *count(&mut units, width, topic, topic) = 1.0;
            *count(&mut live, width, 0, topic) = 1.0;
        }
        Self { topics, alpha, beta, all_betas: beta * vocabulary as f32, width, units, live }
    }

    /// Draws a new topic for every token of a shard.
    pub fn redraw(&self, level: Level, shard: Shard) {
        match self.width {
            1 => dispatch!(level, simd => self.redraw_rows::<_, 1>(simd, shard)),
            2 => dispatch!(level, simd => self.redraw_rows::<_, 2>(simd, shard)),
            4 => dispatch!(level, simd => self.redraw_rows::<_, 4>(simd, shard)),
            8 => dispatch!(level, simd => self.redraw_rows::<_, 8>(simd, shard)),
            _ => unreachable!("a model has at most MAX_TOPICS topics"),
        }
    }

    #[inline(always)]
    fn redraw_rows<S: Simd, const WIDTH: usize>(&self, simd: S, shard: Shard) {
        let documents = shard.documents.as_chunks_mut::<WIDTH>().0;
        let words = shard.words.as_chunks_mut::<WIDTH>().0;
        let units = self.units.as_chunks::<WIDTH>().0;
        let live = load(simd, &self.live.as_chunks::<WIDTH>().0[0]);
        let stored_totals = &mut shard.totals.as_chunks_mut::<WIDTH>().0[0];
        let mut totals = load(simd, stored_totals);
        let mut random = fastrand::Rng::with_seed(shard.seed);
        let (alpha, beta, last) = (self.alpha, self.beta, self.topics - 1);

        for run in shard.tokens.chunks_mut(DRAWS_PER_DIVISION) {
            let mut scales = live;
            for block in 0..WIDTH {
                scales[block] /= totals[block] + self.all_betas;
            }
            for token in run {
                let (document_row, word_row) =
                    (&mut documents[token.document as usize], &mut words[token.word as usize]);
                let (mut document, mut word) = (load(simd, document_row), load(simd, word_row));
                let old = load(simd, &units[token.topic as usize]);
                let mut weights = scales;
                for block in 0..WIDTH {
                    document[block] -= old[block];
                    word[block] -= old[block];
                    weights[block] *= (document[block] + alpha) * (word[block] + beta);
                }
                let fraction = (random.u32(..) >> 8) as f32 / (1 << 24) as f32;
                let topic = pick(simd, weights, fraction).min(last);
                token.topic = topic as u8;
                let new = load(simd, &units[topic]);
                for block in 0..WIDTH {
                    (document[block] + new[block]).store_array(&mut document_row[block].0);
                    (word[block] + new[block]).store_array(&mut word_row[block].0);
                    totals[block] += new[block] - old[block];
                }
            }
        }
        for block in 0..WIDTH {
            totals[block].store_array(&mut stored_totals[block].0);
        }
    }
}

/// A topic's count in one row. Topics run down the blocks and then across the lanes, so that [`pick`] needs only one
/// sum across lanes.
pub fn count(rows: &mut [Block], width: usize, row: usize, topic: usize) -> &mut f32 {
    &mut rows[row * width + (topic & (width - 1))].0[topic >> width.trailing_zeros()]
}

#[inline(always)]
fn load<S: Simd, const WIDTH: usize>(simd: S, row: &[Block; WIDTH]) -> [f32x16<S>; WIDTH] {
    let mut vectors = [f32x16::splat(simd, 0.0); WIDTH];
    for block in 0..WIDTH {
        vectors[block] = f32x16::load_array_ref(simd, &row[block].0);
    }
    vectors
}

/// The topic at which the running sum of weights passes a fraction of their total.
#[inline(always)]
fn pick<S: Simd, const WIDTH: usize>(simd: S, mut weights: [f32x16<S>; WIDTH], fraction: f32) -> usize {
    for block in 1..WIDTH {
        weights[block] += weights[block - 1];
    }
    let mut running = weights[WIDTH - 1];
    running += shift::<S, 1>(simd, running);
    running += shift::<S, 2>(simd, running);
    running += shift::<S, 4>(simd, running);
    running += shift::<S, 8>(simd, running);
    let left = f32x16::splat(simd, running[LANES - 1] * fraction) - (running - weights[WIDTH - 1]);
    let mut passed = 0;
    for sums in weights {
        passed += sums.simd_le(left).to_bitmask().count_ones();
    }
    passed as usize
}

/// Moves the lanes up, with zeros behind them. A plain shift compiles to an instruction that, on AMD processors, waits
/// for the previous token's.
#[inline(always)]
fn shift<S: Simd, const BY: usize>(simd: S, lanes: f32x16<S>) -> f32x16<S> {
    lanes.rotate_elements_right::<BY>() * f32x16::from_fn(simd, |lane| if lane < BY { 0.0 } else { 1.0 })
}
