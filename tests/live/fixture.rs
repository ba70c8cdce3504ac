//! A state folder that an earlier build saved must open, and go on.
//!
//! If this fails, the layout of the saved state has changed. Once a format has been released, raise `FORMAT` in
//! `src/state/database.rs`, convert the old one there, and keep its fixture. Before that, write the fixture anew:
//!
//! ```sh
//! cargo test --test live -- --ignored write_the_fixture
//! ```

use std::fs;

use serde_json::json;

use crate::support::{Scene, last_records, parse};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/state-1");
/// Every kind of saved value occurs with one of these.
const RUNS: [(&str, &str); 2] = [("auto", "--period 1h"), ("paper", "--period 1h --preset paper")];

fn fixture(name: &str) -> String {
    format!("{FIXTURE}-{name}.sqlite.zst")
}

#[test]
fn saved_state_opens_and_its_events_go_on() {
    for (name, options) in RUNS {
        let scene = Scene::new();
        fs::create_dir(scene.path("state")).unwrap();
        let database = zstd::decode_all(fs::File::open(fixture(name)).unwrap()).unwrap();
        fs::write(scene.path("state/state.sqlite"), database).unwrap();
        let (before, seen) = (scene.stored(), scene.count("seen"));
        assert_eq!(before.len(), scene.count("events WHERE status != 'merged'"));

        let largest = before.values().max_by_key(|event| event["documents"].as_u64()).unwrap();
        let last: i64 = scene.database().query_row("SELECT max(time) FROM seen", [], |row| row.get(0)).unwrap();
        let copy = |number| format!("{}\n", json!({"id": number, "time": last, "text": largest["headline"]}));
        scene.write("more.jsonl", &(0..3).map(copy).collect::<Vec<_>>());
        let changes = scene.run(&format!("watch more.jsonl --state state --finish {options}"));

        let id = largest["id"].as_str().unwrap();
        assert!(parse(&changes)[0]["sequence"].as_u64().unwrap() > 1 && scene.count("seen") == seen + 3);
        let after = &last_records(&changes)[id];
        assert!(after["documents"].as_u64() >= largest["documents"].as_u64().map(|documents| documents + 3), "{name}");
        assert_eq!([&after["start"], &after["detected"]], [&largest["start"], &largest["detected"]]);
    }
}

#[test]
#[ignore = "it changes the repository"]
fn write_the_fixture() {
    for (name, options) in RUNS {
        let scene = Scene::new();
        // This reaches into the demo's first event, with one set of topic models serving and the next in training.
        let during = |row: &&String| parse(row)[0]["time"].as_str().unwrap() < "2031-03-07T02";
        scene.write("part.jsonl", &scene.rows.iter().take_while(during).cloned().collect::<Vec<_>>());
        scene.run(&format!("watch part.jsonl --state state --workers 2 {options}"));
        scene.database().execute_batch("VACUUM").unwrap();
        let database = fs::File::open(scene.path("state/state.sqlite")).unwrap();
        fs::write(fixture(name), zstd::encode_all(database, 19).unwrap()).unwrap();
    }
}
