//! From a document's words to its gist, and to the vector of any passage in it.

use std::ops::Range;

use smallvec::SmallVec;

use super::rates::TermRate;
use super::vector::{Probe, Term, Vector, short};
use super::vocabulary::TermCount;
use super::{Weighed, WordWeight, term_of};
use crate::analysis::{Analysis, Marks, SALIENT_ENTITIES};
use crate::key::Key;
use crate::tuning::Tuning;

/// The most terms in the vector of a passage.
const PASSAGE_TERMS: usize = 32;
/// A passage reaches this many content words to either side of its centre.
const PASSAGE_REACH: usize = 12;

/// Computes gists, keeping its scratch space between documents.
#[derive(Default)]
pub struct Scales {
    /// By term number: how much a document uses the term. All zero between documents.
    uses: Vec<f32>,
    used: Vec<u32>,
    terms: Vec<(Term, f32)>,
}

/// The terms of a period, and one document's words as numbers into them.
#[derive(Clone, Copy)]
pub struct Numbered<'a> {
    /// Each term's documents in the period.
    pub counts: &'a [TermCount],
    /// Each term's rates, in the same order.
    pub rates: &'a [TermRate],
    /// The document's words, as indices into both.
    pub numbers: &'a [u32],
}

impl Numbered<'_> {
    /// The standing of each word in turn.
    pub fn word_rates(&self) -> impl Iterator<Item = &TermRate> {
        self.numbers.iter().map(|&number| &self.rates[number as usize])
    }
}

impl Scales {
    /// The weight of each word, and the gist.
    pub fn weigh(&mut self, analysis: &Analysis, words: Numbered, tuning: &Tuning) -> (Vec<WordWeight>, Vector) {
        if self.uses.len() < words.counts.len() {
            self.uses.resize(words.counts.len(), 0.0);
        }
        let focus = focus(analysis, words, tuning);
        let mut weights = Vec::with_capacity(analysis.words.len());
        for (at, (word, &number)) in analysis.words.iter().zip(words.numbers).enumerate() {
            let rate = &words.rates[number as usize];
            // Dates rise and fall with the calendar, and say nothing of what happened.
            let worth = if word.marks.contains(Marks::CALENDAR) { tuning.calendar_worth } else { 1.0 };
            let worth = if word.marks.contains(Marks::NUMBER) { tuning.number_worth } else { worth };
            weights.push(WordWeight { weight: rate.weight * worth, usual: rate.usual, rise: rate.rise });
            let near = focus.contains(&at) || word.marks.contains(Marks::TITLE);
            let uses = &mut self.uses[number as usize];
            if *uses == 0.0 {
                self.used.push(number);
            }
            *uses += worth * worth * if near { 1.0 } else { tuning.distant_use };
        }
        self.terms.clear();
        self.terms.extend(self.used.drain(..).map(|number| {
            let uses = std::mem::take(&mut self.uses[number as usize]).min(tuning.most_uses);
            (short(words.counts[number as usize].term), words.rates[number as usize].weight * uses.sqrt())
        }));
        (weights, Vector::unit(&mut self.terms, tuning.gist_terms as usize))
    }
}

/// The keys of a document's salient entities, each with the usual rate of its rarest word.
pub fn names(analysis: &Analysis, weights: &[WordWeight]) -> SmallVec<[(Key, f32); SALIENT_ENTITIES]> {
    // The last place takes all other words, which saves a branch for each.
    let mut usual = [1.0f32; SALIENT_ENTITIES + 1];
    for (word, weight) in analysis.words.iter().zip(weights) {
        let least = &mut usual[usize::from(word.entity).min(SALIENT_ENTITIES)];
        *least = if weight.usual < *least { weight.usual } else { *least };
    }
    analysis.salient().iter().map(|entity| entity.key).zip(usual).collect()
}

/// Where the news in a document is: around its hottest name, else at its beginning.
fn focus(analysis: &Analysis, words: Numbered, tuning: &Tuning) -> Range<usize> {
    let mut hottest = (tuning.focus_heat, 0);
    let titled = analysis.words.first().is_some_and(|word| word.marks.contains(Marks::TITLE));
    if analysis.words.len() > 2 * PASSAGE_REACH && !titled {
        for (at, rate) in words.word_rates().enumerate() {
            let heat = rate.heat * (1.0 + rate.as_name) / 2.0;
            if heat > hottest.0 && !analysis.words[at].marks.intersects(Marks::CALENDAR | Marks::NUMBER) {
                hottest = (heat, at);
            }
        }
    }
    passage_around(hottest.1, analysis.words.len())
}

fn passage_around(centre: usize, words: usize) -> Range<usize> {
    let end = (centre.max(PASSAGE_REACH) + PASSAGE_REACH + 1).min(words);
    end.saturating_sub(2 * PASSAGE_REACH + 1)..end
}

impl Weighed {
    /// Whether it is more than one passage.
    pub fn is_long(&self) -> bool {
        self.weights.len() > 2 * PASSAGE_REACH
    }

    /// The vector of the passages around the first few of the words at `centres`. In a long post,
    /// the event is one passage, which the rest would drown.
    pub fn passage(&self, centres: impl Iterator<Item = usize>, scratch: &mut Probe) -> Vector {
        let analysis = &self.read.analysis;
        scratch.clear();
        let mut covered = 0;
        for centre in centres.take(4) {
            let passage = passage_around(centre, analysis.words.len());
            for at in passage.start.max(covered)..passage.end {
                *scratch.entry(short(term_of(&analysis.words[at], analysis))) += self.weights[at].weight.powi(2);
            }
            covered = passage.end;
        }
        let mut terms: Vec<_> = scratch.terms().map(|(term, squares)| (term, squares.sqrt())).collect();
        Vector::unit(&mut terms, PASSAGE_TERMS)
    }
}
