//! Registers and constants, with the modifiers that are written round them.

use super::immediate;
use crate::encode::takes_constants;
use crate::{Bank, Field, Modifiers, Opcode, OperandInfo, Reg, RegisterName, Target, Value, ValueType, inline_code};

/// The text between `name(` and the final `)`.
pub(super) fn call<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    Some(word.strip_prefix(name)?.trim_start().strip_prefix('(')?.strip_suffix(')')?.trim())
}

pub(super) fn read(
    mut word: &str,
    opcode: Opcode,
    info: &OperandInfo,
    modifiers: &mut Modifiers,
    target: Target,
) -> Result<Value, String> {
    if !info.accepts_register() && !takes_constants(info) {
        return immediate::simm16(word, opcode.operation(), target).map(|bits| Value::Constant(bits.into()));
    }
    type Unwrap = fn(&str) -> Option<&str>;
    let wrappers: [(Field, Unwrap); 3] = [
        (Field::Sext, |word| call(word, "sext")),
        (Field::Neg, |word| {
            let is_register = |rest: &&str| rest.starts_with(|first: char| first.is_alphabetic() || first == '|');
            call(word, "neg").or(word.strip_prefix('-').filter(is_register))
        }),
        (Field::Abs, |word| call(word, "abs").or_else(|| word.strip_prefix('|')?.strip_suffix('|'))),
    ];
    for (field, unwrap) in wrappers {
        if let Some(inner) = unwrap(word) {
            let (field, source) = match info.dual_negation().filter(|_| field == Field::Neg) {
                Some(own) => (own, Some(0)),
                None => (field, info.source_index()),
            };
            let source = source.filter(|_| opcode.has_field(field));
            *modifiers = modifiers.with_bit(field, source.ok_or(format!("`{word}` cannot have this modifier"))?, true);
            word = inner;
        }
    }
    let half = word.strip_suffix(".l").or(word.strip_suffix(".h")).filter(|_| info.is_half());
    if half.is_some() {
        *modifiers = modifiers.with_bit(Field::OpSel, info.half_bit(), word.ends_with('h'));
    }
    match register(half.unwrap_or(word), target) {
        Some((reg, dwords)) if dwords == info.written_dwords(target) || dwords == 0 => Ok(Value::Reg(reg)),
        Some(_) => Err(format!("`{word}` is the wrong size: the operand has {} dwords", info.dwords(target))),
        None => constant(word, info).map(|value| match value {
            Value::Constant(bits)
                if opcode.splats_constants(target) && inline_code(bits, info.value_type).is_some() =>
            {
                Value::Constant((bits & 0xffff) * 0x1_0001)
            }
            value => value,
        }),
    }
}

/// The first register and the size, which is zero for the few that serve at any size.
pub(super) fn register(word: &str, target: Target) -> Option<(Reg, u8)> {
    let digits = word.find(|character: char| character == '[' || character.is_ascii_digit()).unwrap_or(0);
    let (base, count) = match &word[..digits] {
        "s" => (Reg::sgpr(0), u32::from(target.register_count(Bank::Sgpr)) as i64),
        "v" => (Reg::vgpr(0), target.register_count(Bank::Vgpr).into()),
        "a" | "acc" => (Reg::new(Bank::Agpr, 0), 256),
        "ttmp" => (Reg::ttmp(0), 16),
        _ => return special_register(word, target),
    };
    let range = word[digits..].strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&word[digits..]);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let (first, last) = (immediate::integer(first).ok()?, immediate::integer(last).ok()?);
    ((0..Reg::PER_BANK.into()).contains(&first) && first <= last && last < count.min(first.saturating_add(32)))
        .then(|| (base.plus(first as u16), (last - first + 1) as u8))
}

fn special_register(word: &str, target: Target) -> Option<(Reg, u8)> {
    if !word.starts_with(char::is_alphabetic) {
        return None;
    }
    let pairs = [102, 104, 106, 126].into_iter().flat_map(|code| [(code, 2), (code, 1), (code + 1, 1)]);
    let sources = [125, 230, 231, 235, 236, 237, 238, 251, 252, 253].map(|code| (code, 0));
    pairs.chain([(124, 1)]).chain(sources).map(|(code, dwords)| (Reg(code), dwords)).find(|&(reg, dwords)| {
        let name = RegisterName { reg, dwords, target }.to_string();
        name == word || name.strip_prefix("src_") == Some(word)
    })
}

fn constant(word: &str, info: &OperandInfo) -> Result<Value, String> {
    let value_type = info.value_type;
    if let Some(inner) = call(word, "lit64") {
        return immediate::integer(inner).map(|bits| Value::Literal64(bits as u64));
    }
    if let Some(inner) = call(word, "lit") {
        return match constant(inner, info)? {
            Value::Constant(bits) => Ok(Value::Literal(value_type.literal_for(bits).unwrap_or(bits as u32))),
            literal => Ok(literal),
        };
    }
    let is_float =
        word.contains(['.', 'e']) && word.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
    if let (true, Ok(number)) = (is_float, word.parse::<f64>()) {
        let single = u64::from((number as f32).to_bits());
        return Ok(Value::Constant(match value_type {
            ValueType::I64 | ValueType::F64 => number.to_bits(),
            ValueType::F16 | ValueType::PackedF16 => half::f16::from_f64(number).to_bits().into(),
            // The inline 1/(2 pi) is cut short, not rounded.
            ValueType::BF16 | ValueType::PackedBF16 if inline_code(single, ValueType::F32).is_some() => single >> 16,
            ValueType::BF16 | ValueType::PackedBF16 => half::bf16::from_f64(number).to_bits().into(),
            _ => single,
        }));
    }
    let bits = immediate::integer(word).map_err(|_| format!("`{word}` is neither a register nor a number"))? as u64;
    let is_wide = matches!(value_type, ValueType::I64 | ValueType::F64);
    // A 32-bit number for a 64-bit operand spells the literal itself.
    let spells_literal = is_wide && inline_code(bits, value_type).is_none() && crate::operand::fits(bits, 32);
    Ok(if spells_literal { Value::Literal(bits as u32) } else { Value::Constant(bits) })
}
