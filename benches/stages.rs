//! The cost of each stage after reading, and of the whole graph by method, on one core.

mod analysed;

use std::hint::black_box;
use std::sync::Arc;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
