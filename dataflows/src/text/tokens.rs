//! A document as tokens and sentences.

use std::ops::Range;

use bitflags::bitflags;

use super::hashtags::camel_case_parts;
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
            let is_short_word = len.wrapping_sub(1) < 15;
            // No abbreviation that keeps its dot is this long and in lower case.
            let before_full_stop =
                || next == b'.' && len > 2 && bytes[at] >= b'a' && bytes.get(at + len + 1) == Some(&b' ');
            if is_short_word && next == b' ' {
                self.defer(window, at, len, position, terms);
                at += len + 1;
            } else if is_short_word && (ENDS_WORD[usize::from(next)] || before_full_stop()) {
                self.defer(window, at, len, position, terms);
                at += len;
            } else if window as u16 == u16::from_le_bytes(*b", ") {
                self.defer(window, at, 1, position, terms);
                at += 2;
            } else if window as u16 == u16::from_le_bytes(*b". ") {
                self.defer(window, at, 1, position, terms);
                self.end_sentence();
                at += 2;
            } else if bytes[at] == b' ' {
                at += 1;
            } else {
                at = self.read_piece(text, at, len, position, terms);
                at += usize::from(bytes.get(at) == Some(&b' '));
            }
        }
        self.look_up(text, terms);
    }

    /// Adds a token of under 16 bytes, whose term is looked up later.
    #[inline(always)]
    fn defer(&mut self, window: u128, start: usize, len: usize, position: Position, terms: &Terms) {
        let packed = window & LOW_BYTES[len % 16];
        terms.announce(packed);
        self.pending.push((packed, self.all.len()));
        self.all.push(Token { start: start as u32, end: (start + len) as u32, position, ..Token::default() });
    }

    /// Finds the pending tokens' terms. Neither guessing nor checking branches on what it loads, so the processor
    /// waits for many cache misses at once.
    fn look_up(&mut self, text: &str, terms: &mut Terms) {
        let (all, pending) = (&mut self.all[..], &mut self.pending[..]);
        for &(packed, index) in &*pending {
            all[index].term = terms.guess(packed);
        }
        let mut missed = 0;
        for at in 0..pending.len() {
            let (packed, index) = pending[at];
            let token = &mut all[index];
            token.traits = terms[token.term].traits;
            pending[missed].1 = index;
            missed += usize::from(!terms.is_spelled(token.term, packed));
        }
        for &(_, index) in &pending[..missed] {
            let token = &mut all[index];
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
                let spelling = &text.as_bytes()[start..end];
                let is_hyphen = spelling == b"-"
                    && text[..start].chars().next_back().is_some_and(char::is_alphanumeric)
                    && text[end..].chars().next().is_some_and(char::is_alphanumeric);
                match spelling.len() {
                    _ if is_hyphen => self.push(start..end, Terms::HYPHEN, position, terms),
                    len @ ..16 => self.defer(window_at(text.as_bytes(), start), start, len, position, terms),
                    _ => self.push(start..end, terms.find(text, start..end), position, terms),
                }
                if matches!(spelling, b"-" | b":") && self.all.len() - self.open <= LONGEST_LABEL + 1 {
                    self.look_up(text, terms);
                    self.close_label(&text[start..]);
                } else if matches!(text[start..].chars().next(), Some('.' | '!' | '?' | '…' | '。' | '؟' | '।')) {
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

    /// Sets apart a news agency's label, such as `UPDATE 2-`, `US STOCKS-` or `BREAKING:`, if the sentence so far is
    /// one, and makes stop words of all but its names. `rest` begins with the hyphen or colon.
    fn close_label(&mut self, rest: &str) {
        let [label @ .., mark] = &mut self.all[self.open..] else { return };
        let is_ordinary = |token: &Token| {
            token.traits.contains(Traits::COMMON | Traits::CONTENT)
                || !token.is(Traits::KNOWN) && token.bytes().len() > 5
        };
        // Any word in capitals makes a label if a hyphen ties it to ordinary text.
        let is_tied = mark.term == Terms::HYPHEN
            && rest[1..].starts_with(char::is_uppercase)
            && rest.chars().take(24).any(char::is_lowercase);
        let is_label = |token: &Token| token.is(Traits::FURNITURE) || is_tied && is_ordinary(token);
        if label.iter().all(|token| token.is(Traits::ALL_CAPITALS | Traits::NUMBER))
            && label.iter().rfind(|token| !token.is(Traits::NUMBER)).is_some_and(is_label)
        {
            label.iter_mut().filter(|it| it.is(Traits::NUMBER) || is_label(it)).for_each(|it| it.traits = Traits::WORD);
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
}

/// The bytes that always end a word of letters.
static ENDS_WORD: [bool; 256] = {
    let (mut ends, mut index, bytes) = ([false; 256], 0, b",-!?\";)/\n");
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
