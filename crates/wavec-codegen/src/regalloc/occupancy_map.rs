//! Which registers are taken at which slots.
//!
//! A tree over the slots, so that one query gives every register that is busy anywhere in a range, and first fit
//! becomes a few operations on words.

use std::ops::BitOrAssign;

use wavec_mir::RegBits;

const FAN_OUT_LOG: u32 = 3;
const FAN_OUT: u32 = 1 << FAN_OUT_LOG;

/// One tree for each 128 registers. Most functions never get past the first, and then pay nothing for the others.
pub struct OccupancyMap {
    first: Tree,
    others: Vec<Tree>,
}

impl OccupancyMap {
    pub fn new(slots: u32) -> OccupancyMap {
        OccupancyMap { first: Tree::new(slots), others: Vec::new() }
    }

    #[inline]
    pub fn take<const WORDS: usize>(&mut self, registers: RegBits<WORDS>, start: u32, end: u32) {
        let (groups, slots) = (registers.0.as_chunks::<2>().0, self.first.leaves.len() as u32);
        if groups[0] != [0; 2] {
            self.first.take(Group(groups[0]), start, end);
        }
        for (index, &group) in groups[1..].iter().enumerate().filter(|(_, group)| **group != [0; 2]) {
            self.others.resize_with(self.others.len().max(index + 1), || Tree::new(slots));
            self.others[index].take(Group(group), start, end);
        }
    }

    #[inline]
    pub fn taken<const WORDS: usize>(&self, start: u32, end: u32) -> RegBits<WORDS> {
        self.ask(|tree| tree.taken(start, end))
    }

    #[inline(always)]
    fn ask<const WORDS: usize>(&self, question: impl Fn(&Tree) -> Group) -> RegBits<WORDS> {
        let mut answer = RegBits::default();
        let groups = answer.0.as_chunks_mut::<2>().0;
        groups[0] = question(&self.first).0;
        groups[1..].iter_mut().zip(&self.others).for_each(|(group, tree)| *group = question(tree).0);
        answer
    }

    /// Ends the taking, so that a short range can be read from the leaves alone.
    pub fn freeze(mut self) -> FrozenMap {
        self.others.iter_mut().chain([&mut self.first]).for_each(Tree::spread_to_leaves);
        FrozenMap(self)
    }
}

pub struct FrozenMap(OccupancyMap);

impl FrozenMap {
    #[inline]
    pub fn taken<const WORDS: usize>(&self, start: u32, end: u32) -> RegBits<WORDS> {
        if end - start > 4 * FAN_OUT {
            return self.0.taken(start, end);
        }
        self.0.ask(|tree| {
            let mut taken = Group::default();
            tree.leaves[start as usize..end as usize].iter().for_each(|&leaf| taken |= leaf);
            taken
        })
    }
}

/// Some of 128 registers.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Group([u64; 2]);

impl BitOrAssign for Group {
    #[inline]
    fn bitor_assign(&mut self, Group([a, b]): Group) {
        self.0 = [self.0[0] | a, self.0[1] | b];
    }
}

struct Tree {
    leaves: Vec<Group>,
    /// Each level has one node for `FAN_OUT` of the level below.
    levels: Vec<Vec<Summary>>,
}

#[derive(Clone, Copy, Default)]
struct Summary {
    /// Taken in every slot below. The nodes below do not repeat it.
    throughout: Group,
    /// Taken in some slot below.
    somewhere: Group,
}

impl Tree {
    fn new(slots: u32) -> Tree {
        let mut levels = Vec::new();
        let mut nodes = slots;
        while nodes >= FAN_OUT {
            nodes >>= FAN_OUT_LOG;
            levels.push(vec![Summary::default(); nodes as usize + 1]);
        }
        Tree { leaves: vec![Group::default(); slots as usize], levels }
    }

    fn take(&mut self, registers: Group, start: u32, end: u32) {
        let (edges, mut inner) = split(start, end);
        for range in edges {
            self.leaves[range].iter_mut().for_each(|leaf| *leaf |= registers);
        }
        let (mut first, mut last) = (start, end - 1);
        for level in &mut self.levels {
            (first, last) = (first >> FAN_OUT_LOG, last >> FAN_OUT_LOG);
            level[first as usize].somewhere |= registers;
            level[last as usize].somewhere |= registers;
            if inner.0 < inner.1 {
                let edges;
                (edges, inner) = split(inner.0, inner.1);
                for range in edges {
                    for node in &mut level[range] {
                        node.throughout |= registers;
                        node.somewhere |= registers;
                    }
                }
            }
        }
    }

    fn spread_to_leaves(&mut self) {
        for upper in (1..self.levels.len()).rev() {
            let (below, above) = self.levels.split_at_mut(upper);
            for (nodes, parent) in below[upper - 1].chunks_mut(FAN_OUT as usize).zip(&above[0]) {
                nodes.iter_mut().for_each(|node| node.throughout |= parent.throughout);
            }
        }
        for (leaves, parent) in self.leaves.chunks_mut(FAN_OUT as usize).zip(self.levels.first().into_iter().flatten())
        {
            leaves.iter_mut().for_each(|leaf| *leaf |= parent.throughout);
        }
    }

    fn taken(&self, start: u32, end: u32) -> Group {
        let mut taken = Group::default();
        let (edges, mut inner) = split(start, end);
        for range in edges {
            self.leaves[range].iter().for_each(|&leaf| taken |= leaf);
        }
        let (mut first, mut last) = (start, end - 1);
        for level in &self.levels {
            (first, last) = (first >> FAN_OUT_LOG, last >> FAN_OUT_LOG);
            taken |= level[first as usize].throughout;
            taken |= level[last as usize].throughout;
            if inner.0 < inner.1 {
                let edges;
                (edges, inner) = split(inner.0, inner.1);
                for range in edges {
                    level[range].iter().for_each(|node| taken |= node.somewhere);
                }
            }
        }
        taken
    }
}

/// Parts a range into the nodes at its edges, and the range of parents that cover the rest exactly.
#[inline]
fn split(start: u32, end: u32) -> ([std::ops::Range<usize>; 2], (u32, u32)) {
    let left_end = start.next_multiple_of(FAN_OUT).min(end);
    let right_start = (end / FAN_OUT * FAN_OUT).max(left_end);
    let edges = [start as usize..left_end as usize, right_start as usize..end as usize];
    (edges, (left_end >> FAN_OUT_LOG, right_start >> FAN_OUT_LOG))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use wavec_mir::WideRegSet;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_a_plain_list(ranges in prop::collection::vec((0..700u32, 0..700u32), 1..40)) {
            let ranges: Vec<_> = ranges.into_iter().map(|(a, b)| (a.min(b), a.max(b) + 1)).collect();
            let mut map = OccupancyMap::new(700);
            for (register, &(start, end)) in (0..).step_by(25).zip(&ranges) {
                let earlier = (0..register).step_by(25).zip(&ranges).filter(|(_, other)| other.0 < end && start < other.1);
                prop_assert_eq!(map.taken(start, end), earlier.map(|(register, _)| register).collect::<WideRegSet>());
                map.take(WideRegSet::from_iter([register]), start, end);
            }
            let short: Vec<WideRegSet> = (0..690).map(|start| map.taken(start, start + 10)).collect();
            let frozen = map.freeze();
            prop_assert!((0..690).map(|start| frozen.taken(start, start + 10)).eq(short));
        }
    }
}
