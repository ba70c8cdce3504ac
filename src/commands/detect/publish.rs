//! From the events that were found to the list and the report, for `detect`, `demo` and `events`.

use std::path::PathBuf;

use anyhow::Result;
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::entities::ReadingSettings;
use jiff::tz::TimeZone;

use crate::output::listing::{Format, Layout};
use crate::output::whole_file::WholeFile;
use crate::output::{count, say};
use crate::report::{self, Data, Run, Shown};
use crate::view::{Filter, View};

/// The options of output and view.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub struct Listing {
    #[command(flatten)]
    layout: Layout,

    /// Also write a page to explore the events, which needs no network
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,

    #[command(flatten)]
    view: View,
}

impl Listing {
    /// Shortens a table to `rows`, unless another length was asked for.
    pub fn shorten_table(&mut self, rows: usize) {
        if self.layout.format == Format::Table && self.report.is_none() {
            self.layout.top.get_or_insert(rows);
        }
    }

    /// Fails now, rather than after the run, if an option is wrong or the report cannot be written.
    pub fn prepare(&self, reading: &ReadingSettings, zone: &TimeZone) -> Result<Publisher<'_>> {
        let page = self.report.as_deref().map(WholeFile::prepare).transpose()?;
        Ok(Publisher { listing: self, filter: self.view.filter(reading, zone)?, page, zone: zone.clone() })
    }
}

/// A listing whose options have been checked.
pub struct Publisher<'a> {
    listing: &'a Listing,
    filter: Filter,
    page: Option<WholeFile>,
    zone: TimeZone,
}

impl Publisher<'_> {
    /// Leaves in `records` those that the view admits, best first.
    pub fn select(&mut self, records: &mut Vec<Record>) {
        let found = records.len();
        self.filter.select(records);
        if records.len() < found {
            say(format_args!("the view shows {} of {}", records.len(), count(found as u64, "event")));
        }
    }

    /// Writes the report and the list of the selected `records`.
    pub fn publish(self, records: &[Record], run: impl FnOnce() -> Run) -> Result<()> {
        // First, since a reader that closes the pipe ends the process.
        if let Some(page) = self.page {
            let mut run = run();
            (run.events, run.ranking) = (records.len(), self.filter.ranking);
            let events = Shown::ranked(records.iter().take(self.listing.layout.top.unwrap_or(report::EVENTS)));
            page.write(|out| report::write(out, Some(&Data { run, events, position: None })))?;
        }
        self.listing.layout.print(records, self.filter.ranking, &self.zone)
    }
}
