//! The one reading of a document.

use compact_str::CompactString;

use super::watchlist::Watchlist;
use super::{Page, ReadingSettings, Span, UserName, capitals, resolve, words};
use crate::analysis::{Analysis, Entity, Kind, Word};
use crate::document::Document;
use crate::key::{Key, KeySet};
use crate::text::{Language, Position, Terms, Tokens, Traits};

/// One occurrence of a name in a document's text.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Mention {
    /// Byte offsets into the text.
    pub start: usize,
    pub end: usize,
    pub kind: Kind,
    /// The canonical name.
    pub name: CompactString,
}

/// Reads documents. It owns caches, so each thread needs its own; no result depends on what they hold.
pub struct Analyser {
    language: Option<Language>,
    names: Vec<UserName>,
    aliases: Watchlist<u32>,
    ignored: Watchlist<()>,
    terms: Terms,
    tokens: Tokens,
    spans: Vec<Span>,
    words: Vec<Word>,
}

impl Analyser {
    /// An analyser with empty caches.
    pub fn new(settings: &ReadingSettings) -> Self {
        let (mut terms, mut watched) = (Terms::new(KeySet::default()), KeySet::default());
        let aliases = settings.names.iter().zip(0..).flat_map(|(name, index)| {
            std::iter::once(&name.name).chain(&name.aliases).map(move |alias| (alias.as_str(), index))
        });
        let ignored = settings.ignored_words.iter().map(|phrase| (phrase.as_str(), ()));
        Analyser {
            language: settings.language,
            names: settings.names.clone(),
            aliases: Watchlist::new(aliases, &mut terms, &mut watched),
            ignored: Watchlist::new(ignored, &mut terms, &mut watched),
            terms: Terms::new(watched),
            tokens: Tokens::default(),
            spans: Vec::new(),
            words: Vec::new(),
        }
    }

    /// The words and entities of a document.
    pub fn analyse(&mut self, document: &Document) -> Analysis {
        let (language, entities) = self.read(document);
        let Tokens { all, sentences, links, unspaced_bytes, .. } = &self.tokens;
        let page = Page { document, tokens: all, sentences, language };
        let in_title = sentences.partition_point(|sentence| all[sentence.start].position.contains(Position::TITLE));
        let spaced_bytes = || all.iter().filter(|token| token.is(Traits::WORD)).map(|token| token.bytes().len()).sum();
        Analysis {
            words: words::content_words(page, &mut self.terms, &self.spans, &mut self.words),
            entities,
            sentences: sentences[in_title..].iter().map(|sentence| all[sentence.start].start).collect(),
            tokens: all.iter().filter(|token| token.is(Traits::WORD)).count() as u32,
            links: *links,
            unsupported_script: *unspaced_bytes > 0 && *unspaced_bytes > spaced_bytes(),
        }
    }

    /// The names in a document's text, in reading order.
    pub fn mentions(&mut self, document: &Document) -> Vec<Mention> {
        let (_, entities) = self.read(document);
        let mention = |span: &Span| {
            let (first, last) = (&self.tokens.all[span.tokens.start], &self.tokens.all[span.tokens.end - 1]);
            let name = entities.get(usize::from(span.entity))?.name.clone();
            let mention = Mention { start: first.start as usize, end: last.end as usize, kind: span.kind, name };
            (!first.position.contains(Position::TITLE)).then_some(mention)
        };
        self.spans.iter().filter_map(mention).collect()
    }

    /// The key that a word has in [`Word::stem`]: in the language that is set, or else in English or a name.
    pub fn stem_of(&mut self, word: &str) -> Key {
        let (word, term) = (word.trim(), self.terms.find(word.trim()));
        match self.language.filter(|_| Language::of_script(word) == Language::English) {
            Some(language) if language != Language::English => self.terms.stem_in(language, term, word),
            _ => self.terms[term].stem,
        }
    }

    /// Fills the tokens and spans.
    fn read(&mut self, document: &Document) -> (Option<Language>, Vec<Entity>) {
        self.terms.make_room();
        self.tokens.read(&document.title, &document.text, &mut self.terms);
        let language = self.language.or_else(|| self.tokens.language(&self.terms));
        let page = Page { document, tokens: &self.tokens.all, sentences: &self.tokens.sentences, language };
        self.spans.clear();
        capitals::find(page, &mut self.spans);
        if !self.aliases.is_empty() || !self.ignored.is_empty() {
            self.apply_watchlists();
        }
        let page = Page { document, tokens: &self.tokens.all, sentences: &self.tokens.sentences, language };
        (language, resolve::resolve(page, &self.terms, &self.names, &mut self.spans))
    }

    fn apply_watchlists(&mut self) {
        let mut at = 0;
        while at < self.tokens.all.len() {
            let tokens = &mut self.tokens.all[at..];
            let mut len = 1;
            if tokens[0].is(Traits::WATCHED) {
                if let Some((ignored, ())) = self.ignored.longest(tokens, &self.terms) {
                    len = ignored;
                    tokens[..len].iter_mut().for_each(|token| token.traits.remove(Traits::CONTENT));
                    self.spans.retain(|span| span.tokens.end <= at || span.tokens.start >= at + len);
                } else if let Some((named, index)) = self.aliases.longest(tokens, &self.terms) {
                    len = named;
                    self.spans.retain(|span| span.tokens.end <= at || span.tokens.start >= at + len);
                    let span = Span::new(at..at + len, self.names[index as usize].kind);
                    self.spans.push(Span { user_name: Some(index), ..span });
                }
            }
            at += len;
        }
        self.spans.sort_by_key(|span| span.tokens.start);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_words_are_found() {
        let text = "RT @bob: A 30-year-old isn't paying $1,500.50 for Mary's #BigStorm photos http://t.co/x1. Sad!";
        let document = Document { text: text.into(), ..Document::default() };
        let analysis = Analyser::new(&ReadingSettings::default()).analyse(&document);
        let words: Vec<_> = analysis.words.iter().map(|word| word.spelling(&document)).collect();
        assert_eq!(words, ["30", "year", "old", "paying", "1,500.50", "Mary", "Big", "Storm", "photos", "Sad"]);
        assert_eq!((analysis.links, analysis.sentences.len()), (1, 2));
    }
}
