//! Cuts a stream into chunks of whole records, without parsing them.

use std::io::{ErrorKind, Read};
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use crate::input::MOST_ROW_BYTES;
use crate::input::fields::Builder;
use crate::input::files::Reader;
use crate::input::parts::{Part, Scratch, Source};

const CHUNK_BYTES: usize = 1 << 19;
/// The refusal of a file that stops short.
pub const TRUNCATED: &str = "the file ends in the middle of a row; copy or download it again";
/// The refusal of a record past the limit.
pub const TOO_LARGE: &str = "a row is larger than the limit of 64 MiB";
/// The complaint about bytes that are no text.
pub const NOT_UTF8: &str = "the row is not UTF-8; name the file's encoding, such as --encoding windows-1252";

/// What the next bytes of a stream are.
pub enum Cut {
    /// A record. Each format has its own kind of irregular one.
    Record {
        len: usize,
        irregular: bool,
    },
    Skip(usize),
    /// That takes more of them to tell.
    More,
}

/// Parses the records of a chunk. An error refuses the whole file.
pub type Parser = Box<dyn Fn(Records, &mut Builder) -> Result<()>>;

/// A container whose records follow one another.
pub trait Format: Send + Sync {
    /// Looks at the start of `bytes`, which are not empty. `More` when the stream has `ended` is a truncation.
    fn cut(&mut self, bytes: &[u8], ended: bool) -> Result<Cut>;

    /// Checks that the stream may end here.
    fn end(&self) -> Result<()> {
        Ok(())
    }

    fn parser(&self) -> Parser;

    /// A copy of its present state, if it is quick enough to parse twice.
    fn duplicate(&self) -> Option<Box<dyn Format>> {
        None
    }

    /// Whether every line break ends a record.
    fn is_lines(&self) -> bool {
        false
    }
}

/// The records of a chunk.
pub struct Records<'a> {
    pub bytes: &'a [u8],
    /// Each with whether it is irregular.
    pub spans: &'a [(Range<usize>, bool)],
}

impl<'a> Records<'a> {
    /// Passes on each record that is text, and rejects the others.
    pub fn each_text(
        &self,
        builder: &mut Builder,
        mut parse: impl FnMut(&mut Builder, &'a str, bool) -> Result<()>,
    ) -> Result<()> {
        let whole = simdutf8::basic::from_utf8(self.bytes).ok();
        // These encodings have no replacement character, so one comes from bytes that they do not allow.
        let legacy = builder.input.encoding.filter(|encoding| encoding.output_encoding() != encoding_rs::UTF_8);
        for (span, irregular) in self.spans {
            builder.line = span.start as u64;
            let text = whole.and_then(|whole| whole.get(span.clone()));
            match (text.ok_or(()).or_else(|()| str::from_utf8(&self.bytes[span.clone()])), legacy) {
                (Ok(text), Some(encoding)) if text.contains('\u{fffd}') => {
                    builder.reject(format_args!("the row is not in {}; check --encoding", encoding.name()));
                }
                (Ok(text), _) => parse(builder, text, *irregular)?,
                (Err(error), _) => {
                    let is_cut = error.error_len().is_none() && span.end == self.bytes.len();
                    ensure!(!is_cut, "the file ends in the middle of a character, or else {NOT_UTF8}");
                    builder.reject(NOT_UTF8);
                }
            }
        }
        Ok(())
    }
}

/// How far a stream has been cut.
#[derive(Default)]
pub struct Position {
    line_breaks: u64,
}

/// The whole records at the start of some bytes.
pub struct Chunk {
    /// The bytes that it takes.
    pub len: usize,
    spans: Vec<(Range<usize>, bool)>,
    first_line: u64,
    parser: Parser,
}

fn line_breaks(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

impl Chunk {
    /// Takes as many records as `bytes` hold.
    pub fn cut(format: &mut dyn Format, bytes: &[u8], ended: bool, position: &mut Position) -> Result<Self> {
        let (mut len, mut spans, first_line) = (0, Vec::new(), position.line_breaks + 1);
        let mut cut_all = || {
            while len < bytes.len() {
                match format.cut(&bytes[len..], ended)? {
                    Cut::Record { len: record, irregular } => {
                        ensure!(record <= MOST_ROW_BYTES, TOO_LARGE);
                        spans.push((len..len + record, irregular));
                        len += record;
                    }
                    Cut::Skip(skipped) => len += skipped,
                    Cut::More => {
                        ensure!(bytes.len() - len <= MOST_ROW_BYTES, TOO_LARGE);
                        ensure!(!ended, TRUNCATED);
                        break;
                    }
                }
            }
            if ended { format.end() } else { Ok(()) }
        };
        let outcome = cut_all();
        position.line_breaks += line_breaks(&bytes[..len]);
        outcome.with_context(|| format!("line {}", position.line_breaks + 1))?;
        Ok(Self { len, spans, first_line, parser: format.parser() })
    }

    /// Parses its records, given the `bytes` that it was cut from.
    pub fn parse(&self, bytes: &[u8], builder: &mut Builder) -> Result<()> {
        let line = |offset: u64| self.first_line + line_breaks(&bytes[..offset as usize]);
        let parsed = (self.parser)(Records { bytes: &bytes[..self.len], spans: &self.spans }, builder);
        builder.findings.notes().for_each(|note| note.line = line(note.line));
        parsed.with_context(|| format!("line {}", line(builder.line)))
    }
}

/// The bytes of a file that a chunk was cut from, with all that decided the cut.
pub struct Extent {
    pub offset: u64,
    pub len: usize,
    ended: bool,
    format: Box<dyn Format>,
}

impl Extent {
    /// Cuts the chunk from these `bytes` once more, and parses it.
    pub fn parse(&self, bytes: &[u8], builder: &mut Builder) -> Result<()> {
        let mut format = self.format.duplicate().expect("it is a duplicate itself");
        Chunk::cut(&mut *format, bytes, self.ended, &mut Position::default())?.parse(bytes, builder)
    }
}

/// The chunks of a stream.
pub struct Chunks {
    reader: Reader,
    format: Box<dyn Format>,
    /// Read, but not yet in a chunk.
    rest: Vec<u8>,
    /// `rest` has not been looked at, and may hold whole records.
    fresh: bool,
    ended: bool,
    position: Position,
    /// Where `rest` begins in the file, if the stream is a file's own bytes.
    pub offset: Option<u64>,
}

impl Chunks {
    /// The chunks of `head` and then `reader`, unless that has `ended`.
    pub fn new(reader: Reader, head: Vec<u8>, ended: bool, format: Box<dyn Format>) -> Self {
        Self { reader, format, rest: head, fresh: true, ended, position: Position::default(), offset: None }
    }

    /// Reads once, so that lines on a pipe are passed on as they come, and returns the new length. A large
    /// unfinished record is doubled first, since it will be scanned from its start again.
    fn fill(&mut self, buffer: &mut Vec<u8>, mut filled: usize) -> Result<usize> {
        let wanted = if filled > CHUNK_BYTES { (2 * filled).min(MOST_ROW_BYTES + 1) } else { 0 };
        loop {
            if buffer.len() < filled + CHUNK_BYTES {
                buffer.resize(filled + CHUNK_BYTES, 0);
            }
            let read = match self.reader.read(&mut buffer[filled..filled + CHUNK_BYTES]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                read => read?,
            };
            (self.ended, filled) = (read == 0, filled + read);
            if self.ended
                || filled >= wanted
                || self.format.is_lines() && buffer[filled - read..filled].contains(&b'\n')
            {
                return Ok(filled);
            }
        }
    }
}

impl Source for Chunks {
    fn next(&mut self, Scratch { buffer, extent, .. }: &mut Scratch) -> Result<Option<Part>> {
        if self.ended && !self.fresh {
            return Ok(None);
        }
        let mut filled = self.rest.len();
        if buffer.len() < filled {
            buffer.resize(filled, 0);
        }
        buffer[..filled].copy_from_slice(&self.rest);
        loop {
            if !std::mem::take(&mut self.fresh) {
                filled = self.fill(buffer, filled)?;
            }
            let before = self.offset.zip(self.format.duplicate());
            let chunk = Chunk::cut(&mut *self.format, &buffer[..filled], self.ended, &mut self.position)?;
            if chunk.len == 0 && self.ended {
                return Ok(None);
            } else if chunk.len > 0 {
                self.rest = buffer[chunk.len..filled].to_vec();
                self.offset = self.offset.map(|offset| offset + chunk.len as u64);
                *extent = before.map(|(offset, format)| Extent { offset, len: filled, ended: self.ended, format });
                return Ok(Some(Box::new(move |scratch, builder| chunk.parse(&scratch.buffer, builder))));
            }
        }
    }
}
