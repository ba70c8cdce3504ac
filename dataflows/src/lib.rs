//! The engine of Groundswell: one timely dataflow from dated documents to ranked events.

pub mod analysis;
pub mod document;
pub mod entities;
pub mod key;
pub mod keygraph;
pub mod text;
pub mod topics;
