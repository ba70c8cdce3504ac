//! A scratch folder with the demo's archive, and the command running in it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

pub use crate::common::{BINARY, parse};
use crate::common::{command, succeeded};

/// Records by id.
pub type Events = BTreeMap<String, Value>;

pub struct Scene {
    folder: TempDir,
    /// The lines of `posts.jsonl`, in order of time, each with its line break.
    pub rows: Vec<String>,
}

impl Scene {
    pub fn new() -> Self {
        let mut scene = Self { folder: TempDir::new().unwrap(), rows: Vec::new() };
        scene.rows = scene.run("demo --archive").split_inclusive('\n').map(String::from).collect();
        scene.write("posts.jsonl", &scene.rows);
        scene
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, rows: &[String]) {
        fs::write(self.path(name), rows.concat()).unwrap();
    }

    pub fn command(&self, arguments: &str) -> Command {
        command(&self.folder, arguments)
    }

    /// Standard output and standard error of a run that must succeed.
    #[track_caller]
    pub fn run_aloud(&self, arguments: &str) -> (String, String) {
        succeeded(self.command(arguments).output().unwrap())
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        self.run_aloud(arguments).0
    }

    /// The message of a run that must fail.
    pub fn refusal(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert_eq!((status.code(), &stdout[..]), (Some(1), &[][..]), "{arguments}");
        String::from_utf8(stderr).unwrap()
    }

    pub fn start(&self, arguments: &str) -> Running {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let mut command = self.command(arguments);
        command.stdin(Stdio::piped()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        Running { child: command.spawn().unwrap(), stdout, stderr }
    }

    /// What `detect --causal` finds in the whole archive.
    pub fn expected(&self, options: &str) -> Events {
        let events = last_records(&self.run(&format!("detect posts.jsonl --causal --format jsonl {options}")));
        assert!(!events.is_empty());
        events
    }

    /// The events in the folder `state`.
    pub fn stored(&self) -> Events {
        last_records(&self.run("events --state state --format jsonl"))
    }

    pub fn database(&self) -> rusqlite::Connection {
        let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_WRITE;
        rusqlite::Connection::open_with_flags(self.path("state/state.sqlite"), flags).unwrap()
    }

    pub fn count(&self, table: &str) -> usize {
        let query = format!("SELECT count(*) FROM {table}");
        self.database().query_row(&query, [], |row| row.get::<_, u32>(0)).unwrap() as usize
    }

    /// Waits until the folder `state` knows of this many documents.
    pub fn await_seen(&self, documents: usize) {
        eventually(|| self.path("state/state.sqlite").exists() && self.count("seen") == documents);
    }

    pub fn append(&self, name: &str, text: &str) {
        File::options().append(true).create(true).open(self.path(name)).unwrap().write_all(text.as_bytes()).unwrap();
    }
}

/// A process that is killed if its test fails.
pub struct Running {
    pub child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn feed(&mut self, rows: &[String]) {
        self.child.stdin.as_mut().unwrap().write_all(rows.concat().as_bytes()).unwrap();
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// The whole lines so far.
    pub fn output(&self) -> String {
        let bytes = fs::read(&self.stdout).unwrap();
        let end = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        String::from_utf8(bytes[..end].to_vec()).unwrap()
    }

    /// Standard error so far.
    pub fn messages(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    /// Waits for the exit, which must be with `status`, and returns standard error.
    pub fn ends_with(&mut self, status: i32) -> String {
        eventually(|| self.child.try_wait().unwrap().is_some());
        let message = self.messages();
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{message}");
        message
    }

    /// Asks it to stop with the signal of this `name`, which must go well, and returns standard error.
    pub fn stop(&mut self, name: &str) -> String {
        self.signal(name);
        self.ends_with(0)
    }

    pub fn kill(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it did not happen within a minute");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The last record of each unmerged event, without what only a list or only a change has.
pub fn last_records(lines: &str) -> Events {
    let mut events: Events = parse(lines).into_iter().map(|it| (it["id"].as_str().unwrap().into(), it)).collect();
    events.retain(|_, event| {
        let fields = event.as_object_mut().unwrap();
        ["rank", "sequence"].iter().for_each(|field| _ = fields.remove(*field));
        fields.remove("change").is_none_or(|change| change != "merged")
    });
    events
}

/// What a consumer is left with when it drops the changes whose numbers it has seen. Those must be repeats.
pub fn without_repeats(lines: &str) -> String {
    let mut kept = Vec::new();
    for (line, change) in lines.split_inclusive('\n').zip(parse(lines)) {
        match kept.get(change["sequence"].as_u64().unwrap() as usize - 1) {
            Some(earlier) => assert_eq!(*earlier, line),
            None => kept.push(line),
        }
    }
    kept.concat()
}
