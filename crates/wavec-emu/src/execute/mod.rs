//! What each instruction does to a wave.

mod alu;
mod banks;
mod code;
mod control;
mod meeting;
mod memory;
mod op;
mod step;
mod stretch;
mod wave;

pub use code::Code;
pub use step::{Pause, Stepper};
pub use wave::{State, Workgroup};
