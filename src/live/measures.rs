//! What a replay measures: throughput, latency, detection delay and memory.

use std::fmt::{self, Display};
use std::io::Write;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use groundswell_dataflows::chronicle::Change;
use groundswell_dataflows::clock::DAY;
use groundswell_dataflows::document::Time;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::V2DeflateSerializer;
use hdrhistogram::serialization::interval_log::IntervalLogWriterBuilder;
use serde::Serialize;

use super::changes::Counters;
use crate::output::json::{Numbered, Stamp, rounded};

const SIGNIFICANT_DIGITS: u8 = 3;
const NANOSECONDS_A_MILLISECOND: f64 = 1e6;

/// The measurements so far.
pub struct Measures {
    began: (Instant, SystemTime),
    documents: u64,
    /// In nanoseconds, which is what readers of the log expect.
    latency: Histogram<u64>,
    /// In seconds of the stream.
    delay: Histogram<u64>,
    /// Each latency with the second of the run in which it ended, if a log is wanted.
    log: Option<Vec<(u64, u64)>>,
    memory: Vec<(Time, f64)>,
}

/// The result of a replay.
#[derive(Serialize)]
pub struct Figures {
    documents: u64,
    seconds: f64,
    documents_per_second: f64,
    latency_ms: Spread,
    detection_delay_seconds: Spread,
    /// At the first period of each day of the stream, where the system tells.
    resident_megabytes: Vec<(Stamp, f64)>,
}

#[derive(Serialize)]
struct Spread {
    count: u64,
    p50: f64,
    p90: f64,
    p99: f64,
    p999: f64,
    max: f64,
}

impl Spread {
    fn of(histogram: &Histogram<u64>, unit: f64) -> Self {
        let [p50, p90, p99, p999, max] =
            [0.5, 0.9, 0.99, 0.999, 1.0].map(|quantile| rounded(histogram.value_at_quantile(quantile) as f64 / unit));
        Self { count: histogram.len(), p50, p90, p99, p999, max }
    }
}

fn histogram() -> Histogram<u64> {
    Histogram::new(SIGNIFICANT_DIGITS).expect("the precision is valid")
}

fn resident_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?;
    Some((kilobytes.parse::<f64>().ok()? * 1024.0 / 1e6).round())
}

impl Measures {
    pub fn new(logs: bool) -> Self {
        let (began, log) = ((Instant::now(), SystemTime::now()), logs.then(Vec::new));
        Self { began, documents: 0, latency: histogram(), delay: histogram(), log, memory: Vec::new() }
    }

    /// Takes in a period that has been written.
    pub fn take(&mut self, changes: &[Numbered], counters: &Counters) {
        let Some((frontier, latency)) = counters.frontier.zip(counters.latency) else { return };
        let nanoseconds = latency.as_nanos() as u64;
        self.documents = counters.census.total();
        self.latency += nanoseconds;
        if let Some(log) = &mut self.log {
            log.push((self.began.0.elapsed().as_secs(), nanoseconds));
        }
        for announced in changes.iter().filter(|numbered| numbered.change == Change::New) {
            self.delay += (frontier - announced.record.start).max(0) as u64;
        }
        if self.memory.last().is_none_or(|(last, _)| last.div_euclid(DAY) < frontier.div_euclid(DAY)) {
            self.memory.extend(resident_megabytes().map(|megabytes| (frontier, megabytes)));
        }
    }

    /// The result of a replay that has taken `elapsed`.
    pub fn figures(&mut self, elapsed: Duration) -> Figures {
        Figures {
            documents: self.documents,
            seconds: rounded(elapsed.as_secs_f64()),
            documents_per_second: rounded(self.documents as f64 / elapsed.as_secs_f64().max(1e-9)),
            latency_ms: Spread::of(&self.latency, NANOSECONDS_A_MILLISECOND),
            detection_delay_seconds: Spread::of(&self.delay, 1.0),
            resident_megabytes: self.memory.drain(..).map(|(time, megabytes)| (Stamp(time), megabytes)).collect(),
        }
    }

    /// Writes a histogram for each second in which a period was written.
    pub fn write_log(&self, mut out: &mut dyn Write) -> Result<()> {
        let mut serializer = V2DeflateSerializer::new();
        let mut writer = IntervalLogWriterBuilder::new()
            .add_comment("Latency of each period, in nanoseconds")
            .with_start_time(self.began.1)
            .with_base_time(self.began.1)
            .with_max_value_divisor(NANOSECONDS_A_MILLISECOND)
            .begin_log_with(&mut out, &mut serializer)?;
        for second in self.log.as_deref().unwrap_or_default().chunk_by(|a, b| a.0 == b.0) {
            let mut latencies = histogram();
            second.iter().for_each(|&(_, nanoseconds)| latencies += nanoseconds);
            writer.write_histogram(&latencies, Duration::from_secs(second[0].0), Duration::from_secs(1), None)?;
        }
        Ok(())
    }
}

impl Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { documents, seconds, documents_per_second, .. } = self;
        writeln!(out, "{documents} documents in {seconds:.1} s: {documents_per_second:.0} a second\n")?;
        writeln!(out, "{:34}{:>8}{:>9}{:>9}{:>9}{:>9}{:>9}", "", "count", "p50", "p90", "p99", "p99.9", "max")?;
        let rows = [
            ("latency of a period, ms", &self.latency_ms, 1.0),
            ("delay of an event, stream minutes", &self.detection_delay_seconds, 60.0),
        ];
        for (name, Spread { count, p50, p90, p99, p999, max }, unit) in rows {
            write!(out, "{name:34}{count:>8}")?;
            [p50, p90, p99, p999, max].iter().try_for_each(|value| write!(out, "{:>9.1}", *value / unit))?;
            writeln!(out)?;
        }
        Ok(())
    }
}
