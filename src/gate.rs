//! Gives each arriving document its period, and decides when periods close.
//!
//! The stream's time is that of its newest credible document, and a period closes when that is the lateness past
//! its end. A document far ahead is held until the next ones show whether the stream has moved or its date is wrong.

use groundswell_dataflows::clock::{Clock, DAY};
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::periodic::Period;
use serde::{Deserialize, Serialize};

/// A jump ahead takes this many documents in a row,
const WITNESSES: usize = 3;
/// or this many, if it leads past tomorrow by the wall clock.
const WITNESSES_OF_THE_FUTURE: usize = 100;
/// A stray date further than this from the stream's time is replaced by that.
const FURTHEST: Time = 30 * DAY;
/// After this many seconds of silence, a held document with a plausible date needs no witnesses.
const PATIENCE: Time = 2;

/// What the graph is to take in next.
#[derive(Default, Serialize, Deserialize)]
pub struct Step<Documents = Vec<(Period, Document)>> {
    pub documents: Documents,
    /// The earliest period that is open afterwards.
    pub open: Period,
    /// The wall clock has closed the period before `open`.
    pub tick: bool,
}

/// Where the stream stands.
#[derive(Default, Serialize, Deserialize)]
pub struct Standing {
    open: Period,
    /// The period after the last that has a document.
    beyond: Period,
    newest: Option<Time>,
    held: Vec<Document>,
}

/// What became of the documents that have arrived in this run.
#[derive(Clone, Copy, Default)]
pub struct Intake {
    pub arrived: u64,
    /// Counted in a later period than their own.
    pub late: u64,
    /// Given the stream's time in place of theirs.
    pub misdated: u64,
    /// Dropped, as seen before.
    pub repeated: u64,
    /// Dropped, as older than what the store retains.
    pub expired: u64,
}

/// The one place where order of arrival matters.
pub struct Gate {
    clock: Clock,
    lateness: Time,
    pub standing: Standing,
    pub intake: Intake,
    /// The seconds of the present silence that have been added to the stream's time.
    silence: Time,
    step: Step,
}

impl Gate {
    pub fn new(clock: Clock, lateness: Time, standing: Standing) -> Self {
        Self { clock, lateness, standing, intake: Intake::default(), silence: 0, step: Step::default() }
    }

    /// The stream's time, once it has one.
    pub fn time(&self) -> Option<Time> {
        self.standing.newest
    }

    /// The earliest open period.
    pub fn open(&self) -> Period {
        self.standing.open
    }

    /// Takes in a document that arrives when the wall clock says `now`.
    pub fn admit(&mut self, document: Document, now: Time) {
        if !self.is_ahead(document.time) {
            std::mem::take(&mut self.standing.held).into_iter().for_each(|stray| self.place_stray(stray));
            return self.pass(document);
        }
        self.standing.held.push(document);
        while let Some(earliest) = self.earliest_held()
            && self.standing.held.len()
                >= if self.is_impossible(earliest, now) { WITNESSES_OF_THE_FUTURE } else { WITNESSES }
        {
            self.move_to(earliest);
        }
    }

    /// Lets the wall clock carry the stream's time on, now that nothing has come for `silence` seconds.
    pub fn wait(&mut self, silence: Time, now: Time) {
        let passed = silence - std::mem::replace(&mut self.silence, silence);
        let plausible = |gate: &Self, time: Time| {
            time <= now + gate.stride() && (time >= now - DAY || gate.time().is_none_or(|newest| time <= newest + DAY))
        };
        while let Some(earliest) = self.earliest_held().filter(|&time| silence >= PATIENCE && plausible(self, time)) {
            self.move_to(earliest);
        }
        let open = self.standing.open;
        if let Some(newest) = self.time() {
            self.move_to(newest + passed.max(0));
        }
        self.step.tick |= self.standing.open > open;
    }

    /// Closes every period that has a document.
    pub fn close_all(&mut self, now: Time) {
        while let Some(earliest) = self.earliest_held().filter(|&time| !self.is_impossible(time, now)) {
            self.move_to(earliest);
        }
        std::mem::take(&mut self.standing.held).into_iter().for_each(|stray| self.place_stray(stray));
        self.standing.open = self.standing.open.max(self.standing.beyond);
    }

    /// All that has been decided since the last call.
    pub fn step(&mut self) -> Step {
        Step { open: self.standing.open, ..std::mem::take(&mut self.step) }
    }

    /// How far one document alone may move the stream's time.
    fn stride(&self) -> Time {
        self.clock.length.max(self.lateness)
    }

    fn is_ahead(&self, time: Time) -> bool {
        self.time().is_none_or(|newest| time > newest + self.stride())
    }

    /// A stream that is itself set in the future, as an invented one may be, is taken at its word.
    fn is_impossible(&self, time: Time, now: Time) -> bool {
        time > now + DAY && self.time().is_some_and(|newest| newest <= now + DAY)
    }

    fn earliest_held(&self) -> Option<Time> {
        self.standing.held.iter().map(|document| document.time).min()
    }

    /// Moves the stream's time on, and lets through the held documents that this reaches.
    fn move_to(&mut self, time: Time) {
        self.advance(time);
        for document in std::mem::take(&mut self.standing.held) {
            if self.is_ahead(document.time) { self.standing.held.push(document) } else { self.pass(document) }
        }
    }

    fn advance(&mut self, time: Time) {
        if self.time().is_none_or(|newest| newest < time) {
            self.standing.newest = Some(time);
            self.standing.open = self.standing.open.max(self.clock.period_of(time - self.lateness));
        }
    }

    fn pass(&mut self, document: Document) {
        self.advance(document.time);
        if self.clock.period_of(document.time) < self.standing.open {
            self.intake.late += 1;
            return self.place_stray(document);
        }
        self.place(document);
    }

    fn place_stray(&mut self, mut document: Document) {
        if let Some(newest) = self.time().filter(|newest| (document.time - newest).abs() > FURTHEST) {
            self.intake.misdated += 1;
            document.time = newest;
        }
        self.place(document);
    }

    fn place(&mut self, document: Document) {
        let period = self.clock.period_of(document.time).max(self.standing.open);
        self.standing.beyond = self.standing.beyond.max(period + 1);
        self.step.documents.push((period, document));
    }
}

#[cfg(test)]
mod tests {
    use groundswell_dataflows::clock::HOUR;
    use groundswell_dataflows::settings::Settings;

    use super::*;

    const BEGINS: Time = 10_000 * DAY;
    const NOW: Time = 20_000 * DAY;
    const FUTURE: Time = 30_000 * DAY;

    fn gate_after(times: impl IntoIterator<Item = Time>) -> Gate {
        let mut gate = Gate::new(Settings::new(HOUR).clock, 600, Standing::default());
        times.into_iter().for_each(|time| gate.admit(Document { time: BEGINS + time, ..Document::default() }, NOW));
        gate
    }

    /// The hour of each document so far, and the earliest open hour.
    fn hours(gate: &mut Gate) -> (Vec<i64>, i64) {
        let (step, first) = (gate.step(), gate.clock.period_of(BEGINS) as i64);
        (step.documents.iter().map(|&(period, _)| period as i64 - first).collect(), step.open as i64 - first)
    }

    #[test]
    fn a_period_waits_for_the_lateness_and_a_later_document_counts_in_the_next() {
        let mut gate = gate_after([1000, 2000, 3000, 4100, 3500, 4200, 3501]);
        assert_eq!((hours(&mut gate), gate.intake.late), ((vec![0, 0, 0, 1, 0, 1, 1], 1), 1));
    }

    #[test]
    fn wild_dates_move_nothing_wherever_they_stand() {
        for wild in [FUTURE, -BEGINS, 400 * DAY] {
            for at in 0..=5 {
                let mut times = vec![1000, 1100, 1200, 1300, 1400, 1500];
                times.insert(at, wild);
                let mut gate = gate_after(times);
                let (hours, open) = hours(&mut gate);
                assert_eq!((hours.len(), open), (7, 0), "{wild} at {at}");
                assert!(hours.iter().filter(|&&hour| hour == 0).count() >= 6);
            }
        }
        let mut gate = gate_after([1000, 1100, 1200].into_iter().chain([FUTURE; 20]).chain([1300]));
        assert_eq!((hours(&mut gate), gate.intake.misdated), ((vec![0; 24], 0), 20));
    }

    #[test]
    fn a_sparse_stream_in_order_keeps_all_its_dates() {
        let days = [0, 1, 50, 51, 400, 900];
        let mut gate = gate_after(days.map(|day| day * DAY));
        gate.close_all(NOW);
        assert_eq!(hours(&mut gate), (days.map(|day| day * 24).to_vec(), 900 * 24 + 1));
    }

    #[test]
    fn silence_closes_a_period_and_does_not_vouch_for_a_wild_date() {
        let mut gate = gate_after([1000, 2000, 3000, FUTURE]);
        gate.wait(1199, NOW);
        assert!(!gate.step().tick);
        gate.wait(1200, NOW);
        assert!(gate.step.tick);
        assert_eq!(hours(&mut gate), (vec![], 1));
    }
}
