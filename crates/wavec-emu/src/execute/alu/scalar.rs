//! The scalar ALU.

use wavec_isa::Operation::{self, *};
use wavec_isa::{Feature, OpFlags, Role};

use super::Alu;
use super::compare::Predicate;
use super::kernel::Type;
use super::vector::{Part, Source};
use crate::state::operands::{Operands, Uniform};
use crate::state::registers::{
    DISCARD, EXEC, HIDDEN_CLUSTER, HIDDEN_EXCEPTIONS, HIDDEN_FLAT_SCRATCH, M0, Mode, Registers, SCC,
};
use crate::state::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::table::{DataType, grid, one_of};

pub fn prepare(operands: Operands, next: u64) -> Option<Alu> {
    state(operands, next)
        .or_else(|| with_exec(operands))
        .or_else(|| compare(operands))
        .or_else(|| integer(operands))
        .or_else(|| float(operands))
}

/// These run on the vector ALU, but read and write scalar registers.
pub fn is_transcendental(operation: Operation) -> bool {
    one_of! { operation;
        V_S_EXP_F16 | V_S_EXP_F32 | V_S_LOG_F16 | V_S_LOG_F32 | V_S_RCP_F16 | V_S_RCP_F32 | V_S_RSQ_F16 | V_S_RSQ_F32
        | V_S_SQRT_F16 | V_S_SQRT_F32
    }
}

fn write(registers: &mut Registers, index: usize, wide: bool, value: u64) {
    if wide { registers.set_pair(index, value) } else { registers.scalar[index] = value as u32 }
}

/// An operand, extended with zeros whatever kind it is.
fn source(operands: Operands, role: Role) -> Uniform {
    operands.uniform(role).unwrap_or(Uniform::Constant(0))
}

fn signed_immediate(operands: Operands) -> Option<Uniform> {
    Some(Uniform::Constant((operands.constant(Role::Simm16)? as i16 as u32).into()))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Logic {
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
    AndNotFirst,
    AndNotSecond,
    OrNotFirst,
    OrNotSecond,
}

/// What a bitwise operation does with exec.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exec {
    Untouched,
    /// It is the second source and takes the result, and its old value goes to the destination.
    Saved,
    /// It is the second source, and takes the result as the destination does.
    Written,
}

fn logic(operation: Operation) -> Option<(Logic, Exec)> {
    use {Exec::*, Logic::*};
    grid! { operation;
        And => { S_AND_B32 | S_AND_B64 => Untouched, S_AND_SAVEEXEC_B32 | S_AND_SAVEEXEC_B64 => Saved }
        Or => { S_OR_B32 | S_OR_B64 => Untouched, S_OR_SAVEEXEC_B32 | S_OR_SAVEEXEC_B64 => Saved }
        Xor => { S_XOR_B32 | S_XOR_B64 => Untouched, S_XOR_SAVEEXEC_B32 | S_XOR_SAVEEXEC_B64 => Saved }
        Nand => { S_NAND_B32 | S_NAND_B64 => Untouched, S_NAND_SAVEEXEC_B32 | S_NAND_SAVEEXEC_B64 => Saved }
        Nor => { S_NOR_B32 | S_NOR_B64 => Untouched, S_NOR_SAVEEXEC_B32 | S_NOR_SAVEEXEC_B64 => Saved }
        Xnor => { S_XNOR_B32 | S_XNOR_B64 => Untouched, S_XNOR_SAVEEXEC_B32 | S_XNOR_SAVEEXEC_B64 => Saved }
        AndNotFirst => {
            S_ANDN1_SAVEEXEC_B32 | S_ANDN1_SAVEEXEC_B64 => Saved, S_ANDN1_WREXEC_B32 | S_ANDN1_WREXEC_B64 => Written,
        }
        AndNotSecond => {
            S_ANDN2_B32 | S_ANDN2_B64 => Untouched, S_ANDN2_SAVEEXEC_B32 | S_ANDN2_SAVEEXEC_B64 => Saved,
            S_ANDN2_WREXEC_B32 | S_ANDN2_WREXEC_B64 => Written,
        }
        OrNotFirst => { S_ORN1_SAVEEXEC_B32 | S_ORN1_SAVEEXEC_B64 => Saved }
        OrNotSecond => { S_ORN2_B32 | S_ORN2_B64 => Untouched, S_ORN2_SAVEEXEC_B32 | S_ORN2_SAVEEXEC_B64 => Saved }
    }
}

fn bitwise(logic: Logic) -> fn(u64, u64) -> u64 {
    match logic {
        Logic::And => |a, b| a & b,
        Logic::Or => |a, b| a | b,
        Logic::Xor => |a, b| a ^ b,
        Logic::Nand => |a, b| !(a & b),
        Logic::Nor => |a, b| !(a | b),
        Logic::Xnor => |a, b| !(a ^ b),
        Logic::AndNotFirst => |a, b| !a & b,
        Logic::AndNotSecond => |a, b| a & !b,
        Logic::OrNotFirst => |a, b| !a | b,
        Logic::OrNotSecond => |a, b| a | !b,
    }
}

fn with_exec(operands: Operands) -> Option<Alu> {
    let (logic, exec) = logic(operands.operation()).filter(|&(_, exec)| exec != Exec::Untouched)?;
    let (function, saves, wide) = (bitwise(logic), exec == Exec::Saved, operands.dwords(Role::Sdst) == 2);
    let (result, mask) = (operands.scalar(Role::Sdst)?, operands.uniform(Role::Src0)?);
    Some(Alu::new(move |registers| {
        let old = registers.pair(EXEC);
        let new = function(mask.read(registers), old) & if wide { u64::MAX } else { u32::MAX.into() };
        write(registers, result, wide, if saves { old } else { new });
        write(registers, EXEC, wide, new);
        registers.scalar[SCC] = (new != 0).into();
    }))
}

fn compare(operands: Operands) -> Option<Alu> {
    let (predicate, data_type) = Predicate::of(operands.operation()).filter(|(_, it)| it.integer_bits().is_some())?;
    let signed = data_type == DataType::I32;
    let (a, b) = match operands.is(OpFlags::SOPK) {
        true if signed => (operands.uniform(Role::Sdst)?, signed_immediate(operands)?),
        true => (operands.uniform(Role::Sdst)?, operands.uniform(Role::Simm16)?),
        false => (operands.uniform(Role::Src0)?, operands.uniform(Role::Src1)?),
    };
    let bias = if signed { 1 << 31 } else { 0 };
    Some(Alu::new(move |registers| {
        registers.scalar[SCC] = predicate.holds(a.read(registers) ^ bias, b.read(registers) ^ bias).into();
    }))
}

/// What an integer operation sees.
#[derive(Clone, Copy)]
struct Inputs {
    a: u64,
    b: u64,
    scc: bool,
    /// The width of the first source, or of the result if that is wider.
    bits: u32,
}

impl Inputs {
    fn signed_a(self) -> i64 {
        (self.a << (64 - self.bits)) as i64 >> (64 - self.bits)
    }

    fn signed_b(self) -> i64 {
        (self.b as i32).into()
    }

    fn count(self) -> u32 {
        self.b as u32 % self.bits
    }

    fn field(self, signed: bool) -> u64 {
        let shifted = if signed { (self.signed_a() >> self.count()) as u64 } else { self.a >> self.count() };
        match 64 - (self.b as u32 >> 16 & 0x7f).min(64) {
            64 => 0,
            spare if signed => ((shifted << spare) as i64 >> spare) as u64,
            spare => shifted << spare >> spare,
        }
    }

    fn first_from_top(self, value: u64) -> u64 {
        if value == 0 { u64::MAX } else { (value.leading_zeros() - (64 - self.bits)).into() }
    }

    fn inverse(self) -> u64 {
        !self.a & u64::MAX >> (64 - self.bits)
    }
}

fn first_from_bottom(value: u64) -> u64 {
    if value == 0 { u64::MAX } else { value.trailing_zeros().into() }
}

/// Operations whose SCC, if they write it, says that the result is not zero.
fn plain(operation: Operation) -> Option<fn(Inputs) -> u64> {
    Some(match operation {
        S_MOV_B32 | S_MOV_B64 | S_MOVK_I32 => |x| x.a,
        S_CSELECT_B32 | S_CSELECT_B64 | S_CMOV_B32 | S_CMOV_B64 | S_CMOVK_I32 => |x| if x.scc { x.a } else { x.b },
        S_NOT_B32 | S_NOT_B64 => |x| !x.a,
        S_ADD_U64 => |x| x.a.wrapping_add(x.b),
        S_SUB_U64 => |x| x.a.wrapping_sub(x.b),
        S_MUL_I32 | S_MULK_I32 | S_MUL_U64 => |x| x.a.wrapping_mul(x.b),
        S_MUL_HI_U32 => |x| (x.a * x.b) >> 32,
        S_MUL_HI_I32 => |x| ((x.signed_a() * x.signed_b()) >> 32) as u64,
        S_ABS_I32 => |x| x.signed_a().unsigned_abs(),
        S_ABSDIFF_I32 => |x| (x.a.wrapping_sub(x.b) as i32).unsigned_abs().into(),
        S_LSHL_B32 | S_LSHL_B64 => |x| x.a << x.count(),
        S_LSHR_B32 | S_LSHR_B64 => |x| x.a >> x.count(),
        S_ASHR_I32 | S_ASHR_I64 => |x| (x.signed_a() >> x.count()) as u64,
        S_BFE_U32 | S_BFE_U64 => |x| x.field(false),
        S_BFE_I32 | S_BFE_I64 => |x| x.field(true),
        S_BFM_B32 | S_BFM_B64 => |x| ((1 << (x.a as u32 % x.bits)) - 1) << x.count(),
        S_BREV_B32 | S_BREV_B64 => |x| x.a.reverse_bits() >> (64 - x.bits),
        S_BCNT0_I32_B32 | S_BCNT0_I32_B64 => |x| x.inverse().count_ones().into(),
        S_BCNT1_I32_B32 | S_BCNT1_I32_B64 => |x| x.a.count_ones().into(),
        S_FF0_I32_B32 | S_FF0_I32_B64 => |x| first_from_bottom(x.inverse()),
        S_FF1_I32_B32 | S_FF1_I32_B64 => |x| first_from_bottom(x.a),
        S_FLBIT_I32_B32 | S_FLBIT_I32_B64 => |x| x.first_from_top(x.a),
        S_FLBIT_I32 | S_FLBIT_I32_I64 => |x| x.first_from_top(if x.signed_a() < 0 { x.inverse() } else { x.a }),
        S_SEXT_I32_I8 => |x| x.a as i8 as u64,
        S_SEXT_I32_I16 => |x| x.a as i16 as u64,
        S_BITSET0_B32 | S_BITSET0_B64 => |x| x.b & !(1 << (x.a as u32 % x.bits)),
        S_BITSET1_B32 | S_BITSET1_B64 => |x| x.b | 1 << (x.a as u32 % x.bits),
        S_BITCMP0_B32 | S_BITCMP0_B64 => |x| !x.a >> x.count() & 1,
        S_BITCMP1_B32 | S_BITCMP1_B64 => |x| x.a >> x.count() & 1,
        S_BITREPLICATE_B64_B32 => |x| (0..32).map(|bit| ((x.a >> bit & 1) * 3) << (2 * bit)).sum(),
        S_WQM_B32 | S_WQM_B64 => |x| (0..16).map(|quad| 15 << (4 * quad)).filter(|quad| x.a & quad != 0).sum(),
        S_QUADMASK_B32 | S_QUADMASK_B64 => |x| (0..16).map(|quad| u64::from(x.a >> (4 * quad) & 15 != 0) << quad).sum(),
        S_PACK_LL_B32_B16 => |x| x.a & 0xffff | x.b << 16,
        S_PACK_LH_B32_B16 => |x| x.a & 0xffff | x.b & 0xffff_0000,
        S_PACK_HL_B32_B16 => |x| x.a >> 16 | x.b << 16,
        S_PACK_HH_B32_B16 => |x| x.a >> 16 | x.b & 0xffff_0000,
        _ => return None,
    })
}

/// Operations on dwords that give SCC a meaning of their own.
fn flagged(operation: Operation) -> Option<fn(Inputs) -> (u64, bool)> {
    fn carry(value: u64) -> (u64, bool) {
        (value, value >> 32 != 0)
    }
    fn overflow(value: i64) -> (u64, bool) {
        (value as u64, i32::try_from(value).is_err())
    }
    fn choose(x: Inputs, first: bool) -> (u64, bool) {
        (if first { x.a } else { x.b }, first)
    }
    Some(match operation {
        S_ADD_U32 => |x| carry(x.a + x.b),
        S_ADDC_U32 => |x| carry(x.a + x.b + u64::from(x.scc)),
        S_SUB_U32 => |x| carry(x.a.wrapping_sub(x.b)),
        S_SUBB_U32 => |x| carry(x.a.wrapping_sub(x.b + u64::from(x.scc))),
        S_ADD_I32 | S_ADDK_I32 => |x| overflow(x.signed_a() + x.signed_b()),
        S_SUB_I32 => |x| overflow(x.signed_a() - x.signed_b()),
        S_LSHL1_ADD_U32 => |x| carry((x.a << 1) + x.b),
        S_LSHL2_ADD_U32 => |x| carry((x.a << 2) + x.b),
        S_LSHL3_ADD_U32 => |x| carry((x.a << 3) + x.b),
        S_LSHL4_ADD_U32 => |x| carry((x.a << 4) + x.b),
        S_MIN_U32 => |x| choose(x, x.a < x.b),
        S_MAX_U32 => |x| choose(x, x.a >= x.b),
        S_MIN_I32 => |x| choose(x, x.signed_a() < x.signed_b()),
        S_MAX_I32 => |x| choose(x, x.signed_a() >= x.signed_b()),
        _ => return None,
    })
}

fn integer(operands: Operands) -> Option<Alu> {
    let operation = operands.operation();
    let merges = matches!(operation, S_CMOVK_I32 | S_CMOV_B32 | S_CMOV_B64);
    let sets_bit = matches!(operation, S_BITSET0_B32 | S_BITSET0_B64 | S_BITSET1_B32 | S_BITSET1_B64);
    let (a, b) = match operands.is(OpFlags::SOPK) {
        true => (signed_immediate(operands)?, source(operands, Role::Sdst)),
        false if merges || sets_bit => (source(operands, Role::Src0), source(operands, Role::Sdst)),
        false => (source(operands, Role::Src0), source(operands, Role::Src1)),
    };
    let (result, wide) = (operands.scalar(Role::Sdst).unwrap_or(DISCARD), operands.dwords(Role::Sdst) == 2);
    let bits = if wide || operands.dwords(Role::Src0) == 2 { 64 } else { 32 };
    let inputs =
        move |registers: &Registers| Inputs { a: a.read(registers), b: b.read(registers), scc: registers.scc(), bits };
    let sets_scc = operands.is(OpFlags::WRITES_SCC) && operation != S_MULK_I32;
    let finish = move |registers: &mut Registers, value: u64| {
        write(registers, result, wide, value);
        if sets_scc {
            registers.scalar[SCC] = (if wide { value != 0 } else { value as u32 != 0 }).into();
        }
    };
    let alu = if let Some(function) = flagged(operation) {
        Alu::new(move |registers| {
            let (value, scc) = function(inputs(registers));
            (registers.scalar[result], registers.scalar[SCC]) = (value as u32, scc.into());
        })
    } else if let Some(function) = plain(operation) {
        Alu::new(move |registers| finish(registers, function(inputs(registers))))
    } else {
        let function = bitwise(logic(operation).filter(|&(_, exec)| exec == Exec::Untouched)?.0);
        Alu::new(move |registers| finish(registers, function(a.read(registers), b.read(registers))))
    };
    Some(Alu { merges, ..alu })
}

/// gfx12's scalar floats share the kernels of the vector operations.
fn float(operands: Operands) -> Option<Alu> {
    let kernel = super::kernel(operands.operation(), operands)?;
    let sources = operands.sources().enumerate().map(|(position, index)| Source {
        abs: operands.bit(wavec_isa::Field::Abs, position),
        neg: operands.bit(wavec_isa::Field::Neg, position),
        ..Source::plain(operands.location_at(index))
    });
    let result_type = kernel.result;
    let mut part = Part::new(kernel, sources, 0);
    (part.clamp, part.omod) = (operands.field(wavec_isa::Field::Clamp) != 0, operands.field(wavec_isa::Field::Omod));
    let result = operands.scalar(Role::Sdst).or(operands.scalar(Role::Vdst)).unwrap_or(SCC);
    let unsupported_modes = part.unsupported_modes();
    let alu = Alu::new(move |registers| {
        part.compute(registers, 0, 1);
        let outputs = &registers.results[0];
        registers.scalar[result] = match result_type {
            Type::Absent => outputs.flags[0],
            _ => outputs.low[0] & u32::MAX >> (32 - result_type.bits()),
        };
    });
    Some(Alu { unsupported_modes, ..alu })
}

/// The program counter, and the hardware registers.
fn state(operands: Operands, next: u64) -> Option<Alu> {
    const MODE: u32 = 1;
    let immediate = operands.constant(Role::Simm16).unwrap_or(0) as u32;
    let (register, shift) = (immediate & 63, immediate >> 6 & 31);
    let field = (u32::MAX >> (31 - (immediate >> 11))) << shift;
    let has = |feature| operands.target().has_feature(feature);
    // A processor with no switches for these behaves as if they were set so.
    let (fixed, fixed_value) =
        if !has(Feature::IeeeModeBits) { (Mode::DX10_CLAMP | Mode::IEEE, Mode::DX10_CLAMP) } else { (0, 0) };
    let exceptions = if has(Feature::ExceptionRegister) { 18 } else { 3 };
    let set_mode = move |mask: u32, shift: u32, value: Uniform| {
        let alu = Alu::new(move |registers| {
            let mode = registers.mode.0 & !mask | (value.read(registers) as u32) << shift & mask;
            registers.mode.0 = mode & !fixed | fixed_value;
        });
        Alu { sets_mode: true, ..alu }
    };
    let set_m0 = |mask: u32, constant: u32, value: Uniform, mode: u32| {
        let alu = Alu::new(move |registers| {
            registers.scalar[M0] =
                registers.scalar[M0] & !mask | (constant | value.read(registers) as u32 & 0xff) & mask;
            registers.mode.0 |= mode;
        });
        Alu { merges: true, sets_mode: true, ..alu }
    };
    Some(match operands.operation() {
        S_GETPC_B64 => {
            let result = operands.scalar(Role::Sdst)?;
            Alu::new(move |registers| registers.set_pair(result, next))
        }
        S_ROUND_MODE => set_mode(0xf, 0, operands.uniform(Role::Simm16)?),
        S_DENORM_MODE => set_mode(0xf0, 4, operands.uniform(Role::Simm16)?),
        // The operand has the result's bank last, and the mode has it first.
        S_SET_VGPR_MSB => {
            let banks = Uniform::Constant((immediate as u8).rotate_left(2).into());
            set_mode(0xff << Mode::FIRST_BANK_BIT, Mode::FIRST_BANK_BIT, banks)
        }
        S_SET_GPR_IDX_OFF => set_mode(Mode::INDEXING, 0, Uniform::Constant(0)),
        S_SET_GPR_IDX_ON => {
            set_m0(0xf0ff, (operands.constant(Role::Src1)? as u32) << 12, operands.uniform(Role::Src0)?, Mode::INDEXING)
        }
        S_SET_GPR_IDX_IDX => set_m0(0xff, 0, operands.uniform(Role::Src0)?, 0),
        S_SET_GPR_IDX_MODE => set_m0(0xf000, immediate << 12, Uniform::Constant(0), 0),
        S_SETREG_B32 | S_SETREG_IMM32_B32 => {
            let value = operands.uniform(Role::Sdst).or(operands.uniform(Role::Imm))?;
            match register {
                MODE => set_mode(field, shift, value),
                // The expert mode of scheduling drops interlocks that nothing here models.
                26 if has(Feature::SplitCounters) => Alu::new(|_| {}),
                _ if register == exceptions => Alu::new(move |registers| {
                    let flags = (value.read(registers) as u32) << shift & field;
                    registers.scalar[HIDDEN_EXCEPTIONS] = registers.scalar[HIDDEN_EXCEPTIONS] & !field | flags;
                }),
                20 | 21 if !has(Feature::PooledSgprs) && !has(Feature::ArchitectedScratch) => {
                    Alu::new(move |registers| {
                        registers.scalar[HIDDEN_FLAT_SCRATCH + register as usize - 20] = value.read(registers) as u32;
                    })
                }
                _ => return None,
            }
        }
        S_GETREG_B32 if register == exceptions || register == 28 && has(Feature::Clusters) => {
            let hidden = if register == exceptions { HIDDEN_EXCEPTIONS } else { HIDDEN_CLUSTER };
            let result = operands.scalar(Role::Sdst)?;
            Alu::new(move |registers| registers.scalar[result] = (registers.scalar[hidden] & field) >> shift)
        }
        S_GETREG_B32 => {
            let result = operands.scalar(Role::Sdst)?;
            let constant = match register {
                MODE => None,
                15 if has(Feature::ApertureRegister) => Some((SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48) as u32),
                // Where the wave runs. Every one is told of the first place.
                4 | 20 if has(Feature::PooledSgprs) => Some(0),
                23 | 24 if !has(Feature::PooledSgprs) => Some(0),
                _ => return None,
            };
            Alu::new(move |registers| {
                registers.scalar[result] = (constant.unwrap_or(registers.mode.0 & !fixed) & field) >> shift
            })
        }
        _ => return None,
    })
}
