//! Events from bursts and from communities of rising words. Each is a lead: some documents, and some words
//! in them. The passages around those words join the events that the other documents are in, or, if
//! they agree on more than the words themselves, make a new one. So one happening is one event,
//! however many combinations burst with it.

use std::ops::Range;

use super::centroid::Centroid;
use super::index::most_similar;
use super::window::{Position, in_two_or_more};
use super::{Slot, Tracker, waves};
use crate::analysis::Word;
use crate::bursts::Burst;
use crate::bursts::combinations::Subset;
use crate::crew::{Pad, share};
use crate::key::Key;
use crate::keygraph::Community;
use crate::weights::vector::{Probe, Vector};
use crate::weights::{Weighed, term_of};

/// The fewest passages that make a new event.
const FEWEST_PASSAGES: usize = 3;
/// The events that a lead's documents are offered to: those that hold most of its others.
pub(super) const HOSTS: usize = 6;
/// A community of rising words looks back over this many documents of each.
const DOCUMENTS_PER_KEYWORD: usize = 400;
/// A rising word looks back over this many from before its period.
const EARLIER_DOCUMENTS: usize = 16;

/// Documents that may tell of one happening.
pub(super) struct Lead<'a> {
    pub positions: Vec<Position>,
    /// That of its burst, or zero.
    pub strength: f64,
    focus: Focus<'a>,
}

/// The words that a lead's documents have in common.
enum Focus<'a> {
    Combination(Key),
    /// In ascending order.
    Keywords(&'a [Key]),
}

type Passages = Vec<(Position, Vector)>;

impl Focus<'_> {
    fn passage(&self, document: &Weighed, scratch: &mut Probe) -> Vector {
        let analysis = &document.read.analysis;
        let mut around = |central: &dyn Fn(&Word) -> bool| {
            let centres = analysis.words.iter().enumerate().filter(|(_, word)| central(word));
            document.passage(centres.map(|(at, _)| at), scratch)
        };
        match *self {
            Self::Combination(combination) => {
                let subset = Subset::of(document, combination);
                around(&|word| subset.is_some_and(|subset| subset.has_entity(word.entity.into())))
            }
            Self::Keywords(keywords) => around(&|word| keywords.binary_search(&term_of(word, analysis)).is_ok()),
        }
    }
}

impl Tracker {
    /// Gathers the documents of a period's bursts.
    pub fn gather_bursts(&mut self, bursts: &[Burst]) {
        let leads = share(bursts, |_, &Burst { combination, strength, ref documents, .. }| {
            let positions: Vec<_> = documents.iter().filter_map(|&identity| self.window.find(identity)).collect();
            let subset = Subset::of(&self.window[*positions.first()?].document, combination)?;
            let lead = Lead { positions, strength, focus: Focus::Combination(combination) };
            Some(((subset.size(), strength.to_bits(), combination), lead))
        });
        let mut leads: Vec<_> = leads.into_iter().flatten().collect();
        // A name with its topic or a second name comes first, which keeps its happenings apart.
        leads.sort_by_key(|&(rank, _)| std::cmp::Reverse(rank));
        self.gather(leads.into_iter().map(|(_, lead)| lead).collect());
    }

    /// Gathers the documents that have two or more of a community's rising words.
    pub fn gather_communities(&mut self, communities: &[Community]) {
        self.gather(share(communities, |_, Community { keywords, .. }| {
            let postings =
                keywords.iter().map(|&keyword| self.window.with_keyword(keyword).take(DOCUMENTS_PER_KEYWORD));
            Lead { positions: in_two_or_more(postings), strength: 0.0, focus: Focus::Keywords(keywords) }
        }));
    }

    /// Gathers the long documents that have just `arrived` by each rising word of a name. This finds the
    /// names that are often missed or seldom salient, which in a brief document are in its gist anyway.
    pub fn gather_rising(&mut self, arrived: Range<Position>) {
        let loose: Vec<_> = arrived.clone().filter(|&position| self.window.event(position).is_none()).collect();
        let mut words = share(loose, |_, position| rising_names(&self.window[position].document)).concat();
        words.sort_unstable();
        words.dedup();
        self.gather(share(&words, |_, word| {
            let new = self.window.with_keyword(*word).take_while(|position| arrived.contains(position)).count();
            let mut positions: Vec<_> = self.window.with_keyword(*word).take(new + EARLIER_DOCUMENTS).collect();
            positions.reverse();
            Lead { positions, strength: 0.0, focus: Focus::Keywords(std::slice::from_ref(word)) }
        }));
    }

    /// The events that hold any of these documents, each with how many, the most first.
    pub(super) fn hosts_of(&self, positions: impl Iterator<Item = Position>) -> Vec<(Slot, usize)> {
        let mut slots: Vec<_> = positions.filter_map(|position| self.window.event(position)).collect();
        slots.sort_unstable();
        let mut hosts: Vec<_> = slots.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
        hosts.sort_by_key(|&(slot, shared)| (std::cmp::Reverse(shared), self.events[slot as usize].id));
        hosts
    }

    fn gather(&mut self, leads: Vec<Lead>) {
        for wave in waves::rising(leads.len(), self.wave()) {
            let leads = &leads[wave];
            let unplaced = self.offer_to_hosts(leads);
            let founders = share(leads.iter().zip(unplaced), |pad, (lead, rest)| self.founders(lead, rest, pad));
            for mut passages in founders {
                passages.retain(|&(position, _)| self.window.event(position).is_none());
                if passages.len() >= FEWEST_PASSAGES {
                    let slot = self.open(passages[0].0);
                    passages.into_iter().for_each(|(position, passage)| self.join(position, slot, Some(passage)));
                }
            }
            self.take_enlisted();
            self.unite(leads);
        }
    }

    /// Puts the loose documents of each lead in the events of its others. Returns the passages that fit none.
    fn offer_to_hosts(&mut self, leads: &[Lead]) -> Vec<Passages> {
        let surveys = share(leads, |_, lead| {
            let loose: Vec<_> = lead.positions.iter().copied().filter(|&at| self.window.event(at).is_none()).collect();
            (if loose.is_empty() { Vec::new() } else { self.main_hosts(lead) }, loose)
        });
        let offers = surveys.iter().enumerate().flat_map(|(lead, (_, loose))| loose.iter().map(move |&at| (lead, at)));
        let (offers, mut unplaced) = (Vec::from_iter(offers), vec![Passages::new(); leads.len()]);
        for first in (0..offers.len()).step_by(self.wave()) {
            let answers = share(first..offers.len().min(first + self.wave()), |pad, at| {
                Weighed::load_ahead(|places| Some(&*self.window[offers.get(at + places)?.1].document));
                let (lead, position) = offers[at];
                self.best_host(position, &leads[lead].focus, &surveys[lead].0, pad)
            });
            for (&(lead, position), (passage, host)) in offers[first..].iter().zip(answers) {
                // It may have joined for another lead, or with its original.
                match (self.window.event(position), host) {
                    (Some(_), _) => {}
                    (None, Some(slot)) => self.enlist(position, slot, Some(passage)),
                    (None, None) => unplaced[lead].push((position, passage)),
                }
            }
            self.take_enlisted();
        }
        unplaced
    }

    /// A document's passage around the `focus`, and which of the `hosts` it fits.
    fn best_host(
        &self,
        position: Position,
        focus: &Focus,
        hosts: &[(Slot, usize)],
        Pad { probe, scratch }: &mut Pad,
    ) -> (Vector, Option<Slot>) {
        let member = &self.window[position];
        let passage = focus.passage(&member.document, scratch);
        if !hosts.is_empty() {
            probe.hold(&passage);
        }
        let open = hosts.iter().filter(|&&(slot, _)| !self.events[slot as usize].differs_in_theme(&member.document));
        let fits = open.map(|&(slot, _)| (slot, self.fit(probe, slot, member.moment.closed.days)));
        (passage, most_similar(fits, self.tuning.gather))
    }

    /// Those of the `rest` of a lead's passages that could be an event of their own.
    fn founders(&self, lead: &Lead, mut rest: Passages, pad: &mut Pad) -> Passages {
        // What is left over from events that explain a burst is no event.
        if rest.len() < FEWEST_PASSAGES || (rest.len() as f32) < self.tuning.unexplained * lead.positions.len() as f32 {
            return Vec::new();
        }
        let first = &self.window[rest[0].0].document;
        rest.retain(|(position, _)| !self.window[*position].document.differs_in_theme(first));
        keep_central(&mut rest, self.tuning.cohesion, pad);
        rest
    }
}

/// The keywords of a long document that are part of a name.
fn rising_names(document: &Weighed) -> Vec<Key> {
    if document.keywords.is_empty() || !document.is_long() {
        return Vec::new();
    }
    let analysis = &document.read.analysis;
    let named = analysis.words.iter().filter(|word| word.entity != Word::NO_ENTITY).map(|word| term_of(word, analysis));
    named.filter(|&term| document.keywords.iter().any(|&(keyword, _)| keyword == term)).collect()
}

/// The centroid filter: keeps the vectors whose cosine to the sum of the others is at least `least`.
/// Returns the variance that they all had, from 0 (all alike) to 1.
pub(super) fn keep_central(vectors: &mut Passages, least: f32, Pad { probe, scratch }: &mut Pad) -> f32 {
    let mut centroid = Centroid::default();
    vectors.iter().for_each(|(_, vector)| centroid.add(vector, 1.0, 1.0, scratch));
    probe.hold(&centroid.sum);
    vectors.retain(|(_, vector)| {
        let products = vector.0.iter().map(|&(term, weight)| weight * (probe.weight(term) - weight).max(0.0));
        let (dot, shared) =
            products.fold((0.0, 0), |(dot, shared), product| (dot + product, shared + u32::from(product > 1e-4)));
        let others = (centroid.length.powi(2) - 2.0 * dot - 1.0).max(1.0).sqrt();
        shared >= 2 && dot / others >= least
    });
    1.0 - (centroid.length / centroid.mass).powi(2)
}
