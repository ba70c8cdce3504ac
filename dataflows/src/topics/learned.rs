//! The topics of one body of passages, from sampling to clusters.

use compact_str::CompactString;

use super::clustering::{self, Leading, Level, Link};
use super::corpus::{Corpus, Passage};
use super::labeller::Labeller;
use super::lda::{Assigned, Lda, Parameters};
use super::settings::{MAX_TOPICS, Measure, TopicSettings};
use super::similarity::Similarity;
use crate::analysis::Word;
use crate::key::Key;

/// The words by which topics are compared.
pub const LEADING_WORDS: usize = 10;

/// A sampled model, with every way to cluster its topics.
pub struct Learned<'a> {
    pub links: Vec<Link>,
    pub levels: Vec<Level>,
    leading: Vec<Leading>,
    counts: Vec<Assigned>,
    corpus: Corpus,
    passages: &'a [Passage<'a>],
}

impl<'a> Learned<'a> {
    /// Learns from passages, if they have words in common. `starts` is each one's topic in the previous model.
    pub fn new(passages: &'a [Passage], starts: Option<&[Option<usize>]>, settings: &TopicSettings) -> Option<Self> {
        let corpus = Corpus::from_passages(passages);
        if corpus.tokens() == 0 {
            return None;
        }
        let affordable = (passages.len() / settings.documents_per_topic.max(1)).max(2);
        let topics = settings.topics.min(affordable).clamp(1, MAX_TOPICS);
        let parameters =
            Parameters { topics, alpha: settings.alpha, beta: settings.beta, seed: passages[0].source.identity };
        let mut lda = Lda::new(&corpus, parameters, |document| starts.and_then(|starts| starts[document]));
        lda.sample(if starts.is_some() { settings.warm_iterations } else { settings.iterations });
        let counts = lda.into_counts();

        let mut leading = vec![Leading::new(); topics];
        counts.iter().for_each(|&Assigned { word, topic, count }| leading[usize::from(topic)].push((word, count)));
        leading.iter_mut().for_each(|words| keep_most_telling(words, &corpus, LEADING_WORDS));
        let links = clustering::links(&leading);
        let levels = clustering::levels(settings.clustering, topics, &links);
        Some(Self { counts, links, levels, leading, corpus, passages })
    }

    /// What gives a passage its cluster.
    pub fn labeller(&self, level: &Level) -> Labeller {
        Labeller::learned(&self.corpus, &self.counts, level)
    }

    /// The similarity of two topics by the evidence of `texts`, worked out when first asked for.
    pub fn similarity(&self, measure: Measure, texts: &[&[Word]]) -> impl FnMut(usize, usize) -> f32 {
        let stem = |&(word, _): &(u32, u32)| self.corpus.stems[word as usize];
        let stems: Vec<Vec<Key>> = self.leading.iter().map(|words| words.iter().map(stem).collect()).collect();
        let (mut words, mut known) = (None, vec![None; stems.len() * stems.len()]);
        move |a, b| {
            let words = words.get_or_insert_with(|| Similarity::new(measure, stems.concat(), texts));
            *known[a * stems.len() + b].get_or_insert_with(|| words.between(&stems[a], &stems[b]))
        }
    }

    /// Up to `limit` whole words for some topics together, the most telling first.
    pub fn words(&self, topics: impl IntoIterator<Item = usize>, limit: usize) -> Vec<CompactString> {
        let mut all: Leading = topics.into_iter().flat_map(|topic| self.leading[topic].iter().copied()).collect();
        all.sort_unstable();
        let total = |uses: &[(u32, u32)]| (uses[0].0, uses.iter().map(|&(_, count)| count).sum());
        let mut words = all.chunk_by(|a, b| a.0 == b.0).map(total).collect();
        keep_most_telling(&mut words, &self.corpus, limit);
        words.into_iter().map(|(word, _)| self.corpus.spelling(word, self.passages)).collect()
    }
}

/// A word tells much if it is frequent in the topic and seldom outside it.
fn keep_most_telling(words: &mut Leading, corpus: &Corpus, limit: usize) {
    let rank = |&(word, count): &(u32, u32)| {
        let telling = count as f32 * count as f32 / corpus.frequencies[word as usize] as f32;
        (std::cmp::Reverse(telling.to_bits()), word)
    };
    if words.len() > limit {
        words.select_nth_unstable_by_key(limit, rank);
        words.truncate(limit);
    }
    words.sort_unstable_by_key(rank);
}
