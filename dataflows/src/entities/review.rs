//! Second thoughts on the spans that were found, from the gazetteer and from the rest of the document.

use super::gazetteer::{Category, announce, listings, name_key};
use super::resolve::empty;
use super::{Page, Span};
use crate::analysis::Kind;
use crate::key::KeyMap;
use crate::text::{Position, Terms, Token, Traits};

/// Anything longer is a list or a heading.
const MOST_TOKENS: usize = 16;

/// Holds scratch space between documents.
#[derive(Default)]
pub(super) struct Reviewer {
    /// The kind of each one-word name and surname, by its folded spelling.
    found: KeyMap<Kind>,
}

impl Reviewer {
    /// Drops false names, and extends the true ones to their other occurrences.
    pub fn review(&mut self, page: Page, terms: &Terms, spans: &mut Vec<Span>) {
        split_compounds(page, terms, spans);
        for span in spans.iter_mut() {
            trim_titles(span, page.tokens);
            trim_hashtag(span, page.tokens);
            announce(name_key(&page.tokens[span.tokens.clone()], terms));
        }
        spans.retain(|span| is_plausible(span, page, terms));
        for span in spans.iter_mut().filter(|span| is_mistaken_surname(span, page, terms)) {
            span.kind = Kind::Person;
        }
        if page.sentences.len() > 1 && !spans.is_empty() {
            self.spread(page, terms, spans);
        }
    }

    fn spread(&mut self, page: Page, terms: &Terms, spans: &mut Vec<Span>) {
        empty(&mut self.found);
        for span in spans.iter().filter(|span| span.tokens.len() == 1 || span.kind == Kind::Person) {
            self.found.entry(terms[page.tokens[span.tokens.end - 1].term].folded).or_insert(span.kind);
        }
        let (tagged, mut at) = (spans.len(), 0);
        for index in 0..=tagged {
            let next = if index < tagged { spans[index].tokens.clone() } else { page.tokens.len()..page.tokens.len() };
            for at in at..next.start {
                let token = &page.tokens[at];
                if may_repeat_name(token)
                    && let Some(&kind) = self.found.get(&terms[token.term].folded)
                {
                    spans.push(Span::new(at..at + 1, kind));
                }
            }
            at = next.end;
        }
        if spans.len() > tagged {
            spans.sort_by_key(|span| span.tokens.start);
        }
    }
}

/// Splits an unlisted name of no clear kind at the hyphens that tie well-known words: "Tennis-Nadal", "Israel-Hamas".
fn split_compounds(page: Page, terms: &Terms, spans: &mut Vec<Span>) {
    let is_known =
        |token: &Token| token.traits.contains(Traits::KNOWN | Traits::CAPITALISED) && token.bytes().len() > 3;
    let is_seam = |&at: &usize| {
        page.tokens[at].term == Terms::HYPHEN && is_known(&page.tokens[at - 1]) && is_known(&page.tokens[at + 1])
    };
    let found = spans.len();
    for index in 0..found {
        let Span { tokens, kind: Kind::Other, .. } = spans[index].clone() else { continue };
        let is_listed = || listings(name_key(&page.tokens[tokens.clone()], terms), page.is_english()).next().is_some();
        let inner = tokens.start + 1..tokens.end - 1;
        if !inner.clone().any(|at| is_seam(&at)) || is_listed() {
            continue;
        }
        for seam in inner.rev().filter(is_seam) {
            let end = std::mem::replace(&mut spans[index].tokens.end, seam);
            spans.push(Span::new(seam + 1..end, Kind::Other));
        }
    }
    if spans.len() > found {
        spans.sort_by_key(|span| span.tokens.start);
    }
}

/// Whether a lone word taken for a place or an unknown thing is listed only as a surname.
fn is_mistaken_surname(span: &Span, page: Page, terms: &Terms) -> bool {
    let tokens @ [word] = &page.tokens[span.tokens.clone()] else { return false };
    let is_doubtful = span.kind == Kind::Other
        || span.kind == Kind::Location && !page.tokens[span.tokens.start - 1].is(Traits::ENGLISH);
    is_doubtful
        && word.traits.contains(Traits::SURNAME | Traits::CAPITALISED)
        && !word.is(Traits::EVERYDAY | Traits::ALL_CAPITALS)
        && listings(name_key(tokens, terms), page.is_english()).all(|it| it.category() == Category::Person)
}

fn trim_titles(span: &mut Span, tokens: &[Token]) {
    while span.kind == Kind::Person && span.tokens.len() > 1 && tokens[span.tokens.start].is(Traits::TITLE) {
        span.tokens.start += 1;
    }
}

/// The capitals of a hashtag only part its words: the name in `#PrayForLisbon` is Lisbon.
fn trim_hashtag(span: &mut Span, tokens: &[Token]) {
    if span.kind == Kind::Other && tokens[span.tokens.start].position.contains(Position::HASHTAG) {
        let mut names = span.tokens.clone().filter(|&at| !tokens[at].is(Traits::COMMON | Traits::NUMBER));
        if let Some(first) = names.next() {
            span.tokens = first..names.next_back().unwrap_or(first) + 1;
        }
    }
}

/// A word that is also an ordinary one must have a capital.
#[inline(always)]
fn may_repeat_name(token: &Token) -> bool {
    let is_unknown = token.traits & (Traits::CONTENT | Traits::KNOWN | Traits::NUMBER) == Traits::CONTENT;
    let is_ordinary = token.traits.contains(Traits::LOWER_CASE | Traits::EVERYDAY);
    is_unknown | token.traits.contains(Traits::CANDIDATE | Traits::CONTENT | Traits::NAME_LIKE) & !is_ordinary
}

fn is_plausible(span: &Span, page: Page, terms: &Terms) -> bool {
    let tokens = &page.tokens[span.tokens.clone()];
    let is_filler =
        |token: &Token| !token.is(Traits::WORD) || token.is(Traits::FURNITURE | Traits::CALENDAR | Traits::NUMBER);
    if tokens.len() > MOST_TOKENS
        || tokens.iter().all(is_filler)
        || tokens.iter().any(|token| token.bytes().len() > usize::from(u8::MAX))
    {
        return false;
    }
    // A lone everyday word of no clear kind is a name only if the gazetteer knows it.
    let is_everyday = matches!(tokens, [word] if word.is(Traits::COMMON) && !word.is(Traits::ALL_CAPITALS))
        && span.kind == Kind::Other;
    !is_everyday || listings(name_key(tokens, terms), page.is_english()).any(|it| it.category().is_prominent())
}
