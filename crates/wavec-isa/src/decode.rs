//! Bytes to instructions, by the same layouts that the encoder uses.

use crate::encode::{LITERAL_CODE, OTHER_IS_AGPR, OTHER_IS_SCALAR, TOP_INDEX_BIT, swap_m0_and_null, takes_constants};
use crate::encode::{LITERAL64_CODE, has_scalar, is_always_literal64, takes_literal64};
use crate::operand::traits;
use crate::table::{DECODING_ORDER, Encoding};
use crate::{
    Bank, Feature, Field, Instruction, MAX_OPERANDS, Modifiers, OpFlags, Opcode, OperandInfo, Reg, Role, Target,
};
use crate::{Value, cache, inline_value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the code ends in the middle of an instruction")]
    Truncated,
    #[error("no known instruction starts with the dword {0:#010x}")]
    Unknown(u32),
}

/// The instruction at the start of `bytes`, and its size. It takes microseconds, so keep the result.
pub fn decode(bytes: &[u8], target: Target) -> Result<(Instruction, usize), DecodeError> {
    by_table(bytes, target)
        .or_else(|error| [8, 12].into_iter().find_map(|size| as_dpp8(bytes, size, target)).ok_or(error))
}

/// A DPP8 instruction is its DPP twin with another code for the first source, and eight lanes in its last three bytes.
fn as_dpp8(bytes: &[u8], size: usize, target: Target) -> Option<(Instruction, usize)> {
    const DPP8: u8 = 233;
    const DPP8_FETCHING_INACTIVE: u8 = 234;
    const DPP: u8 = 250;
    let mut twin = bytes.get(..size).filter(|_| target.is_rdna())?.to_vec();
    let code = std::mem::replace(&mut twin[size - 8], DPP);
    let lanes = twin[size - 3..].iter_mut().rfold(0, |lanes, byte| lanes << 8 | u32::from(std::mem::take(byte)));
    let (mut instruction, found) = by_table(&twin, target).ok()?;
    let fields = [(Field::AsDpp8, 1), (Field::Dpp8, lanes), (Field::FetchInactive, (code != DPP8).into())];
    instruction.modifiers =
        fields.into_iter().fold(instruction.modifiers, |all, (field, value)| all.with(field, value));
    let is_dpp8 = matches!(code, DPP8 | DPP8_FETCHING_INACTIVE) && instruction.opcode.is(OpFlags::DPP) && found == size;
    is_dpp8.then_some((instruction, size))
}

fn by_table(bytes: &[u8], target: Target) -> Result<(Instruction, usize), DecodeError> {
    let mut padded = [0; 24];
    let available = bytes.len().min(padded.len());
    padded[..available].copy_from_slice(&bytes[..available]);
    let dword = |index: usize| u32::from_le_bytes(std::array::from_fn(|byte| padded[index * 4 + byte]));
    let bits = (0..4).fold(0, |bits, index| bits | u128::from(dword(index)) << (32 * index));

    let order = DECODING_ORDER[target.machine()];
    let group_of = |&opcode: &u16| Opcode(opcode).encoding(target).map(|encoding| encoding.base() as u32 >> 26);
    let group = Some(dword(0) >> 26);
    let candidates = &order[order.partition_point(|opcode| group_of(opcode) < group)..];
    // Releases of LLVM after 22 fill the unused sources of VOP3 and VOP3P with the code of the constant 0.
    let fillers = if target.is_rdna() && matches!(group, Some(0x33 | 0x35)) { 0x80 << 41 | 0x80 << 50 } else { 0 };
    let candidates = &candidates[..candidates.partition_point(|opcode| group_of(opcode) == group)];
    let found = candidates.iter().find_map(|&opcode| {
        let encoding = Opcode(opcode).encoding(target)?;
        let pieces = (bits ^ encoding.base()) & (u128::MAX >> (128 - 32 * encoding.dwords()));
        // In a scaled WMMA that replaces the code of `v0`.
        let fillers = fillers | u128::from(fillers != 0 && encoding.dwords() == 4) << 58;
        if pieces & !encoding.layout().variable_bits & !fillers != 0 {
            return None;
        }
        let literal = u64::from(dword(encoding.dwords())) | u64::from(dword(encoding.dwords() + 1)) << 32;
        let instruction = read(Opcode(opcode), encoding, pieces, literal, target)?;
        let literal_dwords = instruction.operands().iter().map(|value| match value {
            Value::Literal(_) => 1,
            Value::Literal64(_) => 2,
            _ => 0,
        });
        Some((instruction, 4 * (encoding.dwords() + literal_dwords.max().unwrap_or(0))))
    });
    match found {
        Some((_, size)) if size <= available => found,
        None if available >= 4 => return Err(DecodeError::Unknown(dword(0))),
        _ => None,
    }
    .ok_or(DecodeError::Truncated)
}

fn read(opcode: Opcode, encoding: &Encoding, pieces: u128, literal: u64, target: Target) -> Option<Instruction> {
    let (layout, infos) = (encoding.layout(), opcode.operands());
    let mut modifiers = Modifiers(layout.fields.iter().fold(0, |bits, piece| bits | piece.extract(pieces)));
    let mut codes = [0; MAX_OPERANDS];
    for piece in layout.operands {
        codes[usize::from(piece.operand)] |= piece.extract(pieces) as u16;
    }
    let mut values = [Value::Constant(0); MAX_OPERANDS];
    for (index, info) in infos.iter().enumerate() {
        let mut code = codes[index];
        if info.is_low128() && info.is_half() && code & OTHER_IS_SCALAR == 0 && layout.placements[index].room() != 0 {
            modifiers = modifiers.with_bit(Field::OpSel, info.half_bit(), code & TOP_INDEX_BIT != 0);
            code &= !TOP_INDEX_BIT;
        } else if info.is_low128() && code & (OTHER_IS_SCALAR | TOP_INDEX_BIT) == TOP_INDEX_BIT {
            // That is a high half, which only the true16 twin can say.
            return None;
        } else if info.role == Role::VdstY && layout.placements[index].room() & 1 == 0 {
            code |= !codes[0] & 1;
        }
        let is_scalar = info.default_bank() == Bank::Sgpr || code & OTHER_IS_SCALAR != 0;
        let is_literal64 = is_always_literal64(info) || (is_scalar && code as u8 == LITERAL64_CODE);
        values[index] = match is_literal64 && takes_literal64(opcode, info, target) {
            true => Value::Literal64(literal),
            false => value_of(code, info, literal as u32, target)?,
        };
        // A null address register is how the encoding spells the form without one. gfx9 has `exec_hi` for that.
        if info.role == Role::Saddr && values[index] == Value::Reg(Reg::EXEC_HI) && !target.is_rdna() {
            return None;
        }
        let optional = info.role == Role::Saddr || (info.role == Role::Soffset && opcode.is(OpFlags::SMEM));
        if optional && values[index] == Value::Reg(Reg::NULL) && (opcode.def_count() > 0 || info.role == Role::Saddr) {
            return None;
        }
    }
    for (index, info) in infos.iter().enumerate() {
        match info.tied_to.map(usize::from) {
            Some(def) if layout.placements[def].room() == 0 => values[def] = values[index],
            Some(def) if layout.placements[index].room() != 0 && values[index] != values[def] => return None,
            Some(def) => values[index] = values[def],
            None => {}
        }
    }
    if opcode.is(OpFlags::MEMORY) && opcode.encodes(Field::Offset, target) != 0 {
        let range = opcode.offset_range(target);
        if *range.start() < 0 && modifiers.offset() > *range.end() {
            modifiers = modifiers.with_offset(modifiers.offset() + 2 * range.start());
        }
    }
    if opcode.is(OpFlags::ATOMIC_RETURN) && opcode.has_field(Field::CachePolicy) {
        modifiers = modifiers.with(Field::CachePolicy, modifiers.get(Field::CachePolicy) | cache::GLC);
    } else if opcode.is(OpFlags::ATOMIC) && opcode.is(OpFlags::VMEM) && modifiers.bit(Field::CachePolicy, 0) {
        // On gfx12 only this bit of the hint tells an atomic that returns from one that does not.
        return None;
    }
    Some(Instruction::new(opcode.with_matrix_formats(modifiers), values, modifiers))
}

fn value_of(code: u16, info: &OperandInfo, literal: u32, target: Target) -> Option<Value> {
    let index = code & 0xff;
    if info.is_always_literal() {
        return Some(Value::Literal(literal));
    } else if !info.accepts_register() && !takes_constants(info) {
        return Some(Value::Constant(u64::from(code)));
    } else if info.has(traits::SDWA_COMPARE) {
        return Some(Value::Reg(if code & TOP_INDEX_BIT == 0 { Reg::VCC_LO } else { Reg(code & !TOP_INDEX_BIT) }));
    } else if info.default_bank() != Bank::Sgpr && code & OTHER_IS_SCALAR == 0 {
        let bank = if code & OTHER_IS_AGPR != 0 { Bank::Agpr } else { info.default_bank() };
        return (bank == Bank::Vgpr || target.has_feature(Feature::Agprs)).then_some(Value::Reg(Reg::new(bank, index)));
    }
    match Reg(index) {
        _ if index == u16::from(LITERAL_CODE) => info.accepts_literal(target).then_some(Value::Literal(literal)),
        Reg(0..128) => info.accepts(Bank::Sgpr).then_some(Value::Reg(Reg(swap_m0_and_null(index, target)))),
        reg @ Reg(230 | 231 | 235..=238 | 251..=253) => {
            (info.accepts(Bank::Sgpr) && has_scalar(reg, target)).then_some(Value::Reg(reg))
        }
        _ => inline_value(index as u8, info.value_type).filter(|_| takes_constants(info)).map(Value::Constant),
    }
}
