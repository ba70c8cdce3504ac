//! How often each term occurs, lately and usually.
//!
//! Counts fade exponentially. Rather than shrink every count each period, new counts are scaled up
//! (forward decay, Cormode et al. 2009). They are integers, so the order of additions cannot matter.

use serde::{Deserialize, Serialize};

use super::vocabulary::TermCount;
use crate::key::{Key, KeyMap, keep_within};
use crate::periodic::{SHARDS, shard_of};
use crate::statistics::rise_surprise;
use crate::tuning::Tuning;

/// What one document adds to a count after a rescaling.
const UNIT: f64 = 1024.0;
/// Counts are rescaled before a document adds this much, which leaves room for 2^30 a stream day.
const RESCALE_AT: f64 = (1u64 << 32) as f64;
/// The stream days over which a usual rate fades by a factor of e.
const USUAL_DAYS: f64 = 30.0;
/// A source is dominant with this share of the documents, if they are this many or nearly all.
const DOMINANT_SHARE: f64 = 0.2;
const DOMINANT_DOCUMENTS: f64 = 100.0;
/// Past this many terms in all, the rarer half of a shard's is forgotten.
pub const MOST_TERMS: usize = 800_000;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Counts {
    recent: u64,
    lasting: u64,
    as_name: u64,
}

/// What the stream says of a term now.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TermRate {
    /// Its weight in any document.
    pub weight: f32,
    /// The share of documents that had it, before the last day or so.
    pub usual: f32,
    /// How many times that share it has had lately, and at least 1.
    pub rise: f32,
    /// From 0 to 1: how sharply and surely it has risen.
    pub heat: f32,
    /// The share of its uses that are in names.
    pub as_name: f32,
    /// As a source: it supplies so much of the stream that it is a wire, whose reports are independent.
    pub dominant: bool,
}

/// The fading document counts of one shard's terms.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shard(KeyMap<Counts>);

impl Shard {
    /// Keeps it within its size.
    pub fn prune(&mut self) {
        keep_within(&mut self.0, MOST_TERMS / SHARDS, |counts| counts.lasting);
    }
}

/// What the counts of all [`Shard`]s are measured against. It is the same on every worker.
#[derive(Clone, Serialize, Deserialize)]
pub struct Totals {
    documents: Counts,
    recent_unit: f64,
    lasting_unit: f64,
}

/// The counts that a run starts from.
#[derive(Clone)]
pub struct Rates {
    /// The documents so far.
    pub totals: Totals,
    /// All [`SHARDS`] of them.
    pub shards: Vec<Shard>,
}

impl Rates {
    /// Starts from a sample of the archive, as if it were the past.
    pub fn warmed(sample: &[TermCount], documents: u64, tuning: &Tuning) -> Self {
        let (lasting_unit, mut shards) = (UNIT * f64::from(tuning.sample_worth), vec![Shard::default(); SHARDS]);
        let mut totals = Totals { documents: Counts::default(), recent_unit: 0.0, lasting_unit };
        totals.add(&mut shards, sample.iter(), documents);
        Self { totals: Totals { recent_unit: UNIT, lasting_unit: UNIT, ..totals }, shards }
    }
}

impl Totals {
    /// Lets `days` stream days pass.
    pub fn fade(&mut self, shards: &mut [Shard], days: f64, tuning: &Tuning) {
        let days = days.min(USUAL_DAYS);
        self.recent_unit *= libm::exp(days / f64::from(tuning.recent_days));
        self.lasting_unit *= libm::exp(days / USUAL_DAYS);
        if self.recent_unit > RESCALE_AT {
            let (recent, lasting) = (UNIT / self.recent_unit, UNIT / self.lasting_unit);
            let rescale = |counts: &mut Counts| {
                counts.recent = (counts.recent as f64 * recent) as u64;
                counts.lasting = (counts.lasting as f64 * lasting) as u64;
                counts.as_name = (counts.as_name as f64 * lasting) as u64;
                counts.lasting >= UNIT as u64 / 4
            };
            rescale(&mut self.documents);
            shards.iter_mut().for_each(|shard| shard.0.retain(|_, counts| rescale(counts)));
            (self.recent_unit, self.lasting_unit) = (UNIT, UNIT);
        }
    }

    /// Takes in a period of `documents` documents, and those of its `terms` that belong to these `shards`.
    pub fn add<'a>(&mut self, shards: &mut [Shard], terms: impl Iterator<Item = &'a TermCount>, documents: u64) {
        let (recent, lasting) = (self.recent_unit as u64, self.lasting_unit as u64);
        for count in terms.filter(|count| count.documents > 0) {
            let counts = shards[shard_of(count.term)].0.entry(count.term).or_default();
            counts.recent += recent * u64::from(count.documents);
            counts.lasting += lasting * u64::from(count.documents);
            counts.as_name += lasting * u64::from(count.as_name);
        }
        self.documents.recent += recent * documents;
        self.documents.lasting += lasting * documents;
    }

    /// The documents that a count stands for: lately, and in all.
    fn in_documents(&self, counts: Counts) -> (f64, f64) {
        (counts.recent as f64 / self.recent_unit, counts.lasting as f64 / self.lasting_unit)
    }

    /// The standing of each of `terms`.
    pub fn rates(&self, shards: &[Shard], terms: &[TermCount], tuning: &Tuning) -> Vec<TermRate> {
        let look_up = |term: Key| shards[shard_of(term)].0.get(&term).copied().unwrap_or_default();
        // Looked up apart from the arithmetic, so that the cache misses overlap.
        let counts: Vec<Counts> = terms.iter().map(|count| look_up(count.term)).collect();
        counts.into_iter().map(|counts| self.rate(counts, tuning)).collect()
    }

    fn rate(&self, counts: Counts, tuning: &Tuning) -> TermRate {
        let (recent, lasting) = self.in_documents(counts);
        let (all_recent, all) = self.in_documents(self.documents);
        let (past, all_past) = ((lasting - recent).max(0.0), (all - all_recent).max(0.0));
        // With no past, both sides are the recent share and nothing has risen.
        let usual = ((past + 0.5 + recent / all_recent.max(1.0)) / (all_past + 1.0)).min(1.0);
        // A rise is measured from as high as the usual rate may well be, which matters while the past is short.
        let expected = (usual + (past + 1.0).sqrt() / (all_past + 1.0)) * all_recent;
        let rise = ((recent + 1.0) / (expected + 2.0)).max(1.0) as f32;
        let heat = if recent > 2.0 && recent > 1.5 * usual * all_recent {
            let sharp = libm::log(recent / (usual * all_recent)) / f64::from(tuning.hot_log_rise);
            let sure = rise_surprise(recent, all_recent, past, all_past) / f64::from(tuning.hot_surprise);
            (sharp.min(1.0) * sure.min(1.0)) as f32
        } else {
            0.0
        };
        let as_name = counts.as_name as f32 / counts.lasting.max(1) as f32;
        // Words too rare to have met again say little of what a document shares with others.
        let rarity =
            libm::logf(1.0 + (all as f32 + tuning.imagined_documents) / (lasting as f32 + tuning.rare_damping));
        let weight = rarity * (1.0 + tuning.name_boost * as_name) * (1.0 + tuning.heat_boost * heat);
        let dominant = lasting > DOMINANT_SHARE * all && lasting > DOMINANT_DOCUMENTS.min(0.9 * all);
        TermRate { weight, rise, usual: usual as f32, heat, as_name, dominant }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(term: u64, documents: u32) -> TermCount {
        TermCount { term, documents, as_name: 0 }
    }

    #[test]
    fn a_rise_is_hot_and_a_steady_term_is_not_even_after_rescaling() {
        let tuning = Tuning::default();
        let Rates { mut totals, mut shards } = Rates::warmed(&[], 0, &tuning);
        for day in 0..100 {
            totals.fade(&mut shards, 1.0, &tuning);
            totals.add(&mut shards, [count(1, 100), count(2, if day == 99 { 100 } else { 1 })].iter(), 1000);
        }
        let [steady, risen] = totals.rates(&shards, &[count(1, 0), count(2, 0)], &tuning)[..] else { unreachable!() };
        assert_eq!((steady.heat, risen.heat), (0.0, 1.0));
        assert!((steady.usual - 0.1).abs() < 0.002 && (risen.usual - 0.001).abs() < 0.0002);
    }
}
