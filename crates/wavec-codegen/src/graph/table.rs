//! Finds a node by its hash.
//!
//! Open addressing with the hash beside each entry, so that neither a miss nor growth reads a node.

use super::NodeId;

const EMPTY: (u32, NodeId) = (0, NodeId(0));

pub struct NodeTable {
    /// A power of two of them, at most three quarters full.
    slots: Vec<(u32, NodeId)>,
    room: usize,
}

impl NodeTable {
    pub fn with_capacity(nodes: usize) -> NodeTable {
        let size = nodes.max(4).next_power_of_two();
        NodeTable { slots: vec![EMPTY; size], room: size / 4 * 3 }
    }

    #[inline]
    pub fn find_or_insert(&mut self, hash: u32, is_equal: impl Fn(NodeId) -> bool, new: NodeId) -> &mut NodeId {
        if self.room == 0 {
            self.grow();
        }
        let hash = hash | 1 << 31;
        let index = self.probe(hash, is_equal);
        let slot = &mut self.slots[index];
        if slot.0 == EMPTY.0 {
            (*slot, self.room) = ((hash, new), self.room - 1);
        }
        &mut slot.1
    }

    /// The slot of an equal node, or else an empty one.
    #[inline]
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
        let old = std::mem::replace(self, NodeTable::with_capacity(2 * self.slots.len()));
        for entry in old.slots.into_iter().filter(|entry| entry.0 != EMPTY.0) {
            let index = self.probe(entry.0, |_| false);
            (self.slots[index], self.room) = (entry, self.room - 1);
        }
    }
}
