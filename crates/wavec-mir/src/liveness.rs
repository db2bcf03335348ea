//! Which values are live between blocks.
//!
//! Values come in groups of up to 64, so a set of them is a word for each group, and two sets differ by a few words.

use crate::{BlockId, Value};

/// Some values of one group.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(4))]
pub struct LiveSet {
    pub group: u32,
    pub bits: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Liveness {
    /// A value may be listed twice.
    pub groups: Vec<Vec<Value>>,
    /// What is live at the end of each block, block after block, and in the order of the groups.
    pub sets: Vec<LiveSet>,
    /// Where each block's sets start, and then twice their number.
    pub starts: Vec<u32>,
    /// Values that count as live from their first definition to the end of a block. They are in the sets only where
    /// they are written.
    pub long_lived: Vec<(Value, BlockId)>,
}

impl Liveness {
    #[inline]
    fn sets_of(&self, block: usize) -> &[LiveSet] {
        &self.sets[self.starts[block] as usize..self.starts[block + 1] as usize]
    }

    #[inline(always)]
    fn for_each_in(&self, LiveSet { group, mut bits }: LiveSet, mut visit: impl FnMut(Value, u32)) {
        let values = &self.groups[group as usize];
        while bits != 0 {
            visit(values[bits.trailing_zeros() as usize], bits.trailing_zeros());
            bits &= bits - 1;
        }
    }

    #[inline]
    pub fn for_each_live_out(&self, block: usize, mut visit: impl FnMut(Value)) {
        self.sets_of(block).iter().for_each(|&set| self.for_each_in(set, |value, _| visit(value)));
    }

    /// Visits what is live at the end of only one of `block` and the block before it, and says whether that is `block`.
    /// Nothing is live before the first block, or in the one after the last.
    #[inline]
    pub fn for_each_change(&self, block: usize, mut visit: impl FnMut(Value, bool)) {
        let mut lists = [block.checked_sub(1).map_or(&[][..], |before| self.sets_of(before)), self.sets_of(block)];
        while let Some(group) = lists.iter().filter_map(|sets| Some(sets.first()?.group)).min() {
            let [old, new] = lists.each_mut().map(|sets| match *sets {
                [first, rest @ ..] if first.group == group => {
                    *sets = rest;
                    first.bits
                }
                _ => 0,
            });
            self.for_each_in(LiveSet { group, bits: old ^ new }, |value, bit| visit(value, new >> bit & 1 != 0));
        }
    }

    pub fn rename(&mut self, name_of: impl Fn(Value) -> Value) {
        let long_lived = self.long_lived.iter_mut().map(|(value, _)| value);
        self.groups.iter_mut().flatten().chain(long_lived).for_each(|value| *value = name_of(*value));
    }

    pub fn retain(&mut self, keeps: impl Fn(Value) -> bool) {
        let Picked(masks) = self.pick(&keeps);
        self.sets.iter_mut().for_each(|set| set.bits &= masks[set.group as usize]);
        self.long_lived.retain(|&(value, _)| keeps(value));
    }

    /// Picks out some values, for [`for_each_picked_live_out`](Self::for_each_picked_live_out).
    pub fn pick(&self, is_picked: impl Fn(Value) -> bool) -> Picked {
        let mask = |group: &Vec<Value>| group.iter().rfold(0, |mask, &value| mask << 1 | u64::from(is_picked(value)));
        Picked(self.groups.iter().map(mask).collect())
    }

    #[inline]
    pub fn for_each_picked_live_out(&self, block: usize, picked: &Picked, mut visit: impl FnMut(Value)) {
        for &LiveSet { group, bits } in self.sets_of(block) {
            self.for_each_in(LiveSet { group, bits: bits & picked.0[group as usize] }, |value, _| visit(value));
        }
    }
}

/// A word for each group.
pub struct Picked(Vec<u64>);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_found_in_groups_that_only_one_block_has() {
        let liveness = Liveness {
            groups: vec![vec![Value(0), Value(1)], vec![Value(2)], vec![Value(3)]],
            sets: [(0, 0b01), (1, 1), (0, 0b11), (2, 1)].map(|(group, bits)| LiveSet { group, bits }).into(),
            starts: vec![0, 2, 4, 4],
            long_lived: Vec::new(),
        };
        let changes = |block| {
            let mut found = Vec::new();
            liveness.for_each_change(block, |value, is_live| found.push((value.0, is_live)));
            found
        };
        assert_eq!(changes(0), [(0, true), (2, true)]);
        assert_eq!(changes(1), [(1, true), (2, false), (3, true)]);
        assert_eq!(changes(2), [(0, false), (1, false), (3, false)]);
    }
}
