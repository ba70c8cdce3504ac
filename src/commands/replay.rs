//! `groundswell replay`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use groundswell_dataflows::run::Ties;

use crate::archive::Archive;
use crate::input::Input;
use crate::live::changes::Changes;
use crate::live::measures::Measures;
use crate::live::queue::Queue;
use crate::live::schedule::{self, Schedule};
use crate::live::start;
use crate::options::MethodOptions;
use crate::output::json::write_line;
use crate::output::timings::Timings;
use crate::output::whole_file::WholeFile;
use crate::output::{progress, say, summary};

/// The archive waits on disk, so that the memory of the process is that of a live run.
const ARCHIVE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// The measurements, to read
    #[default]
    Table,
    /// The changes as `watch` prints them, then the measurements as one object
    Json,
}

/// Play an archive as a live stream, on a fixed schedule, and measure how late the answers come
#[derive(clap::Args)]
pub struct Replay {
    /// Documents a second [default: as fast as they are taken]
    #[arg(long, value_name = "DOCS_PER_S", value_parser = positive)]
    rate: Option<f64>,

    /// Seconds of the stream a second
    #[arg(long, value_name = "FACTOR", value_parser = positive, conflicts_with = "rate")]
    speed: Option<f64>,

    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Write the latencies of each second here, as an HdrHistogram interval log
    #[arg(long, value_name = "FILE")]
    histogram_log: Option<PathBuf>,

    /// Show on standard error where the time went, stage by stage
    #[arg(long, hide_short_help = true)]
    timings: bool,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    method: MethodOptions,
}

fn positive(text: &str) -> Result<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.001).context("expected 0.001 or more")
}

impl Replay {
    pub fn run(self) -> Result<()> {
        let (began, settings, workers) =
            (Instant::now(), Arc::new(self.method.settings(&self.input)?), self.method.workers.start());
        let mut timings = Timings::start(self.timings);
        if let Some(path) = &self.histogram_log {
            ensure!(!self.input.includes(path)?, "{} is an input; write the log elsewhere", path.display());
        }
        let log = self.histogram_log.as_deref().map(WholeFile::prepare).transpose()?;
        let archive = Archive::read_within(ARCHIVE_BYTES, &self.input, workers, &progress::bytes("reading"))?;
        timings.end("parsing");
        let (read, queue) = (archive.tally.summary(), Arc::new(Queue::default()));

        let out: Box<dyn Write + Send> =
            if self.format == Format::Json { Box::new(io::stdout()) } else { Box::new(io::sink()) };
        let mut changes = Changes::new(settings.clock, queue.clone(), out);
        let measures = Arc::new(Mutex::new(Measures::new(log.is_some())));
        let (measuring, (written, frontiers)) = (measures.clone(), channel());
        changes.observers.push(Box::new(move |changes, counters| {
            measuring.lock().expect("a panic ends the process").take(changes, counters);
            _ = written.send(counters.frontier);
        }));
        let ties = Ties { stopwatch: timings.stopwatch.clone(), ..Ties::default() };
        let graph = start(&settings, workers, queue.clone(), changes, ties);

        let schedule = self.rate.map(Schedule::Rate).or(self.speed.map(Schedule::Speed)).unwrap_or(Schedule::Unpaced);
        let playing = Instant::now();
        // Ending every event is no part of a live run, so it must wait for the last period.
        if let Some(end) = schedule::play(archive.in_order(), schedule, settings.clock, &queue)? {
            frontiers.iter().find(|&frontier| frontier == Some(end));
        }
        let mut measures =
            std::mem::replace(&mut *measures.lock().expect("a panic ends the process"), Measures::new(false));
        let figures = measures.figures(playing.elapsed());
        queue.end();
        let counters = graph().counters;
        timings.end("graph");

        log.map(|log| log.write(|out| measures.write_log(out))).transpose()?;
        match self.format {
            Format::Table => write!(io::stdout(), "{figures}")?,
            Format::Json => write_line(&mut io::stdout(), &figures)?,
        }
        say(summary::run(&read, &counters.census, counters.events as usize, &settings, began));
        timings.report();
        Ok(())
    }
}
