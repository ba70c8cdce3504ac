//! Plays documents on a schedule that is fixed in advance. When the graph falls behind, periods are still due at
//! their appointed moments, so the delay shows as latency instead of slowing the test down.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use groundswell_dataflows::clock::Clock;
use groundswell_dataflows::document::{Document, Time};

use super::queue::{BATCH, Queue};
use crate::gate::Step;

/// A document may go this much after its moment, to share a batch. The close of a period never waits.
const SLACK: Duration = Duration::from_millis(2);

/// When documents are due.
#[derive(Clone, Copy)]
pub enum Schedule {
    /// Documents a second. A period is due to close with the first document after it.
    Rate(f64),
    /// Seconds of the stream a second. A period is due to close at its end.
    Speed(f64),
    /// Everything is due as soon as the queue has room.
    Unpaced,
}

impl Schedule {
    /// The moment of the `number`th document, which is `seconds` into the stream.
    fn due(self, began: Instant, number: u64, seconds: Time) -> Result<Instant> {
        let wait = match self {
            Self::Rate(rate) => number as f64 / rate,
            Self::Speed(speed) => seconds as f64 / speed,
            Self::Unpaced => return Ok(Instant::now()),
        };
        Duration::try_from_secs_f64(wait)
            .ok()
            .and_then(|wait| began.checked_add(wait))
            .context("the schedule is too long")
    }
}

/// Plays `documents`, which are in order of time, and closes their last period. Returns the end of that.
pub fn play(
    documents: impl Iterator<Item = Result<Document>>,
    schedule: Schedule,
    clock: Clock,
    queue: &Queue,
) -> Result<Option<Time>> {
    let push = |documents: &mut Vec<_>, open, due: Instant| {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        queue.push(Step { documents: std::mem::take(documents), open, tick: false }, due);
    };
    let (began, mut documents) = (Instant::now(), documents.peekable());
    let (mut first, mut batch, mut number, mut pushed) = (None, Vec::new(), 0, began);
    while let Some(document) = documents.next().transpose()? {
        let (period, first) = (clock.period_of(document.time), *first.get_or_insert(document.time));
        let due = schedule.due(began, number, document.time - first)?;
        batch.push((period, document));
        number += 1;
        let end = clock.start_of(period + 1);
        let next = documents.peek().and_then(|next| next.as_ref().ok()).map(|next| next.time);
        let closes = next.is_none_or(|next| next >= end);
        if closes || batch.len() == BATCH || due >= pushed + SLACK {
            push(&mut batch, period, due);
            pushed = due;
        }
        if closes {
            push(&mut batch, period + 1, schedule.due(began, number, end - first)?);
        }
        if documents.peek().is_none() {
            return Ok(Some(end));
        }
    }
    Ok(None)
}
