//! Everything that follows from a spelling alone, worked out once and found again by one lookup.
//!
//! The cache is bounded, and is emptied only between documents, so a [`TermId`] lasts for its document.
//! A term never depends on what else the cache holds.

use bitflags::bitflags;

use super::fold::fold_into;
use super::language::Language;
use super::stop_words::stop_word;
use crate::key::{Key, KeyMap, KeySet, combine, key_of};

const SLOT_BITS: u32 = 19;
const MOST_TERMS: usize = 1 << (SLOT_BITS - 1);

const CALENDAR: &[&str] = &[
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "jan",
    "feb",
    "apr",
    "jun",
    "jul",
    "aug",
    "sep",
    "sept",
    "oct",
    "nov",
    "dec",
    "tue",
    "tues",
    "thu",
    "thurs",
    "fri",
];
const CURRENCIES: &[&str] = &[
    "$", "€", "£", "¥", "₹", "dollar", "dollars", "dlr", "dlrs", "euro", "euros", "yen", "yuan", "rupees", "francs",
    "pesos", "roubles", "rubles", "cents", "cts", "usd", "eur", "gbp", "stg",
];
const MAGNITUDES: &[&str] = &["thousand", "million", "billion", "trillion", "mln", "bln", "bn", "crore", "lakh"];

/// An index into [`Terms`].
pub(crate) type TermId = u32;

bitflags! {
    /// What a spelling says about a token.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u32 {
        /// A word or a number, as opposed to punctuation, a link or a handle.
        const WORD = 1;
        /// Its first letter is a capital.
        const CAPITALISED = 1 << 1;
        /// A noun, an adjective or a name. This and the next bits are those of `Marks`.
        const NOMINAL = 1 << 2;
        const NUMBER = 1 << 3;
        /// It has several letters, all capitals.
        const ALL_CAPITALS = 1 << 4;
        /// It begins with a lower-case letter.
        const LOWER_CASE = 1 << 5;
        const CALENDAR = 1 << 6;
        /// It is a content word in English, and in any language that does not list it as a stop word.
        const CONTENT = 1 << 7;
        const ENDS_SENTENCE = 1 << 8;
        const CURRENCY = 1 << 9;
        const MAGNITUDE = 1 << 10;
        /// One of the user's names or ignored phrases begins with it.
        const WATCHED = 1 << 11;
        /// An English stop word.
        const ENGLISH = 1 << 12;
        /// Evidence of a language other than English.
        const FOREIGN = 1 << 13;
    }
}

/// One spelling.
#[derive(Clone, Copy, Default)]
pub(crate) struct Term {
    packed: u128,
    /// The key of the folded spelling.
    pub folded: Key,
    /// The key of its stem in English, or in the language that its script implies.
    pub stem: Key,
    pub traits: Traits,
    /// The languages in which it is a stop word, as bits.
    pub stop_in: u32,
}

impl Term {
    #[inline]
    pub fn is(&self, any_of: Traits) -> bool {
        self.traits.intersects(any_of)
    }
}

/// The cache of terms.
pub(crate) struct Terms {
    /// Open addressing; 0 is an empty slot.
    slots: Box<[TermId; 1 << SLOT_BITS]>,
    terms: Vec<Term>,
    foreign_stems: KeyMap<Key>,
    watched: KeySet,
    folded: String,
}

impl Terms {
    /// Stands before and after every sentence.
    pub const EDGE: TermId = 0;
    pub const LINK: TermId = 1;
    pub const HANDLE: TermId = 2;
    /// A hyphen inside a word, as opposed to a dash.
    pub const HYPHEN: TermId = 3;
    const RESERVED: usize = 4;

    /// `watched` holds the folded words that get [`Traits::WATCHED`].
    pub fn new(watched: KeySet) -> Self {
        let slots = vec![0; 1 << SLOT_BITS].try_into().expect("the length is that of the array");
        let reserved = ["<edge>", "<link>", "<handle>", "-"];
        let terms = reserved.map(|name| Term { folded: key_of(name), ..Term::default() }).to_vec();
        Terms { slots, terms, foreign_stems: KeyMap::default(), watched, folded: String::new() }
    }

    /// Empties a full cache, and says whether it did.
    pub fn make_room(&mut self) -> bool {
        let is_full = self.terms.len() + self.foreign_stems.len() >= MOST_TERMS;
        if is_full {
            self.slots.fill(0);
            self.terms.truncate(Self::RESERVED);
            self.foreign_stems.clear();
        }
        is_full
    }

    /// The term of a spelling.
    #[inline]
    pub fn find(&mut self, spelling: &str) -> TermId {
        let bytes = spelling.as_bytes();
        let packed = match bytes.len() {
            ..=16 => bytes.iter().rev().fold(0, |packed, &byte| packed << 8 | u128::from(byte)),
            // No UTF-8 holds the byte 0xff, so a hash never equals a short spelling.
            _ => xxhash_rust::xxh3::xxh3_128(bytes) | 0xff,
        };
        self.find_packed(packed, || spelling)
    }

    /// The term of a spelling of at most 16 bytes, given as a little-endian number.
    #[inline(always)]
    pub fn find_packed<'a>(&mut self, packed: u128, spelling: impl FnOnce() -> &'a str) -> TermId {
        let mixed = (packed as u64 ^ ((packed >> 64) as u64).rotate_left(23)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = (mixed >> (64 - SLOT_BITS)) as usize;
        loop {
            let id = self.slots[slot];
            if id == 0 {
                return self.add(slot, packed, spelling());
            }
            if self.terms[id as usize].packed == packed {
                return id;
            }
            slot = (slot + 1) % self.slots.len();
        }
    }

    /// The key of a word's stem in a language of the Latin script.
    pub fn stem_in(&mut self, language: Language, id: TermId, spelling: &str) -> Key {
        let stem = || language.stem_key(&spelling.to_lowercase());
        *self.foreign_stems.entry(combine(id.into(), language as Key)).or_insert_with(stem)
    }

    #[cold]
    fn add(&mut self, slot: usize, packed: u128, spelling: &str) -> TermId {
        let id = self.terms.len() as TermId;
        // One huge document may overfill the cache: its further words are then worked out each time.
        if self.terms.len() < MOST_TERMS * 3 / 2 {
            self.slots[slot] = id;
        }
        let term = Term { packed, ..self.describe(spelling) };
        self.terms.push(term);
        id
    }

    fn describe(&mut self, spelling: &str) -> Term {
        fold_into(spelling, &mut self.folded);
        let word = self.folded.as_str();
        let folded = key_of(word);
        let mut traits = shape(spelling);
        traits.set(Traits::CURRENCY, CURRENCIES.contains(&word));
        traits.set(Traits::WATCHED, self.watched.contains(&folded));
        if !traits.contains(Traits::WORD) || spelling.len() > usize::from(u8::MAX) {
            return Term { folded, stem: folded, traits, ..Term::default() };
        }
        let stop = stop_word(folded);
        let script = Language::of_script(word);
        let is_english = stop.languages & Language::English.bit() != 0;
        let is_foreign = stop.languages != 0 && !is_english && !stop.is_filler || script != Language::English;
        let is_number = traits.contains(Traits::NUMBER);
        let is_letter = !is_number && word.chars().nth(1).is_none();
        traits.set(Traits::ENGLISH, is_english);
        traits.set(Traits::FOREIGN, is_foreign && !is_number);
        traits.set(Traits::CONTENT, !(is_english || stop.is_filler || is_letter));
        traits.set(Traits::CALENDAR, CALENDAR.contains(&word));
        traits.set(Traits::MAGNITUDE, MAGNITUDES.contains(&word));
        traits.set(Traits::NOMINAL, !is_number && !word.ends_with("ly") && !word.ends_with("ed"));
        let stem = match script {
            _ if is_number || is_english => folded,
            Language::English => script.stem_key(word),
            _ => script.stem_key(&spelling.to_lowercase()),
        };
        Term { packed: 0, folded, stem, traits, stop_in: stop.languages }
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    #[inline]
    fn index(&self, id: TermId) -> &Term {
        &self.terms[id as usize]
    }
}

fn shape(spelling: &str) -> Traits {
    let first = spelling.chars().next().unwrap_or(' ');
    let mut traits = Traits::empty();
    traits.set(Traits::WORD, first.is_alphanumeric());
    traits.set(Traits::NUMBER, first.is_numeric());
    traits.set(Traits::CAPITALISED, first.is_uppercase());
    traits.set(Traits::LOWER_CASE, first.is_lowercase());
    traits.set(Traits::ENDS_SENTENCE, matches!(first, '.' | '!' | '?' | '…' | '。' | '؟' | '।'));
    let has_capitals = || spelling.chars().filter(|letter| letter.is_uppercase()).count() > 1;
    traits.set(Traits::ALL_CAPITALS, !spelling.contains(char::is_lowercase) && has_capitals());
    traits
}
