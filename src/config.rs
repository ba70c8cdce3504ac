//! `--config`: a TOML file of options. Each key is an option's long name, and the table `[set]` holds constants.
//!
//! The file becomes arguments, so that its values are checked as typed ones are. What is typed wins, and a command
//! passes over the keys that belong to other commands.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use toml::{Table, Value};

/// The headings in the help of the options that decide what is found.
const METHOD_HEADINGS: [&str; 3] = ["Method", "Algorithm 1", "Words and names"];

/// An option that was typed or configured.
pub struct Given {
    pub name: String,
    pub values: Vec<String>,
    /// Whether it decides what is found, rather than what is shown.
    pub of_method: bool,
}

static GIVEN: OnceLock<Vec<Given>> = OnceLock::new();

/// The options of this run's method and view.
pub fn given() -> &'static [Given] {
    GIVEN.get().map_or(&[], Vec::as_slice)
}

/// Parses the process's arguments together with the file that they name. A mistake in them ends the process.
pub fn parse(cli: Command) -> Result<ArgMatches> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // A required option may be in the file.
    let typed = cli.clone().ignore_errors(true).get_matches_from(&arguments);
    if let Some((name, typed)) = typed.subcommand()
        && let Some(command) = cli.find_subcommand(name)
        && let Some(path) = typed.get_one::<PathBuf>("config")
    {
        let more = expand(path, &cli, command, typed).with_context(|| format!("--config {}", path.display()))?;
        let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
        arguments.splice(end..end, more.into_iter().map(OsString::from));
    }
    let matches = cli.clone().get_matches_from(arguments);
    if let Some((name, matches)) = matches.subcommand() {
        let options = cli.find_subcommand(name).into_iter().flat_map(Command::get_arguments);
        _ = GIVEN.set(options.filter_map(|option| given_as(option, matches)).collect());
    }
    Ok(matches)
}

/// The values of an option that is among the arguments.
fn values(option: &Arg, matches: &ArgMatches) -> Option<Vec<String>> {
    let id = option.get_id().as_str();
    let raw = matches.get_raw(id).filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine))?;
    Some(raw.map(|value| value.to_string_lossy().into()).collect())
}

fn given_as(option: &Arg, matches: &ArgMatches) -> Option<Given> {
    let (name, heading) = (option.get_long()?, option.get_help_heading().unwrap_or_default());
    let of_method = name == "causal" || METHOD_HEADINGS.iter().any(|method| heading.starts_with(method));
    let given = Given { name: name.into(), values: values(option, matches)?, of_method };
    (name != "workers" && (of_method || heading == "View")).then_some(given)
}

fn option<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|option| option.get_long() == Some(name))
}

/// Whether something was typed that cannot go with `option`.
fn is_overruled(option: &Arg, command: &Command, typed: &ArgMatches) -> bool {
    let excludes = |one: &Arg, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
    let mut others = command.get_arguments().filter(|other| values(other, typed).is_some());
    others.any(|other| excludes(option, other) || excludes(other, option))
}

fn expand(path: &Path, cli: &Command, command: &Command, typed: &ArgMatches) -> Result<Vec<String>> {
    let (table, mut arguments) = (crate::input::read_text(path)?.parse::<Table>()?, Vec::new());
    for (key, value) in &table {
        let name = key.to_lowercase().replace('_', "-");
        ensure!(
            cli.get_subcommands().any(|command| option(command, &name).is_some()),
            "no command has an option --{name}; the engine's constants go under [set]"
        );
        let Some(option) = option(command, &name).filter(|option| !is_overruled(option, command, typed)) else {
            continue;
        };
        match (value, values(option, typed)) {
            (Value::Table(constants), typed) if name == "set" => {
                let is_typed = |name: &str| typed.iter().flatten().any(|it| it.split('=').next() == Some(name));
                for (name, value) in constants.iter().filter(|(name, _)| !is_typed(name)) {
                    arguments.push(format!("--set={name}={}", plain(name, value)?));
                }
            }
            (_, Some(_)) | (Value::Boolean(false), _) => {}
            (Value::Boolean(true), _) => arguments.push(format!("--{name}")),
            (Value::Array(values), _) => {
                let takes_all = values.len() < 2 || matches!(option.get_action(), ArgAction::Append);
                ensure!(
                    takes_all,
                    "`{key}` is a list, but `{command} --{name}` takes one value; type the one you mean"
                );
                for value in values {
                    arguments.push(format!("--{name}={}", plain(key, value)?));
                }
            }
            _ => arguments.push(format!("--{name}={}", plain(key, value)?)),
        }
    }
    Ok(arguments)
}

fn plain(key: &str, value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(_) | Value::Float(_) => Ok(value.to_string()),
        Value::Datetime(time) => Ok(time.to_string()),
        _ => bail!("`{key}` must be text, a number or a date"),
    }
}
