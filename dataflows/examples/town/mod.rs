//! The examples' input: ten days of invented posts, with a flood on the fourth and a strike on the eighth.

use groundswell_dataflows::{DAY, Document, HOUR, Time};

/// 2031-03-03.
pub const BEGINS: Time = 1_930_262_400;

const CHATTER: &str = "coffee garden bicycle recipe novel puppy guitar picnic sweater bakery sunset cinema puzzle \
    museum kitchen blanket tomato library concert painting pancake holiday camera laundry candle market sandwich \
    postcard balcony chess piano lemon jacket podcast cousin biscuit pillow orchid ladder teapot";

/// The posts, each from a source of its own.
pub fn posts() -> impl Iterator<Item = Document> {
    let chatter = (0..10 * DAY).step_by(900).map(|time| post(time, "Thinking about", CHATTER));
    let flood = (0..30).map(|at| {
        let details = "streets cellars bridges trams schools shops roads stations tunnels parks";
        post(3 * DAY + 9 * HOUR + 1 + at * 301, "The river floods Lisbon after a storm, closing", details)
    });
    let strike = (0..15).map(|at| {
        let details = "wages pensions shifts safety overtime contracts cranes layoffs rosters bonuses";
        post(7 * DAY + 6 * HOUR + 1 + at * 601, "Dockers strike at the port of Hamburg over", details)
    });
    chatter.chain(flood).chain(strike)
}

/// A post of `lead` and four of `words`. They vary, since copies of one text count as one report.
pub fn post(after: Time, lead: &str, words: &str) -> Document {
    let mut words: Vec<_> = words.split(' ').collect();
    fastrand::Rng::with_seed(after as u64).shuffle(&mut words);
    Document {
        id: format!("post-{after}").into(),
        time: BEGINS + after,
        text: format!("{lead} {} and {}", words[..3].join(", "), words[3]),
        source: format!("user-{after}").into(),
        ..Document::default()
    }
}
