//! Names by capitalisation.

use super::{Page, Span};
use crate::analysis::Kind;
use crate::text::{Token, Traits};

/// Finds runs of capitalised words.
pub(super) fn find(page: Page, spans: &mut Vec<Span>) {
    let is_name =
        |token: &Token| token.traits.contains(Traits::CAPITALISED | Traits::CONTENT) && !token.is(Traits::CALENDAR);
    for sentence in page.sentences {
        let mut at = sentence.start;
        while at < sentence.end {
            let len = page.tokens[at..].iter().take(4).take_while(|token| is_name(token)).count();
            if len > usize::from(at == sentence.start) {
                spans.push(Span::new(at..at + len, Kind::Other));
            }
            at += len.max(1);
        }
    }
}
