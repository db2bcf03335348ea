//! What a runtime does before the first wave starts.

mod dispatch;
mod program;

pub use dispatch::Dispatch;
pub use program::Program;
