//! IR to IR: linking with libraries, the middle end for input that no optimiser has seen, and splitting.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod analysis;
mod call_graph;
mod constrained;
mod contraction;
mod copying;
mod editor;
mod effects;
mod globals;
mod link;
pub mod passes;
mod pipeline;
mod records;
mod references;
mod rounds;
mod split;
mod tail_recursion;
mod upgrade;

pub use contraction::allow_contraction;
pub use globals::remove_unused_globals;
pub use link::rocm::{check_rocm_libraries, define_rocm_switches};
pub use link::{Library, link, merge};
pub use passes::Pass;
pub use pipeline::{Level, Settings, optimise_functions, run_alone};
pub use references::References;
pub use rounds::Observer;
pub use split::{SplitOptions, split};
pub use tail_recursion::eliminate_tail_recursion;
pub use upgrade::upgrade_intrinsics;
