//! From mentions to distinct entities.

use super::{Page, Span, UserName};
use crate::analysis::Entity;
use crate::key::{combine, key_of};
use crate::text::Terms;

/// Numbers the spans by entity.
pub(super) fn resolve(page: Page, terms: &Terms, names: &[UserName], spans: &mut [Span]) -> Vec<Entity> {
    let mut entities: Vec<Entity> = Vec::new();
    for span in spans.iter_mut().take(1000) {
        let words = page.tokens[span.tokens.clone()].iter().map(|token| terms[token.term].folded);
        let (key, name) = match span.user_name {
            Some(index) => (combine(1, key_of(&names[index as usize].name)), names[index as usize].name.as_str()),
            None => (words.fold(1, combine), page.spelling(span.tokens.clone())),
        };
        span.entity = entities.iter().position(|entity| entity.key == key).unwrap_or_else(|| {
            entities.push(Entity { key, kind: span.kind, name: name.into(), place: None });
            entities.len() - 1
        }) as u16;
    }
    entities
}
