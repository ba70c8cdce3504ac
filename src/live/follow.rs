//! A file that grows, is rotated or is truncated.
//!
//! A file is known by its first bytes rather than by its name or inode. So the rest of one that was renamed or
//! copied away is found beside it, even if that happened between two runs.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use serde::{Deserialize, Serialize};

use super::source::Outlet;
use super::stop;
use crate::input::{Input, LineReader};
use crate::output::{count, say};

const POLL: Duration = Duration::from_millis(50);
const HEAD_BYTES: usize = 1024;
const READ_BYTES: u64 = 1 << 19;
const MOST_LINE_BYTES: usize = 64 << 20;
/// How gzip and zstd begin.
const COMPRESSED: [&[u8]; 2] = [&[0x1f, 0x8b], &[0x28, 0xb5, 0x2f, 0xfd]];

/// How far a file has been read.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Position {
    head: Vec<u8>,
    offset: u64,
}

impl Position {
    fn fits(&self, mut file: &File) -> std::io::Result<bool> {
        let mut head = Vec::new();
        file.rewind()?;
        file.take(self.head.len() as u64).read_to_end(&mut head)?;
        Ok(head == self.head && file.metadata()?.len() >= self.offset)
    }
}

/// One open file.
struct Tail {
    file: Handle,
    reader: LineReader,
    /// Up to the last line break.
    position: Position,
    half_line: Vec<u8>,
}

struct Follower<'a> {
    path: &'a Path,
    name: String,
    input: &'a Input,
    outlet: &'a Outlet,
    documents: u64,
    bad: u64,
}

/// Reads `path` until a stop is requested, and returns the summary.
pub fn read(path: &Path, input: &Input, outlet: &Outlet) -> Result<String> {
    let mut follower = Follower { path, name: path.display().to_string(), input, outlet, documents: 0, bad: 0 };
    follower.follow().with_context(|| format!("cannot follow {}", path.display()))?;
    let skipped = (follower.bad > 0).then(|| format!(" and skipped {}", count(follower.bad, "bad row")));
    Ok(format!("read {}{}", count(follower.documents, "document"), skipped.unwrap_or_default()))
}

impl Follower<'_> {
    fn follow(&mut self) -> Result<()> {
        let mut tail = self.resume(self.outlet.position(&self.name)?.unwrap_or_default())?;
        while !stop::requested() {
            if !tail.position.fits(tail.file.as_file())? {
                tail = self.resume(tail.position)?;
            }
            // A writer goes on with a renamed file until it begins the new one.
            let begun = |next: &Handle| *next != tail.file && next.as_file().metadata().is_ok_and(|it| it.len() > 0);
            let rotated = Handle::from_path(self.path).is_ok_and(|next| begun(&next));
            if rotated {
                self.finish(tail)?;
                tail = self.resume(Position::default())?;
            } else if !self.read_on(&mut tail)? {
                std::thread::sleep(POLL);
            }
        }
        Ok(())
    }

    /// The file at the path, after finishing the one that `position` belongs to if that is another.
    fn resume(&mut self, position: Position) -> Result<Tail> {
        let file = File::open(self.path)?;
        if position.fits(&file)? {
            return self.open(file, position);
        }
        match self.former(&position)? {
            Some(former) => self.finish(self.open(former, position)?)?,
            None => {
                say(format_args!("{} has been replaced; any unread end of the old file is not beside it", self.name))
            }
        }
        self.open(file, Position::default())
    }

    /// The file of `position`, under a name such as posts.jsonl.1 or posts-2024-03-11.jsonl.
    fn former(&self, position: &Position) -> Result<Option<File>> {
        let stem = self.path.file_stem().unwrap_or_default().as_encoded_bytes();
        let beside = std::fs::read_dir(self.path.parent().unwrap_or(self.path))?.flatten();
        let alike =
            beside.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(stem) && entry.path().is_file());
        Ok(alike.filter_map(|entry| File::open(entry.path()).ok()).find(|file| position.fits(file).unwrap_or(false)))
    }

    fn open(&self, mut file: File, position: Position) -> Result<Tail> {
        let name = match position.offset {
            0 => self.name.clone(),
            offset => format!("{} (lines counted from byte {offset})", self.name),
        };
        let mut reader = LineReader::new(self.input, &name);
        // A table's header comes before its first row, which has been counted already.
        file.rewind()?;
        for line in BufReader::new((&file).take(position.offset)).split(b'\n') {
            if !reader.parse(&[&line?[..], b"\n"].concat())?.is_empty() {
                break;
            }
        }
        Ok(Tail { file: Handle::from_file(file)?, reader, position, half_line: Vec::new() })
    }

    /// Passes on the whole lines among the next bytes, and returns whether there were any bytes.
    fn read_on(&mut self, tail: &mut Tail) -> Result<bool> {
        let (mut file, known) = (tail.file.as_file(), tail.half_line.len());
        ensure!(known <= MOST_LINE_BYTES, "a line is longer than the limit of 64 MiB");
        file.seek(SeekFrom::Start(tail.position.offset + known as u64))?;
        let read = file.take(READ_BYTES).read_to_end(&mut tail.half_line)?;
        let compressed = tail.position.offset == 0 && COMPRESSED.iter().any(|magic| tail.half_line.starts_with(magic));
        ensure!(!compressed, "it is compressed; read it without --follow");
        if let Some(last) = memchr::memrchr(b'\n', &tail.half_line[known..]) {
            self.pass(tail, known + last + 1)?;
        }
        Ok(read > 0)
    }

    fn finish(&mut self, mut tail: Tail) -> Result<()> {
        while self.read_on(&mut tail)? {}
        let rest = tail.half_line.len();
        self.pass(&mut tail, rest)
    }

    fn pass(&mut self, tail: &mut Tail, bytes: usize) -> Result<()> {
        let Tail { reader, position, half_line, .. } = tail;
        let bad = reader.tally().bad;
        let documents = reader.parse(&half_line[..bytes])?;
        position.head.extend(half_line.drain(..bytes).take(HEAD_BYTES - position.head.len()));
        position.offset += bytes as u64;
        self.documents += documents.len() as u64;
        self.bad += reader.tally().bad - bad;
        // A quoted field may span lines, and a resumed run must begin with a whole row.
        let offset = position.offset.saturating_sub(reader.pending() as u64);
        let head = position.head[..position.head.len().min(offset as usize)].to_vec();
        self.outlet.send(documents, &self.name, &Position { head, offset })
    }
}
