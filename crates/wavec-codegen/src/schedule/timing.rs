//! What the scheduler assumes of each instruction. The figures are rough, and count issue slots: four cycles on gfx9,
//! and one on RDNA.

use wavec_isa::{Generation, OpFlags, Opcode, Operation, Target};
use wavec_mir::Inst;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Alu,
    /// From LDS or the scalar cache.
    NearLoad,
    FarLoad,
    Matrix,
    /// A store, a barrier, or anything else with an effect.
    Effect,
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub kind: Kind,
    /// Until the result can be read.
    pub latency: u16,
    /// It needs its sources this much sooner than other instructions do.
    pub lead: u8,
}

impl Timing {
    pub const NONE: Timing = Timing { kind: Kind::Alu, latency: 0, lead: 0 };

    /// Of two instructions that move as one.
    #[inline]
    pub fn with(self, other: Timing) -> Timing {
        let kind = if self.kind != Kind::Effect && other.kind != Kind::Alu { other.kind } else { self.kind };
        Timing { kind, latency: self.latency.max(other.latency), lead: self.lead.max(other.lead) }
    }
}

pub struct Latencies {
    target: Target,
    vector: u16,
}

impl Latencies {
    pub fn new(target: Target) -> Latencies {
        // Dual issue will bring instructions closer together.
        let pairs = target.generation() >= Generation::Gfx11 && target.wave_size == 32;
        Latencies {
            target,
            vector: if pairs {
                8
            } else if target.is_rdna() {
                5
            } else {
                1
            },
        }
    }

    #[inline]
    pub fn of(&self, inst: &Inst) -> Timing {
        const UNUSUAL: OpFlags = (OpFlags::MEMORY.union(OpFlags::SIDE_EFFECTS).union(OpFlags::DPP))
            .union(OpFlags::MFMA.union(OpFlags::WMMA).union(OpFlags::SWMMAC))
            .union(OpFlags::TRANS.union(OpFlags::COMPARE));
        if inst.opcode.flags() & (OpFlags::VALU | UNUSUAL) == OpFlags::VALU && !reads_one_lane(inst) {
            return Timing { latency: self.vector, ..Timing::NONE };
        }
        self.of_unusual(inst)
    }

    fn of_unusual(&self, inst: &Inst) -> Timing {
        let by_family = |gfx9: u16, rdna: u16| if self.target.is_rdna() { rdna } else { gfx9 };
        let (kind, latency) = match inst.opcode {
            _ if inst.is(OpFlags::VMEM) => (Kind::FarLoad, by_family(120, 320)),
            _ if inst.is(OpFlags::DS | OpFlags::SMEM) => (Kind::NearLoad, by_family(24, 48)),
            opcode if inst.is(OpFlags::MFMA) => {
                (Kind::Matrix, u16::from(opcode.mfma_passes(inst.modifiers, self.target)) + 2)
            }
            _ if inst.is(OpFlags::WMMA | OpFlags::SWMMAC) => (Kind::Matrix, 4),
            _ if inst.is(OpFlags::TRANS) => (Kind::Alu, self.vector + by_family(1, 5)),
            _ if inst.is(OpFlags::VALU) && inst.is(OpFlags::COMPARE) => (Kind::Alu, self.vector + by_family(2, 0)),
            _ if inst.is(OpFlags::VALU) => (Kind::Alu, self.vector),
            Opcode::IMPLICIT_DEF => (Kind::Alu, 0),
            _ => (Kind::Alu, by_family(1, 2)),
        };
        let reads_lanes = inst.is(OpFlags::DPP | OpFlags::MFMA) || reads_one_lane(inst);
        Timing {
            kind: if is_effect(inst) { Kind::Effect } else { kind },
            latency,
            lead: if reads_lanes && !self.target.is_rdna() { 2 } else { 0 },
        }
    }
}

#[inline]
fn reads_one_lane(inst: &Inst) -> bool {
    matches!(inst.operation(), Operation::V_READLANE_B32 | Operation::V_READFIRSTLANE_B32)
}

pub fn is_effect(inst: &Inst) -> bool {
    inst.is(OpFlags::MAY_STORE)
        || inst.access.is_ordered()
        || inst.is(OpFlags::SIDE_EFFECTS) && !inst.is(OpFlags::MEMORY)
}
