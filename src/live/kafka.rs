//! A Kafka topic. Offsets are kept in the state folder, in the same commit as their documents, and not in a
//! consumer group.
//!
//! Partitions are merged by the time of their documents. Otherwise a backlog would arrive one partition after
//! another, and all but the first would be late.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use groundswell_dataflows::document::Document;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

use super::source::Outlet;
use super::stop;
use crate::input::{Input, LineReader};
use crate::output::{count, say};

const CONNECTING: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);
/// How often new partitions are looked for, and a lasting failure is mentioned.
const REFRESH: Duration = Duration::from_secs(60);
/// The others wait this long for a partition that is behind and sends nothing.
const PATIENCE: Duration = Duration::from_secs(10);
/// The skipped messages that are named.
const NAMED: u64 = 5;
const BATCH: usize = 512;
/// A partition is paused while about this many of its messages wait for the others.
const MOST_WAITING: usize = 8192;

/// The next offset of each partition.
type Offsets = BTreeMap<i32, i64>;

struct Partition {
    waiting: VecDeque<(i64, Vec<Document>)>,
    /// When it last showed that it has more, unless it has been read to its end.
    behind: Option<Instant>,
    paused: bool,
}

/// A topic that exists.
pub struct Topic {
    consumer: BaseConsumer,
    name: String,
    partitions: BTreeMap<i32, Partition>,
    offsets: Offsets,
    complained: Option<Instant>,
    not_json: u64,
}

impl Topic {
    /// Fails unless one of `brokers` answers and has the topic.
    pub fn connect(brokers: &str, name: String, options: &[String]) -> Result<Self> {
        let mut config = ClientConfig::new();
        config.set("group.id", "groundswell").set("auto.offset.reset", "earliest").set("fetch.queue.backoff.ms", "20");
        for option in options {
            let (setting, value) = option.split_once('=').context("--kafka-option takes NAME=VALUE")?;
            config.set(setting, value);
        }
        config.set("bootstrap.servers", brokers).set("enable.auto.commit", "false").set("enable.partition.eof", "true");
        let consumer = config.create().map_err(|error| match error {
            // The value may be a password.
            KafkaError::ClientConfig(_, cause, setting, _) => anyhow::anyhow!("--kafka-option {setting}: {cause}"),
            other => other.into(),
        })?;
        let topic = Self {
            consumer,
            name,
            partitions: BTreeMap::new(),
            offsets: Offsets::new(),
            complained: None,
            not_json: 0,
        };
        topic.list(CONNECTING).with_context(|| format!("cannot read the Kafka topic {} at {brokers}", topic.name))?;
        Ok(topic)
    }

    /// Reads until a stop is requested, and returns the summary.
    pub fn read(mut self, input: &Input, outlet: &Outlet) -> Result<String> {
        let source = format!("kafka:{}", self.name);
        let mut reader = LineReader::new(input, &source);
        self.offsets = outlet.position(&source)?.unwrap_or_default();
        self.assign(self.list(CONNECTING)?)?;
        let mut refreshed = Instant::now();
        while !stop::requested() {
            self.fetch(&mut reader)?;
            while let Some(documents) = self.release() {
                outlet.send(documents, &source, &self.offsets)?;
            }
            self.throttle()?;
            if refreshed.elapsed() >= REFRESH {
                self.assign(self.list(Duration::from_secs(1)).unwrap_or_default())?;
                refreshed = Instant::now();
            }
        }
        let summary = reader.tally().summary();
        Ok(if self.not_json == 0 { summary } else { format!("{summary}; skipped {}", count(self.not_json, "message")) })
    }

    fn list(&self, patience: Duration) -> Result<Vec<i32>> {
        let metadata = self.consumer.fetch_metadata(Some(&self.name), patience)?;
        match metadata.topics() {
            [topic] if topic.error().is_none() => {
                Ok(topic.partitions().iter().map(|partition| partition.id()).collect())
            }
            [topic] => bail!("{}", topic.error().map_or(RDKafkaErrorCode::Unknown, RDKafkaErrorCode::from)),
            _ => bail!("the broker does not know it"),
        }
    }

    fn assign(&mut self, mut numbers: Vec<i32>) -> Result<()> {
        numbers.retain(|number| !self.partitions.contains_key(number));
        for number in numbers {
            let stored = self.offsets.get(&number).copied();
            if let Some(stored) = stored
                && let Ok((first, _)) = self.consumer.fetch_watermarks(&self.name, number, CONNECTING)
                && first > stored
            {
                let lost = count((first - stored) as u64, "unread message");
                say(format_args!("Kafka has deleted {lost} of partition {number} of {}", self.name));
            }
            let mut list = TopicPartitionList::new();
            list.add_partition_offset(&self.name, number, stored.map_or(Offset::Beginning, Offset::Offset))?;
            self.consumer.incremental_assign(&list)?;
            self.partitions
                .insert(number, Partition { waiting: VecDeque::new(), behind: Some(Instant::now()), paused: false });
        }
        Ok(())
    }

    /// Takes in the messages that are there or come soon.
    fn fetch(&mut self, reader: &mut LineReader) -> Result<()> {
        let deadline = Instant::now() + POLL;
        for _ in 0..BATCH {
            match self.consumer.poll(deadline.saturating_duration_since(Instant::now())) {
                None => break,
                Some(Ok(message)) => {
                    let documents = match one_line(message.payload().unwrap_or_default()) {
                        Some(line) => reader.parse(&line)?,
                        None => {
                            self.not_json += 1;
                            if self.not_json <= NAMED {
                                let (partition, offset) = (message.partition(), message.offset());
                                say(format_args!(
                                    "skipped offset {offset} of partition {partition}: it is no JSON object"
                                ));
                            }
                            Vec::new()
                        }
                    };
                    if let Some(partition) = self.partitions.get_mut(&message.partition()) {
                        partition.waiting.push_back((message.offset(), documents));
                        partition.behind = Some(Instant::now());
                    }
                }
                Some(Err(KafkaError::PartitionEOF(number))) => {
                    self.partitions.entry(number).and_modify(|partition| partition.behind = None);
                }
                Some(Err(error @ KafkaError::MessageConsumptionFatal(_))) => {
                    bail!("cannot read {}: {error}", self.name)
                }
                Some(Err(error)) if self.complained.is_none_or(|last| last.elapsed() >= REFRESH) => {
                    say(format_args!("Kafka: {error}; trying again"));
                    self.complained = Some(Instant::now());
                }
                Some(Err(_)) => {}
            }
        }
        Ok(())
    }

    /// The next documents in order of time, as far as no partition may still bring earlier ones.
    fn release(&mut self) -> Option<Vec<Document>> {
        let (now, mut released) = (Instant::now(), None::<Vec<Document>>);
        let awaited = |it: &Partition| it.waiting.is_empty() && it.behind.is_some_and(|heard| now - heard < PATIENCE);
        while released.as_ref().is_none_or(|documents| documents.len() < BATCH)
            && !self.partitions.values().any(awaited)
        {
            // A date beyond the wall clock must not hold its partition back for as long as others have messages.
            let wall = jiff::Timestamp::now().as_second();
            let time = |documents: &[Document]| documents.first().map(|first| first.time).filter(|&time| time <= wall);
            let heads = self.partitions.iter().filter_map(|(&number, it)| Some((time(&it.waiting.front()?.1), number)));
            let Some((_, number)) = heads.min() else { break };
            let (offset, documents) = self.partitions.get_mut(&number)?.waiting.pop_front()?;
            self.offsets.insert(number, offset + 1);
            released.get_or_insert_default().extend(documents);
        }
        released
    }

    fn throttle(&mut self) -> Result<()> {
        for (&number, partition) in &mut self.partitions {
            let full = partition.waiting.len() >= if partition.paused { MOST_WAITING / 2 } else { MOST_WAITING };
            if std::mem::replace(&mut partition.paused, full) != full {
                let mut list = TopicPartitionList::new();
                list.add_partition(&self.name, number);
                if full {
                    self.consumer.pause(&list)?
                } else {
                    self.consumer.resume(&list)?
                }
                partition.behind = partition.behind.map(|_| Instant::now());
            }
        }
        Ok(())
    }
}

/// A message as one line, in which a break was only white space. Anything but an object is kept from the reader,
/// which would take a first such line for the header of a table.
fn one_line(payload: &[u8]) -> Option<Vec<u8>> {
    let object = Some(payload.trim_ascii()).filter(|text| text.starts_with(b"{") && text.ends_with(b"}"))?;
    Some(object.iter().map(|&byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte }).collect())
}
