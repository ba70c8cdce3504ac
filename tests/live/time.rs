//! Late, repeated and misdated documents, and silence.

use jiff::Timestamp;
use serde_json::json;

use crate::support::{Scene, eventually, last_records, parse};

/// Independent reports of one thing, `gap` seconds apart.
fn reports(first: Timestamp, gap: i64) -> Vec<String> {
    let details = ["dozens are missing", "divers search the wreck", "the captain is held", "families wait ashore"];
    let row = |(detail, number): (&str, i64)| {
        let text = format!("Ferry capsizes off Port Halvenby lighthouse: {detail}");
        let time = Timestamp::from_second(first.as_second() + number * gap).unwrap().to_string();
        format!("{}\n", json!({"time": time, "text": text, "source": number.to_string()}))
    };
    details.into_iter().zip(0..).map(row).collect()
}

#[test]
fn repeated_rows_change_nothing_however_late() {
    let (scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(1));
    let with_repeat = |(at, row): (usize, &String)| [row.clone(), scene.rows[random.usize(..=at)].clone()];
    scene.write("twice.jsonl", &scene.rows.iter().enumerate().flat_map(with_repeat).collect::<Vec<_>>());
    let (changes, summary) = scene.run_aloud("watch twice.jsonl --period 1h");
    assert!(changes == scene.run("watch posts.jsonl --period 1h") && !summary.contains("late"), "{summary}");
    assert!(
        last_records(&changes) == last_records(&scene.run("detect twice.jsonl --causal --period 1h --format jsonl"))
    );
}

#[test]
fn late_documents_count_and_are_reported() {
    let scene = Scene::new();
    let early: Timestamp = parse(&scene.rows[300])[0]["time"].as_str().unwrap().parse().unwrap();
    scene.write("late.jsonl", &[&scene.rows[..400], &reports(early, 60), &scene.rows[400..]].concat());
    let (changes, summary) = scene.run_aloud("watch late.jsonl");
    assert!(summary.contains("4 documents came late"), "{summary}");
    let events = last_records(&changes);
    let ferry = events.values().find(|event| event["headline"].as_str().unwrap().contains("Ferry capsizes")).unwrap();
    assert_eq!((&ferry["documents"], &ferry["start"]), (&json!(4), &json!(early.to_string())));
}

#[test]
fn wild_dates_make_no_other_document_late() {
    let scene = Scene::new();
    let wild = |time: &str| vec![format!("{}\n", json!({"time": time, "text": "Unrelated remark about gardening"}))];
    let (future, past) = (wild("2099-01-01T00:00:00Z"), wild("1970-01-02T00:00:00Z"));
    scene
        .write("wild.jsonl", &[&scene.rows[..400], &future, &scene.rows[400..800], &past, &scene.rows[800..]].concat());
    let (changes, summary) = scene.run_aloud("watch wild.jsonl --period 1h");
    assert!(summary.contains("1 document came late"), "{summary}");
    assert!(parse(&changes).iter().all(|change| change["start"].as_str().unwrap().starts_with("2031")));
    assert!(last_records(&changes).len() >= 7);
}

#[test]
fn a_sudden_event_is_announced_within_minutes_by_default() {
    let scene = Scene::new();
    scene.write("ferry.jsonl", &reports("2024-05-01T10:01:00Z".parse().unwrap(), 30));
    assert_eq!(parse(&scene.run("watch ferry.jsonl"))[0]["detected"], "2024-05-01T10:05:00Z");
}

#[test]
fn the_wall_clock_closes_a_quiet_period_and_a_crash_does_not_reopen_it() {
    let (scene, watch) = (Scene::new(), "watch --state state --lateness 0");
    let rows = reports("2024-05-01T10:04:59Z".parse().unwrap(), 0);
    let mut running = scene.start(watch);
    running.feed(&rows[..3]);
    eventually(|| running.output().contains("\"new\""));
    running.kill();
    scene.write("more.jsonl", &rows[3..]);
    let (changes, summary) = scene.run_aloud(&format!("{watch} more.jsonl --finish"));
    assert!(summary.contains("1 document came late"), "{summary}");
    let events = last_records(&(running.output() + &changes));
    assert_eq!(events.values().map(|event| &event["documents"]).collect::<Vec<_>>(), [4]);
}
