//! What each path answers.

use std::io::Write;
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::MOST_CONNECTIONS;
use super::board::{Board, Notice};
use super::http::{self, Request};
use crate::output::json::{EventLine, Id};
use crate::report::{self, Data, Shown};

/// Streams leave some connections for the health check and the rest.
const MOST_STREAMS: usize = MOST_CONNECTIONS - 28;
/// A silent stream gets a comment this often, which also finds the clients that have gone.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// A stream gathers changes for this long, so that it seldom takes the board's lock.
const PAUSE: Duration = Duration::from_millis(100);
/// The counters and the volume are sent at most this often.
const RUN_INTERVAL: Duration = Duration::from_secs(1);

const OK: &str = "200 OK";
const JSON: &str = "application/json";

/// A status, a media type and a body.
type Answer = (&'static str, &'static str, Vec<u8>);

pub struct Site {
    board: Arc<Board>,
    allowed_hosts: Vec<String>,
    /// Every stream holds one.
    streams: Arc<()>,
}

fn refusal(status: &'static str, cause: &str) -> Answer {
    (status, JSON, json!({ "error": cause }).to_string().into())
}

fn json(value: &impl Serialize) -> Result<Answer> {
    Ok((OK, JSON, serde_json::to_vec(value)?))
}

impl Site {
    pub fn new(board: Arc<Board>, allowed_hosts: Vec<String>) -> Self {
        Self { board, allowed_hosts, streams: Arc::default() }
    }

    pub fn answer(&self, connection: TcpStream) -> Result<()> {
        let request = Request::read(&connection)?;
        let (status, kind, body) = match &request {
            None => refusal("400 Bad Request", "this is no HTTP request of up to 16 KiB"),
            Some(request) if !request.host.as_ref().is_some_and(|host| http::is_own(host, &self.allowed_hosts)) => {
                refusal("403 Forbidden", "unknown host name: use localhost or an address, or start with --allow-host")
            }
            Some(request) if request.method != "GET" && request.method != "HEAD" => {
                refusal("405 Method Not Allowed", "this server is read-only")
            }
            Some(request) if request.path == "/api/changes" && request.method == "GET" => {
                let seat = self.streams.clone();
                if Arc::strong_count(&seat) - 1 <= MOST_STREAMS {
                    return self.stream(request, &connection);
                }
                refusal("503 Service Unavailable", "too many streams are open")
            }
            Some(request) => self.resource(request)?,
        };
        let mut out = http::head(&connection, status, kind, Some(body.len()))?;
        if request.is_none_or(|request| request.method != "HEAD") {
            out.write_all(&body)?;
        }
        Ok(out.flush()?)
    }

    fn resource(&self, request: &Request) -> Result<Answer> {
        match &*request.path {
            "/" => {
                let mut page = Vec::new();
                report::write(&mut page, None)?;
                Ok((OK, "text/html", page))
            }
            "/healthz" => json(&json!({ "status": "ok" })),
            "/metrics" => Ok((OK, "text/plain; version=0.0.4", self.board.metrics().into())),
            "/api/report" => {
                let (events, position) = self.board.events();
                let (run, position) = (self.board.run(), Some(self.board.token(position)));
                json(&Data { run, events: Shown::ranked(events.iter().map(|event| &**event)), position })
            }
            "/api/events" => match request.parameter("top").map_or(Ok(usize::MAX), str::parse) {
                Ok(top) => json(&Shown::ranked(self.board.events().0.iter().take(top).map(|event| &**event))),
                Err(_) => Ok(refusal("400 Bad Request", "top must be a whole number")),
            },
            path => {
                let id = path.strip_prefix("/api/events/").and_then(|id| u64::from_str_radix(id, 16).ok());
                let events = id.map(|_| self.board.events().0).unwrap_or_default();
                match events.iter().zip(1..).find(|(event, _)| Some(event.id) == id) {
                    Some((event, rank)) => json(&Shown::new(event, EventLine::ranked(event, rank))),
                    None => Ok(refusal("404 Not Found", "there is no such page or event")),
                }
            }
        }
    }

    /// Server-sent events, from where the client left off.
    fn stream(&self, request: &Request, connection: &TcpStream) -> Result<()> {
        let token = request.last_event_id.as_deref().or(request.parameter("after"));
        let start = self.board.position(token);
        let out = &mut http::head(connection, OK, "text/event-stream", None)?;
        let (mut position, mut periods, mut run_sent) = (start.unwrap_or(u64::MAX), 0, None::<Instant>);
        let mut patience = Duration::ZERO;
        while let Some(news) = self.board.after(position, periods, patience) {
            for notice in &news.notices {
                position += 1;
                writeln!(out, "id: {}", self.board.token(position))?;
                match notice {
                    Notice::Gone(id) => send(out, "gone", &json!({ "id": Id(*id) }))?,
                    Notice::Changed(sequence, change, record) => {
                        send(out, "change", &Shown::new(record, EventLine::changed(record, *change, *sequence)))?
                    }
                }
            }
            if news.periods != periods && run_sent.is_none_or(|sent| sent.elapsed() >= RUN_INTERVAL) {
                (periods, run_sent) = (news.periods, Some(Instant::now()));
                send(out, "run", &self.board.run())?;
            }
            out.write_all(b":\n\n")?;
            out.flush()?;
            patience = HEARTBEAT;
            std::thread::sleep(PAUSE);
        }
        send(out, "reset", &json!({}))?;
        Ok(out.flush()?)
    }
}

fn send(out: &mut impl Write, name: &str, data: &impl Serialize) -> Result<()> {
    write!(out, "event: {name}\ndata: ")?;
    serde_json::to_writer(&mut *out, data)?;
    Ok(out.write_all(b"\n\n")?)
}
