//! `groundswell tune`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use groundswell_dataflows::chronicle::Wanted;
use groundswell_dataflows::settings::Settings;
use groundswell_dataflows::study::Study;
use serde::Serialize;

use crate::evaluate::Part;
use crate::evaluate::feedback::Feedback;
use crate::evaluate::labels::Labels;
use crate::evaluate::reference::Reference;
use crate::output::listing::Level;
use crate::output::whole_file::WholeFile;
use crate::output::{Form, Printed, progress, say};
use crate::pass::Pass;
use crate::tune::parameters::{self, Values};
use crate::tune::{Bench, Trial, Truth, best};

/// Search for the settings that best fit a reference list, labels or your verdicts
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("truth").required(true))]
pub struct Tune {
    /// What happened, as for `evaluate`
    #[arg(long, value_name = "FILE", group = "truth")]
    reference: Option<PathBuf>,

    /// The true cluster of each document, as for `evaluate`
    #[arg(long, value_name = "FILE", group = "truth")]
    labels: Option<PathBuf>,

    /// The verdicts that a report has exported
    #[arg(long, value_name = "FILE", group = "truth")]
    feedback: Option<PathBuf>,

    /// Write the best settings here, for --config
    #[arg(long, value_name = "FILE.toml")]
    output: Option<PathBuf>,

    /// Try at most this many settings
    #[arg(long, value_name = "N", default_value_t = 80, value_parser = clap::value_parser!(u16).range(1..))]
    trials: u16,

    /// Instead of searching, try every combination of these values; repeat it for each parameter
    #[arg(long, value_name = "NAME=A,B", conflicts_with = "trials")]
    grid: Vec<String>,

    /// The lengths of list at which recall counts
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "100,500")]
    lengths: Vec<usize>,

    /// What the labels stand for
    #[arg(long, value_enum, default_value_t)]
    level: Level,

    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    #[command(flatten)]
    pass: Pass,
}

#[derive(Serialize)]
struct Tuned {
    measure: String,
    fitted_items: usize,
    held_out_items: usize,
    before: Trial,
    best: Trial,
    /// All but the one before.
    trials: Vec<Trial>,
    #[serde(skip)]
    lists_trials: bool,
}

impl Tune {
    pub fn run(self) -> Result<()> {
        let settings = self.pass.settings()?;
        let (truth, grid) = (self.truth(&settings)?, parameters::grid(&self.grid, &settings)?);
        let [fitted_items, held_out_items] = [Part::Fitted, Part::HeldOut].map(|part| truth.count(part));
        ensure!(fitted_items.min(held_out_items) > 0, "there are too few dates or labels to hold some out; add more");
        let output = self.output()?;
        let (job, feed) = self.pass.begin(settings, Wanted::default())?;
        let most = if self.grid.is_empty() { self.trials.into() } else { grid.len() + 1 };
        let (settings, bar) = (job.settings.clone(), progress::documents("tuning", most as u64));
        let bench = Bench { study: Study::new(job, feed)?, settings, truth, bar };
        let mut trials = if self.grid.is_empty() {
            bench.search(&parameters::searched(&bench.settings, &bench.truth), most)?
        } else {
            bench.try_all([vec![Values::new()], grid].concat())?
        };
        bench.bar.finish_and_clear();
        let (best, before, measure) = (best(&trials).clone(), trials.remove(0), bench.truth.measure());
        if let Some((file, path)) = output.zip(self.output.as_ref()) {
            let note =
                format!("# The {measure}, held out: {:.3} before tuning, {:.3} after.", before.held_out, best.held_out);
            file.write(|out| Ok(write!(out, "{note}\n{}", parameters::to_toml(&best.values))?))?;
            say(format_args!("wrote {}, for --config", path.display()));
        }
        let lists_trials = !self.grid.is_empty();
        Tuned { measure, fitted_items, held_out_items, before, best, trials, lists_trials }.print(self.format)
    }

    fn truth(&self, settings: &Settings) -> Result<Truth> {
        Ok(match (&self.reference, &self.labels, &self.feedback) {
            (Some(path), ..) => {
                let reference = Reference::read(path, &settings.reading, &self.pass.input.timezone())?;
                Truth::Reference(reference, self.lengths.clone())
            }
            (_, Some(path), _) => Truth::Labels { labels: Labels::read(path)?, of_stories: self.level == Level::Story },
            (.., path) => Truth::Feedback(Feedback::read(path.as_ref().expect("one of the three is required"))?),
        })
    }

    fn output(&self) -> Result<Option<WholeFile>> {
        let Some(path) = &self.output else { return Ok(None) };
        let mut truths = [&self.reference, &self.labels, &self.feedback].into_iter().flatten();
        let is_truth =
            path.is_file() && truths.any(|it| it.is_file() && same_file::is_same_file(it, path).unwrap_or(false));
        ensure!(!is_truth && !self.pass.input.includes(path)?, "{} is an input; write elsewhere", path.display());
        WholeFile::prepare(path).map(Some)
    }
}

impl Printed for Tuned {
    fn lines(&self) -> Vec<String> {
        let Self { measure, fitted_items, held_out_items, before, best, trials, lists_trials } = self;
        let row = |title: &str, Trial { values, fitted, held_out, events, found, mean_hours }: &Trial| {
            let values: String = values.iter().map(|(name, value)| format!(" {name}={value}")).collect();
            let found = found.map_or("-".into(), |found| found.to_string());
            format!("{title:7}{fitted:>7.3}{held_out:>10.3}{events:>8}{found:>7}{mean_hours:>12.1} {values}")
        };
        let mut lines = vec![
            format!("The {measure}, fitted on {fitted_items} items with {held_out_items} held out"),
            "        fitted  held out  events  found  mean hours".into(),
        ];
        lines.extend(trials.iter().zip(1..).filter(|_| *lists_trials).map(|(trial, at)| row(&at.to_string(), trial)));
        lines.extend([row("before", before), row("best", best)]);
        let verdict = match best.held_out > before.held_out {
            _ if best.values.is_empty() => "None fits better than the settings given.",
            true => "The best is also better on what was held out.",
            false => {
                "The best is no better on what was held out, so its gain may be chance. Prefer the settings given."
            }
        };
        lines.push(format!("Tried {} other settings. {verdict}", trials.len()));
        lines
    }
}
