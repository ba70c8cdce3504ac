//! The keyword graph and its communities.
