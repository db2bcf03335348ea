//! Moves a constant into a pair of registers with one instruction, where a literal can have 64 bits.
//!
//! Earlier passes see a move for each dword, which they can drop or rematerialise by itself.

use wavec_isa::{Feature, Modifiers, Opcode, Reg};
use wavec_mir::{Function, Inst, Operand, Symbol};

pub fn join_constant_moves(function: &mut Function) {
    if !function.target.has_feature(Feature::WideLiterals) {
        return;
    }
    for index in 0..function.blocks.len() {
        let mut insts = std::mem::take(&mut function.blocks[index].insts);
        insts.dedup_by(|second, first| {
            let Some((opcode, pair, bits)) = joined(first, second).or_else(|| joined(second, first)) else {
                return false;
            };
            let constant = match i32::try_from(bits) {
                // Whether a literal of one dword is widened with its sign depends on the instruction.
                Ok(small @ -16..) => Operand::Imm(small),
                _ => function.new_symbol(Symbol::constant(bits)),
            };
            *first = Inst::new(opcode, &[pair.as_def(), constant]).at(first.location);
            true
        });
        function.blocks[index].insts = insts;
    }
}

fn joined(low: &Inst, high: &Inst) -> Option<(Opcode, Operand, i64)> {
    let opcode = match (low.opcode, high.opcode) {
        (Opcode::S_MOV_B32, Opcode::S_MOV_B32) => Opcode::S_MOV_B64,
        (Opcode::V_MOV_B32_e32, Opcode::V_MOV_B32_e32) => Opcode::V_MOV_B64_e32,
        _ => return None,
    };
    let moved = |inst: &Inst| match inst.operands[..] {
        [Operand::Physical { first, .. }, Operand::Imm(bits)] if inst.modifiers == Modifiers::NONE => {
            Some((first, bits))
        }
        _ => None,
    };
    let ((first, low), (second, high)) = (moved(low)?, moved(high)?);
    let is_special = (Reg::VCC_LO..Reg::agpr(0)).contains(&first);
    (first.index().is_multiple_of(2) && second == first.plus(1) && !is_special)
        .then(|| (opcode, Operand::phys(first, 2), i64::from(high) << 32 | i64::from(low as u32)))
}
