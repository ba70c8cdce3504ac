//! The columns of a batch of documents. What a batch repeats is sent once: stems, their weights and topics. What
//! is quick to compute again is not sent: identities, times and names.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::{Cargo, INTACT, Parcel};
use crate::analysis::{Analysed, Analysis, Marks, Word};
use crate::document::Document;
use crate::key::{Key, KeyMap};
use crate::plain;
use crate::topics::Topic;
use crate::weights::vector::Vector;
use crate::weights::weigh::names;
use crate::weights::{Weighed, WordWeight};

/// A [`Word`] in small numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BriefWord {
    /// The number of its stem, from 1, or 0 for the next stem that has not been used.
    stem: u32,
    /// From the end of the word before.
    gap: u32,
    len: u8,
    marks: Marks,
    entity: u16,
}

/// Packs `reads`, and returns the number of each word's stem. Stems are numbered from 0 in order of first use.
fn pack_reads<'a>(reads: impl Iterator<Item = &'a Analysed> + Clone, parcel: &mut Parcel) -> Vec<u32> {
    let total = reads.clone().map(|read| read.analysis.words.len()).sum();
    let mut known = KeyMap::with_capacity_and_hasher(total / 2, Default::default());
    let (mut stems, mut brief, mut numbers) = (Vec::new(), Vec::with_capacity(total), Vec::with_capacity(total));
    for read in reads.clone() {
        let mut end = 0;
        for &Word { stem, start, len, marks, entity } in &read.analysis.words {
            let next = stems.len() as u32;
            let number = *known.entry(stem).or_insert_with(|| {
                stems.push(stem);
                next
            });
            let gap = start.wrapping_sub(std::mem::replace(&mut end, start + u32::from(len)));
            brief.push(BriefWord { stem: if number == next { 0 } else { number + 1 }, gap, len, marks, entity });
            numbers.push(number);
        }
    }
    parcel.put_bytes(bytemuck::cast_slice(&stems));
    parcel.put_planes(&brief);
    parcel.put(reads.clone().map(|Analysed { identity: _, document, analysis: _ }| document));
    parcel.put(reads.map(|read| {
        let Analysis { words, entities, sentences, tokens, links, unsupported_script } = &read.analysis;
        (words.len(), entities, sentences, tokens, links, unsupported_script)
    }));
    numbers
}

/// The documents that [`pack_reads`] packed, and the numbers that it returned.
fn unpack_reads(parcel: &mut Parcel) -> (Vec<Arc<Analysed>>, Vec<u32>) {
    let stems: Vec<Key> = plain::from_bytes(&parcel.take_bytes());
    let (brief, mut used) = (parcel.take_planes::<BriefWord>(), 0);
    let number = |word: &BriefWord| {
        used += u32::from(word.stem == 0);
        (if word.stem == 0 { used } else { word.stem }) - 1
    };
    let numbers: Vec<u32> = brief.iter().map(number).collect();
    let mut words = brief.iter().zip(&numbers);
    let read = |(document, (count, entities, sentences, tokens, links, unsupported_script)): (Document, _)| {
        let mut end = 0u32;
        let word = |(&BriefWord { gap, len, marks, entity, .. }, &number): (&BriefWord, &u32)| {
            let start = end.wrapping_add(gap);
            end = start + u32::from(len);
            Word { stem: stems[number as usize], start, len, marks, entity }
        };
        let words = words.by_ref().take(count).map(word).collect();
        let analysis = Analysis { words, entities, sentences, tokens, links, unsupported_script };
        Arc::new(Analysed { identity: document.identity(), document, analysis })
    };
    (parcel.take().into_iter().zip(parcel.take()).map(read).collect(), numbers)
}

impl Cargo for Arc<Analysed> {
    fn pack(records: &[Self], parcel: &mut Parcel) {
        pack_reads(records.iter().map(|read| &**read), parcel);
    }

    fn unpack(parcel: &mut Parcel) -> Vec<Self> {
        unpack_reads(parcel).0
    }
}

/// Within a period, nearly every word has the weight that its stem had at its first use.
fn pack_weights(weights: impl Iterator<Item = WordWeight>, numbers: &[u32], parcel: &mut Parcel) {
    let (mut first, mut exceptions) = (Vec::new(), Vec::new());
    for (at, (weight, &number)) in weights.map(bytemuck::cast::<_, [u32; 3]>).zip(numbers).enumerate() {
        match first.get(number as usize) {
            None => first.push(weight),
            Some(&usual) if usual != weight => exceptions.push((at, weight)),
            Some(_) => {}
        }
    }
    parcel.put_bytes(bytemuck::cast_slice(&first));
    parcel.put(exceptions);
}

fn unpack_weights(numbers: &[u32], parcel: &mut Parcel) -> Vec<WordWeight> {
    let first: Vec<WordWeight> = plain::from_bytes(&parcel.take_bytes());
    let mut weights: Vec<_> = numbers.iter().map(|&number| first[number as usize]).collect();
    for (at, weight) in parcel.take::<(usize, [u32; 3])>() {
        weights[at] = bytemuck::cast(weight);
    }
    weights
}

impl Cargo for Arc<Weighed> {
    fn pack(records: &[Self], parcel: &mut Parcel) {
        let numbers = pack_reads(records.iter().map(|document| &*document.read), parcel);
        pack_weights(records.iter().flat_map(|document| &document.weights).copied(), &numbers, parcel);
        let terms = records.iter().flat_map(|document| &document.gist.0);
        parcel.put_planes(&Vec::from_iter(terms.map(|&(term, weight)| [term, weight.to_bits()])));

        let (mut topics, mut known) = (Vec::new(), FxHashMap::default());
        parcel.put(records.iter().map(|document| {
            let Weighed { identity, source, original, topic, gist, keywords, .. } = &**document;
            let topic = topic.as_ref().map(|topic| {
                *known.entry(Arc::as_ptr(topic)).or_insert_with(|| {
                    topics.push(topic);
                    topics.len() - 1
                })
            });
            ((source != identity).then_some(source), original, topic, gist.0.len(), keywords)
        }));
        parcel.put(topics);
    }

    fn unpack(parcel: &mut Parcel) -> Vec<Self> {
        let (reads, numbers) = unpack_reads(parcel);
        let (weights, terms) = (unpack_weights(&numbers, parcel), parcel.take_planes::<[u32; 2]>());
        let (rows, topics) = (parcel.take::<(Option<Key>, _, Option<usize>, usize, _)>(), parcel.take::<Arc<Topic>>());
        let (mut weights, mut terms) = (&weights[..], &terms[..]);
        let documents = reads.into_iter().zip(rows).map(|(read, (source, original, topic, gist, keywords))| {
            let weights = weights.split_off(..read.analysis.words.len()).expect(INTACT).to_vec();
            let gist = terms.split_off(..gist).expect(INTACT).iter();
            Arc::new(Weighed {
                identity: read.identity,
                time: read.document.time,
                source: source.unwrap_or(read.identity),
                original,
                topic: topic.map(|number| topics[number].clone()),
                names: names(&read.analysis, &weights),
                gist: Vector(gist.map(|&[term, weight]| (term, f32::from_bits(weight))).collect()),
                read,
                weights,
                keywords,
                home: 0,
            })
        });
        documents.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chronicle::Wanted;
    use crate::{HOUR, Job, Report, Settings};

    const THEMES: [&str; 2] = [
        "storm flood rain wind coast shelter May may 30 US American Paris Zürich the of http://a.example/b .",
        "goal striker league referee penalty stadium Monday $4 million France French #CupFinal and !",
    ];

    /// Documents as the graph weighs them: with and without titles, sources, topics and originals.
    fn weighed() -> Vec<Arc<Weighed>> {
        let mut random = fastrand::Rng::with_seed(1);
        let document = |number: i64| {
            let words: Vec<_> = THEMES[number as usize % 2].split(' ').collect();
            let mut text = |most| Vec::from_iter((0..random.usize(..most)).map(|_| words[random.usize(..words.len())]));
            let (title, text) = (text(4).join(" "), text(60).join(" "));
            let source = if number % 3 == 0 { String::new() } else { format!("author {number}") };
            Document {
                id: number.to_string().into(),
                time: 60 * number,
                title,
                text,
                source: source.into(),
                ..Document::default()
            }
        };
        let mut documents: Vec<_> = (0..400).map(document).collect();
        documents
            .extend(documents.clone().into_iter().take(20).map(|original| Document { time: 9 * HOUR, ..original }));
        let (job, feed) = Job::for_documents(documents, Settings::new(HOUR));
        let reports = Job { wanted: Wanted { documents: true, ..job.wanted }, ..job }.run(feed, Vec::new()).unwrap();
        let placed = |report| if let Report::Placed(placed) = report { Some(placed.document) } else { None };
        reports.into_iter().filter_map(placed).collect()
    }

    fn assert_survive<T: Cargo>(records: &[T]) {
        let mut parcel = Parcel::default();
        T::pack(records, &mut parcel);
        assert!(postcard::to_stdvec(&T::unpack(&mut parcel)).unwrap() == postcard::to_stdvec(records).unwrap());
        assert!(parcel.0.is_empty());
    }

    #[test]
    fn every_field_of_a_document_survives_a_parcel() {
        let documents = weighed();
        assert!(documents.iter().any(|it| it.topic.is_some()) && documents.iter().any(|it| it.original.is_some()));
        for batch in [&documents[..], &documents[..1], &[]] {
            assert_survive(batch);
            assert_survive(&Vec::from_iter(batch.iter().map(|document| document.read.clone())));
        }
    }
}
