//! On request, lets each instruction finish before the next one starts.
//!
//! If that changes a result on a GPU, a wait or a hazard's cure is missing. It runs after the usual waits are in place,
//! and before the hazards are cured, so the code keeps both.

use wavec_isa::{Counter, OpFlags, Opcode, Operation, Waits};
use wavec_mir::Function;

use super::edit::{Insertions, with_simm16};
use crate::{Options, Result};

/// `s_nop 15`: more wait states than any rule for the ALUs asks.
const LONGEST_NOP: u16 = 15;

pub fn force_waits(function: &mut Function, options: &Options) -> Result<()> {
    if !options.switches.force_waits {
        return Ok(());
    }
    let (target, mut all, mut insertions) = (function.target, Waits::NONE, Insertions::default());
    Counter::ALL.into_iter().filter(|counter| counter.limit(target) > 0).for_each(|counter| all.require(counter, 0));
    let can_drain = target.has(Operation::S_WAITCNT_DEPCTR);
    for block in &mut function.blocks {
        for (after, inst) in (1..).zip(&block.insts).filter(|(_, inst)| !inst.is(OpFlags::TERMINATOR | OpFlags::META)) {
            let mut insert = |opcode, simm16| insertions.before(after, with_simm16(opcode, simm16));
            if inst.is(OpFlags::MEMORY) {
                all.instructions(target, insert);
            } else if inst.is(OpFlags::VALU | OpFlags::SALU) && !inst.is(OpFlags::SOPP) {
                if can_drain { insert(Opcode::S_WAITCNT_DEPCTR, 0) } else { insert(Opcode::S_NOP, LONGEST_NOP) }
            }
        }
        insertions.apply(&mut block.insts);
    }
    Ok(())
}
