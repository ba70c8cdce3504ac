//! Reads expert topics.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use groundswell_dataflows::document::Document;
use groundswell_dataflows::entities::{Analyser, ReadingSettings};
use groundswell_dataflows::text::fold;
use groundswell_dataflows::topics::{ExpertTopic, MAX_TOPICS};

const FORM: &str = "write each topic on one line, such as `Soccer: goal, league, referee`";

/// The topics in a file with a line `name: words` for each. Lines that begin with `#` are comments.
pub fn read(path: &Path, reading: &ReadingSettings) -> Result<Vec<ExpertTopic>> {
    let text = crate::input::read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut analyser = Analyser::new(reading);
    let mut topics = Vec::new();
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    for (number, line) in (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        add(line, &mut topics, &mut analyser).with_context(|| format!("{}, line {number}", path.display()))?;
    }
    ensure!(!topics.is_empty(), "{} has no topics; {FORM}", path.display());
    Ok(topics)
}

/// Adds a line's words to the topic that it names.
fn add(line: &str, topics: &mut Vec<ExpertTopic>, analyser: &mut Analyser) -> Result<()> {
    ensure!(!line.starts_with(['{', '[']), "this looks like JSON; {FORM}");
    let (name, list) = line.split_once(':').with_context(|| format!("there is no colon; {FORM}"))?;
    let name = name.trim().trim_matches('"');
    ensure!(!name.is_empty(), "there is no name before the colon; {FORM}");
    // Read as a document is, the list yields the same words: hashtags split, punctuation and stop words gone.
    let list = Document { text: list.into(), ..Document::default() };
    let words = analyser.analyse(&list).words;
    ensure!(!words.is_empty(), "`{name}` has no words, or only stop words; {FORM}");

    let index = topics.iter().position(|topic| fold(&topic.name) == fold(name)).unwrap_or(topics.len());
    ensure!(index < MAX_TOPICS, "there are more than {MAX_TOPICS} topics; merge or drop some");
    if index == topics.len() {
        topics.push(ExpertTopic { name: name.into(), words: Vec::new(), stems: Vec::new() });
    }
    for word in words {
        let spelling = word.spelling(&list);
        topics[index].words.push(spelling.into());
        // A bare list may be taken for another language than the documents are.
        topics[index].stems.extend([word.stem, analyser.stem_of(spelling)]);
    }
    Ok(())
}
