//! The whole graph on invented streams.

mod algorithm_one;
mod bursts;
mod dense;
mod fused;
mod key_graph;
mod panics;
mod stories;
mod stream;
