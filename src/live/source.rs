//! Where a live run's documents come from. A source runs on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use anyhow::{Result, bail, ensure};
use groundswell_dataflows::document::Document;
use indicatif::ProgressBar;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{follow, stop};
use crate::input::Input;
use crate::state::Store;

/// The arrivals that may wait for the session, each of about half a megabyte at most.
const MOST_ARRIVALS: usize = 16;

/// The choice of source, beside files and standard input.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Source")]
pub struct SourceOptions {
    /// Keep reading FILE as it grows, also when it is rotated
    #[arg(long)]
    follow: bool,

    /// Read a Kafka topic from these brokers, such as host:9092,other:9092
    #[arg(long, value_name = "BROKERS", requires = "kafka_topic", conflicts_with_all = ["follow", "files"])]
    kafka: Option<String>,

    /// The topic, whose messages are JSON documents
    #[arg(long, value_name = "NAME", requires = "kafka")]
    kafka_topic: Option<String>,

    /// A setting of the Kafka client, librdkafka
    #[arg(long, value_name = "NAME=VALUE", requires = "kafka")]
    kafka_option: Vec<String>,
}

/// A source that has not begun.
pub struct Source {
    /// Its silence means that time is passing, which that of a file on disk does not.
    pub is_live: bool,
    read: Reading,
}

/// Sends all the documents, and returns the summary.
type Reading = Box<dyn FnOnce(&Outlet) -> Result<String> + Send>;

/// What a source has to say.
pub enum News {
    Arrival(Arrival),
    /// With the summary of what was read.
    End(Result<String>),
}

/// Some documents, in their order of arrival.
pub struct Arrival {
    pub documents: Vec<Document>,
    /// The source's name, and where it would go on after these.
    pub position: Option<(String, serde_json::Value)>,
}

/// A source's way to the session.
pub struct Outlet {
    sender: SyncSender<News>,
    store: Option<Arc<Store>>,
}

impl Outlet {
    /// Where the source of this `name` stood when the last run ended.
    pub fn position<P: DeserializeOwned>(&self, name: &str) -> Result<Option<P>> {
        self.store.as_ref().map_or(Ok(None), |store| store.position(name))
    }

    /// Waits until there is room for `documents`, which bring the source `name` to `position`.
    pub fn send(&self, documents: Vec<Document>, name: &str, position: &impl Serialize) -> Result<()> {
        self.pass(Arrival { documents, position: Some((name.into(), serde_json::to_value(position)?)) });
        Ok(())
    }

    fn pass(&self, arrival: Arrival) {
        // A session that has gone wants no more.
        _ = self.sender.send(News::Arrival(arrival));
    }
}

impl SourceOptions {
    /// The source that these options and `input` name. It may parse on this many `threads`.
    pub fn source(self, input: Input, threads: usize) -> Result<Source> {
        if self.kafka.is_some() {
            return self.kafka(input);
        }
        if self.follow {
            let [path] = &input.files[..] else { bail!("--follow takes one file") };
            ensure!(path.is_file(), "--follow takes a file that exists, and {} is none", path.display());
            let path = std::path::absolute(path)?;
            return Ok(Source { is_live: true, read: Box::new(move |outlet| follow::read(&path, &input, outlet)) });
        }
        let is_live = input.has_stream();
        // A second thread would hold lines of a pipe that a stop could not give back.
        let mut states = vec![(); if is_live { 1 } else { threads }];
        let read = move |outlet: &Outlet| {
            let consume = |documents| {
                outlet.pass(Arrival { documents, position: None });
                ensure!(!stop::requested(), "stopped");
                Ok(())
            };
            Ok(input.read(&mut states, &ProgressBar::hidden(), |(), batch| Ok(batch), consume)?.summary())
        };
        Ok(Source { is_live, read: Box::new(read) })
    }

    #[cfg(feature = "kafka")]
    fn kafka(self, input: Input) -> Result<Source> {
        let (brokers, topic) = (self.kafka.unwrap_or_default(), self.kafka_topic.unwrap_or_default());
        let topic = super::kafka::Topic::connect(&brokers, topic, &self.kafka_option)?;
        Ok(Source { is_live: true, read: Box::new(move |outlet| topic.read(&input, outlet)) })
    }

    #[cfg(not(feature = "kafka"))]
    fn kafka(self, _: Input) -> Result<Source> {
        bail!("this build has no Kafka client; build one with `cargo install --locked --path . --features kafka`")
    }
}

impl Source {
    /// Begins to read, from the position in `store`.
    pub fn start(self, store: Option<Arc<Store>>) -> Receiver<News> {
        let (sender, receiver) = sync_channel(MOST_ARRIVALS);
        let outlet = Outlet { sender, store };
        std::thread::spawn(move || _ = outlet.sender.send(News::End((self.read)(&outlet))));
        receiver
    }
}
