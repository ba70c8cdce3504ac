//! Events as the literal Algorithm 1 has them: one for each combination, with its active periods.

use super::event::Literal;
use super::{Event, Slot, Tracker};
use crate::bursts::{Burst, Phase};
use crate::periodic::Period;

impl Tracker {
    /// Opens, grows or ends the event of one combination.
    pub fn record_literally(&mut self, burst: &Burst) {
        let positions: Vec<_> = burst.documents.iter().filter_map(|&identity| self.window.find(identity)).collect();
        let (combination, period) = (burst.combination, self.now.closed.period);
        let slot = match (self.by_combination.get(&combination), positions.first()) {
            (Some(&slot), _) => slot,
            (None, Some(&first)) if burst.phase != Phase::Pruned => {
                let slot = self.open(first);
                self.events[slot as usize].literal =
                    Some(Literal { combination, usual: burst.usual, spells: Vec::new() });
                self.by_combination.insert(combination, slot);
                slot
            }
            _ => return,
        };
        let spells = &mut self.events[slot as usize].literal.as_mut().expect("it was opened as one").spells;
        match spells.last_mut().filter(|(_, pruned)| pruned.is_none()) {
            Some((_, pruned)) if burst.phase == Phase::Pruned => *pruned = Some(period),
            Some(_) => {}
            None => spells.push((period, None)),
        }
        self.join_all(positions, slot);
        self.touch(slot);
    }

    /// Removes the literal events that were pruned before period `before`, or all of them.
    pub fn freeze_literal(&mut self, before: Option<Period>) -> Vec<(Slot, Event)> {
        let due = |event: &Event, before| {
            let pruned = || event.literal.as_ref().and_then(|literal| literal.spells.last()?.1);
            // Its detection comes first, and is quicker to look at.
            event.detected < Some(before)
                && event.latest < self.window.first()
                && pruned().is_some_and(|pruned| pruned < before)
        };
        let slots = self.events.iter().filter(|(_, event)| before.is_none_or(|before| due(event, before)));
        let slots: Vec<_> =
            slots.filter_map(|(slot, event)| Some((slot, event.literal.as_ref()?.combination))).collect();
        let freeze = |(slot, combination)| {
            self.by_combination.remove(&combination);
            (slot as Slot, self.events.remove(slot))
        };
        slots.into_iter().map(freeze).collect()
    }
}
