//! `groundswell completions`.

use std::io::Write;

use anyhow::Result;
use clap_complete::Shell;

use crate::output::stdout;

/// Print the script that completes commands and options in a shell
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator panics if a write fails, as it does into a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::cli(), env!("CARGO_BIN_NAME"), &mut script);
        let mut out = stdout();
        out.write_all(&script)?;
        Ok(out.flush()?)
    }
}
