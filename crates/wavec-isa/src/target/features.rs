//! What a processor has or lacks, apart from its instructions, which [`Target::has`](crate::Target::has) knows.

macro_rules! features {
    ($($(#[$doc:meta])* $variant:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature { $($(#[$doc])* $variant,)* }

        impl Feature {
            pub const ALL: &[Feature] = &[$(Feature::$variant,)*];
        }
    };
}

features! {
    // Modes.
    /// Waves of 32 lanes, which are then the default, beside those of 64.
    Wave32,
    /// And no waves of 64.
    Wave32Only,
    /// A launch may group workgroups in clusters, and the ids in `ttmp` registers are then the cluster's.
    Clusters,
    /// A workgroup may spread over two compute units, which share their LDS.
    WorkgroupProcessors,
    Xnack,
    Sramecc,
    /// A workgroup's waves may run on different compute units.
    ThreadgroupSplit,
    /// The mode register has the bits `ieee` and `dx10_clamp`. Without them, a minimum prefers a number to any NaN.
    IeeeModeBits,
    /// The kernel descriptor has the bits `memory_ordered` and `forward_progress`.
    OrderingModeBits,

    // Registers.
    Agprs,
    /// AGPRs come out of the file of VGPRs. An MFMA may then accumulate in either, and memory may reach either.
    UnifiedVgprs,
    /// A tuple of VGPRs or AGPRs starts at an even one.
    AlignedVectorTuples,
    /// VCC, the scratch base and the XNACK mask come out of a wave's SGPRs, and those out of a pool on each SIMD.
    PooledSgprs,
    /// Two bits of the mode register for each operand choose among four banks of 256 VGPRs.
    VgprBanks,
    NullRegister,
    /// An instruction with a 16-bit result leaves the other half of its register alone.
    KeepsHighHalves,
    /// Registers are indexed by a mode that `s_set_gpr_idx_on` enters, and not by `v_movrel`.
    IndexMode,
    /// `s_getpc_b64` fills the top 16 bits with zeros, not with the sign.
    ZeroExtendedPc,
    /// `s_getreg` can read the apertures.
    ApertureRegister,
    /// `s_getreg` can read a count of cycles.
    CycleRegister,
    /// And its high dword.
    WideCycleRegister,
    /// The floating-point exceptions that were raised have a hardware register of their own.
    ExceptionRegister,

    // What a wave starts with.
    /// The hardware sets up the scratch base, so no kernel prologue has to.
    ArchitectedScratch,
    /// The three work-item ids arrive in `v0`, ten bits each.
    PackedWorkitemIds,
    /// The ids of the workgroup and of the wave arrive in `ttmp` registers.
    ArchitectedIds,
    /// The first kernel arguments can arrive in SGPRs.
    PreloadedArguments,
    /// Old firmware does not preload them, and enters such a kernel 256 bytes earlier.
    PreloadFallback,

    // Issue.
    /// The hardware holds an instruction back until its operands are ready, so hazards are the exception.
    Interlocks,
    /// Neighbouring memory instructions form a clause unasked.
    SoftClauses,
    /// `s_clause` may hold stores too.
    StoreClauses,
    DelayHints,
    /// In waves of 32.
    DualIssue,
    /// The second of two moves that issue together reads through another port.
    DualMovePort,
    /// A vector instruction may read two SGPRs or literals.
    TwoScalarSources,
    Sdwa,
    /// `s_cmpk`, which holds its constant in the instruction's own dword.
    ShortScalarCompares,
    SplitBarriers,
    /// A wave can give up its VGPRs while its last stores are in flight.
    EarlyVgprRelease,
    /// Transcendental operations and WMMAs run beside later vector instructions, with no interlock.
    Coexecution,
    /// An instruction of one dword may have a literal of two.
    WideLiterals,

    // The controls of DPP.
    /// Shifts and rotations of the whole wave, and broadcasts across rows.
    DppAcrossRows,
    /// One lane for its whole row.
    DppRowBroadcast,
    /// An exclusive or of the lane's number.
    DppRowXor,

    // Counters.
    /// Stores have a counter of their own.
    StoreCounter,
    /// So do LDS and scalar loads, and each counter has its own wait instruction.
    SplitCounters,
    /// There are no exports or images, and so none of their counters.
    ComputeOnly,
    /// `xcnt` counts the accesses that a page fault could run again, whose sources must not change meanwhile.
    TranslationCounter,
    /// `s_waitcnt_depctr` has the field `hold_cnt`. Without it, its fields' names spell another operand.
    HoldCounter,
    /// Vector loads write their registers in the order of issue.
    OrderedLoadResults,
    /// A flat access may leave either of its counters out of order.
    UnorderedFlatAccesses,
    /// A scalar load in flight can make `vccz` disagree with VCC.
    StaleVccz,

    // Memory.
    /// Loads from global memory straight into LDS.
    LdsDma,
    /// Copies between global memory and LDS that have a counter of their own, for which only the program waits.
    AsyncCopies,
    /// Up to 16 barriers for some of a workgroup's waves, which the descriptor allocates in fours.
    NamedBarriers,
    /// A flat address names any lane's scratch: it is the wave's base, plus the offset, plus the lane from bit 52.
    GlobalScratch,
    /// The VGPR that is added to a scalar base has a sign, and a flat access's offset counts toward its aperture.
    SignedVectorOffsets,
    /// A buffer's descriptor has a base of 57 bits, and a size of 45 that counts bytes.
    LongBuffers,
    /// An agent has several L2s, and a workgroup's waves reach their one first cache through two queues.
    SeveralL2s,
    /// A flat access needs no alignment even where it reaches LDS.
    UnalignedFlatLds,
    /// Scalar loads of one byte, two bytes and three dwords.
    OddScalarLoads,
    /// The parts of a scratch address are signed, and their sum wraps.
    SignedScratchAddresses,
    /// A buffer's descriptor chooses how its bounds are checked.
    BufferBoundsModes,
    /// A buffer access's scalar offset cannot be a constant.
    BufferOffsetInRegister,
    /// A compare-and-swap in LDS takes the new value first, as one in global memory does.
    LdsCompareStore,
    /// `ds_permute` and `ds_bpermute` stay within each half of a wave of 64.
    HalfWavePermutes,
    /// Every atomic works on a peer's fine-grained memory, below system scope.
    PeerAtomics,
    /// And at system scope: the hardware itself loops round a compare-and-swap for those that PCIe lacks.
    SystemAtomics,
    /// An atomic add of floats in global memory keeps denormals.
    DenormalFloatAtomics,

    // Arithmetic.
    /// `v_fma_f16` has forms that accumulate, or hold a constant.
    ShortHalfFma,
    /// Its 8-bit floats have no negative zero and no infinity.
    FnuzFloats,
    /// Conversions of 8-bit floats name their byte by a modifier of its own, and not by `op_sel`.
    ByteSelect,
    /// Packed arithmetic on singles takes only one dword of a scalar source, for both halves.
    ReplicatedScalarPairs,
}

/// A set of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features([u64; Feature::ALL.len().div_ceil(64)]);

impl Features {
    pub const NONE: Features = Features([0; _]);

    #[must_use]
    pub const fn and(mut self, mut features: &[Feature]) -> Features {
        while let [first, rest @ ..] = features {
            self.0[*first as usize / 64] |= 1 << (*first as usize % 64);
            features = rest;
        }
        self
    }

    #[must_use]
    pub const fn without(mut self, mut features: &[Feature]) -> Features {
        while let [first, rest @ ..] = features {
            self.0[*first as usize / 64] &= !(1 << (*first as usize % 64));
            features = rest;
        }
        self
    }

    #[inline]
    pub const fn contains(&self, feature: Feature) -> bool {
        self.0[feature as usize / 64] >> (feature as usize % 64) & 1 != 0
    }
}
