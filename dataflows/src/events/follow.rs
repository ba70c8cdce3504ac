//! Keyword groups: a document joins the live event that it fits, or seeds one with a loose document
//! that shares at least a pair of telling terms with it.

use std::ops::Range;

use fastrand::Rng;

use super::index::most_similar;
use super::window::{Position, Window};
use super::{Slot, Tracker, waves};
use crate::crew::{Pad, share};
use crate::prefetch::{prefetch, prefetch_all};

/// Where a new document belongs.
enum Match {
    Event(Slot),
    Original(Position),
    Loose(Position),
}

impl Tracker {
    /// Offers the documents that have just `arrived` to the live events, then to the loose documents.
    pub fn follow(&mut self, arrived: Range<Position>) {
        let arrived = self.in_turn(arrived);
        for wave in waves::rising(arrived.len(), self.wave()) {
            let mut pending = Vec::from_iter(wave);
            let later = |at: usize| {
                let arrived = &arrived;
                move |places: usize| arrived.get(at + places).copied()
            };
            while !pending.is_empty() {
                let matches = share(&pending, |pad, &at| {
                    if let Some(next) = self.window.look_ahead(later(at)) {
                        self.by_terms.prepare(next);
                        self.loose.prepare(next);
                    }
                    self.match_of(arrived[at], pad)
                });
                let mut matches = matches.into_iter();
                pending.retain(|&at| {
                    self.window.look_ahead(later(at)).inspect(|next| self.loose.prepare(next));
                    !self.place(arrived[at], matches.next().flatten())
                });
                self.take_enlisted();
            }
        }
    }

    /// In order of time, or so that a sudden happening is spread over all waves and copies follow their originals.
    fn in_turn(&self, arrived: Range<Position>) -> Vec<Position> {
        let arrived = Vec::from_iter(arrived);
        if self.wave() == 1 {
            return arrived;
        }
        let mut copy = share(&arrived, |_, &at| self.window[at].document.original.is_some()).into_iter();
        let (copies, mut originals): (Vec<_>, Vec<_>) = arrived.into_iter().partition(|_| copy.next() == Some(true));
        Rng::with_seed(self.now.closed.period).shuffle(&mut originals);
        [originals, copies].concat()
    }

    /// Returns false if another document of the wave has taken the match, so that this one must look again.
    fn place(&mut self, position: Position, found: Option<Match>) -> bool {
        let slot = match found {
            Some(Match::Event(slot)) => slot,
            Some(Match::Loose(partner)) if self.window.event(partner).is_some() => return false,
            Some(Match::Loose(partner) | Match::Original(partner)) => self.window.event(partner).unwrap_or_else(|| {
                let slot = self.open(partner);
                self.enlist(partner, slot, None);
                slot
            }),
            None => {
                self.loose.post(Window::id_of(position), &self.window[position].document.gist, 1.0);
                return true;
            }
        };
        self.enlist(position, slot, None);
        true
    }

    /// Puts the copies that have just `arrived` with their originals, or has them wait until those are in an event.
    pub fn follow_originals(&mut self, arrived: Range<Position>) {
        for position in arrived {
            let Some(original) = self.original_of(position) else { continue };
            match (self.window.event(position), self.window.event(original)) {
                (Some(_), _) => {}
                (None, Some(slot)) => self.enlist(position, slot, None),
                (None, None) => self.window.get_mut(original).expect("it was just found").copies.push(position),
            }
        }
        self.take_enlisted();
    }

    fn original_of(&self, position: Position) -> Option<Position> {
        self.window.find(self.window[position].document.original?)
    }

    fn match_of(&self, position: Position, Pad { probe, scratch }: &mut Pad) -> Option<Match> {
        if let Some(original) = self.original_of(position) {
            return Some(Match::Original(original));
        }
        let (window, tuning, today) = (&self.window, &self.tuning, self.now.closed.days);
        let document = &window[position].document;
        probe.hold(&document.gist);
        let events =
            self.by_terms.candidates(&document.gist, tuning.join, scratch, |slot| self.events.contains(slot as usize));
        events.as_slice().iter().for_each(|&slot| prefetch_all(&self.events[slot as usize].centroid.sum.0));
        // Few candidates are close enough, so only those are loaded any further.
        let close = events.map(|slot| (slot, self.fit(probe, slot, today))).filter(|&(_, fit)| fit >= tuning.join);
        let open = close.filter(|&(slot, _)| !self.events[slot as usize].differs_in_theme(document));
        if let Some(slot) = most_similar(open, tuning.join) {
            return Some(Match::Event(slot));
        }
        let ids = self.loose.candidates(&document.gist, tuning.seed, scratch, |id| window.is_loose(id));
        let partners = || ids.as_slice().iter().map(|&id| window.position_of(id));
        partners().for_each(|at| prefetch(&window[at].document.gist));
        partners().for_each(|at| prefetch_all(&window[at].document.gist.0));
        let close = partners().map(|at| (at, self.fit_loose(probe, at, 1.0, today)));
        let independent = close.filter(|&(at, fit)| {
            let partner = &window[at].document;
            fit >= tuning.seed && partner.source != document.source && !partner.differs_in_theme(document)
        });
        most_similar(independent, tuning.seed).map(Match::Loose)
    }
}
