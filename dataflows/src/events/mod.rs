//! Which documents tell of one happening? A [`Tracker`] holds a window of documents and the live
//! events; each method is a way of putting the former into the latter.

pub mod centroid;
pub mod event;
mod follow;
mod gather;
pub mod index;
mod joining;
mod key_documents;
mod literal;
mod onset;
pub mod profile;
mod settle;
mod tracker;
mod unite;
pub mod waves;
pub mod window;

pub use self::event::Event;
pub use self::tracker::{Slot, Tracker};
