//! Events as CSV.

use std::io::{self, Write};

use super::json::{Id, Stamp, rounded};
use super::listing::Ranked;
use super::safe;

const COLUMNS: [&str; 19] = [
    "rank",
    "id",
    "score",
    "headline",
    "start",
    "detected",
    "peak",
    "end",
    "entities",
    "keywords",
    "topic",
    "place",
    "latitude",
    "longitude",
    "documents",
    "observed",
    "expected",
    "evidence",
    "story",
];

/// One row for each event, under a header. Lists are joined with "; ".
pub fn events<'a>(out: impl Write, events: impl Iterator<Item = Ranked<'a>>) -> io::Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    write(&mut sheet, COLUMNS)?;
    for (event, rank) in events {
        let (place, list) = (event.place.as_ref(), |items: Vec<&str>| items.join("; "));
        let row: [_; COLUMNS.len()] = [
            rank.to_string(),
            Id(event.id).to_string(),
            rounded(event.score).to_string(),
            event.headline.clone(),
            Stamp(event.start).to_string(),
            Stamp(event.detected).to_string(),
            Stamp(event.peak).to_string(),
            Stamp(event.end).to_string(),
            list(event.entities.iter().map(|entity| &*entity.name).collect()),
            event.keywords.join("; "),
            event.topic.join("; "),
            place.map(|at| at.name.to_string()).unwrap_or_default(),
            place.map(|at| at.place.latitude.to_string()).unwrap_or_default(),
            place.map(|at| at.place.longitude.to_string()).unwrap_or_default(),
            event.documents.to_string(),
            event.observed.to_string(),
            rounded(event.expected).to_string(),
            list(event.evidence.iter().map(|quote| &*quote.id).collect()),
            Id(event.story).to_string(),
        ];
        write(&mut sheet, row)?;
    }
    sheet.flush()
}

/// Writes one row of cells that stay text.
pub fn write(sheet: &mut csv::Writer<impl Write>, row: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
    let cells = row.into_iter().map(|cell| safe::cell(cell.as_ref()).into_owned());
    // The library's own conversion would hide a closed pipe.
    sheet.write_record(cells).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}
