//! The `groundswell` command: it reads, runs the engine's graph, and writes. It holds no analysis.

mod archive;
mod cluster;
mod commands;
mod config;
mod evaluate;
mod examples;
mod gate;
mod input;
mod invented;
mod live;
mod names_file;
mod options;
mod output;
mod pass;
mod report;
mod serve;
mod state;
mod topics_file;
mod tune;
mod view;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use clap::{CommandFactory, FromArgMatches, Parser};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns dated text into a ranked list of real-world events.
#[derive(Parser)]
#[command(version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,

    /// Take options from this TOML file, such as `tune` writes; those typed here win
    #[arg(long, global = true, value_name = "FILE", help_heading = None)]
    config: Option<PathBuf>,
}

/// The definition of the command line, from which the help, the completions and the man pages are made.
fn cli() -> clap::Command {
    examples::attach(Cli::command())
}

fn main() -> ExitCode {
    // What one period frees, the next needs. Handing it back between them costs a page fault for each page.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 20_000);
    exit_on_panic();
    match config::parse(cli()).and_then(|matches| Cli::from_arg_matches(&matches)?.command.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => exit_with(&error),
    }
}

/// Makes a panic on any thread end the process, since other threads may be waiting for that one.
fn exit_on_panic() {
    std::panic::set_hook(Box::new(|panic| {
        // This is how timely says that a connection has broken.
        if panic.payload_as_str().is_some_and(|message| message.starts_with("timely communication error")) {
            exit_with(&anyhow::anyhow!("another process of this run has gone. {}", cluster::ADVICE));
        }
        output::say(format_args!("groundswell: internal error, please report it: {panic}"));
        std::process::exit(70);
    }));
}

/// Ends the process from any thread. A reader that closes the pipe has all it wants: that is no failure.
fn exit_with(error: &anyhow::Error) -> ! {
    let closed = |cause: &(dyn std::error::Error + 'static)| {
        cause.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    };
    // Several threads may notice one failure, and the first speaks for all.
    static ENDING: Mutex<()> = Mutex::new(());
    let _alone = ENDING.lock();
    if error.chain().any(closed) {
        std::process::exit(0);
    }
    output::say(format_args!("groundswell: {error:#}"));
    std::process::exit(1);
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use groundswell_dataflows::{HOUR, Job, Settings};

    /// No input makes a worker panic, so the test runs itself as the process in which one does.
    #[test]
    fn a_panic_in_a_worker_ends_the_process_with_a_message() {
        const IN_CHILD: &str = "GROUNDSWELL_TEST_PANIC";
        if std::env::var_os(IN_CHILD).is_some() {
            super::exit_on_panic();
            let (job, feed) = Job::for_documents([], Settings::new(HOUR));
            _ = Job { workers: 2, ..job }.run_with(feed, Vec::new(), |documents, engine| {
                assert!(documents.scope().index() == 0, "the second worker is broken");
                engine.events(documents)
            });
            return;
        }
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("a_panic_in_a_worker_ends_the_process").env(IN_CHILD, "1").output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(70), "{message}");
        assert!(message.starts_with("groundswell: internal error") && message.contains("the second worker is broken"));
    }
}
