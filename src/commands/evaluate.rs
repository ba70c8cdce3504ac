//! `groundswell evaluate`.

use std::path::PathBuf;

use anyhow::Result;
use groundswell_dataflows::chronicle::Wanted;
use serde::Serialize;

use crate::evaluate::labels::{Agreement, BCubed, Clusters, Labels, Missed};
use crate::evaluate::reference::{Coverage, Delay, Recall, Reference};
use crate::evaluate::{Part, clusters, saved};
use crate::output::{Form, Printed};
use crate::pass::{Outcome, Pass};
use crate::view::View;

/// What was missed is listed up to this many, in words.
const TOLD: usize = 20;

/// Score the events against a reference list, or their documents against labels
#[derive(clap::Args)]
pub struct Evaluate {
    /// What happened: JSON Lines or a table, with date, and text or entities
    #[arg(long, value_name = "FILE", required_unless_present = "labels")]
    reference: Option<PathBuf>,

    /// The true cluster of each document: JSON Lines or a table, with id and label
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,

    /// The lengths of list at which to measure recall
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "20,100,500,5000")]
    lengths: Vec<usize>,

    /// Score these saved events, best first, instead of detecting
    #[arg(long, value_name = "FILE", requires = "reference", conflicts_with = "files")]
    events: Option<PathBuf>,

    /// Score these saved assignments instead of detecting
    #[arg(long, value_name = "FILE", requires = "labels", conflicts_with = "files")]
    assignments: Option<PathBuf>,

    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    #[command(flatten)]
    pass: Pass,

    #[command(flatten)]
    view: View,
}

#[derive(Default, Serialize)]
struct Scores {
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<Coverage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<Agreement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    story: Option<Agreement>,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let (settings, zone) = (self.pass.settings()?, self.pass.input.timezone());
        let reference =
            self.reference.as_deref().map(|it| Reference::read(it, &settings.reading, &zone)).transpose()?;
        let labels = self.labels.as_deref().map(Labels::read).transpose()?;
        let events = self.events.as_deref().map(saved::events).transpose()?;
        let assignments = self.assignments.as_deref().map(saved::assignments).transpose()?;
        let mut outcome = Outcome::default();
        if events.is_none() && assignments.is_none() {
            let mut filter = self.view.filter(&settings.reading, &zone)?;
            let (job, feed) =
                self.pass.begin(settings, Wanted { assignments: labels.is_some(), ..Wanted::default() })?;
            outcome = job.run(feed, outcome)?;
            filter.select(&mut outcome.records);
        } else {
            let whole = reference.is_some() == events.is_some() && labels.is_some() == assignments.is_some();
            anyhow::ensure!(
                whole,
                "to score saved results, --reference needs --events and --labels needs --assignments"
            );
        }
        let events = events.as_ref().unwrap_or(&outcome.records);
        let mut scores =
            Scores { reference: reference.map(|it| it.compare(events, &self.lengths)), ..Scores::default() };
        if let Some(labels) = labels {
            let levels: [Clusters; 2] = match &assignments {
                Some(rows) => [0, 1].map(|at| rows.iter().filter_map(|(id, keys)| Some((&**id, keys[at]?))).collect()),
                None => clusters(&outcome),
            };
            labels.check(&levels[0])?;
            [scores.event, scores.story] = levels.map(|level| Some(labels.compare(&level, Part::All)));
        }
        scores.print(self.format)
    }
}

fn missed(title: &str, all: Vec<String>) -> Vec<String> {
    let more = (all.len() > TOLD).then(|| format!("  and {} more, which --format json lists", all.len() - TOLD));
    let title = [String::new(), format!("{title}: {}", all.len())];
    title.into_iter().chain(all.into_iter().take(TOLD)).chain(more).collect()
}

impl Printed for Scores {
    fn lines(&self) -> Vec<String> {
        let (mut lines, mut lists) = (Vec::new(), Vec::new());
        if let Some(Coverage { entries, without_entities, recall, delay_hours, missed: lost }) = &self.reference {
            lines.push(format!("{entries} entries, of which {without_entities} name nothing and cannot be found"));
            lines.push("  events   found  recall  by chance  one each  repeats".into());
            lines.extend(recall.iter().map(|Recall { length, found, recall, one_each, chance, repeats }| {
                format!("{length:>8}{found:>8}{recall:>8.3}{chance:>11}{one_each:>10}{repeats:>9}")
            }));
            lines.extend(delay_hours.iter().map(|Delay { median, p90 }| {
                format!("Hours from an entry's beginning to detection: median {median:.1}, 90% within {p90:.1}")
            }));
            let told = lost.iter().map(|it| format!("  {} {} [{}]", it.date, it.text, it.entities.join(", ")));
            lists.extend(missed("Entries missed", told.collect()));
        }
        if let Some((event, story)) = self.event.as_ref().zip(self.story.as_ref()) {
            lines.push("       B-cubed F1  precision  recall  F-score    NMI".into());
            for (level, Agreement { b_cubed, f_score, nmi, .. }) in [("event", event), ("story", story)] {
                let BCubed { f1, precision, recall } = b_cubed;
                lines.push(format!("{level}{f1:>12.3}{precision:>11.3}{recall:>8.3}{f_score:>9.3}{nmi:>7.3}"));
            }
            let (level, better) = if story.f_score > event.f_score { ("story", story) } else { ("event", event) };
            let told = better.missed.iter().map(|Missed { label, documents, f_score }| {
                format!("  {label}: {documents} documents, best F-score {f_score:.2}")
            });
            lists.extend(missed(&format!("Labels that no {level} matches with an F-score of 0.5"), told.collect()));
        }
        [lines, lists].concat()
    }
}
