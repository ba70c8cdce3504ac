//! Merging the events that share a burst or a community, so that one happening is one event.

use super::gather::{HOSTS, Lead};
use super::{Slot, Tracker};
use crate::crew::{Pad, in_rounds};

/// The events that hold a lead's documents, each with how many: the main one, then those yet to be compared with it.
type Hosts = Vec<(Slot, usize)>;

impl Tracker {
    /// Merges the events of each lead that are alike, and credits the main one with the lead's strength.
    pub(super) fn unite(&mut self, leads: &[Lead]) {
        let pending = leads.iter().map(|lead| (lead, None)).collect();
        let look = |tracker: &Self, pad: &mut Pad, (lead, hosts): &(&Lead, Option<Hosts>)| {
            let hosts = hosts.clone().filter(|hosts| tracker.all_live(hosts));
            tracker.skip_unlike(hosts.unwrap_or_else(|| tracker.main_hosts(lead)), pad)
        };
        in_rounds(self, pending, look, |tracker, (lead, _), mut hosts| {
            if !tracker.all_live(&hosts) {
                return Some((lead, None));
            }
            if let [(main, shared), (other, also), ..] = hosts[..] {
                hosts.splice(..2, [(tracker.merge(main, other), shared + also)]);
                return Some((lead, Some(hosts)));
            }
            let &(main, shared) = hosts.first()?;
            let credit = (lead.strength * shared as f64 / lead.positions.len() as f64) as f32;
            if credit > tracker.events[main as usize].burst {
                tracker.events[main as usize].burst = credit;
                tracker.touch(main);
            }
            None
        });
    }

    /// The events that hold most of a lead's documents.
    pub(super) fn main_hosts(&self, lead: &Lead) -> Hosts {
        let mut hosts = self.hosts_of(lead.positions.iter().copied());
        hosts.truncate(HOSTS);
        hosts
    }

    /// Another lead of the same wave may have merged one of them away.
    fn all_live(&self, hosts: &Hosts) -> bool {
        hosts.iter().all(|&(slot, _)| self.events.contains(slot as usize))
    }

    /// Drops the hosts before the first that should merge with the main one.
    fn skip_unlike(&self, mut hosts: Hosts, Pad { probe, .. }: &mut Pad) -> Hosts {
        let [(main, _), _, ..] = hosts[..] else { return hosts };
        probe.hold(self.head(main));
        let alike = hosts[1..].iter().position(|&(other, _)| {
            self.likeness(probe, main, other) >= self.tuning.burst_merge
                && !self.events[main as usize].differs_in_theme(&self.events[other as usize].evidence[0])
        });
        hosts.drain(1..alike.map_or(hosts.len(), |unlike| 1 + unlike));
        hosts
    }
}
