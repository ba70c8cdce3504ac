//! Events and stories as a table to read.

use std::io::{self, Write};

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, presets};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::Time;
use jiff::tz::TimeZone;

use super::json::Stamp;
use super::listing::{Ranked, Story};
use super::safe;

/// The width when the output is no terminal.
const WIDTH: u16 = 160;
const NAMES: usize = 3;
/// A long story shows its best events only.
const STORY_EVENTS: usize = 8;

/// One row for each event.
pub fn events<'a>(out: impl Write, events: impl Iterator<Item = Ranked<'a>>, zone: &TimeZone) -> io::Result<()> {
    print(out, events.map(|(event, rank)| row(rank.to_string(), event, "", zone)))
}

/// A row for each story, and below it one for each of its events.
pub fn stories<'a>(
    out: impl Write,
    stories: impl Iterator<Item = (&'a Story<'a>, usize)>,
    zone: &TimeZone,
) -> io::Result<()> {
    let rows = stories.flat_map(|(story, rank)| {
        let mut rows = vec![row(rank.to_string(), story.lead, "", zone)];
        if story.events.len() > 1 {
            rows[0][1] = day(story.start(), zone);
            rows[0][2] = story.documents().to_string();
            rows[0][3] += &format!(" ({} events, to {})", story.events.len(), day(story.end(), zone));
            let mut ranks: Vec<_> = story.events.iter().map(|&(_, rank)| rank).collect();
            ranks.sort_unstable();
            let shown = story.events.iter().filter(|(_, rank)| ranks.get(STORY_EVENTS).is_none_or(|cut| rank < cut));
            rows.extend(shown.map(|(event, _)| row(String::new(), event, "- ", zone)));
        }
        rows
    });
    print(out, rows)
}

fn day(time: Time, zone: &TimeZone) -> String {
    zone.to_datetime(Stamp(time).timestamp()).date().to_string()
}

fn row(rank: String, event: &Record, indent: &str, zone: &TimeZone) -> [String; 5] {
    let names: Vec<&str> = event.entities.iter().map(|entity| &*entity.name).take(NAMES).collect();
    let about =
        if names.is_empty() { event.keywords[..event.keywords.len().min(NAMES)].join(", ") } else { names.join(", ") };
    let headline = format!("{indent}{}", safe::line(&event.headline));
    [rank, day(event.peak, zone), event.documents.to_string(), headline, safe::line(&about).into()]
}

fn print(mut out: impl Write, rows: impl Iterator<Item = [String; 5]>) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table
        .set_width(table.width().unwrap_or(WIDTH))
        .set_header(["#", "when", "docs", "what happened", "who and where"])
        .add_rows(rows);
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if at < 3 {
            column.set_constraint(ColumnConstraint::ContentWidth);
            column.set_cell_alignment(if at == 1 { CellAlignment::Left } else { CellAlignment::Right });
        }
    }
    if table.is_empty() { Ok(()) } else { writeln!(out, "{}", table.trim_fmt()) }
}
