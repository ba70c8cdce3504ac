//! The counters of a live run, for Prometheus.

use std::time::Duration;

use groundswell_dataflows::document::Time;
use groundswell_dataflows::sift::Census;

use crate::gate::Intake;
use crate::live::changes::Counters;

/// The upper bounds of the latency histogram, in seconds.
const BUCKETS: [f64; 10] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 10.0, f64::INFINITY];
/// The rate is a mean over at least this many seconds, once the run is that old.
const RATE_SECONDS: f64 = 60.0;

/// As of the last period that closed.
#[derive(Clone, Copy, Default)]
pub struct Metrics {
    pub census: Census,
    pub intake: Intake,
    pub periods: u64,
    frontier: Option<Time>,
    events: i64,
    /// The latencies up to each bound.
    latencies: [u64; BUCKETS.len()],
    latency_sum: f64,
    /// Two earlier moments of the run, with the documents that had arrived by then.
    marks: [(f64, u64); 2],
}

impl Metrics {
    /// Takes in a period that closed when the run was `age` old.
    pub fn take(&mut self, counters: &Counters, age: Duration) {
        Counters { intake: self.intake, census: self.census, frontier: self.frontier, events: self.events, .. } =
            *counters;
        self.periods += 1;
        if let Some(latency) = counters.latency.as_ref().map(Duration::as_secs_f64) {
            self.latency_sum += latency;
            self.latencies.iter_mut().zip(BUCKETS).for_each(|(count, bound)| *count += u64::from(latency <= bound));
        }
        if age.as_secs_f64() - self.marks[1].0 >= RATE_SECONDS {
            self.marks = [self.marks[1], (age.as_secs_f64(), self.intake.arrived)];
        }
    }

    pub fn text(&self, age: Duration) -> String {
        let (Self { census, intake, .. }, mut text) = (self, String::new());
        let mut family = |name: &str, kind: &str, help: &str, samples: &[(String, f64)]| {
            text += &format!("# HELP groundswell_{name} {help}\n# TYPE groundswell_{name} {kind}\n");
            text.extend(samples.iter().map(|(suffix, value)| format!("groundswell_{name}{suffix} {value}\n")));
        };
        let rate = (intake.arrived - self.marks[0].1) as f64 / (age.as_secs_f64() - self.marks[0].0);
        let lag = self.frontier.map(|frontier| jiff::Timestamp::now().as_second() - frontier);
        for (name, help, value) in [
            ("documents_total", "Documents that have arrived.", intake.arrived),
            ("copies_total", "Documents that copy an earlier one.", census.copies),
            ("late_documents_total", "Documents counted in a later period than their own.", intake.late),
            ("misdated_documents_total", "Documents whose date was replaced by the stream's.", intake.misdated),
            ("periods_total", "Periods that have been examined.", self.periods),
        ] {
            family(name, "counter", help, &[(String::new(), value as f64)]);
        }
        for (name, help, value) in [
            ("documents_per_second", "The recent rate of arrival.", Some(rate)),
            ("events", "Events announced in this run, less those merged.", Some(self.events as f64)),
            ("frontier_lag_seconds", "From the end of the last closed period to now.", lag.map(|lag| lag as f64)),
        ] {
            family(name, "gauge", help, value.map(|value| (String::new(), value)).as_slice());
        }
        let dropped = [
            ("repeated", census.repeated + intake.repeated),
            ("expired", intake.expired),
            ("too_short", census.too_short),
            ("link_heavy", census.link_heavy),
            ("ignored_source", census.ignored),
            ("unsupported_script", census.unsupported_script),
        ];
        let dropped = dropped.map(|(reason, count)| (format!("{{reason=\"{reason}\"}}"), count as f64));
        family("dropped_documents_total", "counter", "Documents that were left out.", &dropped);
        let bucket = |(bound, count): (&f64, u64)| {
            (format!("_bucket{{le=\"{}\"}}", bound.to_string().replace("inf", "+Inf")), count as f64)
        };
        let mut latency: Vec<_> = BUCKETS.iter().zip(self.latencies).map(bucket).collect();
        latency.push(("_sum".into(), self.latency_sum));
        latency.push(("_count".into(), self.latencies[BUCKETS.len() - 1] as f64));
        family("latency_seconds", "histogram", "From when a period was due until its changes were written.", &latency);
        text
    }
}
