//! What each atomic operation does to the value in memory.

use crate::float::{Format, extreme_number};

/// Takes the old value, the first operand and the second, each extended with zeros.
pub type Change = Box<dyn Fn(u64, u64, u64) -> u64 + Send + Sync>;

/// `name` is what follows `DS_` or `_ATOMIC_`.
pub fn change(name: &str, bytes: usize) -> Option<Change> {
    let name = name.replace("_RTN", "");
    let name = name.trim_end_matches("_X2");
    let is_type = |(_, suffix): &(&str, &str)| suffix.ends_with(['2', '4', '6']);
    let (stem, suffix) = name.rsplit_once('_').filter(is_type).unwrap_or((name, ""));
    if suffix.contains('F') || stem.starts_with('F') {
        return float(stem, suffix, bytes);
    }
    let sign = if suffix.starts_with('I') || matches!(stem, "SMIN" | "SMAX") { 1 << (8 * bytes - 1) } else { 0 };
    let function: fn(u64, u64, u64) -> u64 = match stem {
        "SWAP" | "WRXCHG" => |_, data, _| data,
        "CMPSWAP" | "CMPSTORE" => |old, data, expected| if old == expected { data } else { old },
        "CMPST" => |old, expected, data| if old == expected { data } else { old },
        "ADD" => |old, data, _| old.wrapping_add(data),
        "SUB" => |old, data, _| old.wrapping_sub(data),
        "RSUB" => |old, data, _| data.wrapping_sub(old),
        "CSUB" | "SUB_CLAMP" => |old, data, _| old.saturating_sub(data),
        "COND_SUB" => |old, data, _| old.checked_sub(data).unwrap_or(old),
        "WRAP" => |old, data, more| old.checked_sub(data).unwrap_or(old + more),
        "INC" => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        "DEC" => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        "AND" => |old, data, _| old & data,
        "OR" => |old, data, _| old | data,
        "XOR" => |old, data, _| old ^ data,
        "MSKOR" => |old, mask, data| old & !mask | data,
        "MIN" | "SMIN" | "UMIN" => |old, data, _| old.min(data),
        "MAX" | "SMAX" | "UMAX" => |old, data, _| old.max(data),
        _ => return None,
    };
    // Flipping the sign bit makes an unsigned comparison signed.
    Some(Box::new(move |old, first, second| function(old ^ sign, first ^ sign, second) ^ sign))
}

fn float(stem: &str, suffix: &str, bytes: usize) -> Option<Change> {
    let format = match suffix {
        "F16" => Format::HALF,
        "BF16" => Format::BFLOAT,
        _ if bytes == 8 => Format::DOUBLE,
        _ => Format::SINGLE,
    };
    let function: fn(f64, f64, f64) -> f64 = match stem {
        "ADD" | "PK_ADD" => |old, data, _| old + data,
        "MIN" | "FMIN" => |old, data, _| extreme_number(old, data, false),
        "MAX" | "FMAX" => |old, data, _| extreme_number(old, data, true),
        "FCMPSWAP" | "CMPSTORE" => |old, data, expected| if old == expected { data } else { old },
        "CMPST" => |old, expected, data| if old == expected { data } else { old },
        _ => return None,
    };
    Some(Box::new(move |old, first, second| {
        let element = |shift: usize| {
            let [old, first, second] = [old, first, second].map(|bits| format.decode(bits >> shift));
            format.nearest(function(old, first, second)) << shift
        };
        (0..8 * bytes).step_by(format.bits() as usize).map(element).sum()
    }))
}
