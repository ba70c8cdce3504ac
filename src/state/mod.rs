//! The folder of `--state`: one SQLite database with the events, a snapshot of the graph, and a journal of all
//! that has arrived since. Every change to it is one transaction. `schema.sql` has the tables.

pub mod choices;
mod database;
pub mod events;
mod journal;
mod packing;
mod snapshot;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result, ensure};
use groundswell_dataflows::document::Time;
use rusqlite::{Connection, OptionalExtension, Transaction};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::choices::Choices;
use self::events::Pending;
pub use self::journal::Novelty;

/// A state folder that this process alone may write.
pub struct Store {
    folder: PathBuf,
    connection: Mutex<Connection>,
    pending: Mutex<Pending>,
    /// The bytes of the last snapshot, and of the journal since one was last asked for.
    snapshot_bytes: AtomicU64,
    journal_bytes: AtomicU64,
    _lock: File,
}

/// A transaction on the store.
pub struct Ledger<'a> {
    store: &'a Store,
    transaction: Transaction<'a>,
    /// Documents from before this time are no longer known.
    horizon: Time,
}

impl Store {
    /// Opens or creates the store in `folder`, which must have been made with the same `choices`.
    pub fn open(folder: &Path, choices: &Choices) -> Result<Self> {
        let (connection, lock) = database::open_to_write(folder, |fresh| set(fresh, "options", choices))?;
        let (pending, snapshot_bytes, journal_bytes) = Default::default();
        let connection = Mutex::new(connection);
        let store = Self { folder: folder.into(), connection, pending, snapshot_bytes, journal_bytes, _lock: lock };
        let differences = store.read(|connection| get::<Choices>(connection, "options"))?.differences(choices);
        ensure!(
            differences.is_empty(),
            "{} was made with other options: {differences}\nGive the same ones, or use a new folder.",
            folder.display()
        );
        Ok(store)
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().expect("a panic ends the process")
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        read(&self.connection()).with_context(|| database::damaged(&self.folder))
    }

    /// Commits what `write` does, with the events that have changed if that is `timely` or overdue.
    pub fn write<T>(&self, timely: bool, write: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let mut connection = self.connection();
        let commit = || -> Result<T> {
            let transaction = connection.transaction()?;
            let horizon = get::<Option<Time>>(&transaction, "horizon")?.unwrap_or(Time::MIN);
            let ledger = Ledger { store: self, transaction, horizon };
            ledger.store_events(timely)?;
            let result = write(&ledger)?;
            ledger.transaction.commit()?;
            Ok(result)
        };
        commit().with_context(|| {
            let folder = self.folder.display();
            format!("cannot write to {folder} (is the disk full?); a new run will go on from what was saved")
        })
    }
}

/// A value of the table `meta`, or its default.
fn get<T: DeserializeOwned + Default>(connection: &Connection, name: &str) -> Result<T> {
    Ok(look_up(connection, "SELECT value FROM meta WHERE name = ?", name)?.unwrap_or_default())
}

fn set(connection: &Connection, name: &str, value: &impl Serialize) -> Result<()> {
    connection.prepare_cached("REPLACE INTO meta VALUES (?, ?)")?.execute((name, serde_json::to_string(value)?))?;
    Ok(())
}

fn look_up<T: DeserializeOwned>(connection: &Connection, query: &str, key: &str) -> Result<Option<T>> {
    let text: Option<String> = connection.prepare_cached(query)?.query_row([key], |row| row.get(0)).optional()?;
    text.map(|text| serde_json::from_str(&text).with_context(|| format!("cannot read `{key}`"))).transpose()
}
