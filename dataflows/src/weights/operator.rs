//! Weighing as an operator. Each worker sends the counts of its documents' terms to their shards, gets the terms'
//! rates back, and weighs its own documents by them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Concat, Exchange};

use super::Weighed;
use super::rates::{Rates, Shard, TermRate};
use super::vocabulary::{Numbering, TermCount, Vocabulary};
use super::weigh::{Numbered, Scales, names};
use crate::checkpoint::Keeper;
use crate::clock::Pace;
use crate::periodic::{PerPeriod, Period, shard_of};
use crate::settings::Settings;
use crate::sift::Census;
use crate::sift::operator::Sifted;
use crate::topics::TopicModels;

/// Something for each of a reader's terms whose shard has one owner, in the order of the reader's vocabulary.
#[derive(Clone, Serialize, Deserialize)]
struct Letter<T> {
    /// The worker that has the documents.
    reader: usize,
    /// The worker that has the shards.
    owner: usize,
    terms: Vec<T>,
}

/// What a worker must know before it weighs a period.
#[derive(Clone)]
enum News {
    Rates(Letter<TermRate>),
    Topics(Arc<TopicModels>),
}

/// One worker's documents of one period.
struct Batch {
    sifted: Arc<Sifted>,
    vocabulary: Vocabulary,
}

/// The stage between topics and counting.
pub trait Weigh<'scope> {
    /// Gives each document its topic, word weights, gist and keywords. Every worker must see `census` and `topics`,
    /// whose models serve from their period on.
    fn weigh(
        self,
        census: StreamVec<'scope, Period, Census>,
        topics: StreamVec<'scope, Period, Arc<TopicModels>>,
        rates: Rates,
        settings: &Arc<Settings>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Arc<Weighed>>;
}

impl<'scope> Weigh<'scope> for StreamVec<'scope, Period, Arc<Sifted>> {
    fn weigh(
        self,
        census: StreamVec<'scope, Period, Census>,
        topics: StreamVec<'scope, Period, Arc<TopicModels>>,
        rates: Rates,
        settings: &Arc<Settings>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Arc<Weighed>> {
        let (worker, workers, mut numbering) = (self.scope().index(), self.scope().peers(), Numbering::default());
        let batches = self.map(move |sifted| {
            let vocabulary = numbering.number(sifted.documents().map(|kept| (&*kept.read, kept.original.is_none())));
            Arc::new(Batch { sifted, vocabulary })
        });
        let counts = batches.clone().flat_map(move |batch| divide(&batch.vocabulary.counts, worker, workers));
        let news = look_up(counts, census, rates, settings, keeper).map(News::Rates).concat(topics.map(News::Topics));
        let (serving, settings) = (keeper.replicated("serving topics", Arc::<TopicModels>::default), settings.clone());
        let mut scales = Scales::default();
        batches.per_period_with(news, "weights", move |_, batches, news| {
            let (mut topics, mut rates) = (serving.borrow_mut(), vec![Vec::new().into_iter(); workers]);
            for item in news {
                match item {
                    News::Topics(models) => *topics = models,
                    News::Rates(letter) => rates[letter.owner] = letter.terms.into_iter(),
                }
            }
            let Some(batch) = batches.first() else { return Vec::new() };
            let rate = |count: &TermCount| rates[shard_of(count.term) % workers].next().expect("each term is answered");
            let rates: Vec<_> = batch.vocabulary.counts.iter().map(rate).collect();
            batch.weigh(&rates, &topics, &mut scales, &settings, worker)
        })
    }
}

/// The letters that tell each worker of the `counts` that belong to its shards.
fn divide(counts: &[TermCount], reader: usize, workers: usize) -> impl Iterator<Item = Letter<TermCount>> + use<> {
    let letter = |owner| Letter { reader, owner, terms: Vec::with_capacity(counts.len() / workers * 9 / 8) };
    let mut letters: Vec<_> = (0..workers).map(letter).collect();
    counts.iter().for_each(|&count| letters[shard_of(count.term) % workers].terms.push(count));
    letters.into_iter().filter(|letter| !letter.terms.is_empty())
}

/// Adds each period's counts to their shards, and answers every letter with the rates of its terms.
fn look_up<'scope>(
    counts: StreamVec<'scope, Period, Letter<TermCount>>,
    census: StreamVec<'scope, Period, Census>,
    rates: Rates,
    settings: &Arc<Settings>,
    keeper: &Keeper,
) -> StreamVec<'scope, Period, Letter<TermRate>> {
    let stream = keeper.replicated("totals", || (Pace::default(), rates.totals));
    let (shards, pruning, settings) = (keeper.sharded_from("terms", rates.shards), keeper.chore(), settings.clone());
    let answers = counts.exchange(|letter| letter.owner as u64).per_period_with(
        census,
        "rates",
        move |period, letters, census| {
            let pruned = shards.clone();
            pruning.put_off(period, move || pruned.borrow_mut().iter_mut().for_each(Shard::prune));
            let ((pace, totals), shards) = (&mut *stream.borrow_mut(), &mut *shards.borrow_mut());
            let (documents, tuning) = (census.into_iter().sum::<Census>().originals, &settings.tuning);
            if documents > 0 {
                totals.fade(shards, pace.advance(settings.clock, period, documents), tuning);
                totals.add(shards, letters.iter().flat_map(|letter| &letter.terms), documents);
            }
            let answer = |Letter { reader, owner, terms }: Letter<TermCount>| Letter {
                reader,
                owner,
                terms: totals.rates(shards, &terms, tuning),
            };
            letters.into_iter().map(answer).collect()
        },
    );
    answers.exchange(|letter| letter.reader as u64)
}

impl Batch {
    fn weigh(
        &self,
        rates: &[TermRate],
        topics: &TopicModels,
        scales: &mut Scales,
        settings: &Settings,
        worker: usize,
    ) -> Vec<Arc<Weighed>> {
        let Vocabulary { counts, numbers } = &self.vocabulary;
        let mut unread = &numbers[..];
        let weighed = self.sifted.documents().map(|kept| {
            let (document, analysis) = (&kept.read.document, &kept.read.analysis);
            let numbers = unread.split_off(..analysis.words.len()).expect("every word has a number");
            let source = *unread.split_off_first().expect("so has every source") as usize;
            let own_source = document.source.is_empty() || rates[source].dominant;
            let words = Numbered { counts, rates, numbers };
            let (weights, gist) = scales.weigh(analysis, words, &settings.tuning);
            let keywords = settings.keyword_kind().filter(|_| kept.original.is_none());
            Arc::new(Weighed {
                identity: kept.identity,
                time: document.time,
                source: if own_source { kept.identity } else { counts[source].term },
                original: kept.original,
                read: kept.read.clone(),
                topic: topics.label(analysis).cloned(),
                names: names(analysis, &weights),
                weights,
                home: worker as u32,
                gist,
                keywords: keywords.map(|kind| kind.extract(analysis, words, &settings.tuning)).unwrap_or_default(),
            })
        });
        weighed.collect()
    }
}
