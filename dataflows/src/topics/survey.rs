//! One model laid open for a reader: its topics, its clusters, and how the number of clusters was chosen.

use std::cmp::Reverse;

use compact_str::CompactString;
use serde::Serialize;

use super::clustering::{self, Level};
use super::corpus::Passage;
use super::learned::{LEADING_WORDS, Learned};
use super::model::sizes;
use super::settings::{Measure, TopicSettings};
use crate::analysis::{Analysed, Word};
use crate::key::Key;

/// The topics of some documents.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Survey {
    /// How many documents the model learned from.
    pub documents: usize,
    /// The largest first.
    pub clusters: Vec<Cluster>,
    /// From the most clusters to the fewest: figures 5 and 6 of Vavliakis et al.
    pub curve: Vec<Point>,
}

/// Topics that say the same thing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cluster {
    /// How many documents get it as their label.
    pub documents: usize,
    /// Whole words, the most telling first.
    pub words: Vec<CompactString>,
    /// The words of each of its topics.
    pub topics: Vec<Vec<CompactString>>,
}

/// The evaluation of one clustering.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The number of clusters.
    pub clusters: usize,
    /// The number of edges removed, or the partition distance.
    pub cut: f32,
    /// By [`Measure::Documents`]. There is none while every topic stands alone.
    pub document_similarity: Option<Within>,
    /// By [`Measure::Distributional`].
    pub distributional_similarity: Option<Within>,
    /// Shared words between topics of the same cluster.
    pub cohesion: u32,
    /// Shared words between topics of different clusters.
    pub separation: u32,
    /// Whether this is the clustering in use.
    pub chosen: bool,
}

/// The similarity of topics within clusters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Within {
    /// Over all pairs of topics that share a cluster.
    pub mean: f32,
    /// Between the clusters that this point joins, which decides whether it is reached.
    pub join: f32,
}

impl Survey {
    /// Learns one model from `documents`, or from those of them that name `entity`, if they have words in common.
    /// Words are compared by `reference`, or else by the same documents.
    pub fn new(
        documents: &[Analysed],
        entity: Option<Key>,
        reference: Option<&[&[Word]]>,
        settings: &TopicSettings,
    ) -> Option<Self> {
        let mut passages = Vec::new();
        for analysed in documents {
            let index = analysed.analysis.entities.iter().position(|named| Some(named.key) == entity);
            if index.is_some() == entity.is_some() {
                passages.push(Passage::new(analysed, index, settings.passage_words));
            }
        }
        let learned = Learned::new(&passages, None, settings)?;
        let texts: Vec<_> = passages.iter().map(|passage| passage.words).collect();
        let [mut by_documents, mut by_contexts] = [Measure::Documents, Measure::Distributional]
            .map(|measure| learned.similarity(measure, reference.unwrap_or(&texts)));
        let deciding = if settings.measure == Measure::Documents { &mut by_documents } else { &mut by_contexts };
        let chosen = clustering::choose(&learned.levels, settings.similarity_threshold(), deciding);

        let point = |(index, level): (usize, &Level)| {
            let (cohesion, separation) = level.cohesion_and_separation(&learned.links);
            let finer = &learned.levels[index.saturating_sub(1)];
            Point {
                clusters: level.clusters,
                cut: level.cut,
                document_similarity: Within::new(level, finer, &mut by_documents),
                distributional_similarity: Within::new(level, finer, &mut by_contexts),
                cohesion,
                separation,
                chosen: index == chosen,
            }
        };
        let curve = learned.levels.iter().enumerate().map(point).collect();

        let level = &learned.levels[chosen];
        let cluster = |(cluster, documents)| Cluster {
            documents,
            words: learned.words(level.members(cluster), LEADING_WORDS),
            topics: level.members(cluster).map(|topic| learned.words([topic], LEADING_WORDS)).collect(),
        };
        let sizes = sizes(&learned.labeller(level).labels(&texts), level.clusters);
        let mut clusters: Vec<Cluster> = sizes.into_iter().enumerate().map(cluster).collect();
        clusters.retain(|cluster| !cluster.words.is_empty());
        clusters.sort_by_key(|cluster| Reverse(cluster.documents));
        Some(Self { documents: passages.len(), clusters, curve })
    }
}

impl Within {
    fn new(level: &Level, finer: &Level, mut similarity: impl FnMut(usize, usize) -> f32) -> Option<Self> {
        Some(Self { mean: level.mean_similarity(&mut similarity)?, join: level.weakest_join(finer, similarity)? })
    }
}
