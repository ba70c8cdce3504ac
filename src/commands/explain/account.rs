//! What became of the documents that have a name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::clock::{Clock, DAY};
use groundswell_dataflows::describe::Record;
use groundswell_dataflows::key::{KeyMap, KeySet};
use groundswell_dataflows::settings::{Method, Settings};
use groundswell_dataflows::sift::Census;
use serde::Serialize;

use super::{Mention, Mentions};
use crate::output::json::{Id, Stamp, rounded};
use crate::output::listing::TABLE_ROWS;
use crate::output::{Printed, count, summary};
use crate::pass::Outcome;
use crate::view::Filter;

/// The days and the events that are told of in words.
const TOLD: usize = 8;

#[derive(Serialize)]
pub struct Account {
    name: String,
    verdict: String,
    documents: u64,
    /// Copies are among them, though they go on to their events.
    filtered: BTreeMap<&'static str, u64>,
    recognised: Vec<Recognised>,
    /// The busiest first.
    days: Vec<Day>,
    /// Those that name it first, then by rank.
    events: Vec<Holder>,
    /// In groups that too few sources reported.
    unannounced: u64,
    ungrouped: u64,
}

#[derive(Serialize)]
struct Recognised {
    name: String,
    kind: Kind,
    documents: u64,
}

#[derive(Serialize)]
struct Day {
    start: Stamp,
    documents: u64,
    /// Distinct sources, without copies.
    observed: u64,
    expected: Option<f64>,
}

/// An event that has some of the documents.
#[derive(Serialize)]
struct Holder {
    id: Id,
    /// `None` if the view hides it.
    rank: Option<usize>,
    headline: String,
    /// Whether the name is in its headline, entities or keywords.
    names_it: bool,
    mentions: u64,
    /// The headlines of the events that named it and were merged into this one.
    merged: Vec<String>,
    documents: u32,
    observed: u32,
    expected: f64,
}

impl Account {
    pub(super) fn new(
        name: String,
        mentions: &Mentions,
        mut census: Census,
        mut outcome: Outcome,
        mut filter: Filter,
        settings: &Settings,
    ) -> Self {
        let found = &mentions.found;
        let those = |wanted: &dyn Fn(&Mention) -> bool| found.iter().filter(|mention| wanted(mention)).count() as u64;
        census.repeated = census.originals.saturating_sub(those(&|mention| mention.spelled));
        (census.originals, census.copies) = (those(&|mention| !mention.copy), those(&|mention| mention.copy));
        let mut forms = BTreeMap::<_, u64>::new();
        found.iter().filter_map(|it| it.entity.clone()).for_each(|form| *forms.entry(form).or_default() += 1);
        let mut recognised: Vec<_> =
            forms.into_iter().map(|((name, kind), documents)| Recognised { name, kind, documents }).collect();
        recognised.sort_by_key(|form| Reverse(form.documents));
        outcome.records.sort_unstable_by(|a, b| filter.ranking.order(a, b));
        let announced: KeySet = outcome.records.iter().map(|record| record.id).collect();
        let mut account = Self {
            name,
            verdict: String::new(),
            documents: census.total(),
            filtered: summary::filters(&census).into_iter().filter(|it| it.0 > 0).map(|it| (it.1, it.0)).collect(),
            recognised,
            days: days(found, &outcome, settings.clock),
            events: holders(mentions, &outcome, &mut filter),
            unannounced: those(&|it| it.group.is_some_and(|group| !announced.contains(&outcome.home(group)))),
            ungrouped: those(&|mention| mention.group.is_none()),
        };
        account.verdict = account.judge(found, settings);
        account
    }

    fn judge(&self, found: &[Mention], settings: &Settings) -> String {
        let sources: BTreeSet<_> = found.iter().map(|mention| mention.source).collect();
        let cause = match self.events.first() {
            Some(Holder { names_it: true, rank: Some(rank), .. }) if *rank <= TABLE_ROWS => {
                return format!("Reported, at rank {rank}.");
            }
            Some(Holder { names_it: true, rank: Some(rank), .. }) => {
                return format!(
                    "Reported at rank {rank}, below the table's first {TABLE_ROWS}. --entity or --top shows it."
                );
            }
            Some(Holder { names_it: true, .. }) => return "Found, but the view's options hide it.".into(),
            None if self.documents == 0 => "no document has it. Check the spelling, or try one word of it",
            None if found.is_empty() => "the filters took every document that has it",
            _ if found.iter().all(|it| it.usual.is_none()) => "its words do not count, being stop words or in --ignore",
            Some(holder) if !holder.merged.is_empty() => {
                "it was an event, but was merged into one that is mainly about other things"
            }
            Some(_) => "its documents are in events that are mainly about other things",
            None if sources.len() < 2 => "only one source has it, and an event takes two",
            None if self.unannounced > 0 => "its documents formed groups, but of too few independent sources",
            None => match settings.method {
                Method::Auto => "its documents are not alike enough to tell of one happening",
                Method::Burst if self.recognised.is_empty() => {
                    "it was not taken for a name. --gazetteer can make it one"
                }
                Method::Burst if settings.thresholds.is_some() => {
                    "its rate never passed --detection-avg and --up-limit"
                }
                Method::Burst => "it never rose significantly above its usual rate, in documents that are alike",
                Method::KeyGraph => "its documents match no community of keywords",
            },
        };
        format!("Not reported: {cause}.")
    }
}

fn days(found: &[Mention], outcome: &Outcome, clock: Clock) -> Vec<Day> {
    let (daily, mut stream) = (Clock { length: clock.length.max(DAY), ..clock }, BTreeMap::<_, u64>::new());
    for (period, census) in &outcome.periods {
        *stream.entry(daily.period_of(clock.start_of(*period))).or_default() += census.originals;
    }
    let day = |same: &[Mention]| {
        let (period, originals) = (daily.period_of(same[0].time), same.iter().filter(|mention| !mention.copy));
        // The rate as the day began, before its own documents raised it.
        let usual = same.iter().find_map(|mention| mention.usual);
        Day {
            start: Stamp(daily.start_of(period)),
            documents: same.len() as u64,
            observed: originals.map(|mention| mention.source).collect::<BTreeSet<_>>().len() as u64,
            expected: usual.zip(stream.get(&period)).map(|(usual, &all)| rounded(f64::from(usual) * all as f64)),
        }
    };
    let mut days: Vec<_> = found.chunk_by(|a, b| daily.period_of(a.time) == daily.period_of(b.time)).map(day).collect();
    days.sort_by_key(|day| Reverse(day.observed));
    days
}

fn holders(Mentions { sought, found, .. }: &Mentions, outcome: &Outcome, filter: &mut Filter) -> Vec<Holder> {
    let mut homes = KeyMap::<Vec<u64>>::default();
    for (number, group) in found.iter().filter_map(|mention| Some((mention.number, mention.group?))) {
        homes.entry(outcome.home(group)).or_default().push(number);
    }
    let names_it = |record: &Record| {
        let terms = record.entities.iter().map(|entity| &entity.name).chain(&record.keywords);
        terms.map(|term| &**term).chain([&*record.headline]).any(|term| sought.is(term))
    };
    let mut merged = KeyMap::<Vec<String>>::default();
    for record in outcome.absorbed.iter().filter(|record| names_it(record)) {
        merged.entry(outcome.home(record.id)).or_default().push(record.headline.clone());
    }
    let (mut holders, mut ranks) = (Vec::new(), 1..);
    for record in &outcome.records {
        let rank = filter.admits(record).then(|| ranks.next()).flatten();
        let own = homes.remove(&record.id).unwrap_or_default();
        let shared = outcome.members.get(&record.id).into_iter().flatten().copied();
        let shared = shared.filter(|number| found.binary_search_by_key(number, |mention| mention.number).is_ok());
        let numbers: BTreeSet<_> = shared.chain(own).collect();
        if !numbers.is_empty() {
            holders.push(Holder {
                id: Id(record.id),
                rank,
                headline: record.headline.clone(),
                names_it: names_it(record),
                mentions: numbers.len() as u64,
                merged: merged.remove(&record.id).unwrap_or_default(),
                documents: record.documents,
                observed: record.observed,
                expected: rounded(record.expected),
            });
        }
    }
    holders.sort_by_key(|holder| (!holder.names_it, holder.rank.is_none()));
    holders
}

impl Printed for Account {
    fn lines(&self) -> Vec<String> {
        let (name, documents) = (&self.name, count(self.documents, "document"));
        let mut lines = vec![self.verdict.clone(), String::new(), format!("\"{name}\" is in {documents}")];
        lines.extend(self.filtered.iter().map(|(what, number)| format!("{number:>8} {what}")));
        lines.extend(self.recognised.iter().take(3).map(|Recognised { name, kind, documents }| {
            format!("{documents:>8} with it as the name {name} ({})", format!("{kind:?}").to_lowercase())
        }));
        let loose = [(self.unannounced, "in groups with too few sources to announce"), (self.ungrouped, "in no group")];
        lines.extend(loose.iter().filter(|it| it.0 > 0).map(|(number, what)| format!("{number:>8} {what}")));
        if !self.days.is_empty() {
            lines.extend([String::new(), "Busiest days, from     documents  observed  expected".into()]);
        }
        lines.extend(self.days.iter().take(TOLD).map(|Day { start, documents, observed, expected }| {
            let expected = expected.map_or("-".into(), |expected| format!("{expected:.1}"));
            format!("{start}  {documents:>10}{observed:>10}{expected:>10}")
        }));
        if !self.events.is_empty() {
            lines.extend([String::new(), format!("Its documents are in {}", count(self.events.len() as u64, "event"))]);
        }
        for Holder { id, rank, headline, mentions, merged, documents, observed, expected, .. } in
            self.events.iter().take(TOLD)
        {
            let rank = rank.map_or("hidden".into(), |rank| format!("#{rank}"));
            lines.push(format!("{rank:>8} {headline}"));
            lines.push(format!(
                "{:8} {id}: {mentions} of its {documents} documents; observed {observed}, expected {expected:.1}",
                ""
            ));
            lines.extend(merged.iter().take(3).map(|headline| format!("{:8} merged into it: {headline}", "")));
        }
        lines
    }
}
