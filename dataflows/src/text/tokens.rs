//! A document as tokens and sentences, and the language that its stop words point to.

use std::ops::Range;

use bitflags::bitflags;

use super::hashtags::camel_case_parts;
use super::language::Language;
use super::scan::{Piece, piece_at};
use super::term::Traits;
use super::terms::{LOW_BYTES, TermId, Terms};

/// Offsets are 32 bits wide, so text past this many bytes of a field is not read.
const LONGEST_FIELD: usize = 1 << 30;

/// The most words in a news agency's label.
const LONGEST_LABEL: usize = 3;

bitflags! {
    /// Where a token stands. The bits are those of `Marks`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Position: u8 {
        const TITLE = 1;
        const HASHTAG = 16;
    }
}

/// A word, number, punctuation mark, link or handle, or the edge of a sentence.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Token {
    pub start: u32,
    pub end: u32,
    pub term: TermId,
    /// A copy of its term's traits, which spares most passes the lookup.
    pub traits: Traits,
    pub position: Position,
}

impl Token {
    #[inline]
    pub fn is(&self, any_of: Traits) -> bool {
        self.traits.intersects(any_of)
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The tokens of one document, the title's first. An edge stands before and after every sentence.
#[derive(Default)]
pub(crate) struct Tokens {
    pub all: Vec<Token>,
    /// Ranges of `all`, without their edges.
    pub sentences: Vec<Range<usize>>,
    pub links: u32,
    /// Bytes of letters in scripts that are written without spaces.
    pub unspaced_bytes: usize,
    /// Where the open sentence begins in `all`.
    open: usize,
    /// The packed spelling and the index of each token whose term is yet to be looked up.
    pending: Vec<(u128, usize)>,
}

impl Tokens {
    /// Replaces the contents with those of another document.
    pub fn read(&mut self, title: &str, text: &str, terms: &mut Terms) {
        self.all.clear();
        self.sentences.clear();
        self.all.push(Token::default());
        (self.links, self.unspaced_bytes, self.open) = (0, 0, 1);
        for (field, position) in [(title, Position::TITLE), (text, Position::empty())] {
            self.read_field(&field[..field.floor_char_boundary(LONGEST_FIELD)], position, terms);
            self.end_sentence();
        }
    }

    fn read_field(&mut self, text: &str, position: Position, terms: &mut Terms) {
        let bytes = text.as_bytes();
        let mut at = 0;
        while at < bytes.len() {
            let window = window_at(bytes, at);
            let len = leading_letters(window);
            let next = bytes.get(at + len).copied().unwrap_or(b' ');
            let is_plain_word = len.wrapping_sub(1) < 15 && ENDS_WORD[usize::from(next)];
            if is_plain_word || bytes[at] == b',' {
                let len = if is_plain_word { len } else { 1 };
                self.pending.push((window & LOW_BYTES[len % 16], self.all.len()));
                self.all.push(Token { start: at as u32, end: (at + len) as u32, position, ..Token::default() });
                at += len + usize::from(bytes.get(at + len) == Some(&b' '));
            } else if bytes[at] == b' ' {
                at += 1;
            } else {
                at = self.read_piece(text, at, len, position, terms);
                at += usize::from(bytes.get(at) == Some(&b' '));
            }
        }
        self.look_up(text, terms);
    }

    /// Finds the pending tokens' terms. Neither of the first two loops branches on what it loads, so the processor
    /// waits for many cache misses at once.
    fn look_up(&mut self, text: &str, terms: &mut Terms) {
        for &(packed, index) in &self.pending {
            self.all[index].term = terms.guess(packed);
        }
        let mut missed = 0;
        for at in 0..self.pending.len() {
            let (packed, index) = self.pending[at];
            let token = &mut self.all[index];
            token.traits = terms[token.term].traits;
            self.pending[missed].1 = index;
            missed += usize::from(!terms.is_spelled(token.term, packed));
        }
        for &(_, index) in &self.pending[..missed] {
            let token = &mut self.all[index];
            token.term = terms.find(text, token.bytes());
            token.traits = terms[token.term].traits;
        }
        self.pending.clear();
    }

    /// Reads whatever begins at an offset, and returns where it ends.
    #[inline(never)]
    fn read_piece(&mut self, text: &str, start: usize, letters: usize, position: Position, terms: &mut Terms) -> usize {
        let (piece, end) = piece_at(text, start, letters);
        match piece {
            Piece::Spelled => {
                let is_dash = matches!(&text.as_bytes()[start..end], b"-" | b":");
                let is_hyphen = is_dash && text.as_bytes()[start] == b'-'
                    && text[..start].ends_with(char::is_alphanumeric)
                    && text[end..].starts_with(char::is_alphanumeric);
                let term = if is_hyphen { Terms::HYPHEN } else { terms.find(text, start..end) };
                self.push(start..end, term, position, terms);
                if is_dash && self.all.len() - self.open <= LONGEST_LABEL + 1 {
                    self.look_up(text, terms);
                    self.close_label();
                } else if terms[term].traits.contains(Traits::ENDS_SENTENCE) {
                    return self.close_sentence(text, end, position, terms);
                }
            }
            Piece::Space => {}
            // A line that continues in lower case was only wrapped.
            Piece::LineBreak if text[end..].starts_with(char::is_lowercase) => {}
            Piece::LineBreak => self.end_sentence(),
            Piece::Link => {
                self.links += 1;
                self.push(start..end, Terms::LINK, position, terms);
            }
            Piece::Handle => self.push(start..end, Terms::HANDLE, position, terms),
            Piece::Hashtag => self.read_hashtag(text, start..end, position, terms),
            Piece::Unspaced => self.unspaced_bytes += end - start,
        }
        end
    }

    fn read_hashtag(&mut self, text: &str, bytes: Range<usize>, position: Position, terms: &mut Terms) {
        let body = bytes.start + 1;
        self.push(bytes.start..body, terms.find("#", 0..1), position, terms);
        for (from, to) in camel_case_parts(&text[body..bytes.end]) {
            let (mut start, end) = (body + from, body + to);
            let whole = terms.find(text, start..end);
            let mut breaks = terms.breaks_in(whole, &text[start..end]);
            while start < end {
                let stop = if breaks == 0 { end } else { body + from + breaks.trailing_zeros() as usize };
                self.push(start..stop, terms.find(text, start..stop), position | Position::HASHTAG, terms);
                (start, breaks) = (stop, breaks & breaks.wrapping_sub(1));
            }
        }
    }

    /// Sets apart a news agency's label, such as `UPDATE 2-` or `BREAKING NEWS:`, if the sentence so far is one.
    fn close_label(&mut self) {
        let [label @ .., _] = &mut self.all[self.open..] else { return };
        let is_label = |token: &Token| token.is(Traits::NUMBER) || token.traits.contains(Traits::FURNITURE | Traits::ALL_CAPITALS);
        if label.first().is_some_and(|first| first.is(Traits::FURNITURE)) && label.iter().all(is_label) {
            label.iter_mut().for_each(|token| token.traits = Traits::WORD);
            self.end_sentence();
        }
    }

    /// Ends the sentence at a full stop, taking in a closing quote or bracket, unless the stop is inside a word.
    fn close_sentence(&mut self, text: &str, mut end: usize, position: Position, terms: &mut Terms) -> usize {
        if let Some(closer) = text[end..].chars().next().filter(|it| matches!(it, '"' | '”' | '’' | '»' | ')')) {
            let bytes = end..end + closer.len_utf8();
            end = bytes.end;
            self.push(bytes.clone(), terms.find(text, bytes), position, terms);
        }
        if !text[end..].starts_with(|next: char| next.is_lowercase() || next.is_ascii_digit() || "!?,".contains(next)) {
            self.end_sentence();
        }
        end
    }

    #[inline(always)]
    fn push(&mut self, bytes: Range<usize>, term: TermId, position: Position, terms: &Terms) {
        let traits = terms[term].traits;
        self.all.push(Token { start: bytes.start as u32, end: bytes.end as u32, term, traits, position });
    }

    fn end_sentence(&mut self) {
        if self.all.len() > self.open {
            self.sentences.push(self.open..self.all.len());
            self.all.push(Token { term: Terms::EDGE, ..Token::default() });
            self.open = self.all.len();
        }
    }

    /// How many tokens have any of some traits.
    pub fn count(&self, any_of: Traits) -> u32 {
        let mut count = 0;
        for token in &self.all {
            count += u32::from(token.is(any_of));
        }
        count
    }

    /// The language whose stop words are the most frequent, or none if that one has no stemmer.
    pub fn language(&self, terms: &Terms) -> Option<Language> {
        let is_english = |token: &Token| token.is(Traits::ENGLISH | Traits::EVERYDAY);
        let foreign = self.count(Traits::FOREIGN);
        if foreign == 0 || foreign * 4 < self.count(Traits::ENGLISH | Traits::EVERYDAY) {
            return Some(Language::English);
        }
        let mut votes = [0; Language::ALL.len() + 1];
        for token in self.all.iter().filter(|token| token.is(Traits::FOREIGN) || is_english(token)) {
            // Capitalised ones are mostly parts of names: Los Angeles, De Beers.
            let weight = if token.traits.contains(Traits::CAPITALISED | Traits::FOREIGN) { 1 } else { 3 };
            votes[Language::English as usize] += 2 * u32::from(token.traits & (Traits::EVERYDAY | Traits::ENGLISH) == Traits::EVERYDAY);
            let mut languages = terms[token.term].stop_in;
            while languages != 0 {
                votes[languages.trailing_zeros() as usize] += weight;
                languages &= languages - 1;
            }
        }
        votes[Language::English as usize] += 2;
        // Several languages share this count, so it needs a clear lead.
        let unstemmed = &mut votes[Language::ALL.len()];
        *unstemmed = *unstemmed * 2 / 3;
        let winner = (0..votes.len()).rev().max_by_key(|&language| votes[language])?;
        Language::ALL.get(winner).copied()
    }
}

/// The bytes that always end a word of letters.
static ENDS_WORD: [bool; 256] = {
    let (mut ends, mut index, bytes) = ([false; 256], 0, b" ,-!?\";)/\n");
    while index < bytes.len() {
        ends[bytes[index] as usize] = true;
        index += 1;
    }
    ends
};

/// The 16 bytes from an offset as a little-endian number, with zeros past the end.
#[inline(always)]
fn window_at(bytes: &[u8], at: usize) -> u128 {
    match (bytes[at..].first_chunk(), bytes.last_chunk()) {
        (Some(window), _) => u128::from_le_bytes(*window),
        (None, Some(last)) => u128::from_le_bytes(*last) >> (8 * (at + 16 - bytes.len())),
        (None, None) => bytes[at..].iter().rev().fold(0, |window, &byte| window << 8 | u128::from(byte)),
    }
}

/// How many of 16 bytes, from the lowest, are ASCII letters.
#[inline(always)]
fn leading_letters(window: u128) -> usize {
    const EACH: u64 = u64::MAX / 255;
    let others = |bytes: u64| {
        let lower = (bytes | (0x20 * EACH)) & (0x7f * EACH);
        let from_a = lower + u64::from(0x80 - b'a') * EACH;
        let past_z = lower + u64::from(0x7f - b'z') * EACH;
        u128::from((!from_a | past_z | bytes) & (0x80 * EACH))
    };
    (others(window as u64) | others((window >> 64) as u64) << 64).trailing_zeros() as usize / 8
}
