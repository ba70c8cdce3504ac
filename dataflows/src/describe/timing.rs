//! When an event was active, and how its documents spread over time.

use super::Level;
use crate::clock::{Clock, DAY};
use crate::document::Time;
use crate::events::Event;
use crate::events::profile::Bin;

/// An active period ends when a whole day, and at least a whole period, brings no document.
const QUIET: Time = DAY;
/// However brief an event, it is set against this many stream days of usual documents.
const LEAST_DAYS: f64 = 0.25;

/// The times of an event.
pub struct Timing {
    pub start: Time,
    pub peak: Time,
    pub end: Time,
    pub spread: Time,
    pub periods: Vec<(Time, Time)>,
    /// All the stream's documents in its active periods.
    pub stream_documents: f64,
    /// Its reports in its busiest stream day.
    pub busiest_reports: u32,
}

impl Timing {
    pub fn of(event: &Event, clock: Clock) -> Self {
        let bins = &event.profile[..];
        let spells = || bins.chunk_by(|a, b| b.since <= a.until() + clock.periods_in(QUIET));
        let first = |bins: &[Bin]| bins.iter().map(|bin| bin.first).min().unwrap_or_default();
        let last = |bins: &[Bin]| bins.iter().map(|bin| bin.last).max().unwrap_or_default();
        let periods = match &event.literal {
            None => spells().map(|spell| (first(spell), last(spell))).collect(),
            Some(literal) => {
                let close = |period| clock.start_of(period + 1);
                let span = |&(detected, pruned): &(_, Option<_>)| {
                    (close(detected), pruned.map_or(last(bins).max(close(detected)), close))
                };
                literal.spells.iter().map(span).collect()
            }
        };
        let peak = bins.iter().rev().map(|bin| bin.busiest).max_by_key(|&(_, documents)| documents);
        Self {
            start: first(bins),
            peak: clock.start_of(peak.expect("an event has documents").0),
            end: last(bins),
            spread: spread(bins),
            periods,
            stream_documents: spells().map(stream_documents).sum(),
            busiest_reports: busiest_day(bins),
        }
    }
}

/// The time by which an event has ended, unless another document comes. The literal algorithm ends an
/// event by pruning it instead.
pub fn quiet_from(event: &Event, clock: Clock) -> Option<Time> {
    match &event.literal {
        Some(literal) => literal.spells.last()?.1.map(|pruned| clock.start_of(pruned)),
        None => Some(clock.start_of(event.profile.last()?.until() + clock.periods_in(QUIET) + 1)),
    }
}

/// Observed against expected, period by period.
pub fn profile(event: &Event, clock: Clock, usual: f64) -> Vec<Level> {
    let level = |bin: &Bin| Level {
        time: clock.start_of(bin.since),
        documents: bin.documents,
        observed: bin.observed,
        expected: usual * (bin.moment.closed.documents - bin.moment.began.documents) as f64,
    };
    event.profile.iter().map(level).collect()
}

fn stream_documents(bins: &[Bin]) -> f64 {
    let (began, closed) = (bins[0].moment.began, bins[bins.len() - 1].moment.closed);
    let daily = closed.documents as f64 / closed.days.max(f64::MIN_POSITIVE);
    // A lull in the rest of the stream, as at a weekend, does not make an event more surprising.
    let ordinary = daily * (closed.days - began.days).max(LEAST_DAYS.min(closed.days));
    ordinary.max((closed.documents - began.documents) as f64).max(1.0)
}

fn busiest_day(bins: &[Bin]) -> u32 {
    let (mut from, mut reports, mut best) = (0, 0, 0);
    for (to, bin) in bins.iter().enumerate() {
        reports += bin.observed;
        while from < to && bin.moment.closed.days - bins[from].moment.began.days > 1.0 + 1e-9 {
            reports -= bins[from].observed;
            from += 1;
        }
        // Periods that have been joined may span many days.
        let days = if bin.since < bin.until() { bin.moment.closed.days - bin.moment.began.days } else { 1.0 };
        best = best.max((f64::from(reports) / days.max(1.0)).ceil() as u32);
    }
    best
}

fn spread(bins: &[Bin]) -> Time {
    let mean_of = |value: &dyn Fn(f64) -> f64| {
        let offset = |bin: &Bin| (bin.first.midpoint(bin.last) - bins[0].first) as f64;
        let sum: f64 = bins.iter().map(|bin| f64::from(bin.documents) * value(offset(bin))).sum();
        sum / bins.iter().map(|bin| f64::from(bin.documents)).sum::<f64>()
    };
    let mean = mean_of(&|offset| offset);
    mean_of(&|offset| (offset - mean) * (offset - mean)).sqrt() as Time
}
