//! Where a live run's reports go: numbered, to the output, the store and any observers.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use groundswell_dataflows::checkpoint::Snapshot;
use groundswell_dataflows::chronicle::{Change, Report};
use groundswell_dataflows::clock::Clock;
use groundswell_dataflows::document::Time;
use groundswell_dataflows::periodic::{END, Period};
use groundswell_dataflows::sift::Census;
use groundswell_dataflows::sink::Sink;

use super::queue::Queue;
use crate::gate::Intake;
use crate::output::json::{EventLine, Numbered};
use crate::state::Store;
use crate::view::Filter;

/// How this run stands.
#[derive(Default)]
pub struct Counters {
    pub intake: Intake,
    /// The documents of the periods that have closed.
    pub census: Census,
    /// The end of the latest period that has been reported.
    pub frontier: Option<Time>,
    /// From the moment that period was due to close until its changes were written. `None` for the stream's end.
    pub latency: Option<Duration>,
    /// Events announced, less those merged.
    pub events: i64,
}

/// Sees each period's changes, just after they are written. The graph waits meanwhile.
pub type Observer = Box<dyn FnMut(&[Numbered], &Counters) + Send>;

/// The sink of a live run.
pub struct Changes {
    clock: Clock,
    queue: Arc<Queue>,
    out: Box<dyn Write + Send>,
    store: Option<Arc<Store>>,
    sequence: u64,
    /// An earlier run has written and stored the changes up to this number.
    delivered: u64,
    /// Which changes are written. All are stored and observed.
    pub filter: Filter,
    pub observers: Vec<Observer>,
    pub counters: Counters,
}

impl Changes {
    /// Writes to `out` the changes that follow from what enters `queue`.
    pub fn new(clock: Clock, queue: Arc<Queue>, out: Box<dyn Write + Send>) -> Self {
        let (filter, observers, counters) = Default::default();
        Self { clock, queue, out, store: None, sequence: 0, delivered: 0, filter, observers, counters }
    }

    /// Numbers on from the snapshot in `store`, and keeps events and snapshots there.
    pub fn keep_in(&mut self, store: Arc<Store>) -> Result<()> {
        (self.sequence, self.delivered) = store.sequences()?;
        self.store = Some(store);
        Ok(())
    }

    fn deliver(&mut self, period: Period, reports: Vec<Report>) -> Result<()> {
        let (mut changes, mut lines) = (Vec::new(), Vec::new());
        for report in reports {
            match report {
                Report::Event(change, record) => {
                    self.sequence += 1;
                    self.counters.events +=
                        i64::from(change == Change::New) - i64::from(matches!(change, Change::Merged(_)));
                    if self.sequence > self.delivered {
                        if self.filter.admits(&record) {
                            EventLine::changed(&record, change, self.sequence).write(&mut lines)?;
                        }
                        changes.push(Numbered { sequence: self.sequence, change, record });
                    }
                }
                Report::Closed(census) => self.counters.census += census,
                _ => {}
            }
        }
        self.out.write_all(&lines).and_then(|()| self.out.flush()).context("cannot write to standard output")?;
        let (due, intake) = self.queue.closing(period);
        (self.counters.latency, self.counters.intake) = (due.map(|due| due.elapsed()), intake);
        if period != END {
            self.counters.frontier = Some(self.clock.start_of(period + 1));
        }
        self.observers.iter_mut().for_each(|observe| observe(&changes, &self.counters));
        // Only now, so that a crash can repeat a change but never lose one.
        if let Some(store) = &self.store {
            store.note(changes);
        }
        Ok(())
    }
}

impl Sink for Changes {
    fn receive(&mut self, period: Period, reports: Vec<Report>) {
        self.deliver(period, reports).unwrap_or_else(|error| crate::exit_with(&error));
    }

    fn save(&mut self, cut: Period, snapshot: Snapshot) {
        if let Some(store) = &self.store {
            store.save(cut, self.sequence, snapshot).unwrap_or_else(|error| crate::exit_with(&error));
        }
    }
}
