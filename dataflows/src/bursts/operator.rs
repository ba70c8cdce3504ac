//! Counting and examining as an operator: sightings go to the worker that holds their shard.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::Operator;

use super::combinations::sight;
use super::surges::{SampleCounts, Surges, Timeline};
use super::thresholds::{PotentialEvents, Thresholds};
use super::{Burst, Sighting};
use crate::checkpoint::Keeper;
use crate::clock::Pace;
use crate::periodic::{PerPeriod, Period, shard_of};
use crate::settings::Settings;
use crate::sift::Census;
use crate::weights::Weighed;
use crate::wire::ToShards;

/// The combinations whose histories are loaded together.
const PREPARED: usize = 32;

/// The first half of the burst stage.
pub trait Sight<'scope> {
    /// The combinations of entities and topic in each document that is no copy.
    fn sightings(self, settings: &Settings) -> StreamVec<'scope, Period, Sighting>;
}

impl<'scope> Sight<'scope> for StreamVec<'scope, Period, Arc<Weighed>> {
    fn sightings(self, settings: &Settings) -> StreamVec<'scope, Period, Sighting> {
        let (counts, every_subset) = (settings.counts_combinations(), settings.thresholds.is_some());
        self.unary(Pipeline, "bursts", |_, _| {
            move |input, output| {
                input.for_each(|stamp, documents| {
                    let originals = documents.drain(..).filter(|document| counts && document.original.is_none());
                    let mut session = output.session(&stamp);
                    originals.for_each(|document| session.give_iterator(sight(&document, every_subset)));
                })
            }
        })
    }
}

/// The second half of the burst stage.
pub trait FindBursts<'scope> {
    /// Examines the combinations as the frontier passes each period. Every worker must see `census`.
    fn bursts(
        self,
        census: StreamVec<'scope, Period, Census>,
        sample: Arc<SampleCounts>,
        settings: &Arc<Settings>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Burst>;
}

impl<'scope> FindBursts<'scope> for StreamVec<'scope, Period, Sighting> {
    fn bursts(
        self,
        census: StreamVec<'scope, Period, Census>,
        sample: Arc<SampleCounts>,
        settings: &Arc<Settings>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Burst> {
        let (examiner, shards) = (keeper.replicated("timeline", Examiner::default), keeper.sharded("combinations"));
        let (settings, pruning) = (settings.clone(), keeper.chore());
        let sharded = self.to_shards(|sighting| sighting.combination);
        sharded.per_period_with(census, "bursts", move |period, mut sightings, census| {
            let total = census.into_iter().sum::<Census>().originals;
            if total == 0 {
                return Vec::new();
            }
            let state = (examiner.clone(), shards.clone());
            pruning.put_off(period, move || state.0.borrow().prune(&mut state.1.borrow_mut()));
            let (mut examiner, mut shards) = (examiner.borrow_mut(), shards.borrow_mut());
            examiner.pace.advance(settings.clock, period, total);
            examiner.periods += 1;
            // This order keeps each shard's sightings together, and each combination's.
            sightings.sort_unstable_by_key(|sighting| sighting.combination.rotate_left(18));
            match &settings.thresholds {
                Some(limits) => examiner.by_thresholds(&mut shards, &mut sightings, total, limits),
                None => examiner.by_significance(&mut shards, &mut sightings, &sample, &settings),
            }
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Shard {
    surges: Surges,
    potential: PotentialEvents,
}

#[derive(Default, Serialize, Deserialize)]
struct Examiner {
    pace: Pace,
    periods: u64,
    timeline: Timeline,
}

fn by_combination(sightings: &mut [Sighting]) -> impl Iterator<Item = &[Sighting]> {
    sightings.chunk_by_mut(|a, b| a.combination == b.combination).map(|sightings| {
        sightings.sort_unstable_by_key(|sighting| (sighting.time, sighting.document));
        &*sightings
    })
}

impl Examiner {
    fn by_thresholds(
        &mut self,
        shards: &mut [Shard],
        sightings: &mut [Sighting],
        total: u64,
        limits: &Thresholds,
    ) -> Vec<Burst> {
        for sightings in by_combination(sightings) {
            shards[shard_of(sightings[0].combination)].potential.count(sightings, self.periods, total);
        }
        let mut bursts = Vec::new();
        shards.iter_mut().for_each(|shard| shard.potential.examine(self.periods, limits, &mut bursts));
        bursts
    }

    fn by_significance(
        &mut self,
        shards: &mut [Shard],
        sightings: &mut [Sighting],
        sample: &SampleCounts,
        settings: &Settings,
    ) -> Vec<Burst> {
        self.timeline.advance(self.pace);
        let mut bursts = Vec::new();
        for group in Vec::from_iter(by_combination(sightings)).chunks(PREPARED) {
            for combination in group.iter().map(|sightings| sightings[0].combination) {
                shards[shard_of(combination)].surges.prepare(combination);
            }
            for sightings in group {
                let surges = &mut shards[shard_of(sightings[0].combination)].surges;
                bursts.extend(surges.count(sightings, &self.timeline, sample, &settings.tuning));
            }
        }
        bursts
    }

    fn prune(&self, shards: &mut [Shard]) {
        for Shard { surges, potential } in shards {
            surges.prune(&self.timeline);
            potential.prune();
        }
    }
}
