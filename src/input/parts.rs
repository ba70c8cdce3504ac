//! Divides the input into parts that any thread can parse.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use indicatif::ProgressBar;

use super::dates::DateOrder;
use super::fields::Builder;
use super::files::{self, Listed};
use super::{Input, formats};

/// What a thread keeps from one part to the next.
#[derive(Default)]
pub struct Scratch {
    /// The bytes of its part. They are overwritten, never cleared.
    pub buffer: Vec<u8>,
    /// Where its part lies, if that can be read again.
    pub extent: Option<formats::chunks::Extent>,
    pub cursor: Option<formats::parquet::Cursor>,
}

/// The work of parsing some rows, for the thread that took it.
pub type Part = Box<dyn FnOnce(&mut Scratch, &mut Builder) -> Result<()>>;

/// An open file.
pub trait Source: Send {
    /// The next part, if any. Other threads wait meanwhile, so this does as little as it can.
    fn next(&mut self, scratch: &mut Scratch) -> Result<Option<Part>>;
}

/// What the parts of one file share.
#[derive(Default)]
pub struct FileInfo {
    pub name: String,
    pub path: PathBuf,
    pub in_folder: bool,
    /// Set once one of its dates has shown it.
    pub order: OnceLock<DateOrder>,
}

/// The parts of all files in turn, ending at the first error.
pub struct Parts<'a> {
    input: &'a Input,
    files: std::vec::IntoIter<Listed>,
    open: Option<(Arc<FileInfo>, Box<dyn Source>)>,
    progress: ProgressBar,
    /// The parts so far: of all shares, and of this one.
    cut: usize,
    taken: usize,
}

impl<'a> Parts<'a> {
    pub fn new(input: &'a Input, files: Vec<Listed>, progress: ProgressBar) -> Self {
        progress.set_length(files.iter().filter_map(|file| Some(file.path.metadata().ok()?.len())).sum());
        Self { input, files: files.into_iter(), open: None, progress, cut: 0, taken: 0 }
    }

    /// The next part, with its number.
    #[expect(clippy::type_complexity)]
    pub fn next(&mut self, scratch: &mut Scratch) -> Option<(usize, Result<(Arc<FileInfo>, Part)>)> {
        let part = self.advance(scratch).inspect_err(|_| self.files = Default::default()).transpose()?;
        self.taken += 1;
        Some((self.taken - 1, part))
    }

    fn advance(&mut self, scratch: &mut Scratch) -> Result<Option<(Arc<FileInfo>, Part)>> {
        loop {
            scratch.extent = None;
            if let Some((file, mut source)) = self.open.take()
                && let Some(part) = source.next(scratch).with_context(|| file.name.clone())?
            {
                self.open = Some((file.clone(), source));
                self.cut += 1;
                if self.input.share.is_none_or(|(own, all)| (self.cut - 1) % all == own) {
                    return Ok(Some((file, part)));
                }
                continue;
            }
            let Some(Listed { path, in_folder }) = self.files.next() else { return Ok(None) };
            let name = files::name(&path);
            let opened = files::open(&path, self.input.share.is_some(), &self.progress)
                .with_context(|| format!("cannot read {name}"))?;
            let source = formats::source(&path, opened, self.input, &self.progress).with_context(|| name.clone())?;
            self.open = Some((Arc::new(FileInfo { name, path, in_folder, order: OnceLock::new() }), source));
        }
    }
}
