//! Phrases that the user wants found, or left out.

use crate::key::{Key, KeyMap, KeySet, combine};
use crate::text::{Terms, Token, Tokens, Traits};

/// Phrases, compared word by word in folded spelling, each with a value.
pub(super) struct Watchlist<T> {
    /// Every prefix of a phrase, with a value if it is a whole one.
    prefixes: KeyMap<Option<T>>,
}

impl<T: Copy> Watchlist<T> {
    /// Collects phrases, of which the first wins among equals, and adds their first words to `first_words`.
    pub fn new<'a>(phrases: impl Iterator<Item = (&'a str, T)>, terms: &mut Terms, first_words: &mut KeySet) -> Self {
        let (mut prefixes, mut tokens) = (KeyMap::<Option<T>>::default(), Tokens::default());
        for (phrase, value) in phrases {
            tokens.read("", phrase, terms);
            let mut key = None;
            for token in tokens.all.iter().filter(|token| token.is(Traits::WORD)) {
                let word = terms[token.term].folded;
                if key.is_none() {
                    first_words.insert(word);
                }
                prefixes.entry(*key.insert(combine(key.unwrap_or(0), word))).or_default();
            }
            if let Some(key) = key {
                prefixes.entry(key).or_default().get_or_insert(value);
            }
        }
        Watchlist { prefixes }
    }

    pub fn is_empty(&self) -> bool {
        self.prefixes.is_empty()
    }

    /// The length and value of the longest phrase that the tokens begin with. One mark may stand between words.
    pub fn longest(&self, tokens: &[Token], terms: &Terms) -> Option<(usize, T)> {
        let (mut key, mut longest): (Key, _) = (0, None);
        for (index, token) in tokens.iter().enumerate() {
            if !token.is(Traits::WORD) {
                if index == 0 || token.term == Terms::EDGE || !tokens[index - 1].is(Traits::WORD) {
                    break;
                }
                continue;
            }
            key = combine(key, terms[token.term].folded);
            let Some(entry) = self.prefixes.get(&key) else { break };
            longest = entry.map(|value| (index + 1, value)).or(longest);
        }
        longest
    }
}
