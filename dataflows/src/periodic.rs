//! The operator behind every stateful stage: hold each period's records, and hand them over in order
//! of period once the frontier has passed. A period without records costs nothing.
//!
//! Records arrive in no particular order within a period, so logic that depends on order sorts first.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use timely::container::CapacityContainerBuilder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::generic::operator::empty;
use timely::dataflow::operators::{Capability, InputCapability, Operator};

use crate::key::Key;

/// The dataflow's timestamp: the number of an exam period.
pub type Period = u64;

/// Follows every real period. Logic is called with it once, when the input has ended.
pub const END: Period = Period::MAX / 2;

/// Keyed state is split into this many parts, whatever the number of workers.
pub const SHARDS: usize = 64;

/// After this long a stage lets the others run before it closes another period. Otherwise periods would
/// move through the graph in a convoy, and workers would take turns to wait for each other.
const TURN: Duration = Duration::from_millis(2);

/// The part of keyed state that holds `key`. Exchange by it, so that a shard lives on one worker.
#[inline]
pub fn shard_of(key: Key) -> usize {
    // Hash tables use a key's lowest and highest bits, which must stay varied within a shard.
    (key >> 40) as usize % SHARDS
}

/// Runs logic on whole periods, on the worker where their records are.
pub trait PerPeriod<'scope, A: 'static>: Sized {
    /// Calls `close` for each period with records here, and for [`END`].
    fn per_period<O: 'static>(
        self,
        name: &str,
        close: impl FnMut(Period, Vec<A>) -> Vec<O> + 'static,
    ) -> StreamVec<'scope, Period, O>;

    /// Calls `close` for each period in which either stream has records here, and for [`END`].
    fn per_period_with<B: 'static, O: 'static>(
        self,
        other: StreamVec<'scope, Period, B>,
        name: &str,
        close: impl FnMut(Period, Vec<A>, Vec<B>) -> Vec<O> + 'static,
    ) -> StreamVec<'scope, Period, O>;
}

impl<'scope, A: 'static> PerPeriod<'scope, A> for StreamVec<'scope, Period, A> {
    fn per_period<O: 'static>(
        self,
        name: &str,
        mut close: impl FnMut(Period, Vec<A>) -> Vec<O> + 'static,
    ) -> StreamVec<'scope, Period, O> {
        let nothing = empty(self.scope());
        self.per_period_with(nothing, name, move |period, records, _: Vec<()>| close(period, records))
    }

    fn per_period_with<B: 'static, O: 'static>(
        self,
        other: StreamVec<'scope, Period, B>,
        name: &str,
        mut close: impl FnMut(Period, Vec<A>, Vec<B>) -> Vec<O> + 'static,
    ) -> StreamVec<'scope, Period, O> {
        type Builder<O> = CapacityContainerBuilder<Vec<O>>;
        let scope = self.scope();
        self.binary_frontier::<_, Builder<O>, _, _, _, _>(other, Pipeline, Pipeline, name, |capability, info| {
            let activator = scope.activator_for(info.address);
            let mut open = OpenPeriods(BTreeMap::from([(END, Open::new(capability.delayed(&END)))]));
            move |(first, first_frontier), (second, second_frontier), output| {
                first.for_each(|stamp, records| open.at(&stamp).first.append(records));
                second.for_each(|stamp, records| open.at(&stamp).second.append(records));
                let began = Instant::now();
                while let Some(entry) = open.0.first_entry()
                    && !first_frontier.less_equal(entry.key())
                    && !second_frontier.less_equal(entry.key())
                {
                    if began.elapsed() > TURN {
                        return activator.activate();
                    }
                    let (period, closed) = entry.remove_entry();
                    let mut results = close(period, closed.first, closed.second);
                    if !results.is_empty() {
                        output.session(&closed.capability).give_container(&mut results);
                    }
                }
            }
        })
    }
}

struct Open<A, B> {
    capability: Capability<Period>,
    first: Vec<A>,
    second: Vec<B>,
}

impl<A, B> Open<A, B> {
    fn new(capability: Capability<Period>) -> Self {
        Self { capability, first: Vec::new(), second: Vec::new() }
    }
}

struct OpenPeriods<A, B>(BTreeMap<Period, Open<A, B>>);

impl<A, B> OpenPeriods<A, B> {
    fn at(&mut self, stamp: &InputCapability<Period>) -> &mut Open<A, B> {
        let period = *stamp.least().expect("records carry a period");
        self.0.entry(period).or_insert_with(|| Open::new(stamp.delayed(&period, 0)))
    }
}
