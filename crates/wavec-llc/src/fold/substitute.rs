//! Puts a constant or another register in the place of an operand, where the instruction can take it.

use wavec_isa::{Bank, Field, Form, Modifiers, OpFlags, Opcode, OperandInfo, Operation, ValueType, inline_code};
use wavec_mir::{Function, Inst, Operand, verify_instruction};

const SPECIAL: OpFlags = OpFlags::SIDE_EFFECTS
    .union(OpFlags::DPP)
    .union(OpFlags::SDWA)
    .union(OpFlags::MAI)
    .union(OpFlags::CALL)
    .union(OpFlags::READS_M0);

/// `inst` with `source` wherever it reads `operand`.
pub fn with_source(function: &Function, inst: &Inst, operand: Operand, source: Operand) -> Option<Inst> {
    let (target, banks) = (function.target, [operand, source].map(|operand| function.bank(operand)));
    if matches!(source, Operand::Symbol(_)) {
        return None;
    } else if inst.opcode == Opcode::COPY {
        return into_copy(function, inst, operand, source);
    }
    // The verifier cannot judge other opcodes, so they get only what any vector instruction takes.
    let (is_same_bank, is_real) = (banks[0] == banks[1], target.encodes(inst.opcode));
    let is_known = is_real || (inst.is(OpFlags::VALU) && (is_same_bank || banks[1].is_none()));
    if inst.is(SPECIAL) || !is_known || !(is_same_bank || matches!(banks[1], None | Some(Bank::Sgpr))) {
        return None;
    }
    let accumulates = !is_same_bank && inst.operands.get(3) == Some(&operand);
    let opcode = accumulates.then(|| without_tie(function, inst.opcode)).flatten().unwrap_or(inst.opcode);
    let (infos, can_commute) = (opcode.operands(), opcode.is(OpFlags::VOP2 | OpFlags::VOPC));
    let may_fit = |info: &OperandInfo| match (banks[1], source.constant()) {
        _ if info.tied_to.is_some() => false,
        (Some(bank), _) => can_commute || info.accepts(bank),
        (_, bits) => {
            let is_inline = || bits.is_some_and(|bits| inline_code(bits, info.value_type).is_some());
            takes_constant_as_it_is(inst, info, operand.dwords())
                && match is_real {
                    true => can_commute || info.accepts_literal(target) || is_inline(),
                    false => info.accepts_inline_constant() && is_inline(),
                }
        }
    };
    for (index, slot) in inst.operands.iter().enumerate() {
        if *slot == operand && !infos.get(index).is_some_and(may_fit) {
            return None;
        }
    }
    // The usual reason why selection left a copy, and far quicker to see here than in the verifier.
    let is_other_scalar = |other: &Operand| *other != source && function.bank(*other) == Some(Bank::Sgpr);
    if banks == [Some(Bank::Vgpr), Some(Bank::Sgpr)]
        && inst.uses().filter(is_other_scalar).count() + usize::from(inst.is(OpFlags::READS_VCC))
            >= target.constant_bus_limit(inst.operation())
    {
        return None;
    }
    let mut folded = Inst { opcode, ..inst.clone() };
    folded.operands.iter_mut().filter(|slot| **slot == operand).for_each(|slot| *slot = source);
    if let (Operation::V_CNDMASK_B32, Modifiers::NONE, &[to, a, b, ..]) =
        (inst.operation(), inst.modifiers, &folded.operands[..])
        && a == b
    {
        return Some(Inst::new(Opcode::V_MOV_B32_e32, &[to, a]).at(inst.location));
    }
    if is_real && verify_instruction(function, &folded).is_err() {
        folded.opcode = opcode.commuted().filter(|_| can_commute)?;
        folded.operands.swap(opcode.def_count(), opcode.def_count() + 1);
        verify_instruction(function, &folded).ok()?;
    }
    Some(folded)
}

fn into_copy(function: &Function, copy: &Inst, operand: Operand, source: Operand) -> Option<Inst> {
    let to = copy.operands[0];
    let opcode = match (function.bank(to), function.bank(source), to.dwords()) {
        _ if to.physical().is_some() || copy.operands[1] != operand => return None,
        (_, bank @ Some(_), _) if bank == function.bank(operand) => Opcode::COPY,
        (Some(Bank::Sgpr), None, 1) => Opcode::S_MOV_B32,
        (Some(Bank::Vgpr), None, 1) => Opcode::V_MOV_B32_e32,
        _ => return None,
    };
    let mut folded = Inst { opcode, ..copy.clone() };
    folded.operands[1] = source;
    Some(folded)
}

/// The multiply-add whose addend need not be its result's register.
fn without_tie(function: &Function, opcode: Opcode) -> Option<Opcode> {
    let operation = match opcode {
        Opcode::V_FMAC_F32_e64 => Operation::V_FMA_F32,
        Opcode::V_FMAC_F64_e64 => Operation::V_FMA_F64,
        Opcode::V_MAC_F32_e64 => Operation::V_MAD_F32,
        _ => return None,
    };
    function.target.opcode(operation, Form::E64)
}

/// Narrow operands, and the high half of packed ones, read a constant otherwise than a register that holds it.
fn takes_constant_as_it_is(inst: &Inst, info: &OperandInfo, dwords: u8) -> bool {
    let reads_high = |source| inst.modifiers.bit(Field::OpSel, source) || inst.modifiers.bit(Field::OpSelHi, source);
    match (info.value_type, dwords) {
        _ if info.is_lane_mask() => false,
        (ValueType::I32 | ValueType::F32, 1) | (ValueType::I64 | ValueType::F64, 2) => true,
        (ValueType::PackedF32, 2) => info.source_index().is_some_and(|source| !reads_high(source)),
        _ => false,
    }
}
