//! The last stage: events, their stories and their records, period by period on the first worker.
//!
//! It is sequential because every document may change the centroid that the next is compared with.
//! All work that needs no other document has been done before it, on every worker.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Concat, Exchange};

use crate::bursts::Burst;
use crate::checkpoint::Keeper;
use crate::clock::DAY;
use crate::describe::{Record, describe, quiet_from};
use crate::document::Time;
use crate::events::{Event, Slot, Tracker};
use crate::key::{Key, KeySet};
use crate::keygraph::Community;
use crate::lull::Lull;
use crate::periodic::{END, PerPeriod, Period};
use crate::settings::{Method, Settings};
use crate::sift::Census;
use crate::stories::Stories;
use crate::weights::Weighed;
use crate::weights::vector::Probe;

/// A pruned combination that is detected again within this time is the same event.
const LITERAL_MEMORY: Time = 31 * DAY;
/// The fewest events to describe that are worth a thread.
const EVENTS_A_THREAD: usize = 32;

/// What a run is to report.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted {
    /// Every change to an event, rather than only its last state.
    pub changes: bool,
    /// Each document's event.
    pub assignments: bool,
    /// Each document itself, each event's members, and the last record of each event that is merged.
    pub documents: bool,
}

/// A document that has left the window. They leave in order of time, and are numbered so from 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placed {
    /// The document, with its analysis and weights.
    pub document: Arc<Weighed>,
    /// It may yet merge, or never be announced.
    pub group: Option<Key>,
}

impl PartialEq for Placed {
    fn eq(&self, other: &Self) -> bool {
        (self.document.identity, self.group) == (other.document.identity, other.group)
    }
}

/// What has happened to an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// It is reported for the first time.
    New,
    /// It has changed since it was last reported.
    Updated,
    /// It is now part of the event with this id.
    Merged(Key),
    /// It is no longer active.
    Ended,
}

/// What the graph puts out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    /// An event as it now stands.
    Event(Change, Box<Record>),
    /// A document, by its id, belongs to a group. The group may yet merge, or never be announced.
    Assigned {
        /// The document's id.
        document: CompactString,
        /// The group's id.
        event: Key,
    },
    /// The documents assigned to one group now belong to another.
    Reassigned {
        /// The group that is no more.
        from: Key,
        /// The group that took it in.
        to: Key,
    },
    /// A document that passed the filters.
    Placed(Placed),
    /// The numbers of an event's documents, also of those that are placed in another.
    Members {
        /// The event's id.
        event: Key,
        /// Numbered as [`Placed`] says.
        documents: Vec<u64>,
    },
    /// A period has closed. It follows that period's other reports.
    Closed(Census),
}

/// What a period brings besides its documents.
#[derive(Clone, Serialize, Deserialize)]
enum Finding {
    Burst(Burst),
    Community(Community),
    Census(Census),
}

/// The last stage.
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
    ) -> StreamVec<'scope, Period, Report>;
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
    ) -> StreamVec<'scope, Period, Report> {
        let (chronicler, halted) = (keeper.on_first("events", || Chronicler::new(settings)), keeper.halted());
        let findings = bursts.map(Finding::Burst).concat(communities.map(Finding::Community)).exchange(|_| 0);
        let (settings, lull) = (settings.clone(), keeper.lull());
        self.exchange(|_| 0).per_period_with(
            findings.concat(census.map(Finding::Census)),
            "events",
            move |period, documents, findings| {
                let Some(chronicler) = chronicler.as_ref().filter(|_| !halted.get()) else { return Vec::new() };
                let mut desk =
                    Desk { settings: &settings, lull: &lull, wanted, reports: Vec::new(), changed: Vec::new() };
                chronicler.borrow_mut().close(period, documents, findings, &mut desk);
                desk.reports
            },
        )
    }
}

/// The surroundings of one period's work.
struct Desk<'a> {
    settings: &'a Settings,
    lull: &'a Lull,
    wanted: Wanted,
    reports: Vec<Report>,
    /// Events whose records may have changed.
    changed: Vec<Slot>,
}

#[derive(Serialize, Deserialize)]
struct Chronicler {
    tracker: Tracker,
    stories: Stories,
    /// The live events that have been reported as new.
    told: KeySet,
    /// When each active event will have ended, unless it grows.
    deadlines: BTreeSet<(Time, Key, Slot)>,
    /// The period at which the keyword graph's communities were last taken in.
    examined: Period,
    #[serde(skip)]
    probe: Probe,
}

impl Chronicler {
    fn new(settings: &Settings) -> Self {
        let (tracker, stories) = (Tracker::new(&settings.tuning), Stories::new(&settings.tuning));
        Self {
            tracker,
            stories,
            told: KeySet::default(),
            deadlines: BTreeSet::new(),
            examined: 0,
            probe: Probe::default(),
        }
    }

    fn close(&mut self, period: Period, documents: Vec<Arc<Weighed>>, findings: Vec<Finding>, desk: &mut Desk) {
        let (mut bursts, mut communities, mut census) = (Vec::new(), Vec::new(), None::<Census>);
        for finding in findings {
            match finding {
                Finding::Burst(burst) => bursts.push(burst),
                Finding::Community(community) => communities.push(community),
                Finding::Census(counted) => *census.get_or_insert_default() += counted,
            }
        }
        bursts.sort_unstable_by_key(|burst| burst.combination);
        communities.sort_unstable_by(|a, b| a.keywords.cmp(&b.keywords));
        if !documents.is_empty() || period == END {
            self.find_events(period, documents, &bursts, &communities, desk.settings);
            self.link_stories(desk);
            self.expire(period, desk);
        }
        self.tell(period, desk);
        desk.reports.extend(census.map(Report::Closed));
    }

    fn find_events(
        &mut self,
        period: Period,
        documents: Vec<Arc<Weighed>>,
        bursts: &[Burst],
        communities: &[Community],
        settings: &Settings,
    ) {
        let (tracker, previous) = (&mut self.tracker, self.examined);
        let arrived = if period == END { 0..0 } else { tracker.admit(settings.clock, period, documents) };
        match settings.method {
            Method::Auto => {
                arrived.clone().for_each(|position| tracker.follow(position));
                tracker.settle(true);
                tracker.gather_bursts(bursts);
                communities.iter().for_each(|community| tracker.gather_community(community));
                tracker.gather_rising(arrived.clone());
            }
            Method::Burst if settings.thresholds.is_some() => {
                bursts.iter().for_each(|burst| tracker.record_literally(burst))
            }
            Method::Burst => tracker.gather_bursts(bursts),
            Method::KeyGraph => {
                let since = previous.min(period).saturating_sub(settings.graph().window - 1);
                communities.iter().for_each(|community| tracker.assign_to_key_document(community, since));
            }
        }
        if settings.method != Method::Auto {
            tracker.follow_originals(arrived);
        }
        tracker.settle(settings.method == Method::Auto);
        self.examined = tracker.now().closed.period;
    }

    fn link_stories(&mut self, desk: &mut Desk) {
        for (event, into) in self.tracker.take_merged() {
            if desk.wanted.assignments || desk.wanted.documents {
                desk.reports.push(Report::Reassigned { from: event.id, to: into });
            }
            if self.told.remove(&event.id) || desk.wanted.documents && event.detected.is_some() {
                let record = describe(&event, self.stories.story_of(&event), desk.settings, &mut self.probe);
                desk.reports.push(Report::Event(Change::Merged(into), Box::new(record)));
            }
            self.stories.withdraw(event.id);
        }
        let now = self.tracker.now().closed;
        for slot in self.tracker.take_touched() {
            desk.changed.push(slot);
            // One happening is many literal events, which would make any two look like a story.
            if let Some(event) = self.tracker.event(slot).filter(|event| event.literal.is_none()) {
                self.stories.place(slot, event, now.period, &mut desk.changed);
            }
        }
        self.stories.sweep(now.days);
    }

    /// Lets old documents go, each to its event or its story's, and freezes the events that this empties.
    fn expire(&mut self, period: Period, desk: &mut Desk) {
        let (mut left, mut expired) = (Vec::new(), Vec::new());
        while let Some(member) = self.tracker.expire(period == END) {
            let home = member.event.or_else(|| {
                let home =
                    (desk.settings.method == Method::Auto).then(|| self.stories.home_for(&member, &self.tracker))??;
                self.tracker.count_in(home, &member);
                desk.changed.push(home);
                Some(home)
            });
            left.extend(member.event);
            if let Some(event) = home.filter(|_| desk.wanted.assignments).and_then(|slot| self.tracker.event(slot)) {
                desk.reports
                    .push(Report::Assigned { document: member.document.read.document.id.clone(), event: event.id });
            }
            if desk.wanted.documents {
                let group = home.and_then(|slot| self.tracker.event(slot)).map(|event| event.id);
                desk.reports.push(Report::Placed(Placed { document: member.document.clone(), group }));
            }
            expired.push(member.document);
        }
        let mut frozen: Vec<_> = left.into_iter().filter_map(|slot| Some((slot, self.tracker.freeze(slot)?))).collect();
        let (clock, day) = (desk.settings.clock, desk.settings.clock.periods_in(DAY));
        if desk.settings.thresholds.is_some()
            && (period == END || period / day != self.tracker.now().began.period / day)
        {
            frozen.extend(
                self.tracker.freeze_literal((period != END).then(|| period - clock.periods_in(LITERAL_MEMORY))),
            );
        }
        desk.changed.sort_unstable();
        desk.changed.dedup();
        let mut last_words = Vec::new();
        for (slot, event) in frozen.iter().filter(|(_, event)| event.detected.is_some()) {
            let active = self.deadlines.remove(&(quiet_from(event, clock).unwrap_or(Time::MAX), event.id, *slot));
            if active || !self.told.contains(&event.id) || desk.changed.binary_search(slot).is_ok() {
                last_words.push((event, self.stories.story_of(event)));
            }
            if desk.wanted.documents {
                desk.reports.push(Report::Members { event: event.id, documents: event.members().into() });
            }
            self.stories.freeze(event.id);
        }
        // In the middle of an archive, every core has documents to read.
        let cores_are_free = desk.wanted.changes || period == END;
        for record in describe_all(&last_words, desk.settings, &mut self.probe, cores_are_free) {
            report(&mut self.told, record, true, desk);
        }
        frozen.iter().for_each(|(_, event)| _ = self.told.remove(&event.id));
        desk.lull.drop_later((expired, frozen));
    }

    /// Reports the live events that have changed or gone quiet.
    fn tell(&mut self, period: Period, desk: &mut Desk) {
        if !desk.wanted.changes || period == END {
            return;
        }
        let (clock, mut changed) = (desk.settings.clock, std::mem::take(&mut desk.changed));
        let now = clock.start_of(period + 1);
        while let Some(&(deadline, id, slot)) = self.deadlines.first().filter(|(deadline, ..)| *deadline <= now) {
            self.deadlines.pop_first();
            let current = |event: &&Event| event.id == id && quiet_from(event, clock) == Some(deadline);
            changed.extend(self.tracker.event(slot).filter(current).map(|_| slot));
        }
        changed.sort_unstable();
        changed.dedup();
        let (mut events, mut ended) = (Vec::new(), Vec::new());
        for slot in changed {
            let Some(event) = self.tracker.event(slot).filter(|event| event.detected.is_some()) else { continue };
            let deadline = quiet_from(event, clock).unwrap_or(Time::MAX);
            self.deadlines.remove(&(Time::MAX, event.id, slot));
            if deadline > now {
                self.deadlines.insert((deadline, event.id, slot));
            }
            events.push((event, self.stories.story_of(event)));
            ended.push(deadline <= now);
        }
        for (record, ended) in describe_all(&events, desk.settings, &mut self.probe, true).into_iter().zip(ended) {
            report(&mut self.told, record, ended, desk);
        }
    }
}

/// The records of `events`, each in its story, on several threads if `cores_are_free` and there are many.
fn describe_all(events: &[(&Event, Key)], settings: &Settings, probe: &mut Probe, cores_are_free: bool) -> Vec<Record> {
    let (records, next) = (vec![OnceLock::new(); events.len()], AtomicUsize::new(0));
    let work = |probe: &mut Probe| {
        for at in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&at| at < events.len()) {
            records[at].get_or_init(|| describe(events[at].0, events[at].1, settings, probe));
        }
    };
    // Not rayon's threads, which may all be training topic models.
    let threads = if cores_are_free { rayon::current_num_threads().min(events.len() / EVENTS_A_THREAD) } else { 1 };
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| _ = scope.spawn(|| work(&mut Probe::default())));
        work(probe);
    });
    records.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// An event's first change is always `New`, even if it has ended by then.
fn report(told: &mut KeySet, record: Record, ended: bool, desk: &mut Desk) {
    let new = desk.wanted.changes && told.insert(record.id);
    if new && ended {
        desk.reports.push(Report::Event(Change::New, Box::new(record.clone())));
    }
    let change = if ended {
        Change::Ended
    } else if new {
        Change::New
    } else {
        Change::Updated
    };
    desk.reports.push(Report::Event(change, Box::new(record)));
}
