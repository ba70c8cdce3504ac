//! One file for each command.

mod demo;
mod detect;
mod entities;
mod events;
mod read;
mod replay;
mod topics;
mod watch;

use anyhow::Result;

/// What to do.
#[derive(clap::Subcommand)]
pub enum Command {
    Detect(detect::Detect),
    Watch(watch::Watch),
    Events(events::Events),
    Replay(replay::Replay),
    Read(read::Read),
    Entities(entities::Entities),
    Topics(topics::Topics),
    Demo(demo::Demo),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Detect(command) => command.run(),
            Self::Watch(command) => command.run(),
            Self::Events(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Read(command) => command.run(),
            Self::Entities(command) => command.run(),
            Self::Topics(command) => command.run(),
            Self::Demo(command) => command.run(),
        }
    }
}
