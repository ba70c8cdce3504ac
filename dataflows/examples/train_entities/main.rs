//! Builds the embedded models of the entity recogniser. `docs/entities.md` gives the whole procedure.

mod corpus;
mod crf;
mod examples;
mod learn;
mod pack;
mod score;
mod variants;

use std::path::{Path, PathBuf};

use groundswell_dataflows::entities::training::Network;
use groundswell_dataflows::entities::{Analyser, ReadingSettings};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: train_entities pack LISTS | train SETS | score SETS
  pack   turns the output of scripts/gazetteer/build.py into lexicon.bin and gazetteer.bin
  train  fits tagger.bin to the labelled sets, each a folder of CoNLL files, and scores it
  score  scores the embedded tagger on the sets that are never trained on";

fn main() -> Result<()> {
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("models");
    let mut arguments = std::env::args().skip(1);
    let settings = ReadingSettings::default();
    match (arguments.next().as_deref(), arguments.next().map(PathBuf::from)) {
        (Some("pack"), Some(lists)) => pack::pack(&lists, &models),
        (Some("train"), Some(sets)) => {
            let model = learn::train(&corpus::training_sentences(&sets)?);
            std::fs::write(models.join("tagger.bin"), &model)?;
            let network = Box::leak(Box::new(Network::read(model.leak())));
            score::report(&mut Analyser::with_network(&settings, network), &sets)
        }
        (Some("score"), Some(sets)) => score::report(&mut Analyser::new(&settings), &sets),
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(2)
        }
    }
}
