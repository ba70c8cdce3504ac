//! Entities that came with the input.

use super::lists::Lists;
use super::resolve::Resolver;
use super::watchlist::Watchlist;
use super::{Page, Span};
use crate::analysis::Entity;
use crate::document::{Document, GivenEntity};
use crate::text::{Terms, Tokens, Traits};

/// Canonicalises the given names as if a document listed them, and marks where they occur on the page.
pub(super) fn adopt(
    given: &[GivenEntity],
    page: Page,
    terms: &mut Terms,
    lists: &Lists,
    resolver: &mut Resolver,
    spans: &mut Vec<Span>,
) -> Vec<Entity> {
    let text = given.iter().flat_map(|entity| [&entity.name, "\n\n"]).collect();
    let (list, mut tokens) = (Document { text, ..Document::default() }, Tokens::default());
    tokens.read("", &list.text, terms);
    let mut words = tokens.all.iter().enumerate().filter(|(_, token)| token.is(Traits::WORD)).peekable();
    let (mut named, mut end) = (Vec::new(), 0);
    for entity in given {
        end += entity.name.len() + 2;
        let mut own = std::iter::from_fn(|| words.next_if(|(_, token)| token.bytes().end < end)).map(|(at, _)| at);
        named.extend(own.next().map(|first| Span::new(first..own.last().unwrap_or(first) + 1, entity.kind)));
    }
    lists.find_names(&tokens.all, terms, &mut named);
    let entities = resolver.resolve(Page::new(&list, &tokens, page.language), terms, lists, &mut named, true);
    let mut spellings = Watchlist::default();
    for (index, span) in named.iter().enumerate().filter(|(_, it)| usize::from(it.entity) < entities.len()) {
        spellings.add(&tokens.all[span.tokens.clone()], terms, index);
    }
    let is_name =
        |span: &Span| page.tokens[span.tokens.clone()].iter().any(|it| it.is(Traits::CONTENT | Traits::CAPITALISED));
    let occurrences = spellings.matches(page.tokens, terms, Traits::WORD).into_iter();
    spans.extend(occurrences.map(|(tokens, index)| Span { tokens, ..named[index] }).filter(is_name));
    entities
}
