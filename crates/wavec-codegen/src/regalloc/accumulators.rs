//! Moves matrix operands into AGPRs when the VGPRs alone are too few.
//!
//! Selection puts everything in VGPRs, which costs no copies. An accumulator moves with every register that an MFMA
//! ties to it. Those whose other users can take an AGPR, or run least often, go first; the other users get a copy.

use rustc_hash::FxHashMap;
use wavec_isa::{Bank, Form, OpFlags, Opcode, Operation};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use super::candidates::is_constant_move;
use crate::abi::Budget;
use crate::analysis::intervals::Intervals;

/// A copy in a loop weighs this many outside it, down to a depth at which the weights still fit a word.
const ASSUMED_TRIPS: u64 = 16;
const DEEPEST_LOOP: u8 = 8;

/// Room for the copies, and for gaps between tuples.
const SLACK: i32 = 8;

/// Returns whether anything moved.
pub fn move_to_agprs(function: &mut Function, intervals: &Intervals, budget: Budget) -> bool {
    let mut vgprs = intervals.pressure(function, Bank::Vgpr);
    let mut agprs = intervals.pressure(function, Bank::Agpr);
    let limit = i32::from(budget.vgprs) - SLACK;
    let mut moved = false;
    for family in families(function) {
        let values = || family.iter().flat_map(|&first| first..first + usize::from(function.values[first].dwords));
        let lives = Vec::from_iter(values().map(|value| &intervals.segments[value]));
        // The dwords of a tuple mostly live alike, so each run of them counts at once.
        let spans = || {
            let runs = lives.chunk_by(|a, b| a == b);
            runs.flat_map(|run| run[0].iter().map(|it| (it.start as usize..it.end as usize, run.len() as i32)))
        };
        let exceeds = |pressure: &[i32], most: i32| spans().any(|(span, _)| pressure[span].iter().any(|&it| it > most));
        let add = |pressure: &mut [i32], sign: i32| {
            spans().for_each(|(span, dwords)| pressure[span].iter_mut().for_each(|it| *it += sign * dwords))
        };
        if !exceeds(&vgprs, limit) {
            continue;
        }
        add(&mut agprs, 1);
        if exceeds(&agprs, budget.agprs.into()) {
            add(&mut agprs, -1);
            continue;
        }
        add(&mut vgprs, -1);
        for value in values().collect::<Vec<_>>() {
            function.values[value].bank = Bank::Agpr;
        }
        moved = true;
    }
    if moved {
        function.liveness = None;
        repair_operands(function);
    }
    moved
}

/// Where an MFMA accumulates only in AGPRs, gives that bank to the phis and tuples that copies join to its operands, so
/// that the copies can be coalesced.
pub fn gather_accumulators(function: &mut Function) {
    if !function.target.has_separate_agprs() {
        return;
    }
    let register = |operand: Operand| match operand {
        Operand::Virtual { first, .. } => Some(first.index() - usize::from(function.values[first.index()].offset)),
        _ => None,
    };
    let (mut neighbours, mut is_closed) =
        (FxHashMap::<usize, Vec<usize>>::default(), vec![false; function.values.len()]);
    let mut work = Vec::new();
    for inst in function.insts() {
        if let (Opcode::COPY, &[to, from]) = (inst.opcode, &inst.operands[..])
            && let (Some(to), Some(from)) = (register(to), register(from))
        {
            neighbours.entry(to).or_default().push(from);
            neighbours.entry(from).or_default().push(to);
        }
        if inst.is(OpFlags::MFMA) {
            work.extend([0, 3].into_iter().filter_map(|index| register(inst.operands[index])));
        }
        for (index, &operand) in inst.operands.iter().enumerate() {
            let is_pinned = operand.is_def() && !takes_agpr(function, inst, index) || inst.opcode == Opcode::INLINEASM;
            register(operand).into_iter().for_each(|first| is_closed[first] |= is_pinned);
        }
    }
    let mut moved = false;
    while let Some(first) = work.pop() {
        for other in neighbours.remove(&first).unwrap_or_default() {
            if function.values[other].bank == Bank::Vgpr && !is_closed[other] {
                let dwords = usize::from(function.values[other].dwords);
                function.values[other..other + dwords].iter_mut().for_each(|info| info.bank = Bank::Agpr);
                work.push(other);
                moved = true;
            }
        }
    }
    if moved {
        repair_operands(function);
    }
}

/// Sets of registers, by first value, that must share a bank. The cheapest to move come first.
fn families(function: &Function) -> Vec<Vec<usize>> {
    let register = |operand: Operand| match operand {
        Operand::Virtual { first, .. } if function.bank(operand) == Some(Bank::Vgpr) => {
            Some(first.index() - usize::from(function.values[first.index()].offset))
        }
        _ => None,
    };
    let mut family_of = FxHashMap::default();
    let mut families: Vec<(u64, Vec<usize>)> = Vec::new();
    for inst in function.insts().filter(|inst| inst.is(OpFlags::MFMA)) {
        let [result, _, _, addend] = [0, 1, 2, 3].map(|index| {
            let first = register(inst.operands[index])?;
            Some(*family_of.entry(first).or_insert_with(|| {
                families.push((0, vec![first]));
                families.len() - 1
            }))
        });
        if let (Some(result), Some(addend)) = (result, addend) {
            for first in std::mem::take(&mut families[result].1) {
                family_of.insert(first, addend);
                families[addend].1.push(first);
            }
        }
    }
    for block in &function.blocks {
        for inst in &block.insts {
            for (index, &operand) in inst.operands.iter().enumerate() {
                if let Some(&family) = register(operand).and_then(|first| family_of.get(&first))
                    && !takes_agpr(function, inst, index)
                {
                    families[family].0 +=
                        u64::from(operand.dwords()) * ASSUMED_TRIPS.pow(block.loop_depth.min(DEEPEST_LOOP).into());
                }
            }
        }
    }
    families.retain(|(_, members)| !members.is_empty());
    let size = |members: &[usize]| u64::from(function.values[members[0]].dwords);
    families.sort_by_key(|(cost, members)| (cost / size(members), std::cmp::Reverse(size(members))));
    families.into_iter().map(|(_, members)| members).collect()
}

fn takes_agpr(function: &Function, inst: &Inst, index: usize) -> bool {
    if inst.is(OpFlags::MFMA) {
        return index < 4;
    }
    if is_constant_move(inst) {
        return matches!(inst.operation(), Operation::V_MOV_B32 | Operation::V_ACCVGPR_WRITE_B32)
            && matches!(inst.operands[1], Operand::Imm(-16..=64));
    }
    if matches!(inst.opcode, Opcode::COPY) {
        return function.bank(inst.operands[1]) != Some(Bank::Sgpr);
    }
    // Two data operands of one access would have to agree on their bank.
    let table = inst.opcode.operands();
    inst.opcode == Opcode::IMPLICIT_DEF
        || inst.is(OpFlags::MAY_LOAD | OpFlags::MAY_STORE)
            && !function.target.has_separate_agprs()
            && table.get(index).is_some_and(|info| info.accepts(Bank::Agpr))
            && table.iter().filter(|info| info.accepts(Bank::Agpr)).count() == 1
}

fn repair_operands(function: &mut Function) {
    let target = function.target;
    let mut writes = Vec::new();
    for block in 0..function.blocks.len() {
        let mut insts = Vec::new();
        for mut inst in std::mem::take(&mut function.blocks[block].insts) {
            let mut stand_ins: Vec<(Operand, Operand)> = Vec::new();
            for index in (0..inst.operands.len()).rev() {
                let operand = inst.operands[index];
                let is_virtual = matches!(operand, Operand::Virtual { .. });
                if !is_virtual || function.bank(operand) != Some(Bank::Agpr) || inst.opcode == Opcode::INLINEASM {
                    continue;
                }
                if takes_agpr(function, &inst, index) {
                    if index == 0 && inst.is(OpFlags::MFMA) {
                        let form = if matches!(inst.opcode.form(), Form::MacVgprCd | Form::Mac) {
                            Form::Mac
                        } else {
                            Form::E64
                        };
                        inst.opcode = target
                            .opcode(inst.operation(), form)
                            .unwrap_or(inst.opcode)
                            .with_matrix_formats(inst.modifiers);
                    } else if is_constant_move(&inst) {
                        inst.opcode = Opcode::V_ACCVGPR_WRITE_B32_e64;
                    }
                    continue;
                }
                let known = stand_ins.iter().find(|(original, _)| *original == operand.as_use()).map(|pair| pair.1);
                let stand_in = known.unwrap_or_else(|| function.new_register(Bank::Vgpr, operand.dwords()));
                if operand.is_def() {
                    writes.push(Inst::copy(operand, stand_in).at(inst.location));
                } else if known.is_none() && !operand.flags().contains(RegFlags::UNDEF) {
                    insts.push(Inst::copy(stand_in, operand).at(inst.location));
                    stand_ins.push((operand.as_use(), stand_in));
                }
                inst.operands[index] = stand_in.with_flags(operand.flags());
            }
            insts.push(inst);
            insts.append(&mut writes);
        }
        function.blocks[block].insts = insts;
    }
}
