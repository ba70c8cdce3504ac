//! `groundswell events`.

use std::path::PathBuf;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::detect::publish::Listing;
use crate::input::parse_zone;
use crate::output::{count, say};
use crate::report::Run;
use crate::state;

/// List the events that `watch --state` has stored, best first, also while it runs
#[derive(clap::Args)]
pub struct Events {
    /// The state folder
    #[arg(long, value_name = "DIR")]
    state: PathBuf,

    /// The zone of the table's days, and of --since and --until, such as Europe/Berlin or +05:30 [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = parse_zone, allow_hyphen_values = true)]
    timezone: Option<TimeZone>,

    #[command(flatten)]
    listing: Listing,
}

impl Events {
    pub fn run(self) -> Result<()> {
        let mut publisher = self.listing.prepare(&Default::default(), &self.timezone.unwrap_or(TimeZone::UTC))?;
        let mut records = state::events::read(&self.state)?;
        let stored = records.len() as u64;
        publisher.select(&mut records);
        publisher.publish(&records, || Run::of_stored(&records))?;
        say(format_args!("{} holds {}", self.state.display(), count(stored, "event")));
        Ok(())
    }
}
