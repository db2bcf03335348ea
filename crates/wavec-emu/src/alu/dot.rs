//! Operations that reduce the elements packed in a dword: dot products and sums of differences.

use wavec_isa::{Field, OpFlags, Operation, Role};

use super::Alu;
use super::kernel::{Kernel, Type, each};
use super::modifiers::are_clear;
use crate::float::Format;
use crate::operands::{Operands, Place};
use crate::registers::lanes_in;

pub fn kernel(name: &str, operands: Operands) -> Option<Kernel> {
    let clamp = operands.field(Field::Clamp) != 0;
    let Some(rest) = name.strip_prefix("DOT") else { return differences(name, clamp).map(Kernel::saturating) };
    let mut words = rest.split('_');
    let count: u32 = words.next()?.trim_end_matches('C').parse().ok()?;
    let (result, first) = (words.next()?, words.next()?);
    let (second, bits) = (words.next().unwrap_or(first), 32 / count);
    let float = |name: &str| Format::named(name, operands.target().processor);
    if let Some(result) = float(result) {
        return Some(float_dot(operands, [float(first)?, float(second)?], result));
    }
    // `neg` tells which of the first two sources are signed, where the name leaves that open.
    let signs = if first.starts_with("IU") { 3 } else { 0 };
    if operands.field(Field::Neg) & !signs != 0 || !are_clear(operands, &[Field::Abs, Field::NegHi]) {
        return None;
    }
    let halves = Halves::of(operands, bits);
    let signed = [0, 1]
        .map(|index| if first.starts_with("IU") { operands.bit(Field::Neg, index) } else { first.starts_with('I') });
    let least = if result == "I32" { i64::from(i32::MIN) } else { 0 };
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

fn differences(name: &str, clamp: bool) -> Option<Kernel> {
    let (bits, shift, masked) = match name {
        "SAD_U8" => (8, 0, false),
        "SAD_HI_U8" => (8, 16, false),
        "MSAD_U8" => (8, 0, true),
        "SAD_U16" => (16, 0, false),
        "SAD_U32" => (32, 0, false),
        "LERP_U8" => {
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
        Operation::V_QSAD_PK_U16_U8 => (16, false),
        Operation::V_MQSAD_PK_U16_U8 => (16, true),
        Operation::V_MQSAD_U32_U8 => (32, true),
        _ => return None,
    };
    let (result, most) = (operands.row(Role::Vdst)?, (1 << bits) - 1);
    let clamp = operands.field(Field::Clamp) != 0;
    let sources = [operands.place(Role::Src0)?, operands.place(Role::Src1)?, operands.place(Role::Src2)?];
    Some(Alu::new(move |registers| {
        for lane in lanes_in(registers.exec()) {
            let read = |source: usize, dwords: usize| match sources[source] {
                Place::Row(row) => {
                    (0..dwords).map(|at| u128::from(registers.vector[row + at][lane]) << (32 * at)).sum()
                }
                Place::Uniform(uniform) => u128::from(uniform.read(registers)),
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
