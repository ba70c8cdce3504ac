//! From a JSON object to the cells of a row, with no tree of values in between.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Lists, Rows, is_list_of_documents};
use crate::input::fields::{Builder, Role};
use crate::input::formats::tree::TOO_MANY_KEYS;

/// Reads the value of a field straight into the row's cells.
pub(super) struct Value<'r, 'a, 'i> {
    pub rows: &'r mut Rows<'a>,
    pub builder: &'r mut Builder<'i>,
    pub field: usize,
}

impl<'a> Value<'_, 'a, '_> {
    fn keep<E>(self, value: impl FnOnce() -> Cow<'a, str>) -> Result<(), E> {
        let wanted = self.builder.fields[self.field].is_wanted();
        self.rows.cells.push((self.field, if wanted { value() } else { "".into() }));
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for Value<'_, 'a, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, json: D) -> Result<(), D::Error> {
        if !matches!(self.builder.fields[self.field].meaning.role, Role::Entities | Role::References) {
            return json.deserialize_any(self);
        }
        let raw = <&RawValue>::deserialize(json)?.get();
        self.keep(|| serde_json::from_str::<Option<String>>(raw).map_or(raw.into(), |it| it.unwrap_or_default().into()))
    }
}

impl<'a> Visitor<'a> for Value<'_, 'a, '_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_borrowed_str<E>(self, value: &'a str) -> Result<(), E> {
        self.keep(|| value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.keep(|| value.to_owned().into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.keep(|| value.to_string().into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.keep(|| value.to_string().into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.keep(|| value.to_string().into())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.keep(Cow::default)
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        let Self { rows, builder, field: parent } = self;
        if rows.tree.is_opaque(parent, builder) {
            return IgnoredAny.visit_map(map).map(drop);
        }
        while let Some(Key(key)) = map.next_key()? {
            if rows.tree.is_full() {
                return Err(de::Error::custom(TOO_MANY_KEYS));
            }
            let field = rows.tree.child(parent, &key, builder);
            map.next_value_seed(Value { rows, builder, field })?;
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut list: S) -> Result<(), S::Error> {
        let is_sure = is_list_of_documents(&self.builder.fields[self.field].name);
        self.rows.lists = self.rows.lists.max(if is_sure { Lists::OfDocuments } else { Lists::Some });
        if !matches!(self.builder.fields[self.field].meaning.role, Role::Text | Role::Title) {
            return IgnoredAny.visit_seq(list).map(drop);
        }
        // Strings in a row are paragraphs, as are feedparser's `value`s; a `text` is a styled stretch inside one.
        let (mut text, mut after_paragraph) = (String::new(), false);
        while let Some(piece) = list.next_element::<serde_json::Value>()? {
            let paragraph = piece.as_str().or(piece["value"].as_str());
            if after_paragraph && paragraph.is_some() {
                text.push('\n');
            }
            after_paragraph = paragraph.is_some();
            text += paragraph.or(piece["text"].as_str()).unwrap_or_default();
        }
        self.keep(|| text.into())
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);
