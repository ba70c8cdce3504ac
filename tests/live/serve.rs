//! `watch --serve`, from a client's side.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Running, Scene, eventually, last_records, parse};

struct Server {
    watch: Running,
    address: String,
}

impl Server {
    fn start(scene: &Scene, options: &str) -> Self {
        let watch = scene.start(&format!("watch --serve 0 --period 1h {options}"));
        eventually(|| watch.messages().contains("/\n"));
        let address = watch.messages().split('/').nth(2).unwrap().to_owned();
        assert!(address.starts_with("127.0.0.1:"), "{address}");
        Self { watch, address }
    }

    fn send(&self, line: &str, headers: &str) -> TcpStream {
        let mut connection = TcpStream::connect(&self.address).unwrap();
        connection.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        connection.write_all(format!("{line} HTTP/1.1\r\n{headers}\r\n\r\n").as_bytes()).unwrap();
        connection
    }

    fn ask(&self, line: &str, host: &str) -> (u16, String) {
        let mut answer = String::new();
        self.send(line, &format!("Host: {host}")).read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.ask(&format!("GET {path}"), "localhost").1).unwrap()
    }

    fn metric(&self, name: &str) -> f64 {
        let text = self.ask("GET /metrics", "localhost").1;
        text.lines().find_map(|line| line.strip_prefix(&format!("groundswell_{name} "))?.parse().ok()).expect(name)
    }

    /// Feeds the archive, and waits until all but its last period is through.
    fn take_all(&mut self, scene: &Scene) {
        self.watch.feed(&scene.rows);
        let last = |volume: &Value| volume.as_array().unwrap().last().map_or(0, |level| level[0].as_i64().unwrap());
        let end: jiff::Timestamp = parse(scene.rows.last().unwrap())[0]["time"].as_str().unwrap().parse().unwrap();
        eventually(|| last(&self.json("/api/report")["run"]["volume"]) > end.as_second() - 2 * 3600);
    }

    /// The values of the fields of this `name` in the stream that follows `token`.
    fn stream(&self, token: &str, name: &'static str) -> impl Iterator<Item = String> {
        let connection = self.send("GET /api/changes", &format!("Host: localhost\r\nLast-Event-ID: {token}"));
        BufReader::new(connection).lines().filter_map(move |line| Some(line.unwrap().strip_prefix(name)?.into()))
    }
}

#[test]
fn the_api_has_what_was_printed_and_a_stream_resumes_anywhere() {
    let scene = Scene::new();
    let mut server = Server::start(&scene, "");
    let beginning = server.json("/api/report")["position"].as_str().unwrap().to_owned();
    server.take_all(&scene);
    let (printed, events) = (server.watch.output(), server.json("/api/events"));
    let ids: BTreeSet<_> = events.as_array().unwrap().iter().map(|event| event["id"].as_str().unwrap()).collect();
    assert_eq!(ids, last_records(&printed).keys().map(String::as_str).collect());
    assert_eq!(
        server.json("/api/events?top=1")[0],
        server.json(&format!("/api/events/{}", events[0]["id"].as_str().unwrap()))
    );

    let tokens: Vec<_> = server.stream(&beginning, "id: ").take(10).collect();
    for (data, expected) in server.stream(&tokens[9], "data: ").zip(&parse(&printed)[10..30]) {
        let mut change: Value = serde_json::from_str(&data).unwrap();
        change.as_object_mut().unwrap().remove("graph");
        assert_eq!(change, *expected);
    }
    assert_eq!(Vec::from_iter(server.stream("1-5", "event: ")), ["reset"], "a position of another run");

    assert!(server.metric("documents_total") > scene.rows.len() as f64 - 30.0);
    assert_eq!(server.metric("latency_seconds_bucket{le=\"+Inf\"}"), server.metric("latency_seconds_count"));
    assert!(server.metric("documents_per_second") > 0.0 && server.metric("frontier_lag_seconds") != 0.0);
    assert_eq!(server.metric("late_documents_total"), 0.0);
}

#[test]
fn it_is_read_only_and_checks_the_host() {
    let scene = Scene::new();
    let server = Server::start(&scene, "--allow-host desk.example");
    let status = |line, host| server.ask(line, host).0;
    assert_eq!(
        [&*server.address, "desk.example", "other.example"].map(|host| status("GET /healthz", host)),
        [200, 200, 403]
    );
    let lines = ["POST /", "GET /posts.jsonl", "GET /api/events?top=x", "GET /api/events/12", "what is this"];
    assert_eq!(lines.map(|line| status(line, "localhost")), [405, 404, 400, 404, 400]);
    assert!(scene.refusal(&format!("watch posts.jsonl --serve {}", server.address)).contains("cannot serve"));
}

#[test]
fn clients_that_never_read_do_not_hold_detection_up() {
    let mut scene = Scene::new();
    // Quotes this long fill a socket's buffers many times over.
    let url = format!("{{\"url\":\"https://news.example/{}\",", "x".repeat(8000));
    scene.rows.iter_mut().for_each(|row| *row = row.replacen('{', &url, 1));
    let mut server = Server::start(&scene, "");
    let _stalled = [server.send("GET /api/changes", "Host: localhost"), TcpStream::connect(&server.address).unwrap()];
    server.take_all(&scene);
    assert!(server.watch.output().len() > 10 << 20);
    assert_eq!(server.json("/healthz")["status"], "ok");
}

#[test]
fn a_restarted_monitor_serves_its_stored_events_through_the_view() {
    let scene = Scene::new();
    scene.run("watch posts.jsonl --period 1h --state state");
    let events = Server::start(&scene, "--state state --entity quarrendon").json("/api/events");
    assert!(!events[0].is_null() && events.as_array().unwrap().iter().all(|it| it.to_string().contains("Quarrendon")));
}
