//! The time of a row.

use anyhow::{Result, bail};
use groundswell_dataflows::document::Time;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Builder, Cell, Field, Role, shortened};
use crate::input::batch::Note;
use crate::input::dates::{self, Reading};

impl Builder<'_> {
    fn read_time(&self, field: usize, value: &str) -> Result<Reading, &'static str> {
        let zone = if self.fields[field].meaning.utc { &TimeZone::UTC } else { &self.zone };
        dates::read(value, self.input.date_order, zone)
    }

    /// The time and its cell. A field that is empty or unreadable gives way to its equals, never to a weak one.
    pub(super) fn time(&self, cells: &[Cell], best: Option<usize>) -> Result<(Reading, usize)> {
        let Some(best) = best else { return self.guess_time(cells) };
        let (field, value) = &cells[best];
        let first = self.read_time(*field, value);
        if let Ok(reading) = first
            && value.bytes().any(|byte| byte == b':')
            && !value.ends_with("00:00:00")
        {
            return Ok((reading, best));
        }
        let tier = |field: &Field| (field.meaning.role, field.meaning.weak, field.meaning.depth);
        let equals = || (0..cells.len()).filter(|&at| tier(&self.fields[cells[at].0]) == tier(&self.fields[*field]));
        let other = || {
            let readable = equals().filter_map(|at| Some((self.read_time(cells[at].0, &cells[at].1).ok()?, at)));
            readable.min_by_key(|&(_, at)| self.fields[cells[at].0].order())
        };
        let Some((reading, at)) = first.ok().map(|reading| (reading, best)).or_else(other) else {
            let (name, cause) = (&self.fields[*field].name, first.err().unwrap_or_default());
            match value.trim() {
                "" if self.input.time_field.is_none() => bail!("the time `{name}` is empty"),
                value => bail!("the time `{name}`, {:?}, {cause}", shortened(value)),
            }
        };
        // The time of day may have a field of its own.
        let is_clock = |&other: &usize| {
            other != at && self.fields[cells[other].0].meaning.clock && dates::is_clock(&cells[other].1)
        };
        let day = cells[at].1.trim_end_matches("00:00:00").trim_end_matches('T');
        let joined = (0..cells.len()).find(is_clock).map(|clock| format!("{day} {}", cells[clock].1));
        Ok((joined.and_then(|joined| self.read_time(cells[at].0, &joined).ok()).unwrap_or(reading), at))
    }

    fn guess_time(&self, cells: &[Cell]) -> Result<(Reading, usize)> {
        let mut dates = self.unknown(cells, Role::Time).filter(|(_, value)| dates::is_date(value));
        match (dates.next(), dates.next()) {
            (Some((at, _)), None) => self.time(cells, Some(at)),
            _ => Err(self.missing(cells, Role::Time)),
        }
    }

    /// Keeps what a date shows of the order of day and month, and gives its time with the day first.
    pub(super) fn note_time(&mut self, reading: Reading, (field, value): &Cell) -> Time {
        let (field, line, evidence) = (&mut self.fields[*field], self.line, &mut self.findings.dates);
        field.served |= 1 << Role::Time as u8;
        let note = |more: &str| Note { line, text: format!("`{}` {value:?}{more}", field.name) };
        match reading {
            Reading::Certain(time) => time,
            Reading::DayFirst(time) => {
                evidence.day_first.get_or_insert_with(|| note(""));
                time
            }
            Reading::MonthFirst(time) => {
                evidence.month_first.get_or_insert_with(|| note(""));
                time
            }
            Reading::Either { day_first, month_first } => {
                let day = |time| {
                    let time = self.zone.to_datetime(Timestamp::from_second(time).unwrap_or_default());
                    time.strftime("%-d %B %Y").to_string()
                };
                let both = || note(&format!(" could be {} or {}", day(day_first), day(month_first)));
                evidence.either.get_or_insert_with(both);
                self.draft.month_first.push((self.draft.documents.len(), month_first));
                day_first
            }
        }
    }
}
