//! Rewrites the instructions that a processor gets wrong however long it waits.
//!
//! Needs physical registers and expanded inline assembly, and runs before waits and hazards are covered.

mod entry;
mod shifts;
mod traps;

use wavec_isa::hazard::{sources_of_one_parity, widens_one_fp8};
use wavec_isa::{Dependency, Erratum, Field, Form, OpFlags, Opcode};
use wavec_mir::{Function, Inst, Known};

use super::edit::{Insertions, simm16, with_simm16};
pub use shifts::move_shift_amounts;

pub fn work_around_errata(function: &mut Function) {
    if !function.known.contains(Known::NO_ERRATA) {
        rewrite_unsafe_instructions(function);
    }
    if function.is_kernel() {
        entry::prepare_entry(function);
    }
}

/// Whether anything here could apply to an instruction that selection made, on some processor.
#[inline]
pub(super) fn may_concern(inst: &Inst) -> bool {
    widens_one_fp8(inst.operation())
        || shifts::risky_amount(inst).is_some()
        || inst.opcode == Opcode::S_TRAP
        || inst.opcode.is_tensor_copy()
}

fn rewrite_unsafe_instructions(function: &mut Function) {
    let target = function.target;
    if target.has_erratum(Erratum::PlainFp8Conversion) {
        convert_fp8_with_sdwa(function);
    }
    if target.has_erratum(Erratum::DualSourceParity) {
        drain_before_unsafe_duals(function);
    }
    if target.has_erratum(Erratum::IgnoredTrap) {
        traps::halt_after_traps(function);
    }
    if target.has_erratum(Erratum::CrowdedTensorCopies) {
        limit_tensor_copies(function);
    }
}

fn convert_fp8_with_sdwa(function: &mut Function) {
    const LOWEST_BYTE: u32 = 0;
    let (target, mut insertions) = (function.target, Insertions::default());
    for block in &mut function.blocks {
        for (index, inst) in block.insts.iter_mut().enumerate() {
            let is_plain = widens_one_fp8(inst.operation()) && !inst.is(OpFlags::SDWA | OpFlags::DPP);
            let Some(opcode) = is_plain.then(|| target.opcode(inst.operation(), Form::Sdwa)).flatten() else {
                continue;
            };
            // SDWA has no room for a literal.
            if !inst.operands[1].is_register() {
                let result = inst.operands[0].as_use();
                let constant = std::mem::replace(&mut inst.operands[1], result);
                insertions.before(index, Inst::new(Opcode::V_MOV_B32_e32, &[result.as_def(), constant]));
            }
            (inst.opcode, inst.modifiers) = (opcode, inst.modifiers.with(Field::Src0Sel, LOWEST_BYTE));
        }
        insertions.apply(&mut block.insts);
    }
}

/// wavec forms no such pair, so these come from inline assembly or from llc.
fn drain_before_unsafe_duals(function: &mut Function) {
    let mut insertions = Insertions::default();
    for block in &mut function.blocks {
        for (index, inst) in block.insts.iter().enumerate().filter(|(_, inst)| inst.is(OpFlags::VOPD)) {
            if sources_of_one_parity(inst.opcode, |at| Some(inst.operands.get(at)?.physical()?.0)).next().is_some() {
                let drain = Dependency::NOTHING & !Dependency::VaVdst.mask();
                insertions.before(index, with_simm16(Opcode::S_WAITCNT_DEPCTR, drain));
            }
        }
        insertions.apply(&mut block.insts);
    }
}

fn limit_tensor_copies(function: &mut Function) {
    const MOST_IN_FLIGHT: u16 = 11;
    let (mut insertions, is_kernel) = (Insertions::default(), function.is_kernel());
    for (number, block) in function.blocks.iter_mut().enumerate() {
        let mut in_flight = if number == 0 && is_kernel && block.loop_depth == 0 { 0 } else { MOST_IN_FLIGHT };
        for (index, inst) in block.insts.iter().enumerate() {
            if inst.opcode == Opcode::S_WAIT_TENSORCNT {
                in_flight = in_flight.min(simm16(inst));
            } else if inst.is(OpFlags::CALL) {
                in_flight = MOST_IN_FLIGHT;
            } else if inst.opcode.is_tensor_copy() && in_flight < MOST_IN_FLIGHT {
                in_flight += 1;
            } else if inst.opcode.is_tensor_copy() {
                insertions.before(index, with_simm16(Opcode::S_WAIT_TENSORCNT, MOST_IN_FLIGHT - 1));
            }
        }
        insertions.apply(&mut block.insts);
    }
}
