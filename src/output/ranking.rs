//! The orders in which events can be listed.

use groundswell_dataflows::describe::Record;
use serde::Serialize;

/// The order of a list.
#[derive(Clone, Copy, Default, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Ranking {
    /// By importance
    #[default]
    Score,
    /// By observed over expected reports, as in Vavliakis et al.
    Increase,
}

impl Ranking {
    pub fn order(self, a: &Record, b: &Record) -> std::cmp::Ordering {
        match self {
            Self::Score => a.by_rank(b),
            Self::Increase => increase(b).total_cmp(&increase(a)).then(a.by_rank(b)),
        }
    }
}

/// Observed over expected reports. At least one is expected, or two reports of a rare word would beat everything.
pub fn increase(record: &Record) -> f64 {
    f64::from(record.observed) / record.expected.max(1.0)
}
