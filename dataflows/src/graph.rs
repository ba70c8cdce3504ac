//! The whole graph. Every command that finds events builds this one.

use std::sync::Arc;

use timely::dataflow::StreamVec;
use timely::dataflow::operators::vec::Map;

use crate::bursts::operator::{FindBursts, Sight};
use crate::chronicle::{Chronicle, Report, Wanted};
use crate::document::Document;
use crate::keygraph::KeywordGraph;
use crate::periodic::Period;
use crate::settings::Settings;
use crate::sift::operator::{Sift, TakeCensus};
use crate::sift::spam::Screen;
use crate::topics::operator::LearnTopics;
use crate::warm::Prior;
use crate::weights::operator::Weigh;

/// From documents, each at its period and on any worker, to reports on the first worker.
pub fn events<'scope>(
    documents: StreamVec<'scope, Period, Document>,
    settings: &Arc<Settings>,
    prior: Prior,
    wanted: Wanted,
) -> StreamVec<'scope, Period, Report> {
    let sifted = documents.sift(Screen::new(&settings.reading, &settings.ignored_sources));
    let census = sifted.clone().census();
    let topics = sifted.clone().learn_topics(census.clone(), prior.topics, settings);
    let weighed = sifted.weigh(topics, prior.rates, settings);

    let bursts = weighed.clone().sightings(settings).bursts(census.clone(), prior.combinations, settings);

    let keywords = weighed.clone().flat_map(|document| document.graph_nodes());
    let volume = census.clone().flat_map(|census| (census.originals > 0).then_some(census.originals));
    let communities = keywords.keyword_communities(&settings.graph(), volume);

    weighed.chronicle(bursts, communities, census, settings, wanted)
}
