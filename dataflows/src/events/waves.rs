//! How many documents or events are compared with one state of the stage.
//!
//! In a thin stream it is one, so that each meets all that came before it. In a dense stream it is a few minutes'
//! worth, which several cores can share. The number depends on the stream alone, and so the result does too.

use std::ops::Range;

use super::window::Moment;

/// A wave is at most this share of a stream day: five minutes.
const DAYS: f64 = 1.0 / 288.0;
/// Shorter waves would not be worth sharing.
const SHORTEST: usize = 64;
const LONGEST: usize = 1024;

/// The length of a period's waves.
pub fn length(Moment { began, closed }: Moment) -> usize {
    let documents = (closed.documents - began.documents) as f64;
    let length = (documents * (DAYS / (closed.days - began.days)).min(1.0)) as usize;
    if length < SHORTEST { 1 } else { length.min(LONGEST) }
}

/// Cuts `0..items` into waves that double up to `longest`. The items of one wave do not see each other, so a happening
/// must meet the stage in a wave that holds only a few of its documents, however many they are in all.
pub fn rising(items: usize, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let next = move |start: usize| (start < items).then(|| start..items.min(start + start.clamp(1, longest)));
    std::iter::successors(next(0), move |wave| next(wave.end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::{Clock, HOUR, Pace};

    #[test]
    fn only_a_dense_stream_has_waves() {
        let length = |seconds, documents| {
            let mut closed = Pace::default();
            closed.advance(Clock::new(seconds), 1, documents);
            length(Moment { began: Pace::default(), closed })
        };
        assert_eq!([0, 1, 700, 1206, 1_000_000].map(|documents| length(HOUR, documents)), [1, 1, 1, 100, LONGEST]);
        assert_eq!([length(24 * HOUR, 10_000), length(60, 20), length(60, 200)], [1, 1, 200]);
    }

    #[test]
    fn waves_double_and_cover_each_item_once() {
        assert_eq!(Vec::from_iter(rising(13, 4)), [0..1, 1..2, 2..4, 4..8, 8..12, 12..13]);
        assert_eq!(Vec::from_iter(rising(2, 1)), [0..1, 1..2]);
        assert_eq!(rising(0, 4).count(), 0);
    }
}
