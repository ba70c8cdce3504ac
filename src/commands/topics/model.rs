//! The options of the one model that the command learns.

use anyhow::{Context, Result};
use clap::ValueEnum;
use groundswell_dataflows::topics::{Clustering, MAX_TOPICS, Measure, TopicSettings};

/// One model can afford more than a rebuild in a stream.
const ITERATIONS: u32 = 300;

/// How topics are learned and clustered.
#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// The settings of Vavliakis et al.
    #[arg(long, value_parser = ["paper"])]
    preset: Option<String>,

    /// Topics before clustering [default: 32, or one for every 12 documents]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MAX_TOPICS as i64))]
    count: Option<u8>,

    /// Gibbs iterations [default: 300]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    iterations: Option<u32>,

    /// How to merge topics that overlap [default: single-link]
    #[arg(long, value_enum)]
    clustering: Option<ClusteringName>,

    /// The similarity that chooses the number of clusters [default: documents]
    #[arg(long, value_enum)]
    measure: Option<MeasureName>,

    /// Merge clusters while they are this similar [default: 0.45 by documents, 0.25 distributional]
    #[arg(long, value_name = "0..1", value_parser = fraction)]
    similarity: Option<f32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ClusteringName {
    /// Cut the graph of shared words by edge betweenness
    Graph,
    /// Join the nearest topics first
    SingleLink,
}

#[derive(Clone, Copy, ValueEnum)]
enum MeasureName {
    /// Normalised (Google) distance, from the documents that hold both words
    Documents,
    /// Lin's measure, from the words within three places of each
    Distributional,
}

fn fraction(text: &str) -> Result<f32> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).context("expected a number from 0 to 1")
}

impl ModelOptions {
    /// The engine's settings.
    pub fn settings(&self) -> TopicSettings {
        let usual = match self.preset {
            Some(_) => TopicSettings::paper(),
            None => TopicSettings { iterations: ITERATIONS, ..TopicSettings::default() },
        };
        TopicSettings {
            topics: self.count.map_or(usual.topics, usize::from),
            documents_per_topic: self.count.map_or(usual.documents_per_topic, |_| 1),
            iterations: self.iterations.unwrap_or(usual.iterations),
            clustering: self.clustering.map_or(usual.clustering, |name| match name {
                ClusteringName::Graph => Clustering::Graph,
                ClusteringName::SingleLink => Clustering::SingleLink,
            }),
            measure: self.measure.map_or(usual.measure, |name| match name {
                MeasureName::Documents => Measure::Documents,
                MeasureName::Distributional => Measure::Distributional,
            }),
            least_similarity: self.similarity,
            ..usual
        }
    }
}
