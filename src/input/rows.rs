//! From lines of JSON to documents.

use std::borrow::Cow;

use anyhow::{Context, Result};
use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::document::{Document, GivenEntity};
use groundswell_dataflows::text::strip_markup;
use serde::Deserialize;
use serde_json::Value;

use super::chunks::Chunk;
use super::{Input, Tally};

#[derive(Deserialize)]
struct Row<'a> {
    id: Option<Value>,
    #[serde(borrow, default)]
    time: Cow<'a, str>,
    title: Option<String>,
    text: Option<String>,
    source: Option<String>,
    url: Option<String>,
}

/// The documents of a chunk, and what became of its rows.
pub fn parse(chunk: &Chunk, input: &Input) -> (Vec<Document>, Tally) {
    let (mut documents, mut tally) = (Vec::new(), Tally::of_file(&chunk.file));
    let mut rest = chunk.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&chunk.bytes);
    for number in chunk.first_line.. {
        let end = memchr::memchr(b'\n', rest);
        let line = rest[..end.unwrap_or(rest.len())].trim_ascii();
        if !line.is_empty() {
            match document(line, input) {
                Ok(document) => documents.push(document),
                Err(error) => {
                    let cut = error.downcast_ref().is_some_and(serde_json::Error::is_eof);
                    tally.reject(number, &error, cut && chunk.unterminated);
                }
            }
        }
        let Some(end) = end else { break };
        rest = &rest[end + 1..];
    }
    tally.documents = documents.len() as u64;
    (documents, tally)
}

fn document(line: &[u8], input: &Input) -> Result<Document> {
    let row: Row = serde_json::from_str(std::str::from_utf8(line)?)?;
    let time = match &*row.time {
        "" if input.undated => 0,
        time => {
            time.parse::<jiff::Timestamp>().with_context(|| format!("`time` is {time:?}, not RFC 3339"))?.as_second()
        }
    };
    let plain = |text: String| match strip_markup(&text) {
        Cow::Borrowed(same) if same.len() == text.len() => text,
        stripped => stripped.into_owned(),
    };
    anyhow::ensure!(row.text.is_some() || row.title.is_some(), "there is no `text`");
    let mut document = Document {
        id: match row.id {
            Some(Value::String(id)) => id.into(),
            other => other.map(|id| id.to_string()).unwrap_or_default().into(),
        },
        time,
        title: plain(row.title.unwrap_or_default()),
        text: plain(row.text.unwrap_or_default()),
        source: row.source.unwrap_or_default().into(),
        url: row.url.unwrap_or_default(),
        given: input.entities_field.as_deref().map(|field| given_entities(line, field)).transpose()?,
    };
    if document.id.is_empty() {
        document.id = format!("{:016x}", document.identity()).into();
    }
    Ok(document)
}

fn given_entities(line: &[u8], field: &str) -> Result<Vec<GivenEntity>> {
    let row: Value = serde_json::from_slice(line)?;
    let entity = |entity: &Value| {
        let name =
            entity.as_str().or_else(|| entity["name"].as_str()).with_context(|| format!("{entity} has no `name`"))?;
        Ok(GivenEntity { name: name.into(), kind: Kind::deserialize(&entity["kind"]).unwrap_or(Kind::Other) })
    };
    row[field].as_array().into_iter().flatten().map(entity).collect()
}
