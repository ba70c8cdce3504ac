//! Two ways to tell time: exam periods, and the pace of the stream itself.

use serde::{Deserialize, Deserializer, Serialize};

use crate::document::Time;
use crate::periodic::Period;

/// Seconds in an hour.
pub const HOUR: Time = 3600;
/// Seconds in a day.
pub const DAY: Time = 24 * HOUR;

/// The number of the period that begins in 1970, which leaves room for earlier ones.
const EPOCH: i64 = 1 << 40;

/// A change of a time zone's offset from UTC, in seconds east.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Shift {
    at: Time,
    before: Time,
    after: Time,
}

/// A time zone, as the table of its shifts. The default is UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Zone(&'static [Shift]);

impl Zone {
    /// The zone that has the offset `first` until its `changes`: each a time and the offset from then on, in order.
    ///
    /// The table is never freed, so that a clock can be copied. A run makes one or two.
    pub fn new(first: Time, changes: impl IntoIterator<Item = (Time, Time)>) -> Self {
        let mut offset = first;
        let shift = |(at, after)| Shift { at, before: std::mem::replace(&mut offset, after), after };
        let mut shifts: Vec<_> = changes.into_iter().map(shift).collect();
        if shifts.is_empty() && first != 0 {
            shifts.push(Shift { at: 0, before: first, after: first });
        }
        Self(shifts.leak())
    }

    /// The latest time that the zone's clocks have shown by `time`. It stands still while they repeat an hour.
    fn wall(self, time: Time) -> Time {
        match self.0[..self.0.partition_point(|shift| shift.at <= time)].last() {
            Some(shift) => (time + shift.after).max(shift.at - 1 + shift.before),
            None => time + self.0.first().map_or(0, |shift| shift.before),
        }
    }

    /// The first time at which they have reached `wall`.
    fn reaches(self, wall: Time) -> Time {
        match self.0[..self.0.partition_point(|shift| shift.at + shift.before <= wall)].last() {
            Some(shift) => (wall - shift.after).max(shift.at),
            None => wall - self.0.first().map_or(0, |shift| shift.before),
        }
    }
}

impl<'de> Deserialize<'de> for Zone {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::deserialize(deserializer)?.leak()))
    }
}

/// Divides time into exam periods that are aligned to the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// Seconds in a period, apart from one in which the zone shifts.
    pub length: Time,
    /// Periods of more than an hour follow this zone's clocks, so that days begin at its midnight.
    pub zone: Zone,
}

impl Clock {
    /// Periods of `length` seconds, in UTC.
    pub fn new(length: Time) -> Self {
        Self { length, zone: Zone::default() }
    }

    /// Shorter periods would be skipped or merged when the zone shifts.
    fn followed(self) -> Zone {
        if self.length > HOUR { self.zone } else { Zone::default() }
    }

    /// The period that holds `time`.
    pub fn period_of(self, time: Time) -> Period {
        (self.followed().wall(time).div_euclid(self.length) + EPOCH) as Period
    }

    /// The first second of `period`.
    pub fn start_of(self, period: Period) -> Time {
        self.followed().reaches((period as i64 - EPOCH) * self.length)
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
        let clock = Clock::new(HOUR);
        for (time, start) in [(0, 0), (3599, 0), (3600, 3600), (-1, -3600)] {
            assert_eq!(clock.start_of(clock.period_of(time)), start);
        }
    }

    #[test]
    fn a_thin_stream_ages_by_its_documents() {
        let (clock, mut thin, mut dense) = (Clock::new(DAY), Pace::default(), Pace::default());
        for day in 0..10 {
            thin.advance(clock, day, 10);
            dense.advance(clock, day, 10_000);
        }
        assert!((thin.days - 1.0).abs() < 1e-9);
        assert_eq!(dense.days, 10.0);
    }
}
