use std::fs;
use std::io::Write;

use super::*;
use crate::output::json::Stamp;

const ROWS: i64 = 3000;
const STEP: Time = 600;

fn text(row: i64) -> String {
    format!("Café \"{row}\",\nline two{}", " and so on".repeat(60))
}

fn json(row: i64) -> String {
    format!("{}\n", serde_json::json!({"time": Stamp(row * STEP), "text": text(row)}))
}

/// Reads files with these `contents`, and keeps none of them in memory.
fn archive(contents: &[Vec<u8>]) -> (Archive, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    contents.iter().zip(0..).for_each(|(bytes, name)| fs::write(folder.path().join(name.to_string()), bytes).unwrap());
    let input = Input { files: vec![folder.path().into()], ..Input::default() };
    (Archive::read_within(0, &input, 2, &ProgressBar::hidden()).unwrap(), folder)
}

fn share_in_input(archive: &Archive) -> f64 {
    archive.blocks.iter().filter(|block| block.is_in_input()).count() as f64 / archive.blocks.len() as f64
}

fn assert_rows(archive: Archive, rows: i64) {
    let found = archive.in_order().map(|document| document.map(|it| (it.time, it.text)).unwrap());
    assert!(found.eq((0..rows).map(|row| (row * STEP, text(row)))));
}

#[test]
fn plain_files_in_either_order_stay_in_place_and_all_others_give_the_same_documents() {
    let lines: String = (0..ROWS).map(json).collect();
    let cell = |row| format!("{},\"{}\"\r\n", Stamp(row * STEP), text(row).replace('"', "\"\""));
    let table = format!("\u{feff}Export of posts\r\ntime,text\r\n{}", String::from_iter((0..ROWS).map(cell)));
    let mut shuffled: Vec<_> = (0..ROWS).map(json).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    for (bytes, stays) in [
        (lines.trim_end().into(), true),
        (String::from_iter((0..ROWS).rev().map(json)).into_bytes(), true),
        (table.clone().into_bytes(), true),
        (table.encode_utf16().flat_map(u16::to_le_bytes).collect(), false),
        (zstd::encode_all(lines.as_bytes(), 1).unwrap(), false),
        (shuffled.concat().into_bytes(), false),
    ] {
        let (archive, _folder) = archive(&[bytes]);
        assert!(if stays { share_in_input(&archive) > 0.6 } else { share_in_input(&archive) == 0.0 });
        assert_rows(archive, ROWS);
    }
}

#[test]
fn of_many_files_that_cover_the_same_time_only_some_stay_in_place() {
    let (files, rows) = (40, 8 * ROWS);
    let file = |first| String::from_iter((first..rows).step_by(files).map(json)).into_bytes();
    let (archive, _folder) = archive(&Vec::from_iter((0..files as i64).map(file)));
    assert!((0.01..0.5).contains(&share_in_input(&archive)));
    assert_rows(archive, rows);
}

#[test]
fn a_file_may_grow_during_a_run_but_not_be_replaced() {
    let lines = |rows: std::ops::Range<i64>| String::from_iter(rows.map(json)).into_bytes();
    let (grown, folder) = archive(&[lines(0..ROWS)]);
    let mut file = fs::File::options().append(true).open(folder.path().join("0")).unwrap();
    file.write_all(&lines(ROWS..ROWS + 10)).unwrap();
    assert_rows(grown, ROWS);

    let (replaced, folder) = archive(&[lines(0..ROWS)]);
    fs::write(folder.path().join("0"), lines(1..ROWS + 1)).unwrap();
    let error = replaced.in_order().find_map(Result::err).unwrap();
    assert!(error.to_string().contains("has changed during the run"), "{error}");
}
