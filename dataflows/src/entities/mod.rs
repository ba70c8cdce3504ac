//! Names of persons, organisations and places.

mod analyser;
mod capitals;
mod resolve;
mod settings;
mod watchlist;
mod words;

pub use analyser::{Analyser, Mention};
pub use settings::{ReadingSettings, UserName};

use std::ops::Range;

use crate::analysis::Kind;
use crate::document::Document;
use crate::text::{Language, Position, Token};

/// A run of tokens that names something.
#[derive(Clone, Debug)]
struct Span {
    tokens: Range<usize>,
    kind: Kind,
    /// Index into the user's names, if it is one of them.
    user_name: Option<u32>,
    /// Index into the document's entities, once resolved.
    entity: u16,
}

impl Span {
    fn new(tokens: Range<usize>, kind: Kind) -> Self {
        Span { tokens, kind, user_name: None, entity: crate::analysis::Word::NO_ENTITY }
    }
}

/// A tokenised document.
#[derive(Clone, Copy)]
struct Page<'a> {
    document: &'a Document,
    tokens: &'a [Token],
    sentences: &'a [Range<usize>],
    /// None for a language without a stemmer.
    language: Option<Language>,
}

impl<'a> Page<'a> {
    /// The text of some tokens of one sentence.
    fn spelling(&self, tokens: Range<usize>) -> &'a str {
        let (first, last) = (&self.tokens[tokens.start], &self.tokens[tokens.end - 1]);
        let field = if first.position.contains(Position::TITLE) { &self.document.title } else { &self.document.text };
        &field[first.start as usize..last.end as usize]
    }
}
