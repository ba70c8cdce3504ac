//! Finds the names of English text with the trained model.

use std::ops::Range;

use super::candidates::{Setting, Stretches};
use super::features::Features;
use super::network::{LABELS, Network, Profile, WINDOW};
use super::{Page, Span};
use crate::analysis::Kind;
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

pub(super) struct Tagger {
    network: &'static Network,
    simd: pulp::Arch,
    /// For each term, one more than the index of its profile, or 0.
    profile_of: Vec<u32>,
    profiles: Vec<Profile>,
    settings: Vec<Setting>,
    window: Vec<u32>,
    /// For each token, the start and kind of the name that the best path ends there, if any.
    endings: Vec<Option<(usize, Kind)>>,
}

impl Tagger {
    pub fn new(network: &'static Network) -> Self {
        let (profile_of, profiles, settings, window, endings) = Default::default();
        Tagger { network, simd: pulp::Arch::new(), profile_of, profiles, settings, window, endings }
    }

    /// Must be called whenever the terms are emptied.
    pub fn forget(&mut self) {
        self.profile_of.clear();
        self.profiles.clear();
    }

    /// Appends the names of a document, in order.
    pub fn find(&mut self, page: Page, terms: &Terms, spans: &mut Vec<Span>) {
        for sentence in page.sentences {
            let Some(mut stretches) = Stretches::new(page.tokens, sentence.clone(), terms) else { continue };
            while let Some(stretch) = stretches.next(&mut self.settings) {
                if self.profiles.len() >= MOST_PROFILES {
                    self.forget();
                }
                self.window.clear();
                for at in window(&stretch, sentence) {
                    let profile = self.profile(page, terms, at);
                    self.window.push(profile);
                }
                self.simd.dispatch(
                    #[inline(always)]
                    || self.decode(),
                );
                self.trace_back(stretch, spans);
            }
        }
    }

    #[inline]
    fn profile(&mut self, page: Page, terms: &Terms, at: usize) -> u32 {
        match self.profile_of.get(page.tokens[at].term as usize) {
            Some(&known) if known > 0 => known - 1,
            _ => self.add_profile(page, terms, at),
        }
    }

    #[cold]
    fn add_profile(&mut self, page: Page, terms: &Terms, at: usize) -> u32 {
        let term = page.tokens[at].term;
        let features = Features::of(&terms[term], page.spelling(at..at + 1));
        self.profiles.push(self.simd.dispatch(
            #[inline(always)]
            || self.network.profile(&features),
        ));
        self.profile_of.resize(self.profile_of.len().max(term as usize + 1), 0);
        self.profile_of[term as usize] = self.profiles.len() as u32;
        self.profiles.len() as u32 - 1
    }

    /// The Viterbi algorithm. After each token, a path is either outside any name or inside one of some kind.
    #[inline(always)]
    fn decode(&mut self) {
        self.endings.clear();
        let (mut outside, mut inside) = (0.0, [(f32::NEG_INFINITY, 0); KINDS.len()]);
        for (at, (window, &setting)) in self.window.array_windows::<WINDOW>().zip(&self.settings).enumerate() {
            let scores: [f32; LABELS] = self.network.score(window.map(|it| &self.profiles[it as usize]), setting);
            let (before, mut ending) = (outside, None);
            for (kind, (open, start)) in inside.iter_mut().enumerate() {
                for (score, start) in [(before + scores[ONLY + kind], at), (*open + scores[LAST + kind], *start)] {
                    if score > outside {
                        (outside, ending) = (score, Some((start, KINDS[kind])));
                    }
                }
                let (begun, continued) = (before + scores[FIRST + kind], *open + scores[INNER + kind]);
                (*open, *start) = if begun > continued { (begun, at) } else { (continued, *start) };
            }
            self.endings.push(ending);
        }
    }

    fn trace_back(&self, stretch: Range<usize>, spans: &mut Vec<Span>) {
        let (found, mut end) = (spans.len(), stretch.len());
        while end > 0 {
            let ending = self.endings[end - 1];
            spans.extend(ending.map(|(start, kind)| Span::new(stretch.start + start..stretch.start + end, kind)));
            end = ending.map_or(end - 1, |(start, _)| start);
        }
        spans[found..].reverse();
    }
}

/// The tokens that the windows of a stretch cover. The edges of the sentence stand for all beyond them.
pub(super) fn window(stretch: &Range<usize>, sentence: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
    let (first, last) = (sentence.start - 1, sentence.end);
    (stretch.start..stretch.end + WINDOW - 1).map(move |at| at.saturating_sub(WINDOW / 2).clamp(first, last))
}
