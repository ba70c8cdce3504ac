//! One pass of the graph over an archive, for the commands that ask about its result.

use std::sync::Arc;

use anyhow::Result;
use groundswell_dataflows::chronicle::{Change, Placed, Report, Wanted};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::feed::Feed;
use groundswell_dataflows::key::{Key, KeyMap};
use groundswell_dataflows::periodic::Period;
use groundswell_dataflows::run::Job;
use groundswell_dataflows::settings::Settings;
use groundswell_dataflows::sift::Census;
use groundswell_dataflows::sink::Sink;
use groundswell_dataflows::warm::Prior;

use crate::archive::Archive;
use crate::input::Input;
use crate::options::MethodOptions;
use crate::output::{progress, say};

/// The options that decide what an archive's events are.
#[derive(clap::Args)]
pub struct Pass {
    /// Use no knowledge of later documents, as a live run must
    #[arg(long, help_heading = "Method")]
    pub causal: bool,

    #[command(flatten)]
    pub input: Input,

    #[command(flatten)]
    pub method: MethodOptions,
}

impl Pass {
    /// The settings, but for the period that the archive will choose.
    pub fn settings(&self) -> Result<Settings> {
        self.method.settings(&self.input)
    }

    /// Learns from the archive's sample and, unless a period is given, chooses one. A causal run does neither.
    pub fn warm(&self, archive: &mut Archive, settings: &mut Settings) -> Prior {
        if !self.causal {
            settings.clock.length = self.method.period.unwrap_or_else(|| archive.period());
        }
        let sample = archive.sample.take().into_documents();
        Prior::learn(if self.causal { Vec::new() } else { sample }, settings)
    }

    /// Reads the archive.
    pub fn begin(&self, mut settings: Settings, wanted: Wanted) -> Result<(Job, Arc<dyn Feed>)> {
        let workers = self.method.workers.start();
        let mut archive = Archive::read(&self.input, workers, &progress::bytes("reading"))?;
        say(archive.tally.summary());
        let prior = self.warm(&mut archive, &mut settings);
        let feed = archive.into_feed(settings.clock);
        Ok((Job { settings: Arc::new(settings), prior, wanted, workers }, feed))
    }
}

/// All that a run has reported, apart from its documents.
#[derive(Default)]
pub struct Outcome {
    pub records: Vec<Record>,
    pub periods: Vec<(Period, Census)>,
    /// Documents by their ids, each with its group when it was assigned.
    pub assigned: Vec<(String, Key)>,
    /// Each event's documents by their numbers, also those that belong first to another.
    pub members: KeyMap<Vec<u64>>,
    /// Events as they stood when they were merged into others.
    pub absorbed: Vec<Record>,
    merged: KeyMap<Key>,
}

impl Outcome {
    /// The group that `group` has become part of in the end.
    pub fn home(&self, mut group: Key) -> Key {
        while let Some(&into) = self.merged.get(&group) {
            group = into;
        }
        group
    }

    fn take(&mut self, period: Period, report: Report) -> Option<Placed> {
        match report {
            Report::Event(Change::Merged(_), record) => self.absorbed.push(*record),
            Report::Event(_, record) => self.records.push(*record),
            Report::Closed(census) => self.periods.push((period, census)),
            Report::Assigned { document, event } => self.assigned.push((document.into(), event)),
            Report::Reassigned { from, to } => _ = self.merged.insert(from, to),
            Report::Members { event, documents } => _ = self.members.insert(event, documents),
            Report::Placed(placed) => return Some(placed),
        }
        None
    }
}

impl Sink for Outcome {
    fn receive(&mut self, period: Period, reports: Vec<Report>) {
        reports.into_iter().for_each(|report| _ = self.take(period, report));
    }
}

/// What sees every document that passed the filters, in order of time.
pub trait Witness: Send + 'static {
    fn see(&mut self, placed: Placed) -> Result<()>;
}

struct Watched<W>(Outcome, W);

impl<W: Witness> Sink for Watched<W> {
    fn receive(&mut self, period: Period, reports: Vec<Report>) {
        let mut documents = reports.into_iter().filter_map(|report| self.0.take(period, report));
        documents.try_for_each(|placed| self.1.see(placed)).unwrap_or_else(|error| crate::exit_with(&error));
    }
}

/// Runs `job` before a `witness`.
pub fn witness<W: Witness>(mut job: Job, feed: Arc<dyn Feed>, witness: W) -> Result<(Outcome, W)> {
    job.wanted.documents = true;
    let Watched(outcome, witness) = job.run(feed, Watched(Outcome::default(), witness))?;
    Ok((outcome, witness))
}
