//! Second thoughts on the spans that were found, from the gazetteer and from the rest of the document.

use super::gazetteer::{announce, listings, name_key};
use super::resolve::empty;
use super::{Page, Span};
use crate::analysis::Kind;
use crate::key::KeyMap;
use crate::text::{Terms, Token, Traits};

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
        for span in spans.iter_mut() {
            trim_titles(span, page.tokens);
            announce(name_key(&page.tokens[span.tokens.clone()], terms));
        }
        spans.retain(|span| is_plausible(span, page, terms));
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

fn trim_titles(span: &mut Span, tokens: &[Token]) {
    while span.kind == Kind::Person && span.tokens.len() > 1 && tokens[span.tokens.start].is(Traits::TITLE) {
        span.tokens.start += 1;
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
