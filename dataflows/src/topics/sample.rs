//! Brings the trainer the documents that may be in its sample of an interval, and few others.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use timely::dataflow::StreamVec;
use timely::dataflow::operators::Inspect;
use timely::dataflow::operators::vec::Broadcast;

use crate::analysis::Analysed;
use crate::parcel::Ship;
use crate::periodic::{PerPeriod, Period};
use crate::sample::Sample;
use crate::sift::operator::Sifted;

/// A sample of the identities of the latest interval. Whatever it turns down, the trainer's would too, since that is
/// offered these and more. So it need not be saved.
struct Sieve {
    sample: Sample<()>,
    size: usize,
    interval: u64,
    periods: u64,
}

impl Sieve {
    fn new(size: usize, periods: u64) -> Self {
        Self { sample: Sample::new(size), size, interval: 0, periods }
    }

    /// The sample of the interval of `period`, unless a later one has begun.
    fn at(&mut self, period: Period) -> Option<&mut Sample<()>> {
        let interval = period / self.periods;
        if interval > self.interval {
            (self.sample, self.interval) = (Sample::new(self.size), interval);
        }
        (interval == self.interval).then_some(&mut self.sample)
    }
}

/// On the worker `host`: the candidates for a sample of this `size` from each interval of this many `periods`.
pub fn candidates(
    sifted: StreamVec<'_, Period, Arc<Sifted>>,
    (size, periods): (usize, u64),
    host: usize,
    neighbours: usize,
) -> StreamVec<'_, Period, Arc<Analysed>> {
    let own = Rc::new(RefCell::new(Sieve::new(size, periods)));
    let told = own.clone();
    let candidates = sifted.per_period("topics", move |period, batches| {
        let mut own = own.borrow_mut();
        let sample = own.at(period).expect("no ceiling comes before its period has closed here");
        let originals = batches.iter().flat_map(|batch| &batch.kept).filter(|kept| kept.original.is_none());
        originals.filter(|kept| sample.offer(kept.identity, ())).map(|kept| kept.read.clone()).collect()
    });
    let candidates = candidates.ship(host, neighbours);
    if candidates.scope().peers() > neighbours {
        // Among many workers, each one's own sample would hold all its documents. So the host tells them how low the
        // whole sample reaches. Nothing waits for that: until it is heard, more is sent than needed.
        let mut whole = Sieve::new(size, periods);
        let ceilings = candidates.clone().per_period("topics", move |period, candidates| {
            let sample = whole.at(period).expect("periods close in order");
            let before = sample.ceiling();
            candidates.iter().for_each(|read| _ = sample.offer(read.identity, ()));
            Vec::from_iter(sample.ceiling().filter(|_| sample.ceiling() != before).map(|ceiling| (period, ceiling)))
        });
        ceilings.broadcast().inspect(move |&(period, ceiling)| {
            told.borrow_mut().at(period).into_iter().for_each(|sample| sample.rule_out(ceiling));
        });
    }
    candidates
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use timely::dataflow::operators::Probe;
    use timely::dataflow::{InputHandleVec, ProbeHandle};

    use super::*;
    use crate::document::Document;
    use crate::key::Key;
    use crate::sift::Kept;

    const WORKERS: u64 = 4;
    /// Those of an interval. Each worker has one document in each.
    const PERIODS: u64 = 200;
    const SIZE: usize = 40;

    fn read(period: Period, worker: u64) -> Analysed {
        let document = Document { time: (period * WORKERS + worker) as i64, ..Document::default() };
        Analysed { identity: document.identity(), document, ..Analysed::default() }
    }

    #[test]
    fn the_host_gets_the_whole_sample_of_each_interval_and_not_much_more() {
        let workers = timely::execute(timely::Config::process(WORKERS as usize), |worker| {
            let (mut input, probe, got) =
                (InputHandleVec::new(), ProbeHandle::new(), Rc::new(RefCell::new(BTreeSet::new())));
            worker.dataflow(|scope| {
                // As if in two processes.
                let (candidates, got) = (candidates(input.to_stream(scope), (SIZE, PERIODS), 1, 2), got.clone());
                candidates.inspect(move |read| _ = got.borrow_mut().insert(read.identity)).probe_with(&probe);
            });
            for period in 0..2 * PERIODS {
                let read = Arc::new(read(period, worker.index() as u64));
                let kept = vec![Kept { identity: read.identity, read, original: None }];
                input.send(Arc::new(Sifted { kept, ..Sifted::default() }));
                input.advance_to(period + 1);
                worker.step_or_park_while(None, || probe.less_equal(&period));
            }
            got.take()
        });
        let got: BTreeSet<Key> = workers.unwrap().join().remove(1).unwrap();
        for interval in [0..PERIODS, PERIODS..2 * PERIODS] {
            let all: BTreeSet<_> =
                interval.flat_map(|period| (0..WORKERS).map(move |worker| read(period, worker).identity)).collect();
            assert!(all.iter().take(SIZE).all(|identity| got.contains(identity)));
            // One sample is offered about 170 that fit at the time, and four apart are offered 430.
            assert!(all.intersection(&got).count() < 250);
        }
    }
}
