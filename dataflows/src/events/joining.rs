//! Putting documents in events. A document is enlisted at once, and its event takes it in with the rest of its wave.

use super::window::Position;
use super::{Slot, Tracker};
use crate::crew::share;
use crate::weights::vector::Vector;

/// A document that its event has yet to take in, by its gist or by a passage of it.
pub(super) struct Enlisted {
    slot: Slot,
    position: Position,
    passage: Option<Vector>,
}

impl Tracker {
    /// Puts documents in an event by their gists.
    pub(super) fn join_all(&mut self, positions: impl IntoIterator<Item = Position>, slot: Slot) {
        positions.into_iter().for_each(|position| self.join(position, slot, None));
        self.take_enlisted();
    }

    /// Enlists a document, and has the wave taken in if that fills it.
    pub(super) fn join(&mut self, position: Position, slot: Slot, passage: Option<Vector>) {
        self.enlist(position, slot, passage);
        if self.enlisted.len() >= self.wave() {
            self.take_enlisted();
        }
    }

    /// Marks a document, and the copies that wait for it, as an event's.
    pub(super) fn enlist(&mut self, position: Position, slot: Slot, passage: Option<Vector>) {
        self.window.event_mut(position).expect("the document is in the window").get_or_insert(slot);
        self.enlisted.push(Enlisted { slot, position, passage });
        self.touch(slot);
        let copies = std::mem::take(&mut self.window.get_mut(position).expect("so is the rest of it").copies);
        copies.into_iter().for_each(|copy| self.enlist(copy, slot, None));
    }

    /// Has each event take in the documents that are enlisted for it.
    pub(super) fn take_enlisted(&mut self) {
        if self.enlisted.is_empty() {
            return;
        }
        self.enlisted.sort_by_key(|enlisted| enlisted.slot);
        let groups: Vec<_> = self.enlisted.chunk_by(|a, b| a.slot == b.slot).collect();
        let events = self.events.each_mut(groups.iter().map(|group| group[0].slot as usize));
        let moved = share(events.zip(&groups), |pad, (event, group)| {
            let before = event.centroid.mass as u32;
            for Enlisted { position, passage, .. } in *group {
                let member = &self.window[*position];
                event.take(*position, member, passage.as_ref().unwrap_or(&member.document.gist), &mut pad.scratch);
            }
            // A young centroid moves with each document, and the rest of the period must find it.
            let doubled = (event.centroid.mass as u32).leading_zeros() < before.leading_zeros();
            (doubled && event.documents > 1).then_some(group[0].slot)
        });
        self.enlisted.clear();
        self.post(moved.into_iter().flatten().collect());
    }
}
