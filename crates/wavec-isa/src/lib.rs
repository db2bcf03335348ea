//! Facts about AMD's GPUs: targets, registers, opcodes and their encodings.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod assemble;
mod constant;
mod decode;
mod encode;
mod flags;
pub mod hazard;
mod instruction;
mod modifiers;
mod opcode;
mod operand;
mod print;
mod register;
mod table;
mod target;
mod vgpr_msbs;
mod wait;

pub use assemble::{AssembleError, Assembled, Assembler, evaluate};
pub use constant::{inline_code, inline_value, is_inline_constant};
pub use decode::{DecodeError, decode};
pub use encode::{EncodeError, Encoded, Problem, ShortEncoder, encode};
pub use flags::OpFlags;
pub use instruction::{Instruction, MAX_OPERANDS, Value};
pub use modifiers::{Field, Modifiers, cache};
pub use opcode::{Form, Opcode, Slot};
pub use operand::{OperandInfo, Role, ValueType};
pub use print::{Assembly, RegisterName};
pub use register::{Bank, Reg};
pub use table::Operation;
use target::Generation;
pub use target::{
    BufferFormats, Caches, Cost, Description, Errata, Erratum, Feature, Features, Footprint, MatrixUnit, Prefetch,
    Processor, Rates, RegisterFiles, Setting, Target, Unit,
};
pub use vgpr_msbs::VgprMsbs;
pub use wait::{Counter, Dependency, Waits};
