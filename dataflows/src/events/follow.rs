//! Keyword groups: a document joins the live event that it fits, or seeds one with a loose document
//! that shares at least a pair of telling terms with it.

use std::ops::Range;

use super::centroid::similarity;
use super::index::most_similar;
use super::window::{Position, Window};
use super::{Slot, Tracker};
use crate::prefetch::{prefetch, prefetch_all};

impl Tracker {
    /// Puts a copy with its original. Returns whether that was possible.
    fn follow_original(&mut self, position: Position, seed: bool) -> bool {
        let Some(original) = self.window[position].document.original.and_then(|identity| self.window.find(identity))
        else {
            return false;
        };
        match self.window.event(original) {
            _ if self.window.event(position).is_some() => {}
            Some(slot) => self.join(position, slot, None),
            None if seed => self.seed(original, position),
            None => return false,
        }
        true
    }

    /// Puts the copies that have just `arrived` with their originals, and those that came before their
    /// originals were in an event.
    pub fn follow_originals(&mut self, arrived: Range<Position>) {
        for position in arrived {
            let original = self.window[position].document.original.and_then(|identity| self.window.find(identity));
            if let Some(original) = original.filter(|_| !self.follow_original(position, false)) {
                self.window.get_mut(original).expect("it was just found").copies.push(position);
            }
        }
    }

    /// Offers a new document to the live events, then to the loose documents.
    pub fn follow(&mut self, position: Position) {
        if let Some(next) = self.window.look_ahead(position) {
            self.by_terms.prepare(next);
            self.loose.prepare(next);
        }
        if self.follow_original(position, true) {
            return;
        }
        let (document, today) = (&self.window[position].document, self.now.closed.days);
        self.probe.hold(&document.gist);
        let events = self.by_terms.candidates(&document.gist, self.tuning.join, &mut self.scratch, |slot| {
            self.events.contains(slot as usize)
        });
        events.as_slice().iter().for_each(|&slot| prefetch_all(&self.events[slot as usize].centroid.sum.0));
        // Few candidates are close enough, so only those are loaded any further.
        let close = events.map(|slot| (slot, self.fit(slot, 1.0, today))).filter(|&(_, fit)| fit >= self.tuning.join);
        let open = close.filter(|&(slot, _)| !self.events[slot as usize].differs_in_theme(document));
        if let Some(slot) = most_similar(open, self.tuning.join) {
            return self.join(position, slot, None);
        }
        let window = &self.window;
        let ids = self.loose.candidates(&document.gist, self.tuning.seed, &mut self.scratch, |id| window.is_loose(id));
        let partners = || ids.as_slice().iter().map(|&id| window.position_of(id));
        partners().for_each(|at| prefetch(&window[at].document.gist));
        partners().for_each(|at| prefetch_all(&window[at].document.gist.0));
        let close =
            partners().map(|at| (at, self.fit_loose(at, 1.0, today))).filter(|&(_, fit)| fit >= self.tuning.seed);
        let independent = close.filter(|&(at, _)| {
            window[at].document.source != document.source && !window[at].document.differs_in_theme(document)
        });
        match most_similar(independent, self.tuning.seed) {
            Some(partner) => self.seed(partner, position),
            None => self.loose.post(Window::id_of(position), &document.gist, 1.0),
        }
    }

    fn seed(&mut self, first: Position, second: Position) {
        let slot = self.open(first);
        self.join(first, slot, None);
        self.join(second, slot, None);
        if self.events[slot as usize].centroid.mass < 2.0 {
            self.post(slot);
        }
    }

    fn fit_loose(&self, position: Position, scale: f32, day: f64) -> f32 {
        let member = &self.window[position];
        similarity(&self.probe, &member.document.gist, scale, self.tuning.lone_term)
            * self.nearness(day - member.moment.closed.days)
    }

    /// Takes into an event the loose documents that came before it was recognisable.
    pub(super) fn recruit(&mut self, slot: Slot) {
        loop {
            let (event, window) = (&self.events[slot as usize], &self.window);
            self.probe.hold(&event.centroid.sum);
            let (scale, day) = (event.centroid.scale(self.tuning.event_strictness), event.centre());
            let loose = self
                .loose
                .candidates(&event.centroid.sum, self.tuning.join * scale, &mut self.scratch, |id| window.is_loose(id));
            let loose =
                loose.map(|id| window.position_of(id)).filter(|&at| !event.differs_in_theme(&window[at].document));
            let fitting: Vec<_> = loose.filter(|&at| self.fit_loose(at, scale, day) >= self.tuning.join).collect();
            if fitting.is_empty() {
                return;
            }
            fitting.into_iter().for_each(|position| self.join(position, slot, None));
        }
    }
}
