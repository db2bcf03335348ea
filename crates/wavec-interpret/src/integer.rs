//! Integers of up to 128 bits. Operands are extended with zeros; the caller truncates the result.

use wavec_ir::{AtomicOp, Flags, Opcode, Predicate};

use super::Outcome;

pub fn truncate(value: u128, bits: u32) -> u128 {
    value & u128::MAX >> (128 - bits)
}

pub fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

pub fn compare(predicate: Predicate, a: u128, b: u128, bits: u32) -> bool {
    let order = if predicate.is_signed() { signed(a, bits).cmp(&signed(b, bits)) } else { a.cmp(&b) };
    match predicate {
        Predicate::Eq => order.is_eq(),
        Predicate::Ugt | Predicate::Sgt => order.is_gt(),
        Predicate::Uge | Predicate::Sge => order.is_ge(),
        Predicate::Ult | Predicate::Slt => order.is_lt(),
        Predicate::Ule | Predicate::Sle => order.is_le(),
        _ => order.is_ne(),
    }
}

/// `name` is such as `uadd` or `smul`.
pub fn overflowing(name: &str, a: u128, b: u128, bits: u32) -> (u128, bool) {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let (value, unsigned, exact) = match &name[1..] {
        "add" => (a.wrapping_add(b), a.checked_add(b), x.checked_add(y)),
        "sub" => (a.wrapping_sub(b), a.checked_sub(b), x.checked_sub(y)),
        _ => (a.wrapping_mul(b), a.checked_mul(b), x.checked_mul(y)),
    };
    let value = truncate(value, bits);
    (value, if name.starts_with('u') { unsigned != Some(value) } else { exact != Some(signed(value, bits)) })
}

/// An instruction or an intrinsic, by its name.
pub fn operation(name: &str, [a, b, c]: [u128; 3], bits: u32) -> Outcome<u128> {
    let (x, y, sign) = (signed(a, bits), signed(b, bits), 1 << (bits - 1));
    let funnel = |left: u32| a.unbounded_shl(left) | b.unbounded_shr(bits - left);
    Ok(match name {
        "shl" | "lshr" | "ashr" if b >= bits.into() => return Err("a shift by too much".into()),
        "udiv" | "urem" | "sdiv" | "srem" if b == 0 => return Err("a division by zero".into()),
        "sdiv" | "srem" if a == sign && y == -1 => return Err("a division that overflows".into()),
        "add" => a.wrapping_add(b),
        "sub" => a.wrapping_sub(b),
        "mul" => a.wrapping_mul(b),
        "udiv" => a / b,
        "urem" => a % b,
        "sdiv" => (x / y) as u128,
        "srem" => (x % y) as u128,
        "shl" => a << b,
        "lshr" => a >> b,
        "ashr" => (x >> b) as u128,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "trunc" | "zext" => a,
        "sext" => x as u128,
        "umin" => a.min(b),
        "umax" => a.max(b),
        "smin" => x.min(y) as u128,
        "smax" => x.max(y) as u128,
        "abs" => x.unsigned_abs(),
        "ctpop" => a.count_ones().into(),
        "ctlz" => (a.leading_zeros() - (128 - bits)).into(),
        "cttz" => a.trailing_zeros().min(bits).into(),
        "bitreverse" => a.reverse_bits() >> (128 - bits),
        "bswap" => a.swap_bytes() >> (128 - bits),
        "fshl" => funnel((c % u128::from(bits)) as u32),
        "fshr" => funnel(bits - (c % u128::from(bits)) as u32),
        "uadd.sat" | "usub.sat" | "sadd.sat" | "ssub.sat" => match overflowing(&name[..4], a, b, bits) {
            (value, false) => value,
            _ if name == "uadd.sat" => u128::MAX,
            _ if name == "usub.sat" => 0,
            _ => sign - u128::from(x >= 0),
        },
        _ => return Err(format!("`{name}` is not interpreted")),
    })
}

/// The flags that would make this result poison.
pub fn broken(opcode: Opcode, a: u128, b: u128, bits: u32, result_bits: u32) -> Flags {
    let (x, y) = (signed(a, bits), signed(b, bits));
    let when = |flag: Flags, is_broken: bool| if is_broken { flag } else { Flags::empty() };
    let wraps = |unsigned: &str, signed: &str| {
        when(Flags::NUW, overflowing(unsigned, a, b, bits).1) | when(Flags::NSW, overflowing(signed, a, b, bits).1)
    };
    match opcode {
        Opcode::Add => wraps("uadd", "sadd"),
        Opcode::Sub => wraps("usub", "ssub"),
        Opcode::Mul => wraps("umul", "smul"),
        Opcode::Shl => {
            when(Flags::NUW, truncate(a << b, bits) >> b != a) | when(Flags::NSW, signed(a << b, bits) >> b != x)
        }
        Opcode::Trunc => {
            when(Flags::NUW, truncate(a, result_bits) != a) | when(Flags::NSW, signed(a, result_bits) != x)
        }
        Opcode::LShr | Opcode::AShr => when(Flags::EXACT, a >> b << b != a),
        Opcode::UDiv => when(Flags::EXACT, !a.is_multiple_of(b)),
        Opcode::SDiv => when(Flags::EXACT, x % y != 0),
        Opcode::Or => when(Flags::DISJOINT, a & b != 0),
        Opcode::ZExt | Opcode::UIToFP => when(Flags::NNEG, x < 0),
        Opcode::ICmp => when(Flags::SAMESIGN, (x < 0) != (y < 0)),
        _ => Flags::empty(),
    }
}

pub fn atomic(kind: AtomicOp, old: u128, given: u128, bits: u32) -> Outcome<u128> {
    let name = match kind {
        AtomicOp::Xchg => return Ok(given),
        AtomicOp::Nand => return Ok(!(old & given)),
        AtomicOp::UIncWrap => return Ok(if old >= given { 0 } else { old + 1 }),
        AtomicOp::UDecWrap => return Ok(if old == 0 || old > given { given } else { old - 1 }),
        AtomicOp::Max => "smax",
        AtomicOp::Min => "smin",
        _ => kind.name(),
    };
    operation(name, [old, given, 0], bits)
}
