//! Labelled sentences as the tagger sees them.

use fastrand::Rng;
use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::entities::training::{FIRST, INNER, KINDS, LAST, ONLY, Reader, Stretch};

use crate::corpus::{Labelled, Sentence, Set};
use crate::crf::{ANY, Allowed, OUTSIDE};
use crate::variants::vary;

/// A stretch, and the labels that each of its tokens may have.
pub struct Example {
    pub stretch: Stretch,
    pub allowed: Vec<Allowed>,
}

/// A shuffled sample of the sentences, each in a random variant.
pub fn epoch(sentences: &[(&Set, Sentence)], reader: &mut Reader, random: &mut Rng) -> Vec<Example> {
    let mut examples = Vec::new();
    for (set, sentence) in sentences {
        for _ in 0..(set.weight + random.f32()) as usize {
            let labelled = vary(sentence, random);
            for stretch in reader.stretches(&labelled.text) {
                examples.push(Example { allowed: allowed(&stretch, &labelled, set), stretch });
            }
        }
    }
    random.shuffle(&mut examples);
    examples
}

/// The labels of a stretch. Those of a name that does not fit its tokens are left open.
fn allowed(stretch: &Stretch, labelled: &Labelled, set: &Set) -> Vec<Allowed> {
    let label = |place: usize, kind: Kind| 1 << (place + KINDS.iter().take_while(|&&each| each != kind).count());
    let any_other: Allowed = [FIRST, INNER, LAST, ONLY].map(|place| label(place, Kind::Other)).iter().sum();
    let mut allowed = vec![if set.labels_other { OUTSIDE } else { OUTSIDE | any_other }; stretch.bytes.len()];
    for (name, kind) in &labelled.names {
        let first = stretch.bytes.partition_point(|token| token.end <= name.start);
        let end = stretch.bytes.partition_point(|token| token.start < name.end);
        if first >= end {
            continue;
        }
        // A set may keep a hashtag's mark, a final dot or a possessive ending with the name.
        let beyond = |bytes| ["", "#", ".", "'s", "’s"].contains(&labelled.text.get(bytes).unwrap_or(""));
        let fits = beyond(name.start..stretch.bytes[first].start) && beyond(stretch.bytes[end - 1].end..name.end);
        for (at, allowed) in allowed.iter_mut().enumerate().take(end).skip(first) {
            let place = [[INNER, LAST], [FIRST, ONLY]][usize::from(at == first)][usize::from(at == end - 1)];
            *allowed = if fits { label(place, *kind) } else { ANY };
        }
    }
    allowed
}
