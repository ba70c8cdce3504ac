//! `groundswell read`.

use anyhow::Result;
use serde::Serialize;

use crate::input::Input;
use crate::options::Workers;
use crate::output::json::{Stamp, print_for_each_document};
use crate::output::safe;

/// Print the documents as they are understood, as JSON Lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  groundswell read export.jsonl.gz | head -3")]
pub struct Read {
    #[command(flatten)]
    workers: Workers,

    #[command(flatten)]
    input: Input,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    time: Stamp,
    title: &'a str,
    text: &'a str,
    source: &'a str,
    url: &'a str,
}

impl Read {
    pub fn run(self) -> Result<()> {
        print_for_each_document(&self.input, &mut vec![(); self.workers.start()], |(), document, line| {
            let (id, source, time) = (&document.id, &document.source, Stamp(document.time));
            safe::json(
                line,
                &Row { id, time, title: &document.title, text: &document.text, source, url: &document.url },
            )
        })
    }
}
