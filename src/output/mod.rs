//! Results for standard output and files, and messages for standard error.

pub mod assignments;
pub mod json;
pub mod listing;
pub mod progress;
pub mod safe;
mod sheet;
pub mod summary;
mod table;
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

/// Such as "1 row" or "1,204 rows".
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}
