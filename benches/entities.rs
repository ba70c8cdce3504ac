//! Throughput of the reading stage on one core: tokenising, stemming, tagging and resolving names.
//!
//! Every pass begins with empty caches. Besides a few invented texts, it reads the first 100 MB of each JSON Lines
//! file (plain or zstd) in `GROUNDSWELL_BENCH_FILES`, a list like `PATH`.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use groundswell_dataflows::document::Document;
use groundswell_dataflows::entities::{Analyser, ReadingSettings};

// The allocator of the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const MOST_BYTES: u64 = 100_000_000;

fn read(path: &Path) -> anyhow::Result<Vec<Document>> {
    let file = File::open(path)?;
    let is_compressed = path.extension().is_some_and(|extension| extension == "zst");
    let input: Box<dyn Read> = if is_compressed { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) };
    let (mut documents, mut bytes) = (Vec::new(), 0);
    for line in BufReader::new(input).lines() {
        let line = line?;
        let row: serde_json::Value = serde_json::from_str(&line)?;
        let [title, text] = ["title", "text"].map(|field| row[field].as_str().unwrap_or_default().to_owned());
        documents.push(Document { title, text, ..Document::default() });
        bytes += line.len() as u64;
        if bytes >= MOST_BYTES {
            break;
        }
    }
    Ok(documents)
}

fn invented() -> Vec<Document> {
    let text = |number| {
        format!(
            "The harbour at Port Selwyn closed on Monday after {number} boats broke loose, Mayor Ilse Brandvold said. \
             Insurers in London, among them Harrow & Finch Ltd., expect to pay more than $4 million. I can't \
             remember a worse night, and nobody at the Coast Guard can either. #SelwynStorm"
        )
    };
    (0..20_000).map(|number| Document { text: text(number), ..Document::default() }).collect()
}

fn reading(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("entities");
    group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_millis(100));
    let mut measure = |name: &str, documents: Vec<Document>| {
        let bytes: usize = documents.iter().map(|document| document.title.len() + document.text.len()).sum();
        group.throughput(Throughput::BytesDecimal(bytes as u64)).bench_function(name, |bencher| {
            bencher.iter(|| {
                let mut analyser = Analyser::new(&ReadingSettings::default());
                documents.iter().for_each(|document| drop(black_box(analyser.analyse(document))));
            })
        });
    };
    measure("invented", invented());
    match std::env::var_os("GROUNDSWELL_BENCH_FILES") {
        Some(files) => std::env::split_paths(&files).for_each(|path| {
            measure(&path.to_string_lossy(), read(&path).expect("a file of JSON Lines"));
        }),
        None => eprintln!("GROUNDSWELL_BENCH_FILES is not set: real text is skipped"),
    }
}

criterion_group!(benches, reading);
criterion_main!(benches);
