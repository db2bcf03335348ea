//! Vector floating-point arithmetic. Transcendental results are as exact as the host's doubles, then rounded.

use std::f64::consts::TAU;

use rustc_apfloat::{Float, Round, StatusAnd, ieee};
use wavec_isa::Generation;

use super::kernel::{Kernel, Type, all, each, real};
use crate::float::{Format, extreme_number, frexp, is_signalling, ldexp, quieted, sticky_sum};
use crate::operands::Operands;
use crate::registers::Mode;

pub fn kernel(name: &str, operands: Operands) -> Option<Kernel> {
    let (stem, suffix) = name.rsplit_once('_')?;
    let format = Format::named(suffix, operands.target().processor).filter(|format| format.bits() >= 16)?;
    let numbers_win = operands.target().generation() == Generation::Gfx12;
    let basic = native(stem, format).or_else(|| arithmetic(stem, format));
    basic
        .map(|kernel| match directed(stem, format) {
            Some(directed) => kernel.or_directed(directed),
            None => kernel,
        })
        .or_else(|| unary(stem, format))
        .or_else(|| extreme(stem, format, numbers_win))
}

fn native(stem: &str, format: Format) -> Option<Kernel> {
    Some(match (stem, format) {
        ("ADD", Format::SINGLE) => all(|a: f32, b: f32| a + b),
        ("SUB", Format::SINGLE) => all(|a: f32, b: f32| a - b),
        ("SUBREV", Format::SINGLE) => all(|a: f32, b: f32| b - a),
        ("MUL", Format::SINGLE) => all(|a: f32, b: f32| a * b),
        ("FMA" | "FMAC" | "FMAAK" | "FMAMK", Format::SINGLE) => all(f32::mul_add),
        ("ADD", Format::DOUBLE) => all(|a: f64, b: f64| a + b),
        ("MUL", Format::DOUBLE) => all(|a: f64, b: f64| a * b),
        ("FMA" | "FMAC", Format::DOUBLE) => all(f64::mul_add),
        _ => return None,
    })
}

/// The basic operations in software, which rounds in any direction.
fn directed(stem: &str, format: Format) -> Option<Kernel> {
    fn in_format<F: Float + 'static>(stem: &str, format: Format) -> Option<Kernel> {
        let function: fn([F; 3], Round) -> StatusAnd<F> = match stem {
            "ADD" => |[a, b, _], round| a.add_r(b, round),
            "SUB" => |[a, b, _], round| a.sub_r(b, round),
            "SUBREV" => |[a, b, _], round| b.sub_r(a, round),
            "MUL" => |[a, b, _], round| a.mul_r(b, round),
            "FMA" | "FMAC" | "FMAAK" | "FMAMK" => |[a, b, c], round| a.mul_add_r(b, c, round),
            _ => return None,
        };
        Some(each(move |a: u64, b: u64, c: u64, mode: Mode| {
            let rounds = [Round::NearestTiesToEven, Round::TowardPositive, Round::TowardNegative, Round::TowardZero];
            let sources = [a, b, c].map(|bits| F::from_bits((bits & u64::MAX >> (64 - format.bits())).into()));
            function(sources, rounds[mode.rounding(format) as usize]).value.to_bits() as u64
        }))
    }
    match format {
        Format::HALF => in_format::<ieee::Half>(stem, format),
        Format::SINGLE => in_format::<ieee::Single>(stem, format),
        Format::DOUBLE => in_format::<ieee::Double>(stem, format),
        _ => None,
    }
}

/// Of a direction: the face of the cube that it points at, where on that face, and twice its longest coordinate.
fn on_cube([x, y, z]: [f64; 3]) -> [f64; 4] {
    let flipped_if = |is_negative: bool, value: f64| if is_negative { -value } else { value };
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        [4.0 + f64::from(z < 0.0), flipped_if(z < 0.0, x), -y, 2.0 * z]
    } else if y.abs() >= x.abs() {
        [2.0 + f64::from(y < 0.0), x, flipped_if(y < 0.0, z), 2.0 * y]
    } else {
        [f64::from(x < 0.0), flipped_if(x < 0.0, -z), -y, 2.0 * x]
    }
}

fn flushed(value: f64, format: Format) -> f64 {
    if format.is_denormal(value) { 0f64.copysign(value) } else { value }
}

/// DirectX 9's product: zero times anything is zero.
fn legacy_product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn arithmetic(stem: &str, format: Format) -> Option<Kernel> {
    let own = Type::Float(format);
    // The unfused forms round the product, and have no denormals in any mode.
    let unfused = move |product: fn(f64, f64) -> f64| {
        real(format, 3, move |sources, mode| {
            let [a, b, c] = sources.map(|value| flushed(value, format));
            let rounded = |value: f64| flushed(format.decode(mode.round(value, format)), format);
            rounded(sticky_sum(rounded(product(a, b)), c))
        })
    };
    Some(match stem {
        "ADD" => real(format, 2, |[a, b, _], _| a + b),
        "SUB" => real(format, 2, |[a, b, _], _| a - b),
        "SUBREV" => real(format, 2, |[a, b, _], _| b - a),
        "MUL" => real(format, 2, |[a, b, _], _| a * b),
        "MUL_LEGACY" => real(format, 2, |[a, b, _], _| legacy_product(a, b)),
        "FMA" | "FMAC" | "FMAAK" | "FMAMK" => real(format, 3, |[a, b, c], _| sticky_sum(a * b, c)),
        "FMA_LEGACY" | "FMAC_LEGACY" => real(format, 3, |[a, b, c], _| sticky_sum(legacy_product(a, b), c)),
        "MAD" | "MAC" | "MADAK" | "MADMK" => unfused(|a, b| a * b),
        "MAD_LEGACY" => unfused(legacy_product),
        "CUBEID" => real(format, 3, |direction, _| on_cube(direction)[0]),
        "CUBESC" => real(format, 3, |direction, _| on_cube(direction)[1]),
        "CUBETC" => real(format, 3, |direction, _| on_cube(direction)[2]),
        "CUBEMA" => real(format, 3, |direction, _| on_cube(direction)[3]),
        "LDEXP" => each(move |a: u64, exponent: i32, mode: Mode| {
            // A narrow format's result must not vanish before it is rounded.
            let exponent = match format.bits() {
                16 => i32::from(exponent as i16).clamp(-500, 500),
                32 => exponent.clamp(-500, 500),
                _ => exponent,
            };
            mode.round(ldexp(format.decode(a), exponent), format)
        })
        .with_sources(&[own, Type::Bits(format.bits().min(32))])
        .with_result(own),
        "FREXP_EXP_I32" | "FREXP_EXP_I16" => each(move |a: u64| frexp(format.decode(a)).1)
            .with_sources(&[own])
            .with_result(Type::Bits(format.bits().min(32))),
        "FRACT" => {
            let below_one = format.decode(format.nearest(1.0) - 1);
            real(format, 1, move |[a, ..], _| match a - a.floor() {
                fraction if fraction > below_one => below_one,
                fraction => fraction,
            })
        }
        _ => return None,
    })
}

/// The sine of `turns` whole circles, exact where it is 0 or 1.
fn sine(turns: f64) -> f64 {
    let reduced = turns - turns.round_ties_even();
    let mirrored = if reduced.abs() > 0.25 { 0.5f64.copysign(reduced) - reduced } else { reduced };
    if turns == 0.0 { turns } else { (mirrored * TAU).sin() }
}

fn unary(stem: &str, format: Format) -> Option<Kernel> {
    let (function, always_flushes): (fn(f64) -> f64, bool) = match stem {
        "FLOOR" => (f64::floor, false),
        "CEIL" => (f64::ceil, false),
        "TRUNC" => (f64::trunc, false),
        "RNDNE" => (f64::round_ties_even, false),
        "FREXP_MANT" => (|a| frexp(a).0, false),
        "SIN" => (sine, false),
        "COS" => (|a| sine(0.25 - (a - a.round_ties_even()).abs()), false),
        "RCP" | "RCP_IFLAG" => (f64::recip, true),
        "RSQ" => (|a| a.sqrt().recip(), true),
        "SQRT" => (f64::sqrt, true),
        "EXP" => (f64::exp2, true),
        "LOG" => (f64::log2, true),
        _ => return None,
    };
    Some(if always_flushes && format == Format::SINGLE {
        real(format, 1, move |[a, ..], _| flushed(f64::from(function(flushed(a, format)) as f32), format))
    } else {
        real(format, 1, move |[a, ..], _| quieted(function(a)))
    })
}

/// Minima and maxima. Before gfx12, a signalling NaN wins in IEEE mode.
fn extreme(stem: &str, format: Format, numbers_win: bool) -> Option<Kernel> {
    const LESSER: bool = false;
    const GREATER: bool = true;
    let nans_win = stem.contains("IMUM");
    let pick = move |a: f64, b: f64, greater: bool, mode: Mode| {
        let wins = |value: &f64| match nans_win {
            true => value.is_nan(),
            false => !numbers_win && mode.has(Mode::IEEE) && is_signalling(*value),
        };
        [a, b].into_iter().find(wins).map_or_else(|| extreme_number(a, b, greater), quieted)
    };
    let (first, second) = match stem {
        "MIN" | "MIN_NUM" | "MINIMUM" => (LESSER, None),
        "MAX" | "MAX_NUM" | "MAXIMUM" => (GREATER, None),
        "MIN3" | "MINIMUM3" => (LESSER, Some(LESSER)),
        "MAX3" | "MAXIMUM3" => (GREATER, Some(GREATER)),
        "MINMAX" | "MINIMUMMAXIMUM" => (LESSER, Some(GREATER)),
        "MAXMIN" | "MAXIMUMMINIMUM" => (GREATER, Some(LESSER)),
        "MED3" => {
            return Some(real(format, 3, move |[a, b, c], mode| {
                let (low, high) = (pick(a, b, LESSER, mode), pick(a, b, GREATER, mode));
                match a.is_nan() || b.is_nan() || c.is_nan() {
                    true => pick(low, c, LESSER, mode),
                    false => pick(low, pick(high, c, LESSER, mode), GREATER, mode),
                }
            }));
        }
        _ => return None,
    };
    Some(real(format, 2 + usize::from(second.is_some()), move |[a, b, c], mode| {
        let value = pick(a, b, first, mode);
        second.map_or(value, |second| pick(value, c, second, mode))
    }))
}
