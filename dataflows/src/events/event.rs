//! One live event. Its record is a function of this state alone, so that it is the same whether it is
//! written after every change or only once.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::centroid::Centroid;
use super::profile::{Bin, Profile};
use super::window::{Member, Position};
use crate::key::Key;
use crate::periodic::Period;
use crate::weights::Weighed;
use crate::weights::vector::{Probe, Vector};

/// The most typical documents that an event keeps when it has twice as many.
const KEPT_EVIDENCE: usize = 24;
const SOURCES_REMEMBERED: usize = 64;

/// What the literal Algorithm 1 says of the one combination that is the event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Literal {
    /// The key of the combination.
    pub combination: Key,
    /// The share of documents that usually had it when it was first detected.
    pub usual: f64,
    /// The periods in which it was detected and, unless it is still active, pruned.
    pub spells: Vec<(Period, Option<Period>)>,
}

/// A group of documents, which is announced once it has enough sources.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Event {
    /// The id of its record.
    pub id: Key,
    /// What its documents are about.
    pub centroid: Centroid,
    /// The documents that are kept to describe it.
    #[serde(with = "crate::shared::each")]
    pub evidence: Vec<Arc<Weighed>>,
    /// By period.
    pub profile: Profile,
    /// Its documents, copies included.
    pub documents: u32,
    /// Documents that are no copies, counting each source once a stream day.
    pub observed: u32,
    /// Whether a second source has carried it, if only as a copy.
    pub echoed: bool,
    /// The strength of the strongest burst of which it is the main event, by its share of that burst.
    pub burst: f32,
    /// Its similarity to the nearest larger event, when it was last compared.
    pub restates: f32,
    /// The period that revealed it.
    pub detected: Option<Period>,
    /// Set only by the literal Algorithm 1.
    pub literal: Option<Literal>,
    /// Its documents that may still be in the window.
    pub(super) members: SmallVec<[Position; 4]>,
    pub(super) latest: Position,
    /// The latest sources, each with the stream day on which it was counted.
    sources: SmallVec<[(Key, f32); 4]>,
    /// The sum of the stream days of the documents in its centroid.
    days: f64,
    /// Its mass when it was last compared with other events.
    examined: f32,
    pub(super) touched: bool,
    #[serde(skip)]
    head: OnceLock<Vector>,
}

impl Event {
    pub(super) fn new(id: Key) -> Self {
        Self { id, ..Self::default() }
    }

    /// Counts a document that adds to the event's reach only.
    pub(super) fn count(&mut self, member: &Member, observed: bool) {
        self.add_bin(Bin::of(member, observed));
    }

    /// Takes in a document, of which `vector` is the part that concerns the event.
    pub(super) fn take(&mut self, position: Position, member: &Member, vector: &Vector, scratch: &mut Probe) {
        let (document, today) = (&member.document, member.moment.closed.days as f32);
        self.echoed |= self.sources.first().is_some_and(|&(source, _)| source != document.source);
        let counted =
            self.sources.iter().any(|&(source, day)| source == document.source && (today - day).abs() < 0.999);
        let independent = !counted && (document.original.is_none() || self.documents == 0);
        if independent {
            self.remember_source((document.source, today));
            self.move_centroid().add(vector, 1.0, 1.0, scratch);
            self.days += member.moment.closed.days;
            self.evidence.push(document.clone());
            self.thin_evidence(scratch);
        }
        self.count(member, independent);
        self.members.push(position);
        self.latest = self.latest.max(position);
    }

    /// Takes in all of another event but its id.
    pub(super) fn absorb(&mut self, other: &Self, scratch: &mut Probe) {
        self.echoed |=
            other.echoed || self.sources.first().map(|first| first.0) != other.sources.first().map(|first| first.0);
        other.sources.iter().for_each(|&source| self.remember_source(source));
        self.move_centroid().add(&other.centroid.sum, other.centroid.mass, 1.0, scratch);
        self.days += other.days;
        self.burst = self.burst.max(other.burst);
        self.evidence.extend_from_slice(&other.evidence);
        self.thin_evidence(scratch);
        other.profile.iter().for_each(|&bin| self.add_bin(bin));
        self.members.extend_from_slice(&other.members);
        self.latest = self.latest.max(other.latest);
    }

    /// Its centroid, to change.
    pub(super) fn move_centroid(&mut self) -> &mut Centroid {
        self.head.take();
        &mut self.centroid
    }

    /// The heaviest `terms` of its centroid. The tails of two centroids are their documents' asides, which differ even
    /// if the event is the same.
    pub(super) fn head(&self, terms: usize) -> &Vector {
        self.head.get_or_init(|| Vector::unit(&mut self.centroid.sum.0.clone(), terms))
    }

    /// Whether it has grown enough to be compared with others again, since this last said so.
    pub(super) fn take_growth(&mut self) -> bool {
        let grown = self.literal.is_none() && self.centroid.mass >= 3.0f32.max(1.2 * self.examined);
        if grown {
            self.examined = self.centroid.mass;
        }
        grown
    }

    /// A copy of all that its record is made from.
    pub fn outline(&self) -> Self {
        let Self { centroid, evidence, profile, literal, .. } = self;
        let (centroid, evidence, profile, literal) =
            (centroid.clone(), evidence.clone(), profile.clone(), literal.clone());
        let (members, sources, head) = Default::default();
        Self { centroid, evidence, profile, literal, members, sources, head, ..*self }
    }

    /// Its documents, of which the earliest may have left the window.
    pub fn members(&self) -> &[Position] {
        &self.members
    }

    /// The mean stream day of its documents.
    pub fn centre(&self) -> f64 {
        self.days / f64::from(self.centroid.mass)
    }

    /// Whether `document` is on another theme than the event's first and latest evidence.
    pub(super) fn differs_in_theme(&self, document: &Weighed) -> bool {
        let ends = || [self.evidence.first(), self.evidence.last()].into_iter().flatten();
        document.theme().is_some() && ends().all(|own| own.differs_in_theme(document))
    }

    /// Of two events that merge, the one with the lesser seniority keeps its id.
    pub(super) fn seniority(&self) -> impl Ord + use<> {
        (self.detected.unwrap_or(Period::MAX), std::cmp::Reverse(self.observed), self.id)
    }

    fn add_bin(&mut self, bin: Bin) {
        self.documents += bin.documents;
        self.observed += bin.observed;
        self.profile.add(bin);
    }

    fn remember_source(&mut self, source: (Key, f32)) {
        if self.sources.len() == SOURCES_REMEMBERED {
            self.sources.drain(..SOURCES_REMEMBERED / 4);
        }
        self.sources.push(source);
    }

    fn thin_evidence(&mut self, scratch: &mut Probe) {
        if self.evidence.len() >= 2 * KEPT_EVIDENCE {
            scratch.hold(&self.centroid.sum);
            self.evidence.sort_by_cached_key(|document| !scratch.overlap(&document.gist).dot.to_bits());
            self.evidence.truncate(KEPT_EVIDENCE);
        }
    }
}
