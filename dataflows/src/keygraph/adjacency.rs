//! The current graph by keyword, to find the components that a change reaches.

use differential_dataflow::consolidation::consolidate;

use super::communities::{Link, Strength};
use crate::key::{KeyMap, KeySet};

/// Each keyword's neighbours.
#[derive(Default)]
pub struct Adjacency(KeyMap<KeyMap<Strength>>);

impl Adjacency {
    /// Applies changes, and returns all links of the components that they touch, in no particular order.
    pub fn update(&mut self, mut changes: Vec<(Link, isize)>) -> Vec<Link> {
        consolidate(&mut changes);
        // A link whose strength changes leaves before it enters again.
        changes.sort_by_key(|&(_, difference)| difference);
        let mut reached = KeySet::default();
        for (([first, second], strength), difference) in changes {
            for (from, to) in [(first, second), (second, first)] {
                let neighbours = self.0.entry(from).or_default();
                if difference > 0 {
                    neighbours.insert(to, strength);
                } else {
                    neighbours.remove(&to);
                }
                reached.insert(from);
            }
        }

        let (mut waiting, mut links) = (reached.iter().copied().collect::<Vec<_>>(), Vec::new());
        while let Some(keyword) = waiting.pop() {
            let neighbours = &self.0[&keyword];
            for (&neighbour, &strength) in neighbours {
                if keyword < neighbour {
                    links.push(([keyword, neighbour], strength));
                }
                if reached.insert(neighbour) {
                    waiting.push(neighbour);
                }
            }
            if neighbours.is_empty() {
                self.0.remove(&keyword);
            }
        }
        links
    }
}
