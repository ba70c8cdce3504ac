//! The bounded queue between a live source and the workers. When they fall behind, the source waits.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard};
use std::thread::Thread;
use std::time::Instant;

use groundswell_dataflows::document::Document;
use groundswell_dataflows::feed::{Cue, Feed};
use groundswell_dataflows::periodic::Period;

use crate::gate::{Intake, Step};

/// The documents that a worker takes at a time.
pub const BATCH: usize = 64;
/// With this many batches or cues waiting, the source waits too.
const MOST_WAITING: usize = 256;

#[derive(Default)]
pub struct Queue {
    waiting: Mutex<Waiting>,
    room: Condvar,
}

#[derive(Default)]
struct Waiting {
    /// Each with the earliest period of any document from it on.
    batches: VecDeque<(Period, Vec<(Period, Document)>)>,
    cues: VecDeque<(Period, Cue)>,
    open: Period,
    /// When the periods before each of these were due to close.
    closings: VecDeque<(Period, Instant)>,
    intake: Intake,
    ended: bool,
    workers: Vec<Thread>,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().expect("a panic ends the process")
    }

    fn change(&self, change: impl FnOnce(&mut Waiting)) {
        let full = |waiting: &mut Waiting| waiting.batches.len() + waiting.cues.len() >= MOST_WAITING;
        let mut waiting = self.room.wait_while(self.lock(), full).expect("a panic ends the process");
        change(&mut waiting);
        waiting.workers.iter().for_each(Thread::unpark);
    }

    /// Adds a step, which was `due` at that moment.
    pub fn push(&self, step: Step, due: Instant) {
        let Step { mut documents, open, tick } = step;
        documents.sort_by_key(|&(period, _)| period);
        let (mut documents, mut batches) = (documents.into_iter().peekable(), Vec::new());
        while let Some(&(first, _)) = documents.peek() {
            batches.push((first.min(open), documents.by_ref().take(BATCH).collect()));
        }
        self.change(|waiting| {
            waiting.batches.extend(batches);
            waiting.cues.extend(tick.then(|| (open - 1, Cue::Tick)));
            if open > waiting.open {
                waiting.open = open;
                waiting.closings.push_back((open, due));
            }
        });
    }

    /// Asks the graph for something at `period`, which must not have closed.
    pub fn ask(&self, period: Period, cue: Cue) {
        self.change(|waiting| waiting.cues.push_back((period, cue)));
    }

    /// No more steps will come.
    pub fn end(&self) {
        self.change(|waiting| waiting.ended = true);
    }

    /// Passes the source's counts on to observers.
    pub fn count(&self, intake: Intake) {
        self.lock().intake = intake;
    }

    /// When `period` was due to close, if a step closed it, and the source's counts. Ask in order of period.
    pub fn closing(&self, period: Period) -> (Option<Instant>, Intake) {
        let mut waiting = self.lock();
        while waiting.closings.pop_front_if(|(open, _)| *open <= period).is_some() {}
        (waiting.closings.front().map(|&(_, due)| due), waiting.intake)
    }
}

impl Feed for Queue {
    fn floor(&self) -> Option<Period> {
        let waiting = self.lock();
        waiting.batches.front().map(|&(floor, _)| floor).or((!waiting.ended).then_some(waiting.open))
    }

    fn take(&self) -> Vec<(Period, Document)> {
        let mut waiting = self.lock();
        let Some((_, batch)) = waiting.batches.pop_front() else { return Vec::new() };
        // Waking the source for every batch would cost more than it brings.
        if waiting.batches.len() < MOST_WAITING * 3 / 4 {
            self.room.notify_one();
        }
        // The floor has moved, and an idle worker must move with it.
        waiting.workers.iter().for_each(Thread::unpark);
        batch
    }

    fn can_wait(&self) -> bool {
        let waiting = self.lock();
        let keeps_up = waiting.batches.len() < MOST_WAITING / 2 && !waiting.ended;
        keeps_up && waiting.batches.front().is_none_or(|&(floor, _)| floor == waiting.open)
    }

    fn wake(&self, worker: Thread) {
        self.lock().workers.push(worker);
    }

    fn cue(&self, floor: Period) -> Option<(Period, Cue)> {
        self.lock().cues.pop_front_if(|(period, _)| *period <= floor).inspect(|_| self.room.notify_one())
    }
}
