//! How much an event matters: its reports, times how new they are, times how much they read like a
//! happening. Size alone would put templates and routine first.

use super::happenings::is_happening;
use super::portrait::{Actor, Portrait, Trait};
use super::timing::Timing;
use crate::analysis::Kind;
use crate::events::Event;
use crate::tuning::Tuning;

/// The logarithm of the rise that is granted to any event, so that without a history size still counts.
const LEAST_RISE: f32 = 0.1;
/// Added to the agreement on names, which is taken to be middling where there are none to compare.
const LEAST_AGREEMENT: f32 = 0.05;
const UNKNOWN_AGREEMENT: f32 = 0.3;
/// The weight of words for happenings at which an event reads fully like a happening.
const FULL_HAPPENING: f32 = 0.4;
const RISE_PER_REPORT: f32 = 1.5;
/// Documents that agree on this many weighty terms agree fully on what happened.
const FULL_SUBSTANCE: f32 = 4.0;
/// Copies add a little, as reach.
const REACH_POWER: f32 = 0.05;

/// The score of an event.
pub fn score(event: &Event, portrait: &Portrait, timing: &Timing, tuning: &Tuning) -> f64 {
    let naming = |wanted: &dyn Fn(&Actor) -> bool| {
        portrait.actors.iter().filter(|actor| wanted(actor)).map(|actor| actor.share).fold(0.0, f32::max)
    };
    let happenings = portrait.core.0.iter().zip(&portrait.traits).filter(|((term, _), _)| is_happening(*term));
    let happening: f32 = happenings.map(|(_, found)| if found.named { 0.0 } else { found.weight * found.share }).sum();
    let substance: f32 =
        portrait.traits.iter().map(|found| found.share * found.share * found.weight.min(0.25) * 4.0).sum();
    let likeness = tuning.rank_agreement
        * libm::logf(LEAST_AGREEMENT + portrait.agreement.unwrap_or(UNKNOWN_AGREEMENT))
        - tuning.rank_formula * portrait.formula
        + tuning.rank_happening * (happening / FULL_HAPPENING).min(1.0)
        + tuning.rank_lead
            * portrait.traits.first().filter(|lead| lead.named).map_or(0.0, |lead| lead.share * lead.weight * 2.0)
        + tuning.rank_substance * libm::logf(substance.clamp(1.0, FULL_SUBSTANCE))
        + tuning.rank_place * naming(&|actor| actor.entity.place.is_some())
        + tuning.rank_person * naming(&|actor| actor.entity.kind == Kind::Person)
        - tuning.rank_organization * naming(&|actor| actor.entity.kind == Kind::Organization)
        - tuning.rank_restating * event.restates;
    let novelty = libm::powf(LEAST_RISE + mean_log_rise(&portrait.traits, timing.busiest_reports), tuning.rank_rise)
        * libm::powf(1.0 + event.burst / tuning.burst_surprise.max(1.0), tuning.rank_burst);
    // One report is a rumour: it is the second that makes an event.
    let reports = libm::powf(timing.busiest_reports as f32 - 0.5, tuning.rank_reports)
        * libm::powf(event.documents as f32, REACH_POWER);
    // Extreme constants can overflow, and JSON has no number for that.
    (10.0 * reports * novelty * libm::expf(likeness)).min(f32::MAX).into()
}

/// A rise may be one source's doing, so it counts only as far as independent `reports` bear it out.
fn mean_log_rise(traits: &[Trait], reports: u32) -> f32 {
    let weight = |found: &Trait| found.weight * found.weight * found.share;
    let sum: f32 = traits
        .iter()
        .map(|found| weight(found) * libm::logf(found.rise.clamp(1.0, RISE_PER_REPORT * reports.max(1) as f32)))
        .sum();
    sum / traits.iter().map(weight).sum::<f32>().max(f32::MIN_POSITIVE)
}
