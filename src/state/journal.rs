//! What has arrived: the steps since the snapshot, the identity of every document, and the sources' positions.

use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use groundswell_dataflows::clock::HOUR;
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::periodic::Period;
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;

use super::packing::{pack, unpack};
use super::{Ledger, Store, get, look_up, set};
use crate::gate::{Standing, Step};
use crate::output::json::Stamp;

/// Rows this small are encoded, packed and stored within the cache, in memory that is used again.
const ROW_DOCUMENTS: usize = 256;

/// Whether a document is still to be counted.
pub enum Novelty {
    New,
    Repeated,
    /// It is from before the time that the store retains, so nothing tells whether it was counted.
    Expired,
}

impl Ledger<'_> {
    /// Remembers a document.
    pub fn see(&self, document: &Document) -> Result<Novelty> {
        if document.time < self.horizon {
            return Ok(Novelty::Expired);
        }
        let mut insert = self.transaction.prepare_cached("INSERT OR IGNORE INTO seen VALUES (?, ?)")?;
        Ok(if insert.execute((document.time, document.identity() as i64))? == 1 {
            Novelty::New
        } else {
            Novelty::Repeated
        })
    }

    pub fn set_position(&self, source: &str, position: &serde_json::Value) -> Result<()> {
        self.transaction
            .prepare_cached("REPLACE INTO positions VALUES (?, ?)")?
            .execute((source, position.to_string()))?;
        Ok(())
    }

    /// Adds a step to the journal, with the `standing` that it leaves. The `last` one is followed by the stream's end.
    pub fn record(&self, step: &Step, standing: &Standing, last: bool) -> Result<()> {
        let mut insert = self.transaction.prepare_cached("INSERT INTO journal (last_period, step) VALUES (?, ?)")?;
        let (mut rest, mut bytes) = (&step.documents[..], Vec::new());
        loop {
            // Each row is a step of its own, which leaves open the periods of those that follow.
            let (documents, after) = rest.split_at(if step.tick { rest.len() } else { rest.len().min(ROW_DOCUMENTS) });
            let open = after.iter().map(|&(period, _)| period).fold(step.open, Period::min);
            let last_period = documents.iter().map(|&(period, _)| period).fold(open, Period::max);
            bytes.clear();
            let packed = pack(postcard::to_io(&Step { documents, open, tick: step.tick }, &mut bytes)?)?;
            self.store.journal_bytes.fetch_add(packed.len() as u64, Ordering::Relaxed);
            insert.execute((last_period as i64, packed))?;
            rest = after;
            if rest.is_empty() {
                break;
            }
        }
        if last {
            set(&self.transaction, "finishing", &true)?;
        }
        set(&self.transaction, "standing", standing)
    }

    /// Deletes the identities, and the events that are over, from before the hour of `time`.
    pub fn forget_before(&self, time: Time) -> Result<()> {
        let horizon = time - time.rem_euclid(HOUR);
        if horizon > self.horizon {
            self.transaction.execute("DELETE FROM seen WHERE time < ?", [horizon])?;
            set(&self.transaction, "horizon", &horizon)?;
            self.forget_events(horizon)?;
        }
        Ok(())
    }

    pub(super) fn forget_events(&self, horizon: Time) -> Result<()> {
        let old = "DELETE FROM events WHERE ended < ? AND status != 'active'";
        self.transaction.execute(old, [Stamp(horizon).to_string()])?;
        Ok(())
    }
}

impl Store {
    /// Where the source of this `name` is to go on.
    pub fn position<P: DeserializeOwned>(&self, name: &str) -> Result<Option<P>> {
        self.read(|connection| look_up(connection, "SELECT position FROM positions WHERE source = ?", name))
    }

    /// Where the stream stood after the journal's last step.
    pub fn standing(&self) -> Result<Standing> {
        self.read(|connection| get(connection, "standing"))
    }

    /// Whether the last run was cut short while it ended the stream.
    pub fn is_finishing(&self) -> Result<bool> {
        self.read(|connection| get(connection, "finishing"))
    }

    /// Calls `take` with each step of the journal, less what the snapshot already holds.
    pub fn for_each_step(&self, mut take: impl FnMut(Step)) -> Result<()> {
        let (cut, mut after): (Period, i64) = (self.read(|connection| get(connection, "cut"))?, 0);
        // One at a time, since the graph needs the store while it takes them.
        while let Some(mut step) = self.read(|connection| self.next_step(connection, &mut after))? {
            step.documents.retain(|&(period, _)| period >= cut);
            step.tick &= step.open > cut;
            take(step);
        }
        Ok(())
    }

    fn next_step(&self, connection: &Connection, after: &mut i64) -> Result<Option<Step>> {
        let query = "SELECT number, step FROM journal WHERE number > ? ORDER BY number LIMIT 1";
        let row = connection.prepare_cached(query)?.query_row([*after], |row| row.try_into()).optional()?;
        let Some((number, packed)): Option<(i64, Vec<u8>)> = row else { return Ok(None) };
        self.journal_bytes.fetch_add(packed.len() as u64, Ordering::Relaxed);
        *after = number;
        let mut bytes = Vec::new();
        unpack(&packed, &mut bytes)?;
        let (step, rest): (Step, _) = postcard::take_from_bytes(&bytes)?;
        ensure!(rest.is_empty(), "a step of the journal has another layout");
        Ok(Some(step))
    }
}
