//! Where each worker's time goes, from timely's log.
//!
//! An operator with a lower-case name is named after its stage. Any other is timely's or differential's own, and
//! counts with the next named one, for which it prepares the records. The part of `events` that a crew can share is
//! listed apart, as `waves`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use timely::logging::{ParkEvent, StartStop, TimelyEvent, TimelyEventBuilder};
use timely::worker::Worker;

use crate::crew::take_shared_time;

/// The time of one worker.
#[derive(Clone, Debug, Default)]
pub struct Laps {
    /// In each stage, in the order of the graph.
    pub stages: Vec<(String, Duration)>,
    /// Taking input and scheduling the stages.
    pub between: Duration,
    /// Waiting for input or for other workers.
    pub idle: Duration,
}

/// Collects the [`Laps`] of this process's workers.
#[derive(Clone, Default)]
pub struct Stopwatch(Arc<Mutex<BTreeMap<usize, Laps>>>);

impl Stopwatch {
    /// Those of the workers that have ended, in order.
    pub fn laps(&self) -> Vec<Laps> {
        self.0.lock().expect("no worker has panicked").values().cloned().collect()
    }

    /// Times the graph that `worker` builds next, until the result is called.
    pub(crate) fn start(&self, worker: &Worker) -> impl FnOnce(&Worker) + use<> {
        let (log, began, stopwatch) = (Rc::new(RefCell::new(Log::default())), Instant::now(), self.clone());
        let reader = log.clone();
        worker
            .log_register()
            .expect("workers have a clock")
            .insert::<TimelyEventBuilder, _>("timely", move |_, events| {
                events.iter().flatten().for_each(|(at, event)| reader.borrow_mut().read(*at, event))
            });
        move |worker| {
            let laps = log.take().into_laps(began.elapsed());
            stopwatch.0.lock().expect("no worker has panicked").insert(worker.index(), laps);
        }
    }
}

#[derive(Default)]
struct Log {
    /// The name and the time of each operator, by an id that follows the order of the graph.
    operators: BTreeMap<usize, (String, Duration)>,
    since: Duration,
    idle: Duration,
}

impl Log {
    fn read(&mut self, at: Duration, event: &TimelyEvent) {
        match event {
            // Scopes within the graph have operators of their own, whose time is part of theirs.
            TimelyEvent::Operates(operator) if matches!(operator.addr[..], [0, _]) => {
                self.operators.insert(operator.id, (operator.name.clone(), Duration::ZERO));
            }
            TimelyEvent::Schedule(turn) => match (self.operators.get_mut(&turn.id), turn.start_stop) {
                (Some(_), StartStop::Start) => self.since = at,
                (Some((_, spent)), StartStop::Stop) => *spent += at - self.since,
                (None, _) => {}
            },
            TimelyEvent::Park(ParkEvent::Park(_)) => self.since = at,
            TimelyEvent::Park(ParkEvent::Unpark) => self.idle += at - self.since,
            _ => {}
        }
    }

    fn into_laps(self, elapsed: Duration) -> Laps {
        let (mut stages, mut carried) = (Vec::<(String, Duration)>::new(), Duration::ZERO);
        for (name, spent) in self.operators.into_values() {
            carried += spent;
            if name.starts_with(char::is_lowercase) {
                match stages.iter_mut().find(|(stage, _)| *stage == name) {
                    Some((_, total)) => *total += std::mem::take(&mut carried),
                    None => stages.push((name, std::mem::take(&mut carried))),
                }
            }
        }
        if let Some(at) = stages.iter().position(|(stage, _)| stage == "events") {
            let shared = take_shared_time().min(stages[at].1);
            stages[at].1 -= shared;
            stages.insert(at, ("waves".into(), shared));
        }
        let staged = stages.iter().map(|(_, spent)| *spent).sum::<Duration>();
        Laps { stages, between: elapsed.saturating_sub(staged + self.idle), idle: self.idle }
    }
}
