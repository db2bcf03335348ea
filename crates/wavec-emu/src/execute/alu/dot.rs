//! Operations that reduce the elements packed in a dword: dot products and sums of differences.

use wavec_isa::Operation::{self, *};
use wavec_isa::{Field, OpFlags, Role};

use super::Alu;
use super::kernel::{Kernel, Type, each};
use super::modifiers::are_clear;
use crate::float::Format;
use crate::state::operands::{OperandLocation, Operands};
use crate::state::registers::lanes_in;
use crate::table::DataType::{self, *};
use crate::table::rows;

/// The types of the result, and of the elements of the two factors.
fn types(operation: Operation) -> Option<(DataType, [DataType; 2])> {
    rows! { operation;
        V_DOT2C_F32_BF16 | V_DOT2_F32_BF16 => (F32, [BF16, BF16]),
        V_DOT2C_F32_F16 | V_DOT2_F32_F16 => (F32, [F16, F16]),
        V_DOT2C_I32_I16 | V_DOT2_I32_I16 => (I32, [I16, I16]),
        V_DOT2_BF16_BF16 => (BF16, [BF16, BF16]),
        V_DOT2_F16_F16 => (F16, [F16, F16]),
        V_DOT2_U32_U16 => (U32, [U16, U16]),
        V_DOT4C_I32_I8 | V_DOT4_I32_I8 => (I32, [I8, I8]),
        V_DOT4_F32_BF8_BF8 => (F32, [BF8, BF8]),
        V_DOT4_F32_BF8_FP8 => (F32, [BF8, FP8]),
        V_DOT4_F32_FP8_BF8 => (F32, [FP8, BF8]),
        V_DOT4_F32_FP8_FP8 => (F32, [FP8, FP8]),
        V_DOT4_I32_IU8 => (I32, [IU8, IU8]),
        V_DOT4_U32_U8 => (U32, [U8, U8]),
        V_DOT8C_I32_I4 | V_DOT8_I32_I4 => (I32, [I4, I4]),
        V_DOT8_I32_IU4 => (I32, [IU4, IU4]),
        V_DOT8_U32_U4 => (U32, [U4, U4]),
    }
}

pub fn kernel(operation: Operation, operands: Operands) -> Option<Kernel> {
    let clamp = operands.field(Field::Clamp) != 0;
    let Some((result, [first, second])) = types(operation) else {
        return differences(operation, clamp).map(Kernel::saturating);
    };
    let float = |data_type: DataType| data_type.format(operands.target());
    if let Some(result) = float(result) {
        return Some(float_dot(operands, [float(first)?, float(second)?], result));
    }
    let bits = first.integer_bits()?;
    let count = 32 / bits;
    // `neg` tells which of the first two sources are signed, where the type leaves that open.
    let signs = if first.takes_sign_from_neg() { 3 } else { 0 };
    if operands.field(Field::Neg) & !signs != 0 || !are_clear(operands, &[Field::Abs, Field::NegHi]) {
        return None;
    }
    let halves = Halves::of(operands, bits);
    let signed = [0, 1].map(|index| {
        if first.takes_sign_from_neg() { operands.bit(Field::Neg, index) } else { first.is_signed_integer() }
    });
    let least = if result == I32 { i64::from(i32::MIN) } else { 0 };
    let kernel = each(move |a: u32, b: u32, c: u32| {
        let (a, b) = (halves.chosen(a, 0), halves.chosen(b, 1));
        let products = (0..count).map(|index| element(a, index, bits, signed[0]) * element(b, index, bits, signed[1]));
        let sum = products.sum::<i64>() + element(c, 0, 32, least < 0);
        (if clamp { sum.clamp(least, least + i64::from(u32::MAX)) } else { sum }) as u32
    });
    Some(kernel.reading_modifiers().saturating())
}

/// For each of the first two sources, the shifts of the halves that feed the first and the second product.
#[derive(Clone, Copy)]
struct Halves([[u32; 2]; 2]);

impl Halves {
    fn of(operands: Operands, element_bits: u32) -> Halves {
        Halves([0, 1].map(|index| match operands.is(OpFlags::VOP3P) && element_bits == 16 {
            true => [Field::OpSel, Field::OpSelHi].map(|field| 16 * u32::from(operands.bit(field, index))),
            false => [0, 16],
        }))
    }

    fn chosen(self, value: u32, source: usize) -> u32 {
        value >> self.0[source][0] & 0xffff | value >> self.0[source][1] << 16
    }
}

pub fn element(dword: u32, index: u32, bits: u32, signed: bool) -> i64 {
    let top = dword << (32 - bits * (index + 1));
    if signed { (top as i32 >> (32 - bits)).into() } else { (top >> (32 - bits)).into() }
}

fn float_dot(operands: Operands, formats: [Format; 2], result: Format) -> Kernel {
    let is_packed = operands.is(OpFlags::VOP3P);
    let bits = formats[0].bits();
    // Outside VOP3P, a source's `neg` and `abs` act on both of its halves.
    let high_negation = if is_packed { Field::NegHi } else { Field::Neg };
    let signs = |low: Field, high: Field, index: usize| {
        u32::from(operands.bit(low, index)) << 15 | u32::from(operands.bit(high, index)) << 31
    };
    let flipped = [0, 1].map(|index| signs(Field::Neg, high_negation, index));
    let cleared = [0, 1].map(|index| signs(Field::Abs, Field::Abs, index));
    let halves = Halves::of(operands, bits);
    let addend_shift = if result.bits() == 16 && operands.bit(Field::OpSel, 2) { 16 } else { 0 };
    // Beside 8-bit floats, the addend's `neg_hi` stands for `abs`.
    let addend_abs = operands.bit(if bits == 8 { Field::NegHi } else { Field::Abs }, 2);
    let addend_neg = operands.bit(Field::Neg, 2);
    let kernel = each(move |a: u32, b: u32, c: u32| {
        let [a, b] = [(a, 0), (b, 1)].map(|(value, index): (u32, usize)| {
            u64::from(halves.chosen(value, index) & !cleared[index] ^ flipped[index])
        });
        let addend = result.decode((c >> addend_shift).into());
        let addend = if addend_abs { addend.abs() } else { addend };
        let products =
            (0..32).step_by(bits as usize).map(|shift| formats[0].decode(a >> shift) * formats[1].decode(b >> shift));
        result.nearest(products.sum::<f64>() + if addend_neg { -addend } else { addend }) as u32
    });
    kernel.with_result(Type::Float(result)).reading_modifiers()
}

fn differences(operation: Operation, clamp: bool) -> Option<Kernel> {
    let (bits, shift, masked) = match operation {
        V_SAD_U8 => (8, 0, false),
        V_SAD_HI_U8 => (8, 16, false),
        V_MSAD_U8 => (8, 0, true),
        V_SAD_U16 => (16, 0, false),
        V_SAD_U32 => (32, 0, false),
        V_LERP_U8 => {
            return Some(each(|a: u32, b: u32, c: u32| {
                let sum = |index: u32| {
                    element(a, index, 8, false) + element(b, index, 8, false) + (element(c, index, 8, false) & 1)
                };
                u32::from_le_bytes([0, 1, 2, 3].map(|index| (sum(index) >> 1) as u8))
            }));
        }
        _ => return None,
    };
    Some(each(move |a: u32, b: u32, c: u32| {
        let total = (sum_of_differences(a, b, bits, masked) << shift) + i64::from(c);
        total.min(if clamp { u32::MAX.into() } else { i64::MAX }) as u32
    }))
}

/// A `masked` sum leaves out the elements whose reference is zero.
fn sum_of_differences(a: u32, reference: u32, bits: u32, masked: bool) -> i64 {
    let pairs = (0..32 / bits).map(|index| (element(a, index, bits, false), element(reference, index, bits, false)));
    pairs.filter(|&(_, reference)| !masked || reference != 0).map(|(a, b)| (a - b).abs()).sum()
}

/// Four sums of differences, over a window that slides a byte at a time. Their operands are wider than a kernel's can be.
pub fn prepare(operands: Operands) -> Option<Alu> {
    let (bits, masked) = match operands.operation() {
        V_QSAD_PK_U16_U8 => (16, false),
        V_MQSAD_PK_U16_U8 => (16, true),
        V_MQSAD_U32_U8 => (32, true),
        _ => return None,
    };
    let (result, most) = (operands.row(Role::Vdst)?, (1 << bits) - 1);
    let clamp = operands.field(Field::Clamp) != 0;
    let sources = [operands.location(Role::Src0)?, operands.location(Role::Src1)?, operands.location(Role::Src2)?];
    Some(Alu::new(move |registers| {
        for lane in lanes_in(registers.exec()) {
            let read = |source: usize, dwords: usize| match sources[source] {
                OperandLocation::Row(row) => {
                    (0..dwords).map(|at| u128::from(registers.vector[row + at][lane]) << (32 * at)).sum()
                }
                OperandLocation::Uniform(uniform) => u128::from(uniform.read(registers)),
            };
            let (window, reference, addends) = (read(0, 2), read(1, 1) as u32, read(2, bits / 8));
            let sum = |at: usize| {
                let own = sum_of_differences((window >> (8 * at)) as u32, reference, 8, masked) as u128;
                let total = own + (addends >> (bits * at) & most);
                (if clamp { total.min(most) } else { total & most }) << (bits * at)
            };
            let sums: u128 = (0..4).map(sum).sum();
            (0..bits / 8).for_each(|at| registers.vector[result + at][lane] = (sums >> (32 * at)) as u32);
        }
    }))
}
