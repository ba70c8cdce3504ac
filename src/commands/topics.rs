//! `groundswell topics`.

mod documents;
mod model;
mod print;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use groundswell_dataflows::analysis::Analysed;
use groundswell_dataflows::document::Document;
use groundswell_dataflows::entities::Analyser;
use groundswell_dataflows::topics::survey::Survey;

use self::model::ModelOptions;
use crate::input::Input;
use crate::options::{Reading, Workers};
use crate::output::{self, Form, count, json};

/// Show the topics of an archive or of one entity, and how they cluster
#[derive(clap::Args)]
pub struct Topics {
    /// Learn only from what is said around this person, organisation or place
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,

    /// Judge how close words are by these documents, which need no times [default: the input]
    #[arg(long, value_name = "FILE")]
    reference_corpus: Option<PathBuf>,

    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Form,

    #[command(flatten)]
    workers: Workers,

    #[command(flatten)]
    model: ModelOptions,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    reading: Reading,
}

impl Topics {
    pub fn run(self) -> Result<()> {
        let (reading, settings) = (self.reading.settings()?, self.model.settings());
        let mut analysers: Vec<_> = (0..self.workers.start()).map(|_| Analyser::new(&reading)).collect();
        let reference =
            self.reference_corpus.as_deref().map(|path| documents::reference(path, &mut analysers)).transpose()?;
        let (entity, sample) = match &self.entity {
            Some(name) => {
                let (key, found) =
                    documents::about(&self.input, name, settings.least_documents as u64, &mut analysers)?;
                (Some((key, found.name().to_owned())), found.sample)
            }
            None => (None, documents::sample(&self.input, analysers.len())?),
        };
        let analysed = |document: Document| Analysed {
            identity: document.identity(),
            analysis: analysers[0].analyse(&document),
            document,
        };
        let documents: Vec<_> = sample.into_documents().into_iter().map(analysed).collect();

        let (key, name) = entity.unzip();
        let reference: Option<Vec<_>> = reference.as_ref().map(|texts| texts.iter().map(Vec::as_slice).collect());
        let survey = Survey::new(&documents, key, reference.as_deref(), &settings).with_context(|| {
            format!(
                "topics need documents with words in common, and {} had none",
                count(documents.len() as u64, "document")
            )
        })?;
        let mut out = output::stdout();
        match self.format {
            Form::Table => print::table(&mut out, name.as_deref(), &survey, settings.clustering)?,
            Form::Json => json::write_line(&mut out, &print::Report { entity: name.as_deref(), survey: &survey })?,
        }
        Ok(out.flush()?)
    }
}
