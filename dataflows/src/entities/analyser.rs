//! The one reading of a document.

use compact_str::CompactString;

use super::lists::Lists;
use super::network::{EMBEDDED, Network};
use super::resolve::Resolver;
use super::review::Reviewer;
use super::tagger::Tagger;
use super::{Page, ReadingSettings, Span, capitals, given, words};
use crate::analysis::{Analysis, Entity, Kind, Word};
use crate::document::Document;
use crate::key::Key;
use crate::text::{Language, Position, Terms, Tokens, Traits, recognise};

/// One occurrence of a name in a document's text.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Mention {
    /// Byte offsets into the text.
    pub start: usize,
    /// The offset after its last byte.
    pub end: usize,
    /// The class of what it names.
    pub kind: Kind,
    /// The canonical name.
    pub name: CompactString,
}

/// Reads documents. It owns caches, so each thread needs its own; no result depends on what they hold.
pub struct Analyser {
    language: Option<Language>,
    lists: Lists,
    terms: Terms,
    tagger: Tagger,
    reviewer: Reviewer,
    resolver: Resolver,
    tokens: Tokens,
    spans: Vec<Span>,
    words: Vec<Word>,
}

impl Analyser {
    /// An analyser with empty caches.
    pub fn new(settings: &ReadingSettings) -> Self {
        Analyser::with_network(settings, &EMBEDDED)
    }

    /// An analyser with a newly trained model.
    #[doc(hidden)]
    pub fn with_network(settings: &ReadingSettings, network: &'static Network) -> Self {
        let (lists, watched) = Lists::new(settings);
        Analyser {
            language: settings.language,
            lists,
            reviewer: Reviewer::default(),
            resolver: Resolver::default(),
            terms: Terms::new(watched),
            tagger: Tagger::new(network),
            tokens: Tokens::default(),
            spans: Vec::new(),
            words: Vec::new(),
        }
    }

    /// The words and entities of a document.
    pub fn analyse(&mut self, document: &Document) -> Analysis {
        let (language, entities) = self.read(document, false);
        let Tokens { all, sentences, links, unspaced_bytes, .. } = &self.tokens;
        let page = Page::new(document, &self.tokens, language);
        let in_title = sentences.partition_point(|sentence| all[sentence.start].position.contains(Position::TITLE));
        let spaced_bytes = || all.iter().filter(|token| token.is(Traits::WORD)).map(|token| token.bytes().len()).sum();
        Analysis {
            words: words::content_words(page, &mut self.terms, &self.spans, &mut self.words),
            entities,
            sentences: sentences[in_title..].iter().map(|sentence| all[sentence.start].start).collect(),
            tokens: all.iter().map(|token| token.traits.bits() & Traits::WORD.bits()).sum(),
            links: *links,
            unsupported_script: *unspaced_bytes > 0 && *unspaced_bytes > spaced_bytes(),
        }
    }

    /// The names in a document's text, in reading order.
    pub fn mentions(&mut self, document: &Document) -> Vec<Mention> {
        let (_, entities) = self.read(document, true);
        let mention = |span: &Span| {
            let (first, last) = (&self.tokens.all[span.tokens.start], &self.tokens.all[span.tokens.end - 1]);
            let name = entities.get(usize::from(span.entity))?.name.clone();
            // A hashtag that is all one name is that name's mention, mark and all.
            let in_hashtag = |at: usize| self.tokens.all[at].position.contains(Position::HASHTAG);
            let is_hashtag = span.tokens.clone().all(in_hashtag)
                && !in_hashtag(span.tokens.end)
                && !in_hashtag(span.tokens.start - 1);
            let start = if is_hashtag { self.tokens.all[span.tokens.start - 1].start } else { first.start };
            let mention = Mention { start: start as usize, end: last.end as usize, kind: span.kind, name };
            (!first.position.contains(Position::TITLE)).then_some(mention)
        };
        self.spans.iter().filter_map(mention).collect()
    }

    /// The key that a word has in [`Word::stem`]: in the language that is set, or else in English or a name.
    pub fn stem_of(&mut self, word: &str) -> Key {
        let word = word.trim();
        let term = self.terms.find(word, 0..word.len());
        match self.language.filter(|_| self.terms[term].script == Language::English) {
            Some(language) if language != Language::English => self.terms.stem_in(language, term, word),
            _ => self.terms[term].stem,
        }
    }

    /// Fills the tokens and spans, and returns the language and the entities.
    fn read(&mut self, document: &Document, keeps_minor: bool) -> (Option<Language>, Vec<Entity>) {
        let Analyser { lists, terms, tagger, resolver, tokens, spans, .. } = self;
        if terms.make_room() {
            tagger.forget_dropped(terms);
        }
        spans.clear();
        tokens.read(&document.title, &document.text, terms);
        let language = self.language.or_else(|| recognise(&tokens.all, terms, &document.text));
        let page = Page::new(document, tokens, language);
        if let Some(given) = &document.given {
            let entities = given::adopt(given, page, terms, lists, resolver, spans);
            lists.ignore(&mut tokens.all, terms, spans);
            return (language, entities);
        }
        if page.is_english() {
            tagger.find(page, terms, spans);
        } else {
            capitals::find(page, terms, spans);
        }
        self.reviewer.review(page, terms, spans);
        lists.find_names(&tokens.all, terms, spans);
        lists.ignore(&mut tokens.all, terms, spans);
        (language, resolver.resolve(Page::new(document, tokens, language), terms, lists, spans, keeps_minor))
    }
}
