//! `replay`. Only lower bounds on time are tested, which a slow machine cannot break.

use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};

use crate::support::{Scene, parse};

#[test]
fn a_replay_keeps_its_schedule_and_makes_the_changes_of_watch() {
    let scene = Scene::new();
    let mut shuffled = scene.rows.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    scene.write("shuffled.jsonl", &shuffled);
    let watched = scene.run("watch posts.jsonl --period 1h");
    let hours: std::collections::BTreeSet<_> =
        parse(&scene.rows.concat()).iter().map(|row| row["time"].as_str().unwrap()[..13].to_owned()).collect();
    for (pace, seconds) in
        [(format!("--rate {}", scene.rows.len()), 0.99), ("--speed 1123200".into(), 1.0), (String::new(), 0.0)]
    {
        let output = scene.run(&format!("replay shuffled.jsonl --period 1h --format json --histogram-log log {pace}"));
        let figures = &parse(output.strip_prefix(&watched).expect("the changes come first"))[0];
        assert!(figures["seconds"].as_f64().unwrap() >= seconds && figures["documents"] == scene.rows.len());
        let latency = ["p50", "p99", "p999", "max"].map(|name| figures["latency_ms"][name].as_f64().unwrap());
        assert!(latency[0] > 0.0 && latency.is_sorted() && figures["latency_ms"]["count"] == hours.len(), "{figures}");
        assert!(figures["detection_delay_seconds"]["p50"].as_f64().unwrap() > 0.0);
        let log = std::fs::read(scene.path("log")).unwrap();
        assert!(IntervalLogIterator::new(&log).any(|entry| matches!(entry.unwrap(), LogEntry::Interval(_))));
    }
}

#[test]
fn falling_behind_shows_as_latency() {
    let output = Scene::new().run("replay posts.jsonl --rate 1e9 --format json");
    let figures = parse(&output).pop().unwrap();
    // Every period is due at once, so the last one waits for the whole run.
    assert!(figures["latency_ms"]["max"].as_f64().unwrap() > 500.0 * figures["seconds"].as_f64().unwrap());
}
