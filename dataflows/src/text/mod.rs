//! Words: markup, tokens, stop words, stems and languages.

mod fold;
mod hashtags;
mod language;
#[doc(hidden)]
pub mod lexicon;
mod markup;
mod recognise;
mod scan;
mod stop_words;
#[doc(hidden)]
pub mod table;
mod term;
mod terms;
mod tokens;

pub use fold::fold;
pub use language::{Language, UnknownLanguage};
pub use markup::strip_markup;
pub(crate) use recognise::recognise;
pub(crate) use term::{Term, Traits};
pub(crate) use terms::Terms;
pub(crate) use tokens::{Position, Token, Tokens};
