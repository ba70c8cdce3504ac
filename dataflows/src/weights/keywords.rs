//! A document's nodes in the keyword graph: the three kinds of Sayyadi et al., and rising words.

use serde::{Deserialize, Serialize};

use super::weigh::Numbered;
use crate::analysis::{Analysis, Marks, Word};
use crate::key::{Key, combine};
use crate::statistics::poisson_surprise;
use crate::tuning::Tuning;

/// The most keywords of a document. Its pairs, and so the graph's work, grow with the square.
const MOST_KEYWORDS: usize = 10;
const MOST_RISING_KEYWORDS: usize = 5;
/// Longer noun phrases seldom recur, so only their head is kept.
const PHRASE_WORDS: usize = 2;

/// What counts as a keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeywordKind {
    /// Words that the document uses more than the stream does, by Dunning's log-likelihood ratio.
    Dunning,
    /// Noun phrases.
    Phrases,
    /// Noun phrases, named entities and amounts of money.
    PhrasesAndEntities,
    /// Words that the stream uses more than it usually does.
    Rising,
}

impl KeywordKind {
    /// The distinct keywords of a document with their weights, in order of key.
    pub fn extract(self, analysis: &Analysis, words: Numbered, tuning: &Tuning) -> Vec<(Key, f32)> {
        let (mut keywords, most) = match self {
            Self::Dunning => (dunning(analysis, words), MOST_KEYWORDS),
            Self::Phrases => (phrases(analysis, words, |word| word.marks.contains(Marks::NOMINAL)), MOST_KEYWORDS),
            Self::PhrasesAndEntities => (phrases_and_entities(analysis, words), MOST_KEYWORDS),
            Self::Rising => (rising(analysis, words, tuning), MOST_RISING_KEYWORDS),
        };
        keywords.sort_by_key(|&(key, _)| key);
        keywords.dedup_by(|later, first| {
            // The squares add up, so that a keyword gains by repetition, but ever less.
            later.0 == first.0 && {
                first.1 = (first.1 * first.1 + later.1 * later.1).sqrt();
                true
            }
        });
        if keywords.len() > most {
            keywords.sort_by(|a, b| b.1.total_cmp(&a.1));
            keywords.truncate(most);
            keywords.sort_by_key(|&(key, _)| key);
        }
        keywords
    }
}

fn says_something(word: &Word) -> bool {
    !word.marks.intersects(Marks::CALENDAR | Marks::NUMBER)
}

fn rising(analysis: &Analysis, words: Numbered, tuning: &Tuning) -> Vec<(Key, f32)> {
    let rates = words.numbers.iter().zip(words.word_rates()).zip(&analysis.words);
    let hot = rates.filter(|((_, rate), word)| rate.heat >= tuning.keyword_heat && says_something(word));
    hot.map(|((&number, rate), _)| (words.counts[number as usize].term, rate.weight)).collect()
}

fn dunning(analysis: &Analysis, words: Numbered) -> Vec<(Key, f32)> {
    let telling = words.numbers.iter().zip(&analysis.words).filter(|(_, word)| says_something(word));
    let mut numbers: Vec<usize> = telling.map(|(&number, _)| number as usize).collect();
    numbers.sort_unstable();
    let keywords = numbers.chunk_by(|a, b| a == b).map(|uses| {
        let surprise = poisson_surprise(uses.len() as f64, words.rates[uses[0]].usual.into());
        (words.counts[uses[0]].term, surprise as f32)
    });
    keywords.filter(|&(_, surprise)| surprise > 0.0).collect()
}

/// The heads of the runs of adjacent words that are `within` a phrase.
fn phrases(analysis: &Analysis, words: Numbered, within: impl Fn(&Word) -> bool) -> Vec<(Key, f32)> {
    let weighed: Vec<_> = analysis.words.iter().zip(words.word_rates()).collect();
    let runs = weighed.chunk_by(|(a, _), (b, _)| within(a) && within(b) && b.marks.contains(Marks::ADJACENT));
    let heads = runs.filter(|run| within(run[0].0)).map(|run| &run[run.len().saturating_sub(PHRASE_WORDS)..]);
    heads
        .filter(|head| head.iter().any(|(word, _)| says_something(word) || word.marks.contains(Marks::MONEY)))
        .map(|head| {
            let key = head.iter().map(|(word, _)| word.stem).reduce(combine).expect("a run has words");
            (key, head.iter().map(|(_, rate)| rate.weight).fold(0.0, f32::max))
        })
        .collect()
}

fn phrases_and_entities(analysis: &Analysis, words: Numbered) -> Vec<(Key, f32)> {
    let common = |word: &Word| word.entity == Word::NO_ENTITY && !word.marks.contains(Marks::MONEY);
    let mut keywords = phrases(analysis, words, |word| word.marks.contains(Marks::NOMINAL) && common(word));
    keywords.extend(phrases(analysis, words, |word| word.marks.contains(Marks::MONEY)));
    let named = analysis.words.iter().zip(words.word_rates());
    keywords
        .extend(named.filter_map(|(word, rate)| Some((analysis.entities.get(word.entity as usize)?.key, rate.weight))));
    keywords
}
