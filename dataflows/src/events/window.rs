//! The recent documents, which events are made from and quote.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Slot;
use crate::clock::Pace;
use crate::key::{Key, KeyMap};
use crate::prefetch::{prefetch_all, prefetch_whole, stagger};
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
    /// Both tables may still name documents that have left.
    by_identity: KeyMap<Position>,
    by_keyword: KeyMap<VecDeque<Position>>,
}

/// Positions shrink to this mask in an index, and the window is far shorter than that.
const INDEXED: Position = (1 << 31) - 1;

impl Window {
    /// Adds the latest documents, each with its identity, and returns their positions.
    pub fn extend(&mut self, documents: Vec<(Key, Arc<Weighed>)>, moment: Moment) -> Range<Position> {
        if self.by_identity.len() > self.members.len() * 3 / 2 {
            self.forget_departed();
        }
        let first = self.end();
        self.by_identity.extend(documents.iter().map(|&(identity, _)| identity).zip(first..));
        for ((_, document), position) in documents.iter().zip(first..) {
            for (keyword, _) in &document.keywords {
                self.by_keyword.entry(*keyword).or_default().push_back(position);
            }
        }
        let member = |(_, document)| Member { document, moment, founded: 0, copies: Vec::new() };
        self.members.extend(documents.into_iter().map(member));
        self.events.resize(self.members.len(), None);
        first..self.end()
    }

    /// One pass over the tables costs far less than a lookup for each document that leaves.
    fn forget_departed(&mut self) {
        self.by_identity.retain(|_, position| *position >= self.first);
        self.by_keyword.retain(|_, positions| {
            positions.drain(..positions.partition_point(|&position| position < self.first));
            !positions.is_empty()
        });
    }

    /// Removes the oldest document.
    pub fn pop(&mut self) -> Option<(Member, Option<Slot>)> {
        self.members.pop_front().zip(self.events.pop_front()).inspect(|_| self.first += 1)
    }

    /// The position of the oldest document.
    pub fn first(&self) -> Position {
        self.first
    }

    /// The position that the next document will get.
    pub fn end(&self) -> Position {
        self.first + self.members.len() as Position
    }

    /// The position after the oldest documents, for which `old` holds.
    pub fn end_of_those(&self, old: impl Fn(&Member) -> bool) -> Position {
        self.first + self.members.partition_point(old) as Position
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

    /// For a pass through the window: starts to load the documents that come `later`, and returns the gist of the
    /// next, which an earlier call has loaded.
    pub fn look_ahead(&self, later: impl Fn(usize) -> Option<Position>) -> Option<&Vector> {
        let later = |places| self.get(later(places)?);
        stagger(3, later, [prefetch_whole, |it| prefetch_whole(&*it.document), |it| prefetch_all(&it.document.gist.0)]);
        later(1).map(|next| &next.document.gist)
    }

    /// The position of the document with this `identity`.
    pub fn find(&self, identity: Key) -> Option<Position> {
        self.by_identity.get(&identity).copied().filter(|&position| position >= self.first)
    }

    /// The documents with `keyword`, the latest first.
    pub fn with_keyword(&self, keyword: Key) -> impl Iterator<Item = Position> {
        self.by_keyword.get(&keyword).into_iter().flatten().rev().copied().take_while(|&at| at >= self.first)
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

/// The documents that are in two or more `postings`, in order.
pub fn in_two_or_more(postings: impl Iterator<Item = impl Iterator<Item = Position>>) -> Vec<Position> {
    let mut positions: Vec<_> = postings.flatten().collect();
    // Each keyword's documents are in order already, which this sort makes use of.
    positions.sort();
    positions.chunk_by(|a, b| a == b).filter(|uses| uses.len() >= 2).map(|uses| uses[0]).collect()
}

impl std::ops::Index<Position> for Window {
    type Output = Member;

    fn index(&self, position: Position) -> &Member {
        self.get(position).expect("the document is in the window")
    }
}
