//! What can be chosen about topics.

use serde::{Deserialize, Serialize};

use super::schedule::FEWEST_DOCUMENTS;
use crate::key::Key;

/// The most topics that one model holds, learned or expert.
pub const MAX_TOPICS: usize = 128;

/// How topics are learned, merged and assigned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TopicSettings {
    /// The topics of a model before clustering, at most [`MAX_TOPICS`].
    pub topics: usize,
    /// A model has fewer topics if it lacks this many documents for each.
    pub documents_per_topic: usize,
    /// The Dirichlet prior on a document's topics.
    pub alpha: f32,
    /// The Dirichlet prior on a topic's words.
    pub beta: f32,
    /// Gibbs iterations of a model that starts from nothing.
    pub iterations: u32,
    /// Gibbs iterations of a model that starts from its predecessor.
    pub warm_iterations: u32,
    /// An interval runs on into the next until it has this many documents. In a stream that begins without models
    /// it needs only twice as many as the interval before.
    pub rebuild_documents: u64,
    /// The most documents of an interval that a rebuild sees.
    pub sample_size: usize,
    /// A rebuild trains on this many words for each document of its interval.
    pub training_words_per_document: usize,
    /// Words that any rebuild may train on, however short its interval.
    pub least_training_words: usize,
    /// The most words that a rebuild trains on.
    pub training_words: usize,
    /// How many content words stand for a document: those around the model's entity, or else the first.
    pub passage_words: usize,
    /// How many stand for it in a rebuild.
    pub training_passage_words: usize,
    /// The fewest documents that a model is learned from.
    pub least_documents: usize,
    /// The least share of documents that name a top entity.
    pub least_entity_share: f32,
    /// The most entities with a model of their own.
    pub entity_models: usize,
    /// How topics are clustered.
    pub clustering: Clustering,
    /// How the similarity of topics is measured.
    pub measure: Measure,
    /// Clusters merge while they are this similar. By default, [`Measure::least_similarity`].
    pub least_similarity: Option<f32>,
    /// Word lists that replace the learned topics, at most [`MAX_TOPICS`].
    pub expert: Vec<ExpertTopic>,
}

/// A topic given as a list of words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpertTopic {
    /// What the user calls it.
    pub name: String,
    /// The words as given.
    pub words: Vec<String>,
    /// The keys of their stems.
    pub stems: Vec<Key>,
}

/// How overlapping topics are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Clustering {
    /// Cut the graph of shared words at its edges of highest betweenness.
    Graph,
    /// Join the nearest topics first.
    SingleLink,
}

/// How close two words are in meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// One minus the normalised (Google) distance, from the documents that hold both words.
    Documents,
    /// Lin's measure over the words within three places of each.
    Distributional,
}

impl Measure {
    /// The similarity from which topics say the same thing. The measures have different scales.
    pub fn least_similarity(self) -> f32 {
        match self {
            Self::Documents => 0.45,
            Self::Distributional => 0.25,
        }
    }
}

impl Default for TopicSettings {
    fn default() -> Self {
        Self {
            topics: 32,
            documents_per_topic: 12,
            alpha: 0.1,
            beta: 0.05,
            iterations: 40,
            warm_iterations: 10,
            rebuild_documents: FEWEST_DOCUMENTS,
            sample_size: 16_000,
            training_words_per_document: 8,
            least_training_words: 8_000,
            training_words: 300_000,
            passage_words: 48,
            training_passage_words: 48,
            least_documents: 30,
            least_entity_share: 0.002,
            entity_models: 32,
            clustering: Clustering::SingleLink,
            measure: Measure::Documents,
            least_similarity: None,
            expert: Vec::new(),
        }
    }
}

impl TopicSettings {
    /// The settings of section 5.3 of Vavliakis et al., on a sample. The paper learns its models once for a month of
    /// posts, and names no interval: these are rebuilt seldom enough to pay for their iterations.
    pub fn paper() -> Self {
        Self {
            topics: 50,
            documents_per_topic: 1,
            alpha: 1.0,
            beta: 0.1,
            iterations: 1_000,
            warm_iterations: 1_000,
            rebuild_documents: 50_000,
            training_words_per_document: 50,
            least_training_words: 0,
            training_words: 50_000,
            passage_words: 500,
            training_passage_words: 100,
            least_documents: 50,
            least_entity_share: 1_000.0 / 7_000_000.0,
            entity_models: 240,
            clustering: Clustering::Graph,
            measure: Measure::Distributional,
            ..Self::default()
        }
    }

    /// The similarity that clusters need to merge.
    pub fn similarity_threshold(&self) -> f32 {
        self.least_similarity.unwrap_or(self.measure.least_similarity())
    }
}
