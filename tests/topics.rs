//! Topics from the command line: `groundswell topics`, `--topics`, and what topics do for events.

mod common;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};
use tempfile::TempDir;

use self::common::{command, parse, succeeded};

const ECONOMY: &str = "economy taxes budget deficit inflation wages jobs spending";
const TICKET: &str = "picks running mate senator ticket convention nominee choice";
const GARDEN: &str = "garden roses compost seeds shovel tomatoes hedge weeds";
const MUSIC: &str = "guitar album chorus drummer concert melody singer lyrics";

/// Invented posts, and a folder to run the command in.
struct Archive {
    folder: TempDir,
    rows: Vec<String>,
    random: fastrand::Rng,
}

impl Archive {
    fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), rows: Vec::new(), random: fastrand::Rng::with_seed(1) }
    }

    /// Adds posts of four words of a theme and four of everyday filler. Each id begins with the theme's first word.
    fn add(&mut self, day: u32, subject: &str, theme: &str, posts: usize) {
        for _ in 0..posts {
            let mut words: Vec<String> = theme.split(' ').map(Into::into).collect();
            let id = format!("{}-{}", words[0], self.rows.len());
            self.random.shuffle(&mut words);
            words.truncate(4);
            words.extend((0..4).map(|_| (0..7).map(|_| self.random.lowercase()).collect()));
            let text = format!("{subject} talked about the {}.", words.join(" and the "));
            let time = format!("2008-08-{day:02}T{:02}:{:02}:00Z", self.random.u8(..24), self.random.u8(..60));
            self.rows.push(json!({"id": id, "time": time, "text": text}).to_string());
        }
    }

    fn of_four_themes() -> Self {
        let mut archive = Self::new();
        for (subject, theme) in [("Barack Obama", ECONOMY), ("Barack Obama", TICKET), ("We", GARDEN), ("We", MUSIC)] {
            archive.add(1, subject, theme, 100);
        }
        archive
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path().join(name), text).unwrap();
    }

    fn run(&self, arguments: &str) -> Output {
        self.write("posts.jsonl", &self.rows.join("\n"));
        command(self.path(), arguments).arg("posts.jsonl").output().unwrap()
    }

    fn printed(&self, arguments: &str) -> String {
        succeeded(self.run(arguments)).0
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.printed(&format!("topics --format json {arguments}"))).unwrap()
    }

    fn refusal(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }

    /// The events, each with the themes of its evidence.
    fn events(&self, options: &str) -> Vec<(Value, BTreeSet<String>)> {
        let with_themes = |event: Value| {
            let themes = strings(&event["evidence"]).iter().map(|id| id.split('-').next().unwrap().into()).collect();
            (event, themes)
        };
        parse(&self.printed(&format!("detect --format jsonl {options}"))).into_iter().map(with_themes).collect()
    }
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

/// The theme that holds the leading words of each cluster that has documents.
fn themes(report: &Value) -> BTreeSet<&'static str> {
    let theme = |cluster: &Value| {
        let leading = &strings(&cluster["words"])[..3];
        let holds = |theme: &&str| leading.iter().filter(|word| theme.split(' ').any(|own| own == **word)).count() >= 2;
        [ECONOMY, TICKET, GARDEN, MUSIC].into_iter().find(holds).unwrap_or("none")
    };
    report["clusters"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|cluster| cluster["documents"].as_u64() > Some(10))
        .map(theme)
        .collect()
}

#[test]
fn an_entity_has_its_own_topics_by_either_clustering_and_measure() {
    let archive = Archive::of_four_themes();
    assert_eq!(themes(&archive.json("--workers 1")), [ECONOMY, TICKET, GARDEN, MUSIC].into());
    for clustering in ["graph", "single-link"] {
        for measure in ["documents", "distributional"] {
            let report = archive.json(&format!("--entity obama --clustering {clustering} --measure {measure}"));
            assert_eq!((&report["entity"], &report["documents"]), (&json!("Barack Obama"), &json!(200)));
            assert_eq!(themes(&report), [ECONOMY, TICKET].into(), "{clustering}, {measure}");
            let chosen: Vec<_> =
                report["curve"].as_array().unwrap().iter().filter(|point| point["chosen"] == true).collect();
            assert!(chosen.len() == 1 && chosen[0]["clusters"].as_u64() < Some(16), "{chosen:?}");
        }
    }
}

#[test]
fn the_output_does_not_depend_on_workers_or_the_order_of_rows() {
    let mut archive = Archive::of_four_themes();
    let table = archive.printed("topics --workers 1");
    assert!(table.contains("learned from 400 documents") && table.contains("< chosen"), "{table}");
    archive.rows.reverse();
    assert_eq!(archive.printed("topics --workers 3"), table);
}

#[test]
fn a_reference_corpus_without_times_decides_what_is_similar() {
    let archive = Archive::of_four_themes();
    let similarity = |texts: [&str; 2]| {
        archive.write("reference.jsonl", &texts.map(|text| json!({"text": text}).to_string()).join("\n"));
        let report = archive.json("--entity Obama --reference-corpus reference.jsonl");
        report["curve"].as_array().unwrap().last().unwrap()["document_similarity"]["mean"].as_f64().unwrap()
    };
    assert!(similarity([&format!("{ECONOMY} {TICKET}"), GARDEN]) > similarity([MUSIC, GARDEN]) + 0.1);
}

#[test]
fn an_unknown_entity_or_too_little_text_is_explained() {
    assert!(Archive::of_four_themes().refusal("topics --entity Biden").contains("no document names \"Biden\""));
    let mut single = Archive::new();
    single.add(1, "We", GARDEN, 1);
    assert!(single.refusal("topics").contains("words in common"));
}

/// Twelve days of chatter, some of it about Obama. On the tenth, two things happen to him.
fn two_happenings() -> Archive {
    let mut archive = Archive::new();
    for day in 1..=12 {
        archive.add(day, "We", GARDEN, 120);
        archive.add(day, "We", MUSIC, 120);
        archive.add(day, "Barack Obama", ECONOMY, 20);
        archive.add(day, "Barack Obama", TICKET, 20);
    }
    archive.add(10, "Barack Obama", ECONOMY, 150);
    archive.add(10, "Barack Obama", TICKET, 150);
    archive
}

#[test]
fn two_simultaneous_happenings_about_one_entity_are_two_events() {
    let archive = two_happenings();
    for method in ["burst", "auto"] {
        let events = archive.events(&format!("--method {method}"));
        let leading: BTreeSet<_> =
            events.iter().take(2).map(|(_, themes)| Vec::from_iter(themes.iter().map(String::as_str))).collect();
        assert_eq!(leading, [vec!["economy"], vec!["picks"]].into(), "--method {method}");
        for (event, themes) in &events[..2] {
            let theme = if themes.contains("economy") { ECONOMY } else { TICKET };
            assert!(strings(&event["topic"]).iter().filter(|word| theme.contains(**word)).count() >= 6, "{event}");
        }
    }
}

#[test]
fn expert_topics_name_events_however_the_file_is_typed() {
    let archive = two_happenings();
    let events = |file: String| {
        archive.write("topics.txt", &file);
        archive.events("--method burst --topics topics.txt")
    };
    let clean = events(format!("Money: {ECONOMY}\nCampaign: {TICKET}\n"));
    let names: BTreeSet<_> = clean.iter().take(2).map(|(event, _)| strings(&event["topic"])[0]).collect();
    assert_eq!(names, ["Campaign", "Money"].into());
    let (first, rest) = TICKET.split_once(' ').unwrap();
    let (commas, semicolons) = (ECONOMY.replace(' ', ", "), rest.replace(' ', ";"));
    assert_eq!(
        events(format!("\u{feff}# Mine\r\n\r\n Money : {commas},\r\nCampaign:\t{first}\r\ncampaign: {semicolons}")),
        clean
    );
}

#[test]
fn a_bad_topics_file_is_refused_with_its_line() {
    let archive = Archive::of_four_themes();
    let many: String = (0..200).map(|topic| format!("topic {topic}: garden\n")).collect();
    for (file, message) in [
        ("Money: taxes\nSoccer,goal,league", "line 2: there is no colon"),
        ("Money: the, and", "line 1: `Money` has no words"),
        ("{\"Money\": [\"taxes\"]}", "looks like JSON"),
        ("# nothing\n", "has no topics"),
        (&many, "line 129: there are more than 128 topics"),
    ] {
        archive.write("topics.txt", file);
        let refusal = archive.refusal("detect --topics topics.txt");
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn the_preset_rebuilds_a_thin_stream_only_at_an_interval_that_is_given() {
    let mut archive = Archive::new();
    (1..=6).for_each(|day| archive.add(day, "We", if day < 3 { ECONOMY } else { TICKET }, 210));
    archive.add(6, "Angela Merkel", TICKET, 60);
    let events =
        |options: &str| archive.printed(&format!("detect --preset paper --period 1h --format jsonl {options}"));
    let by_default = events("");
    assert!(by_default.contains("Merkel"));
    assert_eq!(by_default, events("--model-interval 1000d"));
    assert_ne!(by_default, events("--model-interval 1d"));
}
