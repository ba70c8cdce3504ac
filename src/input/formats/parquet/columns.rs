//! Which columns of a Parquet file are read, and how their values become cells.
//!
//! A list is read where a JSON list would be: as the paragraphs of a text, or as the entities.

use std::borrow::Cow;

use anyhow::Result;
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type};
use serde_json::json;
use simdutf8::basic::Utf8Error;

use super::values::Value;
use crate::input::Input;
use crate::input::fields::{Role, names};
use crate::input::formats::header;

/// What a column is to its field.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Single,
    Paragraphs,
    Names,
    /// The kinds that go with the `Names`. They make no cell of their own.
    Kinds,
}

/// A column that is read.
pub struct Wanted {
    /// Its number among the columns of the file.
    pub position: usize,
    /// Its number among the fields.
    pub field: usize,
    pub shape: Shape,
}

/// The names of the fields, and the columns to read.
pub fn choose(schema: &SchemaDescriptor, input: &Input) -> Result<(Vec<String>, Vec<Wanted>)> {
    let (mut fields, mut wanted) = (Vec::new(), Vec::new());
    for (position, column) in schema.columns().iter().enumerate() {
        let Some((name, shape)) = field(schema.get_column_root(position), column, input) else { continue };
        wanted.push(Wanted { position, field: fields.len(), shape });
        fields.extend((shape != Shape::Kinds).then_some(name));
    }
    header::check(&fields, input)?;
    if header::is_header(&fields, input) {
        wanted.retain(|column| {
            let meaning = || names::meaning(&fields[column.field], input);
            column.shape != Shape::Single
                || meaning().role < Role::References
                || meaning().clock
                || meaning().notice.is_some()
        });
    }
    Ok((fields, wanted))
}

/// The name of a column's field, unless it is in a list that is not read. `root` is the outermost type around it.
fn field(root: &Type, column: &ColumnDescriptor, input: &Input) -> Option<(String, Shape)> {
    if column.max_rep_level() == 0 {
        return Some((column.path().string(), Shape::Single));
    }
    let is_list = |kind: &Type| {
        let about = kind.get_basic_info();
        about.converted_type() == ConvertedType::LIST || about.repetition() == Repetition::REPEATED
    };
    let (path, mut outer, mut depth) = (column.path().parts(), root, 1);
    while !is_list(outer) {
        outer = outer.get_fields().iter().find(|inner| inner.name() == path[depth])?;
        depth += 1;
    }
    let name = path[..depth].join(".");
    // These are what writers call the items of a list of plain values.
    let is_plain = depth == path.len() || ["element", "item", "array", "array_element"].contains(&column.name());
    let shape = match (names::meaning(&name, input).role, column.name()) {
        (Role::Text | Role::Title, member) if is_plain || member == "text" || member == "value" => Shape::Paragraphs,
        (Role::Entities, member) if is_plain || member == "name" => Shape::Names,
        (Role::Entities, "kind") => Shape::Kinds,
        _ => return None,
    };
    Some((name, shape))
}

impl Shape {
    /// The cell that `value` makes, in a row whose entities have these `kinds`.
    pub fn cell<'a>(self, value: &'a Value, kinds: &Value) -> Result<Cow<'a, str>, Utf8Error> {
        Ok(match self {
            Self::Single | Self::Kinds => value.text()?.into(),
            Self::Paragraphs => value.items()?.join("\n").into(),
            Self::Names => {
                let (names, kinds) = (value.items()?, kinds.items()?);
                let named = names.iter().enumerate().filter(|(_, name)| !name.is_empty());
                let entities = named.map(|(at, name)| json!({"name": name, "kind": kinds.get(at)}));
                serde_json::Value::from_iter(entities).to_string().into()
            }
        })
    }
}
