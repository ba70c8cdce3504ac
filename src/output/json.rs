//! Events and documents as JSON.

use std::fmt::{self, Display};
use std::io::{self, Write};

use groundswell_dataflows::chronicle::Change;
use groundswell_dataflows::describe::{Name, Record};
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::key::Key;
use serde::{Serialize, Serializer};

use super::ranking::increase;

/// A time, shown in RFC 3339 and UTC.
#[derive(Clone, Copy)]
pub struct Stamp(pub Time);

impl Stamp {
    pub fn timestamp(self) -> jiff::Timestamp {
        // The close of the last period of the year 9999 is just out of range.
        jiff::Timestamp::from_second(self.0).unwrap_or(if self.0 < 0 {
            jiff::Timestamp::MIN
        } else {
            jiff::Timestamp::MAX
        })
    }
}

impl Display for Stamp {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.timestamp().fmt(formatter)
    }
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The id of an event or story, shown as 16 hexadecimal digits.
#[derive(Clone, Copy)]
pub struct Id(pub Key);

impl Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// To three decimal places.
pub fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}

/// A document in the form of the output.
#[derive(Serialize)]
pub struct DocumentLine<'a> {
    id: &'a str,
    time: Stamp,
    title: &'a str,
    text: &'a str,
    source: &'a str,
    url: &'a str,
}

impl<'a> From<&'a Document> for DocumentLine<'a> {
    fn from(Document { id, time, title, text, source, url, .. }: &'a Document) -> Self {
        Self { id, time: Stamp(*time), title, text, source, url }
    }
}

/// One change to an event, in a live run.
pub struct Numbered {
    pub sequence: u64,
    pub change: Change,
    pub record: Box<Record>,
}

/// An event in the form of the output.
#[derive(Serialize)]
pub struct EventLine<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    into: Option<Id>,
    id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<usize>,
    score: f64,
    headline: &'a str,
    start: Stamp,
    detected: Stamp,
    peak: Stamp,
    end: Stamp,
    periods: Vec<[Stamp; 2]>,
    spread_seconds: Time,
    entities: &'a [Name],
    keywords: Vec<&'a str>,
    topic: Vec<&'a str>,
    place: Option<PlaceLine<'a>>,
    documents: u32,
    observed: u32,
    expected: f64,
    increase: f64,
    evidence: Vec<&'a str>,
    story: Id,
    quotes: Vec<Quote<'a>>,
    /// Time, documents, observed, expected.
    profile: Vec<(Stamp, u32, u32, f64)>,
}

#[derive(Serialize)]
struct PlaceLine<'a> {
    name: &'a str,
    latitude: f32,
    longitude: f32,
    country: Option<&'a str>,
}

#[derive(Serialize)]
struct Quote<'a> {
    time: Stamp,
    text: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    source: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    url: &'a str,
}

impl<'a> EventLine<'a> {
    fn new(record: &'a Record) -> Self {
        let (profile, evidence) = (record.profile.iter(), record.evidence.iter());
        Self {
            sequence: None,
            change: None,
            into: None,
            id: Id(record.id),
            rank: None,
            score: rounded(record.score),
            headline: &record.headline,
            start: Stamp(record.start),
            detected: Stamp(record.detected),
            peak: Stamp(record.peak),
            end: Stamp(record.end),
            periods: record.periods.iter().map(|&(from, to)| [Stamp(from), Stamp(to)]).collect(),
            spread_seconds: record.spread,
            entities: &record.entities,
            keywords: record.keywords.iter().map(AsRef::as_ref).collect(),
            topic: record.topic.iter().map(AsRef::as_ref).collect(),
            place: record.place.as_ref().map(|at| PlaceLine {
                name: &at.name,
                latitude: at.place.latitude,
                longitude: at.place.longitude,
                country: str::from_utf8(&at.place.country).ok().filter(|code| code.chars().all(char::is_alphabetic)),
            }),
            documents: record.documents,
            observed: record.observed,
            expected: rounded(record.expected),
            increase: rounded(increase(record)),
            evidence: evidence.clone().map(|quote| &*quote.id).collect(),
            story: Id(record.story),
            quotes: evidence
                .map(|it| Quote { time: Stamp(it.time), text: &it.text, source: &it.source, url: &it.url })
                .collect(),
            profile: profile.map(|at| (Stamp(at.time), at.documents, at.observed, rounded(at.expected))).collect(),
        }
    }

    /// An event in a ranked list.
    pub fn ranked(record: &'a Record, rank: usize) -> Self {
        Self { rank: Some(rank), ..Self::new(record) }
    }

    /// The `sequence`th change of a live run.
    pub fn changed(record: &'a Record, change: Change, sequence: u64) -> Self {
        let (change, into) = match change {
            Change::New => ("new", None),
            Change::Updated => ("updated", None),
            Change::Merged(into) => ("merged", Some(Id(into))),
            Change::Ended => ("ended", None),
        };
        Self { sequence: Some(sequence), change: Some(change), into, ..Self::new(record) }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_line(out, self)
    }
}

/// Writes one line of JSON Lines.
pub fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    super::safe::json(&mut *out, value)?;
    out.write_all(b"\n")
}
