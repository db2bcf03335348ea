//! The function as a graph of operations on dwords and lane masks, between the IR and machine code.
//!
//! Lowering builds it through methods that fold constants, track known bits and reuse equal nodes, so an expansion is
//! written once and is simplified wherever it lands. It is in SSA form, with block parameters in place of phis.
//! Nothing here has chosen between scalar and vector instructions yet.
//!
//! This crate is internal to wavec. Its interface changes without notice.

mod analysis;
mod builder;
mod edit;
mod memory;
mod node;
pub mod passes;
mod print;
mod rules;
mod table;
mod verify;

use smallvec::SmallVec;
pub use wavec_ir::Block;
use wavec_ir::{Cfg, RewriteLimit};
use wavec_isa::Target;
use wavec_mir::{Access, Location};

pub use self::analysis::layout::Layout;
pub use self::analysis::uniformity::{Class, Uniformity, scalar_twin};
pub use self::memory::{Atomic, Memory, Space};
pub use self::node::{AsmOperand, CallSite, Input, Node, NodeFlags, NodeId, Op, Shape, Sign, Val};
pub use self::print::Text;
pub use self::rules::bytes::{Byte, halves};
pub use self::verify::verify;

pub type Vals = SmallVec<[Val; 16]>;

pub struct Graph {
    pub target: Target,
    pub nodes: Vec<Node>,
    pub blocks: Vec<BlockData>,
    pub memories: Vec<Memory>,
    pub fences: Vec<Access>,
    pub calls: Vec<CallSite>,
    /// The operands of each inline assembly statement.
    pub asm_operands: Vec<Vec<AsmOperand>>,
    /// How often each node is read, once dead nodes are gone.
    pub uses: Vec<u32>,
    /// For each node, whether its first dword is read.
    reads_low_dword: Vec<bool>,
    pub inputs: Vec<(NodeId, Input)>,
    /// The values of source variables. They are renamed with the rest, but keep no node alive.
    pub watched: Vec<Val>,
    args: Vec<Val>,
    /// Where new nodes go.
    pub current: Block,
    pub location: Location,
    pub rewrites: RewriteLimit,
    equal_nodes: table::NodeTable,
    /// The plain loads since the last effect.
    recent_loads: Vec<NodeId>,
    /// The blocks that dominate the current one, whose nodes may be reused.
    open_blocks: Vec<Block>,
}

#[derive(Default)]
pub struct BlockData {
    pub params: Vec<NodeId>,
    pub nodes: Vec<NodeId>,
    /// With a condition, the first of two edges is taken where it holds. Only the exit has no edge.
    pub edges: SmallVec<[Edge; 2]>,
    pub condition: Option<Val>,
    is_open: bool,
}

#[derive(Clone)]
pub struct Edge {
    pub to: Block,
    pub args: Vec<Val>,
}

impl Edge {
    pub fn new(to: Block, args: &[Val]) -> Edge {
        Edge { to, args: args.to_vec() }
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

impl std::ops::IndexMut<NodeId> for Graph {
    #[inline]
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.index()]
    }
}

impl std::ops::Index<Block> for Graph {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }
}

impl std::ops::IndexMut<Block> for Graph {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block.index()]
    }
}

impl Graph {
    #[inline(always)]
    pub fn args(&self, node: NodeId) -> &[Val] {
        &self.args[self[node].arg_range()]
    }

    /// The operation that makes exactly `val`. A part of a node has none.
    #[inline(always)]
    pub fn op(&self, val: Val) -> Op {
        if val.is_whole() { self[val.node()].op } else { Op::Part }
    }

    #[inline(always)]
    pub fn arg(&self, val: Val, index: usize) -> Val {
        self.args(val.node())[index]
    }

    /// The first two arguments of `val`, if `op` makes it.
    #[inline(always)]
    pub fn binary(&self, val: Val, op: Op) -> Option<(Val, Val)> {
        (self.op(val) == op).then(|| (self.arg(val, 0), self.arg(val, 1)))
    }

    /// The same, where the second is a constant.
    #[inline(always)]
    pub fn with_constant(&self, val: Val, op: Op) -> Option<(Val, u64)> {
        let (first, second) = self.binary(val, op)?;
        Some((first, self.constant(second)?))
    }

    #[inline(always)]
    pub fn shape(&self, val: Val) -> Shape {
        val.part_dwords().map_or_else(|| self[val.node()].shape, Shape::dwords)
    }

    /// The width of a number: 32 or 64.
    #[inline]
    pub fn bits(&self, val: Val) -> u32 {
        u32::from(self.shape(val).len()) * 32
    }

    /// Arithmetic reads an undefined value as zero.
    #[inline(always)]
    pub fn constant(&self, val: Val) -> Option<u64> {
        let node = &self[val.node()];
        matches!(node.op, Op::Const | Op::Undef).then_some(node.data)
    }

    #[inline]
    pub fn is_undef(&self, val: Val) -> bool {
        self[val.node()].op == Op::Undef
    }

    pub fn cfg(&self) -> Cfg {
        Cfg::new(self.blocks.len(), |block| self[block].edges.iter().map(|edge| edge.to))
    }

    /// What each edge passes to a block's parameter.
    #[inline]
    pub fn incoming(&self, layout: &Layout, param: NodeId) -> impl Iterator<Item = Val> {
        let Node { block, data, .. } = self[param];
        let edges = layout.cfg.predecessors(block).iter().flat_map(|&from| &self[from].edges);
        edges.filter(move |edge| edge.to == block).map(move |edge| edge.args[data as usize])
    }

    pub fn is_low_dword_read(&self, node: NodeId) -> bool {
        self.reads_low_dword[node.index()]
    }

    #[inline]
    pub fn memory(&self, node: NodeId) -> &Memory {
        &self.memories[self[node].data as usize]
    }
}
