//! Community detection on real keyword graphs: its speed (`cut`), and what sampling changes (`sampling`).

mod analysed;
mod peer;

use std::collections::{BTreeMap, BTreeSet};

use analysed::{Corpora, timed};
use anyhow::Result;
use groundswell_dataflows::analysis::{Analysed, Marks};
use groundswell_dataflows::clock::DAY;
use groundswell_dataflows::key::Key;
use groundswell_dataflows::keygraph::{Community, GraphSettings, Link, Strength, communities};
use groundswell_dataflows::topics::betweenness::{self, Edge};
use peer::export;
use serde_json::json;

fn main() -> Result<()> {
    analysed::run(&[("cut", cut), ("sampling", sampling)])
}

/// Exact scores before every single removal.
fn exhaustive() -> GraphSettings {
    GraphSettings { cut_share: 0.0, exact_keywords: usize::MAX, ..GraphSettings::default() }
}

/// The graphs of the headlines of each stretch of some days, whose keywords are their content words.
fn graphs(corpora: &Corpora, days: i64) -> Result<Vec<Vec<Link>>> {
    let documents = corpora.read("reuters_2008_08")?;
    Ok(documents.chunk_by(|a, b| a.document.time / (days * DAY) == b.document.time / (days * DAY)).map(graph).collect())
}

fn graph(documents: &[Analysed]) -> Vec<Link> {
    let mut counts = BTreeMap::<[Key; 2], u32>::new();
    for analysed in documents {
        let words = analysed.analysis.words.iter().filter(|word| !word.marks.contains(Marks::NUMBER));
        let stems: BTreeSet<Key> = words.map(|word| word.stem).collect();
        for &first in &stems {
            stems.range(first..).for_each(|&second| *counts.entry([first, second]).or_default() += 1);
        }
    }
    let settings = GraphSettings::default();
    let links = counts
        .iter()
        .map(|(&[a, b], &together)| ([a, b], Strength { together, rarer: counts[&[a, a]].min(counts[&[b, b]]) }));
    let kept = |&([a, b], strength): &Link| {
        a != b && strength.together >= settings.least_together && strength.probability() >= settings.least_probability
    };
    links.filter(kept).collect()
}

fn cut(corpora: &Corpora) -> Result<()> {
    let links = graphs(corpora, 2)?.into_iter().max_by_key(Vec::len).unwrap_or_default();
    let mut keywords: Vec<Key> = links.iter().flat_map(|(pair, _)| *pair).collect();
    keywords.sort_unstable();
    keywords.dedup();
    let number = |keyword: Key| keywords.partition_point(|&other| other < keyword) as u32;
    let edges: Vec<Edge> = links.iter().map(|(pair, _)| pair.map(number)).collect();

    let (scores, scoring) = timed(1, || betweenness::exact(keywords.len(), &edges))?;
    let (found, cutting) = timed(1, || communities(links.clone(), &exhaustive()))?;
    let (_, by_default) = timed(1, || communities(links.clone(), &GraphSettings::default()))?;
    println!("{} keywords, {} edges, on one thread:", keywords.len(), edges.len());
    println!(
        "exact scores {:.1} ms; communities {cutting:.2} s exhaustively, {:.1} ms by default",
        1e3 * scoring,
        1e3 * by_default
    );
    export(&json!({
        "settings": exhaustive(),
        "edges": edges,
        "probabilities": links.iter().map(|(_, strength)| strength.probability()).collect::<Vec<_>>(),
        "scores": scores,
        "communities": found.iter().map(|one| one.keywords.iter().copied().map(number).collect()).collect::<Vec<Vec<_>>>(),
        "scoring_seconds": scoring,
        "cutting_seconds": cutting,
    }))
}

fn sampling(corpora: &Corpora) -> Result<()> {
    let mut graphs = graphs(corpora, 1)?;
    graphs.retain(|links| links.len() >= 1_000);
    let all =
        |settings: &GraphSettings| graphs.iter().map(|links| communities(links.clone(), settings)).collect::<Vec<_>>();
    let exact = all(&exhaustive());
    let default = GraphSettings::default;
    for (name, settings) in [
        ("256 sources", GraphSettings { exact_keywords: 256, sampled_keywords: 256, ..exhaustive() }),
        ("16 sources", GraphSettings { cut_share: 0.0, ..default() }),
        ("cuts in batches", GraphSettings { exact_keywords: usize::MAX, ..default() }),
        ("16 sources and cuts in batches", default()),
    ] {
        let found = all(&settings);
        let identical = exact.iter().zip(&found).filter(|(exact, found)| exact == found).count();
        let best_match =
            |one: &Community, found: &[Community]| found.iter().map(|other| jaccard(one, other)).fold(0.0, f64::max);
        let matches: Vec<f64> = exact
            .iter()
            .zip(&found)
            .flat_map(|(exact, found)| exact.iter().map(|one| best_match(one, found)))
            .collect();
        println!(
            "{name}: {identical} of {} graphs and {:.0}% of {} communities as with exact scores; mean best Jaccard {:.2}",
            graphs.len(),
            100.0 * matches.iter().filter(|&&best| best == 1.0).count() as f64 / matches.len() as f64,
            matches.len(),
            matches.iter().sum::<f64>() / matches.len() as f64,
        );
    }
    Ok(())
}

fn jaccard(a: &Community, b: &Community) -> f64 {
    let shared = a.keywords.iter().filter(|keyword| b.keywords.contains(keyword)).count();
    shared as f64 / (a.keywords.len() + b.keywords.len() - shared) as f64
}
