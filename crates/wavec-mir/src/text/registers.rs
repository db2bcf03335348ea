//! LLVM's names for registers, subregisters and register classes.

use wavec_isa::{Bank, Reg, Target};

const BANKS: [&str; 3] = ["sgpr", "vgpr", "agpr"];

/// Registers with names of their own: the first dword, and the names of the pair, its low half and its high half.
const PAIRS: [(Reg, [&str; 3]); 2] =
    [(Reg::VCC_LO, ["vcc", "vcc_lo", "vcc_hi"]), (Reg::EXEC_LO, ["exec", "exec_lo", "exec_hi"])];
const GFX9_PAIRS: [(Reg, [&str; 3]); 2] = [
    (Reg::FLAT_SCRATCH_LO, ["flat_scr", "flat_scr_lo", "flat_scr_hi"]),
    (Reg(104), ["xnack_mask", "xnack_mask_lo", "xnack_mask_hi"]),
];
/// Operand codes that are not storage, with their names as one dword and as two.
const SOURCES: [(Reg, [&str; 2]); 10] = [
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
    PAIRS.iter().chain(GFX9_PAIRS.iter().filter(move |_| !target.is_rdna()))
}

/// The name, without its `$`.
pub(super) fn physical_name(first: Reg, dwords: u8, target: Target) -> String {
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

pub(super) fn subregister_name(offset: u8, dwords: u8) -> String {
    numbered("sub", offset.into(), dwords)
}

pub(super) fn class_name(bank: Bank, dwords: u8, target: Target) -> String {
    let (bits, aligned) = (32 * u32::from(dwords), if target.is_cdna() { "_align2" } else { "" });
    match (bank, dwords) {
        (Bank::Sgpr, 1 | 2) => format!("sreg_{bits}"),
        (Bank::Sgpr, _) | (_, 1) => format!("{}_{bits}", BANKS[bank as usize]),
        (Bank::Vgpr, _) => format!("vreg_{bits}{aligned}"),
        (Bank::Agpr, _) => format!("areg_{bits}{aligned}"),
    }
}
