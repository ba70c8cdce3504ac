//! The engine as a library, against the command.

use std::process::Command;

use groundswell_dataflows::{Document, HOUR, Settings, detect};
use serde_json::Value;
use tempfile::NamedTempFile;

fn output(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_groundswell")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn rows(lines: &str) -> impl DoubleEndedIterator<Item = Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn the_library_finds_what_the_command_finds() {
    let (archive, file) = (output(&["demo", "--archive"]), NamedTempFile::new().unwrap());
    std::fs::write(&file, &archive).unwrap();
    let listed = output(&["detect", file.path().to_str().unwrap(), "--period", "1h", "--format", "jsonl"]);
    let listed: Vec<_> = rows(&listed).map(|event| (event["id"].clone(), event["documents"].clone())).collect();

    let documents = rows(&archive).rev().map(|row| {
        let field = |name| row[name].as_str().unwrap();
        let time = field("time").parse::<jiff::Timestamp>().unwrap().as_second();
        let (id, source, text) = (field("id").into(), field("source").into(), field("text").into());
        Document { id, time, source, text, ..Document::default() }
    });
    let events = detect(documents, Settings::new(HOUR)).unwrap();
    let found: Vec<_> = events.iter().map(|it| (format!("{:016x}", it.id).into(), it.documents.into())).collect();
    assert!(found.len() >= 7);
    assert_eq!(listed, found);
}

#[test]
fn no_documents_make_no_events() {
    assert_eq!(detect([], Settings::new(HOUR)).unwrap(), []);
}
