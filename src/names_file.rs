//! Reads the user's own names, from a table as a spreadsheet or an editor saves it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::entities::UserName;

use crate::input::{TableRow as Row, read_text, table_rows};

const LAYOUT: &str = "the columns are name, kind, aliases (separated by |), latitude and longitude";
const SEPARATORS: [u8; 3] = *b",;\t";

/// The columns, in the order of a table without a header.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    Name,
    Kind,
    Aliases,
    Latitude,
    Longitude,
}

/// The names in a table. Only the name is required, so a plain list will do.
pub fn read(path: &Path) -> Result<Vec<UserName>> {
    let names = read_text(path).map_err(anyhow::Error::from).and_then(|text| parse(&text));
    names.with_context(|| format!("cannot read the names in {}", path.display()))
}

fn parse(text: &str) -> Result<Vec<UserName>> {
    let mut tables = SEPARATORS.map(|separator| rows(text, separator)).into_iter().collect::<Result<Vec<_>>>()?;
    // The right separator is the one that brings out a header, or else the kinds.
    let evidence = |rows: &[Row]| {
        let headings = rows.iter().filter_map(header).map(|columns| columns.iter().flatten().count()).next();
        (headings, rows.iter().filter(|row| row.cells.get(1).is_some_and(|cell| kind(cell).is_some())).count())
    };
    tables.sort_by_cached_key(|rows| std::cmp::Reverse(evidence(rows)));
    let rows = &tables[0];
    let (columns, body) = match rows.iter().enumerate().find_map(|(index, row)| Some((header(row)?, index))) {
        Some((columns, index)) => (columns, &rows[index + 1..]),
        None => {
            let columns = [Column::Name, Column::Kind, Column::Aliases, Column::Latitude, Column::Longitude];
            (columns.map(Some).to_vec(), &rows[..])
        }
    };
    ensure!(!body.is_empty(), "it lists no names; {LAYOUT}");
    let body = body.iter().filter(|row| header(row).is_none());
    body.map(|row| name(row, &columns).with_context(|| format!("line {}", row.line))).collect()
}

fn rows(text: &str, separator: u8) -> Result<Vec<Row>> {
    let mut rows = table_rows(text, separator)?;
    rows.retain(|row| !row.cells[0].starts_with("# "));
    Ok(rows)
}

/// What each cell of a header stands for, if the row is one.
fn header(row: &Row) -> Option<Vec<Option<Column>>> {
    let column = |cell: &String| match cell.to_lowercase().as_str() {
        "name" | "names" | "entity" => Some(Column::Name),
        "kind" | "type" => Some(Column::Kind),
        "aliases" | "alias" => Some(Column::Aliases),
        "latitude" | "lat" => Some(Column::Latitude),
        "longitude" | "lon" | "lng" | "long" => Some(Column::Longitude),
        _ => None,
    };
    Some(row.cells.iter().map(column).collect::<Vec<_>>()).filter(|columns| columns.contains(&Some(Column::Name)))
}

fn kind(cell: &str) -> Option<Kind> {
    match cell.to_lowercase().as_str() {
        "person" | "people" | "per" => Some(Kind::Person),
        "organization" | "organisation" | "org" | "company" => Some(Kind::Organization),
        "location" | "loc" | "place" | "town" | "city" => Some(Kind::Location),
        "other" | "misc" => Some(Kind::Other),
        _ => None,
    }
}

fn name(row: &Row, columns: &[Option<Column>]) -> Result<UserName> {
    let cells =
        |wanted| row.cells.iter().zip(columns).filter(move |(_, it)| **it == Some(wanted)).map(|(cell, _)| cell);
    let cell = |wanted| cells(wanted).next().map_or("", String::as_str);
    row.check_width(columns.len())?;
    let name = cell(Column::Name);
    ensure!(name.contains(char::is_alphanumeric), "the name is missing");
    ensure!(!name.contains(['\n', '\t', '\0']), "the name '{name}' holds a line break or a tab; {LAYOUT}");
    let kind = match cell(Column::Kind) {
        "" => Kind::Other,
        other => kind(other)
            .with_context(|| format!("the kind '{other}' is not person, organization, location or other; {LAYOUT}"))?,
    };
    let coordinates = match (cell(Column::Latitude), cell(Column::Longitude)) {
        ("", "") => None,
        (latitude, longitude) => Some((degrees(latitude, "latitude", 90.0)?, degrees(longitude, "longitude", 180.0)?)),
    };
    let aliases = cells(Column::Aliases).flat_map(|cell| cell.split(['|', ';', ',', '\n'])).map(str::trim);
    let aliases = aliases.filter(|alias| !alias.is_empty()).map(String::from).collect();
    Ok(UserName { name: name.to_owned(), kind, aliases, coordinates })
}

fn degrees(cell: &str, what: &str, limit: f32) -> Result<f32> {
    let degrees = cell.replace(',', ".").replace('−', "-").parse().ok().filter(|degrees: &f32| degrees.abs() <= limit);
    degrees.with_context(|| format!("the {what} '{cell}' is not a number from -{limit} to {limit}"))
}
