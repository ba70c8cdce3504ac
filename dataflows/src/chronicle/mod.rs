//! The last stage: events, their stories and their records, period by period.
//!
//! Events and stories have one state, on the first worker, because any document may belong with any other. In a dense
//! stream the threads of its process share the comparisons, in [waves](crate::events::waves).

mod chronicler;
pub mod operator;

use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::describe::Record;
use crate::key::Key;
use crate::sift::Census;
use crate::weights::Weighed;

/// What a run is to report.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted {
    /// Every change to an event, rather than only its last state.
    pub changes: bool,
    /// Each document's event.
    pub assignments: bool,
    /// Each document itself, each event's members, and the last record of each event that is merged.
    pub documents: bool,
    /// Records without headline and evidence, which are quicker to write, for a run that is only scored.
    pub unquoted: bool,
}

/// A document that has left the window. They leave in order of time, and are numbered so from 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placed {
    /// The document, with its analysis and weights.
    pub document: Arc<Weighed>,
    /// It may yet merge, or never be announced.
    pub group: Option<Key>,
}

impl PartialEq for Placed {
    fn eq(&self, other: &Self) -> bool {
        (self.document.identity, self.group) == (other.document.identity, other.group)
    }
}

/// What has happened to an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// It is reported for the first time.
    New,
    /// It has changed since it was last reported.
    Updated,
    /// It is now part of the event with this id.
    Merged(Key),
    /// It is no longer active.
    Ended,
}

/// What the graph puts out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    /// An event as it now stands.
    Event(Change, Box<Record>),
    /// A document, by its id, belongs to a group. The group may yet merge, or never be announced.
    Assigned {
        /// The document's id.
        document: CompactString,
        /// The group's id.
        event: Key,
    },
    /// The documents assigned to one group now belong to another.
    Reassigned {
        /// The group that is no more.
        from: Key,
        /// The group that took it in.
        to: Key,
    },
    /// A document that passed the filters.
    Placed(Placed),
    /// The numbers of an event's documents, also of those that are placed in another.
    Members {
        /// The event's id.
        event: Key,
        /// Numbered as [`Placed`] says.
        documents: Vec<u64>,
    },
    /// A period has closed. It follows that period's other reports.
    Closed(Census),
}
