//! Finds, opens and decodes files.

use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;
use walkdir::{DirEntry, WalkDir};

use crate::output::say;

/// Extensions of what lies beside the data in a folder.
const NOT_DATA: &str = "css doc docx gif htm html ico ipynb jpeg jpg log m4a md md5 mov mp3 mp4 ogg pdf png py r rst \
    sh sha256 svg tgs toml wav webm webp yaml yml";
/// Names of the same, without their extension.
const NOTES: &str = "_success _metadata _common_metadata desktop licence license readme thumbs";

/// A stream of bytes.
pub type Reader = Box<dyn Read + Send>;

/// A file to read.
pub struct Listed {
    pub path: PathBuf,
    /// It was found in a folder, not named by the user.
    pub in_folder: bool,
}

/// The files among and below `paths`, and the number of those in folders that hold no data.
pub fn list(paths: &[PathBuf]) -> Result<(Vec<Listed>, u64)> {
    let (mut files, mut left_out) = (Vec::new(), 0);
    let visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    for path in paths {
        if !path.is_dir() {
            files.push(Listed { path: path.clone(), in_folder: false });
            continue;
        }
        let before = files.len();
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
            let entry = entry.with_context(|| format!("cannot list {}", path.display()))?;
            match entry.file_type().is_file() {
                true if is_data(entry.path()) => files.push(Listed { path: entry.into_path(), in_folder: true }),
                is_file => left_out += u64::from(is_file),
            }
        }
        ensure!(files.len() > before, "{}: the folder holds no files of data", path.display());
    }
    Ok((files, left_out))
}

fn is_data(path: &Path) -> bool {
    let among = |list: &str, part: Option<&std::ffi::OsStr>| {
        part.is_some_and(|part| list.split(' ').any(|word| part.eq_ignore_ascii_case(word)))
    };
    let is_lock = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$"));
    !is_lock && !among(NOT_DATA, path.extension()) && !among(NOTES, path.file_stem())
}

/// Whether `path` is standard input, a pipe or a device: something that only one process can read, once.
pub fn is_stream(path: &Path) -> bool {
    path == "-" || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// How messages name a file.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// An open file, decompressed if need be.
pub struct Opened {
    /// Its first bytes, which `reader` still gives.
    pub magic: Vec<u8>,
    pub reader: Reader,
    /// The reader gives the very bytes of a file, which can be opened again.
    pub in_place: bool,
}

/// Opens a file, or standard input for `-`. With `full_reads`, its parts depend on its bytes alone.
pub fn open(path: &Path, full_reads: bool, progress: &ProgressBar) -> io::Result<Opened> {
    if path == "-" && io::stdin().is_terminal() {
        progress.suspend(|| say("reading what is typed here, until Ctrl-D; to read a file or a folder, name it"));
    }
    let raw: Reader = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let raw = if full_reads { Box::new(Full(raw)) } else { raw };
    let raw = peek(Box::new(progress.wrap_read(raw)), !is_stream(path))?;
    let buffered = |reader| BufReader::with_capacity(1 << 16, reader);
    match raw.magic[..] {
        [0x1f, 0x8b, ..] => {
            peek(Box::new(Unpacked("gzip", flate2::bufread::MultiGzDecoder::new(buffered(raw.reader)))), false)
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(buffered(raw.reader))?;
            decoder.window_log_max(31)?;
            peek(Box::new(Unpacked("zstd", decoder)), false)
        }
        _ => Ok(raw),
    }
}

fn peek(mut reader: Reader, in_place: bool) -> io::Result<Opened> {
    let mut magic = Vec::new();
    reader.by_ref().take(8).read_to_end(&mut magic)?;
    Ok(Opened { reader: Box::new(Cursor::new(magic.clone()).chain(reader)), magic, in_place })
}

/// A reader that fills each buffer, however its bytes arrive.
struct Full(Reader);

impl Read for Full {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        Ok(io::copy(&mut self.0.by_ref().take(buffer.len() as u64), &mut buffer)? as usize)
    }
}

/// A decompressor whose errors name it.
struct Unpacked<R>(&'static str, R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::Interrupted => error,
            ErrorKind::UnexpectedEof => {
                io::Error::other(format!("the {} data ends early; copy or download it again", self.0))
            }
            _ => io::Error::other(format!("the {} data is damaged ({error}); copy or download it again", self.0)),
        })
    }
}

/// Text as UTF-8, by its byte-order mark or else `encoding`. UTF-8 passes as it is, to be checked row by row.
pub fn decode(reader: Reader, encoding: Option<&'static Encoding>) -> Reader {
    let mut builder = DecodeReaderBytesBuilder::new();
    let encoding = encoding.filter(|&encoding| encoding != UTF_8);
    Box::new(builder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(reader))
}
