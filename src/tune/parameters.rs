//! The parameters that act after the text has been weighed, and so can change without analysing it again.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use groundswell_dataflows::settings::{Method, Settings};
use toml::{Table, Value};

use super::Truth;
use crate::config;
use crate::options::amount;

/// Values by the names of their parameters.
pub type Values = BTreeMap<&'static str, f64>;

const MOST_IN_GRID: usize = 10_000;
const MOST_HISTORY: f64 = 100_000.0;

/// A parameter, and the factor of a full step.
#[derive(Clone, Copy)]
pub struct Parameter(&'static str, f64);

const THRESHOLDS: [Parameter; 5] = [
    Parameter("detection-avg", 2.0),
    Parameter("destruction-avg", 2.0),
    Parameter("up-limit", 1.4),
    Parameter("low-limit", 1.4),
    Parameter("hv", 4.0),
];
const GROUPING: [Parameter; 4] =
    [Parameter("join", 1.3), Parameter("seed", 1.3), Parameter("event_days", 2.5), Parameter("event_strictness", 1.6)];
const BURSTS: [Parameter; 4] = [
    Parameter("burst_surprise", 1.6),
    Parameter("gather", 1.3),
    Parameter("burst_merge", 1.3),
    Parameter("cohesion", 1.3),
];
const KEY_DOCUMENTS: [Parameter; 4] = [
    Parameter("key_cosine", 1.4),
    Parameter("key_centroid", 1.4),
    Parameter("key_variance", 1.08),
    Parameter("key_overlap", 1.5),
];
const MERGING: [Parameter; 2] = [Parameter("merge", 1.3), Parameter("merge_days", 2.5)];
const STORIES: [Parameter; 3] = [Parameter("story", 1.3), Parameter("story_days", 2.5), Parameter("leftover", 1.4)];

fn of_method(settings: &Settings) -> Vec<Parameter> {
    match settings.method {
        _ if settings.thresholds.is_some() => THRESHOLDS.into(),
        Method::Auto => [&GROUPING[..], &MERGING, &BURSTS].concat(),
        Method::Burst => [&BURSTS[..], &MERGING].concat(),
        Method::KeyGraph => [&KEY_DOCUMENTS[..], &MERGING].concat(),
    }
}

fn of_ranking(settings: &Settings) -> Vec<Parameter> {
    let names = settings.tuning.clone().entries().into_iter().map(|(name, _)| name).collect::<Vec<_>>();
    names.into_iter().filter(|name| name.starts_with("rank_")).map(|name| Parameter(name, 2.0)).collect()
}

/// Those that can change the score against `truth`, the most promising first.
pub fn searched(settings: &Settings, truth: &Truth) -> Vec<Parameter> {
    match truth {
        Truth::Feedback(_) => of_ranking(settings),
        Truth::Reference(..) if settings.thresholds.is_some() => [of_method(settings), of_ranking(settings)].concat(),
        Truth::Reference(..) => [of_ranking(settings), of_method(settings)].concat(),
        Truth::Labels { of_stories: true, .. } => [STORIES.into(), of_method(settings)].concat(),
        Truth::Labels { .. } => of_method(settings),
    }
}

/// Gives a parameter the value that `change` makes of its own, and returns that.
fn update(settings: &mut Settings, name: &str, change: impl FnOnce(f64) -> f64) -> f64 {
    let value = match (name, &mut settings.thresholds) {
        ("detection-avg", Some(limits)) => &mut limits.detection_avg,
        ("destruction-avg", Some(limits)) => &mut limits.destruction_avg,
        ("up-limit", Some(limits)) => &mut limits.up_limit,
        ("low-limit", Some(limits)) => &mut limits.low_limit,
        ("hv", Some(limits)) => {
            limits.history = change(limits.history.into()).round().clamp(1.0, MOST_HISTORY) as u32;
            return limits.history.into();
        }
        _ => {
            let constant = settings.tuning.entries().into_iter().find(|(known, _)| *known == name);
            let (_, constant) = constant.expect("every parameter is a threshold or a constant");
            let value = change((*constant).into());
            *constant = value as f32;
            return value;
        }
    };
    *value = change(*value);
    *value
}

/// `settings` with `values`.
pub fn apply(values: &Values, settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    values.iter().for_each(|(name, &value)| _ = update(&mut settings, name, |_| value));
    settings
}

impl Parameter {
    /// `values` with this parameter `step` steps further.
    pub fn moved(self, values: &Values, settings: &Settings, step: f64) -> Values {
        let three_digits = |value: f64| format!("{value:.2e}").parse().expect("it is a number");
        let value = update(&mut apply(values, settings), self.0, |value| three_digits(value * self.1.powf(step)));
        values.clone().into_iter().chain([(self.0, value)]).collect()
    }
}

/// Every combination of the `axes`, each like `hv=1,48`. The last changes fastest.
pub fn grid(axes: &[String], settings: &Settings) -> Result<Vec<Values>> {
    let known: Vec<_> =
        [of_method(settings), STORIES.into(), of_ranking(settings)].concat().iter().map(|it| it.0).collect();
    let mut grid = vec![Values::new()];
    for axis in axes {
        let (name, values) = axis.split_once('=').unwrap_or((axis, ""));
        let name = *known
            .iter()
            .find(|known| known.replace('-', "_") == name.to_lowercase().replace('-', "_"))
            .with_context(|| format!("--grid {name}: this method's parameters are {}", known.join(", ")))?;
        let taken = |value: f64| (name, update(&mut settings.clone(), name, |_| value));
        let values = values.split(',').map(|value| amount(value.trim()).map(taken));
        let values = values.collect::<Result<Vec<_>>>().with_context(|| format!("--grid {name}"))?;
        ensure!(grid.len() * values.len() <= MOST_IN_GRID, "--grid makes more than {MOST_IN_GRID} settings");
        let extended = |old: &Values, value: (&'static str, f64)| old.clone().into_iter().chain([value]).collect();
        grid = grid.iter().flat_map(|old| values.iter().map(|&value| extended(old, value))).collect();
    }
    Ok(grid)
}

/// A file for `--config`, with this run's options of method and with `values`.
pub fn to_toml(values: &Values) -> String {
    let (mut options, mut constants) = (Table::new(), Table::new());
    for given in config::given().iter().filter(|given| given.of_method) {
        if given.name == "set" {
            let pairs = given.values.iter().filter_map(|assignment| assignment.split_once('='));
            constants.extend(pairs.map(|(name, value)| (name.into(), typed(value))));
        } else {
            options.insert(given.name.clone(), typed(&given.values[0]));
        }
    }
    for (&name, value) in values {
        let table = if THRESHOLDS.iter().any(|threshold| threshold.0 == name) { &mut options } else { &mut constants };
        table.insert(name.into(), typed(&value.to_string()));
    }
    options.insert("set".into(), constants.into());
    options.to_string()
}

fn typed(text: &str) -> Value {
    text.parse().ok().filter(|it: &Value| it.is_bool() || it.is_integer() || it.is_float()).unwrap_or(text.into())
}

#[test]
fn every_parameter_can_be_moved() {
    let settings = Settings { thresholds: Some(Default::default()), ..Settings::new(60) };
    for parameter in [&THRESHOLDS[..], &GROUPING, &BURSTS, &KEY_DOCUMENTS, &MERGING, &STORIES].concat() {
        assert_ne!(apply(&parameter.moved(&Values::new(), &settings, 1.0), &settings), settings, "{}", parameter.0);
    }
}
