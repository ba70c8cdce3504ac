//! The default method.

use std::collections::BTreeSet;

use groundswell_dataflows::chronicle::{Change, Report};
use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::settings::Method;
use proptest::prelude::*;

use crate::stream::{Run, START, Stream, label, labels, last_records, seeded, settings, the};

const FIRE: &str = "fire warehouse smoke firefighters roof";
const BRIDGE: &str = "bridge barge girder closed inspectors";

#[test]
fn a_fire_with_20_posts_in_an_hour_outranks_50_daily_posts_on_the_weather() {
    let mut stream = Stream::new(1);
    stream.chatter(0, 10 * DAY, 1000);
    stream.happening("weather", "Dublin", "weather cloudy showers breeze forecast", 0, 10 * DAY, 500);
    stream.happening("fire", "Leeds", FIRE, 7 * DAY, HOUR, 20);
    let events = stream.events(Method::Auto);
    assert_eq!((label(&events[0]), events[0].documents), ("fire", 20));
}

#[test]
fn thirty_copies_of_one_article_lose_to_eight_independent_reports() {
    let mut stream = Stream::new(2);
    stream.chatter(0, 6 * DAY, 900).happening("bridge", "Lyon", BRIDGE, 4 * DAY, 3 * HOUR, 8);
    for copy in 0..30 {
        stream.post(
            "copy",
            4 * DAY + copy * 60,
            "Fire in Leeds destroys a warehouse as firefighters battle smoke".into(),
        );
    }
    let events = stream.events(Method::Auto);
    assert_eq!(labels(&events)[..2], ["bridge", "copy"]);
    assert_eq!((events[1].documents, events[1].observed), (30, 1));
}

#[test]
fn three_hundred_posts_over_ten_months_reveal_the_25_that_belong_together() {
    let mut stream = Stream::new(3);
    stream.chatter(0, 300 * DAY, 275).happening("bridge", "Lyon", BRIDGE, 100 * DAY, 40 * DAY, 25);
    let events = stream.events(Method::Auto);
    assert_eq!((label(&events[0]), events[0].documents), ("bridge", 25));
}

#[test]
fn a_stream_with_one_post_a_period_still_ages() {
    let mut stream = Stream::new(9);
    for hour in 0..3000 {
        match hour {
            100..110 | 2900..2910 => stream.happening("fire", "Leeds", FIRE, hour * HOUR, HOUR, 1),
            _ => stream.chatter(hour * HOUR, HOUR, 1),
        };
    }
    let fires = stream.events(Method::Auto).into_iter().filter(|event| label(event) == "fire");
    assert_eq!(Vec::from_iter(fires.map(|fire| fire.documents)), [10, 10]);
}

#[test]
fn two_reports_are_an_event_ranked_last_even_without_a_name() {
    let mut stream = Stream::new(4);
    stream.chatter(0, 3 * DAY, 60).happening("fire", "Leeds", FIRE, DAY, HOUR, 10);
    stream.post("whale", DAY, "A stranded whale was refloated by volunteers at high tide".into());
    stream.post("whale", DAY + HOUR, "Volunteers free whale stranded on the mudflats".into());
    let events = stream.events(Method::Auto);
    assert_eq!((label(&events[0]), label(&events[events.len() - 1])), ("fire", "whale"));
    assert_eq!((the(&events, "whale").observed, the(&events, "whale").entities.len()), (2, 0));
}

#[test]
fn one_source_repeating_itself_is_no_event_unless_it_is_the_whole_wire() {
    let mut stream = Stream::new(5);
    stream.happening("fire", "Leeds", FIRE, 3 * DAY, HOUR, 30);
    stream.documents.iter_mut().for_each(|document| document.source = "crank".into());
    stream.chatter(0, 5 * DAY, 600);
    assert!(!labels(&stream.events(Method::Auto)).contains(&"fire"));
    stream.documents.iter_mut().for_each(|document| document.source = "wire".into());
    assert_eq!(labels(&stream.events(Method::Auto))[0], "fire");
}

#[test]
fn an_archive_too_short_for_a_history_still_has_events() {
    let mut stream = Stream::new(6);
    stream
        .chatter(0, HOUR, 100)
        .happening("fire", "Leeds", FIRE, 0, HOUR, 20)
        .happening("bridge", "Lyon", BRIDGE, 0, HOUR, 9);
    assert_eq!(labels(&stream.events(Method::Auto))[..2], ["fire", "bridge"]);
}

#[test]
fn an_event_is_found_in_one_passage_of_long_posts_and_headed_by_it() {
    let mut stream = Stream::new(7);
    stream.chatter(0, 6 * DAY, 600).happening("fire", "Leeds", FIRE, 4 * DAY, 5 * HOUR, 15);
    for at in 0..stream.documents.len() {
        let (before, after) = (stream.filler(90), stream.filler(90));
        stream.documents[at].text = format!("The {before}. {} The {after}.", stream.documents[at].text);
    }
    let events = stream.events(Method::Auto);
    assert!(the(&events, "fire").documents >= 13 && events[0].headline.contains("in Leeds"), "{:?}", events[0]);
}

#[test]
fn a_stray_mention_days_before_does_not_date_an_event() {
    let mut stream = Stream::new(8);
    stream.chatter(0, 8 * DAY, 1600).happening("stray", "Leeds", FIRE, 3 * DAY, HOUR, 2);
    stream.happening("fire", "Leeds", FIRE, 5 * DAY, 6 * HOUR, 40);
    let events = stream.events(Method::Auto);
    assert!(events[0].start >= START + 5 * DAY && events[0].detected > events[0].start && events[0].documents == 40);
    assert_eq!(events.iter().map(|event| event.id).collect::<BTreeSet<_>>().len(), events.len());
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn live_changes_end_where_a_causal_run_does_for_any_workers_and_order(
        seed: u64,
        workers in 2..6usize,
        method in prop::sample::select(vec![Method::Auto, Method::Burst, Method::KeyGraph]),
    ) {
        let mut stream = Stream::new(seed);
        stream.chatter(0, 12 * DAY, 1500).happening("fire", "Leeds", FIRE, 2 * DAY, 2 * DAY, 40);
        stream.happening("bridge", "Lyon", BRIDGE, 11 * DAY, DAY, 30);
        let once = last_records(stream.reports(&settings(method), 1, Run::Causal));
        stream.random.shuffle(&mut stream.documents);
        stream.documents.extend_from_within(..100);
        let reports = stream.reports(&settings(method), workers, Run::Live);
        let fire = the(&once, "fire").id;
        let changes: Vec<_> = reports.iter().filter_map(|report| match report {
            Report::Event(change, record) if record.id == fire => Some(*change),
            _ => None,
        }).collect();
        prop_assert_eq!((changes[0], changes[1], changes[changes.len() - 1]), (Change::New, Change::Updated, Change::Ended));
        prop_assert_eq!(last_records(reports), once);
    }
}
