//! An archive whose text has been analysed once, on which the rest of the graph can run again and again.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use timely::dataflow::InputHandleVec;
use timely::dataflow::operators::generic::operator::empty;

use crate::bursts::surges::SampleCounts;
use crate::checkpoint::Keeper;
use crate::chronicle::{Report, Wanted};
use crate::clock::Clock;
use crate::feed::Feed;
use crate::graph;
use crate::periodic::{PerPeriod, Period};
use crate::run::{Failure, Job};
use crate::settings::Settings;
use crate::sift::Census;
use crate::sink::Sink;
use crate::weights::Weighed;

/// The periods that enter the graph between two steps.
const PERIODS_AT_ONCE: usize = 32;

/// Every weighed document of an archive, in memory.
pub struct Study {
    clock: Clock,
    sample: Arc<SampleCounts>,
    periods: BTreeMap<Period, (Census, Vec<Arc<Weighed>>)>,
}

impl Sink for Study {
    fn receive(&mut self, period: Period, reports: Vec<Report>) {
        for report in reports {
            match report {
                Report::Closed(census) => self.periods.entry(period).or_default().0 = census,
                Report::Placed(placed) => {
                    self.periods.entry(self.clock.period_of(placed.document.time)).or_default().1.push(placed.document)
                }
                _ => {}
            }
        }
    }
}

impl Study {
    /// Runs `job` on `feed`, and keeps its documents.
    pub fn new(job: Job, feed: Arc<dyn Feed>) -> Result<Arc<Self>, Failure> {
        let study =
            Self { clock: job.settings.clock, sample: job.prior.combinations.clone(), periods: BTreeMap::new() };
        Job { wanted: Wanted { documents: true, ..Wanted::default() }, ..job }.run(feed, study).map(Arc::new)
    }

    /// Gives `sink` what a whole run with `settings` would report, on the calling thread. They may differ from the
    /// study's only in what comes after weighing: bursts, events, stories and ranks.
    pub fn trial<S: Sink + Sync>(self: &Arc<Self>, settings: Settings, wanted: Wanted, sink: S) -> S {
        let (study, settings) = (self.clone(), Arc::new(settings));
        timely::execute_directly(move |worker| {
            let (keeper, sink) = (Keeper::new(worker, 1, None), Rc::new(RefCell::new(Some(sink))));
            let (mut documents, mut censuses) = (InputHandleVec::new(), InputHandleVec::new());
            worker.dataflow(|scope| {
                let (weighed, census, sink) = (documents.to_stream(scope), censuses.to_stream(scope), sink.clone());
                let sample = study.sample.clone();
                let reports = graph::detection(weighed, census, empty(scope), &settings, sample, wanted, &keeper);
                reports.per_period("output", move |period, reports| {
                    sink.borrow_mut().as_mut().expect("it is taken after the run").receive(period, reports);
                    Vec::<()>::new()
                });
            });
            for (number, (&period, (census, weighed))) in study.periods.iter().enumerate() {
                documents.advance_to(period);
                censuses.advance_to(period);
                documents.send_batch(&mut weighed.clone());
                censuses.send(*census);
                if number % PERIODS_AT_ONCE == 0 {
                    worker.step();
                }
            }
            drop((documents, censuses));
            while worker.step() {}
            sink.take().expect("it is taken once")
        })
    }
}
