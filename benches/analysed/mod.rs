//! Analysed corpora and a stopwatch, for the benchmarks of stages, topics and communities.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use groundswell_dataflows::analysis::Analysed;
use groundswell_dataflows::document::Document;
use groundswell_dataflows::entities::{Analyser, ReadingSettings};
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    time: String,
    #[serde(default)]
    title: String,
    #[serde(default)]
    text: String,
}

/// Runs the parts of a benchmark that the command line names, or all of them.
pub fn run(parts: &[(&str, Part)]) -> Result<()> {
    let Some(shared) = std::env::var_os("GROUNDSWELL_SHARED") else {
        eprintln!("skipped: GROUNDSWELL_SHARED does not name the folder of corpora");
        return Ok(());
    };
    let corpora = Corpora(PathBuf::from(shared).join("corpora"));
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let wanted = |name: &str| named.is_empty() || named.iter().any(|other| other == name);
    parts.iter().filter(|(name, _)| wanted(name)).try_for_each(|(_, part)| part(&corpora))
}

type Part = fn(&Corpora) -> Result<()>;

/// The folder of corpora.
pub struct Corpora(PathBuf);

impl Corpora {
    /// A corpus, in order of time.
    pub fn read(&self, name: &str) -> Result<Vec<Analysed>> {
        let path = self.0.join(name).join("docs.jsonl.zst");
        let file = File::open(&path).with_context(|| format!("cannot open {}", path.display()))?;
        let mut analyser = Analyser::new(&ReadingSettings::default());
        let mut documents = Vec::new();
        for row in serde_json::Deserializer::from_reader(BufReader::new(zstd::Decoder::new(file)?)).into_iter() {
            let Row { time, title, text } = row?;
            let document =
                Document { time: time.parse::<jiff::Timestamp>()?.as_second(), title, text, ..Document::default() };
            documents.push(Analysed { identity: document.identity(), analysis: analyser.analyse(&document), document });
        }
        documents.sort_by_key(|analysed| analysed.document.time);
        Ok(documents)
    }
}

/// The result of some work on a number of threads, with its least time in seconds over three runs.
pub fn timed<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Result<(T, f64)> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let once = || {
        let start = Instant::now();
        (work(), start.elapsed().as_secs_f64())
    };
    Ok(pool.install(|| [once(), once()].into_iter().fold(once(), |best, run| if run.1 < best.1 { run } else { best })))
}
