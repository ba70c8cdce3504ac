//! Brings the sets to one convention, and varies their sentences as real text varies.

use fastrand::Rng;
use groundswell_dataflows::analysis::Kind;

use crate::corpus::{Labelled, Sentence};

const TITLES: &[&str] = &[
    "Mr",
    "Mrs",
    "Ms",
    "Miss",
    "Dr",
    "Prof",
    "Professor",
    "President",
    "Sen",
    "Senator",
    "Gov",
    "Governor",
    "Rep",
    "Sir",
    "Gen",
    "General",
    "Minister",
    "Prime",
    "Secretary",
    "Justice",
    "Judge",
    "Mayor",
    "Pope",
    "Datuk",
    "Seri",
];

/// One showing of a sentence: mostly as it is, but sometimes in Title Case, in capitals or in lower case.
pub fn vary(sentence: &Sentence, random: &mut Rng) -> Labelled {
    let mut sentence = sentence.clone();
    trim_names(&mut sentence);
    let recase: fn(&str) -> String = match random.u32(..100) {
        0..6 => title_case,
        6..11 => str::to_uppercase,
        11..19 => str::to_lowercase,
        _ => str::to_owned,
    };
    sentence.tokens.iter_mut().for_each(|token| *token = recase(token));
    // Some sets split words at hyphens, which running text does not.
    let joins_hyphens = random.bool();
    let is_hyphen = |at: usize| {
        sentence.tokens[at] == "-"
            && joins_hyphens
            && at > 0
            && sentence.tokens.get(at + 1).is_some_and(|next| {
                next.starts_with(char::is_lowercase) || sentence.names.iter().any(|(name, _)| name.contains(&at))
            })
    };
    sentence.join(|at| !(is_hyphen(at) || is_hyphen(at - 1) || ["@", "#"].contains(&&*sentence.tokens[at - 1])))
}

/// Takes articles, titles and possessive endings off names.
fn trim_names(Sentence { tokens, names }: &mut Sentence) {
    for (name, kind) in names {
        let is_lead = |token: &str| {
            ["the", "#", "."].contains(&token) || *kind == Kind::Person && TITLES.contains(&token.trim_end_matches('.'))
        };
        while name.len() > 1 && is_lead(&tokens[name.start]) {
            name.start += 1;
        }
        while name.len() > 1 && ["'s", "’s", "'", ",", "."].contains(&&*tokens[name.end - 1]) {
            name.end -= 1;
        }
    }
}

fn title_case(token: &str) -> String {
    let mut letters = token.chars();
    match letters.next() {
        Some(first) if !["a", "an", "the", "of", "in", "on", "to", "for", "and", "at", "by", "as"].contains(&token) => {
            first.to_uppercase().chain(letters).collect()
        }
        _ => token.to_owned(),
    }
}
