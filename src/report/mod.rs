//! The page that shows a run: `--report` embeds its data, and `watch --serve` sends them.

mod run;

use std::io::Write;

use anyhow::Result;
use groundswell_dataflows::describe::Record;
use serde::Serialize;

pub use self::run::Run;
use crate::output::json::EventLine;

/// The events on a page, unless `--top` says otherwise.
pub const EVENTS: usize = 5000;

macro_rules! web {
    ($($path:literal),+) => { concat!($(include_str!(concat!("../../web/", $path))),+) };
}

/// It has a `{{}}` for each of the style, the licences, the data and the script.
const TEMPLATE: &str = web!("page/page.html");
const STYLE: &str = web!("page/page.css");
const LICENCES: &str = web!("vendor/LICENSES.txt");
const SCRIPT: &str =
    web!("vendor/d3.js", "page/common.js", "page/timeline.js", "page/map.js", "page/detail.js", "page/main.js");

/// All that the page shows.
#[derive(Serialize)]
pub struct Data<'a> {
    pub run: Run,
    pub events: Vec<Shown<'a>>,
    /// Where the changes that follow begin, on a live page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<String>,
}

/// An event as in JSON Lines, and its keyword graph.
#[derive(Serialize)]
pub struct Shown<'a> {
    #[serde(flatten)]
    line: EventLine<'a>,
    graph: Graph,
}

#[derive(Serialize)]
struct Graph {
    /// For each keyword, the documents of the evidence that have it.
    documents: Vec<u32>,
    /// Two keywords by their numbers, and the documents that have both.
    links: Vec<(usize, usize, u32)>,
}

impl<'a> Shown<'a> {
    pub fn new(record: &Record, line: EventLine<'a>) -> Self {
        let masks = &record.keyword_evidence;
        let pairs = (0..masks.len()).flat_map(|a| (0..a).map(move |b| (b, a, (masks[a] & masks[b]).count_ones())));
        let documents = masks.iter().map(|mask| mask.count_ones()).collect();
        Self { line, graph: Graph { documents, links: pairs.filter(|link| link.2 > 0).collect() } }
    }

    /// `records`, which are best first.
    pub fn ranked(records: impl Iterator<Item = &'a Record>) -> Vec<Self> {
        records.zip(1..).map(|(record, rank)| Self::new(record, EventLine::ranked(record, rank))).collect()
    }
}

/// Writes the page. Without `data`, it asks its server for them.
pub fn write(out: &mut dyn Write, data: Option<&Data>) -> Result<()> {
    // In JSON this character occurs only in strings, and without it nothing can end the element around them.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    for (markup, filling) in TEMPLATE.split("{{}}").zip([STYLE, LICENCES, &data, SCRIPT, ""]) {
        write!(out, "{markup}{filling}")?;
    }
    Ok(())
}
