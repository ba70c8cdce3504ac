//! Reads expert topics.

use std::path::Path;

use anyhow::{Context, Result};
use groundswell_dataflows::entities::{Analyser, ReadingSettings};
use groundswell_dataflows::topics::ExpertTopic;

/// The topics in a file with a line `name: word word` for each.
pub fn read(path: &Path, reading: &ReadingSettings) -> Result<Vec<ExpertTopic>> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut analyser = Analyser::new(reading);
    let topic = |line: &str| {
        let (name, words) =
            line.split_once(':').with_context(|| format!("{}: expected `name: words`", path.display()))?;
        let words: Vec<String> = words.split_whitespace().map(String::from).collect();
        Ok(ExpertTopic { name: name.into(), stems: words.iter().map(|word| analyser.stem_of(word)).collect(), words })
    };
    text.lines().map(topic).collect()
}
