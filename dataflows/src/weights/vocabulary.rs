//! The terms of one worker's documents of one period, numbered so that each is looked up in the
//! stream's large table once a period rather than once a use.

use serde::{Deserialize, Serialize};

use super::term_of;
use crate::analysis::{Analysed, Word};
use crate::key::{Key, KeyMap, combine, key_of};

/// How many documents have a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TermCount {
    /// The term's key.
    pub term: Key,
    /// The documents that have it.
    pub documents: u32,
    /// Those in which it is part of a name.
    pub as_name: u32,
}

/// The terms of a batch of documents.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// Each distinct term.
    pub counts: Vec<TermCount>,
    /// For each document in turn, the index in `counts` of each word's term and then of its source,
    /// which is counted like a term.
    pub numbers: Vec<u32>,
}

/// Builds vocabularies, keeping its table between batches.
#[derive(Default)]
pub struct Numbering {
    /// A term's number, and the last document that had it.
    seen: KeyMap<(u32, u32)>,
}

impl Numbering {
    /// Numbers the words of `documents`, counting only those flagged as evidence.
    pub fn number<'a>(&mut self, documents: impl Iterator<Item = (&'a Analysed, bool)>) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        for ((read, evidence), document) in documents.zip(1..) {
            let analysis = &read.analysis;
            let terms = analysis.words.iter().map(|word| (term_of(word, analysis), word.entity != Word::NO_ENTITY));
            let source = (combine(key_of(&read.document.source), 0), false);
            vocabulary.numbers.extend(terms.chain([source]).map(|(term, named)| {
                let (number, last) = self.seen.entry(term).or_insert_with(|| {
                    vocabulary.counts.push(TermCount { term, documents: 0, as_name: 0 });
                    (vocabulary.counts.len() as u32 - 1, 0)
                });
                let first_use = (std::mem::replace(last, document) != document) & evidence;
                let count = &mut vocabulary.counts[*number as usize];
                count.documents += u32::from(first_use);
                count.as_name += u32::from(first_use & named);
                *number
            }));
        }
        self.seen.clear();
        // Clearing takes time in proportion to capacity, which one crowded period must not fix for ever.
        self.seen.shrink_to(4 * vocabulary.counts.len().max(256));
        vocabulary
    }
}
