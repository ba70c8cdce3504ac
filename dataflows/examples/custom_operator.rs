//! Your own operator in the graph: `cargo run --example custom_operator`.
//!
//! It limits each source to one document in a period, so that a few busy accounts cannot make an event.

mod town;

use groundswell_dataflows::key::key_of;
use groundswell_dataflows::periodic::{PerPeriod, Period};
use groundswell_dataflows::timely::dataflow::StreamVec;
use groundswell_dataflows::timely::dataflow::operators::Exchange;
use groundswell_dataflows::{DAY, Document, Failure, HOUR, Job, Record, Settings, detect, ranked};

/// Keeps the first document of each source in each period.
fn throttle<'scope>(documents: StreamVec<'scope, Period, Document>) -> StreamVec<'scope, Period, Document> {
    // The exchange brings all of a source's documents to one worker.
    documents.exchange(|document| key_of(&document.source)).per_period("Throttle", |_, mut documents| {
        // They arrive in any order, which the result must not depend on.
        documents.sort_by_cached_key(|document| (document.source.clone(), document.time, document.identity()));
        documents.dedup_by(|later, first| later.source == first.source);
        documents
    })
}

fn main() -> Result<(), Failure> {
    let campaign = (0..40).map(|at| {
        let details = "salads soups pies cakes wines cheeses olives figs oysters noodles";
        let post = town::post(5 * DAY + 1 + at * 61, "A new restaurant opens in Vienna, serving", details);
        Document { source: format!("promoter-{}", at % 4).into(), ..post }
    });
    let posts: Vec<_> = town::posts().chain(campaign).collect();

    let plain = detect(posts.clone(), Settings::new(HOUR))?;
    let (job, feed) = Job::for_documents(posts, Settings::new(HOUR));
    let throttled = ranked(job.run_with(feed, Vec::new(), |documents, engine| engine.events(throttle(documents)))?);

    let size =
        |events: &[Record], place| events.iter().find(|it| it.headline.contains(place)).map_or(0, |it| it.documents);
    for place in ["Lisbon", "Vienna"] {
        println!("{place}: {} posts, and {} when throttled", size(&plain, place), size(&throttled, place));
    }
    assert_eq!(size(&throttled, "Lisbon"), size(&plain, "Lisbon"));
    assert!(size(&plain, "Vienna") > 4 && size(&throttled, "Vienna") <= 4);
    Ok(())
}
