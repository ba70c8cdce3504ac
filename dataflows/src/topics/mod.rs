//! What a document is about: sections 3.2.2 to 3.3 of Vavliakis et al.
//!
//! [`TopicModels`] holds one model for each top entity and one for all other documents. A rebuild samples each by
//! [`lda`], merges overlapping topics by [`clustering`] as far as [`similarity`] allows, and keeps a small table
//! that labels a document in one pass over its words.

pub mod betweenness;
pub mod clustering;
mod contexts;
mod corpus;
mod draw;
mod labeller;
pub mod lda;
mod learned;
mod model;
mod models;
pub mod operator;
mod sample;
mod schedule;
mod settings;
pub mod similarity;
pub mod survey;
#[cfg(test)]
mod tests;

pub use corpus::Corpus;
pub use model::Topic;
pub use models::TopicModels;
pub use settings::{Clustering, ExpertTopic, MAX_TOPICS, Measure, TopicSettings};
