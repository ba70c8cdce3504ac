//! The spelling under which words are compared.

use unicode_normalization::UnicodeNormalization;

/// A word in lower case, without accents or the dots of an abbreviation, and with plain apostrophes.
pub fn fold(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    fold_into(word, &mut folded);
    folded
}

/// [`fold`], into a buffer whose contents it replaces.
pub(crate) fn fold_into(word: &str, folded: &mut String) {
    folded.clear();
    let is_number = word.starts_with(|first: char| first.is_ascii_digit());
    let separator = if is_number { ',' } else { '.' };
    let kept = word.chars().filter(|&letter| letter != separator || word.len() == 1);
    if word.is_ascii() {
        folded.extend(kept.map(|letter| letter.to_ascii_lowercase()));
        return;
    }
    for letter in kept.nfkd().flat_map(char::to_lowercase) {
        match letter {
            // Latin, Greek and Cyrillic accents, Arabic vowel signs, and the soft hyphen.
            '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{652}' | '\u{ad}' => {}
            '’' | '‘' | char::REPLACEMENT_CHARACTER => folded.push('\''),
            '“' | '”' | '„' | '«' | '»' => folded.push('"'),
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(letter),
        }
    }
}

/// The usual English spelling of a folded Russian word.
pub(super) fn transliterate(word: &str) -> String {
    const LATIN: [&str; 32] = [
        "a", "b", "v", "g", "d", "e", "zh", "z", "i", "y", "k", "l", "m", "n", "o", "p", "r", "s", "t", "u", "f", "kh",
        "ts", "ch", "sh", "shch", "", "y", "", "e", "yu", "ya",
    ];
    word.chars().map(|letter| LATIN.get((letter as usize).wrapping_sub('а' as usize)).copied().unwrap_or("?")).collect()
}
