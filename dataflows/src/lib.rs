//! The engine of Groundswell: one timely dataflow from dated documents to ranked events.
//!
//! [`graph::events`] is the whole graph, and [`run::Job`] runs it on worker threads. The stages, in
//! order, are [`text`], [`entities`], [`sift`], [`topics`], [`weights`], [`bursts`], [`keygraph`],
//! [`events`], [`stories`] and [`describe`]; [`chronicle`] drives the last three. A stage imports only
//! from those before it.

pub mod analysis;
mod backlog;
pub mod bursts;
pub mod checkpoint;
pub mod chronicle;
pub mod clock;
pub mod describe;
pub mod document;
pub mod entities;
pub mod events;
pub mod granularity;
pub mod graph;
pub mod key;
pub mod keygraph;
pub mod lull;
pub mod periodic;
mod pump;
pub mod run;
pub mod settings;
pub mod shared;
pub mod sift;
pub mod slab;
pub mod statistics;
pub mod stories;
pub mod study;
pub mod text;
pub mod topics;
pub mod tuning;
pub mod warm;
pub mod weights;
pub mod wire;

/// The settings of a property test that draws the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
