//! Two ways to tell time: exam periods, and the pace of the stream itself.

use serde::{Deserialize, Serialize};

use crate::document::Time;
use crate::periodic::Period;

/// Seconds in an hour.
pub const HOUR: Time = 3600;
/// Seconds in a day.
pub const DAY: Time = 24 * HOUR;

/// The number of the period that begins in 1970, which leaves room for earlier ones.
const EPOCH: i64 = 1 << 40;

/// Divides time into exam periods that are aligned to the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// Seconds in a period.
    pub length: Time,
}

impl Clock {
    /// The period that holds `time`.
    pub fn period_of(self, time: Time) -> Period {
        (time.div_euclid(self.length) + EPOCH) as Period
    }

    /// The first second of `period`.
    pub fn start_of(self, period: Period) -> Time {
        (period as i64 - EPOCH) * self.length
    }

    /// How many periods make up `seconds`: at least one.
    pub fn periods_in(self, seconds: Time) -> u64 {
        (seconds / self.length).max(1) as u64
    }
}

/// How far the stream has come, as of its latest period.
///
/// Memory and windows are measured in *stream days*. One takes at least 24 hours and at least
/// [`Pace::DAILY_DOCUMENTS`] documents, so that a thin stream is remembered for longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// The latest period with documents.
    pub period: Period,
    /// Stream days so far.
    pub days: f64,
    /// Documents so far.
    pub documents: u64,
}

impl Pace {
    /// The fewest documents in a stream day.
    pub const DAILY_DOCUMENTS: f64 = 100.0;

    /// Takes in a period, and returns its length in stream days.
    pub fn advance(&mut self, clock: Clock, period: Period, documents: u64) -> f64 {
        let periods = if self.documents == 0 { 1 } else { period - self.period };
        let elapsed = periods as f64 * clock.length as f64 / DAY as f64;
        let step = elapsed.min(documents as f64 / Self::DAILY_DOCUMENTS);
        *self = Self { period, days: self.days + step, documents: self.documents + documents };
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_aligned_before_1970_too() {
        let clock = Clock { length: HOUR };
        for (time, start) in [(0, 0), (3599, 0), (3600, 3600), (-1, -3600)] {
            assert_eq!(clock.start_of(clock.period_of(time)), start);
        }
    }

    #[test]
    fn a_thin_stream_ages_by_its_documents() {
        let (clock, mut thin, mut dense) = (Clock { length: DAY }, Pace::default(), Pace::default());
        for day in 0..10 {
            thin.advance(clock, day, 10);
            dense.advance(clock, day, 10_000);
        }
        assert!((thin.days - 1.0).abs() < 1e-9);
        assert_eq!(dense.days, 10.0);
    }
}
