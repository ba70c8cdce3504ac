//! Words: markup, tokens, stop words, stems and languages.

mod fold;
mod language;
mod markup;
mod scan;
mod stop_words;
mod terms;
mod tokens;

pub use fold::fold;
pub use language::{Language, UnknownLanguage};
pub use markup::strip_markup;
pub(crate) use terms::{Terms, Traits};
pub(crate) use tokens::{Position, Token, Tokens};
