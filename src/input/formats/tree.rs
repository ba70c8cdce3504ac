//! The paths seen so far in nested rows, so that each name is judged once.

use std::collections::HashMap;

use crate::input::fields::{Builder, names};

/// Longer paths are cut: no field worth reading has one.
const LONGEST_PATH: usize = 256;
const MOST_KEYS: usize = 250_000;
/// The refusal of more keys than that.
pub const TOO_MANY_KEYS: &str =
    "there are more than 250,000 different keys; save the documents as a list, or one a line";

/// A key under its parent. Its number is also that of its field.
struct Node {
    parent: usize,
    key: Box<str>,
    opaque: Option<bool>,
    /// The key that came after it the last time, which is nearly always the next one again.
    follower: usize,
}

/// The keys of the rows of one part. It must be the only maker of its builder's fields.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    children: Vec<HashMap<Box<str>, usize>>,
    /// The last key that was looked up.
    last: usize,
}

impl Tree {
    /// The row itself.
    pub const ROOT: usize = 0;

    pub fn new(builder: &mut Builder) -> Self {
        builder.field("");
        let root = Node { parent: usize::MAX, key: "".into(), opaque: Some(false), follower: Self::ROOT };
        Self { nodes: vec![root], children: vec![HashMap::new()], last: Self::ROOT }
    }

    /// The field of `key` under `parent`.
    pub fn child(&mut self, parent: usize, key: &str, builder: &mut Builder) -> usize {
        let mut child = self.nodes[self.last].follower;
        if self.nodes[child].parent != parent || *self.nodes[child].key != *key {
            child = self.children[parent].get(key).copied().unwrap_or_else(|| self.add(parent, key, builder));
            self.nodes[self.last].follower = child;
        }
        self.last = child;
        child
    }

    fn add(&mut self, parent: usize, key: &str, builder: &mut Builder) -> usize {
        let path = if parent == Self::ROOT { key.into() } else { format!("{}.{key}", builder.fields[parent].name) };
        let child = builder.field(&path[..path.floor_char_boundary(LONGEST_PATH)]);
        self.nodes.push(Node { parent, key: key.into(), opaque: None, follower: Self::ROOT });
        self.children.push(HashMap::new());
        self.children[parent].insert(key.into(), child);
        child
    }

    /// Whether it knows so many keys that they must be data, not names.
    pub fn is_full(&self) -> bool {
        self.nodes.len() > MOST_KEYS
    }

    /// Whether nothing under a field can matter.
    pub fn is_opaque(&mut self, field: usize, builder: &Builder) -> bool {
        *self.nodes[field].opaque.get_or_insert_with(|| names::is_opaque(&builder.fields[field].name, builder.input))
    }
}
