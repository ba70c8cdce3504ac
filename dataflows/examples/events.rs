//! Events from an iterator of documents: `cargo run --example events`.

mod town;

use groundswell_dataflows::{DAY, Failure, HOUR, Settings, detect};

fn main() -> Result<(), Failure> {
    let events = detect(town::posts(), Settings::new(HOUR))?;
    for event in events.iter().take(2) {
        println!("day {}, {} posts: {}", (event.start - town::BEGINS) / DAY + 1, event.documents, event.headline);
    }
    assert!(events[0].headline.contains("Lisbon") && events[1].headline.contains("Hamburg"));
    Ok(())
}
