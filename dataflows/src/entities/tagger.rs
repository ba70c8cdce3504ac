//! Finds the names of English text with the trained model.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::candidates::{Setting, Stretches};
use super::features::Features;
use super::network::{LABELS, Network, Profile, WINDOW};
use super::{Page, Span};
use crate::analysis::Kind;
use crate::key::{KeyMap, combine};
use crate::prefetch::prefetch;
use crate::text::Terms;

/// The kinds, in the order of their labels.
pub const KINDS: [Kind; 4] = [Kind::Person, Kind::Organization, Kind::Location, Kind::Other];
/// The first label for the first token of a name. Adding the index of a kind gives its label.
pub const FIRST: usize = 0;
/// The same for an inner token.
pub const INNER: usize = 4;
/// The same for the last token.
pub const LAST: usize = 8;
/// The same for a name of one token.
pub const ONLY: usize = 12;

/// 320 bytes each.
const MOST_PROFILES: usize = 1 << 17;
/// Stretches are scored together, up to about this many tokens, so that their memory reads overlap.
const BATCH: usize = 1024;
const UNKNOWN: u32 = u32::MAX;

pub(super) struct Tagger {
    network: &'static Network,
    simd: pulp::Arch,
    /// For each term, the index of its profile.
    profile_of: Vec<u32>,
    /// The profiles of numbers and marks, which many spellings share, by their features.
    shared: KeyMap<u32>,
    profiles: Vec<Profile>,
    batch: Batch,
}

#[derive(Default)]
struct Batch {
    stretches: Vec<Range<usize>>,
    /// Those of the latest stretch.
    settings: Vec<Setting>,
    /// For each token of each stretch, where its window begins, and its setting.
    tokens: Vec<(usize, Setting)>,
    scores: Vec<[f32; LABELS]>,
    /// The tokens in the window of each stretch, and their profiles.
    window: Vec<usize>,
    profiles: Vec<u32>,
    endings: Vec<Option<(usize, Kind)>>,
}

impl Tagger {
    pub fn new(network: &'static Network) -> Self {
        let (profile_of, shared, batch) = Default::default();
        let profiles = Vec::with_capacity(MOST_PROFILES + 2 * BATCH);
        Tagger { network, simd: pulp::Arch::new(), profile_of, shared, profiles, batch }
    }

    /// Must be called whenever terms are dropped.
    pub fn forget_dropped(&mut self, terms: &Terms) {
        self.profile_of.truncate(terms.count());
    }

    /// Drops the later half of the profiles if there are too many.
    fn make_room(&mut self) {
        if self.profiles.len() >= MOST_PROFILES {
            self.profiles.truncate(MOST_PROFILES / 2);
            self.profile_of.iter_mut().filter(|it| **it as usize >= MOST_PROFILES / 2).for_each(|it| *it = UNKNOWN);
            self.shared.clear();
        }
    }

    /// Appends the names of a document, in order.
    pub fn find(&mut self, page: Page, terms: &Terms, spans: &mut Vec<Span>) {
        self.profile_of.resize(terms.count(), UNKNOWN);
        for sentence in page.sentences {
            let Some(mut stretches) = Stretches::new(page.tokens, sentence.clone(), terms) else { continue };
            while let Some(stretch) = stretches.next(&mut self.batch.settings) {
                for (offset, &setting) in self.batch.settings.iter().enumerate() {
                    self.batch.tokens.push((self.batch.window.len() + offset, setting));
                }
                for at in window(&stretch, sentence) {
                    prefetch(&self.profile_of[page.tokens[at].term as usize]);
                    self.batch.window.push(at);
                }
                self.batch.stretches.push(stretch);
                if self.batch.window.len() >= BATCH {
                    self.tag_batch(page, terms, spans);
                }
            }
        }
        self.tag_batch(page, terms, spans);
    }

    fn tag_batch(&mut self, page: Page, terms: &Terms, spans: &mut Vec<Span>) {
        self.make_room();
        self.batch.profiles.clear();
        for &at in &self.batch.window {
            self.batch.profiles.push(self.profile_of[page.tokens[at].term as usize]);
        }
        let simd = self.simd;
        simd.dispatch(Scoring { tagger: self, page, terms });
        let Batch { stretches, tokens, scores, window, endings, .. } = &mut self.batch;
        let mut rest = &scores[..];
        for stretch in stretches.drain(..) {
            let own;
            (own, rest) = rest.split_at(stretch.len());
            decode(own, stretch.start, endings, spans);
        }
        tokens.clear();
        scores.clear();
        window.clear();
    }

    #[inline(always)]
    fn add_profile(&mut self, page: Page, terms: &Terms, at: usize) -> u32 {
        let term = page.tokens[at].term;
        if self.profile_of[term as usize] == UNKNOWN {
            let (features, next) = (Features::of(&terms[term], page.spelling(at..at + 1)), self.profiles.len() as u32);
            let index = match features.keys[..] {
                [(_, first), (_, second)] => *self.shared.entry(combine(first, second)).or_insert(next),
                _ => next,
            };
            if index == next {
                self.profiles.push(self.network.profile(&features));
            }
            self.profile_of[term as usize] = index;
        }
        self.profile_of[term as usize]
    }
}

/// The arithmetic of a batch, which is compiled once for each set of SIMD instructions.
struct Scoring<'a> {
    tagger: &'a mut Tagger,
    page: Page<'a>,
    terms: &'a Terms,
}

impl pulp::WithSimd for Scoring<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Scoring { tagger, page, terms } = self;
        for index in 0..tagger.batch.profiles.len() {
            if tagger.batch.profiles[index] == UNKNOWN {
                tagger.batch.profiles[index] = tagger.add_profile(page, terms, tagger.batch.window[index]);
            }
        }
        let Batch { tokens, scores, profiles, .. } = &mut tagger.batch;
        for &(start, _) in tokens.iter() {
            for place in 0..WINDOW {
                tagger.profiles[profiles[start + place] as usize].announce(place);
            }
        }
        for &(start, setting) in tokens.iter() {
            scores.push(tagger.network.score(&tagger.profiles, &profiles[start..start + WINDOW], setting));
        }
    }
}

/// Appends the names on the best path through the scores of the tokens from `first`, by the Viterbi algorithm.
///
/// After each token, a path is either outside any name or inside one of some kind. `endings` is scratch space for
/// the start and kind of the name that the best outside path ends at each token.
fn decode(scores: &[[f32; LABELS]], first: usize, endings: &mut Vec<Option<(usize, Kind)>>, spans: &mut Vec<Span>) {
    endings.clear();
    let (mut outside, mut inside, mut starts) = (0.0, [f32::NEG_INFINITY; KINDS.len()], [0; KINDS.len()]);
    for (at, scores) in scores.iter().enumerate() {
        let (before, mut ending) = (outside, None);
        for kind in 0..KINDS.len() {
            let (only, last) = (before + scores[ONLY + kind], inside[kind] + scores[LAST + kind]);
            let (ended, start) = (only.max(last), select_unpredictable(last > only, starts[kind], at));
            ending = select_unpredictable(ended > outside, Some((start, KINDS[kind])), ending);
            outside = outside.max(ended);
            let (begun, continued) = (before + scores[FIRST + kind], inside[kind] + scores[INNER + kind]);
            (inside[kind], starts[kind]) =
                (begun.max(continued), select_unpredictable(begun > continued, at, starts[kind]));
        }
        endings.push(ending);
    }
    let (found, mut end) = (spans.len(), scores.len());
    while end > 0 {
        end = match endings[end - 1] {
            Some((start, kind)) => {
                spans.push(Span::new(first + start..first + end, kind));
                start
            }
            None => end - 1,
        };
    }
    spans[found..].reverse();
}

/// The tokens that the windows of a stretch cover. The edges of the sentence stand for all beyond them.
pub(super) fn window(stretch: &Range<usize>, sentence: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
    let (first, last) = (sentence.start - 1, sentence.end);
    (stretch.start..stretch.end + WINDOW - 1).map(move |at| at.saturating_sub(WINDOW / 2).clamp(first, last))
}
