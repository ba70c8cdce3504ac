//! The parts of the recogniser that the `train_entities` example works with. They are no stable interface.

use std::ops::Range;

use super::candidates::Stretches;
pub use super::candidates::{Setting, UNLISTED};
pub use super::features::{Family, Features};
pub use super::gazetteer::{Category, Listing};
pub use super::network::*;
pub use super::tagger::{FIRST, INNER, KINDS, LAST, ONLY};
use crate::key::{Key, KeySet};
use crate::text::{Terms, Tokens, Traits};

/// Tokens that may hold names, as the tagger is given them.
pub struct Stretch {
    /// Indexes into [`Reader::features`], with two more tokens at either end.
    pub window: Vec<usize>,
    pub settings: Vec<Setting>,
    pub bytes: Vec<Range<usize>>,
}

/// Reads text exactly as the recogniser does.
pub struct Reader {
    terms: Terms,
    tokens: Tokens,
    /// The features of every spelling in a stretch so far.
    pub features: Vec<Features>,
}

impl Default for Reader {
    fn default() -> Self {
        Reader { terms: Terms::new(KeySet::default()), tokens: Tokens::default(), features: Vec::new() }
    }
}

impl Reader {
    /// The keys of the words of a name.
    pub fn words(&mut self, name: &str) -> Vec<Key> {
        self.terms.make_room();
        self.tokens.read("", name, &mut self.terms);
        let words = self.tokens.all.iter().filter(|token| token.is(Traits::WORD));
        words.map(|token| self.terms[token.term].folded).collect()
    }

    /// The stretches of a text.
    pub fn stretches(&mut self, text: &str) -> Vec<Stretch> {
        self.tokens.read("", text, &mut self.terms);
        let (tokens, mut found, mut settings) = (&self.tokens.all, Vec::new(), Vec::new());
        for sentence in &self.tokens.sentences {
            let Some(mut stretches) = Stretches::new(tokens, sentence.clone(), &self.terms) else { continue };
            while let Some(stretch) = stretches.next(&mut settings) {
                let window = super::tagger::window(&stretch, sentence).map(|at| {
                    let term = tokens[at].term as usize;
                    self.features.resize_with(self.features.len().max(term + 1), Features::default);
                    if self.features[term].keys.is_empty() {
                        self.features[term] = Features::of(&self.terms[tokens[at].term], &text[tokens[at].bytes()]);
                    }
                    term
                });
                let (window, bytes) = (window.collect(), stretch.map(|at| tokens[at].bytes()).collect());
                found.push(Stretch { window, settings: settings.clone(), bytes });
            }
        }
        found
    }
}
