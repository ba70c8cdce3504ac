//! Live runs, runs of several processes, and the commands that ask about a result, as users call them.
#![cfg(unix)]

mod cluster;
#[path = "../common/mod.rs"]
mod common;
mod fixture;
mod follow;
mod judge;
#[cfg(feature = "kafka")]
mod kafka;
mod replay;
mod serve;
mod state;
mod steer;
mod support;
mod time;
