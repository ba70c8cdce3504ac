//! The words inside hashtags.

use super::lexicon;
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
    if !(7..=LONGEST).contains(&letters.len()) {
        return 0;
    }
    // For each prefix, the lowest cost (a negative log probability) and its breaks.
    let mut best = [None::<(usize, u32)>; LONGEST + 1];
    best[0] = Some((0, 0));
    for start in 0..letters.len() {
        let Some((cost, breaks)) = best[start] else { continue };
        for end in start + 2..=letters.len() {
            // Almost any two or three letters are some rare abbreviation.
            let least_frequency = match end - start {
                2 => 10,
                3 => 6,
                _ => 4,
            };
            if let Some(word) =
                lexicon::entry(key_of(&letters[start..end])).filter(|it| it.frequency >= least_frequency)
            {
                let split = (cost + 20 - usize::from(word.frequency), breaks | 1 << start);
                best[end] = Some(best[end].map_or(split, |other| other.min(split)));
            }
        }
    }
    // A split into many short words is an unknown name, cut up by chance.
    best[letters.len()].filter(|(cost, _)| *cost <= 3 * letters.len()).map_or(0, |(_, breaks)| breaks & !1)
}
