//! The content words of a tokenised document.

use super::{Page, Span};
use crate::analysis::{Marks, Word};
use crate::text::{Language, Terms, Token, Traits};

const SHARED_MARKS: Traits = Traits::NOMINAL.union(Traits::NUMBER).union(Traits::CALENDAR);

/// Lists the content words, by way of a buffer, so that the result has its exact size.
pub(super) fn content_words(page: Page, terms: &mut Terms, spans: &[Span], buffer: &mut Vec<Word>) -> Vec<Word> {
    buffer.clear();
    let mut writer = Writer { page, terms, words: buffer, adjacent: false };
    let mut at = 0;
    for span in spans {
        writer.plain(at..span.tokens.start);
        writer.name(span);
        at = span.tokens.end;
    }
    writer.plain(at..page.tokens.len());
    buffer.clone()
}

struct Writer<'a> {
    page: Page<'a>,
    terms: &'a mut Terms,
    words: &'a mut Vec<Word>,
    /// Whether the last token was a content word, or a hyphen after one.
    adjacent: bool,
}

impl Writer<'_> {
    fn plain(&mut self, tokens: std::ops::Range<usize>) {
        let language = self.page.language;
        for index in tokens {
            let token = &self.page.tokens[index];
            let is_foreign_stop_word = || self.terms[token.term].stop_in & Language::bit_of(language) != 0;
            if !token.is(Traits::CONTENT) || language != Some(Language::English) && is_foreign_stop_word() {
                self.adjacent &= token.term == Terms::HYPHEN;
                continue;
            }
            let mut word = self.word(token);
            if token.is(Traits::NUMBER | Traits::MAGNITUDE | Traits::CURRENCY) && is_money(self.page.tokens, index) {
                word.marks |= Marks::MONEY;
            }
            if language != Some(Language::English) && !token.is(Traits::NUMBER) {
                let spelling = self.page.spelling(index..index + 1);
                word.marks |= Marks::NOMINAL;
                if let Some(language) = language.filter(|_| Language::of_script(spelling) == Language::English) {
                    word.stem = self.terms.stem_in(language, token.term, spelling);
                }
            }
            self.words.push(word);
            self.adjacent = true;
        }
    }

    /// Names keep their English stem in every language, and one made of stop words ("US") keeps those.
    fn name(&mut self, span: &Span) {
        let tokens = &self.page.tokens[span.tokens.clone()];
        let kept = if tokens.iter().any(|token| token.is(Traits::CONTENT)) { Traits::CONTENT } else { Traits::WORD };
        for token in tokens {
            if token.is(kept) && token.bytes().len() <= usize::from(u8::MAX) {
                let word = self.word(token);
                self.words.push(Word { entity: span.entity, marks: word.marks | Marks::NOMINAL, ..word });
                self.adjacent = true;
            } else {
                self.adjacent &= token.term == Terms::HYPHEN;
            }
        }
    }

    #[inline(always)]
    fn word(&self, token: &Token) -> Word {
        let mut marks = Marks::from_bits_retain((token.traits & SHARED_MARKS).bits() as u8 | token.position.bits());
        marks.set(Marks::ADJACENT, self.adjacent);
        let len = (token.end - token.start) as u8;
        Word { stem: self.terms[token.term].stem, start: token.start, len, marks, entity: Word::NO_ENTITY }
    }
}

/// Whether a token is part of an amount such as `$3 million` or `685 mln dlrs`.
fn is_money(tokens: &[Token], index: usize) -> bool {
    let in_amount = |token: &&Token| token.is(Traits::NUMBER | Traits::MAGNITUDE | Traits::CURRENCY);
    let before = tokens[..index].iter().rev().take(2).take_while(in_amount);
    let amount = before.chain(tokens[index..].iter().take(3).take_while(in_amount));
    amount.fold(Traits::empty(), |all, token| all | token.traits).contains(Traits::NUMBER | Traits::CURRENCY)
}
