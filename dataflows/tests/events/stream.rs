//! Invented streams, and running the graph on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use groundswell_dataflows::chronicle::{Change, Report, Wanted};
use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::feed::Documents;
use groundswell_dataflows::run::Job;
use groundswell_dataflows::settings::{Method, Settings};
use groundswell_dataflows::warm::Prior;
use proptest::test_runner::{Config, RngSeed};

/// 2024-01-01.
pub const START: Time = 19_723 * DAY;

const TOWNS: [&str; 8] = ["Paris", "Madrid", "Chicago", "Nairobi", "Osaka", "Lima", "Toronto", "Sydney"];

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 20, ..Config::default() }
}

pub fn settings(method: Method) -> Settings {
    Settings { method, ..Settings::new(HOUR) }
}

/// How the graph is run.
#[derive(Clone, Copy, PartialEq)]
pub enum Run {
    /// It has learned from all the documents beforehand.
    Retrospective,
    /// It knows nothing in advance.
    Causal,
    /// The same, and it reports every change.
    Live,
}

pub struct Stream {
    pub documents: Vec<Document>,
    pub random: Rng,
}

impl Stream {
    pub fn new(seed: u64) -> Self {
        Self { documents: Vec::new(), random: Rng::with_seed(seed) }
    }

    /// Words of no language, from a vocabulary of 8,000.
    pub fn filler(&mut self, words: usize) -> String {
        let syllables = "ba do gu ki lo mu na po ru ta vo zu bri dra flo gra klo pru tro vla";
        let syllables: Vec<_> = syllables.split(' ').collect();
        let word = |_| (0..3).map(|_| syllables[self.random.usize(..20)]).collect::<String>() + "k";
        (0..words).map(word).collect::<Vec<_>>().join(" and the ")
    }

    /// A post from a source of its own, whose id begins with `label`.
    pub fn post(&mut self, label: &str, time: Time, text: String) -> &mut Document {
        let id = format!("{label}-{}", self.documents.len());
        let source = format!("author of {id}").into();
        self.documents.push(Document { id: id.into(), time: START + time, text, source, ..Document::default() });
        self.documents.last_mut().unwrap()
    }

    /// Unrelated posts, which name a few towns at a steady rate.
    pub fn chatter(&mut self, from: Time, length: Time, posts: usize) -> &mut Self {
        for _ in 0..posts {
            let (time, town) = (from + self.random.i64(0..length), TOWNS[self.random.usize(..TOWNS.len())]);
            let text = format!("The {} in {town} with the {}.", self.filler(3), self.filler(3));
            self.post("chatter", time, text);
        }
        self
    }

    /// Independent reports: each names `place` and has most of `words`, in its own order, among its own.
    pub fn happening(
        &mut self,
        label: &str,
        place: &str,
        words: &str,
        from: Time,
        length: Time,
        posts: usize,
    ) -> &mut Self {
        for _ in 0..posts {
            let mut words: Vec<_> = words.split(' ').collect();
            self.random.shuffle(&mut words);
            let text = format!("The {} in {place} with the {}.", words[1..].join(" and the "), self.filler(2));
            let time = from + self.random.i64(0..length);
            self.post(label, time, text);
        }
        self
    }

    pub fn reports(&self, settings: &Settings, workers: usize, run: Run) -> Vec<Report> {
        let mut sample = if run == Run::Retrospective { self.documents.clone() } else { Vec::new() };
        sample.sort_by_cached_key(Document::identity);
        let (prior, wanted) = (
            Prior::learn(sample, settings),
            Wanted { changes: run == Run::Live, assignments: true, ..Wanted::default() },
        );
        let feed = Arc::new(Documents::new(self.documents.clone(), settings));
        Job { settings: Arc::new(settings.clone()), prior, wanted, workers }.run(feed, Vec::new()).unwrap()
    }

    /// The events of a retrospective run, best first.
    pub fn events(&self, method: Method) -> Vec<Record> {
        last_records(self.reports(&settings(method), 2, Run::Retrospective))
    }
}

/// The last record of each unmerged event, best first.
pub fn last_records(reports: Vec<Report>) -> Vec<Record> {
    let mut last = BTreeMap::new();
    for report in reports {
        match report {
            Report::Event(Change::Merged(_), record) => _ = last.remove(&record.id),
            Report::Event(_, record) => _ = last.insert(record.id, *record),
            _ => {}
        }
    }
    let mut records: Vec<_> = last.into_values().collect();
    records.sort_by(Record::by_rank);
    records
}

/// The label of an event's most typical document.
pub fn label(event: &Record) -> &str {
    event.evidence[0].id.split('-').next().unwrap()
}

pub fn labels(events: &[Record]) -> Vec<&str> {
    events.iter().map(label).collect()
}

pub fn the<'a>(events: &'a [Record], wanted: &str) -> &'a Record {
    match events.iter().filter(|event| label(event) == wanted).collect::<Vec<_>>()[..] {
        [one] => one,
        _ => panic!("expected one event of {wanted}, among {:?}", labels(events)),
    }
}
