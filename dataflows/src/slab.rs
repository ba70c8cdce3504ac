//! Values in numbered slots, which are used again.
//!
//! The order in which free slots are taken is saved with the values. Indexes keep stale slot numbers, so
//! that order reaches results, and a resumed run must repeat it. The `slab` crate's does not survive saving.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// A vector with holes.
#[derive(Serialize, Deserialize)]
pub struct Slab<T> {
    slots: Vec<Option<T>>,
    /// Whether each slot is in use, which is asked far more often than for the value.
    used: Vec<bool>,
    free: Vec<usize>,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Slab<T> {
    /// An empty slab.
    pub fn new() -> Self {
        Self { slots: Vec::new(), used: Vec::new(), free: Vec::new() }
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Puts `value` in the slot that was freed last, or a new one, and returns its number.
    pub fn insert(&mut self, value: T) -> usize {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.used.push(false);
            self.slots.len() - 1
        });
        (self.slots[slot], self.used[slot]) = (Some(value), true);
        slot
    }

    /// Frees a slot, which must be in use.
    pub fn remove(&mut self, slot: usize) -> T {
        self.free.push(slot);
        self.used[slot] = false;
        self.slots[slot].take().expect("the slot is in use")
    }

    /// Whether `slot` is in use.
    pub fn contains(&self, slot: usize) -> bool {
        self.used.get(slot) == Some(&true)
    }

    /// The value in `slot`.
    pub fn get(&self, slot: usize) -> Option<&T> {
        self.slots.get(slot)?.as_ref()
    }

    /// The value in `slot`, to change.
    pub fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.slots.get_mut(slot)?.as_mut()
    }

    /// The values in `slots`, which must be in use and ascend, to change at once.
    pub fn each_mut(&mut self, slots: impl ExactSizeIterator<Item = usize>) -> impl ExactSizeIterator<Item = &mut T> {
        let (mut rest, mut next) = (self.slots.iter_mut(), 0);
        slots.map(move |slot| {
            let skipped = slot - std::mem::replace(&mut next, slot + 1);
            rest.nth(skipped).and_then(Option::as_mut).expect("the slot is in use")
        })
    }

    /// The values with their slots, in order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.slots.iter().enumerate().filter_map(|(slot, value)| Some((slot, value.as_ref()?)))
    }

    /// Frees the slots whose values `keep` turns down.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &mut T) -> bool) {
        for (slot, value) in self.slots.iter_mut().enumerate() {
            if value.take_if(|value| !keep(slot, value)).is_some() {
                self.free.push(slot);
                self.used[slot] = false;
            }
        }
    }
}

impl<T> Index<usize> for Slab<T> {
    type Output = T;

    fn index(&self, slot: usize) -> &T {
        self.get(slot).expect("the slot is in use")
    }
}

impl<T> IndexMut<usize> for Slab<T> {
    fn index_mut(&mut self, slot: usize) -> &mut T {
        self.get_mut(slot).expect("the slot is in use")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restored_slab_takes_free_slots_in_the_same_order() {
        let mut slab = Slab::new();
        (0..6).for_each(|value| _ = slab.insert(value));
        [4, 1, 5].into_iter().for_each(|slot| _ = slab.remove(slot));
        let mut restored: Slab<i32> = postcard::from_bytes(&postcard::to_stdvec(&slab).unwrap()).unwrap();
        assert_eq!([0; 4].map(|value| restored.insert(value)), [5, 1, 4, 6]);
    }
}
