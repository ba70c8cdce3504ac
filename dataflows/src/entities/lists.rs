//! The user's own names and ignored words, which overrule recognition.

use std::ops::Range;

use super::gazetteer::name_key;
use super::watchlist::Watchlist;
use super::{ReadingSettings, Span};
use crate::analysis::{Entity, Extent, Place};
use crate::key::{Key, KeySet};
use crate::text::{Terms, Token, Tokens, Traits};

/// The code that ISO 3166 leaves for an unknown country.
const UNKNOWN_COUNTRY: [u8; 2] = *b"ZZ";

#[derive(Default)]
pub(super) struct Lists {
    names: Vec<Entity>,
    aliases: Watchlist<u32>,
    ignored: Watchlist<()>,
}

impl Lists {
    /// Also returns the first words of all phrases, which must get [`Traits::WATCHED`].
    pub fn new(settings: &ReadingSettings) -> (Lists, KeySet) {
        let (mut lists, mut first_words) = (Lists::default(), KeySet::default());
        let (mut terms, mut tokens) = (Terms::new(KeySet::default()), Tokens::default());
        for (index, named) in (0..).zip(&settings.names) {
            for alias in named.aliases.iter().chain([&named.name]) {
                tokens.read("", alias, &mut terms);
                first_words.extend(lists.aliases.add(&tokens.all, &terms, index));
                // "Acme Corp" is also written "Acme".
                let core = tokens.all.iter().rposition(|it| it.is(Traits::WORD) && !it.is(Traits::SUFFIX));
                lists.aliases.add(&tokens.all[..core.map_or(0, |last| last + 1)], &terms, index);
            }
            let place = named.coordinates.map(|(latitude, longitude)| Place {
                latitude,
                longitude,
                country: UNKNOWN_COUNTRY,
                extent: Extent::Town,
            });
            let key = name_key(&tokens.all, &terms);
            lists.names.push(Entity { key, kind: named.kind, name: named.name.as_str().into(), place });
        }
        for phrase in &settings.ignored_words {
            tokens.read("", phrase, &mut terms);
            first_words.extend(lists.ignored.add(&tokens.all, &terms, ()));
        }
        (lists, first_words)
    }

    pub fn name(&self, index: u32) -> &Entity {
        &self.names[index as usize]
    }

    /// Whether an entity is ignored by its canonical name, however the document spells it.
    pub fn ignores(&self, entity: Key) -> bool {
        self.ignored.contains(entity)
    }

    /// Puts the user's names in place of the spans that they overlap.
    pub fn find_names(&self, tokens: &[Token], terms: &Terms, spans: &mut Vec<Span>) {
        if self.names.is_empty() {
            return;
        }
        let mut found = self.aliases.matches(tokens, terms, Traits::WATCHED);
        // A company named Apple or IT is not the fruit or the pronoun.
        found.retain(|(range, _)| match &tokens[range.clone()] {
            [word] if word.is(Traits::ENGLISH) => word.is(Traits::ALL_CAPITALS),
            [word] => !word.traits.contains(Traits::LOWER_CASE | Traits::EVERYDAY),
            _ => true,
        });
        drop_overlapping(spans, &found);
        spans.extend(
            found
                .into_iter()
                .map(|(range, index)| Span { user_name: Some(index), ..Span::new(range, self.name(index).kind) }),
        );
        spans.sort_by_key(|span| span.tokens.start);
    }

    /// Makes stop words of the ignored phrases, and drops the spans that they overlap.
    pub fn ignore(&self, tokens: &mut [Token], terms: &Terms, spans: &mut Vec<Span>) {
        let found = self.ignored.matches(tokens, terms, Traits::WATCHED);
        for (range, ()) in &found {
            tokens[range.clone()].iter_mut().for_each(|token| token.traits.remove(Traits::CONTENT));
        }
        drop_overlapping(spans, &found);
    }
}

fn drop_overlapping<T>(spans: &mut Vec<Span>, ranges: &[(Range<usize>, T)]) {
    spans.retain(|span| {
        let next = ranges.partition_point(|(range, _)| range.end <= span.tokens.start);
        ranges.get(next).is_none_or(|(range, _)| range.start >= span.tokens.end)
    });
}
