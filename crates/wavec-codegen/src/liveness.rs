//! Where each dword of each virtual register is live.
//!
//! Values may have several definitions. SGPRs flow along the wave's edges, VGPRs and AGPRs along the lanes', so two
//! values that are live in different lanes can share a register. Each value is traced back from its uses on its own,
//! which costs the size of the answer, where bit sets would cost blocks times values.

use smallvec::SmallVec;
use wavec_ir::{Block, Cfg, Dominators};
use wavec_isa::Bank;
use wavec_mir::{BlockId, Function, Operand, RegFlags, Value};

const NO_BLOCK: u32 = u32::MAX;

/// An SGPR value that spans more blocks than this is not traced. A nest has a mask for each level, and tracing each
/// through all the levels inside it would cost the square of the depth.
const LONGEST_TRACE: u32 = 128;

pub struct Liveness {
    /// For each block, the values that are live at its end. A long-lived one is listed only where it is written.
    pub live_out: Vec<Vec<Value>>,
    /// Values that count as live from their first definition to the end of a block.
    pub long_lived: Vec<(Value, BlockId)>,
}

pub fn liveness(function: &Function) -> Liveness {
    let blocks = &function.blocks;
    let (mut live_out, mut long_lived) = (vec![Vec::new(); blocks.len()], Vec::new());
    if blocks.len() == 1 {
        return Liveness { live_out, long_lived };
    }
    let extents = (blocks.len() > LONGEST_TRACE as usize).then(|| Extents::new(function)).flatten();
    let mut crossings = crossings(function);
    crossings.sort_unstable();

    let wave_predecessors = function.predecessors();
    let mut lane_predecessors = vec![SmallVec::<[BlockId; 2]>::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        for successor in &block.lane_successors {
            lane_predecessors[successor.index()].push(BlockId(index as u32));
        }
    }

    let mut marks = vec![Marks::default(); blocks.len()];
    let mut work = Vec::new();
    for group in crossings.chunk_by(|a, b| a.value == b.value) {
        let value = group[0].value;
        let scalar = function.values[value.index()].bank == Bank::Sgpr;
        if let Some(last) = extents.as_ref().filter(|_| scalar).and_then(|extents| extents.last_block(group)) {
            long_lived.push((value, last));
            group.iter().filter(|each| each.is_def).for_each(|each| live_out[each.block as usize].push(value));
            continue;
        }
        let stamp = value.0 + 1;
        for crossing in group {
            let marks = &mut marks[crossing.block as usize];
            if crossing.is_def {
                marks.defined = stamp;
            } else {
                marks.live_in = stamp;
                work.push(crossing.block as usize);
            }
        }
        let predecessors = if scalar { &wave_predecessors } else { &lane_predecessors };
        while let Some(block) = work.pop() {
            for predecessor in &predecessors[block] {
                let marks = &mut marks[predecessor.index()];
                if marks.live_out != stamp {
                    marks.live_out = stamp;
                    live_out[predecessor.index()].push(value);
                    if marks.defined != stamp && marks.live_in != stamp {
                        marks.live_in = stamp;
                        work.push(predecessor.index());
                    }
                }
            }
        }
    }
    Liveness { live_out, long_lived }
}

/// Bounds a value's life by the layout alone, where each block comes after its dominators.
struct Extents {
    dominators: Dominators,
    /// The target and the source of each edge that does not go forward, in order.
    back_edges: Vec<(u32, u32)>,
}

impl Extents {
    fn new(function: &Function) -> Option<Extents> {
        let successors =
            |block: Block| function.blocks[block.index()].successors.iter().map(|next| Block::from_u32(next.0));
        let cfg = Cfg::new(function.blocks.len(), successors);
        let dominators = Dominators::new(&cfg);
        let edges = cfg.order.iter().flat_map(|&from| successors(from).map(move |to| (to.as_u32(), from.as_u32())));
        let mut back_edges: Vec<_> = edges.filter(|(to, from)| to <= from).collect();
        back_edges.sort_unstable();
        let is_in_order = cfg.order.len() == function.blocks.len()
            && cfg.order.iter().all(|&block| dominators.parent(block) <= block);
        is_in_order.then_some(Extents { dominators, back_edges })
    }

    /// `None` for a value with a short life, or whose first definition does not dominate the rest.
    fn last_block(&self, crossings: &[Crossing]) -> Option<BlockId> {
        let (first, mut last) = (crossings[0], crossings[crossings.len() - 1].block);
        let is_dominated =
            |other: &Crossing| self.dominators.dominates(Block::from_u32(first.block), Block::from_u32(other.block));
        if last - first.block <= LONGEST_TRACE || !first.is_def || !crossings.iter().all(is_dominated) {
            return None;
        }
        for &(to, from) in &self.back_edges[self.back_edges.partition_point(|edge| edge.0 <= first.block)..] {
            if to > last {
                break;
            }
            last = last.max(from);
        }
        Some(BlockId(last))
    }
}

/// The latest value, plus one, for which each fact was found to hold in a block.
#[derive(Clone, Copy, Default)]
struct Marks {
    defined: u32,
    live_in: u32,
    live_out: u32,
}

/// A block that writes a value, or reads it before writing it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    value: Value,
    block: u32,
    is_def: bool,
}

/// The crossings of every value that some block reads before writing.
fn crossings(function: &Function) -> Vec<Crossing> {
    let mut seen_in = vec![NO_BLOCK; function.values.len()];
    let mut defined_in = vec![NO_BLOCK; function.values.len()];
    let mut is_global = vec![false; function.values.len()];
    let mut crossings = Vec::new();
    for (block, contents) in (0..).zip(&function.blocks) {
        for inst in &contents.insts {
            for &operand in &inst.operands {
                for value in values_read(operand) {
                    if defined_in[value.index()] != block && seen_in[value.index()] != block {
                        seen_in[value.index()] = block;
                        is_global[value.index()] = true;
                        crossings.push(Crossing { value, block, is_def: false });
                    }
                }
            }
            for &operand in &inst.operands {
                for value in values_written(operand) {
                    let earlier = std::mem::replace(&mut defined_in[value.index()], block);
                    if earlier != block && earlier != NO_BLOCK {
                        crossings.push(Crossing { value, block: earlier, is_def: true });
                    }
                }
            }
        }
    }
    crossings.retain(|crossing| is_global[crossing.value.index()]);
    for (value, (&block, &is_global)) in (0..).map(Value).zip(defined_in.iter().zip(&is_global)) {
        if is_global && block != NO_BLOCK {
            crossings.push(Crossing { value, block, is_def: true });
        }
    }
    crossings
}

#[inline]
pub fn values_read(operand: Operand) -> impl DoubleEndedIterator<Item = Value> {
    match operand {
        Operand::Virtual { first, dwords, flags } if !flags.intersects(RegFlags::DEF | RegFlags::UNDEF) => {
            first.0..first.0 + u32::from(dwords)
        }
        _ => 0..0,
    }
    .map(Value)
}

#[inline]
pub fn values_written(operand: Operand) -> impl DoubleEndedIterator<Item = Value> {
    match operand {
        Operand::Virtual { first, dwords, flags } if flags.contains(RegFlags::DEF) => {
            first.0..first.0 + u32::from(dwords)
        }
        _ => 0..0,
    }
    .map(Value)
}
