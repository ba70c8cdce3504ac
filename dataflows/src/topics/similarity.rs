//! How close words and topics are in meaning, from 0 to 1, judged by a body of text (section 3.3 of Vavliakis et al.).

use super::contexts::lin_similarities;
use super::settings::Measure;
use crate::analysis::Word;
use crate::key::{Key, KeyMap};

/// What a body of text says about some chosen words.
pub struct Similarity {
    numbers: KeyMap<usize>,
    evidence: Evidence,
}

enum Evidence {
    /// For each word, a bit for each document and the log of how many are set.
    Documents { holders: Vec<Vec<u64>>, log_counts: Vec<f32>, log_documents: f32 },
    /// The similarity of every pair of words, row by row.
    Distributional(Vec<f32>),
}

impl Similarity {
    /// Gathers what `measure` needs to compare `stems`.
    pub fn new(measure: Measure, stems: impl IntoIterator<Item = Key>, texts: &[&[Word]]) -> Self {
        let mut numbers = KeyMap::default();
        for stem in stems {
            let next = numbers.len();
            numbers.entry(stem).or_insert(next);
        }
        let evidence = match measure {
            Measure::Distributional => Evidence::Distributional(lin_similarities(&numbers, texts)),
            Measure::Documents => {
                let mut holders = vec![vec![0u64; texts.len().div_ceil(64)]; numbers.len()];
                for (document, words) in texts.iter().enumerate() {
                    for &number in words.iter().filter_map(|word| numbers.get(&word.stem)) {
                        holders[number][document / 64] |= 1 << (document % 64);
                    }
                }
                let log_counts = holders.iter().map(|bits| libm::logf(in_both(bits, bits) as f32)).collect();
                Evidence::Documents { holders, log_counts, log_documents: libm::logf(texts.len() as f32) }
            }
        };
        Self { numbers, evidence }
    }

    /// The matching average of two lists of the chosen stems: the mean similarity of each word to its best match in
    /// the other list.
    pub fn between(&self, first: &[Key], second: &[Key]) -> f32 {
        let mut best = vec![0.0f32; first.len() + second.len()];
        for (row, a) in first.iter().enumerate() {
            for (column, b) in (first.len()..).zip(second) {
                let similarity = self.of_words(self.numbers[a], self.numbers[b]);
                best[row] = best[row].max(similarity);
                best[column] = best[column].max(similarity);
            }
        }
        best.iter().sum::<f32>() / best.len().max(1) as f32
    }

    fn of_words(&self, a: usize, b: usize) -> f32 {
        match &self.evidence {
            _ if a == b => 1.0,
            Evidence::Distributional(table) => table[a.min(b) * self.numbers.len() + a.max(b)],
            Evidence::Documents { holders, log_counts, log_documents } => {
                let both = in_both(&holders[a], &holders[b]);
                let (rarer, commoner) = (log_counts[a].min(log_counts[b]), log_counts[a].max(log_counts[b]));
                // Words that are in every document say nothing of each other.
                if both == 0 || rarer == *log_documents {
                    return 0.0;
                }
                // Equation 5.
                (1.0 - (commoner - libm::logf(both as f32)) / (log_documents - rarer)).max(0.0)
            }
        }
    }
}

fn in_both(a: &[u64], b: &[u64]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum()
}
