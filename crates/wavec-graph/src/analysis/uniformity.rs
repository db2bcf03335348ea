//! Which values are the same in every lane, and how the wave goes through the blocks.
//!
//! This is Moll and Hack's partial linearization (PLDI 2018), on the order that `Layout` gives. The wave always goes
//! to the earliest block at which lanes wait. A block at which lanes may wait is *parked*: they may have come by
//! different edges, so its parameters differ between lanes. Values and branches depend on each other, so one sweep
//! does both, and it is repeated while loops change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wavec_isa::{Bank, Opcode, Operation, Target};

use crate::{AsmOperand, Block, Graph, Layout, NodeFlags, NodeId, Op, Space, Val, halves};

/// After this many sweeps every loop is taken to diverge, which bounds the time.
const MOST_SWEEPS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// In SGPRs. A truth value is a mask of all lanes or none.
    Scalar,
    /// The same in all active lanes, but made by a vector instruction.
    Uniform,
    Divergent,
}

#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub is_parked: bool,
    /// Every lane that leaves the block's parent in the tree comes here, so its mask is the parent's.
    pub is_reconvergence: bool,
    /// The block is the header of a loop that lanes may leave in different rounds.
    pub is_divergent_loop: bool,
    /// For a header, how many loops diverge among its own and those round it.
    divergent_loops: u32,
    /// The earliest later block at which lanes may wait while this one runs.
    pub waiting: Option<Block>,
}

/// An edge that leaves one loop or more.
struct Exit {
    from: Block,
    to: Block,
    outermost: Block,
}

pub struct Uniformity {
    classes: Vec<Class>,
    pub flows: Vec<Flow>,
}

impl Uniformity {
    pub fn new(graph: &Graph, layout: &Layout) -> Uniformity {
        let start = |op: Op| matches!(op, Op::Input(input) if input.is_per_lane());
        let classes = graph.nodes.iter().map(|node| if start(node.op) { Class::Divergent } else { Class::Scalar });
        let mut uniformity =
            Uniformity { classes: classes.collect(), flows: vec![Flow::default(); graph.blocks.len()] };
        let edges = layout.order().iter().flat_map(|&from| graph[from].edges.iter().map(move |edge| (from, edge.to)));
        let exit = |(from, to)| Some(Exit { from, to, outermost: layout.outermost_loop_left(from, to)? });
        let exits: Vec<Exit> = edges.filter_map(exit).collect();
        let mut sweeps = 0;
        while uniformity.sweep(graph, layout, &exits) {
            sweeps += 1;
            for &header in layout.order().iter().filter(|&&at| sweeps == MOST_SWEEPS && layout.loops.is_header(at)) {
                uniformity.flows[header.index()].is_divergent_loop = true;
                graph[header].params.iter().for_each(|param| uniformity.classes[param.index()] = Class::Divergent);
            }
        }
        uniformity.find_reconvergence(graph, layout);
        uniformity
    }

    #[inline]
    pub fn class(&self, val: Val) -> Class {
        self.classes[val.node().index()]
    }

    /// Whether lanes may leave in different rounds a loop that is between `block` and the outside of `outermost`.
    pub fn leaves_divergent_loop(&self, layout: &Layout, block: Block, outermost: Block) -> bool {
        self.divergent_loops(layout.loops.header_of(block)) > self.divergent_loops(layout.loops.outer(outermost))
    }

    fn divergent_loops(&self, header: Option<Block>) -> u32 {
        header.map_or(0, |header| self.flows[header.index()].divergent_loops)
    }

    /// Lanes wait at an exit from the start of the outermost divergent loop that it leaves. Gives the two, by their places.
    fn exits_that_wait(&mut self, layout: &Layout, exits: &[Exit]) -> Vec<(u32, Block)> {
        for &header in layout.order().iter().filter(|&&block| layout.loops.is_header(block)) {
            let outside = self.divergent_loops(layout.loops.outer(header));
            let flow = &mut self.flows[header.index()];
            flow.divergent_loops = outside + u32::from(flow.is_divergent_loop);
        }
        let start = |exit: &Exit| {
            let outside = self.divergent_loops(layout.loops.outer(exit.outermost));
            let header = layout.loops.outermost(exit.from, |header| self.divergent_loops(Some(header)) > outside)?;
            Some((layout.place(header), exit.to))
        };
        let mut waits: Vec<_> = exits.iter().filter_map(start).collect();
        waits.sort_unstable_by_key(|&(place, _)| Reverse(place));
        waits
    }

    /// Returns whether something changed that an earlier block depends on.
    fn sweep(&mut self, graph: &Graph, layout: &Layout, exits: &[Exit]) -> bool {
        let (mut waiting, mut exits_that_wait) = (BinaryHeap::new(), self.exits_that_wait(layout, exits));
        // Each run of loops that is found to diverge adds one at its innermost, and takes one away outside its outermost.
        let mut diverging = vec![0i32; if exits.is_empty() { 0 } else { graph.blocks.len() }];
        let mut again = false;
        for (place, &block) in (0..).zip(layout.order()) {
            while waiting.peek() == Some(&Reverse(place)) {
                waiting.pop();
            }
            while let Some((_, exit)) = exits_that_wait.pop_if(|wait| wait.0 == place) {
                self.flows[exit.index()].is_parked = true;
                waiting.push(Reverse(layout.place(exit)));
            }
            let earliest = waiting.peek().map(|place| layout.order()[place.0 as usize]);
            self.flows[block.index()].waiting = earliest;
            if self.flows[block.index()].is_parked {
                graph[block].params.iter().for_each(|param| self.classes[param.index()] = Class::Divergent);
            }
            for &node in &graph[block].nodes {
                self.classes[node.index()] = self.class_of(graph, layout, node);
            }

            let diverges = graph[block].condition.is_some_and(|condition| self.class(condition) == Class::Divergent);
            let nearest = graph[block].edges.iter().map(|edge| layout.place(edge.to)).min();
            for edge in &graph[block].edges {
                let target = layout.place(edge.to);
                for (param, &arg) in graph[edge.to].params.iter().zip(&edge.args) {
                    if self.class(arg) > self.classes[param.index()] {
                        self.classes[param.index()] = self.class(arg);
                        again |= target <= place;
                    }
                }
                if earliest.is_some_and(|at| layout.place(at) <= target) || diverges && Some(target) != nearest {
                    self.flows[edge.to.index()].is_parked = true;
                    waiting.push(Reverse(target));
                }
                let Some(outermost) = layout.outermost_loop_left(block, edge.to) else { continue };
                let innermost = match earliest.filter(|&at| layout.contains(outermost, at)) {
                    _ if diverges => layout.loops.header_of(block),
                    Some(at) => layout
                        .outermost_loop_left(block, at)
                        .map_or(layout.loops.header_of(block), |left| layout.loops.outer(left)),
                    None => None,
                };
                if let Some(innermost) = innermost {
                    diverging[innermost.index()] += 1;
                    layout.loops.outer(outermost).into_iter().for_each(|outside| diverging[outside.index()] -= 1);
                }
            }
        }
        for &header in layout.order().iter().rev().filter(|&&at| !exits.is_empty() && layout.loops.is_header(at)) {
            let runs = diverging[header.index()];
            again |= runs > 0 && !std::mem::replace(&mut self.flows[header.index()].is_divergent_loop, true);
            layout.loops.outer(header).into_iter().for_each(|outer| diverging[outer.index()] += runs);
        }
        again
    }

    fn class_of(&self, graph: &Graph, layout: &Layout, id: NodeId) -> Class {
        let (node, args) = (&graph[id], graph.args(id));
        if node.flags.contains(NodeFlags::DIVERGENT) {
            return Class::Divergent;
        }
        let joined = args.iter().fold(Class::Scalar, |class, &arg| class.max(self.class(arg)));
        let vector = joined.max(Class::Uniform);
        match node.op {
            Op::LoopExit if self.leaves_divergent_loop(layout, node.block, Block::from_u32(node.data as u32)) => {
                Class::Divergent
            }
            Op::Ballot | Op::FirstLane | Op::Read(_) => Class::Scalar,
            Op::InverseBallot | Op::Atomic | Op::Call => Class::Divergent,
            Op::InlineAsm => self.class_of_asm_output(graph, id, 0),
            Op::Result(index) if graph.op(args[0]) == Op::InlineAsm => {
                self.class_of_asm_output(graph, args[0].node(), index)
            }
            Op::Load => match graph.memory(id) {
                memory if matches!(memory.space, Space::Flat | Space::Scratch) => Class::Divergent,
                memory if memory.suits_scalar_load(graph.target) => joined,
                _ => vector,
            },
            Op::Compare(predicate) if predicate.is_float() => vector,
            Op::Permute if halves(node.data).is_none() => vector,
            Op::IndexedRead | Op::IndexedWrite => vector,
            // What is done with an integer next is usually scalar work, so it moves to an SGPR at once.
            Op::Alu(Operation::V_CVT_U32_F32 | Operation::V_CVT_I32_F32) if joined == Class::Uniform => Class::Scalar,
            Op::Alu(operation) if node.data == 0 && scalar_twin(graph.target, operation).is_some() => joined,
            Op::Alu(_) => vector,
            Op::Machine(opcode) => match opcode.operands().first() {
                Some(result) if result.is_def() && result.accepts(Bank::Sgpr) => Class::Scalar,
                _ if opcode == Opcode::S_BARRIER_SIGNAL_ISFIRST_IMM => Class::Scalar,
                _ => vector,
            },
            _ => joined,
        }
    }

    pub fn class_of_asm_output(&self, graph: &Graph, statement: NodeId, index: u8) -> Class {
        let operands = &graph.asm_operands[graph[statement].data as usize];
        let inputs = operands.iter().filter(|it| matches!(it, AsmOperand::Input { .. } | AsmOperand::Tied { .. }));
        let starts_divergent = inputs.zip(graph.args(statement)).any(|(input, &arg)| {
            matches!(*input, AsmOperand::Tied { output } if output == index) && self.class(arg) == Class::Divergent
        });
        match operands.get(usize::from(index)) {
            Some(&AsmOperand::Output { bank: Bank::Sgpr, is_any_bank, .. }) if !(is_any_bank && starts_divergent) => {
                Class::Scalar
            }
            _ => Class::Divergent,
        }
    }

    /// A parked block reconverges if no edge between its parent and itself jumps past it.
    fn find_reconvergence(&mut self, graph: &Graph, layout: &Layout) {
        let own = |block: Block| graph[block].edges.iter().map(|edge| layout.place(edge.to)).max().unwrap_or(0);
        let mut farthest: Vec<u32> = vec![0; graph.blocks.len()];
        for &block in layout.order().iter().rev() {
            let reach = farthest[block.index()].max(own(block));
            farthest[block.index()] = reach;
            let parent = &mut farthest[layout.tree.parent(block).index()];
            *parent = reach.max(*parent);
        }
        let mut so_far: Vec<u32> = vec![0; graph.blocks.len()];
        for &block in &layout.order()[1..] {
            let parent = layout.tree.parent(block);
            let reach = so_far[parent.index()].max(own(parent));
            self.flows[block.index()].is_reconvergence = reach == layout.place(block);
            so_far[parent.index()] = reach.max(farthest[block.index()]);
        }
    }
}

/// The scalar instruction with the same sources and result.
pub fn scalar_twin(target: Target, operation: Operation) -> Option<Operation> {
    use Operation::*;
    let twin = match operation {
        V_MIN_I32 => S_MIN_I32,
        V_MIN_U32 => S_MIN_U32,
        V_MAX_I32 => S_MAX_I32,
        V_MAX_U32 => S_MAX_U32,
        V_FFBH_U32 => S_FLBIT_I32_B32,
        V_FFBH_I32 => S_FLBIT_I32,
        V_FFBL_B32 => S_FF1_I32_B32,
        V_BFREV_B32 => S_BREV_B32,
        V_MUL_U64 => S_MUL_U64,
        // These two take more than one instruction.
        V_BCNT_U32_B32 => S_BCNT1_I32_B32,
        V_ALIGNBIT_B32 => S_LSHR_B64,
        V_ADD_F32 => S_ADD_F32,
        V_SUB_F32 => S_SUB_F32,
        V_MUL_F32 => S_MUL_F32,
        V_CVT_F32_I32 => S_CVT_F32_I32,
        V_CVT_F32_U32 => S_CVT_F32_U32,
        V_CVT_I32_F32 => S_CVT_I32_F32,
        V_CVT_U32_F32 => S_CVT_U32_F32,
        _ => return None,
    };
    target.has(twin).then_some(twin)
}
