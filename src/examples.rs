//! The examples at the end of each command's help and man page. `tests/help.rs` runs them.

use clap::Command;

/// What it is for, and a line for a POSIX shell.
pub type Example = (&'static str, &'static str);

/// The examples of `command`.
pub fn of(command: &Command) -> &'static [Example] {
    match command.get_name() {
        "groundswell" => &[
            ("Try it on an invented archive", "groundswell demo"),
            ("List the top 20 events of your own", "groundswell detect export.csv"),
            ("See a command's options and examples", "groundswell detect --help"),
        ],
        "detect" => &[
            ("List the top 20 events", "groundswell detect news.jsonl"),
            ("Write one page to explore or send on", "groundswell detect posts/ --report events.html"),
            (
                "Save every event, and each document's event",
                "groundswell detect posts/ --format jsonl --assignments members.tsv > events.jsonl",
            ),
            ("Name the fields yourself", "groundswell detect export.csv --time-field posted --text-field body"),
        ],
        "watch" => &[
            ("Print each change to an event as it happens", "groundswell demo --archive | groundswell watch"),
            ("Learn what is usual from an archive", "groundswell watch posts/ --state monitor"),
            (
                "Go on with a growing file, and serve a dashboard",
                "groundswell watch --follow news.jsonl --state monitor --serve 8080",
            ),
        ],
        "events" => &[
            (
                "List the best ten that watch has stored, also while it runs",
                "groundswell events --state monitor --top 10",
            ),
            (
                "Write a page of the recent ones",
                "groundswell events --state monitor --since 2024-05-01 --report recent.html",
            ),
        ],
        "replay" => &[
            ("Measure the latency at 20,000 documents a second", "groundswell replay news.jsonl --rate 20000"),
            (
                "Play a week a second, and keep the summary",
                "groundswell replay posts/ --speed 604800 --format json | tail -1",
            ),
        ],
        "show" => &[
            (
                "Print the third event's documents; give the files and options that detect had",
                "groundswell show 3 news.jsonl",
            ),
            (
                "Save those of the best event's whole story",
                "groundswell show 1 news.jsonl --story --format csv > documents.csv",
            ),
        ],
        "explain" => &[(
            "See what became of a name; give the files and options that detect had",
            "groundswell explain \"Storm Ottavia\" news.jsonl",
        )],
        "evaluate" => &[
            (
                "Measure the recall of a list of what happened",
                "groundswell evaluate news.jsonl --reference happened.csv",
            ),
            (
                "Score saved assignments against true clusters",
                "groundswell evaluate --assignments members.tsv --labels labels.tsv",
            ),
        ],
        "tune" => &[
            (
                "Fit the settings to the verdicts that a report has exported",
                "groundswell tune news.jsonl --feedback feedback.jsonl --output mine.toml",
            ),
            ("Use the result", "groundswell detect news.jsonl --config mine.toml"),
        ],
        "read" => &[("Check which fields were understood", "groundswell read export.csv | head -3")],
        "entities" => &[
            ("Print the names in each document", "groundswell entities news.jsonl"),
            ("Add names of your own", "groundswell entities news.jsonl --gazetteer companies.csv"),
        ],
        "topics" => &[
            ("List the topics of an archive", "groundswell topics news.jsonl"),
            ("List those around one name", "groundswell topics news.jsonl --entity Brindlemouth --format json"),
        ],
        "demo" => &[
            ("Write a page of the planted events", "groundswell demo --report demo.html"),
            ("Save the archive, to try the other commands on", "groundswell demo --archive > demo.jsonl"),
        ],
        "completions" => &[
            ("Complete in this bash; put the line in ~/.bashrc to keep it", "eval \"$(groundswell completions bash)\""),
            ("Write the file for zsh, to put in a folder of $fpath", "groundswell completions zsh > _groundswell"),
        ],
        "man" => &[
            ("Read one page", "groundswell man detect | man -l -"),
            ("Install them all, for `man groundswell`", "groundswell man --folder ~/.local/share/man/man1"),
        ],
        _ => &[],
    }
}

/// Ends the help of `command`, and that of each of its subcommands, with their examples.
pub fn attach(command: Command) -> Command {
    let examples: Vec<_> = of(&command).iter().map(|(purpose, line)| format!("  # {purpose}\n  {line}")).collect();
    command.after_help(format!("Examples:\n{}", examples.join("\n\n"))).mut_subcommands(attach)
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;

    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let cli = crate::cli();
        for command in cli.get_subcommands().chain([&cli]) {
            let name = command.get_name();
            assert!(of(command).iter().any(|(_, line)| line.contains(name)), "{name} has no example");
            for (_, line) in of(command) {
                let calls = line.split(['|', '>', '(', ')']).filter(|part| part.trim().starts_with("groundswell "));
                let calls: Vec<_> = calls.map(|call| shlex::split(call).unwrap()).collect();
                assert!(!calls.is_empty(), "{line}");
                for error in calls.into_iter().filter_map(|call| cli.clone().try_get_matches_from(call).err()) {
                    assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{line}: {error}");
                }
            }
        }
    }
}
