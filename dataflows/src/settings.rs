//! All that decides a run's result, apart from its documents.

use serde::{Deserialize, Serialize};

use crate::bursts::thresholds::Thresholds;
use crate::clock::{Clock, DAY, HOUR};
use crate::document::Time;
use crate::entities::ReadingSettings;
use crate::keygraph::GraphSettings;
use crate::topics::TopicSettings;
use crate::tuning::Tuning;
use crate::weights::keywords::KeywordKind;

/// How events are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Keyword groups, bursts and communities of rising words, fused.
    #[default]
    Auto,
    /// Bursts of entities and topics (Vavliakis et al. 2013).
    Burst,
    /// Communities in a keyword graph (Sayyadi et al. 2009).
    KeyGraph,
}

/// The settings of the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How events are found.
    pub method: Method,
    /// The length of a period, and the time zone in which days begin.
    pub clock: Clock,
    /// How words and names are recognised.
    pub reading: ReadingSettings,
    /// Documents from these sources are left out.
    pub ignored_sources: Vec<String>,
    /// `None` leaves documents without a topic.
    pub topics: Option<TopicSettings>,
    /// Seconds between rebuilds of the topic models.
    pub model_interval: Time,
    /// With [`Method::Burst`], asks for the literal Algorithm 1.
    pub thresholds: Option<Thresholds>,
    /// The keywords of [`Method::KeyGraph`].
    pub keywords: KeywordKind,
    /// The seconds of documents in the keyword graph.
    pub graph_window: Time,
    /// The constants of the methods.
    pub tuning: Tuning,
}

impl Settings {
    /// The period of a live run: short, so that a sudden event is announced within minutes.
    pub const LIVE_PERIOD: Time = 300;

    /// The defaults, with periods of `period` seconds.
    pub fn new(period: Time) -> Self {
        Self {
            method: Method::default(),
            clock: Clock::new(period),
            reading: ReadingSettings::default(),
            ignored_sources: Vec::new(),
            topics: Some(TopicSettings::default()),
            model_interval: DAY,
            thresholds: None,
            keywords: KeywordKind::Dunning,
            graph_window: DAY,
            tuning: Tuning::default(),
        }
    }

    /// Whether the method looks for bursts.
    pub fn counts_combinations(&self) -> bool {
        self.method != Method::KeyGraph
    }

    /// What the keyword graph is made of, if the method has one.
    pub fn keyword_kind(&self) -> Option<KeywordKind> {
        match self.method {
            Method::Auto => Some(KeywordKind::Rising),
            Method::Burst => None,
            Method::KeyGraph => Some(self.keywords),
        }
    }

    /// The window and filters of the keyword graph.
    pub fn graph(&self) -> GraphSettings {
        let window = self.clock.periods_in(self.graph_window);
        let slide = self.clock.periods_in((self.graph_window / 8).max(HOUR)).min(window);
        match self.method {
            Method::KeyGraph => GraphSettings { window, slide, ..GraphSettings::default() },
            // A rising word may be in any share of the documents, and two such are a phrase worth following.
            _ => GraphSettings {
                window,
                slide,
                greatest_share: 1.0,
                least_keywords: 2,
                least_together: 5,
                // Few words rise, so their graph stays small, and can have weaker edges and closer scores.
                sparse_documents: u64::MAX,
                least_probability: 0.2,
                exact_keywords: 64,
                sampled_keywords: 32,
                ..GraphSettings::default()
            },
        }
    }
}
