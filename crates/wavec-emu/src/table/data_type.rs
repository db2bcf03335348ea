//! The types of the numbers that operations work on.

use wavec_isa::{Feature, Target};

use crate::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    F64,
    F32,
    F16,
    BF16,
    FP8,
    BF8,
    FP6,
    BF6,
    FP4,
    /// A single of which only ten bits of mantissa count.
    XF32,
    /// A float of eight, six or four bits: a modifier says which.
    F8F6F4,
    I4,
    I8,
    I16,
    I24,
    I32,
    I64,
    U4,
    U8,
    U16,
    U24,
    U32,
    U64,
    /// Signed if the source has `neg`.
    IU4,
    /// Signed if the source has `neg`.
    IU8,
}

use DataType::*;

impl DataType {
    /// The format of a float that has one of its own.
    pub fn format(self, target: Target) -> Option<Format> {
        let fnuz = target.has_feature(Feature::FnuzFloats);
        Some(match self {
            F64 => Format::DOUBLE,
            F32 => Format::SINGLE,
            F16 => Format::HALF,
            BF16 => Format::BFLOAT,
            FP8 if fnuz => Format::FP8_FNUZ,
            BF8 if fnuz => Format::BF8_FNUZ,
            FP8 => Format::FP8,
            BF8 => Format::BF8,
            FP6 => Format::FP6,
            BF6 => Format::BF6,
            FP4 => Format::FP4,
            _ => return None,
        })
    }

    pub fn integer_bits(self) -> Option<u32> {
        Some(match self {
            I4 | U4 | IU4 => 4,
            I8 | U8 | IU8 => 8,
            I16 | U16 => 16,
            I24 | U24 => 24,
            I32 | U32 => 32,
            I64 | U64 => 64,
            _ => return None,
        })
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, I4 | I8 | I16 | I24 | I32 | I64)
    }

    pub fn takes_sign_from_neg(self) -> bool {
        matches!(self, IU4 | IU8)
    }
}
