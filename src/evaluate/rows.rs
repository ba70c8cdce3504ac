//! A small file of named values: JSON Lines, a JSON list, or a table as a spreadsheet saves it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use crate::input::{TableRow, read_text, table_rows};

/// The rows above a header, such as a title.
const MOST_ABOVE_HEADER: usize = 20;

/// Values by their names in lower case. A list stays JSON, and an empty value is left out.
pub struct Row(BTreeMap<String, String>);

impl Row {
    fn new<'a>(cells: impl Iterator<Item = (&'a str, String)>) -> Self {
        let cells = cells.filter(|(_, value)| !value.is_empty());
        Self(cells.map(|(name, value)| (name.trim().to_lowercase(), value)).collect())
    }

    /// The value under the first of `names` that it has.
    pub fn find(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.0.get(*name)).map(String::as_str)
    }

    pub fn get(&self, names: &[&str]) -> Result<&str> {
        self.find(names).with_context(|| format!("it has no `{}`", names[0]))
    }
}

/// What `convert` makes of each row. A table's header is the first row that has one of the `key` names.
pub fn read<T>(path: &Path, key: &[&str], convert: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    let rows = if text.trim_start().starts_with(['{', '[']) { json(&text) } else { table(&text, key) };
    rows.and_then(|rows| each(rows, convert)).with_context(|| path.display().to_string())
}

fn each<T>(rows: Vec<Row>, mut convert: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
    let rows = rows.iter().filter(|row| !row.0.is_empty()).zip(1..);
    rows.map(|(row, number)| convert(row).with_context(|| format!("entry {number}"))).collect()
}

fn json(text: &str) -> Result<Vec<Row>> {
    let objects: Vec<Map<String, Value>> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)?
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>()?
    };
    let plain = |value: &Value| match value {
        Value::String(text) => text.trim().into(),
        Value::Null => String::new(),
        _ => value.to_string(),
    };
    Ok(objects.iter().map(|object| Row::new(object.iter().map(|(name, value)| (&**name, plain(value))))).collect())
}

fn table(text: &str, key: &[&str]) -> Result<Vec<Row>> {
    ensure!(!text.trim().is_empty(), "it is empty");
    for separator in *b"\t,;" {
        let mut rows = table_rows(text, separator)?.into_iter();
        let is_header =
            |row: &TableRow| row.cells.len() > 1 && row.cells.iter().any(|name| key.contains(&&*name.to_lowercase()));
        if let Some(header) = rows.by_ref().take(MOST_ABOVE_HEADER).find(is_header) {
            let named = |row: TableRow| {
                row.check_width(header.cells.len()).with_context(|| format!("line {}", row.line))?;
                Ok(Row::new(header.cells.iter().map(String::as_str).zip(row.cells)))
            };
            return rows.filter(|row| row.cells != header.cells).map(named).collect();
        }
    }
    bail!("it is neither JSON nor a table with a column `{}` and another", key[0])
}
