//! Documents as they arrive. A period closes when one comes that is later than it by the lateness.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard};
use std::thread::Thread;

use groundswell_dataflows::clock::Clock;
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::periodic::Period;
use groundswell_dataflows::run::Feed;

const BATCH: usize = 64;
/// With this many batches waiting, the source waits too.
const MOST_BATCHES: usize = 64;

/// The queue between a live source and the workers.
pub struct Arrivals {
    clock: Clock,
    lateness: Time,
    queue: Mutex<Queue>,
    room: Condvar,
}

#[derive(Default)]
struct Queue {
    /// Each with the earliest period that was open when it began.
    batches: VecDeque<(Period, Vec<(Period, Document)>)>,
    open: Period,
    late: u64,
    ended: bool,
    workers: Vec<Thread>,
}

impl Arrivals {
    pub fn new(clock: Clock, lateness: Time) -> Self {
        Self { clock, lateness, queue: Mutex::default(), room: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().expect("a panic ends the process")
    }

    /// Takes in documents in their order of arrival. A late one counts in the earliest open period.
    pub fn push(&self, documents: Vec<Document>) {
        let mut documents = documents.into_iter().peekable();
        while documents.peek().is_some() {
            let full = |queue: &mut Queue| queue.batches.len() >= MOST_BATCHES;
            let mut queue = self.room.wait_while(self.lock(), full).expect("a panic ends the process");
            let floor = queue.open;
            let batch = documents.by_ref().take(BATCH).map(|document| {
                let period = self.clock.period_of(document.time);
                queue.late += u64::from(period < queue.open);
                queue.open = queue.open.max(self.clock.period_of(document.time - self.lateness));
                (period.max(queue.open), document)
            });
            let batch = batch.collect();
            queue.batches.push_back((floor, batch));
            queue.workers.iter().for_each(Thread::unpark);
        }
    }

    /// Closes every period, and returns how many documents came late.
    pub fn end(&self) -> u64 {
        let mut queue = self.lock();
        queue.ended = true;
        queue.workers.iter().for_each(Thread::unpark);
        queue.late
    }
}

impl Feed for Arrivals {
    fn floor(&self) -> Option<Period> {
        let queue = self.lock();
        queue.batches.front().map(|&(floor, _)| floor).or((!queue.ended).then_some(queue.open))
    }

    fn take(&self) -> Vec<(Period, Document)> {
        let mut queue = self.lock();
        let Some((_, batch)) = queue.batches.pop_front() else { return Vec::new() };
        self.room.notify_one();
        // The floor has moved, and an idle worker must move with it.
        queue.workers.iter().for_each(Thread::unpark);
        batch
    }

    fn wake(&self, worker: Thread) {
        self.lock().workers.push(worker);
    }
}
