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
    // The other workers would wait for ever for one that has panicked.
    std::panic::set_hook(Box::new(|panic| {
        // This is how timely says that a connection has broken.
        if panic.payload_as_str().is_some_and(|message| message.starts_with("timely communication error")) {
            exit_with(&anyhow::anyhow!("another process of this run has gone. {}", cluster::ADVICE));
        }
        output::say(format_args!("groundswell: internal error, please report it: {panic}"));
        std::process::exit(70);
    }));
    match config::parse(cli()).and_then(|matches| Cli::from_arg_matches(&matches)?.command.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => exit_with(&error),
    }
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
