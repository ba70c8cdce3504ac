//! Each method against a brute-force oracle, and whole models on planted topics.

mod graphs;
mod models;
mod sampler;
mod similarity;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), ..Config::default() }
}
