//! Clusters of documents against their labels. A document in no cluster is a cluster of its own.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, ensure};
use groundswell_dataflows::key::{Key, KeyMap, key_of};
use serde::Serialize;

use super::{Part, rows};

const LABEL: [&str; 5] = ["label", "event", "story", "cluster", "class"];
/// A label is missed when no cluster has this F-score against it.
const FOUND: f64 = 0.5;

/// Each document's cluster, by the document's id.
pub type Clusters<'a> = HashMap<&'a str, Key>;

/// Each document's label, by its id.
pub struct Labels(BTreeMap<String, String>);

#[derive(Serialize)]
pub struct BCubed {
    pub f1: f64,
    pub precision: f64,
    pub recall: f64,
}

#[derive(Serialize)]
pub struct Agreement {
    pub b_cubed: BCubed,
    /// Each label's best F-score against any one cluster, weighted by its documents.
    pub f_score: f64,
    /// Mutual information over the arithmetic mean of the two entropies, on the labelled documents.
    pub nmi: f64,
    /// The largest first.
    pub missed: Vec<Missed>,
}

#[derive(Serialize)]
pub struct Missed {
    pub label: String,
    pub documents: usize,
    pub f_score: f64,
}

fn harmonic(a: f64, b: f64) -> f64 {
    2.0 * a * b / (a + b)
}

impl Labels {
    pub fn read(path: &Path) -> Result<Self> {
        let mut labels = BTreeMap::<String, String>::new();
        rows::read(path, &LABEL, |row| {
            let (id, Some(label)) = (row.get(&["id"])?, row.find(&LABEL)) else { return Ok(()) };
            let first = labels.entry(id.into()).or_insert_with(|| label.into());
            ensure!(first == label, "`{id}` has the labels `{first}` and `{label}`; give each document one");
            Ok(())
        })?;
        ensure!(!labels.is_empty(), "{} gives no document a `label`", path.display());
        Ok(Self(labels))
    }

    /// Whole labels are held out, since the documents of one are not independent.
    fn of(&self, part: Part) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter(move |(_, label)| part.has(key_of(label).is_multiple_of(3)))
    }

    /// The labelled documents in `part`.
    pub fn count(&self, part: Part) -> usize {
        self.of(part).count()
    }

    /// Fails if no clustered document has a label, since the ids then belong to something else.
    pub fn check(&self, clusters: &Clusters) -> Result<()> {
        let (id, known) = (self.0.keys().next().map_or("", |id| id), |id: &&str| self.0.contains_key(*id));
        ensure!(
            clusters.is_empty() || clusters.keys().any(known),
            "no document in any event has a label. The labels have ids such as `{id}`; `groundswell read` shows the \
             documents' ids"
        );
        Ok(())
    }

    pub fn compare(&self, clusters: &Clusters, part: Part) -> Agreement {
        // Unlabelled documents make a cluster less precise, but are outside the mutual information.
        let (mut sizes, mut labelled) = (KeyMap::<f64>::default(), BTreeMap::<Key, f64>::new());
        clusters.values().for_each(|&cluster| *sizes.entry(cluster).or_default() += 1.0);
        let mut table = BTreeMap::<&str, BTreeMap<Key, f64>>::new();
        for (id, label) in self.of(part) {
            let cluster = clusters.get(&**id).copied().unwrap_or_else(|| !key_of(id));
            *table.entry(label).or_default().entry(cluster).or_default() += 1.0;
            *labelled.entry(cluster).or_default() += 1.0;
        }
        let total: f64 = labelled.values().sum();
        let entropy = |documents: f64| -documents / total * (documents / total).ln();
        let mut entropies: f64 = labelled.values().copied().map(entropy).sum();
        let (mut precision, mut recall, mut f_score, mut information, mut missed) = (0.0, 0.0, 0.0, 0.0, Vec::new());
        for (label, row) in table {
            let (documents, mut best) = (row.values().sum::<f64>(), 0.0);
            for (cluster, both) in row {
                let size = sizes.get(&cluster).copied().unwrap_or(1.0);
                precision += both * both / size / total;
                recall += both * both / documents / total;
                information += both / total * (both * total / (documents * labelled[&cluster])).ln();
                best = harmonic(both / size, both / documents).max(best);
            }
            f_score += best * documents / total;
            entropies += entropy(documents);
            if best < FOUND {
                missed.push(Missed { label: label.into(), documents: documents as usize, f_score: best });
            }
        }
        missed.sort_by_key(|missed| std::cmp::Reverse(missed.documents));
        let nmi = if entropies > 0.0 { 2.0 * information / entropies } else { 1.0 };
        Agreement { b_cubed: BCubed { f1: harmonic(precision, recall), precision, recall }, f_score, nmi, missed }
    }
}
