//! The numbers among an `INLINEASM`'s operands, and the comments with which LLVM explains them.

use crate::{Operand, RegFlags};

const PROPERTIES: [(u32, &str); 6] =
    [(1, "sideeffect"), (8, "mayload"), (16, "maystore"), (32, "isconvergent"), (2, "alignstack"), (64, "unwind")];
const INTEL_DIALECT: u32 = 4;
/// By a group's low three bits, from one.
const KINDS: [&str; 5] = ["reguse", "regdef", "regdef-ec", "clobber", "imm"];

/// The number that leads a group of this one operand.
pub(super) fn group_flag(operand: Operand) -> u32 {
    let kind = match operand.flags() {
        _ if !operand.is_register() => 5,
        flags if flags.contains(RegFlags::EARLY_CLOBBER) => 3,
        flags => 1 + u32::from(flags.contains(RegFlags::DEF)),
    };
    8 | kind
}

/// Comments each number that has no comment yet, unless it names a register class, whose numbers only LLVM knows.
pub(super) fn explain_asm_flags(operands: &mut [String]) {
    let Some((properties, mut groups)) = operands.get_mut(1..).and_then(<[String]>::split_first_mut) else { return };
    if let Ok(bits) = properties.parse::<u32>() {
        let names = PROPERTIES.iter().filter(|property| bits & property.0 != 0).map(|property| property.1);
        let dialect = if bits & INTEL_DIALECT == 0 { "attdialect" } else { "inteldialect" };
        *properties += &format!(" /* {} */", names.chain([dialect]).collect::<Vec<_>>().join(" "));
    }
    while let Some((flag, rest)) = groups.split_first_mut() {
        let Some(bits) = flag.split(' ').next().and_then(|digits| digits.parse::<u32>().ok()) else { return };
        if let Some(kind) =
            KINDS.get((bits as usize & 7).wrapping_sub(1)).filter(|_| bits >> 16 == 0 && !flag.contains(' '))
        {
            *flag += &format!(" /* {kind} */");
        }
        groups = rest.get_mut((bits as usize & 0xffff) / 8..).unwrap_or_default();
    }
}
