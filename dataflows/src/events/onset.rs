//! When an event really began. A stray mention days before a surge can seed the group that the surge
//! then joins, and would date a death or a crash too early.

use super::profile::Bin;
use super::{Slot, Tracker};

/// Earlier documents are strays when the stream day after them has this many times as many reports.
const SURGE: u32 = 6;
/// The last of them must come this many stream days before it.
const LEAD_DAYS: f64 = 0.9;

impl Tracker {
    /// Puts the strays before an event's onset back among the loose documents.
    pub(super) fn shed_strays(&mut self, slot: Slot) {
        let (event, window) = (&mut self.events[slot as usize], &mut self.window);
        // A document that has left the window has been reported as the event's.
        let oldest = window.get(window.first()).map_or(0, |member| member.moment.closed.period);
        let intact = window.first() == 0 || event.profile[0].since > oldest;
        let Some(onset) = onset(&event.profile).filter(|_| intact) else { return };
        let Bin { since: period, first, .. } = event.profile[onset];
        if event.evidence.iter().all(|document| document.time < first) {
            return;
        }
        let mut shed = Vec::new();
        event.members.retain(|&mut position| {
            let Some(stray) = window.get(position).filter(|member| member.moment.closed.period < period) else {
                return true;
            };
            shed.push(stray.document.identity);
            window.event_mut(position).map(Option::take);
            false
        });
        event.evidence.retain(|document| !shed.contains(&document.identity));
        for bin in event.profile.remove_first(onset) {
            event.documents -= bin.documents;
            event.observed -= bin.observed;
        }
        // What was announced before the onset was not this happening.
        event.detected =
            event.detected.map(|detected| if detected < period { self.now.closed.period } else { detected });
    }
}

/// The index of the bin at which a surge begins after strays, if there is one.
fn onset(bins: &[Bin]) -> Option<usize> {
    let (total, mut before) = (bins.iter().map(|bin| bin.observed).sum::<u32>(), 0);
    (1..bins.len())
        .take_while(|&at| {
            before += bins[at - 1].observed;
            before * (SURGE + 1) <= total
        })
        .filter(|&at| {
            let (began, strays) = (bins[at].moment.began.days, bins[..at].iter().map(|bin| bin.observed).sum::<u32>());
            let day = bins[at..].iter().take_while(|bin| bin.moment.closed.days <= began + 1.001);
            let quiet = began - bins[at - 1].moment.began.days >= LEAD_DAYS;
            quiet && day.map(|bin| bin.observed).sum::<u32>() >= SURGE * strays.max(1)
        })
        .last()
}
