//! Excel workbooks. A thread streams the cells of every sheet that has a header, or else of the first.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use anyhow::{Context, Result, anyhow, ensure};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};

use super::Seekable;
use super::header::{self, MOST_COLUMNS, SEARCHED_ROWS};
use crate::input::Input;
use crate::input::fields::Cell;
use crate::input::parts::{Part, Scratch, Source};
use crate::output::say;

/// What a workbook may expand to, both as XML and as the text of its cells.
const MOST_BYTES: u64 = 2 << 30;
const TOO_LARGE: &str = "the workbook expands to more than the limit of 2 GiB; save it as CSV";
const DAMAGED: &str = "the workbook is damaged or ends early";
const BATCH_BYTES: usize = 1 << 19;

type Book = Xlsx<BufReader<File>>;
/// A row's number and cells.
type Row = (u64, Vec<String>);
/// The names of the columns, and some rows.
type Batch = (Arc<[String]>, Vec<Row>);

/// An open workbook.
pub struct Workbook(Receiver<Result<Batch>>);

impl Workbook {
    pub fn open(file: Seekable, input: &Input) -> Result<Self> {
        check_size(File::open(&file.path)?)?;
        let mut book: Book = calamine::open_workbook(&file.path).context(DAMAGED)?;
        let ((batches, receiver), input) = (sync_channel(2), input.clone());
        std::thread::spawn(move || {
            if let Err(error) = send_sheets(&mut book, &input, &batches) {
                // Nobody listens once reading has failed for another reason.
                _ = batches.send(Err(error));
            }
            drop(file);
        });
        Ok(Self(receiver))
    }
}

impl Source for Workbook {
    fn next(&mut self, _: &mut Scratch) -> Result<Option<Part>> {
        let Some((columns, rows)) = self.0.recv().ok().transpose()? else { return Ok(None) };
        Ok(Some(Box::new(move |_, builder| {
            columns.iter().for_each(|name| _ = builder.field(name));
            for (number, row) in rows {
                let values = (0..columns.len()).map(|column| row.get(column).map_or("", |cell| header::value(cell)));
                builder.line = number;
                builder.row(&mut values.map(Into::into).enumerate().collect::<Vec<Cell>>());
            }
            Ok(())
        })))
    }
}

/// Checks the sizes that the archive declares, and that they are true.
fn check_size(file: File) -> Result<()> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).context(DAMAGED)?;
    ensure!(
        archive.index_for_name("xl/workbook.xml").is_some(),
        "it is a zip archive but no xlsx workbook; unpack it, or save it as xlsx or CSV"
    );
    ensure!(archive.decompressed_size().is_none_or(|size| size <= MOST_BYTES.into()), TOO_LARGE);
    let mut room = MOST_BYTES;
    for index in 0..archive.len() {
        let member = archive.by_index(index).context(DAMAGED)?;
        let size = io::copy(&mut member.take(room + 1), &mut io::sink()).context(DAMAGED)?;
        room = room.checked_sub(size).context(TOO_LARGE)?;
    }
    Ok(())
}

fn send_sheets(book: &mut Book, input: &Input, batches: &SyncSender<Result<Batch>>) -> Result<()> {
    let shown = book
        .sheets_metadata()
        .iter()
        .filter(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
    let mut sheets = Vec::new();
    for name in shown.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let mut rows = Vec::new();
        each_row(book, &name, |(_, row)| {
            rows.push(row);
            Ok(rows.len() < SEARCHED_ROWS)
        })?;
        let at = rows.iter().position(|row| header::is_header(row, input));
        let (columns, first) = at.map_or_else(|| header::guess(&rows), |at| (rows[at].clone(), at + 1));
        sheets.extend((!rows.is_empty()).then_some((name, at.is_some(), columns, first)));
    }
    let (any_header, mut room) = (sheets.iter().any(|sheet| sheet.1), MOST_BYTES);
    for (position, (name, has_header, columns, mut above)) in sheets.into_iter().enumerate() {
        if !has_header && (any_header || position > 0) {
            say(format_args!("passed over the sheet {name:?}, which names no columns of time and text"));
            continue;
        }
        header::check(&columns, input)?;
        let columns: Arc<[String]> = columns.into();
        let send = |rows| batches.send(Ok((columns.clone(), rows))).map_err(|_| anyhow!("reading has stopped"));
        let (mut rows, mut bytes) = (Vec::new(), 0);
        each_row(book, &name, |row| {
            if above > 0 || row.1 == *columns {
                above = above.saturating_sub(1);
                return Ok(true);
            }
            let size = row.1.iter().map(String::len).sum::<usize>() + row.1.len().max(columns.len());
            room = room.checked_sub(size as u64).context(TOO_LARGE)?;
            bytes += size;
            rows.push(row);
            if bytes > BATCH_BYTES {
                bytes = 0;
                send(std::mem::take(&mut rows))?;
            }
            Ok(true)
        })?;
        send(rows)?;
    }
    Ok(())
}

/// Passes on each row that is not empty, for as long as `take` wants more.
fn each_row(book: &mut Book, sheet: &str, mut take: impl FnMut(Row) -> Result<bool>) -> Result<()> {
    let (mut cells, mut row) = (book.worksheet_cells_reader(sheet).context(DAMAGED)?, Row::default());
    while let Some(cell) = cells.next_cell().context(DAMAGED)? {
        let (number, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
        ensure!(column < MOST_COLUMNS, DAMAGED);
        if number != row.0 && !row.1.is_empty() && !take(std::mem::take(&mut row))? {
            return Ok(());
        }
        let text = text(cell.get_value());
        if !text.trim().is_empty() {
            row.0 = number;
            row.1.resize(row.1.len().max(column + 1), String::new());
            row.1[column] = text;
        }
    }
    if row.1.is_empty() { Ok(()) } else { take(row).map(drop) }
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(days) if (0.0..1.0).contains(&days.as_f64()) => {
            let clock = Timestamp::UNIX_EPOCH + SignedDuration::from_secs((days.as_f64() * 86400.0).round() as i64);
            clock.strftime("%T").to_string()
        }
        DataRef::DateTime(days) if (1.0..3e6).contains(&days.as_f64()) => {
            let (year, month, day, hour, minute, second, millisecond) = days.to_ymd_hms_milli();
            let seconds =
                i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second) + i64::from(millisecond >= 500);
            let midnight = DateTime::new(year as i16, month as i8, day as i8, 0, 0, 0, 0);
            let time = midnight.and_then(|midnight| midnight.checked_add(SignedDuration::from_secs(seconds)));
            time.map_or_else(|_| days.as_f64().to_string(), |time| time.to_string())
        }
        DataRef::DateTime(_) | DataRef::DurationIso(_) | DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}
