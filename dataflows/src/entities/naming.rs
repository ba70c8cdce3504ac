//! The key and the name of a span, which follow from its words alone and so agree between documents.

use std::ops::Range;

use compact_str::CompactString;

use super::gazetteer::{Category, Listing, listings, name_key};
use super::{Page, Span};
use crate::analysis::Kind;
use crate::key::Key;
use crate::text::{Position, Terms, Token, Traits};

/// What a span names.
#[derive(Clone)]
pub(super) struct Naming {
    pub key: Key,
    /// The span without titles and suffixes.
    pub core: Range<usize>,
    /// The key of the core's own words.
    pub spelled: Key,
    /// Its first meaning in the gazetteer that suits its kind.
    pub listing: Option<Listing>,
}

impl Naming {
    pub fn of(span: &Span, page: Page, terms: &Terms) -> Naming {
        let core = core(span, page.tokens);
        let words = &page.tokens[core.clone()];
        let spelled = name_key(words, terms);
        let listing = listings(spelled, page.is_english()).find(|listing| suits(listing, span.kind, words));
        let key = match (listing.and_then(|listing| listing.canonical_key()), words) {
            (Some(canonical), _) => canonical,
            (None, [.., last]) if is_storm(words) || has_distinctive_surname(words, span.kind, terms) => {
                name_key(&[*last], terms)
            }
            (None, _) => spelled,
        };
        Naming { key, core, spelled, listing }
    }

    pub fn is(&self, category: Category) -> bool {
        self.listing.is_some_and(|listing| listing.category() == category)
    }

    /// The canonical name, or else the core as it would be written in a sentence.
    pub fn name(&self, page: Page) -> CompactString {
        if let Some(name) = self.listing.and_then(|listing| listing.canonical_name()) {
            return name.into();
        }
        let words = &page.tokens[self.core.clone()];
        let mut name = CompactString::default();
        for (at, token) in self.core.clone().zip(words) {
            if at > self.core.start
                && (page.tokens[at - 1].end < token.start || token.position.contains(Position::HASHTAG))
            {
                name.push(' ');
            }
            let spelling = page.spelling(at..at + 1);
            let is_word = token.is(Traits::KNOWN) && spelling.len() > 3 || spelling.len() > 5;
            let is_shouted = token.is(Traits::ALL_CAPITALS) && !token.is(Traits::ACRONYM) && is_word;
            let is_lowered = token.is(Traits::LOWER_CASE) && token.is(Traits::CONTENT) && !token.is(Traits::CONNECTOR);
            if is_lowered && token.is(Traits::ACRONYM) {
                name.extend(spelling.chars().flat_map(char::to_uppercase));
            } else if is_shouted || is_lowered {
                name.extend(spelling.chars().take(1).flat_map(char::to_uppercase));
                name.extend(spelling.chars().skip(1).flat_map(char::to_lowercase));
            } else {
                name.push_str(spelling);
            }
        }
        name
    }

    /// Whether it says too little to count towards an event: a bare first name, an initial, a title or "the Bank".
    pub fn is_minor(&self, kind: Kind, page: Page) -> bool {
        let [word] = &page.tokens[self.core.clone()] else { return false };
        let is_prominent = kind != Kind::Person && self.listing.is_some_and(|it| it.category().is_prominent());
        let is_first_name = word.is(Traits::FIRST_NAME) && matches!(kind, Kind::Person | Kind::Other);
        let is_generic = word.traits.contains(Traits::COMMON | Traits::EVERYDAY)
            && kind != Kind::Person
            && !word.is(Traits::NAME_LIKE);
        !is_prominent
            && (is_first_name || is_generic || word.is(Traits::TITLE | Traits::SUFFIX) || !word.is(Traits::CONTENT))
    }
}

fn core(span: &Span, tokens: &[Token]) -> Range<usize> {
    let mut core = span.tokens.clone();
    let is_title = |token: &Token| token.is(Traits::TITLE) && (span.kind == Kind::Person || token.is(Traits::ENGLISH));
    while core.len() > 1 && (is_title(&tokens[core.start]) || !tokens[core.start].is(Traits::WORD)) {
        core.start += 1;
    }
    while core.len() > 1 && (tokens[core.end - 1].is(Traits::SUFFIX) || !tokens[core.end - 1].is(Traits::WORD)) {
        core.end -= 1;
    }
    core
}

fn suits(listing: &Listing, kind: Kind, words: &[Token]) -> bool {
    if listing.tag & Listing::CAPITALS != 0 && !words[0].is(Traits::ALL_CAPITALS | Traits::ACRONYM) {
        return false;
    }
    match listing.category() {
        Category::Country => true,
        // Its abbreviations are many other things too.
        Category::Region if words.len() == 1 && words[0].bytes().len() <= 4 => kind == Kind::Location,
        Category::Demonym | Category::Organization | Category::Region => kind != Kind::Person || words.len() > 1,
        Category::City => kind != Kind::Person,
        Category::Town => kind == Kind::Location,
        _ => false,
    }
}

/// "Hurricane Gustav" is also called "Gustav".
pub(super) fn is_storm(words: &[Token]) -> bool {
    matches!(words, [titles @ .., last] if !titles.is_empty() && titles.iter().all(|it| it.is(Traits::STORM)) && !last.is(Traits::COMMON))
}

/// Whether this is a person whose last word is enough to know them by. It is not if many share it, if it also means
/// something else, or if the family name comes first, as in "Kim Jong Il".
fn has_distinctive_surname(words: &[Token], kind: Kind, terms: &Terms) -> bool {
    let [first, .., last] = words else { return false };
    // Where the spelling is plain, it decides, so that the key does not waver with the tagger.
    let is_person = match kind {
        Kind::Person => !first.is(Traits::COMMON) || first.is(Traits::GIVEN_NAME) || first.bytes().len() <= 2,
        _ => words.len() == 2 && first.is(Traits::FIRST_NAME) && !last.is(Traits::EVERYDAY),
    };
    let is_family_first = first.is(Traits::COMMON_SURNAME) && !first.is(Traits::FIRST_NAME) && first.bytes().len() <= 5;
    is_person
        && !is_family_first
        && last.bytes().len() > 2
        && !last.is(Traits::COMMON_SURNAME | Traits::FIRST_NAME | Traits::COMMON | Traits::CALENDAR | Traits::ACRONYM)
        && !listings(name_key(&[*last], terms), true).next().is_some_and(|it| it.category().is_prominent())
}
