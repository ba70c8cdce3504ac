//! Views, the page, `--config`, `show` and `explain`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{BINARY, Scene, last_records, parse};

fn listed(scene: &Scene, options: &str) -> Vec<Value> {
    parse(&scene.run(&format!("detect posts.jsonl --format jsonl {options}")))
}

fn add(scene: &Scene, posts: &[(&str, &str)]) {
    for ((source, text), minute) in posts.iter().zip(10..) {
        let row = json!({"time": format!("2031-03-09T10:{minute}:00Z"), "source": source, "text": text});
        scene.append("posts.jsonl", &format!("{row}\n"));
    }
}

#[test]
fn a_view_keeps_its_events_in_every_output() {
    let scene = Scene::new();
    add(
        &scene,
        &[
            ("a", "Gas explosion wrecks a bridge in Marseille"),
            ("b", "Marseille bridge wrecked by a huge gas explosion"),
        ],
    );
    for (view, word, events) in [
        ("--entity QUARRENDON", "Quarrendon", 1),
        ("--entity quarrendon --entity marseille", "r", 2),
        ("--place France", "Marseille", 1),
        ("--topic ferries", "ferry", 1),
        ("--entity Ottavia --since 2031-03-07", "fund", 1),
        ("--entity Ottavia --until 5-Mar-2031", "lood", 1),
        ("--entity Quarren", "", 0),
    ] {
        let listed = listed(&scene, view);
        assert_eq!(listed.len(), events, "{view}");
        assert!(listed.iter().all(|event| event["headline"].as_str().unwrap().contains(word)), "{view}");
    }
    let event = &listed(&scene, "--topic ferry --assignments members.tsv --report page.html")[0];
    let read = |name| std::fs::read_to_string(scene.path(name)).unwrap();
    assert_eq!(read("members.tsv").lines().count() - 1, event["documents"]);
    assert!(read("page.html").contains("Skerrivane") && !read("page.html").contains("Quarrendon"));
    let live = last_records(&scene.run("watch posts.jsonl --topic ferry"));
    assert!(!live.is_empty() && live.values().all(|event| event.to_string().contains("ferry")));
    assert!(scene.refusal("detect posts.jsonl --since 2031-03-09 --until 2031-03-08").contains("after --until"));
    assert!(scene.refusal("detect posts.jsonl --report posts.jsonl").contains("is an input"));
}

#[test]
fn the_list_can_follow_the_relative_increase() {
    let events = listed(&Scene::new(), "--rank increase");
    let number = |event: &Value, name: &str| event[name].as_f64().unwrap();
    assert!(events.is_sorted_by(|a, b| number(a, "increase") >= number(b, "increase")));
    assert!(!events.is_sorted_by(|a, b| number(a, "score") >= number(b, "score")));
    let ratio = number(&events[0], "observed") / number(&events[0], "expected").max(1.0);
    assert!((ratio / number(&events[0], "increase") - 1.0).abs() < 0.001);
}

#[test]
fn a_finer_granularity_gives_shorter_events() {
    let scene = Scene::new();
    let spread = |level| {
        let events = listed(&scene, &format!("--granularity {level}"));
        events.iter().map(|event| event["spread_seconds"].as_u64().unwrap()).sum::<u64>() / events.len() as u64
    };
    assert!(spread(1) > spread(3) && spread(3) > spread(5));
    assert_eq!(listed(&scene, "--granularity 3"), listed(&scene, ""));
}

#[test]
fn a_config_stands_for_its_options_and_typed_ones_win() {
    let scene = Scene::new();
    let config = "\u{feff}period = '2h'\ntop = 2\nno_topics = true\nentity = ['Ottavia']\nsince = 2031-03-01\n\
        lateness = '1h'\n[set]\njoin = 0.4\nrank_rise = 2\n";
    scene.write("mine.toml", &[config.into()]);
    let typed = "--period 2h --no-topics --entity Ottavia --set join=0.4";
    assert_eq!(listed(&scene, "--config mine.toml"), listed(&scene, &format!("{typed} --top 2 --set rank_rise=2")));
    let overruled = "--top 1 --set rank_rise=1";
    assert_eq!(
        listed(&scene, &format!("--config mine.toml {overruled}")),
        listed(&scene, &format!("{typed} {overruled}"))
    );
    assert_eq!(scene.run("--config mine.toml read posts.jsonl"), scene.run("read posts.jsonl"));
    scene.write("topics.txt", &["Weather: storm flood".into()]);
    assert_eq!(listed(&scene, "--config mine.toml --topics topics.txt")[0]["topic"][0], "Weather");
    scene.write("lines.toml", &["format = 'jsonl'".into()]);
    assert_eq!(parse(&scene.run("explain Ottavia posts.jsonl --config lines.toml"))[0]["name"], "Ottavia");
    for (config, cause) in [
        ("perod = '1h'", "--perod"),
        ("period = ", "line 1"),
        ("top = [1, 2]", "`detect --top` takes one"),
        ("[set]\njion = 1", "jion"),
    ] {
        scene.write("bad.toml", &[config.into()]);
        assert!(scene.refusal("detect posts.jsonl --config bad.toml").contains(cause), "{config}");
    }
}

#[test]
fn show_prints_all_the_documents_of_an_event() {
    let scene = Scene::new();
    for method in ["", "--method keygraph", "--up-limit 2"] {
        for event in listed(&scene, &format!("--top 2 {method}")) {
            let documents = parse(&scene.run(&format!("show {} posts.jsonl {method}", event["rank"])));
            assert_eq!(documents.len(), event["documents"], "{method}");
        }
    }
    let flood = &listed(&scene, "--topic flood --assignments members.tsv")[0];
    let members = std::fs::read_to_string(scene.path("members.tsv")).unwrap();
    let documents = parse(&scene.run(&format!("show {} posts.jsonl", &flood["id"].as_str().unwrap()[..8])));
    let ids: BTreeSet<_> = documents.iter().map(|document| document["id"].as_str().unwrap()).collect();
    assert_eq!(ids, members.lines().skip(1).filter_map(|line| line.split('\t').next()).collect());
    assert!(scene.rows.concat().contains(documents[0]["text"].as_str().unwrap()));
    let story = scene.run(&format!("show {} posts.jsonl --story --format csv", flood["id"].as_str().unwrap()));
    assert!(story.starts_with("id,time,title,text,source,url,event,copy\n") && story.contains("relief fund"));
    assert!(scene.refusal("show 99999 posts.jsonl").contains("no rank 99999"));
    assert!(scene.refusal("show 0123456789abcdef posts.jsonl").contains("has the id"));
}

#[test]
fn explain_names_the_cause() {
    let scene = Scene::new();
    add(
        &scene,
        &[
            ("a", "Zorblat"),
            ("b", "Quillfeather opens a glassworks beside the canal"),
            ("spam", "Buy Vexomatic pills cheaply"),
        ],
    );
    scene.write("ignore.txt", &["spam\ncanal\n".into()]);
    let explain = |arguments: &str| -> Value {
        parse(&scene.run(&format!("explain {arguments} posts.jsonl --ignore ignore.txt --format json"))).remove(0)
    };
    for (arguments, verdict) in [
        ("skerrivane", "Reported, at rank"),
        ("Skerrivane --entity Ottavia", "view's options hide it"),
        ("Atlantis", "no document has it"),
        ("Quillfeather", "only one source"),
        ("canal", "stop words or in --ignore"),
        ("captain", "mainly about other things"),
    ] {
        let account = explain(arguments);
        let told = account["verdict"].as_str().unwrap();
        assert!(told.contains(verdict), "{arguments}: {told}");
    }
    assert_eq!(explain("Zorblat")["filtered"], json!({"too short": 1}));
    assert_eq!(explain("vexomatic")["filtered"], json!({"from ignored sources": 1}));
    let account = explain("Skerrivane");
    assert_eq!(account["documents"], scene.rows.iter().filter(|row| row.contains("Skerrivane")).count());
    assert!(account["days"][0]["observed"].as_f64() > account["days"][0]["expected"].as_f64());
    assert!(scene.run("explain Skerrivane posts.jsonl").contains("\"Skerrivane\" is in 24 documents"));
}

#[test]
#[ignore = "the browser tests need Chromium, Node, and `npm ci` in web"]
fn the_page_works_in_a_browser() {
    let mut tests = std::process::Command::new("npm");
    tests.arg("test").current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/web")).env("GROUNDSWELL", BINARY);
    assert!(tests.status().unwrap().success());
}
