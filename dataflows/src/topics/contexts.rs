//! Distributional similarity: words are alike if the same words stand around them.
//!
//! A context is a neighbouring content word with its offset. It weighs its mutual information with the word, if that
//! is positive. Lin's measure is the weight of the contexts that two words share, over the weight of all of theirs.

use rustc_hash::FxHashMap;

use crate::analysis::Word;
use crate::key::{Key, KeyMap};

/// The window of three words on each side.
const OFFSETS: [isize; 6] = [-3, -2, -1, 1, 2, 3];

type ByOffset = [u32; OFFSETS.len()];

/// Lin's measure for numbered words `a < b`, at `a * numbers.len() + b`.
pub fn lin_similarities(numbers: &KeyMap<usize>, texts: &[&[Word]]) -> Vec<f32> {
    let size = numbers.len();
    let mut all = ByOffset::default();
    let mut of_word = vec![ByOffset::default(); size];
    let mut of_neighbour = KeyMap::<ByOffset>::default();
    let mut together = FxHashMap::<(Key, u8, u32), u32>::default();
    for words in texts {
        for (place, word) in words.iter().enumerate() {
            let (number, as_neighbour) = (numbers.get(&word.stem), of_neighbour.entry(word.stem).or_default());
            for (slot, &offset) in OFFSETS.iter().enumerate() {
                let Some(neighbour) = words.get(place.wrapping_add_signed(offset)) else { continue };
                all[slot] += 1;
                // Seen from that neighbour, this word stands at the opposite offset.
                as_neighbour[OFFSETS.len() - 1 - slot] += 1;
                if let Some(&number) = number {
                    of_word[number][slot] += 1;
                    *together.entry((neighbour.stem, slot as u8, number as u32)).or_default() += 1;
                }
            }
        }
    }

    let mut together: Vec<_> = together.into_iter().collect();
    together.sort_unstable();
    let (mut shared, mut totals) = (vec![0.0f64; size * size], vec![0.0f64; size]);
    let mut weights = Vec::<(usize, f64)>::new();
    for context in together.chunk_by(|(a, _), (b, _)| (a.0, a.1) == (b.0, b.1)) {
        weights.clear();
        for &((neighbour, slot, word), count) in context {
            let (slot, word) = (usize::from(slot), word as usize);
            let by_chance = f64::from(of_word[word][slot]) * f64::from(of_neighbour[&neighbour][slot]);
            let weight = libm::log(f64::from(count) * f64::from(all[slot]) / by_chance);
            if weight > 0.0 {
                totals[word] += weight;
                weights.iter().for_each(|&(earlier, other)| shared[earlier * size + word] += weight + other);
                weights.push((word, weight));
            }
        }
    }
    let lin = |(cell, &shared): (usize, &f64)| {
        if shared > 0.0 { (shared / (totals[cell / size] + totals[cell % size])) as f32 } else { 0.0 }
    };
    shared.iter().enumerate().map(lin).collect()
}
