//! Which language a document is in, mostly from the stop words that tokenising has looked up anyway.

use super::language::Language;
use super::term::Traits;
use super::terms::Terms;
use super::tokens::Token;

const ENGLISH: Traits = Traits::ENGLISH.union(Traits::EVERYDAY);

/// Trigram statistics are slow, so they see no more than this many bytes.
const LONGEST_SAMPLE: usize = 300;

/// The language of a tokenised text, or none if it is one without a stemmer.
pub(crate) fn recognise(tokens: &[Token], terms: &Terms, text: &str) -> Option<Language> {
    let (mut english, mut foreign) = (0, 0);
    for token in tokens {
        english += u32::from(token.is(ENGLISH));
        foreign += u32::from(token.is(Traits::FOREIGN));
    }
    if english > 4 * foreign {
        return Some(Language::English);
    }
    let votes = votes(tokens, terms);
    let most = votes.into_iter().max().unwrap_or(0);
    let leaders = || Language::ALL.iter().copied().filter(|&language| votes[language as usize] == most);
    let is_unknown =
        |token: &&Token| token.is(Traits::LOWER_CASE) && !token.is(Traits::KNOWN) && token.position.is_empty();
    if english > 0 && votes[Language::English as usize] == most
        || leaders().count() < 2
        || tokens.iter().filter(is_unknown).count() < 2
    {
        return leaders().next();
    }
    let detector = whatlang::Detector::with_allowlist(leaders().map(Language::in_whatlang).collect());
    let found = detector.detect_lang(&text[..text.floor_char_boundary(LONGEST_SAMPLE)]);
    leaders().find(|language| Some(language.in_whatlang()) == found).or(leaders().next())
}

/// The evidence for each language, and lastly for all those without a stemmer.
fn votes(tokens: &[Token], terms: &Terms) -> [u32; Language::ALL.len() + 1] {
    let mut votes = [0; Language::ALL.len() + 1];
    for token in tokens.iter().filter(|token| token.is(ENGLISH | Traits::FOREIGN)) {
        let term = &terms[token.term];
        // Capitalised ones are mostly parts of names: Los Angeles, De Beers.
        let weight = if token.traits.contains(Traits::CAPITALISED | Traits::FOREIGN) { 1 } else { 3 };
        let mut languages = term.stop_in;
        while languages != 0 {
            votes[languages.trailing_zeros() as usize] += weight;
            languages &= languages - 1;
        }
        if !token.is(Traits::ENGLISH) && (token.is(Traits::EVERYDAY) || term.script != Language::English) {
            votes[term.script as usize] += 2;
        }
    }
    // One such capital decides nothing.
    if votes.iter().all(|&count| count <= 1) {
        return [0; Language::ALL.len() + 1];
    }
    // Several languages share the last count, so it needs a clear lead.
    votes[Language::ALL.len()] = votes[Language::ALL.len()] * 2 / 3;
    votes
}
