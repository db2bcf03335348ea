//! Marks runs of neighbouring accesses with `s_clause`, so that RDNA issues them with no other wave's in between and
//! they meet in the cache.
//!
//! It only marks what the scheduler has already put side by side, and runs after every pass that could split a run.

use wavec_isa::{Feature, OpFlags, Opcode, Role, Target};
use wavec_mir::{Function, Inst, Operand};

use super::edit::{Insertions, with_simm16};

pub fn insert_clauses(function: &mut Function) {
    let target = function.target;
    let longest = usize::from(target.description().longest_clause);
    if longest == 0 {
        return;
    }
    let mut insertions = Insertions::default();
    for block in &mut function.blocks {
        let mut start = 0;
        while let Some(first) = block.insts.get(start) {
            let Some(key) = clause_key(first, target) else {
                // A clause from inline assembly is left as it is.
                start += if first.opcode == Opcode::S_CLAUSE { longest + 1 } else { 1 };
                continue;
            };
            let others = block.insts[start + 1..].iter().take(longest - 1);
            let length = 1 + others.take_while(|it| clause_key(it, target) == Some(key)).count();
            if length > 1 {
                insertions.before(start, with_simm16(Opcode::S_CLAUSE, length as u16 - 1));
            }
            start += length;
        }
        insertions.apply(&mut block.insts);
    }
}

/// What the members of a clause share: their kind, which the hardware requires, and their base address.
#[inline]
fn clause_key(inst: &Inst, target: Target) -> Option<(OpFlags, Option<Operand>)> {
    let flags = inst.opcode.flags();
    let direction = flags & (OpFlags::MAY_LOAD | OpFlags::MAY_STORE);
    let may_join = direction == OpFlags::MAY_LOAD
        || (direction == OpFlags::MAY_STORE && target.has_feature(Feature::StoreClauses));
    if !may_join || !flags.intersects(OpFlags::VMEM | OpFlags::SMEM) {
        return None;
    }
    let mut base = None;
    for (info, operand) in inst.opcode.operands().iter().zip(&inst.operands) {
        match info.role {
            Role::Sbase | Role::Srsrc | Role::Saddr => base = Some(operand.as_use()),
            Role::Vaddr => base = base.or(Some(operand.as_use())),
            _ => {}
        }
    }
    Some((flags & OpFlags::MEMORY | direction, base))
}
