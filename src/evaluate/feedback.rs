//! A ranking against a reader's verdicts, as the report exports them.
//!
//! Other settings give an event another id, so a verdict follows the documents of its evidence.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::key::{KeyMap, key_of};

use super::labels::Clusters;
use super::{Part, rows};
use crate::input::given_entities;

/// The ids of the evidence of each kept event, and of each dismissed one.
pub struct Feedback([Vec<Vec<String>>; 2]);

impl Feedback {
    pub fn read(path: &Path) -> Result<Self> {
        let mut verdicts = [Vec::new(), Vec::new()];
        rows::read(path, &["verdict"], |row| {
            let side = match row.find(&["verdict"]).map(str::to_lowercase).as_deref() {
                None => return Ok(()),
                Some("keep") => 0,
                Some("dismiss") => 1,
                Some(other) => bail!("the verdict `{other}` is neither keep nor dismiss"),
            };
            let evidence = given_entities(row.get(&["evidence"])?).context("`evidence` must list documents' ids")?;
            verdicts[side].push(Vec::from_iter(evidence.into_iter().map(|document| document.name)));
            Ok(())
        })?;
        let [kept, dismissed] = verdicts.each_ref().map(Vec::len);
        ensure!(
            kept.min(dismissed) >= 2,
            "{} keeps {kept} and dismisses {dismissed}; it takes 2 of each, and a dozen to learn much",
            path.display()
        );
        verdicts.iter_mut().for_each(|side| side.sort_by_cached_key(|evidence| key_of(&evidence.concat())));
        Ok(Self(verdicts))
    }

    fn of(&self, side: usize, part: Part) -> impl Iterator<Item = &Vec<String>> {
        self.0[side].iter().enumerate().filter(move |(at, _)| part.has(at % 3 == 0)).map(|(_, evidence)| evidence)
    }

    /// The verdicts in `part`.
    pub fn count(&self, part: Part) -> usize {
        self.of(0, part).chain(self.of(1, part)).count()
    }

    /// Fails if no verdict is about a document in any event.
    pub fn check(&self, homes: &Clusters) -> Result<()> {
        let known = self.0.iter().flatten().flatten().any(|id| homes.contains_key(&**id));
        ensure!(known, "the feedback is about no document in any event; give the files that the report was made from");
        Ok(())
    }

    /// The chance that a kept event ranks above a dismissed one. Each has the median rank of its documents.
    pub fn order(&self, events: &[Record], homes: &Clusters, part: Part) -> f64 {
        let ranks: KeyMap<usize> = events.iter().map(|event| event.id).zip(0..).collect();
        let rank = |evidence: &Vec<String>| {
            let mut all: Vec<_> =
                evidence.iter().map(|id| homes.get(&**id).map_or(usize::MAX, |it| ranks[it])).collect();
            all.sort_unstable();
            all.get(all.len().saturating_sub(1) / 2).copied().unwrap_or(usize::MAX)
        };
        let [kept, dismissed] = [0, 1].map(|side| Vec::from_iter(self.of(side, part).map(rank)));
        let wins = |kept: &usize| dismissed.iter().map(|other| 1 + other.cmp(kept) as i64).sum::<i64>();
        kept.iter().map(wins).sum::<i64>() as f64 / (2 * kept.len() * dismissed.len()) as f64
    }
}
