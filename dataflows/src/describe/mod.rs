//! What happened, who, where and when, and how much does it matter? From an event to its record.

mod happenings;
mod headline;
mod portrait;
mod record;
mod score;
mod timing;

pub use self::record::{Evidence, Level, Name, Record, Whereabouts};
pub use self::timing::quiet_from;
use crate::events::Event;
use crate::key::Key;
use crate::settings::Settings;
use crate::weights::vector::Probe;

/// The documents that a record quotes.
const QUOTES: usize = 5;

/// The record of an announced event. It has a headline and evidence if it is `quoted`.
pub fn describe(event: &Event, story: Key, quoted: bool, settings: &Settings, probe: &mut Probe) -> Record {
    let portrait = portrait::Portrait::of(event, probe);
    let timing = timing::Timing::of(event, settings.clock);
    let usual = event
        .literal
        .as_ref()
        .map_or_else(|| portrait.usual(f64::from(event.observed) / timing.stream_documents), |literal| literal.usual);
    let evidence = if quoted { headline::most_typical(event, &portrait, probe, QUOTES) } else { Vec::new() };
    let (keywords, keyword_evidence) = portrait.keywords();
    Record {
        id: event.id,
        story,
        score: score::score(event, &portrait, &timing, &settings.tuning),
        headline: evidence.first().map(|first| first.text.clone()).unwrap_or_default(),
        start: timing.start,
        detected: settings.clock.start_of(event.detected.unwrap_or_default() + 1),
        peak: timing.peak,
        end: timing.end,
        spread: timing.spread,
        entities: portrait.entities(),
        keywords,
        keyword_evidence,
        topic: portrait.topic,
        place: portrait.place,
        documents: event.documents,
        observed: event.observed,
        expected: usual * timing.stream_documents,
        profile: timing::profile(event, settings.clock, usual),
        periods: timing.periods,
        evidence,
    }
}
