//! Finds the header of a table, which may have a title above it or be missing.

use anyhow::Result;

use crate::input::fields::{self, Role, names};
use crate::input::{Input, dates};

/// The header is among this many first rows.
pub const SEARCHED_ROWS: usize = 50;
/// More columns than a spreadsheet can have.
pub const MOST_COLUMNS: usize = 1 << 14;

fn roles(row: &[String], input: &Input) -> Vec<Role> {
    row.iter().map(|name| if name.len() > 200 { Role::Nothing } else { names::meaning(name, input).role }).collect()
}

fn is_data(row: &[String]) -> bool {
    row.iter().any(|cell| dates::is_date(cell))
}

/// The number of cells that are not empty.
pub fn width(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Whether a row names the columns of a time and a text.
pub fn is_header(row: &[String], input: &Input) -> bool {
    let is_label = |cell: &&String| {
        cell.split_whitespace().count() <= 4 || input.time_field.is_some() || input.text_field.is_some()
    };
    let roles = roles(&row.iter().filter(is_label).cloned().collect::<Vec<_>>(), input);
    let has = |role| roles.contains(&role);
    (input.undated || has(Role::Time)) && (has(Role::Text) || has(Role::Title)) && !is_data(row)
}

/// Whether any of the names means something.
pub fn has_known_name(row: &[String], input: &Input) -> bool {
    row.iter().all(|name| name.split_whitespace().count() <= 2)
        && roles(row, input).iter().any(|&role| role < Role::Unknown)
}

/// Where no row `is_header`: the names of the columns, and the position of the first row of data.
/// Without a header, the columns are called `1`, `2` and so on.
pub fn guess(rows: &[Vec<String>]) -> (Vec<String>, usize) {
    let widest = rows.iter().map(|row| width(row)).max().unwrap_or(0);
    let first = rows.iter().position(|row| width(row) * 2 > widest && (width(row) > 1 || widest == 1)).unwrap_or(0);
    match rows.get(first) {
        Some(row) if is_data(row) => ((1..=row.len()).map(|number| number.to_string()).collect(), first),
        row => (row.cloned().unwrap_or_default(), first + 1),
    }
}

/// Checks that a table has every column that an option names.
pub fn check(columns: &[String], input: &Input) -> Result<()> {
    let roles = roles(columns, input);
    match Role::CHOSEN.into_iter().find(|role| role.option(input).is_some() && !roles.contains(role)) {
        Some(role) => Err(fields::missing(role, columns.iter(), input)),
        None => Ok(()),
    }
}

/// A cell's value, where the words that programs write for a missing one are empty.
pub fn value(cell: &str) -> &str {
    if matches!(cell, "NA" | "N/A" | "#N/A" | "NaN" | "nan" | "NaT" | "NULL" | "null" | "\\N") { "" } else { cell }
}
