//! What an event's evidence has in common: its terms, names, place and topic.

use std::cmp::Reverse;

use compact_str::CompactString;

use super::{Name, Whereabouts};
use crate::analysis::{Analysis, Entity, Marks, Word};
use crate::bursts::combinations::Subset;
use crate::events::Event;
use crate::key::{Key, combine};
use crate::weights::vector::{Probe, Vector, short};
use crate::weights::{Weighed, term_of};

/// The heaviest terms of the centroid, which are looked for in the evidence.
const TERMS: usize = 24;
const KEYWORDS: usize = 10;
const LEADING_NAMES: usize = 3;
const FRAME_WORDS: usize = 2;
const ENTITIES: usize = 5;
/// A term or place is the event's own when more than this share of the evidence has it.
const AGREED: f32 = 0.5;

/// One of the centroid's terms in the evidence.
#[derive(Clone, Default)]
pub struct Trait<'a> {
    pub weight: f32,
    /// The share of the evidence that has it.
    pub share: f32,
    /// Its lowest usual rate when any of those documents came.
    pub usual: f32,
    /// Its greatest rise when any of them came.
    pub rise: f32,
    spelling: &'a str,
    pub named: bool,
    dull: bool,
    /// A bit for each document of the evidence that has it.
    documents: u64,
}

/// One entity in the evidence.
pub struct Actor<'a> {
    pub entity: &'a Entity,
    /// The share of the evidence that names it.
    pub share: f32,
    /// The weight in the centroid of its heaviest term.
    pub weight: f32,
}

/// The common ground of an event's evidence.
pub struct Portrait<'a> {
    /// The centroid's heaviest terms, at unit length.
    pub core: Vector,
    pub traits: Vec<Trait<'a>>,
    /// The most telling first.
    pub actors: Vec<Actor<'a>>,
    pub topic: Vec<CompactString>,
    pub place: Option<Whereabouts>,
    /// From 0 to 1: how far the documents name the same things, which those of a template do not.
    pub agreement: Option<f32>,
    /// From 0 to 1: how far they begin and end with the same words, which independent reports do not.
    pub formula: f32,
    /// The share of one document of the evidence.
    one: f32,
}

impl<'a> Portrait<'a> {
    pub fn of(event: &'a Event, probe: &mut Probe) -> Self {
        let core = Vector::unit(&mut event.centroid.sum.0.clone(), TERMS);
        let one = 1.0 / event.evidence.len() as f32;
        let mut traits: Vec<_> =
            core.0.iter().map(|&(_, weight)| Trait { weight, usual: 1.0, ..Trait::default() }).collect();
        probe.clear();
        core.0.iter().zip(1u8..).for_each(|(&(term, _), number)| *probe.entry(term) = number.into());
        let mut mentions = Vec::new();
        for (document, number) in event.evidence.iter().zip(1..) {
            Weighed::load_ahead(|places| event.evidence.get(number - 1 + places).map(|later| &**later));
            let analysis = &document.read.analysis;
            let subset = event.literal.as_ref().and_then(|literal| Subset::of(document, literal.combination));
            for (word, weight) in analysis.words.iter().zip(&document.weights) {
                let at = probe.weight(short(term_of(word, analysis))) as usize;
                let found = at.checked_sub(1).map(|at| &mut traits[at]);
                let relevant = subset.map_or(found.is_some(), |subset| subset.has_entity(word.entity.into()));
                if let Some(entity) = analysis.entities.get(word.entity as usize).filter(|_| relevant) {
                    mentions.push((entity, number, found.as_ref().map_or(0.0, |found| found.weight)));
                }
                if let Some(found) = found {
                    found.meet(word, word.spelling(&document.read.document), number, one);
                    found.usual = found.usual.min(weight.usual);
                    found.rise = found.rise.max(weight.rise);
                }
            }
        }
        let actors = actors(mentions, one);
        Self {
            core,
            traits,
            place: place(&actors),
            actors,
            topic: topic(event),
            agreement: recurrence(event, leading_names),
            formula: recurrence(event, frame).unwrap_or_default(),
            one,
        }
    }

    /// Whether more than one document of the evidence has something, where there are more than two.
    fn recurs(&self, share: f32) -> bool {
        share > 1.5 * self.one || self.one >= 0.5
    }

    /// The share of documents that would usually be like the event's, which now have this `rate`. It is
    /// at most the usual rate of any term that most of them have, and lower than now by that term's rise.
    pub fn usual(&self, rate: f64) -> f64 {
        let most = self.traits.iter().map(|found| found.share).fold(0.0, f32::max);
        let agreed = self.traits.iter().filter(|found| found.share > AGREED * most + 1e-4);
        agreed.map(|found| f64::from(found.usual).min(rate / f64::from(found.rise))).fold(rate, f64::min)
    }

    pub fn entities(&self) -> Vec<Name> {
        let recurring = self.actors.iter().filter(|actor| self.recurs(actor.share));
        let mut names = Vec::<Name>::new();
        for Actor { entity, .. } in recurring {
            // "Moore" says nothing more after "Michael Moore".
            let said = |name: &Name| name.name == entity.name || name.name.rsplit(' ').next() == Some(&entity.name);
            if names.len() < ENTITIES && !names.iter().any(said) {
                names.push(Name { name: entity.name.clone(), kind: entity.kind });
            }
        }
        names
    }

    /// Each with a bit for each document of the evidence that has it.
    pub fn keywords(&self) -> (Vec<CompactString>, Vec<u64>) {
        let telling =
            self.traits.iter().filter(|found| !found.dull && !found.spelling.is_empty() && self.recurs(found.share));
        let (mut keywords, mut documents) = (Vec::new(), Vec::new());
        for found in telling {
            let mut keyword = CompactString::new(found.spelling);
            match (found.named, keyword.is_ascii()) {
                (true, _) => {}
                (false, true) => keyword.make_ascii_lowercase(),
                (false, false) => keyword = keyword.to_lowercase(),
            }
            if keywords.len() < KEYWORDS && !keywords.contains(&keyword) {
                keywords.push(keyword);
                documents.push(found.documents);
            }
        }
        (keywords, documents)
    }
}

impl<'a> Trait<'a> {
    fn meet(&mut self, word: &Word, spelling: &'a str, document: usize, one: f32) {
        let bit = 1 << (document % u64::BITS as usize);
        if self.documents & bit != 0 {
            return;
        }
        self.documents |= bit;
        self.share += one;
        // The best spelling is that of a name, in mixed case.
        let merit = |named: bool, spelling: &str| (!spelling.is_empty(), named, spelling.contains(char::is_lowercase));
        let named = word.entity != Word::NO_ENTITY;
        if merit(named, spelling) > merit(self.named, self.spelling) {
            (self.spelling, self.named) = (spelling, named);
            self.dull = word.marks.intersects(Marks::CALENDAR | Marks::NUMBER);
        }
    }
}

/// From each mention of an entity, with the number of its document and its weight, to one actor for each.
fn actors<'a>(mut mentions: Vec<(&'a Entity, usize, f32)>, one: f32) -> Vec<Actor<'a>> {
    // They come in order of document, which a stable sort keeps.
    mentions.sort_by(|a, b| a.0.key.cmp(&b.0.key).then_with(|| a.0.name.cmp(&b.0.name)));
    let documents = |same: &[(&Entity, usize, f32)]| same.chunk_by(|a, b| a.1 == b.1).count();
    let mut actors: Vec<_> = mentions
        .chunk_by(|a, b| a.0.key == b.0.key)
        .map(|same| {
            // A full name beats a surname unless it is much rarer.
            let forms = same.chunk_by(|a, b| a.0.name == b.0.name);
            let form = forms.max_by_key(|form| documents(form) * if form[0].0.name.contains(' ') { 4 } else { 1 });
            let weight = same.iter().map(|mention| mention.2).fold(0.0, f32::max);
            Actor { entity: form.expect("a chunk is not empty")[0].0, share: documents(same) as f32 * one, weight }
        })
        .collect();
    actors.sort_by_key(|actor| Reverse((actor.share * (actor.weight + 0.05)).to_bits()));
    actors
}

/// The narrowest place that the evidence agrees on, within the country of the one it names most.
fn place(actors: &[Actor]) -> Option<Whereabouts> {
    let places = || actors.iter().filter_map(|actor| Some((actor, actor.entity.place?)));
    let (most_named, lead) = places().rev().max_by_key(|(actor, _)| actor.share.to_bits())?;
    let same_country = || places().filter(|(_, place)| place.country == lead.country);
    if same_country().map(|(actor, _)| actor.share).sum::<f32>() <= AGREED {
        return None;
    }
    let agreed = same_country().filter(|(actor, _)| actor.share >= AGREED * most_named.share);
    let (actor, place) = agreed.min_by_key(|(_, place)| place.extent)?;
    Some(Whereabouts { name: actor.entity.name.clone(), place })
}

/// The chance that an item of one document of the evidence is in another, if any document has items.
fn recurrence<'a, I: Iterator<Item = Key>>(event: &'a Event, items: impl Fn(&'a Analysis) -> I) -> Option<f32> {
    let mut all: Vec<_> = event
        .evidence
        .iter()
        .zip(0u32..)
        .flat_map(|(document, at)| items(&document.read.analysis).map(move |item| (item, at)))
        .collect();
    all.sort_unstable();
    all.dedup();
    let pairs: usize = all.chunk_by(|a, b| a.0 == b.0).map(|same| same.len() * (same.len() - 1)).sum();
    (!all.is_empty() && event.evidence.len() > 1)
        .then(|| pairs as f32 / (all.len() * (event.evidence.len() - 1)) as f32)
}

fn leading_names(analysis: &Analysis) -> impl Iterator<Item = Key> {
    analysis.salient().iter().take(LEADING_NAMES).map(|entity| entity.key)
}

/// Each word of the opening by its place from the start and from the end. A template fixes those.
fn frame(analysis: &Analysis) -> impl Iterator<Item = Key> {
    let titled = analysis.words.partition_point(|word| word.marks.contains(Marks::TITLE));
    let words = &analysis.words[..if titled > 0 { titled } else { analysis.words.len() }];
    let ends =
        words.iter().take(FRAME_WORDS).zip(0..).chain(words.iter().rev().take(FRAME_WORDS).zip(FRAME_WORDS as Key..));
    ends.map(|(word, place)| combine(word.stem, place))
}

fn topic(event: &Event) -> Vec<CompactString> {
    let mut topics: Vec<_> = event.evidence.iter().filter_map(|document| document.topic.as_deref()).collect();
    topics.sort_by_key(|topic| topic.key);
    let commonest = topics.chunk_by(|a, b| a.key == b.key).max_by_key(|same| same.len());
    // A topic that few of the documents have would mislead.
    commonest
        .filter(|same| 3 * same.len() >= event.evidence.len())
        .map(|same| same[same.len() - 1].words.clone())
        .unwrap_or_default()
}
