//! The languages that have a Snowball stemmer.

use std::str::FromStr;

use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

use super::fold::fold;
use crate::key::{Key, key_of};

macro_rules! languages {
    ($($(#[$attribute:meta])? $name:ident $code:literal $trigrams:ident),*) => {
        /// A language with its own stemmer and stop words.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Language { $(#[doc = concat!("The code `", $code, "`.")] $(#[$attribute])? $name),* }

        impl Language {
            /// Every language. Where a text fits several equally, the earliest is chosen.
            pub const ALL: &[Language] = &[$(Language::$name),*];

            /// Its ISO 639-1 code.
            pub fn code(self) -> &'static str {
                match self { $(Language::$name => $code),* }
            }

            /// Its name in English.
            pub fn name(self) -> &'static str {
                match self { $(Language::$name => stringify!($name)),* }
            }

            pub(super) fn in_whatlang(self) -> whatlang::Lang {
                match self { $(Language::$name => whatlang::Lang::$trigrams),* }
            }

            fn stemmer(self) -> Stemmer {
                Stemmer::create(match self { $(Language::$name => Algorithm::$name),* })
            }
        }
    };
}

languages!(
    #[default] English "en" Eng, Spanish "es" Spa, French "fr" Fra, Portuguese "pt" Por, German "de" Deu,
    Italian "it" Ita, Russian "ru" Rus, Dutch "nl" Nld, Turkish "tr" Tur, Swedish "sv" Swe, Danish "da" Dan,
    Norwegian "no" Nob, Finnish "fi" Fin, Romanian "ro" Ron, Hungarian "hu" Hun, Arabic "ar" Ara, Greek "el" Ell,
    Tamil "ta" Tam
);

impl Language {
    /// Its bit in a set of languages.
    pub(crate) const fn bit(self) -> u32 {
        1 << self as u32
    }

    /// [`Language::bit`], with one further bit for all the languages that have no stemmer.
    pub(crate) fn bit_of(language: Option<Language>) -> u32 {
        language.map_or(1 << Language::ALL.len(), Language::bit)
    }

    /// The language that a word's script implies, with English for the Latin one.
    pub(crate) fn of_script(word: &str) -> Language {
        match word.chars().next() {
            Some('\u{370}'..='\u{3ff}') => Language::Greek,
            Some('\u{400}'..='\u{4ff}') => Language::Russian,
            Some('\u{600}'..='\u{6ff}') => Language::Arabic,
            Some('\u{b80}'..='\u{bff}') => Language::Tamil,
            _ => Language::English,
        }
    }

    /// The key of the stem of a lower-case word. Accents are folded afterwards, because stemmers read them.
    pub(crate) fn stem_key(self, lower_case: &str) -> Key {
        // No English suffix ends in these letters, as many names do, and the stemmer is slow to find that out.
        if self == Language::English
            && lower_case.is_ascii()
            && lower_case.ends_with(['a', 'b', 'f', 'h', 'k', 'o', 'p', 'u', 'v', 'w', 'x', 'z'])
        {
            return key_of(lower_case);
        }
        let stem = self.stemmer().stem(lower_case);
        if stem.is_ascii() { key_of(&stem) } else { key_of(&fold(&stem)) }
    }
}

/// A name or code that is not one of [`Language::ALL`].
#[derive(Debug, thiserror::Error)]
#[error("no stemmer for the language '{0}'; choose from {choices}", choices = choices())]
pub struct UnknownLanguage(String);

fn choices() -> String {
    let mut choices: Vec<_> = Language::ALL.iter().map(|each| format!("{} ({})", each.name(), each.code())).collect();
    choices.sort();
    choices.join(", ")
}

impl FromStr for Language {
    type Err = UnknownLanguage;

    /// Reads an English name, a two-letter code or a locale such as `pt-BR`, in any letter case.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let wanted = text.trim().split(['-', '_']).next().unwrap_or_default();
        let fits = |each: &&Language| [each.name(), each.code()].iter().any(|name| name.eq_ignore_ascii_case(wanted));
        Language::ALL.iter().find(fits).copied().ok_or_else(|| UnknownLanguage(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn english_stems_are_those_of_snowball() {
        for start in ["nation", "happy", "ski", "generat", "agree", "o'nei"] {
            for word in ('a'..='z').flat_map(|one| ('a'..='z').map(move |two| format!("{start}{one}{two}"))) {
                assert_eq!(Language::English.stem_key(&word), key_of(&Stemmer::create(Algorithm::English).stem(&word)));
            }
        }
    }

    #[test]
    fn a_language_is_read_by_name_code_or_locale() {
        for text in ["portuguese", "PT", " pt_BR"] {
            assert_eq!(text.parse().ok(), Some(Language::Portuguese));
        }
    }
}
