use std::collections::BTreeMap;

use fearless_simd::Level;
use proptest::prelude::*;

use crate::key::combine;
use crate::topics::Corpus;
use crate::topics::lda::{Lda, Parameters};

const TOPIC_WORDS: u64 = 20;

/// Documents that each mix two topics, whose words are apart.
fn planted(topics: u64, documents: usize, seed: u64) -> (Corpus, BTreeMap<u64, u64>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut document = |_| {
        let mix = [random.u64(..topics), random.u64(..topics)];
        (0..40).map(|place| combine(mix[usize::from(place >= 30)], random.u64(..TOPIC_WORDS))).collect::<Vec<_>>()
    };
    let topic_of = (0..topics).flat_map(|topic| (0..TOPIC_WORDS).map(move |word| (combine(topic, word), topic)));
    (Corpus::from_stems((0..documents).map(&mut document)), topic_of.collect())
}

fn start(corpus: &Corpus, topics: usize, seed: u64) -> Lda {
    Lda::new(corpus, Parameters { topics, alpha: 0.1, beta: 0.05, seed }, |_| None)
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn planted_topics_are_recovered(topics in 2..20u64, seed: u64) {
        let (corpus, topic_of) = planted(topics, 40 * topics as usize, seed);
        // As in the paper, the model starts with more topics than there are.
        let mut lda = start(&corpus, 2 * topics as usize, seed);
        lda.sample(100);
        let mut overlap = vec![vec![0; topics as usize]; 2 * topics as usize];
        for assigned in lda.into_counts() {
            overlap[usize::from(assigned.topic)][topic_of[&corpus.stems[assigned.word as usize]] as usize] += assigned.count;
        }
        let pure: u32 = overlap.iter().map(|planted| planted.iter().max().unwrap()).sum();
        prop_assert!(f64::from(pure) > 0.97 * corpus.tokens() as f64, "{pure} of {}", corpus.tokens());
    }
}

#[test]
fn threads_and_instruction_sets_do_not_change_the_model() {
    let (corpus, _) = planted(10, 5_000, 1);
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)].into_iter().flatten(),
    );
    for topics in [7, 20, 50, 128] {
        let sample = |(threads, &level)| {
            let mut lda = start(&corpus, topics, 1);
            lda.level = level;
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| lda.sample(2));
            lda.into_counts()
        };
        let models: Vec<_> = (1..).zip(&levels).map(sample).collect();
        assert!(models.iter().all(|model| *model == models[0]));
        assert_eq!(models[0].iter().map(|assigned| assigned.count as usize).sum::<usize>(), corpus.tokens());
    }
}

#[test]
fn the_likelihood_is_the_product_of_each_tokens_probability() {
    let corpus = Corpus::from_stems([[1, 2, 1], [2, 2, 1]]);
    let lda = Lda::new(&corpus, Parameters { topics: 3, alpha: 0.5, beta: 0.25, seed: 0 }, Some);
    // In either document: three draws of one topic, then its words, two of one kind and one of the other.
    let topics: f64 = (0.5 / 1.5) * (1.5 / 2.5) * (2.5 / 3.5);
    let words = (0.25 / 0.5) * (1.25 / 1.5) * (0.25 / 2.5);
    assert!((lda.log_likelihood_per_word() - (topics * words).ln() / 3.0).abs() < 1e-9);
}
