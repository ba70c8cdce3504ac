//! The readers, through `groundswell read`: exporters' files, people's habits, and refusals.

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use self::common::{command, parse, succeeded};

const TIME: &str = "2024-03-13T09:20:00Z";

fn samples(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(folder)).unwrap();
    let others = ["README.md", ".gitattributes", "refuse", "day-only"];
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| !others.iter().any(|other| path.ends_with(other)));
    paths.sort();
    paths
}

fn read(content: impl AsRef<[u8]>, options: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("export"), content).unwrap();
    command(&folder, "read export").args(options).output().unwrap()
}

#[track_caller]
fn documents(output: Output) -> Vec<Value> {
    parse(&succeeded(output).0)
}

#[track_caller]
fn column(content: impl AsRef<[u8]>, options: &[&str], field: &str) -> Vec<String> {
    documents(read(content, options)).iter().map(|document| document[field].as_str().unwrap().into()).collect()
}

#[track_caller]
fn assert_refused(output: Output, words: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} in {message}");
}

#[test]
fn every_sample_gives_its_documents() {
    for paths in [samples(""), samples("day-only")] {
        let expected = parse(&fs::read_to_string(paths[0].with_file_name("expected.jsonl")).unwrap());
        for path in paths {
            let found = documents(command(".", "read").arg(&path).output().unwrap());
            assert_eq!(found.len(), expected.len(), "{path:?}");
            for wanted in &expected {
                let is_it = |document: &Value| {
                    let text =
                        format!("{} {}", document["title"].as_str().unwrap(), document["text"].as_str().unwrap());
                    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                    let clean =
                        !["<", "&amp;", "blurb", "chars]", "[removed]", "tracker"].iter().any(|it| text.contains(it));
                    document["time"] == wanted["time"] && text.contains(wanted["text"].as_str().unwrap()) && clean
                };
                assert!(found.iter().any(is_it), "{path:?} lacks {wanted}");
            }
        }
    }
}

#[test]
fn refusals_name_the_file_the_cause_and_the_way_out() {
    let causes: [&[&str]; 7] = [
        &["`date`", "03/04/2021", "3 April 2021", "4 March 2021", "--date-order"],
        &["Git LFS pointer"],
        &["no documents", "`status`, `code`, `message`"],
        &["no text", "`tweet_id`, `created_at`", "--text-field"],
        &["no time", "`id`, `source`, `text`", "--time-field"],
        &["gzip data ends early"],
        &["Parquet file is damaged"],
    ];
    for (path, cause) in samples("refuse").iter().zip(causes) {
        let words = [cause, &[path.to_str().unwrap()]].concat();
        assert_refused(command(".", "detect").arg(path).output().unwrap(), &words);
    }
}

#[test]
fn other_exporters_need_no_options() {
    let text = "The bridge is open";
    let exports = [
        json!({"hits": {"total": 1, "hits": [{"_id": "1", "_source": {"published": TIME, "body": text}}]}}),
        json!({"kind": "Listing", "data": {"children": [{"data": {"created_utc": 1710321600, "selftext": text}}]}}),
        json!({"feed": [{"post": {"author": {"handle": "a", "createdAt": "2020-01-01"}, "indexedAt": "2025-01-01",
            "record": {"createdAt": TIME, "text": text}}}]}),
        json!([{"date": "2024-03-13T11:20:00", "date_gmt": "2024-03-13T09:20:00", "modified": "2025-01-01",
            "content": {"rendered": format!("<p>{text}</p>")}}]),
        json!({"_id": {"$oid": "65f1"}, "createdAt": {"$date": {"$numberLong": "1710321600000"}}, "message": text}),
        json!({"response": {"results": [{"webPublicationDate": TIME, "fields": {"bodyText": text}}]}}),
        json!({"updated_at": "2025-01-01", "user": {"description": "Not this one"}, "Posted At": TIME, "post_body": text}),
        json!({"title": "Export", "exported_at": "2025-01-01", "chats": {"list": [{"messages": [{"date": TIME, "text": text}]}]}}),
        json!({"message": "ok", "timestamp": "2025-01-01", "data": [{"date": TIME, "text": text}]}),
        json!({"päivä": TIME, "kieli": "en", "viesti": text}),
    ];
    let mut files: Vec<_> = exports.iter().flat_map(|export| [export.to_string(), format!("{export:#}")]).collect();
    files.extend([
        format!("window.YTD.tweets.part0 = [\n{}\n]", json!({"tweet": {"created_at": TIME, "full_text": text}})),
        format!("<posts><row Id=\"1\" CreationDate=\"{TIME}\" Body=\"&lt;p&gt;{text}\" /></posts>"),
        format!("Date,Time,Text\n13/03/2024,9:20 AM,{text}\n"),
        format!("sep=|\nuser.created_at|created_at|text\n2020-01-01|{TIME}|{text}\n"),
        format!("date, text\n{TIME}, {text}\n"),
        format!("7\t{TIME}\t{text}\n"),
        format!("date,text\r{TIME},{text}\rdate,text\r"),
    ]);
    for file in files {
        let found = documents(read(&file, &[]));
        assert_eq!((found.len(), &found[0]["time"], &found[0]["text"]), (1, &json!(TIME), &json!(text)), "{file}");
    }
}

#[test]
fn a_headline_with_lists_is_no_page() {
    let row = json!({"date": TIME, "title": "a", "children": [], "revisions": [{"date": TIME, "title": "b"}]});
    assert_eq!(column(row.to_string(), &[], "title"), ["a"]);
}

#[test]
fn a_text_in_several_pieces_is_read_whole() {
    for file in [
        json!({"date": TIME, "title": ["a"], "content": [{"value": "b"}, {"value": "c"}]}).to_string(),
        format!("<item><date>{TIME}</date><text>b</text><title>a</title><text>c</text></item>"),
    ] {
        assert_eq!([column(&file, &[], "title"), column(&file, &[], "text")], [["a"], ["b\nc"]], "{file}");
    }
}

#[test]
fn half_an_emoji_does_not_cost_the_row() {
    let row = r#"{"date": "2024-03-13", "text": "\ud83c\udf89 \\ud83d \udf89 cut \ud83d", "note": "\ud83d"}"#;
    for file in [format!("{row}\n{row}\n"), format!("{{\"data\": [{row}, {row}]}}")] {
        assert_eq!(column(file, &[], "text"), ["🎉 \\ud83d \u{fffd} cut \u{fffd}"; 2]);
    }
}

#[test]
fn options_override_the_fields() {
    let row = json!({"time": "2020-01-01", "text": "no", "id": 1, "place": {"Seen At": TIME, "note": "yes"}, "k": 7});
    let options =
        ["--time-field", "place.seen_at", "--text-field", "place.note", "--source-field", "id", "--id-field", "k"];
    let output = read(row.to_string(), &options);
    assert!(String::from_utf8_lossy(&output.stderr).contains("time `place.Seen At`; text `place.note`"));
    assert_eq!(
        documents(output),
        [json!({"id": "7", "time": TIME, "title": "", "text": "yes", "source": "1", "url": ""})]
    );
    assert_refused(read("date,text\n2024-03-13,a\n", &["--source-field", "outlet"]), &["`outlet`", "`date`, `text`"]);
}

#[test]
fn a_missing_time_is_not_replaced_by_a_decoy() {
    let row = json!({"date_download": TIME, "date_publish": null, "maintext": "a"});
    assert_refused(read(row.to_string(), &[]), &["`date_publish` is empty"]);
}

#[test]
fn dates_are_read_as_people_write_them() {
    let dates = "2024-03-13 09:20|2024-03-13T10:20:00.5+01:00|2024-03-13 04:20:00-05|2024/03/13 9:20:00 UTC|\
        Wed, 13 Mar 2024 01:20:00 PST|Wed Mar 13 09:20:00 +0000 2024|March 13th, 2024 at 9:20 a.m.|13-Mar-24 09:20|\
        Wed Mar 13 2024 14:50:00 GMT+0530 (India Standard Time)|12 March 2024 11:20 PM HST|13. März 2024, 09.20 Uhr|\
        3/13/24 9:20 AM|20240313T092000Z|20240313092000|1710321600|1710321600.25|1710321600000|1710321600000000|\
        1710321600000000000|45364.388888889|2024年3月13日 9:20|2024-03-13T10:20:00+01:00[Europe/Paris]";
    for (date, time) in
        dates.split('|').zip(column(format!("date\ttext\n{}\ta", dates.replace('|', "\ta\n")), &[], "time"))
    {
        assert_eq!(time, TIME, "{date}");
    }
    let midnights = column("date,text\n2024-03-13,a\n13 March 2024 12:00 AM,b\n20240313,c\n45364,d\n", &[], "time");
    assert_eq!(midnights, ["2024-03-13T00:00:00Z"; 4]);
    for date in
        ["2024", "0", "2024-02-30", "March 2024", "2024-03-13 25:00", "2024-03-13 09:20 IST", "1.71E+09", "24-03-13"]
    {
        assert_refused(read(format!("date,text\n{date},a\n"), &[]), &["export:2", date]);
    }
}

#[test]
fn the_zone_serves_only_times_without_one() {
    let times =
        column("date,text\n2024-03-13 14:50,a\n2024-03-13 09:20Z,b\n1710321600,c\n", &["--timezone", "+05:30"], "time");
    assert_eq!(times, [TIME; 3]);
}

#[test]
fn one_row_anywhere_settles_day_and_month_for_the_whole_file() {
    let rows: String = (0..60_000).map(|row| format!("03/04/2021,the text of row number {row}\n")).collect();
    for (witness, day) in [("13/04/2021", "2021-04-03"), ("04/13/2021", "2021-03-04")] {
        let mut first = documents(read(format!("date,text\n{witness},a\n{rows}"), &["--workers", "1"]));
        let last = documents(read(format!("date,text\n{rows}{witness},a\n"), &["--workers", "3"]));
        first.rotate_left(1);
        assert!(first == last && last[0]["time"] == format!("{day}T00:00:00Z"));
    }
    assert_refused(read(format!("date,text\n13/04/2021,a\n{rows}04/13/2021,b\n"), &[]), &["export:2", "line 60003"]);
    assert_eq!(column("date,text\n03/04/2021,a\n", &["--date-order", "mdy"], "time"), ["2021-03-04T00:00:00Z"]);
}

#[test]
fn other_encodings_are_named_or_refused() {
    let latin = b"date,text\n2024-03-13,plain\n2024-03-13,caf\xe9\n";
    assert_refused(read(latin, &[]), &["export:3", "--encoding"]);
    assert_refused(read(&latin[..latin.len() - 1], &[]), &["--encoding"]);
    assert_eq!(column(latin, &["--encoding", "windows-1252"], "text"), ["plain", "café"]);
    let feed = b"<?xml version='1.0' encoding='ISO-8859-1'?><rss><item><pubDate>2024-03-13</pubDate><title>caf\xe9</title></item></rss>";
    assert_eq!(column(feed, &[], "title"), ["café"]);
}

#[test]
fn quote_marks_in_unquoted_tsv_are_text() {
    let texts = ["\"Over\" says the mayor", "\"Never closed", "a pipe of 3\"", "\"Last"];
    let rows: String = texts.iter().map(|text| format!("{TIME}\t{text}\n")).collect();
    assert_eq!(column(format!("date\ttext\n{rows}"), &[], "text"), texts);
}

#[test]
fn every_container_gives_the_same_documents_across_many_parts() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = ["word ", "é", "\"", ",", "\n", "\r\n", "\\", "{", "]", ";", "🎉", "and some more words "];
    let texts: Vec<String> = (0..20_000)
        .map(|_| format!("a{}z", String::from_iter((0..20).map(|_| random.choice(pieces).unwrap()))))
        .collect();
    let rows: Vec<_> = texts.iter().map(|text| json!({"time": TIME, "text": text})).collect();
    let mut table = csv::Writer::from_writer(b"time,text\n".to_vec());
    texts.iter().for_each(|text| table.write_record([TIME, text]).unwrap());
    let plain = read(String::from_iter(rows.iter().map(|row| format!("{row}\n"))), &["--workers", "1"]).stdout;
    assert!(
        parse(str::from_utf8(&plain).unwrap()).iter().map(|document| document["text"].as_str().unwrap()).eq(&texts)
    );
    let json = [format!("{:#}", json!(rows)), json!({"results": rows}).to_string()].map(String::into_bytes);
    for file in json.into_iter().chain([table.into_inner().unwrap(), parquet(&texts)]) {
        assert!(read(file, &["--workers", "3"]).stdout == plain);
    }
}

/// One row group of many pages, with a title that is always null.
fn parquet(texts: &[String]) -> Vec<u8> {
    use parquet::data_type::{ByteArrayType, Int64Type};
    let schema = "message m { required int64 time (TIMESTAMP(MILLIS,true)); optional binary text (UTF8); optional binary title; }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap().into();
    let mut file = parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let (mut group, rows) = (file.next_row_group().unwrap(), texts.len());
    let mut times = group.next_column().unwrap().unwrap();
    times.typed::<Int64Type>().write_batch(&vec![1_710_321_600_000; rows], None, None).unwrap();
    times.close().unwrap();
    for (values, level) in [(texts.iter().map(|text| text.as_str().into()).collect(), 1), (Vec::new(), 0)] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&values, Some(&vec![level; rows]), None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}

/// The fixture has the rows below, as pyarrow writes them with Brotli.
#[test]
fn parquet_lists_are_read_as_json_lists_are() {
    let lists = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/lists-brotli.parquet");
    let row = |number: u64| {
        let (paragraphs, tags) = match number % 3 {
            0 => (json!(["Rain in Oskery.", format!("Part {number}.")]), json!([{"name": "Oskery", "kind": "person"}])),
            1 => (json!([]), json!([])),
            _ => (Value::Null, Value::Null),
        };
        let id = u64::MAX - number;
        json!({"id": id, "time": TIME, "title": "Rain", "body": paragraphs, "tags": tags}).to_string() + "\n"
    };
    let folder = tempfile::tempdir().unwrap();
    let rows = folder.path().join("rows.jsonl");
    fs::write(&rows, String::from_iter((0..300).map(row))).unwrap();
    for (name, shown) in [("read", "Rain in Oskery.\nPart 0."), ("entities", "person")] {
        let [found, expected] = [&lists, &rows]
            .map(|file| documents(command(".", name).arg("--entities-field=tags").arg(file).output().unwrap()));
        assert!(found == expected && found[0].to_string().contains(&json!(shown).to_string()), "{}", found[0]);
    }
}

#[test]
fn a_crawled_page_may_be_compressed_with_brotli() {
    let mut block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: br\r\n\r\n".to_vec();
    let page = format!("<body>{}</body>", ["The bridge is open."; 9].join(" "));
    brotli::BrotliCompress(&mut page.as_bytes(), &mut block, &Default::default()).unwrap();
    let head =
        format!("WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: {TIME}\r\nContent-Length: {}\r\n\r\n", block.len());
    assert_eq!(column([head.into_bytes(), block].concat(), &[], "text"), [&page[6..page.len() - 7]]);
}

#[test]
fn a_field_that_an_option_names_and_no_row_has_is_mentioned() {
    let row = json!({"time": TIME, "text": "a", "outlet": "b"}).to_string();
    let summary = |field| String::from_utf8(read(&row, &["--source-field", field]).stderr).unwrap();
    assert!(summary("outlte").contains("no row has a value in `outlte`, which --source-field names"));
    assert!(!summary("outlet").contains("no row"));
}

#[test]
fn a_few_bad_rows_are_named_and_more_are_an_error() {
    let rows = |good| format!("{{\"time\":\"{TIME}\",\"text\":\"a\"}}\n").repeat(good);
    let output = read(format!("{}{{broken}}\n{}", rows(40_000), rows(1)), &[]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("skipped export:40001: "));
    assert_eq!(documents(output).len(), 40_001);
    assert_refused(read(rows(50) + "{broken}\n", &[]), &["1 of 51 rows", "export:51"]);
    assert_refused(read(rows(1) + "{\"text\": NaN}\n", &[]), &["export:2", "null for NaN"]);
}

#[test]
fn a_file_that_stops_short_is_refused() {
    let names = "plain.jsonl array.json newsapi.json feed.rss crawl.warc.wet plain.jsonl.zst sheet.xlsx table.parquet";
    for path in samples("").iter().filter(|path| names.split(' ').any(|name| path.ends_with(name))) {
        let bytes = fs::read(path).unwrap();
        assert_refused(read(&bytes[..bytes.len() - 12], &[]), &["export", "ends"]);
    }
    assert_refused(read("date,text\n2024-03-13,\"cut in the mid", &[]), &["not closed"]);
}

#[test]
fn limits_are_kept_and_large_pages_are_streamed() {
    let nested = format!("{{\"time\":\"{TIME}\",\"x\":{}1{}}}", "{\"x\":".repeat(200), "}".repeat(200));
    for deep in [nested, "[".repeat(100_000), format!("<item>{}{}</item>", "<a>".repeat(200), "</a>".repeat(200))] {
        assert_refused(read(deep, &[]), &["limit of 128"]);
    }
    let row = |bytes: usize| format!("{{\"time\":\"{TIME}\",\"text\":\"a\",\"padding\":\"{}\"}}", "x".repeat(bytes));
    assert_refused(read(row(65 << 20), &[]), &["limit of 64 MiB"]);
    let page = format!("{{\"users\":[{}],\"messages\":[{}]}}", row(1), vec![row(1 << 20); 66].join(","));
    assert_eq!(documents(read(page, &[])).len(), 66);
}

#[test]
fn a_workbook_that_expands_too_far_is_refused() {
    let mut book = fs::read(samples("").iter().find(|path| path.ends_with("sheet.xlsx")).unwrap()).unwrap();
    let entry = memchr::memmem::rfind(&book, b"PK\x01\x02").unwrap();
    book[entry + 24..entry + 28].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert_refused(read(book, &[]), &["limit of 2 GiB"]);
}

#[test]
fn a_folder_may_hold_notes_beside_its_data() {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in
        [("README.md", "# Notes"), (".hidden", "x"), ("a.csv", "date,text\n2024-03-13,a\n"), ("empty", "")]
    {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let output = command(".", "read").arg(folder.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("passed over 1 file"));
    assert_eq!(documents(output).len(), 1);
}

#[test]
fn rows_on_a_pipe_come_out_before_it_closes() {
    for row in [format!("{{\"time\":\"{TIME}\",\"text\":\"a\"}}\n"), format!("date,text\n{TIME},a\n")] {
        let mut child =
            command(".", "read").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(row.as_bytes()).unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(line.contains(TIME) && child.wait().unwrap().success());
    }
}

#[test]
fn output_is_never_live_and_never_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let row = |n: usize, more: &str| {
        let text = format!("=1+1 \u{1b}[2J\u{9b}2J Flood water closes the Tarnwick bridge in Oskery {more}");
        json!({"id": format!("=A{n}\t\u{1b}"), "time": TIME, "source": n, "text": text}).to_string() + "\n"
    };
    let rows = row(1, "and buses take the long hill road tonight") + &row(2, "while engineers inspect cracked piers");
    let (input, link, rows_file) = ["in.jsonl", "link", "rows.tsv"].map(|name| folder.path().join(name)).into();
    fs::write(&input, &rows).unwrap();
    fs::hard_link(&input, &link).unwrap();
    let detect = |format: &str, to: &Path| {
        command(".", "detect").arg(&input).args(["--format", format, "--assignments"]).arg(to).output().unwrap()
    };
    for format in ["table", "csv"] {
        let shown = String::from_utf8(detect(format, &rows_file).stdout).unwrap();
        assert!(shown.contains("Tarnwick") && !shown.contains(['\u{1b}', '\u{9b}']), "{shown}");
        assert!(format == "table" || !shown.contains(",=") && !shown.contains(",\"="), "{shown}");
    }
    let assigned = fs::read_to_string(&rows_file).unwrap();
    assert!(
        assigned.lines().count() == 3
            && assigned.lines().skip(1).all(|row| row.starts_with("'=A") && row.split('\t').count() == 3)
    );
    assert_refused(detect("csv", &link), &["is an input"]);
    assert_eq!(fs::read_to_string(&input).unwrap(), rows);
    fs::write(&input, rows + "{\"cut").unwrap();
    assert_refused(detect("csv", &rows_file), &["ends"]);
    assert_eq!((fs::read_to_string(&rows_file).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (assigned, 3));
}
