//! The speed of the Gibbs sampler (`sampler`), and the cost of topics in a stream (`stream`, `paper`).

mod analysed;
mod peer;

use std::sync::Arc;

use analysed::{Corpora, timed};
use anyhow::Result;
use groundswell_dataflows::analysis::Analysed;
use groundswell_dataflows::clock::DAY;
use groundswell_dataflows::key::KeySet;
use groundswell_dataflows::topics::lda::{Lda, Parameters};
use groundswell_dataflows::topics::{Corpus, TopicModels, TopicSettings};
use peer::export;
use serde_json::json;

const ITERATIONS: u32 = 100;

fn main() -> Result<()> {
    analysed::run(&[("sampler", sampler), ("stream", stream), ("paper", paper)])
}

fn sampler(corpora: &Corpora) -> Result<()> {
    let documents = corpora.read("reuters_21578")?;
    let corpus = Corpus::from_stems(documents.iter().map(|one| one.analysis.words.iter().map(|word| word.stem)));
    let TopicSettings { topics, alpha, beta, .. } = TopicSettings::paper();
    let mut runs = Vec::new();
    for threads in [1, 2] {
        let (lda, seconds) = timed(threads, || {
            let mut lda = Lda::new(&corpus, Parameters { topics, alpha, beta, seed: 1 }, |_| None);
            lda.sample(ITERATIONS);
            lda
        })?;
        let (millions, likelihood) =
            (corpus.tokens() as f64 * f64::from(ITERATIONS) / seconds / 1e6, lda.log_likelihood_per_word());
        println!(
            "sampler, {threads} thread(s): {millions:.1} million samples/s, log-likelihood {likelihood:.4} a word"
        );
        runs.push(json!({"threads": threads, "seconds": seconds, "likelihood": likelihood}));
    }
    let words: Vec<_> = (0..corpus.documents()).map(|index| corpus.document(index)).collect();
    export(
        &json!({"topics": topics, "alpha": alpha, "beta": beta, "iterations": ITERATIONS, "documents": words, "runs": runs}),
    )
}

fn stream(corpora: &Corpora) -> Result<()> {
    for name in ["reuters_2008_08", "blogs_2004_06"] {
        let documents: Vec<_> = corpora.read(name)?.into_iter().map(Arc::new).collect();
        report(&format!("{name} by day"), &days(&documents), &TopicSettings::default())?;
        report(&format!("{name} as 3 intervals, each all of it"), &[&documents[..]; 3], &TopicSettings::default())?;
    }
    Ok(())
}

fn paper(corpora: &Corpora) -> Result<()> {
    let documents: Vec<_> = corpora.read("reuters_2008_08")?.into_iter().map(Arc::new).collect();
    report("reuters_2008_08 by day, with the paper's settings", &days(&documents), &TopicSettings::paper())
}

fn days(documents: &[Arc<Analysed>]) -> Vec<&[Arc<Analysed>]> {
    documents.chunk_by(|a, b| a.document.time / DAY == b.document.time / DAY).collect()
}

/// Rebuilds after each interval, and labels each interval by the models of the one before.
fn report(name: &str, intervals: &[&[Arc<Analysed>]], settings: &TopicSettings) -> Result<()> {
    let sample = |interval: &&[Arc<Analysed>]| {
        let mut sample = interval.to_vec();
        sample.sort_by_key(|analysed| analysed.identity);
        sample.truncate(settings.sample_size);
        sample
    };
    let samples: Vec<_> = intervals.iter().map(sample).collect();
    let (models, training) = timed(1, || {
        let mut models = vec![TopicModels::default()];
        for (sample, interval) in samples.iter().zip(intervals) {
            models.push(models[models.len() - 1].rebuild(sample, interval.len() as u64, settings));
        }
        models
    })?;
    let (labels, labelling) = timed(1, || {
        let keys = |(interval, models): (&&[Arc<Analysed>], &TopicModels)| -> Vec<_> {
            interval.iter().filter_map(|analysed| Some(models.label(&analysed.analysis)?.key)).collect()
        };
        intervals.iter().zip(&models).skip(1).map(keys).collect::<Vec<_>>()
    })?;

    let documents =
        |intervals: &[&[Arc<Analysed>]]| intervals.iter().map(|interval| interval.len()).sum::<usize>() as f64;
    let labelled = |labels: &[Vec<_>]| labels.iter().map(Vec::len).sum::<usize>() as f64;
    let lasting = |pair: &[Vec<_>]| {
        let before: KeySet = pair[0].iter().copied().collect();
        pair[1].iter().filter(|key| before.contains(key)).count()
    };
    println!(
        "{name}: {:.1} ms a rebuild; {:.2} µs of training and {:.2} µs of labelling a document; {:.0}% get a topic, \
         {:.0}% of those one that outlasted a rebuild",
        1e3 * training / intervals.len() as f64,
        1e6 * training / documents(intervals),
        1e6 * labelling / documents(&intervals[1..]),
        100.0 * labelled(&labels) / documents(&intervals[1..]),
        100.0 * labels.windows(2).map(lasting).sum::<usize>() as f64 / labelled(&labels[1..]),
    );
    Ok(())
}
