//! The kind of each instruction, and its latency where only latency counts. The figures are rough, and count turns to
//! issue: four cycles on gfx9, and one on RDNA.

use wavec_isa::{Erratum, Feature, OpFlags, Opcode, Operation, Target};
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
    /// The wait states before its result can be read.
    pub trail: u8,
    pub is_transcendental: bool,
}

impl Timing {
    pub const NONE: Timing = Timing { kind: Kind::Alu, latency: 0, lead: 0, trail: 0, is_transcendental: false };

    /// Of two instructions that move as one.
    #[inline]
    pub fn with(self, other: Timing) -> Timing {
        let kind = if self.kind != Kind::Effect && other.kind != Kind::Alu { other.kind } else { self.kind };
        Timing {
            kind,
            latency: self.latency.max(other.latency),
            lead: self.lead.max(other.lead),
            trail: self.trail.max(other.trail),
            is_transcendental: self.is_transcendental | other.is_transcendental,
        }
    }
}

/// Turns until a result can be read.
struct Figures {
    vector: u16,
    scalar: u16,
    /// Beyond that of other vector instructions.
    transcendental: u16,
    comparison: u16,
}

/// Where a wave gets one turn in four cycles, which hides the depth of the pipeline.
const QUARTER_RATE: Figures = Figures { vector: 1, scalar: 1, transcendental: 1, comparison: 2 };
const FULL_RATE: Figures = Figures { vector: 5, scalar: 2, transcendental: 5, comparison: 0 };
/// Dual issue will bring instructions closer together.
const DUAL_RATE: Figures = Figures { vector: 8, ..FULL_RATE };
/// A load from LDS seldom comes alone, and then waits this many turns for those before it.
const NEAR_QUEUEING: u16 = 8;
/// The wait states between a write and a read across lanes, where nothing interlocks them.
const CROSS_LANE_LEAD: u8 = 2;

pub struct Latencies {
    target: Target,
    figures: Figures,
}

impl Latencies {
    pub fn new(target: Target) -> Latencies {
        let figures = match target.description().rates.turn {
            1 if target.can_dual_issue() => DUAL_RATE,
            1 => FULL_RATE,
            _ => QUARTER_RATE,
        };
        Latencies { target, figures }
    }

    #[inline]
    pub fn of(&self, inst: &Inst) -> Timing {
        const UNUSUAL: OpFlags = (OpFlags::MEMORY.union(OpFlags::SIDE_EFFECTS).union(OpFlags::DPP))
            .union(OpFlags::MFMA.union(OpFlags::WMMA).union(OpFlags::SWMMAC))
            .union(OpFlags::TRANS.union(OpFlags::COMPARE).union(OpFlags::PACKED));
        if inst.opcode.flags() & (OpFlags::VALU | UNUSUAL) == OpFlags::VALU && !reads_other_lanes(inst) {
            return Timing { latency: self.figures.vector, ..Timing::NONE };
        }
        self.of_unusual(inst)
    }

    fn of_unusual(&self, inst: &Inst) -> Timing {
        let (figures, rates) = (&self.figures, &self.target.description().rates);
        let turns = |cycles: u16| cycles / u16::from(rates.turn);
        let (kind, latency) = match inst.opcode {
            _ if inst.is(OpFlags::VMEM) => (Kind::FarLoad, turns(rates.memory_latency)),
            _ if inst.is(OpFlags::DS | OpFlags::SMEM) => (Kind::NearLoad, turns(rates.lds_latency) + NEAR_QUEUEING),
            _ if inst.is(OpFlags::MFMA | OpFlags::WMMA | OpFlags::SWMMAC) => (Kind::Matrix, 0),
            _ if inst.is(OpFlags::TRANS) => (Kind::Alu, figures.vector + figures.transcendental),
            _ if inst.is(OpFlags::VALU) && inst.is(OpFlags::COMPARE) => {
                (Kind::Alu, figures.vector + figures.comparison)
            }
            _ if inst.is(OpFlags::VALU) => (Kind::Alu, figures.vector),
            Opcode::IMPLICIT_DEF => (Kind::Alu, 0),
            _ => (Kind::Alu, figures.scalar),
        };
        let reads_lanes = inst.is(OpFlags::DPP | OpFlags::MFMA) || reads_other_lanes(inst);
        Timing {
            kind: if is_effect(inst) { Kind::Effect } else { kind },
            latency,
            lead: if reads_lanes && !self.target.has_feature(Feature::Interlocks) { CROSS_LANE_LEAD } else { 0 },
            trail: u8::from(
                inst.is(OpFlags::TRANS | OpFlags::PACKED) && self.target.has_erratum(Erratum::UncheckedForwarding),
            ),
            is_transcendental: inst.is(OpFlags::TRANS),
        }
    }
}

#[inline]
fn reads_other_lanes(inst: &Inst) -> bool {
    matches!(
        inst.operation(),
        Operation::V_READLANE_B32
            | Operation::V_READFIRSTLANE_B32
            | Operation::V_PERMLANE32_SWAP_B32
            | Operation::V_PERMLANE16_SWAP_B32
    )
}

pub fn is_effect(inst: &Inst) -> bool {
    inst.is(OpFlags::MAY_STORE)
        || inst.access.is_ordered()
        || inst.is(OpFlags::SIDE_EFFECTS) && !inst.is(OpFlags::MEMORY)
}
