//! A hash table that is read in place from embedded bytes, so that loading costs nothing.
//!
//! Layout, little-endian: the number of buckets, the index of each bucket's first record and of the end (all
//! `u32`), then the records. A record is three check bytes of its key, followed by its value. About one absent key
//! in five million is mistaken for a present one.

use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of, pod_read_unaligned};

use crate::key::Key;
use crate::prefetch::prefetch;

const CHECK: usize = 3;
const RECORDS_PER_BUCKET: usize = 3;

/// Values by key. A key may have several.
#[derive(Clone, Copy)]
pub struct Table<'a, V> {
    starts: &'a [[u8; 4]],
    records: &'a [u8],
    value: PhantomData<V>,
}

impl<'a, V: Pod> Table<'a, V> {
    const WIDTH: usize = CHECK + size_of::<V>();

    /// The table that [`Table::pack`] wrote at the start of some bytes, and the bytes after it.
    pub fn read(bytes: &'a [u8]) -> (Self, &'a [u8]) {
        let numbers = bytes.as_chunks::<4>().0;
        let starts = &numbers[1..u32::from_le_bytes(numbers[0]) as usize + 2];
        let count = u32::from_le_bytes(starts[starts.len() - 1]) as usize;
        let (records, rest) = bytes[4 + 4 * starts.len()..].split_at(count * Self::WIDTH);
        (Table { starts, records, value: PhantomData }, rest)
    }

    /// The values of a key, in the order in which they were packed.
    #[inline(always)]
    pub fn all(&self, key: Key) -> Values<'a, V> {
        let bucket = bucket(key, self.starts.len() - 1);
        let offset = |bucket: usize| u32::from_le_bytes(self.starts[bucket]) as usize * Self::WIDTH;
        let [check @ .., _, _, _, _, _] = key.to_le_bytes();
        Values { records: &self.records[offset(bucket)..offset(bucket + 1)], check, value: PhantomData }
    }

    /// Starts to load the records of a key that will be looked up soon.
    #[inline(always)]
    pub fn announce(&self, key: Key) {
        let records = self.all(key).records;
        if let [first, .., last] = records {
            prefetch(first);
            prefetch(&records[records.len() / 2]);
            prefetch(last);
        }
    }

    /// The first value of a key.
    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<V> {
        self.all(key).next()
    }

    /// The bytes of a table.
    pub fn pack(mut entries: Vec<(Key, V)>) -> Vec<u8> {
        let buckets = entries.len() / RECORDS_PER_BUCKET + 1;
        entries.sort_by_key(|(key, _)| bucket(*key, buckets));
        let starts = (0..=buckets).map(|at| entries.partition_point(|(key, _)| bucket(*key, buckets) < at));
        let mut bytes: Vec<u8> = [buckets].into_iter().chain(starts).flat_map(|it| (it as u32).to_le_bytes()).collect();
        for (key, value) in &entries {
            bytes.extend(&key.to_le_bytes()[..CHECK]);
            bytes.extend(bytes_of(value));
        }
        bytes
    }
}

/// The values of one key.
pub struct Values<'a, V> {
    records: &'a [u8],
    check: [u8; CHECK],
    value: PhantomData<V>,
}

impl<V: Pod> Iterator for Values<'_, V> {
    type Item = V;

    #[inline(always)]
    fn next(&mut self) -> Option<V> {
        loop {
            let record;
            (record, self.records) = self.records.split_at_checked(Table::<V>::WIDTH)?;
            if (record[0] ^ self.check[0]) | (record[1] ^ self.check[1]) | (record[2] ^ self.check[2]) == 0 {
                return Some(pod_read_unaligned(&record[CHECK..]));
            }
        }
    }
}

#[inline(always)]
fn bucket(key: Key, buckets: usize) -> usize {
    (((key >> 32) * buckets as u64) >> 32) as usize
}
