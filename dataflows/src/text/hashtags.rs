//! The words inside hashtags.

use super::lexicon::{self, Classes};
use crate::key::key_of;

/// The start and end of each part of a `#CamelCase` hashtag's body.
pub(super) fn camel_case_parts(body: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = body.len() - body[at..].trim_start_matches('_').len();
        let mut letters = body[start..].char_indices().peekable();
        let (_, mut previous) = letters.next()?;
        at = body.len();
        while let Some((offset, letter)) = letters.next() {
            let before_lower_case = letters.peek().is_some_and(|(_, next)| next.is_lowercase());
            let begins_word = letter.is_uppercase() && (previous.is_lowercase() || before_lower_case);
            // Short pieces stay whole: McCain, iPhone, MH17, G20.
            let splits = begins_word && offset > 1 && &body[start..start + offset] != "Mc"
                || letter.is_ascii_digit() && previous.is_alphabetic() && offset > 2;
            if letter == '_' || splits {
                at = start + offset;
                break;
            }
            previous = letter;
        }
        Some((start, at))
    })
}

/// The offsets, as bits, of the likeliest split of lower-case ASCII such as `prayforboston` into familiar words.
pub(super) fn word_breaks(letters: &str) -> u32 {
    const LONGEST: usize = u32::BITS as usize - 1;
    if !(6..=LONGEST).contains(&letters.len()) {
        return 0;
    }
    // For each prefix: the lowest cost, its breaks, and whether one of its words is long and well known.
    let mut best = [None::<(usize, u32, bool)>; LONGEST + 1];
    best[0] = Some((0, 0, false));
    for start in 0..letters.len() {
        let Some((cost, breaks, is_anchored)) = best[start] else { continue };
        for end in start + 2..=letters.len().min(start + 14) {
            if let Some((own, anchors)) = cost_of(&letters[start..end], start == 0) {
                let split = (cost + own, breaks | 1 << start, is_anchored || anchors);
                best[end] = Some(best[end].map_or(split, |other| other.min(split)));
            }
        }
    }
    // Any other split is an unknown or foreign word, cut up by chance.
    let is_likely = |&(cost, _, is_anchored): &(usize, u32, bool)| is_anchored && cost <= 3 * letters.len() + 8;
    best[letters.len()].filter(is_likely).map_or(0, |(_, breaks, _)| breaks & !1)
}

/// The negative log probability of a word, and whether it is too long and well known to be there by chance.
fn cost_of(word: &str, is_first: bool) -> Option<(usize, bool)> {
    // Almost any two or three letters are some abbreviation, which only the start may be: `qldfloods`.
    let least_frequency = match word.len() {
        2 if !is_first => 12,
        3 if !is_first => 8,
        _ => 3,
    };
    let entry = lexicon::entry(key_of(word)).filter(|entry| entry.frequency >= least_frequency)?;
    let anchors = word.len() >= 5 && entry.frequency >= 6
        || word.len() == 4 && entry.is(Classes::DICTIONARY) && entry.frequency >= 6;
    Some((20 - usize::from(entry.frequency), anchors))
}
