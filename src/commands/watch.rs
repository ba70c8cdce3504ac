//! `groundswell watch`.

use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use groundswell_dataflows::chronicle::{Change, Report, Wanted};
use groundswell_dataflows::document::Time;
use groundswell_dataflows::run::{Job, Sink};
use groundswell_dataflows::sift::Census;
use groundswell_dataflows::warm::Prior;
use indicatif::ProgressBar;

use crate::input::Input;
use crate::live::Arrivals;
use crate::options::{MethodOptions, span};
use crate::output::json::EventLine;
use crate::output::{count, say, stdout, summary};

/// Follow a stream, and print each change to an event as periods close
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tail -f posts.jsonl | groundswell watch")]
pub struct Watch {
    /// How long a period waits for documents that arrive out of order
    #[arg(long, value_name = "SPAN", value_parser = span, default_value = "10m")]
    lateness: Time,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    method: MethodOptions,
}

#[derive(Default)]
struct Changes {
    sequence: u64,
    events: usize,
    census: Census,
}

impl Changes {
    fn print(&mut self, reports: Vec<Report>) -> Result<()> {
        let mut out = stdout();
        for report in reports {
            match report {
                Report::Event(change, record) => {
                    self.sequence += 1;
                    self.events += usize::from(change == Change::New);
                    self.events -= usize::from(matches!(change, Change::Merged(_)));
                    EventLine::changed(&record, change, self.sequence).write(&mut out)?;
                }
                Report::Closed(census) => self.census += census,
                Report::Assigned { .. } | Report::Reassigned { .. } => {}
            }
        }
        Ok(out.flush()?)
    }
}

impl Sink for Changes {
    fn receive(&mut self, _: u64, reports: Vec<Report>) {
        self.print(reports).unwrap_or_else(|error| crate::exit_with(&error));
    }
}

impl Watch {
    pub fn run(self) -> Result<()> {
        let (began, settings) = (Instant::now(), Arc::new(self.method.settings()?));
        let (workers, prior) = (self.method.workers.start(), Prior::learn(Vec::new(), &settings));
        let arrivals = Arc::new(Arrivals::new(settings.clock, self.lateness));
        let job =
            Job { settings: settings.clone(), prior, wanted: Wanted { changes: true, assignments: false }, workers };
        let feed = arrivals.clone();
        let graph = std::thread::spawn(move || job.run(feed, Changes::default()));
        let tally = self.input.read(
            &mut [()],
            &ProgressBar::hidden(),
            |(), batch| Ok(batch),
            |batch| {
                arrivals.push(batch);
                Ok(())
            },
        );
        let late = arrivals.end();
        let changes = graph.join().expect("a panic ends the process")?;
        say(summary::run(&tally?.summary(), &changes.census, changes.events, &settings, began));
        if late > 0 {
            say(format_args!(
                "{} came late and counted in a later period; --lateness waits longer",
                count(late, "document")
            ));
        }
        Ok(())
    }
}
