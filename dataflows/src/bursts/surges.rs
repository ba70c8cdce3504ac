//! Algorithm 1 with significance in place of thresholds: a combination bursts when, in a window of
//! any of several lengths, more sources name it than its past makes likely.
//!
//! Only a combination that was just seen is tested, so a period costs what its documents cost.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Burst, Phase, Sighting};
use crate::clock::Pace;
use crate::key::{Key, KeyMap, keep_within};
use crate::periodic::SHARDS;
use crate::prefetch::prefetch;
use crate::statistics::rise_surprise;
use crate::tuning::Tuning;

/// The windows, in stream days: from a sudden quake to a slow build-up. Each is whole periods.
const WINDOW_DAYS: [f64; 4] = [1.0 / 24.0, 0.25, 1.0, 3.0];
/// A window holds no more documents than this, unless it is a single period.
const WINDOW_DOCUMENTS: u64 = 50_000;
/// The stream days over which the past fades by a factor of e.
const PAST_DAYS: f64 = 14.0;
/// Past this many combinations in all, the rarer half of a shard's is forgotten.
pub const MOST_COMBINATIONS: usize = 800_000;
const FEWEST_SOURCES: usize = 3;
/// A source is looked for among this many of a combination's latest sightings.
const SOURCES_REMEMBERED: usize = 64;
/// A burst repeats this many documents that it has reported, which tie it to its event.
const DOCUMENTS_REPEATED: usize = 16;

/// How many documents of a sample of the archive have each combination.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SampleCounts {
    /// The documents with each combination, by its key.
    pub combinations: KeyMap<u32>,
    /// The size of the sample.
    pub documents: u64,
}

/// The stream's recent periods, the same on every worker.
#[derive(Default, Serialize, Deserialize)]
pub struct Timeline {
    now: Pace,
    /// Where the stream stood as each period of the longest window began.
    starts: VecDeque<Pace>,
    /// Where each window begins, the shortest first.
    windows: [Pace; WINDOW_DAYS.len()],
    /// The documents before the longest window, faded.
    past: Fading,
}

impl Timeline {
    /// Takes in a period, which `now` includes.
    pub fn advance(&mut self, now: Pace) {
        self.starts.push_back(std::mem::replace(&mut self.now, now));
        let too_early = |start: &Pace, days: f64| {
            now.days - start.days > days + 1e-9 || now.documents - start.documents > WINDOW_DOCUMENTS
        };
        while self.starts.len() > 1 && too_early(&self.starts[0], WINDOW_DAYS[WINDOW_DAYS.len() - 1]) {
            self.past.add((self.starts[1].documents - self.starts[0].documents) as f64, self.starts[1].days);
            self.starts.pop_front();
        }
        self.windows = WINDOW_DAYS.map(|days| {
            self.starts[self.starts.partition_point(|start| too_early(start, days)).min(self.starts.len() - 1)]
        });
    }

    fn horizon(&self) -> Pace {
        self.windows[WINDOW_DAYS.len() - 1]
    }
}

/// A count that fades over [`PAST_DAYS`].
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Fading {
    count: f32,
    as_of: f32,
}

impl Fading {
    fn at(self, days: f64) -> f64 {
        if self.count == 0.0 {
            0.0
        } else {
            f64::from(self.count * libm::expf((self.as_of - days as f32) / PAST_DAYS as f32))
        }
    }

    fn add(&mut self, count: f64, days: f64) {
        *self = Self { count: (self.at(days) + count) as f32, as_of: days as f32 };
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Seen {
    document: Key,
    /// The stream's documents when its period closed.
    position: u64,
    source: u32,
    days: f32,
}

#[derive(Default, Serialize, Deserialize)]
struct History {
    seen: SmallVec<[Seen; 1]>,
    past: Fading,
    /// The position of the last period in which it was reported.
    reported: u64,
}

impl History {
    fn since(&self, position: u64) -> usize {
        self.seen.partition_point(|seen| seen.position <= position)
    }

    fn retire(&mut self, horizon: Pace) {
        if self.seen.first().is_some_and(|seen| seen.position <= horizon.documents) {
            let old = self.since(horizon.documents);
            self.past.add(old as f64, self.seen[old - 1].days.into());
            self.seen.drain(..old);
        }
    }
}

/// One shard of the combinations' histories.
#[derive(Default, Serialize, Deserialize)]
pub struct Surges {
    histories: KeyMap<History>,
}

impl Surges {
    /// Counts and tests one combination's `sightings` of the latest period, in order of time.
    pub fn count(
        &mut self,
        sightings: &[Sighting],
        timeline: &Timeline,
        sample: &SampleCounts,
        tuning: &Tuning,
    ) -> Option<Burst> {
        let (combination, now, horizon) = (sightings[0].combination, timeline.now, timeline.horizon());
        let history = self.histories.entry(combination).or_default();
        history.retire(horizon);
        for sighting in sightings {
            // A source counts once a stream day.
            let mut latest = history.seen.iter().rev().take(SOURCES_REMEMBERED);
            if !latest.any(|seen| seen.source == sighting.source && now.days as f32 - seen.days < 0.999) {
                let (document, source) = (sighting.document, sighting.source);
                history.seen.push(Seen { document, position: now.documents, source, days: now.days as f32 });
            }
        }
        if history.seen.len() < FEWEST_SOURCES || history.seen.last()?.position != now.documents {
            return None;
        }
        // The sample holds the future too, so it gives way as the real past builds up.
        let sampled = Fading { count: tuning.sample_worth, as_of: 0.0 }.at(now.days);
        let in_sample = f64::from(sample.combinations.get(&combination).copied().unwrap_or(0));
        let past = history.past.at(horizon.days) + sampled * in_sample;
        let past_total = timeline.past.at(horizon.days) + sampled * sample.documents as f64;
        let least_usual = f64::from(sightings[0].least_usual);
        let tests = timeline.windows.iter().filter_map(|start| {
            let first = history.since(start.documents);
            let observed = (history.seen.len() - first) as f64;
            let before_total = past_total + (start.documents - horizon.documents) as f64;
            let before = (past + first as f64).max(least_usual * before_total);
            // When the rest of the stream rests, as at a weekend, a steady name is no burst.
            let ordinary = (now.days - start.days) * now.documents as f64 / now.days;
            let total = ordinary.max((now.documents - start.documents) as f64);
            let risen = observed * before_total > f64::from(tuning.burst_rise) * before * total;
            let usual = (before + 0.5) / (before_total + 1.0);
            (risen && observed >= FEWEST_SOURCES as f64)
                .then(|| (rise_surprise(observed, total, before, before_total), first, usual))
        });
        let (strength, first, usual) = tests.max_by(|a, b| a.0.total_cmp(&b.0))?;
        if strength < f64::from(tuning.burst_surprise) {
            return None;
        }
        let unreported = history.since(history.reported);
        history.reported = now.documents;
        let phase = if unreported > first { Phase::Continued } else { Phase::Detected };
        let from = first.max(unreported.saturating_sub(DOCUMENTS_REPEATED));
        let documents = history.seen[from..].iter().map(|seen| seen.document).collect();
        Some(Burst { combination, phase, documents, usual, strength })
    }

    /// Keeps the shard within its size.
    pub fn prune(&mut self, timeline: &Timeline) {
        let now = timeline.now.days as f32;
        // A rough fading is enough to rank by, and far cheaper.
        let fade = |days: f32| 1.0 / (1.0 + (now - days) / PAST_DAYS as f32);
        let worth = |History { seen, past, .. }: &History| {
            let lately = if let [only] = seen[..] { fade(only.days) } else { seen.len() as f32 };
            (past.count * fade(past.as_of) + lately).to_bits().into()
        };
        if keep_within(&mut self.histories, MOST_COMBINATIONS / SHARDS, worth) {
            for history in self.histories.values_mut().filter(|history| history.seen.spilled()) {
                history.retire(timeline.horizon());
                history.seen.shrink_to_fit();
            }
        }
    }

    /// Loads the history of `combination`. A row of these calls overlaps its cache misses, which counting would not.
    pub fn prepare(&self, combination: Key) {
        if let Some(history) = self.histories.get(&combination) {
            history.seen.first().into_iter().chain(history.seen.last()).for_each(prefetch);
        }
    }
}
