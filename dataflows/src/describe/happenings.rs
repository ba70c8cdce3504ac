//! English words for things that happen: disasters, violence, verdicts, votes, victories. They lift an
//! event over an announcement, and a headline that reports over one that comments.

use std::sync::LazyLock;

use crate::entities::{Analyser, ReadingSettings};
use crate::weights::vector::{Term, short};

static STEMS: LazyLock<Vec<Term>> = LazyLock::new(|| {
    let mut analyser = Analyser::new(&ReadingSettings::default());
    let words = include_str!("happenings.txt").split_whitespace();
    let mut stems: Vec<_> = words.map(|word| short(analyser.stem_of(word))).collect();
    stems.sort_unstable();
    stems
});

/// Whether `term` tells of a happening.
pub fn is_happening(term: Term) -> bool {
    STEMS.binary_search(&term).is_ok()
}
