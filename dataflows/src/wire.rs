//! Count records between processes, through abomonation. Threads pass them as they are.
//!
//! Abomonation writes a value's memory, which is sound only without padding or pointers. So a record is first
//! packed into whole words, and is read back by a checked copy, never by `abomonation::decode`.

use std::io::Write;

use abomonation::Abomonation;
use timely::Accountable;
use timely::bytes::arc::Bytes;
use timely::container::{CapacityContainerBuilder, DrainContainer, PushInto, SizableContainer};
use timely::dataflow::StreamVec;
use timely::dataflow::channels::ContainerBytes;
use timely::dataflow::channels::pact::{ExchangeCore, Pipeline};
use timely::dataflow::operators::Operator;

use crate::bursts::Sighting;
use crate::key::Key;
use crate::periodic::{Period, shard_of};

/// A record that packs into whole words.
pub trait Count: Copy + Send + 'static {
    /// An array of `u64`.
    type Words: bytemuck::Pod;

    /// Its words.
    fn pack(self) -> Self::Words;

    /// The record that has these words.
    fn unpack(words: Self::Words) -> Self;
}

impl Count for [Key; 2] {
    type Words = Self;

    fn pack(self) -> Self {
        self
    }

    fn unpack(words: Self) -> Self {
        words
    }
}

impl Count for Sighting {
    type Words = [u64; 4];

    fn pack(self) -> [u64; 4] {
        let Self { combination, document, time, source, least_usual } = self;
        [combination, document, time as u64, u64::from(source) << 32 | u64::from(least_usual.to_bits())]
    }

    fn unpack([combination, document, time, rest]: [u64; 4]) -> Self {
        let (source, least_usual) = ((rest >> 32) as u32, f32::from_bits(rest as u32));
        Self { combination, document, time: time as i64, source, least_usual }
    }
}

#[repr(transparent)]
struct Packed<W>(W);

impl<W: bytemuck::Pod> Abomonation for Packed<W> {}

/// A batch of count records.
#[derive(Clone)]
pub struct Counts<T>(pub Vec<T>);

impl<T: Count> ContainerBytes for Counts<T> {
    fn from_bytes(bytes: Bytes) -> Self {
        let records = bytes.chunks_exact(size_of::<T::Words>());
        assert!(records.remainder().is_empty(), "a message holds whole records");
        Self(records.map(|record| T::unpack(bytemuck::pod_read_unaligned(record))).collect())
    }

    fn length_in_bytes(&self) -> usize {
        self.0.len() * size_of::<T::Words>()
    }

    fn into_bytes<W: Write>(&self, writer: &mut W) {
        for record in &self.0 {
            // SAFETY: `Pod` rules out padding and pointers, so every byte that is written is initialised data.
            unsafe { abomonation::encode(&Packed(record.pack()), writer) }.expect("timely has reserved the room");
        }
    }
}

impl<T> Default for Counts<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Accountable for Counts<T> {
    fn record_count(&self) -> i64 {
        self.0.record_count()
    }
}

impl<T> SizableContainer for Counts<T> {
    #[inline]
    fn at_capacity(&self) -> bool {
        self.0.at_capacity()
    }

    #[inline]
    fn ensure_capacity(&mut self, stash: &mut Option<Self>) {
        let mut stashed = if self.0.capacity() == 0 { stash.take().map(|counts| counts.0) } else { None };
        self.0.ensure_capacity(&mut stashed);
    }
}

impl<T: 'static> DrainContainer for Counts<T> {
    type Item<'a> = T;
    type DrainIter<'a> = std::vec::Drain<'a, T>;

    fn drain(&mut self) -> Self::DrainIter<'_> {
        self.0.drain(..)
    }
}

impl<T> PushInto<T> for Counts<T> {
    #[inline]
    fn push_into(&mut self, record: T) {
        self.0.push(record);
    }
}

/// Routes count records.
pub trait ToShards<T> {
    /// Sends each record to the worker that holds the shard of its `key`.
    fn to_shards(self, key: impl Fn(&T) -> Key + 'static) -> Self;
}

impl<T: Count> ToShards<T> for StreamVec<'_, Period, T> {
    fn to_shards(self, key: impl Fn(&T) -> Key + 'static) -> Self {
        let wrapped = self.unary::<CapacityContainerBuilder<Counts<T>>, _, _, _>(Pipeline, "Counts", |_, _| {
            |input, output| {
                input.for_each(|stamp, batch| output.session(&stamp).give_container(&mut Counts(std::mem::take(batch))))
            }
        });
        let by_shard =
            ExchangeCore::<CapacityContainerBuilder<Counts<T>>, _>::new(move |record: &T| shard_of(key(record)) as u64);
        wrapped.unary::<CapacityContainerBuilder<Vec<T>>, _, _, _>(by_shard, "ToShards", |_, _| {
            |input, output| input.for_each(|stamp, batch| output.session(&stamp).give_container(&mut batch.0))
        })
    }
}

#[cfg(test)]
mod tests {
    use timely::bytes::arc::BytesMut;

    use super::*;

    #[test]
    fn sightings_survive_the_wire() {
        let sighting = |time| Sighting { combination: !1, document: 2, time, source: u32::MAX, least_usual: 0.25 };
        let (sent, mut bytes) = (Counts(vec![sighting(-5), sighting(1 << 40)]), Vec::new());
        sent.into_bytes(&mut bytes);
        assert_eq!(bytes.len(), sent.length_in_bytes());
        assert_eq!(Counts::<Sighting>::from_bytes(BytesMut::from(bytes).freeze()).0, sent.0);
    }
}
