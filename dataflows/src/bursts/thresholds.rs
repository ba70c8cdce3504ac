//! Algorithm 1 of Vavliakis et al., literally. As a period closes, for each potential event:
//!
//! ```text
//! rate   = 10,000 x its documents / all documents of the period
//! recent = mean rate over the last hV periods; a pruned potential event forgets these rates
//! usual  = mean rate over all periods so far (AVGInfo), which outlives the potential event
//! if recent < destructionAvg or recent < lowLimit x usual:    prune it, ending its active period
//! elif recent > detectionAvg and recent > upLimit x usual:    detect it, unless it is active already
//! ```
//!
//! Periods without documents are skipped; in the others, a combination that is absent has rate zero.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Burst, Phase, Sighting};
use crate::key::{Key, KeyMap, keep_within};
use crate::periodic::SHARDS;

/// Past this many usual rates in all, the rarer half of a shard's is forgotten.
pub const MOST_USUAL_RATES: usize = 4_000_000;

/// The five parameters of the algorithm. Rates are per 10,000 documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// Detection takes a recent rate above this.
    pub detection_avg: f64,
    /// A recent rate below this prunes.
    pub destruction_avg: f64,
    /// Detection also takes more than this many times the usual rate.
    pub up_limit: f64,
    /// Less than this many times the usual rate prunes too.
    pub low_limit: f64,
    /// `hV`: the periods that the recent mean spans.
    pub history: u32,
}

impl Default for Thresholds {
    /// Setting 30 of the paper's Table 4.
    fn default() -> Self {
        Self { detection_avg: 5.0, destruction_avg: 1.0, up_limit: 1.9, low_limit: 0.5, history: 48 }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Potential {
    /// Its rates that are not zero, by the ordinal of their period.
    rates: VecDeque<(u64, f64)>,
    /// Its documents since it was last reported, likewise.
    unreported: Vec<(u64, Key)>,
    rate_sum: f64,
    active: bool,
}

/// One shard of the algorithm's two tables.
#[derive(Default, Serialize, Deserialize)]
pub struct PotentialEvents {
    potential: KeyMap<Potential>,
    /// The sum of each combination's rates over all periods.
    rate_sums: KeyMap<f64>,
}

impl PotentialEvents {
    /// Counts one combination's `sightings` in the `ordinal`th period, which has `total` documents.
    pub fn count(&mut self, sightings: &[Sighting], ordinal: u64, total: u64) {
        let rate = 10_000.0 * sightings.len() as f64 / total as f64;
        let potential = self.potential.entry(sightings[0].combination).or_default();
        let rate_sum = self.rate_sums.entry(sightings[0].combination).or_insert(potential.rate_sum);
        *rate_sum += rate;
        potential.rate_sum = *rate_sum;
        potential.rates.push_back((ordinal, rate));
        potential.unreported.extend(sightings.iter().map(|sighting| (ordinal, sighting.document)));
    }

    /// Detects, keeps or prunes every potential event as the `ordinal`th period (from 1) closes.
    pub fn examine(&mut self, ordinal: u64, limits: &Thresholds, bursts: &mut Vec<Burst>) {
        let span = ordinal.min(limits.history.into());
        self.potential.retain(|&combination, potential| {
            if potential.rates.pop_front_if(|(at, _)| *at <= ordinal - span).is_some() {
                potential.unreported.retain(|(at, _)| *at > ordinal - span);
            }
            let recent = potential.rates.iter().map(|(_, rate)| rate).sum::<f64>() / span as f64;
            let usual = potential.rate_sum / ordinal as f64;
            let pruned = recent < limits.destruction_avg || recent < limits.low_limit * usual;
            let phase = match potential.active {
                true if pruned => Some(Phase::Pruned),
                true => (!potential.unreported.is_empty()).then_some(Phase::Continued),
                false => (!pruned && recent > limits.detection_avg && recent > limits.up_limit * usual)
                    .then_some(Phase::Detected),
            };
            if let Some(phase) = phase {
                potential.active = true;
                let documents = potential.unreported.drain(..).map(|(_, document)| document).collect();
                bursts.push(Burst { combination, phase, documents, usual: usual / 10_000.0, strength: 0.0 });
            }
            !pruned
        });
    }

    /// Keeps the shard within its size.
    pub fn prune(&mut self) {
        keep_within(&mut self.rate_sums, MOST_USUAL_RATES / SHARDS, |sum| sum.to_bits());
    }
}
