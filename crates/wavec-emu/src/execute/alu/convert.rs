//! Vector conversions, and packing.

use wavec_isa::Operation::{self, *};

use super::kernel::{Kernel, Type, all, each};
use crate::float::{Format, Rounding};
use crate::state::operands::Operands;
use crate::state::registers::Mode;
use crate::table::DataType::{self, *};
use crate::table::rows;

const HALF: Type = Type::Float(Format::HALF);

pub fn kernel(operation: Operation, operands: Operands) -> Option<Kernel> {
    particular(operation)
        .or_else(|| super::small_floats::kernel(operation, operands))
        .or_else(|| general(operation, operands))
}

fn halves(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

fn half(bits: u16) -> f64 {
    Format::HALF.decode(bits.into())
}

fn signed_norm(value: f64) -> u16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unsigned_norm(value: f64) -> u16 {
    (value * 65535.0).round_ties_even() as u16
}

fn particular(operation: Operation) -> Option<Kernel> {
    let bytes = |low: i32, high: i32| u16::from_le_bytes([low as u8, high as u8]);
    let truncated = |value: f32| Format::HALF.encode(value.into(), Rounding::TowardZero, false) as u16;
    let from_byte = |byte: u32| each(move |a: u32| f32::from((a >> (8 * byte)) as u8));
    let single = |value: f64, mode: Mode| mode.round(value, Format::SINGLE) as u32;
    Some(match operation {
        V_CVT_F32_I32 | S_CVT_F32_I32 => {
            all(|a: i32| a as f32).or_directed(each(move |a: i32, mode: Mode| single(a.into(), mode)))
        }
        V_CVT_F32_U32 | S_CVT_F32_U32 => {
            all(|a: u32| a as f32).or_directed(each(move |a: u32, mode: Mode| single(a.into(), mode)))
        }
        V_CVT_F32_UBYTE0 => from_byte(0),
        V_CVT_F32_UBYTE1 => from_byte(1),
        V_CVT_F32_UBYTE2 => from_byte(2),
        V_CVT_F32_UBYTE3 => from_byte(3),
        V_CVT_I32_I16 => each(|a: i16| i32::from(a)),
        V_CVT_U32_U16 => each(|a: u16| u32::from(a)),
        V_CVT_FLR_I32_F32 => each(|a: f32| a.floor() as i32),
        V_CVT_RPI_I32_F32 => each(|a: f32| (f64::from(a) + 0.5).floor() as i32),
        V_CVT_OFF_F32_I4 => each(|a: i32| (a << 28 >> 28) as f32 / 16.0),
        V_CVT_NORM_I16_F16 => each(|a: u16| signed_norm(half(a))),
        V_CVT_NORM_U16_F16 => each(|a: u16| unsigned_norm(half(a))),
        V_CVT_PKNORM_I16_F16 => each(|a: u16, b: u16| halves(signed_norm(half(a)), signed_norm(half(b)))),
        V_CVT_PKNORM_U16_F16 => each(|a: u16, b: u16| halves(unsigned_norm(half(a)), unsigned_norm(half(b)))),
        V_CVT_PKNORM_I16_F32 => each(|a: f32, b: f32| halves(signed_norm(a.into()), signed_norm(b.into()))),
        V_CVT_PKNORM_U16_F32 => each(|a: f32, b: f32| halves(unsigned_norm(a.into()), unsigned_norm(b.into()))),
        V_CVT_PKRTZ_F16_F32 | S_CVT_PK_RTZ_F16_F32 => each(move |a: f32, b: f32| halves(truncated(a), truncated(b))),
        V_CVT_PK_I16_F32 => each(|a: f32, b: f32| halves(a as i16 as u16, b as i16 as u16)),
        V_CVT_PK_U16_F32 => each(|a: f32, b: f32| halves(a as u16, b as u16)),
        V_CVT_PK_U16_U32 => each(|a: u32, b: u32| halves(a.min(0xffff) as u16, b.min(0xffff) as u16)),
        V_CVT_PK_I16_I32 => {
            each(|a: i32, b: i32| halves(a.clamp(-0x8000, 0x7fff) as u16, b.clamp(-0x8000, 0x7fff) as u16))
        }
        V_CVT_PK_U8_F32 => each(|a: f32, byte: u32, old: u32| {
            let mut bytes = old.to_le_bytes();
            bytes[byte as usize & 3] = a.round_ties_even() as u8;
            u32::from_le_bytes(bytes)
        }),
        S_CVT_HI_F32_F16 => each(|a: u32| half((a >> 16) as u16) as f32),
        V_PACK_B32_F16 => each(halves).with_sources(&[HALF; 2]),
        V_SAT_PK_U8_I16 => each(move |a: i32| bytes((a << 16 >> 16).clamp(0, 255), (a >> 16).clamp(0, 255))),
        V_ASHR_PK_I8_I32 | V_ASHR_PK_U8_I32 => {
            let least = if operation == V_ASHR_PK_I8_I32 { -128 } else { 0 };
            let narrow = move |value: i32, count: u32| value.wrapping_shr(count).clamp(least, least + 255);
            each(move |a: i32, b: i32, count: u32| bytes(narrow(a, count), narrow(b, count)))
        }
        _ => return None,
    })
}

/// The types of the result and of the source.
fn types(operation: Operation) -> Option<(DataType, DataType)> {
    rows! { operation;
        V_CVT_F16_F32 | S_CVT_F16_F32 => (F16, F32),
        V_CVT_F16_I16 => (F16, I16),
        V_CVT_F16_U16 => (F16, U16),
        V_CVT_F32_BF16 => (F32, BF16),
        V_CVT_F32_F16 | S_CVT_F32_F16 => (F32, F16),
        V_CVT_F32_F64 => (F32, F64),
        V_CVT_F64_F32 => (F64, F32),
        V_CVT_F64_I32 => (F64, I32),
        V_CVT_F64_U32 => (F64, U32),
        V_CVT_I16_F16 => (I16, F16),
        V_CVT_I32_F32 | S_CVT_I32_F32 => (I32, F32),
        V_CVT_I32_F64 => (I32, F64),
        V_CVT_U16_F16 => (U16, F16),
        V_CVT_U32_F32 | S_CVT_U32_F32 => (U32, F32),
        V_CVT_U32_F64 => (U32, F64),
    }
}

/// Between any two of the usual floats and integers.
fn general(operation: Operation, operands: Operands) -> Option<Kernel> {
    let (to, from) = types(operation)?;
    let float = |data_type: DataType| data_type.format(operands.target());
    let integer = |data_type: DataType| Some((data_type.integer_bits()?, data_type.is_signed_integer()));
    let (kernel, source, result) = match (float(to), float(from)) {
        (Some(to), Some(from)) => (
            each(move |a: u64, mode: Mode| mode.round(crate::float::quieted(from.decode(a)), to)),
            Type::Float(from),
            Type::Float(to),
        ),
        (Some(to), None) => {
            let (bits, signed) = integer(from)?;
            let value = move |a: u64| match a << (64 - bits) {
                top if signed => (top as i64 >> (64 - bits)) as f64,
                top => (top >> (64 - bits)) as f64,
            };
            (each(move |a: u64, mode: Mode| mode.round(value(a), to)), Type::Bits(bits), Type::Float(to))
        }
        (None, Some(from)) => {
            let (bits, signed) = integer(to)?;
            let least: i64 = if signed { -1 << (bits - 1) } else { 0 };
            let kernel = each(move |a: u64| (from.decode(a) as i64).clamp(least, least + (1 << bits) - 1));
            (kernel, Type::Float(from), Type::Bits(bits))
        }
        (None, None) => return None,
    };
    Some(kernel.with_sources(&[source]).with_result(result))
}
