//! The graph's input.

use std::sync::Mutex;
use std::thread::Thread;

use crate::document::Document;
use crate::periodic::Period;
use crate::settings::Settings;

/// Where documents come from. All workers share it, and whichever is free takes the next batch.
pub trait Feed: Send + Sync + 'static {
    /// The earliest period of any document not yet taken, or `None` when there will be no more.
    /// It never goes back.
    fn floor(&self) -> Option<Period>;

    /// Some documents, each with its period. Empty if none are ready.
    fn take(&self) -> Vec<(Period, Document)>;

    /// Whether its documents may as well wait until the closed periods are through, which those then are sooner.
    fn can_wait(&self) -> bool {
        false
    }

    /// A feed that can be empty before its end must unpark `worker` whenever it has news.
    fn wake(&self, _worker: Thread) {}

    /// Takes the next cue, if its period is not after `floor`. A cue must be there before the floor passes it.
    fn cue(&self, _floor: Period) -> Option<(Period, Cue)> {
        None
    }
}

/// What a live feed asks for at a period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Examine this period even if it has no documents.
    Tick,
    /// Save the state that all earlier periods have made.
    Save,
    /// Save it, and report nothing more.
    Halt,
}

/// A feed of documents that are all in memory.
pub struct Documents(Mutex<Vec<(Period, Document)>>);

impl Documents {
    const BATCH: usize = 256;

    /// Takes `documents` in any order.
    pub fn new(documents: impl IntoIterator<Item = Document>, settings: &Settings) -> Self {
        let mut dated: Vec<_> =
            documents.into_iter().map(|document| (settings.clock.period_of(document.time), document)).collect();
        dated.sort_by_key(|&(period, _)| std::cmp::Reverse(period));
        Self(Mutex::new(dated))
    }
}

impl Feed for Documents {
    fn floor(&self) -> Option<Period> {
        self.0.lock().expect("no worker has panicked").last().map(|&(period, _)| period)
    }

    fn take(&self) -> Vec<(Period, Document)> {
        let mut left = self.0.lock().expect("no worker has panicked");
        let rest = left.len().saturating_sub(Self::BATCH);
        left.split_off(rest)
    }
}
