//! Saves a document that the window and events share once, and restores it shared.
//!
//! Mark a field `#[serde(with = "crate::shared")]`, or `"crate::shared::each"` if it is a vector.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::weights::Weighed;

thread_local! {
    // Serde passes no context to a field.
    static WRITTEN: RefCell<FxHashMap<*const Weighed, usize>> = RefCell::default();
    static READ: RefCell<Vec<Arc<Weighed>>> = RefCell::default();
}

#[derive(Serialize, Deserialize)]
enum Mention<D> {
    First(D),
    /// The number of its first mention, among first mentions.
    Again(usize),
}

/// Runs the saving or restoring of one value, within which documents are shared.
pub fn within<T>(work: impl FnOnce() -> T) -> T {
    let result = work();
    drop((WRITTEN.take(), READ.take()));
    result
}

fn mention(document: &Arc<Weighed>) -> Mention<&Weighed> {
    WRITTEN.with_borrow_mut(|written| {
        let next = written.len();
        let number = *written.entry(Arc::as_ptr(document)).or_insert(next);
        if number == next { Mention::First(&**document) } else { Mention::Again(number) }
    })
}

fn resolve<E: Error>(mention: Mention<Arc<Weighed>>) -> Result<Arc<Weighed>, E> {
    READ.with_borrow_mut(|read| match mention {
        Mention::First(document) => {
            read.push(document.clone());
            Ok(document)
        }
        Mention::Again(number) => read.get(number).cloned().ok_or_else(|| E::custom("an unknown document")),
    })
}

/// Writes a document, or its number if it has been written.
pub fn serialize<S: Serializer>(document: &Arc<Weighed>, serializer: S) -> Result<S::Ok, S::Error> {
    mention(document).serialize(serializer)
}

/// Reads what [`serialize`] wrote.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Weighed>, D::Error> {
    resolve(Mention::deserialize(deserializer)?)
}

/// The same for each document of a vector.
pub mod each {
    use super::*;

    /// Writes each document, or its number.
    pub fn serialize<S: Serializer>(documents: &[Arc<Weighed>], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(documents.iter().map(mention))
    }

    /// Reads what [`serialize`] wrote.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Arc<Weighed>>, D::Error> {
        Vec::deserialize(deserializer)?.into_iter().map(resolve).collect()
    }
}
