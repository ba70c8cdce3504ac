//! Names of persons, organisations and places.
//!
//! The [`Analyser`] tokenises a document and finds the spans of its names: with the trained `tagger` in English,
//! and by `capitals` in other languages. The user's `lists` overrule both. Then `resolve` decides which spans name
//! one thing, and `words` lists the content words.

mod analyser;
mod candidates;
mod capitals;
mod features;
mod gazetteer;
mod given;
mod lists;
mod naming;
mod network;
mod places;
mod resolve;
mod review;
mod settings;
mod tagger;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod training;
mod watchlist;
mod words;

use std::ops::Range;

pub use analyser::{Analyser, Mention};
pub use settings::{ReadingSettings, UserName};

use crate::analysis::{Kind, Word};
use crate::document::Document;
use crate::text::{Language, Position, Token, Tokens};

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
        Span { tokens, kind, user_name: None, entity: Word::NO_ENTITY }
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
    fn new(document: &'a Document, tokens: &'a Tokens, language: Option<Language>) -> Self {
        Page { document, tokens: &tokens.all, sentences: &tokens.sentences, language }
    }

    fn is_english(&self) -> bool {
        self.language == Some(Language::English)
    }

    /// The text of some tokens of one field.
    fn spelling(&self, tokens: Range<usize>) -> &'a str {
        let (first, last) = (&self.tokens[tokens.start], &self.tokens[tokens.end - 1]);
        let field = if first.position.contains(Position::TITLE) { &self.document.title } else { &self.document.text };
        &field[first.start as usize..last.end as usize]
    }
}
