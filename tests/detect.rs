//! `detect` and `demo`, as users call them.

mod common;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::process::{Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use self::common::{command, parse, succeeded};

#[track_caller]
fn run(folder: &Path, arguments: &str) -> (String, String) {
    succeeded(command(folder, arguments).output().unwrap())
}

fn events(folder: &Path, arguments: &str) -> Vec<Value> {
    parse(&run(folder, &format!("{arguments} --format jsonl")).0)
}

/// A folder with the demo's archive as `posts.jsonl`.
fn demo() -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("posts.jsonl"), run(folder.path(), "demo --archive").0).unwrap();
    folder
}

fn with_posts(posts: impl IntoIterator<Item = impl AsRef<str>>) -> TempDir {
    let row = |(text, at): (&str, u32)| json!({"time": format!("2024-05-01T{:02}:{:02}:00Z", at / 60, at % 60), "text": text});
    let rows: String = posts.into_iter().zip(0..).map(|(text, at)| format!("{}\n", row((text.as_ref(), at)))).collect();
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("posts.jsonl"), rows).unwrap();
    folder
}

#[test]
fn the_demo_ranks_its_planted_events_first() {
    let table = run(Path::new("."), "demo").0;
    for name in ["floods", "relief fund", "quarrendon", "skerrivane", "umberlow", "vantrell", "pellwick"] {
        assert!(
            table.to_lowercase().contains(name) || name == "floods" && table.contains("flooded"),
            "{name}: {table}"
        );
    }
}

#[test]
fn every_event_has_the_documented_fields_and_the_assignments_agree() {
    let folder = demo();
    let events = events(folder.path(), "detect posts.jsonl --assignments members.tsv");
    let members = std::fs::read_to_string(folder.path().join("members.tsv")).unwrap();
    assert_eq!(members.lines().next(), Some("id\tevent\tstory"));
    for (event, rank) in events.iter().zip(1..) {
        let text = |field: &str| event[field].as_str().unwrap();
        assert_eq!((&event["rank"], text("id").len()), (&json!(rank), 16));
        assert!(text("start") <= text("end") && text("start") < text("detected") && text("peak") <= text("end"));
        assert!(event["observed"].as_u64() <= event["documents"].as_u64() && event["expected"].is_f64());
        assert!(["periods", "entities", "keywords", "topic"].iter().all(|field| event[field].is_array()));
        let suffix = format!("\t{}\t{}", text("id"), text("story"));
        let own: BTreeSet<_> = members.lines().filter_map(|line| line.strip_suffix(&suffix)).collect();
        assert_eq!(json!(own.len()), event["documents"]);
        assert!(event["evidence"].as_array().unwrap().iter().all(|id| own.contains(id.as_str().unwrap())));
    }
    assert!(events.windows(2).all(|pair| pair[0]["score"].as_f64() >= pair[1]["score"].as_f64()));
}

#[test]
fn workers_order_files_and_repeated_rows_change_nothing() {
    let folder = demo();
    let posts = std::fs::read_to_string(folder.path().join("posts.jsonl")).unwrap();
    let mut rows: Vec<_> = posts.lines().collect();
    fastrand::Rng::with_seed(1).shuffle(&mut rows);
    std::fs::create_dir(folder.path().join("parts")).unwrap();
    std::fs::write(folder.path().join("parts/a.jsonl"), rows[..1000].join("\n")).unwrap();
    std::fs::write(folder.path().join("parts/b.jsonl"), rows[900..].join("\n")).unwrap();
    for method in ["auto", "burst", "keygraph"] {
        let options = format!("--method {method} --period 1h --format jsonl");
        let (whole, _) = run(folder.path(), &format!("detect posts.jsonl --workers 1 {options}"));
        let (parts, summary) = run(folder.path(), &format!("detect parts --workers 5 {options}"));
        assert!(whole.lines().count() >= 5 && whole == parts, "{method}");
        assert!(summary.contains("100 repeated rows"), "{summary}");
    }
}

#[test]
fn stories_list_their_events_in_order_and_csv_has_a_row_for_each_event() {
    let folder = demo();
    let stories = events(folder.path(), "detect posts.jsonl --level story");
    let storm = stories.iter().find(|story| story["headline"].as_str().unwrap().contains("Ottavia")).unwrap();
    assert!(storm["events"][1]["headline"].as_str().unwrap().to_lowercase().contains("relief fund"), "{storm}");
    let sheet = run(folder.path(), "detect posts.jsonl --format csv --top 3").0;
    let ranks: Vec<_> =
        csv::Reader::from_reader(sheet.as_bytes()).records().map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(ranks, ["1", "2", "3"]);
}

#[test]
fn ignored_words_and_sources_are_left_out() {
    let folder = demo();
    std::fs::write(folder.path().join("ignore.txt"), "\u{feff}SKERRIVANE\r\n\r\nIslander7\r\n").unwrap();
    let events = events(folder.path(), "detect posts.jsonl --ignore ignore.txt");
    assert!(!events.iter().any(|event| format!("{}{}", event["entities"], event["keywords"]).contains("Skerrivane")));
    assert!(run(folder.path(), "detect posts.jsonl --ignore ignore.txt").1.contains("from ignored sources"));
}

#[test]
fn the_table_has_the_days_of_the_zone() {
    let folder = TempDir::new().unwrap();
    let rows = "date,text\n2024-03-13,Gas explosion wrecks a bridge in Marseille\n\
        2024-03-13,Marseille bridge wrecked by a huge gas explosion\n";
    std::fs::write(folder.path().join("posts.csv"), rows).unwrap();
    run(folder.path(), "watch posts.csv --timezone +02:00 --state state --finish");
    for arguments in ["detect posts.csv", "events --state state --since 2024-03-13"] {
        let table = run(folder.path(), &format!("{arguments} --timezone +02:00")).0;
        assert!(table.contains("2024-03-13"), "{arguments}: {table}");
    }
}

#[test]
fn an_empty_result_says_why() {
    let (table, summary) = run(with_posts(["A quiet day at the lake", "ok"]).path(), "detect posts.jsonl");
    assert_eq!(table, "");
    assert!(summary.contains("1 too short") && summary.contains("two sources"), "{summary}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = demo();
    for arguments in [
        "detect posts.jsonl --format jsonl",
        "detect posts.jsonl --format csv",
        "watch posts.jsonl",
        "read posts.jsonl",
    ] {
        let mut child =
            command(folder.path(), arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let Output { status, stderr, .. } = child.wait_with_output().unwrap();
        assert!(status.success() && !String::from_utf8_lossy(&stderr).contains("pipe"), "{arguments}");
    }
}

#[test]
fn a_mixed_stream_gives_one_event_in_each_language_and_none_of_stop_words() {
    let languages = [
        (
            "Marseille",
            "Un incendie ravage le port de Marseille et les pompiers sont sur place|\
            Les pompiers luttent contre un incendie dans le port de Marseille|\
            À Marseille, le port est fermé après l'incendie de la nuit|\
            Il n'y a pas de pain dans la cuisine et je suis avec les enfants|\
            Il n'y a pas de train dans la vallée et je suis avec les valises",
        ),
        (
            "Valencia",
            "Las inundaciones en Valencia obligan a evacuar a los vecinos|\
            Evacuan a cientos de vecinos por las inundaciones de Valencia|\
            Valencia sufre las peores inundaciones de su historia|\
            No hay nada que comer en la casa pero estoy con los amigos|\
            No hay nada que leer en la playa pero estoy con los perros",
        ),
        (
            "Hamburg",
            "Der Streik der Lokführer legt den Bahnhof in Hamburg lahm|\
            In Hamburg fallen wegen des Streiks der Lokführer alle Züge aus|\
            Die Lokführer setzen ihren Streik in Hamburg fort|\
            Ich habe noch nicht mit dem Hund und der Katze gespielt|\
            Ich habe noch nicht mit dem Nachbarn und der Tante telefoniert",
        ),
        (
            "Казан",
            "В Казани обрушился мост, спасатели ищут пострадавших|\
            Спасатели разбирают завалы после того как в Казани обрушился мост|\
            Мост в Казани обрушился из-за паводка|\
            Я не знаю, что это было, но у меня есть чай|\
            Я не помню, что это было, но у меня есть кошка",
        ),
    ];
    let events =
        events(with_posts(languages.iter().flat_map(|(_, posts)| posts.split('|'))).path(), "detect posts.jsonl");
    let summary: Vec<_> = events
        .iter()
        .map(|event| format!("{} {} {}", event["documents"], event["entities"], event["keywords"]))
        .collect();
    assert_eq!(events.len(), 4, "{summary:#?}");
    for (town, _) in languages {
        assert!(summary.iter().any(|event| event.starts_with('3') && event.contains(town)), "{town}: {summary:#?}");
    }
}

#[test]
fn a_month_of_headlines_is_led_by_its_news() {
    let Some(shared) = std::env::var_os("GROUNDSWELL_SHARED") else {
        return eprintln!("skipped: GROUNDSWELL_SHARED does not name the folder of corpora");
    };
    let table = run(&Path::new(&shared).join("corpora/reuters_2008_08"), "detect docs.jsonl.zst").0;
    for name in ["Ossetia", "Gustav", "Palin", "Mauritania"] {
        assert!(table.contains(name), "{name}: {table}");
    }
}

#[test]
fn timings_account_for_every_workers_time_and_change_no_result() {
    let folder = demo();
    let (listed, timings) = run(folder.path(), "detect posts.jsonl --workers 3 --timings");
    assert_eq!(listed, run(folder.path(), "detect posts.jsonl").0);
    let row = |name: &str| -> Vec<f64> {
        let line = timings.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        line.unwrap_or_else(|| panic!("{name}: {timings}")).split_whitespace().map(|it| it.parse().unwrap()).collect()
    };
    let stages = "reading copies topics rates weights bursts keygraph waves events describe output between idle";
    let times: Vec<_> = stages.split(' ').map(row).collect();
    assert!(times.iter().all(|workers| workers.len() == 3) && row("reading").iter().sum::<f64>() > 0.0);
    assert!(times.iter().map(|workers| workers[0]).sum::<f64>() <= row("graph")[0] + 0.01, "{timings}");
}

#[test]
fn an_event_that_never_ends_keeps_a_short_profile() {
    let folder = with_posts(["Ferry capsizes near the harbour entrance, dozens missing"; 1400]);
    let events = events(folder.path(), "detect posts.jsonl --period 1m");
    let profile = events[0]["profile"].as_array().unwrap();
    assert!(events.len() == 1 && (100..=256).contains(&profile.len()));
    assert_eq!(profile.iter().map(|level| level[1].as_u64().unwrap()).sum::<u64>(), 1400);
    assert_eq!(events[0]["periods"], json!([["2024-05-01T00:00:00Z", "2024-05-01T23:19:00Z"]]));
}
