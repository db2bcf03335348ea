//! Machine IR: functions of AMD GPU instructions, on virtual or physical registers.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod function;
mod inst;
mod interface;
pub mod legality;
mod liveness;
mod memory;
mod operand;
mod register_set;
pub mod text;
mod verify;

pub use function::{Block, BlockId, Function, InlineAsm, Known, Symbol, SymbolPart, ValueInfo};
pub use inst::{Inst, Location, Operands};
pub use interface::{Callees, FloatMode, Frame, Interface, KernelInputs};
pub use liveness::{LiveSet, Liveness, Picked};
pub use memory::{Access, AccessFlags, IdentityId, Ordering, Scope, Spaces};
pub use operand::{Operand, RegFlags, Value};
pub use register_set::{RegBits, RegSet, WideRegSet};
pub use verify::{VerifyError, verify, verify_instruction};
