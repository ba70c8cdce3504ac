//! The window and the live events, with the few moves that every method makes on them.
//!
//! A period's documents are taken in order of time and identity, so the result never depends on how
//! they arrived. An event is frozen, and leaves, when its last document leaves the window.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Event;
use super::centroid::similarity;
use super::index::{Index, most_similar};
use super::window::{MOST_DOCUMENTS, Member, Moment, Position, Window};
use crate::clock::Clock;
use crate::key::{Key, KeyMap, combine};
use crate::periodic::Period;
use crate::slab::Slab;
use crate::tuning::Tuning;
use crate::weights::Weighed;
use crate::weights::vector::{Probe, Vector};

/// Where a live event is kept. Slots are used again; ids are not.
pub type Slot = u32;

/// In a stream of more documents a day than this, chance alone brings two alike, so an event needs
/// one more report for every doubling.
const SPARSE_DAILY_DOCUMENTS: f64 = 6000.0;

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
    touched: Vec<Slot>,
    merged: Vec<(Event, Key)>,
    #[serde(skip)]
    pub(super) probe: Probe,
    #[serde(skip)]
    pub(super) scratch: Probe,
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
            probe: Probe::default(),
            scratch: Probe::default(),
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

    /// Puts a period's documents in the window.
    pub fn admit(&mut self, clock: Clock, period: Period, mut documents: Vec<Arc<Weighed>>) -> Range<Position> {
        let (first, mut originals) = (self.window.end(), 0);
        documents.sort_by_cached_key(|document| {
            originals += u64::from(document.original.is_none());
            (document.time, document.identity)
        });
        self.now.began = self.now.closed;
        self.now.closed.advance(clock, period, originals);
        documents.into_iter().for_each(|document| _ = self.window.push(document, self.now));
        first..self.window.end()
    }

    /// A new event, named after the document that will be its first.
    pub(super) fn open(&mut self, first: Position) -> Slot {
        let founder = self.window.get_mut(first).expect("the document is in the window");
        founder.founded += 1;
        self.events.insert(Event::new(combine(founder.document.identity, founder.founded))) as Slot
    }

    /// Puts a document in an event, by its gist or by a `passage` of it.
    pub(super) fn join(&mut self, position: Position, slot: Slot, passage: Option<&Vector>) {
        self.window.event_mut(position).expect("the document is in the window").get_or_insert(slot);
        let member = self.window.get_mut(position).expect("so is the rest of it");
        let event = &mut self.events[slot as usize];
        let (mass, copies) = (event.centroid.mass, std::mem::take(&mut member.copies));
        event.take(position, member, passage.unwrap_or(&member.document.gist), &mut self.scratch);
        // A young centroid moves with each document, and the rest of the period must find it.
        if event.centroid.mass > mass && event.documents > 1 && (event.centroid.mass as u32).is_power_of_two() {
            self.post(slot);
        }
        self.touch(slot);
        copies.into_iter().for_each(|copy| self.join(copy, slot, None));
    }

    pub(super) fn post(&mut self, slot: Slot) {
        let event = &mut self.events[slot as usize];
        if event.literal.is_none() {
            event.centroid.tidy();
            self.by_terms.post(slot, &event.centroid.sum, event.centroid.length);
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
        self.events[kept as usize].absorb(&gone, &mut self.scratch);
        self.merged.push((gone, self.events[kept as usize].id));
        self.post(kept);
        self.touch(kept);
        kept
    }

    /// How much a similarity is worth between things `days` stream days apart.
    pub(super) fn nearness(&self, days: f64) -> f32 {
        1.0 / (1.0 + days.abs() as f32 / self.tuning.event_days)
    }

    /// The similarity to an event of the vector in the probe, which has this `scale` and stream day.
    pub(super) fn fit(&self, slot: Slot, scale: f32, day: f64) -> f32 {
        let event = &self.events[slot as usize];
        let scale = scale * event.centroid.scale(self.tuning.event_strictness);
        similarity(&self.probe, &event.centroid.sum, scale, self.tuning.lone_term) * self.nearness(day - event.centre())
    }

    /// Merges the events that have grown alike, and announces those that now have enough sources. With
    /// `recruit`, an event that has grown also takes in the loose documents that now fit it.
    pub fn settle(&mut self, recruit: bool) {
        let mut next = 0;
        while let Some(&slot) = self.touched.get(next) {
            next += 1;
            let Some(event) = self.events.get_mut(slot as usize) else { continue };
            if event.literal.is_none() && event.centroid.mass >= 3.0 && event.centroid.mass >= 1.2 * event.examined {
                event.examined = event.centroid.mass;
                self.post(slot);
                if recruit {
                    self.recruit(slot);
                }
                let mut slot = slot;
                while let Some(twin) = self.twin_of(slot) {
                    slot = self.merge(slot, twin);
                }
                self.shed_strays(slot);
            }
        }
        let daily = self.now.closed.documents as f64 / self.now.closed.days.max(f64::MIN_POSITIVE);
        let least = if daily > SPARSE_DAILY_DOCUMENTS { 2.0 + libm::log2(daily / SPARSE_DAILY_DOCUMENTS) } else { 0.0 };
        for &slot in &self.touched {
            if let Some(event) = self.events.get_mut(slot as usize) {
                if event.literal.is_some() || event.echoed && event.observed >= least as u32 {
                    event.detected.get_or_insert(self.now.closed.period);
                }
                if event.members.len() > MOST_DOCUMENTS {
                    event.members.retain(|position| *position >= self.window.first());
                }
            }
        }
    }

    /// The tails of two centroids are their documents' asides, which differ even if the event is the same.
    fn head(&self, slot: Slot) -> Vector {
        Vector::unit(&mut self.events[slot as usize].centroid.sum.0.clone(), self.tuning.merge_terms as usize)
    }

    pub(super) fn hold_head(&mut self, slot: Slot) {
        self.probe.hold(&self.head(slot));
    }

    /// The similarity of two events, the head of the first being in the probe.
    pub(super) fn likeness(&self, held: Slot, other: Slot) -> f32 {
        let pair = [held, other].map(|slot| &self.events[slot as usize]);
        let apart = 1.0 + (pair[0].centre() - pair[1].centre()).abs() as f32 / self.tuning.merge_days;
        let gain = if pair.iter().all(|event| event.evidence[0].is_long()) { self.tuning.long_merge } else { 1.0 };
        gain * similarity(&self.probe, &self.head(other), apart, self.tuning.lone_term)
    }

    /// The event that the one in `slot` has come to restate. Notes how close the nearest larger one is.
    fn twin_of(&mut self, slot: Slot) -> Option<Slot> {
        self.hold_head(slot);
        let event = &self.events[slot as usize];
        let wanted = |other: Slot| other != slot && self.events.contains(other as usize);
        let least = self.tuning.merge * event.centroid.length;
        let candidates = self.by_terms.candidates(&event.centroid.sum, least, &mut self.scratch, wanted);
        let alike: Vec<_> = candidates.map(|other| (other, self.likeness(slot, other))).collect();
        let larger = alike.iter().filter(|&&(at, _)| self.events[at as usize].observed > event.observed);
        self.events[slot as usize].restates = larger.map(|&(_, similarity)| similarity).fold(0.0, f32::max);
        most_similar(alike.into_iter(), self.tuning.merge)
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

    /// Takes the oldest document out of the window, with its event, if it is due to leave or if `all` are.
    pub fn expire(&mut self, all: bool) -> Option<(Member, Option<Slot>)> {
        let first = self.window.first();
        self.window.look_ahead(first);
        let age = self.now.closed.days - self.window.get(first)?.moment.closed.days;
        let due = all || age > f64::from(self.tuning.window_days) || self.window.end() - first > MOST_DOCUMENTS as u64;
        due.then(|| self.window.pop()).flatten()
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
