//! Events from keyword communities, as in Sayyadi et al.: a community is a key document, which takes
//! the documents similar to it; loose groups and stray documents are filtered out; and groups that
//! share documents are merged, within a window and from one window to the next.

use super::Tracker;
use super::gather::keep_central;
use super::window::{Position, in_two_or_more};
use crate::crew::{Pad, share};
use crate::keygraph::Community;
use crate::periodic::Period;

impl Tracker {
    /// Makes or grows the event of each community from the documents of period `since` and later.
    pub fn assign_to_key_documents(&mut self, communities: &[Community], since: Period) {
        let groups = share(communities, |pad, community| self.group_of(community, since, pad));
        groups.into_iter().flatten().for_each(|group| self.assign(group, since));
    }

    /// The documents that a key document takes, unless they are too few or too diverse.
    fn group_of(&self, community: &Community, since: Period, pad: &mut Pad) -> Option<Vec<Position>> {
        let similar = self.similar_to_key_document(community, since);
        let mut group: Vec<_> = similar.into_iter().map(|at| (at, self.window[at].document.gist.clone())).collect();
        if group.len() < 2 || keep_central(&mut group, self.tuning.key_centroid, pad) > self.tuning.key_variance {
            return None;
        }
        Some(group.into_iter().map(|(position, _)| position).collect())
    }

    fn assign(&mut self, mut group: Vec<Position>, since: Period) {
        let hosts = self.hosts_of(group.iter().copied());
        let overlapping = hosts.into_iter().filter(|&(slot, shared)| {
            let larger = group.len().max(self.documents_since(slot, since));
            shared as f32 >= self.tuning.key_overlap * larger as f32
        });
        let overlapping: Vec<_> = overlapping.map(|(slot, _)| slot).collect();
        let host = overlapping.into_iter().reduce(|a, b| self.merge(a, b));
        group.retain(|&position| self.window.event(position).is_none());
        if let Some(slot) = host.or_else(|| (group.len() >= 2).then(|| self.open(group[0]))) {
            self.join_all(group, slot);
        }
    }

    fn documents_since(&self, slot: super::Slot, since: Period) -> usize {
        let bins = self.events[slot as usize].profile.iter().rev();
        bins.take_while(|bin| bin.until() >= since).map(|bin| bin.observed as usize).sum()
    }

    /// The documents with two or more of its keywords, and a high enough cosine to all of them.
    fn similar_to_key_document(&self, community: &Community, since: Period) -> Vec<Position> {
        let recent = |position: &Position| self.window[*position].moment.closed.period >= since;
        let postings = community.keywords.iter().map(|&keyword| self.window.with_keyword(keyword).take_while(recent));
        let similar = in_two_or_more(postings).into_iter().filter(|&position| {
            let keywords = &self.window[position].document.keywords;
            let shared = keywords.iter().filter(|(keyword, _)| community.keywords.binary_search(keyword).is_ok());
            let dot: f32 = shared.map(|(_, weight)| weight).sum();
            let squares: f32 = keywords.iter().map(|(_, weight)| weight * weight).sum();
            dot >= self.tuning.key_cosine * (squares * community.keywords.len() as f32).sqrt()
        });
        similar.collect()
    }
}
