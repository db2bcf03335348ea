//! Runs wavec's machine passes over LLVM's MIR, together with two that only such MIR needs.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod call_check;
mod driver;
mod exits;
mod fold;
mod machine_module;
mod passes;

pub use driver::{Finish, Outcome, run_passes};
pub use machine_module::{MachineModule, embedded_module};
pub use passes::{Pass, passes};
