//! Removes instructions whose results nothing reads.
//!
//! Needs virtual registers. It counts reads, so one backward sweep removes whole chains, but not dead cycles: the graph
//! has already dropped those.

use wavec_isa::{OpFlags, Opcode};
use wavec_mir::{Function, Inst, Operand};

use crate::liveness::{values_read, values_written};

pub fn remove_dead_code(function: &mut Function) {
    let mut reads = vec![0u32; function.values.len()];
    for inst in function.insts() {
        for &operand in &inst.operands {
            for value in values_read(operand) {
                reads[value.index()] += 1;
            }
        }
    }
    let mut is_dead = Vec::new();
    for block in function.blocks.iter_mut().rev() {
        let mut is_scc_live = false;
        for inst in block.insts.iter().rev() {
            let is_read = inst.operands.iter().any(|&operand| match operand {
                Operand::Physical { first, .. } => operand.is_def() && first != wavec_isa::Reg::NULL,
                _ => values_written(operand).any(|value| reads[value.index()] > 0),
            });
            let dies = !(is_read || (is_scc_live && inst.is(OpFlags::WRITES_SCC)) || has_effect(inst));
            if dies {
                inst.operands
                    .iter()
                    .flat_map(|&operand| values_read(operand))
                    .for_each(|value| reads[value.index()] -= 1);
            } else {
                is_scc_live = inst.is(OpFlags::READS_SCC) || is_scc_live && !inst.is(OpFlags::WRITES_SCC);
            }
            is_dead.push(dies);
        }
        block.insts.retain(|_| is_dead.pop() == Some(false));
    }
}

fn has_effect(inst: &Inst) -> bool {
    const EFFECTS: OpFlags = OpFlags::SIDE_EFFECTS
        .union(OpFlags::MAY_STORE)
        .union(OpFlags::TERMINATOR)
        .union(OpFlags::CALL)
        .union(OpFlags::WRITES_EXEC)
        .union(OpFlags::WRITES_VCC)
        .union(OpFlags::SOPP);
    inst.is(EFFECTS) || inst.access.is_ordered() || inst.opcode == Opcode::INLINEASM
}
