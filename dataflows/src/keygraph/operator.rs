//! The keyword graph as a dataflow.

use differential_dataflow::{AsCollection, VecCollection};
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::{Map, ToStream};
use timely::dataflow::operators::{Concat, Exchange, Operator};

use super::adjacency::Adjacency;
use super::communities::{Community, Link, Strength, communities};
use super::settings::GraphSettings;
use super::window::{Pair, Window, pairs};
use crate::checkpoint::Keeper;
use crate::key::{Key, combine};
use crate::periodic::{PerPeriod, Period, shard_of};
use crate::wire::ToShards;

/// A restored graph enters differential at this period, which precedes every real one.
const RESTORED: Period = 0;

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
        keeper: &Keeper,
    ) -> VecCollection<'scope, Period, Link>;

    /// At each examination, on any one worker, the communities of the components that changed.
    fn keyword_communities(
        self,
        settings: &GraphSettings,
        clock: StreamVec<'scope, Period, u64>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Community>;
}

impl<'scope> KeywordGraph<'scope> for StreamVec<'scope, Period, Vec<Key>> {
    fn keyword_graph(
        self,
        settings: &GraphSettings,
        clock: StreamVec<'scope, Period, u64>,
        keeper: &Keeper,
    ) -> VecCollection<'scope, Period, Link> {
        let key = |&[first, second]: &Pair| combine(first, second);
        let own = |pair: &Pair| keeper.owns(shard_of(key(pair)));
        let window = keeper.scattered("keywords", |former| Window::gather(settings, former, own));
        let restored: Vec<_> = window.borrow().reported().map(|counted| (counted, RESTORED, 1)).collect();
        let restored = restored.to_stream(self.scope());
        let frequent = self
            .flat_map(pairs)
            .to_shards(key)
            .per_period_with(clock, "keygraph", move |period, pairs, documents| {
                let changes = window.borrow_mut().close(period, pairs, documents.iter().sum());
                changes.into_iter().map(|(counted, difference)| (counted, period, difference)).collect()
            })
            .concat(restored)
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
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Community> {
        let (mut adjacency, settings) = (Adjacency::default(), settings.clone());
        // The last worker keeps the graph, since the first has the event stage. All take turns to cut it.
        let (last, mut turns) = (self.scope().peers() as u64 - 1, 0..);
        let changes = at_own_periods(self.keyword_graph(&settings, clock, keeper)).exchange(move |_| last);
        let graphs = changes.per_period("keygraph", move |period, changes| {
            let links = adjacency.update(changes);
            if period == RESTORED || links.is_empty() { Vec::new() } else { vec![links] }
        });
        graphs
            .exchange(move |_| turns.next().unwrap_or(0))
            .per_period("keygraph", move |_, graphs| communities(graphs.concat(), &settings))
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
