//! `--timings`: where a run's time went.

use std::fmt::Write;
use std::time::{Duration, Instant};

use groundswell_dataflows::stopwatch::{Laps, Stopwatch};

use super::say;

/// The phases of a run, one after the other, and the stages of its graph.
pub struct Timings {
    /// Present if the user has asked.
    pub stopwatch: Option<Stopwatch>,
    phases: Vec<(&'static str, Duration)>,
    since: Instant,
}

impl Timings {
    pub fn start(wanted: bool) -> Self {
        Self { stopwatch: wanted.then(Stopwatch::default), phases: Vec::new(), since: Instant::now() }
    }

    /// Ends the phase of this `name`.
    pub fn end(&mut self, name: &'static str) {
        self.phases.push((name, std::mem::replace(&mut self.since, Instant::now()).elapsed()));
    }

    /// Prints them to standard error, if they are wanted.
    pub fn report(&self) {
        let Some(workers) = self.stopwatch.as_ref().map(Stopwatch::laps) else { return };
        let mut table = format!("\n{:12}{:>9}\n", "phase", "seconds");
        self.phases.iter().for_each(|(name, spent)| row(&mut table, name, [*spent].into_iter()));
        _ = writeln!(table, "\n{:12}  seconds on each worker", "stage");
        let each = |time: &dyn Fn(&Laps) -> Duration| workers.iter().map(time).collect::<Vec<_>>().into_iter();
        for (at, (name, _)) in workers.first().iter().flat_map(|first| &first.stages).enumerate() {
            row(&mut table, name, each(&|laps| laps.stages[at].1));
        }
        row(&mut table, "between", each(&|laps| laps.between));
        row(&mut table, "idle", each(&|laps| laps.idle));
        say(table.trim_end());
    }
}

fn row(table: &mut String, name: &str, times: impl Iterator<Item = Duration>) {
    let cells: String = times.map(|spent| format!("{:>9.3}", spent.as_secs_f64())).collect();
    _ = writeln!(table, "{name:12}{cells}");
}
