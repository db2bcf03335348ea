//! The many spellings of floating-point constants.

use super::{Reader, invalid};
use crate::{Result, Type};
use half::{bf16, f16};

/// The bits of a type, and of its fraction.
fn format(ty: Type) -> (u32, u32) {
    match ty {
        Type::HALF => (16, 10),
        Type::BFLOAT => (16, 7),
        Type::FLOAT => (32, 23),
        _ => (64, 52),
    }
}

/// An infinity, or a NaN if `fraction` is not zero.
fn special(ty: Type, negative: bool, fraction: u64) -> u64 {
    let (bits, fraction_bits) = format(ty);
    let exponent = (u64::MAX >> (65 - bits)) >> fraction_bits << fraction_bits;
    u64::from(negative) << (bits - 1) | exponent | fraction & ((1 << fraction_bits) - 1)
}

/// A double as the nearest value of `ty`. A NaN keeps the top of its payload, and so stays signalling.
fn narrow(ty: Type, double: u64) -> u64 {
    let value = f64::from_bits(double);
    if value.is_nan() {
        let fraction_bits = format(ty).1;
        let fraction = (double << 12) >> (64 - fraction_bits);
        return special(ty, value.is_sign_negative(), if fraction == 0 { 1 << (fraction_bits - 1) } else { fraction });
    }
    match ty {
        Type::HALF => f16::from_f32(round_to_odd(value)).to_bits().into(),
        Type::BFLOAT => bf16::from_f32(round_to_odd(value)).to_bits().into(),
        Type::FLOAT => (value as f32).to_bits().into(),
        _ => double,
    }
}

/// A float from which a second rounding gives what one rounding of `value` would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value {
        return nearest;
    }
    f32::from_bits((nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs())) | 1)
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

impl Reader<'_> {
    /// The bits of a constant of a floating-point type.
    pub(super) fn float_bits(&mut self, ty: Type) -> Result<u64> {
        let (start, rest) = (self.at, self.rest());
        let length = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)).count();
        let text = str::from_utf8(&rest[..length]).unwrap_or_default();
        self.advance(length);
        let (width, fraction_bits) = format(ty);
        let own_bits = |digits| hexadecimal(digits).filter(|bits| width == 64 || bits >> width == 0);
        let (negative, quiet) = (text.starts_with('-'), 1 << (fraction_bits - 1));
        let bits = match text.as_bytes() {
            [b'0', b'x', b'H', ..] => own_bits(&text[3..]).filter(|_| ty == Type::HALF),
            [b'0', b'x', b'R', ..] => own_bits(&text[3..]).filter(|_| ty == Type::BFLOAT),
            [b'f', b'0', b'x', ..] => own_bits(&text[3..]),
            [b'0', b'x', ..] => hexadecimal(&text[2..]).map(|double| narrow(ty, double)),
            _ => match text.strip_prefix(['+', '-']).unwrap_or(text) {
                "qnan" => Some(special(ty, negative, quiet)),
                "nan" => Some(special(ty, negative, quiet | self.nan_payload()?)),
                "snan" => Some(special(ty, negative, (self.nan_payload()? & (quiet - 1)).max(1))),
                _ if ty == Type::FLOAT => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
                _ => text.parse::<f64>().ok().map(|value| narrow(ty, value.to_bits())),
            },
        };
        bits.ok_or_else(|| self.expected_at(start, &format!("a value of type `{}`", self.show(ty))))
    }

    fn nan_payload(&mut self) -> Result<u64> {
        if !self.eat(b'(') {
            return Ok(0);
        }
        let payload = self.keyword(|word| hexadecimal(str::from_utf8(word.strip_prefix(b"0x")?).ok()?));
        let payload = payload.ok_or_else(|| invalid(self.at, "a NaN's payload is a hexadecimal number"))?;
        self.expect(b')')?;
        Ok(payload)
    }
}
