use proptest::collection::vec;
use proptest::prelude::*;

use crate::analysis::{Marks, Word};
use crate::key::Key;
use crate::topics::Measure;
use crate::topics::similarity::Similarity;

const WORDS: Key = 12;

fn by_documents(texts: &[Vec<Key>], a: Key, b: Key) -> f64 {
    let log_hits =
        |words: &[Key]| (texts.iter().filter(|text| words.iter().all(|word| text.contains(word))).count() as f64).ln();
    let (first, second) = (log_hits(&[a]), log_hits(&[b]));
    let distance = (first.max(second) - log_hits(&[a, b])) / (log_hits(&[]) - first.min(second));
    if distance.is_finite() { (1.0 - distance).max(0.0) } else { 0.0 }
}

fn by_contexts(texts: &[Vec<Key>], a: Key, b: Key) -> f64 {
    let (mut shared, mut total) = (0.0, 0.0);
    for offset in [-3, -2, -1, 1, 2, 3] {
        let neighbours = |text: &Vec<Key>| -> Vec<(Key, Key)> {
            (0..text.len()).filter_map(|at| Some((text[at], *text.get(at.checked_add_signed(offset)?)?))).collect()
        };
        let pairs: Vec<(Key, Key)> = texts.iter().flat_map(neighbours).collect();
        let count = |word: Option<Key>, context: Option<Key>| {
            pairs.iter().filter(|pair| word.is_none_or(|w| w == pair.0) && context.is_none_or(|c| c == pair.1)).count()
                as f64
        };
        for context in (0..WORDS).map(Some) {
            let [first, second] = [Some(a), Some(b)].map(|word| {
                (count(word, context) * count(None, None) / (count(word, None) * count(None, context))).ln().max(0.0)
            });
            total += first + second;
            shared += if first > 0.0 && second > 0.0 { first + second } else { 0.0 };
        }
    }
    if total > 0.0 { shared / total } else { 0.0 }
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn both_measures_agree_with_their_formulas(
        texts in vec(vec(0..WORDS, 0..8), 0..90), first in vec(0..WORDS, 1..4), second in vec(0..WORDS, 1..4),
    ) {
        let word = |&stem: &Key| Word { stem, start: 0, len: 0, marks: Marks::empty(), entity: Word::NO_ENTITY };
        let words: Vec<Vec<Word>> = texts.iter().map(|text| text.iter().map(word).collect()).collect();
        let words: Vec<&[Word]> = words.iter().map(Vec::as_slice).collect();
        for measure in [Measure::Documents, Measure::Distributional] {
            let formula = if measure == Measure::Documents { by_documents } else { by_contexts };
            let best = |word: Key, others: &[Key]| {
                others.iter().map(|&other| if word == other { 1.0 } else { formula(&texts, word, other) }).fold(0.0, f64::max)
            };
            let matches = first.iter().map(|&word| best(word, &second)).chain(second.iter().map(|&word| best(word, &first)));
            let expected = matches.sum::<f64>() / (first.len() + second.len()) as f64;
            let found = Similarity::new(measure, first.iter().chain(&second).copied(), &words).between(&first, &second);
            prop_assert!((f64::from(found) - expected).abs() < 1e-4, "{measure:?}: {found} is not {expected}");
        }
    }
}
