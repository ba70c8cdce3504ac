//! Runs the graph on worker threads, between a [`Feed`] and a sink.

use std::any::Any;
use std::net::TcpStream;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{AllocatorBuilder, Hooks};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::{Exchange, Probe};
use timely::worker::Worker;

use crate::alarm::Alarm;
use crate::checkpoint::{Keeper, Resume};
use crate::chronicle::{Change, Report, Wanted};
use crate::describe::Record;
use crate::document::Document;
use crate::feed::{Documents, Feed};
use crate::graph;
use crate::periodic::{PerPeriod, Period};
use crate::pump::{Inputs, Saving, pump};
use crate::sample::Sample;
use crate::settings::Settings;
use crate::sink::Sink;
use crate::stopwatch::Stopwatch;
use crate::warm::Prior;

/// The events in `documents`, best first, as `groundswell detect` finds them. It uses every core.
///
/// The documents may come in any order, and are held in memory. See the [crate's page](crate) for an example.
///
/// # Errors
///
/// If the worker threads cannot start, or one panics.
pub fn detect(documents: impl IntoIterator<Item = Document>, settings: Settings) -> Result<Vec<Record>, Failure> {
    let (job, feed) = Job::for_documents(documents, settings);
    Ok(ranked(job.run(feed, Vec::new())?))
}

/// The events in the `reports` of a run that did not want [changes](Wanted::changes), best first.
pub fn ranked(reports: Vec<Report>) -> Vec<Record> {
    let ended = |report| if let Report::Event(Change::Ended, record) = report { Some(*record) } else { None };
    let mut records: Vec<_> = reports.into_iter().filter_map(ended).collect();
    records.sort_by(Record::by_rank);
    records
}

/// A run of the graph.
pub struct Job {
    /// All that decides the result, apart from the documents and the prior.
    pub settings: Arc<Settings>,
    /// What is known before the first period.
    pub prior: Prior,
    /// What is reported besides the last state of each event.
    pub wanted: Wanted,
    /// The number of threads, at least 1. The result is the same for any number.
    pub workers: usize,
}

/// The engine's stages on one worker, for [`Job::run_with`] to connect.
pub struct Engine<'scope, 'job> {
    job: &'job Job,
    keeper: &'job Keeper,
    ticks: StreamVec<'scope, Period, ()>,
}

impl<'scope> Engine<'scope, '_> {
    /// From `documents`, each at its period and on any worker, to reports on the first worker.
    pub fn events(self, documents: StreamVec<'scope, Period, Document>) -> StreamVec<'scope, Period, Report> {
        let Job { settings, prior, wanted, .. } = self.job;
        graph::events(documents, self.ticks, settings, prior.clone(), *wanted, self.keeper)
    }
}

/// What builds one worker's graph.
type Build = dyn for<'scope> Fn(StreamVec<'scope, Period, Document>, Engine<'scope, '_>) -> StreamVec<'scope, Period, Report>
    + Send
    + Sync;

/// What joins a run to an earlier one, to other processes, and to a stopwatch.
#[derive(Default)]
pub struct Ties {
    /// The saved state to go on from.
    pub resume: Option<Resume>,
    /// A connection to each process in order, with `None` in the place of this one. Empty if there is only this.
    /// All must run the same job.
    pub peers: Vec<Option<TcpStream>>,
    /// Only the first process has documents, and deals them out.
    pub deals: bool,
    /// Times the stages.
    pub stopwatch: Option<Stopwatch>,
}

/// The workers could not start, or one panicked.
#[derive(Debug, thiserror::Error)]
#[error("the workers failed: {0}")]
pub struct Failure(String);

impl Job {
    /// A job on every core that has learned from a sample of `documents`, and the feed of them all.
    pub fn for_documents(documents: impl IntoIterator<Item = Document>, settings: Settings) -> (Self, Arc<dyn Feed>) {
        let mut sample = Sample::of_text();
        let feed =
            Documents::new(documents.into_iter().inspect(|document| sample.offer_text(document.clone())), &settings);
        let prior = Prior::learn(sample.into_documents(), &settings);
        let (settings, workers) = (Arc::new(settings), rayon::current_num_threads());
        (Self { settings, prior, wanted: Wanted::default(), workers }, Arc::new(feed))
    }

    /// Gives `sink` back when `feed` has ended and it has had every report.
    pub fn run<S: Sink>(self, feed: Arc<dyn Feed>, sink: S) -> Result<S, Failure> {
        self.run_tied(feed, sink, Ties::default())
    }

    /// The same, from saved state or among several processes. Only the first process's sink gets anything.
    pub fn run_tied<S: Sink>(self, feed: Arc<dyn Feed>, sink: S, ties: Ties) -> Result<S, Failure> {
        self.run_built(feed, sink, ties, Box::new(|documents, engine| engine.events(documents)))
    }

    /// Like [`run`](Self::run), with your own operators before or after the engine's.
    ///
    /// Each worker calls `build` once, with its share of the documents. The sink gets those of the returned reports
    /// that are on the first worker, which is where [`Engine::events`] puts them all. A panic on any worker ends
    /// them all, and its message is in the [`Failure`].
    pub fn run_with<S, B>(self, feed: Arc<dyn Feed>, sink: S, build: B) -> Result<S, Failure>
    where
        S: Sink,
        B: for<'scope> Fn(StreamVec<'scope, Period, Document>, Engine<'scope, '_>) -> StreamVec<'scope, Period, Report>,
        B: Send + Sync + 'static,
    {
        self.run_built(feed, sink, Ties::default(), Box::new(build))
    }

    fn run_built<S: Sink>(self, feed: Arc<dyn Feed>, sink: S, ties: Ties, build: Box<Build>) -> Result<S, Failure> {
        let sink = Arc::new(Mutex::new(sink));
        self.run_into(feed, sink.clone(), ties, build)?;
        Ok(Arc::into_inner(sink).and_then(|sink| sink.into_inner().ok()).expect("the workers have ended well"))
    }

    fn run_into(
        self,
        feed: Arc<dyn Feed>,
        sink: Arc<Mutex<dyn Sink>>,
        ties: Ties,
        build: Box<Build>,
    ) -> Result<(), Failure> {
        let Ties { resume, peers, deals, stopwatch } = ties;
        // Each worker takes its own handle, so that the snapshot is freed when the last has restored from it.
        let (taken, resumes) = (AtomicU64::new(0), Mutex::new(vec![resume; self.workers]));
        let (channels, guard) = channels(self.workers, peers).map_err(Failure)?;
        let work = move |worker: &mut Worker, alarm: &Alarm| {
            let stop = stopwatch.as_ref().map(|stopwatch| stopwatch.start(worker));
            let keeper =
                Keeper::new(worker, self.workers, resumes.lock().expect("no worker has panicked").pop().flatten());
            let first_sink = (worker.index() == 0).then(|| sink.clone());
            let (mut inputs, lull) = (Inputs::default(), keeper.lull());
            worker.dataflow(|scope| {
                let (mut documents, ticks) = (inputs.documents.to_stream(scope), inputs.ticks.to_stream(scope));
                if deals {
                    let mut turns = 0..;
                    documents = documents.exchange(move |_| turns.next().unwrap_or(0));
                }
                let reports = build(documents, Engine { job: &self, keeper: &keeper, ticks });
                let written = reports.per_period("output", move |period, reports| {
                    if let Some(sink) = &first_sink {
                        sink.lock().expect("only this worker locks it").receive(period, reports);
                    }
                    Vec::<()>::new()
                });
                written.probe_with(&inputs.probe);
            });
            let halted = keeper.halted();
            let collector = keeper.into_collector(worker);
            let saving = collector.map(|collector| Saving { collector, halted, sink: &*sink });
            pump(worker, inputs, saving, &*feed, &taken, &lull, alarm);
            stop.into_iter().for_each(|stop| stop(worker));
        };
        let alarm = Arc::new(Alarm::default());
        let shared = alarm.clone();
        let workers = timely::execute::execute_from(channels, guard, Default::default(), move |worker| {
            shared.guard(worker, |worker| work(worker, &shared));
        });
        let ended: Result<(), _> = workers.map_err(Failure)?.join().into_iter().collect();
        ended.map_err(|unknown| Failure(alarm.cause().map_or(unknown, String::from)))
    }
}

/// The channels of this process's workers, and what must outlive them.
fn channels(
    workers: usize,
    peers: Vec<Option<TcpStream>>,
) -> Result<(Vec<AllocatorBuilder>, Box<dyn Any + Send>), String> {
    let Some(process) = peers.iter().position(Option::is_none) else {
        return timely::CommunicationConfig::Process(workers).try_build();
    };
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(workers, hooks.refill.clone(), hooks.spill.clone());
    let (builders, guard) =
        initialize_networking_from_sockets(local, peers, process, workers, hooks).map_err(|error| error.to_string())?;
    Ok((builders.into_iter().map(AllocatorBuilder::Tcp).collect(), Box::new(guard)))
}
