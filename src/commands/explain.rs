//! `groundswell explain`.

mod account;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use groundswell_dataflows::analysis::{Kind, Word};
use groundswell_dataflows::chronicle::{Placed, Wanted};
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::entities::Analyser;
use groundswell_dataflows::feed::Feed;
use groundswell_dataflows::key::Key;
use groundswell_dataflows::periodic::Period;
use groundswell_dataflows::sift::Census;
use groundswell_dataflows::sift::spam::Screen;

use self::account::Account;
use crate::output::{Form, Printed};
use crate::pass::{self, Pass, Witness};
use crate::view::{Sought, View, phrase, words};

/// Say why a name or phrase was or was not reported
#[derive(clap::Args)]
pub struct Explain {
    /// A name, word or phrase, in any letter case
    #[arg(value_name = "NAME", value_parser = phrase)]
    name: String,

    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    #[command(flatten)]
    pass: Pass,

    #[command(flatten)]
    view: View,
}

fn spells(document: &Document, sought: &Sought) -> bool {
    [&document.title, &document.text].into_iter().any(|text| words(text).contains(&sought.typed))
}

/// Passes the documents on, and counts what the filters make of those that spell the name.
struct Tap {
    feed: Arc<dyn Feed>,
    sought: Sought,
    /// Its `originals` are all that pass.
    screened: Mutex<(Screen, Census)>,
}

impl Feed for Tap {
    fn floor(&self) -> Option<Period> {
        self.feed.floor()
    }

    fn take(&self) -> Vec<(Period, Document)> {
        let documents = self.feed.take();
        for (_, document) in documents.iter().filter(|(_, document)| spells(document, &self.sought)) {
            let (screen, census) = &mut *self.screened.lock().expect("a panic ends the process");
            match screen.read(document.clone()) {
                Ok(_) => census.originals += 1,
                Err(rejection) => rejection.count_in(census),
            }
        }
        documents
    }
}

/// A document that has the name, and passed the filters.
struct Mention {
    /// Its number among all that passed.
    number: u64,
    time: Time,
    source: Key,
    copy: bool,
    group: Option<Key>,
    /// Whether it has the name as it was typed.
    spelled: bool,
    /// The entity that the name was taken for.
    entity: Option<(String, Kind)>,
    /// The share of documents that usually had the name's rarest word, unless none of its words count.
    usual: Option<f32>,
}

struct Mentions {
    sought: Sought,
    seen: u64,
    found: Vec<Mention>,
}

impl Witness for Mentions {
    fn see(&mut self, Placed { document: weighed, group }: Placed) -> Result<()> {
        let (document, analysis, sought) = (&weighed.read.document, &weighed.read.analysis, &self.sought);
        let (spelled, named) = (spells(document, sought), analysis.entities.iter().position(|it| sought.is(&it.name)));
        if spelled || named.is_some() {
            let rarest = |wanted: &dyn Fn(&Word) -> bool| {
                let weights = analysis.words.iter().zip(&weighed.weights).filter(|(word, _)| wanted(word));
                weights.map(|(_, weight)| weight.usual).reduce(f32::min)
            };
            let usual = rarest(&|word| sought.typed.contains(&words(word.spelling(document))))
                .or_else(|| rarest(&|word| Some(word.entity.into()) == named));
            let entity = named.map(|at| (analysis.entities[at].name.to_string(), analysis.entities[at].kind));
            let (time, source, copy) = (weighed.time, weighed.source, weighed.original.is_some());
            self.found.push(Mention { number: self.seen, time, source, copy, group, spelled, entity, usual });
        }
        self.seen += 1;
        Ok(())
    }
}

impl Explain {
    pub fn run(self) -> Result<()> {
        let (settings, zone) = (self.pass.settings()?, self.pass.input.timezone());
        let filter = self.view.filter(&settings.reading, &zone)?;
        let sought = Sought::new(&self.name, Kind::Other, &mut Analyser::new(&settings.reading));
        let screened = Mutex::new((Screen::new(&settings.reading, &settings.ignored_sources), Census::default()));
        let (job, feed) = self.pass.begin(settings, Wanted::default())?;
        let (settings, tap) = (job.settings.clone(), Arc::new(Tap { feed, sought: sought.clone(), screened }));
        let (outcome, mentions) = pass::witness(job, tap.clone(), Mentions { sought, seen: 0, found: Vec::new() })?;
        let screened = tap.screened.lock().expect("a panic ends the process").1;
        Account::new(self.name, &mentions, screened, outcome, filter, &settings).print(self.format)
    }
}
