//! Bursts by significance.

use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::settings::Method;
use proptest::prelude::*;

use crate::stream::{START, Stream, labels, seeded, the};

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn planted_events_are_found_once_at_any_density(seed: u64, daily in 50..1500usize, day in 3..7i64) {
        let mut stream = Stream::new(seed);
        stream.chatter(0, 8 * DAY, 8 * daily);
        stream.happening("quake", "Valparaiso", "earthquake rubble tremor collapsed rescuers", day * DAY, HOUR, 20);
        stream.happening("strike", "Rotterdam", "dockers strike union picket cranes", 5 * DAY, 2 * DAY, 40);
        let events = stream.events(Method::Burst);
        prop_assert_eq!(events.len(), 2, "{:?}", labels(&events));
        let quake = the(&events, "quake");
        prop_assert!(quake.documents >= 18 && quake.expected < 0.25 * f64::from(quake.observed));
        prop_assert_eq!((quake.peak, quake.detected), (START + day * DAY, START + day * DAY + HOUR));
        prop_assert_eq!(&quake.place.as_ref().unwrap().place.country, b"CL");
        prop_assert!(the(&events, "strike").documents >= 30);
    }

    #[test]
    fn a_steady_stream_or_a_jump_in_volume_gives_no_burst(seed: u64, jump in 0..10usize) {
        let mut stream = Stream::new(seed);
        stream.chatter(0, 8 * DAY, 2400).chatter(6 * DAY, 6 * HOUR, 300 * jump);
        prop_assert_eq!(stream.events(Method::Burst), []);
    }
}
