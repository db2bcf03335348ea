//! Facts about AMD's GPUs: targets, registers, opcodes and their encodings.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod modifiers;
mod register;
mod target;

pub use modifiers::{Field, Modifiers};
pub use register::{Bank, Reg};
pub use target::{Generation, Processor, Setting, Target};
