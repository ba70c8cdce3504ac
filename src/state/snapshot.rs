//! The graph's state at one period, which replaces the journal before it.

use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use groundswell_dataflows::checkpoint::Snapshot;
use groundswell_dataflows::periodic::{END, Period};
use rayon::prelude::*;

use super::packing::{pack, unpack};
use super::{Store, get, set};

const PIECE_BYTES: usize = 1 << 19;
/// A snapshot is due when the journal has this many times the bytes of the last one. That bounds both the time
/// that snapshots take, as a share of the run, and the time that recovery takes.
const JOURNAL_FACTOR: u64 = 8;
const LEAST_SNAPSHOT_BYTES: u64 = 64 << 20;

impl Store {
    /// Whether the journal has grown enough to be replaced.
    pub fn wants_snapshot(&self) -> bool {
        let snapshot_bytes = self.snapshot_bytes.load(Ordering::Relaxed).max(LEAST_SNAPSHOT_BYTES);
        self.journal_bytes.load(Ordering::Relaxed) >= JOURNAL_FACTOR * snapshot_bytes
    }

    /// Notes that a snapshot has been asked for.
    pub fn expect_snapshot(&self) {
        self.journal_bytes.store(0, Ordering::Relaxed);
    }

    /// Keeps the state that the periods before `cut` have made, with changes numbered up to `sequence`.
    pub fn save(&self, cut: Period, sequence: u64, snapshot: Snapshot) -> Result<()> {
        let pieces =
            snapshot.0.iter().flat_map(|(part, bytes)| bytes.chunks(PIECE_BYTES).map(move |piece| (part, piece)));
        let pieces: Vec<_> = pieces.collect();
        self.write(true, |ledger| {
            let transaction = &ledger.transaction;
            transaction.execute("DELETE FROM snapshot", [])?;
            transaction.execute("DELETE FROM journal WHERE last_period < ?", [cut.min(END) as i64])?;
            let mut insert = transaction.prepare("INSERT INTO snapshot (part, piece) VALUES (?, ?)")?;
            self.snapshot_bytes.store(0, Ordering::Relaxed);
            // A few at a time, so that the snapshot is not in memory twice, and the next few while these are written.
            let (sender, batches) = std::sync::mpsc::sync_channel(1);
            std::thread::scope(|scope| {
                let packed = pieces
                    .chunks(4 * rayon::current_num_threads())
                    .map(|some| some.par_iter().map(|(part, piece)| (part, pack(piece))).collect::<Vec<_>>());
                scope.spawn(move || packed.map(|some| sender.send(some)).all(|sent| sent.is_ok()));
                batches.into_iter().flatten().try_for_each(|(part, piece)| {
                    let piece = piece?;
                    self.snapshot_bytes.fetch_add(piece.len() as u64, Ordering::Relaxed);
                    insert.execute((part, piece))?;
                    anyhow::Ok(())
                })
            })?;
            set(transaction, "pieces", &pieces.len())?;
            set(transaction, "sequence_at_cut", &sequence)?;
            if cut > END {
                set(transaction, "finishing", &false)?;
            }
            // After the stream's end the journal is empty, and all that enters it is new.
            set(transaction, "cut", &if cut > END { 0 } else { cut })
        })
    }

    /// The last snapshot.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.read(|connection| {
            let mut query = connection.prepare("SELECT part, piece FROM snapshot ORDER BY number")?;
            let (mut rows, mut snapshot, mut pieces) = (query.query([])?, Snapshot::default(), 0);
            while let Some(row) = rows.next()? {
                let piece = row.get_ref(1)?.as_blob()?;
                unpack(piece, snapshot.0.entry(row.get(0)?).or_default())?;
                self.snapshot_bytes.fetch_add(piece.len() as u64, Ordering::Relaxed);
                pieces += 1;
            }
            ensure!(get::<u64>(connection, "pieces")? == pieces, "a piece of the snapshot is missing");
            Ok(snapshot)
        })
    }

    /// The number of the last change before the snapshot, and of the last that is among the stored events.
    pub fn sequences(&self) -> Result<(u64, u64)> {
        self.read(|connection| Ok((get(connection, "sequence_at_cut")?, get(connection, "sequence")?)))
    }
}
