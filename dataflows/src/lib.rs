//! The engine of Groundswell: one timely dataflow from dated documents to ranked events.
//!
//! [`detect`] takes [`Document`]s and [`Settings`], and gives a [`Record`] of each event, best first:
//!
//! ```
//! use groundswell_dataflows::{DAY, Document, HOUR, Settings, detect};
//!
//! let post = |time: i64, text: String| Document { time, text, source: time.to_string().into(), ..Document::default() };
//! // An event is a rise above what is usual, so the engine needs the usual too.
//! let usual = (0..240).map(|hour| post(hour * HOUR, format!("Coffee number {hour}")));
//! let flooded = ["old streets", "tram lines", "deep cellars", "two schools", "small shops", "rail tunnels"];
//! let flood = flooded.iter().zip(1..).map(|(what, at)| post(5 * DAY + at, format!("Storm floods {what} in Lisbon")));
//!
//! let events = detect(usual.chain(flood), Settings::new(HOUR))?;
//! assert_eq!(events[0].entities[0].name, "Lisbon");
//! # Ok::<(), groundswell_dataflows::Failure>(())
//! ```
//!
//! The models are embedded, and the result is the same for any order of documents and any number of threads.
//!
//! # Central types
//!
//! | Type | Role |
//! |---|---|
//! | [`Document`] | One dated text, with its source. |
//! | [`Settings`] | The method, its constants, and the length of a [`Period`](periodic::Period): the dataflow's step in time. |
//! | [`Record`] | One event: its headline, names, place, times, story and evidence. |
//! | [`Job`] | A run on worker threads. [`Job::run_with`] adds your own operators to its graph. |
//! | [`Feed`] | Where a job's documents come from. Implement it for a stream, or an archive larger than memory. |
//! | [`Sink`] | Where its [`Report`]s go, period by period. A `Vec` is one, and [`ranked`] lists the events in it. |
//!
//! Write operators with the [`timely`] that this crate exports, which is the version that it is built on.
//! [`PerPeriod`](periodic::PerPeriod) makes one from a closure over each period's records.
//!
//! # Stages
//!
//! [`graph::events`] is the whole graph. The stages, in order, are [`text`], [`entities`], [`sift`], [`topics`],
//! [`weights`], [`bursts`], [`keygraph`], [`events`], [`stories`] and [`describe`]; [`chronicle`] drives the last
//! three. A stage imports only from those before it.

#![deny(missing_docs)]

mod alarm;
pub mod analysis;
mod backlog;
pub mod bursts;
pub mod checkpoint;
pub mod chronicle;
pub mod clock;
mod crew;
pub mod describe;
pub mod document;
pub mod entities;
pub mod events;
pub mod feed;
pub mod granularity;
pub mod graph;
pub mod key;
pub mod keygraph;
pub mod lull;
mod parcel;
pub mod periodic;
mod plain;
mod prefetch;
mod pump;
pub mod run;
pub mod sample;
pub mod settings;
pub mod shared;
pub mod sift;
pub mod sink;
pub mod slab;
pub mod statistics;
pub mod stopwatch;
pub mod stories;
pub mod study;
pub mod text;
pub mod topics;
pub mod tuning;
pub mod warm;
pub mod weights;
pub mod wire;

#[doc(no_inline)]
pub use timely;

pub use crate::chronicle::Report;
pub use crate::clock::{DAY, HOUR};
pub use crate::describe::Record;
pub use crate::document::{Document, Time};
pub use crate::feed::Feed;
pub use crate::run::{Failure, Job, detect, ranked};
pub use crate::settings::Settings;
pub use crate::sink::Sink;

/// The settings of a property test that draws the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
