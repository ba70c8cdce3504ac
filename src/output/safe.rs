//! Keeps users' text text, wherever it is written.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Whether a character can command a terminal, break a line or turn the direction of writing.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// For a terminal: one line, without control characters or changes of writing direction.
pub fn line(text: &str) -> Cow<'_, str> {
    if text.contains(is_unsafe) { text.replace(is_unsafe, " ").into() } else { text.into() }
}

/// For a spreadsheet: one line that is not taken for a formula. A plain number is none.
pub fn cell(text: &str) -> Cow<'_, str> {
    let text = line(text);
    // In a TSV file, a spreadsheet takes quote marks off before it looks for a formula.
    let bare = text.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    let formula = bare.starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    if formula { format!("'{text}").into() } else { text }
}

/// The text of a cell, without the mark that [`cell`] puts before a formula.
pub fn from_cell(written: &str) -> &str {
    written.strip_prefix('\'').filter(|text| cell(text) == written).unwrap_or(written)
}

/// Writes JSON that is safe on a terminal too: it escapes the unsafe characters that JSON allows.
pub fn json(out: impl Write, value: &impl Serialize) -> serde_json::Result<()> {
    value.serialize(&mut Serializer::with_formatter(out, Escaping))
}

struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        let mut written = 0;
        // The first bytes of those characters.
        for at in memchr::memchr3_iter(0x7f, 0xc2, 0xe2, text.as_bytes()) {
            if let Some(c) = text[at..].chars().next().filter(|&c| is_unsafe(c)) {
                write!(out, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
                written = at + c.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[written..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_formulas_become_text() {
        assert_eq!(line("a\u{1b}[2Jb\tc\u{9b}"), "a [2Jb c ");
        assert_eq!([cell("=1+1"), cell("\t@SUM(A1)"), cell("-12"), cell("a=b")], ["'=1+1", "' @SUM(A1)", "-12", "a=b"]);
        assert_eq!([cell("-inf"), cell("\"=1\""), cell("\"Over\"")], ["'-inf", "'\"=1\"", "\"Over\""]);
    }

    #[test]
    fn json_keeps_its_value_without_raw_controls() {
        let (text, mut out) = ("é\u{9b}2J\u{202e}’\u{1b}", Vec::new());
        json(&mut out, &text).unwrap();
        assert_eq!(str::from_utf8(&out).unwrap(), r#""é\u009b2J\u202e’\u001b""#);
        assert_eq!(serde_json::from_slice::<String>(&out).unwrap(), text);
    }
}
