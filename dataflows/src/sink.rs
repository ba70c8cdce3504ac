//! The graph's output.

use crate::checkpoint::Snapshot;
use crate::chronicle::Report;
use crate::periodic::Period;

/// Where reports go.
pub trait Sink: Send + 'static {
    /// Receives each period's reports, in order, on the first worker. While it works, the input waits.
    fn receive(&mut self, period: Period, reports: Vec<Report>);

    /// Receives the state of the graph, after the reports of all periods before `cut` and before any other.
    fn save(&mut self, _cut: Period, _snapshot: Snapshot) {}
}

impl Sink for Vec<Report> {
    fn receive(&mut self, _: Period, reports: Vec<Report>) {
        self.extend(reports);
    }
}
