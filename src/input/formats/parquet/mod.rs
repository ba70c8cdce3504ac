//! Parquet. A part is a range of rows; each thread skips the pages of the others' ranges unread, so
//! that a file of one row group is decompressed on all cores too. Only wanted columns are read.

mod columns;
mod values;

use std::fs::File;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use parquet::basic::Compression;
use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;

use self::columns::{Shape, Wanted};
use self::values::{Value, values};
use super::Seekable;
use super::chunks::TOO_LARGE;
use crate::input::fields::{Builder, Cell, Role};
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
    /// The names of the fields.
    names: Vec<String>,
    wanted: Vec<Wanted>,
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
        let (names, wanted) = columns::choose(metadata.file_metadata().schema_descr(), input)?;
        let mut chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
        ensure!(
            chunks.all(|chunk| chunk.compression() != Compression::LZO),
            "it is compressed with LZO, which is not read; save it with Snappy or zstd"
        );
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

impl Cursor {
    fn new(layout: Arc<Layout>, group: usize) -> Result<Self> {
        // A file of its own, since the library seeks in it.
        let (file, metadata) = (Arc::new(File::open(&layout.file.path)?), layout.metadata.row_group(group));
        let reader = |column: &Wanted| {
            let chunk = metadata.columns().get(column.position).context("a column is missing")?;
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
        let read = |(reader, column): (_, &Wanted)| values(reader, &schema.column(column.position), ahead.clone());
        let columns = guarded(|| self.readers.iter_mut().zip(wanted).map(read).collect::<Result<Vec<_>>>())?;
        self.row = rows.end;
        names.iter().for_each(|name| _ = builder.field(name));
        let kinds = wanted.iter().position(|column| column.shape == Shape::Kinds);
        let mut cells: Vec<Cell> = Vec::new();
        'rows: for row in 0..rows.len() {
            builder.line = rows_before + row as u64 + 1;
            cells.clear();
            let kinds = kinds.map_or(&Value::Null, |at| &columns[at][row]);
            for (column, &Wanted { field, shape, .. }) in columns.iter().zip(wanted) {
                match shape.cell(&column[row], kinds) {
                    _ if shape == Shape::Kinds => {}
                    Ok(text) if text.len() > MOST_ROW_BYTES => bail!("row {}: {TOO_LARGE}", builder.line),
                    Ok(text) => cells.push((field, text)),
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
