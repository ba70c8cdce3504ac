//! Which words matter in a document? Those that are rare in the stream, names, and those on the rise.

mod heaviest;
pub mod keywords;
pub mod operator;
pub mod rates;
pub mod vector;
pub mod vocabulary;
pub mod weigh;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::vector::Vector;
use crate::analysis::{Analysed, Analysis, Extent, SALIENT_ENTITIES, Word};
use crate::document::Time;
use crate::key::Key;
use crate::prefetch::{prefetch_all, prefetch_whole, stagger};
use crate::topics::Topic;

/// A document with all that events are made from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Weighed {
    /// The document's identity.
    pub identity: Key,
    /// The document's time.
    pub time: Time,
    /// The key of its source, or its own identity if it names none or one that supplies much of the stream.
    pub source: Key,
    /// The identity of an earlier document that it copies.
    pub original: Option<Key>,
    /// The document with its analysis.
    pub read: Arc<Analysed>,
    /// Its topic, if a model gives it one.
    pub topic: Option<Arc<Topic>>,
    /// The keys of its salient entities, each with the usual rate of its rarest word.
    pub names: SmallVec<[(Key, f32); SALIENT_ENTITIES]>,
    /// One for each of its words.
    #[serde(with = "crate::plain")]
    pub weights: Vec<WordWeight>,
    /// Its most telling terms, around its lead or the passage with the most news in it.
    pub gist: Vector,
    /// Its nodes in the keyword graph, with their weights.
    pub keywords: Vec<(Key, f32)>,
    /// The worker that allocated it, and so can free it without a lock.
    #[serde(skip)]
    pub(crate) home: u32,
}

/// A topic is one of an entity's main themes when it has this share of the entity's documents.
const THEME_SHARE: f32 = 0.3;

impl Weighed {
    /// Whether the two are on different main themes of one entity. They share its name, which when it
    /// is hot makes them look alike.
    pub fn differs_in_theme(&self, other: &Self) -> bool {
        let Some(theirs) = other.theme() else { return false };
        self.theme().is_some_and(|mine| mine.entity == theirs.entity && mine.key != theirs.key)
    }

    /// Its topic, if that is a main theme of an entity.
    pub fn theme(&self) -> Option<&Topic> {
        self.topic.as_deref().filter(|topic| topic.entity.is_some() && topic.share >= THEME_SHARE)
    }

    /// For a pass over the words of documents that have left the cache: starts to load those that come `later`.
    pub(crate) fn load_ahead<'a>(later: impl Fn(usize) -> Option<&'a Self>) {
        let words = |it: &Self| {
            prefetch_all(&it.read.analysis.words);
            prefetch_all(&it.read.analysis.entities);
            prefetch_all(&it.weights);
        };
        stagger(1, later, [prefetch_whole, |it| prefetch_whole(&*it.read), words]);
    }

    /// Drops `documents`, each loaded ahead of its turn: they have long left the cache.
    pub(crate) fn free(documents: Vec<Arc<Self>>) {
        let mut documents = documents.into_iter();
        while let Some(document) = documents.next() {
            let later = |places| documents.as_slice().get(places).map(Arc::as_ref);
            stagger(4, later, [prefetch_whole, |it: &Self| prefetch_whole(&*it.read)]);
            drop(document);
        }
    }

    /// Its keywords, if it has any.
    pub fn graph_nodes(&self) -> Option<Vec<Key>> {
        (!self.keywords.is_empty()).then(|| self.keywords.iter().map(|&(keyword, _)| keyword).collect())
    }
}

/// What the stream knew of a word when its document arrived.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WordWeight {
    /// How telling it is.
    pub weight: f32,
    /// The share of documents that had it, before the last day or so.
    pub usual: f32,
    /// How many times that share it had lately, and at least 1.
    pub rise: f32,
}

/// What a word counts as: its stem, or the country that it names, so that "US" meets "American".
#[inline]
pub fn term_of(word: &Word, analysis: &Analysis) -> Key {
    match analysis.entities.get(word.entity as usize) {
        Some(entity) if entity.place.is_some_and(|place| place.extent == Extent::Country) => entity.key,
        _ => word.stem,
    }
}
