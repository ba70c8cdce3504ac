//! Events from bursts and from communities of rising words. Each names some documents and some words
//! in them. The passages around those words join the events that the other documents are in, or, if
//! they agree on more than the words themselves, make a new one. So one happening is one event,
//! however many combinations burst with it.

use std::ops::Range;

use super::centroid::Centroid;
use super::index::most_similar;
use super::window::Position;
use super::{Slot, Tracker};
use crate::analysis::Word;
use crate::bursts::Burst;
use crate::bursts::combinations::Subset;
use crate::key::Key;
use crate::keygraph::Community;
use crate::weights::vector::Vector;
use crate::weights::{Weighed, term_of};

/// The fewest passages that make a new event.
const FEWEST_PASSAGES: usize = 3;
/// The events that a burst's documents are offered to: those that hold most of its others.
const HOSTS: usize = 6;
/// A community of rising words looks back over this many documents of each.
const DOCUMENTS_PER_KEYWORD: usize = 400;
/// A rising word looks back over this many from before its period.
const EARLIER_DOCUMENTS: usize = 16;

impl Tracker {
    /// Gathers the documents of a period's bursts.
    pub fn gather_bursts(&mut self, bursts: &[Burst]) {
        let mut found: Vec<_> = bursts
            .iter()
            .filter_map(|burst| {
                let positions: Vec<_> =
                    burst.documents.iter().filter_map(|&identity| self.window.find(identity)).collect();
                let subset = Subset::of(&self.window[*positions.first()?].document, burst.combination)?;
                Some((subset.size(), burst, positions))
            })
            .collect();
        // A name with its topic or a second name comes first, which keeps its happenings apart.
        found.sort_by(|a, b| {
            (b.0, b.1.strength.to_bits(), b.1.combination).cmp(&(a.0, a.1.strength.to_bits(), a.1.combination))
        });
        for (_, burst, positions) in found {
            self.gather(&positions, |document| {
                let subset = Subset::of(document, burst.combination);
                let words = document.read.analysis.words.iter().enumerate();
                let named =
                    words.filter(|(_, word)| subset.is_some_and(|subset| subset.has_entity(word.entity.into())));
                named.map(|(at, _)| at).collect()
            });
            self.unite(&positions, burst.strength);
        }
    }

    /// Merges the events of one burst or community that are alike, and credits the main one with its `strength`.
    fn unite(&mut self, positions: &[Position], strength: f64) {
        let mut hosts = self.hosts_of(positions.iter().copied()).into_iter().take(HOSTS);
        let Some((mut main, mut shared)) = hosts.next() else { return };
        self.hold_head(main);
        for (other, also) in hosts {
            let alike = self.likeness(main, other) >= self.tuning.burst_merge;
            if alike && !self.events[main as usize].differs_in_theme(&self.events[other as usize].evidence[0]) {
                (main, shared) = (self.merge(main, other), shared + also);
                self.hold_head(main);
            }
        }
        let credit = (strength * shared as f64 / positions.len() as f64) as f32;
        if credit > self.events[main as usize].burst {
            self.events[main as usize].burst = credit;
            self.touch(main);
        }
    }

    /// Gathers the documents that have two or more of a community's rising words.
    pub fn gather_community(&mut self, community: &Community) {
        let postings =
            community.keywords.iter().map(|&keyword| self.window.with_keyword(keyword).take(DOCUMENTS_PER_KEYWORD));
        let mut positions: Vec<_> = postings.flatten().collect();
        positions.sort_unstable();
        let positions: Vec<_> =
            positions.chunk_by(|a, b| a == b).filter(|uses| uses.len() >= 2).map(|uses| uses[0]).collect();
        self.gather_around(&community.keywords, &positions);
    }

    /// Gathers the long documents that have just `arrived` by each rising word of a name. This finds the
    /// names that are often missed or seldom salient, which in a brief document are in its gist anyway.
    pub fn gather_rising(&mut self, arrived: Range<Position>) {
        let loose = arrived.clone().filter(|&position| self.window.event(position).is_none());
        let loose = loose.map(|position| &self.window[position].document);
        let mut words = Vec::new();
        for document in loose.filter(|document| !document.keywords.is_empty() && document.is_long()) {
            let analysis = &document.read.analysis;
            let named =
                analysis.words.iter().filter(|word| word.entity != Word::NO_ENTITY).map(|word| term_of(word, analysis));
            words.extend(named.filter(|&term| document.keywords.iter().any(|&(keyword, _)| keyword == term)));
        }
        words.sort_unstable();
        words.dedup();
        for word in words {
            let new = self.window.with_keyword(word).take_while(|position| arrived.contains(position)).count();
            let mut positions: Vec<_> = self.window.with_keyword(word).take(new + EARLIER_DOCUMENTS).collect();
            positions.reverse();
            self.gather_around(&[word], &positions);
        }
    }

    fn gather_around(&mut self, keywords: &[Key], positions: &[Position]) {
        self.gather(positions, |document| {
            let analysis = &document.read.analysis;
            let words = analysis.words.iter().enumerate();
            words
                .filter(|(_, word)| keywords.binary_search(&term_of(word, analysis)).is_ok())
                .map(|(at, _)| at)
                .collect()
        });
        self.unite(positions, 0.0);
    }

    /// The events that hold any of these documents, each with how many, the most first.
    pub(super) fn hosts_of(&self, positions: impl Iterator<Item = Position>) -> Vec<(Slot, usize)> {
        let mut slots: Vec<_> = positions.filter_map(|position| self.window.event(position)).collect();
        slots.sort_unstable();
        let mut hosts: Vec<_> = slots.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
        hosts.sort_by_key(|&(slot, shared)| (std::cmp::Reverse(shared), self.events[slot as usize].id));
        hosts
    }

    fn gather(&mut self, positions: &[Position], centres: impl Fn(&Weighed) -> Vec<usize>) {
        let hosts = self.hosts_of(positions.iter().copied());
        let mut rest = Vec::new();
        let loose: Vec<_> = positions.iter().copied().filter(|&at| self.window.event(at).is_none()).collect();
        for (at, &position) in loose.iter().enumerate() {
            Weighed::load_ahead(loose[at + 1..].iter().map(|&next| &*self.window[next].document));
            // A copy joins with its original.
            if self.window.event(position).is_some() {
                continue;
            }
            let member = &self.window[position];
            let passage = member.document.passage(centres(&member.document).into_iter(), &mut self.scratch);
            if !hosts.is_empty() {
                self.probe.hold(&passage);
            }
            let open = hosts
                .iter()
                .take(HOSTS)
                .filter(|&&(slot, _)| !self.events[slot as usize].differs_in_theme(&member.document));
            let fits = open.map(|&(slot, _)| (slot, self.fit(slot, 1.0, member.moment.closed.days)));
            match most_similar(fits, self.tuning.gather) {
                Some(slot) => self.join(position, slot, Some(&passage)),
                None => rest.push((position, passage)),
            }
        }
        // What is left over from events that explain a burst is no event of its own.
        if rest.len() >= FEWEST_PASSAGES && rest.len() as f32 >= self.tuning.unexplained * positions.len() as f32 {
            let first = &self.window[rest[0].0].document;
            rest.retain(|(position, _)| !self.window[*position].document.differs_in_theme(first));
            self.keep_central(&mut rest, self.tuning.cohesion);
            if rest.len() >= FEWEST_PASSAGES {
                let slot = self.open(rest[0].0);
                rest.iter().for_each(|(position, passage)| self.join(*position, slot, Some(passage)));
            }
        }
    }

    /// The centroid filter: keeps the vectors whose cosine to the sum of the others is at least `least`.
    /// Returns the variance that they all had, from 0 (all alike) to 1.
    pub(super) fn keep_central(&mut self, vectors: &mut Vec<(Position, Vector)>, least: f32) -> f32 {
        let mut centroid = Centroid::default();
        vectors.iter().for_each(|(_, vector)| centroid.add(vector, 1.0, 1.0, &mut self.scratch));
        self.probe.hold(&centroid.sum);
        vectors.retain(|(_, vector)| {
            let products = vector.0.iter().map(|&(term, weight)| weight * (self.probe.weight(term) - weight).max(0.0));
            let (dot, shared) =
                products.fold((0.0, 0), |(dot, shared), product| (dot + product, shared + u32::from(product > 1e-4)));
            let others = (centroid.length.powi(2) - 2.0 * dot - 1.0).max(1.0).sqrt();
            shared >= 2 && dot / others >= least
        });
        1.0 - (centroid.length / centroid.mass).powi(2)
    }
}
