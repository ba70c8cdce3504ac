//! As much HTTP as a read-only server needs: one request without a body on each connection.

use std::io::{self, BufWriter, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, TcpStream};
use std::time::{Duration, Instant};

const MOST_REQUEST_BYTES: usize = 16 << 10;
/// A client has this long to send its request, and to take any part of the answer.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Request {
    pub method: String,
    pub path: String,
    query: String,
    pub host: Option<String>,
    pub last_event_id: Option<String>,
}

impl Request {
    /// `None` if what the client sent is too long or no request.
    pub fn read(mut connection: &TcpStream) -> io::Result<Option<Self>> {
        let (mut bytes, mut length, began) = (vec![0; MOST_REQUEST_BYTES], 0, Instant::now());
        connection.set_write_timeout(Some(PATIENCE))?;
        loop {
            // A timeout of zero is an error, which is right here.
            connection.set_read_timeout(Some(PATIENCE.saturating_sub(began.elapsed())))?;
            let read = connection.read(&mut bytes[length..])?;
            length += read;
            let mut headers = [httparse::EMPTY_HEADER; 100];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&bytes[..length]) {
                Ok(httparse::Status::Complete(_)) => return Ok(Self::of(&request)),
                Ok(httparse::Status::Partial) if read > 0 && length < bytes.len() => {}
                _ => return Ok(None),
            }
        }
    }

    fn of(request: &httparse::Request) -> Option<Self> {
        let header = |name: &str| {
            let header = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            Some(String::from_utf8_lossy(header.value).into())
        };
        let (path, query) = request.path?.split_once('?').unwrap_or((request.path?, ""));
        let (host, last_event_id) = (header("host"), header("last-event-id"));
        Some(Self { method: request.method?.into(), path: path.into(), query: query.into(), host, last_event_id })
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }
}

/// Whether a Host header names this server. Another site can point a name of its own at this machine, to read the
/// answers in a visitor's browser; it cannot do that with `localhost` or an address.
pub fn is_own(host: &str, allowed: &[String]) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let bracketed = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
    name.parse::<Ipv4Addr>().is_ok()
        || bracketed.is_some_and(|address| address.parse::<Ipv6Addr>().is_ok())
        || allowed.iter().map(String::as_str).chain(["localhost"]).any(|own| own.eq_ignore_ascii_case(name))
}

/// Begins an answer. Without a `length`, it ends when the connection does.
pub fn head<'a>(
    connection: &'a TcpStream,
    status: &str,
    kind: &str,
    length: Option<usize>,
) -> io::Result<BufWriter<&'a TcpStream>> {
    let mut out = BufWriter::with_capacity(1 << 16, connection);
    let length = length.map(|length| format!("Content-Length: {length}\r\n")).unwrap_or_default();
    write!(
        out,
        "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\n{length}Allow: GET, HEAD\r\n\
         Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n"
    )?;
    Ok(out)
}

#[test]
fn only_local_names_addresses_and_allowed_names_are_answered() {
    let own = |host| is_own(host, &["news.example".into()]);
    assert!(
        ["localhost", "LOCALHOST:80", "127.0.0.1:8080", "[::1]:8080", "[::1]", "News.example:443"].into_iter().all(own)
    );
    assert!(!["", "other.example", "localhost.other.example:80", "127.0.0.1.other.example"].into_iter().any(own));
}
