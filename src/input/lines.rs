//! Documents from lines that the caller gets hold of itself, such as the messages of a queue.

use anyhow::{Context, Result};
use groundswell_dataflows::document::Document;

use super::batch::DateEvidence;
use super::fields::Builder;
use super::formats::chunks::{Chunk, Format, Position};
use super::formats::sniff;
use super::parts::FileInfo;
use super::{Input, Tally};

/// Reads one stream of JSON Lines or delimited text, in UTF-8, a few lines at a time.
///
/// Bad rows are named and counted, and are never an error, since a stream has no end to judge them at.
pub struct LineReader {
    input: Input,
    file: FileInfo,
    format: Option<Box<dyn Format>>,
    pending: Vec<u8>,
    position: Position,
    dates: DateEvidence,
    tally: Tally,
}

impl LineReader {
    /// A reader at the start of the stream that messages call `name`.
    pub fn new(input: &Input, name: &str) -> Self {
        let file = FileInfo { name: name.into(), ..FileInfo::default() };
        let (pending, position, dates) = Default::default();
        Self { input: input.clone(), file, format: None, pending, position, dates, tally: Tally::new(input, 0) }
    }

    /// The documents that these lines complete. The last line needs no line break.
    pub fn parse(&mut self, whole_lines: &[u8]) -> Result<Vec<Document>> {
        let name = || self.file.name.clone();
        self.pending.extend(whole_lines.strip_prefix("\u{feff}".as_bytes()).unwrap_or(whole_lines));
        if !whole_lines.is_empty() && !whole_lines.ends_with(b"\n") {
            self.pending.push(b'\n');
        }
        if self.format.is_none() {
            self.format = sniff(&self.pending, false, &self.input).with_context(name)?;
        }
        let Some(format) = &mut self.format else { return Ok(Vec::new()) };
        let chunk = Chunk::cut(&mut **format, &self.pending, false, &mut self.position).with_context(name)?;
        let mut builder = Builder::new(&self.input);
        let parsed = chunk.parse(&self.pending, &mut builder);
        self.pending.drain(..chunk.len);
        parsed.with_context(name)?;
        let (draft, mut findings) = builder.finish().with_context(name)?;
        let order = self.dates.add(std::mem::take(&mut findings.dates), &self.file.name)?;
        self.tally.add(&self.file, findings);
        self.tally.complain();
        draft.settle(order).map_err(|_| self.dates.unsettled(&self.file.name))
    }

    /// How many of the last bytes given belong to a row that is not yet complete.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// What became of the rows so far.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(pieces: &[&str]) -> (Vec<Vec<String>>, u64) {
        let mut reader = LineReader::new(&Input::default(), "stream");
        let parse = |piece: &&str| reader.parse(piece.as_bytes()).unwrap().into_iter().map(|it| it.text).collect();
        (pieces.iter().map(parse).collect(), reader.tally().bad)
    }

    #[test]
    fn each_row_comes_as_soon_as_it_is_whole() {
        let (found, bad) =
            texts(&[r#"{"created_utc":1710144300,"body":"a"}"#, "{\n", r#"{"date":"2024-03-11","text":"b"}"#]);
        assert_eq!((found, bad), (vec![vec!["a".to_owned()], vec![], vec!["b".into()]], 1));
        let (found, bad) = texts(&[r#"{"date":"#, r#"{"date":"2024-03-11","text":"b"}"#]);
        assert_eq!((found, bad), (vec![vec![], vec!["b".to_owned()]], 1));
        let (found, bad) = texts(&["Date;Text\n", "2024-03-11;\"a\n", "b\"\n"]);
        assert_eq!((found, bad), (vec![vec![], vec![], vec!["a\nb".to_owned()]], 0));
    }
}
