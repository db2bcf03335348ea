//! Marks the results that must not share a register with a source, where the opcode alone does not say so.
//!
//! Needs virtual registers and the final sources, so it runs between folding and coalescing.

use wavec_isa::hazard::{is_unmarked_multipass, issues_in_halves};
use wavec_isa::{Bank, OpFlags, Operation};
use wavec_mir::{Function, Inst, RegFlags};

pub fn mark_early_clobbers(function: &mut Function) {
    let in_halves = issues_in_halves(function.target);
    if !in_halves && !function.target.has(Operation::V_CVT_SCALEF32_2XPK16_FP6_F32) {
        return;
    }
    let mut blocks = std::mem::take(&mut function.blocks);
    for inst in blocks.iter_mut().flat_map(|block| &mut block.insts).filter(|inst| inst.is(OpFlags::VALU)) {
        let early = match is_unmarked_multipass(inst.operation()) {
            true => Some(0),
            false => in_halves.then(|| mask_beside_scalar_source(inst, function)).flatten(),
        };
        if let Some(result) = early.map(|index| &mut inst.operands[index]) {
            *result = result.with_flags(result.flags() | RegFlags::EARLY_CLOBBER);
        }
    }
    function.blocks = blocks;
}

/// The index of a lane mask that the instruction writes, if all its lanes read some SGPR.
fn mask_beside_scalar_source(inst: &Inst, function: &Function) -> Option<usize> {
    let infos = inst.opcode.operands();
    let mask = infos.iter().position(|info| info.is_def() && info.is_lane_mask())?;
    let mut sources = infos.iter().zip(&inst.operands).filter(|(info, _)| !info.is_def() && !info.is_lane_mask());
    sources.any(|(_, &source)| function.bank(source) == Some(Bank::Sgpr)).then_some(mask)
}
