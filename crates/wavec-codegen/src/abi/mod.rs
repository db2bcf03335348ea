//! What functions agree on: the calling convention, the stack frame, and the registers that each may use.

mod budget;
pub mod convention;
pub(crate) mod frame;

pub(crate) use budget::Budget;
