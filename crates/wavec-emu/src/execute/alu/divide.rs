//! The helpers of exact division, and of the reduction of large angles.

use wavec_isa::Operation;

use super::kernel::{Flag, Kernel, Type, each, real};
use crate::float::{Format, ldexp, power_of_two, quieted, sticky_sum};
use crate::state::operands::Operands;
use crate::table::grid;

/// The first 1,201 bits of the fraction of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Helper {
    Scale,
    FusedAndScaled,
    FixUp,
    TwoOverPi,
}

fn helper(operation: Operation) -> Option<(Helper, Format)> {
    grid! { operation;
        Helper::FixUp => {
            V_DIV_FIXUP_F16 => Format::HALF, V_DIV_FIXUP_F32 => Format::SINGLE, V_DIV_FIXUP_F64 => Format::DOUBLE,
        }
        Helper::FusedAndScaled => { V_DIV_FMAS_F32 => Format::SINGLE, V_DIV_FMAS_F64 => Format::DOUBLE }
        Helper::Scale => { V_DIV_SCALE_F32 => Format::SINGLE, V_DIV_SCALE_F64 => Format::DOUBLE }
        Helper::TwoOverPi => { V_TRIG_PREOP_F64 => Format::DOUBLE }
    }
}

pub fn kernel(operation: Operation, _: Operands) -> Option<Kernel> {
    let (helper, format) = helper(operation)?;
    let typed = |kernel: Kernel| kernel.with_sources(&[Type::Float(format); 3]).with_result(Type::Float(format));
    Some(match helper {
        // Its operands are scaled out of the denormal range whatever the mode.
        Helper::Scale => each(move |a: u64, b: u64, c: u64| {
            let (value, rescale) = scale([a, b, c].map(|bits| format.decode(bits)), format);
            (format.nearest(value), rescale)
        })
        .with_sources(&[Type::Float(format); 3])
        .with_result(Type::Bits(format.bits())),
        Helper::FusedAndScaled => typed(each(move |a: u64, b: u64, c: u64, rescale: Flag| {
            format.nearest(fused_and_scaled([a, b, c].map(|bits| format.decode(bits)), rescale.0, format))
        }))
        .with_sources(&[Type::Bits(format.bits()); 3])
        .host_rounded(),
        Helper::FixUp => real(format, 3, move |sources, _| fix_up(sources, format)),
        Helper::TwoOverPi => each(segment_of_two_over_pi),
    })
}

fn step(format: Format) -> i32 {
    if format == Format::DOUBLE { 128 } else { 64 }
}

/// Scales `value`, one of the other two, so that no step of the division is denormal. Also says whether the quotient
/// changes with it.
fn scale([value, denominator, numerator]: [f64; 3], format: Format) -> (f64, bool) {
    let (up, down) = (ldexp(value, step(format)), ldexp(value, -step(format)));
    let only = |operand: f64, scaled: f64| (if value == operand { scaled } else { value }, true);
    let gap = format.exponent_of(numerator) - format.exponent_of(denominator);
    let is_finite = numerator.is_finite() && denominator.is_finite();
    let tiny_quotient = is_finite && (numerator / denominator).abs() < power_of_two(1 - format.bias);
    if numerator == 0.0 || denominator == 0.0 {
        (f64::NAN, false)
    } else if gap >= (format.bias + 1) / 4 * 3 {
        only(denominator, up)
    } else if format.is_denormal(denominator) {
        (up, false)
    } else if format.is_denormal(denominator.recip()) {
        if tiny_quotient { only(denominator, down) } else { (down, false) }
    } else if tiny_quotient {
        only(numerator, up)
    } else if format.exponent_of(numerator) <= if format == Format::DOUBLE { 53 } else { 23 } {
        (up, false)
    } else {
        (value, false)
    }
}

/// Undoes `scale`: a large quotient was scaled down, and a small one up. The result is rounded once.
fn fused_and_scaled([a, b, c]: [f64; 3], rescale: bool, format: Format) -> f64 {
    let exponent = if !rescale { 0 } else { step(format) * if c.abs() >= 1.0 { 1 } else { -1 } };
    if format != Format::DOUBLE {
        return ldexp(sticky_sum(a * b, c), exponent);
    }
    let sum = a.mul_add(b, c);
    let error = a.mul_add(b, c - sum);
    let is_tie = exponent < 0 && (sum - ldexp(ldexp(sum, exponent), -exponent)).abs() == power_of_two(-1075 - exponent);
    match is_tie {
        true if error > 0.0 => ldexp(sum.next_up(), exponent),
        true if error < 0.0 => ldexp(sum.next_down(), exponent),
        _ => ldexp(sum, exponent),
    }
}

fn fix_up([quotient, denominator, numerator]: [f64; 3], format: Format) -> f64 {
    let gap = format.exponent_of(numerator) - format.exponent_of(denominator);
    let magnitude = if numerator.is_nan() || denominator.is_nan() {
        return quieted(if numerator.is_nan() { numerator } else { denominator });
    } else if [numerator, denominator].iter().any(|value| *value == 0.0 || value.is_infinite()) {
        match numerator / denominator {
            special if special.is_nan() => return -f64::NAN,
            special => special,
        }
    } else if gap < -(format.bias + format.mantissa_bits as i32) {
        0.0
    } else if quotient.is_finite() {
        quotient
    } else {
        f64::INFINITY
    };
    if numerator.is_sign_negative() == denominator.is_sign_negative() { magnitude.abs() } else { -magnitude.abs() }
}

fn segment_of_two_over_pi(angle: f64, segment: u32) -> f64 {
    let exponent = Format::DOUBLE.exponent_of(angle);
    let shift = (segment & 31) as i32 * 53 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let bits = (word(shift / 64) << 64 | word(shift / 64 + 1)) << (shift % 64) >> (128 - 53);
    ldexp(bits as f64, -53 - shift + if exponent >= 1968 { 128 } else { 0 })
}
