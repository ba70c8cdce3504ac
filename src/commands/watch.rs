//! `groundswell watch`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use groundswell_dataflows::checkpoint::{Resume, Snapshot};
use groundswell_dataflows::document::Time;
use groundswell_dataflows::run::Ties;
use groundswell_dataflows::settings::Settings;

use crate::cluster::{Cluster, ClusterOptions};
use crate::gate::{Gate, Intake};
use crate::input::Input;
use crate::live::changes::Changes;
use crate::live::queue::Queue;
use crate::live::session::{self, Keeping, Session};
use crate::live::source::SourceOptions;
use crate::live::{self, stop};
use crate::options::{MethodOptions, span};
use crate::output::{count, say, summary};
use crate::serve::ServeOptions;
use crate::state::choices::Choices;
use crate::state::{Store, events};
use crate::view::{Filter, View};

/// Follow a stream, and print each change to an event as periods close
#[derive(clap::Args)]
pub struct Watch {
    /// How long a period waits for documents that arrive out of order
    #[arg(long, value_name = "SPAN", value_parser = span, default_value = "10m")]
    lateness: Time,

    /// Keep the events and all that has been learned in this folder, and go on from there
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,

    /// At the end of the input, close every period and end every event, as a run without --state does
    #[arg(long)]
    finish: bool,

    /// Delete stored events that ended this long before the stream's time [default: keep all]
    #[arg(long, value_name = "SPAN", value_parser = span, requires = "state")]
    retain: Option<Time>,

    /// Replace the journal by a snapshot after this many documents [default: by their sizes]
    #[arg(long, value_name = "DOCUMENTS", requires = "state", hide_short_help = true)]
    snapshot_every: Option<u64>,

    #[command(flatten)]
    view: View,

    #[command(flatten)]
    dashboard: ServeOptions,

    #[command(flatten)]
    source: SourceOptions,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    method: MethodOptions,

    #[command(flatten)]
    cluster: ClusterOptions,
}

impl Watch {
    pub fn run(self) -> Result<()> {
        let (began, settings) = (Instant::now(), Arc::new(self.method.settings(&self.input)?));
        stop::on_signals()?;
        let choices = || {
            let mut choices = Choices::of(&settings, &self.input)?;
            choices.add("the command", "watch");
            choices.add("--lateness", summary::span(self.lateness));
            Ok(choices)
        };
        let cluster = self.cluster.join(choices, self.method.workers.start())?;
        if cluster.process > 0 {
            return assist(&settings, cluster);
        }
        self.lead(&settings, cluster, began)
    }

    /// The first process reads the source, keeps the state and writes the changes.
    fn lead(self, settings: &Arc<Settings>, mut cluster: Cluster, began: Instant) -> Result<()> {
        let choices = Choices::of(settings, &self.input)?;
        let zone = self.input.timezone();
        let filter = || self.view.filter(&settings.reading, &zone);
        let source = self.source.source(self.input, cluster.workers)?;
        let store = self.state.as_ref().map(|folder| Store::open(folder, &choices)).transpose()?.map(Arc::new);
        let queue = Arc::new(Queue::default());
        let mut changes = Changes::new(settings.clock, queue.clone(), Box::new(std::io::stdout()));
        changes.filter = filter()?;
        let (mut standing, mut snapshot) = Default::default();
        if let Some(store) = &store {
            finish_last_run(store, settings, cluster.workers, filter()?)?;
            (standing, snapshot) = (store.standing()?, store.snapshot()?);
            changes.keep_in(store.clone())?;
        }
        if let Some(address) = self.dashboard.serve {
            let stored = self.state.as_deref().map(events::read).transpose()?.unwrap_or_default();
            changes.observers.push(self.dashboard.start(address, settings, filter()?, stored)?);
        }
        if cluster.size() > 1 {
            cluster.swap::<Snapshot>(&snapshot.for_peers())?;
        }
        let graph = live::start(settings, cluster.workers, queue.clone(), changes, ties(snapshot, &mut cluster));
        let keeping = Keeping { finish: self.finish, retain: self.retain, snapshot_every: self.snapshot_every };
        let gate = Gate::new(settings.clock, self.lateness, standing);
        let (read, intake) = Session::new(gate, queue, store.clone(), keeping).run(source)?;
        let mut counters = graph().counters;
        cluster.leave();
        counters.census.repeated += intake.repeated;
        let events = store.map_or(Ok(counters.events), |store| store.count_events())?;
        say(summary::run(&read?, &counters.census, events.max(0) as usize, settings, began));
        report(intake);
        Ok(())
    }
}

/// Any other process works on the documents that the first deals out.
fn assist(settings: &Arc<Settings>, mut cluster: Cluster) -> Result<()> {
    let snapshot = cluster.swap(&Snapshot::default())?.swap_remove(0);
    let queue = Arc::new(Queue::default());
    queue.end();
    live::start(settings, cluster.workers, queue, Vec::new(), ties(snapshot, &mut cluster))();
    cluster.leave();
    Ok(())
}

/// A run that was cut short while it ended the stream may have written some of that end, so the rest must follow.
fn finish_last_run(store: &Arc<Store>, settings: &Arc<Settings>, workers: usize, filter: Filter) -> Result<()> {
    if store.is_finishing()? {
        let queue = Arc::new(Queue::default());
        let mut changes = Changes::new(settings.clock, queue.clone(), Box::new(std::io::stdout()));
        changes.filter = filter;
        changes.keep_in(store.clone())?;
        let ties = ties(store.snapshot()?, &mut Cluster::default());
        let graph = live::start(settings, workers, queue.clone(), changes, ties);
        session::recover(store, &queue)?;
        session::conclude(&queue);
        graph();
    }
    Ok(())
}

fn ties(snapshot: Snapshot, cluster: &mut Cluster) -> Ties {
    fn refuse(part: &str) -> ! {
        crate::exit_with(&anyhow!(
            "the saved state is damaged: its part `{part}` cannot be read. `groundswell events` still lists its \
             events; to go on, restore a backup or use a new folder"
        ))
    }
    let resume = Some(Resume { snapshot: Arc::new(snapshot), refuse });
    Ties { resume, peers: cluster.take_sockets(), deals: cluster.size() > 1, ..Ties::default() }
}

fn report(intake: Intake) {
    let remarks = [
        (intake.late, "came late and counted in a later period; --lateness waits longer"),
        (intake.misdated, "had a date more than 30 days from the stream's, and counted as of arrival"),
        (intake.expired, "dropped as older than --retain, which leaves no record of what was counted then"),
    ];
    for (number, remark) in remarks.into_iter().filter(|&(number, _)| number > 0) {
        say(format_args!("{} {remark}", count(number, "document")));
    }
}
