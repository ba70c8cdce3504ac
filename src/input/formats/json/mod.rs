//! JSON objects: each is a document, or a page that holds lists of them.

mod cells;
pub mod stream;
mod surrogates;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::Deserializer;
use serde_json::value::RawValue;

use self::cells::Value;
use self::surrogates::without_lone_surrogates;
use super::chunks::{Cut, Format, Parser, Records, TRUNCATED};
use super::tree::{TOO_MANY_KEYS, Tree};
use crate::input::fields::{Builder, Cell, Role, names};

/// The usual keys of a page's documents. Other lists count if they turn out to hold some.
#[rustfmt::skip]
const LISTS: [&str; 17] = [
    "data", "articles", "messages", "items", "results", "posts", "statuses", "tweets", "hits", "children", "feed",
    "records", "documents", "docs", "entries", "rows", "stories",
];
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

    fn duplicate(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(Self))
    }

    fn is_lines(&self) -> bool {
        true
    }
}

/// Whether a list under this key is sure to be one of documents.
fn is_list_of_documents(key: &str) -> bool {
    LISTS.iter().any(|list| list.eq_ignore_ascii_case(key))
}

/// Parses one value from each record. If `streamed`, the irregular ones need not be documents.
fn parse(records: Records, builder: &mut Builder, streamed: bool) -> Result<()> {
    let mut rows = Rows::new(Tree::new(builder));
    records.each_text(builder, |builder, text, irregular| {
        let text = text.trim_ascii().trim_start_matches('\u{feff}');
        let counted = builder.rows();
        if !text.is_empty()
            && let Err(error) = rows.value(builder, text, &Page { optional: streamed && irregular, ..Page::default() })
        {
            ensure!(!rows.tree.is_full(), TOO_MANY_KEYS);
            ensure!(streamed || !irregular || !error.is_eof(), TRUNCATED);
            builder.reject(complaint(&error, text));
        }
        builder.findings.passed_over += u64::from(streamed && irregular && builder.rows() == counted);
        Ok(())
    })
}

fn complaint(error: &serde_json::Error, row: &str) -> String {
    match error.to_string() {
        cause if cause.starts_with("recursion limit") => "the row is nested deeper than the limit of 128 levels".into(),
        cause if cause.starts_with("expected value") && (row.contains("NaN") || row.contains("Infinity")) => {
            format!("the row is no valid JSON object: {cause}; write null for NaN and Infinity")
        }
        cause => format!("the row is no valid JSON object: {}", cause.replace("at line 1 column", "at column")),
    }
}

/// What a row inherits from the page around it.
#[derive(Clone, Copy, Default)]
struct Page<'p> {
    depth: usize,
    /// The row is in a list that may hold something else than documents.
    optional: bool,
    /// The page could be a document itself, and is one unless a usual key holds others.
    cautious: bool,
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
    lists: Lists,
}

/// The lists that a row has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lists {
    None,
    Some,
    /// One is its own member, under a usual key of documents.
    OfDocuments,
}

impl<'a> Rows<'a> {
    fn new(tree: Tree) -> Self {
        Self { tree, cells: Vec::new(), lists: Lists::None }
    }

    fn value(&mut self, builder: &mut Builder, text: &'a str, page: &Page) -> serde_json::Result<()> {
        if text.starts_with('[') && page.depth < PAGE_DEPTH {
            return self.list(builder, text, page);
        }
        self.cells.clear();
        self.lists = Lists::None;
        let mut json = serde_json::Deserializer::from_str(text);
        if let Err(error) = json.deserialize_map(Value { rows: self, builder, field: Tree::ROOT }) {
            let mended = without_lone_surrogates(text).ok_or(error)?;
            let mut rows = Rows::new(std::mem::take(&mut self.tree));
            let outcome = rows.value(builder, &mended, page);
            self.tree = rows.tree;
            return outcome;
        }
        json.end()?;
        let has = |role| builder.has(&self.cells, role);
        // An API's reply may have a time and a `message` beside its documents.
        let is_reply = self.lists == Lists::OfDocuments
            && self.cells.iter().any(|cell| matches!(&*builder.fields[cell.0].name, "message" | "msg"));
        if is_reply || self.lists != Lists::None && !(has(Role::Time) && has(Role::Text)) {
            let cautious = has(Role::Time) && (has(Role::Text) || has(Role::Title));
            let (own, before) = (std::mem::take(&mut self.cells), builder.documents());
            if self.page(builder, text, &Page { cautious, ..*page })? || builder.documents() > before {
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
        let (before, mut others) = (builder.documents(), 0);
        for item in serde_json::from_str::<Vec<&RawValue>>(text)? {
            let counted = builder.rows();
            if let Err(error) = self.value(builder, item.get(), &Page { depth: page.depth + 1, ..*page })
                && !page.optional
            {
                builder.reject(complaint(&error, item.get()));
            }
            others += u64::from(builder.rows() == counted);
        }
        if page.optional && builder.documents() > before {
            builder.findings.passed_over += others;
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
                self.list(builder, value, &Page { optional: page.cautious, ..inner })?;
                found |= !page.cautious;
            } else if value.starts_with('[') && !page.cautious && !names::is_aside_list(key) {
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
