//! A decoded instruction with the registers that it touches: all that the checks need to know of it.

use smallvec::SmallVec;
use wavec_isa::Instruction;

/// A register that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    /// See [`crate::state::operands::Allocation::slot`].
    pub slot: u16,
    /// A byte of ones for each half of the register.
    pub halves: u16,
}

impl Touch {
    pub const LOW: u16 = 0x00ff;
    pub const HIGH: u16 = 0xff00;
    pub const BOTH: u16 = 0xffff;
}

pub type Touches = SmallVec<[Touch; 8]>;

pub struct Decoded {
    pub instruction: Instruction,
    pub next_pc: u32,
    pub uses: Touches,
    pub defs: Touches,
}
