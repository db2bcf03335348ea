//! Vector conversions, and packing.

use super::kernel::{Kernel, Type, all, each};
use crate::float::{Format, Rounding};
use crate::operands::Operands;
use crate::registers::Mode;

const HALF: Type = Type::Float(Format::HALF);

pub fn kernel(name: &str, operands: Operands) -> Option<Kernel> {
    particular(name).or_else(|| super::small_floats::kernel(name, operands)).or_else(|| general(name, operands))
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

fn particular(name: &str) -> Option<Kernel> {
    let bytes = |low: i32, high: i32| u16::from_le_bytes([low as u8, high as u8]);
    let truncated = |value: f32| Format::HALF.encode(value.into(), Rounding::TowardZero, false) as u16;
    let single = |value: f64, mode: Mode| mode.round(value, Format::SINGLE) as u32;
    Some(match name {
        "CVT_F32_I32" => all(|a: i32| a as f32).or_directed(each(move |a: i32, mode: Mode| single(a.into(), mode))),
        "CVT_F32_U32" => all(|a: u32| a as f32).or_directed(each(move |a: u32, mode: Mode| single(a.into(), mode))),
        "CVT_F32_UBYTE0" | "CVT_F32_UBYTE1" | "CVT_F32_UBYTE2" | "CVT_F32_UBYTE3" => {
            let byte: u32 = name[name.len() - 1..].parse().ok()?;
            each(move |a: u32| f32::from((a >> (8 * byte)) as u8))
        }
        "CVT_I32_I16" => each(|a: i16| i32::from(a)),
        "CVT_U32_U16" => each(|a: u16| u32::from(a)),
        "CVT_FLR_I32_F32" => each(|a: f32| a.floor() as i32),
        "CVT_RPI_I32_F32" => each(|a: f32| (f64::from(a) + 0.5).floor() as i32),
        "CVT_OFF_F32_I4" => each(|a: i32| (a << 28 >> 28) as f32 / 16.0),
        "CVT_NORM_I16_F16" => each(|a: u16| signed_norm(half(a))),
        "CVT_NORM_U16_F16" => each(|a: u16| unsigned_norm(half(a))),
        "CVT_PKNORM_I16_F16" => each(|a: u16, b: u16| halves(signed_norm(half(a)), signed_norm(half(b)))),
        "CVT_PKNORM_U16_F16" => each(|a: u16, b: u16| halves(unsigned_norm(half(a)), unsigned_norm(half(b)))),
        "CVT_PKNORM_I16_F32" => each(|a: f32, b: f32| halves(signed_norm(a.into()), signed_norm(b.into()))),
        "CVT_PKNORM_U16_F32" => each(|a: f32, b: f32| halves(unsigned_norm(a.into()), unsigned_norm(b.into()))),
        "CVT_PKRTZ_F16_F32" | "CVT_PK_RTZ_F16_F32" => each(move |a: f32, b: f32| halves(truncated(a), truncated(b))),
        "CVT_PK_I16_F32" => each(|a: f32, b: f32| halves(a as i16 as u16, b as i16 as u16)),
        "CVT_PK_U16_F32" => each(|a: f32, b: f32| halves(a as u16, b as u16)),
        "CVT_PK_U16_U32" => each(|a: u32, b: u32| halves(a.min(0xffff) as u16, b.min(0xffff) as u16)),
        "CVT_PK_I16_I32" => {
            each(|a: i32, b: i32| halves(a.clamp(-0x8000, 0x7fff) as u16, b.clamp(-0x8000, 0x7fff) as u16))
        }
        "CVT_PK_U8_F32" => each(|a: f32, byte: u32, old: u32| {
            let mut bytes = old.to_le_bytes();
            bytes[byte as usize & 3] = a.round_ties_even() as u8;
            u32::from_le_bytes(bytes)
        }),
        "CVT_HI_F32_F16" => each(|a: u32| half((a >> 16) as u16) as f32),
        "PACK_B32_F16" => each(halves).with_sources(&[HALF; 2]),
        "SAT_PK_U8_I16" => each(move |a: i32| bytes((a << 16 >> 16).clamp(0, 255), (a >> 16).clamp(0, 255))),
        "ASHR_PK_I8_I32" | "ASHR_PK_U8_I32" => {
            let least = if name == "ASHR_PK_I8_I32" { -128 } else { 0 };
            let narrow = move |value: i32, count: u32| value.wrapping_shr(count).clamp(least, least + 255);
            each(move |a: i32, b: i32, count: u32| bytes(narrow(a, count), narrow(b, count)))
        }
        _ => return None,
    })
}

/// `CVT_TO_FROM`, between any two of the usual floats and integers.
fn general(name: &str, operands: Operands) -> Option<Kernel> {
    let (to, from) = name.strip_prefix("CVT_")?.split_once('_')?;
    let float = |name: &str| Format::named(name, operands.target().processor);
    let integer = |name: &str| Some((name.strip_prefix(['I', 'U'])?.parse::<u32>().ok()?, name.starts_with('I')));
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
