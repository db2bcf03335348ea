//! LLVM's names for registers, subregisters and register classes.

use wavec_isa::{Bank, Feature, Reg, Target};

const BANKS: [&str; 3] = ["sgpr", "vgpr", "agpr"];

/// Registers with names of their own: the first dword, and the names of the pair, its low half and its high half.
const PAIRS: [(Reg, [&str; 3]); 2] =
    [(Reg::VCC_LO, ["vcc", "vcc_lo", "vcc_hi"]), (Reg::EXEC_LO, ["exec", "exec_lo", "exec_hi"])];
const GFX9_PAIRS: [(Reg, [&str; 3]); 2] = [
    (Reg::FLAT_SCRATCH_LO, ["flat_scr", "flat_scr_lo", "flat_scr_hi"]),
    (Reg(104), ["xnack_mask", "xnack_mask_lo", "xnack_mask_hi"]),
];
/// Operand codes that are not storage, with their names as one dword and as two.
const SOURCES: [(Reg, [&str; 2]); 14] = [
    (Reg::SCRATCH_BASE_LO, ["src_flat_scratch_base_lo", "src_flat_scratch_base"]),
    (Reg::SCRATCH_BASE_HI, ["src_flat_scratch_base_hi", "src_flat_scratch_base_hi"]),
    (Reg::ASYNC_COUNT, ["asynccnt", "asynccnt"]),
    (Reg::TENSOR_COUNT, ["tensorcnt", "tensorcnt"]),
    (Reg::M0, ["m0", "m0"]),
    (Reg::NULL, ["sgpr_null", "sgpr_null64"]),
    (Reg::SHARED_BASE, ["src_shared_base_lo", "src_shared_base"]),
    (Reg::SHARED_LIMIT, ["src_shared_limit_lo", "src_shared_limit"]),
    (Reg::PRIVATE_BASE, ["src_private_base_lo", "src_private_base"]),
    (Reg::PRIVATE_LIMIT, ["src_private_limit_lo", "src_private_limit"]),
    (Reg::VCCZ, ["src_vccz", "src_vccz"]),
    (Reg::EXECZ, ["src_execz", "src_execz"]),
    (Reg::SCC, ["scc", "scc"]),
    (Reg::MODE, ["mode", "mode"]),
];

fn pairs(target: Target) -> impl Iterator<Item = &'static (Reg, [&'static str; 3])> {
    PAIRS.iter().chain(GFX9_PAIRS.iter().filter(move |_| target.has_feature(Feature::PooledSgprs)))
}

/// The name, without its `$`.
pub fn physical_name(first: Reg, dwords: u8, target: Target) -> String {
    if let Some((_, names)) = pairs(target).find(|pair| pair.0.0 == first.0 & !1) {
        return names[if dwords > 1 { 0 } else { 1 + usize::from(first.0 & 1) }].to_owned();
    }
    if let Some((_, names)) = SOURCES.iter().find(|source| source.0 == first) {
        return names[usize::from(dwords > 1)].to_owned();
    }
    let (prefix, start) = match first {
        Reg(108..124) => ("ttmp", first.0 - 108),
        _ => (BANKS[first.bank() as usize], first.index()),
    };
    numbered(prefix, start, dwords)
}

fn numbered(prefix: &str, start: u16, count: u8) -> String {
    (start..start + u16::from(count)).map(|index| format!("{prefix}{index}")).collect::<Vec<_>>().join("_")
}

pub fn subregister_name(offset: u8, dwords: u8) -> String {
    numbered("sub", offset.into(), dwords)
}

pub(super) fn class_name(bank: Bank, dwords: u8, target: Target) -> String {
    let (bits, aligned) =
        (32 * u32::from(dwords), if target.has_feature(Feature::AlignedVectorTuples) { "_align2" } else { "" });
    match (bank, dwords) {
        (Bank::Sgpr, 1 | 2) => format!("sreg_{bits}"),
        (Bank::Sgpr, _) | (_, 1) => format!("{}_{bits}", BANKS[bank as usize]),
        (Bank::Vgpr, _) => format!("vreg_{bits}{aligned}"),
        (Bank::Agpr, _) => format!("areg_{bits}{aligned}"),
    }
}

/// The first number and the count of a name such as `sub2_sub3`.
fn parse_numbered(name: &str, prefix: &str) -> Option<(u16, u8)> {
    let end = if prefix == BANKS[Bank::Vgpr as usize] { Reg::MOST_VGPRS } else { Reg::PER_BANK };
    let start: u16 = name.split('_').next()?.strip_prefix(prefix)?.parse().ok().filter(|&start| start < end)?;
    let count = u8::try_from(name.split('_').count()).ok().filter(|&count| count <= 32)?;
    (start + u16::from(count) <= end && numbered(prefix, start, count) == name).then_some((start, count))
}

/// Takes off a final `lo16` or `hi16`, and says whether it was the high half.
pub fn split_half(name: &str) -> (&str, Option<bool>) {
    match name.strip_suffix("lo16").or(name.strip_suffix("hi16")) {
        Some(whole) => (whole.trim_end_matches('_'), Some(name.ends_with("hi16"))),
        None => (name, None),
    }
}

/// The first register and the size of a name such as `$vgpr0_vgpr1`.
pub fn parse_physical(name: &str) -> Option<(Reg, u8)> {
    let name = name.strip_prefix('$')?;
    let files = [("vgpr", Reg::vgpr(0)), ("sgpr", Reg::sgpr(0)), ("agpr", Reg::agpr(0)), ("ttmp", Reg::ttmp(0))];
    let numbered =
        |(prefix, base): (&str, Reg)| parse_numbered(name, prefix).map(|(start, count)| (base.plus(start), count));
    let pair = |(first, names): &(Reg, [&str; 3])| {
        names
            .iter()
            .position(|known| *known == name)
            .map(|part| (first.plus(u16::from(part == 2)), 1 + u8::from(part == 0)))
    };
    let source = |(reg, names): &(Reg, [&str; 2])| {
        names
            .iter()
            .position(|known| *known == name || name.strip_prefix("src_") == Some(known))
            .map(|size| (*reg, size as u8 + 1))
    };
    (files.into_iter().find_map(numbered))
        .or_else(|| PAIRS.iter().chain(&GFX9_PAIRS).find_map(pair))
        .or_else(|| SOURCES.iter().find_map(source))
}

/// The offset and the size, in dwords.
pub fn parse_subregister(name: &str) -> Option<(u8, u8)> {
    parse_numbered(name, "sub").map(|(start, count)| (start as u8, count))
}

/// The bank and the dwords of a class. A generic register, whose class names no size, may have any.
pub(super) fn parse_class(name: &str, target: Target) -> (Bank, u8) {
    let bank = match name.as_bytes() {
        [b'v', ..] | [b'a', b'v', ..] => Bank::Vgpr,
        [b'a', ..] => Bank::Agpr,
        _ => Bank::Sgpr,
    };
    let dwords = match name.split('_').find_map(|part| part.trim_start_matches("lo").parse::<u32>().ok()) {
        Some(1) if bank == Bank::Sgpr => target.mask_dwords(),
        Some(bits) => bits.div_ceil(32).clamp(1, 32) as u8,
        None => 32,
    };
    (bank, dwords)
}
