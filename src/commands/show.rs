//! `groundswell show`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};

use anyhow::{Context, Result, bail, ensure};
use groundswell_dataflows::chronicle::{Placed, Wanted};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::Document;
use groundswell_dataflows::key::{Key, KeySet};
use serde::Serialize;

use crate::output::json::{DocumentLine, Id, Stamp, write_line};
use crate::output::{count, say, sheet, stdout};
use crate::pass::{self, Pass, Witness};
use crate::view::View;

/// A number with fewer digits is a rank.
const SHORTEST_ID: usize = 7;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Jsonl,
    Csv,
}

/// Print all the documents of an event or a story
#[derive(clap::Args)]
pub struct Show {
    /// An event's rank, or 7 or more digits of the id of an event or story
    #[arg(value_name = "EVENT", value_parser = reference)]
    event: String,

    /// How to print the documents
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,

    /// Take EVENT's whole story
    #[arg(long)]
    story: bool,

    #[command(flatten)]
    pass: Pass,

    #[command(flatten)]
    view: View,
}

fn reference(text: &str) -> Result<String> {
    let radix = if text.len() < SHORTEST_ID { 10 } else { 16 };
    ensure!(u64::from_str_radix(text, radix).is_ok(), "expected a rank such as 3, or an id such as 7f3a91c2");
    Ok(text.to_lowercase())
}

/// Which event a document is in is known only at the end, so all wait on disk.
struct Waiting {
    file: BufWriter<File>,
    /// The group of each document, and its length in the file.
    documents: Vec<(Option<Key>, usize)>,
}

impl Witness for Waiting {
    fn see(&mut self, Placed { document, group }: Placed) -> Result<()> {
        let bytes = postcard::to_stdvec(&(&document.read.document, document.original.is_some()))?;
        self.documents.push((group, bytes.len()));
        self.file.write_all(&bytes).context("cannot write a temporary file")
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    document: DocumentLine<'a>,
    event: Id,
    copy: bool,
}

impl Show {
    pub fn run(self) -> Result<()> {
        let settings = self.pass.settings()?;
        let mut filter = self.view.filter(&settings.reading, &self.pass.input.timezone())?;
        let file = BufWriter::new(tempfile::tempfile().context("cannot make a temporary file")?);
        let (job, feed) = self.pass.begin(settings, Wanted::default())?;
        let (mut outcome, waiting) = pass::witness(job, feed, Waiting { file, documents: Vec::new() })?;
        filter.select(&mut outcome.records);
        let chosen = self.choose(&outcome.records)?;
        let ids: KeySet = chosen.iter().map(|record| record.id).collect();
        let mut events = BTreeMap::new();
        for record in chosen.iter().rev() {
            events.extend(outcome.members.get(&record.id).into_iter().flatten().map(|&number| (number, record.id)));
        }
        let homes = waiting.documents.iter().zip(0..).filter_map(|(&(group, _), at)| Some((at, outcome.home(group?))));
        events.extend(homes.filter(|(_, home)| ids.contains(home)));
        self.print(waiting, &events)?;
        let (documents, of) = (count(events.len() as u64, "document"), count(chosen.len() as u64, "event"));
        say(format_args!("{documents} of {of}: {}", chosen[0].headline));
        Ok(())
    }

    /// One or more events, best first.
    fn choose<'a>(&self, records: &'a [Record]) -> Result<Vec<&'a Record>> {
        let (wanted, found) = (&self.event, count(records.len() as u64, "event"));
        let of_story = |story: Key| records.iter().filter(|record| record.story == story).collect();
        let named = |id: fn(&Record) -> Key| {
            let ids: BTreeSet<_> =
                records.iter().map(id).filter(|&id| Id(id).to_string().starts_with(wanted)).collect();
            ensure!(ids.len() <= 1, "several ids begin with {wanted}; give more digits");
            Ok(ids.first().copied())
        };
        let event = if wanted.len() < SHORTEST_ID {
            let event = wanted.parse::<usize>()?.checked_sub(1).and_then(|at| records.get(at));
            Some(event.with_context(|| format!("there is no rank {wanted}: the list has {found}"))?)
        } else {
            named(|record| record.id)?.and_then(|id| records.iter().find(|record| record.id == id))
        };
        Ok(match event {
            Some(event) if self.story => of_story(event.story),
            Some(event) => vec![event],
            None => match named(|record| record.story)? {
                Some(story) => of_story(story),
                None => bail!("none of {found} has the id {wanted}; give the files and options that found it"),
            },
        })
    }

    /// Prints the documents whose numbers have `events`.
    fn print(&self, waiting: Waiting, events: &BTreeMap<u64, Key>) -> Result<()> {
        let (mut file, mut out) = (BufReader::new(waiting.file.into_inner()?), stdout());
        let mut table = csv::Writer::from_writer(std::io::stdout());
        file.rewind()?;
        if self.format == Format::Csv {
            sheet::write(&mut table, ["id", "time", "title", "text", "source", "url", "event", "copy"])?;
        }
        for (&(_, length), number) in waiting.documents.iter().zip(0..) {
            let Some(&event) = events.get(&number) else {
                file.seek_relative(length as i64)?;
                continue;
            };
            let mut bytes = vec![0; length];
            file.read_exact(&mut bytes)?;
            let ((document, copy), event): ((Document, bool), _) = (postcard::from_bytes(&bytes)?, Id(event));
            if self.format == Format::Csv {
                let Document { id, time, title, text, source, url, .. } = &document;
                let [time, event, copy] = [Stamp(*time).to_string(), event.to_string(), copy.to_string()];
                sheet::write(&mut table, [&**id, &time, title, text, source, url, &event, &copy])?;
            } else {
                write_line(&mut out, &Row { document: (&document).into(), event, copy })?;
            }
        }
        Ok(table.flush().and_then(|()| out.flush())?)
    }
}
