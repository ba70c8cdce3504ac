//! `groundswell demo`.

use std::io::Write;
use std::time::Instant;

use anyhow::Result;
use groundswell_dataflows::clock::HOUR;
use groundswell_dataflows::document::Document;
use groundswell_dataflows::run::{Job, Ties};
use groundswell_dataflows::settings::Settings;
use indicatif::ProgressBar;
use jiff::tz::TimeZone;

use super::detect::Found;
use super::detect::publish::Listing;
use crate::invented;
use crate::options::Workers;
use crate::output::json::Stamp;
use crate::output::{count, stdout};

/// Find the events in a small invented archive
#[derive(clap::Args)]
pub struct Demo {
    /// Print the archive itself, as JSON Lines
    #[arg(long)]
    archive: bool,

    #[command(flatten)]
    listing: Listing,
}

impl Demo {
    pub fn run(mut self) -> Result<()> {
        let (began, documents) = (Instant::now(), invented::archive());
        if self.archive {
            let mut out = stdout();
            for Document { id, time, text, source, .. } in &documents {
                writeln!(
                    out,
                    "{}",
                    serde_json::json!({"id": id, "time": Stamp(*time), "source": source, "text": text})
                )?;
            }
            return Ok(out.flush()?);
        }
        let (mut settings, workers) = (Settings::new(HOUR), Workers::default().start());
        settings.reading.names = invented::towns();
        self.listing.shorten_table(invented::EVENTS);
        let publisher = self.listing.prepare(&settings.reading, &TimeZone::UTC)?;
        let read = format!(
            "invented {}: {} planted events, in chatter that ranks below them",
            count(documents.len() as u64, "post"),
            invented::EVENTS
        );
        let (Job { prior, .. }, feed) = Job::for_documents(documents, settings.clone());
        let found = Found::new(None, ProgressBar::hidden()).fill(feed, &settings, prior, workers, Ties::default())?;
        found.publish(publisher, &read, 0, &settings, began)
    }
}
