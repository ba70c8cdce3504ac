//! The content words of a tokenised document.

use std::ops::Range;

use super::{Page, Span};
use crate::analysis::{Marks, Word};
use crate::text::{Language, Terms, Token, Traits};

const SHARED_MARKS: Traits = Traits::NOMINAL.union(Traits::NUMBER).union(Traits::CALENDAR);

const IN_AMOUNT: Traits = Traits::NUMBER.union(Traits::MAGNITUDE).union(Traits::CURRENCY);

/// Lists the content words, by way of a buffer, so that the result has its exact size.
pub(super) fn content_words(page: Page, terms: &mut Terms, spans: &[Span], buffer: &mut Vec<Word>) -> Vec<Word> {
    let blank = Word { stem: 0, start: 0, len: 0, marks: Marks::empty(), entity: Word::NO_ENTITY };
    buffer.resize(buffer.len().max(page.tokens.len()), blank);
    let mut writer = Writer { page, terms, words: buffer, count: 0, adjacent: false };
    let mut at = 0;
    for span in spans {
        writer.plain(at..span.tokens.start);
        writer.name(span);
        at = span.tokens.end;
    }
    writer.plain(at..page.tokens.len());
    writer.words[..writer.count].to_vec()
}

struct Writer<'a> {
    page: Page<'a>,
    terms: &'a mut Terms,
    /// Has room for every token. Each is written, and kept by counting it, which spares an unpredictable branch.
    words: &'a mut [Word],
    count: usize,
    /// Whether the last token was kept, or is a hyphen after one that was.
    adjacent: bool,
}

impl Writer<'_> {
    fn plain(&mut self, tokens: Range<usize>) {
        if !self.page.is_english() {
            return tokens.for_each(|index| self.foreign(index));
        }
        for index in tokens {
            self.write(index, self.page.tokens[index].is(Traits::CONTENT));
        }
    }

    /// Outside English, any word may be a noun.
    fn foreign(&mut self, index: usize) {
        let (token, language) = (&self.page.tokens[index], self.page.language);
        let is_kept = token.is(Traits::CONTENT) && self.terms[token.term].stop_in & Language::bit_of(language) == 0;
        self.write(index, is_kept);
        if is_kept && !token.is(Traits::NUMBER) {
            let (word, spelling) = (&mut self.words[self.count - 1], self.page.spelling(index..index + 1));
            word.marks |= Marks::NOMINAL;
            if let Some(language) = language.filter(|_| self.terms[token.term].script == Language::English) {
                word.stem = self.terms.stem_in(language, token.term, spelling);
            }
        }
    }

    /// Names keep their English stem in every language, and one made of stop words ("US") keeps those.
    fn name(&mut self, span: &Span) {
        let tokens = &self.page.tokens[span.tokens.clone()];
        let kept = if tokens.iter().any(|token| token.is(Traits::CONTENT)) { Traits::CONTENT } else { Traits::WORD };
        for (index, token) in span.tokens.clone().zip(tokens) {
            let word = self.write(index, token.is(kept) && token.bytes().len() <= usize::from(u8::MAX));
            word.entity = span.entity;
            word.marks |= Marks::NOMINAL;
        }
    }

    #[inline(always)]
    fn write(&mut self, index: usize, is_kept: bool) -> &mut Word {
        let token = &self.page.tokens[index];
        let mut marks = (token.traits.bits() & SHARED_MARKS.bits()) as u8 | token.position.bits();
        marks |= u8::from(self.adjacent) * Marks::ADJACENT.bits();
        if token.is(IN_AMOUNT) && is_money(self.page.tokens, index) {
            marks |= Marks::MONEY.bits();
        }
        let (marks, len) = (Marks::from_bits_retain(marks), (token.end - token.start) as u8);
        let word = &mut self.words[self.count];
        *word = Word { stem: self.terms[token.term].stem, start: token.start, len, marks, entity: Word::NO_ENTITY };
        self.count += usize::from(is_kept);
        self.adjacent = is_kept | (self.adjacent & (token.term == Terms::HYPHEN));
        word
    }
}

/// Whether a token is part of an amount such as `$3 million` or `685 mln dlrs`.
fn is_money(tokens: &[Token], index: usize) -> bool {
    let (mut at, mut seen) = (index, Traits::empty());
    while index - at < 2 && tokens[at - 1].is(IN_AMOUNT) {
        at -= 1;
    }
    while at < index + 3 && tokens[at].is(IN_AMOUNT) {
        seen |= tokens[at].traits;
        at += 1;
    }
    seen.contains(Traits::NUMBER | Traits::CURRENCY)
}
