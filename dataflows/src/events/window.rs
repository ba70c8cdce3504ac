//! The recent documents, which events are made from and quote.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Slot;
use crate::clock::Pace;
use crate::key::{Key, KeyMap};
use crate::prefetch::{prefetch_all, prefetch_whole};
use crate::weights::Weighed;
use crate::weights::vector::Vector;

/// The window holds no more documents than this once a period has closed.
pub const MOST_DOCUMENTS: usize = 50_000;

/// A document's number in the stream.
pub type Position = u64;

/// The stream as a period began and as it closed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Moment {
    /// Before the period's documents.
    pub began: Pace,
    /// After them.
    pub closed: Pace,
}

/// A document in the window.
#[derive(Serialize, Deserialize)]
pub struct Member {
    /// The document, with its analysis and weights.
    #[serde(with = "crate::shared")]
    pub document: Arc<Weighed>,
    /// The period in which it arrived.
    pub moment: Moment,
    /// How many events have been named after it. A stray that was shed may found another.
    pub founded: u64,
    /// Its copies, while they wait for it to join an event.
    pub copies: Vec<Position>,
}

/// Documents in order of period, time and identity.
#[derive(Default, Serialize, Deserialize)]
pub struct Window {
    members: VecDeque<Member>,
    /// The event of each, apart from the rest so that all of them stay in the cache.
    events: VecDeque<Option<Slot>>,
    first: Position,
    by_identity: KeyMap<Position>,
    by_keyword: KeyMap<VecDeque<Position>>,
}

/// Positions shrink to this mask in an index, and the window is far shorter than that.
const INDEXED: Position = (1 << 31) - 1;

impl Window {
    /// Adds the latest document.
    pub fn push(&mut self, document: Arc<Weighed>, moment: Moment) -> Position {
        let position = self.end();
        self.by_identity.insert(document.identity, position);
        for (keyword, _) in &document.keywords {
            self.by_keyword.entry(*keyword).or_default().push_back(position);
        }
        self.members.push_back(Member { document, moment, founded: 0, copies: Vec::new() });
        self.events.push_back(None);
        position
    }

    /// Removes the oldest document.
    pub fn pop(&mut self) -> Option<(Member, Option<Slot>)> {
        let (member, event) = self.members.pop_front().zip(self.events.pop_front())?;
        self.first += 1;
        self.by_identity.remove(&member.document.identity);
        for (keyword, _) in &member.document.keywords {
            if self
                .by_keyword
                .get_mut(keyword)
                .is_some_and(|positions| positions.pop_front().is_some() && positions.is_empty())
            {
                self.by_keyword.remove(keyword);
            }
        }
        Some((member, event))
    }

    /// The position of the oldest document.
    pub fn first(&self) -> Position {
        self.first
    }

    /// The position that the next document will get.
    pub fn end(&self) -> Position {
        self.first + self.members.len() as Position
    }

    /// The document at `position`, unless it has left.
    pub fn get(&self, position: Position) -> Option<&Member> {
        self.members.get(position.checked_sub(self.first)? as usize)
    }

    /// The same, to change.
    pub fn get_mut(&mut self, position: Position) -> Option<&mut Member> {
        self.members.get_mut(position.checked_sub(self.first)? as usize)
    }

    /// The event of the document at `position`, which must be in the window.
    pub fn event(&self, position: Position) -> Option<Slot> {
        self.events[(position - self.first) as usize]
    }

    /// The same, to change, if the document is in the window.
    pub fn event_mut(&mut self, position: Position) -> Option<&mut Option<Slot>> {
        self.events.get_mut(position.checked_sub(self.first)? as usize)
    }

    /// Whether an id in an index is that of a document which is in the window and in no event.
    pub fn is_loose(&self, id: u32) -> bool {
        self.events.get((self.position_of(id) - self.first) as usize) == Some(&None)
    }

    /// For a pass through the window: starts to load the documents after `position`, and returns the
    /// gist of the next, which the last call has loaded.
    pub fn look_ahead(&self, position: Position) -> Option<&Vector> {
        let document = |ahead| Some(&*self.get(position + ahead)?.document);
        document(6).into_iter().for_each(prefetch_whole);
        document(3).inspect(|near| prefetch_all(&near.gist.0));
        document(1).map(|next| &next.gist)
    }

    /// The position of the document with this `identity`.
    pub fn find(&self, identity: Key) -> Option<Position> {
        self.by_identity.get(&identity).copied()
    }

    /// The documents with `keyword`, the latest first.
    pub fn with_keyword(&self, keyword: Key) -> impl Iterator<Item = Position> {
        self.by_keyword.get(&keyword).into_iter().flatten().rev().copied()
    }

    /// The id of a position in an index.
    pub fn id_of(position: Position) -> u32 {
        (position & INDEXED) as u32
    }

    /// The position that an id in an index stands for.
    pub fn position_of(&self, id: u32) -> Position {
        self.first + (Position::from(id).wrapping_sub(self.first) & INDEXED)
    }
}

impl std::ops::Index<Position> for Window {
    type Output = Member;

    fn index(&self, position: Position) -> &Member {
        self.get(position).expect("the document is in the window")
    }
}
