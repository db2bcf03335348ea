//! The types that programs use, and their constants.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
}

/// A scalar if its length is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub length: u32,
}

impl Type {
    pub const I1: Type = Type::of(Scalar::Int(1));
    pub const I32: Type = Type::of(Scalar::Int(32));

    pub const fn of(scalar: Scalar) -> Type {
        Type { scalar, length: 1 }
    }

    pub fn random(random: &mut Rng) -> Type {
        use Scalar::*;
        let usual = [Int(1), Int(8), Int(16), Int(32), Int(32), Int(64), Half, BFloat, Float, Float, Double];
        let scalar = usual[random.usize(..usual.len())];
        match random.u8(..10) {
            0 => Type::of(Int(random.u32(2..=128))),
            1 => Type::of(Int([24, 33, 48, 96, 128][random.usize(..5)])),
            2..5 => {
                Type { scalar, length: [2, 2, 2, 3, 4, 4, 8][random.usize(..7)].min(256 / Type::of(scalar).bits()) }
            }
            _ => Type::of(scalar),
        }
    }

    /// The same shape, with other elements.
    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    pub fn is_float(self) -> bool {
        !matches!(self.scalar, Scalar::Int(_))
    }

    /// Of one element.
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits,
            Scalar::Half | Scalar::BFloat => 16,
            Scalar::Float => 32,
            Scalar::Double => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        (self.bits() * self.length).div_ceil(8)
    }

    /// Whether memory holds it with no unspecified bits.
    pub fn is_storable(self) -> bool {
        self.bits().is_multiple_of(8)
    }

    /// As the name of an intrinsic spells it.
    pub fn suffix(self) -> String {
        let vector = if self.length > 1 { format!("v{}", self.length) } else { String::new() };
        let letters = if self.scalar == Scalar::BFloat {
            "bf"
        } else if self.is_float() {
            "f"
        } else {
            "i"
        };
        format!("{vector}{letters}{}", self.bits())
    }

    /// The constant whose elements have these bits.
    pub fn constant(self, mut bits: impl FnMut() -> u128) -> String {
        let mut element = || match (self.scalar, bits()) {
            (Scalar::Int(1), bits) => (bits & 1 != 0).to_string(),
            (Scalar::Int(width), bits) => ((bits << (128 - width)) as i128 >> (128 - width)).to_string(),
            (Scalar::Half, bits) => format!("0xH{:04X}", bits as u16),
            (Scalar::BFloat, bits) => format!("0xR{:04X}", bits as u16),
            (Scalar::Float, bits) => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
            (Scalar::Double, bits) => format!("0x{:016X}", bits as u64),
        };
        if self.length == 1 {
            return element();
        }
        let elements: Vec<String> =
            (0..self.length).map(|_| format!("{} {}", Type::of(self.scalar), element())).collect();
        format!("<{}>", elements.join(", "))
    }

    fn mantissa_bits(self) -> u32 {
        match self.scalar {
            Scalar::Half => 10,
            Scalar::BFloat => 7,
            Scalar::Float => 23,
            _ => 52,
        }
    }

    pub fn largest_exponent(self) -> i32 {
        (1 << (self.bits() - self.mantissa_bits() - 2)) - 1
    }

    /// The bits of the float that is two to the `exponent`.
    pub fn power_of_two(self, exponent: i32) -> u128 {
        ((self.largest_exponent() + exponent) as u128) << self.mantissa_bits()
    }

    /// Zero in place of a denormal.
    pub fn flushed(self, bits: u128) -> u128 {
        let magnitude = bits & ((1 << (self.bits() - 1)) - 1);
        if self.is_float() && magnitude <= 1 << self.mantissa_bits() { 0 } else { bits }
    }

    /// An element that is likely to be at the edge of something. It is never a signalling NaN.
    pub fn interesting(self, random: &mut Rng) -> u128 {
        let (bits, any) = (self.bits(), random.u128(..));
        if !self.is_float() {
            let power = 1 << [random.u32(..bits), bits - 1, 8 * random.u32(..bits.div_ceil(8))][random.usize(..3)];
            let choices = [
                any % 3,
                any % 65,
                (any % 17).wrapping_neg(),
                power,
                power - 1,
                power - 1,
                !(power - 1),
                any & 0xffff,
                any,
            ];
            return choices[random.usize(..choices.len())];
        }
        let (unit, sign) = (1 << self.mantissa_bits(), 1 << (bits - 1));
        let (infinity, fraction) = (sign - unit, any % unit);
        let magnitude = match random.u8(..16) {
            0 | 1 => 0,
            2 => [infinity, infinity | unit >> 1, infinity - 1, fraction, unit][random.usize(..5)],
            // Where conversions to integers, and the scaling in a division, change their ways.
            3 if random.bool() => {
                let most = self.largest_exponent();
                let exponent =
                    [7, 8, 15, 16, 24, 31, 32, 63, 64, most, most - 1, 2 - most, -most / 2][random.usize(..13)];
                self.power_of_two(exponent.min(most)) - u128::from(random.bool())
            }
            3..8 => self.power_of_two(random.i32(-1..3)),
            8..11 => self.power_of_two(random.i32(-2..8)) | (fraction & (unit / 8 * 7)),
            _ => self.power_of_two(random.i32(-8..12)) | fraction,
        };
        magnitude | if random.u8(..3) == 0 { sign } else { 0 }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scalar {
            _ if self.length > 1 => write!(out, "<{} x {}>", self.length, Type::of(self.scalar)),
            Scalar::Int(bits) => write!(out, "i{bits}"),
            Scalar::Half => out.write_str("half"),
            Scalar::BFloat => out.write_str("bfloat"),
            Scalar::Float => out.write_str("float"),
            Scalar::Double => out.write_str("double"),
        }
    }
}
