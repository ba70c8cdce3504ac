//! What became of the rows of the input. Nothing is dropped without being counted.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::Input;
use super::batch::Findings;
use super::fields::{Role, listed};
use super::parts::FileInfo;
use crate::output::{count, say};

/// The bad rows that are named.
pub(super) const NAMED: usize = 5;
/// More bad rows than one in this many make a file an error.
const TOLERATED: u64 = 100;

/// Counts of rows, and the fields that they were read from.
#[derive(Default)]
pub struct Tally {
    pub documents: u64,
    pub bad: u64,
    passed_over: u64,
    files_left_out: u64,
    chosen: BTreeSet<(Role, String)>,
    guessed: BTreeSet<String>,
    /// The fields that options name.
    named: Vec<(Role, String)>,
    file: Rows,
    /// The files in folders that hold one row each, which are judged together.
    single_rows: Rows,
    /// Not yet said, since a refusal of the whole file would say them better.
    complaints: Vec<String>,
}

#[derive(Default)]
struct Rows {
    good: u64,
    bad: u64,
    first_bad: Option<String>,
}

impl Rows {
    fn check(&self, whole: &str) -> Result<()> {
        let (all, cause) = (self.good + self.bad, self.first_bad.as_deref().unwrap_or_default());
        match self.good {
            _ if self.bad * TOLERATED <= all => Ok(()),
            0 => bail!("{whole} holds no documents that can be read\n{cause}"),
            _ => bail!("{whole}: {} of {} cannot be read, more than 1%\n{cause}", self.bad, count(all, "row")),
        }
    }
}

impl Tally {
    pub(super) fn new(input: &Input, files_left_out: u64) -> Self {
        let named = Role::CHOSEN.into_iter().filter_map(|role| Some((role, role.option(input)?.into()))).collect();
        Self { named, files_left_out, ..Self::default() }
    }

    /// Takes in the next part of `file`, and names its bad rows if they are among the first.
    pub(super) fn add(&mut self, file: &FileInfo, part: Findings) {
        let complaints = part.complaints.iter().map(|note| format!("{}:{}: {}", file.name, note.line, note.text));
        self.file.first_bad = self.file.first_bad.take().or_else(|| complaints.clone().next());
        self.complaints.extend(complaints.take(NAMED.saturating_sub(self.bad as usize)));
        self.file.good += part.documents;
        self.file.bad += part.bad;
        self.documents += part.documents;
        self.bad += part.bad;
        self.passed_over += part.passed_over;
        self.chosen.extend(part.chosen);
        self.guessed.extend(part.guessed);
        if self.file.good > 0 || self.file.bad > TOLERATED {
            self.complain();
        }
    }

    pub(super) fn complain(&mut self) {
        self.complaints.drain(..).for_each(|complaint| say(format_args!("skipped {complaint}")));
    }

    pub(super) fn end_file(&mut self, file: &FileInfo) -> Result<()> {
        let (rows, guessed) = (std::mem::take(&mut self.file), std::mem::take(&mut self.guessed));
        let names = listed(guessed.iter());
        ensure!(guessed.len() < 2, "{}: the text could be in any of {names}; name it with --text-field", file.name);
        if file.in_folder && rows.good + rows.bad == 1 {
            self.single_rows.good += rows.good;
            self.single_rows.bad += rows.bad;
            self.single_rows.first_bad = self.single_rows.first_bad.take().or(rows.first_bad);
            return Ok(());
        }
        rows.check(&file.name)
    }

    pub(super) fn finish(mut self) -> Result<Self> {
        self.single_rows.good = self.documents;
        self.single_rows.check("the folder")?;
        self.complain();
        Ok(self)
    }

    /// For the closing summary.
    pub fn summary(&self) -> String {
        let chosen: Vec<_> = self.chosen.iter().collect();
        let roles = chosen.chunk_by(|a, b| a.0 == b.0);
        let fields: Vec<_> =
            roles.map(|same| format!("{} {}", same[0].0.word(), listed(same.iter().map(|field| &field.1)))).collect();
        let mut summary = format!("read {}", count(self.documents, "document"));
        if self.bad > 0 {
            summary += &format!(" and skipped {}", count(self.bad, "bad row"));
        }
        if !fields.is_empty() {
            summary += &format!(" ({})", fields.join("; "));
        }
        for (number, noun, lack) in [(self.passed_over, "record", "a document"), (self.files_left_out, "file", "data")]
        {
            if number > 0 {
                summary += &format!("; passed over {} without {lack}", count(number, noun));
            }
        }
        // JSON has no header that could show a mistyped name at once, and a field may be rare.
        for (role, name) in &self.named {
            if self.documents > 0 && !chosen.iter().any(|field| field.0 == *role) {
                summary += &format!("; no row has a value in `{name}`, which --{}-field names", role.word());
            }
        }
        summary
    }
}
