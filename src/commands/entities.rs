//! `groundswell entities`.

use anyhow::Result;
use groundswell_dataflows::entities::{Analyser, Mention};
use serde::Serialize;

use super::read::print_for_each_document;
use crate::input::Input;
use crate::options::{Reading, Workers};
use crate::output::json::write_line;

/// Print the names in each document, as JSON Lines
#[derive(clap::Args)]
pub struct Entities {
    #[command(flatten)]
    workers: Workers,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    entities: Vec<Mention>,
}

impl Entities {
    pub fn run(self) -> Result<()> {
        let settings = self.reading.settings()?;
        let mut analysers: Vec<_> = (0..self.workers.start()).map(|_| Analyser::new(&settings)).collect();
        print_for_each_document(&self.input, &mut analysers, |analyser, document, lines| {
            write_line(lines, &Row { id: &document.id, entities: analyser.mentions(document) })
        })
    }
}
