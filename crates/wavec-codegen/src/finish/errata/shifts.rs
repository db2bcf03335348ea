//! Keeps the amount of a 64-bit shift out of the last VGPR that the wave owns.
//!
//! VGPRs are handed out in eights, so the last of any eight is at risk unless the function uses the next register too.
//! The amount goes to the result's low half where that is free, and is otherwise swapped away for the length of the shift.

use wavec_isa::hazard::is_wide_shift;
use wavec_isa::{Bank, Erratum, Opcode, Reg};
use wavec_mir::{Function, Inst, Known, Operand};

use crate::finish::edit::Insertions;

const GRANULE: u16 = 8;

pub fn move_shift_amounts(function: &mut Function) {
    if !function.target.has_erratum(Erratum::ShiftAmountInLastVgpr)
        || function.known.contains(Known::NO_ERRATA)
        || !function.insts().any(|inst| risky_amount(inst).is_some())
    {
        return;
    }
    let mut is_used = [false; Reg::COUNT];
    for (first, dwords) in function.insts().flat_map(|inst| &inst.operands).filter_map(|operand| operand.physical()) {
        is_used[usize::from(first.0)..][..usize::from(dwords)].fill(true);
    }
    let mut insertions = Insertions::default();
    for block in &mut function.blocks {
        for (index, inst) in block.insts.iter_mut().enumerate() {
            let Some(amount) = risky_amount(inst).filter(|amount| !is_used[usize::from(amount.0 + 1)]) else {
                continue;
            };
            // A result starts at an even register, so its low half is never the last.
            let low = inst.operands[0].part(0, 1).as_use();
            if !inst.operands[2].overlaps(low) {
                let amount = std::mem::replace(&mut inst.operands[1], low);
                insertions.before(index, Inst::new(Opcode::V_MOV_B32_e32, &[low.as_def(), amount]));
                continue;
            }
            // The amount may be the high half of another operand, which must then move with it.
            let pair = Operand::phys(Reg(amount.0 - 1), 2);
            let is_shared = inst.operands.iter().any(|operand| operand.dwords() == 2 && operand.overlaps(pair));
            let is_free = |reg: &Reg| !inst.operands.iter().any(|operand| operand.overlaps(Operand::phys(*reg, 2)));
            let Some(free) = (0..GRANULE - 2).step_by(2).map(Reg::vgpr).find(is_free) else { continue };
            let moves = [(Reg(amount.0 - 1), free.plus(0)), (amount, free.plus(u16::from(is_shared)))];
            let moves = &moves[usize::from(!is_shared)..];
            for operand in &mut inst.operands {
                if let Operand::Physical { first, .. } = operand {
                    *first = moves.iter().find(|(from, _)| from == first).map_or(*first, |&(_, to)| to);
                }
            }
            for place in [index, index + 1] {
                for &(from, to) in moves {
                    let (from, to) = (Operand::phys(from, 1), Operand::phys(to, 1));
                    insertions.before(place, Inst::new(Opcode::V_SWAP_B32, &[to.as_def(), from.as_def(), from, to]));
                }
            }
        }
        insertions.apply(&mut block.insts);
    }
}

#[inline]
pub(super) fn risky_amount(inst: &Inst) -> Option<Reg> {
    if !is_wide_shift(inst.operation()) {
        return None;
    }
    let (amount, _) = inst.operands.get(1)?.physical()?;
    (amount.bank() == Bank::Vgpr && amount.index() % GRANULE == GRANULE - 1).then_some(amount)
}
