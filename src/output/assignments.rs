//! The file of each document's event and story.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::key::{Key, KeyMap};

use super::json::Id;
use super::safe;
use super::whole_file::WholeFile;

/// Rows wait on disk until the run's last merge is known.
pub struct Assignments {
    file: WholeFile,
    waiting: BufWriter<File>,
    merged: KeyMap<Key>,
}

impl Assignments {
    /// Fails now, rather than after the run, if `path` cannot be written.
    pub fn create(path: &Path) -> Result<Self> {
        let waiting = BufWriter::new(tempfile::tempfile().context("cannot make a temporary file")?);
        Ok(Self { file: WholeFile::prepare(path)?, waiting, merged: KeyMap::default() })
    }

    pub fn assign(&mut self, document: &str, event: Key) -> Result<()> {
        let mut id = safe::cell(document);
        // A spreadsheet would read on to the next quote mark, across rows.
        if id.starts_with('"') {
            id = format!("\"{}\"", id.replace('"', "\"\"")).into();
        }
        writeln!(self.waiting, "{event} {id}").context("cannot write a temporary file")
    }

    pub fn reassign(&mut self, from: Key, to: Key) {
        self.merged.insert(from, to);
    }

    /// Writes the rows of the documents whose groups became one of `records`.
    pub fn finish(self, records: &[Record]) -> Result<()> {
        let stories: KeyMap<Key> = records.iter().map(|record| (record.id, record.story)).collect();
        let mut waiting = self.waiting.into_inner()?;
        waiting.rewind()?;
        self.file.write(|out| {
            writeln!(out, "id\tevent\tstory")?;
            for line in BufReader::new(waiting).lines() {
                let line = line?;
                let (event, document) = line.split_once(' ').context("a temporary file is damaged")?;
                let mut event: Key = event.parse()?;
                while let Some(&into) = self.merged.get(&event) {
                    event = into;
                }
                if let Some(&story) = stories.get(&event) {
                    writeln!(out, "{document}\t{}\t{}", Id(event), Id(story))?;
                }
            }
            Ok(())
        })
    }
}
