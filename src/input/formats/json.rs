//! JSON objects: each is a document, or a page that holds lists of them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::chunks::{Cut, Format, Parser, Records, TRUNCATED};
use super::tree::{TOO_MANY_KEYS, Tree};
use crate::input::fields::{Builder, Cell, Role, names};

/// The usual keys of a page's documents. Other lists count if they turn out to hold some.
const LISTS: &str = "data articles messages items results posts statuses tweets hits children feed records documents \
    docs entries rows stories";
/// How far below a page its documents are looked for.
const PAGE_DEPTH: usize = 8;

/// JSON Lines. An irregular record is a last line without a line break.
pub struct Lines;

impl Format for Lines {
    fn cut(&mut self, bytes: &[u8], ended: bool) -> Result<Cut> {
        Ok(match memchr::memchr(b'\n', bytes) {
            Some(end) => Cut::Record { len: end + 1, irregular: false },
            None if ended => Cut::Record { len: bytes.len(), irregular: true },
            None => Cut::More,
        })
    }

    fn parser(&self) -> Parser {
        Box::new(|records, builder| parse(records, builder, false))
    }

    fn is_lines(&self) -> bool {
        true
    }
}

/// Whether a list under this key is sure to be one of documents.
pub fn is_list_of_documents(key: &str) -> bool {
    LISTS.split(' ').any(|list| list.eq_ignore_ascii_case(key))
}

/// Parses one value from each record. If `streamed`, the irregular ones need not be documents.
pub fn parse(records: Records, builder: &mut Builder, streamed: bool) -> Result<()> {
    let mut rows = Rows { tree: Tree::new(builder), cells: Vec::new(), has_lists: false };
    records.each_text(builder, |builder, text, irregular| {
        let text = text.trim_ascii().trim_start_matches('\u{feff}');
        if !text.is_empty()
            && let Err(error) = rows.value(builder, text, &Page { optional: streamed && irregular, ..Page::default() })
        {
            ensure!(!rows.tree.is_full(), TOO_MANY_KEYS);
            ensure!(streamed || !irregular || !error.is_eof(), TRUNCATED);
            builder.reject(complaint(&error));
        }
        Ok(())
    })
}

fn complaint(error: &serde_json::Error) -> String {
    match error.to_string() {
        cause if cause.starts_with("recursion limit") => "the row is nested deeper than the limit of 128 levels".into(),
        cause => format!("the row is no valid JSON object: {}", cause.replace("at line 1 column", "at column")),
    }
}

/// What a row inherits from the page around it.
#[derive(Clone, Copy, Default)]
struct Page<'p> {
    depth: usize,
    /// The row is in a list that may hold something else than documents.
    optional: bool,
    /// The tweets that the page's retweets repeat.
    tweets: Option<&'p BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct Tweet {
    #[serde(rename = "type", default)]
    relation: String,
    id: String,
    text: Option<String>,
    note_tweet: Option<Note>,
}

#[derive(Deserialize)]
struct Note {
    text: String,
}

impl Tweet {
    fn whole_text(self) -> (String, Option<String>) {
        (self.id, self.note_tweet.map(|note| note.text).or(self.text))
    }
}

#[derive(Default, Deserialize)]
struct Includes {
    tweets: Vec<Tweet>,
}

struct Rows<'a> {
    tree: Tree,
    cells: Vec<Cell<'a>>,
    has_lists: bool,
}

impl<'a> Rows<'a> {
    fn value(&mut self, builder: &mut Builder, text: &'a str, page: &Page) -> serde_json::Result<()> {
        if text.starts_with('[') && page.depth < PAGE_DEPTH {
            return self.list(builder, text, page);
        }
        self.cells.clear();
        self.has_lists = false;
        let mut json = serde_json::Deserializer::from_str(text);
        json.deserialize_map(Value { rows: self, builder, field: Tree::ROOT })?;
        json.end()?;
        let has = |role| builder.has(&self.cells, role);
        if self.has_lists && !(has(Role::Time) && has(Role::Text)) {
            let (own, before) = (std::mem::take(&mut self.cells), builder.documents());
            if self.page(builder, text, page)? || builder.documents() > before {
                return Ok(());
            }
            self.cells = own;
        }
        let has = |role| builder.has(&self.cells, role);
        if page.optional && !(has(Role::Time) && (has(Role::Text) || has(Role::Title))) {
            return Ok(());
        }
        self.expand_retweet(builder, page);
        builder.row(&mut self.cells);
        Ok(())
    }

    fn list(&mut self, builder: &mut Builder, text: &'a str, page: &Page) -> serde_json::Result<()> {
        for item in serde_json::from_str::<Vec<&RawValue>>(text)? {
            if let Err(error) = self.value(builder, item.get(), &Page { depth: page.depth + 1, ..*page })
                && !page.optional
            {
                builder.reject(complaint(&error));
            }
        }
        Ok(())
    }

    /// Reads the lists in an object, and tells whether one was sure to be of documents.
    fn page(&mut self, builder: &mut Builder, text: &'a str, page: &Page) -> serde_json::Result<bool> {
        if page.depth >= PAGE_DEPTH {
            return Ok(false);
        }
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
        let tweets: Option<BTreeMap<_, _>> = members.get("includes").map(|includes| {
            let includes: Includes = serde_json::from_str(includes.get()).unwrap_or_default();
            includes.tweets.into_iter().map(Tweet::whole_text).filter_map(|(id, text)| Some((id, text?))).collect()
        });
        let inner = Page { depth: page.depth + 1, tweets: tweets.as_ref().or(page.tweets), ..*page };
        let is_sure = |key: &str, value: &str| {
            let items = value.strip_prefix('[').map(str::trim_start);
            is_list_of_documents(key) && items.is_some_and(|items| items.starts_with(['{', ']']))
        };
        let mut found = false;
        for (key, value) in members.iter().map(|(key, value)| (key, value.get())) {
            if is_sure(key, value) {
                self.list(builder, value, &Page { optional: false, ..inner })?;
                found = true;
            } else if value.starts_with('[') && !names::is_aside_list(key) {
                self.list(builder, value, &Page { optional: true, ..inner })?;
            } else if value.starts_with('{') && !names::is_aside_list(key) {
                found |= self.page(builder, value, &inner)?;
            }
        }
        Ok(found)
    }

    /// Gives a retweet of Twitter's second API the whole text of the tweet that it repeats.
    fn expand_retweet(&mut self, builder: &Builder, page: &Page) {
        let role = |cell: &Cell| builder.fields[cell.0].meaning.role;
        let Some((_, references)) = self.cells.iter().find(|cell| role(cell) == Role::References) else { return };
        let references: Vec<Tweet> = serde_json::from_str(references).unwrap_or_default();
        let Some((id, text)) = references.into_iter().find(|it| it.relation == "retweeted").map(Tweet::whole_text)
        else {
            return;
        };
        if let Some(text) = text.or_else(|| page.tweets?.get(&id).cloned()) {
            self.cells.iter_mut().filter(|cell| role(cell) == Role::Text).for_each(|cell| cell.1 = text.clone().into());
        }
    }
}

/// Reads the value of a field straight into the row's cells.
struct Value<'r, 'a, 'i> {
    rows: &'r mut Rows<'a>,
    builder: &'r mut Builder<'i>,
    field: usize,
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
        self.rows.has_lists = true;
        if self.builder.fields[self.field].meaning.role != Role::Text {
            return IgnoredAny.visit_seq(list).map(drop);
        }
        // Strings in a row are paragraphs; an object is a styled stretch inside one.
        let (mut text, mut after_string) = (String::new(), false);
        while let Some(piece) = list.next_element::<serde_json::Value>()? {
            if after_string && piece.is_string() {
                text.push('\n');
            }
            after_string = piece.is_string();
            text += piece.as_str().or(piece["text"].as_str()).unwrap_or_default();
        }
        self.keep(|| text.into())
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);
