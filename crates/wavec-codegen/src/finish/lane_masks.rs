//! Gives short-lived lane masks registers of their own, on gfx11 in wave64.
//!
//! There, overwriting an SGPR that was read as a mask stalls the wave (`mask-read-then-write`), and the allocator reuses
//! the same few pairs. Spare SGPRs cost no occupancy, so a mask that lives inside one block moves to a pair that nothing
//! else touches. In a loop it would overwrite itself, so it stays, and the hazard pass cures what is left.

use wavec_isa::{Bank, Erratum, OpFlags, Reg};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use crate::abi::convention::{SCRATCH_SGPRS, is_callee_saved};
use crate::analysis::physical_liveness::{Registers, VCC, live_out};

/// No argument, result or stack register lies this high.
const FIRST_SPARE: u16 = 40;
/// The most instructions from a mask's definition to its last read.
const LONGEST_LIFE: usize = 64;

pub fn separate_lane_masks(function: &mut Function) {
    if !function.target.has_erratum(Erratum::MaskReadThenWrite) {
        return;
    }
    let (mut spare, mut written_later) = (spare_pairs(function), Registers::default());
    let (live_out, mut live_after) = (live_out(function), Vec::new());
    for (block, mut live) in function.blocks.iter_mut().zip(live_out).rev() {
        live_after.resize(block.insts.len(), live);
        for index in (0..block.insts.len()).rev() {
            live_after[index] = live;
            live.step_back(&block.insts[index]);
            let (inst, later) = block.insts[index..].split_first_mut().expect("the index is in range");
            let results = inst.opcode.def_count().min(inst.operands.len());
            let can_move = block.loop_depth == 0 && is_plain(inst);
            for result in inst.operands[..results].iter_mut().filter(|_| can_move) {
                let mask = result.as_use();
                if written_later.overlaps(mask)
                    && let Some(life) = life_of(mask, later, &live_after[index..])
                    && let Some(pair) = spare.pop()
                {
                    let reads = later[..life].iter_mut().flat_map(|reader| &mut reader.operands);
                    reads.filter(|read| **read == mask).for_each(|read| *read = pair);
                    *result = pair.with_flags(result.flags());
                }
            }
            inst.defs().chain(inst.is(OpFlags::WRITES_VCC).then_some(VCC)).for_each(|def| written_later.insert(def));
        }
    }
}

/// The lowest comes last.
fn spare_pairs(function: &Function) -> Vec<Operand> {
    let mut named = Registers::default();
    function.insts().flat_map(|inst| &inst.operands).for_each(|&operand| named.insert(operand));
    // Shader conventions save more than the usual one, from `s64`.
    let end = if function.is_kernel() { SCRATCH_SGPRS.0 } else { 64 }.min(function.max_sgprs - 1);
    let is_free = |&first: &Reg| function.is_kernel() || !is_callee_saved(first);
    let pairs = (FIRST_SPARE..end).step_by(2).rev().map(Reg::sgpr).filter(is_free).map(|first| Operand::phys(first, 2));
    pairs.filter(|&pair| !named.overlaps(pair)).collect()
}

/// An ALU instruction whose scalar operands may each be any register.
fn is_plain(inst: &Inst) -> bool {
    let is_tied = |info: &wavec_isa::OperandInfo| info.tied_to.is_some();
    inst.is(OpFlags::SALU | OpFlags::VALU)
        && !inst.is(OpFlags::CALL | OpFlags::TERMINATOR | OpFlags::READS_M0)
        && !(inst.is(OpFlags::SALU) && inst.opcode.operands().iter().any(is_tied))
}

/// How many instructions pass until the last read of `mask`, if one reads it as a mask and all could read another pair.
/// `live_after` starts at its definition.
fn life_of(mask: Operand, later: &[Inst], live_after: &[Registers]) -> Option<usize> {
    mask.physical().filter(|&(first, dwords)| first.bank() == Bank::Sgpr && first <= Reg::VCC_LO && dwords == 2)?;
    let mut is_mask = false;
    for (index, inst) in later.iter().enumerate().take(LONGEST_LIFE) {
        let mut reads = inst.uses().filter(|read| read.overlaps(mask)).peekable();
        let is_fixed = (reads.peek().is_some() && !is_plain(inst)) || reads.any(|read| read != mask);
        let is_vcc = mask.overlaps(VCC);
        if is_fixed || inst.is(OpFlags::CALL) || (is_vcc && inst.is(OpFlags::READS_VCC)) {
            return None;
        }
        is_mask |=
            inst.opcode.operands().iter().zip(&inst.operands).any(|(info, &it)| info.is_lane_mask() && it == mask);
        let write = inst.defs().find(|def| def.overlaps(mask));
        let is_replaced = write.is_some_and(|def| def.as_use() == mask && !def.flags().contains(RegFlags::IMPLICIT))
            || (is_vcc && inst.is(OpFlags::WRITES_VCC));
        if is_replaced || !live_after[index + 1].overlaps(mask) {
            return is_mask.then_some(index + 1);
        } else if write.is_some() {
            return None;
        }
    }
    None
}
