//! Parquet. A part is a range of rows; each thread skips the pages of the others' ranges unread, so
//! that a file of one row group is decompressed on all cores too. Only wanted columns are read.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use jiff::Timestamp;
use jiff::tz::Offset;
use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescriptor;

use super::chunks::TOO_LARGE;
use super::{Seekable, header};
use crate::input::fields::{Builder, Cell, Role, names};
use crate::input::parts::{Part, Scratch, Source};
use crate::input::{Input, MOST_ROW_BYTES};

const DAMAGED: &str = "the Parquet file is damaged or ends early";
/// Several pages, since those at the ends of a range are decompressed twice.
const PART_BYTES: u64 = 4 << 20;
const MOST_PART_ROWS: u64 = 1 << 15;

/// Calls the library, which panics on some damaged files: that is no fault of ours, and must not end the process.
fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static GUARDED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                usual(panic);
            }
        }));
    });
    GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    GUARDED.set(false);
    outcome.ok().context(DAMAGED)?.context(DAMAGED)
}

struct Layout {
    file: Seekable,
    metadata: ParquetMetaData,
    /// The names of the columns that are no lists.
    names: Vec<String>,
    /// For each column that is read, its position among `names` and in the file.
    wanted: Vec<(usize, usize)>,
}

/// An open Parquet file.
pub struct Table {
    layout: Arc<Layout>,
    group: usize,
    /// The next row, in its group and in the file.
    row: (u64, u64),
    progress: ProgressBar,
}

impl Table {
    pub fn open(file: Seekable, input: &Input, progress: &ProgressBar) -> Result<Self> {
        let metadata = guarded(|| Ok(ParquetMetaDataReader::new().parse_and_finish(&File::open(&file.path)?)?))?;
        let columns = metadata.file_metadata().schema_descr().columns().iter().enumerate();
        let (mut names, mut wanted) = (Vec::new(), Vec::new());
        for (position, column) in columns {
            let name = column.path().string();
            if column.max_rep_level() > 0 {
                let list = &column.path().parts()[0];
                let is_entities = names::meaning(list, input).role == Role::Entities;
                ensure!(!is_entities, "`{list}` is a Parquet list, which is not read; save it as JSON text");
                continue;
            }
            wanted.push((names.len(), position));
            names.push(name);
        }
        header::check(&names, input)?;
        let named = header::is_header(&names, input);
        wanted.retain(|&(field, _)| {
            let meaning = names::meaning(&names[field], input);
            !named || meaning.role < Role::References || meaning.clock || meaning.notice.is_some()
        });
        for chunk in metadata.row_groups().iter().flat_map(|group| group.columns()) {
            if matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO) {
                bail!("it is compressed with Brotli or LZO, which are not read; save it with Snappy or zstd");
            }
        }
        let layout = Arc::new(Layout { file, metadata, names, wanted });
        Ok(Self { layout, group: 0, row: (0, 0), progress: progress.clone() })
    }
}

impl Source for Table {
    fn next(&mut self, _: &mut Scratch) -> Result<Option<Part>> {
        while let Some(group) = self.layout.metadata.row_groups().get(self.group) {
            let (rows, (start, in_file)) = (u64::try_from(group.num_rows()).context(DAMAGED)?, self.row);
            if start == rows {
                (self.group, self.row.0) = (self.group + 1, 0);
                continue;
            }
            let row_bytes = group.total_byte_size().unsigned_abs() / rows + 1;
            let len = (PART_BYTES / row_bytes).clamp(1, MOST_PART_ROWS).min(rows - start);
            self.row = (start + len, in_file + len);
            self.progress.inc(group.compressed_size().unsigned_abs() / rows * len);
            let (layout, group) = (self.layout.clone(), self.group);
            return Ok(Some(Box::new(move |scratch, builder| {
                let kept = scratch.cursor.take().filter(|it| Arc::ptr_eq(&it.layout, &layout) && it.group == group);
                let cursor = kept.map_or_else(|| guarded(|| Cursor::new(layout, group)), Ok)?;
                scratch.cursor.insert(cursor).read(start as usize..(start + len) as usize, in_file, builder)
            })));
        }
        Ok(None)
    }
}

/// One thread's place in a row group.
pub struct Cursor {
    layout: Arc<Layout>,
    group: usize,
    row: usize,
    readers: Vec<ColumnReader>,
}

enum Value {
    Null,
    Bytes(ByteArray),
    Text(String),
}

impl Cursor {
    fn new(layout: Arc<Layout>, group: usize) -> Result<Self> {
        // A file of its own, since the library seeks in it.
        let (file, metadata) = (Arc::new(File::open(&layout.file.path)?), layout.metadata.row_group(group));
        let reader = |&(_, position): &(usize, usize)| {
            let chunk = metadata.columns().get(position).context("a column is missing")?;
            let pages = SerializedPageReader::new(file.clone(), chunk, metadata.num_rows() as usize, None)?;
            Ok(get_column_reader(chunk.column_descr_ptr(), Box::new(pages)))
        };
        let readers = layout.wanted.iter().map(reader).collect::<Result<_>>()?;
        Ok(Self { layout, group, row: 0, readers })
    }

    fn read(&mut self, rows: Range<usize>, rows_before: u64, builder: &mut Builder) -> Result<()> {
        let (Layout { metadata, names, wanted, .. }, ahead) =
            (&*self.layout, rows.start - self.row..rows.end - self.row);
        let schema = metadata.file_metadata().schema_descr();
        let read = |(reader, &(_, position))| values(reader, &schema.column(position), ahead.clone());
        let columns = guarded(|| self.readers.iter_mut().zip(wanted).map(read).collect::<Result<Vec<_>>>())?;
        self.row = rows.end;
        names.iter().for_each(|name| _ = builder.field(name));
        let mut cells: Vec<Cell> = Vec::new();
        'rows: for row in 0..rows.len() {
            builder.line = rows_before + row as u64 + 1;
            cells.clear();
            for (column, &(field, _)) in columns.iter().zip(wanted) {
                let text = match &column[row] {
                    Value::Null => Ok(""),
                    Value::Text(text) => Ok(&**text),
                    Value::Bytes(bytes) => simdutf8::basic::from_utf8(bytes.data()),
                };
                match text {
                    Ok(text) if text.len() > MOST_ROW_BYTES => bail!("row {}: {TOO_LARGE}", builder.line),
                    Ok(text) => cells.push((field, Cow::Borrowed(text))),
                    Err(_) if builder.fields[field].meaning.role >= Role::References => {}
                    Err(_) => {
                        builder.reject(format_args!("`{}` is not UTF-8", names[field]));
                        continue 'rows;
                    }
                }
            }
            builder.row(&mut cells);
        }
        Ok(())
    }
}

/// A column's values in the `rows` that are counted from the reader's place.
fn values(reader: &mut ColumnReader, column: &ColumnDescriptor, rows: Range<usize>) -> Result<Vec<Value>> {
    fn read<T: DataType>(
        reader: &mut ColumnReaderImpl<T>,
        (column, rows): (&ColumnDescriptor, Range<usize>),
        convert: impl Fn(T::T) -> Value,
    ) -> Result<Vec<Value>> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let skipped = reader.skip_records(rows.start)?;
        let (read, ..) = reader.read_records(rows.len(), Some(&mut levels), None, &mut values)?;
        ensure!((skipped, read) == (rows.start, rows.len()), "`{}` has too few values", column.name());
        let mut values = values.into_iter().map(convert);
        let is_null = |row: usize| levels.get(row).is_some_and(|&level| level < column.max_def_level());
        Ok((0..read).map(|row| if is_null(row) { None } else { values.next() }.unwrap_or(Value::Null)).collect())
    }
    let (place, integer) = ((column, rows), |number: i64| Value::Text(integer(number, column)));
    let float = |number: f64| if number.is_nan() { Value::Null } else { Value::Text(number.to_string()) };
    match reader {
        ColumnReader::ByteArrayColumnReader(reader) => read(reader, place, Value::Bytes),
        ColumnReader::Int32ColumnReader(reader) => read(reader, place, |number| integer(number.into())),
        ColumnReader::Int64ColumnReader(reader) => read(reader, place, integer),
        ColumnReader::Int96ColumnReader(reader) => {
            read(reader, place, |time| Value::Text(written(time.to_seconds(), true)))
        }
        ColumnReader::FloatColumnReader(reader) => read(reader, place, |number| float(number.into())),
        ColumnReader::DoubleColumnReader(reader) => read(reader, place, float),
        ColumnReader::BoolColumnReader(reader) => read(reader, place, |_| Value::Null),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            read(reader, place, |bytes| Value::Text(bytes.data().iter().map(|byte| format!("{byte:02x}")).collect()))
        }
    }
}

/// An integer as text, which is a date or a time if the column's type says so.
fn integer(number: i64, column: &ColumnDescriptor) -> String {
    let seconds = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => number.div_euclid(1000),
        TimeUnit::MICROS => number.div_euclid(1_000_000),
        TimeUnit::NANOS => number.div_euclid(1_000_000_000),
    };
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(kind)), _) => written(seconds(&kind.unit), kind.is_adjusted_to_u_t_c),
        (Some(LogicalType::Time(kind)), _) => written(seconds(&kind.unit), false).replace("1970-01-01T", ""),
        (_, ConvertedType::TIMESTAMP_MILLIS) => written(seconds(&TimeUnit::MILLIS), true),
        (_, ConvertedType::TIMESTAMP_MICROS) => written(seconds(&TimeUnit::MICROS), true),
        (_, ConvertedType::DATE) => written(number.saturating_mul(86_400), false),
        _ => number.to_string(),
    }
}

fn written(seconds: i64, utc: bool) -> String {
    match Timestamp::from_second(seconds) {
        Ok(time) if utc => time.to_string(),
        Ok(time) => Offset::UTC.to_datetime(time).to_string(),
        Err(_) => format!("{seconds} seconds"),
    }
}
