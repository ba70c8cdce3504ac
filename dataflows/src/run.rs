//! Runs the graph on worker threads, between a [`Feed`] and a sink.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::Thread;

use timely::dataflow::operators::Probe;
use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::worker::Worker;

use crate::backlog::Backlog;
use crate::chronicle::{Report, Wanted};
use crate::document::Document;
use crate::graph;
use crate::periodic::{PerPeriod, Period};
use crate::settings::Settings;
use crate::warm::Prior;

/// Where documents come from. All workers share it, and whichever is free takes the next batch.
pub trait Feed: Send + Sync + 'static {
    /// The earliest period of any document not yet taken, or `None` when there will be no more.
    /// It never goes back.
    fn floor(&self) -> Option<Period>;

    /// Some documents, each with its period. Empty if none are ready.
    fn take(&self) -> Vec<(Period, Document)>;

    /// A feed that can be empty before its end must unpark `worker` whenever it has news.
    fn wake(&self, _worker: Thread) {}
}

/// Where reports go.
pub trait Sink: Send + 'static {
    /// Receives each period's reports, in order, on the first worker. While it works, the input waits.
    fn receive(&mut self, period: Period, reports: Vec<Report>);
}

impl Sink for Vec<Report> {
    fn receive(&mut self, _: Period, reports: Vec<Report>) {
        self.extend(reports);
    }
}

/// A run of the graph.
pub struct Job {
    pub settings: Arc<Settings>,
    pub prior: Prior,
    pub wanted: Wanted,
    pub workers: usize,
}

/// The workers could not start, or one panicked.
#[derive(Debug, thiserror::Error)]
#[error("the workers failed: {0}")]
pub struct Failure(String);

impl Job {
    /// Gives `sink` back when `feed` has ended and it has had every report.
    pub fn run<S: Sink>(self, feed: Arc<dyn Feed>, sink: S) -> Result<S, Failure> {
        let sink = Arc::new(Mutex::new(sink));
        self.run_into(feed, sink.clone())?;
        Ok(Arc::into_inner(sink).and_then(|sink| sink.into_inner().ok()).expect("the workers have ended well"))
    }

    fn run_into(self, feed: Arc<dyn Feed>, sink: Arc<Mutex<dyn Sink>>) -> Result<(), Failure> {
        let taken = AtomicU64::new(0);
        let workers = timely::execute(timely::Config::process(self.workers), move |worker| {
            let sink = (worker.index() == 0).then(|| sink.clone());
            let (mut input, probe) = (InputHandleVec::new(), ProbeHandle::new());
            worker.dataflow(|scope| {
                let reports = graph::events(input.to_stream(scope), &self.settings, self.prior.clone(), self.wanted);
                let written = reports.per_period("Sink", move |period, reports| {
                    if let Some(sink) = &sink {
                        sink.lock().expect("only this worker locks it").receive(period, reports);
                    }
                    Vec::<()>::new()
                });
                written.probe_with(&probe);
            });
            pump(worker, input, &probe, &*feed, &taken);
            worker.step_or_park_while(None, || !probe.done());
        });
        workers.map_err(Failure)?.join().into_iter().collect::<Result<(), _>>().map_err(Failure)
    }
}

/// Moves documents from `feed` to `input` until the feed ends.
fn pump(
    worker: &mut Worker,
    mut input: InputHandleVec<Period, Document>,
    probe: &ProbeHandle<Period>,
    feed: &dyn Feed,
    taken: &AtomicU64,
) {
    feed.wake(std::thread::current());
    // Documents wait here until no earlier one can come, since the input has one period at a time.
    let mut early = BTreeMap::<Period, Vec<Document>>::new();
    let mut backlog = Backlog::new(worker.index() == 0 && worker.peers() > 1);
    loop {
        let floor = feed.floor();
        while let Some(due) = early.first_entry().filter(|due| floor.is_none_or(|floor| *due.key() <= floor)) {
            let (period, mut documents) = due.remove_entry();
            input.advance_to(period);
            input.send_batch(&mut documents);
        }
        let Some(floor) = floor else { return };
        input.advance_to(floor);
        backlog.update(floor, taken.load(Ordering::Relaxed), |period| !probe.less_equal(&period));
        let batch = if backlog.has_room() { feed.take() } else { Vec::new() };
        taken.fetch_add(batch.len() as u64, Ordering::Relaxed);
        if batch.is_empty() && feed.floor() == Some(floor) {
            worker.step_or_park(None);
        } else {
            batch.into_iter().for_each(|(period, document)| early.entry(period).or_default().push(document));
            worker.step();
        }
    }
}

/// A feed of documents that are all in memory.
pub struct Documents(Mutex<Vec<(Period, Document)>>);

impl Documents {
    const BATCH: usize = 256;

    /// Takes `documents` in any order.
    pub fn new(documents: impl IntoIterator<Item = Document>, settings: &Settings) -> Self {
        let mut dated: Vec<_> =
            documents.into_iter().map(|document| (settings.clock.period_of(document.time), document)).collect();
        dated.sort_by_key(|&(period, _)| std::cmp::Reverse(period));
        Self(Mutex::new(dated))
    }
}

impl Feed for Documents {
    fn floor(&self) -> Option<Period> {
        self.0.lock().expect("no worker has panicked").last().map(|&(period, _)| period)
    }

    fn take(&self) -> Vec<(Period, Document)> {
        let mut left = self.0.lock().expect("no worker has panicked");
        let rest = left.len().saturating_sub(Self::BATCH);
        left.split_off(rest)
    }
}
