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

/// Bounds a table by dropping the half of its entries that `worth` puts lowest, ties by key.
pub fn forget_lesser_half<V>(table: &mut KeyMap<V>, mut worth: impl FnMut(&mut V) -> u64) {
    let mut ranks: Vec<(u64, Key)> = table.iter_mut().map(|(&key, value)| (worth(value), key)).collect();
    let half = ranks.len() / 2;
    ranks.select_nth_unstable(half);
    ranks[..half].iter().for_each(|(_, key)| _ = table.remove(key));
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
