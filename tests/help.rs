//! The examples in the help, the completions and the man pages, as users get them.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A home folder, in which bash finds `groundswell`.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn attempt(&self, line: &str) -> Output {
        let binaries = Path::new(env!("CARGO_BIN_EXE_groundswell")).parent().unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-e", "-o", "pipefail", "-c", line]).current_dir(&self.0).env("HOME", self.0.path());
        bash.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
        bash.env_remove("COLUMNS").output().unwrap()
    }

    /// The standard output of a line that must succeed.
    fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.attempt(line);
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn write(&self, name: &str, lines: impl IntoIterator<Item = String>) {
        fs::write(self.0.path().join(name), lines.into_iter().map(|line| line + "\n").collect::<String>()).unwrap();
    }

    fn commands(&self) -> Vec<String> {
        let help = self.run("groundswell --help");
        let list = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
        let names = list.lines().filter_map(|line| line[2..].split(' ').next());
        let names: Vec<_> = names.filter(|name| !["", "help"].contains(name)).map(String::from).collect();
        assert!(names.len() >= 14, "{help}");
        names
    }

    fn examples(&self, command: &str) -> Vec<String> {
        let help = self.run(&format!("groundswell {command} --help"));
        let lines = help.split_once("\nExamples:\n").unwrap().1.lines().map(str::trim);
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from).collect()
    }

    /// Makes the files that the examples name, from the demo's archive.
    fn furnish(&self) {
        let rows = |line| self.run(line).lines().map(|row| serde_json::from_str(row).unwrap()).collect::<Vec<Value>>();
        let posts = rows("mkdir posts; groundswell demo --archive | tee news.jsonl posts/march.jsonl");
        let cells = |post: &Value| format!("{},{}", post["time"], post["text"]);
        self.write("export.csv", ["posted,body".into()].into_iter().chain(posts.iter().map(cells)));
        let label =
            |post: &Value| format!("{}\t{}", post["id"].as_str().unwrap(), &post["time"].as_str().unwrap()[..10]);
        self.write("labels.tsv", ["id\tlabel".into()].into_iter().chain(posts.iter().map(label)));
        self.write("happened.csv", ["date,text", "2031-03-05,Storm Ottavia floods Brindlemouth"].map(String::from));
        self.write("companies.csv", ["name,kind", "Vantrell Mills,organization"].map(String::from));
        let verdict =
            |(event, verdict): (&Value, &str)| json!({"verdict": verdict, "evidence": event["evidence"]}).to_string();
        let events = rows("groundswell detect news.jsonl --format jsonl");
        self.write("feedback.jsonl", events.iter().zip(["keep", "dismiss"].repeat(3)).map(verdict));
    }
}

#[test]
fn the_examples_run_in_the_order_of_the_help() {
    let home = Home::new();
    home.furnish();
    let has_man = home.attempt("command -v man").status.success();
    for line in home.commands().into_iter().chain([String::new()]).flat_map(|command| home.examples(&command)) {
        // To follow a file is never to end.
        if line.contains("--follow") || line.contains("| man ") && !has_man {
            eprintln!("skipped: {line}");
        } else {
            home.run(&line);
        }
    }
    for made in ["events.html", "events.jsonl", "documents.csv", "mine.toml", ".local/share/man/man1/groundswell.1"] {
        assert!(fs::metadata(home.0.path().join(made)).unwrap().len() > 0, "{made}");
    }
}

#[test]
fn bash_completes_commands_options_and_values() {
    let home = Home::new();
    let complete = |typed: &str| {
        home.run(&format!(
            r#"eval "$(groundswell completions bash)"; COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _groundswell groundswell "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            printf %s "${{COMPREPLY[*]}}""#
        ))
    };
    assert_eq!(complete("groundswell det"), "detect");
    assert_eq!(complete("groundswell detect --assi"), "--assignments");
    assert_eq!(complete("groundswell detect --format js"), "jsonl");
}

#[test]
fn every_shell_has_completions() {
    for shell in ["zsh", "fish", "elvish", "PowerShell"] {
        assert!(Home::new().run(&format!("groundswell completions {shell}")).contains("time-field"), "{shell}");
    }
}

#[test]
fn every_command_has_a_man_page_with_its_examples() {
    let home = Home::new();
    home.run("groundswell man --folder pages");
    let overview = home.run("groundswell man").replace("\\-", "-");
    for command in home.commands() {
        let page = home.run(&format!("groundswell man {command}"));
        assert_eq!(page, home.run(&format!("cat pages/groundswell-{command}.1")));
        assert!(overview.contains(&format!("groundswell-{command}(1)")), "{command}");
        let page = page.replace("\\-", "-");
        assert!(home.examples(&command).iter().all(|line| page.matches(&format!("\n{line}\n")).count() == 1), "{page}");
    }
}

#[test]
fn the_page_of_an_unknown_command_is_refused() {
    let Output { status, stderr, .. } = Home::new().attempt("groundswell man detcet");
    assert!(!status.success() && String::from_utf8_lossy(&stderr).contains("no command `detcet`"));
}
