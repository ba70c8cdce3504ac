//! `watch`, `events`, `replay` and runs of several processes, as users call them.
#![cfg(unix)]

mod cluster;
mod fixture;
mod follow;
#[cfg(feature = "kafka")]
mod kafka;
mod replay;
mod state;
mod support;
mod time;
