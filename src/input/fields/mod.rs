//! From a row of named values, of any format, to a document.
//!
//! Fields are chosen for each row on its own, so that neither the order of rows nor a sample of them
//! matters: the best name with a value wins. Values decide only where no name is known.

mod exporters;
pub mod given;
pub mod names;
mod time;

use std::borrow::Cow;
use std::fmt::Display;

use anyhow::{Result, anyhow, ensure};
use groundswell_dataflows::document::Document;
use groundswell_dataflows::text::strip_markup;
use jiff::tz::TimeZone;

use self::names::Meaning;
use super::Input;
use super::batch::{Draft, Findings, Note};
use super::dates;
use super::tally::NAMED;

/// The names that a message lists.
const LISTED: usize = 24;
/// A value of fewer words is not taken for the text unless its name says so.
const PROSE_WORDS: usize = 3;

/// What the documents of one part may expand to, from pages or strings that its file holds only once.
const MOST_PART_BYTES: usize = 512 << 20;

/// What a field is to a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Time,
    Text,
    Title,
    Id,
    Source,
    Url,
    Entities,
    /// The tweets that a tweet repeats or answers.
    References,
    /// Its name tells nothing, but its value may.
    Unknown,
    Nothing,
}

impl Role {
    /// Those that an option can choose.
    pub const CHOSEN: [Self; 7] =
        [Self::Time, Self::Text, Self::Title, Self::Id, Self::Source, Self::Url, Self::Entities];

    /// Its name in messages and options.
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The field that the user has named for it.
    pub fn option(self, input: &Input) -> Option<&str> {
        let Input { time_field, text_field, title_field, id_field, source_field, url_field, entities_field, .. } =
            input;
        [time_field, text_field, title_field, id_field, source_field, url_field, entities_field]
            .get(self as usize)?
            .as_deref()
    }
}

/// Names for a message.
pub fn listed(names: impl Iterator<Item = impl AsRef<str>>) -> String {
    let mut names: Vec<_> = names.take(LISTED + 1).map(|name| format!("`{}`", shortened(name.as_ref()))).collect();
    names.get_mut(LISTED).into_iter().for_each(|last| *last = "…".into());
    names.join(", ")
}

fn shortened(text: &str) -> String {
    let end = text.floor_char_boundary(80);
    text[..end].replace(['\n', '\r'], " ") + if end < text.len() { "…" } else { "" }
}

/// A value, after the number of its field. Null is empty.
pub type Cell<'a> = (usize, Cow<'a, str>);

/// A field that some row of a part has.
pub struct Field {
    pub name: String,
    pub meaning: Meaning,
    /// A bit for each role that it has served.
    served: u8,
}

impl Field {
    /// Whether its values matter.
    pub fn is_wanted(&self) -> bool {
        self.meaning.role != Role::Nothing || self.meaning.notice.is_some() || self.meaning.clock
    }

    fn order(&self) -> (bool, u8, u8, &str) {
        (self.meaning.weak, self.meaning.depth, self.meaning.rank, &self.name)
    }
}

/// Collects the documents of one part.
pub struct Builder<'a> {
    pub input: &'a Input,
    pub fields: Vec<Field>,
    /// Where the current row is, for notes.
    pub line: u64,
    pub findings: Findings,
    zone: TimeZone,
    draft: Draft,
    /// The size of the documents so far.
    bytes: usize,
}

impl<'a> Builder<'a> {
    pub fn new(input: &'a Input) -> Self {
        let (fields, findings, draft) = Default::default();
        Self { input, fields, line: 0, findings, zone: input.timezone(), draft, bytes: 0 }
    }

    /// Makes a field known, and returns its number. The numbers count from 0.
    pub fn field(&mut self, name: &str) -> usize {
        self.fields.push(Field { name: name.into(), meaning: names::meaning(name, self.input), served: 0 });
        self.fields.len() - 1
    }

    /// Counts the current row as bad.
    pub fn reject(&mut self, cause: impl Display) {
        self.findings.bad += 1;
        if self.findings.complaints.len() < NAMED {
            self.findings.complaints.push(Note { line: self.line, text: format!("{cause:#}") });
        }
    }

    /// Makes a row a document, or counts it as none or as bad.
    pub fn row(&mut self, cells: &mut [Cell]) {
        let is_notice = |(field, value): &Cell| {
            self.fields[*field].meaning.notice.is_some_and(|is_notice| !value.is_empty() && is_notice(value))
        };
        if cells.iter().any(is_notice) {
            self.findings.passed_over += 1;
        } else if self.bytes <= MOST_PART_BYTES
            && let Err(cause) = self.document(cells)
        {
            self.reject(cause);
        }
    }

    /// Whether a row has a field of this role that is no mere stand-in.
    pub fn has(&self, cells: &[Cell], role: Role) -> bool {
        cells.iter().map(|cell| &self.fields[cell.0].meaning).any(|meaning| meaning.role == role && !meaning.weak)
    }

    fn document(&mut self, cells: &mut [Cell]) -> Result<()> {
        // For each role, the best cell, and the best one with a value.
        let (mut present, mut filled) = ([None; Role::CHOSEN.len()], [None; Role::CHOSEN.len()]);
        for (at, (field, value)) in cells.iter().enumerate() {
            let field = &self.fields[*field];
            let role = field.meaning.role as usize;
            let offer = |best: &mut Option<usize>| {
                if best.is_none_or(|best| field.order() < self.fields[cells[best].0].order()) {
                    *best = Some(at);
                }
            };
            if role < present.len() {
                offer(&mut present[role]);
                if !value.trim_ascii_start().is_empty() && !exporters::is_placeholder(value) {
                    offer(&mut filled[role]);
                }
            }
        }
        let depth = |cell: Option<usize>| cell.map_or(0, |at| self.fields[cells[at].0].meaning.depth);
        let [time, text, title, ..] = present;
        // What lies deeper than the time and the text belongs to something else.
        let whole_text = text.filter(|&at| !self.fields[cells[at].0].meaning.weak);
        let deepest = depth(time).max(depth(whole_text));
        for (role, cell) in filled.iter_mut().enumerate() {
            let limit = if role == Role::Text as usize && whole_text.is_some() { depth(text) } else { deepest };
            cell.take_if(|at| depth(Some(*at)) > limit);
        }
        let time = if self.input.undated { None } else { Some(self.time(cells, time)?) };
        if text.is_none() && (title.is_none() || self.input.text_field.is_some()) {
            filled[Role::Text as usize] = Some(self.guess_text(cells)?);
        }
        let mut take = |role: Role| {
            filled[role as usize].map_or(Cow::Borrowed(""), |at: usize| {
                self.fields[cells[at].0].served |= 1 << role as u8;
                std::mem::take(&mut cells[at].1)
            })
        };
        let mut document = Document {
            id: take(Role::Id).trim_ascii().into(),
            time: 0,
            title: plain(take(Role::Title)),
            text: plain(take(Role::Text)),
            source: take(Role::Source).trim_ascii().into(),
            url: take(Role::Url).trim_ascii().into(),
            given: self.input.entities_field.is_some().then(|| given::entities(&take(Role::Entities))).transpose()?,
        };
        document.time = time.map_or(0, |(reading, at)| self.note_time(reading, &cells[at]));
        self.bytes +=
            document.text.len() + document.title.len() + document.url.len() + document.source.len() + document.id.len();
        self.draft.documents.push(document);
        Ok(())
    }

    fn unknown<'c>(&'c self, cells: &'c [Cell], role: Role) -> impl Iterator<Item = (usize, &'c str)> {
        let free = role.option(self.input).is_none();
        let unknown = move |(_, cell): &(usize, &Cell)| free && self.fields[cell.0].meaning.role == Role::Unknown;
        cells.iter().enumerate().filter(unknown).map(|(at, cell)| (at, &*cell.1))
    }

    fn guess_text(&mut self, cells: &[Cell]) -> Result<usize> {
        let is_prose = |value: &str| value.split_whitespace().nth(PROSE_WORDS - 1).is_some() && !dates::is_date(value);
        let prose = self.unknown(cells, Role::Text).filter(|(_, value)| is_prose(value));
        let (at, _) = prose.max_by_key(|(_, value)| value.len()).ok_or_else(|| self.missing(cells, Role::Text))?;
        let name = &self.fields[cells[at].0].name;
        if !self.findings.guessed.contains(name) {
            self.findings.guessed.insert(name.clone());
        }
        Ok(at)
    }

    fn missing(&self, cells: &[Cell], role: Role) -> anyhow::Error {
        missing(role, cells.iter().map(|cell| &self.fields[cell.0].name), self.input)
    }

    /// The number of documents so far.
    pub fn documents(&self) -> usize {
        self.draft.documents.len()
    }

    /// The number of rows so far, whatever became of them.
    pub fn rows(&self) -> u64 {
        self.documents() as u64 + self.findings.bad + self.findings.passed_over
    }

    /// The documents, and what became of the rows.
    pub fn finish(mut self) -> Result<(Draft, Findings)> {
        ensure!(self.bytes <= MOST_PART_BYTES, "a few of its rows expand to more than the limit of 512 MiB");
        self.findings.documents = self.draft.documents.len() as u64;
        for field in &self.fields {
            let served = Role::CHOSEN.into_iter().filter(|&role| field.served & 1 << role as u8 != 0);
            self.findings.chosen.extend(served.map(|role| (role, field.name.clone())));
        }
        Ok((self.draft, self.findings))
    }
}

/// Says that none of the fields `seen` has this role.
pub fn missing(role: Role, seen: impl Iterator<Item = impl AsRef<str>>, input: &Input) -> anyhow::Error {
    let (word, seen) = (role.word(), listed(seen));
    let seen = if seen.is_empty() { "(there are none)".into() } else { seen };
    match role.option(input) {
        Some(name) => anyhow!("--{word}-field names `{name}`, which is not among the fields {seen}"),
        None => anyhow!("no {word} was found among the fields {seen}; name its field with --{word}-field"),
    }
}

/// Text without markup, in the same allocation where there is none.
fn plain(text: Cow<str>) -> String {
    let mut plain = match strip_markup(&text) {
        Cow::Borrowed(same) if same.len() == text.len() => text.into_owned(),
        stripped => stripped.into_owned(),
    };
    plain.truncate(exporters::without_cut_mark(&plain));
    plain
}
