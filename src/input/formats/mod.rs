//! The containers. Each is recognised by its content, whatever the name of the file.

pub mod chunks;
mod delimited;
pub mod header;
mod json;
pub mod parquet;
mod tree;
mod warc;
mod workbook;
mod xml;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use indicatif::ProgressBar;
use tempfile::{NamedTempFile, TempPath};

use self::chunks::{Chunks, Format};
use super::files::{self, Opened};
use super::parts::Source;
use super::{Input, MOST_ROW_BYTES};

/// The first bytes of files that are not read, with what to do.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"BZh91AY", "it is compressed with bzip2; pipe it through `bzcat`"),
    (b"\xfd7zXZ", "it is compressed with xz; pipe it through `xzcat`"),
    (b"7z\xbc\xaf", "it is a 7z archive; unpack it first"),
    (b"\xd0\xcf\x11\xe0", "it is an old or password-protected Office file; save it as xlsx or CSV"),
    (b"%PDF-", "it is a PDF, not a table or a list of documents"),
    (b"SQLite f", "it is an SQLite database; export its table as CSV"),
    (b"ARROW1", "it is an Arrow or Feather file; save it as Parquet"),
];

/// A file that can be read in any order: the input itself, or a copy of a stream.
pub struct Seekable {
    path: PathBuf,
    _copy: Option<TempPath>,
}

impl Seekable {
    fn new(path: &Path, mut opened: Opened) -> Result<Self> {
        if opened.in_place {
            return Ok(Self { path: path.into(), _copy: None });
        }
        let mut copy = NamedTempFile::new().context("cannot make a temporary file")?;
        io::copy(&mut opened.reader, &mut copy).context("cannot copy it to a temporary file")?;
        Ok(Self { path: copy.path().into(), _copy: Some(copy.into_temp_path()) })
    }
}

/// The reader that suits a file.
pub fn source(path: &Path, opened: Opened, input: &Input, progress: &ProgressBar) -> Result<Box<dyn Source>> {
    let begins = |magic: &[u8]| opened.magic.starts_with(magic);
    if let Some((_, advice)) = FOREIGN.iter().find(|(magic, _)| begins(magic)) {
        bail!("{advice}");
    }
    if begins(b"PAR1\x15") {
        return Ok(Box::new(parquet::Table::open(Seekable::new(path, opened)?, input, progress)?));
    } else if begins(b"PK\x03\x04") {
        return Ok(Box::new(workbook::Workbook::open(Seekable::new(path, opened)?, input)?));
    } else if begins(b"WARC/") {
        return Ok(Box::new(Chunks::new(opened.reader, Vec::new(), false, Box::new(warc::Warc::default()))));
    }
    let offset = match Encoding::for_bom(&opened.magic) {
        _ if !opened.in_place || input.encoding.is_some_and(|encoding| encoding != UTF_8) => None,
        Some((encoding, mark)) => (encoding == UTF_8).then_some(mark as u64),
        None => Some(0),
    };
    let declares = input.encoding.is_none() && begins(b"<?xml");
    let (mut reader, mut head) = (files::decode(opened.reader, input.encoding), Vec::new());
    loop {
        let (filled, small) = (head.len(), head.len() < 1 << 16);
        // Small reads keep a live stream from waiting; doubling keeps the time linear.
        let read = if small {
            head.resize(filled + (1 << 14), 0);
            reader.read(&mut head[filled..]).inspect(|read| head.truncate(filled + read))?
        } else {
            reader.by_ref().take(filled as u64).read_to_end(&mut head)?
        };
        let Some(format) = sniff(&head, read == 0, input)? else { continue };
        if let Some(encoding) = xml::declared_encoding(&head).filter(|_| declares) {
            let reader = files::decode(Box::new(io::Cursor::new(head).chain(reader)), Some(encoding));
            return Ok(Box::new(Chunks::new(reader, Vec::new(), false, format)));
        }
        let mut chunks = Chunks::new(reader, head, read == 0, format);
        chunks.offset = offset;
        return Ok(Box::new(chunks));
    }
}

/// The format of the text that begins with `head`, or nothing if that takes more of it.
pub fn sniff(head: &[u8], ended: bool, input: &Input) -> Result<Option<Box<dyn Format>>> {
    let (text, enough) = (head.trim_ascii_start(), ended || head.len() > MOST_ROW_BYTES);
    let Some(line_end) = memchr::memchr2(b'\n', b'\r', text).or(enough.then_some(text.len())) else { return Ok(None) };
    let first = text[..line_end].trim_ascii();
    ensure!(!head.get(257..).is_some_and(|rest| rest.starts_with(b"ustar")), "it is a tar archive; unpack it first");
    ensure!(
        !first[..first.len().min(16)].contains(&0),
        "it is not text in UTF-8; if it is text, name its encoding, such as --encoding utf-16le"
    );
    ensure!(
        !first.starts_with(b"version https://git-lfs"),
        "it is a Git LFS pointer, not the data; fetch that with `git lfs pull`"
    );
    let is_object = |line: &[u8]| line.starts_with(b"{") && line.ends_with(b"}") && line.len() <= MOST_ROW_BYTES;
    let second = text[line_end..].splitn(3, |&byte| byte == b'\n').nth(1).unwrap_or_default().trim_ascii_end();
    let is_list =
        first.strip_prefix(b"[").is_some_and(|rest| matches!(rest.trim_ascii(), [] | [b'{' | b'[' | b']', ..]));
    Ok(Some(match first.first() {
        None => Box::new(json::Lines),
        _ if is_list || first.starts_with(b"window.") => Box::new(json::stream::Stream::default()),
        _ if is_object(first) && text[line_end..].starts_with(b"\r{") => Box::new(json::stream::Stream::default()),
        _ if is_object(first) => Box::new(json::Lines),
        // The first line may be the one that is broken.
        _ if is_object(second) && !first.ends_with(b"[") && !first.ends_with(b",") => Box::new(json::Lines),
        _ if second == b"[" || second == b"{" => Box::new(json::stream::Stream::default()),
        Some(b'{') if !enough && memchr::memchr_iter(b'\n', text).nth(1).is_none() => return Ok(None),
        Some(b'{') => Box::new(json::stream::Stream::default()),
        Some(b'<') => Box::new(xml::Feed::default()),
        _ => return Ok(delimited::Delimited::sniff(head, enough, input)?.map(|table| Box::new(table) as _)),
    }))
}
