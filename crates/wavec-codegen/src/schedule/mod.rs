//! Orders the instructions of each block: first for few registers, then for latency within an occupancy step.
//!
//! Needs coalesced virtual registers. A block is cut into regions at the instructions that nothing may cross. The
//! largest blocks go first, since they usually set the occupancy, and smaller ones may then use what that leaves free.

mod latency;
mod pressure;
mod profile;
mod region;
mod timing;

use std::cmp::Reverse;

use wavec_isa::{Bank, OpFlags, Opcode, Operation, Reg};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use self::region::{Liveness, Pressure, Region};
use crate::abi::Budget;
use crate::{Options, Result};

/// VGPRs that first fit tends to lose between tuples.
const FRAGMENTATION: i32 = 3;
/// An occupancy step is taken only if it leaves this many VGPRs for loads in flight.
const LEAST_HEADROOM: i32 = 4;
/// Scalar loads stop moving up at this many live SGPRs, or this far below the budget: masks and frames take the rest.
const SGPR_LIMIT: i32 = 84;
const SGPR_RESERVE: i32 = 8;
/// From this share of the register file on, first fit may spill, so fewer registers are worth any latency.
const CROWDED_SHARE: Share = Share { parts: 27, of: 32 };
/// Beside the fixed loss, tuples lose this share of a large file.
const FRAGMENTED_SHARE: Share = Share { parts: 1, of: 32 };
/// In the last occupancy step, loads in flight aim halfway from the peak to this far below the end.
const MISFIT_SHARE: Share = Share { parts: 1, of: 10 };
/// How far above its peak a region that already needs AGPRs may go.
const OVERFLOW_HEADROOM: i32 = 32;
/// Blocks no longer than this go in the order of the layout, which is that of their memory.
const SHORT_BLOCK: usize = 16;

#[derive(Clone, Copy)]
struct Share {
    parts: i32,
    of: i32,
}

impl Share {
    fn of(self, registers: i32) -> i32 {
        registers * self.parts / self.of
    }
}

pub fn schedule(function: &mut Function, options: &Options) -> Result<()> {
    let budget = Budget::new(function, options);
    let most_waves = function.target.vgprs_for_waves(function.waves.1.into()).min(budget.vgprs.into());
    let free = most_waves as i32 - FRAGMENTATION - LEAST_HEADROOM;
    let between_blocks = function.liveness.take().unwrap_or_else(|| crate::analysis::liveness::liveness(function));
    let has_choice = |insts: &[Inst]| insts.len() > 2 || insts.get(1).is_some_and(|last| !last.is(OpFlags::TERMINATOR));
    let sizes = function.blocks.iter().enumerate().filter(|(_, block)| has_choice(&block.insts));
    let mut blocks: Vec<_> = sizes.map(|(index, block)| (Reverse(block.insts.len().max(SHORT_BLOCK)), index)).collect();
    blocks.sort_unstable();

    let (mut liveness, mut region) = (Liveness::new(function), Region::default());
    let (mut by_pressure, mut by_latency) = (pressure::Workspace::default(), latency::Workspace::new(function.target));
    let (mut ranges, mut places, mut peak) = (Vec::new(), Vec::new(), 0);
    for (_, index) in blocks {
        let mut insts = std::mem::take(&mut function.blocks[index].insts);
        liveness.start_block(function, &between_blocks, index);
        let mut end = insts.len();
        while end > 0 {
            let boundary = cut_units(&insts[..end], &mut ranges);
            if ranges.len() > 1 && options.rewrites.allows_another() {
                region.build(function, &insts, &ranges, &mut liveness);
                peak = peak.max(by_pressure.order(
                    &mut region,
                    free,
                    CROWDED_SHARE.of((budget.vgprs + budget.agprs).into()),
                ));
                let limit = Pressure::new(
                    vector_limit(function, budget, peak),
                    SGPR_LIMIT.min(i32::from(budget.sgprs) - SGPR_RESERVE),
                );
                let order = by_latency.order(&region, &by_pressure.order, &mut by_pressure.profile, limit);
                places.reserve(end);
                for &unit in order {
                    let own = &region.units[unit as usize].insts;
                    places.push(own.start - boundary.end as u32);
                    if own.len() > 1 {
                        places.extend((own.start + 1..own.end).map(|at| at - boundary.end as u32));
                    }
                }
                permute(&mut insts[boundary.end..end], &mut places);
                end = boundary.end;
            }
            insts[boundary.start..end].iter().rev().for_each(|inst| liveness.step_back(function, inst));
            end = boundary.start;
        }
        function.blocks[index].insts = insts;
    }
    function.liveness = Some(between_blocks);
    Ok(())
}

/// The VGPRs that cost no more waves than `peak` does.
fn vector_limit(function: &Function, budget: Budget, peak: i32) -> i32 {
    let target = function.target;
    let waves = target.waves_for_vgprs((peak + FRAGMENTATION + LEAST_HEADROOM) as u32).min(function.waves.1.into());
    let step = target.vgprs_for_waves(waves).min(u32::from(budget.vgprs + budget.agprs)) as i32;
    // Past the VGPRs, loads in flight would only push other values out to AGPRs.
    let step =
        if step > budget.vgprs.into() { step.min((peak + OVERFLOW_HEADROOM).max(budget.vgprs.into())) } else { step };
    let limit = step - FRAGMENTATION - FRAGMENTED_SHARE.of(step);
    // Half-filled tuples take more room than the pressure says, and in the last step a misfit is a spill.
    if step == i32::from(budget.vgprs) {
        limit.min((peak + step - MISFIT_SHARE.of(step)) / 2).max(peak.min(limit))
    } else {
        limit
    }
}

/// Cuts the end of `insts` into units, last first, back to the first unit that nothing may cross. Returns that one.
///
/// A unit is one instruction, or all from the write of SCC, VCC or M0 to its last read.
fn cut_units(insts: &[Inst], units: &mut Vec<std::ops::Range<u32>>) -> std::ops::Range<usize> {
    const SCC: u8 = 1;
    const VCC: u8 = 2;
    const M0: u8 = 4;
    const TIES: OpFlags = (OpFlags::READS_SCC.union(OpFlags::READS_VCC).union(OpFlags::READS_M0))
        .union(OpFlags::WRITES_VCC.union(OpFlags::WRITES_EXEC).union(OpFlags::TERMINATOR));
    units.clear();
    units.reserve(insts.len().min(1024));
    let (mut end, mut live, mut is_boundary) = (insts.len(), 0, false);
    for (index, inst) in insts.iter().enumerate().rev() {
        let is_usual = |operand: &Operand| match *operand {
            Operand::Physical { .. } => false,
            other => !other.flags().contains(RegFlags::IMPLICIT),
        };
        if live == 0
            && inst.opcode.flags() & (OpFlags::VALU | TIES) == OpFlags::VALU
            && inst.operands.iter().all(is_usual)
        {
            units.push(index as u32..end as u32);
            end = index;
            continue;
        }
        let flagged = |flags: [OpFlags; 3]| {
            flags.into_iter().zip([SCC, VCC, M0]).fold(0, |all, (flag, bit)| all | (bit * u8::from(inst.is(flag))))
        };
        let mut reads = flagged([OpFlags::READS_SCC, OpFlags::READS_VCC, OpFlags::READS_M0]);
        let mut writes = flagged([OpFlags::WRITES_SCC, OpFlags::WRITES_VCC, OpFlags::WRITES_M0]);
        reads &= !(writes & M0);
        for &operand in &inst.operands {
            let Operand::Physical { first, .. } = operand else {
                is_boundary |= operand.flags().contains(RegFlags::IMPLICIT | RegFlags::DEF);
                continue;
            };
            match (first, operand.is_def()) {
                (Reg::NULL, _) => {}
                (Reg::VCC_LO, true) => writes |= VCC,
                (Reg::M0, true) => writes |= M0,
                (Reg::M0, false) if inst.opcode != Opcode::COPY => reads |= M0,
                (_, is_def) => is_boundary |= is_def || inst.opcode == Opcode::COPY || first.bank() != Bank::Sgpr,
            }
        }
        is_boundary |= is_fixed(inst);
        live = live & !writes | reads;
        if live == 0 || index == 0 {
            if is_boundary || live != 0 {
                return index..end;
            }
            units.push(index as u32..end as u32);
            end = index;
        }
    }
    0..0
}

fn is_fixed(inst: &Inst) -> bool {
    use Operation::{S_GETREG_B32, S_MEMREALTIME, S_MEMTIME, S_NOP, S_SETPRIO, S_SETREG_B32, S_SLEEP};
    inst.is(OpFlags::TERMINATOR | OpFlags::CALL | OpFlags::WRITES_EXEC)
        || matches!(inst.opcode, Opcode::INLINEASM | Opcode::SCHED_BARRIER)
        || matches!(
            inst.operation(),
            S_SETPRIO | S_SETREG_B32 | S_GETREG_B32 | S_MEMTIME | S_MEMREALTIME | S_SLEEP | S_NOP
        )
}

/// Puts at each index the instruction that `places` names, and empties `places`.
fn permute(insts: &mut [Inst], places: &mut Vec<u32>) {
    for start in 0..places.len() {
        let mut at = start;
        loop {
            let from = std::mem::replace(&mut places[at], at as u32) as usize;
            if from == start || from == at {
                break;
            }
            insts.swap(at, from);
            at = from;
        }
    }
    places.clear();
}
