//! Names outside English, for which no tagger is trained: by the gazetteer, capitals and each word's usual case.

use std::ops::Range;

use super::candidates::Case;
use super::gazetteer::{Category, Listing, listings, longest_phrase, name_key};
use super::{Page, Span};
use crate::analysis::Kind;
use crate::text::{Language, Terms, Token, Traits};

/// Appends the names of a document, in order.
pub(super) fn find(page: Page, terms: &Terms, spans: &mut Vec<Span>) {
    for sentence in page.sentences {
        let is_headline = Case::of(&page.tokens[sentence.clone()]).is_headline();
        let trusts_capitals = !is_headline && page.language != Some(Language::German);
        let finder = Finder { page, terms, first: sentence.start, trusts_capitals };
        let mut at = sentence.start;
        while at < sentence.end {
            let span = finder.name_at(at);
            at = span.as_ref().map_or(at + 1, |span| span.tokens.end);
            spans.extend(span);
        }
    }
}

struct Finder<'a> {
    page: Page<'a>,
    terms: &'a Terms,
    first: usize,
    /// False in headlines, and in German, where every noun has one.
    trusts_capitals: bool,
}

impl Finder<'_> {
    const MOST_WORDS: usize = 6;

    fn name_at(&self, at: usize) -> Option<Span> {
        let token = &self.page.tokens[at];
        if !token.is(Traits::WORD) || token.is(Traits::NUMBER | Traits::CALENDAR | Traits::TITLE) {
            return None;
        }
        if token.is(Traits::LOWER_CASE) && !token.is(Traits::CANDIDATE) {
            return None;
        }
        let run = self.begins_name(at).then(|| self.run(at));
        match self.listed(at) {
            Some(listed) if run.as_ref().is_none_or(|run| run.end <= listed.tokens.end) => Some(listed),
            _ => run.map(|run| Span::new(run.clone(), self.kind(run))),
        }
    }

    fn listed(&self, at: usize) -> Option<Span> {
        let tokens = &self.page.tokens[at..];
        let word = || {
            let is_written_so = |it: &Listing| it.tag & Listing::CAPITALS == 0 || tokens[0].is(Traits::ALL_CAPITALS);
            let listing = listings(name_key(&tokens[..1], self.terms), false).find(is_written_so)?;
            let is_sure = match listing.category() {
                Category::Country | Category::Organization => true,
                Category::City | Category::Region => !tokens[0].is(Traits::COMMON) || self.begins_name(at),
                Category::Demonym | Category::Other => false,
                _ => self.begins_name(at),
            };
            (is_sure && !self.is_stop_word(&tokens[0])).then_some((1, listing))
        };
        let (len, listing) = longest_phrase(tokens, self.terms, false).or_else(word)?;
        let kind = match listing.category() {
            Category::Organization | Category::Company | Category::Group => Kind::Organization,
            Category::Person => Kind::Person,
            Category::Demonym | Category::Other => Kind::Other,
            _ => Kind::Location,
        };
        Some(Span::new(at..at + len, kind))
    }

    fn is_stop_word(&self, token: &Token) -> bool {
        self.terms[token.term].stop_in & Language::bit_of(self.page.language) != 0 && !token.is(Traits::ALL_CAPITALS)
    }

    fn is_capitalised(&self, token: &Token) -> bool {
        token.traits.contains(Traits::CAPITALISED | Traits::CONTENT)
            && !token.is(Traits::CALENDAR)
            && !self.is_stop_word(token)
    }

    fn begins_name(&self, at: usize) -> bool {
        let (token, next) = (&self.page.tokens[at], &self.page.tokens[at + 1]);
        self.is_capitalised(token)
            && (self.trusts_capitals && at > self.first
                || token.is(Traits::ALL_CAPITALS) && (token.is(Traits::ACRONYM) || token.bytes().len() <= 4)
                || token.is(Traits::FAMILIAR_NAME)
                || token.is(Traits::GIVEN_NAME) && self.is_capitalised(next))
    }

    /// The capitalised words from a token on, with the particles and hyphens between them.
    fn run(&self, start: usize) -> Range<usize> {
        let tokens = self.page.tokens;
        let mut end = start + 1;
        while end - start < Self::MOST_WORDS {
            let follows_given_name = tokens[end - 1].is(Traits::GIVEN_NAME) && !tokens[end - 1].is(Traits::ACRONYM);
            let is_joint = tokens[end].term == Terms::HYPHEN || follows_given_name && tokens[end].is(Traits::CONNECTOR);
            let next = end + usize::from(is_joint);
            let is_certain = self.trusts_capitals || follows_given_name || tokens[next].is(Traits::FAMILIAR_NAME);
            if !self.is_capitalised(&tokens[next]) || !is_certain {
                break;
            }
            end = next + 1;
        }
        start..end
    }

    fn kind(&self, run: Range<usize>) -> Kind {
        match &self.page.tokens[run] {
            [word] if word.is(Traits::ALL_CAPITALS) => Kind::Organization,
            [.., last] if last.is(Traits::SUFFIX) => Kind::Organization,
            [first, _, ..] if first.is(Traits::GIVEN_NAME) => Kind::Person,
            // Outside the Latin script, only the first word of an institution's name has a capital.
            [first, _] | [first, _, _] if first.is(Traits::FOREIGN) => Kind::Person,
            _ => Kind::Other,
        }
    }
}
