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
            let mut open = OpenPeriods::new(capability.delayed(&END));
            move |(first, first_frontier), (second, second_frontier), output| {
                first.for_each(|stamp, records| append(&mut open.at(&stamp).0, records));
                second.for_each(|stamp, records| append(&mut open.at(&stamp).1, records));
                let mut began = None;
                while let Some(earliest) = &mut open.earliest
                    && !first_frontier.less_equal(earliest.time())
                    && !second_frontier.less_equal(earliest.time())
                {
                    if began.get_or_insert_with(Instant::now).elapsed() > TURN {
                        return activator.activate();
                    }
                    let (period, (first, second)) = open.records.pop_first().expect("a period is open");
                    let mut results = close(period, first, second);
                    if !results.is_empty() {
                        output.session(earliest).give_container(&mut results);
                    }
                    match open.records.first_key_value() {
                        Some((next, _)) => earliest.downgrade(next),
                        None => open.earliest = None,
                    }
                }
            }
        })
    }
}

/// Most periods come as one batch, which need not be copied.
fn append<T>(held: &mut Vec<T>, records: &mut Vec<T>) {
    if held.is_empty() && records.len() > records.capacity() / 2 {
        std::mem::swap(held, records);
    } else {
        held.append(records);
    }
}

struct OpenPeriods<A, B> {
    records: BTreeMap<Period, (Vec<A>, Vec<B>)>,
    /// For the first of them only, since timely tracks every capability on every worker.
    earliest: Option<Capability<Period>>,
}

impl<A, B> OpenPeriods<A, B> {
    fn new(end: Capability<Period>) -> Self {
        Self { records: BTreeMap::from([(END, Default::default())]), earliest: Some(end) }
    }

    fn at(&mut self, stamp: &InputCapability<Period>) -> &mut (Vec<A>, Vec<B>) {
        let period = *stamp.least().expect("records carry a period");
        if self.earliest.as_ref().is_none_or(|earliest| period < *earliest.time()) {
            self.earliest = Some(stamp.delayed(&period, 0));
        }
        self.records.entry(period).or_default()
    }
}
