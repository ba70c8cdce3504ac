//! `watch --serve`: the page, a read-only API and metrics, over HTTP.
//!
//! The graph only puts changes on the [`Board`]. Each connection has a thread, which copies pointers under the
//! board's lock and does all its writing outside it, so no client can hold detection up.

mod board;
mod http;
mod metrics;
mod routes;

use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::settings::Settings;

use self::board::Board;
use self::routes::Site;
use crate::live::changes::Observer;
use crate::output::say;
use crate::view::Filter;

/// Further connections are turned away.
const MOST_CONNECTIONS: usize = 128;

/// Where to serve the page.
#[derive(clap::Args)]
#[command(next_help_heading = "Dashboard")]
pub struct ServeOptions {
    /// Serve a live page, an API and metrics: a port of this machine's loopback, or ADDRESS:PORT
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub serve: Option<SocketAddr>,

    /// Also answer requests for this host name, as behind a proxy [default: localhost and IP addresses]
    #[arg(long, value_name = "NAME", requires = "serve")]
    allow_host: Vec<String>,
}

fn address(text: &str) -> Result<SocketAddr> {
    match text.trim_start_matches(':').parse() {
        Ok(port) => Some((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.to_socket_addrs().ok().and_then(|addresses| addresses.min()),
    }
    .context("expected a port such as 8080, or an address and port such as 0.0.0.0:8080")
}

impl ServeOptions {
    /// Serves at `address` until the process ends, starting from the `stored` events.
    pub fn start(
        &self,
        address: SocketAddr,
        settings: &Arc<Settings>,
        mut filter: Filter,
        mut stored: Vec<Record>,
    ) -> Result<Observer> {
        let listener = TcpListener::bind(address).with_context(|| format!("cannot serve at {address}"))?;
        say(format_args!("serving http://{}/", listener.local_addr()?));
        if !address.ip().is_loopback() {
            say("anyone who can reach that address can read the events: it asks for no password");
        }
        filter.select(&mut stored);
        let board = Arc::new(Board::new(settings.clone(), filter.ranking, stored));
        let site = Arc::new(Site::new(board.clone(), self.allow_host.clone()));
        std::thread::spawn(move || {
            for connection in listener.incoming() {
                match connection {
                    // Every connection's thread holds the site.
                    Ok(connection) if Arc::strong_count(&site) <= MOST_CONNECTIONS => {
                        let site = site.clone();
                        // A client that goes away is nobody's concern.
                        _ = std::thread::Builder::new().spawn(move || _ = site.answer(connection));
                    }
                    Ok(_) => {}
                    // Out of file descriptors, most likely.
                    Err(_) => std::thread::sleep(Duration::from_millis(100)),
                }
            }
        });
        Ok(Box::new(move |changes, counters| board.post(changes, counters, &mut filter)))
    }
}
