//! One row for each processor. `CONTRIBUTING.md` says how to add one.

use self::Processor::*;
use super::Erratum::*;
use super::Feature::*;
use super::description::{BufferFormats, Caches, Description, Generation, MatrixUnit, Prefetch, RegisterFiles};
use super::{Errata, Features, Rates};

macro_rules! processors {
    ($($variant:ident => $row:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Processor { $($variant,)* }

        impl Processor {
            pub const ALL: [Processor; ROWS.len()] = [$(Processor::$variant,)*];
        }

        const ROWS: &[Description] = &[$($row,)*];
    };
}

processors! {
    Gfx900 => GFX9.of(GFX900, "Radeon RX Vega 56 and 64, Instinct MI25"),
    Gfx902 => GFX9.of(GFX902, "Ryzen 2000 and 3000 APUs"),
    Gfx904 => Description { opcodes: "904", ..GFX9 }.of(GFX904, "Radeon Pro Vega 16 and 20"),
    Gfx906 => Description { opcodes: "906", ..GFX9 }.of(GFX906, "Radeon VII, Instinct MI50 and MI60"),
    Gfx908 => CDNA1.of(GFX908, "Instinct MI100"),
    Gfx909 => GFX9.of(GFX909, "Athlon and Ryzen 3 APUs (Raven 2)"),
    Gfx90a => Description { errata: CDNA2.errata.and(&[DgemmHidesWrite]), ..CDNA2 }.of(GFX90A, "Instinct MI210 and MI250"),
    Gfx90c => GFX9.of(GFX90C, "Ryzen 4000 and 5000 APUs"),
    Gfx942 => Description { features: CDNA3.features.and(&[FnuzFloats]), ..CDNA3 }.of(GFX942, "Instinct MI300 and MI325"),
    Gfx950 => CDNA4.of(GFX950, "Instinct MI350 and MI355"),
    Gfx1010 => RDNA1.of(GFX1010, "Radeon RX 5600 and 5700"),
    Gfx1011 => Description { opcodes: "1011", ..RDNA1 }.of(GFX1011, "Radeon Pro V520 and 5600M"),
    Gfx1012 => Description { opcodes: "1011", ..RDNA1 }.of(GFX1012, "Radeon RX 5300 and 5500"),
    Gfx1013 => RDNA1.of(GFX1013, "BC-250"),
    Gfx1030 => RDNA2.of(GFX1030, "Radeon RX 6800 and 6900"),
    Gfx1031 => RDNA2.of(GFX1031, "Radeon RX 6700"),
    Gfx1032 => RDNA2.of(GFX1032, "Radeon RX 6600"),
    Gfx1033 => RDNA2.of(GFX1033, "Steam Deck"),
    Gfx1034 => RDNA2.of(GFX1034, "Radeon RX 6400 and 6500"),
    Gfx1035 => RDNA2.of(GFX1035, "Radeon 660M and 680M"),
    Gfx1036 => RDNA2.of(GFX1036, "Ryzen 7000 and 9000 desktop processors"),
    Gfx1100 => RDNA3.of(GFX1100, "Radeon RX 7900"),
    Gfx1101 => RDNA3.of(GFX1101, "Radeon RX 7700 and 7800"),
    Gfx1102 => RDNA3.of(GFX1102, "Radeon RX 7600"),
    Gfx1103 => RDNA3.of(GFX1103, "Radeon 740M, 760M and 780M"),
    Gfx1150 => RDNA3_5.of(GFX1150, "Radeon 880M and 890M (Strix Point)"),
    Gfx1151 => RDNA3_5.of(GFX1151, "Radeon 8050S and 8060S (Strix Halo)"),
    Gfx1152 => RDNA3_5.of(GFX1152, "Radeon 840M and 860M (Krackan Point)"),
    Gfx1153 => RDNA3_5.of(GFX1153, "Radeon 820M"),
    Gfx1200 => RDNA4.of(GFX1200, "Radeon RX 9060"),
    Gfx1201 => RDNA4.of(GFX1201, "Radeon RX 9070"),
    Gfx1250 => CDNA5.of(GFX1250, "Instinct MI450 series"),
    Gfx9Generic => Description { opcodes: "9-generic", ..GFX9 }
        .shared_by(GFX9_GENERIC, &[Gfx900, Gfx902, Gfx904, Gfx906, Gfx909, Gfx90c]),
    // gfx950's MFMAs take the longer.
    Gfx94Generic => Description {
        opcodes: "9-4-generic",
        errata: CDNA3.errata.and(&[PlainFp8Conversion]),
        matrix_unit: CDNA4.matrix_unit,
        ..CDNA3
    }
    .shared_by(GFX9_4_GENERIC, &[Gfx942, Gfx950]),
    Gfx101Generic => RDNA1.shared_by(GFX10_1_GENERIC, &[Gfx1010, Gfx1011, Gfx1012, Gfx1013]),
    Gfx103Generic => RDNA2.shared_by(GFX10_3_GENERIC, &[Gfx1030, Gfx1031, Gfx1032, Gfx1033, Gfx1034, Gfx1035, Gfx1036]),
    Gfx11Generic => RDNA3.shared_by(GFX11_GENERIC, &[Gfx1100, Gfx1101, Gfx1102, Gfx1103, Gfx1150, Gfx1151, Gfx1152, Gfx1153]),
    Gfx12Generic => RDNA4.shared_by(GFX12_GENERIC, &[Gfx1200, Gfx1201]),
}

/// What LLVM's definitions say of a processor. `cargo xtask isa-table` writes them to `table/processors.txt`.
#[derive(Clone, Copy)]
struct Listed {
    name: &'static str,
    elf_number: u8,
    /// It has half as many VGPRs again as its architecture.
    has_large_file: bool,
    features: &'static [super::Feature],
    errata: &'static [super::Erratum],
}

include!(concat!(env!("OUT_DIR"), "/listed.rs"));

impl Description {
    /// A processor of this architecture.
    const fn of(mut self, listed: Listed, products: &'static str) -> Description {
        (self.name, self.elf_number, self.products) = (listed.name, listed.elf_number, products);
        (self.features, self.errata) = (self.features.and(listed.features), self.errata.and(listed.errata));
        self.registers.vgprs_per_simd += if listed.has_large_file { self.registers.vgprs_per_simd / 2 } else { 0 };
        self
    }

    const fn shared_by(self, listed: Listed, members: &'static [Processor]) -> Description {
        Description { members, ..self.of(listed, "") }
    }
}

// Each architecture, without what is listed for its processors. The errata here are those that LLVM has no feature for.

const GFX9: Description = Description {
    name: "",
    products: "",
    members: &[],
    elf_number: 0,
    generation: Generation::Gfx9,
    opcodes: "900",
    features: Features::NONE
        .and(&[IeeeModeBits, PooledSgprs, IndexMode, ApertureRegister, SoftClauses, Sdwa, ShortScalarCompares])
        .and(&[OrderedLoadResults, UnorderedFlatAccesses, StaleVccz, LdsDma, UnalignedFlatLds, DppAcrossRows]),
    errata: Errata::NONE.and(&[FaultAtBarrier]),
    registers: RegisterFiles { sgprs: 102, vgprs: 256, vgprs_per_simd: 256, vgpr_blocks: 64, waves_per_simd: 10 },
    lds_bytes: 64 << 10,
    scratch_bytes: 1024 * ((1 << 13) - 1),
    global_offset_bits: 13,
    flat_offset_bits: 12,
    scratch_offset_bits: 12,
    buffer_formats: BufferFormats::TwoFields,
    caches: Caches::OneLevel,
    prefetch: Prefetch { line_bytes: 64, lines: 0, launch_bits: 0 },
    longest_clause: 0,
    matrix_unit: MatrixUnit::None,
    rates: Rates {
        turn: 4,
        taken_branch: 20,
        transcendental: 16,
        matrix_start: 4,
        matrix_drain: 12,
        matrix_bank_conflict: 0,
        simds: 4,
        lds_bytes_per_cycle: 128,
        lds_wide_read_phases: &[0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000],
        lds_latency: 60,
        lds_queue: 8,
        lds_write_issue: 8,
        cache_bytes_per_cycle: 64,
        memory_latency: 560,
        memory_queue: 12,
        bytes_in_flight: 32 << 10,
        scalar_load_latency: 60,
    },
};

const CDNA1: Description = Description {
    opcodes: "908",
    features: GFX9.features.and(&[Agprs]),
    matrix_unit: MatrixUnit::Mfma { version: 1 },
    ..GFX9
};

const CDNA2: Description = Description {
    opcodes: "90a",
    features: GFX9
        .features
        .and(&[ThreadgroupSplit, Agprs, UnifiedVgprs, AlignedVectorTuples, PackedWorkitemIds, PreloadedArguments])
        .and(&[PreloadFallback, DppRowBroadcast]),
    errata: Errata::NONE.and(&[ShiftAmountInLastVgpr]),
    registers: RegisterFiles { vgprs_per_simd: 512, waves_per_simd: 8, ..GFX9.registers },
    caches: Caches::OneLevelOverWriteBack,
    prefetch: Prefetch { lines: 16, ..GFX9.prefetch },
    matrix_unit: MatrixUnit::Mfma { version: 2 },
    ..GFX9
};

const CDNA3: Description = Description {
    opcodes: "942",
    features: CDNA2.features.and(&[ArchitectedScratch, PeerAtomics, DenormalFloatAtomics]),
    errata: CDNA2.errata.and(&[UncheckedForwarding, LateStoreData]),
    caches: Caches::ScopeBits,
    matrix_unit: MatrixUnit::Mfma { version: 3 },
    ..CDNA2
};

const CDNA4: Description = Description {
    opcodes: "950",
    lds_bytes: 160 << 10,
    matrix_unit: MatrixUnit::Mfma { version: 4 },
    rates: Rates {
        transcendental: 8,
        matrix_start: 8,
        lds_bytes_per_cycle: 256,
        lds_wide_read_phases: &[0x0ff0_f00f, 0xf00f_0ff0],
        ..CDNA3.rates
    },
    ..CDNA3
};

const EVERY_RDNA: Features = Features::NONE
    .and(&[Wave32, WorkgroupProcessors, OrderingModeBits, NullRegister, KeepsHighHalves])
    .and(&[Interlocks, TwoScalarSources, StoreCounter, BufferBoundsModes, ShortHalfFma, DppRowBroadcast, DppRowXor]);
const BEFORE_RDNA4: &[super::Feature] =
    &[IeeeModeBits, ApertureRegister, ShortScalarCompares, OrderedLoadResults, HalfWavePermutes];
const SINCE_RDNA3: Features = EVERY_RDNA
    .and(&[ArchitectedScratch, PackedWorkitemIds, StoreClauses, DelayHints, DualIssue, EarlyVgprRelease])
    .and(&[CycleRegister, HoldCounter, UnalignedFlatLds, LdsCompareStore, DenormalFloatAtomics]);

const GFX10: Features = EVERY_RDNA.and(BEFORE_RDNA4).and(&[Sdwa, LdsDma]);

const RDNA1: Description = Description {
    opcodes: "1010",
    features: GFX10.and(&[SoftClauses]),
    registers: RegisterFiles { vgpr_blocks: 128, waves_per_simd: 20, ..RDNA2.registers },
    ..RDNA2
};

const RDNA2: Description = Description {
    generation: Generation::Gfx10,
    opcodes: "1030",
    features: GFX10.and(&[CycleRegister, HoldCounter]),
    errata: Errata::NONE.and(&[FloatAtomicThenDenormMode]),
    registers: RegisterFiles { sgprs: 106, vgprs: 256, vgprs_per_simd: 512, vgpr_blocks: 64, waves_per_simd: 16 },
    lds_bytes: 64 << 10,
    scratch_bytes: 1024 * ((1 << 13) - 1),
    global_offset_bits: 12,
    flat_offset_bits: 0,
    scratch_offset_bits: 12,
    buffer_formats: BufferFormats::SevenBits,
    caches: Caches::TwoLevels,
    prefetch: Prefetch { line_bytes: 64, lines: 3, launch_bits: 0 },
    longest_clause: 63,
    matrix_unit: MatrixUnit::None,
    rates: Rates {
        turn: 1,
        transcendental: 4,
        matrix_start: 0,
        matrix_drain: 0,
        simds: 2,
        lds_latency: 40,
        lds_write_issue: 0,
        cache_bytes_per_cycle: 128,
        memory_latency: 320,
        scalar_load_latency: 40,
        ..GFX9.rates
    },
    ..GFX9
};

const RDNA3: Description = Description {
    generation: Generation::Gfx11,
    opcodes: "1100",
    features: SINCE_RDNA3.and(BEFORE_RDNA4),
    errata: Errata::NONE.and(&[PartialForwarding, MaskReadThenWrite, DualSourceParity, ScratchAddressCarry]),
    scratch_bytes: 256 * ((1 << 15) - 1),
    global_offset_bits: 13,
    flat_offset_bits: 12,
    buffer_formats: BufferFormats::SixBits,
    caches: Caches::TwoLevelsOverLastLevel,
    prefetch: Prefetch { line_bytes: 128, lines: 3, launch_bits: 6 },
    longest_clause: 32,
    matrix_unit: MatrixUnit::ReplicatedWmma,
    rates: Rates { matrix_bank_conflict: 2, ..RDNA2.rates },
    ..RDNA2
};

const RDNA3_5: Description = Description { opcodes: "1150", ..RDNA3 };

const RDNA4: Description = Description {
    generation: Generation::Gfx12,
    opcodes: "1201",
    features: SINCE_RDNA3
        .and(&[ZeroExtendedPc, WideCycleRegister, ArchitectedIds, DualMovePort, SplitBarriers, SplitCounters])
        .and(&[
            OddScalarLoads,
            SignedScratchAddresses,
            BufferOffsetInRegister,
            PeerAtomics,
            ByteSelect,
            ExceptionRegister,
        ]),
    errata: Errata::NONE.and(&[SgprReadThenWrite, StateWriteThenGetreg]),
    scratch_bytes: 256 * ((1 << 18) - 1),
    global_offset_bits: 24,
    flat_offset_bits: 23,
    scratch_offset_bits: 23,
    caches: Caches::ScopeField,
    prefetch: Prefetch { launch_bits: 8, ..RDNA3.prefetch },
    matrix_unit: MatrixUnit::Wmma,
    rates: Rates { lds_wide_read_phases: &[0xff, 0xff00, 0xff_0000, 0xff00_0000], ..RDNA3.rates },
    ..RDNA3
};

/// It descends from RDNA 4, and not from the earlier CDNAs.
const CDNA5: Description = Description {
    opcodes: "1250",
    features: RDNA4
        .features
        .without(&[WorkgroupProcessors, ZeroExtendedPc, BufferBoundsModes])
        .and(&[Wave32Only, Clusters, VgprBanks, AlignedVectorTuples, PreloadedArguments, Coexecution, WideLiterals])
        .and(&[ComputeOnly, TranslationCounter, AsyncCopies, GlobalScratch, SignedVectorOffsets, LongBuffers])
        .and(&[SeveralL2s, SystemAtomics, ReplicatedScalarPairs, NamedBarriers]),
    errata: Errata::NONE.and(&[StateWriteThenGetreg, FirstAccessInClause, StaleScratchBase, CrowdedTensorCopies]),
    registers: RegisterFiles { vgprs: 1024, ..RDNA4.registers },
    lds_bytes: 320 << 10,
    matrix_unit: MatrixUnit::DeepWmma,
    rates: Rates { transcendental: 2, matrix_bank_conflict: 0, simds: 4, lds_bytes_per_cycle: 256, ..RDNA4.rates },
    ..RDNA4
};

impl Processor {
    /// One of each kind, for tests that take too long on all.
    pub const KINDS: [Processor; 12] =
        [Gfx900, Gfx906, Gfx908, Gfx90a, Gfx942, Gfx950, Gfx1010, Gfx1030, Gfx1100, Gfx1151, Gfx1201, Gfx1250];

    #[inline]
    pub const fn description(self) -> &'static Description {
        &ROWS[self as usize]
    }

    pub const fn name(self) -> &'static str {
        self.description().name
    }

    pub fn from_name(name: &str) -> Option<Processor> {
        Self::ALL.into_iter().find(|processor| processor.name() == name)
    }
}
