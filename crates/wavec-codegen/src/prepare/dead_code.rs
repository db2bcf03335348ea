//! Removes instructions whose results nothing reads.
//!
//! Needs virtual registers. One backward sweep counts reads as it meets them, so it removes whole chains. Only the reads
//! that a back edge leads to are counted beforehand. Dead cycles stay: the graph has already dropped those.

use wavec_isa::{OpFlags, Opcode, Reg};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use crate::analysis::liveness::for_each_value;

pub fn remove_dead_code(function: &mut Function) {
    let mut reads = vec![0u32; function.values.len()];
    // The earliest block that an edge from here on leads to.
    let (mut earliest, mut is_counted) = (usize::MAX, vec![false; function.blocks.len()]);
    for (index, block) in function.blocks.iter().enumerate().rev() {
        earliest = block.successors.iter().chain(&block.lane_successors).fold(earliest, |at, to| at.min(to.index()));
        is_counted[index] = earliest <= index;
        if is_counted[index] {
            block.insts.iter().for_each(|inst| count_reads(inst, &mut reads, 1));
        }
    }
    let mut dead = Vec::new();
    for (block, is_counted) in function.blocks.iter_mut().zip(is_counted).rev() {
        let mut is_scc_live = false;
        for (index, inst) in block.insts.iter().enumerate().rev() {
            let is_live = is_read(inst, &reads) || (is_scc_live && inst.is(OpFlags::WRITES_SCC)) || has_effect(inst);
            if is_live {
                is_scc_live = inst.is(OpFlags::READS_SCC) || is_scc_live && !inst.is(OpFlags::WRITES_SCC);
            } else {
                dead.push(index);
            }
            if is_live != is_counted {
                count_reads(inst, &mut reads, if is_live { 1 } else { -1 });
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
fn is_read(inst: &Inst, reads: &[u32]) -> bool {
    for &operand in &inst.operands[..] {
        let is_read = match operand {
            _ if !operand.is_def() => false,
            Operand::Virtual { first, dwords, .. } => {
                reads[first.index()] > 0 || reads[first.index()..][..dwords.into()].iter().any(|&count| count > 0)
            }
            _ => !matches!(operand.physical(), Some((Reg::NULL, _))),
        };
        if is_read {
            return true;
        }
    }
    false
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
