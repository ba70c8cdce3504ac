//! Which parts of plain files can stay where they are. A part is fed to the graph whole, at the time of its first
//! document, so its later ones wait in memory: that is cheap only if few parts cover the same time.

use groundswell_dataflows::clock::HOUR;
use groundswell_dataflows::document::{Document, Time};

use crate::input::Bookmark;

/// Rows are near enough to an order if their times, one after the other, cross their whole span this often at most.
const CROSSINGS: u64 = 16;
/// A smaller part is not worth opening its file again.
const LEAST_BYTES: usize = 64 << 10;
/// The most bytes of parts that may cover one moment.
const OVERLAP_BYTES: usize = 8 << 20;

/// A part with the times of its earliest and latest document.
pub struct Mark {
    pub first: Time,
    last: Time,
    pub bookmark: Bookmark,
}

impl Mark {
    /// Nothing if `documents` are shuffled, since then so are the other parts.
    pub fn new(bookmark: Bookmark, documents: &[Document]) -> Option<Self> {
        if bookmark.bytes() < LEAST_BYTES {
            return None;
        }
        let times = || documents.iter().map(|document| document.time);
        let (first, last) = times().min().zip(times().max())?;
        let travelled: u64 = times().zip(times().skip(1)).map(|(from, to)| from.abs_diff(to)).sum();
        // Rows that are seconds out of order cross a short span often, and harm nothing.
        (travelled <= CROSSINGS * last.abs_diff(first) || last - first <= HOUR).then_some(Self {
            first,
            last,
            bookmark,
        })
    }
}

/// Divides `marks` into those that can stay, and those that would crowd memory.
pub fn divide(mut marks: Vec<Mark>) -> (Vec<Mark>, Vec<Mark>) {
    marks.sort_by_key(|mark| mark.first);
    let mut covering = Vec::<(Time, usize)>::new();
    marks.into_iter().partition(|mark| {
        covering.retain(|&(last, _)| last > mark.first);
        let stays = covering.iter().map(|(_, bytes)| bytes).sum::<usize>() < OVERLAP_BYTES;
        covering.extend(stays.then(|| (mark.last, mark.bookmark.bytes())));
        stays
    })
}
