//! LLVM's calling convention, and the registers that wavec keeps for itself.

use wavec_isa::{Bank, Reg};
use wavec_mir::Function;

pub const RETURN_ADDRESS: Reg = Reg::sgpr(30);
/// Both count bytes for each lane where the hardware sets up scratch, and for the whole wave elsewhere.
pub const STACK_POINTER: Reg = Reg::sgpr(32);
pub const FRAME_POINTER: Reg = Reg::sgpr(33);
/// The descriptor of scratch memory, on targets that reach it with buffer instructions.
pub const SCRATCH_DESCRIPTOR: Reg = Reg::sgpr(0);
/// A pair that is never allocated and that no caller expects back: for long branches and far spill slots.
pub const SCRATCH_SGPRS: Reg = Reg::sgpr(94);

/// Above the argument registers, saved and unsaved registers alternate in runs of eight.
pub fn is_callee_saved(reg: Reg) -> bool {
    let index = reg.index();
    match reg.bank() {
        Bank::Sgpr => matches!(index, 32..40 | 48..56 | 64..72 | 80..88 | 96..106),
        Bank::Vgpr => index >= 40 && (index / 8) % 2 == 1,
        Bank::Agpr => index >= 32,
    }
}

pub fn has_stack_pointer(function: &Function) -> bool {
    !function.is_kernel() || has_frame_pointer(function)
}

/// Whether the stack pointer moves past the function's frame.
pub fn has_frame_pointer(function: &Function) -> bool {
    function.frame.has_calls || function.frame.is_dynamic
}
