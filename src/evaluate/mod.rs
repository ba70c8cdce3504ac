//! How good a result is: against a reference list, documents' labels, or a reader's verdicts.

pub mod feedback;
pub mod labels;
pub mod reference;
mod rows;
pub mod saved;

use groundswell_dataflows::key::KeyMap;

use self::labels::Clusters;
use crate::pass::Outcome;

/// Which of the truth counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    All,
    /// Two thirds, which `tune` fits.
    Fitted,
    /// The rest, on which it reports.
    HeldOut,
}

impl Part {
    /// Whether it has an item that is, or is not, `held_out`.
    fn has(self, held_out: bool) -> bool {
        self == Self::All || held_out == (self == Self::HeldOut)
    }
}

/// The event and the story of each document that is in an announced event, by the document's id.
pub fn clusters(outcome: &Outcome) -> [Clusters<'_>; 2] {
    let stories: KeyMap<_> = outcome.records.iter().map(|record| (record.id, record.story)).collect();
    let homes = outcome.assigned.iter().map(|(document, group)| (&**document, outcome.home(*group)));
    let both = homes.filter_map(|(document, event)| Some(((document, event), (document, *stories.get(&event)?))));
    both.unzip::<_, _, Clusters, Clusters>().into()
}
