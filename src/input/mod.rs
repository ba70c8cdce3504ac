//! From files to documents. One thread at a time cuts the next chunk from the input; all parse.

mod chunks;
mod files;
mod rows;
mod tally;

use std::path::PathBuf;
use std::sync::{Condvar, Mutex};

use anyhow::Result;
use groundswell_dataflows::document::Document;
use indicatif::ProgressBar;

use self::chunks::Chunks;
pub use self::tally::Tally;

/// What to read, and how.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// Files or folders of JSON Lines, plain, gzip or zstd; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub files: Vec<PathBuf>,

    /// Take each document's entities from this field instead of recognising them
    #[arg(long, value_name = "FIELD")]
    pub entities_field: Option<String>,

    /// Documents need no time, as in a reference corpus
    #[arg(skip)]
    pub undated: bool,
}

impl Input {
    /// Reads everything, on one thread for each of `states`.
    ///
    /// `map` sees each batch of documents on the thread that parsed it, with that thread's state.
    /// `consume` sees the results one at a time, in the order of the input.
    pub fn read<S: Send, T>(
        &self,
        states: &mut [S],
        progress: &ProgressBar,
        map: impl Fn(&mut S, Vec<Document>) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Tally> {
        let chunks = Mutex::new(Chunks::new(files::list(&self.files)?, progress.clone()).enumerate());
        let turn = (Mutex::new(Turn { next: 0, tally: Tally::default(), consume, failure: None }), Condvar::new());
        let work = |state: &mut S| {
            loop {
                let Some((number, chunk)) = chunks.lock().expect("a panic ends the process").next() else { return };
                let done = chunk.and_then(|chunk| {
                    let (documents, tally) = rows::parse(&chunk, self);
                    Ok((map(state, documents)?, tally))
                });
                let waiting = turn.0.lock().expect("a panic ends the process");
                let mut mine =
                    turn.1.wait_while(waiting, |turn| turn.next != number).expect("a panic ends the process");
                mine.take(done);
                turn.1.notify_all();
                if mine.failure.is_some() {
                    return;
                }
            }
        };
        std::thread::scope(|scope| states.iter_mut().for_each(|state| _ = scope.spawn(|| work(state))));
        let Turn { tally, failure, .. } = turn.0.into_inner().expect("a panic ends the process");
        failure.map_or_else(|| tally.finish(), Err)
    }

    /// Whether `path` is one of the files to be read.
    pub fn includes(&self, path: &std::path::Path) -> Result<bool> {
        let Ok(path) = path.canonicalize() else { return Ok(false) };
        Ok(files::list(&self.files)?.iter().any(|file| file.canonicalize().is_ok_and(|file| file == path)))
    }
}

struct Turn<C> {
    next: usize,
    tally: Tally,
    consume: C,
    failure: Option<anyhow::Error>,
}

impl<C> Turn<C> {
    fn take<T>(&mut self, done: Result<(T, Tally)>)
    where
        C: FnMut(T) -> Result<()>,
    {
        self.next += 1;
        if self.failure.is_none() {
            self.failure =
                done.and_then(|(result, tally)| self.tally.add(tally).and_then(|()| (self.consume)(result))).err();
        }
    }
}
