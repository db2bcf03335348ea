//! Starts reloads from scratch early, while registers are free, so that their latencies overlap.

use wavec_isa::{Bank, OpFlags, Opcode, Reg};
use wavec_mir::{Function, Inst, Operand};

use crate::analysis::intervals::Intervals;

/// In instructions: about the latency of a reload.
const REACH: usize = 256;
/// Three reloads of four dwords. Each register of room is one more that spills, so a small file gives up only a fraction.
const MOST_ROOM: i32 = 12;
const ROOM_DIVISOR: i32 = 10;

/// How many of the `available` registers spilling should leave for reloads in flight. With none, Triton's
/// attention kernels on RDNA take twice as long.
pub fn room(available: i32) -> i32 {
    (available / ROOM_DIVISOR).min(MOST_ROOM)
}

/// Keeps the pressure within `limit`. Returns whether anything moved.
pub fn hoist_reloads(function: &mut Function, intervals: &Intervals, bank: Bank, limit: i32) -> bool {
    let mut pressure = intervals.pressure(function, bank);
    let (mut moved, mut moves) = (false, Vec::new());
    for (block, &start) in function.blocks.iter_mut().zip(&intervals.block_starts) {
        let Some(last) = block.insts.iter().rposition(|inst| inst.opcode == Opcode::SI_SPILL_V32_RESTORE) else {
            continue;
        };
        // Entry `n` is the pressure just before instruction `n`.
        let pressure = &mut pressure[start as usize..];
        // Reloads return in order, so none passes another.
        let mut floor = 0;
        for (index, inst) in block.insts[..=last].iter().enumerate() {
            if writes_exec(inst) || inst.is(OpFlags::CALL) || inst.opcode == Opcode::INLINEASM {
                floor = index + 1;
            } else if inst.opcode == Opcode::SI_SPILL_V32_RESTORE {
                let dwords = i32::from(inst.operands[0].dwords());
                let may_pass = |&at: &usize| pressure[at] + dwords <= limit && !conflicts(&block.insts[at], inst);
                floor =
                    (floor.max(index.saturating_sub(REACH))..index).rev().take_while(may_pass).last().unwrap_or(index);
                pressure[floor..=index].iter_mut().for_each(|pressure| *pressure += dwords);
                moves.push((floor, index));
            }
        }
        if moves.iter().any(|&(to, from)| to < from) {
            moved = true;
            let mut old: Vec<_> = block.insts.drain(..).map(Some).collect();
            let mut pending = moves.iter().peekable();
            for index in 0..old.len() {
                while let Some(&(_, from)) = pending.next_if(|&&(to, _)| to == index) {
                    block.insts.extend(old[from].take());
                }
                block.insts.extend(old[index].take());
            }
        }
        moves.clear();
    }
    moved
}

fn writes_exec(inst: &Inst) -> bool {
    inst.is(OpFlags::WRITES_EXEC) || inst.defs().any(|def| def.overlaps(Operand::phys(Reg::EXEC_LO, 2)))
}

fn conflicts(earlier: &Inst, reload: &Inst) -> bool {
    let slots = |inst: &Inst| {
        let first = inst.operands[1].constant().unwrap_or(0);
        first..first + u64::from(inst.operands[0].dwords())
    };
    let is_stored = || slots(earlier).start < slots(reload).end && slots(reload).start < slots(earlier).end;
    earlier.opcode == Opcode::SI_SPILL_V32_SAVE && is_stored()
}
