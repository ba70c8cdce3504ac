//! Counts of keywords and their pairs over the sliding window, reported as changes to the frequent ones.
//!
//! Pairs are kept in order, and an examination merges those that enter and leave into the counts. Most pairs occur
//! once, so a hash table of them would miss the cache at nearly every one.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::settings::GraphSettings;
use crate::key::Key;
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
    /// How many of the periods, from the first, are in the counts.
    counted: usize,
    counts: Vec<Count>,
    examined: Option<Period>,
    /// The room for the next counts.
    #[serde(skip)]
    spare: Vec<Count>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Count {
    pair: Pair,
    documents: u32,
    /// Whether the graph holds it.
    frequent: bool,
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
        let (periods, counted, counts, examined, spare) = Default::default();
        let mut window = Self { settings: settings.clone(), periods, counted, counts, examined, spare };
        for other in former {
            (window.counted, window.examined) = (other.counted, other.examined);
            window.periods.resize_with(other.periods.len(), Default::default);
            for (gathered, (period, documents, pairs)) in window.periods.iter_mut().zip(other.periods) {
                (gathered.0, gathered.1) = (period, documents);
                gathered.2.extend(pairs.into_iter().filter(&own));
            }
            window.counts.extend(other.counts.into_iter().filter(|count| own(&count.pair)));
        }
        window.counts.sort_by_key(|count| rank(&count.pair));
        window
    }

    /// The pairs that the graph holds, with their counts there.
    pub fn reported(&self) -> impl Iterator<Item = (Pair, u32)> {
        self.counts.iter().filter(|count| count.frequent).map(|count| (count.pair, count.documents))
    }

    /// Takes in a period, and returns the changes to the graph if it is examined then.
    pub fn close(&mut self, period: Period, mut pairs: Vec<Pair>, documents: u64) -> Vec<Change> {
        let unexamined = self.periods.back().map(|&(last, ..)| last).filter(|&last| Some(last) != self.examined);
        if period != END {
            pairs.sort_unstable_by_key(rank);
            self.periods.push_back((period, documents, pairs));
        }

        let slide = self.settings.slide.max(1);
        let due = self.examined.is_none_or(|examined| examined / slide != period / slide);
        if !due || (period == END && unexamined.is_none()) {
            return Vec::new();
        }
        let entering = merged(self.periods.range(self.counted..));
        // A stream may go on after its end, from saved state.
        self.examined = self.periods.back().map(|&(last, ..)| last);
        // Documents that came after the last examination keep their whole window, however long the silence since.
        let (newest, window) = (unexamined.unwrap_or(period), self.settings.window.max(slide));
        let expired = self.periods.partition_point(|(period, ..)| period.saturating_add(window) <= newest);
        let leaving = merged(self.periods.range(..expired));
        self.periods.drain(..expired);
        self.counted = self.periods.len();
        self.recount(&entering, &leaving)
    }

    fn recount(&mut self, mut entering: &[Pair], mut leaving: &[Pair]) -> Vec<Change> {
        let (settings, documents) = (&self.settings, self.periods.iter().map(|(_, documents, _)| documents).sum());
        let least = settings.least_together_among(documents);
        let ceiling = ((documents as f64 * settings.greatest_share) as u32).max(settings.never_too_common);
        // A keyword in fewer documents than an edge needs would have none.
        let keywords = least.max(settings.least_documents)..=ceiling;

        std::mem::swap(&mut self.counts, &mut self.spare);
        self.counts.clear();
        let (mut former, mut changes) = (self.spare.iter().copied().peekable(), Vec::new());
        let unseen = |&pair: &Pair| Count { pair, documents: 0, frequent: false };
        while let Some(before) = former
            .next_if(|count| entering.first().is_none_or(|pair| rank(&count.pair) <= rank(pair)))
            .or_else(|| entering.first().map(unseen))
        {
            let pair = before.pair;
            let documents = before.documents + take(&mut entering, pair) - take(&mut leaving, pair);
            let frequent = if pair[0] == pair[1] { keywords.contains(&documents) } else { documents >= least };
            if (before.frequent || frequent) && (before.frequent, before.documents) != (frequent, documents) {
                changes.extend(before.frequent.then_some(((pair, before.documents), -1)));
                changes.extend(frequent.then_some(((pair, documents), 1)));
            }
            if documents > 0 {
                self.counts.push(Count { pair, documents, frequent });
            }
        }
        changes
    }
}

/// The order of pairs, as a number that compares without a branch.
#[inline]
fn rank(&[first, second]: &Pair) -> u128 {
    u128::from(first) << 64 | u128::from(second)
}

/// The pairs of some periods, in order. The sort makes use of the order within each.
fn merged<'a>(periods: impl Iterator<Item = &'a (Period, u64, Vec<Pair>)>) -> Vec<Pair> {
    let mut pairs = periods.map(|(.., pairs)| &pairs[..]).collect::<Vec<_>>().concat();
    pairs.sort_by_key(rank);
    pairs
}

/// Takes the copies of a pair from the front, and counts them.
#[inline]
fn take(pairs: &mut &[Pair], pair: Pair) -> u32 {
    let copies = pairs.iter().take_while(|other| rank(other) == rank(&pair)).count();
    *pairs = &pairs[copies..];
    copies as u32
}
