//! The literal algorithm against a sequential one.

use std::collections::{BTreeMap, BTreeSet};

use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::bursts::thresholds::Thresholds;
use groundswell_dataflows::clock::HOUR;
use groundswell_dataflows::document::{GivenEntity, Time};
use groundswell_dataflows::settings::{Method, Settings};
use proptest::prelude::*;

use crate::stream::{Run, START, Stream, last_records, seeded, settings};

const NAMES: [&str; 5] = ["Aldra", "Bexon", "Corvil", "Dunmar", "Elsk"];

/// For each combination, as bits, the hours in which it was detected and pruned.
type Spells = BTreeMap<u8, Vec<(usize, Option<usize>)>>;

/// Algorithm 1 on `hours` of documents, each of which is its set of names as bits.
fn sequential(hours: &[Vec<u8>], limits: Thresholds) -> Spells {
    let mut spells = Spells::new();
    for combination in 1..1 << NAMES.len() {
        let (mut rates, mut forgotten, mut active) = (Vec::new(), 0, false);
        for (hour, documents) in hours.iter().enumerate().filter(|(_, documents)| !documents.is_empty()) {
            let count = documents.iter().filter(|&&names| names & combination == combination).count();
            rates.push(10_000.0 * count as f64 / documents.len() as f64);
            let span = rates.len().min(limits.history as usize);
            let recent = rates[forgotten.max(rates.len() - span)..].iter().sum::<f64>() / span as f64;
            let usual = rates.iter().sum::<f64>() / rates.len() as f64;
            if recent < limits.destruction_avg || recent < limits.low_limit * usual {
                forgotten = rates.len();
                if std::mem::take(&mut active) {
                    spells.get_mut(&combination).unwrap().last_mut().unwrap().1 = Some(hour);
                }
            } else if recent > limits.detection_avg && recent > limits.up_limit * usual && !active {
                active = true;
                spells.entry(combination).or_default().push((hour, None));
            }
        }
    }
    spells
}

fn stream(hours: &[Vec<u8>]) -> Stream {
    let mut stream = Stream::new(1);
    for (documents, hour) in hours.iter().zip(0..) {
        for bits in documents {
            let names =
                NAMES.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, name)| name.to_string());
            let text = format!("{} saw the {}", names.clone().collect::<Vec<_>>().join(" and "), stream.filler(12));
            let given = names.map(|name| GivenEntity { name, kind: Kind::Other }).collect();
            stream.post("post", hour * HOUR + 1, text).given = Some(given);
        }
    }
    stream
}

fn thresholds() -> impl Strategy<Value = Thresholds> {
    (100.0..3000.0, 1.0..900.0, 1.1..2.1, 0.3..0.9, 1..6u32).prop_map(
        |(detection_avg, destruction_avg, up_limit, low_limit, history)| Thresholds {
            detection_avg,
            destruction_avg,
            up_limit,
            low_limit,
            history,
        },
    )
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn the_dataflow_equals_the_sequential_algorithm_on_any_number_of_workers(
        hours in prop::collection::vec(prop::collection::vec(0..32u8, 0..7), 10..30),
        limits in thresholds(),
        workers in 1..6usize,
    ) {
        let settings = Settings { thresholds: Some(limits), topics: None, ..settings(Method::Burst) };
        let events = last_records(stream(&hours).reports(&settings, workers, Run::Causal));
        let expected = sequential(&hours, limits);
        prop_assert_eq!(events.len(), expected.len());
        let close = |hour: usize| START + (hour as Time + 1) * HOUR;
        for (combination, spells) in expected {
            let names: BTreeSet<_> = (0..NAMES.len()).filter(|bit| combination >> bit & 1 == 1).map(|bit| NAMES[bit]).collect();
            let event = events.iter().find(|event| names == event.entities.iter().map(|entity| &*entity.name).collect());
            let periods = &event.unwrap().periods;
            prop_assert_eq!(periods.len(), spells.len());
            for (&(from, to), (detected, pruned)) in periods.iter().zip(spells) {
                prop_assert_eq!((from, to), (close(detected), pruned.map_or(to, close)));
            }
        }
    }
}
