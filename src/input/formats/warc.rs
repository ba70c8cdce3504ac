//! Web archives: the pages of a WARC file, and the texts of a WET file.

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use httparse::{EMPTY_HEADER, Header, Status};
use memchr::{memchr, memmem};

use super::chunks::{Cut, Format, Parser, TOO_LARGE, TRUNCATED};
use crate::input::MOST_ROW_BYTES;
use crate::input::fields::Builder;

const FIELDS: [&str; 6] = ["WARC-Date", "WARC-Target-URI", "id", "domain", "title", "body"];
const MOST_HEADERS: usize = 256;

/// A WARC file. An irregular record is only the head of one that is too large to keep, such as a film.
#[derive(Default)]
pub struct Warc {
    skipping: usize,
}

/// The headers of a record or a response.
struct Head<'a> {
    first_line: &'a [u8],
    headers: Vec<Header<'a>>,
    len: usize,
}

impl<'a> Head<'a> {
    /// Nothing if it does not end within `bytes`.
    fn parse(bytes: &'a [u8]) -> Result<Option<Self>> {
        let Some(end) = memchr(b'\n', bytes) else { return Ok(None) };
        let mut headers = [EMPTY_HEADER; MOST_HEADERS];
        Ok(match httparse::parse_headers(&bytes[end + 1..], &mut headers).context("a header is damaged")? {
            Status::Complete((len, headers)) => {
                Some(Self { first_line: &bytes[..end], headers: headers.into(), len: end + 1 + len })
            }
            Status::Partial => None,
        })
    }

    fn get(&self, name: &str) -> &'a str {
        let header = self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        header.and_then(|header| str::from_utf8(header.value).ok()).unwrap_or_default().trim()
    }
}

impl Format for Warc {
    fn cut(&mut self, bytes: &[u8], _: bool) -> Result<Cut> {
        let skipped = self.skipping.min(bytes.len());
        self.skipping -= skipped;
        if skipped > 0 || bytes[0].is_ascii_whitespace() {
            return Ok(Cut::Skip(skipped.max(1)));
        }
        ensure!(bytes.starts_with(&b"WARC/"[..bytes.len().min(5)]), "a record's Content-Length is wrong");
        let Some(head) = Head::parse(bytes)? else { return Ok(Cut::More) };
        let body: usize = head.get("Content-Length").parse().context("a record has no Content-Length")?;
        Ok(match head.len.saturating_add(body) {
            len if len > MOST_ROW_BYTES => {
                self.skipping = body;
                Cut::Record { len: head.len, irregular: true }
            }
            len if len <= bytes.len() => Cut::Record { len, irregular: false },
            _ => Cut::More,
        })
    }

    fn end(&self) -> Result<()> {
        ensure!(self.skipping == 0, TRUNCATED);
        Ok(())
    }

    fn parser(&self) -> Parser {
        Box::new(|records, builder| {
            FIELDS.iter().for_each(|name| _ = builder.field(name));
            for (span, too_large) in records.spans {
                builder.line = span.start as u64;
                match if *too_large { Ok(false) } else { record(&records.bytes[span.clone()], builder) } {
                    Ok(is_text) => builder.findings.passed_over += u64::from(!is_text),
                    Err(cause) => builder.reject(cause),
                }
            }
            Ok(())
        })
    }
}

/// Makes a row of a record, and tells whether it was a text or a page.
fn record(bytes: &[u8], builder: &mut Builder) -> Result<bool> {
    let warc = Head::parse(bytes)?.context(TRUNCATED)?;
    let block = &bytes[warc.len..];
    let http = match warc.get("WARC-Type") {
        "response" if block.starts_with(b"HTTP/") => Some(Head::parse(block)?.context("a response has no body")?),
        "conversion" | "resource" => None,
        _ => return Ok(false),
    };
    let (kind, url) = (http.as_ref().unwrap_or(&warc).get("Content-Type").to_lowercase(), warc.get("WARC-Target-URI"));
    let (is_page, url) = (kind.contains("html"), url.trim_matches(['<', '>']));
    let failed = http.as_ref().is_some_and(|http| memmem::find(http.first_line, b" 200").is_none());
    if failed
        || !is_page && !kind.starts_with("text/plain")
        || url.starts_with("metadata:")
        || url.ends_with("/robots.txt")
    {
        return Ok(false);
    }
    let body = http.as_ref().map_or(Ok(block.into()), |http| payload(http, &block[http.len..]))?;
    let declared = charset(kind.as_bytes()).or_else(|| charset(&body[..body.len().min(2048)]).filter(|_| is_page));
    let (text, encoding, damaged) = declared.or(builder.input.encoding).unwrap_or(UTF_8).decode(&body);
    ensure!(!damaged, "the page is not in {}; --encoding names that of pages that declare none", encoding.name());
    let (title, text) = if is_page { title_and_body(&text) } else { ("", text.trim()) };
    let host = url.split('/').nth(2).unwrap_or_default();
    let values = [warc.get("WARC-Date"), url, warc.get("WARC-Record-ID").trim_matches(['<', '>']), host, title, text];
    builder.row(&mut values.into_iter().map(Cow::from).enumerate().collect::<Vec<_>>());
    Ok(true)
}

/// The body of a response, out of its chunks and its compression.
fn payload<'a>(http: &Head, mut body: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let mut payload = Cow::Borrowed(body);
    // Some crawlers undo both and keep the headers.
    if http.get("Transfer-Encoding").eq_ignore_ascii_case("chunked") && httparse::parse_chunk_size(body).is_ok() {
        let mut joined = Vec::new();
        while let Ok(Status::Complete((start, len @ 1..))) = httparse::parse_chunk_size(body) {
            let (chunk, rest) = body[start..].split_at((body.len() - start).min(len as usize));
            joined.extend(chunk);
            body = rest.trim_ascii_start();
        }
        payload = joined.into();
    }
    let unpacker: Box<dyn Read> = match (&*http.get("Content-Encoding").to_lowercase(), &*payload) {
        (_, packed @ [0x1f, 0x8b, ..]) => Box::new(flate2::bufread::GzDecoder::new(packed)),
        (_, packed @ [0x28, 0xb5, 0x2f, 0xfd, ..]) => Box::new(zstd::Decoder::with_buffer(packed)?),
        ("deflate", packed @ [0x78, ..]) => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        // Brotli has no mark of its own, but what it packs is hardly ever text.
        ("br", packed) if str::from_utf8(packed).is_err() && !packed.trim_ascii_start().starts_with(b"<") => {
            Box::new(brotli::Decompressor::new(packed, 1 << 12))
        }
        _ => return Ok(payload),
    };
    let mut unpacked = Vec::new();
    unpacker.take(MOST_ROW_BYTES as u64 + 1).read_to_end(&mut unpacked).context("the page's compression is damaged")?;
    ensure!(unpacked.len() <= MOST_ROW_BYTES, TOO_LARGE);
    Ok(unpacked.into())
}

/// The encoding after `charset=`.
fn charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let label = &bytes[memmem::find(bytes, b"charset=")? + "charset=".len()..];
    Encoding::for_label(label.split(|byte| b"\"'; />".contains(byte)).find(|label| !label.is_empty())?)
}

/// A page's title, and the narrowest element that holds its main text.
fn title_and_body(page: &str) -> (&str, &str) {
    let lower = page.to_ascii_lowercase();
    let inside = |name: &str, to_last: bool| {
        let start = memmem::find(lower.as_bytes(), format!("<{name}").as_bytes())?;
        let start = start + memchr(b'>', &lower.as_bytes()[start..])? + 1;
        let (rest, closing) = (&lower.as_bytes()[start..], format!("</{name}"));
        let len =
            if to_last { memmem::rfind(rest, closing.as_bytes()) } else { memmem::find(rest, closing.as_bytes()) };
        Some(page[start..start + len?].trim())
    };
    let body = ["article", "main", "body"].into_iter().find_map(|name| inside(name, true));
    (inside("title", false).unwrap_or_default(), body.unwrap_or(page))
}
