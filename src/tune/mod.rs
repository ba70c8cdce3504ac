//! The search for better settings, on text that has been analysed once.

pub mod parameters;

use std::sync::Arc;

use anyhow::Result;
use groundswell_dataflows::chronicle::Wanted;
use groundswell_dataflows::clock::HOUR;
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::settings::Settings;
use groundswell_dataflows::study::Study;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;

use self::parameters::{Parameter, Values};
use crate::evaluate::feedback::Feedback;
use crate::evaluate::labels::Labels;
use crate::evaluate::reference::Reference;
use crate::evaluate::{Part, clusters};
use crate::output::json::rounded;
use crate::pass::Outcome;

/// A change must gain this much on the fitted part, or it is taken for noise.
const LEAST_GAIN: f64 = 0.002;

/// What the settings are to agree with.
pub enum Truth {
    /// With the lengths of list at which recall counts.
    Reference(Reference, Vec<usize>),
    Labels {
        labels: Labels,
        of_stories: bool,
    },
    Feedback(Feedback),
}

impl Truth {
    /// What a score is.
    pub fn measure(&self) -> String {
        match self {
            Self::Reference(_, lengths) => format!("mean recall among the best {lengths:?} events, one entry each"),
            Self::Labels { of_stories, .. } => {
                format!("B-cubed F1 of {}", if *of_stories { "stories" } else { "events" })
            }
            Self::Feedback(_) => "chance that a kept event ranks above a dismissed one".into(),
        }
    }

    /// The entries, labelled documents or verdicts in `part`.
    pub fn count(&self, part: Part) -> usize {
        match self {
            Self::Reference(reference, _) => reference.of(part).len(),
            Self::Labels { labels, .. } => labels.count(part),
            Self::Feedback(feedback) => feedback.count(part),
        }
    }

    /// The scores on the fitted and the held-out part. With `check`, fails if the truth is of other documents.
    fn scores(&self, outcome: &Outcome, check: bool) -> Result<[f64; 2]> {
        let (events, levels) = (&outcome.records, clusters(outcome));
        match self {
            Self::Labels { labels, .. } if check => labels.check(&levels[0])?,
            Self::Feedback(feedback) if check => feedback.check(&levels[0])?,
            _ => {}
        }
        Ok([Part::Fitted, Part::HeldOut].map(|part| match self {
            Self::Reference(reference, lengths) => reference.mean_recall(events, lengths, part),
            Self::Labels { labels, of_stories } => labels.compare(&levels[usize::from(*of_stories)], part).b_cubed.f1,
            Self::Feedback(feedback) => feedback.order(events, &levels[0], part),
        }))
    }
}

/// What some values gave.
#[derive(Clone, Serialize)]
pub struct Trial {
    /// Only those that were set.
    pub values: Values,
    pub fitted: f64,
    pub held_out: f64,
    pub events: usize,
    /// The entries of a reference list that any event finds.
    pub found: Option<usize>,
    /// The mean of the events' active time.
    pub mean_hours: f64,
}

/// Tries settings.
pub struct Bench {
    pub study: Arc<Study>,
    pub settings: Arc<Settings>,
    pub truth: Truth,
    pub bar: ProgressBar,
}

impl Bench {
    fn trial(&self, values: Values) -> Result<Trial> {
        let assignments = !matches!(self.truth, Truth::Reference(..));
        let wanted = Wanted { assignments, unquoted: true, ..Wanted::default() };
        let mut outcome = self.study.trial(parameters::apply(&values, &self.settings), wanted, Outcome::default());
        outcome.records.sort_unstable_by(Record::by_rank);
        let ([fitted, held_out], events) = (self.truth.scores(&outcome, values.is_empty())?, &outcome.records);
        let found = if let Truth::Reference(reference, _) = &self.truth { Some(reference.found(events)) } else { None };
        let seconds: i64 = events.iter().flat_map(|event| &event.periods).map(|(from, to)| to - from).sum();
        let mean_hours = rounded(seconds as f64 / HOUR as f64 / events.len().max(1) as f64);
        self.bar.inc(1);
        Ok(Trial { values, fitted, held_out, events: events.len(), found, mean_hours })
    }

    /// Tries each, on every core.
    pub fn try_all(&self, all: Vec<Values>) -> Result<Vec<Trial>> {
        all.into_par_iter().with_max_len(1).map(|values| self.trial(values)).collect()
    }

    /// Coordinate search from the given settings, which are the first trial: each parameter in turn goes up and
    /// down, and a gain is kept. After a round without one, the steps halve.
    pub fn search(&self, parameters: &[Parameter], most: usize) -> Result<Vec<Trial>> {
        let mut trials = self.try_all(vec![Values::new()])?;
        let mut step = 1.0;
        while step > 0.2 {
            let before = best(&trials).fitted;
            for parameter in parameters {
                let from = &best(&trials).values;
                let mut moves = Vec::from([step, -step].map(|step| parameter.moved(from, &self.settings, step)));
                moves.retain(|values| trials.iter().all(|trial| trial.values != *values));
                moves.truncate(most - trials.len());
                trials.extend(self.try_all(moves)?);
            }
            if best(&trials).fitted == before {
                step /= 2.0;
            }
        }
        Ok(trials)
    }
}

/// The best of some trials, by the fitted part alone. An earlier one wins a near tie.
pub fn best(trials: &[Trial]) -> &Trial {
    trials.iter().fold(&trials[0], |best, trial| if trial.fitted >= best.fitted + LEAST_GAIN { trial } else { best })
}
