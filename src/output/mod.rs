//! Results for standard output and files, and messages for standard error.

pub mod assignments;
pub mod json;
pub mod listing;
pub mod progress;
pub mod ranking;
pub mod safe;
pub mod sheet;
pub mod summary;
mod table;
pub mod timings;
pub mod whole_file;

use std::fmt::Display;
use std::io::{BufWriter, StdoutLock, Write};

/// Standard output, buffered. Flush it to learn whether the writes succeeded.
pub fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, std::io::stdout().lock())
}

/// Writes a message, which may quote the input, to standard error.
pub fn say(message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(|line| safe::line(line).into_owned()).collect();
    // There is nowhere left to report a failure to.
    _ = writeln!(std::io::stderr(), "{}", lines.join("\n"));
}

/// How an answer is printed.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Form {
    #[default]
    Table,
    // One line of JSON is JSON Lines too, and a file of options may serve several commands.
    #[value(alias = "jsonl")]
    Json,
}

/// An answer that can be read, or parsed.
pub trait Printed: serde::Serialize + Sized {
    fn lines(&self) -> Vec<String>;

    fn print(&self, form: Form) -> anyhow::Result<()> {
        let mut out = stdout();
        match form {
            Form::Table => self.lines().iter().try_for_each(|line| writeln!(out, "{}", safe::line(line.trim_end())))?,
            Form::Json => json::write_line(&mut out, self)?,
        }
        Ok(out.flush()?)
    }
}

/// Such as "1 row" or "1,204 rows".
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}
