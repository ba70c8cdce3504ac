//! The cache of terms, in which one lookup finds all that is known of a spelling.
//!
//! The cache is bounded, and is pruned only between documents, so a [`TermId`] lasts for its document.
//! A term never depends on what else the cache holds.

use std::ops::Range;

use super::fold::fold_into;
use super::hashtags::word_breaks;
use super::language::Language;
use super::term::{Term, Traits};
use crate::key::{Key, KeyMap, KeySet, combine, key_of};
use crate::prefetch::prefetch;

const SLOT_BITS: u32 = 19;
const MOST_TERMS: usize = 1 << (SLOT_BITS - 1);
const KEPT_TERMS: usize = MOST_TERMS / 2;
const ID_MASK: u32 = (1 << SLOT_BITS) - 1;

/// Masks of the lowest bytes of a number, by how many.
pub(super) static LOW_BYTES: [u128; 16] = {
    let (mut masks, mut len) = ([0; 16], 0);
    while len < 16 {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// An index into [`Terms`].
pub(crate) type TermId = u32;

/// Terms by spelling.
pub(crate) struct Terms {
    /// Open addressing. A slot holds an id below some bits of its hash, or 0.
    slots: Box<[TermId; 1 << SLOT_BITS]>,
    /// Each with its packed spelling.
    terms: Vec<(u128, Term)>,
    foreign_stems: KeyMap<Key>,
    hashtag_breaks: KeyMap<u32>,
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

    /// `watched` holds the folded words that get [`Traits::WATCHED`].
    pub fn new(watched: KeySet) -> Self {
        let reserved = |name, traits| (0, Term { folded: key_of(name), traits, ..Term::default() });
        let mut terms = Vec::with_capacity(MOST_TERMS + MOST_TERMS / 16);
        terms.extend(["<edge>", "<link>", "<handle>"].map(|name| reserved(name, Traits::empty())));
        terms.push(reserved("<hyphen>", Traits::CONNECTOR));
        Terms {
            slots: vec![0; 1 << SLOT_BITS].try_into().expect("the length is that of the array"),
            terms,
            foreign_stems: KeyMap::default(),
            hashtag_breaks: KeyMap::default(),
            watched,
            folded: String::new(),
        }
    }

    /// Drops the later half of a full cache, and says whether it did. The words that were seen first are mostly the
    /// frequent ones, and no probe for them passes a later one's slot.
    pub fn make_room(&mut self) -> bool {
        let is_full = self.terms.len() >= MOST_TERMS || self.foreign_stems.len() >= MOST_TERMS;
        if is_full {
            self.slots.iter_mut().filter(|slot| **slot & ID_MASK >= KEPT_TERMS as u32).for_each(|slot| *slot = 0);
            self.terms.truncate(KEPT_TERMS);
            self.foreign_stems.clear();
            self.hashtag_breaks.clear();
        }
        is_full
    }

    /// The term of a part of a text. Seeing the bytes after it saves copying it.
    #[inline]
    pub fn find(&mut self, text: &str, part: Range<usize>) -> TermId {
        let packed = match text.as_bytes()[part.start..].first_chunk() {
            // No UTF-8 holds the byte 0xff, so a hash never equals a short spelling.
            _ if part.len() >= 16 => xxhash_rust::xxh3::xxh3_128(text[part.clone()].as_bytes()) | 0xff,
            Some(window) => u128::from_le_bytes(*window) & LOW_BYTES[part.len()],
            None => {
                let mut window = [0; 16];
                window[..part.len()].copy_from_slice(&text.as_bytes()[part.clone()]);
                u128::from_le_bytes(window)
            }
        };
        self.find_packed(packed, text, part)
    }

    /// Starts to load what [`Terms::guess`] reads.
    #[inline(always)]
    pub fn announce(&self, packed: u128) {
        prefetch(&self.slots[slot_and_tag(packed).0]);
    }

    /// The first slot's term for a spelling of under 16 bytes, given as a little-endian number.
    #[inline(always)]
    pub fn guess(&self, packed: u128) -> TermId {
        let id = self.slots[slot_and_tag(packed).0] & ID_MASK;
        let (spelling, term) = &self.terms[id as usize];
        prefetch(spelling);
        prefetch(&term.traits);
        id
    }

    /// Whether a guess was right.
    #[inline(always)]
    pub fn is_spelled(&self, id: TermId, packed: u128) -> bool {
        self.terms[id as usize].0 == packed
    }

    /// Every term so far has an id below this.
    pub fn count(&self) -> usize {
        self.terms.len()
    }

    #[inline(always)]
    fn find_packed(&mut self, packed: u128, text: &str, part: Range<usize>) -> TermId {
        let (mut slot, tag) = slot_and_tag(packed);
        loop {
            let found = self.slots[slot];
            if found == 0 {
                return self.add(slot, tag, packed, &text[part]);
            }
            if found & !ID_MASK == tag && self.is_spelled(found & ID_MASK, packed) {
                return found & ID_MASK;
            }
            slot = (slot + 1) % self.slots.len();
        }
    }

    /// The key of a word's stem in a language of the Latin script.
    pub fn stem_in(&mut self, language: Language, id: TermId, spelling: &str) -> Key {
        let stem = || language.stem_key(&spelling.to_lowercase());
        *self.foreign_stems.entry(combine(id.into(), language as Key)).or_insert_with(stem)
    }

    /// The offsets, as bits, at which words begin inside a run-together part of a hashtag.
    pub fn breaks_in(&mut self, id: TermId, spelling: &str) -> u32 {
        let term = self[id];
        if term.traits.intersects(Traits::KNOWN | Traits::NUMBER | Traits::WATCHED) || !spelling.is_ascii() {
            return 0;
        }
        *self.hashtag_breaks.entry(term.folded).or_insert_with(|| word_breaks(&spelling.to_ascii_lowercase()))
    }

    #[cold]
    #[inline(never)]
    fn add(&mut self, slot: usize, tag: u32, packed: u128, spelling: &str) -> TermId {
        let id = self.terms.len() as TermId;
        // One huge document may overfill the cache: its further words are then worked out each time.
        if self.terms.len() < MOST_TERMS * 3 / 2 {
            self.slots[slot] = tag | id;
        }
        fold_into(spelling, &mut self.folded);
        let mut term = Term::new(spelling, &self.folded);
        term.traits.set(Traits::WATCHED, self.watched.contains(&term.folded));
        self.terms.push((packed, term));
        id
    }
}

#[inline(always)]
fn slot_and_tag(packed: u128) -> (usize, u32) {
    let mixed = (packed as u64 ^ ((packed >> 64) as u64).rotate_left(23)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed >> (64 - SLOT_BITS)) as usize, (mixed >> 13) as u32 & !ID_MASK)
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    #[inline]
    fn index(&self, id: TermId) -> &Term {
        &self.terms[id as usize].1
    }
}
