//! The stretches of a sentence that may hold names. The tagger looks at nothing else.

use std::ops::Range;

use super::gazetteer::{Category, longest_phrase};
use crate::text::{Position, Terms, Token, Traits};

/// How a sentence uses capitals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Case {
    Sentence,
    /// It begins in lower case, but has capitals.
    Careless,
    Lower,
    Title,
    Upper,
}

impl Case {
    pub fn of(sentence: &[Token]) -> Case {
        let (mut lower, mut capitalised, mut upper, mut raised) = (0, 0, 0, 0);
        for token in sentence {
            let has = |traits| u32::from(token.traits.contains(traits));
            lower += has(Traits::LOWER_CASE | Traits::CONTENT);
            capitalised += has(Traits::CAPITALISED);
            upper += has(Traits::ALL_CAPITALS);
            raised += has(Traits::CAPITALISED | Traits::COMMON);
        }
        match () {
            _ if capitalised == 0 => Case::Lower,
            _ if upper > 4 * lower && 3 * upper > 2 * capitalised => Case::Upper,
            _ if raised > 1 + 3 * lower => Case::Title,
            _ if sentence[0].is(Traits::LOWER_CASE) => Case::Careless,
            _ => Case::Sentence,
        }
    }

    /// Whether a capital says nothing about a word.
    pub fn is_headline(self) -> bool {
        matches!(self, Case::Title | Case::Upper)
    }
}

const CASE_FEATURES: usize = 5 * 4;
const EDGE_FEATURES: usize = 4 * 2;

/// The feature of a token that is in no listed phrase.
pub const UNLISTED: u8 = (CASE_FEATURES + EDGE_FEATURES) as u8;

/// How many values the features of a [`Setting`] take in all.
pub const SETTINGS: usize = UNLISTED as usize + 1 + 3 * Category::ALL.len();

/// What a token's spelling does not tell: its case among its sentence's, its place in its stretch, and its place
/// in a listed phrase.
pub type Setting = [u8; 3];

/// Finds the stretches of one sentence, from left to right.
pub(super) struct Stretches<'a> {
    tokens: &'a [Token],
    terms: &'a Terms,
    /// The part of the sentence that is still to be searched.
    rest: Range<usize>,
    first: usize,
    case: Case,
}

impl<'a> Stretches<'a> {
    /// None if no token of the sentence can be the core of a name.
    #[inline]
    pub fn new(tokens: &'a [Token], sentence: Range<usize>, terms: &'a Terms) -> Option<Self> {
        let words = &tokens[sentence.clone()];
        let is_plain = !words[1..].iter().any(|token| token.is(Traits::CANDIDATE));
        if is_plain && !(words[0].is(Traits::CANDIDATE) && words[0].is(Traits::NAME_LIKE | Traits::SURNAME)) {
            return None;
        }
        Some(Stretches { tokens, terms, first: sentence.start, case: Case::of(words), rest: sentence })
    }

    /// The next stretch, with the setting of each of its tokens.
    pub fn next(&mut self, settings: &mut Vec<Setting>) -> Option<Range<usize>> {
        let mut seed = self.rest.start;
        while seed < self.rest.end && !(self.tokens[seed].is(Traits::CANDIDATE) && self.is_seed(seed)) {
            seed += 1;
        }
        if seed >= self.rest.end {
            return None;
        }
        let mut start = seed;
        while start > self.rest.start && seed - start < 2 && self.leads_in(start - 1, start == seed) {
            start -= 1;
        }
        settings.clear();
        let (mut end, mut listed_until, mut since_seed) = (start, 0, 0);
        while end <= seed || end < listed_until || self.continues(end, since_seed) {
            if end >= listed_until
                && let Some((len, category)) = self.phrase_at(end)
            {
                listed_until = end + len;
                let place = |offset: usize| usize::from(offset > 0) + usize::from(offset == len - 1);
                settings.extend(
                    (0..len).map(|offset| [0, 0, UNLISTED + 1 + (3 * category as usize + place(offset)) as u8]),
                );
            } else if end >= listed_until {
                settings.push([0, 0, UNLISTED]);
            }
            since_seed = if self.tokens[end].is(Traits::NAME_LIKE) { 0 } else { since_seed + 1 };
            end += 1;
        }
        for (at, setting) in (start..end).zip(settings) {
            let token = &self.tokens[at];
            let shapes = [Traits::ALL_CAPITALS, Traits::CAPITALISED, Traits::LOWER_CASE];
            let shape = shapes.iter().position(|&shape| token.is(shape)).unwrap_or(shapes.len());
            let in_hashtag = token.position.contains(Position::HASHTAG);
            let edges = usize::from(at == start) + 2 * usize::from(at == end - 1) + 4 * usize::from(in_hashtag);
            setting[0] = (4 * self.case as usize + shape) as u8;
            setting[1] = (CASE_FEATURES + edges) as u8;
        }
        self.rest.start = end;
        Some(start..end)
    }

    fn is_seed(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        token.is(Traits::NAME_LIKE)
            || match self.case.is_headline() {
                true => {
                    token.is(Traits::ENGLISH)
                        || self.case == Case::Title && token.is(Traits::ALL_CAPITALS)
                        || self.phrase_at(at).is_some()
                }
                false => {
                    at > self.first || self.is_subject(at) || token.is(Traits::ALL_CAPITALS) || self.may_join(at + 1, 0)
                }
            }
    }

    /// Whether a word that is also a surname stands before a verb, as in "Bolt wins".
    fn is_subject(&self, at: usize) -> bool {
        let next = self.tokens[at + 1].traits & (Traits::CONTENT | Traits::NOMINAL | Traits::NUMBER);
        self.tokens[at].is(Traits::SURNAME) && next == Traits::CONTENT
    }

    /// Whether a token before a seed may be part of its name.
    fn leads_in(&self, at: usize, is_adjacent: bool) -> bool {
        let token = &self.tokens[at];
        match () {
            _ if token.is(Traits::CAPITALISED) => is_adjacent || !self.case.is_headline(),
            _ if token.term == Terms::HYPHEN => at > self.rest.start && self.tokens[at - 1].bytes().len() <= 2,
            _ if self.tokens[at + 1].term == Terms::HYPHEN => true,
            _ if self.tokens[at + 1].is(Traits::LOWER_CASE) => {
                token.traits.contains(Traits::GIVEN_NAME | Traits::CONTENT) || self.phrase_at(at).is_some()
            }
            _ => false,
        }
    }

    /// Whether a stretch goes on at a token, some tokens after the last name-like one.
    fn continues(&self, at: usize, since_seed: usize) -> bool {
        let (previous, token) = (&self.tokens[at - 1], &self.tokens[at]);
        self.may_join(at, since_seed)
            || token.is(Traits::NAME_LIKE) && previous.is(Traits::GIVEN_NAME)
            || previous.term == Terms::HYPHEN && token.bytes().len() <= 4
            || token.term == Terms::HYPHEN && self.tokens[at + 1].bytes().len() <= 4
            || token.is(Traits::NUMBER) && token.position.contains(Position::HASHTAG)
    }

    /// Whether a token is capitalised, or is a connector that leads to one that is.
    fn may_join(&self, at: usize, since_seed: usize) -> bool {
        let joins = |token: &Token| match self.case.is_headline() {
            true => {
                token.traits.contains(Traits::CANDIDATE | Traits::NAME_LIKE)
                    || token.is(Traits::CAPITALISED) && since_seed < 2
            }
            false => token.is(Traits::CAPITALISED | Traits::CANDIDATE),
        };
        let mut ahead = self.tokens[at..].iter().take(3);
        ahead.find(|token| joins(token) || !token.is(Traits::CONNECTOR)).is_some_and(joins)
    }

    fn phrase_at(&self, at: usize) -> Option<(usize, Category)> {
        let tokens @ [first, second, ..] = &self.tokens[at..] else { return None };
        let is_left_behind = first.is(Traits::CAPITALISED)
            && second.is(Traits::LOWER_CASE)
            && !second.is(Traits::CONNECTOR | Traits::CANDIDATE);
        if !first.is(Traits::BEGINS_NAME) || is_left_behind {
            return None;
        }
        longest_phrase(tokens, self.terms, true).map(|(len, listing)| (len, listing.category()))
    }
}
