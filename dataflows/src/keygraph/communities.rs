//! Communities of keywords, found by cutting the edges of highest betweenness.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::settings::GraphSettings;
use crate::key::{Key, combine};
use crate::topics::betweenness::{self, Edge, components};

/// Fewer edges are cut before another thread would wake.
const LEAST_PARALLEL_EDGES: usize = 400;
/// After this many scorings a component loses its full [`GraphSettings::cut_share`] at each, which bounds the work.
const PATIENT_ROUNDS: u32 = 256;
/// For every this many edges that a component has, it may lose the share once more, and lower scores go too,
const PATIENT_EDGES: usize = 2048;
/// up to this many times.
const MOST_HASTE: usize = 3;

/// An edge of the keyword graph: two keywords, the lesser first.
pub type Link = ([Key; 2], Strength);

/// How strongly two keywords go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Strength {
    /// Documents with both.
    pub together: u32,
    /// Documents with the rarer one.
    pub rarer: u32,
}

impl Strength {
    /// The greater of the two conditional probabilities.
    pub fn probability(self) -> f32 {
        self.together as f32 / self.rarer as f32
    }
}

/// Keywords that suggest one event.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Community {
    /// In ascending order.
    pub keywords: Vec<Key>,
}

/// The communities of a graph, in ascending order. Those of a component depend on that component alone.
pub fn communities(mut links: Vec<Link>, settings: &GraphSettings) -> Vec<Community> {
    links.sort_unstable();
    let mut keywords: Vec<Key> = links.iter().flat_map(|(pair, _)| *pair).collect();
    keywords.sort_unstable();
    keywords.dedup();
    let number = |keyword: Key| keywords.partition_point(|&other| other < keyword) as u32;
    let edges = links.iter().map(|(pair, _)| pair.map(number)).collect();
    let probabilities = links.iter().map(|(_, strength)| strength.probability()).collect();
    let mut pieces = Piece { keywords, edges, probabilities, ..Piece::default() }.split();

    let mut found = Vec::new();
    while !pieces.is_empty() {
        let cut = |piece: Piece| piece.cut(settings);
        let large = pieces.iter().filter(|piece| piece.edges.len() >= LEAST_PARALLEL_EDGES / 8);
        let outcomes: Vec<_> = if large.map(|piece| piece.edges.len()).skip(1).sum::<usize>() < LEAST_PARALLEL_EDGES {
            pieces.drain(..).map(cut).collect()
        } else {
            pieces.par_drain(..).map(cut).collect()
        };
        for outcome in outcomes {
            match outcome {
                Outcome::Whole(community) => found.push(community),
                Outcome::Split(parts) => pieces.extend(parts),
            }
        }
    }
    found.retain(|community| community.keywords.len() >= settings.least_keywords);
    found.sort_unstable();
    found.dedup();
    found
}

/// A part of the graph, with its keywords numbered in ascending order.
#[derive(Default)]
struct Piece {
    keywords: Vec<Key>,
    edges: Vec<Edge>,
    probabilities: Vec<f32>,
    /// Copies of keywords, each hanging from a node. No path runs through them, so they are not scored.
    duplicates: Vec<(u32, Key)>,
    rounds: u32,
}

enum Outcome {
    Whole(Community),
    Split(Vec<Piece>),
}

impl Piece {
    /// Removes edges from a connected piece until it falls apart or no score is high.
    fn cut(mut self, settings: &GraphSettings) -> Outcome {
        let nodes = self.keywords.len();
        let pairs = (nodes * (nodes - 1) / 2) as f64;
        let limit = settings.cut_factor * libm::log2(pairs) + 1.0;
        loop {
            let scores = if nodes <= settings.exact_keywords {
                betweenness::exact(nodes, &self.edges)
            } else {
                let mut random = fastrand::Rng::with_seed(combine(self.keywords[0], self.rounds.into()));
                betweenness::sampled(nodes, &self.edges, settings.sampled_keywords.max(1), &mut random)
            };
            if scores.iter().all(|&score| score <= limit) {
                break;
            }
            let haste = (self.edges.len() / PATIENT_EDGES).min(MOST_HASTE);
            let most = ((self.edges.len() as f64 * settings.cut_share) as usize * (1 + haste)).max(1);
            let mut doomed = betweenness::highest(&scores, most, |edge| self.probabilities[edge]);
            self.rounds += 1;
            if self.rounds <= PATIENT_ROUNDS {
                let floor = limit.max(scores[doomed[0]] / if haste > 0 { 4.0 } else { 2.0 });
                doomed.truncate(1 + doomed[1..].iter().take_while(|&&edge| scores[edge] > floor).count());
            }
            self.remove(doomed, settings);
            if components(nodes, self.edges.iter().copied()).0 > 1 {
                return Outcome::Split(self.split());
            }
        }
        self.keywords.extend(self.duplicates.iter().map(|&(_, keyword)| keyword));
        self.keywords.sort_unstable();
        self.keywords.dedup();
        Outcome::Whole(Community { keywords: self.keywords })
    }

    /// Removes edges, and leaves each end of a strong one a copy of the other.
    fn remove(&mut self, mut edges: Vec<usize>, settings: &GraphSettings) {
        edges.sort_unstable();
        for &edge in &edges {
            if self.probabilities[edge] >= settings.duplicate_probability {
                let [a, b] = self.edges[edge];
                self.duplicates.extend([(a, self.keywords[b as usize]), (b, self.keywords[a as usize])]);
            }
        }
        remove_at(&mut self.edges, &edges);
        remove_at(&mut self.probabilities, &edges);
    }

    /// The connected pieces that have an edge.
    fn split(self) -> Vec<Self> {
        let (count, piece_of) = components(self.keywords.len(), self.edges.iter().copied());
        let mut pieces: Vec<Self> = (0..count).map(|_| Self { rounds: self.rounds, ..Self::default() }).collect();
        let mut numbers = Vec::with_capacity(self.keywords.len());
        for (&keyword, &piece) in self.keywords.iter().zip(&piece_of) {
            numbers.push(pieces[piece as usize].keywords.len() as u32);
            pieces[piece as usize].keywords.push(keyword);
        }
        for (edge, probability) in self.edges.into_iter().zip(self.probabilities) {
            let piece = &mut pieces[piece_of[edge[0] as usize] as usize];
            piece.edges.push(edge.map(|node| numbers[node as usize]));
            piece.probabilities.push(probability);
        }
        for (node, keyword) in self.duplicates {
            pieces[piece_of[node as usize] as usize].duplicates.push((numbers[node as usize], keyword));
        }
        pieces.retain(|piece| !piece.edges.is_empty());
        pieces
    }
}

/// Removes the items at ascending indices, and keeps the order of the rest.
fn remove_at<T>(items: &mut Vec<T>, indices: &[usize]) {
    let (mut doomed, mut places) = (indices.iter().copied().peekable(), 0..);
    items.retain(|_| places.next().and_then(|place| doomed.next_if_eq(&place)).is_none());
}
