//! The bits of each value that are known to be zero, or copies of its sign. Each rule records them as it makes a node.

use crate::{Graph, Shape, Val};

impl Graph {
    /// The bits that are known to be zero. Those past the value's width are set.
    #[inline]
    pub fn zeros(&self, val: Val) -> u64 {
        let zeros = self[val.node()].zeros;
        match (val.part_dwords(), val.offset()) {
            (None, _) => zeros,
            (Some(1), offset @ 0..2) if self[val.node()].shape == Shape::B64 => zeros >> (32 * offset) | !0 << 32,
            (Some(1), _) => !0 << 32,
            _ => 0,
        }
    }

    /// The most bits that the value needs as an unsigned number.
    #[inline]
    pub fn active_bits(&self, val: Val) -> u32 {
        64 - self.zeros(val).leading_ones()
    }

    /// The most bits that the value needs as a signed number.
    #[inline]
    pub fn signed_bits(&self, val: Val) -> u32 {
        let known = if val.is_whole() { u32::from(self[val.node()].signed_bits) } else { 64 };
        known.min(self.active_bits(val) + 1).min(self.bits(val))
    }

    #[inline]
    pub fn is_non_negative(&self, val: Val) -> bool {
        self.active_bits(val) < self.bits(val)
    }

    /// Records that these bits of a node's result are always zero.
    #[inline]
    pub fn assume_zeros(&mut self, val: Val, zeros: u64) -> Val {
        if val.is_whole() {
            self[val.node()].zeros |= zeros;
        }
        val
    }

    #[inline]
    pub fn assume_active_bits(&mut self, val: Val, bits: u32) -> Val {
        self.assume_zeros(val, u64::MAX.checked_shl(bits).unwrap_or(0))
    }

    #[inline]
    pub fn assume_signed_bits(&mut self, val: Val, bits: u32) -> Val {
        if val.is_whole() {
            let known = &mut self[val.node()].signed_bits;
            *known = bits.min((*known).into()) as u8;
        }
        val
    }

    /// The largest unsigned number that the value may be.
    #[inline]
    pub(crate) fn largest(&self, val: Val) -> u64 {
        !self.zeros(val)
    }

    #[inline]
    pub fn trailing_zeros(&self, val: Val) -> u32 {
        self.zeros(val).trailing_ones()
    }
}
