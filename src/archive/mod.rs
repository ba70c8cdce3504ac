//! An archive in order of time. Rows come in any order, so they are first read into sorted blocks, which are fed to
//! the graph by the time of their first document. Parts of plain files that are nearly in order are such blocks as
//! they stand; all else is kept in memory, or spills to a temporary file.

mod marks;
mod period;
mod spool;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use groundswell_dataflows::clock::Clock;
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::feed::Feed;
use groundswell_dataflows::periodic::Period;
use groundswell_dataflows::sample::Sample;
use indicatif::ProgressBar;
use rayon::prelude::*;

use self::marks::Mark;
use self::spool::{Block, Run, Spool};
use crate::cluster::Cluster;
use crate::input::{Bookmark, Input, Tally};

/// Blocks past this many bytes go to a temporary file.
const MEMORY_BYTES: usize = 128 << 20;
/// The first this many bytes of an archive never stay in their files: smaller blocks share out better.
const COPIED_BYTES: usize = 16 << 20;

/// What one thread has read.
type Part = (Run, Vec<Mark>, Sample<Document>);

/// All the documents of an input.
pub struct Archive {
    spool: Spool,
    /// By the time of their first document.
    blocks: Vec<Block>,
    /// The same documents in any order of rows.
    pub sample: Sample<Document>,
    pub tally: Tally,
}

impl Archive {
    /// Reads `input` on this many `threads`.
    pub fn read(input: &Input, threads: usize, progress: &ProgressBar) -> Result<Self> {
        Self::read_within(MEMORY_BYTES, input, threads, progress)
    }

    /// Reads this process's share of `input`. The sample and the counts of rows are those of the whole.
    pub fn read_share(input: &Input, cluster: &Cluster, threads: usize, progress: &ProgressBar) -> Result<Self> {
        if cluster.size() == 1 {
            return Self::read(input, threads, progress);
        }
        let share = Some((cluster.process, cluster.size()));
        let mut archive = match (input.has_stream(), cluster.process) {
            (false, _) => Self::read(&Input { share, ..input.clone() }, threads, progress)?,
            (true, 0) => Self::read(input, threads, progress)?,
            (true, _) => Self::read(&Input { files: Vec::new(), ..input.clone() }, threads, progress)?,
        };
        for (other, documents, bad) in
            cluster.swap::<(_, u64, u64)>(&(&archive.sample, archive.tally.documents, archive.tally.bad))?
        {
            archive.sample.merge(other);
            archive.tally.documents += documents;
            archive.tally.bad += bad;
        }
        Ok(archive)
    }

    /// Reads `input`, and keeps no more than `memory_bytes` of it in memory.
    pub fn read_within(memory_bytes: usize, input: &Input, threads: usize, progress: &ProgressBar) -> Result<Self> {
        let (spool, markable) = (Spool::new(input.clone(), memory_bytes), AtomicUsize::new(0));
        let copied = COPIED_BYTES.min(memory_bytes);
        let mut parts: Vec<Part> = (0..threads).map(|_| (Run::default(), Vec::new(), Sample::of_text())).collect();
        let keep = |(run, marks, sample): &mut Part, documents: Vec<_>, bookmark: Option<Bookmark>| {
            let bookmark = bookmark.filter(|it| markable.fetch_add(it.bytes(), Ordering::Relaxed) >= copied);
            match bookmark.and_then(|bookmark| Mark::new(bookmark, &documents)) {
                Some(mark) => marks.push(mark),
                None => documents.iter().try_for_each(|document| run.push(document, &spool))?,
            }
            documents.into_iter().for_each(|document| sample.offer_text(document));
            Ok(())
        };
        let tally = input.read_marked(&mut parts, progress, keep, Ok)?;
        let (staying, crowding) =
            marks::divide(parts.iter_mut().flat_map(|part| std::mem::take(&mut part.1)).collect());
        let shares = crowding.par_chunks(crowding.len().div_ceil(threads).max(1));
        parts.par_iter_mut().zip(shares).try_for_each(|((run, ..), marks)| {
            marks.iter().try_for_each(|mark| mark.bookmark.read(input)?.iter().try_for_each(|it| run.push(it, &spool)))
        })?;
        let (mut blocks, mut sample) = (Vec::from_iter(staying.into_iter().map(Block::from)), Sample::of_text());
        for (run, _, part) in parts {
            blocks.extend(run.finish(&spool)?);
            sample.merge(part);
        }
        blocks.sort_by_key(|block| block.first);
        Ok(Self { spool, blocks, sample, tally })
    }

    /// The length of period that suits it.
    pub fn period(&mut self) -> Time {
        period::choose(self.sample.documents().map(|document| document.time).collect(), self.tally.documents)
    }

    /// Its documents one by one, in order of time.
    pub fn in_order(self) -> impl Iterator<Item = Result<Document>> {
        let (spool, mut blocks) = (self.spool, self.blocks.into_iter().enumerate().peekable());
        // The rest of each block that has begun, by the time of its next document.
        let mut begun = BTreeMap::<(Time, usize), std::vec::IntoIter<Document>>::new();
        std::iter::from_fn(move || {
            let earliest = begun.first_key_value().map_or(Time::MAX, |(&(time, _), _)| time);
            let (number, mut rest) = match blocks.next_if(|(_, block)| block.first < earliest) {
                Some((number, block)) => match spool.take(&block) {
                    Ok(documents) => (number, documents.into_iter()),
                    Err(error) => return Some(Err(error)),
                },
                None => begun.pop_first().map(|((_, number), rest)| (number, rest))?,
            };
            let document = rest.next();
            if let Some(next) = rest.as_slice().first() {
                begun.insert((next.time, number), rest);
            }
            document.map(Ok)
        })
    }

    /// Its documents for the graph.
    pub fn into_feed(self, clock: Clock) -> Arc<dyn Feed> {
        Arc::new(Replay { spool: self.spool, blocks: self.blocks, clock, next: AtomicUsize::new(0) })
    }
}

struct Replay {
    spool: Spool,
    blocks: Vec<Block>,
    clock: Clock,
    next: AtomicUsize,
}

impl Feed for Replay {
    fn floor(&self) -> Option<Period> {
        self.blocks.get(self.next.load(Ordering::SeqCst)).map(|block| self.clock.period_of(block.first))
    }

    fn take(&self) -> Vec<(Period, Document)> {
        let Some(block) = self.blocks.get(self.next.fetch_add(1, Ordering::SeqCst)) else { return Vec::new() };
        let documents = self.spool.take(block).unwrap_or_else(|error| crate::exit_with(&error));
        documents.into_iter().map(|document| (self.clock.period_of(document.time), document)).collect()
    }
}
