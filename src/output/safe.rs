//! Keeps users' text text, wherever it is written.

use std::borrow::Cow;

/// For a terminal: one line, without control characters or changes of writing direction.
pub fn line(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.contains(unsafe_char) { text.replace(unsafe_char, " ").into() } else { text.into() }
}

/// For a spreadsheet: one line that is not taken for a formula. A plain number is none.
pub fn cell(text: &str) -> Cow<'_, str> {
    let text = line(text);
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if formula { format!("'{text}").into() } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_formulas_become_text() {
        assert_eq!(line("a\u{1b}[2Jb\tc\u{9b}"), "a [2Jb c ");
        assert_eq!([cell("=1+1"), cell("\t@SUM(A1)"), cell("-12"), cell("a=b")], ["'=1+1", "' @SUM(A1)", "-12", "a=b"]);
    }
}
