//! Exact-span scores over persons, organisations and locations, with each sentence as a document.

use std::path::Path;

use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::document::Document;
use groundswell_dataflows::entities::Analyser;

use crate::Result;
use crate::corpus::{self, Labelled};

const HELD_OUT: [&str; 3] = ["conll2003", "worldwide", "tweebank"];

pub fn report(analyser: &mut Analyser, sets: &Path) -> Result<()> {
    for set in HELD_OUT {
        let (mut right, mut found, mut wanted) = (0.0, 0.0, 0.0);
        for sentence in corpus::read(&sets.join(set).join("dev.conll.zst"))? {
            let Labelled { text, mut names } = sentence.join(|_| true);
            let document = Document { text, ..Document::default() };
            let mut mentions = analyser.mentions(&document);
            names.retain(|(_, kind)| *kind != Kind::Other);
            mentions.retain(|mention| mention.kind != Kind::Other);
            right += mentions.iter().filter(|it| names.contains(&(it.start..it.end, it.kind))).count() as f64;
            found += mentions.len() as f64;
            wanted += names.len() as f64;
        }
        let (f1, precision, recall) = (2.0 * right / (found + wanted), right / found, right / wanted);
        println!("{set:10} F1 {f1:.3}  precision {precision:.3}  recall {recall:.3}");
    }
    Ok(())
}
