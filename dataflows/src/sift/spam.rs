//! The filter of Vavliakis et al., section 3.1: very short and link-heavy documents say nothing.

use super::Census;
use crate::analysis::Analysed;
use crate::document::Document;
use crate::entities::{Analyser, ReadingSettings};
use crate::key::{Key, KeySet, key_of};

/// Two words make a headline: "Musharraf resigns".
const FEWEST_WORDS: usize = 2;
/// A tweet often has a link and a picture.
const LINKS_ALWAYS_ALLOWED: u32 = 2;
/// Beyond those, each link needs this much text around it.
const TOKENS_PER_LINK: u32 = 4;

/// Why a document was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// Its source is to be left out.
    Ignored,
    /// Its script cannot be split into words.
    UnsupportedScript,
    /// It has too few words.
    TooShort,
    /// It has too many links for its text.
    LinkHeavy,
}

impl Rejection {
    /// Counts the document in `census`.
    pub fn count_in(self, census: &mut Census) {
        *match self {
            Self::Ignored => &mut census.ignored,
            Self::UnsupportedScript => &mut census.unsupported_script,
            Self::TooShort => &mut census.too_short,
            Self::LinkHeavy => &mut census.link_heavy,
        } += 1;
    }
}

/// Analyses documents and turns down those that cannot be evidence.
pub struct Screen {
    analyser: Analyser,
    ignored_sources: KeySet,
}

impl Screen {
    /// A screen that also turns down the documents of `ignored_sources`.
    pub fn new(reading: &ReadingSettings, ignored_sources: &[String]) -> Self {
        let ignored_sources = ignored_sources.iter().map(|source| source_key(source)).collect();
        Self { analyser: Analyser::new(reading), ignored_sources }
    }

    /// Analyses `document`, or says why it is no evidence.
    pub fn read(&mut self, document: Document) -> Result<Analysed, Rejection> {
        if !self.ignored_sources.is_empty() && self.ignored_sources.contains(&source_key(&document.source)) {
            return Err(Rejection::Ignored);
        }
        let analysis = self.analyser.analyse(&document);
        if analysis.unsupported_script {
            Err(Rejection::UnsupportedScript)
        } else if analysis.links > LINKS_ALWAYS_ALLOWED && analysis.tokens < analysis.links * TOKENS_PER_LINK {
            Err(Rejection::LinkHeavy)
        } else if analysis.words.len() < FEWEST_WORDS {
            Err(Rejection::TooShort)
        } else {
            Ok(Analysed { identity: document.identity(), document, analysis })
        }
    }
}

/// The same for "@Reuters" and "reuters", and for a host with and without "www.".
fn source_key(source: &str) -> Key {
    key_of(source.trim().to_lowercase().trim_start_matches('@').trim_start_matches("www."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(text: &str, source: &str) -> Result<(), Rejection> {
        let document = Document { text: text.into(), source: source.into(), ..Document::default() };
        Screen::new(&ReadingSettings::default(), &["@Spam.example".into()]).read(document).map(drop)
    }

    #[test]
    fn ordinary_tweets_and_headlines_pass() {
        assert_eq!(verdict("Musharraf resigns", ""), Ok(()));
        assert_eq!(verdict("RT @desk: Flood downtown http://a.example/1 http://a.example/2", "desk"), Ok(()));
    }

    #[test]
    fn spam_is_turned_down_with_its_reason() {
        assert_eq!(verdict("it is what it is", ""), Err(Rejection::TooShort));
        let links = "cheap watches http://a.example http://b.example http://c.example";
        assert_eq!(verdict(links, ""), Err(Rejection::LinkHeavy));
        assert_eq!(verdict("Musharraf resigns", "www.spam.example"), Err(Rejection::Ignored));
    }
}
