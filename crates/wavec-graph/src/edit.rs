//! Changing a graph after lowering.
//!
//! There are no use lists. A node that is replaced keeps its name and becomes a copy of its replacement, so its readers
//! need not be found, and selection makes no instruction for it.

use wavec_mir::Location;

use crate::{Block, Graph, NodeId, Op, Val};

impl Graph {
    /// Offers each node of a block to `keep`. What that builds goes before the node, and is folded as in lowering.
    pub fn rewrite(&mut self, block: Block, mut keep: impl FnMut(&mut Graph, NodeId) -> bool) {
        // A node from another block need not dominate this one, and one from this block may come too late.
        self.close_to(0);
        self.current = block;
        let room = Vec::with_capacity(self[block].nodes.capacity());
        for node in std::mem::replace(&mut self[block].nodes, room) {
            self.location = self[node].location;
            if keep(self, node) {
                self[block].nodes.push(node);
            }
        }
    }

    /// What is built next goes to the end of `block`.
    pub fn build_at_end(&mut self, block: Block, location: Location) {
        self.close_to(0);
        (self.current, self.location) = (block, location);
    }

    /// Renames every value that is read, in one walk over the whole graph.
    pub fn substitute(&mut self, new_name: impl Fn(Val) -> Val) {
        let in_blocks = self
            .blocks
            .iter_mut()
            .flat_map(|block| block.edges.iter_mut().flat_map(|edge| &mut edge.args).chain(&mut block.condition));
        self.args.iter_mut().chain(in_blocks).chain(&mut self.watched).for_each(|val| *val = new_name(*val));
    }

    /// Makes `node` stand for these values side by side: one of its own shape, or one for each of its dwords.
    pub fn replace(&mut self, node: NodeId, parts: &[Val]) {
        self[node].op = if parts.len() == 1 { Op::Alias } else { Op::Tuple };
        self.set_args(node, parts);
    }

    pub fn set_args(&mut self, node: NodeId, args: &[Val]) {
        (self[node].first_arg, self[node].arg_count) = (self.args.len() as u32, args.len() as u32);
        self.args.extend_from_slice(args);
    }

    /// Counts an optional rewrite against the limit, and says whether it may be made.
    #[inline]
    pub fn may_rewrite(&self) -> bool {
        self.rewrites.allows_another()
    }
}
