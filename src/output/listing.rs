//! A ranked list of events or stories, in any format.

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::Time;
use groundswell_dataflows::key::{Key, KeyMap};
use jiff::tz::TimeZone;
use serde::Serialize;

use super::json::{EventLine, Id, Stamp, rounded, write_line};
use super::ranking::Ranking;
use super::{sheet, stdout, table};

/// The length of a table, unless `--top` says otherwise.
pub const TABLE_ROWS: usize = 20;

/// How a list is written.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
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
pub struct Layout {
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,

    /// List only the best N [default: 20 in a table, 5000 in a report, else all]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,

    /// What to list
    #[arg(long, value_enum, default_value_t)]
    level: Level,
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
fn stories(records: &[Record]) -> Vec<Story<'_>> {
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

impl Layout {
    /// Prints `records`, which are in the order of `ranking`, to standard output. A table has the days of `zone`.
    pub fn print(&self, records: &[Record], ranking: Ranking, zone: &TimeZone) -> Result<()> {
        let top = self.top.unwrap_or(if self.format == Format::Table { TABLE_ROWS } else { usize::MAX });
        let mut out = stdout();
        match self.level {
            Level::Event => {
                let mut events = records.iter().zip(1..).take(top);
                match self.format {
                    Format::Table => table::events(&mut out, events, zone)?,
                    Format::Csv => sheet::events(&mut out, events)?,
                    Format::Jsonl => {
                        events.try_for_each(|(event, rank)| EventLine::ranked(event, rank).write(&mut out))?
                    }
                }
            }
            Level::Story => {
                let mut stories = stories(records);
                if ranking == Ranking::Increase {
                    stories.sort_by(|a, b| ranking.order(a.lead, b.lead));
                }
                let mut stories = stories.iter().zip(1..).take(top);
                match self.format {
                    Format::Table => table::stories(&mut out, stories, zone)?,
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
