//! Back-pressure, which timely lacks: input waits while too much of it is inside the graph. So memory
//! follows the window, not the archive.

use std::collections::VecDeque;

use crate::periodic::Period;

/// Input goes on while the closed periods inside the graph are no more than this many, which is about
/// one for each stage that waits for other workers,
const PERIODS: usize = 8;
/// or hold fewer documents than this;
const DOCUMENTS: u64 = 6_000;
/// but never past this many of either.
const MOST_PERIODS: usize = 256;
const MOST_DOCUMENTS: u64 = 80_000;

/// One worker's view of the periods that have all their documents and are not yet through the graph.
pub struct Backlog {
    /// Each period that was once the open one, with the documents that all workers had taken by then.
    opened: VecDeque<(Period, u64)>,
    /// The worker with the event stage gives way to the others, so that it is never the reader too.
    gives_way: bool,
}

impl Backlog {
    pub fn new(gives_way: bool) -> Self {
        Self { opened: VecDeque::new(), gives_way }
    }

    /// Notes the `open` period, the documents `taken` so far, and which periods are `through`.
    pub fn update(&mut self, open: Period, taken: u64, through: impl Fn(Period) -> bool) {
        if self.opened.back().is_none_or(|&(last, _)| last < open) {
            self.opened.push_back((open, taken));
        }
        while self.opened.len() > 1 && through(self.opened[0].0) {
            self.opened.pop_front();
        }
    }

    /// Whether all closed periods are through.
    pub fn is_empty(&self) -> bool {
        self.opened.len() <= 1
    }

    /// The open period does not count, since it cannot pass until it has all its documents.
    pub fn has_room(&self) -> bool {
        let (Some(first), Some(open)) = (self.opened.front(), self.opened.back()) else { return true };
        let weight = 1 + usize::from(self.gives_way);
        let (periods, documents) = ((self.opened.len() - 1) * weight, (open.1 - first.1) * weight as u64);
        periods < MOST_PERIODS && documents < MOST_DOCUMENTS && (periods <= PERIODS || documents < DOCUMENTS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_waits_for_closed_periods_and_never_for_the_open_one() {
        let mut backlog = Backlog::new(false);
        backlog.update(1, 0, |_| false);
        backlog.update(1, 1_000_000, |_| false);
        assert!(backlog.has_room());
        backlog.update(2, 1_000_000, |_| false);
        assert!(!backlog.has_room());
        backlog.update(2, 1_000_000, |period| period < 2);
        assert!(backlog.has_room());
    }
}
