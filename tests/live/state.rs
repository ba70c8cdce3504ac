//! `--state`: nothing is lost or counted twice, whatever happens to the process.

use std::fs;
use std::process::Command;
use std::time::Duration;

use crate::support::{BINARY, Scene, eventually, last_records, parse, without_repeats};

const METHODS: [&str; 4] = ["", "--method burst", "--method keygraph", "--preset paper"];

#[test]
fn watch_equals_detect_and_so_do_overlapping_parts_on_any_workers() {
    for method in METHODS {
        let (scene, options) = (Scene::new(), format!("--period 1h {method}"));
        let (expected, unbroken) = (scene.expected(&options), scene.run(&format!("watch posts.jsonl {options}")));
        assert!(last_records(&unbroken) == expected, "{method}");
        let (fifth, mut changes) = (scene.rows.len() / 5, String::new());
        for (part, workers) in [1, 3, 2, 4, 1].into_iter().enumerate() {
            let (end, finish) = if part == 4 { (scene.rows.len(), "--finish") } else { ((part + 1) * fifth, "") };
            scene.write("part.jsonl", &scene.rows[(part * fifth).saturating_sub(200)..end]);
            changes += &scene.run(&format!("watch part.jsonl --state state --workers {workers} {options} {finish}"));
        }
        assert!(changes == unbroken && scene.stored() == expected, "{method}");
    }
}

#[test]
fn kills_at_seeded_points_lose_nothing_and_repeat_only_under_the_same_numbers() {
    let (scene, mut random, mut changes) = (Scene::new(), fastrand::Rng::with_seed(6), String::new());
    let watch = "watch --period 1h --state state --snapshot-every 250 --finish --workers";
    let mut points: Vec<_> = (0..8).map(|_| random.usize(..scene.rows.len())).collect();
    points.sort_unstable();
    let mut fed = 0;
    for point in points.into_iter().chain([scene.rows.len(); 4]) {
        let mut running = scene.start(&format!("{watch} {}", random.usize(1..4)));
        // Like a real pipe, this never gives a row again: only the journal has it.
        running.feed(&scene.rows[fed..point]);
        fed = point;
        scene.await_seen(point);
        if point == scene.rows.len() {
            drop(running.child.stdin.take());
        }
        std::thread::sleep(Duration::from_millis(random.u64(..250)));
        running.kill();
        changes += &running.output();
    }
    changes += &scene.run(&format!("{watch} 2"));
    assert!(without_repeats(&changes) == scene.run("watch posts.jsonl --period 1h"));
    assert!(scene.stored() == scene.expected("--period 1h"));
}

#[test]
fn a_full_disk_ends_the_run_and_the_next_goes_on() {
    let (scene, mut changes) = (Scene::new(), String::new());
    let watch = "watch posts.jsonl --period 1h --state state --finish --snapshot-every 500";
    // The first limit stops the creation of the store, the second its journal and the third a snapshot.
    for blocks in [16, 300, 1500] {
        let limited = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {watch}");
        let output = Command::new("sh").current_dir(scene.path("")).args(["-c", &limited, BINARY]).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains("state"), "{blocks}: {message}");
        changes += str::from_utf8(&output.stdout).unwrap();
    }
    changes += &scene.run(watch);
    assert!(without_repeats(&changes) == scene.run("watch posts.jsonl --period 1h"));
    assert!(scene.stored() == scene.expected("--period 1h"));
}

#[test]
fn a_running_watch_can_be_read_but_not_joined_and_saves_on_a_signal() {
    let (scene, mut changes) = (Scene::new(), String::new());
    let watch = "watch --period 1h --state state --finish";
    for (signal, part) in [("INT", 0..700), ("TERM", 700..1400)] {
        let mut running = scene.start(watch);
        running.feed(&scene.rows[part.clone()]);
        scene.await_seen(part.end);
        eventually(|| !scene.stored().is_empty());
        assert!(scene.refusal(watch).contains("in use by another"));
        running.stop(signal);
        changes += &running.output();
        assert!(scene.count("snapshot") > 0 && scene.stored() == last_records(&changes));
    }
    changes += &scene.run(&format!("{watch} posts.jsonl"));
    assert!(changes == scene.run("watch posts.jsonl --period 1h"));
}

#[test]
fn other_options_and_damaged_or_newer_stores_are_refused_unharmed() {
    let scene = Scene::new();
    scene.write("part.jsonl", &scene.rows[..500]);
    scene.run("watch part.jsonl --state state");
    let file = scene.path("state/state.sqlite");
    let sound = fs::read(&file).unwrap();
    let refuses = |options: &str, cause: &str| {
        let before = fs::read(&file).unwrap();
        let message = scene.refusal(&format!("watch posts.jsonl --state state {options}"));
        assert!(message.contains(cause) && fs::read(&file).unwrap() == before, "{cause}: {message}");
        fs::write(&file, &sound).unwrap();
    };
    refuses("--period 1h", "--period is 5m there and 1h here");
    refuses("--method burst", "method is the default there");
    for (harm, cause) in [
        ("PRAGMA user_version = 999", "newer"),
        ("DELETE FROM snapshot WHERE number = 3", "damaged"),
        ("UPDATE snapshot SET piece = substr(piece, 1, length(piece) - 1) WHERE number = 3", "damaged"),
        ("UPDATE snapshot SET part = 'other' WHERE part = 'totals'", "damaged"),
        ("UPDATE journal SET step = zeroblob(9)", "damaged"),
    ] {
        scene.database().execute_batch(harm).unwrap();
        refuses("", cause);
    }
    for damaged in [&sound[..sound.len() / 2], b"", b"no database"] {
        fs::write(&file, damaged).unwrap();
        assert!(scene.refusal("events --state state").contains("damaged"));
        refuses("", "damaged");
    }
    assert!(scene.refusal("events --state nowhere").contains("holds no state") && !scene.path("nowhere").exists());
}

#[test]
fn a_finished_stream_can_be_fed_again_and_can_go_on() {
    let scene = Scene::new();
    scene.write("part.jsonl", &scene.rows[..900]);
    let first = scene.run("watch part.jsonl --state state --finish");
    assert_eq!(scene.run("watch part.jsonl --state state --finish"), "");
    let second = scene.run("watch posts.jsonl --state state --finish");
    assert_eq!(parse(&second)[0]["sequence"], first.lines().count() + 1);
    assert!(scene.stored() == last_records(&(first + &second)));
}

#[test]
fn retain_deletes_old_events_and_old_rows_still_count_once() {
    let scene = Scene::new();
    let watch = "watch posts.jsonl --period 1h --state state --finish";
    scene.run(&format!("{watch} --retain 5d"));
    let (stored, mut expected) = (scene.stored(), scene.expected("--period 1h"));
    let all = expected.len();
    let last: jiff::Timestamp = parse(scene.rows.last().unwrap())[0]["time"].as_str().unwrap().parse().unwrap();
    let horizon = jiff::Timestamp::from_second((last.as_second() - 5 * 86_400) / 3600 * 3600).unwrap().to_string();
    expected.retain(|_, event| event["end"].as_str().unwrap() >= &horizon[..]);
    assert!(stored == expected && (1..all).contains(&stored.len()) && scene.count("seen") < scene.rows.len() / 2);
    let (changes, summary) = scene.run_aloud(watch);
    assert!(changes.is_empty() && summary.contains("older than --retain"), "{summary}");
}
