//! `evaluate` and `tune`.

use serde_json::{Value, json};

use crate::support::{Scene, parse};

fn answer(scene: &Scene, arguments: &str) -> Value {
    parse(&scene.run(&format!("{arguments} --format json"))).remove(0)
}

fn write(scene: &Scene, name: &str, text: &str) {
    scene.write(name, &[text.into()]);
}

/// The demo with a reference list as a spreadsheet saves it, and with its planted posts labelled.
fn judged() -> Scene {
    let scene = Scene::new();
    write(
        &scene,
        "happened.csv",
        "What happened\r\n\r\nDate;Text;Entities\r\n2031-03-05;Storm Ottavia floods Brindlemouth;\r\n;;\r\n\
         8 Mar 2031;The mayor resigns;Quarrendon\r\n2031-03-10;A ferry runs aground;Skerrivane\r\n\
         15.03.2031;The mayor returns;Quarrendon\r\n2031-03-15;An election is held in Norway;\r\n",
    );
    let label = |post: &Value| {
        let words = ["fund", "lood", "Quarrendon", "Skerrivane", "Umberlow", "Vantrell", "Pellwick"];
        let word = words.into_iter().find(|word| post["text"].as_str().unwrap().contains(word))?;
        Some(format!("{}\n", json!({"id": post["id"], "label": word})))
    };
    scene.write("labels.jsonl", &Vec::from_iter(parse(&scene.rows.concat()).iter().filter_map(label)));
    scene
}

#[test]
fn cluster_scores_are_those_worked_out_elsewhere() {
    let scene = Scene::new();
    write(&scene, "labels.tsv", "id\tlabel\n1\ta\n2\ta\n3\ta\n4\tb\n5\tb\n6\tc\n");
    write(&scene, "members.tsv", "id\tevent\tstory\n1\tx\ts\n2\tx\ts\n3\ty\ts\n4\ty\ts\n5\ty\ts\n7\ty\ts\n");
    let scores = answer(&scene, "evaluate --labels labels.tsv --assignments members.tsv");
    let (event, b_cubed) = (&scores["event"], &scores["event"]["b_cubed"]);
    // The NMI is scikit-learn's, for the clusters x x y y y z.
    let expected = [4.25 / 6.0, (5.0 / 3.0 + 3.0) / 6.0, (3.0 * 0.8 + 2.0 * 2.0 / 3.0 + 1.0) / 6.0, 0.6853314789615866];
    for (score, expected) in
        [&b_cubed["precision"], &b_cubed["recall"], &event["f_score"], &event["nmi"]].iter().zip(expected)
    {
        assert!((score.as_f64().unwrap() - expected).abs() < 1e-9, "{score} against {expected}");
    }
    write(&scene, "other.csv", "ID,Label\nq,a\n");
    assert!(scene.refusal("evaluate posts.jsonl --labels other.csv").contains("ids such as `q`"));
}

#[test]
fn an_id_that_looks_like_a_formula_keeps_its_label() {
    let scene = Scene::new();
    write(&scene, "labels.tsv", "id\tlabel\n-xy\ta\n@z\ta\n'w\ta\n");
    write(&scene, "members.tsv", "id\tevent\tstory\n'-xy\tx\ts\n'@z\tx\ts\n'w\tx\ts\n");
    assert_eq!(answer(&scene, "evaluate --labels labels.tsv --assignments members.tsv")["event"]["f_score"], 1.0);
}

#[test]
fn truth_that_cannot_be_read_in_one_way_is_refused() {
    let scene = Scene::new();
    for (option, truth, cause) in [
        ("reference", &b"date,text,entities\n2031-03-05,Wind, rain,Ottavia\n"[..], "line 2: 'Ottavia' is in no column"),
        ("reference", b"date,end,text\n2031-03-05,2031-03-04,A storm\n", "`end` is before"),
        ("reference", b"date,text\n2031-03-05,A caf\xe9 opens\n", "not text in UTF-8"),
        ("labels", b"id,label\npost-1,a\npost-1,b\n", "`post-1` has the labels `a` and `b`"),
    ] {
        std::fs::write(scene.path("truth.csv"), truth).unwrap();
        let message = scene.refusal(&format!("evaluate posts.jsonl --{option} truth.csv"));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_entry_needs_its_entities_within_a_day() {
    let scene = judged();
    write(
        &scene,
        "list.jsonl",
        r#"{"date": "2024-05-10", "text": "A summit opens", "entities": ["Barack Obama", "US", "Chile"]}"#,
    );
    let event = |names: &str, keywords: &str, time: &str| {
        format!("{}\n", json!({"start": time, "end": time, "entities": names, "keywords": keywords}))
    };
    let events = [
        event("Obama;United States", "", "2024-05-12T00:00:00Z"),
        event("United States", "inflation", "2024-05-10T12:00:00Z"),
        event("Obama;United States", "", "2024-05-11T23:00:00Z"),
        event("Chile", "summit", "2024-05-10T06:00:00Z"),
    ];
    scene.write("events.jsonl", &events);
    let scores = &answer(&scene, "evaluate --reference list.jsonl --events events.jsonl --lengths 2,3")["reference"];
    let column =
        |name| Vec::from_iter(scores["recall"].as_array().unwrap().iter().map(|row| row[name].as_u64().unwrap()));
    assert_eq!([column("length"), column("found"), column("repeats")], [[2, 3, 4], [0, 1, 1], [0, 0, 1]]);
    assert_eq!(column("one_each"), [0, 1, 1]);
    assert_eq!(scores["delay_hours"]["median"], 6.0);

    let scores = answer(&scene, "evaluate posts.jsonl --reference happened.csv --labels labels.jsonl");
    let missed: Vec<_> = scores["reference"]["missed"].as_array().unwrap().iter().map(|it| &it["text"]).collect();
    assert_eq!(missed, ["An election is held in Norway", "The mayor returns"]);
    assert!(scores["event"]["b_cubed"]["f1"].as_f64().unwrap() > 0.85);
    write(&scene, "bad.csv", "date,text\n03/05/2031,A storm\n");
    assert!(
        scene.refusal("evaluate posts.jsonl --reference bad.csv").contains("entry 1: `03/05/2031` could have the day")
    );
}

#[test]
fn a_trial_finds_what_a_whole_run_finds() {
    let scene = judged();
    for (method, grid, options) in [
        ("", "join=0.5", "--set join=0.5"),
        ("--up-limit 2 --period 1h", "hv=4", "--hv 4"),
        ("--method keygraph", "key-cosine=0.4", "--set key_cosine=0.4"),
    ] {
        let tuned = answer(&scene, &format!("tune posts.jsonl --reference happened.csv {method} --grid {grid}"));
        let events = parse(&scene.run(&format!("detect posts.jsonl --format jsonl {method} {options}")));
        let second = |time: &Value| time.as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
        let periods = events.iter().flat_map(|event| event["periods"].as_array().unwrap());
        let hours = periods.map(|period| second(&period[1]) - second(&period[0])).sum::<i64>() as f64 / 3600.0;
        assert_eq!(tuned["trials"][0]["events"], events.len(), "{grid}");
        assert!((tuned["trials"][0]["mean_hours"].as_f64().unwrap() - hours / events.len() as f64).abs() < 0.001);
    }
    assert!(scene.refusal("tune posts.jsonl --reference happened.csv --grid hv=1").contains("parameters are join"));
}

#[test]
fn tuning_mends_bad_settings_and_its_file_gives_its_result() {
    let scene = judged();
    let bad = "--period 1h --set join=0.9 --set seed=0.9 --set gather=0.9 --set cohesion=0.9 --set merge=0.99";
    let tune = format!("tune posts.jsonl --labels labels.jsonl {bad} --trials 12 --output mine.toml");
    let tuned = answer(&scene, &tune);
    let number = |trial: &str, name: &str| tuned[trial][name].as_f64().unwrap();
    assert!(number("best", "held_out") > number("before", "held_out"), "{tuned}");
    let events = parse(&scene.run("detect posts.jsonl --config mine.toml --format jsonl"));
    assert_eq!(tuned["best"]["events"], events.len());
    assert_eq!(tuned, answer(&scene, &format!("{tune} --workers 3")));
    assert!(scene.refusal("tune posts.jsonl --labels labels.jsonl --output labels.jsonl").contains("is an input"));
}

#[test]
fn feedback_is_scored_by_the_order_of_its_events() {
    let scene = Scene::new();
    let events = parse(&scene.run("detect posts.jsonl --format jsonl --top 6"));
    for (verdicts, score) in [(["keep", "dismiss"], 1.0), (["dismiss", "keep"], 0.0)] {
        let line = |(event, at): (&Value, usize)| {
            format!("{}\n", json!({"verdict": verdicts[at / 3], "evidence": event["evidence"]}))
        };
        scene.write("feedback.jsonl", &Vec::from_iter(events.iter().zip(0..).map(line)));
        let before = &answer(&scene, "tune posts.jsonl --feedback feedback.jsonl --trials 1")["before"];
        assert_eq!([&before["fitted"], &before["held_out"]], [score, score]);
    }
}
