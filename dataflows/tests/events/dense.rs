//! Streams so dense that their documents are compared in waves.

use groundswell_dataflows::clock::HOUR;
use groundswell_dataflows::settings::Method;

use crate::stream::{Run, Stream, last_records, settings, the};

/// 4,000 posts an hour, with a flood in the last minute of one hour and a small happening in the next.
fn crowded() -> Stream {
    let mut stream = Stream::new(1);
    let quake = "quake tremor rubble collapsed rescuers magnitude aftershock trapped";
    stream.chatter(0, 4 * HOUR, 16_000).happening("quake", "Izmir", quake, 3 * HOUR - 60, 60, 1500);
    stream.happening("bridge", "Lyon", "bridge barge girder closed inspectors", 3 * HOUR, 60, 15);
    stream
}

#[test]
fn a_flood_within_one_minute_is_one_event_and_hides_no_small_one() {
    let events = crowded().events(Method::Auto);
    assert_eq!((the(&events, "quake").documents, the(&events, "bridge").documents), (1500, 15));
}

#[test]
fn each_copy_counts_once_with_its_original() {
    let mut stream = crowded();
    let original = stream.documents.last().unwrap().text.clone();
    (0..700).for_each(|copy| _ = stream.post("copy", 3 * HOUR + 60 + copy, original.clone()));
    for method in [Method::Auto, Method::Burst] {
        let events = stream.events(method);
        assert_eq!(the(&events, "bridge").documents, 715, "{method:?}");
    }
}

#[test]
fn the_result_is_the_same_for_any_workers_and_order() {
    let mut stream = crowded();
    for (method, workers) in [(Method::Auto, 7), (Method::Burst, 4), (Method::KeyGraph, 5)] {
        let alone = last_records(stream.reports(&settings(method), 1, Run::Causal));
        stream.random.shuffle(&mut stream.documents);
        assert!(!alone.is_empty());
        assert_eq!(last_records(stream.reports(&settings(method), workers, Run::Live)), alone);
    }
}
