//! Topic models as an operator. A sample of each model interval trains in the background through the
//! next interval, and its models serve the one after, so training never delays a period.

use std::cell::LazyCell;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::vec::Broadcast;

use super::TopicModels;
use super::sample::candidates;
use super::schedule::Schedule;
use crate::analysis::Analysed;
use crate::checkpoint::Keeper;
use crate::lull::Chore;
use crate::periodic::{END, PerPeriod, Period};
use crate::sample::Sample;
use crate::settings::Settings;
use crate::sift::Census;
use crate::sift::operator::Sifted;

/// The topic stage.
pub trait LearnTopics<'scope> {
    /// The models that serve from each period on, on every worker. `first` serves until others do.
    fn learn_topics(
        self,
        census: StreamVec<'scope, Period, Census>,
        first: Arc<TopicModels>,
        settings: &Arc<Settings>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Arc<TopicModels>>;
}

impl<'scope> LearnTopics<'scope> for StreamVec<'scope, Period, Arc<Sifted>> {
    fn learn_topics(
        self,
        census: StreamVec<'scope, Period, Census>,
        first: Arc<TopicModels>,
        settings: &Arc<Settings>,
        keeper: &Keeper,
    ) -> StreamVec<'scope, Period, Arc<TopicModels>> {
        let size = settings.topics.as_ref().map_or(0, |topics| topics.sample_size);
        let interval = settings.clock.periods_in(settings.model_interval);
        // Not the first worker, which must not wait for models while it has events to find.
        let host = keeper.neighbours() - 1;
        let trainer = keeper.on_one(host, "topics", || Trainer {
            interval: None,
            sample: Sample::new(size),
            schedule: Schedule::new(first.is_empty()),
            serving: first,
            training: None,
        });
        let (settings, chore) = (settings.clone(), keeper.chore());
        let models = candidates(self, (size, interval), host, keeper.neighbours()).per_period_with(
            census,
            "topics",
            move |period, sampled, census| {
                let Some(trainer) = trainer.as_ref().filter(|_| period != END) else { return Vec::new() };
                let mut trainer = trainer.borrow_mut();
                let models = trainer.begin(period, &settings, &chore);
                sampled.into_iter().for_each(|read| _ = trainer.sample.offer(read.identity, read));
                trainer.schedule.documents += census.into_iter().sum::<Census>().originals;
                Vec::from_iter(models)
            },
        );
        models.broadcast()
    }
}

/// Models that are being trained. To use or save them is to wait for them.
struct Training(LazyCell<Arc<TopicModels>, Box<dyn FnOnce() -> Arc<TopicModels>>>);

impl Training {
    /// It begins once `period` is through, or when the models are wanted, so as not to take a core from that period.
    fn start(period: Period, chore: Chore, train: impl FnOnce() -> TopicModels + Send + 'static) -> Self {
        let (hold, held) = std::sync::mpsc::channel::<()>();
        chore.put_off(period, move || drop(hold));
        let job = std::thread::spawn(move || {
            _ = held.recv();
            train()
        });
        Self(LazyCell::new(Box::new(move || {
            chore.finish();
            Arc::new(job.join().expect("training does not panic"))
        })))
    }
}

impl Serialize for Training {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (*self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Training {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Arc::deserialize(deserializer).map(|models| Self(LazyCell::new(Box::new(move || models))))
    }
}

#[derive(Serialize, Deserialize)]
struct Trainer {
    interval: Option<u64>,
    sample: Sample<Arc<Analysed>>,
    schedule: Schedule,
    serving: Arc<TopicModels>,
    training: Option<Training>,
}

impl Trainer {
    /// The models that take over, if `period` is in a new interval and there are any.
    fn begin(&mut self, period: Period, settings: &Settings, chore: &Chore) -> Option<Arc<TopicModels>> {
        let interval = period / settings.clock.periods_in(settings.model_interval);
        match self.interval.replace(interval) {
            None => Some(self.serving.clone()),
            Some(last) if last == interval => None,
            Some(_) => {
                let topics = settings.topics.as_ref()?;
                let documents = self.schedule.end_interval(topics.rebuild_documents)?;
                let trained = self.training.take().map(|training| Arc::clone(&training.0));
                self.serving = trained.clone().unwrap_or_else(|| self.serving.clone());
                let (sample, previous, topics) = (self.sample.take(), self.serving.clone(), topics.clone());
                self.training = Some(Training::start(period, chore.clone(), move || {
                    previous.rebuild(&sample.into_documents(), documents, &topics)
                }));
                trained
            }
        }
    }
}
