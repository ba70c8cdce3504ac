//! An event's documents over time, in bounded space: an event that never ends would otherwise make every change to it
//! longer than the last.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::window::{Member, Moment};
use crate::document::Time;
use crate::periodic::Period;

/// Past this many bins, the earlier ones are joined until half as many are left.
const MOST_BINS: usize = 256;
/// The latest bins, which are never joined.
const RECENT_BINS: usize = 32;

/// An event's documents in one period or, long ago, in several.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bin {
    /// The stream as its first period began and as its last closed.
    pub moment: Moment,
    /// Its first period.
    pub since: Period,
    /// The period with the most documents, and how many.
    pub busiest: (Period, u32),
    /// The time of its earliest document.
    pub first: Time,
    /// The time of its latest.
    pub last: Time,
    /// Its documents, copies included.
    pub documents: u32,
    /// Its independent reports.
    pub observed: u32,
}

impl Bin {
    pub(super) fn of(member: &Member, observed: bool) -> Self {
        let (moment, since, time) = (member.moment, member.moment.closed.period, member.document.time);
        Self { moment, since, busiest: (since, 1), first: time, last: time, documents: 1, observed: observed.into() }
    }

    /// Its last period.
    pub fn until(&self) -> Period {
        self.moment.closed.period
    }

    fn join(self, other: Self) -> Self {
        let began = if self.since <= other.since { self.moment.began } else { other.moment.began };
        let closed = if self.until() >= other.until() { self.moment.closed } else { other.moment.closed };
        let busiest = match (self.busiest, other.busiest) {
            ((period, mine), (same, theirs)) if period == same => (period, mine + theirs),
            (mine, theirs) => std::cmp::max_by_key(mine, theirs, |&(period, documents)| (documents, !period)),
        };
        Self {
            moment: Moment { began, closed },
            since: self.since.min(other.since),
            busiest,
            first: self.first.min(other.first),
            last: self.last.max(other.last),
            documents: self.documents + other.documents,
            observed: self.observed + other.observed,
        }
    }
}

/// Bins in order of time, none overlapping another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile(SmallVec<[Bin; 1]>);

impl Deref for Profile {
    type Target = [Bin];

    fn deref(&self) -> &[Bin] {
        &self.0
    }
}

impl Profile {
    pub(super) fn add(&mut self, bin: Bin) {
        let from = self.partition_point(|other| other.until() < bin.since);
        let overlapped = self[from..].iter().take_while(|other| other.since <= bin.until()).count();
        let joined = self[from..from + overlapped].iter().copied().fold(bin, Bin::join);
        if overlapped == 0 {
            self.0.insert(from, joined);
        } else {
            self.0[from] = joined;
            self.0.drain(from + 1..from + overlapped);
        }
        if self.len() > MOST_BINS {
            self.coarsen();
        }
    }

    /// Takes out the first `count` bins.
    pub(super) fn remove_first(&mut self, count: usize) -> impl Iterator<Item = Bin> {
        self.0.drain(..count)
    }

    /// Joins the earlier bins by the finest grid of 2, 4, 8 or more periods that leaves few enough.
    fn coarsen(&mut self) {
        let (earlier, recent) = self.split_at(self.len() - RECENT_BINS);
        let cells = |bits: u32| earlier.chunk_by(move |a, b| a.since >> bits == b.since >> bits);
        let bits = (1..).find(|&bits| cells(bits).count() <= MOST_BINS / 2).expect("one cell is few enough");
        let joined = cells(bits).filter_map(|cell| cell.iter().copied().reduce(Bin::join));
        self.0 = joined.chain(recent.iter().copied()).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::Pace;

    #[test]
    fn an_endless_event_keeps_its_counts_its_peak_and_its_latest_periods() {
        let mut profile = Profile::default();
        // Some come late, for periods that have been joined.
        for since in (0..10_000).chain([777; 5]).chain(10_000..20_000).chain([3]) {
            let moment = Moment { closed: Pace { period: since, ..Pace::default() }, ..Moment::default() };
            let (time, documents) = (since as Time, if since == 1234 { 50 } else { 1 });
            let busiest = (since, documents);
            profile.add(Bin { moment, since, busiest, first: time, last: time, documents, observed: 1 });
            assert!(profile.len() <= MOST_BINS);
        }
        assert!(profile.is_sorted_by(|a, b| a.until() < b.since));
        assert_eq!(profile.iter().map(|bin| bin.observed).sum::<u32>(), 20_006);
        assert_eq!(profile.iter().map(|bin| bin.busiest).max_by_key(|busiest| busiest.1), Some((1234, 50)));
        assert!(profile.iter().rev().take(RECENT_BINS).map(|bin| bin.since).eq((0..20_000).rev().take(RECENT_BINS)));
    }
}
