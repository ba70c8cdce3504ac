//! Results that an earlier run, or another program, has written.

use std::path::Path;

use anyhow::{Context, Result};
use groundswell_dataflows::describe::{Name, Record};
use groundswell_dataflows::document::Time;
use groundswell_dataflows::key::{Key, key_of};

use super::rows::{self, Row};
use crate::input::given_entities;
use crate::output::safe;

/// The events in a file, in its order, with what the comparison to a reference list needs.
pub fn events(path: &Path) -> Result<Vec<Record>> {
    rows::read(path, &["start"], event)
}

fn time(text: &str) -> Result<Time> {
    Ok(text.parse::<jiff::Timestamp>().with_context(|| format!("`{text}` is no RFC 3339 time"))?.as_second())
}

fn event(row: &Row) -> Result<Record> {
    let (start, end) = (time(row.get(&["start"])?)?, time(row.get(&["end"])?)?);
    let periods = row.find(&["periods"]).map(serde_json::from_str::<Vec<(&str, &str)>>).transpose()?;
    let periods = periods.map_or(Ok(vec![(start, end)]), |periods| {
        periods.into_iter().map(|(from, to)| Ok((time(from)?, time(to)?))).collect::<Result<_>>()
    })?;
    let list = |name| given_entities(row.find(&[name]).unwrap_or_default());
    Ok(Record {
        headline: row.find(&["headline"]).unwrap_or_default().into(),
        detected: row.find(&["detected"]).map_or(Ok(start), time)?,
        entities: list("entities")?.into_iter().map(|it| Name { name: it.name.into(), kind: it.kind }).collect(),
        keywords: list("keywords")?.into_iter().map(|it| it.name.into()).collect(),
        periods,
        ..Record::default()
    })
}

/// Each document's id, with its event and its story if it has them.
pub fn assignments(path: &Path) -> Result<Vec<(String, [Option<Key>; 2])>> {
    rows::read(path, &["event", "story"], |row| {
        Ok((safe::from_cell(row.get(&["id"])?).into(), ["event", "story"].map(|level| row.find(&[level]).map(key_of))))
    })
}
