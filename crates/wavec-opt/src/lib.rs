//! IR to IR: linking with libraries, the middle end for input that no optimiser has seen, and splitting.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod address_spaces;
mod addresses;
mod branches;
mod constrained;
mod dead_code;
mod editor;
mod effects;
mod fold;
mod inline;
mod library_maths;
mod link;
mod loops;
mod pipeline;
mod promote;
mod references;
mod simplify;
mod single;
mod split;
mod tail_recursion;
mod upgrade;

pub use link::link;
pub use pipeline::{Level, optimise};
pub use references::References;
pub use single::{PASSES, Pass};
pub use split::{SplitOptions, split};
