//! Removal of HTML from text that may as well be plain.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

/// Elements that separate words.
const BLOCKS: &str = "address article aside blockquote body br caption center dd details div dl dt fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe img li main nav noscript ol option \
    p pre section summary table tbody td tfoot th thead title tr ul";

/// Elements that may stand inside a word.
const INLINE: &str = "a abbr acronym audio b base bdi big blink button cite code col colgroup del dfn em embed font \
    i input ins kbd label link mark marquee meta nobr o:p object param picture q s samp script select small source \
    span strike strong style sub sup svg textarea time tt u var video wbr";

/// A `<` with no `>` within this many bytes opens no tag, which keeps the time linear.
const LONGEST_TAG: usize = 4096;

/// Removes tags, comments, scripts and styles, and decodes character references, even doubly escaped ones.
///
/// Plain text is returned as it is, including `a < b`, `<3`, tickers such as `BOEING<BA>`, and URLs.
pub fn strip_markup(text: &str) -> Cow<'_, str> {
    if memchr2(b'<', b'&', text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let mut text = Cow::Borrowed(text);
    for pass in [strip_tags, decode_references, strip_tags, decode_references] {
        if let Some(changed) = pass(&text) {
            text = Cow::Owned(changed);
        }
    }
    text
}

/// Decodes only references that end in a semicolon, so that `?a=1&copy=2` survives.
fn decode_references(text: &str) -> Option<String> {
    let (mut decoded, mut copied) = (String::new(), 0);
    for start in memchr::memchr_iter(b'&', text.as_bytes()) {
        let name = &text.as_bytes()[start + 1..];
        let len = name.iter().take(32).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'#').count();
        if name.get(len) == Some(&b';')
            && let Cow::Owned(character) = htmlize::unescape_attribute(&text[start..start + len + 2])
        {
            decoded.push_str(&text[copied..start]);
            decoded.push_str(if character == "\u{a0}" { " " } else { &character });
            copied = start + len + 2;
        }
    }
    (copied > 0).then(|| decoded + &text[copied..])
}

fn strip_tags(text: &str) -> Option<String> {
    let (mut plain, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(found) = memchr(b'<', &text.as_bytes()[at..]) {
        let start = at + found;
        at = start + 1;
        let Some((len, separates)) = markup_at(text, start) else { continue };
        plain.push_str(&text[copied..start]);
        if separates && !plain.ends_with('\n') {
            plain.truncate(plain.trim_end().len());
            plain.push('\n');
        }
        (at, copied) = (start + len, start + len);
    }
    (copied > 0).then(|| (plain + &text[copied..]).trim().to_owned())
}

/// The length of the markup that begins at a `<`, and whether it separates words.
fn markup_at(whole: &str, start: usize) -> Option<(usize, bool)> {
    let text = &whole[start..];
    if text.starts_with("<!--") {
        return Some((text.find("-->").map_or(text.len(), |end| end + 3), false));
    }
    let bytes = &text.as_bytes()[..text.len().min(LONGEST_TAG)];
    let end = 1 + memchr2(b'>', b'<', &bytes[1..]).filter(|&found| bytes[1 + found] == b'>')?;
    let inside = &text[1..end];
    let closes = inside.starts_with('/');
    let (name, attributes) = inside.trim_matches('/').split_once(char::is_whitespace).unwrap_or((inside, ""));
    let name = name.trim_matches('/');
    let is = |other: &str| other.eq_ignore_ascii_case(name);
    if is("!doctype") || is("?xml") {
        return Some((end + 1, false));
    }
    let separates = BLOCKS.split(' ').any(is);
    let is_known = separates || INLINE.split(' ').any(is);
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":-".contains(&byte));
    let is_tag = match attributes.trim() {
        _ if closes => is_name,
        "" => is_known && (!is_ticker(name) || is_closed(text, name)),
        attributes => is_known && attributes.contains('=') || is_name && attributes.contains("=\""),
    };
    if is_tag && !closes && (is("script") || is("style")) {
        return Some((end_of_element(text, name).unwrap_or(text.len()), true));
    }
    is_tag.then_some((end + 1, separates))
}

/// Whether a bare tag could be a stock symbol, as in `Sprint <S>`.
fn is_ticker(name: &str) -> bool {
    name.len() <= 4 && name.bytes().all(|byte| byte.is_ascii_uppercase()) && !["P", "BR", "HR", "LI"].contains(&name)
}

fn is_closed(text: &str, name: &str) -> bool {
    end_of_element(&text[..text.floor_char_boundary(LONGEST_TAG)], name).is_some()
}

/// The offset just past the next closing tag of an element.
fn end_of_element(text: &str, name: &str) -> Option<usize> {
    let closing = |&at: &usize| text.get(at + 2..at + 2 + name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name));
    let start = memchr::memmem::find_iter(text.as_bytes(), "</").find(closing)?;
    Some(start + memchr(b'>', &text.as_bytes()[start..])? + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_is_untouched() {
        for text in ["a < b and c > d", "if a<b and c>d", "<3", "BOEING<BA> and Sprint <S>", "AT&T", "x.org?a&copy=2"] {
            assert!(matches!(strip_markup(text), Cow::Borrowed(_)), "{text}");
        }
    }

    #[test]
    fn markup_is_removed() {
        for (html, plain) in [
            ("<p>One<br/>two</p><P>th<b>r</b>ee", "One\ntwo\nthree"),
            ("a<script>if (1 < 2) x()</SCRIPT>b<!-- <p> -->c", "a\nbc"),
            ("<a href=\"x\">Q&amp;amp;A</a> &#233;&nbsp;&lt;3", "Q&A é <3"),
            ("&lt;p&gt;escaped &lt;B&gt;twice&lt;/B&gt;", "escaped twice"),
        ] {
            assert_eq!(strip_markup(html), plain);
        }
    }
}
