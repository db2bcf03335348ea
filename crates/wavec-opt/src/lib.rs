//! IR to IR: linking with libraries, the middle end for input that no optimiser has seen, and splitting.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod address_spaces;
mod addresses;
mod branches;
mod constrained;
mod contraction;
mod dead_code;
mod editor;
mod effects;
mod fold;
mod globals;
mod inline;
mod library_maths;
mod link;
mod loops;
pub mod passes;
mod pipeline;
mod promote;
mod references;
mod rocm;
mod simplify;
mod split;
mod tail_recursion;
mod upgrade;

pub use contraction::allow_contraction;
pub use globals::remove_unused_globals;
pub use link::link;
pub use passes::Pass;
pub use pipeline::{Level, Observer, optimise_functions};
pub use references::References;
pub use rocm::{check_rocm_libraries, define_rocm_switches};
pub use split::{SplitOptions, split};
pub use tail_recursion::eliminate_tail_recursion;
pub use upgrade::upgrade_intrinsics;
