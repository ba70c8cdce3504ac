//! What parsing one part yields.

use std::collections::BTreeSet;

use groundswell_dataflows::document::{Document, Time};
use serde::{Deserialize, Serialize};

use super::dates::DateOrder;
use super::fields::Role;

/// Documents whose dates may yet turn out to have the month first.
#[derive(Default, Serialize, Deserialize)]
pub struct Draft {
    /// With the day first.
    pub documents: Vec<Document>,
    /// The positions of the ambiguous ones, with their other time.
    pub month_first: Vec<(usize, Time)>,
}

impl Draft {
    /// The finished documents, unless they need an `order` that is not known.
    pub fn settle(mut self, order: Option<DateOrder>) -> Result<Vec<Document>, Self> {
        match order {
            None if !self.month_first.is_empty() => return Err(self),
            Some(DateOrder::Mdy) => self.month_first.iter().for_each(|&(at, time)| self.documents[at].time = time),
            _ => {}
        }
        for document in self.documents.iter_mut().filter(|document| document.id.is_empty()) {
            document.id = format!("{:016x}", document.identity()).into();
        }
        Ok(self.documents)
    }
}

/// Something said of one line or row.
#[derive(Clone)]
pub struct Note {
    pub line: u64,
    pub text: String,
}

/// What became of the rows.
#[derive(Default)]
pub struct Findings {
    pub documents: u64,
    pub bad: u64,
    /// Rows that are no documents, such as deletion notices.
    pub passed_over: u64,
    /// The first bad rows.
    pub complaints: Vec<Note>,
    /// The fields that values were taken from.
    pub chosen: BTreeSet<(Role, String)>,
    /// The fields that were taken for the text by their values alone.
    pub guessed: BTreeSet<String>,
    pub dates: DateEvidence,
}

/// The first date that can only have the day first, only the month first, or either.
#[derive(Default)]
pub struct DateEvidence {
    pub day_first: Option<Note>,
    pub month_first: Option<Note>,
    pub either: Option<Note>,
}

impl Findings {
    /// Every note, so that a reader that gave them offsets can turn those into lines.
    pub fn notes(&mut self) -> impl Iterator<Item = &mut Note> {
        let DateEvidence { day_first, month_first, either } = &mut self.dates;
        self.complaints.iter_mut().chain(day_first).chain(month_first).chain(either)
    }
}

impl DateEvidence {
    /// Takes in the evidence of later rows of `file`, and gives the order if it is settled.
    pub fn add(&mut self, later: Self, file: &str) -> anyhow::Result<Option<DateOrder>> {
        self.day_first = self.day_first.take().or(later.day_first);
        self.month_first = self.month_first.take().or(later.month_first);
        self.either = self.either.take().or(later.either);
        Ok(match (&self.day_first, &self.month_first) {
            (Some(day), Some(month)) => anyhow::bail!(
                "{file}:{}: {} has the day first, but on line {} {} has the month first; \
                 correct the dates, or choose with --date-order dmy or --date-order mdy",
                day.line,
                day.text,
                month.line,
                month.text
            ),
            (Some(_), None) => Some(DateOrder::Dmy),
            (None, Some(_)) => Some(DateOrder::Mdy),
            (None, None) => None,
        })
    }

    /// The refusal of a file whose order nothing settles.
    pub fn unsettled(&self, file: &str) -> anyhow::Error {
        let (line, text) = self.either.as_ref().map_or((1, ""), |note| (note.line, &note.text));
        anyhow::anyhow!(
            "{file}:{line}: {text}, and no other date settles it; \
             choose with --date-order dmy (day first) or --date-order mdy (month first)"
        )
    }
}
