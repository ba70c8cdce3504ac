//! What can be chosen about the keyword graph.

use serde::{Deserialize, Serialize};

/// The window, filters and cutting of the keyword graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphSettings {
    /// The periods whose documents make the graph.
    pub window: u64,
    /// The graph is examined at the first non-empty period of every stretch of this many.
    pub slide: u64,
    /// The fewest documents that have a keyword.
    pub least_documents: u32,
    /// The greatest share of the window's documents that have a keyword.
    pub greatest_share: f64,
    /// A keyword in no more documents than this is never too common, however few the window holds.
    pub never_too_common: u32,
    /// The fewest documents that have both keywords of an edge.
    pub least_together: u32,
    /// For each doubling of the window's documents beyond this many, an edge needs one more.
    pub sparse_documents: u64,
    /// An edge needs this probability of one keyword given the other, in either direction.
    pub least_probability: f32,
    /// An edge of this conditional probability is duplicated when it is cut. Above 1, none is.
    pub duplicate_probability: f32,
    /// A component of n keywords is cut while a betweenness exceeds this times log2(n(n-1)/2), plus 1.
    pub cut_factor: f64,
    /// The share of a component's edges that may go between two scorings, which keeps the work in proportion to
    /// its size. At 0 they go one at a time.
    pub cut_share: f64,
    /// Components of up to this many keywords get exact scores.
    pub exact_keywords: usize,
    /// Larger ones are scored by the paths from this many random keywords.
    pub sampled_keywords: usize,
    /// The fewest keywords of a community, duplicates included.
    pub least_keywords: usize,
}

impl Default for GraphSettings {
    fn default() -> Self {
        Self {
            window: 24,
            slide: 1,
            least_documents: 3,
            greatest_share: 0.3,
            never_too_common: 50,
            least_together: 3,
            sparse_documents: 6_000,
            least_probability: 0.3,
            duplicate_probability: 0.7,
            cut_factor: 4.2,
            cut_share: 1.0 / 32.0,
            exact_keywords: 32,
            sampled_keywords: 16,
            least_keywords: 3,
        }
    }
}

impl GraphSettings {
    /// The fewest documents that have both keywords of an edge, in a window of this many.
    pub(super) fn least_together_among(&self, documents: u64) -> u32 {
        self.least_together.max(1) + (documents / self.sparse_documents.max(1)).max(1).ilog2()
    }
}
