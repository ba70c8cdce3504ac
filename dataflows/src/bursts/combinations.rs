//! The subsets of a document's entities and topic.

use super::Sighting;
use crate::analysis::{Entity, SALIENT_ENTITIES};
use crate::key::{Key, combine};
use crate::weights::Weighed;

/// A subset of one document's salient entities and topic: bit `i` is entity `i`, the top bit its topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subset(u8);

const TOPIC: u8 = 1 << SALIENT_ENTITIES;

impl Subset {
    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    pub fn has_topic(self) -> bool {
        self.0 & TOPIC != 0
    }

    /// Whether it holds the entity at `index` of the analysis.
    pub fn has_entity(self, index: usize) -> bool {
        index < SALIENT_ENTITIES && self.0 >> index & 1 == 1
    }

    /// The subset of `document` that has the key `combination`.
    pub fn of(document: &Weighed, combination: Key) -> Option<Self> {
        let topic = document.topic.as_ref().map(|topic| topic.key);
        subsets(document.read.analysis.salient(), topic).find(|&(_, key)| key == combination).map(|(subset, _)| subset)
    }
}

/// All 63 or fewer non-empty subsets with their keys, which do not depend on the order of entities.
pub fn subsets(entities: &[Entity], topic: Option<Key>) -> impl Iterator<Item = (Subset, Key)> + use<> {
    let mut members = [0; SALIENT_ENTITIES + 1];
    members.iter_mut().zip(entities).for_each(|(member, entity)| *member = entity.key);
    members[SALIENT_ENTITIES] = topic.unwrap_or(0);
    let present = ((1 << entities.len()) - 1) | if topic.is_some() { TOPIC } else { 0 };
    let masks = std::iter::successors(Some(present), move |&mask: &u8| Some(mask.wrapping_sub(1) & present));
    masks.take_while(|&mask| mask != 0).map(move |mask| {
        let chosen = members.iter().enumerate().map(|(bit, key)| key * Key::from(mask >> bit & 1));
        (Subset(mask), combine(chosen.fold(0, Key::wrapping_add), 0))
    })
}

/// Whether the significance test counts a subset: a name, alone or with one more name or the topic.
/// Larger subsets only restate these, and a topic alone is a subject, not a happening.
pub fn is_telling(subset: Subset) -> bool {
    subset.size() <= 2 && subset.0 != TOPIC
}

/// Appends the sightings of `document`: of every subset, or of the telling ones.
pub fn sight(document: &Weighed, every_subset: bool, sightings: &mut Vec<Sighting>) {
    let analysis = &document.read.analysis;
    let topic = document.topic.as_deref();
    let counted = subsets(analysis.salient(), topic.map(|topic| topic.key));
    sightings.extend(counted.filter(|&(subset, _)| every_subset || is_telling(subset)).map(|(subset, combination)| {
        let least_usual = topic.filter(|_| subset.has_topic()).map_or(0.0, |topic| {
            let names = analysis.words.iter().zip(&document.weights);
            let rates = names.filter(|(word, _)| subset.has_entity(word.entity.into())).map(|(_, word)| word.usual);
            topic.share * rates.fold(1.0, f32::min)
        });
        let (time, source) = (document.time, document.source as u32);
        Sighting { combination, document: document.identity, time, source, least_usual }
    }));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::analysis::Kind;
    use crate::key::key_of;

    fn keys(names: &[&str], topic: Option<Key>) -> BTreeSet<Key> {
        let entity = |name: &&str| Entity { key: key_of(name), kind: Kind::Other, name: (*name).into(), place: None };
        subsets(&names.iter().map(entity).collect::<Vec<_>>(), topic).map(|(_, key)| key).collect()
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
