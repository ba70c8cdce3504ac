//! When the models are rebuilt: at the end of a model interval, unless it has too few documents to pay for that.

use serde::{Deserialize, Serialize};

/// No rebuild follows fewer documents.
pub const FEWEST_DOCUMENTS: u64 = 200;

/// The documents that wait for a rebuild.
#[derive(Serialize, Deserialize)]
pub struct Schedule {
    /// Those since the last rebuild.
    pub documents: u64,
    /// Those of the last rebuild, in a stream that began without models.
    before: Option<u64>,
}

impl Schedule {
    /// For a stream that begins with models, or `cold`.
    pub fn new(cold: bool) -> Self {
        Self { documents: 0, before: cold.then_some(0) }
    }

    /// As an interval ends: the documents of its rebuild, if there are the `usual` number. A cold stream needs only
    /// twice those of the last, so that its first, poor models do not serve for long.
    pub fn end_interval(&mut self, usual: u64) -> Option<u64> {
        let needed = self.before.map_or(usual, |before| usual.min(2 * before)).max(FEWEST_DOCUMENTS);
        (self.documents >= needed).then(|| {
            self.before = self.before.and(Some(self.documents));
            std::mem::take(&mut self.documents)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The documents of the rebuilds of 40 intervals of 100 each.
    fn rebuilds(cold: bool, usual: u64) -> Vec<u64> {
        let mut schedule = Schedule::new(cold);
        let interval = |_| {
            schedule.documents += 100;
            schedule.end_interval(usual)
        };
        (0..40).filter_map(interval).collect()
    }

    #[test]
    fn thin_intervals_run_on_until_they_have_the_documents() {
        assert_eq!(rebuilds(false, 1_250), [1_300; 3]);
        assert_eq!([rebuilds(false, 0), rebuilds(true, FEWEST_DOCUMENTS)], [[200; 20]; 2]);
    }

    #[test]
    fn a_cold_stream_doubles_its_wait_up_to_the_usual_one() {
        assert_eq!(rebuilds(true, 1_250), [200, 400, 800, 1_300, 1_300]);
    }
}
