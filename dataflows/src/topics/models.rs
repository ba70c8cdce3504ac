//! The models that label documents during one interval, and their rebuild for the next.

use std::cmp::Reverse;
use std::sync::Arc;

use compact_str::CompactString;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::clustering;
use super::corpus::{Passage, words_around};
use super::labeller::Labeller;
use super::learned::Learned;
use super::settings::TopicSettings;
use crate::analysis::{Analysed, Analysis};
use crate::key::{Key, KeyMap, combine, key_of};

/// The words shown for a topic.
const SHOWN_WORDS: usize = 8;
/// Words that any rebuild may train on, however short its interval.
const LEAST_TRAINING_WORDS: usize = 8_000;
/// A rebuild of fewer words ends before other threads would wake.
const LEAST_PARALLEL_WORDS: usize = 30_000;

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

/// A model for each top entity, and one for all other documents. The default labels nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TopicModels {
    global: Option<Arc<Model>>,
    by_entity: KeyMap<Arc<Model>>,
    passage_words: usize,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Model {
    labeller: Labeller,
    /// For each of the labeller's topics, the cluster that it is part of.
    cluster_of: Vec<u32>,
    clusters: Vec<Arc<Topic>>,
}

impl TopicModels {
    /// The topic of a document, from the model of its most salient entity that has one, or else the global model.
    pub fn label(&self, analysis: &Analysis) -> Option<&Arc<Topic>> {
        let (entity, model) = match first_listed(analysis, &self.by_entity) {
            Some((index, model)) => (Some(index), model),
            None => (None, self.global.as_ref()?),
        };
        let topic = model.labeller.best(words_around(analysis, entity, self.passage_words))?;
        Some(&model.clusters[model.cluster_of[topic] as usize])
    }

    /// The models that follow these. `sample` is a hash sample of `interval_documents` documents, in order of
    /// identity. If it is too small to learn from, the models stay as they are.
    pub fn rebuild(&self, sample: &[Arc<Analysed>], interval_documents: u64, settings: &TopicSettings) -> Self {
        if !settings.expert.is_empty() {
            let global = Some(Arc::new(Model::expert(sample, settings)));
            return Self { global, by_entity: KeyMap::default(), passage_words: usize::MAX };
        }
        if sample.len() < settings.least_documents.max(1) {
            return self.clone();
        }
        let mut groups = self.group(sample, settings);
        let budget = (interval_documents as usize).saturating_mul(settings.training_words_per_document);
        let words = shorten(&mut groups, budget.max(LEAST_TRAINING_WORDS).min(settings.training_words), settings);

        let learn = |(entity, passages): &Group| {
            let previous = entity.map_or(self.global.as_ref(), |entity| self.by_entity.get(&entity));
            let learned = Model::learn(*entity, passages, previous.map(Arc::as_ref), settings);
            learned.map(Arc::new).or_else(|| previous.cloned())
        };
        let models: Vec<_> = if words < LEAST_PARALLEL_WORDS {
            groups.iter().map(learn).collect()
        } else {
            groups.par_iter().map(learn).collect()
        };
        let global = models[0].clone();
        let by_entity = groups.iter().zip(models).filter_map(|((entity, _), model)| entity.zip(model)).collect();
        Self { global, by_entity, passage_words: settings.passage_words }
    }

    /// Gives each document to the model that will label its like. The global model comes first.
    fn group<'a>(&self, sample: &'a [Arc<Analysed>], settings: &TopicSettings) -> Vec<Group<'a>> {
        let mut mentions = KeyMap::<usize>::default();
        for entity in sample.iter().flat_map(|analysed| analysed.analysis.salient()) {
            *mentions.entry(entity.key).or_default() += 1;
        }
        // An entity near the limit would otherwise gain and lose its model, and its topics' history, by chance.
        let favour = |entity: &Key| if self.by_entity.contains_key(entity) { 2 } else { 1 };
        let least = settings.least_documents.max((settings.least_entity_share * sample.len() as f32) as usize);
        let favoured = mentions.into_iter().map(|(entity, count)| (Reverse(count * favour(&entity)), entity));
        let mut top: Vec<_> = favoured.filter(|(count, _)| count.0 >= least).collect();
        top.sort_unstable();
        top.truncate(settings.entity_models);

        let mut entities: Vec<Key> = top.into_iter().map(|(_, entity)| entity).collect();
        loop {
            let places: KeyMap<usize> = entities.iter().copied().zip(1..).collect();
            let owners = std::iter::once(None).chain(entities.iter().copied().map(Some));
            let mut groups: Vec<Group> = owners.map(|entity| (entity, Vec::new())).collect();
            for analysed in sample {
                let (entity, place) = first_listed(&analysed.analysis, &places).unzip();
                groups[*place.unwrap_or(&0)].1.push(Passage::new(analysed, entity, settings.passage_words));
            }
            // An entity that mostly appears behind others is left with too little. Dropping it only adds to the rest.
            entities.retain(|entity| 2 * groups[places[entity]].1.len() >= settings.least_documents);
            if entities.len() == places.len() {
                return groups;
            }
        }
    }
}

/// The entity of a model, and its training passages.
type Group<'a> = (Option<Key>, Vec<Passage<'a>>);

/// The index and the entry of a document's most salient entity that is in `entries`.
fn first_listed<'a, V>(analysis: &Analysis, entries: &'a KeyMap<V>) -> Option<(usize, &'a V)> {
    analysis.salient().iter().enumerate().find_map(|(index, entity)| Some((index, entries.get(&entity.key)?)))
}

/// Shares a budget of words among groups, and returns how many they keep. The entities, whose few documents all
/// matter, may take up to half of it, or whatever the global model leaves.
fn shorten(groups: &mut [Group], budget: usize, settings: &TopicSettings) -> usize {
    let words =
        |groups: &[Group]| groups.iter().flat_map(|(_, passages)| passages).map(|p| p.words.len()).sum::<usize>();
    let fit = |groups: &mut [Group], budget: usize| {
        let fraction = budget as f64 / words(groups).max(1) as f64;
        for (_, passages) in groups.iter_mut() {
            passages.truncate(((passages.len() as f64 * fraction) as usize).max(settings.least_documents));
        }
        words(groups)
    };
    let (global, entities) = groups.split_at_mut(1);
    let spent = fit(entities, budget - words(global).min(budget / 2));
    spent + fit(global, budget.saturating_sub(spent).max(budget / 2))
}

impl Model {
    fn learn(
        entity: Option<Key>,
        passages: &[Passage],
        previous: Option<&Self>,
        settings: &TopicSettings,
    ) -> Option<Self> {
        if 2 * passages.len() < settings.least_documents {
            return None;
        }
        let texts: Vec<_> = passages.iter().map(|passage| passage.words).collect();
        let best = |labeller: &Labeller| texts.iter().map(|words| labeller.best(words)).collect::<Vec<_>>();
        let starts = previous.map(|previous| best(&previous.labeller));
        let learned = Learned::new(passages, starts.as_deref(), settings)?;
        let similarity = learned.similarity(settings.measure, &texts);
        let level = &learned.levels[clustering::choose(&learned.levels, settings.similarity_threshold(), similarity)];

        let labels = clusters_of(&best(&learned.labeller), &level.cluster_of);
        let heirs = previous.zip(starts).map(|(previous, starts)| previous.bequeath(&starts, &labels, level.clusters));
        let fresh = passages.iter().map(|passage| passage.source.identity).fold(entity.unwrap_or(0), combine);
        let topic = |(cluster, share): (usize, f32)| {
            let key = heirs.as_ref().and_then(|keys| keys[cluster]).unwrap_or(combine(fresh, cluster as Key));
            Arc::new(Topic { key, words: learned.words(level.members(cluster), SHOWN_WORDS), share, entity })
        };
        let clusters = shares(&labels, level.clusters).enumerate().map(topic).collect();
        Some(Self { cluster_of: level.cluster_of.clone(), clusters, labeller: learned.labeller })
    }

    /// The key that each new cluster inherits. Of the documents that an old and a new cluster label, most must be
    /// labelled by both: so a key has at most one heir, and its rate cannot jump because the model changed.
    fn bequeath(&self, old_topics: &[Option<usize>], labels: &[Option<usize>], clusters: usize) -> Vec<Option<Key>> {
        let old_labels = clusters_of(old_topics, &self.cluster_of);
        let (old_sizes, sizes) = (sizes(&old_labels, self.clusters.len()), sizes(labels, clusters));
        let mut both = vec![vec![0; self.clusters.len()]; clusters];
        for (old, new) in old_labels.iter().zip(labels).filter_map(|(old, new)| old.zip(*new)) {
            both[new][old] += 1;
        }
        let forebear = |new: usize| (0..old_sizes.len()).find(|&old| 3 * both[new][old] > old_sizes[old] + sizes[new]);
        (0..clusters).map(|new| forebear(new).map(|old| self.clusters[old].key)).collect()
    }

    fn expert(sample: &[Arc<Analysed>], settings: &TopicSettings) -> Self {
        let labeller = Labeller::expert(&settings.expert);
        let labels: Vec<_> = sample.iter().map(|analysed| labeller.best(&analysed.analysis.words)).collect();
        let topics = settings.expert.iter().zip(shares(&labels, settings.expert.len())).map(|(topic, share)| {
            let others = topic.words.iter().filter(|word| !word.eq_ignore_ascii_case(&topic.name));
            let words = std::iter::once(&topic.name).chain(others).take(SHOWN_WORDS).map(Into::into).collect();
            Arc::new(Topic { key: combine(key_of("expert topic"), key_of(&topic.name)), words, share, entity: None })
        });
        Self { labeller, cluster_of: (0..settings.expert.len() as u32).collect(), clusters: topics.collect() }
    }
}

fn clusters_of(topics: &[Option<usize>], cluster_of: &[u32]) -> Vec<Option<usize>> {
    topics.iter().map(|topic| topic.map(|topic| cluster_of[topic] as usize)).collect()
}

/// How many documents have each label.
pub(super) fn sizes(labels: &[Option<usize>], count: usize) -> Vec<usize> {
    let mut sizes = vec![0; count];
    labels.iter().flatten().for_each(|&label| sizes[label] += 1);
    sizes
}

fn shares(labels: &[Option<usize>], count: usize) -> impl Iterator<Item = f32> {
    let documents = labels.len().max(count) as f32;
    sizes(labels, count).into_iter().map(move |size| size.max(1) as f32 / documents)
}
