//! Counts of keywords and their pairs over the sliding window, reported as changes to the frequent ones.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::settings::GraphSettings;
use crate::key::{Key, KeySet};
use crate::periodic::{END, Period};

/// Two keywords of one document, the lesser first. A keyword paired with itself counts the keyword.
pub type Pair = [Key; 2];

/// A frequent pair with its count, which enters the graph (1) or leaves it (-1).
pub type Change = ((Pair, u32), isize);

/// Some of the pairs of the window. Every worker sees every period, and so examines at the same ones.
#[derive(Serialize, Deserialize)]
pub struct Window {
    settings: GraphSettings,
    /// Each period's documents, in all, and pairs here.
    periods: VecDeque<(Period, u64, Vec<Pair>)>,
    documents: u64,
    counts: FxHashMap<Pair, Count>,
    /// Pairs whose standing may have changed since the last examination.
    touched: Vec<Pair>,
    /// Keywords that may be too common, which changes with the size of the window.
    common: KeySet,
    examined: Option<Period>,
}

#[derive(Default, Serialize, Deserialize)]
struct Count {
    now: u32,
    /// What the graph holds, or 0.
    reported: u32,
}

/// Every pair of a document's keywords, each with itself included.
pub fn pairs(mut keywords: Vec<Key>) -> impl Iterator<Item = Pair> {
    keywords.sort_unstable();
    keywords.dedup();
    let (mut first, mut second) = (0, 0);
    std::iter::from_fn(move || {
        let pair = [*keywords.get(first)?, keywords[second]];
        (first, second) = if second + 1 < keywords.len() { (first, second + 1) } else { (first + 1, first + 1) };
        Some(pair)
    })
}

impl Window {
    /// The window of the `own` pairs among those of the `former` workers' windows, if there were any.
    pub fn gather(settings: &GraphSettings, former: Vec<Self>, own: impl Fn(&Pair) -> bool) -> Self {
        let (periods, counts, touched, common) = Default::default();
        let mut window =
            Self { settings: settings.clone(), periods, documents: 0, counts, touched, common, examined: None };
        for other in former {
            (window.documents, window.examined) = (other.documents, other.examined);
            window.periods.resize_with(other.periods.len(), Default::default);
            for (gathered, (period, documents, pairs)) in window.periods.iter_mut().zip(other.periods) {
                (gathered.0, gathered.1) = (period, documents);
                gathered.2.extend(pairs.into_iter().filter(&own));
            }
            window.counts.extend(other.counts.into_iter().filter(|(pair, _)| own(pair)));
            window.touched.extend(other.touched.into_iter().filter(&own));
            window.common.extend(other.common.into_iter().filter(|&keyword| own(&[keyword; 2])));
        }
        window
    }

    /// The pairs that the graph holds, with their counts there.
    pub fn reported(&self) -> impl Iterator<Item = (Pair, u32)> {
        self.counts.iter().filter(|(_, count)| count.reported > 0).map(|(&pair, count)| (pair, count.reported))
    }

    /// Takes in a period, and returns the changes to the graph if it is examined then.
    pub fn close(&mut self, period: Period, pairs: Vec<Pair>, documents: u64) -> Vec<Change> {
        let unexamined = self.periods.back().map(|&(last, ..)| last).filter(|&last| Some(last) != self.examined);
        for &pair in &pairs {
            let count = self.counts.entry(pair).or_default();
            count.now += 1;
            if count.now >= least(&self.settings, pair) {
                self.touched.push(pair);
            }
        }
        self.documents += documents;
        if period != END {
            self.periods.push_back((period, documents, pairs));
        }

        let slide = self.settings.slide.max(1);
        let due = self.examined.is_none_or(|examined| examined / slide != period / slide);
        if !due || (period == END && unexamined.is_none()) {
            return Vec::new();
        }
        // A stream may go on after its end, from saved state.
        self.examined = self.periods.back().map(|&(last, ..)| last);
        // Documents that came after the last examination keep their whole window, however long the silence since.
        self.expire(unexamined.unwrap_or(period));
        self.report()
    }

    fn expire(&mut self, newest: Period) {
        let window = self.settings.window.max(self.settings.slide).max(1);
        while let Some((_, documents, pairs)) =
            self.periods.pop_front_if(|(period, ..)| period.saturating_add(window) <= newest)
        {
            self.documents -= documents;
            for pair in pairs {
                let Entry::Occupied(mut entry) = self.counts.entry(pair) else { unreachable!("it was counted") };
                entry.get_mut().now -= 1;
                match entry.get() {
                    Count { reported: 1.., .. } => self.touched.push(pair),
                    Count { now: 0, .. } => drop(entry.remove()),
                    _ => {}
                }
            }
        }
    }

    fn report(&mut self) -> Vec<Change> {
        let settings = &self.settings;
        let ceiling = ((self.documents as f64 * settings.greatest_share) as u32).max(settings.never_too_common);
        self.touched.extend(self.common.drain().map(|keyword| [keyword; 2]));
        let mut changes = Vec::new();
        for pair in self.touched.drain(..) {
            let Entry::Occupied(mut entry) = self.counts.entry(pair) else { continue };
            let Count { now, reported } = *entry.get();
            let keyword = pair[0] == pair[1];
            if keyword && now > settings.never_too_common {
                self.common.insert(pair[0]);
            }
            let kept = if now < least(settings, pair) || (keyword && now > ceiling) { 0 } else { now };
            if kept != reported {
                changes.extend(
                    [((pair, reported), -1), ((pair, kept), 1)].into_iter().filter(|((_, count), _)| *count > 0),
                );
                entry.get_mut().reported = kept;
            }
            if now == 0 {
                entry.remove();
            }
        }
        changes
    }
}

fn least(settings: &GraphSettings, [first, second]: Pair) -> u32 {
    if first == second { settings.least_documents } else { settings.least_together }
}
