//! One period's turn in the event stage: events, then stories, then what is to be said of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Change, Placed, Report, Wanted};
use crate::bursts::Burst;
use crate::clock::DAY;
use crate::crew::share;
use crate::describe::quiet_from;
use crate::document::Time;
use crate::events::{Event, Slot, Tracker};
use crate::key::{Key, KeySet};
use crate::keygraph::Community;
use crate::periodic::{END, Period};
use crate::settings::{Method, Settings};
use crate::sift::Census;
use crate::stories::Stories;
use crate::weights::Weighed;

/// A pruned combination that is detected again within this time is the same event.
const LITERAL_MEMORY: Time = 31 * DAY;

/// What a period brings besides its documents.
#[derive(Clone, Serialize, Deserialize)]
pub enum Finding {
    Burst(Burst),
    Community(Community),
    Census(Census),
}

/// A change whose record is yet to be written.
#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    pub change: Change,
    pub event: Event,
    pub story: Key,
}

/// The surroundings of one period's work, and what that leaves.
pub struct Desk<'a> {
    settings: &'a Settings,
    wanted: Wanted,
    /// Events whose records may have changed.
    changed: Vec<Slot>,
    pub reports: Vec<Report>,
    pub drafts: Vec<Draft>,
    pub closed: Option<Census>,
    /// The documents that are no longer needed, by the worker that is to free them.
    pub spent: Vec<Vec<Arc<Weighed>>>,
}

impl<'a> Desk<'a> {
    pub fn new(settings: &'a Settings, wanted: Wanted, workers: usize) -> Self {
        let (changed, reports, drafts, closed) = Default::default();
        Self { settings, wanted, changed, reports, drafts, closed, spent: vec![Vec::new(); workers] }
    }

    fn release(&mut self, document: Arc<Weighed>) {
        let home = (document.home as usize).min(self.spent.len() - 1);
        self.spent[home].push(document);
    }

    /// An event's first change is always `New`, even if it has ended by then.
    fn draft(&mut self, told: &mut KeySet, event: Event, story: Key, ended: bool) {
        let new = self.wanted.changes && told.insert(event.id);
        if new && ended {
            self.drafts.push(Draft { change: Change::New, event: event.outline(), story });
        }
        let change = match (ended, new) {
            (true, _) => Change::Ended,
            (false, true) => Change::New,
            (false, false) => Change::Updated,
        };
        self.drafts.push(Draft { change, event, story });
    }
}

/// The state of the stage.
#[derive(Serialize, Deserialize)]
pub struct Chronicler {
    tracker: Tracker,
    stories: Stories,
    /// The live events that have been reported as new.
    told: KeySet,
    /// When each active event will have ended, unless it grows.
    deadlines: BTreeSet<(Time, Key, Slot)>,
    /// The period at which the keyword graph's communities were last taken in.
    examined: Period,
}

impl Chronicler {
    pub fn new(settings: &Settings) -> Self {
        let (tracker, stories) = (Tracker::new(&settings.tuning), Stories::new(&settings.tuning));
        Self { tracker, stories, told: KeySet::default(), deadlines: BTreeSet::new(), examined: 0 }
    }

    /// Whether the latest period was dense enough for waves.
    pub fn has_waves(&self) -> bool {
        self.tracker.wave() > 1
    }

    pub fn close(&mut self, period: Period, documents: Vec<Arc<Weighed>>, findings: Vec<Finding>, desk: &mut Desk) {
        let (mut bursts, mut communities) = (Vec::new(), Vec::new());
        for finding in findings {
            match finding {
                Finding::Burst(burst) => bursts.push(burst),
                Finding::Community(community) => communities.push(community),
                Finding::Census(counted) => *desk.closed.get_or_insert_default() += counted,
            }
        }
        bursts.sort_unstable_by_key(|burst| burst.combination);
        communities.sort_unstable_by(|a, b| a.keywords.cmp(&b.keywords));
        if !documents.is_empty() || period == END {
            self.find_events(period, documents, &bursts, &communities, desk.settings);
            self.link_stories(desk);
            let left = self.expire(period, desk);
            self.freeze(period, left, desk);
        }
        self.tell(period, desk);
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
                tracker.follow(arrived.clone());
                tracker.settle(true);
                tracker.gather_bursts(bursts);
                tracker.gather_communities(communities);
                tracker.gather_rising(arrived.clone());
            }
            Method::Burst if settings.thresholds.is_some() => {
                bursts.iter().for_each(|burst| tracker.record_literally(burst))
            }
            Method::Burst => tracker.gather_bursts(bursts),
            Method::KeyGraph => {
                let since = previous.min(period).saturating_sub(settings.graph().window - 1);
                tracker.assign_to_key_documents(communities, since);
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
            let story = self.stories.story_of(&event);
            self.stories.withdraw(event.id);
            if self.told.remove(&event.id) || desk.wanted.documents && event.detected.is_some() {
                desk.drafts.push(Draft { change: Change::Merged(into), event, story });
            }
        }
        let now = self.tracker.now().closed;
        let touched = self.tracker.take_touched();
        desk.changed.extend(&touched);
        for wave in touched.chunks(self.tracker.wave()) {
            let events = wave.iter().filter_map(|&slot| Some((slot, self.tracker.event(slot)?)));
            // One happening is many literal events, which would make any two look like a story.
            let events: Vec<_> = events.filter(|(_, event)| event.literal.is_none()).collect();
            self.stories.place(&events, now.period, &mut desk.changed);
        }
        self.stories.sweep(now.days);
    }

    /// Lets old documents go, each to its event or its story's. Returns the events that they were in.
    fn expire(&mut self, period: Period, desk: &mut Desk) -> Vec<Slot> {
        let (mut left, due) = (Vec::new(), Vec::from_iter(self.tracker.due(period == END)));
        for wave in due.chunks(self.tracker.wave()) {
            let homes = share(wave, |pad, &position| {
                let leftover = self.tracker.leftover(position).filter(|_| desk.settings.method == Method::Auto)?;
                self.stories.home_for(leftover, &self.tracker, pad)
            });
            left.extend(homes.into_iter().filter_map(|home| self.let_go(home, desk)));
        }
        left
    }

    /// Takes the oldest document out, adding it to the event that is its `home`. Returns the one that it was in.
    fn let_go(&mut self, home: Option<Slot>, desk: &mut Desk) -> Option<Slot> {
        let (member, slot) = self.tracker.expire()?;
        if let Some(home) = home {
            self.tracker.count_in(home, &member);
            desk.changed.push(home);
        }
        let group = || slot.or(home).and_then(|slot| self.tracker.event(slot)).map(|event| event.id);
        if let Some(event) = desk.wanted.assignments.then(group).flatten() {
            desk.reports.push(Report::Assigned { document: member.document.read.document.id.clone(), event });
        }
        if desk.wanted.documents {
            desk.reports.push(Report::Placed(Placed { document: member.document.clone(), group: group() }));
        }
        desk.release(member.document);
        slot
    }

    /// Ends those of the events that documents have just `left` which have none in the window any more.
    fn freeze(&mut self, period: Period, left: Vec<Slot>, desk: &mut Desk) {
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
        for (slot, event) in frozen {
            if event.detected.is_none() {
                event.evidence.into_iter().for_each(|document| desk.release(document));
                continue;
            }
            let (id, story) = (event.id, self.stories.story_of(&event));
            self.stories.freeze(id);
            if desk.wanted.documents {
                desk.reports.push(Report::Members { event: id, documents: event.members().into() });
            }
            let active = self.deadlines.remove(&(quiet_from(&event, clock).unwrap_or(Time::MAX), id, slot));
            if active || !self.told.contains(&id) || desk.changed.binary_search(&slot).is_ok() {
                desk.draft(&mut self.told, event, story, true);
            }
            self.told.remove(&id);
        }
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
        let outlines = share(changed, |_, slot| {
            let event = self.tracker.event(slot).filter(|event| event.detected.is_some())?;
            Some((slot, event.outline(), self.stories.story_of(event), quiet_from(event, clock).unwrap_or(Time::MAX)))
        });
        for (slot, event, story, deadline) in outlines.into_iter().flatten() {
            self.deadlines.remove(&(Time::MAX, event.id, slot));
            if deadline > now {
                self.deadlines.insert((deadline, event.id, slot));
            }
            desk.draft(&mut self.told, event, story, deadline <= now);
        }
    }
}
