//! How every test calls the command.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_groundswell");

/// The command in `folder`, with the words of `arguments`.
pub fn command(folder: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// Standard output and standard error of a run that must have succeeded.
#[track_caller]
pub fn succeeded(Output { status, stdout, stderr }: Output) -> (String, String) {
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{stderr}");
    (stdout, stderr)
}

/// The values of JSON Lines.
pub fn parse(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
