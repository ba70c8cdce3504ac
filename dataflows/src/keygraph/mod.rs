//! The keyword graph and its communities, after Sayyadi et al.
//!
//! Plain timely counts keywords and their pairs over a sliding window. Only the frequent ones enter differential,
//! which joins them into the filtered graph. The components that an examination changes are then cut into
//! communities.

mod adjacency;
mod communities;
mod operator;
mod settings;
#[cfg(test)]
mod tests;
mod window;

pub use communities::{Community, Link, Strength, communities};
pub use operator::KeywordGraph;
pub use settings::GraphSettings;
