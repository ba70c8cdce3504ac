//! The keyword graph as a dataflow.

use differential_dataflow::{AsCollection, VecCollection};
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Exchange, Operator};

use super::adjacency::Adjacency;
use super::communities::{Community, Link, Strength, communities};
use super::settings::GraphSettings;
use super::window::{Window, pairs};
use crate::key::{Key, combine};
use crate::periodic::{PerPeriod, Period, shard_of};

/// The graph of a stream in which each record is the keywords of one document.
///
/// `clock` gives every worker the document counts of every non-empty period. The graph changes only when it is
/// examined: at the first non-empty period of each slide, and at the end if documents have come since.
pub trait KeywordGraph<'scope> {
    /// The edges that pass the filters.
    fn keyword_graph(
        self,
        settings: &GraphSettings,
        clock: StreamVec<'scope, Period, u64>,
    ) -> VecCollection<'scope, Period, Link>;

    /// At each examination, on the first worker, the communities of the components that changed.
    fn keyword_communities(
        self,
        settings: &GraphSettings,
        clock: StreamVec<'scope, Period, u64>,
    ) -> StreamVec<'scope, Period, Community>;
}

impl<'scope> KeywordGraph<'scope> for StreamVec<'scope, Period, Vec<Key>> {
    fn keyword_graph(
        self,
        settings: &GraphSettings,
        clock: StreamVec<'scope, Period, u64>,
    ) -> VecCollection<'scope, Period, Link> {
        let mut window = Window::new(settings);
        let frequent = self
            .flat_map(pairs)
            .exchange(|&[first, second]| shard_of(combine(first, second)) as u64)
            .per_period_with(clock, "KeywordWindow", move |period, pairs, documents| {
                let changes = window.close(period, pairs, documents.iter().sum());
                changes.into_iter().map(|(counted, difference)| (counted, period, difference)).collect()
            })
            .as_collection();

        let nodes = frequent.clone().flat_map(|([a, b], count)| (a == b).then_some((a, count))).arrange_by_key();
        let least_probability = settings.least_probability;
        frequent
            .flat_map(|([a, b], together)| (a != b).then_some((a, (b, together))))
            .join_core(nodes.clone(), |&a, &(b, together), &with_a| Some((b, (a, together, with_a))))
            .join_core(nodes, move |&b, &(a, together, with_a), &with_b| {
                let strength = Strength { together, rarer: with_b.min(with_a) };
                (strength.probability() >= least_probability).then_some(([a, b], strength))
            })
    }

    fn keyword_communities(
        self,
        settings: &GraphSettings,
        clock: StreamVec<'scope, Period, u64>,
    ) -> StreamVec<'scope, Period, Community> {
        let (mut adjacency, settings) = (Adjacency::default(), settings.clone());
        at_own_periods(self.keyword_graph(&settings, clock))
            .exchange(|_| 0)
            .per_period("Communities", move |_, changes| communities(adjacency.update(changes), &settings))
    }
}

/// Differential may send the changes of several periods under the earliest. This sends each under its own.
fn at_own_periods(graph: VecCollection<'_, Period, Link>) -> StreamVec<'_, Period, (Link, isize)> {
    graph.inner.unary(Pipeline, "AtOwnPeriods", |_, _| {
        |input, output| {
            input.for_each(|stamp, changes| {
                changes.sort_unstable_by_key(|&(_, period, _)| period);
                for run in changes.chunk_by(|a, b| a.1 == b.1) {
                    let links = run.iter().map(|&(link, _, difference)| (link, difference));
                    output.session(&stamp.delayed(&run[0].1, 0)).give_iterator(links);
                }
            });
        }
    })
}
