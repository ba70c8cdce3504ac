//! How much an event matters.

use super::portrait::Portrait;
use super::timing::Timing;
use crate::events::Event;
use crate::statistics::poisson_surprise;

/// The score of an event whose most telling term has this `usual` rate.
pub fn score(event: &Event, portrait: &Portrait, timing: &Timing, usual: f64) -> f64 {
    let surprise = poisson_surprise(timing.busiest_reports, usual * timing.busiest_documents);
    let placed = portrait
        .actors
        .iter()
        .filter(|actor| actor.entity.place.is_some())
        .map(|actor| actor.share)
        .fold(0.0, f32::max);
    let named = portrait.actors.first().map_or(0.0, |actor| actor.share);
    (surprise + libm::log(event.documents.into())) * f64::from((0.3 + named) * (0.5 + placed))
}
