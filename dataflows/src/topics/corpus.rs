//! The words that a model learns from, as small numbers.

use compact_str::CompactString;

use crate::analysis::{Analysed, Analysis, Marks, Word};
use crate::key::{Key, KeyMap};

/// Documents as lists of word numbers.
#[derive(Default)]
pub struct Corpus {
    /// The stem of each word number.
    pub stems: Vec<Key>,
    /// How often each word occurs.
    pub frequencies: Vec<u32>,
    words: Vec<u32>,
    ends: Vec<usize>,
    examples: Vec<Example>,
}

/// The words that stand for a document in one model.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub source: &'a Analysed,
    pub words: &'a [Word],
    /// The index of the model's entity among the document's.
    pub entity: Option<usize>,
}

/// An occurrence of a stem in its usual form, found by majority vote without reading the text.
#[derive(Clone, Copy)]
struct Example {
    passage: u32,
    word: Word,
    votes: u32,
}

/// Up to `length` words around the first mention of an entity, or from the start.
pub fn words_around(analysis: &Analysis, entity: Option<usize>, length: usize) -> &[Word] {
    let words = &analysis.words;
    if words.len() <= length {
        return words;
    }
    let mention = entity.and_then(|entity| words.iter().position(|word| usize::from(word.entity) == entity));
    // More of what is said about a name follows it than precedes it.
    let start = mention.unwrap_or(0).saturating_sub(length / 3).min(words.len() - length);
    &words[start..start + length]
}

impl<'a> Passage<'a> {
    pub fn new(source: &'a Analysed, entity: Option<usize>, length: usize) -> Self {
        Self { source, words: words_around(&source.analysis, entity, length), entity }
    }

    /// Numbers, dates and the model's own entity say nothing about the topic.
    fn topical(&self, word: &Word) -> bool {
        !word.marks.intersects(Marks::NUMBER | Marks::CALENDAR) && self.entity != Some(word.entity.into())
    }
}

impl Corpus {
    /// Numbers the stems of documents in order of appearance, leaving out those that only one document has.
    pub fn from_stems(documents: impl IntoIterator<Item = impl IntoIterator<Item = Key>>) -> Self {
        let mut numbers = KeyMap::<u32>::default();
        // For each stem: its first document, and whether another has it too.
        let mut seen = Vec::<(Key, usize, bool)>::new();
        let (mut words, mut ends) = (Vec::new(), Vec::new());
        for (index, document) in documents.into_iter().enumerate() {
            for stem in document {
                let number = *numbers.entry(stem).or_insert_with(|| {
                    seen.push((stem, index, false));
                    seen.len() as u32 - 1
                });
                let (_, first, shared) = &mut seen[number as usize];
                *shared |= *first != index;
                words.push(number);
            }
            ends.push(words.len());
        }

        let mut corpus = Self { words: Vec::with_capacity(words.len()), ..Self::default() };
        let mut keep = |&(stem, _, shared): &(Key, usize, bool)| {
            shared.then(|| {
                corpus.stems.push(stem);
                corpus.stems.len() as u32 - 1
            })
        };
        let kept: Vec<Option<u32>> = seen.iter().map(&mut keep).collect();
        let mut start = 0;
        for end in ends {
            corpus.words.extend(words[start..end].iter().filter_map(|&word| kept[word as usize]));
            corpus.ends.push(corpus.words.len());
            start = end;
        }
        corpus.frequencies = vec![0; corpus.stems.len()];
        corpus.words.iter().for_each(|&word| corpus.frequencies[word as usize] += 1);
        corpus
    }

    /// The topical words of passages, with an example of each for [`Self::spelling`].
    pub(super) fn from_passages(passages: &[Passage]) -> Self {
        let topical = |index: usize| passages[index].words.iter().filter(move |word| passages[index].topical(word));
        let mut corpus = Self::from_stems((0..passages.len()).map(|index| topical(index).map(|word| word.stem)));
        let mut examples = Vec::<Example>::with_capacity(corpus.stems.len());
        let form = |word: &Word| (word.len, word.entity == Word::NO_ENTITY);
        for index in 0..passages.len() {
            let mut numbers = corpus.document(index).iter().map(|&number| number as usize).peekable();
            for &word in topical(index) {
                let Some(number) = numbers.next_if(|&number| corpus.stems[number] == word.stem) else { continue };
                let candidate = Example { passage: index as u32, word, votes: 1 };
                match examples.get_mut(number) {
                    None => examples.push(candidate),
                    Some(example) if form(&example.word) == form(&word) => example.votes += 1,
                    Some(example) if example.votes > 0 => example.votes -= 1,
                    Some(example) => *example = candidate,
                }
            }
        }
        corpus.examples = examples;
        corpus
    }

    /// A word as `passages` usually spell it, in lower case unless it is a name.
    pub(super) fn spelling(&self, word: u32, passages: &[Passage]) -> CompactString {
        let Example { passage, word, .. } = self.examples[word as usize];
        let spelling = word.spelling(&passages[passage as usize].source.document);
        if word.entity == Word::NO_ENTITY { CompactString::from_str_to_lowercase(spelling) } else { spelling.into() }
    }

    /// The number of documents.
    pub fn documents(&self) -> usize {
        self.ends.len()
    }

    /// The number of words in all documents.
    pub fn tokens(&self) -> usize {
        self.words.len()
    }

    /// The word numbers of a document.
    pub fn document(&self, index: usize) -> &[u32] {
        &self.words[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]]
    }
}
