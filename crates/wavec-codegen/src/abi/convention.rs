//! LLVM's calling convention, and the registers that wavec keeps for itself.

use wavec_graph::Input;
use wavec_isa::{Bank, Feature, Reg, Target};
use wavec_mir::{Function, RegBits, RegSet};

pub const RETURN_ADDRESS: Reg = Reg::sgpr(30);
/// Both count bytes for each lane where the hardware sets up scratch, and for the whole wave elsewhere.
pub const STACK_POINTER: Reg = Reg::sgpr(32);
pub const FRAME_POINTER: Reg = Reg::sgpr(33);
/// The descriptor of scratch memory, on targets that reach it with buffer instructions.
pub const SCRATCH_DESCRIPTOR: Reg = Reg::sgpr(0);
/// A pair that is never allocated and that no caller expects back: for long branches and far spill slots.
pub const SCRATCH_SGPRS: Reg = Reg::sgpr(94);

/// Where a tail call keeps its target while the epilogue restores the caller's registers.
pub const TAIL_CALL_TARGET: Reg = Reg::sgpr(28);
/// `v31` has the work-item ids.
pub const ARGUMENT_VGPRS: u16 = 31;
pub const RESULT_VGPRS: usize = 32;

/// What the function may assume of the stack pointer, and must keep for its callees.
pub fn stack_alignment(function: &Function) -> u32 {
    if function.frame.is_packed { 4 } else { 16 }
}

/// Where a callee finds an input.
pub(crate) fn input_register(input: Input) -> Reg {
    match input {
        Input::DispatchPtr => Reg::sgpr(4),
        Input::QueuePtr => Reg::sgpr(6),
        Input::KernargPtr | Input::Preloaded(_) => Reg::sgpr(8),
        Input::DispatchId => Reg::sgpr(10),
        Input::WorkgroupId(axis) => Reg::sgpr(12 + u16::from(axis)),
        Input::WorkitemId(_) | Input::PackedWorkitemIds => Reg::vgpr(ARGUMENT_VGPRS),
        Input::Argument(bank, index) => Reg::new(bank, index.into()),
        Input::Frame => STACK_POINTER,
    }
}

/// What the stack pointer counts for one byte of each lane.
pub fn stack_scale(target: Target) -> u32 {
    if target.has_feature(Feature::ArchitectedScratch) { 1 } else { target.wave_size.into() }
}

/// The register that points at a callee's own frame.
pub fn frame_register(function: &Function) -> Reg {
    if has_frame_pointer(function) { FRAME_POINTER } else { STACK_POINTER }
}

/// Above the argument registers, saved and unsaved registers alternate in runs of eight.
pub fn callee_saved(bank: Bank) -> RegSet {
    const ODD_RUNS: u64 = 0xff00_ff00_ff00_ff00;
    match bank {
        Bank::Sgpr => RegBits([0x00ff_00ff << 32, 0x3ff_00ff_00ff, 0, 0]),
        Bank::Vgpr => RegBits([ODD_RUNS << 32, ODD_RUNS, ODD_RUNS, ODD_RUNS]),
        Bank::Agpr => RegSet::range(32..256),
    }
}

pub fn is_callee_saved(reg: Reg) -> bool {
    callee_saved(reg.bank()).contains(reg.index())
}

/// The registers that each of the function's calls leaves as they were.
pub fn kept_by_calls(function: &Function, bank: Bank) -> RegSet {
    callee_saved(bank) | function.callees.untouched[bank as usize]
}

pub fn has_stack_pointer(function: &Function) -> bool {
    !function.is_kernel() || has_frame_pointer(function)
}

/// Whether the stack pointer moves past the function's frame.
pub fn has_frame_pointer(function: &Function) -> bool {
    function.frame.has_calls || function.frame.is_dynamic
}

/// Where AGPRs are a file of their own, the VGPR that is kept free for data on its way to or from one. It is the first
/// that carries no argument.
pub fn agpr_gateway(target: Target) -> Option<Reg> {
    target.has_separate_agprs().then_some(Reg::vgpr(32))
}
