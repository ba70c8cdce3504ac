//! The values of one Parquet column, as text.

use std::ops::Range;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use jiff::tz::Offset;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::schema::types::ColumnDescriptor;
use simdutf8::basic::{Utf8Error, from_utf8};

/// What a column holds in one row.
pub enum Value {
    Null,
    Bytes(ByteArray),
    Text(String),
    /// An empty or missing list has one `Null`.
    List(Vec<Value>),
}

impl Value {
    /// The text of a single value. Null is empty.
    pub fn text(&self) -> Result<&str, Utf8Error> {
        match self {
            Self::Null | Self::List(_) => Ok(""),
            Self::Text(text) => Ok(text),
            Self::Bytes(bytes) => from_utf8(bytes.data()),
        }
    }

    /// The texts of a list.
    pub fn items(&self) -> Result<Vec<&str>, Utf8Error> {
        if let Self::List(items) = self { items.iter().map(Self::text).collect() } else { Ok(Vec::new()) }
    }
}

/// A column's values in the `rows` that are counted from the reader's place.
pub fn values(reader: &mut ColumnReader, column: &ColumnDescriptor, rows: Range<usize>) -> Result<Vec<Value>> {
    fn read<T: DataType>(
        reader: &mut ColumnReaderImpl<T>,
        (column, rows): (&ColumnDescriptor, Range<usize>),
        convert: impl Fn(T::T) -> Value,
    ) -> Result<Vec<Value>> {
        let (mut levels, mut repeats, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let skipped = reader.skip_records(rows.start)?;
        let (read, ..) = reader.read_records(rows.len(), Some(&mut levels), Some(&mut repeats), &mut values)?;
        ensure!((skipped, read) == (rows.start, rows.len()), "`{}` has too few values", column.name());
        let mut values = values.into_iter().map(convert);
        let is_null = |at: usize| levels.get(at).is_some_and(|&level| level < column.max_def_level());
        let mut all = (0..).map(|at| if is_null(at) { None } else { values.next() }.unwrap_or(Value::Null));
        if column.max_rep_level() == 0 {
            return Ok(all.take(read).collect());
        }
        // A repetition level of 0 begins a row.
        let rows = repeats.chunk_by(|_, &next| next > 0);
        let lists: Vec<_> = rows.map(|row| Value::List(all.by_ref().take(row.len()).collect())).collect();
        ensure!(lists.len() == read, "`{}` has too few lists", column.name());
        Ok(lists)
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
        (_, ConvertedType::UINT_32) => (number as u32).to_string(),
        (_, ConvertedType::UINT_64) => (number as u64).to_string(),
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
