//! Cuts files into chunks of whole lines.

use std::io::{ErrorKind, Read};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::ProgressBar;

use super::files;

const CHUNK_BYTES: usize = 1 << 19;
/// The longest row, far above any real document.
const MOST_ROW_BYTES: usize = 64 << 20;

/// Some whole lines of one file.
pub struct Chunk {
    pub file: Arc<str>,
    pub first_line: u64,
    pub bytes: Vec<u8>,
    /// The file ends here, without a line break.
    pub unterminated: bool,
}

struct OpenFile {
    name: Arc<str>,
    reader: Box<dyn Read + Send>,
    line: u64,
    unfinished: Vec<u8>,
}

/// The chunks of all files in turn, ending at the first error.
pub struct Chunks {
    paths: std::vec::IntoIter<PathBuf>,
    open: Option<OpenFile>,
    progress: ProgressBar,
}

impl Chunks {
    pub fn new(paths: Vec<PathBuf>, progress: ProgressBar) -> Self {
        progress.set_length(paths.iter().filter_map(|path| Some(path.metadata().ok()?.len())).sum());
        Self { paths: paths.into_iter(), open: None, progress }
    }

    fn advance(&mut self) -> Result<Option<Chunk>> {
        let mut file = match self.open.take() {
            Some(file) => file,
            None => {
                let Some(path) = self.paths.next() else { return Ok(None) };
                let name = files::name(&path);
                let reader = files::open(&path, &self.progress).with_context(|| format!("cannot read {name}"))?;
                OpenFile { name: name.into(), reader, line: 1, unfinished: Vec::new() }
            }
        };
        let (mut bytes, first_line) = (std::mem::take(&mut file.unfinished), file.line);
        // One read at a time, so that lines on a pipe are passed on as they come.
        loop {
            let filled = bytes.len();
            ensure!(filled <= MOST_ROW_BYTES, "{}:{first_line}: a row is longer than the limit of 64 MiB", file.name);
            bytes.resize(filled + CHUNK_BYTES, 0);
            let read = file.reader.read(&mut bytes[filled..]).map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => {
                    anyhow!("{}: the compressed data ends early; copy or download it again", file.name)
                }
                _ => anyhow!("{}:{first_line}: cannot read on: {error}", file.name),
            })?;
            bytes.truncate(filled + read);
            if read == 0 {
                return Ok(Some(Chunk { file: file.name, first_line, bytes, unterminated: true }));
            }
            if let Some(last) = memchr::memrchr(b'\n', &bytes[filled..]) {
                file.unfinished = bytes.split_off(filled + last + 1);
                file.line += memchr::memchr_iter(b'\n', &bytes).count() as u64;
                let chunk = Chunk { file: file.name.clone(), first_line, bytes, unterminated: false };
                self.open = Some(file);
                return Ok(Some(chunk));
            }
        }
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        self.advance().inspect_err(|_| self.paths = Default::default()).transpose()
    }
}
