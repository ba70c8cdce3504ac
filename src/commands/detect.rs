//! `groundswell detect`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use groundswell_dataflows::chronicle::{Report, Wanted};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::run::{Feed, Job, Sink, Ties};
use groundswell_dataflows::settings::Settings;
use groundswell_dataflows::sift::Census;
use groundswell_dataflows::warm::Prior;
use indicatif::ProgressBar;
use walkdir::WalkDir;

use crate::archive::Archive;
use crate::cluster::ClusterOptions;
use crate::input::Input;
use crate::options::MethodOptions;
use crate::output::assignments::Assignments;
use crate::output::listing::Listing;
use crate::output::{progress, say, summary};
use crate::state::choices::Choices;

/// Find the events in an archive, and list them best first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  groundswell detect news.jsonl.zst\n  \
    groundswell detect posts/ --format jsonl --assignments members.tsv > events.jsonl")]
pub struct Detect {
    /// Use no knowledge of later documents, as a live run must
    #[arg(long)]
    causal: bool,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    listing: Listing,

    /// Write each document's event and story here, tab-separated
    #[arg(long, value_name = "FILE")]
    assignments: Option<PathBuf>,

    #[command(flatten)]
    method: MethodOptions,

    #[command(flatten)]
    cluster: ClusterOptions,
}

impl Detect {
    pub fn run(self) -> Result<()> {
        let began = Instant::now();
        let (mut settings, workers) = (super::settings(&self.method, &self.input)?, self.method.workers.start());
        if let Some(path) = &self.assignments {
            ensure!(!self.input.includes(path)?, "{} is an input; write the assignments elsewhere", path.display());
        }
        let mut cluster = self.cluster.join(|| self.choices(&settings), workers)?;
        let assignments =
            self.assignments.as_deref().filter(|_| cluster.process == 0).map(Assignments::create).transpose()?;
        let mut archive = Archive::read_share(&self.input, &cluster, workers, &progress::bytes("reading"))?;
        let (read, documents) = (archive.tally.summary(), archive.tally.documents);
        if !self.causal {
            settings.clock.length = self.method.period.unwrap_or_else(|| archive.period());
        }
        let sample = std::mem::take(&mut archive.sample);
        let prior = Prior::learn(if self.causal { Vec::new() } else { sample }, &settings);
        let (feed, bar) = (archive.into_feed(settings.clock), progress::documents("detecting", documents));
        let ties = Ties { peers: cluster.take_sockets(), ..Ties::default() };
        let (writes, found) = (cluster.process == 0, Found::new(assignments, bar));
        let found = found.fill(feed, &settings, prior, cluster.workers, ties)?;
        cluster.leave();
        if !writes {
            return Ok(());
        }
        self.listing.print(&found.records)?;
        say(summary::run(&read, &found.census, found.records.len(), &settings, began));
        Ok(())
    }

    /// What the processes of one run must agree on.
    fn choices(&self, settings: &Settings) -> Result<Choices> {
        let (mut choices, input) = (Choices::of(settings, &self.input)?, &self.input);
        choices.add("the command", "detect");
        choices.add("--causal", self.causal);
        choices.add("whether --period is given", self.method.period.is_some());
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
    /// Best first.
    pub records: Vec<Record>,
    pub census: Census,
    assignments: Option<Assignments>,
    bar: ProgressBar,
}

impl Found {
    fn new(assignments: Option<Assignments>, bar: ProgressBar) -> Self {
        Self { records: Vec::new(), census: Census::default(), assignments, bar }
    }

    fn fill(self, feed: Arc<dyn Feed>, settings: &Settings, prior: Prior, workers: usize, ties: Ties) -> Result<Self> {
        let wanted = Wanted { changes: false, assignments: self.assignments.is_some() };
        let job = Job { settings: Arc::new(settings.clone()), prior, wanted, workers };
        let mut found = job.run_tied(feed, self, ties)?;
        found.bar.finish_and_clear();
        found.records.sort_unstable_by(Record::by_rank);
        found.assignments.take().map(|rows| rows.finish(&found.records)).transpose()?;
        Ok(found)
    }
}

impl Sink for Found {
    fn receive(&mut self, _: u64, reports: Vec<Report>) {
        for report in reports {
            match (report, &mut self.assignments) {
                (Report::Event(_, record), _) => self.records.push(*record),
                (Report::Closed(census), _) => {
                    self.census += census;
                    self.bar.inc(census.total());
                }
                (Report::Assigned { document, event }, Some(rows)) => {
                    rows.assign(&document, event).unwrap_or_else(|error| crate::exit_with(&error));
                }
                (Report::Reassigned { from, to }, Some(rows)) => rows.reassign(from, to),
                (_, None) => {}
            }
        }
    }
}

/// Runs the graph to the end of `feed`, and writes `assignments`.
pub fn find(
    feed: Arc<dyn Feed>,
    settings: &Settings,
    prior: Prior,
    workers: usize,
    assignments: Option<Assignments>,
    bar: ProgressBar,
) -> Result<Found> {
    Found::new(assignments, bar).fill(feed, settings, prior, workers, Ties::default())
}
