//! Instruction selection, and the wave's control flow.
//!
//! Needs a placed graph and its uniformity, which has already chosen each value's bank. Leaves machine code on virtual
//! registers, with copies for tuples, block parameters and tied operands. Every live node is emitted in order. A node
//! that its only user folds in is emitted all the same, and dead code elimination removes it.

mod calls;
mod carries;
mod emit;
mod entry;
mod fields;
mod float;
mod flow;
mod inline_asm;
mod machine;
mod memory;
mod operands;
mod scalar;
mod truth;
mod vector;

use rustc_hash::FxHashMap;
use wavec_graph::{Class, Graph, Layout, NodeId, Op, Shape, Uniformity, Val};
use wavec_isa::{Bank, Opcode, Target};
use wavec_mir::{Function, IdentityId, Inst, Known, Location, Operand};

use self::operands::Cache;
use crate::lower::Lowered;
use crate::variables::Tracker;
use crate::{Error, Result};

struct Selector<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    uniformity: &'a Uniformity,
    function: Function,
    target: Target,
    /// For each node, the register that holds it.
    results: Vec<Operand>,
    /// By node and number.
    further_results: FxHashMap<(NodeId, u8), Operand>,
    /// For each virtual dword, how many loops its definition is in. Those past the end are in all that are open.
    depths: Vec<u8>,
    /// The block being filled, which is not yet in the function.
    insts: Vec<Inst>,
    location: Location,
    /// Of the access at hand.
    identity: IdentityId,
    cache: Cache,
    loops: Vec<flow::OpenLoop>,
    flow: flow::State,
    in_scc: Option<truth::InScc>,
    return_address: Operand,
    /// A tail call has been made. All lanes make it, and only the exit follows.
    has_returned: bool,
}

pub fn select(
    Lowered { graph, function, layout, uniformity, mut tracker }: Lowered,
) -> Result<(Function, Option<Box<Tracker>>)> {
    let (layout, uniformity) = layout.zip(uniformity).ok_or_else(|| Error::internal("the graph is not laid out"))?;
    calls::check_tail_calls(&graph, &layout, &uniformity)?;
    Ok((select_blocks(&graph, &layout, &uniformity, function, tracker.as_deref_mut()), tracker))
}

fn select_blocks(
    graph: &Graph,
    layout: &Layout,
    uniformity: &Uniformity,
    mut function: Function,
    tracker: Option<&mut Tracker>,
) -> Function {
    function.known = Known::all() - Known::NO_HAZARDS;
    function.values.reserve(graph.nodes.len());
    function.blocks.reserve(2 * graph.blocks.len());
    let mut selector = Selector {
        graph,
        layout,
        uniformity,
        target: function.target,
        function,
        results: vec![NOTHING; graph.nodes.len()],
        further_results: FxHashMap::default(),
        depths: Vec::new(),
        insts: Vec::new(),
        location: Location::NONE,
        identity: IdentityId::UNKNOWN,
        cache: Cache::default(),
        loops: Vec::new(),
        flow: flow::State::new(graph, layout, uniformity),
        in_scc: None,
        return_address: NOTHING,
        has_returned: false,
    };
    selector.receive_inputs();
    'blocks: for &block in layout.order() {
        selector.begin(block);
        selector.insts.reserve(graph[block].nodes.len() + graph[block].nodes.len() / 4 + 2);
        for &node in &graph[block].nodes {
            selector.location = graph[node].location;
            selector.results[node.index()] = selector.node(node);
            if selector.has_returned {
                selector.close(&[]);
                break 'blocks;
            }
        }
        if let Some(tracker) = &tracker {
            // The point of an earlier block would show the variables of another path.
            let last = graph[block].nodes.last().map_or(Location::NONE, |&node| graph[node].location);
            selector.location = tracker.block_ends.get(&block).copied().unwrap_or(last);
        }
        selector.end(block);
    }
    let (results, return_address) = (std::mem::take(&mut selector.results), selector.return_address);
    let mut function = selector.finish();
    tracker.into_iter().for_each(|tracker| tracker.after_selection(graph, &results, return_address, &mut function));
    function
}

const DESCRIPTOR_DWORDS: usize = 4;
/// Each takes SGPRs through the whole loop.
const MOST_HOISTED_DESCRIPTORS: usize = 8;

/// What a node that has no result gives.
const NOTHING: Operand = Operand::Imm(0);

impl Selector<'_> {
    fn node(&mut self, id: NodeId) -> Operand {
        let (node, args) = (&self.graph[id], self.graph.args(id));
        match node.op {
            Op::Alias => self.operand(args[0]),
            Op::LoopExit => self.loop_exit(id),
            Op::Tuple => self.tuple(id),
            Op::AddCarry | Op::SubBorrow => self.with_carry(id),
            Op::Result(index) => self.further_results.get(&(args[0].node(), index)).copied().unwrap_or(NOTHING),
            Op::Load | Op::Store | Op::Atomic => self.access(id),
            Op::Call => self.call(id),
            Op::Return => self.leave(args),
            Op::Alu(operation) => self.alu(id, operation),
            Op::Compare(_) | Op::Ballot | Op::InverseBallot | Op::Select => self.conditional(id),
            Op::And | Op::Or | Op::Xor if node.shape == Shape::BOOL => self.logic_on_masks(id),
            Op::Symbol { .. }
            | Op::FirstLane
            | Op::Machine(_)
            | Op::Fence
            | Op::Read(_)
            | Op::Write(_)
            | Op::InlineAsm => self.special(id),
            Op::IndexedRead | Op::IndexedWrite => {
                self.function.known -= Known::NO_INDEXING;
                self.special(id)
            }
            Op::Add if let Some(address) = self.symbol_with_offset(args) => address,
            _ if self.is_scalar(id.val()) => self.scalar_integer(id),
            _ => self.vector_integer(id),
        }
    }

    #[inline]
    fn is_scalar(&self, val: Val) -> bool {
        self.uniformity.class(val) == Class::Scalar
    }

    /// Whether folding `val` into its user makes its own instruction dead.
    #[inline]
    fn is_foldable(&self, val: Val) -> bool {
        val.is_whole() && self.graph.uses[val.node().index()] == 1
    }

    fn tuple(&mut self, id: NodeId) -> Operand {
        let args = self.graph.args(id);
        let first = self.operand(args[0]);
        if let Operand::Virtual { first: value, .. } = first {
            let info = self.function.values[value.index()];
            let is_run = usize::from(info.offset) + args.len() <= info.dwords.into()
                && (0..).zip(args).all(|(index, &arg)| self.operand(arg) == first.part(index, 1));
            if is_run {
                return first.part(0, args.len() as u8);
            }
        }
        let tuple = self.register(if self.is_scalar(id.val()) { Bank::Sgpr } else { Bank::Vgpr }, args.len() as u8);
        if self.is_scalar(id.val()) && args.len() >= DESCRIPTOR_DWORDS {
            self.fill_descriptor(tuple, args);
        } else {
            self.fill(tuple, args);
        }
        tuple
    }

    /// A descriptor that moves through its buffer has its constant dwords set once, before the loop.
    fn fill_descriptor(&mut self, tuple: Operand, dwords: &[Val]) {
        let has_room = self.loops.last().is_some_and(|open| open.descriptors < MOST_HOISTED_DESCRIPTORS);
        for (index, &dword) in (0..).zip(dwords) {
            let (start, source) = (self.insts.len(), &self.graph[dword.node()]);
            self.assign(tuple.part(index, 1), dword);
            if let Some(open) = self.loops.last_mut()
                && has_room
                && (source.op == Op::Const || !source.is_floating() && !self.layout.contains(open.header, source.block))
            {
                open.hoisted.extend(self.insts.drain(start..));
            }
        }
        self.loops.last_mut().into_iter().for_each(|open| open.descriptors += 1);
    }

    fn fill(&mut self, tuple: Operand, dwords: &[Val]) {
        for (index, &dword) in (0..).zip(dwords) {
            self.assign(tuple.part(index, 1), dword);
        }
    }

    /// Copies a value into a register, without building it elsewhere first.
    fn assign(&mut self, to: Operand, val: Val) {
        match self.graph.op(val) {
            Op::Undef => self.push(Inst::new(Opcode::IMPLICIT_DEF, &[to.as_def()])),
            Op::Tuple if self.is_scalar(val) => self.fill(to, self.graph.args(val.node())),
            Op::Const if self.graph.shape(val) == Shape::B64 => self.move_constant(to, self.graph[val.node()].data),
            _ => {
                let from = self.operand(val);
                self.copy(to, from);
            }
        }
    }
}
