//! The engine of Groundswell: one timely dataflow from dated documents to ranked events.

pub mod analysis;
pub mod clock;
pub mod document;
pub mod entities;
pub mod key;
pub mod keygraph;
pub mod periodic;
pub mod text;
pub mod topics;
