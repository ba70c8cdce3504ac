//! What a sample of an archive tells before the first period, so that its first days are not all new.

use std::sync::Arc;

use rayon::prelude::*;

use crate::bursts::combinations::{Members, is_telling};
use crate::bursts::surges::SampleCounts;
use crate::document::Document;
use crate::key::KeySet;
use crate::settings::Settings;
use crate::sift::copies::fingerprints;
use crate::sift::spam::Screen;
use crate::topics::TopicModels;
use crate::weights::rates::Rates;
use crate::weights::vocabulary::Numbering;

/// The state that the graph starts from.
#[derive(Clone)]
pub struct Prior {
    /// How usual each word is.
    pub rates: Rates,
    /// How usual each combination of entities and topic is.
    pub combinations: Arc<SampleCounts>,
    /// The first topic models.
    pub topics: Arc<TopicModels>,
}

impl Prior {
    /// Learns from a `sample`, in order of identity. Without one, the graph knows nothing in advance.
    pub fn learn(sample: Vec<Document>, settings: &Settings) -> Self {
        let batch = sample.len().div_ceil(rayon::current_num_threads()).max(1);
        let screen = || Screen::new(&settings.reading, &settings.ignored_sources);
        let read =
            sample.into_par_iter().with_min_len(batch).map_init(screen, |screen, document| screen.read(document).ok());
        let mut sample: Vec<_> = read.flatten_iter().map(Arc::new).collect();
        let mut seen = KeySet::default();
        sample.retain(|read| seen.insert(fingerprints(read)[0].band));
        let documents = sample.len() as u64;
        let (rates, (topics, combinations)) = rayon::join(
            || {
                Rates::warmed(
                    &Numbering::default().number(sample.iter().map(|read| (&**read, true))).counts,
                    documents,
                    &settings.tuning,
                )
            },
            || {
                let topics =
                    settings.topics.as_ref().map(|topics| TopicModels::default().rebuild(&sample, documents, topics));
                let (topics, mut counts) =
                    (topics.unwrap_or_default(), SampleCounts { documents, ..SampleCounts::default() });
                for read in &sample {
                    let topic = topics.label(&read.analysis).map(|topic| topic.key);
                    let members = Members::new(read.analysis.salient().iter().map(|entity| entity.key), topic);
                    for subset in members.subsets().filter(|&subset| is_telling(subset)) {
                        *counts.combinations.entry(members.key(subset)).or_default() += 1;
                    }
                }
                (topics, counts)
            },
        );
        Self { rates, combinations: Arc::new(combinations), topics: Arc::new(topics) }
    }
}
