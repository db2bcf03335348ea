//! What a load, a store or an atomic does.

use wavec_ir::AtomicOp;
use wavec_isa::{Feature, Operation, Target};
use wavec_mir::{Access, AccessFlags};

/// A kind of memory, and with it the form of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    /// These two have one 64-bit address.
    Global,
    Flat,
    /// These two have one dword.
    Lds,
    Scratch,
    /// A descriptor, an offset that is checked against its bounds, and a scalar offset.
    Buffer,
    /// The same, and then an index.
    IndexedBuffer,
}

impl Space {
    pub const fn address_args(self) -> usize {
        match self {
            Space::Buffer => 3,
            Space::IndexedBuffer => 4,
            _ => 1,
        }
    }
}

/// The allocations that a pointer may lead into: a bit for each `noalias` argument of a kernel, and one for all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Objects(pub u32);

impl Objects {
    pub const ANY: Objects = Objects(u32::MAX);
    pub const SHARED: Objects = Objects(1);

    pub const fn overlaps(self, other: Objects) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub space: Space,
    pub bytes: u8,
    /// Of the address with its offset, in bytes, up to 64.
    pub align: u8,
    pub offset: i32,
    pub access: Access,
    pub objects: Objects,
    /// The `aux` operand of a buffer intrinsic.
    pub policy: u8,
    /// How a typed buffer access finds its elements stored.
    pub format: u8,
    /// The instruction, where the size does not choose it.
    pub operation: Option<Operation>,
    pub atomic: Option<Atomic>,
    /// An LDS access in two halves has its second this many bytes after the first.
    pub second_half: Option<u16>,
}

impl Memory {
    pub fn may_alias(&self, other: &Memory) -> bool {
        self.access.spaces.intersects(other.access.spaces) && self.objects.overlaps(other.objects)
    }

    /// Whether a load may go through the scalar cache, given an address in SGPRs.
    pub fn suits_scalar_load(&self, target: Target) -> bool {
        let is_whole = if self.bytes < 4 { target.has_feature(Feature::OddScalarLoads) } else { self.align >= 4 };
        self.space == Space::Global
            && self.operation.is_none()
            && is_whole
            && self.align >= self.bytes.min(4)
            && !self.access.is_ordered()
            && self.access.flags.intersects(AccessFlags::INVARIANT | AccessFlags::UNCLOBBERED)
    }
}

/// What an atomic instruction computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Update(AtomicOp),
    CompareSwap,
    AddHalves,
    AddBfloats,
}

impl Atomic {
    /// The instruction that does it on `target`. LDS has other names for the instructions that return a value.
    pub fn operation(self, target: Target, space: Space, is_wide: bool, returns: bool) -> Option<Operation> {
        let (stems, lds_stems): (&[&str], &[&str]) = match (self, is_wide) {
            (Atomic::Update(AtomicOp::FAdd), false) => (&["ADD_F32"], &["ADD*_F32"]),
            (Atomic::Update(AtomicOp::FAdd), true) => (&["ADD_F64"], &["ADD*_F64"]),
            (Atomic::Update(AtomicOp::FMax), false) => (&["FMAX"], &["MAX*_F32"]),
            (Atomic::Update(AtomicOp::FMax), true) => (&["MAX_F64"], &["MAX*_F64"]),
            (Atomic::Update(AtomicOp::FMin), false) => (&["FMIN"], &["MIN*_F32"]),
            (Atomic::Update(AtomicOp::FMin), true) => (&["MIN_F64"], &["MIN*_F64"]),
            (Atomic::AddHalves, _) => (&["PK_ADD_F16"], &["PK_ADD*_F16"]),
            (Atomic::AddBfloats, _) => (&["PK_ADD_BF16"], &["PK_ADD*_BF16"]),
            (Atomic::CompareSwap, _) => (&["CMPSWAP~"], &["CMPST*_B#", "CMPSTORE*_B#"]),
            (Atomic::Update(update), _) => match update {
                AtomicOp::Xchg => (&["SWAP~"], &["WRXCHG_RTN_B#"]),
                AtomicOp::Add => (&["ADD~"], &["ADD*_U#"]),
                AtomicOp::Sub => (&["SUB~"], &["SUB*_U#"]),
                AtomicOp::And => (&["AND~"], &["AND*_B#"]),
                AtomicOp::Or => (&["OR~"], &["OR*_B#"]),
                AtomicOp::Xor => (&["XOR~"], &["XOR*_B#"]),
                AtomicOp::Max => (&["SMAX~"], &["MAX*_I#"]),
                AtomicOp::Min => (&["SMIN~"], &["MIN*_I#"]),
                AtomicOp::UMax => (&["UMAX~"], &["MAX*_U#"]),
                AtomicOp::UMin => (&["UMIN~"], &["MIN*_U#"]),
                AtomicOp::UIncWrap => (&["INC~"], &["INC*_U#"]),
                AtomicOp::UDecWrap => (&["DEC~"], &["DEC*_U#"]),
                AtomicOp::USubCond if !is_wide => (&["COND_SUB_U32"], &["COND_SUB*_U32"]),
                AtomicOp::USubSat if !is_wide => (&["CSUB", "CSUB_U32"], &["SUB_CLAMP*_U32"]),
                _ => return None,
            },
        };
        let (family, stems) = match space {
            Space::Global => ("GLOBAL_ATOMIC", stems),
            Space::Flat => ("FLAT_ATOMIC", stems),
            Space::Buffer | Space::IndexedBuffer => ("BUFFER_ATOMIC", stems),
            Space::Lds => ("DS", lds_stems),
            Space::Scratch => return None,
        };
        let spell = |stem: &&str| {
            let stem =
                stem.replace('~', if is_wide { "_X2" } else { "" }).replace('#', if is_wide { "64" } else { "32" });
            Operation::from_name(&format!("{family}_{}", stem.replace('*', if returns { "_RTN" } else { "" })))
        };
        stems.iter().filter_map(spell).find(|&operation| target.has(operation))
    }
}
