//! The cost of each stage after reading, and of the whole graph by method, in microseconds a document on
//! one core. The other benchmarks cover reading, topics and communities.

mod analysed;

use std::sync::Arc;

use analysed::{Corpora, run, timed};
use anyhow::Result;
use groundswell_dataflows::analysis::Analysed;
use groundswell_dataflows::bursts::combinations::{Members, is_telling};
use groundswell_dataflows::chronicle::Wanted;
use groundswell_dataflows::clock::HOUR;
use groundswell_dataflows::document::Document;
use groundswell_dataflows::feed::Documents;
use groundswell_dataflows::run::Job;
use groundswell_dataflows::settings::{Method, Settings};
use groundswell_dataflows::sift::copies::{Copies, fingerprints};
use groundswell_dataflows::sift::spam::Screen;
use groundswell_dataflows::warm::Prior;
use groundswell_dataflows::weights::rates::Rates;
use groundswell_dataflows::weights::vocabulary::Numbering;
use groundswell_dataflows::weights::weigh::{Numbered, Scales};

// The allocator of the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The documents of one worker in one period of a dense stream.
const BATCH: usize = 4000;

fn main() -> Result<()> {
    run(&[
        ("headlines", |corpora| stages(corpora, "reuters_2008_08")),
        ("posts", |corpora| stages(corpora, "blogs_2004_06")),
    ])
}

fn stages(corpora: &Corpora, name: &str) -> Result<()> {
    let (corpus, settings) = (corpora.read(name)?, Settings::new(HOUR));
    let documents = || corpus.iter().map(|read| read.document.clone());
    let graph = |method| whole_graph(documents(), Settings { method, ..settings.clone() });
    let stages: [(&str, &(dyn Fn() -> usize + Sync)); 7] = [
        ("reading", &|| {
            let mut screen = Screen::new(&settings.reading, &[]);
            documents().filter_map(|document| screen.read(document).ok()).count()
        }),
        ("copies", &|| {
            let mut copies = Copies::default();
            corpus.iter().flat_map(fingerprints).filter_map(|print| copies.judge(&print)).count()
        }),
        ("weights", &|| weights(&corpus, &settings)),
        ("combinations", &|| corpus.iter().map(combinations).fold(0, usize::wrapping_add)),
        ("whole graph, burst", &|| graph(Method::Burst)),
        ("whole graph, keygraph", &|| graph(Method::KeyGraph)),
        ("whole graph, auto", &|| graph(Method::Auto)),
    ];
    for (stage, work) in stages {
        let micros = timed(1, || std::hint::black_box(work()))?.1 * 1e6 / corpus.len() as f64;
        println!("{name:16} {stage:22} {micros:6.2} µs a document");
    }
    Ok(())
}

fn weights(corpus: &[Analysed], settings: &Settings) -> usize {
    let (mut numbering, mut scales, mut terms) = (Numbering::default(), Scales::default(), 0);
    let Rates { mut totals, mut shards } = Rates::warmed(&[], 0, &settings.tuning);
    for batch in corpus.chunks(BATCH) {
        let vocabulary = numbering.number(batch.iter().map(|read| (read, true)));
        totals.add(&mut shards, vocabulary.counts.iter(), batch.len() as u64);
        let standing = totals.rates(&shards, &vocabulary.counts, &settings.tuning);
        let mut numbers = &vocabulary.numbers[..];
        for Analysed { analysis, .. } in batch {
            let words =
                Numbered { counts: &vocabulary.counts, rates: &standing, numbers: &numbers[..analysis.words.len()] };
            terms += scales.weigh(analysis, words, &settings.tuning).1.0.len();
            // The number of its source follows those of its words.
            numbers = &numbers[analysis.words.len() + 1..];
        }
    }
    terms
}

fn combinations(read: &Analysed) -> usize {
    let members = Members::new(read.analysis.salient().iter().map(|entity| entity.key), Some(1));
    members.subsets().filter(|&subset| is_telling(subset)).fold(0, |all, subset| all ^ members.key(subset) as usize)
}

fn whole_graph(documents: impl Iterator<Item = Document>, settings: Settings) -> usize {
    let (prior, feed) = (Prior::learn(Vec::new(), &settings), Arc::new(Documents::new(documents, &settings)));
    let job = Job { settings: Arc::new(settings), prior, wanted: Wanted::default(), workers: 1 };
    job.run(feed, Vec::new()).expect("the workers start").len()
}
