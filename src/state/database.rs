//! Opens the database, or refuses it before anything is written.

use std::cmp::Ordering;
use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags};

/// The version of the tables and of the layout of the snapshot and the journal.
const FORMAT: i32 = 1;
const APPLICATION: i32 = i32::from_be_bytes(*b"GSWL");
const FILE: &str = "state.sqlite";

pub fn damaged(folder: &Path) -> String {
    format!("{} is damaged or is no state database; restore a backup, or use a new folder", folder.join(FILE).display())
}

/// The database and the lock on its folder. A new one has the tables and whatever `prepare` adds.
pub fn open_to_write(folder: &Path, prepare: impl FnOnce(&Connection) -> Result<()>) -> Result<(Connection, File)> {
    let unusable = || format!("cannot use {} as a state folder", folder.display());
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock"))).with_context(unusable)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("{} is in use by another `groundswell watch`; stop that, or use another folder", folder.display())
        }
        locked => locked.with_context(unusable)?,
    }
    if !folder.join(FILE).exists() {
        create(folder, prepare).with_context(unusable)?;
    }
    let connection = open(folder, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let verdict: String =
        connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)).with_context(|| damaged(folder))?;
    ensure!(verdict == "ok", "{}: {verdict}", damaged(folder));
    connection
        .execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 33554432;")
        .with_context(unusable)?;
    Ok((connection, lock))
}

/// The database, which a run may be writing.
pub fn open_to_read(folder: &Path) -> Result<Connection> {
    ensure!(folder.join(FILE).is_file(), "{} holds no state; `groundswell watch --state` makes it", folder.display());
    open(folder, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

/// It appears whole, so that a file without tables is always a damaged one.
fn create(folder: &Path, prepare: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
    let draft = folder.join("draft");
    File::create(&draft)?;
    let connection = Connection::open(&draft)?;
    connection.execute_batch(&format!(
        "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
         PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}; {}",
        include_str!("schema.sql")
    ))?;
    prepare(&connection)?;
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    connection.close().map_err(|(_, error)| error)?;
    File::options().write(true).open(&draft)?.sync_all()?;
    // SQLite syncs the folder when it first makes its log there.
    Ok(fs::rename(draft, folder.join(FILE))?)
}

fn open(folder: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(folder.join(FILE), flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .with_context(|| format!("cannot open {}", folder.join(FILE).display()))?;
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let (application, format) =
        pragma("application_id").and_then(|id| Ok((id, pragma("user_version")?))).with_context(|| damaged(folder))?;
    match (application, format.cmp(&FORMAT)) {
        (APPLICATION, Ordering::Equal) => Ok(connection),
        (APPLICATION, Ordering::Greater) => bail!(
            "{} has format {format}, from a newer Groundswell than this one, which reads format {FORMAT}; upgrade",
            folder.display()
        ),
        _ => bail!(damaged(folder)),
    }
}
