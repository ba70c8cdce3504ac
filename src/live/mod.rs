//! A stream as it arrives.
//!
//! ```text
//! source ─ session (drops rows seen before, gate, journal) ─ queue ─ graph ─ changes (output, store, observers)
//! ```
//!
//! With saved state, a step is in the journal before the graph sees it. The graph is deterministic, so a snapshot
//! and the journal since then always give the same changes under the same numbers.

pub mod changes;
mod follow;
#[cfg(feature = "kafka")]
mod kafka;
pub mod measures;
pub mod queue;
mod recent;
pub mod schedule;
pub mod session;
pub mod source;
pub mod stop;

use std::sync::Arc;

use groundswell_dataflows::chronicle::Wanted;
use groundswell_dataflows::run::{Job, Ties};
use groundswell_dataflows::settings::Settings;
use groundswell_dataflows::sink::Sink;
use groundswell_dataflows::warm::Prior;

use self::queue::Queue;

/// Starts the graph of a live run. Calling the result waits until `queue` has ended, and gives `sink` back.
pub fn start<S: Sink>(
    settings: &Arc<Settings>,
    workers: usize,
    queue: Arc<Queue>,
    sink: S,
    ties: Ties,
) -> impl FnOnce() -> S + use<S> {
    let (prior, wanted) = (Prior::learn(Vec::new(), settings), Wanted { changes: true, ..Wanted::default() });
    let job = Job { settings: settings.clone(), prior, wanted, workers };
    let graph =
        std::thread::spawn(move || job.run_tied(queue, sink, ties).unwrap_or_else(|it| crate::exit_with(&it.into())));
    move || graph.join().expect("a panic ends the process")
}
