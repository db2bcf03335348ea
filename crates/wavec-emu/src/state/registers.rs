//! A wave's registers: all that an ALU instruction can see.

use wavec_isa::Reg;

use crate::float::{Format, Rounding};

/// One vector register. A wave of 32 lanes leaves the upper half alone.
pub type Lanes = [u32; 64];

pub const VCC: usize = Reg::VCC_LO.0 as usize;
pub const M0: usize = Reg::M0.0 as usize;
pub const EXEC: usize = Reg::EXEC_LO.0 as usize;
pub const SCC: usize = Reg::SCC.0 as usize;
/// Where results for `null` go. It borrows the codes of inline constants, as does the next.
pub const DISCARD: usize = 128;
/// gfx10's flat scratch base, which is a hardware register.
pub const HIDDEN_FLAT_SCRATCH: usize = 160;
/// The flags of the exceptions that were raised. They hold what was last written: no instruction here raises one.
pub const HIDDEN_EXCEPTIONS: usize = 162;
/// `IB_STS2`, with the cluster's number and the workgroup's in it.
pub const HIDDEN_CLUSTER: usize = 163;
/// The length of the scalar file, and so the number of the first vector register in a list of both kinds.
pub const SCALARS: usize = 256;

/// What a vector operation has computed, before it is written under exec.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Outputs {
    pub low: Lanes,
    pub high: Lanes,
    /// 0 or 1 in each lane.
    pub flags: Lanes,
    /// Likewise: where a kernel for the usual inputs has no answer.
    pub declined: Lanes,
}

impl Outputs {
    pub const ZERO: Outputs = Outputs { low: [0; 64], high: [0; 64], flags: [0; 64], declined: [0; 64] };
}

/// The MODE register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    pub const DX10_CLAMP: u32 = 1 << 8;
    pub const IEEE: u32 = 1 << 9;
    pub const FP16_OVERFLOW: u32 = 1 << 23;
    pub const INDEXING: u32 = 1 << 27;
    /// Two bits each for the result and the three sources, where there are banks of VGPRs.
    pub const FIRST_BANK_BIT: u32 = 12;

    #[inline]
    pub fn has(self, bits: u32) -> bool {
        self.0 & bits != 0
    }

    /// Singles have one pair of bits in each field, and the other widths share the next.
    #[inline]
    fn pair(self, format: Format) -> u32 {
        self.0 >> if format.bits() == 32 { 0 } else { 2 }
    }

    #[inline]
    pub fn rounds_to_nearest(self) -> bool {
        self.0 & 0xf == 0
    }

    pub fn rounding(self, format: Format) -> Rounding {
        [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero][self.pair(format) as usize & 3]
    }

    #[inline]
    pub fn flushes_inputs(self, format: Format) -> bool {
        self.pair(format) & 0x10 == 0
    }

    #[inline]
    pub fn flushes_results(self, format: Format) -> bool {
        self.pair(format) & 0x20 == 0
    }

    /// It rounds to nearest, and keeps denormals.
    #[inline]
    pub fn is_usual(self) -> bool {
        self.0 & 0xff == 0xf0
    }

    /// Whether every denormal is kept.
    #[inline]
    pub fn keeps_denormals(self) -> bool {
        self.0 & 0xf0 == 0xf0
    }

    pub fn round(self, value: f64, format: Format) -> u64 {
        format.encode(value, self.rounding(format), format.bits() < 32 && self.has(Mode::FP16_OVERFLOW))
    }
}

/// Each register starts a cache line, or every other one of the host's vector accesses would straddle two.
#[derive(Clone, PartialEq, Eq)]
pub struct Rows(Box<[Row]>);

#[derive(Clone, PartialEq, Eq)]
#[repr(align(64))]
pub struct Row(pub Lanes);

impl Rows {
    #[inline]
    pub fn get(&self, row: usize) -> Option<&Lanes> {
        self.0.get(row).map(|row| &row.0)
    }

    #[inline]
    pub fn run_mut(&mut self, first: usize, count: usize) -> &mut [Row] {
        &mut self.0[first..][..count]
    }
}

impl std::ops::Index<usize> for Rows {
    type Output = Lanes;

    #[inline]
    fn index(&self, row: usize) -> &Lanes {
        &self.0[row].0
    }
}

impl std::ops::IndexMut<usize> for Rows {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut Lanes {
        &mut self.0[row].0
    }
}

#[repr(C, align(64))]
pub struct Registers {
    /// The low and high dwords of each source that is not simply a register.
    pub staged: [[Lanes; 2]; 3],
    pub results: [Outputs; 2],
    /// By operand code. SCC is one of them.
    pub scalar: [u32; SCALARS],
    /// The VGPRs, then the AGPRs.
    pub vector: Rows,
    pub mode: Mode,
    pub lanes: usize,
}

impl Registers {
    /// Every register starts as a different large number, so that using one by mistake shows.
    pub fn new(rows: usize, lanes: usize, mode: Mode) -> Registers {
        let junk = |index: usize| 0xbad0_0000 | (index as u32 * 0x3d1 + 0x11);
        Registers {
            scalar: std::array::from_fn(|index| if index == HIDDEN_EXCEPTIONS { 0 } else { junk(index) }),
            vector: Rows((0..rows).map(|row| Row([junk(SCALARS + row); 64])).collect()),
            mode,
            lanes,
            staged: [[[0; 64]; 2]; 3],
            results: [Outputs::ZERO; 2],
        }
    }

    #[inline]
    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.lanes)
    }

    #[inline]
    pub fn pair(&self, index: usize) -> u64 {
        u64::from(self.scalar[index]) | u64::from(self.scalar[index + 1]) << 32
    }

    #[inline]
    pub fn set_pair(&mut self, index: usize, value: u64) {
        self.scalar[index] = value as u32;
        self.scalar[index + 1] = (value >> 32) as u32;
    }

    #[inline]
    pub fn mask(&self, index: usize) -> u64 {
        self.pair(index) & self.all_lanes()
    }

    #[inline]
    pub fn set_mask(&mut self, index: usize, value: u64) {
        self.scalar[index] = value as u32;
        if self.lanes == 64 {
            self.scalar[index + 1] = (value >> 32) as u32;
        }
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.mask(EXEC)
    }

    #[inline]
    pub fn scc(&self) -> bool {
        self.scalar[SCC] & 1 != 0
    }

    #[inline]
    pub fn lane_pair(&self, row: usize, lane: usize) -> u64 {
        u64::from(self.vector[row][lane]) | u64::from(self.vector[row + 1][lane]) << 32
    }
}

/// The numbers of the set bits, from the lowest.
#[inline]
pub fn lanes_in(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize & 63);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Of lanes that are each 0 or 1.
#[inline(always)]
pub fn mask_of(flags: &Lanes) -> u64 {
    let gather = |flags: &[u32; 32]| (0..32).fold(0, |mask, lane| mask | flags[lane] << lane);
    let halves = flags.as_chunks().0;
    u64::from(gather(&halves[0])) | u64::from(gather(&halves[1])) << 32
}

/// Copies the lanes that `mask` has, of the first `lanes`.
#[inline(always)]
pub fn blend(into: &mut Lanes, from: &Lanes, mask: u64, lanes: usize) {
    let halves = into.as_chunks_mut::<32>().0.iter_mut().zip(from.as_chunks::<32>().0);
    for (half, (into, from)) in halves.enumerate().take(lanes / 32) {
        let mask = (mask >> (32 * half)) as u32;
        if mask == u32::MAX {
            *into = *from;
        } else if mask != 0 {
            // Arithmetic, since the optimiser turns a choice into one between addresses, lane by lane.
            for (lane, (into, from)) in (0u32..).zip(into.iter_mut().zip(from)) {
                *into = into.wrapping_add(from.wrapping_sub(*into).wrapping_mul(mask >> lane & 1));
            }
        }
    }
}
