//! How processes find and check each other. Each calls those before it and answers those after it.
//!
//! Timely's own start-up is not used, since it waits for ever, prints to standard output and checks nothing.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Cluster;
use super::link::Link;
use crate::live::stop;
use crate::state::choices::Choices;

const RETRY: Duration = Duration::from_millis(20);
/// A caller that has not introduced itself by then is no process of this run.
const INTRODUCTION: Duration = Duration::from_secs(2);
const MOST_HELLO_BYTES: u64 = 1 << 16;

/// The first line on every connection, in both directions. It is JSON, so that any two versions can read it.
#[derive(Serialize, Deserialize)]
struct Hello {
    process: usize,
    workers: usize,
    /// The connection is for timely, rather than for the link.
    for_graph: bool,
    choices: Choices,
}

/// What a process brings to the start of a run.
pub struct Meeting {
    pub hosts: Vec<String>,
    pub process: usize,
    pub workers: usize,
    pub choices: Choices,
    pub timeout: Duration,
}

impl Meeting {
    /// Connects to every other process.
    pub fn hold(mut self) -> Result<Cluster> {
        self.choices.add("the version", env!("CARGO_PKG_VERSION"));
        let (deadline, own) = (Instant::now() + self.timeout, &self.hosts[self.process]);
        let listener = TcpListener::bind(own).with_context(|| format!("cannot listen on {own}"))?;
        listener.set_nonblocking(true)?;
        let mut links: Vec<Option<Link>> = self.hosts.iter().map(|_| None).collect();
        let mut sockets: Vec<Option<TcpStream>> = self.hosts.iter().map(|_| None).collect();
        let mut workers = self.workers;
        let lacking = |peer: &usize, links: &[Option<Link>], sockets: &[Option<TcpStream>]| {
            *peer != self.process && (links[*peer].is_none() || sockets[*peer].is_none())
        };
        while let Some(peer) = (0..self.hosts.len()).find(|peer| lacking(peer, &links, &sockets)) {
            let met = if peer < self.process {
                self.call(peer, links[peer].is_some(), deadline)
            } else {
                self.answer(&listener)
            };
            let (socket, hello) = match met {
                Ok(met) => met,
                Err(_) if stop::requested() => bail!("stopped while waiting for {}", self.name(peer)),
                Err(_) if Instant::now() < deadline => {
                    std::thread::sleep(RETRY);
                    continue;
                }
                Err(error) => {
                    let cause = if peer < self.process { format!(" ({error})") } else { String::new() };
                    let (name, seconds) = (self.name(peer), self.timeout.as_secs());
                    bail!("{name} did not appear within {seconds} s{cause}; start it, or raise --peer-timeout")
                }
            };
            let (other, differences) = (hello.process, hello.choices.differences(&self.choices));
            ensure!(differences.is_empty(), "process {other} was started differently: {differences}");
            let expected =
                if peer < self.process { other == peer } else { other > self.process && other < self.hosts.len() };
            ensure!(
                expected && sockets[other].is_none() && links[other].is_some() == hello.for_graph,
                "process {other} appeared twice or at another's address; give each the same hosts and its own --process"
            );
            workers = workers.min(hello.workers);
            socket.set_nodelay(true)?;
            socket.set_read_timeout((!hello.for_graph).then_some(self.timeout))?;
            if hello.for_graph {
                sockets[other] = Some(socket);
            } else {
                links[other] = Some(Link::start(socket, self.name(other), self.timeout)?);
            }
        }
        Ok(Cluster { process: self.process, workers, links: links.into_iter().flatten().collect(), sockets })
    }

    fn name(&self, process: usize) -> String {
        format!("process {process} at {}", self.hosts[process])
    }

    fn call(&self, peer: usize, for_graph: bool, deadline: Instant) -> io::Result<(TcpStream, Hello)> {
        let left = || deadline.saturating_duration_since(Instant::now()).max(RETRY);
        let mut socket = Err(io::Error::other("the name has no address"));
        for address in self.hosts[peer].to_socket_addrs()? {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, left().min(INTRODUCTION)));
        }
        let socket = socket?;
        self.greet(&socket, for_graph)?;
        hear(&socket, left()).map(|hello| (socket, hello))
    }

    fn answer(&self, listener: &TcpListener) -> io::Result<(TcpStream, Hello)> {
        let (socket, _) = listener.accept()?;
        socket.set_nonblocking(false)?;
        let hello = hear(&socket, INTRODUCTION)?;
        self.greet(&socket, hello.for_graph).map(|()| (socket, hello))
    }

    fn greet(&self, mut socket: &TcpStream, for_graph: bool) -> io::Result<()> {
        let hello = Hello { process: self.process, workers: self.workers, for_graph, choices: self.choices.clone() };
        socket.write_all(format!("{}\n", serde_json::to_string(&hello)?).as_bytes())
    }
}

fn hear(socket: &TcpStream, patience: Duration) -> io::Result<Hello> {
    socket.set_read_timeout(Some(patience))?;
    let mut line = String::new();
    // A byte at a time, since what follows the line is not ours to read.
    BufReader::with_capacity(1, socket.take(MOST_HELLO_BYTES)).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
