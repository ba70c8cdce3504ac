//! An archive in order of time. Rows come in any order, so they are read once into sorted blocks,
//! which spill to a temporary file, and fed to the graph by the time of their first document.

mod period;
mod sample;
mod spool;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use groundswell_dataflows::clock::Clock;
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::periodic::Period;
use groundswell_dataflows::run::Feed;
use indicatif::ProgressBar;

use self::sample::Sample;
use self::spool::{Block, Run, Spool};
use crate::input::{Input, Tally};

/// All the documents of an input.
pub struct Archive {
    spool: Spool,
    /// By the time of their first document.
    blocks: Vec<Block>,
    /// The same documents in any order of rows, by identity.
    pub sample: Vec<Document>,
    pub tally: Tally,
}

impl Archive {
    /// Reads `input` on this many `threads`.
    pub fn read(input: &Input, threads: usize, progress: &ProgressBar) -> Result<Self> {
        let spool = Spool::default();
        let mut parts: Vec<(Run, Sample)> = std::iter::repeat_with(Default::default).take(threads).collect();
        let keep = |(run, sample): &mut (Run, Sample), documents: Vec<Document>| {
            for document in documents {
                run.push(&document, &spool)?;
                sample.offer(document);
            }
            Ok(())
        };
        let tally = input.read(&mut parts, progress, keep, Ok)?;
        let (mut blocks, mut sample) = (Vec::new(), Sample::default());
        for (run, part) in parts {
            blocks.extend(run.finish(&spool)?);
            sample.merge(part);
        }
        blocks.sort_by_key(|block| block.first);
        Ok(Self { spool, blocks, sample: sample.into_documents(), tally })
    }

    /// The length of period that suits it.
    pub fn period(&self) -> Time {
        period::choose(self.sample.iter().map(|document| document.time).collect(), self.tally.documents)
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
