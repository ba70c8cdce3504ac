//! Reads the user's own names.

use std::path::Path;

use anyhow::{Context, Result};
use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::entities::UserName;

/// The names in a CSV file with the columns name, kind and aliases.
pub fn read(path: &Path) -> Result<Vec<UserName>> {
    let rows = csv::Reader::from_path(path).and_then(|reader| reader.into_deserialize().collect());
    let rows: Vec<(String, Kind, String)> = rows.with_context(|| format!("cannot read {}", path.display()))?;
    let aliases = |aliases: &str| aliases.split_terminator('|').map(String::from).collect();
    Ok(rows
        .into_iter()
        .map(|(name, kind, all)| UserName { name, kind, aliases: aliases(&all), coordinates: None })
        .collect())
}
