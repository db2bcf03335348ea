//! Sets of physical registers.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not, Range};

use wavec_isa::Reg;

/// Some of the 256 registers of one bank that an instruction can name by itself.
pub type RegSet = RegBits<{ Reg::PER_BANK as usize / 64 }>;
/// Some of all the VGPRs that a processor may have.
pub type WideRegSet = RegBits<{ Reg::MOST_VGPRS as usize / 64 }>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegBits<const WORDS: usize>(pub [u64; WORDS]);

impl<const WORDS: usize> Default for RegBits<WORDS> {
    #[inline]
    fn default() -> Self {
        RegBits([0; WORDS])
    }
}

impl<const WORDS: usize> RegBits<WORDS> {
    pub fn range(indices: Range<u16>) -> Self {
        let below = |end: u16, word: u16| !u64::MAX.checked_shl(end.saturating_sub(64 * word).into()).unwrap_or(0);
        Self(std::array::from_fn(|word| below(indices.end, word as u16) & !below(indices.start, word as u16)))
    }

    #[inline]
    pub fn contains(&self, index: u16) -> bool {
        self.0.get(usize::from(index / 64)).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    #[inline]
    pub fn insert(&mut self, index: u16) {
        self.0[usize::from(index / 64) % WORDS] |= 1 << (index % 64);
    }

    pub fn len(&self) -> u16 {
        self.0.iter().map(|word| word.count_ones() as u16).sum()
    }

    #[inline]
    pub fn first(&self) -> Option<u16> {
        let at = (0..WORDS).find(|&at| self.0[at] != 0)?;
        Some(at as u16 * 64 + self.0[at].trailing_zeros() as u16)
    }

    pub fn last(&self) -> Option<u16> {
        self.end().checked_sub(1)
    }

    /// The same registers, as far as the other set has room for them.
    #[inline]
    pub fn resized<const OTHER: usize>(self) -> RegBits<OTHER> {
        RegBits(std::array::from_fn(|at| self.0.get(at).copied().unwrap_or(0)))
    }

    /// One past the last.
    pub fn end(&self) -> u16 {
        let last = self.0.iter().rposition(|&word| word != 0);
        last.map_or(0, |at| (at as u16 + 1) * 64 - self.0[at].leading_zeros() as u16)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    #[inline]
    pub fn remove(&mut self, index: u16) {
        self.0[usize::from(index / 64) % WORDS] &= !(1 << (index % 64));
    }

    #[inline]
    pub fn toggle(&mut self, index: u16) {
        self.0[usize::from(index / 64) % WORDS] ^= 1 << (index % 64);
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> {
        (0..64 * WORDS as u16).filter(move |&index| self.contains(index))
    }

    /// The registers whose neighbour `distance` further on is in the set. The distance is below 64.
    #[inline]
    pub fn lowered_by(self, distance: u8) -> Self {
        let word = |at: usize| u128::from(self.0.get(at).copied().unwrap_or(0));
        Self(std::array::from_fn(|at| ((word(at + 1) << 64 | word(at)) >> distance) as u64))
    }

    /// `alignment` is 1, 2, 4 or 8.
    #[inline]
    pub fn multiples_of(alignment: u8) -> Self {
        const PATTERNS: [u64; 4] = [u64::MAX, u64::MAX / 0x3, u64::MAX / 0xf, u64::MAX / 0xff];
        Self([PATTERNS[alignment.ilog2() as usize]; WORDS])
    }
}

impl<const WORDS: usize> FromIterator<u16> for RegBits<WORDS> {
    fn from_iter<I: IntoIterator<Item = u16>>(indices: I) -> Self {
        let mut set = Self::default();
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }
}

impl<const WORDS: usize> BitOr for RegBits<WORDS> {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

impl<const WORDS: usize> BitOrAssign for RegBits<WORDS> {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<const WORDS: usize> BitAnd for RegBits<WORDS> {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl<const WORDS: usize> BitXor for RegBits<WORDS> {
    type Output = Self;
    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] ^ other.0[at]))
    }
}

impl<const WORDS: usize> Not for RegBits<WORDS> {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
