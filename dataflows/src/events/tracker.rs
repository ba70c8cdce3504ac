//! The window and the live events, with the few moves that every method makes on them.
//!
//! A period's documents are taken in an order that their content sets, so the result never depends on how
//! they arrived. An event is frozen, and leaves, when its last document leaves the window.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::centroid::similarity;
use super::index::Index;
use super::joining::Enlisted;
use super::window::{MOST_DOCUMENTS, Member, Moment, Position, Window};
use super::{Event, waves};
use crate::clock::Clock;
use crate::crew::{share, with_pad};
use crate::key::{Key, KeyMap, combine};
use crate::periodic::Period;
use crate::slab::Slab;
use crate::tuning::Tuning;
use crate::weights::Weighed;
use crate::weights::vector::{Probe, Vector};

/// Where a live event is kept. Slots are used again; ids are not.
pub type Slot = u32;

/// The state of the event stage.
#[derive(Serialize, Deserialize)]
pub struct Tracker {
    pub(super) tuning: Tuning,
    pub(super) now: Moment,
    pub(super) window: Window,
    pub(super) events: Slab<Event>,
    pub(super) by_terms: Index,
    /// Documents that are in no event, by their gists.
    pub(super) loose: Index,
    /// For the literal algorithm: each combination's event.
    pub(super) by_combination: KeyMap<Slot>,
    pub(super) touched: Vec<Slot>,
    merged: Vec<(Event, Key)>,
    #[serde(skip)]
    pub(super) enlisted: Vec<Enlisted>,
}

impl Tracker {
    /// A tracker with no documents or events.
    pub fn new(tuning: &Tuning) -> Self {
        Self {
            tuning: tuning.clone(),
            now: Moment::default(),
            window: Window::default(),
            events: Slab::new(),
            by_terms: Index::new(15),
            loose: Index::new(16),
            by_combination: KeyMap::default(),
            touched: Vec::new(),
            merged: Vec::new(),
            enlisted: Vec::new(),
        }
    }

    /// The event in `slot`.
    pub fn event(&self, slot: Slot) -> Option<&Event> {
        self.events.get(slot as usize)
    }

    /// The latest period.
    pub fn now(&self) -> Moment {
        self.now
    }

    /// The length of the latest period's [waves].
    pub fn wave(&self) -> usize {
        waves::length(self.now)
    }

    /// Puts a period's documents in the window.
    pub fn admit(&mut self, clock: Clock, period: Period, documents: Vec<Arc<Weighed>>) -> Range<Position> {
        let mut documents = share(documents, |_, it| (it.time, it.identity, it.original.is_none(), it));
        documents.sort_unstable_by_key(|&(time, identity, ..)| (time, identity));
        let originals = documents.iter().filter(|&&(.., original, _)| original).count();
        self.now.began = self.now.closed;
        self.now.closed.advance(clock, period, originals as u64);
        self.window.extend(documents.into_iter().map(|(_, identity, _, it)| (identity, it)).collect(), self.now)
    }

    /// A new event, named after the document that will be its first.
    pub(super) fn open(&mut self, first: Position) -> Slot {
        let founder = self.window.get_mut(first).expect("the document is in the window");
        founder.founded += 1;
        self.events.insert(Event::new(combine(founder.document.identity, founder.founded))) as Slot
    }

    /// Files the events in `slots` under their heaviest terms.
    pub(super) fn post(&mut self, mut slots: Vec<Slot>) {
        slots.retain(|&slot| self.events[slot as usize].literal.is_none());
        slots.sort_unstable();
        let events = self.events.each_mut(slots.iter().map(|&slot| slot as usize));
        let centroids = share(events, |_, event| {
            event.move_centroid().tidy();
            &event.centroid
        });
        for (&slot, centroid) in slots.iter().zip(centroids) {
            self.by_terms.post(slot, &centroid.sum, centroid.length);
        }
    }

    pub(super) fn touch(&mut self, slot: Slot) {
        if !std::mem::replace(&mut self.events[slot as usize].touched, true) {
            self.touched.push(slot);
        }
    }

    /// Makes one event of two, and returns its slot.
    pub(super) fn merge(&mut self, a: Slot, b: Slot) -> Slot {
        let senior = self.events[a as usize].seniority() < self.events[b as usize].seniority();
        let (kept, gone) = if senior { (a, b) } else { (b, a) };
        let gone = self.events.remove(gone as usize);
        for &position in &gone.members {
            if let Some(event) = self.window.event_mut(position) {
                *event = Some(kept);
            }
        }
        with_pad(|pad| self.events[kept as usize].absorb(&gone, &mut pad.scratch));
        self.merged.push((gone, self.events[kept as usize].id));
        self.post(vec![kept]);
        self.touch(kept);
        kept
    }

    /// How much a similarity is worth between things `days` stream days apart.
    fn nearness(&self, days: f64) -> f32 {
        1.0 / (1.0 + days.abs() as f32 / self.tuning.event_days)
    }

    /// The similarity to an event of the unit vector in `probe`, which is of this stream `day`.
    pub(super) fn fit(&self, probe: &Probe, slot: Slot, day: f64) -> f32 {
        let event = &self.events[slot as usize];
        let scale = event.centroid.scale(self.tuning.event_strictness);
        similarity(probe, &event.centroid.sum, scale, self.tuning.lone_term) * self.nearness(day - event.centre())
    }

    /// The similarity to a document of the vector in `probe`, which has this `scale` and stream `day`.
    pub(super) fn fit_loose(&self, probe: &Probe, position: Position, scale: f32, day: f64) -> f32 {
        let member = &self.window[position];
        similarity(probe, &member.document.gist, scale, self.tuning.lone_term)
            * self.nearness(day - member.moment.closed.days)
    }

    pub(super) fn head(&self, slot: Slot) -> &Vector {
        self.events[slot as usize].head(self.tuning.merge_terms as usize)
    }

    /// The similarity of two events, the head of the first being in `probe`.
    pub(super) fn likeness(&self, probe: &Probe, held: Slot, other: Slot) -> f32 {
        let pair = [held, other].map(|slot| &self.events[slot as usize]);
        let apart = 1.0 + (pair[0].centre() - pair[1].centre()).abs() as f32 / self.tuning.merge_days;
        let gain = if pair.iter().all(|event| event.evidence[0].is_long()) { self.tuning.long_merge } else { 1.0 };
        gain * similarity(probe, self.head(other), apart, self.tuning.lone_term)
    }

    /// The slots of the announced events that have changed since the last call.
    pub fn take_touched(&mut self) -> Vec<Slot> {
        let mut touched = std::mem::take(&mut self.touched);
        touched.retain(|&slot| {
            let event = self.events.get_mut(slot as usize);
            event.is_some_and(|event| std::mem::take(&mut event.touched) && event.detected.is_some())
        });
        touched
    }

    /// The events that have merged since the last call, each with the id of the one that took it in.
    pub fn take_merged(&mut self) -> Vec<(Event, Key)> {
        std::mem::take(&mut self.merged)
    }

    /// The positions of the oldest documents, which are due to leave the window, or of `all`.
    pub fn due(&self, all: bool) -> Range<Position> {
        let old = |member: &Member| self.now.closed.days - member.moment.closed.days > self.tuning.window_days.into();
        let crowded_out = self.window.end().saturating_sub(if all { 0 } else { MOST_DOCUMENTS as Position });
        self.window.first()..self.window.end_of_those(old).max(crowded_out)
    }

    /// The document at `position` if it is in no event, as part of a pass through the window.
    pub fn leftover(&self, position: Position) -> Option<&Member> {
        self.window.look_ahead(|places| Some(position + places as Position));
        self.window.event(position).is_none().then(|| &self.window[position])
    }

    /// Takes the oldest document out of the window, with its event.
    pub fn expire(&mut self) -> Option<(Member, Option<Slot>)> {
        self.window.look_ahead(|places| Some(self.window.first() + places as Position));
        self.window.pop()
    }

    /// Adds an expired document to an event's reach.
    pub fn count_in(&mut self, slot: Slot, member: &Member) {
        self.events[slot as usize].count(member, false);
    }

    /// Removes the event in `slot` if it has no document left in the window.
    pub fn freeze(&mut self, slot: Slot) -> Option<Event> {
        let event = self.events.get(slot as usize)?;
        (event.latest < self.window.first() && event.literal.is_none()).then(|| self.events.remove(slot as usize))
    }
}
