//! Each worker's loop: from the feed to the graph, as fast as the graph takes it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::worker::Worker;

use crate::alarm::Alarm;
use crate::backlog::Backlog;
use crate::checkpoint::Collector;
use crate::document::Document;
use crate::feed::{Cue, Feed};
use crate::lull::Lull;
use crate::periodic::Period;
use crate::sink::Sink;

/// The documents that a worker reads before it serves the other stages, for which other workers may be waiting.
const TURN: usize = 256;

/// Both ends of one worker's graph.
#[derive(Default)]
pub struct Inputs {
    pub documents: InputHandleVec<Period, Document>,
    pub ticks: InputHandleVec<Period, ()>,
    pub probe: ProbeHandle<Period>,
    /// Documents wait here until no earlier one can come, since the input has one period at a time.
    early: BTreeMap<Period, Vec<Document>>,
}

impl Inputs {
    /// Sends a [`TURN`] of the documents up to `period`, or else advances to that. Returns whether it has.
    fn approach(&mut self, period: Period) -> bool {
        let mut room = TURN;
        while let Some(mut due) = self.early.first_entry().filter(|due| *due.key() <= period) {
            self.documents.advance_to(*due.key());
            self.ticks.advance_to(*due.key());
            if due.get().len() > room {
                let rest = due.get().len() - room;
                self.documents.send_batch(&mut due.get_mut().split_off(rest));
                return false;
            }
            room -= due.get().len();
            self.documents.send_batch(&mut due.remove());
        }
        self.documents.advance_to(period);
        self.ticks.advance_to(period);
        true
    }
}

/// What the first worker needs to follow cues.
pub struct Saving<'a> {
    pub collector: Collector,
    pub halted: Rc<Cell<bool>>,
    pub sink: &'a Mutex<dyn Sink>,
}

impl Saving<'_> {
    fn follow(&mut self, worker: &mut Worker, inputs: &mut Inputs, period: Period, cue: Cue, alarm: &Alarm) {
        while !inputs.approach(period) {
            worker.step();
        }
        if cue == Cue::Tick {
            return inputs.ticks.send(());
        }
        alarm.wait(worker, || inputs.probe.less_than(&period));
        let snapshot = self.collector.collect(worker, alarm);
        self.sink.lock().expect("only this worker locks it").save(period, snapshot);
        self.halted.set(cue == Cue::Halt);
    }
}

/// Moves documents from `feed` to the graph until the feed ends and the graph is empty. All workers add to `taken`.
pub fn pump(
    worker: &mut Worker,
    mut inputs: Inputs,
    mut saving: Option<Saving>,
    feed: &dyn Feed,
    taken: &AtomicU64,
    lull: &Lull,
    alarm: &Alarm,
) {
    feed.wake(std::thread::current());
    let mut backlog = Backlog::new(worker.index() == 0 && worker.peers() > 1);
    let probe = inputs.probe.clone();
    let through = |period| !probe.less_equal(&period);
    loop {
        alarm.check();
        let floor = feed.floor();
        if let Some(saving) = &mut saving
            && let Some((period, cue)) = feed.cue(floor.unwrap_or(Period::MAX))
        {
            saving.follow(worker, &mut inputs, period, cue, alarm);
            continue;
        }
        if !inputs.approach(floor.unwrap_or(Period::MAX)) {
            worker.step();
            continue;
        }
        let Some(floor) = floor else { break };
        lull.finish(through);
        backlog.update(floor, taken.load(Ordering::Relaxed), through);
        let reads = backlog.is_empty() || backlog.has_room() && !feed.can_wait();
        let batch = if reads { feed.take() } else { Vec::new() };
        taken.fetch_add(batch.len() as u64, Ordering::Relaxed);
        if batch.is_empty() && feed.floor() == Some(floor) {
            worker.step_or_park(None);
        } else {
            batch.into_iter().for_each(|(period, document)| inputs.early.entry(period).or_default().push(document));
            worker.step();
        }
    }
    drop((inputs, saving));
    while !probe.done() {
        alarm.check();
        lull.finish(through);
        worker.step_or_park(None);
    }
}
