//! What each atomic operation does to the value in memory.

use super::atomic_functions::Function::{self, *};
use super::atomic_functions::Number;
use crate::float::{Format, extreme_number};

/// Takes the old value, the first operand and the second, each extended with zeros.
pub type Change = Box<dyn Fn(u64, u64, u64) -> u64 + Send + Sync>;

pub fn change(function: Function, number: Number, bytes: usize) -> Option<Change> {
    let sign = match number {
        Number::Unsigned => 0,
        Number::Signed => 1 << (8 * bytes - 1),
        Number::Halves => return float(function, Format::HALF, bytes),
        Number::Bfloats => return float(function, Format::BFLOAT, bytes),
        Number::Float => return float(function, if bytes == 8 { Format::DOUBLE } else { Format::SINGLE }, bytes),
    };
    let apply: fn(u64, u64, u64) -> u64 = match function {
        Swap => |_, data, _| data,
        CompareSwap => |old, data, expected| if old == expected { data } else { old },
        CompareStore => |old, expected, data| if old == expected { data } else { old },
        Add => |old, data, _| old.wrapping_add(data),
        Sub => |old, data, _| old.wrapping_sub(data),
        ReverseSub => |old, data, _| data.wrapping_sub(old),
        ClampedSub => |old, data, _| old.saturating_sub(data),
        ConditionalSub => |old, data, _| old.checked_sub(data).unwrap_or(old),
        Wrap => |old, data, more| old.checked_sub(data).unwrap_or(old + more),
        Increment => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        Decrement => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        And => |old, data, _| old & data,
        Or => |old, data, _| old | data,
        Xor => |old, data, _| old ^ data,
        MaskedOr => |old, mask, data| old & !mask | data,
        Min => |old, data, _| old.min(data),
        Max => |old, data, _| old.max(data),
    };
    // Flipping the sign bit makes an unsigned comparison signed.
    Some(Box::new(move |old, first, second| apply(old ^ sign, first ^ sign, second) ^ sign))
}

fn float(function: Function, format: Format, bytes: usize) -> Option<Change> {
    let apply: fn(f64, f64, f64) -> f64 = match function {
        Add => |old, data, _| old + data,
        Min => |old, data, _| extreme_number(old, data, false),
        Max => |old, data, _| extreme_number(old, data, true),
        CompareSwap => |old, data, expected| if old == expected { data } else { old },
        CompareStore => |old, expected, data| if old == expected { data } else { old },
        _ => return None,
    };
    Some(Box::new(move |old, first, second| {
        let element = |shift: usize| {
            let [old, first, second] = [old, first, second].map(|bits| format.decode(bits >> shift));
            format.nearest(apply(old, first, second)) << shift
        };
        (0..8 * bytes).step_by(format.bits() as usize).map(element).sum()
    }))
}
