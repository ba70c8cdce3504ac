//! Personal views: which events a reader wants, and in what order.

use anyhow::{Context, Result, ensure};
use groundswell_dataflows::analysis::{Entity, Extent, Kind};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::{Document, GivenEntity, Time};
use groundswell_dataflows::entities::{Analyser, ReadingSettings};
use groundswell_dataflows::key::Key;
use groundswell_dataflows::text::fold;
use jiff::tz::TimeZone;

use crate::input::date_span;
use crate::output::ranking::Ranking;

/// Which events to show. It changes nothing of what is found.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "View")]
pub struct View {
    /// Only events with this person, organisation or place; repeat it for any of several
    #[arg(long, value_name = "NAME", value_parser = phrase)]
    entity: Vec<String>,

    /// Only events at this place, or in this country; repeat it for any of several
    #[arg(long, value_name = "NAME", value_parser = phrase)]
    place: Vec<String>,

    /// Only events with all these words in their topic, keywords or headline; repeat it for any of several
    #[arg(long, value_name = "WORDS", value_parser = phrase)]
    topic: Vec<String>,

    /// Only events with a document on or after this date or time
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<String>,

    /// Only events with a document on or before this date or time
    #[arg(long, value_name = "DATE", value_parser = date)]
    until: Option<String>,

    /// The order of the list
    #[arg(long, value_enum, default_value_t)]
    pub rank: Ranking,
}

fn date(text: &str) -> Result<String> {
    date_span(text, &TimeZone::UTC).map(|_| text.into())
}

/// Accepts text that has a word.
pub fn phrase(text: &str) -> Result<String> {
    ensure!(text.contains(char::is_alphanumeric), "expected a word or more");
    Ok(text.trim().into())
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The folded words of `text` between spaces, so that one such string contains another only as whole words.
pub fn words(text: &str) -> String {
    split(&fold(text)).fold(" ".into(), |joined, word| joined + word + " ")
}

/// What the engine takes `name` for: "US" is the United States.
pub fn canonical(name: &str, kind: Kind, analyser: &mut Analyser) -> Option<Entity> {
    let given = Some(vec![GivenEntity { name: name.into(), kind }]);
    analyser.analyse(&Document { text: name.into(), given, ..Document::default() }).entities.into_iter().next()
}

/// A name that a user has asked for.
#[derive(Clone)]
pub struct Sought {
    pub typed: String,
    canonical: Option<String>,
    country: Option<[u8; 2]>,
}

impl Sought {
    pub fn new(name: &str, kind: Kind, analyser: &mut Analyser) -> Self {
        let entity = canonical(name, kind, analyser);
        let country = entity.as_ref().and_then(|entity| entity.place).filter(|place| place.extent == Extent::Country);
        let canonical = entity.map(|entity| words(&entity.name));
        Self { typed: words(name), canonical, country: country.map(|place| place.country) }
    }

    /// Whether `name` is another name of it, or has it as whole words.
    pub fn is(&self, name: &str) -> bool {
        let name = words(name);
        name.contains(&self.typed) || self.canonical.as_ref() == Some(&name)
    }

    fn is_place_of(&self, record: &Record) -> bool {
        record.entities.iter().any(|entity| entity.kind == Kind::Location && self.is(&entity.name))
            || record.place.as_ref().is_some_and(|at| self.is(&at.name) || Some(at.place.country) == self.country)
    }
}

/// A view, ready to judge events.
#[derive(Default)]
pub struct Filter {
    entities: Vec<Sought>,
    places: Vec<Sought>,
    /// The stems of each topic, and what stems an event's words.
    topics: Option<(Vec<Vec<Key>>, Analyser)>,
    since: Option<Time>,
    until: Option<Time>,
    pub ranking: Ranking,
}

impl View {
    /// Names are read as `reading` says, and dates in `zone`.
    pub fn filter(&self, reading: &ReadingSettings, zone: &TimeZone) -> Result<Filter> {
        let since =
            self.since.as_ref().map(|date| date_span(date, zone)).transpose().context("--since")?.map(|span| span.0);
        let until =
            self.until.as_ref().map(|date| date_span(date, zone)).transpose().context("--until")?.map(|span| span.1);
        ensure!(since.zip(until).is_none_or(|(since, until)| since <= until), "--since is after --until");
        let mut filter = Filter { since, until, ranking: self.rank, ..Filter::default() };
        if self.entity.len() + self.place.len() + self.topic.len() > 0 {
            let mut analyser = Analyser::new(reading);
            filter.entities = self.entity.iter().map(|name| Sought::new(name, Kind::Other, &mut analyser)).collect();
            filter.places = self.place.iter().map(|name| Sought::new(name, Kind::Location, &mut analyser)).collect();
            let stems = |topic: &String| split(topic).map(|word| analyser.stem_of(word)).collect();
            let topics: Vec<_> = self.topic.iter().map(stems).collect();
            filter.topics = (!topics.is_empty()).then_some((topics, analyser));
        }
        Ok(filter)
    }
}

impl Filter {
    pub fn admits(&mut self, record: &Record) -> bool {
        let named = |sought: &Sought| record.entities.iter().any(|entity| sought.is(&entity.name));
        self.since.is_none_or(|since| record.end >= since)
            && self.until.is_none_or(|until| record.start <= until)
            && (self.entities.is_empty() || self.entities.iter().any(named))
            && (self.places.is_empty() || self.places.iter().any(|sought| sought.is_place_of(record)))
            && self.topics.as_mut().is_none_or(|(topics, analyser)| {
                let texts = record.topic.iter().chain(&record.keywords).map(|text| &**text).chain([&*record.headline]);
                let stems: Vec<_> = texts.flat_map(split).map(|word| analyser.stem_of(word)).collect();
                topics.iter().any(|topic| topic.iter().all(|stem| stems.contains(stem)))
            })
    }

    /// Leaves the admitted records, best first.
    pub fn select(&mut self, records: &mut Vec<Record>) {
        records.retain(|record| self.admits(record));
        records.sort_unstable_by(|a, b| self.ranking.order(a, b));
    }
}
