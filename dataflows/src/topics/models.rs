//! The models that label documents during one interval, and their rebuild for the next.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::corpus::{Passage, words_around};
use super::model::{Model, Topic};
use super::settings::TopicSettings;
use crate::analysis::{Analysed, Analysis};
use crate::key::{Key, KeyMap};

/// A rebuild of fewer words ends before other threads would wake.
const LEAST_PARALLEL_WORDS: usize = 30_000;

/// A model for each top entity, and one for all other documents. The default labels nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TopicModels {
    global: Option<Arc<Model>>,
    by_entity: KeyMap<Arc<Model>>,
    passage_words: usize,
}

impl TopicModels {
    /// The topic of a document, from the model of its most salient entity that has one, or else the global model.
    pub fn label(&self, analysis: &Analysis) -> Option<&Arc<Topic>> {
        let (entity, model) = match first_listed(analysis, &self.by_entity) {
            Some((index, model)) => (Some(index), model),
            None => (None, self.global.as_ref()?),
        };
        model.label(words_around(analysis, entity, self.passage_words))
    }

    /// Whether no model has been learned.
    pub(super) fn is_empty(&self) -> bool {
        self.global.is_none() && self.by_entity.is_empty()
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
        let budget = budget.max(settings.least_training_words).min(settings.training_words);
        let words = share_out(&mut groups, budget, settings);

        let learn = |&Group { entity, ref passages, training }: &Group| {
            let previous = entity.map_or(self.global.as_ref(), |entity| self.by_entity.get(&entity));
            let learned = Model::learn(entity, passages, training, previous.map(Arc::as_ref), settings);
            learned.map(Arc::new).or_else(|| previous.cloned())
        };
        let models: Vec<_> = if words < LEAST_PARALLEL_WORDS {
            groups.iter().map(learn).collect()
        } else {
            groups.par_iter().map(learn).collect()
        };
        let global = models[0].clone();
        let by_entity = groups.iter().zip(models).filter_map(|(group, model)| group.entity.zip(model)).collect();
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
            let mut groups: Vec<Group> =
                owners.map(|entity| Group { entity, passages: Vec::new(), training: 0 }).collect();
            for analysed in sample {
                let (entity, place) = first_listed(&analysed.analysis, &places).unzip();
                let passage = Passage::new(analysed, entity, settings.training_passage_words);
                groups[*place.unwrap_or(&0)].passages.push(passage);
            }
            // An entity that mostly appears behind others is left with too little. Dropping it only adds to the rest.
            entities.retain(|entity| 2 * groups[places[entity]].passages.len() >= settings.least_documents);
            if entities.len() == places.len() {
                return groups;
            }
        }
    }
}

/// The documents of one model.
struct Group<'a> {
    entity: Option<Key>,
    passages: Vec<Passage<'a>>,
    /// How many of them, from the first, it trains on.
    training: usize,
}

/// The index and the entry of a document's most salient entity that is in `entries`.
fn first_listed<'a, V>(analysis: &Analysis, entries: &'a KeyMap<V>) -> Option<(usize, &'a V)> {
    analysis.salient().iter().enumerate().find_map(|(index, entity)| Some((index, entries.get(&entity.key)?)))
}

/// Shares a budget of words among groups, and returns how many they train on. The entities, whose few documents all
/// matter, may take up to half of it, or whatever the global model leaves.
fn share_out(groups: &mut [Group], budget: usize, settings: &TopicSettings) -> usize {
    let words = |passages: &[Passage]| passages.iter().map(|passage| passage.words.len()).sum::<usize>();
    let fit = |groups: &mut [Group], budget: usize| {
        let fraction = budget as f64 / groups.iter().map(|group| words(&group.passages)).sum::<usize>().max(1) as f64;
        let mut spent = 0;
        for Group { passages, training, .. } in groups {
            *training = ((passages.len() as f64 * fraction) as usize).max(settings.least_documents).min(passages.len());
            spent += words(&passages[..*training]);
        }
        spent
    };
    let (global, entities) = groups.split_at_mut(1);
    let spent = fit(entities, budget - words(&global[0].passages).min(budget / 2));
    spent + fit(global, budget.saturating_sub(spent).max(budget / 2))
}
