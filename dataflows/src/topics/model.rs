//! One model: its topics, with keys that last from one rebuild to the next.

use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::clustering;
use super::corpus::Passage;
use super::labeller::Labeller;
use super::learned::Learned;
use super::settings::TopicSettings;
use crate::analysis::{Analysed, Word};
use crate::key::{Key, combine, key_of};

/// The words shown for a topic.
const SHOWN_WORDS: usize = 8;

/// What some documents are about: a cluster of learned topics, or an expert's word list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    /// It stays the same while rebuilds give the topic mostly the same documents.
    pub key: Key,
    /// Whole words, the most telling first. An expert topic begins with its name.
    pub words: Vec<CompactString>,
    /// The share of its model's sample documents that get this label, counting at least one.
    pub share: f32,
    /// The entity whose model it is from.
    pub entity: Option<Key>,
}

/// The topics of one entity, or of all other documents.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    labeller: Labeller,
    topics: Vec<Arc<Topic>>,
}

impl Model {
    /// The topic of a passage.
    pub fn label(&self, words: &[Word]) -> Option<&Arc<Topic>> {
        self.labeller.best(words).map(|topic| &self.topics[topic])
    }

    /// Learns from the first `training` passages, if there is enough to learn from.
    pub fn learn(
        entity: Option<Key>,
        passages: &[Passage],
        training: usize,
        previous: Option<&Self>,
        settings: &TopicSettings,
    ) -> Option<Self> {
        if 2 * training < settings.least_documents {
            return None;
        }
        let texts: Vec<_> = passages.iter().map(|passage| passage.words).collect();
        let starts = previous.map(|previous| previous.labeller.labels(&texts[..training]));
        let learned = Learned::new(&passages[..training], starts.as_deref(), settings)?;
        let similarity = learned.similarity(settings.measure, &texts[..training]);
        let level = &learned.levels[clustering::choose(&learned.levels, settings.similarity_threshold(), similarity)];

        // Passages that it has not trained on show best how it will label new ones.
        let trial = &texts[texts.len().saturating_sub(2 * training)..];
        let labeller = learned.labeller(level);
        let labels = labeller.labels(trial);
        let heirs = previous.map(|previous| previous.bequeath(trial, &labels, level.clusters));
        let fresh =
            passages[..training].iter().map(|passage| passage.source.identity).fold(entity.unwrap_or(0), combine);
        let topic = |(cluster, share): (usize, f32)| {
            let key = heirs.as_ref().and_then(|keys| keys[cluster]).unwrap_or(combine(fresh, cluster as Key));
            Arc::new(Topic { key, words: learned.words(level.members(cluster), SHOWN_WORDS), share, entity })
        };
        Some(Self { labeller, topics: shares(&labels, level.clusters).enumerate().map(topic).collect() })
    }

    /// The key that each new cluster inherits. Of the documents that an old and a new cluster label, most must be
    /// labelled by both: so a key has at most one heir, and its rate cannot jump because the model changed.
    fn bequeath(&self, texts: &[&[Word]], labels: &[Option<usize>], clusters: usize) -> Vec<Option<Key>> {
        let old_labels = self.labeller.labels(texts);
        let (old_sizes, sizes) = (sizes(&old_labels, self.topics.len()), sizes(labels, clusters));
        let mut both = vec![vec![0; self.topics.len()]; clusters];
        for (old, new) in old_labels.iter().zip(labels).filter_map(|(old, new)| old.zip(*new)) {
            both[new][old] += 1;
        }
        let forebear = |new: usize| (0..old_sizes.len()).find(|&old| 3 * both[new][old] > old_sizes[old] + sizes[new]);
        (0..clusters).map(|new| forebear(new).map(|old| self.topics[old].key)).collect()
    }

    /// The expert's topics, with their shares of a sample.
    pub fn expert(sample: &[Arc<Analysed>], settings: &TopicSettings) -> Self {
        let labeller = Labeller::expert(&settings.expert);
        let labels: Vec<_> = sample.iter().map(|analysed| labeller.best(&analysed.analysis.words)).collect();
        let topics = settings.expert.iter().zip(shares(&labels, settings.expert.len())).map(|(topic, share)| {
            let others = topic.words.iter().filter(|word| !word.eq_ignore_ascii_case(&topic.name));
            let words = std::iter::once(&topic.name).chain(others).take(SHOWN_WORDS).map(Into::into).collect();
            Arc::new(Topic { key: combine(key_of("expert topic"), key_of(&topic.name)), words, share, entity: None })
        });
        Self { labeller, topics: topics.collect() }
    }
}

/// How many documents have each label.
pub fn sizes(labels: &[Option<usize>], count: usize) -> Vec<usize> {
    let mut sizes = vec![0; count];
    labels.iter().flatten().for_each(|&label| sizes[label] += 1);
    sizes
}

fn shares(labels: &[Option<usize>], count: usize) -> impl Iterator<Item = f32> {
    let documents = labels.len().max(count) as f32;
    sizes(labels, count).into_iter().map(move |size| size.max(1) as f32 / documents)
}
