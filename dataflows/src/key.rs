//! Content hashes, which name everything that is counted, on every worker and in every run alike.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// A well-mixed 64-bit hash of some content.
pub type Key = u64;

/// A map whose keys are hashes already. Its order of iteration must never reach a result.
pub type KeyMap<V> = HashMap<Key, V, BuildHasherDefault<Unhashed>>;

/// A set of keys. Its order of iteration must never reach a result.
pub type KeySet = HashSet<Key, BuildHasherDefault<Unhashed>>;

/// The key of a text.
#[inline]
pub fn key_of(text: &str) -> Key {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// The key of an ordered pair.
#[inline]
pub fn combine(first: Key, second: Key) -> Key {
    // The SplitMix64 finaliser.
    let mut mixed = first.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(second.rotate_left(29)).wrapping_add(1);
    mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

/// Readies a table for the next period, and says whether that cost it entries. Past `most`, the half that `worth`
/// puts lowest is forgotten, ties by key. Then it gets room to grow, which is far slower than any lookup.
pub fn keep_within<V>(table: &mut KeyMap<V>, most: usize, worth: impl Fn(&V) -> u64) -> bool {
    let is_full = table.len() > most;
    if is_full {
        // Emptied and refilled, since each removal would leave a mark that slows lookups and counts as an entry.
        let entries: Vec<_> = table.drain().collect();
        let mut ranks: Vec<_> = entries.iter().map(|(key, value)| (worth(value), *key)).collect();
        let least = *ranks.select_nth_unstable(entries.len() / 2).1;
        table.extend(entries.into_iter().filter(|(key, value)| (worth(value), *key) >= least));
    }
    table.reserve(table.len().min(most / 8));
    is_full
}

/// Passes a key through as its own hash.
#[derive(Default, Clone, Copy)]
pub struct Unhashed(u64);

impl Hasher for Unhashed {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("only keys are hashed")
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }
}
