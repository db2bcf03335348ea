//! Gives instructions their short encodings.
//!
//! Selection asks for the forms that do not depend on which registers are chosen. The pass adds those that need VCC, a
//! result in the addend's register, or a 16-bit constant.

use wavec_isa::Operation::{self, *};
use wavec_isa::{Bank, Field, Form, Modifiers, OpFlags, Opcode, Reg, ValueType, inline_code};
use wavec_mir::{Function, Inst, Operand};

pub fn shrink_instructions(function: &mut Function) {
    for index in 0..function.blocks.len() {
        let mut insts = std::mem::take(&mut function.blocks[index].insts);
        for inst in &mut insts {
            if inst.is(OpFlags::VOP3) {
                shorten_sources(function, inst);
            } else if inst.opcode == Opcode::S_MOV_B32 {
                shorten_move(inst);
            }
        }
        function.blocks[index].insts = insts;
    }
}

fn shorten_move(inst: &mut Inst) {
    if let Operand::Imm(number) = inst.operands[1]
        && i16::try_from(number).is_ok()
        && inline_code(number as u64, ValueType::I32).is_none()
    {
        inst.opcode = Opcode::S_MOVK_I32;
    }
}

/// Turns a VOP3 instruction into its 32-bit form, if its operands allow it.
pub fn shorten_sources(function: &Function, inst: &mut Inst) {
    let target = function.target;
    let mut operation = inst.operation();
    let mut swaps = false;
    let negated = |source: usize| Modifiers::NONE.with_bit(Field::Neg, source, true);
    match operation {
        V_ADD_F32 | V_ADD_F16 if inst.modifiers == negated(0) || inst.modifiers == negated(1) => {
            (operation, swaps) =
                (if operation == V_ADD_F32 { V_SUB_F32 } else { V_SUB_F16 }, inst.modifiers == negated(0));
        }
        _ if inst.modifiers != Modifiers::NONE => return,
        V_FMA_F32 | V_FMA_F64 if inst.operands[0].as_use() == inst.operands[3] => {
            operation = if operation == V_FMA_F32 { V_FMAC_F32 } else { V_FMAC_F64 };
        }
        V_FMA_F32 => return with_literal(function, inst),
        _ => {}
    }
    let Some(mut short) = target.opcode(operation, Form::E32) else { return };
    let (long_infos, vcc) = (inst.opcode.operands(), Operand::phys(Reg::VCC_LO, target.mask_dwords()));
    let mut operands = wavec_mir::Operands::new();
    for (info, &operand) in long_infos.iter().zip(&inst.operands) {
        if !info.is_lane_mask() {
            operands.push(operand);
        } else if operand.as_use() != vcc {
            return;
        }
    }
    if operands.len() != short.operands().len() {
        return;
    }
    let first = short.def_count();
    let is_vgpr = |operand: Operand| function.bank(operand) == Some(Bank::Vgpr);
    if swaps {
        operands.swap(first, first + 1);
    }
    if operands.get(first + 1).is_some_and(|&second| !is_vgpr(second)) {
        let Some(commuted) = short.commuted().filter(|&commuted| target.encodes(commuted) && is_vgpr(operands[first]))
        else {
            return;
        };
        operands.swap(first, first + 1);
        short = commuted;
    }
    let is_within_reach = |(info, operand): (&wavec_isa::OperandInfo, &Operand)| {
        !info.is_low128()
            || !is_vgpr(*operand)
            || operand.physical().is_some_and(|(register, _)| register.index() < 128)
    };
    if short.operands().iter().zip(&operands).all(is_within_reach) {
        (inst.opcode, inst.modifiers, inst.operands) = (short, Modifiers::NONE, operands);
    }
}

/// A multiply-add with one literal and otherwise VGPRs has two forms of its own.
fn with_literal(function: &Function, inst: &mut Inst) {
    let is_literal =
        |operand: Operand| operand.constant().is_some_and(|bits| inline_code(bits, ValueType::F32).is_none());
    let is_vgpr = |operand: Operand| function.bank(operand) == Some(Bank::Vgpr);
    let &[result, a, b, c] = &inst.operands[..] else { return };
    let (operation, sources): (Operation, _) = match [a, b, c].map(is_literal) {
        [false, false, true] if is_vgpr(a) && is_vgpr(b) => (V_FMAAK_F32, [a, b, c]),
        [false, true, false] if is_vgpr(a) && is_vgpr(c) => (V_FMAMK_F32, [a, b, c]),
        [true, false, false] if is_vgpr(b) && is_vgpr(c) => (V_FMAMK_F32, [b, a, c]),
        _ => return,
    };
    if let Some(opcode) = function.target.opcode(operation, Form::E32) {
        (inst.opcode, inst.operands) = (opcode, [result, sources[0], sources[1], sources[2]][..].into());
    }
}
