//! RSS, Atom, WordPress and Spinn3r, and other XML with an element for each document.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memmem};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::chunks::{Cut, Format, Parser, TRUNCATED};
use super::tree::{TOO_MANY_KEYS, Tree};
use crate::input::MOST_DEPTH;
use crate::input::fields::{Builder, Cell, Role};

/// The elements that hold a document. The first one seen is that of the whole file.
const RECORDS: [&str; 6] = ["item", "entry", "row", "record", "article", "post"];

/// An XML file. It needs no root element, and its prefixes need not be declared.
#[derive(Default)]
pub struct Feed {
    record: Option<Vec<u8>>,
    /// The outermost element, while it is open.
    root: Option<Vec<u8>>,
    is_feed: bool,
}

/// The encoding that a file declares, where a byte-order mark cannot.
pub fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(head).read_event() else { return None };
    let encoding = Encoding::for_label_no_replacement(declaration.encoding()?.ok()?.as_bytes())?;
    (encoding.output_encoding() != UTF_8).then_some(encoding)
}

/// The length of the tag, comment or CDATA section at the start of `bytes`, if it ends there.
fn markup_len(bytes: &[u8]) -> Option<usize> {
    for (opening, closing) in [(&b"<![CDATA["[..], b"]]>"), (b"<!--", b"-->")] {
        if bytes.starts_with(opening) {
            return Some(memmem::find(bytes, closing)? + closing.len());
        }
    }
    let mut at = 0;
    loop {
        at += memchr::memchr3(b'>', b'"', b'\'', &bytes[at..])?;
        match bytes[at] {
            b'>' => return Some(at + 1),
            quote if bytes[..at].trim_ascii_end().ends_with(b"=") => at += memchr(quote, &bytes[at + 1..])? + 2,
            _ => at += 1,
        }
    }
}

/// The name in a tag, after a `/` if it closes.
fn name_of(tag: &[u8]) -> &[u8] {
    let ends = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'>' | b'/');
    &tag[1..tag.iter().skip(2).position(ends).map_or(tag.len(), |len| len + 2)]
}

/// The length of the element `name` at the start of `bytes`, if it ends there.
fn element_len(bytes: &[u8], name: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0);
    loop {
        at += memchr(b'<', &bytes[at..])?;
        let tag = &bytes[at..at + markup_len(&bytes[at..])?];
        at += tag.len();
        match name_of(tag) {
            [b'/', closed @ ..] if closed == name => depth -= 1,
            opened if opened == name && !tag.ends_with(b"/>") => depth += 1,
            _ => {}
        }
        if depth == 0 {
            return Some(at);
        }
    }
}

impl Format for Feed {
    fn cut(&mut self, bytes: &[u8], _: bool) -> Result<Cut> {
        if bytes[0] != b'<' {
            return Ok(Cut::Skip(memchr(b'<', bytes).unwrap_or(bytes.len())));
        }
        let Some(len) = markup_len(bytes) else { return Ok(Cut::More) };
        let name = name_of(&bytes[..len]);
        if self.record.is_none() && RECORDS.iter().any(|record| name.eq_ignore_ascii_case(record.as_bytes())) {
            self.record = Some(name.into());
        }
        if self.record.as_deref() == Some(name) {
            return Ok(element_len(bytes, name).map_or(Cut::More, |len| Cut::Record { len, irregular: false }));
        }
        match name {
            _ if name.eq_ignore_ascii_case(b"html") => bail!("it is a web page, not a feed or a list of documents"),
            [b'/', closed @ ..] => _ = self.root.take_if(|root| root == closed),
            [b'?' | b'!', ..] => {}
            _ if bytes[..len].ends_with(b"/>") => {}
            _ => {
                self.is_feed |= matches!(name, b"rss" | b"feed");
                self.root.get_or_insert_with(|| name.into());
            }
        }
        Ok(Cut::Skip(len))
    }

    fn end(&self) -> Result<()> {
        ensure!(self.record.is_some() || self.is_feed, "the XML holds no documents: no <{}>", RECORDS.join(">, <"));
        ensure!(self.root.is_none(), TRUNCATED);
        Ok(())
    }

    fn parser(&self) -> Parser {
        Box::new(|records, builder| {
            let mut tree = Tree::new(builder);
            records.each_text(builder, |builder, text, _| {
                match cells(text, &mut tree, builder) {
                    Ok(mut cells) => builder.row(&mut cells),
                    Err(cause) => builder.reject(format_args!("the XML cannot be read: {cause}")),
                }
                ensure!(!tree.is_full(), TOO_MANY_KEYS);
                Ok(())
            })
        })
    }
}

/// The text of each element of a record, and the record's own attributes.
fn cells<'a>(record: &'a str, tree: &mut Tree, builder: &mut Builder) -> Result<Vec<Cell<'a>>> {
    let mut reader = Reader::from_str(record);
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    let (mut cells, mut open): (Vec<Cell>, Vec<Cell>) = Default::default();
    let mut texts = BTreeMap::new();
    loop {
        let piece: Cow<str> = match reader.read_event()? {
            Event::Start(tag) => {
                ensure!(open.len() < MOST_DEPTH, "it is nested deeper than the limit of 128 levels");
                ensure!(!tree.is_full(), TOO_MANY_KEYS);
                let Some((parent, _)) = open.last() else {
                    for attribute in tag.attributes().with_checks(false).take(1000) {
                        let attribute = attribute?;
                        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned();
                        cells.push((tree.child(Tree::ROOT, attribute.key.0, builder), value.into()));
                    }
                    open.push((Tree::ROOT, "".into()));
                    continue;
                };
                let field = tree.child(*parent, tag.name().0, builder);
                let value = match builder.fields[field].meaning.role {
                    Role::Text | Role::Title => {
                        // An element that is repeated holds paragraphs.
                        let at = *texts.entry(field).or_insert(cells.len());
                        match cells.get_mut(at) {
                            Some((_, text)) => text.to_mut().extend(["\n", &content(&mut reader)?]),
                            None => cells.push((field, content(&mut reader)?)),
                        }
                        continue;
                    }
                    Role::Url => address(&tag),
                    _ => None,
                };
                open.push((field, value.unwrap_or_default().into()));
                continue;
            }
            Event::End(_) => {
                cells.extend(open.pop().filter(|cell| cell.0 != Tree::ROOT));
                continue;
            }
            Event::Eof => return Ok(cells),
            event => text(event),
        };
        open.last_mut().into_iter().for_each(|cell| append(&mut cell.1, piece.clone()));
    }
}

/// The rest of an element, with any XHTML in it kept as markup.
fn content<'a>(reader: &mut Reader<&'a [u8]>) -> Result<Cow<'a, str>> {
    let (mut content, mut depth) = (Cow::default(), 0);
    loop {
        let piece = match reader.read_event()? {
            Event::End(_) | Event::Eof if depth == 0 => break,
            Event::Eof => bail!("an element is not closed"),
            Event::Start(tag) => {
                depth += 1;
                format!("<{} xml=\"\">", tag.local_name().into_inner()).into()
            }
            Event::End(tag) => {
                depth -= 1;
                format!("</{}>", tag.local_name().into_inner()).into()
            }
            event => text(event),
        };
        append(&mut content, piece);
    }
    Ok(if content.trim().len() < content.len() { content.trim().to_owned().into() } else { content })
}

fn append<'a>(text: &mut Cow<'a, str>, piece: Cow<'a, str>) {
    if text.is_empty() { *text = piece } else { text.to_mut().push_str(&piece) }
}

/// The characters that an event stands for. HTML's own entities are left for the removal of markup.
fn text(event: Event<'_>) -> Cow<'_, str> {
    match event {
        Event::Text(text) => text.xml10_content(),
        Event::CData(text) => text.xml10_content(),
        Event::GeneralRef(name) => match (escape::resolve_xml_entity(&name), name.resolve_char_ref()) {
            (Some(text), _) => text.into(),
            (_, Ok(Some(character))) => character.to_string().into(),
            _ => format!("&{};", &*name).into(),
        },
        _ => "".into(),
    }
}

/// The address in an Atom link to the document itself.
fn address(tag: &BytesStart) -> Option<String> {
    let attribute =
        |name| Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned());
    attribute("href").filter(|_| attribute("rel").is_none_or(|relation| relation == "alternate"))
}
