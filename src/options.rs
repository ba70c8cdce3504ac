//! The options that decide what is found, and their one translation into the engine's settings.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use groundswell_dataflows::bursts::thresholds::Thresholds;
use groundswell_dataflows::clock::DAY;
use groundswell_dataflows::document::Time;
use groundswell_dataflows::entities::ReadingSettings;
use groundswell_dataflows::granularity;
use groundswell_dataflows::settings::{Method, Settings};
use groundswell_dataflows::text::Language;
use groundswell_dataflows::topics::TopicSettings;
use groundswell_dataflows::weights::keywords::KeywordKind;

use crate::input::Input;
use crate::{names_file, topics_file};

const MOST_WORKERS: u16 = 256;
const LONGEST_SPAN: Time = 3660 * DAY;

/// How many threads to use.
#[derive(clap::Args, Clone, Default)]
pub struct Workers {
    /// Threads [default: one for each core]. The result is the same for any number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_WORKERS.into()))]
    workers: Option<u16>,
}

impl Workers {
    /// The number of threads, to which this also sizes the pool that trains models.
    pub fn start(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = self.workers.map_or_else(cores, usize::from);
        // It fails only if the pool has been sized already.
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
        threads
    }
}

/// How words and names are recognised.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Words and names")]
pub struct Reading {
    /// The language of every document, by name or code [default: each one's is recognised]
    #[arg(long)]
    language: Option<Language>,

    /// Your own names: a table with name, kind and aliases
    #[arg(long, value_name = "FILE")]
    gazetteer: Option<PathBuf>,

    /// Words, phrases and sources to leave out, one on each line
    #[arg(long, value_name = "FILE")]
    ignore: Option<PathBuf>,
}

impl Reading {
    pub fn settings(&self) -> Result<ReadingSettings> {
        Ok(ReadingSettings {
            language: self.language,
            ignored_words: self.ignore.as_deref().map(ignored).transpose()?.unwrap_or_default(),
            names: self.gazetteer.as_deref().map(names_file::read).transpose()?.unwrap_or_default(),
        })
    }
}

fn ignored(path: &Path) -> Result<Vec<String>> {
    let text = crate::input::read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    let lines = text.split(['\n', '\r']).map(str::trim);
    Ok(lines.filter(|line| !line.is_empty()).map(String::from).collect())
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MethodName {
    /// Bursts and keyword groups, fused
    Auto,
    /// Bursts of entities and topics (Vavliakis et al.)
    Burst,
    /// Communities of keywords (Sayyadi et al.)
    Keygraph,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Preset {
    /// Algorithm 1 literally, and topic models with the parameters of Vavliakis et al.
    Paper,
}

#[derive(Clone, Copy, ValueEnum)]
enum Keywords {
    /// Words, by Dunning's log-likelihood ratio
    Dunning,
    /// Noun phrases
    Phrases,
    /// Noun phrases, named entities and amounts of money
    Entities,
}

/// How events are found.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Method")]
pub struct MethodOptions {
    /// How to find events [default: auto]
    #[arg(long, value_enum)]
    method: Option<MethodName>,

    /// Take published settings
    #[arg(long, value_enum)]
    preset: Option<Preset>,

    /// The exam period, such as 5m, 1h or 1d [default: chosen from an archive; 5m when live or causal]
    #[arg(long, value_parser = positive_span)]
    pub period: Option<Time>,

    /// Named word lists to use in place of learned topics
    #[arg(long, value_name = "FILE")]
    topics: Option<PathBuf>,

    /// Give documents no topic
    #[arg(long, conflicts_with = "topics")]
    no_topics: bool,

    /// How often the topic models are rebuilt [default: 1d; with --preset paper, after 50,000 documents]
    #[arg(long, value_name = "SPAN", value_parser = positive_span)]
    model_interval: Option<Time>,

    /// The keywords of `--method keygraph` [default: dunning]
    #[arg(long, value_enum)]
    keywords: Option<Keywords>,

    /// The sliding window of the keyword graph [default: 1d]
    #[arg(long, value_name = "SPAN", value_parser = positive_span)]
    window: Option<Time>,

    /// From 1, a few long events, to 5, many short ones [default: 3]
    #[arg(long, value_name = "1..5", value_parser = clap::value_parser!(u8).range(1..=5))]
    granularity: Option<u8>,

    /// Change one of the engine's constants; an unknown name lists them all
    #[arg(long, value_name = "NAME=VALUE", hide_short_help = true)]
    set: Vec<String>,

    #[command(flatten)]
    pub workers: Workers,

    #[command(flatten)]
    thresholds: ThresholdOptions,

    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Algorithm 1 (any of these selects it; rates are per 10,000 documents)")]
struct ThresholdOptions {
    /// Detect only above this recent rate [default: 5]
    #[arg(long, value_name = "RATE", value_parser = amount)]
    detection_avg: Option<f64>,

    /// Prune below this recent rate [default: 1]
    #[arg(long, value_name = "RATE", value_parser = amount)]
    destruction_avg: Option<f64>,

    /// Detect only above this multiple of the usual rate [default: 1.9]
    #[arg(long, value_name = "FACTOR", value_parser = amount)]
    up_limit: Option<f64>,

    /// Prune below this multiple of the usual rate [default: 0.5]
    #[arg(long, value_name = "FACTOR", value_parser = amount)]
    low_limit: Option<f64>,

    /// The periods that the recent rate spans, the paper's hV [default: 48]
    #[arg(long, value_name = "PERIODS", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    hv: Option<u32>,
}

impl ThresholdOptions {
    fn over(&self, usual: Thresholds) -> Thresholds {
        Thresholds {
            detection_avg: self.detection_avg.unwrap_or(usual.detection_avg),
            destruction_avg: self.destruction_avg.unwrap_or(usual.destruction_avg),
            up_limit: self.up_limit.unwrap_or(usual.up_limit),
            low_limit: self.low_limit.unwrap_or(usual.low_limit),
            history: self.hv.unwrap_or(usual.history),
        }
    }
}

impl MethodOptions {
    /// The settings, with the period of a live run unless one was given, and with the days of the zone of `input`.
    pub fn settings(&self, input: &Input) -> Result<Settings> {
        let mut settings = Settings::new(self.period.unwrap_or(Settings::LIVE_PERIOD));
        settings.clock.zone = input.zone();
        let (paper, thresholds) = (self.preset == Some(Preset::Paper), self.thresholds != ThresholdOptions::default());
        settings.method = match self.method {
            Some(MethodName::Burst) => Method::Burst,
            None if paper || thresholds => Method::Burst,
            Some(MethodName::Keygraph) if !thresholds => Method::KeyGraph,
            Some(MethodName::Auto) | None if !paper && !thresholds => Method::Auto,
            _ => bail!("--preset paper and the thresholds of Algorithm 1 belong to --method burst"),
        };
        ensure!(
            self.keywords.is_none() || settings.method == Method::KeyGraph,
            "--keywords belongs to --method keygraph"
        );
        settings.thresholds = ((paper || thresholds) && settings.method == Method::Burst).then(Thresholds::default);
        if let Some(level) = self.granularity {
            granularity::set(&mut settings, level);
        }
        settings.thresholds = settings.thresholds.map(|usual| self.thresholds.over(usual));
        settings.reading = self.reading.settings()?;
        settings.ignored_sources = settings.reading.ignored_words.clone();
        let mut topics =
            if settings.thresholds.is_some() && paper { TopicSettings::paper() } else { TopicSettings::default() };
        if self.model_interval.is_some() || self.topics.is_some() {
            topics.rebuild_documents = TopicSettings::default().rebuild_documents;
        }
        if let Some(path) = &self.topics {
            topics.expert = topics_file::read(path, &settings.reading)?;
        }
        settings.topics = (!self.no_topics).then_some(topics);
        settings.model_interval = self.model_interval.unwrap_or(settings.model_interval);
        settings.graph_window = self.window.unwrap_or(settings.graph_window);
        settings.keywords = self.keywords.map_or(settings.keywords, |keywords| match keywords {
            Keywords::Dunning => KeywordKind::Dunning,
            Keywords::Phrases => KeywordKind::Phrases,
            Keywords::Entities => KeywordKind::PhrasesAndEntities,
        });
        for assignment in &self.set {
            let (name, value) = assignment.split_once('=').unwrap_or((assignment, ""));
            let mut constants = settings.tuning.entries();
            let known = constants.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ");
            let constant = constants.iter_mut().find(|(known, _)| *known == name);
            let (_, constant) = constant.with_context(|| format!("--set {name}: the constants are {known}"))?;
            **constant = amount(value).with_context(|| format!("--set {name}"))? as f32;
        }
        Ok(settings)
    }
}

/// A number that is finite and not negative.
pub fn amount(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0)
        .context("expected a number, 0 or more")
}

/// Seconds, from text such as `90s`, `10m` or `1d`.
pub fn span(text: &str) -> Result<Time> {
    if text == "0" {
        return Ok(0);
    }
    let span: jiff::Span =
        text.to_lowercase().parse().ok().context("expected a length of time such as 30s, 5m, 1h or 1d")?;
    let seconds =
        span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok().context("give months and years in days")?;
    ensure!((0..=LONGEST_SPAN).contains(&seconds.as_secs()), "expected between 0 seconds and ten years");
    Ok(seconds.as_secs())
}

fn positive_span(text: &str) -> Result<Time> {
    Some(span(text)?).filter(|&seconds| seconds > 0).context("expected a second or more")
}
