//! What the server knows: the present events, the latest changes and the counters.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use groundswell_dataflows::chronicle::Change;
use groundswell_dataflows::clock::DAY;
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::document::Time;
use groundswell_dataflows::key::{Key, KeyMap};
use groundswell_dataflows::settings::Settings;

use super::metrics::Metrics;
use crate::live::changes::Counters;
use crate::output::json::Numbered;
use crate::output::ranking::Ranking;
use crate::report::{EVENTS, Run};
use crate::view::Filter;

/// A client that is further behind than this must start again.
const REMEMBERED_CHANGES: usize = 10_000;
const REMEMBERED_PERIODS: usize = 5000;
const POISONED: &str = "a panic ends the process";

/// An entry in the log of changes.
#[derive(Clone)]
pub enum Notice {
    /// With the change's number in the output of `watch`.
    Changed(u64, Change, Arc<Record>),
    /// The event has left the view, or has made room for others.
    Gone(Key),
}

/// What a client has not yet heard.
pub struct News {
    pub notices: Vec<Notice>,
    /// The periods that have closed in all.
    pub periods: u64,
}

#[derive(Default)]
struct State {
    events: KeyMap<Arc<Record>>,
    log: VecDeque<Notice>,
    /// The notices that have ever been logged.
    position: u64,
    volume: VecDeque<(Time, u64)>,
    metrics: Metrics,
}

pub struct Board {
    state: Mutex<State>,
    news: Condvar,
    settings: Arc<Settings>,
    ranking: Ranking,
    began: Instant,
    /// Tells this run's positions from those of an earlier one.
    epoch: i64,
}

impl Board {
    pub fn new(settings: Arc<Settings>, ranking: Ranking, stored: Vec<Record>) -> Self {
        let mut state = State::default();
        state.events.extend(stored.into_iter().map(|record| (record.id, Arc::new(record))));
        state.make_room();
        let (began, epoch) = (Instant::now(), jiff::Timestamp::now().as_millisecond());
        Self { state: Mutex::new(state), news: Condvar::new(), settings, ranking, began, epoch }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(POISONED)
    }

    /// Takes in a period that has closed.
    pub fn post(&self, changes: &[Numbered], counters: &Counters, filter: &mut Filter) {
        let mut state = self.lock();
        for Numbered { sequence, change, record } in changes {
            if filter.admits(record) {
                let record = Arc::new(Record::clone(record));
                match change {
                    Change::Merged(_) => state.events.remove(&record.id),
                    _ => state.events.insert(record.id, record.clone()),
                };
                state.note(Notice::Changed(*sequence, *change, record));
            } else if state.events.remove(&record.id).is_some() {
                state.note(Notice::Gone(record.id));
            }
        }
        state.make_room();
        let (clock, arrived) = (self.settings.clock, counters.census.total() - state.metrics.census.total());
        if let Some(frontier) = counters.frontier.filter(|_| arrived > 0) {
            state.volume.push_back((clock.start_of(clock.period_of(frontier - 1)), arrived));
            if state.volume.len() > REMEMBERED_PERIODS {
                state.volume.pop_front();
            }
        }
        state.metrics.take(counters, self.began.elapsed());
        self.news.notify_all();
    }

    /// The events, best first, and the position of the log at that moment.
    pub fn events(&self) -> (Vec<Arc<Record>>, u64) {
        let state = self.lock();
        let (mut events, position) = (Vec::from_iter(state.events.values().cloned()), state.position);
        drop(state);
        events.sort_unstable_by(|a, b| self.ranking.order(a, b));
        (events, position)
    }

    pub fn run(&self) -> Run {
        let state = self.lock();
        let (Metrics { mut census, intake, .. }, events) = (state.metrics, state.events.len());
        let volume = state.volume.iter().copied().collect();
        drop(state);
        census.repeated += intake.repeated;
        let fates = [(intake.late, "late"), (intake.misdated, "misdated"), (intake.expired, "older than --retain")];
        let mut run = Run::new(&self.settings, &census, &fates, volume, self.began);
        (run.live, run.ranking, run.events) = (true, self.ranking, events);
        run
    }

    /// In the text format of Prometheus.
    pub fn metrics(&self) -> String {
        let metrics = self.lock().metrics;
        metrics.text(self.began.elapsed())
    }

    /// A position as clients see it.
    pub fn token(&self, position: u64) -> String {
        format!("{}-{position}", self.epoch)
    }

    /// The position that `token` names in this run. Without a token, the present one.
    pub fn position(&self, token: Option<&str>) -> Option<u64> {
        let Some(token) = token else { return Some(self.lock().position) };
        token.strip_prefix(&format!("{}-", self.epoch))?.parse().ok()
    }

    /// What follows `position`, once more than `periods` have closed or `patience` has run out. `None` if the log
    /// does not reach there.
    pub fn after(&self, position: u64, periods: u64, patience: Duration) -> Option<News> {
        let quiet = |state: &mut State| state.position == position && state.metrics.periods == periods;
        let (state, _) = self.news.wait_timeout_while(self.lock(), patience, quiet).expect(POISONED);
        let unheard = usize::try_from(state.position.checked_sub(position)?).ok()?;
        let notices = state.log.range(state.log.len().checked_sub(unheard)?..).cloned().collect();
        Some(News { notices, periods: state.metrics.periods })
    }
}

impl State {
    fn note(&mut self, notice: Notice) {
        if self.log.len() == REMEMBERED_CHANGES {
            self.log.pop_front();
        }
        self.log.push_back(notice);
        self.position += 1;
    }

    /// Lets the small and old events go, many at a time.
    fn make_room(&mut self) {
        if self.events.len() > EVENTS + EVENTS / 10 {
            let newest = self.events.values().map(|event| event.end).max().unwrap_or_default();
            let worth = |event: &Record| event.score / (1.0 + (newest - event.end) as f64 / DAY as f64);
            let mut events: Vec<_> = self.events.values().map(|event| (worth(event), event.id)).collect();
            events.select_nth_unstable_by(EVENTS, |a, b| b.0.total_cmp(&a.0));
            for &(_, id) in &events[EVENTS..] {
                self.events.remove(&id);
                self.note(Notice::Gone(id));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_board_stays_small_and_tells_a_client_that_has_fallen_behind() {
        let board = Board::new(Arc::new(Settings::new(DAY)), Ranking::Score, Vec::new());
        let change = |number: u64| {
            let id = groundswell_dataflows::key::combine(number, 1);
            let record = Box::new(Record { id, score: number as f64, ..Record::default() });
            Numbered { sequence: number, change: Change::New, record }
        };
        board.post(&Vec::from_iter((1..=12_000).map(change)), &Counters::default(), &mut Filter::default());
        let (events, position) = board.events();
        assert_eq!((events.len(), events[EVENTS - 1].score), (EVENTS, 7001.0));
        let unheard = |position| board.after(position, 0, Duration::ZERO).map(|news| news.notices.len());
        assert_eq!([unheard(0), unheard(position - 3), unheard(position + 1)], [None, Some(3), None]);
    }
}
