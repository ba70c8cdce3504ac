//! `groundswell detect`.

pub mod publish;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use groundswell_dataflows::chronicle::{Report, Wanted};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::feed::Feed;
use groundswell_dataflows::periodic::Period;
use groundswell_dataflows::run::{Job, Ties};
use groundswell_dataflows::settings::Settings;
use groundswell_dataflows::sift::Census;
use groundswell_dataflows::sink::Sink;
use groundswell_dataflows::warm::Prior;
use indicatif::ProgressBar;
use walkdir::WalkDir;

use self::publish::{Listing, Publisher};
use crate::archive::Archive;
use crate::cluster::ClusterOptions;
use crate::output::assignments::Assignments;
use crate::output::timings::Timings;
use crate::output::{progress, say, summary};
use crate::pass::Pass;
use crate::report::Run;
use crate::state::choices::Choices;

/// Find the events in an archive, and list them best first
#[derive(clap::Args)]
pub struct Detect {
    #[command(flatten)]
    listing: Listing,

    /// Write each document's event and story here, tab-separated
    #[arg(long, value_name = "FILE")]
    assignments: Option<PathBuf>,

    /// Show on standard error where the time went, stage by stage
    #[arg(long, hide_short_help = true)]
    timings: bool,

    #[command(flatten)]
    pass: Pass,

    #[command(flatten)]
    cluster: ClusterOptions,
}

impl Detect {
    pub fn run(self) -> Result<()> {
        let (began, mut timings) = (Instant::now(), Timings::start(self.timings));
        let (mut settings, workers) = (self.pass.settings()?, self.pass.method.workers.start());
        for (path, what) in [(&self.assignments, "assignments"), (&self.listing.report, "report")] {
            if let Some(path) = path {
                ensure!(!self.pass.input.includes(path)?, "{} is an input; write the {what} elsewhere", path.display());
            }
        }
        ensure!(
            self.assignments.is_none() || self.assignments != self.listing.report,
            "--assignments and --report name one file"
        );
        let publisher = self.listing.prepare(&settings.reading, &self.pass.input.timezone())?;
        let mut cluster = self.cluster.join(|| self.choices(&settings), workers)?;
        let assignments =
            self.assignments.as_deref().filter(|_| cluster.process == 0).map(Assignments::create).transpose()?;
        let mut archive = Archive::read_share(&self.pass.input, &cluster, workers, &progress::bytes("reading"))?;
        timings.end("parsing");
        let (read, documents, bad) = (archive.tally.summary(), archive.tally.documents, archive.tally.bad);
        let prior = self.pass.warm(&mut archive, &mut settings);
        timings.end("sample");
        let (feed, bar) = (archive.into_feed(settings.clock), progress::documents("detecting", documents));
        let ties = Ties { peers: cluster.take_sockets(), stopwatch: timings.stopwatch.clone(), ..Ties::default() };
        let (writes, found) = (cluster.process == 0, Found::new(assignments, bar));
        let found = found.fill(feed, &settings, prior, cluster.workers, ties)?;
        cluster.leave();
        timings.end("graph");
        if writes {
            found.publish(publisher, &read, bad, &settings, began)?;
            timings.end("writing");
        }
        timings.report();
        Ok(())
    }

    /// What the processes of one run must agree on.
    fn choices(&self, settings: &Settings) -> Result<Choices> {
        let (mut choices, input) = (Choices::of(settings, &self.pass.input)?, &self.pass.input);
        choices.add("the command", "detect");
        choices.add("--causal", self.pass.causal);
        choices.add("whether --period is given", self.pass.method.period.is_some());
        let fields = [&input.time_field, &input.text_field, &input.title_field, &input.id_field, &input.source_field];
        let dates = input.date_order.map(|order| order as u8);
        let reading = (fields, &input.url_field, &input.entities_field, dates, input.encoding);
        choices.add("the way to read the input", format!("{reading:?}"));
        let entries = input.files.iter().flat_map(|path| WalkDir::new(path).follow_links(true)).flatten();
        let files = entries.filter_map(|entry| entry.metadata().ok()).filter(|file| file.is_file());
        choices.add("the size of the input", format!("{} bytes", files.map(|file| file.len()).sum::<u64>()));
        Ok(choices)
    }
}

/// The outcome of a whole run.
pub struct Found {
    records: Vec<Record>,
    census: Census,
    /// The documents of each period.
    volume: Vec<(Period, u64)>,
    assignments: Option<Assignments>,
    bar: ProgressBar,
}

impl Found {
    pub fn new(assignments: Option<Assignments>, bar: ProgressBar) -> Self {
        Self { records: Vec::new(), census: Census::default(), volume: Vec::new(), assignments, bar }
    }

    /// Runs the graph to the end of `feed`.
    pub fn fill(
        self,
        feed: Arc<dyn Feed>,
        settings: &Settings,
        prior: Prior,
        workers: usize,
        ties: Ties,
    ) -> Result<Self> {
        let wanted = Wanted { assignments: self.assignments.is_some(), ..Wanted::default() };
        let job = Job { settings: Arc::new(settings.clone()), prior, wanted, workers };
        let found = job.run_tied(feed, self, ties)?;
        found.bar.finish_and_clear();
        Ok(found)
    }

    /// Writes every output, and sums up the run, which has `read` its input but for some `bad` rows.
    pub fn publish(
        mut self,
        mut publisher: Publisher,
        read: &str,
        bad: u64,
        settings: &Settings,
        began: Instant,
    ) -> Result<()> {
        let events = self.records.len();
        publisher.select(&mut self.records);
        self.assignments.map(|rows| rows.finish(&self.records)).transpose()?;
        publisher.publish(&self.records, || {
            let volume = self.volume.iter().map(|&(period, documents)| (settings.clock.start_of(period), documents));
            Run::new(settings, &self.census, &[(bad, "unreadable rows")], volume.collect(), began)
        })?;
        say(summary::run(read, &self.census, events, settings, began));
        Ok(())
    }
}

impl Sink for Found {
    fn receive(&mut self, period: Period, reports: Vec<Report>) {
        for report in reports {
            match (report, &mut self.assignments) {
                (Report::Event(_, record), _) => self.records.push(*record),
                (Report::Closed(census), _) => {
                    self.census += census;
                    self.volume.push((period, census.total()));
                    self.bar.inc(census.total());
                }
                (Report::Assigned { document, event }, Some(rows)) => {
                    rows.assign(&document, event).unwrap_or_else(|error| crate::exit_with(&error));
                }
                (Report::Reassigned { from, to }, Some(rows)) => rows.reassign(from, to),
                _ => {}
            }
        }
    }
}
