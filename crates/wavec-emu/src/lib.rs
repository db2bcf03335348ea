//! An emulator of AMD GPUs that is stricter than the hardware.
//!
//! It knows nothing of the compiler: it loads a code object and decodes the bytes. A run stops at the first missing wait,
//! hazard, access out of bounds, use of an unwritten value, LDS race or deadlock. `docs/emulator.md` gives the rules, and
//! the timing model.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod alu;
mod check;
mod control;
mod dispatch;
mod fault;
mod float;
mod global_sync;
mod launch;
mod lines;
mod memory;
mod op;
mod operands;
mod program;
mod registers;
mod schedule;
mod simd;
mod step;
mod timing;
mod wave;

pub use fault::{Error, Fault, FaultKind, Site};
pub use launch::{Argument, Checks, Cost, Launch, Observer, Report, run};
pub use lines::{LineTable, SourceLine};
