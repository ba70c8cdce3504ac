//! How a run went, for the page.

use std::time::Instant;

use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::Time;
use groundswell_dataflows::settings::Settings;
use groundswell_dataflows::sift::Census;
use indicatif::HumanCount;
use serde::Serialize;

use crate::config;
use crate::output::ranking::Ranking;
use crate::output::summary;

/// A run without its events.
#[derive(Serialize)]
pub struct Run {
    pub live: bool,
    pub ranking: Ranking,
    period_seconds: Time,
    documents: u64,
    /// Those that the view admits, of which the page may have only the best.
    pub events: usize,
    /// The start of each period with documents, and their number.
    volume: Vec<(Time, u64)>,
    /// Titled tables of names and values.
    facts: Vec<(&'static str, Vec<(String, String)>)>,
}

impl Run {
    /// A run that `began` then. `uncounted` are the rows that the census does not tell of, by their fate.
    pub fn new(
        settings: &Settings,
        census: &Census,
        uncounted: &[(u64, &'static str)],
        volume: Vec<(Time, u64)>,
        began: Instant,
    ) -> Self {
        let counts = [(census.total(), "read"), (census.originals, "kept as evidence")].into_iter();
        let fates = summary::filters(census).into_iter().chain(uncounted.iter().copied());
        let counts = counts.chain(fates.filter(|(number, _)| *number > 0));
        let documents = counts.map(|(number, what)| (what.into(), HumanCount(number).to_string())).collect();
        let mut chosen = vec![
            ("method".into(), format!("{:?}", settings.method).to_lowercase()),
            ("period".into(), summary::span(settings.clock.length)),
        ];
        chosen.extend(options().filter(|(name, _)| name != "method" && name != "period"));
        let seconds = began.elapsed().as_secs_f64();
        let timing = vec![
            ("seconds".into(), format!("{seconds:.2}")),
            ("documents a second".into(), HumanCount((census.total() as f64 / seconds) as u64).to_string()),
            ("Groundswell version".into(), env!("CARGO_PKG_VERSION").into()),
        ];
        let facts = vec![("Documents", documents), ("Settings", chosen), ("Time taken", timing)];
        Self { volume, facts, ..Self::bare(settings.clock.length, census.total()) }
    }

    /// All that stored events tell of their run.
    pub fn of_stored(records: &[Record]) -> Self {
        // Every step from one period to another is a whole number of periods.
        let steps = records.iter().flat_map(|record| record.profile.windows(2)).map(|pair| pair[1].time - pair[0].time);
        let documents = records.iter().map(|record| u64::from(record.documents)).sum();
        let stored = [("in stored events".into(), HumanCount(documents).to_string())].into_iter();
        let facts = vec![("Documents", stored.chain(options()).collect())];
        Self { facts, ..Self::bare(steps.min().unwrap_or(Settings::LIVE_PERIOD), documents) }
    }

    fn bare(period_seconds: Time, documents: u64) -> Self {
        let (ranking, volume, facts) = Default::default();
        Self { live: false, ranking, period_seconds, documents, events: 0, volume, facts }
    }
}

fn options() -> impl Iterator<Item = (String, String)> {
    config::given().iter().map(|given| (given.name.clone(), given.values.join(", ")))
}
