//! Finds the rare instructions that several late passes would each search for, during a walk that is made anyway.

use wavec_isa::{OpFlags, Target};
use wavec_mir::{Inst, Known};

use super::{errata, memory_model};

/// All that the survey vouches for. Whatever adds other code afterwards has to take it back.
pub const FINDINGS: Known = Known::NO_ORDERING.union(Known::NO_ERRATA).union(Known::NO_LDS_LOADS);

/// The findings that `inst` makes untrue.
#[inline]
pub fn refuted_by(inst: &Inst, target: Target) -> Known {
    let mut refuted = Known::empty();
    refuted.set(Known::NO_ERRATA, errata::may_concern(inst));
    if inst.opcode.flags() & (OpFlags::VALU | OpFlags::MEMORY | OpFlags::SIDE_EFFECTS) != OpFlags::VALU {
        refuted.set(Known::NO_ORDERING, memory_model::needs_work(inst, target));
        refuted.set(Known::NO_LDS_LOADS, inst.opcode.flags().is_lds_dma());
    }
    refuted
}
