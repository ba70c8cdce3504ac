//! The way back to a part of a plain file, which is cheaper to parse again than to keep.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use anyhow::{Context, Result};
use groundswell_dataflows::document::Document;
use groundswell_dataflows::key::{Key, combine};

use super::Input;
use super::fields::Builder;
use super::formats::chunks::Extent;
use super::parts::FileInfo;

/// Where some documents came from.
pub struct Bookmark {
    file: Arc<FileInfo>,
    extent: Extent,
    digest: Key,
}

/// Enough of `documents` to notice that their file has been replaced.
fn digest(documents: &[Document]) -> Key {
    documents.iter().fold(0, |digest, it| combine(combine(digest, it.time as Key), it.text.len() as Key))
}

impl Bookmark {
    pub(super) fn new(file: Arc<FileInfo>, extent: Extent, documents: &[Document]) -> Self {
        Self { file, extent, digest: digest(documents) }
    }

    /// The size of its part of the file.
    pub fn bytes(&self) -> usize {
        self.extent.len
    }

    /// The documents again, given the `input` that they were first read with.
    pub fn read(&self, input: &Input) -> Result<Vec<Document>> {
        let (mut bytes, name) = (Vec::with_capacity(self.extent.len), &self.file.name);
        let read = File::open(&self.file.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.extent.offset))?;
            file.take(self.extent.len as u64).read_to_end(&mut bytes)
        });
        read.with_context(|| format!("cannot read {name} again; it must stay in place during the run"))?;
        let mut builder = Builder::new(input);
        let draft = self.extent.parse(&bytes, &mut builder).and_then(|()| builder.finish()).ok();
        let documents = draft.and_then(|(draft, _)| draft.settle(self.file.order.get().copied()).ok());
        documents.filter(|documents| digest(documents) == self.digest).with_context(|| {
            format!("{name} has changed during the run; run again, or on a copy. Adding rows at its end does no harm")
        })
    }
}
