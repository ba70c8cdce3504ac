//! `groundswell topics`.

use anyhow::Result;

use crate::input::Input;

/// Show the topics of an archive
#[derive(clap::Args)]
pub struct Topics {
    #[command(flatten)]
    input: Input,
}

impl Topics {
    pub fn run(self) -> Result<()> {
        anyhow::bail!("`topics` is not built yet")
    }
}
