//! Cures the hazards that [`wavec_isa::hazard`] describes.
//!
//! Needs the final order of instructions, waits included: whatever is inserted later only lengthens distances. A block
//! is visited again when a back edge brings it something new, and the cures from its earlier visits then count as
//! ordinary instructions.

mod fill;
mod skim;

use wavec_isa::hazard::{
    Coexecution, Cure, Forwarding, Overwrites, Replay, Rigour, SgprReads, Step, Tracker, WaitStates,
};
use wavec_isa::{Dependency, Erratum, Feature, Opcode, Reg, Target};
use wavec_mir::{Function, Inst, Known, Operand, RegFlags};

use super::edit::{Insertions, simm16, with_simm16};
use super::flow::Worklist;
use skim::Skim;

const LONGEST_NOP: u8 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cures {
    Insert,
    /// Later instructions move up where they can.
    FillFirst,
}

pub fn cure_hazards(function: &mut Function) {
    if function.target.has_feature(Feature::Coexecution) {
        cure_all(function, Coexecution::new(Rigour::Compiler), Cures::Insert);
    }
    match function.target.has_feature(Feature::Interlocks) {
        _ if function.known.contains(Known::NO_HAZARDS) => {}
        true => cure_all(function, Forwarding::default(), Cures::Insert),
        false => cure_all(function, WaitStates::default(), Cures::Insert),
    }
    if function.target.has_erratum(Erratum::AccessThenScalarWrite) {
        cure_all(function, Overwrites::default(), Cures::Insert);
    }
}

/// Cures the hazards too, as it has to find them. An author's assembly keeps its order.
pub fn fill_hazard_slots(function: &mut Function) {
    if !function.target.has_feature(Feature::Interlocks) && function.inline_asm.is_empty() {
        cure_all(function, WaitStates::default(), Cures::FillFirst);
        function.known |= Known::NO_HAZARDS;
    }
}

/// Keeps each access's sources until its address is translated. It counts on the other waits being in place.
pub(super) fn insert_translation_waits(function: &mut Function) {
    if function.target.has_feature(Feature::TranslationCounter) {
        cure_all(function, if function.is_kernel() { Replay::default() } else { Replay::unknown() }, Cures::Insert);
    }
}

pub fn cure_sgpr_hazards(function: &mut Function) {
    if function.target.has_erratum(Erratum::SgprReadThenWrite) {
        cure_all(function, if function.is_kernel() { SgprReads::default() } else { SgprReads::UNKNOWN }, Cures::Insert);
    }
}

fn cure_all<T: Skim>(function: &mut Function, on_entry: T, cures: Cures) {
    let target = function.target;
    let (predecessors, mut exits) = (function.predecessors(), vec![T::default(); function.blocks.len()]);
    let (mut worklist, mut insertions) = (Worklist::with_all(exits.len()), Insertions::default());
    while let Some(index) = worklist.pop() {
        let mut sources = predecessors[index].iter().map(|predecessor| &exits[predecessor.index()]);
        let mut state = if index == 0 { on_entry.clone() } else { sources.next().cloned().unwrap_or_default() };
        sources.for_each(|later| state.meet(later));
        state.enter(index as u32);
        let block = &mut function.blocks[index];
        let mut position = state.skippable(&block.insts, target);
        while position < block.insts.len() {
            let step = step_of(&block.insts[position]);
            while let Some((_, cure)) = state.check(&step, target) {
                let may_fill = cures == Cures::FillFirst && matches!(cure, Cure::WaitStates(_));
                match may_fill.then(|| fill::find_filler(&block.insts[position..], &state, target)).flatten() {
                    Some((distance, filler)) => {
                        block.insts[position..=position + distance].rotate_right(1);
                        state.advance(&filler, target);
                        position += 1;
                    }
                    None => insert_cure(cure, position, &mut block.insts, &mut insertions, &mut state, target),
                }
            }
            state.advance_in(&step, &block.insts[position..], target);
            position += 1 + state.skippable(&block.insts[position + 1..], target);
        }
        insertions.apply(&mut block.insts);
        if exits[index].join(&state) {
            block.successors.iter().for_each(|successor| worklist.push(successor.index()));
        }
    }
}

fn insert_cure(
    cure: Cure,
    position: usize,
    insts: &mut [Inst],
    insertions: &mut Insertions,
    state: &mut impl Tracker,
    target: Target,
) {
    // llc leaves clear a field that the processor lacks.
    let absent = Dependency::HoldCount.mask() * u16::from(!target.has_feature(Feature::HoldCounter));
    let inst = match cure {
        Cure::WaitStates(count) => with_simm16(Opcode::S_NOP, (count.min(LONGEST_NOP) - 1).into()),
        Cure::Drain(fields) => with_simm16(Opcode::S_WAITCNT_DEPCTR, fields & !absent),
        Cure::VectorNop => Inst::new(Opcode::V_NOP_e32, &[]),
        Cure::VectorMove(reg) => {
            let operand = Operand::phys(reg, 1);
            Inst::new(Opcode::V_MOV_B32_e32, &[operand.as_def(), operand.with_flags(RegFlags::UNDEF)])
        }
        Cure::ScalarMove => Inst::new(Opcode::S_MOV_B32, &[Operand::phys(Reg::NULL, 1).as_def(), Operand::Imm(0)]),
        Cure::StoreWait => Inst::new(
            Opcode::S_WAITCNT_VSCNT,
            &[Operand::phys(Reg::NULL, 1).with_flags(RegFlags::UNDEF), Operand::Imm(0)],
        ),
        // Translations are quick, so one longer wait serves better than a wait for each address that a loop steps.
        Cure::TranslationWait(count) => {
            with_simm16(Opcode::S_WAIT_XCNT, if count > 3 { count / 4 } else { count }.into())
        }
        Cure::ScalarRead => {
            let (nowhere, any) = (Operand::phys(Reg::NULL, target.mask_dwords()), Operand::phys(Reg::sgpr(0), 1));
            Inst::new(Opcode::V_CMP_EQ_U32_e64, &[nowhere.as_def(), any.with_flags(RegFlags::UNDEF), Operand::Imm(0)])
        }
    };
    state.advance(&step_of(&inst), target);
    let previous = match insertions.latest() {
        Some((index, latest)) if *index == position => Some(latest),
        _ => insts[..position].last_mut(),
    };
    match (cure, previous) {
        (Cure::Drain(fields), Some(previous)) if previous.opcode == inst.opcode => {
            previous.operands[0] = Operand::Imm((simm16(previous) & fields).into());
        }
        (Cure::WaitStates(count), Some(previous))
            if previous.opcode == inst.opcode && simm16(previous) + u16::from(count) < LONGEST_NOP.into() =>
        {
            previous.operands[0] = Operand::Imm((simm16(previous) + u16::from(count)).into());
        }
        _ => insertions.before(position, inst),
    }
}

#[inline]
fn step_of(inst: &Inst) -> Step {
    // Assembly that is not yet expanded counts as a vector instruction on its operands.
    let opcode = if inst.opcode == Opcode::INLINEASM { Opcode::V_NOP_e32 } else { inst.opcode };
    let mut step = Step::new(opcode, inst.modifiers);
    for &operand in &inst.operands {
        match operand {
            Operand::Physical { first, dwords, .. } => step.add_register(first, dwords, operand.is_def()),
            Operand::Imm(value) => step.add_constant(value as u16),
            _ => step.add_constant(0),
        }
    }
    step
}
