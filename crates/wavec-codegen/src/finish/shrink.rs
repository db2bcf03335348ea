//! Gives each instruction its shortest encoding.
//!
//! Works on either kind of register, but most short forms need what only allocation settles: a result in VCC, or in the
//! register of a source.

use wavec_isa::inline_code;
use wavec_isa::{
    Bank, Feature, Field, Form, Modifiers, OpFlags, Opcode, Operation, Processor, Reg, Role, Target, ValueType,
};
use wavec_mir::{Function, Inst, Operand};

pub fn shrink_instructions(function: &mut Function) {
    let mut blocks = std::mem::take(&mut function.blocks);
    for inst in blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if inst.is(OpFlags::SALU) {
            shrink_scalar(inst, function.target);
            continue;
        }
        shorten_sources(function, inst);
        // Only the plain move can issue with another instruction.
        if inst.opcode == Opcode::V_MOV_B32_e32 && !function.target.can_dual_issue() {
            avoid_literal(inst, [(Opcode::V_NOT_B32_e32, |bits| !bits), (Opcode::V_BFREV_B32_e32, i32::reverse_bits)]);
        }
    }
    function.blocks = blocks;
}

fn literal(operand: Operand, value_type: ValueType) -> Option<i32> {
    let Operand::Imm(bits) = operand else { return None };
    inline_code(bits as i64 as u64, value_type).is_none().then_some(bits)
}

/// An opcode that undoes the function beside it.
type Way = (Opcode, fn(i32) -> i32);

/// Replaces the move of a literal by an operation that makes it from an inline constant.
fn avoid_literal<const N: usize>(inst: &mut Inst, ways: [Way; N]) {
    let Some(bits) = literal(inst.operands[1], ValueType::I32) else { return };
    let sources = ways.into_iter().map(|(opcode, inverse)| (opcode, Operand::Imm(inverse(bits))));
    if let Some(way) = sources.into_iter().find(|way| literal(way.1, ValueType::I32).is_none()) {
        (inst.opcode, inst.operands[1]) = way;
    }
}

#[inline]
fn shrink_scalar(inst: &mut Inst, target: Target) {
    let short = |operand: Operand| literal(operand, ValueType::I32).is_some_and(|bits| i16::try_from(bits).is_ok());
    match (inst.opcode, &inst.operands[..]) {
        (Opcode::S_MOV_B32, &[_, source, ..]) if short(source) => inst.opcode = Opcode::S_MOVK_I32,
        (Opcode::S_MOV_B32, _) => avoid_literal(inst, [(Opcode::S_BREV_B32, i32::reverse_bits)]),
        (Opcode::S_ADD_I32 | Opcode::S_MUL_I32, &[result, a, b, ..]) => {
            let (register, constant) = if short(a) { (b, a) } else { (a, b) };
            if short(constant) && register.as_use() == result.as_use() {
                inst.opcode = if inst.opcode == Opcode::S_ADD_I32 { Opcode::S_ADDK_I32 } else { Opcode::S_MULK_I32 };
                (inst.operands[1], inst.operands[2]) = (register, constant);
            }
        }
        _ if inst.is(OpFlags::SOPC)
            && inst.is(OpFlags::COMPARE)
            && target.has_feature(Feature::ShortScalarCompares) =>
        {
            shrink_compare(inst)
        }
        _ => {}
    }
}

fn shrink_compare(inst: &mut Inst) {
    use Opcode as O;
    if !inst.operands[0].is_register()
        && let Some(commuted) = inst.opcode.commuted()
    {
        inst.opcode = commuted;
        inst.operands.swap(0, 1);
    }
    let (Some(bits), true) = (literal(inst.operands[1], ValueType::I32), inst.operands[0].is_register()) else {
        return;
    };
    let (signed, unsigned) = (i16::try_from(bits).is_ok(), u16::try_from(bits).is_ok());
    inst.opcode = match inst.opcode {
        O::S_CMP_EQ_I32 | O::S_CMP_EQ_U32 if signed => O::S_CMPK_EQ_I32,
        O::S_CMP_EQ_I32 | O::S_CMP_EQ_U32 if unsigned => O::S_CMPK_EQ_U32,
        O::S_CMP_LG_I32 | O::S_CMP_LG_U32 if signed => O::S_CMPK_LG_I32,
        O::S_CMP_LG_I32 | O::S_CMP_LG_U32 if unsigned => O::S_CMPK_LG_U32,
        O::S_CMP_GT_I32 if signed => O::S_CMPK_GT_I32,
        O::S_CMP_GE_I32 if signed => O::S_CMPK_GE_I32,
        O::S_CMP_LT_I32 if signed => O::S_CMPK_LT_I32,
        O::S_CMP_LE_I32 if signed => O::S_CMPK_LE_I32,
        O::S_CMP_GT_U32 if unsigned => O::S_CMPK_GT_U32,
        O::S_CMP_GE_U32 if unsigned => O::S_CMPK_GE_U32,
        O::S_CMP_LT_U32 if unsigned => O::S_CMPK_LT_U32,
        O::S_CMP_LE_U32 if unsigned => O::S_CMPK_LE_U32,
        other => other,
    };
}

/// Turns a VOP3 instruction into a 32-bit form, if its operands allow one. Selection calls this too.
#[inline]
pub fn shorten_sources(function: &Function, inst: &mut Inst) {
    if inst.opcode.flags() & (OpFlags::VOP3 | OpFlags::VOP3P | OpFlags::DPP) != OpFlags::VOP3 {
        return;
    }
    let target = target_with(inst.opcode, function.target);
    let negated = (0..2).find(|&source| inst.modifiers == Modifiers::NONE.with_bit(Field::Neg, source, true));
    if let (Operation::V_ADD_F32 | Operation::V_ADD_F16, Some(source)) = (inst.operation(), negated) {
        let is_single = inst.operation() == Operation::V_ADD_F32;
        let differences = if is_single {
            [Operation::V_SUBREV_F32, Operation::V_SUB_F32]
        } else {
            [Operation::V_SUBREV_F16, Operation::V_SUB_F16]
        };
        let _ = reshape(inst, differences[source], IN_ORDER, function)
            || reshape(inst, differences[1 - source], SWAPPED, function);
        return;
    }
    let halves = if inst.is(OpFlags::TRUE16) { inst.modifiers.get(Field::OpSel) } else { 0 };
    if inst.modifiers != Modifiers::NONE.with(Field::OpSel, halves) {
        return;
    }
    let operations = match inst.operation() {
        Operation::V_FMA_F32 => [Operation::V_FMAC_F32, Operation::V_FMAAK_F32, Operation::V_FMAMK_F32],
        Operation::V_MAD_F32 => [Operation::V_MAC_F32, Operation::V_MADAK_F32, Operation::V_MADMK_F32],
        Operation::V_FMA_F16 if target.has_feature(Feature::ShortHalfFma) => {
            [Operation::V_FMAC_F16, Operation::V_FMAAK_F16, Operation::V_FMAMK_F16]
        }
        Operation::V_MAD_F16 if !inst.is(OpFlags::VOP3_OPSEL) => {
            [Operation::V_MAC_F16, Operation::V_MADAK_F16, Operation::V_MADMK_F16]
        }
        Operation::V_FMA_F64 => [Operation::V_FMAC_F64; 3],
        operation => {
            // Most that stay long have no short form, or a lane mask outside VCC.
            let (infos, vcc) = (inst.opcode.operands(), Some((Reg::VCC_LO, target.mask_dwords())));
            let masks_fit =
                || infos.iter().zip(&inst.operands).all(|(info, it)| !info.is_lane_mask() || it.physical() == vcc);
            if target.opcode(operation, Form::E32).is_some()
                && masks_fit()
                && !reshape(inst, operation, IN_ORDER, function)
            {
                let _ = inst
                    .opcode
                    .commuted()
                    .is_some_and(|commuted| reshape(inst, commuted.operation(), SWAPPED, function));
            }
            return;
        }
    };
    let ([accumulate, add_constant, multiply_constant], &[result, a, b, c, ..]) = (operations, &inst.operands[..])
    else {
        return;
    };
    let is_literal = |operand| literal(operand, inst.opcode.operands()[1].value_type).is_some();
    let (operation, orders): (_, &[_]) = match () {
        _ if result.as_use() == c.as_use() => (accumulate, &[IN_ORDER, SWAPPED]),
        _ if is_literal(c) => {
            (add_constant, &[[Role::Src0, Role::Src1, Role::Imm], [Role::Src1, Role::Src0, Role::Imm]])
        }
        _ if is_literal(b) => (multiply_constant, &[[Role::Src0, Role::Imm, Role::Src1]]),
        _ if is_literal(a) => (multiply_constant, &[[Role::Imm, Role::Src0, Role::Src1]]),
        _ => return,
    };
    let _ = orders.iter().any(|&order| reshape(inst, operation, order, function));
}

/// MIR from llc may hold an opcode that the table gives only to other processors, such as a `fake16` one on gfx1100. It
/// gets the short form that it has there.
#[inline]
fn target_with(opcode: Opcode, target: Target) -> Target {
    let is_chosen = || target.opcode(opcode.operation(), opcode.form()) == Some(opcode);
    if target.encodes(opcode) && (!opcode.is(OpFlags::TRUE16) || is_chosen()) {
        target
    } else {
        other_target_with(opcode, target)
    }
}

#[cold]
fn other_target_with(opcode: Opcode, target: Target) -> Target {
    let wave_size = |processor| if Target::new(processor).has_feature(Feature::Wave32) { target.wave_size } else { 64 };
    let others = Processor::ALL.map(|processor| Target { processor, wave_size: wave_size(processor), ..target });
    others.into_iter().find(|other| other.encodes(opcode)).unwrap_or(target)
}

/// The role that each of the three sources takes in a short form.
const IN_ORDER: [Role; 3] = [Role::Src0, Role::Src1, Role::Src2];
const SWAPPED: [Role; 3] = [Role::Src1, Role::Src0, Role::Src2];

/// Rewrites `inst` as the 32-bit form of `operation`, if every operand finds a place there.
fn reshape(inst: &mut Inst, operation: Operation, order: [Role; 3], function: &Function) -> bool {
    let target = target_with(inst.opcode, function.target);
    let Some(short) =
        target.opcode(operation, Form::E32).filter(|short| short.is(OpFlags::TRUE16) == inst.is(OpFlags::TRUE16))
    else {
        return false;
    };
    let (infos, vcc) = (short.operands(), Some((Reg::VCC_LO, target.mask_dwords())));
    let (mut placed, mut count, mut modifiers) = ([Operand::Imm(0); 4], 0, Modifiers::NONE);
    for (old, &operand) in inst.opcode.operands().iter().zip(&inst.operands) {
        let role = old.source_index().map_or(old.role, |source| order[source]);
        let Some(index) = short.operand_index(role).filter(|&index| index < placed.len()) else {
            if operand.physical() == vcc
                && short.is(if old.is_def() { OpFlags::WRITES_VCC } else { OpFlags::READS_VCC })
            {
                continue;
            }
            return false;
        };
        let (info, bank) = (&infos[index], function.bank(operand));
        let is_high = old.is_half() && inst.modifiers.bit(Field::OpSel, old.half_bit());
        let fits = match bank {
            Some(Bank::Vgpr) if info.is_low128() => operand.physical().is_some_and(|register| register.0.index() < 128),
            Some(bank) => info.accepts(bank) && !is_high,
            None if role == Role::Imm => literal(operand, old.value_type).is_some(),
            None => info.accepts_inline_constant() && !is_high,
        };
        let is_untied = info.tied_to.is_some_and(|def| {
            let result_is_high = modifiers.bit(Field::OpSel, info.half_bit());
            old.tied_to.is_none()
                && (placed[usize::from(def)].as_use() != operand.as_use() || is_high != result_is_high)
        });
        if !fits || is_untied {
            return false;
        }
        (placed[index], count) = (operand, count + 1);
        modifiers = if is_high { modifiers.with_bit(Field::OpSel, info.half_bit(), true) } else { modifiers };
    }
    if count != infos.len() {
        return false;
    }
    let listed = inst.opcode.operands().len();
    inst.operands[..count].copy_from_slice(&placed[..count]);
    if count < listed {
        inst.operands.drain(count..listed);
    }
    (inst.opcode, inst.modifiers) = (short, modifiers);
    true
}
