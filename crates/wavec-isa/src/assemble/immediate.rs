//! Integer expressions, and the named forms of a `simm16`.

use super::operand::call;
use crate::operand::fits;
use crate::print::{DELAY_CAUSES, DELAY_SKIPS};
use crate::{Counter, Dependency, Generation, Operation, Target, Waits};

type Parsed<T> = Result<T, String>;

const DEEPEST_EXPRESSION: u32 = 32;
/// From the loosest to the tightest, as in GNU as.
const OPERATORS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["+", "-"],
    &["|", "&", "^"],
    &["*", "/", "%", "<<", ">>"],
];
const HARDWARE_REGISTERS: [(&str, i64); 14] = [
    ("MODE", 1),
    ("STATUS", 2),
    ("TRAPSTS", 3),
    ("HW_ID", 4),
    ("GPR_ALLOC", 5),
    ("LDS_ALLOC", 6),
    ("IB_STS", 7),
    ("SH_MEM_BASES", 15),
    ("XCC_ID", 20),
    ("FLAT_SCR_LO", 20),
    ("FLAT_SCR_HI", 21),
    ("HW_ID1", 23),
    ("HW_ID2", 24),
    ("SHADER_CYCLES", 29),
];
const MESSAGES: [(&str, i64); 7] = [
    ("MSG_INTERRUPT", 1),
    ("MSG_DEALLOC_VGPRS", 3),
    ("MSG_GET_DOORBELL", 10),
    ("MSG_RTN_GET_DOORBELL", 128),
    ("MSG_RTN_GET_DDID", 129),
    ("MSG_RTN_GET_TMA", 130),
    ("MSG_RTN_GET_REALTIME", 131),
];

/// The value of an expression over numbers.
pub fn integer(text: &str) -> Parsed<i64> {
    let mut rest = text;
    expression(&mut rest, 0, 0).filter(|_| rest.trim().is_empty()).ok_or_else(|| format!("`{text}` is not a number"))
}

pub(super) fn dword(text: &str) -> Parsed<u32> {
    within(integer(text)?, 32, text)
}

fn within(number: i64, width: u32, text: &str) -> Parsed<u32> {
    if fits(number as u64, width) { Ok(number as u32) } else { Err(format!("`{text}` is out of range")) }
}

fn expression(rest: &mut &str, level: usize, depth: u32) -> Option<i64> {
    let Some(operators) = OPERATORS.get(level) else { return term(rest, depth) };
    let mut left = expression(rest, level + 1, depth)?;
    let comes_next = |rest: &str, operator: &str| {
        let after = rest.trim_start().strip_prefix(operator);
        after.is_some_and(|after| !matches!(operator, "|" | "&") || !after.starts_with(operator))
    };
    while let Some(operator) = operators.iter().find(|operator| comes_next(rest, operator)) {
        *rest = &rest.trim_start()[operator.len()..];
        let right = expression(rest, level + 1, depth)?;
        left = match *operator {
            "||" => (left != 0 || right != 0).into(),
            "&&" => (left != 0 && right != 0).into(),
            // A comparison that holds is all ones.
            "==" => -i64::from(left == right),
            "!=" => -i64::from(left != right),
            "<=" => -i64::from(left <= right),
            ">=" => -i64::from(left >= right),
            "<" => -i64::from(left < right),
            ">" => -i64::from(left > right),
            "+" => left.wrapping_add(right),
            "-" => left.wrapping_sub(right),
            "|" => left | right,
            "&" => left & right,
            "^" => left ^ right,
            "*" => left.wrapping_mul(right),
            "/" => left.checked_div(right)?,
            "%" => left.checked_rem(right)?,
            "<<" => left.checked_shl(right.try_into().ok()?)?,
            _ => (left as u64).checked_shr(right.try_into().ok()?)? as i64,
        };
    }
    Some(left)
}

fn term(rest: &mut &str, depth: u32) -> Option<i64> {
    let text = rest.trim_start();
    let length = text.find(|character: char| !character.is_ascii_alphanumeric()).unwrap_or(text.len());
    if length > 0 {
        let digits;
        (digits, *rest) = text.split_at(length);
        let (radix, digits) = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
            [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
            [b'0', ..] => (8, digits),
            _ => (10, digits),
        };
        return u64::from_str_radix(digits, radix).ok().map(|number| number as i64);
    }
    *rest = text.get(1..).filter(|_| depth < DEEPEST_EXPRESSION)?;
    match text.as_bytes()[0] {
        b'-' => term(rest, depth + 1).map(i64::wrapping_neg),
        b'~' => term(rest, depth + 1).map(|number| !number),
        b'(' => {
            let number = expression(rest, 0, depth + 1)?;
            *rest = rest.trim_start().strip_prefix(')')?;
            Some(number)
        }
        _ => None,
    }
}

/// A number below `limit`.
pub(super) fn below(text: &str, limit: u32) -> Parsed<u32> {
    u32::try_from(integer(text)?).ok().filter(|&number| number < limit).ok_or(format!("`{text}` is out of range"))
}

pub(super) fn position(names: &[&str], word: &str) -> Parsed<u32> {
    names.iter().position(|name| *name == word).map(|index| index as u32).ok_or(format!("`{word}` is not known here"))
}

fn named(names: &[(&str, i64)], word: &str) -> Parsed<i64> {
    names.iter().find(|known| known.0 == word).map_or_else(|| integer(word), |known| Ok(known.1))
}

/// Each `name(argument)` of a list.
fn fields(text: &str) -> impl Iterator<Item = Parsed<(&str, &str)>> {
    text.split_inclusive(')').map(|field| {
        let field = field.trim_start_matches([' ', '\t', ',', '&', '|']);
        let parts = field.strip_suffix(')').and_then(|field| field.split_once('('));
        parts.map(|(name, argument)| (name.trim(), argument.trim())).ok_or(format!("`{field}` is not known here"))
    })
}

pub(super) fn simm16(text: &str, operation: Operation, target: Target) -> Parsed<u16> {
    if let Ok(number) = integer(text) {
        return Ok(within(number, 16, text)? as u16);
    }
    let bits = match operation {
        _ if text.is_empty() => return Err("there are too few operands".to_owned()),
        Operation::S_WAITCNT => {
            let mut waits = Waits::NONE;
            for field in fields(text) {
                let (name, count) = field?;
                let counters = [Counter::Load, Counter::Lds, Counter::Export];
                let counter = counters[position(&["vmcnt", "lgkmcnt", "expcnt"], name)? as usize];
                waits.require(counter, below(count, u32::from(counter.limit(target)) + 1)? as u8);
            }
            waits.packed(target).into()
        }
        Operation::S_WAITCNT_DEPCTR => fields(text).try_fold(Dependency::NOTHING.into(), |bits: u32, field| {
            let (name, count) = field?;
            let index = position(&Dependency::ALL.map(Dependency::name), name.trim_start_matches("depctr_"))?;
            let mask = u32::from(Dependency::ALL[index as usize].mask());
            Parsed::Ok(bits & !mask | below(count, 1 << mask.count_ones())? << mask.trailing_zeros())
        })?,
        Operation::S_DELAY_ALU => fields(text).try_fold(0, |bits, field| {
            let (name, value) = field?;
            let part = position(&["instid0", "instskip", "instid1"], name)? as usize;
            Parsed::Ok(bits | position(if part == 1 { &DELAY_SKIPS } else { &DELAY_CAUSES }, value)? << [0, 4, 7][part])
        })?,
        _ => named_immediate(text, target)?,
    };
    Ok(within(bits.into(), 16, text)? as u16)
}

fn named_immediate(text: &str, target: Target) -> Parsed<u32> {
    if let Some(message) = call(text, "sendmsg") {
        return within(named(&MESSAGES, message)?, 8, text);
    } else if let Some(modes) = call(text, "gpr_idx") {
        let mut modes = modes.split(',').map(str::trim).filter(|mode| !mode.is_empty());
        return modes.try_fold(0, |bits, mode| Ok(bits | 1 << position(&["SRC0", "SRC1", "SRC2", "DST"], mode)?));
    }
    let arguments = call(text, "hwreg").ok_or(format!("`{text}` is not a number"))?;
    let (name, offset, width) = match arguments.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [name] => (name, "0", "32"),
        [name, offset, width] => (name, offset, width),
        _ => return Err("`hwreg` takes a register, or a register, an offset and a width".to_owned()),
    };
    let name = name.trim_start_matches("HW_REG_").trim_start_matches("WAVE_");
    let known = if target.generation() == Generation::Gfx12 { &HARDWARE_REGISTERS[..2] } else { &HARDWARE_REGISTERS };
    let width = below(width, 33)?.checked_sub(1).ok_or("a width cannot be zero")?;
    Ok(within(named(known, name)?, 6, name)? & 63 | below(offset, 32)? << 6 | width << 11)
}

/// The offset of a `ds_swizzle_b32`, from the arguments of `swizzle(...)`.
pub(super) fn swizzle(arguments: &str) -> Parsed<u32> {
    let masks = |and: u32, or: u32, xor: u32| and | or << 5 | xor << 10;
    let group = |text: &str| below(text, 33).ok().filter(|size| size.is_power_of_two()).ok_or("not a group size");
    match arguments.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        ["QUAD_PERM", a, b, c, d] => {
            Ok(0x8000 | below(a, 4)? | below(b, 4)? << 2 | below(c, 4)? << 4 | below(d, 4)? << 6)
        }
        ["SWAP", size] => Ok(masks(31, 0, group(size)? & 31)),
        ["REVERSE", size] => Ok(masks(31, 0, group(size)? - 1)),
        ["BROADCAST", size, lane] => Ok(masks(32 - group(size)?, below(lane, group(size)?)?, 0)),
        ["BITMASK_PERM", mask] if mask.len() == 7 => {
            let bits =
                |set: &str| mask.trim_matches('"').chars().fold(0, |bits, it| bits << 1 | u32::from(set.contains(it)));
            Ok(masks(bits("pi"), bits("1"), bits("i")))
        }
        _ => Err(format!("`swizzle({arguments})` is not known")),
    }
}
