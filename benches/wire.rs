//! Count records on their way between processes: abomonation against timely's default, bincode.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use groundswell_dataflows::bursts::Sighting;
use groundswell_dataflows::wire::{Count, Counts};
use serde::Serialize;
use serde::de::DeserializeOwned;
use timely::bytes::arc::BytesMut;
use timely::container::buffer::default_capacity;
use timely::dataflow::channels::ContainerBytes;

/// What timely does with one message: measure it, write it into a buffer, and read it back.
fn round_trip<C: ContainerBytes>(batch: &C) -> C {
    let mut bytes = vec![0; batch.length_in_bytes()];
    batch.into_bytes(&mut &mut bytes[..]);
    C::from_bytes(BytesMut::from(black_box(bytes)).freeze())
}

fn compare<T: Count + Serialize + DeserializeOwned>(criterion: &mut Criterion, name: &str, record: impl FnMut() -> T) {
    let counts = Counts(std::iter::repeat_with(record).take(default_capacity::<T>()).collect());
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(counts.0.len() as u64));
    group.bench_function("abomonation", |bencher| bencher.iter(|| round_trip(&counts)));
    group.bench_function("bincode", |bencher| bencher.iter(|| round_trip(&counts.0)));
}

fn wire(criterion: &mut Criterion) {
    let mut random = fastrand::Rng::with_seed(1);
    compare(criterion, "sightings", || Sighting::unpack([(); 4].map(|()| random.u64(..))));
    compare(criterion, "keyword pairs", || [random.u64(..), random.u64(..)]);
}

criterion_group!(benches, wire);
criterion_main!(benches);
