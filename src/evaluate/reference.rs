//! Events against a list of what happened, by the rule of Vavliakis et al.: the same entities, within 24 hours.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Result, ensure};
use groundswell_dataflows::analysis::{Entity, Kind};
use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::entities::{Analyser, ReadingSettings};
use jiff::tz::TimeZone;
use serde::Serialize;

use super::Part;
use super::rows::{self, Row};
use crate::input::{date_span, given_entities};
use crate::output::json::rounded;
use crate::view::words;

const DATE: [&str; 4] = ["date", "time", "start", "day"];
const TEXT: [&str; 6] = ["text", "what", "description", "title", "headline", "event"];
/// Entries moved by this much are found only by chance.
const CHANCE_SHIFT: Time = 10 * DAY;
/// The events that are matched at a time when only the number of found entries is wanted.
const SIEVE: usize = 2048;

/// Something that happened.
#[derive(Clone, Serialize)]
pub struct Entry {
    pub date: String,
    pub text: String,
    pub entities: Vec<String>,
    #[serde(skip)]
    span: (Time, Time),
    #[serde(skip)]
    names: Vec<Name>,
    #[serde(skip)]
    words: String,
}

#[derive(Clone)]
struct Name {
    words: String,
    is_place: bool,
}

impl Name {
    fn new(name: &str, kind: Kind) -> Self {
        Self { words: words(name), is_place: kind == Kind::Location }
    }

    /// "Obama" is "Barack Obama", but "Ossetia" is not "South Ossetia".
    fn is(&self, other: &Self) -> bool {
        let shortens = |long: &Self, short: &Self| !long.is_place && long.words.ends_with(&short.words);
        self.words == other.words || shortens(self, other) || shortens(other, self)
    }

    fn last_word(&self) -> &str {
        self.words.split_whitespace().next_back().unwrap_or_default()
    }
}

impl Entry {
    fn new(row: &Row, analyser: &mut Analyser, zone: &TimeZone) -> Result<Self> {
        let (date, text) = (row.get(&DATE)?, row.find(&TEXT).unwrap_or_default());
        let given = Some(given_entities(row.find(&["entities"]).unwrap_or_default())?).filter(|it| !it.is_empty());
        ensure!(given.is_some() || !text.is_empty(), "it has neither `text` nor `entities`");
        let first = date_span(date, zone)?;
        let last = row.find(&["end"]).map_or(Ok(first), |end| date_span(end, zone))?;
        ensure!(first.0 <= last.1, "its `end` is before its date");
        let entities = analyser.analyse(&Document { text: text.into(), given, ..Document::default() }).entities;
        let names = entities.iter().map(|Entity { name, kind, .. }| Name::new(name, *kind)).collect();
        let entities = entities.iter().map(|entity| entity.name.to_string()).collect();
        Ok(Self { date: date.into(), text: text.into(), entities, span: (first.0, last.1), names, words: words(text) })
    }

    /// Two shared names are enough, and so is an entry's only one. One of several needs a keyword too, or any event
    /// in a large country would match most of that day's entries.
    fn is_about(&self, names: &[Name], keywords: &LazyCell<Vec<String>, impl FnOnce() -> Vec<String>>) -> bool {
        let shared = self.names.iter().filter(|own| names.iter().any(|name| name.is(own))).count();
        let is_told = |keyword: &String| {
            self.words.contains(keyword) && !self.names.iter().any(|name| name.words.contains(keyword))
        };
        shared >= self.names.len().clamp(1, 2) || shared == 1 && keywords.iter().any(is_told)
    }
}

/// The entries in order of time.
pub struct Reference(Vec<Entry>);

/// What the best `length` events find.
#[derive(Serialize)]
pub struct Recall {
    pub length: usize,
    pub found: usize,
    pub recall: f64,
    /// The entries found if each event may take only one, so that a long event gains nothing by its length.
    pub one_each: usize,
    /// The entries that they would find if all were ten days later.
    pub chance: usize,
    /// Those of the events that match only entries which better ones have found.
    pub repeats: usize,
}

#[derive(Serialize)]
pub struct Coverage {
    pub entries: usize,
    /// These cannot be found.
    pub without_entities: usize,
    /// The last is of the whole list.
    pub recall: Vec<Recall>,
    /// From an entry's beginning to the first detection of an event that matches it, or 0 if that was earlier.
    pub delay_hours: Option<Delay>,
    pub missed: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Delay {
    pub median: f64,
    pub p90: f64,
}

/// For each entry, the place of its best event in the list and the time of its first; and the places of repeats.
struct Matches {
    entries: Vec<Option<(usize, Time)>>,
    repeats: Vec<usize>,
    /// The places of the events that have taken an entry of their own, the better ones choosing first.
    takers: Vec<usize>,
}

impl Matches {
    fn found(&self, length: usize) -> usize {
        self.entries.iter().flatten().filter(|(at, _)| *at < length).count()
    }

    fn one_each(&self, length: usize) -> usize {
        self.takers.partition_point(|&at| at < length)
    }
}

impl Reference {
    pub fn read(path: &Path, reading: &ReadingSettings, zone: &TimeZone) -> Result<Self> {
        let analyser = &mut Analyser::new(reading);
        let mut entries = rows::read(path, &DATE, |row| Entry::new(row, analyser, zone))?;
        ensure!(!entries.is_empty(), "{} has no entries", path.display());
        entries.sort_by(|a, b| (a.span, &a.text).cmp(&(b.span, &b.text)));
        Ok(Self(entries))
    }

    /// The last third is held out, as the future is.
    pub fn of(&self, part: Part) -> Vec<&Entry> {
        let cut = self.0[self.0.len() * 2 / 3].span;
        self.0.iter().filter(|entry| part.has(entry.span >= cut)).collect()
    }

    /// The mean recall of `events`, which are best first, at these `lengths`, with one entry for each event.
    pub fn mean_recall(&self, events: &[Record], lengths: &[usize], part: Part) -> f64 {
        let longest = lengths.iter().copied().max().unwrap_or_default().min(events.len());
        let matches = matches(&self.of(part), &events[..longest], 0);
        let found: usize = lengths.iter().map(|&length| matches.one_each(length)).sum();
        found as f64 / (lengths.len() * matches.entries.len()) as f64
    }

    /// How many entries any of `events` finds.
    pub fn found(&self, events: &[Record]) -> usize {
        let mut sought = self.of(Part::All);
        // The best events find most entries, which the rest need not be compared with.
        for events in events.chunks(SIEVE) {
            let mut found = matches(&sought, events, 0).entries.into_iter();
            sought.retain(|_| found.next().flatten().is_none());
        }
        self.0.len() - sought.len()
    }

    pub fn compare(&self, events: &[Record], lengths: &[usize]) -> Coverage {
        let entries = self.of(Part::All);
        let (real, moved) = (matches(&entries, events, 0), matches(&entries, events, CHANCE_SHIFT));
        let lengths: BTreeSet<_> = lengths.iter().map(|&it| it.min(events.len())).chain([events.len()]).collect();
        let recall = |length| Recall {
            length,
            found: real.found(length),
            recall: rounded(real.found(length) as f64 / entries.len() as f64),
            one_each: real.one_each(length),
            chance: moved.found(length),
            repeats: real.repeats.partition_point(|&at| at < length),
        };
        let pairs = || entries.iter().zip(&real.entries);
        let mut delays: Vec<_> =
            pairs().filter_map(|(entry, found)| Some(((*found)?.1 - entry.span.0).max(0))).collect();
        delays.sort_unstable();
        let hours = |percent: usize| rounded(delays[(delays.len() * percent).div_ceil(100) - 1] as f64 / HOUR as f64);
        Coverage {
            entries: entries.len(),
            without_entities: entries.iter().filter(|entry| entry.names.is_empty()).count(),
            recall: lengths.into_iter().map(recall).collect(),
            delay_hours: (!delays.is_empty()).then(|| Delay { median: hours(50), p90: hours(90) }),
            missed: pairs().filter(|(_, found)| found.is_none()).map(|(entry, _)| Entry::clone(entry)).collect(),
        }
    }
}

fn matches(entries: &[&Entry], events: &[Record], shift: Time) -> Matches {
    let mut by_word = HashMap::<&str, Vec<usize>>::new();
    for (at, entry) in entries.iter().enumerate() {
        entry.names.iter().for_each(|name| by_word.entry(name.last_word()).or_default().push(at));
    }
    let mut matches = Matches { entries: vec![None; entries.len()], repeats: Vec::new(), takers: Vec::new() };
    let mut taken = vec![false; entries.len()];
    for (place, event) in events.iter().enumerate() {
        let names: Vec<_> = event.entities.iter().map(|entity| Name::new(&entity.name, entity.kind)).collect();
        let keywords = LazyCell::new(|| event.keywords.iter().map(|keyword| words(keyword)).collect());
        let (mut matched, mut new) = (false, false);
        for &at in names.iter().filter_map(|name| by_word.get(name.last_word())).flatten() {
            let (from, to) = (entries[at].span.0 + shift - DAY, entries[at].span.1 + shift + DAY);
            let period = event.periods.iter().find(|(start, end)| *start <= to && *end >= from);
            if let Some(&(start, _)) = period.filter(|_| entries[at].is_about(&names, &keywords)) {
                if matches.takers.last() != Some(&place) && !std::mem::replace(&mut taken[at], true) {
                    matches.takers.push(place);
                }
                let detected = event.detected.max(start);
                let (best, first) = matches.entries[at].get_or_insert((place, detected));
                (*first, matched, new) = (detected.min(*first), true, new || *best == place);
            }
        }
        matches.repeats.extend((matched && !new).then_some(place));
    }
    matches
}
