//! The title or sentence that best says what happened.

use std::ops::Range;

use super::Evidence;
use super::happenings::is_happening;
use super::portrait::Portrait;
use crate::analysis::Marks;
use crate::events::Event;
use crate::weights::vector::{Probe, Term, Vector, short};
use crate::weights::{Weighed, term_of};

/// A headline is cut after this many words.
const MOST_WORDS: usize = 32;
/// The content words of a good headline. Fewer seldom say enough, and more only add asides.
const GOOD_LENGTH: f32 = 20.0;
/// A text of no more content words than this is quoted whole, like a title.
const BRIEF: usize = 16;
/// A title was written to be a headline.
const TITLE_BONUS: f32 = 1.8;
const HAPPENING_BONUS: f32 = 1.5;
/// Questions, exclamations and asides in the first person comment rather than report.
const CHATTY_PENALTY: f32 = 0.8;

/// The `most` documents of the evidence whose best sentences are closest to the event's core.
pub fn most_typical(event: &Event, portrait: &Portrait, probe: &mut Probe, most: usize) -> Vec<Evidence> {
    // Flatter weights keep two leading names from making a headline by themselves.
    let worth =
        |&(term, weight): &(Term, f32)| (term, weight.sqrt() * if is_happening(term) { HAPPENING_BONUS } else { 1.0 });
    probe.hold(&Vector(portrait.core.0.iter().map(worth).collect()));
    let mut quotes: Vec<_> =
        event.evidence.iter().map(|document| (best_sentence(document, probe), &**document)).collect();
    quotes.sort_by_key(|((merit, _), document)| (!merit.to_bits(), document.time, document.identity));
    let quote = |((_, sentence), weighed): ((f32, &str), &Weighed)| {
        let document = &weighed.read.document;
        let (id, source, url) = (document.id.clone(), document.source.clone(), document.url.clone());
        Evidence { id, time: document.time, text: tidy(sentence), source, url }
    };
    quotes.into_iter().take(most).map(quote).collect()
}

fn best_sentence<'a>(weighed: &'a Weighed, core: &Probe) -> (f32, &'a str) {
    let (document, analysis) = (&weighed.read.document, &weighed.read.analysis);
    let body = analysis.words.partition_point(|word| word.marks.contains(Marks::TITLE));
    let mut seen = Vec::new();
    let mut merit = |words: Range<usize>, text: &str, bonus: f32| {
        seen.clear();
        let mut covered = 0.0;
        for word in analysis.words[words.clone()].iter().take(MOST_WORDS * 2 / 3) {
            let term = short(term_of(word, analysis));
            if core.weight(term) > 0.0 && !seen.contains(&term) {
                seen.push(term);
                covered += core.weight(term) * if word.marks.contains(Marks::HASHTAG) { 0.5 } else { 1.0 };
            }
        }
        let chatty = covered > 0.0 && is_chatty(text);
        covered * bonus * if chatty { CHATTY_PENALTY } else { 1.0 } / (words.len() as f32 + GOOD_LENGTH).sqrt()
    };
    let mut best = (
        merit(0..body, &document.title, TITLE_BONUS),
        unlabelled(&document.title, analysis.words[..body].first().map_or(0, |word| word.start as usize)),
    );
    let starts =
        if analysis.words.len() - body <= BRIEF { &[][..] } else { analysis.sentences.get(1..).unwrap_or_default() };
    let (mut from, mut first_word) = (0, body);
    for to in starts.iter().map(|&start| start as usize).chain([document.text.len()]) {
        let words = analysis.words[first_word..].partition_point(|word| (word.start as usize) < to);
        let sentence = &document.text[from..to];
        let worth = merit(first_word..first_word + words, sentence, 1.0);
        if words > 0 && (worth > best.0 || best.1.is_empty()) {
            best = (worth, unlabelled(sentence, analysis.words[first_word].start as usize - from));
        }
        (from, first_word) = (to, first_word + words);
    }
    best
}

/// Without a label in capitals, such as "UPDATE 2-", that stands before its `first_word`.
fn unlabelled(text: &str, first_word: usize) -> &str {
    let lead = text[..first_word].split(char::is_lowercase).next().unwrap_or_default();
    lead.rfind(['-', ':']).filter(|&end| end > 3 && !lead[..end].contains('@')).map_or(text, |end| &text[end + 1..])
}

fn is_chatty(text: &str) -> bool {
    text.contains(['?', '!']) || text.split([' ', '\'', '’']).any(|word| matches!(word, "I" | "i" | "my" | "My" | "me"))
}

/// One line, without the links and the retweet prefix, cut to length.
fn tidy(sentence: &str) -> String {
    let words =
        sentence.split_whitespace().filter(|word| !word.starts_with("http://") && !word.starts_with("https://"));
    let mut words = words.skip_while(|word| *word == "RT" || word.starts_with('@') && word.ends_with(':'));
    let mut line = words.by_ref().take(MOST_WORDS).collect::<Vec<_>>().join(" ");
    let limit = line.floor_char_boundary(MOST_WORDS * 16);
    if words.next().is_some() || limit < line.len() {
        line.truncate(limit);
        line.push('…');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_headline_is_one_short_line_of_words() {
        assert_eq!(tidy("RT @desk: Dam  bursts\nin Koda http://a.example/1"), "Dam bursts in Koda");
        assert_eq!(tidy(&"word ".repeat(100)).split(' ').count(), MOST_WORDS);
        assert!(tidy(&"é".repeat(1000)).ends_with("é…"));
    }
}
