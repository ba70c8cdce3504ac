//! The documents that the command learns from, and those that judge its words.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use groundswell_dataflows::analysis::{Entity, Word};
use groundswell_dataflows::document::Document;
use groundswell_dataflows::entities::Analyser;
use groundswell_dataflows::key::Key;
use groundswell_dataflows::sample::Sample;

use crate::input::Input;
use crate::output::{progress, say};
use crate::view::words;

/// The most documents that the model learns from.
const SAMPLE_SIZE: usize = 16_000;

/// An entity that `--entity` may mean.
pub struct Candidate {
    /// How many documents use each of its names.
    names: BTreeMap<String, u64>,
    exact: bool,
    pub sample: Sample<Document>,
}

impl Candidate {
    fn new() -> Self {
        Self { names: BTreeMap::new(), exact: false, sample: Sample::new(SAMPLE_SIZE) }
    }

    fn documents(&self) -> u64 {
        self.names.values().sum()
    }

    /// Its most used name.
    pub fn name(&self) -> &str {
        self.names.iter().max_by_key(|&(_, uses)| uses).map_or("", |(name, _)| name)
    }
}

/// A sample of the whole input.
pub fn sample(input: &Input, threads: usize) -> Result<Sample<Document>> {
    let mut sample = Sample::new(SAMPLE_SIZE);
    let offer = |documents: Vec<Document>| {
        documents.into_iter().for_each(|document| _ = sample.offer(document.identity(), document));
        Ok(())
    };
    let mut threads = vec![(); threads];
    say(input.read(&mut threads, &progress::bytes("reading"), |(), documents| Ok(documents), offer)?.summary());
    Ok(sample)
}

/// The entity called `name`, if `least` documents name it, or else the commonest with `name` in its own.
pub fn about(input: &Input, name: &str, least: u64, analysers: &mut [Analyser]) -> Result<(Key, Candidate)> {
    let wanted = words(name);
    // The recogniser knows aliases, such as "US" for "United States".
    let alone = analysers[0].analyse(&Document { text: format!("They spoke of {name} today."), ..Document::default() });
    let alias = alone.entities.first().filter(|_| alone.entities.len() == 1).map(|entity| entity.key);
    let exact = |entity: &Entity| Some(entity.key) == alias || words(&entity.name) == wanted;

    let matches = |analyser: &mut Analyser, documents: Vec<Document>| {
        let mut found = Vec::new();
        for document in documents {
            let entities = analyser.analyse(&document).entities.into_iter();
            let matching = entities.filter(|entity| Some(entity.key) == alias || words(&entity.name).contains(&wanted));
            found.extend(matching.map(|entity| (entity, document.clone())));
        }
        Ok(found)
    };
    let mut candidates = BTreeMap::<Key, Candidate>::new();
    let collect = |found: Vec<(Entity, Document)>| {
        for (entity, document) in found {
            let candidate = candidates.entry(entity.key).or_insert_with(Candidate::new);
            candidate.exact |= exact(&entity);
            *candidate.names.entry(entity.name.into()).or_default() += 1;
            candidate.sample.offer(document.identity(), document);
        }
        Ok(())
    };
    say(input.read(analysers, &progress::bytes("reading"), matches, collect)?.summary());

    let mut candidates = Vec::from_iter(candidates);
    candidates.sort_by_key(|(_, one)| Reverse((one.exact && one.documents() >= least, one.documents())));
    let others: Vec<_> =
        candidates.iter().skip(1).take(5).map(|(_, one)| format!("{} ({})", one.name(), one.documents())).collect();
    if !others.is_empty() {
        say(format!("other names that match: {}", others.join(", ")));
    }
    candidates.into_iter().next().with_context(|| {
        format!(
            "no document names {name:?}; `groundswell entities` lists the names found, and --gazetteer adds your own"
        )
    })
}

/// The words of each document of a reference corpus.
pub fn reference(path: &Path, analysers: &mut [Analyser]) -> Result<Vec<Vec<Word>>> {
    let input = Input { files: vec![path.into()], undated: true, ..Input::default() };
    let mut texts = Vec::new();
    let words = |analyser: &mut Analyser, documents: Vec<Document>| {
        Ok(documents.iter().map(|document| analyser.analyse(document).words).collect::<Vec<_>>())
    };
    let keep = |batch| {
        texts.extend(batch);
        Ok(())
    };
    let tally = input.read(analysers, &progress::bytes("reference"), words, keep).context("--reference-corpus")?;
    anyhow::ensure!(tally.documents > 0, "--reference-corpus: {} has no documents", path.display());
    say(format!("reference corpus: {}", tally.summary()));
    Ok(texts)
}
