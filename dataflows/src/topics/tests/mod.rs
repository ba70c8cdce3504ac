//! Each method against a brute-force oracle, and whole models on planted topics.

mod graphs;
mod models;
mod sampler;
mod similarity;
