//! Threads that share the event stage's comparisons. Each comparison only reads the stage's state, or changes one
//! event, so the result is the same with any number of threads or none.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::weights::vector::Probe;

/// Fewer items than this are done sooner than another thread takes them.
const SHARE: usize = 8;

/// One thread's tables for comparing vectors.
#[derive(Default)]
pub(crate) struct Pad {
    /// Holds the vector that others are compared with.
    pub probe: Probe,
    /// For sums.
    pub scratch: Probe,
}

thread_local! {
    static PAD: RefCell<Pad> = RefCell::default();
    static ENROLLED: Cell<bool> = const { Cell::new(false) };
    static SHARED_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Lends this thread's pad. Calls do not nest.
pub(crate) fn with_pad<R>(work: impl FnOnce(&mut Pad) -> R) -> R {
    PAD.with_borrow_mut(work)
}

/// Does `work` for each item, on all threads of the crew if it is called from one. The results keep the items' order.
pub(crate) fn share<T: Send, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    work: impl Fn(&mut Pad, T) -> R + Sync,
) -> Vec<R> {
    let items = items.into_iter();
    let began = (items.len() >= 2 * SHARE).then(Instant::now);
    let results = if began.is_some() && ENROLLED.get() {
        let items = Vec::from_iter(items).into_par_iter().with_min_len(SHARE);
        items.map(|item| with_pad(|pad| work(pad, item))).collect()
    } else {
        with_pad(|pad| items.map(|item| work(pad, item)).collect())
    };
    began.inspect(|began| SHARED_TIME.set(SHARED_TIME.get() + began.elapsed()));
    results
}

/// Shares `look` at the `pending` items, then has `act` take each result in turn. What that returns is looked at again.
pub(crate) fn in_rounds<S: Sync, T: Send + Sync, R: Send>(
    state: &mut S,
    mut pending: Vec<T>,
    look: impl Fn(&S, &mut Pad, &T) -> R + Sync,
    mut act: impl FnMut(&mut S, T, R) -> Option<T>,
) {
    while !pending.is_empty() {
        let seen = share(&pending, |pad, item| look(state, pad, item));
        pending = pending.into_iter().zip(seen).filter_map(|(item, seen)| act(state, item, seen)).collect();
    }
}

/// The time that this thread has spent in work that a crew shares or could, since the last call.
pub(crate) fn take_shared_time() -> Duration {
    SHARED_TIME.take()
}

/// A pool of its own, since a period must not wait for a topic model to leave the global one.
pub(crate) struct Crew {
    workers: usize,
    pool: Option<ThreadPool>,
}

impl Crew {
    /// The crew of a process with this many `workers`. Its threads start when they are first needed.
    pub fn new(workers: usize) -> Self {
        Self { workers, pool: None }
    }

    /// Runs `work` where [`share`] reaches the whole crew.
    pub fn lead(&mut self, work: impl FnOnce() + Send) {
        // The threads of a full crew would wait for each other whenever a worker took their core.
        let threads = self.workers / 2;
        if threads < 2 {
            return work();
        }
        let pool = self.pool.get_or_insert_with(|| start(threads, self.workers));
        let shared = pool.install(|| {
            work();
            take_shared_time()
        });
        SHARED_TIME.set(SHARED_TIME.get() + shared);
    }
}

/// A virtual machine's kernel tends to wake a thread on its waker's core, where it is no help for the millisecond that
/// a wave lasts. So each thread keeps to a core of its own, unless the process is meant to leave cores to others.
fn start(threads: usize, workers: usize) -> ThreadPool {
    let cores = core_affinity::get_core_ids().filter(|cores| (threads..=workers).contains(&cores.len()));
    let pool = ThreadPoolBuilder::new().num_threads(threads).thread_name(|at| format!("crew-{at}"));
    let enrol = move |at: usize| {
        ENROLLED.set(true);
        cores.iter().for_each(|cores| _ = core_affinity::set_for_current(cores[at]));
    };
    pool.start_handler(enrol).build().expect("the system has threads to spare")
}
