//! One file for each command.

mod completions;
mod demo;
mod detect;
mod entities;
mod evaluate;
mod events;
mod explain;
mod man;
mod read;
mod replay;
mod show;
mod topics;
mod tune;
mod watch;

use anyhow::Result;

/// What to do.
#[derive(clap::Subcommand)]
pub enum Command {
    Detect(detect::Detect),
    Watch(watch::Watch),
    Events(events::Events),
    Replay(replay::Replay),
    Show(show::Show),
    Explain(explain::Explain),
    Evaluate(evaluate::Evaluate),
    Tune(tune::Tune),
    Read(read::Read),
    Entities(entities::Entities),
    Topics(topics::Topics),
    Demo(demo::Demo),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Detect(command) => command.run(),
            Self::Watch(command) => command.run(),
            Self::Events(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Show(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Tune(command) => command.run(),
            Self::Read(command) => command.run(),
            Self::Entities(command) => command.run(),
            Self::Topics(command) => command.run(),
            Self::Demo(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}
