//! Weighing as an operator. Every worker keeps the same table of term rates, fed by the counts of
//! all workers, and weighs its own documents against it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::Concat;
use timely::dataflow::operators::vec::{Broadcast, Map};

use super::Weighed;
use super::rates::Rates;
use super::vocabulary::{Numbering, TermCount, Vocabulary};
use super::weigh::{Numbered, Scales, names};
use crate::checkpoint::Keeper;
use crate::clock::Pace;
use crate::periodic::{PerPeriod, Period};
use crate::settings::Settings;
use crate::sift::operator::Sifted;
use crate::topics::TopicModels;

/// What every worker must know before it weighs a period.
#[derive(Clone, Serialize, Deserialize)]
enum News {
    Terms { counts: Arc<[TermCount]>, documents: u64 },
    Topics(Arc<TopicModels>),
}

#[derive(Serialize, Deserialize)]
struct Weigher {
    pace: Pace,
    rates: Rates,
    topics: Arc<TopicModels>,
    #[serde(skip)]
    scales: Scales,
}

/// The stage between topics and counting.
pub trait Weigh<'scope> {
    /// Gives each document its topic, word weights, gist and keywords. Models on `topics`, which
    /// every worker must see, serve from their period on.
    fn weigh(
        self,
        topics: StreamVec<'scope, Period, Arc<TopicModels>>,
        rates: Rates,
        settings: &Arc<Settings>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Arc<Weighed>>;
}

impl<'scope> Weigh<'scope> for StreamVec<'scope, Period, Arc<Sifted>> {
    fn weigh(
        self,
        topics: StreamVec<'scope, Period, Arc<TopicModels>>,
        rates: Rates,
        settings: &Arc<Settings>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Arc<Weighed>> {
        let mut numbering = Numbering::default();
        let batches = self.map(move |sifted| {
            let documents = sifted.documents().map(|kept| (&*kept.read, kept.original.is_none()));
            let Vocabulary { counts, numbers } = numbering.number(documents);
            Arc::new(Batch { sifted, counts: counts.into(), numbers })
        });
        let terms = batches
            .clone()
            .map(|batch| News::Terms { counts: batch.counts.clone(), documents: batch.sifted.census.originals });
        let settings = settings.clone();
        let fresh = || Weigher { pace: Pace::default(), rates, topics: Arc::default(), scales: Scales::default() };
        let weigher = keeper.replicated("weights", fresh);
        batches.per_period_with(
            terms.broadcast().concat(topics.map(News::Topics)),
            "weights",
            move |period, batches, news| {
                let mut weigher = weigher.borrow_mut();
                weigher.learn(period, &news, &settings);
                batches.iter().flat_map(|batch| weigher.weigh(batch, &settings)).collect()
            },
        )
    }
}

struct Batch {
    sifted: Arc<Sifted>,
    counts: Arc<[TermCount]>,
    numbers: Vec<u32>,
}

impl Weigher {
    fn learn(&mut self, period: Period, news: &[News], settings: &Settings) {
        let (mut parts, mut total) = (Vec::new(), 0);
        for item in news {
            match item {
                News::Topics(models) => self.topics = models.clone(),
                News::Terms { counts, documents } => {
                    parts.push(&counts[..]);
                    total += documents;
                }
            }
        }
        if total > 0 {
            self.rates.fade(self.pace.advance(settings.clock, period, total), &settings.tuning);
            self.rates.add(parts, total);
        }
    }

    fn weigh(&mut self, batch: &Batch, settings: &Settings) -> Vec<Arc<Weighed>> {
        let rates = self.rates.of(&batch.counts, &settings.tuning);
        let mut unread = &batch.numbers[..];
        let weighed = batch.sifted.documents().map(|kept| {
            let (document, analysis) = (&kept.read.document, &kept.read.analysis);
            let numbers = unread.split_off(..analysis.words.len()).expect("every word has a number");
            let source = *unread.split_off_first().expect("so has every source") as usize;
            let own_source = document.source.is_empty() || rates[source].dominant;
            let words = Numbered { counts: &batch.counts, rates: &rates, numbers };
            let (weights, gist) = self.scales.weigh(analysis, words, &settings.tuning);
            let keywords = settings.keyword_kind().filter(|_| kept.original.is_none());
            Arc::new(Weighed {
                identity: kept.read.identity,
                time: document.time,
                source: if own_source { kept.read.identity } else { batch.counts[source].term },
                original: kept.original,
                read: kept.read.clone(),
                topic: self.topics.label(analysis).cloned(),
                names: names(analysis, &weights),
                weights,
                gist,
                keywords: keywords.map(|kind| kind.extract(analysis, words, &settings.tuning)).unwrap_or_default(),
            })
        });
        weighed.collect()
    }
}
