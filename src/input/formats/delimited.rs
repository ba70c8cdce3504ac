//! CSV, TSV and their kin.
//!
//! A field is quoted only if its closing quote mark ends it. Otherwise its line is an irregular
//! record, in which quote marks are text, as they are in the output of awk or a database.

use std::sync::Arc;

use anyhow::{Result, ensure};
use csv_core::ReadRecordResult;
use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::chunks::{Cut, Format, NOT_UTF8, Parser, Records, TRUNCATED};
use super::header::{self, MOST_COLUMNS, SEARCHED_ROWS};
use crate::input::Input;
use crate::input::fields::{Builder, Cell};

const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];
/// Between tabs, a quote mark that is not closed within this many bytes is text.
const LONGEST_QUOTE: usize = 1 << 20;

/// A table whose header has been found.
#[derive(Clone)]
pub struct Delimited {
    separator: u8,
    columns: Arc<[String]>,
    /// The header has a space after each separator, so the rows have one too.
    padded: bool,
    /// The bytes above the first row that are still to be skipped.
    above: usize,
}

impl Delimited {
    /// Finds the separator and the header in the first rows, or nothing if that takes more of them.
    pub fn sniff(head: &[u8], ended: bool, input: &Input) -> Result<Option<Self>> {
        let tables = SEPARATORS.map(|separator| (separator, Self::first_rows(separator, head, ended)));
        let table = |separator, columns: &[String], above: usize| {
            let header = head[..above].trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
            let padded = above > 0 && memchr_iter(separator, header).all(|at| header.get(at + 1) == Some(&b' '));
            Self { separator, columns: columns.into(), padded, above }
        };
        let named = tables.iter().filter_map(|(separator, (rows, ends))| {
            let at = rows.iter().position(|row| header::is_header(row, input))?;
            Some(table(*separator, &rows[at], ends[at]))
        });
        let guessed = tables.iter().map(|(separator, (rows, ends))| {
            let (columns, first) = header::guess(rows);
            let regular = rows.iter().filter(|row| columns.len() > 1 && row.len() == columns.len()).count();
            (
                regular,
                table(*separator, &columns, first.checked_sub(1).and_then(|at| ends.get(at)).map_or(0, |end| *end)),
            )
        });
        let table = match named.rev().max_by_key(|table| table.columns.len()) {
            Some(table) => table,
            None if !ended && tables.iter().all(|(_, (rows, _))| rows.len() < SEARCHED_ROWS) => return Ok(None),
            None => {
                let (_, table) = guessed.rev().max_by_key(|(regular, _)| *regular).expect("there are separators");
                ensure!(
                    table.columns.len() > 1 || header::has_known_name(&table.columns, input),
                    "it is not JSON or XML, and no columns were found in it; it begins {:?}",
                    String::from_utf8_lossy(&head[..head.len().min(80)]).trim().lines().next().unwrap_or_default()
                );
                table
            }
        };
        ensure!(table.columns.len() < MOST_COLUMNS, "it has more columns than the limit of 16,384");
        let checked = header::check(&table.columns, input);
        ensure!(checked.is_ok() || str::from_utf8(&head[..table.above]).is_ok(), "the header: {NOT_UTF8}");
        checked.map(|()| Some(table))
    }

    /// The first rows that are not empty, and the offset after each.
    fn first_rows(separator: u8, head: &[u8], ended: bool) -> (Vec<Vec<String>>, Vec<usize>) {
        let (table, mut splitter) =
            (Self { separator, columns: [].into(), padded: false, above: 0 }, Splitter::new(separator));
        let (mut rows, mut ends, mut at) = (Vec::new(), Vec::new(), 0);
        while rows.len() < SEARCHED_ROWS
            && at < head.len()
            && let Some((len, irregular)) = table.record(&head[at..], ended)
        {
            let (text, mut row) = (String::from_utf8_lossy(&head[at..at + len]), Vec::new());
            splitter.split(&text, irregular, |cell| row.push(cell.trim().trim_matches('"').to_owned()));
            at += len;
            if header::width(&row) > 0 {
                rows.push(row);
                ends.push(at);
            }
        }
        (rows, ends)
    }

    /// The length of the first record with its line break, and whether it is irregular.
    fn record(&self, bytes: &[u8], ended: bool) -> Option<(usize, bool)> {
        let past_break = |at: usize| at + 1 + usize::from(bytes[at..].starts_with(b"\r\n"));
        let literal = |from: usize| {
            let end = memchr2(b'\n', b'\r', &bytes[from..]).map(|found| past_break(from + found));
            end.or(ended.then_some(bytes.len())).map(|len| (len, true))
        };
        let (tabs, mut at) = (self.separator == b'\t', 0);
        loop {
            let Some(found) = memchr3(b'"', b'\n', b'\r', &bytes[at..]) else {
                return ended.then_some((bytes.len(), false));
            };
            let open = at + found;
            if bytes[open] != b'"' {
                return Some((past_break(open), false));
            }
            at = open + 1;
            if open > 0 && bytes[open - 1] != self.separator {
                continue;
            }
            let reach = if tabs { bytes.len().min(open + LONGEST_QUOTE) } else { bytes.len() };
            loop {
                match bytes.get(at..reach).and_then(|rest| memchr(b'"', rest)) {
                    Some(found) => at += found + 1,
                    None if tabs && (ended || reach < bytes.len() || self.spans_rows(bytes, reach)) => {
                        return literal(open);
                    }
                    None => return None,
                }
                match bytes.get(at) {
                    Some(b'"') => at += 1,
                    None if !ended => return None,
                    Some(&next) if next != self.separator && next != b'\n' && next != b'\r' => return literal(open),
                    _ if tabs && self.spans_rows(bytes, at) => return literal(open),
                    _ => break,
                }
            }
        }
    }

    /// Whether the first `len` bytes reach into a second line, and both lines are whole rows on their own.
    fn spans_rows(&self, bytes: &[u8], len: usize) -> bool {
        let is_row = |line: &[u8]| memchr_iter(self.separator, line).count() + 1 == self.columns.len();
        memchr(b'\n', &bytes[..len]).is_some_and(|end| {
            let next = &bytes[end + 1..];
            self.columns.len() > 1
                && is_row(&bytes[..end])
                && is_row(&next[..memchr(b'\n', next).unwrap_or(next.len())])
        })
    }

    fn parse(&self, records: Records, builder: &mut Builder) -> Result<()> {
        self.columns.iter().for_each(|name| _ = builder.field(name));
        let (mut splitter, columns) = (Splitter::new(self.separator), self.columns.len());
        records.each_text(builder, |builder, text, irregular| {
            let mut cells: Vec<Cell> = Vec::with_capacity(columns);
            splitter.split(text, irregular, |cell| {
                let cell = if self.padded { cell.trim_start_matches(' ') } else { cell };
                cells.push((cells.len(), header::value(cell).into()));
            });
            let Some(last) = cells.iter().rposition(|cell| !cell.1.trim_ascii_start().is_empty()) else {
                return Ok(());
            };
            ensure!(cells.len() >= columns || last == 0 || text.ends_with(['\n', '\r']), TRUNCATED);
            let repeats = |(cell, name): (&Cell, &String)| cell.1.trim_start_matches('\u{feff}') == name;
            if last >= columns || irregular && cells.len() != columns {
                let found = cells.len();
                builder.reject(format_args!("the row has {found} cells for {columns} columns; check its quote marks"));
            } else if irregular
                && self.separator != b'\t'
                && cells.iter().any(|cell| cell.1.matches('"').count() % 2 == 1)
            {
                builder.reject("a quote mark is not closed, or one inside a quoted cell is not doubled");
            } else if !cells.iter().zip(&*self.columns).all(repeats) {
                cells.truncate(columns);
                cells.extend((cells.len()..columns).map(|column| (column, "".into())));
                builder.row(&mut cells);
            }
            Ok(())
        })
    }
}

impl Format for Delimited {
    fn cut(&mut self, bytes: &[u8], ended: bool) -> Result<Cut> {
        if self.above > 0 {
            return Ok(Cut::Skip(std::mem::take(&mut self.above)));
        }
        let record = self.record(bytes, ended);
        ensure!(record.is_some() || !ended, "a quote mark is not closed, or {TRUNCATED}");
        Ok(record.map_or(Cut::More, |(len, irregular)| Cut::Record { len, irregular }))
    }

    fn duplicate(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(self.clone()))
    }

    fn parser(&self) -> Parser {
        let table = self.clone();
        Box::new(move |records, builder| table.parse(records, builder))
    }
}

/// Splits records into cells.
struct Splitter {
    separator: u8,
    csv: csv_core::Reader,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        let csv = csv_core::ReaderBuilder::new().delimiter(separator).build();
        Self { separator, csv, unquoted: Vec::new(), ends: vec![0; MOST_COLUMNS] }
    }

    /// Passes on each cell, up to the limit on columns.
    fn split<'a>(&'a mut self, record: &'a str, literal: bool, mut cell: impl FnMut(&'a str)) {
        let record = record.trim_end_matches(['\n', '\r']);
        if literal || memchr(b'"', record.as_bytes()).is_none() {
            return record.split(char::from(self.separator)).take(MOST_COLUMNS).for_each(cell);
        }
        if self.unquoted.len() <= record.len() {
            self.unquoted.resize(record.len() + 1, 0);
        }
        self.csv.reset();
        let (result, _, written, mut count) =
            self.csv.read_record(record.as_bytes(), &mut self.unquoted, &mut self.ends);
        if result == ReadRecordResult::InputEmpty {
            count += self.csv.read_record(&[], &mut self.unquoted[written..], &mut self.ends[count..]).3;
        }
        let text = simdutf8::basic::from_utf8(&self.unquoted[..written]).expect("only ASCII was taken out");
        let mut start = 0;
        self.ends[..count].iter().for_each(|&end| cell(&text[std::mem::replace(&mut start, end)..end]));
    }
}
