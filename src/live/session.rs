//! One run of `watch` on the first process: from the source through the gate and the journal to the queue.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use groundswell_dataflows::document::Time;
use groundswell_dataflows::feed::Cue;
use groundswell_dataflows::periodic::{END, Period};

use super::queue::Queue;
use super::recent::Recent;
use super::source::{Arrival, News, Source};
use super::stop;
use crate::gate::{Gate, Intake};
use crate::output::{count, say};
use crate::state::{Ledger, Novelty, Store};

/// How often a silent source is looked up from.
const POLL: Duration = Duration::from_millis(100);
/// Documents share one commit, up to about this many,
const MOST_IN_COMMIT: usize = 8192;
/// and wait this long for company. A commit writes several pages, and a trickle must not wear out the disk.
const COMMIT_WAIT: Duration = Duration::from_millis(200);
/// A live run mentions late documents this often at most.
const NOTICE: Duration = Duration::from_secs(60);

/// What `watch` is to keep, and for how long.
#[derive(Clone, Copy, Default)]
pub struct Keeping {
    /// Close every period at the end of the input.
    pub finish: bool,
    pub retain: Option<Time>,
    /// The documents between snapshots. Without it, the store decides.
    pub snapshot_every: Option<u64>,
}

pub struct Session {
    gate: Gate,
    queue: Arc<Queue>,
    store: Option<Arc<Store>>,
    keeping: Keeping,
    recent: Recent,
    /// The period of the last snapshot that was asked for, and the documents since.
    saved: (Period, u64),
}

fn now() -> Time {
    jiff::Timestamp::now().as_second()
}

/// Gives the graph what the journal holds beyond the snapshot.
pub fn recover(store: &Store, queue: &Queue) -> Result<()> {
    store.for_each_step(|step| queue.push(step, Instant::now()))
}

/// Ends the stream, and saves the state that this leaves.
pub fn conclude(queue: &Queue) {
    queue.ask(END + 1, Cue::Save);
    queue.end();
}

impl Session {
    pub fn new(gate: Gate, queue: Arc<Queue>, store: Option<Arc<Store>>, keeping: Keeping) -> Self {
        Self { saved: (gate.open(), 0), gate, queue, store, keeping, recent: Recent::default() }
    }

    /// Feeds the queue until `source` ends or a stop is requested, and ends it. Returns the source's summary or
    /// failure beside the counts, since what came before a failure is still worth saving.
    pub fn run(mut self, source: Source) -> Result<(Result<String>, Intake)> {
        let (is_live, news) = (source.is_live, source.start(self.store.clone()));
        if let Some(store) = &self.store {
            recover(store, &self.queue)?;
        }
        let (mut heard, mut noticed) = (Instant::now(), (0, None::<Instant>));
        let (outcome, whole) = loop {
            let (arrivals, end) = gather(&news, if self.store.is_some() { COMMIT_WAIT } else { Duration::ZERO });
            let silent = arrivals.is_empty();
            if silent && is_live && end.is_none() {
                self.gate.wait(heard.elapsed().as_secs() as Time, now());
            }
            self.take(arrivals, false)?;
            if !silent {
                heard = Instant::now();
            }
            let Intake { late, misdated, .. } = self.gate.intake;
            if is_live && late + misdated > noticed.0 && noticed.1.is_none_or(|at| at.elapsed() >= NOTICE) {
                say(format_args!("so far {} late, and {misdated} misdated", count(late, "document")));
                noticed = (late + misdated, Some(Instant::now()));
            }
            match end {
                Some(Ok(summary)) => break (Ok(summary), !stop::requested()),
                Some(Err(error)) if !stop::requested() => break (Err(error), false),
                // A source that is waiting for input cannot notice the request.
                _ if silent && stop::requested() => {
                    break (Ok(format!("stopped after {}", count(self.gate.intake.arrived, "document"))), false);
                }
                _ => {}
            }
        };
        self.end(whole)?;
        Ok((outcome, self.gate.intake))
    }

    fn end(&mut self, whole: bool) -> Result<()> {
        if self.store.is_some() && !(whole && self.keeping.finish) {
            self.queue.ask(self.gate.open(), Cue::Halt);
            self.queue.end();
            return Ok(());
        }
        self.gate.close_all(now());
        self.take(Vec::new(), true)?;
        if self.store.is_some() {
            conclude(&self.queue)
        } else {
            self.queue.end()
        }
        Ok(())
    }

    /// Makes one step of `arrivals` and whatever else the gate has decided.
    fn take(&mut self, arrivals: Vec<Arrival>, last: bool) -> Result<()> {
        let (due, idle) = (Instant::now(), arrivals.is_empty());
        let step = match self.store.clone() {
            None => {
                self.admit(arrivals, None)?;
                self.gate.step()
            }
            Some(store) => store.write(idle, |ledger| {
                self.admit(arrivals, Some(ledger))?;
                let step = self.gate.step();
                if !idle || last || step.tick || !step.documents.is_empty() {
                    ledger.record(&step, &self.gate.standing, last)?;
                    if let Some((retain, time)) = self.keeping.retain.zip(self.gate.time()) {
                        ledger.forget_before(time - retain)?;
                    }
                }
                Ok(step)
            })?,
        };
        let (open, documents) = (step.open, self.saved.1 + step.documents.len() as u64);
        self.queue.count(self.gate.intake);
        self.queue.push(step, due);
        self.saved.1 = documents;
        let wanted =
            |store: &Store| self.keeping.snapshot_every.map_or(store.wants_snapshot(), |every| documents >= every);
        if let Some(store) = self.store.as_ref().filter(|store| !last && open > self.saved.0 && wanted(store)) {
            store.expect_snapshot();
            self.queue.ask(open, Cue::Save);
            self.saved = (open, 0);
        }
        Ok(())
    }

    fn admit(&mut self, arrivals: Vec<Arrival>, ledger: Option<&Ledger>) -> Result<()> {
        let now = now();
        for Arrival { documents, position } in arrivals {
            self.gate.intake.arrived += documents.len() as u64;
            for document in documents {
                let novelty = match ledger {
                    Some(ledger) => ledger.see(&document)?,
                    None if self.recent.insert(document.identity()) => Novelty::New,
                    None => Novelty::Repeated,
                };
                match novelty {
                    Novelty::New => self.gate.admit(document, now),
                    Novelty::Repeated => self.gate.intake.repeated += 1,
                    Novelty::Expired => self.gate.intake.expired += 1,
                }
            }
            if let Some((ledger, (name, position))) = ledger.zip(position) {
                ledger.set_position(&name, &position)?;
            }
        }
        Ok(())
    }
}

/// The next arrival, if it comes soon, those that follow within `wait`, and the source's end if that follows them.
fn gather(news: &Receiver<News>, wait: Duration) -> (Vec<Arrival>, Option<Result<String>>) {
    let (mut arrivals, mut documents, mut first) = (Vec::new(), 0, None::<Instant>);
    while documents < MOST_IN_COMMIT {
        match news.recv_timeout(first.map_or(POLL, |first| wait.saturating_sub(first.elapsed()))) {
            Ok(News::Arrival(arrival)) => {
                documents += arrival.documents.len().max(1);
                arrivals.push(arrival);
                first.get_or_insert_with(Instant::now);
            }
            Ok(News::End(outcome)) => return (arrivals, Some(outcome)),
            Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => break,
        }
    }
    (arrivals, None)
}
