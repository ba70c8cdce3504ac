//! Documents on their way to the first process, whose link would otherwise limit a cluster. A batch is taken apart
//! into columns of like values, and each column is compressed. Threads pass a batch as it is.

mod documents;

use std::cell::RefCell;
use std::collections::VecDeque;

use bytemuck::Pod;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use timely::ExchangeData;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::{Exchange as _, Operator};

use crate::periodic::Period;

/// The quickest of zstd's levels that codes bytes by their frequency, which is all that most columns gain by.
const LEVEL: i32 = 1;
/// The most records in a parcel, which keeps its columns in cache.
const RECORDS: usize = 1024;

const INTACT: &str = "a parcel is read as it was written";

thread_local! {
    static COMPRESSOR: RefCell<zstd::bulk::Compressor<'static>> =
        RefCell::new(zstd::bulk::Compressor::new(LEVEL).expect("the level exists"));
    static DECOMPRESSOR: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default();
}

/// Compressed columns, each with its full size. They are taken in the order in which they were put.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Parcel(VecDeque<(usize, ByteBuf)>);

impl Parcel {
    /// Adds a column of any values.
    fn put<T: Serialize>(&mut self, values: impl IntoIterator<Item = T>) {
        self.put_bytes(&postcard::to_stdvec(&Vec::from_iter(values)).expect("all records can be written"));
    }

    fn take<T: DeserializeOwned>(&mut self) -> Vec<T> {
        postcard::from_bytes(&self.take_bytes()).expect(INTACT)
    }

    /// Adds the first byte of all `values` as one column, then the second, and so on. Most bytes of a small number
    /// or of a weight hardly vary.
    fn put_planes<T: Pod>(&mut self, values: &[T]) {
        for at in 0..size_of::<T>() {
            self.put_bytes(&Vec::from_iter(values.iter().map(|value| bytemuck::bytes_of(value)[at])));
        }
    }

    fn take_planes<T: Pod>(&mut self) -> Vec<T> {
        let mut values = Vec::new();
        for at in 0..size_of::<T>() {
            let plane = self.take_bytes();
            values.resize(plane.len(), T::zeroed());
            values.iter_mut().zip(plane).for_each(|(value, byte)| bytemuck::bytes_of_mut(value)[at] = byte);
        }
        values
    }

    fn put_bytes(&mut self, bytes: &[u8]) {
        let packed = COMPRESSOR.with_borrow_mut(|compressor| compressor.compress(bytes));
        self.0.push_back((bytes.len(), packed.expect("any bytes can be compressed").into()));
    }

    fn take_bytes(&mut self) -> Vec<u8> {
        let (size, packed) = self.0.pop_front().expect(INTACT);
        DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(&packed, size)).expect(INTACT)
    }
}

/// Records that can travel in a parcel.
pub trait Cargo: ExchangeData + Clone {
    /// Puts `records` into `parcel`.
    fn pack(records: &[Self], parcel: &mut Parcel);

    /// Takes out what [`pack`](Self::pack) put in.
    fn unpack(parcel: &mut Parcel) -> Vec<Self>;
}

#[derive(Clone, Serialize, Deserialize)]
enum Load<T> {
    Loose(Vec<T>),
    Packed(Parcel),
}

/// Routes documents.
pub trait Ship {
    /// Sends all records to the worker `to`, packed if that is not among the `neighbours` of this process.
    fn ship(self, to: usize, neighbours: usize) -> Self;
}

impl<T: Cargo> Ship for StreamVec<'_, Period, T> {
    fn ship(self, to: usize, neighbours: usize) -> Self {
        if self.scope().peers() == neighbours {
            return self.exchange(move |_| to as u64);
        }
        let is_near = self.scope().index() / neighbours == to / neighbours;
        let loads = self.unary::<CapacityContainerBuilder<Vec<Load<T>>>, _, _, _>(Pipeline, "Pack", |_, _| {
            move |input, output| {
                input.for_each(|stamp, batch| {
                    let mut session = output.session(&stamp);
                    if is_near {
                        return session.give(Load::Loose(std::mem::take(batch)));
                    }
                    for records in std::mem::take(batch).chunks(RECORDS) {
                        let mut parcel = Parcel::default();
                        T::pack(records, &mut parcel);
                        session.give(Load::Packed(parcel));
                    }
                })
            }
        });
        loads.unary::<CapacityContainerBuilder<Vec<T>>, _, _, _>(Exchange::new(move |_| to as u64), "Unpack", |_, _| {
            |input, output| {
                input.for_each(|stamp, loads| {
                    for load in loads.drain(..) {
                        output.session(&stamp).give_container(&mut match load {
                            Load::Loose(records) => records,
                            Load::Packed(mut parcel) => T::unpack(&mut parcel),
                        });
                    }
                })
            }
        })
    }
}
