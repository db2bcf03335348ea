//! Finds a node that equals a new one.
//!
//! Most nodes are the first to read their newest argument. Those are noted beside that argument, which takes no hashing
//! and stays in the cache. The rest are in a table with open addressing, and with the hash beside each entry, so that
//! neither a miss nor growth reads a node.

use crate::{NodeId, Val};

const EMPTY: (u32, NodeId) = (0, NodeId(0));

/// The first node has no arguments, so it reads nothing.
const NO_READER: NodeId = NodeId(0);

pub struct NodeTable {
    first_readers: Vec<NodeId>,
    /// A power of two of them, at most three quarters full.
    slots: Vec<(u32, NodeId)>,
    room: usize,
}

impl NodeTable {
    pub fn with_capacity(nodes: usize) -> NodeTable {
        let size = (nodes / 2).max(4).next_power_of_two();
        NodeTable { first_readers: vec![NO_READER; nodes], slots: vec![EMPTY; size], room: size / 4 * 3 }
    }

    #[inline(always)]
    pub fn find_or_insert(
        &mut self,
        (new, args): (NodeId, &[Val]),
        hash: impl FnOnce() -> u32,
        is_equal: impl Fn(NodeId) -> bool,
    ) -> &mut NodeId {
        if let Some(newest) = args.iter().map(|arg| arg.node().index()).max() {
            if newest >= self.first_readers.len() {
                self.first_readers.resize(2 * newest + 1, NO_READER);
            }
            let reader = self.first_readers[newest];
            if reader == NO_READER || is_equal(reader) {
                self.first_readers[newest] = if reader == NO_READER { new } else { reader };
                return &mut self.first_readers[newest];
            }
        }
        if self.room == 0 {
            self.grow();
        }
        let hash = hash() | 1 << 31;
        let index = self.probe(hash, is_equal);
        let slot = &mut self.slots[index];
        if slot.0 == EMPTY.0 {
            (*slot, self.room) = ((hash, new), self.room - 1);
        }
        &mut slot.1
    }

    /// The slot of an equal node, or else an empty one.
    #[inline(always)]
    fn probe(&self, hash: u32, is_equal: impl Fn(NodeId) -> bool) -> usize {
        let mut index = hash as usize;
        loop {
            index &= self.slots.len() - 1;
            let (found, node) = self.slots[index];
            if found == EMPTY.0 || found == hash && is_equal(node) {
                return index;
            }
            index += 1;
        }
    }

    #[cold]
    fn grow(&mut self) {
        let size = 2 * self.slots.len();
        self.room = size / 4 * 3;
        for entry in
            std::mem::replace(&mut self.slots, vec![EMPTY; size]).into_iter().filter(|entry| entry.0 != EMPTY.0)
        {
            let index = self.probe(entry.0, |_| false);
            (self.slots[index], self.room) = (entry, self.room - 1);
        }
    }
}
