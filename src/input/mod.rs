//! From files to documents. One thread at a time cuts the next part from the input; all parse.
//!
//! `formats` turns the bytes of each container into rows of named values, and `fields` turns any
//! such row into a document. `sequence` puts the parts back in order.

mod batch;
mod bookmark;
mod dates;
mod fields;
mod files;
mod formats;
mod lines;
mod parts;
mod sequence;
mod small;
mod tally;
mod zone;

use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex};

use anyhow::{Context, Result};
use encoding_rs::Encoding;
use groundswell_dataflows::document::Document;
use indicatif::ProgressBar;
use jiff::tz::TimeZone;

pub use self::bookmark::Bookmark;
use self::dates::DateOrder;
pub use self::dates::{span as date_span, zone as parse_zone};
use self::fields::Builder;
pub use self::fields::given::entities as given_entities;
pub use self::lines::LineReader;
use self::parts::{Parts, Scratch};
use self::sequence::{Outcome, Sequence};
pub use self::small::{TableRow, read_text, table_rows};
pub use self::tally::Tally;

/// The largest row, far above any real document.
const MOST_ROW_BYTES: usize = 64 << 20;
/// The deepest nesting of JSON or XML.
const MOST_DEPTH: usize = 128;
const POISONED: &str = "a panic ends the process";

/// What to read, and how.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// Files or folders of JSON, CSV, TSV, xlsx, Parquet, XML feeds or WARC, plain, gzip or zstd; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub files: Vec<PathBuf>,

    /// The field or column that holds the time, such as `post.created_at` [default: found by name]
    #[arg(long, value_name = "FIELD")]
    pub time_field: Option<String>,

    /// The field that holds the text
    #[arg(long, value_name = "FIELD")]
    pub text_field: Option<String>,

    /// The field that holds the title
    #[arg(long, value_name = "FIELD")]
    pub title_field: Option<String>,

    /// The field that holds the id
    #[arg(long, value_name = "FIELD")]
    pub id_field: Option<String>,

    /// The field that holds the source: the outlet, site or account
    #[arg(long, value_name = "FIELD")]
    pub source_field: Option<String>,

    /// The field that holds the URL
    #[arg(long, value_name = "FIELD")]
    pub url_field: Option<String>,

    /// Take each document's entities from this field instead of recognising them
    #[arg(long, value_name = "FIELD")]
    pub entities_field: Option<String>,

    /// How to read dates such as 03/04/2021 [default: as each file's other dates show]
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    pub date_order: Option<DateOrder>,

    /// The zone of times that name none, and of the boundaries of days, such as Europe/Berlin or +05:30 [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = dates::zone, allow_hyphen_values = true)]
    pub timezone: Option<TimeZone>,

    /// The encoding of text files without a byte-order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,

    /// Documents need no time, as in a reference corpus
    #[arg(skip)]
    pub undated: bool,

    /// Read only one share of the parts: this process's number, and the number of processes
    #[arg(skip)]
    pub share: Option<(usize, usize)>,
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).context("try windows-1252, latin1, utf-16le or shift_jis")
}

impl Input {
    /// Reads everything, on one thread for each of `states`.
    ///
    /// `map` sees each batch of documents on one of these threads, with that thread's state.
    /// `consume` sees the results one at a time, in the order of the input.
    pub fn read<S: Send, T: Send>(
        &self,
        states: &mut [S],
        progress: &ProgressBar,
        map: impl Fn(&mut S, Vec<Document>) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Tally> {
        self.read_marked(states, progress, |state, documents, _| map(state, documents), consume)
    }

    /// The same, where `map` also gets the bookmark of each batch that has one.
    pub fn read_marked<S: Send, T: Send>(
        &self,
        states: &mut [S],
        progress: &ProgressBar,
        map: impl Fn(&mut S, Vec<Document>, Option<Bookmark>) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Tally> {
        let (files, left_out) = files::list(&self.files)?;
        let parts = Mutex::new(Parts::new(self, files, progress.clone()));
        let (sequence, turn) = (Mutex::new(Sequence::new(consume, Tally::new(self, left_out))), Condvar::new());
        let work = |state: &mut S| {
            let mut scratch = Scratch::default();
            loop {
                let Some((number, part)) = parts.lock().expect(POISONED).next(&mut scratch) else { return };
                let done = part.and_then(|(file, part)| {
                    let mut builder = Builder::new(self);
                    part(&mut scratch, &mut builder).with_context(|| file.name.clone())?;
                    let (draft, findings) = builder.finish().with_context(|| file.name.clone())?;
                    let outcome = match draft.settle(file.order.get().copied()) {
                        Ok(documents) => {
                            let bookmark = scratch.extent.take().map(|it| Bookmark::new(file.clone(), it, &documents));
                            Outcome::Mapped(map(state, documents, bookmark)?)
                        }
                        Err(draft) => Outcome::Unsettled(draft),
                    };
                    Ok((file, findings, outcome))
                });
                let waiting = sequence.lock().expect(POISONED);
                let mut mine = turn.wait_while(waiting, |sequence| sequence.next != number).expect(POISONED);
                let goes_on = mine.take(done, |documents| map(state, documents, None));
                turn.notify_all();
                if !goes_on {
                    return;
                }
            }
        };
        std::thread::scope(|scope| states.iter_mut().for_each(|state| _ = scope.spawn(|| work(state))));
        sequence.into_inner().expect(POISONED).finish()
    }

    /// Whether it names standard input, a pipe or a device.
    pub fn has_stream(&self) -> bool {
        self.files.iter().any(|path| files::is_stream(path))
    }

    /// Whether `path` is one of the files to be read, under any name.
    pub fn includes(&self, path: &Path) -> Result<bool> {
        if !path.is_file() {
            return Ok(false);
        }
        let Ok(target) = same_file::Handle::from_path(path) else { return Ok(false) };
        let is_target = |file: &files::Listed| match &file.path {
            path if path == "-" => same_file::Handle::stdin().is_ok_and(|file| file == target),
            // Opening a named pipe would use it up.
            path => path.is_file() && same_file::Handle::from_path(path).is_ok_and(|file| file == target),
        };
        Ok(files::list(&self.files)?.0.iter().any(is_target))
    }

    /// The zone of times that name none, and of the boundaries of days.
    pub fn timezone(&self) -> TimeZone {
        self.timezone.clone().unwrap_or(TimeZone::UTC)
    }
}

#[cfg(test)]
mod tests;
