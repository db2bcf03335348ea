//! Vector compares.

use super::kernel::{Kernel, Parameter, Type, all, each};
use crate::float::{Format, is_signalling};
use crate::operands::Operands;

/// The outcomes for which a compare is true.
#[derive(Clone, Copy)]
pub struct Predicate {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Predicate {
    pub fn named(name: &str) -> Option<Predicate> {
        // In the order of the opcodes, each one's number spells its outcomes.
        const NAMES: [&str; 16] =
            ["F", "LT", "EQ", "LE", "GT", "LG", "GE", "O", "U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT", "TRU"];
        let bits = match name {
            "NE" => 5,
            "T" => 15,
            _ => NAMES.iter().position(|&known| known == name)?,
        };
        Some(Predicate { less: bits & 1 != 0, equal: bits & 2 != 0, greater: bits & 4 != 0, unordered: bits & 8 != 0 })
    }

    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (less, equal, greater) = (a < b, a == b, a > b);
        (less & self.less)
            | (equal & self.equal)
            | (greater & self.greater)
            | (!(less | equal | greater) & self.unordered)
    }

    fn on<T: Parameter + PartialOrd + 'static>(self) -> Kernel {
        all(move |a: T, b: T| self.holds(a, b))
    }
}

pub fn kernel(name: &str, operands: Operands) -> Option<Kernel> {
    let (test, suffix) = name.strip_prefix("CMP_").or(name.strip_prefix("CMPX_"))?.split_once('_')?;
    if test == "CLASS" {
        let format = Format::named(suffix, operands.target().processor)?;
        let kernel = each(move |a: u64, classes: u32| classes >> class(format.decode(a), format) & 1 != 0);
        return Some(kernel.with_sources(&[Type::Bits(format.bits()), Type::Bits(format.bits().min(32))]));
    }
    let predicate = Predicate::named(test)?;
    let half = |bits: u16| Format::HALF.decode(bits.into());
    Some(match suffix {
        "I16" => predicate.on::<i16>(),
        "U16" => predicate.on::<u16>(),
        "I32" => predicate.on::<i32>(),
        "U32" => predicate.on::<u32>(),
        "I64" => predicate.on::<i64>(),
        "U64" => predicate.on::<u64>(),
        "F32" => predicate.on::<f32>(),
        "F64" => predicate.on::<f64>(),
        "F16" => {
            each(move |a: u16, b: u16| predicate.holds(half(a), half(b))).with_sources(&[Type::Float(Format::HALF); 2])
        }
        _ => return None,
    })
}

/// The value's bit in the mask of `v_cmp_class`.
fn class(value: f64, format: Format) -> u32 {
    let size = match value {
        _ if value.is_nan() => return u32::from(!is_signalling(value)),
        0.0 => 0,
        _ if format.is_denormal(value) => 1,
        _ if value.is_finite() => 2,
        _ => 3,
    };
    if value.is_sign_negative() { 5 - size } else { 6 + size }
}
