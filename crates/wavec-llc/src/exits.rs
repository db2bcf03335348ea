//! Simplifies the conditional branch that ends a block, without changing any edge.
//!
//! A skip over nothing is dropped. llc spells a branch on exec as a copy of exec in VCC, and a
//! branch on that; it becomes the one instruction.

use std::cell::OnceCell;

use wavec_isa::{OpFlags, Opcode, Operation, Reg};
use wavec_mir::{BlockId, Function, Inst, Operand};

use wavec_codegen::analysis::physical_liveness::{Registers, VCC, live_out};

/// How far back the writes of VCC and of its mask are sought.
const WINDOW: usize = 6;
const EXEC: Operand = Operand::phys(Reg::EXEC_LO, 2);
const SCC: Operand = Operand::phys(Reg::SCC, 1);

pub fn simplify_exits(function: &mut Function) {
    let liveness = OnceCell::new();
    for index in 0..function.blocks.len() {
        let insts = &function.blocks[index].insts;
        let is_conditional = |inst: &Inst| inst.is(OpFlags::BRANCH) && !inst.is(OpFlags::NO_FALLTHROUGH);
        let Some(branch) = (insts.len().saturating_sub(2)..insts.len()).find(|&at| is_conditional(&insts[at])) else {
            continue;
        };
        let next = Operand::Block(BlockId(index as u32 + 1));
        let otherwise = insts.get(branch + 1).map_or(Some(&next), |jump| jump.operands.first());
        let on_exec = match insts[branch].opcode {
            Opcode::S_CBRANCH_EXECZ if insts[branch].operands.first() == otherwise => {
                function.blocks[index].insts.remove(branch);
                continue;
            }
            Opcode::S_CBRANCH_VCCZ => Opcode::S_CBRANCH_EXECZ,
            Opcode::S_CBRANCH_VCCNZ => Opcode::S_CBRANCH_EXECNZ,
            _ => continue,
        };
        if let Some(writes) = exec_in_vcc(&insts[..branch], function.target.mask_dwords()) {
            let live = liveness.get_or_init(|| live_out(function))[index];
            let insts = &mut function.blocks[index].insts;
            insts[branch].opcode = on_exec;
            remove_unread(insts, writes, live);
        }
    }
}

/// If VCC equals exec after `insts`: the index of the instruction that made it so, and of the move of its mask.
fn exec_in_vcc(insts: &[Inst], dwords: u8) -> Option<[usize; 2]> {
    let latest_write = |end: usize, registers: &[Operand]| {
        (end.saturating_sub(WINDOW)..end).rev().find(|&at| {
            insts[at].is(OpFlags::WRITES_VCC | OpFlags::WRITES_EXEC | OpFlags::CALL | OpFlags::VARIADIC)
                || insts[at].defs().any(|def| registers.iter().any(|register| register.overlaps(def)))
        })
    };
    let and = latest_write(insts.len(), &[VCC, EXEC])?;
    let (&[result, a, b, ..], exec) = (&insts[and].operands[..], EXEC.part(0, dwords)) else { return None };
    let (mask, neutral) = match insts[and].operation() {
        _ if result.as_use() != VCC.part(0, dwords) => return None,
        Operation::S_AND_B32 | Operation::S_AND_B64 if a == exec || b == exec => (if a == exec { b } else { a }, -1),
        Operation::S_ANDN2_B32 | Operation::S_ANDN2_B64 if a == exec => (b, 0),
        _ => return None,
    };
    if mask == Operand::Imm(neutral) {
        return Some([and; 2]);
    }
    let mov = latest_write(and, &[mask])?;
    let is_move = matches!(insts[mov].opcode, Opcode::S_MOV_B32 | Opcode::S_MOV_B64);
    (is_move && insts[mov].operands[..] == [mask.as_def(), Operand::Imm(neutral)]).then_some([and, mov])
}

/// `live` is what is live after `insts`.
fn remove_unread(insts: &mut Vec<Inst>, candidates: [usize; 2], mut live: Registers) {
    for at in (candidates[1]..insts.len()).rev() {
        let inst = &insts[at];
        let is_needed = (inst.is(OpFlags::WRITES_SCC) && live.overlaps(SCC))
            || inst.defs().any(|result| result.overlaps(EXEC) || live.overlaps(result));
        if is_needed || !candidates.contains(&at) {
            live.step_back(inst);
        } else {
            insts.remove(at);
        }
    }
}
