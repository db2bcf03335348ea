//! What is worked out about a graph, without a change to what it computes.

mod known_bits;
pub(crate) mod layout;
pub(crate) mod uniformity;
