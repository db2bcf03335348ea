//! The scalar ALU.

use wavec_isa::{Generation, OpFlags, Operation, Role};

use super::Alu;
use super::compare::Predicate;
use super::kernel::Type;
use super::vector::{Part, Source};
use crate::memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::operands::{Operands, Uniform};
use crate::registers::{DISCARD, EXEC, HIDDEN_EXCEPTIONS, HIDDEN_FLAT_SCRATCH, M0, Mode, Registers, SCC};

pub fn prepare(operands: Operands, next: u64) -> Option<Alu> {
    let name = operands.name().trim_start_matches("V_").strip_prefix("S_")?;
    if name.contains("F32") || name.contains("F16") {
        return float(operands, name);
    }
    state(operands, next)
        .or_else(|| with_exec(operands, name))
        .or_else(|| compare(operands, name))
        .or_else(|| integer(operands, name))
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

fn logic(stem: &str) -> Option<fn(u64, u64) -> u64> {
    Some(match stem {
        "AND" => |a, b| a & b,
        "OR" => |a, b| a | b,
        "XOR" => |a, b| a ^ b,
        "NAND" => |a, b| !(a & b),
        "NOR" => |a, b| !(a | b),
        "XNOR" => |a, b| !(a ^ b),
        "ANDN1" => |a, b| !a & b,
        "ANDN2" => |a, b| a & !b,
        "ORN1" => |a, b| !a | b,
        "ORN2" => |a, b| a | !b,
        _ => return None,
    })
}

fn with_exec(operands: Operands, name: &str) -> Option<Alu> {
    let (stem, rest) = name.split_once('_').filter(|(_, rest)| rest.contains("EXEC"))?;
    let (function, saves, wide) = (logic(stem)?, rest.starts_with("SAVE"), rest.ends_with("64"));
    let (result, mask) = (operands.scalar(Role::Sdst)?, operands.uniform(Role::Src0)?);
    Some(Alu::new(move |registers| {
        let old = registers.pair(EXEC);
        let new = function(mask.read(registers), old) & if wide { u64::MAX } else { u32::MAX.into() };
        write(registers, result, wide, if saves { old } else { new });
        write(registers, EXEC, wide, new);
        registers.scalar[SCC] = (new != 0).into();
    }))
}

fn compare(operands: Operands, name: &str) -> Option<Alu> {
    let (test, suffix) = name.strip_prefix("CMP_").or(name.strip_prefix("CMPK_"))?.split_once('_')?;
    let (predicate, signed) = (Predicate::named(test)?, suffix == "I32");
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
fn plain(name: &str) -> Option<fn(Inputs) -> u64> {
    let stem = name.trim_end_matches("_B32").trim_end_matches("_B64");
    Some(match stem {
        "MOV" | "MOVK_I32" => |x| x.a,
        "CSELECT" | "CMOV" | "CMOVK_I32" => |x| if x.scc { x.a } else { x.b },
        "NOT" => |x| !x.a,
        "ADD_U64" => |x| x.a.wrapping_add(x.b),
        "SUB_U64" => |x| x.a.wrapping_sub(x.b),
        "MUL_I32" | "MULK_I32" | "MUL_U64" => |x| x.a.wrapping_mul(x.b),
        "MUL_HI_U32" => |x| (x.a * x.b) >> 32,
        "MUL_HI_I32" => |x| ((x.signed_a() * x.signed_b()) >> 32) as u64,
        "ABS_I32" => |x| x.signed_a().unsigned_abs(),
        "ABSDIFF_I32" => |x| (x.a.wrapping_sub(x.b) as i32).unsigned_abs().into(),
        "LSHL" => |x| x.a << x.count(),
        "LSHR" => |x| x.a >> x.count(),
        "ASHR_I32" | "ASHR_I64" => |x| (x.signed_a() >> x.count()) as u64,
        "BFE_U32" | "BFE_U64" => |x| x.field(false),
        "BFE_I32" | "BFE_I64" => |x| x.field(true),
        "BFM" => |x| ((1 << (x.a as u32 % x.bits)) - 1) << x.count(),
        "BREV" => |x| x.a.reverse_bits() >> (64 - x.bits),
        "BCNT0_I32" => |x| x.inverse().count_ones().into(),
        "BCNT1_I32" => |x| x.a.count_ones().into(),
        "FF0_I32" => |x| first_from_bottom(x.inverse()),
        "FF1_I32" => |x| first_from_bottom(x.a),
        "FLBIT_I32" if stem != name => |x| x.first_from_top(x.a),
        "FLBIT_I32" | "FLBIT_I32_I64" => |x| x.first_from_top(if x.signed_a() < 0 { x.inverse() } else { x.a }),
        "SEXT_I32_I8" => |x| x.a as i8 as u64,
        "SEXT_I32_I16" => |x| x.a as i16 as u64,
        "BITSET0" => |x| x.b & !(1 << (x.a as u32 % x.bits)),
        "BITSET1" => |x| x.b | 1 << (x.a as u32 % x.bits),
        "BITCMP0" => |x| !x.a >> x.count() & 1,
        "BITCMP1" => |x| x.a >> x.count() & 1,
        "BITREPLICATE" | "BITREPLICATE_B64" => |x| (0..32).map(|bit| ((x.a >> bit & 1) * 3) << (2 * bit)).sum(),
        "WQM" => |x| (0..16).map(|quad| 15 << (4 * quad)).filter(|quad| x.a & quad != 0).sum(),
        "QUADMASK" => |x| (0..16).map(|quad| u64::from(x.a >> (4 * quad) & 15 != 0) << quad).sum(),
        "PACK_LL_B32_B16" => |x| x.a & 0xffff | x.b << 16,
        "PACK_LH_B32_B16" => |x| x.a & 0xffff | x.b & 0xffff_0000,
        "PACK_HL_B32_B16" => |x| x.a >> 16 | x.b << 16,
        "PACK_HH_B32_B16" => |x| x.a >> 16 | x.b & 0xffff_0000,
        _ => return None,
    })
}

/// Operations on dwords that give SCC a meaning of their own.
fn flagged(name: &str) -> Option<fn(Inputs) -> (u64, bool)> {
    fn carry(value: u64) -> (u64, bool) {
        (value, value >> 32 != 0)
    }
    fn overflow(value: i64) -> (u64, bool) {
        (value as u64, i32::try_from(value).is_err())
    }
    fn choose(x: Inputs, first: bool) -> (u64, bool) {
        (if first { x.a } else { x.b }, first)
    }
    Some(match name {
        "ADD_U32" => |x| carry(x.a + x.b),
        "ADDC_U32" => |x| carry(x.a + x.b + u64::from(x.scc)),
        "SUB_U32" => |x| carry(x.a.wrapping_sub(x.b)),
        "SUBB_U32" => |x| carry(x.a.wrapping_sub(x.b + u64::from(x.scc))),
        "ADD_I32" | "ADDK_I32" => |x| overflow(x.signed_a() + x.signed_b()),
        "SUB_I32" => |x| overflow(x.signed_a() - x.signed_b()),
        "LSHL1_ADD_U32" => |x| carry((x.a << 1) + x.b),
        "LSHL2_ADD_U32" => |x| carry((x.a << 2) + x.b),
        "LSHL3_ADD_U32" => |x| carry((x.a << 3) + x.b),
        "LSHL4_ADD_U32" => |x| carry((x.a << 4) + x.b),
        "MIN_U32" => |x| choose(x, x.a < x.b),
        "MAX_U32" => |x| choose(x, x.a >= x.b),
        "MIN_I32" => |x| choose(x, x.signed_a() < x.signed_b()),
        "MAX_I32" => |x| choose(x, x.signed_a() >= x.signed_b()),
        _ => return None,
    })
}

fn integer(operands: Operands, name: &str) -> Option<Alu> {
    let merges = name.starts_with("CMOV");
    let (a, b) = match operands.is(OpFlags::SOPK) {
        true => (signed_immediate(operands)?, source(operands, Role::Sdst)),
        false if merges || name.starts_with("BITSET") => (source(operands, Role::Src0), source(operands, Role::Sdst)),
        false => (source(operands, Role::Src0), source(operands, Role::Src1)),
    };
    let (result, wide) = (operands.scalar(Role::Sdst).unwrap_or(DISCARD), operands.dwords(Role::Sdst) == 2);
    let bits = if wide || operands.dwords(Role::Src0) == 2 { 64 } else { 32 };
    let inputs =
        move |registers: &Registers| Inputs { a: a.read(registers), b: b.read(registers), scc: registers.scc(), bits };
    let sets_scc = operands.is(OpFlags::WRITES_SCC) && name != "MULK_I32";
    let finish = move |registers: &mut Registers, value: u64| {
        write(registers, result, wide, value);
        if sets_scc {
            registers.scalar[SCC] = (if wide { value != 0 } else { value as u32 != 0 }).into();
        }
    };
    let alu = if let Some(function) = flagged(name) {
        Alu::new(move |registers| {
            let (value, scc) = function(inputs(registers));
            (registers.scalar[result], registers.scalar[SCC]) = (value as u32, scc.into());
        })
    } else if let Some(function) = plain(name) {
        Alu::new(move |registers| finish(registers, function(inputs(registers))))
    } else {
        let function = logic(name.rsplit_once('_')?.0)?;
        Alu::new(move |registers| finish(registers, function(a.read(registers), b.read(registers))))
    };
    Some(Alu { merges, ..alu })
}

/// gfx12's scalar floats compute what the vector operation of the same name does.
fn float(operands: Operands, name: &str) -> Option<Alu> {
    let kernel = super::kernel(&format!("V_{name}"), operands)?;
    let sources = operands.sources().enumerate().map(|(position, index)| Source {
        abs: operands.bit(wavec_isa::Field::Abs, position),
        neg: operands.bit(wavec_isa::Field::Neg, position),
        ..Source::plain(operands.place_at(index))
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
    use Operation::*;
    const MODE: u32 = 1;
    let immediate = operands.constant(Role::Simm16).unwrap_or(0) as u32;
    let (register, shift) = (immediate & 63, immediate >> 6 & 31);
    let field = (u32::MAX >> (31 - (immediate >> 11))) << shift;
    let generation = operands.target().generation();
    // gfx12 has no switches for these, and behaves as if they were set so.
    let (fixed, fixed_value) =
        if generation == Generation::Gfx12 { (Mode::DX10_CLAMP | Mode::IEEE, Mode::DX10_CLAMP) } else { (0, 0) };
    let exceptions = if generation == Generation::Gfx12 { 18 } else { 3 };
    let set_mode = move |mask: u32, shift: u32, value: Uniform| {
        Alu::new(move |registers| {
            let mode = registers.mode.0 & !mask | (value.read(registers) as u32) << shift & mask;
            registers.mode.0 = mode & !fixed | fixed_value;
        })
    };
    let set_m0 = |mask: u32, constant: u32, value: Uniform, mode: u32| {
        let alu = Alu::new(move |registers| {
            registers.scalar[M0] =
                registers.scalar[M0] & !mask | (constant | value.read(registers) as u32 & 0xff) & mask;
            registers.mode.0 |= mode;
        });
        Alu { merges: true, ..alu }
    };
    Some(match operands.operation() {
        S_GETPC_B64 => {
            let result = operands.scalar(Role::Sdst)?;
            Alu::new(move |registers| registers.set_pair(result, next))
        }
        S_ROUND_MODE => set_mode(0xf, 0, operands.uniform(Role::Simm16)?),
        S_DENORM_MODE => set_mode(0xf0, 4, operands.uniform(Role::Simm16)?),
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
                _ if register == exceptions => Alu::new(move |registers| {
                    let flags = (value.read(registers) as u32) << shift & field;
                    registers.scalar[HIDDEN_EXCEPTIONS] = registers.scalar[HIDDEN_EXCEPTIONS] & !field | flags;
                }),
                20 | 21 if generation == Generation::Gfx10 => Alu::new(move |registers| {
                    registers.scalar[HIDDEN_FLAT_SCRATCH + register as usize - 20] = value.read(registers) as u32;
                }),
                _ => return None,
            }
        }
        S_GETREG_B32 if register == exceptions => {
            let result = operands.scalar(Role::Sdst)?;
            Alu::new(move |registers| registers.scalar[result] = (registers.scalar[HIDDEN_EXCEPTIONS] & field) >> shift)
        }
        S_GETREG_B32 => {
            let result = operands.scalar(Role::Sdst)?;
            let constant = match register {
                MODE => None,
                15 if generation < Generation::Gfx12 => Some((SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48) as u32),
                _ => return None,
            };
            Alu::new(move |registers| {
                registers.scalar[result] = (constant.unwrap_or(registers.mode.0 & !fixed) & field) >> shift
            })
        }
        _ => return None,
    })
}
