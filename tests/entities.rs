//! `groundswell entities`, with the user's own lists.

mod common;

use std::fs;
use std::process::Output;

use serde_json::{Value, json};

use self::common::{command, parse, succeeded};

const TEXT: &str = "Blue heron said its mill in little wexley would close, and BHM fell in Zürich.";

/// Runs the command on one document, in a folder that also holds `list.txt`.
fn run(list: &str, options: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let row = json!({"id": "a", "time": "2020-01-01T00:00:00Z", "text": TEXT, "tags": [{"name": "Zurich", "kind": "location"}]});
    fs::write(folder.path().join("in.jsonl"), row.to_string()).unwrap();
    fs::write(folder.path().join("list.txt"), list).unwrap();
    command(&folder, "entities in.jsonl").args(options).output().unwrap()
}

/// Each mention as `spelling: kind name`.
fn mentions(list: &str, options: &[&str]) -> Vec<String> {
    let row = &parse(&succeeded(run(list, options)).0)[0];
    let mention = |entity: &Value| {
        let [start, end] = ["start", "end"].map(|field| entity[field].as_u64().unwrap() as usize);
        format!("{}: {} {}", &TEXT[start..end], entity["kind"].as_str().unwrap(), entity["name"].as_str().unwrap())
    };
    row["entities"].as_array().unwrap().iter().map(mention).collect()
}

#[test]
fn a_gazetteer_is_read_however_it_was_saved() {
    for table in [
        "name,kind,aliases\nBlue Heron Ltd,organization,BHM|Heron Mills\nLittle Wexley,location,\n",
        "\u{feff}Our names;;\r\n;;\r\nType;Name;Aliases;Lat;Lon\r\nORG; Blue Heron Ltd ;\"x; BHM\"\r\n;;\r\nTown;Little Wexley;;52,1;-1,5\r\n",
        "name,kind,aliases,lat,lon\nBlue Heron Ltd,organization,BHM,NA,NA\nLittle Wexley,location,NA,52.1,-1.5\n",
        "# no header\nBlue Heron Ltd\tCompany\tBHM, Heron Mills\n\nLittle Wexley\tplace",
    ] {
        let expected = [
            "Blue heron: organization Blue Heron Ltd",
            "little wexley: location Little Wexley",
            "BHM: organization Blue Heron Ltd",
            "Zürich: location Zürich",
        ];
        assert_eq!(mentions(table, &["--gazetteer", "list.txt"]), expected, "{table}");
    }
}

#[test]
fn a_plain_list_is_a_gazetteer() {
    let found = mentions("Little Wexley\nBlue Heron\n", &["--gazetteer", "list.txt"]);
    assert_eq!(found[..2], ["Blue heron: other Blue Heron", "little wexley: other Little Wexley"]);
}

#[test]
fn a_faulty_gazetteer_is_refused_with_the_cause() {
    for (table, cause) in [
        ("name,kind\nAcme,firm\n", "line 2: the kind 'firm'"),
        ("name,kind,aliases\nAcme,org,A,B\n", "line 2: 'B' is in no column"),
        ("name,lat,lon\nWexley,152,1\n", "the latitude '152'"),
        ("name,kind\n,person\n", "the name is missing"),
        ("name,kind\n", "lists no names"),
    ] {
        let output = run(table, &["--gazetteer", "list.txt"]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(cause) && message.contains("list.txt"), "{message}");
    }
}

#[test]
fn given_entities_replace_recognition() {
    assert_eq!(mentions("", &["--entities-field", "tags"]), ["Zürich: location Zürich"]);
}

#[test]
fn an_unknown_language_lists_the_known_ones() {
    let output = run("", &["--language", "klingon"]);
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("French (fr)"));
}
