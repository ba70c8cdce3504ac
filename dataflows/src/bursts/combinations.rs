//! The subsets of a document's entities and topic.

use super::Sighting;
use crate::analysis::SALIENT_ENTITIES;
use crate::key::{Key, combine};
use crate::weights::Weighed;

/// A subset of one document's salient entities and topic: bit `i` is entity `i`, the top bit its topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subset(u8);

const TOPIC: u8 = 1 << SALIENT_ENTITIES;

impl Subset {
    /// The number of its entities, and one more for a topic.
    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether it holds the topic.
    pub fn has_topic(self) -> bool {
        self.0 & TOPIC != 0
    }

    /// Whether it holds the entity at `index` of the analysis.
    pub fn has_entity(self, index: usize) -> bool {
        index < SALIENT_ENTITIES && self.0 >> index & 1 == 1
    }

    /// The subset of `document` that has the key `combination`.
    pub fn of(document: &Weighed, combination: Key) -> Option<Self> {
        let members = Members::of(document);
        members.subsets().find(|&subset| members.key(subset) == combination)
    }
}

/// The keys of a document's salient entities and topic.
#[derive(Clone, Copy)]
pub struct Members {
    keys: [Key; SALIENT_ENTITIES + 1],
    present: u8,
}

impl Members {
    /// Takes the first [`SALIENT_ENTITIES`] of `entities`.
    pub fn new(entities: impl Iterator<Item = Key>, topic: Option<Key>) -> Self {
        let (mut keys, mut present) = ([topic.unwrap_or(0); SALIENT_ENTITIES + 1], topic.map_or(0, |_| TOPIC));
        for (at, key) in entities.take(SALIENT_ENTITIES).enumerate() {
            keys[at] = key;
            present |= 1 << at;
        }
        Self { keys, present }
    }

    fn of(document: &Weighed) -> Self {
        Self::new(document.names.iter().map(|&(key, _)| key), document.topic.as_ref().map(|topic| topic.key))
    }

    /// All 63 or fewer subsets that are not empty.
    pub fn subsets(self) -> impl Iterator<Item = Subset> {
        let masks = std::iter::successors(Some(self.present), move |&mask| Some(mask.wrapping_sub(1) & self.present));
        masks.take_while(|&mask| mask != 0).map(Subset)
    }

    /// The key of a subset, which does not depend on the order of the entities.
    pub fn key(&self, subset: Subset) -> Key {
        let chosen = self.keys.iter().enumerate().map(|(bit, key)| key * Key::from(subset.0 >> bit & 1));
        combine(chosen.fold(0, Key::wrapping_add), 0)
    }
}

/// Whether the significance test counts a subset: a name, alone or with one more name or the topic.
/// Larger subsets only restate these, and a topic alone is a subject, not a happening.
pub fn is_telling(subset: Subset) -> bool {
    let without_lowest = subset.0 & (subset.0 - 1);
    without_lowest & without_lowest.wrapping_sub(1) == 0 && subset.0 != TOPIC
}

/// The sightings of `document`: of every subset, or of the telling ones.
pub fn sight(document: &Weighed, every_subset: bool) -> impl Iterator<Item = Sighting> {
    let members = Members::of(document);
    members.subsets().filter(move |&subset| every_subset || is_telling(subset)).map(move |subset| {
        let least_usual = document.topic.as_ref().filter(|_| subset.has_topic()).map_or(0.0, |topic| {
            let names = document.names.iter().enumerate().filter(|&(at, _)| subset.has_entity(at));
            topic.share * names.map(|(_, &(_, usual))| usual).fold(1.0, f32::min)
        });
        let (time, source) = (document.time, document.source as u32);
        Sighting { combination: members.key(subset), document: document.identity, time, source, least_usual }
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::key::key_of;

    fn keys(names: &[&str], topic: Option<Key>) -> BTreeSet<Key> {
        let members = Members::new(names.iter().map(|name| key_of(name)), topic);
        members.subsets().map(|subset| members.key(subset)).collect()
    }

    #[test]
    fn five_entities_and_a_topic_give_63_combinations_in_any_order() {
        let all = keys(&["a", "b", "c", "d", "e"], Some(7));
        assert_eq!(all.len(), 63);
        assert_eq!(all, keys(&["e", "c", "a", "d", "b"], Some(7)));
        assert!(keys(&["d", "b"], None).is_subset(&all));
        assert!(keys(&[], None).is_empty());
    }
}
