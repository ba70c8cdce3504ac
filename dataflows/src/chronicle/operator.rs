//! The last stage as two operators: one on the first worker, and one on all workers of its process.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Concat, Exchange};

use super::chronicler::{Chronicler, Desk, Draft, Finding};
use super::{Report, Wanted};
use crate::bursts::Burst;
use crate::checkpoint::Keeper;
use crate::crew::Crew;
use crate::describe::describe;
use crate::keygraph::Community;
use crate::parcel::Ship;
use crate::periodic::{END, PerPeriod, Period};
use crate::settings::Settings;
use crate::sift::Census;
use crate::weights::Weighed;
use crate::weights::vector::Probe;

/// The events that a worker describes at a time.
const DRAFTS: usize = 8;
/// A period with fewer documents is not worth a change of threads.
const CROWDED: usize = 512;

/// What the first worker leaves to one of its process. It is never serialised.
#[derive(Clone, Serialize, Deserialize)]
pub struct Errand {
    worker: usize,
    /// Its place in the period's reports.
    place: usize,
    reports: Vec<Report>,
    /// Their records follow the reports.
    drafts: Vec<Draft>,
    /// Documents to free.
    spent: Vec<Arc<Weighed>>,
}

/// The event stage.
pub trait Chronicle<'scope> {
    /// Makes events of documents, bursts and communities. Every worker must see `census`.
    fn chronicle(
        self,
        bursts: StreamVec<'scope, Period, Burst>,
        communities: StreamVec<'scope, Period, Community>,
        census: StreamVec<'scope, Period, Census>,
        settings: &Arc<Settings>,
        wanted: Wanted,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Errand>;
}

impl<'scope> Chronicle<'scope> for StreamVec<'scope, Period, Arc<Weighed>> {
    fn chronicle(
        self,
        bursts: StreamVec<'scope, Period, Burst>,
        communities: StreamVec<'scope, Period, Community>,
        census: StreamVec<'scope, Period, Census>,
        settings: &Arc<Settings>,
        wanted: Wanted,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Errand> {
        let (chronicler, halted) = (keeper.on_one(0, "events", || Chronicler::new(settings)), keeper.halted());
        let (settings, neighbours) = (settings.clone(), keeper.neighbours());
        let mut crew = Crew::new(neighbours);
        let documents = bring_home(self, neighbours).exchange(|_| 0);
        let findings = bursts.map(Finding::Burst).concat(communities.map(Finding::Community)).exchange(|_| 0);
        let findings = findings.concat(census.map(Finding::Census));
        documents.per_period_with(findings, "events", move |period, documents, findings| {
            let Some(chronicler) = chronicler.as_ref().filter(|_| !halted.get()) else { return Vec::new() };
            let mut desk = Desk::new(&settings, wanted, neighbours);
            let chronicler = &mut *chronicler.borrow_mut();
            let crowded = if period == END { chronicler.has_waves() } else { documents.len() >= CROWDED };
            let close = || chronicler.close(period, documents, findings, &mut desk);
            if crowded {
                crew.lead(close)
            } else {
                close()
            }
            share_out(desk)
        })
    }
}

/// Has the documents of other processes decoded by all workers of the first, rather than by its first alone.
fn bring_home(
    documents: StreamVec<'_, Period, Arc<Weighed>>,
    neighbours: usize,
) -> StreamVec<'_, Period, Arc<Weighed>> {
    let (worker, workers) = (documents.scope().index(), documents.scope().peers());
    if workers == neighbours {
        return documents;
    }
    documents.ship(worker % neighbours, neighbours).map_in_place(move |document| {
        Arc::get_mut(document).into_iter().for_each(|decoded| decoded.home = worker as u32);
    })
}

fn share_out(Desk { reports, drafts, closed, spent, .. }: Desk) -> Vec<Errand> {
    let errand = |worker, place| Errand { worker, place, reports: Vec::new(), drafts: Vec::new(), spent: Vec::new() };
    let mut errands = vec![Errand { reports, ..errand(0, 0) }];
    let mut drafts = drafts.into_iter();
    while drafts.len() > 0 {
        let place = errands.len();
        errands.push(Errand {
            drafts: drafts.by_ref().take(DRAFTS).collect(),
            ..errand((place - 1) % spent.len(), place)
        });
    }
    errands.push(Errand { reports: closed.map(Report::Closed).into_iter().collect(), ..errand(0, errands.len()) });
    let homes = spent.into_iter().enumerate().filter(|(_, spent)| !spent.is_empty());
    errands.extend(homes.map(|(worker, spent)| Errand { spent, ..errand(worker, 0) }));
    errands
}

/// The stage after it.
pub trait Describe<'scope> {
    /// Writes the events' records, and puts each period's reports in order on the first worker.
    fn describe(self, settings: &Arc<Settings>, wanted: Wanted, keeper: &Keeper) -> StreamVec<'scope, Period, Report>;
}

impl<'scope> Describe<'scope> for StreamVec<'scope, Period, Errand> {
    fn describe(self, settings: &Arc<Settings>, wanted: Wanted, keeper: &Keeper) -> StreamVec<'scope, Period, Report> {
        let (settings, freeing, mut probe) = (settings.clone(), keeper.chore(), Probe::default());
        let described =
            self.exchange(|errand| errand.worker as u64).per_period("describe", move |period, mut errands| {
                let done = errands.iter_mut().map(|errand| {
                    let records = errand.drafts.iter().map(|Draft { change, event, story }| {
                        Report::Event(
                            *change,
                            Box::new(describe(event, *story, !wanted.unquoted, &settings, &mut probe)),
                        )
                    });
                    errand.reports.extend(records);
                    (errand.place, std::mem::take(&mut errand.reports))
                });
                let done = done.filter(|(_, reports)| !reports.is_empty()).collect();
                freeing.put_off(period, move || errands.into_iter().for_each(|errand| Weighed::free(errand.spent)));
                done
            });
        described.exchange(|_| 0).per_period("output", |_, mut parts| {
            parts.sort_unstable_by_key(|&(place, _)| place);
            parts.into_iter().flat_map(|(_, reports)| reports).collect()
        })
    }
}
