//! Instructions to bytes.
//!
//! An operand's code is its register's index or its constant's code, then [`OTHER_IS_SCALAR`] and [`OTHER_IS_AGPR`].
//! The opcode's layout says where each bit of a code, and of the modifiers, goes. A bit with nowhere to go is an error.

use crate::operand::{fits, traits};
use crate::table::{Layout, Piece};
use crate::{
    Bank, Feature, Field, Generation, Instruction, MAX_OPERANDS, OpFlags, Opcode, OperandInfo, Reg, Role, Target,
};
use crate::{Modifiers, Operation, Processor, Setting, Value, ValueType, cache, inline_code};

pub(crate) const OTHER_IS_SCALAR: u16 = 1 << 8;
pub(crate) const OTHER_IS_AGPR: u16 = 1 << 9;
pub(crate) const LITERAL_CODE: u8 = 255;
pub(crate) const LITERAL64_CODE: u8 = 254;
/// In a 32-bit true16 form this bit of a VGPR's index picks its high half. In an SDWA compare it means "not VCC".
pub(crate) const TOP_INDEX_BIT: u16 = 1 << 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot encode {opcode:?}: {problem}")]
pub struct EncodeError {
    pub opcode: Opcode,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("the target has no such instruction")]
    NotOnTarget,
    #[error("operand {0} cannot be {1:?}")]
    Operand(usize, Value),
    #[error("operand {0} is not aligned")]
    Misaligned(usize),
    #[error("operand {0} is not in the register that it is tied to")]
    Untied(usize),
    #[error("it needs two different literals")]
    TwoLiterals,
    #[error("the offset {0} is out of range")]
    Offset(i32),
    #[error("it has no place for the modifier bits {0:#x}")]
    Modifiers(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoded {
    bytes: [u8; 20],
    length: u8,
    literal_bytes: u8,
}

impl Encoded {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }

    /// Where the literal starts, in bytes.
    #[inline]
    pub fn literal_offset(&self) -> Option<usize> {
        (self.literal_bytes > 0).then(|| usize::from(self.length - self.literal_bytes))
    }
}

/// Checks each operand by itself. Limits on them together, such as the constant bus, are the verifier's concern.
pub fn encode(instruction: &Instruction, target: Target) -> Result<Encoded, EncodeError> {
    assemble(instruction, target).map_err(|problem| EncodeError { opcode: instruction.opcode, problem })
}

/// Encodes instructions of one or two dwords, in a third of the time that [`encode`] takes.
pub struct ShortEncoder {
    target: Target,
    machine: usize,
    column: usize,
}

impl ShortEncoder {
    pub fn new(target: Target) -> ShortEncoder {
        ShortEncoder { target, machine: target.machine(), column: PlainRegisters::column(target) }
    }

    /// `value` tells what an operand is. `None` leaves `code` as it was, and [`encode`] then tells whether the
    /// instruction is long or wrong.
    #[inline(never)]
    pub fn append<T: Copy>(
        &self,
        code: &mut Vec<u8>,
        (opcode, modifiers): (Opcode, Modifiers),
        operands: &[T],
        value: impl Fn(T) -> Option<Value>,
    ) -> Option<()> {
        let encoding = opcode.encoding_on(self.machine).filter(|encoding| encoding.dwords() <= 2)?;
        let (layout, infos, mut bits) = (encoding.layout(), opcode.operands(), encoding.low_base());
        let operands = operands.get(..infos.len())?;
        // The rest are left for later, so that this loop makes no call.
        let mut unusual = 0u32;
        for (index, ((info, placement), &operand)) in infos.iter().zip(&layout.placements).zip(operands).enumerate() {
            let plain = value(operand).and_then(Value::reg).and_then(|reg| info.plain.code(reg, self.column));
            match plain {
                Some(code) if code & !placement.room() == 0 => bits ^= placement.place_low(code),
                _ => unusual |= 1 << index,
            }
        }
        let mut state = Operands { opcode, target: self.target, modifiers, spent: 0, literal: None, first_code: 0 };
        while unusual != 0 {
            let index = unusual.trailing_zeros() as usize;
            let (info, placement, operand) = (&infos[index], layout.placements[index], value(operands[index])?);
            if info.tied_to.is_some_and(|def| value(operands[usize::from(def)]) != Some(operand)) {
                return None;
            } else if info.role == Role::VdstY {
                state.first_code = value(operands[0])?.reg()?.index();
            }
            bits ^= placement.place_low(state.code(index, operand, info, placement.room()).ok()?);
            unusual &= unusual - 1;
        }
        if modifiers != Modifiers::NONE {
            let remaining = state.remaining_modifiers(layout).ok()?;
            bits = layout.fields.iter().fold(bits, |bits, piece| bits ^ piece.place_low(remaining));
        }
        let end = code.len() + 4 * encoding.dwords();
        code.extend_from_slice(&bits.to_le_bytes());
        code.truncate(end);
        if let Some(literal) = state.literal {
            code.extend_from_slice(&literal.bits.to_le_bytes()[..literal.bytes.into()]);
        }
        Some(())
    }
}

fn assemble(instruction: &Instruction, target: Target) -> Result<Encoded, Problem> {
    let (opcode, modifiers) = (instruction.opcode, instruction.modifiers);
    let encoding = opcode.encoding(target).ok_or(Problem::NotOnTarget)?;
    let (layout, values, mut codes) = (encoding.layout(), instruction.operands(), [0; MAX_OPERANDS]);
    let mut state = Operands { opcode, target, modifiers, spent: 0, literal: None, first_code: 0 };
    for (index, (info, &value)) in opcode.operands().iter().zip(values).enumerate() {
        if info.tied_to.is_some_and(|def| values[usize::from(def)] != value) {
            return Err(Problem::Untied(index));
        }
        let room = layout.placements[index].room();
        codes[index] = match value.reg().and_then(|reg| info.plain.code(reg, PlainRegisters::column(target))) {
            Some(code) if code & !room == 0 => code,
            _ => state.code(index, value, info, room)?,
        };
        state.first_code = codes[0];
    }
    let remaining = state.remaining_modifiers(layout)?;
    let code = |piece: &Piece| u64::from(codes[usize::from(piece.operand) % MAX_OPERANDS]);
    let bits = layout.operands.iter().fold(encoding.base(), |bits, piece| bits ^ piece.place(code(piece)));
    let bits = layout.fields.iter().fold(bits, |bits, piece| bits ^ piece.place(remaining));
    let (mut bytes, length, literal) = ([0; 20], encoding.dwords() * 4, state.literal.unwrap_or_default());
    bytes[..16].copy_from_slice(&bits.to_le_bytes());
    let end = length + usize::from(literal.bytes);
    bytes[length..end].copy_from_slice(&literal.bits.to_le_bytes()[..literal.bytes.into()]);
    Ok(Encoded { bytes, length: end as u8, literal_bytes: literal.bytes })
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Literal {
    bits: u64,
    bytes: u8,
}

/// Only instructions of one dword have room for a literal of two.
pub(crate) fn takes_literal64(opcode: Opcode, info: &OperandInfo, target: Target) -> bool {
    target.has_feature(Feature::WideLiterals)
        && opcode.size(target) == 4
        && info.accepts_literal(target)
        && matches!(info.value_type, ValueType::I64 | ValueType::F64)
}

/// The operand of `v_fmaak_f64` and `v_fmamk_f64` that is always there.
pub(crate) fn is_always_literal64(info: &OperandInfo) -> bool {
    info.is_always_literal() && info.value_type == ValueType::F64
}

/// What the operands of one instruction share.
struct Operands {
    opcode: Opcode,
    target: Target,
    modifiers: Modifiers,
    /// The bits of the modifiers that have gone into operands' codes.
    spent: u64,
    literal: Option<Literal>,
    first_code: u16,
}

impl Operands {
    /// `room` holds the bits of the code that the layout carries.
    fn code(&mut self, index: usize, value: Value, info: &OperandInfo, room: u16) -> Result<u16, Problem> {
        let (target, illegal) = (self.target, Problem::Operand(index, value));
        let code = match value {
            _ if room == 0 && !info.is_always_literal() => 0,
            Value::Reg(reg) => {
                let mut code = register_code(reg, info, target).ok_or(illegal)?;
                if !is_aligned(reg, info.dwords(target), target)
                    && self.opcode.operation() != Operation::DS_READ_B96_TR_B6
                {
                    return Err(Problem::Misaligned(index));
                }
                if info.is_low128() && info.is_half() && reg.bank() == Bank::Vgpr {
                    code |= if self.modifiers.bit(Field::OpSel, info.half_bit()) { TOP_INDEX_BIT } else { 0 };
                    self.spent |= 1 << (Field::OpSel.place().0 as usize + info.half_bit());
                } else if info.role == Role::VdstY && room & 1 == 0 {
                    // Only the X half stores its lowest bit. This one is the opposite.
                    code = if (code ^ self.first_code) & 1 == 1 { code & !1 } else { return Err(illegal) };
                }
                code
            }
            Value::Constant(bits) if info.value_type == ValueType::Bits || !takes_constants(info) => {
                if info.accepts_register() || !fits(bits, 16) {
                    return Err(illegal);
                }
                bits as u16
            }
            _ => {
                let (code, literal) = match literal64_of(self.opcode, value, info, target) {
                    Some(bits) => (LITERAL64_CODE, Some(Literal { bits, bytes: 8 })),
                    None => {
                        let (code, dword) = constant_code(self.opcode, value, info, target).ok_or(illegal)?;
                        (code, dword.map(|dword| Literal { bits: dword.into(), bytes: 4 }))
                    }
                };
                if literal.is_some_and(|literal| *self.literal.get_or_insert(literal) != literal) {
                    return Err(Problem::TwoLiterals);
                }
                match info.default_bank() {
                    _ if info.is_always_literal() => 0,
                    Bank::Sgpr => u16::from(code),
                    _ => u16::from(code) | OTHER_IS_SCALAR,
                }
            }
        };
        if code & !room == 0 { Ok(code) } else { Err(illegal) }
    }

    /// The modifiers that are left for the layout's fields, once all are seen to have a place.
    #[inline]
    fn remaining_modifiers(&self, layout: &Layout) -> Result<u64, Problem> {
        let remaining = self.modifiers.0 & !self.spent;
        if remaining & !layout.modifier_bits != 0 || self.modifiers.offset() != 0 {
            check_modifiers(self.opcode, self.modifiers.offset(), remaining & !layout.modifier_bits, self.target)?;
        }
        Ok(remaining)
    }
}

#[inline]
pub(crate) fn takes_constants(info: &OperandInfo) -> bool {
    info.has(traits::INLINE | traits::LITERAL | traits::ALWAYS_LITERAL)
}

/// The value, if it goes in a literal of two dwords.
#[inline]
pub(crate) fn literal64_of(opcode: Opcode, value: Value, info: &OperandInfo, target: Target) -> Option<u64> {
    if !takes_literal64(opcode, info, target) {
        return None;
    }
    match value {
        Value::Literal64(bits) => Some(bits),
        Value::Literal(dword) if is_always_literal64(info) => Some(info.value_type.widen_literal(dword)),
        Value::Constant(bits) if is_always_literal64(info) || constant_code(opcode, value, info, target).is_none() => {
            Some(bits)
        }
        _ => None,
    }
}

/// The operand code of a constant, and the literal if it needs one.
#[inline]
pub(crate) fn constant_code(
    opcode: Opcode,
    value: Value,
    info: &OperandInfo,
    target: Target,
) -> Option<(u8, Option<u32>)> {
    let literal = match value {
        Value::Reg(_) | Value::Literal64(_) => return None,
        Value::Literal(literal) => literal,
        Value::Constant(bits) => match inline_code(bits, info.value_type) {
            Some(code) if info.accepts_inline_constant() => return Some((code, None)),
            _ if opcode.operation() == Operation::S_MOV_B64 => u32::try_from(bits).ok()?,
            _ => info.value_type.literal_for(bits)?,
        },
    };
    info.accepts_literal(target).then_some((LITERAL_CODE, Some(literal)))
}

/// gfx11 swapped the codes of `m0` and `null`.
#[inline]
pub(crate) fn swap_m0_and_null(code: u16, target: Target) -> u16 {
    code ^ u16::from(code & !1 == Reg::M0.0 && target.generation() >= Generation::Gfx11)
}

/// A short cut for what most operands are: a valid VGPR or numbered SGPR, in a field with no quirks.
///
/// Each list has an entry for SGPRs, and then one for VGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlainRegisters {
    /// A register's index must be below this.
    ends: [u16; 2],
    marks: [u16; 2],
    /// The bits of an index that must be clear, for each [`Self::column`].
    misalignments: [[u8; 2]; 4],
}

impl PlainRegisters {
    pub const NONE: PlainRegisters = PlainRegisters { ends: [0; 2], marks: [0; 2], misalignments: [[0; 2]; 4] };

    pub const fn of(info: &OperandInfo) -> PlainRegisters {
        let mut plain = PlainRegisters::NONE;
        let (mut column, mut widest) = (0, 1);
        while column < 4 {
            let (processor, wave_size) =
                [(Processor::Gfx1100, 32), (Processor::Gfx900, 64), (Processor::Gfx1250, 32), (Processor::Gfx942, 64)]
                    [column];
            let target = Target { processor, wave_size, xnack: Setting::Any, sramecc: Setting::Any, cu_mode: true };
            let dwords = info.dwords(target);
            plain.misalignments[column] =
                [target.alignment(Bank::Sgpr, dwords) - 1, target.alignment(Bank::Vgpr, dwords) - 1];
            (column, widest) = (column + 1, if dwords > widest { dwords } else { widest });
        }
        plain.ends[0] = if info.accepts(Bank::Sgpr) { Reg::M0.0 } else { 0 };
        plain.ends[1] = if info.accepts(Bank::Vgpr) { 257 - widest as u16 } else { 0 };
        plain.marks[0] = if info.has(traits::VGPR | traits::AGPR) { OTHER_IS_SCALAR } else { 0 };
        plain
    }

    /// Alignment depends on the size of a lane mask, and on whether VGPRs come in pairs.
    #[inline]
    fn column(target: Target) -> usize {
        usize::from(target.wave_size == 64) + 2 * usize::from(target.has_feature(Feature::AlignedVectorTuples))
    }

    #[inline(always)]
    fn code(&self, reg: Reg, column: usize) -> Option<u16> {
        // 0 for an SGPR, 1 for one of the first 256 VGPRs, and more for the rest.
        let (bank, index) = (usize::from((reg.0 >> 8).rotate_right(1)), reg.0 % Reg::PER_BANK);
        let fits = index < *self.ends.get(bank)? && index as u8 & self.misalignments[column][bank] == 0;
        fits.then(|| index | self.marks[bank])
    }
}

#[inline]
fn register_code(reg: Reg, info: &OperandInfo, target: Target) -> Option<u16> {
    let (bank, index) = (reg.bank(), reg.index());
    if bank != Bank::Sgpr {
        let (field, dwords) = (index % Reg::PER_BANK, u16::from(info.dwords(target)));
        let exists = index + dwords <= target.register_count(bank) && (field + dwords <= 128 || !info.is_low128());
        let other = if bank == info.default_bank() { 0 } else { OTHER_IS_AGPR };
        return (info.accepts(bank) && exists).then_some(field | other);
    }
    if !info.accepts(bank) || !has_scalar(reg, target) {
        return None;
    }
    let code = swap_m0_and_null(index, target);
    Some(match info.default_bank() {
        _ if info.has(traits::SDWA_COMPARE) && reg == Reg::VCC_LO => 0,
        _ if info.has(traits::SDWA_COMPARE) => code | TOP_INDEX_BIT,
        Bank::Sgpr => code,
        _ => code | OTHER_IS_SCALAR,
    })
}

/// Whether a scalar operand code means anything on the target.
#[inline]
pub(crate) fn has_scalar(reg: Reg, target: Target) -> bool {
    match reg {
        Reg::MODE | Reg::ASYNC_COUNT | Reg::TENSOR_COUNT => false,
        Reg::NULL => target.has_feature(Feature::NullRegister),
        Reg::SCRATCH_BASE_LO | Reg::SCRATCH_BASE_HI => target.has_feature(Feature::GlobalScratch),
        _ => true,
    }
}

#[inline]
fn is_aligned(reg: Reg, dwords: u8, target: Target) -> bool {
    let is_tuple = reg.bank() != Bank::Sgpr || reg.0 < Reg::M0.0;
    !is_tuple || reg.index() & (u16::from(target.alignment(reg.bank(), dwords)) - 1) == 0
}

/// `stray` holds the modifier bits that the layout does not carry.
fn check_modifiers(opcode: Opcode, offset: i32, mut stray: u64, target: Target) -> Result<(), Problem> {
    if opcode.is(OpFlags::MEMORY) {
        if offset != 0 && opcode.encodes(Field::Offset, target) != 0 {
            if !opcode.offset_range(target).contains(&offset) {
                return Err(Problem::Offset(offset));
            }
            stray &= !Field::Offset.mask();
        }
        // The descriptor holds the swizzle, and the opcode says whether an atomic returns.
        stray &= !Field::Swizzle.mask() & !u64::from(cache::GLC * u32::from(opcode.is(OpFlags::ATOMIC_RETURN)));
    } else if opcode.is(OpFlags::VOP3P) {
        // The base has the bits of missing sources.
        stray &= !Field::OpSelHi.mask();
    }
    if stray == 0 { Ok(()) } else { Err(Problem::Modifiers(stray)) }
}
