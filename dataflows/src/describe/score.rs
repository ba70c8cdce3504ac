//! How much an event matters: its reports, times how new they are, times how much they read like a
//! happening. Size alone would put templates and routine first.

use std::sync::LazyLock;

use super::portrait::{Actor, Portrait, Trait};
use super::timing::Timing;
use crate::analysis::Kind;
use crate::entities::{Analyser, ReadingSettings};
use crate::events::Event;
use crate::tuning::Tuning;
use crate::weights::vector::{Term, short};

/// The logarithm of the rise that is granted to any event, so that without a history size still counts.
const LEAST_RISE: f32 = 0.1;
/// The weight of such words at which an event reads fully like a happening.
const FULL_HAPPENING: f32 = 0.4;
/// Copies add a little, as reach.
const REACH_POWER: f32 = 0.05;

/// The stems of English words for things that happen: disasters, violence, verdicts, votes, victories.
static HAPPENINGS: LazyLock<Vec<Term>> = LazyLock::new(|| {
    let mut analyser = Analyser::new(&ReadingSettings::default());
    let words = include_str!("happenings.txt").split_whitespace();
    let mut stems: Vec<_> = words.map(|word| short(analyser.stem_of(word))).collect();
    stems.sort_unstable();
    stems
});

/// The score of an event.
pub fn score(event: &Event, portrait: &Portrait, timing: &Timing, tuning: &Tuning) -> f64 {
    let naming = |wanted: &dyn Fn(&Actor) -> bool| {
        portrait.actors.iter().filter(|actor| wanted(actor)).map(|actor| actor.share).fold(0.0, f32::max)
    };
    let happenings =
        portrait.core.0.iter().zip(&portrait.traits).filter(|((term, _), _)| HAPPENINGS.binary_search(term).is_ok());
    let happening: f32 = happenings.map(|(_, found)| if found.named { 0.0 } else { found.weight * found.share }).sum();
    let likeness = tuning.rank_agreement * portrait.agreement
        + tuning.rank_happening * (happening / FULL_HAPPENING).min(1.0)
        + tuning.rank_place * naming(&|actor| actor.entity.place.is_some())
        + tuning.rank_person * naming(&|actor| actor.entity.kind == Kind::Person)
        - tuning.rank_organization * naming(&|actor| actor.entity.kind == Kind::Organization)
        - tuning.rank_restating * event.restates;
    let novelty = libm::powf(LEAST_RISE + mean_log_rise(&portrait.traits), tuning.rank_rise)
        * libm::powf(1.0 + event.burst / tuning.burst_surprise, tuning.rank_burst);
    // One report is a rumour: it is the second that makes an event.
    let reports = (timing.busiest_reports as f32 - 0.5) * libm::powf(event.documents as f32, REACH_POWER);
    (reports * novelty * libm::expf(likeness)).into()
}

fn mean_log_rise(traits: &[Trait]) -> f32 {
    let weight = |found: &Trait| found.weight * found.weight * found.share;
    let sum: f32 = traits.iter().map(|found| weight(found) * libm::logf(found.rise.max(1.0))).sum();
    sum / traits.iter().map(weight).sum::<f32>().max(f32::MIN_POSITIVE)
}
