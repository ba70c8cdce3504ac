//! Sorted blocks of documents: encoded in memory or in a temporary file, or still in the input.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use groundswell_dataflows::document::{Document, Time};

use super::marks::Mark;
use crate::input::{Bookmark, Input};

/// Documents are sorted in runs of this size. Of a shuffled archive, about `BLOCK_BYTES / RUN_BYTES`
/// is in memory at once, waiting for its period.
const RUN_BYTES: usize = 16 << 20;
const BLOCK_BYTES: usize = 32 << 10;

/// Some documents in order of time.
pub struct Block {
    pub first: Time,
    place: Place,
}

enum Place {
    Memory(Mutex<Vec<u8>>),
    File { offset: u64, bytes: usize },
    Input(Box<Bookmark>),
}

impl From<Mark> for Block {
    fn from(mark: Mark) -> Self {
        Self { first: mark.first, place: Place::Input(Box::new(mark.bookmark)) }
    }
}

#[cfg(test)]
impl Block {
    pub fn is_in_input(&self) -> bool {
        matches!(self.place, Place::Input(_))
    }
}

/// Where blocks are kept.
pub struct Spool {
    input: Input,
    /// Blocks past this many bytes go to the file.
    memory_bytes: usize,
    stored: AtomicUsize,
    file: Mutex<Option<File>>,
}

fn spill_failed() -> String {
    format!("cannot use a temporary file in {}; free some space there, or set TMPDIR", std::env::temp_dir().display())
}

impl Spool {
    pub fn new(input: Input, memory_bytes: usize) -> Self {
        Self { input, memory_bytes, stored: AtomicUsize::new(0), file: Mutex::new(None) }
    }

    fn keep(&self, bytes: &[u8]) -> Result<Place> {
        if self.stored.fetch_add(bytes.len(), Ordering::Relaxed) < self.memory_bytes {
            return Ok(Place::Memory(Mutex::new(bytes.to_vec())));
        }
        let mut file = self.file.lock().expect("a panic ends the process");
        let file = match &mut *file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let offset = file.stream_position()?;
        file.write_all(bytes)?;
        Ok(Place::File { offset, bytes: bytes.len() })
    }

    /// The documents of a block, which can be taken once, after all have been kept.
    pub fn take(&self, block: &Block) -> Result<Vec<Document>> {
        let bytes = match &block.place {
            Place::Input(bookmark) => {
                let mut documents = bookmark.read(&self.input)?;
                documents.sort_by_key(|document| document.time);
                return Ok(documents);
            }
            Place::Memory(bytes) => std::mem::take(&mut *bytes.lock().expect("a panic ends the process")),
            &Place::File { offset, bytes } => {
                let (mut bytes, mut file) = (vec![0; bytes], self.file.lock().expect("a panic ends the process"));
                let file = file.as_mut().expect("the block was written to it");
                file.seek(SeekFrom::Start(offset))
                    .and_then(|_| file.read_exact(&mut bytes))
                    .with_context(spill_failed)?;
                bytes
            }
        };
        let (mut documents, mut rest) = (Vec::new(), &bytes[..]);
        while !rest.is_empty() {
            let (document, after) = postcard::take_from_bytes(rest)?;
            documents.push(document);
            rest = after;
        }
        Ok(documents)
    }
}

/// One thread's documents on their way to the spool.
#[derive(Default)]
pub struct Run {
    bytes: Vec<u8>,
    documents: Vec<(Time, Range<usize>)>,
    blocks: Vec<Block>,
}

impl Run {
    pub fn push(&mut self, document: &Document, spool: &Spool) -> Result<()> {
        let start = self.bytes.len();
        postcard::to_io(document, &mut self.bytes)?;
        self.documents.push((document.time, start..self.bytes.len()));
        if self.bytes.len() >= RUN_BYTES { self.flush(spool) } else { Ok(()) }
    }

    pub fn finish(mut self, spool: &Spool) -> Result<Vec<Block>> {
        self.flush(spool).map(|()| self.blocks)
    }

    fn flush(&mut self, spool: &Spool) -> Result<()> {
        self.documents.sort_by_key(|&(time, _)| time);
        let (mut documents, mut block) = (self.documents.drain(..).peekable(), Vec::new());
        while let Some(&(first, _)) = documents.peek() {
            block.clear();
            while let Some((_, bytes)) = documents.next_if(|_| block.len() < BLOCK_BYTES) {
                block.extend_from_slice(&self.bytes[bytes]);
            }
            self.blocks.push(Block { first, place: spool.keep(&block).with_context(spill_failed)? });
        }
        self.bytes.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use groundswell_dataflows::sample::Sample;

    use super::*;
    use crate::archive::Archive;

    #[test]
    fn shuffled_rows_that_spill_to_the_file_come_back_in_order() {
        let document = |time| Document { time, text: format!("{time:0200}"), ..Document::default() };
        let (expected, spool): (Vec<_>, _) =
            ((0..3000).map(document).collect(), Spool::new(Input::default(), 2 * BLOCK_BYTES));
        let (mut shuffled, mut blocks) = (expected.clone(), Vec::new());
        fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
        for part in shuffled.chunks(1100) {
            let mut run = Run::default();
            part.iter().for_each(|document| run.push(document, &spool).unwrap());
            blocks.extend(run.finish(&spool).unwrap());
        }
        let spilled = blocks.iter().filter(|block| matches!(block.place, Place::File { .. })).count();
        assert!(0 < spilled && spilled < blocks.len());
        blocks.sort_by_key(|block| block.first);
        let archive = Archive { spool, blocks, sample: Sample::of_text(), tally: Default::default() };
        assert!(archive.in_order().collect::<Result<Vec<_>>>().unwrap() == expected);
    }
}
