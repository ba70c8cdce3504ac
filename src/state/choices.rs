//! The settings that a user has chosen, by name, to tell whether two runs belong together.
//!
//! Defaults are left out, so that a release which changes one still opens older state.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use groundswell_dataflows::key::key_of;
use groundswell_dataflows::settings::Settings;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::input::Input;
use crate::output::summary::span;

/// A longer value, such as a list of names, is known by its hash.
const LONGEST_VALUE: usize = 60;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Choices(BTreeMap<String, String>);

impl Choices {
    pub fn of(settings: &Settings, input: &Input) -> Result<Self> {
        let (mut choices, length) = (Self::default(), settings.clock.length);
        // A zone is known by its name, since its rules change with the system's tables.
        let (usual, zone) = (Settings::new(length), input.timezone());
        let chosen = Settings { clock: usual.clock, ..settings.clone() };
        choices.compare("", &serde_json::to_value(chosen)?, &serde_json::to_value(usual)?);
        let offset = zone.to_offset(Timestamp::UNIX_EPOCH).to_string();
        choices.add("--timezone", zone.iana_name().unwrap_or(&offset));
        choices.add("--period", span(length));
        Ok(choices)
    }

    pub fn add(&mut self, name: &str, value: impl ToString) {
        let value = value.to_string();
        let short = if value.len() > LONGEST_VALUE { format!("#{:016x}", key_of(&value)) } else { value };
        self.0.insert(name.into(), short);
    }

    fn compare(&mut self, name: &str, chosen: &Value, usual: &Value) {
        match (chosen, usual) {
            (Value::Object(chosen), Value::Object(_)) => {
                for (field, value) in chosen {
                    self.compare(format!("{name}.{field}").trim_start_matches('.'), value, &usual[field]);
                }
            }
            _ if chosen != usual => self.add(name, chosen),
            _ => {}
        }
    }

    /// In words, how these, "there", differ from those `here`. Empty if they do not.
    pub fn differences(&self, here: &Self) -> String {
        let names: BTreeSet<_> = self.0.keys().chain(here.0.keys()).collect();
        let describe = |name: &String| {
            let [there, here] = [self, here].map(|choices| choices.0.get(name).map_or("the default", String::as_str));
            (there != here).then(|| format!("{name} is {there} there and {here} here"))
        };
        names.into_iter().filter_map(describe).collect::<Vec<_>>().join("; ")
    }
}
