//! Where tokens end. These are the rules for everything but a plain word followed by a space.

use unicode_normalization::char::is_combining_mark;

/// Abbreviations that keep their dot, which then ends no sentence.
const ABBREVIATIONS: &[&str] = &[
    "Adm", "Ala", "Apr", "Ariz", "Assn", "Aug", "Ave", "Blvd", "Bros", "Calif", "Capt", "Cmdr", "Co", "Col", "Colo",
    "Conn", "Corp", "Cpl", "Dec", "Dept", "Det", "Dr", "Feb", "Fla", "Fr", "Ft", "Ga", "Gen", "Gov", "Hon", "Inc",
    "Ind", "Jan", "Jr", "Kan", "Ky", "Lt", "Ltd", "Maj", "Md", "Mich", "Minn", "Mr", "Mrs", "Ms", "Mt", "Neb", "Nev",
    "Nov", "Oct", "Okla", "Pres", "Prof", "Rd", "Rep", "Rev", "Sen", "Sep", "Sept", "Sgt", "Sr", "St", "Ste", "Tenn",
    "Va", "Vt", "Wis", "Wyo", "vs",
];

/// French and Italian words that lose their vowel to an apostrophe, and are tokens of their own.
const ELISIONS: &[&str] = &[
    "l", "L", "d", "j", "J", "m", "n", "s", "S", "t", "c", "C", "qu", "Qu", "jusqu", "lorsqu", "puisqu", "un", "Un",
    "all", "dell", "dall", "nell", "sull",
];

const DOMAINS: &[&str] = &["com", "org", "net", "edu", "gov"];

/// What a stretch of text is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Piece {
    /// A word, a number or a punctuation mark.
    Spelled,
    Space,
    LineBreak,
    Link,
    /// A handle or an email address.
    Handle,
    Hashtag,
    /// A letter of a script that is written without spaces.
    Unspaced,
}

/// The piece that begins at an offset before the end of the text, and where it ends.
///
/// `letters` is how many ASCII letters are known to begin it.
#[inline]
pub(super) fn piece_at(text: &str, start: usize, letters: usize) -> (Piece, usize) {
    if letters > 0 {
        return word_at(text, start, start + letters);
    }
    let rest = &text[start..];
    let first = rest.chars().next().unwrap_or(' ');
    let next = start + first.len_utf8();
    match first {
        '\n' | '\u{2028}' | '\u{2029}' => (Piece::LineBreak, next),
        '@' if starts_word(&text[next..]) => (Piece::Handle, end_of_run(text, next, |it| it == '_' || is_letter(it))),
        '#' if text[next..].starts_with(|it: char| it.is_alphabetic() && is_letter(it)) => {
            (Piece::Hashtag, end_of_run(text, next, |it| it == '_' || is_letter(it)))
        }
        '\'' | '’' => (Piece::Spelled, next + clitic_len(&text[next..])),
        '.' | '-' | '!' | '?' | '*' | '=' | '_' => (Piece::Spelled, end_of_run(text, next, |it| it == first)),
        _ if is_letter(first) && first.is_alphanumeric() => word_at(text, start, next),
        _ if first.is_ascii_graphic() => (Piece::Spelled, next),
        _ if first.is_whitespace() || first.is_control() || is_invisible(first) => (Piece::Space, next),
        _ if is_unspaced(first) => (Piece::Unspaced, next),
        _ => (Piece::Spelled, next),
    }
}

fn word_at(text: &str, start: usize, known_end: usize) -> (Piece, usize) {
    let bytes = text.as_bytes();
    let mut end = end_of_run(text, known_end, is_letter);
    loop {
        let word = &text[start..end];
        let Some(joint) = text[end..].chars().next() else { break };
        let after = &text[end + joint.len_utf8()..];
        let joins = match joint {
            '.' | ',' | ':' if bytes[end - 1].is_ascii_digit() && after.starts_with(|it: char| it.is_ascii_digit()) => {
                bytes[start].is_ascii_digit()
            }
            ':' if after.starts_with("//") => return (Piece::Link, end_of_link(text, end)),
            '.' | '@' if starts_word(after) && is_address(word, &text[end..]) => {
                let stop = end_of_link(text, end);
                return (if text[end..stop].contains('@') { Piece::Handle } else { Piece::Link }, stop);
            }
            '.' => return (Piece::Spelled, end_of_dotted(text, start, end)),
            '\'' | '’' if after.starts_with(char::is_alphabetic) && starts_word(after) => {
                !(after.starts_with(['s', 'S']) && clitic_len(after) == 1 || ELISIONS.contains(&word))
            }
            // Text that lost its encoding has this for a curly apostrophe.
            char::REPLACEMENT_CHARACTER => after.starts_with('t') && word.ends_with('n') && !starts_word(&after[1..]),
            '&' => word.len() <= 2 && bytes[start].is_ascii_uppercase() && after.starts_with(is_ascii_capital),
            _ => false,
        };
        if !joins {
            break;
        }
        end = end_of_run(text, end + joint.len_utf8(), is_letter);
    }
    (Piece::Spelled, end)
}

/// The end of a word that a dot follows: past the dot for `Sen.`, `W.` and `U.S.`, otherwise before it.
fn end_of_dotted(text: &str, start: usize, end: usize) -> usize {
    let bytes = text.as_bytes();
    if end - start > 1 || !bytes[start].is_ascii_alphabetic() {
        let is_abbreviation = end - start <= 5
            && (bytes[start].is_ascii_uppercase() || end - start == 2)
            && ABBREVIATIONS.binary_search(&&text[start..end]).is_ok();
        return end + usize::from(is_abbreviation);
    }
    let mut last = start;
    while bytes.get(last + 1) == Some(&b'.')
        && bytes.get(last + 2).is_some_and(u8::is_ascii_alphabetic)
        && !starts_word(&text[last + 3..])
    {
        last += 2;
    }
    let is_initial = last > start || bytes[start].is_ascii_uppercase() && bytes[start] != b'I';
    last + 1 + usize::from(is_initial && bytes.get(last + 1) == Some(&b'.'))
}

/// Whether a word and what follows it make an email address, or a URL without its scheme.
fn is_address(word: &str, rest: &str) -> bool {
    let is_host = |byte: &u8| byte.is_ascii_alphanumeric() || b".-@".contains(byte);
    let len = 1 + rest.bytes().skip(1).take(64).take_while(is_host).count();
    let Some((_, domain)) = rest[..len].trim_end_matches('.').rsplit_once('.') else { return false };
    let is_domain = (2..=4).contains(&domain.len()) && domain.bytes().all(|byte| byte.is_ascii_lowercase());
    // A capitalised "Amazon.com" is a name.
    let is_bare_host = DOMAINS.contains(&domain) && !word.starts_with(is_ascii_capital);
    word.eq_ignore_ascii_case("www")
        || is_bare_host
        || is_domain && (rest[len..].starts_with('/') || rest[..len].contains('@'))
}

fn end_of_link(text: &str, from: usize) -> usize {
    let end = end_of_run(text, from, |it| !it.is_whitespace() && !matches!(it, '"' | '<' | '>'));
    from + text[from..end].trim_end_matches(['.', ',', ')', '!', '?', ';']).len()
}

/// The length of the ending of a possessive or contraction, after its apostrophe.
fn clitic_len(text: &str) -> usize {
    let is_ending = |ending: &&str| {
        text.get(..ending.len()).is_some_and(|it| it.eq_ignore_ascii_case(ending))
            && !starts_word(&text[ending.len()..])
    };
    ["s", "m", "d", "re", "ve", "ll"].into_iter().find(is_ending).map_or(0, str::len)
}

#[inline(always)]
fn end_of_run(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> usize {
    let mut end = from;
    for character in text[from..].chars() {
        if !belongs(character) {
            break;
        }
        end += character.len_utf8();
    }
    end
}

#[inline(always)]
fn starts_word(text: &str) -> bool {
    text.chars().next().is_some_and(is_letter)
}

fn is_ascii_capital(letter: char) -> bool {
    letter.is_ascii_uppercase()
}

/// Whether a character can be part of a word.
#[inline(always)]
fn is_letter(character: char) -> bool {
    if character.is_ascii() { character.is_ascii_alphanumeric() } else { is_other_letter(character) }
}

fn is_other_letter(character: char) -> bool {
    let is_mark = character == '\u{ad}' || is_combining_mark(character) && !is_invisible(character);
    (character.is_alphanumeric() || is_mark) && !is_unspaced(character)
}

/// Zero-width characters, direction marks and the variation selectors of emoji.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// Thai, Lao, Tibetan, Burmese, Khmer, kana and Han.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}')
}
