//! What became of the rows of the input. Nothing is dropped without being counted.

use std::sync::Arc;

use anyhow::{Result, bail};

use crate::output::{count, say};

/// The bad rows that are named.
const NAMED: usize = 5;
/// More bad rows than one in this many make a file an error.
const TOLERATED: u64 = 100;

/// Counts of rows, with the first bad ones.
#[derive(Default)]
pub struct Tally {
    pub documents: u64,
    pub bad: u64,
    file: Arc<str>,
    in_file: (u64, u64),
    complaints: Vec<String>,
    truncated: bool,
}

impl Tally {
    pub(super) fn of_file(file: &Arc<str>) -> Self {
        Self { file: file.clone(), ..Self::default() }
    }

    pub(super) fn reject(&mut self, line: u64, cause: &anyhow::Error, truncated: bool) {
        self.bad += 1;
        self.truncated |= truncated;
        if self.complaints.len() < NAMED {
            self.complaints.push(format!("{}:{line}: {cause:#}", self.file));
        }
    }

    /// Takes in the next chunk's tally, and names its bad rows if they are among the first.
    pub(super) fn add(&mut self, chunk: Self) -> Result<()> {
        if !Arc::ptr_eq(&self.file, &chunk.file) {
            self.check_file()?;
            (self.file, self.in_file) = (chunk.file, (0, 0));
        }
        let unnamed = NAMED.saturating_sub(self.bad as usize);
        chunk.complaints.iter().take(unnamed).for_each(|complaint| say(format_args!("skipped {complaint}")));
        self.in_file = (self.in_file.0 + chunk.documents, self.in_file.1 + chunk.bad);
        self.documents += chunk.documents;
        self.bad += chunk.bad;
        if chunk.truncated {
            bail!("{}: the file ends in the middle of a row; copy or download it again", self.file);
        }
        Ok(())
    }

    fn check_file(&self) -> Result<()> {
        let (good, bad) = self.in_file;
        if bad * TOLERATED > good + bad {
            bail!(
                "{}: {} of {} are unreadable; each line must be a JSON object with `time` (RFC 3339) and `text`",
                self.file,
                bad,
                count(good + bad, "row")
            );
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Self> {
        self.check_file().map(|()| self)
    }

    /// For the closing summary.
    pub fn summary(&self) -> String {
        match self.bad {
            0 => format!("read {}", count(self.documents, "document")),
            bad => format!("read {} and skipped {}", count(self.documents, "document"), count(bad, "bad row")),
        }
    }
}
