//! The entities that come with a row.

use anyhow::{Context, Result};
use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::document::GivenEntity;
use serde::Deserialize;
use serde_json::Value;

/// Reads a JSON list of names or of objects with `name` and `kind`, or else names between `;` or `|`.
pub fn entities(value: &str) -> Result<Vec<GivenEntity>> {
    if !value.trim_start().starts_with(['[', '{']) {
        let names = value.split([';', '|']).map(str::trim).filter(|name| !name.is_empty());
        return Ok(names.map(|name| GivenEntity { name: name.into(), kind: Kind::Other }).collect());
    }
    let entity = |entity: &Value| {
        let name =
            entity.as_str().or_else(|| entity["name"].as_str()).with_context(|| format!("{entity} has no `name`"))?;
        Ok(GivenEntity { name: name.into(), kind: Kind::deserialize(&entity["kind"]).unwrap_or(Kind::Other) })
    };
    serde_json::from_str::<Vec<Value>>(value).context("the entities are no JSON list")?.iter().map(entity).collect()
}
