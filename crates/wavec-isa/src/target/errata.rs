//! The faults that only some processors have. `docs/errata.md` gives each one's source and cure.

use crate::Target;

macro_rules! errata {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Erratum { $($(#[$doc])* $variant,)* }

        impl Erratum {
            pub const ALL: &[Erratum] = &[$(Erratum::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self { $(Erratum::$variant => $name,)* }
            }
        }
    };
}

errata! {
    /// A wave cannot take a page fault while it stands at a barrier.
    FaultAtBarrier "fault-at-barrier",
    /// A scratch access with an SGPR base and a negative offset takes a page fault.
    NegativeScratchOffset "negative-scratch-offset",
    /// An MFMA on doubles hides the VGPR write before it from memory instructions.
    DgemmHidesWrite "dgemm-hides-write",
    /// A 64-bit shift reads a wrong amount from the last VGPR that the wave owns.
    ShiftAmountInLastVgpr "shift-amount-in-last-vgpr",
    /// Results pass between vector instructions by paths that nothing interlocks.
    UncheckedForwarding "unchecked-forwarding",
    /// A wide store reads its data one wait state later, so that an SGPR offset no longer covers the delay.
    LateStoreData "late-store-data",
    /// The VOP1 form of a conversion from one 8-bit float is unreliable.
    PlainFp8Conversion "plain-fp8-conversion",
    /// An MFMA misreads an accumulator that is a constant.
    ConstantAccumulator "constant-accumulator",
    /// A scalar instruction overwrites an SGPR that a vector access has yet to read.
    AccessThenScalarWrite "access-then-scalar-write",
    /// A vector instruction overwrites an SGPR that a scalar load has yet to read.
    ScalarLoadThenWrite "scalar-load-then-write",
    /// A vector instruction overwrites exec before another kind has read it.
    ExecReadThenCmpx "exec-read-then-cmpx",
    /// An access to LDS and one to memory disturb each other where a branch lies between them.
    AccessesRoundBranch "accesses-round-branch",
    /// A branch by 63 dwords goes astray.
    BranchOf63 "branch-of-63",
    PrefetchHangs "prefetch-hangs",
    IgnoredFlatOffset "ignored-flat-offset",
    /// On a workgroup processor, an access of several dwords to LDS needs their whole alignment.
    MisalignedLds "misaligned-lds",
    /// A scratch access misreads a negative offset that is no multiple of four.
    OddNegativeScratchOffset "odd-negative-scratch-offset",
    FloatAtomicThenDenormMode "float-atomic-then-denorm-mode",
    CmpxThenPermlane "cmpx-then-permlane",
    TransThenValu "trans-then-valu",
    /// Only in wave64.
    PartialForwarding "partial-forwarding",
    /// Only in wave64.
    MaskReadThenWrite "mask-read-then-write",
    /// A dual instruction loses an interlock when one port reads two even VGPRs, or two odd ones.
    DualSourceParity "dual-source-parity",
    /// A privileged wave takes `s_trap 2` for a no-op.
    IgnoredTrap "ignored-trap",
    /// A 64-bit multiply-add may read its own result in place of a source.
    MadReadsOwnResult "mad-reads-own-result",
    /// In wave32, fewer than sixteen SGPRs are filled wrongly at launch.
    FewUserSgprs "few-user-sgprs",
    /// A scratch access goes astray when its vector and scalar parts carry out of their two low bits.
    ScratchAddressCarry "scratch-address-carry",
    SgprReadThenWrite "sgpr-read-then-write",
    StateWriteThenGetreg "state-write-then-getreg",
    /// A wave's first vector access must be in no clause.
    FirstAccessInClause "first-access-in-clause",
    /// A read of the scratch base gets what was just written to `s102` or `s103`.
    StaleScratchBase "stale-scratch-base",
    /// No more than eleven tensor copies of a wave may be in flight.
    CrowdedTensorCopies "crowded-tensor-copies",
}

/// A set of errata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errata(u64);

impl Errata {
    pub const NONE: Errata = Errata(0);

    #[must_use]
    pub const fn and(mut self, mut errata: &[Erratum]) -> Errata {
        while let [first, rest @ ..] = errata {
            (self.0, errata) = (self.0 | 1 << *first as u8, rest);
        }
        self
    }

    #[inline]
    pub const fn contains(self, erratum: Erratum) -> bool {
        self.0 >> erratum as u8 & 1 != 0
    }
}

impl Target {
    /// Whether the erratum can show in this target's modes.
    #[inline]
    pub const fn has_erratum(self, erratum: Erratum) -> bool {
        self.description().errata.contains(erratum)
            && match erratum {
                Erratum::PartialForwarding | Erratum::MaskReadThenWrite => self.wave_size == 64,
                Erratum::DualSourceParity | Erratum::FewUserSgprs => self.wave_size == 32,
                Erratum::MisalignedLds => !self.cu_mode,
                _ => true,
            }
    }
}
