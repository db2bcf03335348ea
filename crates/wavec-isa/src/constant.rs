//! The constants that cost no literal.

use crate::operand::fits;
use crate::{Target, ValueType};

/// The operand code of the first inline float, 0.5.
const FIRST_FLOAT: u8 = 240;
pub(crate) const FLOAT_NAMES: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

#[inline]
fn floats(value_type: ValueType) -> &'static [u64; 9] {
    match value_type {
        ValueType::F16 | ValueType::PackedF16 => {
            &[0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118]
        }
        ValueType::BF16 | ValueType::PackedBF16 => {
            &[0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22]
        }
        ValueType::I64 | ValueType::F64 => &[
            0x3fe0 << 48,
            0xbfe0 << 48,
            0x3ff0 << 48,
            0xbff0 << 48,
            0x4000 << 48,
            0xc000 << 48,
            0x4010 << 48,
            0xc010 << 48,
            0x3fc4_5f30_6dc9_c882,
        ],
        _ => &[
            0x3f00 << 16,
            0xbf00 << 16,
            0x3f80 << 16,
            0xbf80 << 16,
            0x4000 << 16,
            0xc000 << 16,
            0x4080 << 16,
            0xc080 << 16,
            0x3e22_f983,
        ],
    }
}

#[inline]
const fn width(value_type: ValueType) -> u32 {
    match value_type {
        ValueType::I16 | ValueType::F16 | ValueType::BF16 => 16,
        ValueType::I64 | ValueType::F64 => 64,
        _ => 32,
    }
}

/// The operand code that gives `bits`, which may be extended with zeros or with its sign.
///
/// A packed 16-bit operand sees the whole dword: an inline float fills its low half and clears the high one.
#[inline]
pub fn inline_code(bits: u64, value_type: ValueType) -> Option<u8> {
    let (integer, pattern) = match width(value_type) {
        16 if fits(bits, 16) => (i64::from(bits as i16), u64::from(bits as u16)),
        32 if fits(bits, 32) => (i64::from(bits as i32), u64::from(bits as u32)),
        _ => (bits as i64, bits),
    };
    match integer {
        0..=64 => Some(128 + integer as u8),
        -16..=-1 => Some((192 - integer) as u8),
        _ => floats(value_type).iter().position(|&float| float == pattern).map(|index| FIRST_FLOAT + index as u8),
    }
}

/// Every target has the same inline constants.
#[inline]
pub fn is_inline_constant(bits: u64, value_type: ValueType, _: Target) -> bool {
    inline_code(bits, value_type).is_some()
}

/// The value of an operand code, extended with zeros. A 16-bit integer operand is given the whole single-precision float.
pub fn inline_value(code: u8, value_type: ValueType) -> Option<u64> {
    match code {
        128..=192 => Some(u64::from(code) - 128),
        193..=208 => Some((192 - i64::from(code)) as u64 & (u64::MAX >> (64 - width(value_type)))),
        FIRST_FLOAT..=248 => Some(floats(value_type)[usize::from(code - FIRST_FLOAT)]),
        _ => None,
    }
}
