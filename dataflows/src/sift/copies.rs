//! Recognises retweets and wire copies by a one-permutation sketch of their word pairs (Li et al. 2012).
//!
//! A document is filed under three bands, each made of two of its three smallest pair hashes, so
//! that a copy which lacks one of them still meets its original.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::analysis::Analysed;
use crate::clock::DAY;
use crate::document::Time;
use crate::key::{Key, KeyMap, KeySet, combine};

const BINS: usize = 32;
/// The share of the larger sketch that a copy has in common with its original.
const SHARED_PERCENT: usize = 75;
/// A shard forgets its older generation when the newer has this many entries, or this age.
const GENERATION_ENTRIES: usize = 3500;
const GENERATION_SECONDS: Time = 3 * DAY;

/// A few bits of the smallest pair hash in each bin, or zero.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Sketch([u8; BINS]);

impl Sketch {
    fn resembles(&self, other: &Self) -> bool {
        let size = |sketch: &Self| sketch.0.iter().filter(|&&bits| bits != 0).count();
        let shared = self.0.iter().zip(other.0).filter(|&(&mine, theirs)| mine != 0 && mine == theirs).count();
        shared * 100 >= size(self).max(size(other)) * SHARED_PERCENT
    }
}

/// A document as filed under one band.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The key that it is filed under.
    pub band: Key,
    /// The document's time.
    pub time: Time,
    /// The document's identity.
    pub identity: Key,
    sketch: Sketch,
    /// Identical rows are looked for under one band only.
    first_band: bool,
}

/// The fingerprints of a document.
pub fn fingerprints(read: &Analysed) -> SmallVec<[Fingerprint; 3]> {
    let mut bins = [Key::MAX; BINS];
    for pair in read.analysis.words.windows(2) {
        let hash = combine(pair[0].stem, pair[1].stem);
        bins[hash as usize % BINS] = bins[hash as usize % BINS].min(hash);
    }
    let sketch = Sketch(bins.map(|hash| if hash == Key::MAX { 0 } else { ((hash >> 8) as u8).max(1) }));
    let [a, b, c, fourth] = bins.into_iter().fold([Key::MAX; 4], |[a, b, c, d], hash| {
        [a.min(hash), b.min(a.max(hash)), c.min(b.max(hash)), d.min(c.max(hash))]
    });
    // With fewer than four pairs, only an exact copy is close enough.
    let bands: &[Key] = match fourth {
        Key::MAX => &[combine(combine(a, b), c)],
        _ => &[combine(a, b), combine(a, c), combine(b, c)],
    };
    let (time, identity) = (read.document.time, read.identity);
    bands.iter().map(|&band| Fingerprint { band, time, identity, sketch, first_band: band == bands[0] }).collect()
}

/// What a document repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    /// An identical row.
    Repeated,
    /// The text of the document with this identity.
    CopyOf(Key),
}

#[derive(Default, Serialize, Deserialize)]
struct Generation {
    began: Time,
    originals: KeyMap<(Key, Sketch)>,
    rows: KeySet,
}

/// The recent documents of one shard of bands.
#[derive(Default, Serialize, Deserialize)]
pub struct Copies {
    newer: Generation,
    older: Generation,
}

impl Copies {
    /// Judges and remembers a document. Fingerprints must come in order of time and identity.
    pub fn judge(&mut self, print: &Fingerprint) -> Option<Verdict> {
        if print.first_band && (self.older.rows.contains(&print.identity) || !self.newer.rows.insert(print.identity)) {
            return Some(Verdict::Repeated);
        }
        let earlier = self.newer.originals.get(&print.band).or_else(|| self.older.originals.get(&print.band));
        let earlier = earlier.copied().filter(|(_, sketch)| sketch.resembles(&print.sketch));
        if earlier.is_some_and(|(identity, _)| identity == print.identity) {
            return None;
        }
        let full = self.newer.originals.len().max(self.newer.rows.len()) >= GENERATION_ENTRIES;
        if full || (print.time - self.newer.began).abs() >= GENERATION_SECONDS {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.began = print.time;
            self.newer.originals.clear();
            self.newer.rows.clear();
        }
        // An original that is still being copied stays known.
        self.newer.originals.insert(print.band, earlier.unwrap_or((print.identity, print.sketch)));
        earlier.map(|(identity, _)| Verdict::CopyOf(identity))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;
    use crate::entities::ReadingSettings;
    use crate::sift::spam::Screen;

    fn verdict_on_second(first: (&str, &str), second: (&str, &str)) -> Option<Verdict> {
        let (mut screen, mut copies) = (Screen::new(&ReadingSettings::default(), &[]), Copies::default());
        let mut judge = |(id, text): (&str, &str)| {
            let read = screen.read(Document { id: id.into(), text: text.into(), ..Document::default() }).unwrap();
            fingerprints(&read).iter().filter_map(|print| copies.judge(print)).min()
        };
        assert_eq!(judge(first), None);
        judge(second)
    }

    const REPORT: &str =
        "Ferry capsizes near harbour entrance, dozens missing, coast guard sends divers and helicopters";

    #[test]
    fn identical_rows_and_copies_are_told_apart() {
        assert_eq!(verdict_on_second(("1", REPORT), ("1", REPORT)), Some(Verdict::Repeated));
        assert!(matches!(verdict_on_second(("1", REPORT), ("2", REPORT)), Some(Verdict::CopyOf(_))));
    }

    #[test]
    fn a_cut_retweet_is_a_copy_and_another_report_is_not() {
        let retweet = format!("RT @desk: {} http://a.example/1", REPORT.trim_end_matches(" and helicopters"));
        assert!(matches!(verdict_on_second(("1", REPORT), ("2", &retweet)), Some(Verdict::CopyOf(_))));
        assert_eq!(verdict_on_second(("1", REPORT), ("2", "Dozens missing as ferry capsizes in storm")), None);
    }
}
