//! A set of phrases to look for.

use std::ops::Range;

use crate::key::{Key, KeyMap, combine};
use crate::text::{Terms, Token, Traits};

/// Phrases, compared word by word in folded spelling, each with a value.
#[derive(Default)]
pub(super) struct Watchlist<T> {
    /// Every prefix of a phrase, with a value if it is a whole one.
    prefixes: KeyMap<Option<T>>,
}

impl<T: Copy> Watchlist<T> {
    /// Adds a phrase unless it is there already, and returns its first word.
    pub fn add(&mut self, phrase: &[Token], terms: &Terms, value: T) -> Option<Key> {
        let words = || phrase.iter().filter(|token| token.is(Traits::WORD)).map(|token| terms[token.term].folded);
        let (first, mut key) = (words().next()?, 0);
        for word in words() {
            key = combine(key, word);
            self.prefixes.entry(key).or_default();
        }
        self.prefixes.entry(key).or_default().get_or_insert(value);
        Some(first)
    }

    /// Whether it holds the phrase with this `name_key`.
    pub fn contains(&self, key: Key) -> bool {
        self.prefixes.get(&key).is_some_and(Option::is_some)
    }

    /// The longest phrases, from left to right, that begin at tokens with some trait.
    pub fn matches(&self, tokens: &[Token], terms: &Terms, first: Traits) -> Vec<(Range<usize>, T)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < tokens.len() && !self.prefixes.is_empty() {
            let longest = tokens[at].is(first).then(|| self.longest(&tokens[at..], terms)).flatten();
            found.extend(longest.map(|(len, value)| (at..at + len, value)));
            at += longest.map_or(1, |(len, _)| len);
        }
        found
    }

    /// One mark may stand between two words.
    fn longest(&self, tokens: &[Token], terms: &Terms) -> Option<(usize, T)> {
        let (mut key, mut longest) = (0, None);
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
