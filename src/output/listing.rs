//! A ranked list of events or stories, in any format.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::Time;
use groundswell_dataflows::entities::ReadingSettings;
use groundswell_dataflows::key::{Key, KeyMap};
use jiff::tz::TimeZone;
use serde::Serialize;

use super::json::{EventLine, Id, Stamp, rounded, write_line};
use super::whole_file::WholeFile;
use super::{count, say, sheet, stdout, table};
use crate::report::{self, Data, Run, Shown};
use crate::view::{Filter, Ranking, View};

pub const TABLE_ROWS: usize = 20;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Table,
    Jsonl,
    Csv,
}

/// Events, or the stories that they make up.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Level {
    #[default]
    Event,
    /// Stories, each with its events in order of time
    Story,
}

/// What to list, and how.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub struct Listing {
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// List only the best N [default: 20 in a table, 5000 in a report, else all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[arg(long, value_enum, default_value_t)]
    level: Level,

    /// Also write a page to explore the events, which needs no network
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,

    #[command(flatten)]
    view: View,
}

/// A listing whose options have been checked.
pub struct Publisher<'a> {
    listing: &'a Listing,
    filter: Filter,
    page: Option<WholeFile>,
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
            let events = Shown::ranked(records.iter().take(self.listing.top.unwrap_or(report::EVENTS)));
            page.write(|out| report::write(out, Some(&Data { run, events, position: None })))?;
        }
        self.listing.print(records)
    }
}

/// An event with its rank, from 1.
pub type Ranked<'a> = (&'a Record, usize);

/// Related events.
pub struct Story<'a> {
    pub id: Key,
    /// Its best event, which names it.
    pub lead: &'a Record,
    /// The sum of its events' scores.
    pub score: f64,
    /// In order of time.
    pub events: Vec<Ranked<'a>>,
}

impl Story<'_> {
    pub fn start(&self) -> Time {
        self.events[0].0.start
    }

    pub fn end(&self) -> Time {
        self.events.iter().map(|(event, _)| event.end).max().unwrap_or_default()
    }

    pub fn documents(&self) -> u32 {
        self.events.iter().map(|(event, _)| event.documents).sum()
    }
}

/// The stories of ranked `records`, best first.
pub fn stories(records: &[Record]) -> Vec<Story<'_>> {
    let mut stories = KeyMap::default();
    for (record, rank) in records.iter().zip(1..) {
        let story = stories.entry(record.story).or_insert(Story {
            id: record.story,
            lead: record,
            score: 0.0,
            events: Vec::new(),
        });
        story.score += record.score;
        story.events.push((record, rank));
    }
    let mut stories: Vec<_> = stories.into_values().collect();
    stories.iter_mut().for_each(|story| story.events.sort_by_key(|(event, _)| event.start));
    stories.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
    stories
}

#[derive(Serialize)]
struct StoryLine<'a> {
    id: Id,
    rank: usize,
    score: f64,
    headline: &'a str,
    start: Stamp,
    end: Stamp,
    documents: u32,
    events: Vec<EventLine<'a>>,
}

impl<'a> StoryLine<'a> {
    fn new(story: &Story<'a>, rank: usize) -> Self {
        Self {
            id: Id(story.id),
            rank,
            score: rounded(story.score),
            headline: &story.lead.headline,
            start: Stamp(story.start()),
            end: Stamp(story.end()),
            documents: story.documents(),
            events: story.events.iter().map(|&(event, rank)| EventLine::ranked(event, rank)).collect(),
        }
    }
}

impl Listing {
    /// Shortens a table to `rows`, unless another length was asked for.
    pub fn shorten_table(&mut self, rows: usize) {
        if self.format == Format::Table && self.report.is_none() {
            self.top.get_or_insert(rows);
        }
    }

    /// Fails now, rather than after the run, if an option is wrong or the report cannot be written.
    pub fn prepare(&self, reading: &ReadingSettings, zone: &TimeZone) -> Result<Publisher<'_>> {
        let page = self.report.as_deref().map(WholeFile::prepare).transpose()?;
        Ok(Publisher { listing: self, filter: self.view.filter(reading, zone)?, page })
    }

    /// Prints `records`, which are in order of rank, to standard output.
    fn print(&self, records: &[Record]) -> Result<()> {
        let top = self.top.unwrap_or(if self.format == Format::Table { TABLE_ROWS } else { usize::MAX });
        let mut out = stdout();
        match self.level {
            Level::Event => {
                let mut events = records.iter().zip(1..).take(top);
                match self.format {
                    Format::Table => table::events(&mut out, events)?,
                    Format::Csv => sheet::events(&mut out, events)?,
                    Format::Jsonl => {
                        events.try_for_each(|(event, rank)| EventLine::ranked(event, rank).write(&mut out))?
                    }
                }
            }
            Level::Story => {
                let mut stories = stories(records);
                if self.view.rank == Ranking::Increase {
                    stories.sort_by(|a, b| self.view.rank.order(a.lead, b.lead));
                }
                let mut stories = stories.iter().zip(1..).take(top);
                match self.format {
                    Format::Table => table::stories(&mut out, stories)?,
                    Format::Csv => {
                        sheet::events(&mut out, stories.flat_map(|(story, _)| story.events.iter().copied()))?
                    }
                    Format::Jsonl => {
                        stories.try_for_each(|(story, rank)| write_line(&mut out, &StoryLine::new(story, rank)))?
                    }
                }
            }
        }
        Ok(out.flush()?)
    }
}
