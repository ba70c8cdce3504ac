//! What the tagger sees of a spelling.

use smallvec::SmallVec;

use super::gazetteer;
use crate::key::{Key, combine};
use crate::text::lexicon::{self, Vector};
use crate::text::{Term, Traits};

/// The families of features. Training hides whole families at random, so that the tagger leans on none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Its pattern of letters, capitals and digits.
    Shape,
    /// The word itself, with its case folded.
    Identity,
    /// Its first and last letters.
    Affix,
    /// What the lexicon says of its use.
    Usage,
    /// Its Brown clusters.
    Cluster,
    /// Its categories in the gazetteer.
    Listing,
}

/// The features of one spelling.
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// The key of each feature, with its family.
    pub keys: SmallVec<[(Family, Key); 32]>,
    /// Its word vector, if the lexicon has one.
    pub vector: Option<Vector>,
}

impl Features {
    pub(super) fn of(term: &Term, spelling: &str) -> Features {
        let mut features = Features::default();
        if !term.traits.contains(Traits::WORD) {
            features.add(Family::Shape, 0, term.folded);
            features.add(Family::Shape, 1, 0);
            return features;
        }
        lexicon::announce_vector(term.folded);
        gazetteer::announce(combine(0, term.folded));
        let shape = shape(spelling);
        features.add(Family::Shape, 2, shape);
        features.add(Family::Shape, 3, spelling.len().min(8) as Key);
        if term.traits.contains(Traits::NUMBER) {
            return features;
        }
        let case = (term.traits & (Traits::CAPITALISED | Traits::ALL_CAPITALS | Traits::LOWER_CASE)).bits().into();
        let roles = Traits::TITLE | Traits::SUFFIX | Traits::CALENDAR | Traits::CONTENT | Traits::CURRENCY;
        features.add(Family::Shape, 4, combine(case, (term.traits & roles).bits().into()));
        features.add(Family::Identity, 5, term.folded);
        features.add_affixes(spelling);
        features.add_lexicon(term.folded, case);
        let categories = gazetteer::listings(combine(0, term.folded), true).map(|listing| listing.category());
        let mut seen = 0;
        for category in categories {
            if seen & 1 << category as u32 == 0 {
                features.add(Family::Listing, if seen == 0 { 6 } else { 7 }, category as Key);
            }
            seen |= 1 << category as u32;
        }
        features
    }

    fn add_affixes(&mut self, spelling: &str) {
        let letter = |letter: char| Key::from(letter.to_ascii_lowercase());
        let (mut prefix, mut suffix) = (0, 0);
        for (len, (first, last)) in (1..=4).zip(spelling.chars().zip(spelling.chars().rev())) {
            (prefix, suffix) = (combine(prefix, letter(first)), combine(suffix, letter(last)));
            self.add(Family::Affix, 8, suffix);
            if len == 3 {
                self.add(Family::Affix, 9, prefix);
            }
        }
    }

    fn add_lexicon(&mut self, folded: Key, case: Key) {
        let Some(entry) = lexicon::entry(folded) else { return self.add(Family::Usage, 10, case) };
        self.vector = lexicon::vector(folded);
        self.add(Family::Usage, 11, entry.frequency.into());
        self.add(Family::Usage, 12, combine(case, Key::from(entry.capitalised / 24)));
        self.add(Family::Usage, 13, combine(case, Key::from(entry.all_capitals / 52)));
        self.add(Family::Usage, 14, combine(case, Key::from(entry.capitalised_in_prose.div_ceil(28))));
        let mut classes = entry.classes;
        while classes != 0 {
            self.add(Family::Listing, 15, 1 << classes.trailing_zeros());
            classes &= classes - 1;
        }
        let [lower, capitalised] = entry.clusters;
        for (template, cluster, depths) in [(16, lower, &[4, 8][..]), (17, capitalised, &[6, 10, 16])] {
            for depth in depths.iter().filter(|_| cluster != 0) {
                self.add(Family::Cluster, template, Key::from(cluster) % (1 << depth) + (1 << depth));
            }
        }
    }

    fn add(&mut self, family: Family, template: Key, value: Key) {
        self.keys.push((family, combine(template, value)));
    }
}

/// The key of a spelling's classes of characters, each run cut to two: `Xxx` for "Paris", `X.X.` for "U.S.".
fn shape(spelling: &str) -> Key {
    let mut shape = SmallVec::<[u8; 32]>::new();
    for character in spelling.chars() {
        let class = match character {
            _ if character.is_uppercase() => 'X',
            _ if character.is_alphabetic() => 'x',
            _ if character.is_numeric() => 'd',
            '’' => '\'',
            _ => character,
        };
        if !matches!(shape[..], [.., before, last] if before == class as u8 && last == before) {
            shape.push(class as u8);
        }
    }
    xxhash_rust::xxh3::xxh3_64(&shape)
}
