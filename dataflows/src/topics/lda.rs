//! Latent Dirichlet allocation by collapsed Gibbs sampling.
//!
//! Documents and words are each cut into ranges, which makes a grid of tokens. The cells of a diagonal share no
//! document and no word, so they are sampled in parallel, and only the topics' totals lag until the diagonal ends.
//! The grid and the seeds depend on the corpus alone, so any number of threads gives the same model.

use fearless_simd::Level;
use rayon::prelude::*;

use super::corpus::Corpus;
use super::draw::{Block, Equation, Shard, Token, count};
use super::settings::MAX_TOPICS;
use crate::key::combine;

/// The most ranges on a side of the grid, and so the most threads that one model uses.
const MOST_RANGES: usize = 8;
/// Smaller cells are not worth handing to another thread.
const LEAST_CELL_TOKENS: usize = 40_000;
/// Tokens of this many documents take turns, so that the processor can overlap their draws.
const INTERLEAVED: usize = 8;

/// The shape and priors of a model.
#[derive(Clone, Copy, Debug)]
pub struct Parameters {
    /// From 1 to [`MAX_TOPICS`].
    pub topics: usize,
    /// The Dirichlet prior on a document's topics.
    pub alpha: f32,
    /// The Dirichlet prior on a topic's words.
    pub beta: f32,
    /// The seed of the sampler.
    pub seed: u64,
}

/// How often a word is assigned to a topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assigned {
    /// The word's number.
    pub word: u32,
    /// The topic's number.
    pub topic: u8,
    /// The occurrences so assigned.
    pub count: u32,
}

/// The state of the sampler.
pub struct Lda {
    parameters: Parameters,
    equation: Equation,
    pub(super) level: Level,
    /// Tokens by document range, then by word range.
    cells: Vec<Vec<Vec<Token>>>,
    /// Rows of counts, by range.
    documents: Vec<Vec<Block>>,
    words: Vec<Vec<Block>>,
    totals: Vec<Block>,
    word_bounds: Vec<usize>,
    diagonals: u64,
}

impl Lda {
    /// Assigns each document's words to the topic that `start` gives for it, or else each to a random one.
    pub fn new(corpus: &Corpus, parameters: Parameters, start: impl Fn(usize) -> Option<usize>) -> Self {
        let Parameters { topics, alpha, beta, seed } = parameters;
        assert!((1..=MAX_TOPICS).contains(&topics), "a model has from 1 to {MAX_TOPICS} topics");
        let equation = Equation::new(topics, alpha, beta, corpus.stems.len());
        let width = equation.width;
        let ranges = 1 << (corpus.tokens() / LEAST_CELL_TOKENS).isqrt().clamp(1, MOST_RANGES).ilog2();
        let document_bounds = even_bounds((0..corpus.documents()).map(|index| corpus.document(index).len()), ranges);
        let word_bounds = even_bounds(corpus.frequencies.iter().map(|&frequency| frequency as usize), ranges);
        let rows = |bounds: &[usize]| -> Vec<_> {
            bounds.windows(2).map(|range| vec![Block::default(); (range[1] - range[0]) * width]).collect()
        };
        let (mut documents, mut words) = (rows(&document_bounds), rows(&word_bounds));
        let mut totals = vec![Block::default(); width];
        let mut cells = vec![vec![Vec::new(); ranges]; ranges];
        let mut random = fastrand::Rng::with_seed(seed);

        for (range, bounds) in document_bounds.windows(2).enumerate() {
            for document in 0..bounds[1] - bounds[0] {
                let given = start(bounds[0] + document).filter(|&topic| topic < topics);
                for &word in corpus.document(bounds[0] + document) {
                    let topic = given.unwrap_or_else(|| random.u32(..topics as u32) as usize);
                    let column = word_bounds[1..ranges].iter().filter(|&&bound| bound <= word as usize).count();
                    let word = word as usize - word_bounds[column];
                    *count(&mut documents[range], width, document, topic) += 1.0;
                    *count(&mut words[column], width, word, topic) += 1.0;
                    *count(&mut totals, width, 0, topic) += 1.0;
                    cells[range][column].push(Token {
                        document: document as u32,
                        word: word as u32,
                        topic: topic as u8,
                    });
                }
            }
        }
        cells.iter_mut().flatten().for_each(|cell| *cell = interleave(cell));
        Self { parameters, equation, level: Level::new(), cells, documents, words, totals, word_bounds, diagonals: 0 }
    }

    /// Draws a new topic for every token, `iterations` times.
    pub fn sample(&mut self, iterations: u32) {
        for _ in 0..iterations {
            (0..self.cells.len()).for_each(|shift| self.sample_diagonal(shift));
        }
    }

    fn sample_diagonal(&mut self, shift: usize) {
        let ranges = self.cells.len();
        self.diagonals += 1;
        let seed = combine(self.parameters.seed, self.diagonals);
        let mut totals = vec![self.totals.clone(); ranges];
        let (wrapped, leading) = self.words.split_at_mut(shift);
        let rows = self.documents.iter_mut().zip(leading.iter_mut().chain(wrapped)).zip(&mut totals);
        let shards =
            self.cells.iter_mut().zip(rows).enumerate().map(|(range, (cells, ((documents, words), totals)))| {
                let tokens = &mut cells[(range + shift) % ranges];
                Shard { tokens, documents, words, totals, seed: combine(seed, range as u64) }
            });
        let redraw = |shard| self.equation.redraw(self.level, shard);
        if ranges == 1 {
            shards.for_each(redraw);
        } else {
            shards.collect::<Vec<_>>().into_par_iter().for_each(redraw);
        }
        for (index, block) in self.totals.iter_mut().enumerate() {
            for (lane, total) in block.0.iter_mut().enumerate() {
                *total += totals.iter().map(|moved| moved[index].0[lane] - *total).sum::<f32>();
            }
        }
    }

    /// The log of the joint probability of the words and their topics (Griffiths and Steyvers), for each token.
    pub fn log_likelihood_per_word(&self) -> f64 {
        let Parameters { topics, alpha, beta, .. } = self.parameters;
        let gain = |count: f32, prior: f64| {
            if count > 0.0 { libm::lgamma(f64::from(count) + prior) - libm::lgamma(prior) } else { 0.0 }
        };
        let counts = |rows: &[Block]| rows.iter().flat_map(|block| block.0).collect::<Vec<_>>();
        let gains = |rows: &[Block], prior: f64| counts(rows).into_iter().map(|count| gain(count, prior)).sum::<f64>();
        let (alpha, beta) = (f64::from(alpha), f64::from(beta));
        let vocabulary = self.word_bounds[self.cells.len()] as f64;

        let mut sum =
            self.words.iter().map(|rows| gains(rows, beta)).sum::<f64>() - gains(&self.totals, vocabulary * beta);
        for row in self.documents.iter().flat_map(|rows| rows.chunks(self.equation.width)) {
            sum += gains(row, alpha) - gain(counts(row).iter().sum(), topics as f64 * alpha);
        }
        sum / counts(&self.totals).into_iter().map(f64::from).sum::<f64>()
    }

    /// The counts of words in topics, without the zeros.
    pub fn into_counts(mut self) -> Vec<Assigned> {
        let mut counts = Vec::new();
        for (column, cell) in self.cells.iter().flat_map(|cells| cells.iter().enumerate()) {
            for &Token { word, topic, .. } in cell {
                let stored = count(&mut self.words[column], self.equation.width, word as usize, topic.into());
                let count = std::mem::take(stored) as u32;
                if count > 0 {
                    counts.push(Assigned { word: self.word_bounds[column] as u32 + word, topic, count });
                }
            }
        }
        counts
    }
}

/// The `ranges + 1` bounds that cut a sequence into ranges of about equal size.
fn even_bounds(sizes: impl ExactSizeIterator<Item = usize> + Clone, ranges: usize) -> Vec<usize> {
    let (total, end) = (sizes.clone().sum::<usize>(), sizes.len());
    let (mut bounds, mut before) = (vec![0], 0);
    for (index, size) in sizes.enumerate() {
        if bounds.len() < ranges && before * ranges >= total * bounds.len() {
            bounds.push(index);
        }
        before += size;
    }
    bounds.resize(ranges + 1, end);
    bounds
}

/// Deals tokens from several stretches of a cell in turn.
fn interleave(tokens: &[Token]) -> Vec<Token> {
    let stretch = tokens.len() / INTERLEAVED;
    let mut dealt = Vec::with_capacity(tokens.len());
    for offset in 0..stretch {
        dealt.extend((0..INTERLEAVED).map(|turn| tokens[turn * stretch + offset]));
    }
    dealt.extend(&tokens[stretch * INTERLEAVED..]);
    dealt
}
