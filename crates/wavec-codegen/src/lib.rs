//! From IR to machine code: selection, the machine passes, and the pipeline that orders them.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod alloc;
mod branches;
pub mod call_check;
mod call_order;
mod constructors;
mod convention;
mod dead_code;
mod driver;
mod early_clobbers;
pub mod emit;
mod error;
mod frame;
mod graph;
mod hidden_arguments;
mod late;
mod launch_modes;
mod lds;
mod liveness;
mod lower;
mod machine_module;
mod options;
mod origin;
mod peephole;
mod physical_liveness;
mod pipeline;
mod program;
mod pseudos;
mod reach;
mod schedule;
mod select;
mod wave_size;
mod whole_wave;

pub use driver::{Clock, Output, Request, compile_module};
pub use error::{Error, ErrorKind, Result};
pub use machine_module::{MachineModule, embedded_module, global_name};
pub use options::Options;
pub use pipeline::{Observer, PASSES, Pass, compile_function};
pub use program::{Analysis, Program};
