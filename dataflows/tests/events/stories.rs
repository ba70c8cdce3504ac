//! Stories.

use groundswell_dataflows::chronicle::Report;
use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::settings::Method;

use crate::stream::{Run, Stream, label, last_records, settings, the};

#[test]
fn a_story_keeps_its_id_across_a_quiet_gap_and_leaves_other_events_out() {
    let mut stream = Stream::new(1);
    stream.chatter(0, 20 * DAY, 3000);
    stream.happening("crash", "Bergen", "ferry Nordlys captain capsized lifeboats", 2 * DAY, 6 * HOUR, 25);
    stream.happening("trial", "Bergen", "ferry Nordlys captain charged negligence", 14 * DAY, 6 * HOUR, 25);
    stream.happening("fire", "Leeds", "fire warehouse smoke firefighters roof", 14 * DAY, 6 * HOUR, 25);
    let events = last_records(stream.reports(&settings(Method::Auto), 2, Run::Live));
    assert_eq!(the(&events, "crash").story, the(&events, "trial").story);
    assert_ne!(the(&events, "fire").story, the(&events, "trial").story);
}

#[test]
fn when_two_stories_merge_the_older_id_survives() {
    let mut stream = Stream::new(2);
    stream.chatter(0, 8 * DAY, 1200);
    stream.happening("storm", "Cork", "storm surge seawall gusts breakers", 2 * DAY, 3 * HOUR, 20);
    stream.happening("outage", "Limerick", "blackout substation pylons engineers generators", 3 * DAY, 3 * HOUR, 20);
    stream.happening(
        "inquiry",
        "Cork and Limerick",
        "storm surge blackout substation inquiry ministers",
        4 * DAY,
        3 * HOUR,
        40,
    );
    let reports = stream.reports(&settings(Method::Auto), 2, Run::Live);
    let first_story = |wanted: &str| {
        reports.iter().find_map(|report| match report {
            Report::Event(_, record) if label(record) == wanted => Some(record.story),
            _ => None,
        })
    };
    let (older, younger) = (first_story("storm").unwrap(), first_story("outage").unwrap());
    assert_ne!(older, younger);
    let events = last_records(reports);
    assert_eq!(["storm", "outage", "inquiry"].map(|wanted| the(&events, wanted).story), [older; 3]);
}
