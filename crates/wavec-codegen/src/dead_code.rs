//! Removes instructions whose results nothing reads.
//!
//! Needs virtual registers. It counts reads, so one backward sweep removes whole chains, but not dead cycles: the graph
//! has already dropped those.

use wavec_isa::{OpFlags, Opcode};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use crate::liveness::{for_each_value, values_written};

pub fn remove_dead_code(function: &mut Function) {
    let mut reads = vec![0u32; function.values.len()];
    for block in &function.blocks {
        block.insts.iter().for_each(|inst| count_reads(inst, &mut reads, 1));
    }
    let mut dead = Vec::new();
    for block in function.blocks.iter_mut().rev() {
        let mut is_scc_live = false;
        for (index, inst) in block.insts.iter().enumerate().rev() {
            let is_read = inst.operands.iter().any(|&operand| match operand {
                Operand::Physical { first, .. } => operand.is_def() && first != wavec_isa::Reg::NULL,
                _ => values_written(operand).any(|value| reads[value.index()] > 0),
            });
            if is_read || (is_scc_live && inst.is(OpFlags::WRITES_SCC)) || has_effect(inst) {
                is_scc_live = inst.is(OpFlags::READS_SCC) || is_scc_live && !inst.is(OpFlags::WRITES_SCC);
            } else {
                count_reads(inst, &mut reads, -1);
                dead.push(index);
            }
        }
        if !dead.is_empty() {
            let mut indices = 0..;
            block.insts.retain(|_| {
                let index = indices.next();
                dead.pop_if(|next| Some(*next) == index).is_none()
            });
        }
    }
}

#[inline(always)]
fn count_reads(inst: &Inst, reads: &mut [u32], step: i32) {
    for &operand in &inst.operands[..] {
        if let Operand::Virtual { first, dwords, flags } = operand
            && !flags.intersects(RegFlags::DEF | RegFlags::UNDEF)
        {
            for_each_value(first, dwords, |value| {
                reads[value.index()] = reads[value.index()].wrapping_add_signed(step)
            });
        }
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
