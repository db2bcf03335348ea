//! Sequences of instructions that the hardware gets wrong unless software keeps them apart.
//!
//! A [`Tracker`] follows one path through the code. The compiler joins trackers where paths meet and inserts each cure;
//! the emulator follows the path that a wave takes, and reports the hazard. Where the manuals and LLVM 22 differ, the
//! rules follow LLVM. `docs/hazards.md` lists them.

mod forwarding;
mod matrix;
mod sgpr_reads;
mod step;
mod wait_states;

pub use forwarding::Forwarding;
pub use sgpr_reads::SgprReads;
pub use step::{Span, Step};
pub use wait_states::WaitStates;

use crate::{Generation, Reg, Target};

macro_rules! hazards {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Hazard { $($variant,)* }

        impl Hazard {
            pub const ALL: &[Hazard] = &[$(Hazard::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self { $(Hazard::$variant => $name,)* }
            }
        }
    };
}

hazards! {
    ReplayedClause "replayed-clause",
    ValuSgprThenVmem "valu-sgpr-then-vmem",
    ValuSgprThenValu "valu-sgpr-then-valu",
    ValuSgprThenLaneSelect "valu-sgpr-then-lane-select",
    ValuVccThenDivFmas "valu-vcc-then-div-fmas",
    ValuExecThenDpp "valu-exec-then-dpp",
    ValuExecThenLaneAccess "valu-exec-then-lane-access",
    ValuExecThenMfma "valu-exec-then-mfma",
    VgprThenDpp "vgpr-then-dpp",
    ValuThenReadlane "valu-then-readlane",
    ValuThenPermlane "valu-then-permlane",
    ValuThenMfma "valu-then-mfma",
    ValuThenDgemmThenMemory "valu-then-dgemm-then-memory",
    TransThenValu "trans-then-valu",
    PartialWriteThenValu "partial-write-then-valu",
    WideStoreThenWrite "wide-store-then-write",
    SaluM0ThenUse "salu-m0-then-use",
    SetregThenAccess "setreg-then-access",
    DotThenAccess "dot-then-access",
    MfmaThenAccumulate "mfma-then-accumulate",
    MfmaThenRead "mfma-then-read",
    MfmaThenWrite "mfma-then-write",
    MfmaAccumulatorThenWrite "mfma-accumulator-then-write",
    DgemmThenFma "dgemm-then-fma",
    CmpxThenPermlane "cmpx-then-permlane",
    FloatAtomicThenDenormMode "float-atomic-then-denorm-mode",
    WmmaThenWmma "wmma-then-wmma",
    PartialForwarding "partial-forwarding",
    MaskReadThenWrite "mask-read-then-write",
    SgprReadThenWrite "sgpr-read-then-write",
}

/// What must come before an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cure {
    /// This many more wait states: `s_nop`, or any other instructions.
    WaitStates(u8),
    /// An `s_waitcnt_depctr` with this operand.
    Drain(u16),
    VectorNop,
    /// A move of this VGPR onto itself, where a `v_nop` is not enough.
    VectorMove(Reg),
}

pub trait Tracker: Clone + Default {
    /// A hazard that `next` would meet. There may be another once it is cured.
    fn check(&self, next: &Step, target: Target) -> Option<(Hazard, Cure)>;

    fn advance(&mut self, step: &Step, target: Target);

    /// Adds what another path has left open, and says whether any of it was new.
    fn join(&mut self, other: &Self) -> bool;

    /// Like `join`, for a block's predecessors in the order of the layout.
    fn meet(&mut self, later: &Self) {
        self.join(later);
    }

    /// Tells the number of the block whose steps follow, where there are blocks.
    fn enter(&mut self, _block: u32) {}
}

/// Every rule of a target, along one path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AllRules {
    wait_states: WaitStates,
    forwarding: Forwarding,
    sgpr_reads: SgprReads,
}

impl AllRules {
    pub fn check(&self, next: &Step, target: Target) -> Option<(Hazard, Cure)> {
        match target.generation() {
            Generation::Gfx9 => self.wait_states.check(next, target),
            Generation::Gfx10 | Generation::Gfx11 => self.forwarding.check(next, target),
            Generation::Gfx12 => self.forwarding.check(next, target).or_else(|| self.sgpr_reads.check(next, target)),
        }
    }

    pub fn advance(&mut self, step: &Step, target: Target) {
        match target.generation() {
            Generation::Gfx9 => self.wait_states.advance(step, target),
            Generation::Gfx10 | Generation::Gfx11 => self.forwarding.advance(step, target),
            Generation::Gfx12 => {
                self.forwarding.advance(step, target);
                self.sgpr_reads.advance(step, target);
            }
        }
    }
}

/// Sets `other`'s bits in `bits`, and says whether any was new.
fn include<T: Copy + PartialEq + std::ops::BitOr<Output = T>>(bits: &mut T, other: T) -> bool {
    let before = std::mem::replace(bits, *bits | other);
    before != *bits
}
