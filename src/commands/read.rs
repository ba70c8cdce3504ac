//! `groundswell read`.

use std::io::{self, Write};

use anyhow::Result;
use groundswell_dataflows::document::Document;
use indicatif::ProgressBar;

use crate::input::Input;
use crate::options::Workers;
use crate::output::json::{DocumentLine, write_line};
use crate::output::say;

/// Print the documents as they are understood, as JSON Lines
#[derive(clap::Args)]
pub struct Read {
    #[command(flatten)]
    workers: Workers,

    #[command(flatten)]
    input: Input,
}

impl Read {
    pub fn run(self) -> Result<()> {
        print_for_each_document(&self.input, &mut vec![(); self.workers.start()], |(), document, lines| {
            write_line(lines, &DocumentLine::from(document))
        })
    }
}

/// Prints the line that `write` makes of each document, in the order of the input, on one thread for
/// each of `states`.
pub fn print_for_each_document<S: Send>(
    input: &Input,
    states: &mut [S],
    write: impl Fn(&mut S, &Document, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> Result<()> {
    let lines = |state: &mut S, documents: Vec<Document>| {
        let mut lines = Vec::new();
        for document in &documents {
            write(state, document, &mut lines)?;
        }
        Ok(lines)
    };
    let tally = input.read(states, &ProgressBar::hidden(), lines, |lines| Ok(io::stdout().write_all(&lines)?))?;
    say(tally.summary());
    Ok(())
}
