//! Passes parts on in the order of the input. Parts with dates such as 03/04/2021 wait on disk until
//! a later row of their file shows whether the day or the month comes first.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use groundswell_dataflows::document::Document;

use super::Tally;
use super::batch::{DateEvidence, Draft, Findings};
use super::dates::DateOrder;
use super::parts::FileInfo;

const NO_ROOM: &str = "cannot keep rows in a temporary file until their dates are settled; --date-order avoids that";

/// The documents of a part.
pub enum Outcome<T> {
    Mapped(T),
    Unsettled(Draft),
}

enum Held<T> {
    Mapped(T),
    OnDisk { bytes: usize },
}

/// The ordered end of the reading threads.
pub struct Sequence<T, C> {
    /// The number of the part whose turn it is.
    pub next: usize,
    consume: C,
    tally: Tally,
    failure: Option<anyhow::Error>,
    file: Arc<FileInfo>,
    dates: DateEvidence,
    held: Vec<Held<T>>,
    disk: Option<File>,
}

impl<T, C: FnMut(T) -> Result<()>> Sequence<T, C> {
    pub fn new(consume: C, tally: Tally) -> Self {
        let (file, dates, held) = Default::default();
        Self { next: 0, consume, tally, failure: None, file, dates, held, disk: None }
    }

    /// Takes the next part, and tells whether reading goes on.
    pub fn take(
        &mut self,
        done: Result<(Arc<FileInfo>, Findings, Outcome<T>)>,
        map: impl FnMut(Vec<Document>) -> Result<T>,
    ) -> bool {
        self.next += 1;
        if self.failure.is_none() {
            self.failure = done.and_then(|(file, findings, outcome)| self.pass_on(file, findings, outcome, map)).err();
        }
        self.failure.is_none()
    }

    fn pass_on(
        &mut self,
        file: Arc<FileInfo>,
        mut findings: Findings,
        outcome: Outcome<T>,
        mut map: impl FnMut(Vec<Document>) -> Result<T>,
    ) -> Result<()> {
        if !Arc::ptr_eq(&self.file, &file) {
            self.end_file()?;
            (self.file, self.dates) = (file, DateEvidence::default());
        }
        let order = self.dates.add(std::mem::take(&mut findings.dates), &self.file.name)?;
        self.tally.add(&self.file, findings);
        if let Some(order) = order {
            self.file.order.get_or_init(|| order);
            self.release(order, &mut map)?;
        }
        let result = match outcome {
            Outcome::Mapped(result) => result,
            Outcome::Unsettled(draft) => match draft.settle(order) {
                Ok(documents) => map(documents)?,
                Err(draft) => return self.hold(&draft).context(NO_ROOM),
            },
        };
        if self.held.is_empty() {
            return (self.consume)(result);
        }
        self.held.push(Held::Mapped(result));
        Ok(())
    }

    fn hold(&mut self, draft: &Draft) -> Result<()> {
        let bytes = postcard::to_stdvec(draft)?;
        self.held.push(Held::OnDisk { bytes: bytes.len() });
        let disk = self.disk.take().map_or_else(tempfile::tempfile, Ok)?;
        Ok(self.disk.insert(disk).write_all(&bytes)?)
    }

    fn release(&mut self, order: DateOrder, map: &mut impl FnMut(Vec<Document>) -> Result<T>) -> Result<()> {
        let Some(mut disk) = self.disk.take() else { return Ok(()) };
        disk.rewind().context(NO_ROOM)?;
        let mut buffer = Vec::new();
        for held in std::mem::take(&mut self.held) {
            let result = match held {
                Held::Mapped(result) => result,
                Held::OnDisk { bytes } => {
                    buffer.resize(bytes, 0);
                    disk.read_exact(&mut buffer).context(NO_ROOM)?;
                    let draft: Draft = postcard::from_bytes(&buffer).context(NO_ROOM)?;
                    map(draft.settle(Some(order)).unwrap_or_else(|_| unreachable!("an order settles any draft")))?
                }
            };
            (self.consume)(result)?;
        }
        Ok(())
    }

    fn end_file(&mut self) -> Result<()> {
        self.tally.end_file(&self.file)?;
        if self.held.is_empty() { Ok(()) } else { Err(self.dates.unsettled(&self.file.name)) }
    }

    /// What became of all rows, or the first failure.
    pub fn finish(mut self) -> Result<Tally> {
        self.failure.take().map_or_else(|| self.end_file(), Err)?;
        self.tally.finish()
    }
}
