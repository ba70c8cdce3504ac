//! Reading and sifting as operators. A document stays on the worker that read it; only its
//! fingerprints travel.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::{Broadcast, Map};
use timely::dataflow::operators::{Exchange, Operator};

use super::copies::{Copies, Fingerprint, Verdict, fingerprints};
use super::spam::{Rejection, Screen};
use super::{Census, Kept};
use crate::analysis::Analysed;
use crate::checkpoint::Keeper;
use crate::clock::Clock;
use crate::document::Document;
use crate::key::Key;
use crate::periodic::{END, PerPeriod, Period, shard_of};
use crate::prefetch::{prefetch, prefetch_all, stagger};

/// A document after its one reading.
type Reading = Result<(Key, Arc<Analysed>), Rejection>;

/// One worker's documents of one period.
#[derive(Clone, Debug, Default)]
pub struct Sifted {
    /// Those that passed the filters.
    pub kept: Vec<Kept>,
    /// What became of them all.
    pub census: Census,
}

impl Sifted {
    /// The kept documents in turn, each loaded ahead of its use: they were read too long ago to be in cache.
    pub fn documents(&self) -> impl Iterator<Item = &Kept> {
        let header = |it: &Analysed| {
            prefetch(&it.analysis.words);
            prefetch(&it.analysis.entities);
            prefetch(&it.document.source);
        };
        let words = |it: &Analysed| {
            prefetch_all(&it.analysis.words);
            prefetch_all(&it.analysis.entities);
        };
        self.kept.iter().enumerate().map(move |(at, kept)| {
            stagger(2, |places| Some(&*self.kept.get(at + places)?.read), [header, words]);
            kept
        })
    }
}

/// Where a document waits for its verdict.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Seat {
    worker: u32,
    number: u64,
}

/// The first two stages.
pub trait Sift<'scope> {
    /// Finds each document's words and names, drops spam and repeated rows, and marks copies.
    fn sift(self, screen: Screen, clock: Clock, keeper: &Keeper) -> StreamVec<'scope, Period, Arc<Sifted>>;
}

impl<'scope> Sift<'scope> for StreamVec<'scope, Period, Document> {
    fn sift(self, mut screen: Screen, clock: Clock, keeper: &Keeper) -> StreamVec<'scope, Period, Arc<Sifted>> {
        let mut seat = Seat { worker: self.scope().index() as u32, number: 0 };
        let readings = self.unary(Pipeline, "reading", |_, _| {
            move |input, output| {
                input.for_each(|stamp, documents| {
                    output.session(&stamp).give_iterator(documents.drain(..).map(|document| {
                        seat.number += 1;
                        (seat, screen.read(document).map(|read| (read.identity, Arc::new(read))))
                    }))
                })
            }
        });
        let readings: StreamVec<_, _> = readings;
        let shards = keeper.sharded("copies");
        let verdicts = readings
            .clone()
            .flat_map(|(seat, reading): (Seat, Reading)| {
                let prints = reading.map(|(_, read)| fingerprints(&read)).unwrap_or_default();
                prints.into_iter().map(move |print| (seat, print))
            })
            .exchange(|(_, print)| shard_of(print.band) as u64)
            .per_period("copies", move |period, mut prints| {
                // The tables age by these times, which a late document must not turn back.
                prints.iter_mut().for_each(|(_, print)| print.time = print.time.max(clock.start_of(period)));
                judge(&mut shards.borrow_mut(), &prints)
            })
            .exchange(|(seat, _)| seat.worker.into());
        readings.per_period_with(verdicts, "copies", |period, readings, verdicts| {
            if period == END { Vec::new() } else { vec![Arc::new(apply(readings, verdicts))] }
        })
    }
}

/// Tells every worker of the whole stream.
pub trait TakeCensus<'scope> {
    /// One record for each period with documents, on every worker.
    fn census(self) -> StreamVec<'scope, Period, Census>;
}

impl<'scope> TakeCensus<'scope> for StreamVec<'scope, Period, Arc<Sifted>> {
    fn census(self) -> StreamVec<'scope, Period, Census> {
        self.map(|sifted| sifted.census).broadcast().per_period("copies", |period, parts| {
            if period == END { Vec::new() } else { vec![parts.into_iter().sum()] }
        })
    }
}

fn judge(shards: &mut [Copies], prints: &[(Seat, Fingerprint)]) -> Vec<(Seat, Verdict)> {
    let mut order: Vec<_> = prints.iter().collect();
    // The seat breaks ties between identical rows, so that the same one is the first under every band.
    order.sort_unstable_by_key(|(seat, print)| {
        (shard_of(print.band), print.time, print.identity, print.band, seat.worker, seat.number)
    });
    let mut previous = None;
    let verdicts = order.into_iter().filter_map(|(seat, print)| {
        // A repeated row leaves the tables alone, just as if it had been dropped before the graph.
        let again = previous.replace((print.identity, print.band)) == Some((print.identity, print.band));
        Some((*seat, if again { Verdict::Repeated } else { shards[shard_of(print.band)].judge(print)? }))
    });
    verdicts.collect()
}

fn apply(readings: Vec<(Seat, Reading)>, mut verdicts: Vec<(Seat, Verdict)>) -> Sifted {
    verdicts.sort_unstable_by_key(|&(seat, verdict)| (seat.number, verdict));
    let mut sifted = Sifted { kept: Vec::with_capacity(readings.len()), census: Census::default() };
    for (seat, reading) in readings {
        let first = verdicts.get(verdicts.partition_point(|(other, _)| other.number < seat.number));
        match (reading, first.filter(|(other, _)| other.number == seat.number)) {
            (Err(rejection), _) => rejection.count_in(&mut sifted.census),
            (Ok(_), Some((_, Verdict::Repeated))) => sifted.census.repeated += 1,
            (Ok((identity, read)), Some(&(_, Verdict::CopyOf(original)))) => {
                sifted.census.copies += 1;
                sifted.kept.push(Kept { identity, read, original: Some(original) });
            }
            (Ok((identity, read)), None) => {
                sifted.census.originals += 1;
                sifted.kept.push(Kept { identity, read, original: None });
            }
        }
    }
    sifted
}
