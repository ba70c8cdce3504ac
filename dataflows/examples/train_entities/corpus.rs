//! Labelled sentences, read from CoNLL files.

use std::ops::Range;
use std::path::Path;

use groundswell_dataflows::analysis::Kind;

use crate::Result;

/// A set that may be trained on.
pub struct Set {
    folder: &'static str,
    /// How often a sentence is seen in an epoch. Noisy and narrow sets count for less.
    pub weight: f32,
    /// Whether names of the kind "other" are labelled throughout. If not, an unlabelled word may be one.
    pub labels_other: bool,
}

const fn set(folder: &'static str, weight: f32, labels_other: bool) -> Set {
    Set { folder, weight, labels_other }
}

const SETS: &[Set] = &[
    set("btc", 1.0, false),
    set("wnut17", 1.0, false),
    set("masc", 0.7, false),
    set("men", 0.7, true),
    set("gum-by", 1.0, true),
    set("gum-sa", 0.7, true),
    set("wikigold", 1.5, true),
    set("sec-filings", 0.2, false),
    set("re3d", 0.5, false),
    set("uner-ewt", 1.5, false),
    set("uner-pud", 2.0, false),
    set("crossner", 0.4, true),
    set("redocred", 0.7, true),
];

/// Tokens, and the names among them.
#[derive(Clone, Default)]
pub struct Sentence {
    pub tokens: Vec<String>,
    pub names: Vec<(Range<usize>, Kind)>,
}

/// Text, and the bytes of its names.
pub struct Labelled {
    pub text: String,
    pub names: Vec<(Range<usize>, Kind)>,
}

impl Sentence {
    /// Joins the tokens, with a space wherever `is_spaced` says so of the token at an index.
    pub fn join(&self, is_spaced: impl Fn(usize) -> bool) -> Labelled {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for (index, token) in self.tokens.iter().enumerate() {
            if index > 0 && is_spaced(index) {
                text.push(' ');
            }
            starts.push(text.len());
            text += token;
        }
        let bytes =
            |tokens: &Range<usize>| starts[tokens.start]..starts[tokens.end - 1] + self.tokens[tokens.end - 1].len();
        Labelled { names: self.names.iter().map(|(tokens, kind)| (bytes(tokens), *kind)).collect(), text }
    }
}

pub fn training_sentences(sets: &Path) -> Result<Vec<(&'static Set, Sentence)>> {
    let mut all = Vec::new();
    for set in SETS {
        let paths = ["train", "dev", "test"].map(|split| sets.join(set.folder).join(format!("{split}.conll.zst")));
        if !paths.iter().any(|path| path.exists()) {
            return Err(format!("{} holds no set named {}", sets.display(), set.folder).into());
        }
        for path in paths.iter().filter(|path| path.exists()) {
            all.extend(read(path)?.into_iter().map(|sentence| (set, sentence)));
        }
    }
    Ok(all)
}

/// Reads lines of a token, a tab and a BIO tag, with an empty line after each sentence.
pub fn read(path: &Path) -> Result<Vec<Sentence>> {
    let text = String::from_utf8(zstd::decode_all(std::fs::File::open(path)?)?)?;
    let mut sentences = vec![Sentence::default()];
    for line in text.lines() {
        let Some((token, tag)) = line.rsplit_once('\t').filter(|(token, _)| *token != "-DOCSTART-") else {
            sentences.push(Sentence::default());
            continue;
        };
        let Some(Sentence { tokens, names }) = sentences.last_mut() else { continue };
        let at = tokens.len();
        tokens.push(token.to_owned());
        let kind = match tag.get(2..) {
            Some("PER") => Kind::Person,
            Some("ORG") => Kind::Organization,
            Some("LOC") => Kind::Location,
            Some("MISC") => Kind::Other,
            _ => continue,
        };
        match names.last_mut() {
            Some((name, open)) if tag.starts_with('I') && name.end == at && *open == kind => name.end += 1,
            _ => names.push((at..at + 1, kind)),
        }
    }
    sentences.retain(|sentence| !sentence.tokens.is_empty());
    Ok(sentences)
}
