//! `--follow`.

use std::fs;

use crate::support::{Scene, parse};

const FOLLOW: &str = "watch --follow log.jsonl --state state --period 1h";

#[test]
fn a_file_is_followed_through_half_lines_rotation_truncation_and_restarts() {
    let scene = Scene::new();
    let add = |name: &str, from: usize, to: usize| scene.append(name, &scene.rows[from..to].concat());
    let rotate = |to: &str| fs::rename(scene.path("log.jsonl"), scene.path(to)).unwrap();
    let (front, back) = scene.rows[200].split_at(40);
    add("log.jsonl", 0, 200);
    scene.append("log.jsonl", front);
    let mut running = scene.start(FOLLOW);
    scene.await_seen(200);
    scene.append("log.jsonl", back);
    scene.await_seen(201);

    rotate("log.jsonl.1");
    add("log.jsonl.1", 201, 300);
    add("log.jsonl", 300, 500);
    scene.await_seen(500);

    // The copy has rows that the follower never saw in the original.
    running.signal("STOP");
    add("log.jsonl", 500, 600);
    fs::copy(scene.path("log.jsonl"), scene.path("log.jsonl.2")).unwrap();
    scene.write("log.jsonl", &scene.rows[600..1000]);
    running.signal("CONT");
    scene.await_seen(1000);

    running.kill();
    add("log.jsonl", 1000, 1100);
    rotate("log-old.jsonl");
    add("log.jsonl", 1100, scene.rows.len());
    let mut running = scene.start(FOLLOW);
    scene.await_seen(scene.rows.len());
    let summary = running.stop("TERM");
    assert!(!summary.contains("repeated") && !summary.contains("late"), "{summary}");
    scene.run("watch --state state --period 1h --finish");
    assert!(scene.stored() == scene.expected("--period 1h"));
}

#[test]
fn a_table_is_resumed_with_its_header() {
    let scene = Scene::new();
    let row = |row: &String| format!("{},{}\n", parse(row)[0]["time"], parse(row)[0]["text"]);
    scene.append("log.csv", "time,text\n");
    for part in [0..20, 20..40] {
        scene.append("log.csv", &scene.rows[part.clone()].iter().map(row).collect::<String>());
        let mut running = scene.start("watch --follow log.csv --state state");
        scene.await_seen(part.end);
        assert!(!running.stop("INT").contains("repeated"));
    }
}

#[test]
fn only_one_plain_file_can_be_followed() {
    let scene = Scene::new();
    fs::write(scene.path("posts.zst"), zstd::encode_all(scene.rows[0].as_bytes(), 1).unwrap()).unwrap();
    for (files, cause) in [("posts.zst", "compressed"), ("absent", "exists"), ("posts.jsonl posts.zst", "one file")] {
        assert!(scene.refusal(&format!("watch --follow {files}")).contains(cause), "{files}");
    }
}
