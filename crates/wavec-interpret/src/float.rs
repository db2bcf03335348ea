//! Floats, in software that shares nothing with the emulator's.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use wavec_ir::{Flags, Predicate, Type};

use super::Outcome;
use super::integer::signed;

/// Evaluates `$body` with `$format` naming the format of `$ty`.
macro_rules! in_format {
    ($ty:expr, $format:ident => $body:expr) => {
        match $ty {
            Type::HALF => {
                type $format = Half;
                $body
            }
            Type::BFLOAT => {
                type $format = BFloat;
                $body
            }
            Type::FLOAT => {
                type $format = Single;
                $body
            }
            _ => {
                type $format = Double;
                $body
            }
        }
    };
}

fn widened(bits: u128, ty: Type) -> Double {
    in_format!(ty, F => F::from_bits(bits).convert(&mut false).value)
}

fn narrowed(value: Double, ty: Type) -> u128 {
    in_format!(ty, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits())
}

pub fn compare(predicate: Predicate, a: u128, b: u128, ty: Type) -> bool {
    let outcome = match widened(a, ty).partial_cmp(&widened(b, ty)) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    predicate as u8 & outcome != 0
}

/// The flags that an instruction cannot have if it takes or gives this value.
pub fn broken(bits: u128, ty: Type) -> Flags {
    match widened(bits, ty) {
        value if value.is_nan() => Flags::NNAN,
        value if value.is_infinite() => Flags::NINF,
        _ => Flags::empty(),
    }
}

/// A denormal, or the least normal number, which may have been one before it was rounded.
pub fn may_be_flushed(bits: u128, ty: Type) -> bool {
    in_format!(ty, F => {
        let value = F::from_bits(super::integer::truncate(bits, F::BITS as u32));
        value.is_denormal() || value.is_smallest_normalized()
    })
}

pub fn from_integer(value: u128, bits: u32, is_signed: bool, ty: Type) -> u128 {
    in_format!(ty, F => if is_signed { F::from_i128(signed(value, bits)) } else { F::from_u128(value) }.value.to_bits())
}

/// An instruction or an intrinsic, by its name.
pub fn operation(name: &str, operands: [u128; 3], from: Type, to: Type, result_bits: u32) -> Outcome<u128> {
    let (wide, width) = (widened(operands[0], from), result_bits as usize);
    let (integer, status) = match name {
        "fpext" | "fptrunc" => return Ok(narrowed(wide, to)),
        // A double has enough bits that rounding its root again is still exact for the narrower formats.
        "sqrt" => {
            return Ok(narrowed(Double::from_bits(f64::from_bits(wide.to_bits() as u64).sqrt().to_bits().into()), to));
        }
        "fptosi" | "fptosi.sat" => (wide.to_i128(width).value as u128, wide.to_i128(width).status),
        "fptoui" | "fptoui.sat" => (wide.to_u128(width).value, wide.to_u128(width).status),
        _ => return in_format!(from, F => arithmetic::<F>(name, operands)),
    };
    if status.contains(Status::INVALID_OP) && !name.ends_with(".sat") {
        Err("a float does not fit its integer".into())
    } else {
        Ok(integer)
    }
}

fn arithmetic<F: Float>(name: &str, operands: [u128; 3]) -> Outcome<u128> {
    let [a, b, c] = operands.map(|bits| F::from_bits(super::integer::truncate(bits, F::BITS as u32)));
    let rounded = |round: Round| a.round_to_integral(round).value;
    let is_less = a < b || (a == b && a.is_negative());
    let result = match name {
        "fadd" => (a + b).value,
        "fsub" => (a - b).value,
        "fmul" => (a * b).value,
        "fdiv" => (a / b).value,
        "fma" => a.mul_add(b, c).value,
        "fneg" => -a,
        "fabs" => a.abs(),
        "copysign" => a.copy_sign(b),
        "floor" => rounded(Round::TowardNegative),
        "ceil" => rounded(Round::TowardPositive),
        "trunc" => rounded(Round::TowardZero),
        "rint" | "roundeven" => rounded(Round::NearestTiesToEven),
        "round" => rounded(Round::NearestTiesToAway),
        "ldexp" => a.scalbn((operands[1] as i32).clamp(-4000, 4000)),
        "minimum" | "maximum" if a.is_nan() || b.is_nan() => F::NAN,
        "minnum" | "maxnum" if a.is_nan() => b,
        "minnum" | "maxnum" if b.is_nan() => a,
        "minimum" | "minnum" => {
            if is_less {
                a
            } else {
                b
            }
        }
        "maximum" | "maxnum" => {
            if is_less {
                b
            } else {
                a
            }
        }
        "is.fpclass" => {
            let size = [a.is_zero(), a.is_denormal(), a.is_finite()].iter().position(|&is| is).unwrap_or(3);
            let class = if a.is_nan() {
                1
            } else if a.is_negative() {
                5 - size
            } else {
                6 + size
            };
            return Ok(operands[1] >> class & 1);
        }
        _ => return Err(format!("`{name}` is not interpreted")),
    };
    Ok(result.to_bits())
}
