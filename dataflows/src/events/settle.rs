//! What an event does once it has grown: it takes in the loose documents that now fit it, merges with its twins, and is
//! announced.

use super::index::most_similar;
use super::window::{MOST_DOCUMENTS, Position};
use super::{Slot, Tracker};
use crate::crew::{Pad, in_rounds, share};

/// In a stream of more documents a day than this, chance alone brings two alike, so an event needs
/// one more report for every doubling.
const SPARSE_DAILY_DOCUMENTS: f64 = 6000.0;

impl Tracker {
    /// Merges the events that have grown alike, and announces those that now have enough sources. With
    /// `recruit`, an event that has grown also takes in the loose documents that now fit it.
    pub fn settle(&mut self, recruit: bool) {
        // A merge touches an event, which is then examined in its turn.
        let mut next = 0;
        while next < self.touched.len() {
            let wave = next..self.touched.len().min(next + self.wave());
            next = wave.end;
            let mut grown = self.touched[wave].to_vec();
            grown.retain(|&slot| self.events.get_mut(slot as usize).is_some_and(|event| event.take_growth()));
            self.post(grown.clone());
            if recruit {
                self.recruit(grown.clone());
            }
            self.merge_twins(grown);
        }
        self.announce();
    }

    /// Takes into events the loose documents that came before they were recognisable.
    fn recruit(&mut self, mut growing: Vec<Slot>) {
        while !growing.is_empty() {
            let fitting = share(growing, |pad, slot| (slot, self.loose_fitting(slot, pad)));
            growing = Vec::new();
            for (slot, mut positions) in fitting {
                positions.retain(|&position| self.window.event(position).is_none());
                growing.extend(positions.first().map(|_| slot));
                positions.into_iter().for_each(|position| self.join(position, slot, None));
            }
            self.take_enlisted();
        }
    }

    fn loose_fitting(&self, slot: Slot, Pad { probe, scratch }: &mut Pad) -> Vec<Position> {
        let (event, window, least) = (&self.events[slot as usize], &self.window, self.tuning.join);
        probe.hold(&event.centroid.sum);
        let (scale, day) = (event.centroid.scale(self.tuning.event_strictness), event.centre());
        let loose = self.loose.candidates(&event.centroid.sum, least * scale, scratch, |id| window.is_loose(id));
        let loose = loose.map(|id| window.position_of(id)).filter(|&at| !event.differs_in_theme(&window[at].document));
        loose.filter(|&at| self.fit_loose(probe, at, scale, day) >= least).collect()
    }

    fn merge_twins(&mut self, grown: Vec<Slot>) {
        let look = |tracker: &Self, pad: &mut Pad, &slot: &Slot| tracker.twin_of(slot, pad);
        in_rounds(self, grown, look, |tracker, slot, seen| {
            let (twin, restates) = seen?;
            tracker.events.get_mut(slot as usize)?.restates = restates;
            match twin {
                Some(twin) if tracker.events.contains(twin as usize) => Some(tracker.merge(slot, twin)),
                Some(_) => Some(slot),
                None => {
                    tracker.shed_strays(slot);
                    None
                }
            }
        });
    }

    /// The event that the one in `slot` has come to restate, and how close the nearest larger one is.
    fn twin_of(&self, slot: Slot, Pad { probe, scratch }: &mut Pad) -> Option<(Option<Slot>, f32)> {
        let event = self.event(slot)?;
        probe.hold(self.head(slot));
        let wanted = |other: Slot| other != slot && self.events.contains(other as usize);
        let least = self.tuning.merge * event.centroid.length;
        let candidates = self.by_terms.candidates(&event.centroid.sum, least, scratch, wanted);
        let alike: Vec<_> = candidates.map(|other| (other, self.likeness(probe, slot, other))).collect();
        let larger = alike.iter().filter(|&&(at, _)| self.events[at as usize].observed > event.observed);
        let restates = larger.map(|&(_, similarity)| similarity).fold(0.0, f32::max);
        Some((most_similar(alike.into_iter(), self.tuning.merge), restates))
    }

    fn announce(&mut self) {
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
}
