//! Seeded mutation fuzzing of the text readers, and the division of an input into shares.

use std::fs;
use std::io::Cursor;

use super::files::Opened;
use super::*;

/// Bytes that mean something to one of the formats.
const MARKS: [&str; 28] = [
    "\"",
    "\"\"",
    "\\",
    "\n",
    "\r",
    "\t",
    ",",
    ";",
    ":",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    "</",
    "<!--",
    "<![CDATA[",
    "&",
    "=",
    ".",
    "-",
    "+",
    "é",
    "\u{feff}",
    "99999999999999999999",
    "0",
    " PM",
];

fn mutate(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..5) {
        let at = random.usize(..=bytes.len());
        let end = (at + random.usize(..24)).min(bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, random.u8(..)),
            2 => _ = bytes.drain(at..end),
            3 => _ = bytes.splice(at..at, bytes[at..end].to_vec()),
            _ => _ = bytes.splice(at..end.min(at + random.usize(..2)), random.choice(MARKS).unwrap().bytes()),
        }
    }
}

/// A stream that gives a few bytes at a time.
struct Trickle(Cursor<Vec<u8>>, usize);

impl std::io::Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

/// The documents and the number of bad rows, when `bytes` arrive `step` at a time.
fn parse(bytes: &[u8], step: usize, scratch: &mut Scratch) -> Result<(Vec<Document>, u64)> {
    let (input, reader) = (Input::default(), Box::new(Trickle(Cursor::new(bytes.into()), step)));
    let opened = Opened { magic: bytes[..bytes.len().min(8)].into(), reader, in_place: false };
    let mut source = formats::source(Path::new("-"), opened, &input, &ProgressBar::hidden())?;
    let (mut documents, mut bad) = (Vec::new(), 0);
    while let Some(part) = source.next(scratch)? {
        let mut builder = Builder::new(&input);
        part(scratch, &mut builder)?;
        let (draft, findings) = builder.finish()?;
        documents.extend(draft.documents);
        bad += findings.bad;
    }
    Ok((documents, bad))
}

fn rounds() -> usize {
    std::env::var("GROUNDSWELL_FUZZ_ROUNDS").map_or(40, |rounds| rounds.parse().unwrap())
}

#[test]
fn damaged_files_cause_no_panic_and_whole_ones_may_arrive_in_any_pieces() {
    let (mut random, mut scratch) = (fastrand::Rng::with_seed(1), Scratch::default());
    let (samples, _) = files::list(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats")]).unwrap();
    for sample in samples {
        let mut bytes = Vec::new();
        let mut opened = files::open(&sample.path, false, &ProgressBar::hidden());
        if !opened.as_mut().is_ok_and(|file| file.reader.read_to_end(&mut bytes).is_ok() && !bytes.starts_with(b"PK")) {
            continue;
        }
        let whole = parse(&bytes, usize::MAX, &mut scratch).ok();
        for step in [1, 7, 100] {
            assert_eq!(parse(&bytes, step, &mut scratch).ok(), whole, "{:?}, {step} at a time", sample.path);
        }
        for _ in 0..rounds() {
            let mut damaged = bytes.clone();
            mutate(&mut damaged, &mut random);
            _ = parse(&damaged, random.usize(50..3000), &mut scratch);
        }
    }
}

#[test]
fn damaged_dates_cause_no_panic_and_agree_with_a_strict_parser() {
    let mut random = fastrand::Rng::with_seed(2);
    let samples = [
        "9999-12-30T23:59:60.5-05:30",
        "Wed Mar 13 9:20 p.m. GMT+1 2024",
        "03/04/21 24:00",
        "20240313T0920Z",
        "45364.5",
        "2024-02-29T09:20:00.25Z",
    ];
    for _ in 0..rounds() * 1000 {
        let mut date: Vec<u8> = random.choice(samples).unwrap().into();
        mutate(&mut date, &mut random);
        if let Ok(dates::Reading::Certain(time)) = dates::read(&String::from_utf8_lossy(&date), None, &TimeZone::UTC) {
            assert!(jiff::Timestamp::from_second(time).is_ok());
            let strict = str::from_utf8(&date).ok().and_then(|date| date.parse::<jiff::Timestamp>().ok());
            assert!(
                strict.is_none_or(|strict| strict.as_nanosecond().div_euclid(1_000_000_000) == time.into()),
                "{}",
                date.escape_ascii()
            );
        }
    }
}

#[test]
fn shares_are_disjoint_and_complete() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows = (0..90_000).map(|row| format!("{row},2024-03-13,some words\n"));
    fs::write(&file, "id,date,text\n".to_owned() + &String::from_iter(rows)).unwrap();
    let mut ids: Vec<u32> = Vec::new();
    for own in 0..3 {
        let input = Input { files: vec![file.path().into()], share: Some((own, 3)), ..Input::default() };
        let keep = |batch: Vec<Document>| {
            ids.extend(batch.iter().map(|document| document.id.parse::<u32>().unwrap()));
            Ok(())
        };
        assert!(input.read(&mut [(); 2], &ProgressBar::hidden(), |(), batch| Ok(batch), keep).unwrap().documents > 0);
    }
    ids.sort_unstable();
    assert!(ids.into_iter().eq(0..90_000));
}
