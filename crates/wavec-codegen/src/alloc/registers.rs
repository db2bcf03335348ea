//! Sets of registers, and which ones a function may use.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use wavec_isa::{Bank, OpFlags, Reg};
use wavec_mir::Function;

use crate::Options;
use crate::convention::{self, SCRATCH_SGPRS};

const RELOAD_ROOM: u16 = 8;

/// Some registers of one bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet([u64; 4]);

impl RegSet {
    pub fn range(indices: Range<u16>) -> RegSet {
        let below = |end: u16, word: u16| !u64::MAX.checked_shl(end.saturating_sub(64 * word).into()).unwrap_or(0);
        RegSet([0, 1, 2, 3].map(|word| below(indices.end, word) & !below(indices.start, word)))
    }

    #[inline]
    pub fn contains(&self, index: u16) -> bool {
        self.0.get(usize::from(index / 64)).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    #[inline]
    pub fn insert(&mut self, index: u16) {
        self.0[usize::from(index / 64) % 4] |= 1 << (index % 64);
    }

    pub fn len(&self) -> u16 {
        self.0.iter().map(|word| word.count_ones() as u16).sum()
    }

    #[inline]
    pub fn first(&self) -> Option<u16> {
        (0..).zip(self.0).find(|&(_, word)| word != 0).map(|(at, word)| at * 64 + word.trailing_zeros() as u16)
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> {
        (0..256).filter(move |&index| self.contains(index))
    }

    /// The registers whose neighbour `distance` further on is in the set. The distance is below 64.
    #[inline]
    pub fn lowered_by(self, distance: u8) -> RegSet {
        let word = |at: usize| u128::from(self.0.get(at).copied().unwrap_or(0));
        RegSet(std::array::from_fn(|at| ((word(at + 1) << 64 | word(at)) >> distance) as u64))
    }

    /// `alignment` is 1, 2, 4 or 8.
    #[inline]
    pub fn multiples_of(alignment: u8) -> RegSet {
        const WORDS: [u64; 4] = [u64::MAX, u64::MAX / 0x3, u64::MAX / 0xf, u64::MAX / 0xff];
        RegSet([WORDS[alignment.ilog2() as usize]; 4])
    }
}

impl FromIterator<u16> for RegSet {
    fn from_iter<I: IntoIterator<Item = u16>>(indices: I) -> RegSet {
        let mut set = RegSet::default();
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }
}

impl BitOr for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitor(self, other: RegSet) -> RegSet {
        RegSet(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: RegSet) {
        *self = *self | other;
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl Not for RegSet {
    type Output = RegSet;
    #[inline]
    fn not(self) -> RegSet {
        RegSet(self.0.map(|word| !word))
    }
}

/// How many registers of each bank a function may take and still run the waves that it asks for.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
}

impl Budget {
    pub fn new(function: &Function, options: &Options) -> Budget {
        let target = function.target;
        let file = target.vgprs_for_waves(function.waves.0.into()) as u16;
        let file = file.min(options.max_vgprs.unwrap_or(u16::MAX)).min(function.max_vgprs);
        // The convention may take more registers than the function asks for, and reloads need a few beside those.
        let calls = function.insts().filter(|inst| inst.is(OpFlags::CALL));
        let passed = calls.flat_map(|call| &call.operands).filter_map(|operand| operand.physical());
        let passed = passed.filter(|(first, _)| first.bank() == Bank::Vgpr).map(|(first, _)| first.index() + 1);
        let file = if function.callees.is_empty() { file } else { file.max(passed.max().unwrap_or(0) + RELOAD_ROOM) };
        let vgprs = file.min(256);
        let sgprs = if target.is_rdna() { 106 } else { 102 };
        let sgprs = options.max_sgprs.map_or(sgprs, |limit| limit.min(sgprs)).min(function.max_sgprs);
        // A callee's AGPRs would count against every kernel that reaches it.
        let agprs = if target.is_cdna() && function.is_kernel() { file - vgprs } else { 0 };
        Budget { sgprs, vgprs, agprs }
    }

    pub fn allocatable(self, function: &Function, bank: Bank) -> RegSet {
        match bank {
            Bank::Vgpr => {
                RegSet::range(0..self.vgprs)
                    & !function.whole_wave_registers.iter().map(|reg| reg.index()).collect::<RegSet>()
            }
            Bank::Agpr => RegSet::range(0..self.agprs),
            Bank::Sgpr => {
                let vcc = Reg::VCC_LO.0..Reg::VCC_LO.0 + u16::from(function.target.mask_dwords());
                let mut reserved = RegSet::range(SCRATCH_SGPRS.0..SCRATCH_SGPRS.0 + 2);
                if !function.target.has_architected_scratch() {
                    reserved |= RegSet::range(0..4);
                }
                if convention::has_stack_pointer(function) {
                    reserved |= RegSet::range(convention::STACK_POINTER.0..convention::FRAME_POINTER.0 + 1);
                }
                (RegSet::range(0..self.sgprs) | RegSet::range(vcc)) & !reserved
            }
        }
    }
}

/// The registers of `bank` that a call leaves as they were.
pub fn callee_saved(bank: Bank) -> RegSet {
    (0..256).filter(|&index| convention::is_callee_saved(Reg::new(bank, index))).collect()
}
