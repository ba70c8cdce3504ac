//! Events from keyword communities.

use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::settings::{Method, Settings};
use groundswell_dataflows::weights::keywords::KeywordKind;

use crate::stream::{Run, Stream, labels, last_records, settings, the};

#[test]
fn every_kind_of_keyword_separates_two_simultaneous_happenings() {
    let mut stream = Stream::new(1);
    stream.chatter(0, 5 * DAY, 600);
    stream.happening("fire", "Leeds", "warehouse smoke firefighters roof chimney", 2 * DAY, 2 * DAY, 40);
    stream.happening("bridge", "Lyon", "bridge barge girder river inspectors", 2 * DAY, 4 * HOUR, 20);
    for keywords in [KeywordKind::Dunning, KeywordKind::Phrases, KeywordKind::PhrasesAndEntities] {
        let events =
            last_records(stream.reports(&Settings { keywords, ..settings(Method::KeyGraph) }, 2, Run::Retrospective));
        assert_eq!(events.len(), 2, "{keywords:?}: {:?}", labels(&events));
        let (fire, bridge) = (the(&events, "fire"), the(&events, "bridge"));
        assert!(fire.documents >= 36 && bridge.documents >= 18, "{keywords:?}");
        // Times spread evenly over a span have a standard deviation of 0.29 of it.
        assert!((10 * HOUR..18 * HOUR).contains(&fire.spread) && bridge.spread < 2 * HOUR);
        assert_eq!(fire.profile.iter().map(|level| level.documents).sum::<u32>(), fire.documents);
    }
}

#[test]
fn the_variance_filter_drops_a_community_whose_documents_differ() {
    let mut stream = Stream::new(2);
    stream.chatter(0, 5 * DAY, 600).happening("vote", "Ohio", "election vote ballot county clerk", DAY, DAY, 30);
    let events = |key_variance| {
        let mut settings = settings(Method::KeyGraph);
        settings.tuning.key_variance = key_variance;
        last_records(stream.reports(&settings, 1, Run::Retrospective)).len()
    };
    assert_eq!((events(0.9), events(0.1)), (1, 0));
}
