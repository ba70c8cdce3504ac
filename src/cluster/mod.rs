//! Several processes as one run. Each pair has two connections: one that timely takes over, and a [`Link`] that
//! carries what they agree on beforehand and shows that both are alive.

mod handshake;
mod link;

use std::net::TcpStream;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use groundswell_dataflows::document::Time;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::handshake::Meeting;
use self::link::Link;
use crate::options::span;
use crate::state::choices::Choices;

/// What to tell a user whose run has lost a process.
pub const ADVICE: &str = "See its messages, then start every process again; with --state the run goes on where it was.";

/// The other processes of a run.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Several machines (on a trusted network only)")]
pub struct ClusterOptions {
    /// The address of every process, a host:port on each line
    #[arg(long, value_name = "FILE", requires = "process")]
    hosts: Option<PathBuf>,

    /// Which of them this is, from 0. Process 0 writes the output
    #[arg(long, value_name = "N", requires = "hosts")]
    process: Option<usize>,

    /// How long to wait for a process that is absent or silent
    #[arg(long, value_name = "SPAN", value_parser = span, default_value = "30s")]
    peer_timeout: Time,
}

/// This process among the others, of which there may be none.
#[derive(Default)]
pub struct Cluster {
    pub process: usize,
    /// The workers of each process: the fewest that any has asked for.
    pub workers: usize,
    links: Vec<Link>,
    sockets: Vec<Option<TcpStream>>,
}

impl ClusterOptions {
    /// Waits for the other processes, which must have made the same `choices`.
    pub fn join(&self, choices: impl FnOnce() -> Result<Choices>, workers: usize) -> Result<Cluster> {
        let Some((path, process)) = self.hosts.as_ref().zip(self.process) else {
            return Ok(Cluster { workers, ..Cluster::default() });
        };
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut hosts: Vec<String> = Vec::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let host = line.split('#').next().unwrap_or_default().trim();
            let has_port =
                host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok_and(|port| port > 0));
            ensure!(
                host.is_empty() || has_port,
                "{}:{number}: expected host:port, such as 10.0.0.1:2101",
                path.display()
            );
            ensure!(!hosts.iter().any(|known| known == host), "{}:{number}: {host} is listed twice", path.display());
            hosts.extend((!host.is_empty()).then(|| host.into()));
        }
        ensure!(
            process < hosts.len(),
            "--process {process}: {} lists {}, numbered from 0",
            path.display(),
            hosts.len()
        );
        ensure!(self.peer_timeout > 0, "--peer-timeout must be a second or more");
        let mut choices = choices()?;
        choices.add("the number of processes", hosts.len());
        let timeout = Duration::from_secs(self.peer_timeout as u64);
        Meeting { hosts, process, workers, choices, timeout }.hold()
    }
}

impl Cluster {
    /// How many processes there are.
    pub fn size(&self) -> usize {
        self.links.len() + 1
    }

    /// Gives `value` to every other process, and returns theirs in order.
    pub fn swap<T: DeserializeOwned>(&self, value: &impl Serialize) -> Result<Vec<T>> {
        if self.links.is_empty() {
            return Ok(Vec::new());
        }
        let bytes = postcard::to_stdvec(value)?;
        self.links.iter().for_each(|link| link.send(&bytes));
        self.links.iter().map(|link| Ok(postcard::from_bytes(&link.receive()?)?)).collect()
    }

    /// The connections for the graph.
    pub fn take_sockets(&mut self) -> Vec<Option<TcpStream>> {
        std::mem::take(&mut self.sockets)
    }

    /// Waits until every process has finished.
    pub fn leave(self) {
        self.links.iter().for_each(Link::say_goodbye);
        self.links.into_iter().for_each(Link::await_goodbye);
    }
}
