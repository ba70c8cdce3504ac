//! Ends every worker when one panics. Timely would leave the others waiting for it for ever.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, OnceLock};
use std::thread::Thread;

use timely::worker::Worker;

/// What the workers of a process share. Every loop in which one waits for another must [`check`](Self::check) it.
#[derive(Default)]
pub struct Alarm {
    /// The message of the first panic.
    cause: OnceLock<String>,
    threads: Mutex<Vec<Thread>>,
}

impl Alarm {
    /// Does `work` and runs its dataflows to their end. If that panics, it wakes the other workers and unwinds.
    pub fn guard(&self, worker: &mut Worker, work: impl FnOnce(&mut Worker)) {
        let threads = || self.threads.lock().expect("nothing panics under this lock");
        threads().push(std::thread::current());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            work(worker);
            while worker.has_dataflows() {
                self.check();
                worker.step_or_park(None);
            }
        }));
        if let Err(panic) = outcome {
            self.cause.get_or_init(|| message(&*panic).into());
            threads().iter().for_each(Thread::unpark);
            resume_unwind(panic);
        }
    }

    /// Unwinds, with no second message, if another worker has panicked.
    pub fn check(&self) {
        if self.cause().is_some() {
            resume_unwind(Box::new(()));
        }
    }

    /// Runs `worker` while it is `waiting`.
    pub fn wait(&self, worker: &mut Worker, mut waiting: impl FnMut() -> bool) {
        worker.step_or_park_while(None, || {
            self.check();
            waiting()
        });
    }

    /// What the first worker to panic said.
    pub fn cause(&self) -> Option<&str> {
        self.cause.get().map(String::as_str)
    }
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref().copied()).unwrap_or("a panic without a message")
}
