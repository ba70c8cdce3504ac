//! A document's most similar topic, in one pass over its words.

use serde::{Deserialize, Serialize};

use super::clustering::Level;
use super::corpus::Corpus;
use super::lda::Assigned;
use super::settings::{ExpertTopic, MAX_TOPICS};
use crate::analysis::Word;
use crate::key::KeyMap;

const LANES: usize = 32;
/// The vote of a word that belongs wholly to one topic.
const WHOLE_VOTE: u8 = 127;
/// A document whose best topic gets less has no topic.
const LEAST_VOTES: u16 = WHOLE_VOTE as u16 / 2;
/// Unseen occurrences credited to each word, so that a rare one has less say.
const DOUBT: u32 = 2;

/// Each word splits a vote among the topics, by the share of its occurrences that each was assigned. The sum
/// estimates how many of a document's words belong to each topic.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labeller {
    rows: KeyMap<u32>,
    /// Blocks in a row.
    width: usize,
    votes: Vec<[u8; LANES]>,
}

impl Labeller {
    /// The votes of a sampled model, in which each cluster of `level` is one topic.
    pub fn learned(corpus: &Corpus, counts: &[Assigned], level: &Level) -> Self {
        let mut labeller = Self::new(corpus.stems.iter().copied().zip(0..).collect(), level.clusters);
        let cluster = |assigned: &Assigned| level.cluster_of[usize::from(assigned.topic)] as usize;
        let mut sizes = vec![0; level.clusters];
        counts.iter().for_each(|assigned| sizes[cluster(assigned)] += assigned.count);
        // A large topic holds much of every common word. Unchecked, it would win more documents at every rebuild.
        let mean = corpus.tokens() as f32 / level.clusters as f32;
        let wholes: Vec<f32> =
            sizes.iter().map(|&size| f32::from(WHOLE_VOTE) * (mean / size as f32).sqrt().min(1.0)).collect();
        for assigned in counts {
            let share = assigned.count as f32 / (corpus.frequencies[assigned.word as usize] + DOUBT) as f32;
            *labeller.vote(assigned.word, cluster(assigned)) += (wholes[cluster(assigned)] * share) as u8;
        }
        labeller
    }

    /// A whole vote for each topic that lists a word.
    pub fn expert(topics: &[ExpertTopic]) -> Self {
        let mut rows = KeyMap::default();
        for &stem in topics.iter().flat_map(|topic| &topic.stems) {
            let next = rows.len() as u32;
            rows.entry(stem).or_insert(next);
        }
        let mut labeller = Self::new(rows, topics.len());
        for (index, topic) in topics.iter().enumerate() {
            topic.stems.iter().for_each(|stem| *labeller.vote(labeller.rows[stem], index) = WHOLE_VOTE);
        }
        labeller
    }

    fn new(rows: KeyMap<u32>, topics: usize) -> Self {
        assert!(topics <= MAX_TOPICS, "a model has at most {MAX_TOPICS} topics");
        let width = topics.div_ceil(LANES);
        Self { votes: vec![[0; LANES]; rows.len() * width], rows, width }
    }

    fn vote(&mut self, row: u32, topic: usize) -> &mut u8 {
        &mut self.votes[row as usize * self.width + topic / LANES][topic % LANES]
    }

    /// The best topic of each text.
    pub fn labels(&self, texts: &[&[Word]]) -> Vec<Option<usize>> {
        texts.iter().map(|words| self.best(words)).collect()
    }

    /// The topic with the most votes, and the first of equals.
    pub fn best(&self, words: &[Word]) -> Option<usize> {
        let (mut best, mut most) = (None, LEAST_VOTES - 1);
        for block in 0..self.width {
            let mut sums = [0u16; LANES];
            for &row in words.iter().filter_map(|word| self.rows.get(&word.stem)) {
                for (sum, &vote) in sums.iter_mut().zip(&self.votes[row as usize * self.width + block]) {
                    *sum = sum.saturating_add(vote.into());
                }
            }
            let top = sums.into_iter().fold(0, u16::max);
            if top > most {
                (best, most) = (sums.iter().position(|&sum| sum == top).map(|lane| block * LANES + lane), top);
            }
        }
        best
    }
}
