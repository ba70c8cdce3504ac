//! `groundswell man`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Command;
use clap_mangen::roff::{Roff, roman};

use crate::examples;
use crate::output::stdout;

/// Print a man page, or write them all to a folder
#[derive(clap::Args)]
pub struct Man {
    /// The command whose page to print [default: the overview]
    command: Option<String>,

    /// Write the overview and every command's page to this folder instead
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    folder: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Result<()> {
        let mut cli = crate::cli().disable_help_subcommand(true);
        cli.build();
        if let Some(folder) = self.folder {
            fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
            for command in cli.get_subcommands().chain([&cli]) {
                let (name, page) = page(command)?;
                let path = folder.join(name);
                fs::write(&path, page).with_context(|| format!("cannot write {}", path.display()))?;
            }
            return Ok(());
        }
        let command = match &self.command {
            Some(name) => cli
                .find_subcommand(name)
                .with_context(|| format!("there is no command `{name}`; `groundswell --help` lists them"))?,
            None => &cli,
        };
        let mut out = stdout();
        out.write_all(&page(command)?.1)?;
        Ok(out.flush()?)
    }
}

/// The file name and the source of the page of `command`.
fn page(command: &Command) -> Result<(String, Vec<u8>)> {
    // As the end of the help, the examples would be run together into one paragraph.
    let man = clap_mangen::Man::new(command.clone().after_help(None))
        .source(concat!("Groundswell ", env!("CARGO_PKG_VERSION")));
    let (mut page, mut section) = (Vec::new(), Roff::new());
    man.render(&mut page)?;
    section.control("SH", ["EXAMPLES"]);
    for (purpose, line) in examples::of(command) {
        section.control("TP", []).text([roman(*purpose)]).control("nf", []).text([roman(*line)]).control("fi", []);
    }
    section.to_writer(&mut page)?;
    Ok((man.get_filename(), page))
}
