//! The topics of an archive, for a terminal or as JSON.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use groundswell_dataflows::topics::Clustering;
use groundswell_dataflows::topics::survey::{Point, Survey, Within};
use serde::Serialize;

use crate::output::{count, safe};

/// The width of the bar for a similarity of 1.
const BAR: f32 = 20.0;

/// The JSON form.
#[derive(Serialize)]
pub struct Report<'a> {
    pub entity: Option<&'a str>,
    #[serde(flatten)]
    pub survey: &'a Survey,
}

/// Writes the clusters with their topics, and then the curve.
pub fn table(mut out: impl Write, entity: Option<&str>, survey: &Survey, clustering: Clustering) -> io::Result<()> {
    let topics = survey.clusters.iter().map(|cluster| cluster.topics.len() as u64).sum();
    writeln!(
        out,
        "{} in {}, learned from {}{}\n",
        count(topics, "topic"),
        count(survey.clusters.len() as u64, "cluster"),
        count(survey.documents as u64, "document"),
        entity.map(|name| format!(" about {}", safe::line(name))).unwrap_or_default(),
    )?;

    let mut rows = Vec::new();
    for (number, cluster) in (1u32..).zip(&survey.clusters) {
        rows.push([number.to_string(), cluster.documents.to_string(), safe::line(&cluster.words.join(" ")).into()]);
        for words in cluster.topics.iter().filter(|_| cluster.topics.len() > 1) {
            rows.push([String::new(), String::new(), format!("  - {}", safe::line(&words.join(" ")))]);
        }
    }
    writeln!(out, "{}\n", aligned(["#", "docs", "words"], rows))?;

    writeln!(out, "Similarity of topics, within all clusters / between those just joined:\n")?;
    let cut = if clustering == Clustering::Graph { "edges removed" } else { "distance" };
    let header = ["clusters", cut, "cohesion", "separation", "by documents", "distributional", ""];
    writeln!(out, "{}", aligned(header, survey.curve.iter().map(|point| curve_row(point, clustering))))
}

fn curve_row(point: &Point, clustering: Clustering) -> [String; 7] {
    let within =
        |within: Option<Within>| within.map_or("-".into(), |Within { mean, join }| format!("{mean:.2} / {join:.2}"));
    let bar = "#".repeat(point.document_similarity.map_or(0, |within| (within.mean * BAR).round() as usize));
    [
        point.clusters.to_string(),
        format!("{:.*}", if clustering == Clustering::Graph { 0 } else { 3 }, point.cut),
        point.cohesion.to_string(),
        point.separation.to_string(),
        within(point.document_similarity),
        within(point.distributional_similarity),
        if point.chosen { format!("{bar} < chosen").trim_start().into() } else { bar },
    ]
}

/// Columns of figures, and a last one of text.
fn aligned<const COLUMNS: usize>(header: [&str; COLUMNS], rows: impl IntoIterator<Item = [String; COLUMNS]>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if at + 1 < COLUMNS { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt()
}
