//! Joins neighbouring `s_set_gpr_idx` regions that use the same index.
//!
//! Inside a region every vector instruction is indexed, so only the indexed moves, known by their opcodes, and scalar
//! code that leaves the index alone may stand between the two.

use wavec_isa::{Bank, Feature, OpFlags, Opcode, Reg};
use wavec_mir::{Function, Inst, Known, Operand};

/// The most instructions between two `s_set_gpr_idx_on` that are compared.
const WINDOW: usize = 20;

pub fn merge_index_regions(function: &mut Function) {
    if !function.target.has_feature(Feature::IndexMode) || function.known.contains(Known::NO_INDEXING) {
        return;
    }
    for block in &mut function.blocks {
        let (mut latest_start, mut redundant) = (None, Vec::new());
        for (index, inst) in block.insts.iter().enumerate().filter(|it| it.1.opcode == Opcode::S_SET_GPR_IDX_ON) {
            if let Some(start) = latest_start.replace(index).filter(|start| index - start <= WINDOW)
                && continues(&block.insts[start], &block.insts[start + 1..index], inst)
            {
                redundant.extend((start..index).filter(|&end| block.insts[end].opcode == Opcode::S_SET_GPR_IDX_OFF));
                redundant.push(index);
            }
        }
        if !redundant.is_empty() {
            let mut indices = 0..;
            block.insts.retain(|_| indices.next().is_some_and(|index| redundant.binary_search(&index).is_err()));
        }
    }
}

fn continues(start: &Inst, between: &[Inst], restart: &Inst) -> bool {
    let (index, mut is_on) = (start.operands[0].as_use(), true);
    let is_harmless = |inst: &Inst| {
        let is_vector = |operand: &Operand| operand.physical().is_some_and(|it| it.0.bank() != Bank::Sgpr);
        let is_indexed = matches!(inst.opcode, Opcode::V_MOV_B32_indirect_read | Opcode::V_MOV_B32_indirect_write);
        is_on &= inst.opcode != Opcode::S_SET_GPR_IDX_OFF;
        !inst.is(OpFlags::WRITES_M0 | OpFlags::CALL)
            && !matches!(inst.opcode, Opcode::INLINEASM | Opcode::S_SETREG_B32 | Opcode::S_SETREG_IMM32_B32)
            && !inst.defs().any(|def| def.overlaps(index) || def.overlaps(Operand::phys(Reg::M0, 1)))
            && ((is_on && is_indexed) || !inst.operands.iter().any(is_vector))
    };
    index == restart.operands[0].as_use() && start.operands[1] == restart.operands[1] && between.iter().all(is_harmless)
}
