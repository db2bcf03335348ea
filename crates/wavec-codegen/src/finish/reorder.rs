//! Which instructions may change places, once they name physical registers.

use wavec_isa::{OpFlags, Operation, Reg};
use wavec_mir::{Inst, Operand, RegFlags};

/// Waits are not passed, so the operands of what moves have arrived.
pub fn may_be_passed(inst: &Inst) -> bool {
    use Operation::{S_GETPC_B64, S_SET_GPR_IDX_IDX, S_SET_GPR_IDX_ON};
    const FIXED: OpFlags = (OpFlags::SOPP.union(OpFlags::SOPK).union(OpFlags::SIDE_EFFECTS).union(OpFlags::META))
        .union(OpFlags::TERMINATOR.union(OpFlags::CALL));
    let is_plain =
        |operand: &Operand| !matches!(operand, Operand::Symbol(_)) && !operand.flags().contains(RegFlags::IMPLICIT);
    !inst.is(FIXED)
        && !matches!(inst.operation(), S_GETPC_B64 | S_SET_GPR_IDX_ON | S_SET_GPR_IDX_IDX)
        && inst.operands.iter().all(is_plain)
}

fn registers(inst: &Inst) -> impl Iterator<Item = Operand> + Clone + '_ {
    let whole = |&reg: &Reg| Operand::phys(reg, 1 + u8::from(matches!(reg, Reg::VCC_LO | Reg::EXEC_LO)));
    let written = inst.opcode.implicit_defs().iter().map(move |reg| whole(reg).as_def());
    inst.operands.iter().copied().chain(inst.opcode.implicit_uses().iter().map(whole)).chain(written)
}

/// By their registers alone.
pub fn depends(later: &Inst, earlier: &Inst) -> bool {
    registers(later).any(|own| registers(earlier).any(|other| (own.is_def() || other.is_def()) && own.overlaps(other)))
}
