//! The whole graph. Every command that finds events builds this one.

use std::sync::Arc;

use timely::dataflow::StreamVec;
use timely::dataflow::operators::Concat;
use timely::dataflow::operators::vec::Map;

use crate::bursts::operator::{FindBursts, Sight};
use crate::bursts::surges::SampleCounts;
use crate::checkpoint::Keeper;
use crate::chronicle::operator::{Chronicle, Describe};
use crate::chronicle::{Report, Wanted};
use crate::document::Document;
use crate::keygraph::KeywordGraph;
use crate::periodic::Period;
use crate::settings::Settings;
use crate::sift::Census;
use crate::sift::operator::{Sift, TakeCensus};
use crate::sift::spam::Screen;
use crate::topics::operator::LearnTopics;
use crate::warm::Prior;
use crate::weights::Weighed;
use crate::weights::operator::Weigh;

/// From documents, each at its period and on any worker, to reports on the first worker.
///
/// A record on `ticks` says that the wall clock has closed a period, so that events end in a silent stream too.
pub fn events<'scope>(
    documents: StreamVec<'scope, Period, Document>,
    ticks: StreamVec<'scope, Period, ()>,
    settings: &Arc<Settings>,
    prior: Prior,
    wanted: Wanted,
    keeper: &Keeper,
) -> StreamVec<'scope, Period, Report> {
    let sifted = documents.sift(Screen::new(&settings.reading, &settings.ignored_sources), settings.clock, keeper);
    let census = sifted.clone().census();
    let topics = sifted.clone().learn_topics(census.clone(), prior.topics, settings, keeper);
    let weighed = sifted.weigh(census.clone(), topics, prior.rates, settings, keeper);
    detection(weighed, census, ticks, settings, prior.combinations, wanted, keeper)
}

/// The half that reads no text, which a [`Study`](crate::study::Study) runs for each setting.
pub(crate) fn detection<'scope>(
    weighed: StreamVec<'scope, Period, Arc<Weighed>>,
    census: StreamVec<'scope, Period, Census>,
    ticks: StreamVec<'scope, Period, ()>,
    settings: &Arc<Settings>,
    sample: Arc<SampleCounts>,
    wanted: Wanted,
    keeper: &Keeper,
) -> StreamVec<'scope, Period, Report> {
    let bursts = weighed.clone().sightings(settings).bursts(census.clone(), sample, settings, keeper);

    let keywords = weighed.clone().flat_map(|document| document.graph_nodes());
    let volume = census.clone().flat_map(|census| (census.originals > 0).then_some(census.originals));
    let communities = keywords.keyword_communities(&settings.graph(), volume, keeper);

    let closed = census.concat(ticks.map(|()| Census::default()));
    weighed.chronicle(bursts, communities, closed, settings, wanted, keeper).describe(settings, wanted, keeper)
}
