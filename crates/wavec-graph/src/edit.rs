//! Changing a graph after lowering.
//!
//! There are no use lists. A node that is replaced keeps its name and becomes a copy of its replacement, so its readers
//! need not be found, and selection makes no instruction for it.

use crate::{Block, Graph, NodeId, Op, Val};

impl Graph {
    /// Offers each node of a block to `keep`. What that builds goes before the node, and is folded as in lowering.
    pub fn rewrite(&mut self, block: Block, mut keep: impl FnMut(&mut Graph, NodeId) -> bool) {
        // A node from another block need not dominate this one, and one from this block may come too late.
        self.close_to(0);
        self.current = block;
        for node in std::mem::take(&mut self[block].nodes) {
            self.location = self[node].location;
            if keep(self, node) {
                self[block].nodes.push(node);
            }
        }
    }

    /// Makes `node` stand for these values side by side: one of its own shape, or one for each of its dwords.
    pub fn replace(&mut self, node: NodeId, parts: &[Val]) {
        let first_arg = self.args.len() as u32;
        self.args.extend_from_slice(parts);
        let old = &mut self[node];
        old.op = if parts.len() == 1 { Op::Alias } else { Op::Tuple };
        (old.first_arg, old.arg_count) = (first_arg, parts.len() as u32);
    }

    /// Counts an optional rewrite against the limit, and says whether it may be made.
    #[inline]
    pub fn may_rewrite(&self) -> bool {
        self.rewrites.allows_another()
    }
}
