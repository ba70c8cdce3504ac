//! The table of events, which holds the last record of each. It depends on nothing else in the store.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use groundswell_dataflows::chronicle::Change;
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::Time;
use groundswell_dataflows::key::Key;
use rusqlite::{Connection, params};
use serde_json::{Map, Value};

use super::{Ledger, Store, database, set};
use crate::output::json::{Id, Numbered, Stamp};

/// A busy run stores its changes this often, so that an event that changes in every period is written seldom.
const DELAY: Duration = Duration::from_secs(1);

/// Changes that have been written out and are not yet stored.
#[derive(Default)]
pub struct Pending {
    latest: BTreeMap<Key, Numbered>,
    since: Option<Instant>,
}

impl Store {
    /// Has `changes` stored with a coming commit.
    pub fn note(&self, changes: Vec<Numbered>) {
        let mut pending = self.pending.lock().expect("a panic ends the process");
        pending.since.get_or_insert_with(Instant::now);
        pending.latest.extend(changes.into_iter().map(|change| (change.record.id, change)));
    }

    /// How many events it holds, not counting the merged.
    pub fn count_events(&self) -> Result<i64> {
        self.read(|connection| {
            Ok(connection.query_row("SELECT count(*) FROM events WHERE status != 'merged'", [], |row| row.get(0))?)
        })
    }
}

impl Ledger<'_> {
    pub(super) fn store_events(&self, timely: bool) -> Result<()> {
        let changes = {
            let mut pending = self.store.pending.lock().expect("a panic ends the process");
            let due = timely || pending.since.is_some_and(|since| since.elapsed() >= DELAY);
            if due { std::mem::take(&mut *pending).latest } else { BTreeMap::new() }
        };
        let Some(last) = changes.values().map(|change| change.sequence).max() else { return Ok(()) };
        let mut replace = self.transaction.prepare_cached("REPLACE INTO events VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)")?;
        for Numbered { sequence, change, record } in changes.into_values() {
            let (status, into) = match change {
                Change::New | Change::Updated => ("active", None),
                Change::Ended => ("ended", None),
                Change::Merged(into) => ("merged", Some(Id(into).to_string())),
            };
            let [id, story] = [record.id, record.story].map(|key| Id(key).to_string());
            let [start, detected, end] =
                [record.start, record.detected, record.end].map(|time| Stamp(time).to_string());
            let (json, sequence) = (serde_json::to_string(&record)?, sequence as i64);
            let Record { score, headline, documents, observed, .. } = *record;
            replace.execute(params![
                id, story, status, into, sequence, score, headline, start, detected, end, documents, observed, json
            ])?;
        }
        if self.horizon > Time::MIN {
            self.forget_events(self.horizon)?;
        }
        set(&self.transaction, "sequence", &last)
    }
}

/// The unmerged events in `folder`, best first. A run may be writing there.
pub fn read(folder: &Path) -> Result<Vec<Record>> {
    let mut records = unmerged(&database::open_to_read(folder)?).with_context(|| database::damaged(folder))?;
    records.sort_unstable_by(Record::by_rank);
    Ok(records)
}

fn unmerged(connection: &Connection) -> Result<Vec<Record>> {
    let Value::Object(blank) = serde_json::to_value(Record::default())? else { unreachable!("it is a struct") };
    let mut query = connection.prepare("SELECT record FROM events WHERE status != 'merged'")?;
    let records = query.query_and_then([], |row| {
        // A field that is younger than the row keeps its default.
        let mut fields = blank.clone();
        fields.extend(serde_json::from_str::<Map<_, _>>(row.get_ref(0)?.as_str()?)?);
        Ok(serde_json::from_value(Value::Object(fields))?)
    });
    records?.collect()
}
