//! Cuts JSON that is not one value a line: arrays, indented objects, and pages of any size.
//!
//! An object within the limit on a row is a record. Arrays and larger objects are entered, so that
//! their lists are streamed.

use anyhow::{Result, bail, ensure};
use memchr::memchr2;

use crate::input::fields::names;
use crate::input::formats::chunks::{Cut, Format, Parser, TOO_LARGE, TRUNCATED};
use crate::input::{MOST_DEPTH, MOST_ROW_BYTES};

const TOO_DEEP: &str = "the JSON is nested deeper than the limit of 128 levels";

/// A JSON stream. An irregular record is in a list that may hold something else than documents.
#[derive(Default)]
pub struct Stream {
    open: Vec<Open>,
    /// The last string: in an object, the key of the next value.
    key: String,
    records: u64,
    begun: bool,
}

/// An array or object that has been entered.
struct Open {
    closer: u8,
    /// It holds no documents.
    aside: bool,
    optional: bool,
    /// For an object too large to be a row, the number of records before it.
    records_before: Option<u64>,
}

impl Stream {
    fn enter(&mut self, closer: u8, too_large: bool) -> Result<Cut> {
        ensure!(self.open.len() < MOST_DEPTH, TOO_DEEP);
        let (aside, optional) = match self.open.last() {
            None => (false, false),
            Some(outer) if outer.closer == b']' => (outer.aside, outer.optional),
            Some(outer) => (outer.aside || names::is_aside_list(&self.key), !super::is_list_of_documents(&self.key)),
        };
        self.open.push(Open { closer, aside, optional, records_before: too_large.then_some(self.records) });
        Ok(Cut::Skip(1))
    }
}

impl Format for Stream {
    fn cut(&mut self, bytes: &[u8], ended: bool) -> Result<Cut> {
        let (outer, begun) = (self.open.last(), self.begun);
        let holds_rows = outer.is_none_or(|outer| outer.closer == b']' && !outer.aside);
        let optional = outer.is_some_and(|outer| outer.optional);
        self.begun |= !bytes[0].is_ascii_whitespace();
        Ok(match bytes[0] {
            // Twitter's archives assign their list to a variable.
            b'w' if !begun => Cut::Skip(memchr::memchr(b'=', bytes).unwrap_or_default() + 1),
            b'{' if holds_rows => match object_len(&bytes[..bytes.len().min(MOST_ROW_BYTES)])? {
                Some(len) => {
                    self.records += 1;
                    Cut::Record { len, irregular: optional }
                }
                None if bytes.len() > MOST_ROW_BYTES => self.enter(b'}', true)?,
                None => Cut::More,
            },
            b'{' => self.enter(b'}', false)?,
            b'[' => self.enter(b']', false)?,
            closer @ (b'}' | b']') => match self.open.pop().filter(|open| open.closer == closer) {
                Some(open) if open.records_before == Some(self.records) => bail!(TOO_LARGE),
                Some(_) => Cut::Skip(1),
                None => bail!("the JSON has a stray `{}`", closer as char),
            },
            byte if is_separator(byte) => Cut::Skip(bytes.iter().take_while(|&&byte| is_separator(byte)).count()),
            first => {
                let bare = || bytes.iter().position(|&byte| is_separator(byte) || b"[]{}\"".contains(&byte));
                let len = if first == b'"' { string_len(bytes) } else { bare().or(ended.then_some(bytes.len())) };
                match len {
                    None => Cut::More,
                    Some(len) if holds_rows && !optional => Cut::Record { len, irregular: false },
                    Some(len) => {
                        self.key = String::from_utf8_lossy(&bytes[..len.min(100)]).trim_matches('"').into();
                        Cut::Skip(len)
                    }
                }
            }
        })
    }

    fn end(&self) -> Result<()> {
        ensure!(self.open.is_empty(), TRUNCATED);
        Ok(())
    }

    fn parser(&self) -> Parser {
        Box::new(|records, builder| super::parse(records, builder, true))
    }
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b',' | b':' | b';')
}

/// The length of the string at the start of `bytes`, if it ends there.
fn string_len(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The length of the object at the start of `bytes`, if it ends there.
fn object_len(bytes: &[u8]) -> Result<Option<usize>> {
    let (mut at, mut depth) = (0, 0);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => {
                let Some(len) = string_len(&bytes[at..]) else { break };
                at += len - 1;
            }
            b'{' | b'[' if depth == MOST_DEPTH => bail!(TOO_DEEP),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Ok(Some(at + 1)),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    Ok(None)
}
