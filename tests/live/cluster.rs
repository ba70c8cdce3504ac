//! Several processes on loopback.

use std::fs;
use std::net::TcpListener;
use std::sync::atomic::{AtomicU16, Ordering};

use crate::support::{Running, Scene, eventually, without_repeats};

/// A scene whose file `hosts` lists this many free ports, from below the range that callers are given.
fn scene(processes: usize) -> Scene {
    static TRIED: AtomicU16 = AtomicU16::new(0);
    let first = 20_000 + (std::process::id() % 100) as u16 * 100;
    let ports = std::iter::repeat_with(|| format!("127.0.0.1:{}", first + TRIED.fetch_add(1, Ordering::Relaxed)));
    let free = ports.filter(|address| TcpListener::bind(address).is_ok()).map(|address| address + "\n");
    let scene = Scene::new();
    scene.write("hosts", &free.take(processes).collect::<Vec<_>>());
    scene
}

fn start<const N: usize>(scene: &Scene, arguments: &str) -> [Running; N] {
    std::array::from_fn(|process| scene.start(&format!("{arguments} --hosts hosts --process {process}")))
}

/// The first process's output, once all have ended well and the others have printed nothing.
fn output<const N: usize>(mut processes: [Running; N]) -> String {
    processes.iter_mut().for_each(|process| _ = process.ends_with(0));
    assert!(processes[1..].iter().all(|process| process.output().is_empty()));
    processes[0].output()
}

#[test]
fn three_processes_detect_what_one_does() {
    let scene = scene(3);
    fs::create_dir(scene.path("parts")).unwrap();
    scene.rows.chunks(300).enumerate().for_each(|(number, rows)| scene.write(&format!("parts/{number}.jsonl"), rows));
    for input in ["parts", "posts.jsonl --method keygraph"] {
        let detect = format!("detect {input} --format jsonl --workers 2 --assignments members.tsv");
        let together = (output(start::<3>(&scene, &detect)), fs::read(scene.path("members.tsv")).unwrap());
        assert!(together == (scene.run(&detect), fs::read(scene.path("members.tsv")).unwrap()), "{input}");
    }
}

#[test]
fn only_the_first_process_reads_standard_input() {
    let scene = scene(2);
    for command in ["detect --format jsonl", "watch"] {
        let mut processes = start::<2>(&scene, command);
        processes[0].feed(&scene.rows);
        drop(processes[0].child.stdin.take());
        assert!(output(processes) == scene.run(&format!("{command} posts.jsonl")), "{command}");
    }
}

#[test]
fn a_killed_or_frozen_peer_ends_the_run_and_a_restart_resumes() {
    let (scene, mut changes) = (scene(2), String::new());
    let watch = "watch --period 1h --state state --finish --snapshot-every 200 --peer-timeout 4s";
    for (victim, signal, part, cause) in
        [(1, "KILL", 0..400, "has gone"), (1, "STOP", 400..800, "silent for 4 s"), (0, "KILL", 800..1200, "has gone")]
    {
        let mut processes = start::<2>(&scene, watch);
        processes[0].feed(&scene.rows[part.clone()]);
        scene.await_seen(part.end);
        eventually(|| scene.count("snapshot") > 0);
        processes[victim].signal(signal);
        let message = processes[1 - victim].ends_with(1);
        assert!(message.contains(cause), "{message}");
        changes += &processes[0].output();
    }
    let mut processes = start::<2>(&scene, watch);
    processes[0].feed(&scene.rows[1200..1500]);
    scene.await_seen(1500);
    processes[1].signal("TERM");
    changes += &output(processes);
    changes += &scene.run(&format!("{watch} posts.jsonl --workers 3"));
    assert!(without_repeats(&changes) == scene.run("watch posts.jsonl --period 1h"));
}

#[test]
fn peers_with_other_options_refuse_each_other() {
    let scene = scene(2);
    let start = |(process, period)| scene.start(&format!("watch --period {period} --hosts hosts --process {process}"));
    for mut process in [(0, "1h"), (1, "2h")].map(start) {
        assert!(process.ends_with(1).contains("started differently: --period is"));
    }
}

#[test]
fn an_absent_peer_and_a_bad_list_of_hosts_are_named() {
    let scene = scene(2);
    let refusal =
        |process| scene.refusal(&format!("detect posts.jsonl --peer-timeout 1s --hosts hosts --process {process}"));
    assert!(refusal(0).contains("process 1 at 127.0.0.1") && refusal(1).contains("did not appear within 1 s"));
    assert!(refusal(2).contains("lists 2"));
    scene.append("hosts", "no port\n");
    assert!(refusal(0).contains("hosts:3: expected host:port"));
}
