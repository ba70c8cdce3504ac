//! The small files that options name, such as a list of names or of labels, which are read whole.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::Result;

use super::files::decode;
use super::formats::header;

/// The text of a file.
pub fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(decode(Box::new(File::open(path)?), None)).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => io::Error::other("it is not text in UTF-8; save it as such, or as CSV UTF-8"),
        _ => error,
    })
}

/// The trimmed cells of a row that is not empty. A word for a missing value, such as `NA`, is an empty cell.
pub struct TableRow {
    pub line: u64,
    pub cells: Vec<String>,
}

impl TableRow {
    /// Fails if it has a value past these `columns`, since its other cells may then be in the wrong ones.
    pub fn check_width(&self, columns: usize) -> Result<()> {
        match self.cells.iter().skip(columns).find(|cell| !cell.is_empty()) {
            Some(extra) => {
                anyhow::bail!("'{extra}' is in no column; put quotes around a cell that holds the separator")
            }
            None => Ok(()),
        }
    }
}

/// The rows of a table with this `separator`.
pub fn table_rows(text: &str, separator: u8) -> Result<Vec<TableRow>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut rows = Vec::new();
    for record in reader.from_reader(text.as_bytes()).into_records() {
        let record = record?;
        if record.iter().any(|cell| !cell.is_empty()) {
            let line = record.position().map_or(0, csv::Position::line);
            rows.push(TableRow { line, cells: record.iter().map(|cell| header::value(cell).into()).collect() });
        }
    }
    Ok(rows)
}
