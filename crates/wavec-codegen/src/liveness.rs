//! Where each dword of each virtual register is live.
//!
//! Values may have several definitions. SGPRs flow along the wave's edges, VGPRs and AGPRs along the lanes', so two
//! values that are live in different lanes can share a register. Each value is traced back from its uses on its own,
//! which costs the size of the answer, where bit sets would cost blocks times values.

use wavec_ir::{Block, Cfg, Dominators};
use wavec_isa::Bank;
use wavec_mir::{BlockId, Function, Inst, Liveness, Operand, RegFlags, Value};

const NONE: u32 = u32::MAX;

/// An SGPR value that spans more blocks than this is not traced. A nest has a mask for each level, and tracing each
/// through all the levels inside it would cost the square of the depth.
const LONGEST_TRACE: u32 = 128;

pub fn liveness(function: &Function) -> Liveness {
    trace(function, &Crossings::new(function))
}

pub fn trace(function: &Function, crossings: &Crossings) -> Liveness {
    let blocks = &function.blocks;
    let mut liveness = Liveness { starts: vec![0; blocks.len() + 2], ..Liveness::default() };
    if crossings.values.is_empty() {
        return liveness;
    }
    let extents = (blocks.len() > LONGEST_TRACE as usize).then(|| Extents::new(function)).flatten();
    let by_wave = Predecessors::new(function, |block| &block.successors);
    let by_lane = Predecessors::new(function, |block| &block.lane_successors);
    let mut marks = vec![Marks::default(); blocks.len()];
    let (mut work, mut found) = (Vec::new(), Vec::with_capacity(4 * crossings.values.len()));
    for &value in &crossings.values {
        let is_scalar = function.values[value.index()].bank == Bank::Sgpr;
        if let Some(last) = extents.as_ref().filter(|_| is_scalar).and_then(|it| it.last_block(crossings.of(value))) {
            liveness.long_lived.push((value, last));
            found.extend(crossings.of(value).filter(|each| each.is_def).map(|each| (each.block, value)));
            continue;
        }
        let stamp = value.0 + 1;
        for crossing in crossings.of(value) {
            marks[crossing.block as usize].ends_trace = stamp;
            if !crossing.is_def {
                work.push(crossing.block);
            }
        }
        let predecessors = if is_scalar { &by_wave } else { &by_lane };
        while let Some(block) = work.pop() {
            for &predecessor in predecessors.of(block) {
                let marks = &mut marks[predecessor as usize];
                if std::mem::replace(&mut marks.live_out, stamp) != stamp {
                    found.push((predecessor, value));
                    if marks.ends_trace != stamp {
                        work.push(predecessor);
                    }
                }
            }
        }
    }
    liveness.values = vec![Value(0); found.len()];
    group_by_block(found.iter().copied(), &mut liveness.starts, &mut liveness.values);
    liveness
}

/// A counting sort. `starts` comes as zeros, two more than there are blocks.
fn group_by_block<T>(pairs: impl Iterator<Item = (u32, T)> + Clone, starts: &mut [u32], items: &mut [T]) {
    pairs.clone().for_each(|(block, _)| starts[block as usize + 2] += 1);
    (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    pairs.for_each(|(block, item)| {
        let next = &mut starts[block as usize + 1];
        items[*next as usize] = item;
        *next += 1;
    });
}

struct Predecessors {
    starts: Vec<u32>,
    blocks: Vec<u32>,
}

impl Predecessors {
    fn new(function: &Function, successors: fn(&wavec_mir::Block) -> &[BlockId]) -> Predecessors {
        let mut edges = Vec::with_capacity(2 * function.blocks.len());
        for (from, block) in (0..).zip(&function.blocks) {
            successors(block).iter().for_each(|to| edges.push((to.0, from)));
        }
        let (mut starts, mut blocks) = (vec![0; function.blocks.len() + 2], vec![0; edges.len()]);
        group_by_block(edges.iter().copied(), &mut starts, &mut blocks);
        Predecessors { starts, blocks }
    }

    #[inline]
    fn of(&self, block: u32) -> &[u32] {
        &self.blocks[self.starts[block as usize] as usize..self.starts[block as usize + 1] as usize]
    }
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
    fn last_block(&self, mut crossings: impl Iterator<Item = Crossing> + Clone) -> Option<BlockId> {
        let (mut last, first) = (crossings.clone().next()?.block, crossings.clone().last()?);
        let is_dominated =
            |other: Crossing| self.dominators.dominates(Block::from_u32(first.block), Block::from_u32(other.block));
        if last - first.block <= LONGEST_TRACE || !first.is_def || !crossings.all(is_dominated) {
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
    /// The block writes it, or is known to have it live on entry.
    ends_trace: u32,
    live_out: u32,
}

/// A block that names a value, and whether it does so first by writing it.
#[derive(Clone, Copy)]
struct Crossing {
    block: u32,
    is_def: bool,
}

#[derive(Clone, Copy)]
struct History {
    latest: Crossing,
    /// An index into `Crossings::earlier`.
    earlier: u32,
    defs: u8,
    is_listed: bool,
}

/// The blocks that name each value.
pub struct Crossings {
    /// Those that some block reads before writing.
    values: Vec<Value>,
    histories: Vec<History>,
    earlier: Vec<(Crossing, u32)>,
}

impl Crossings {
    pub fn new(function: &Function) -> Crossings {
        let mut crossings = Crossings { values: Vec::new(), histories: Vec::new(), earlier: Vec::new() };
        if function.blocks.len() == 1 {
            return crossings;
        }
        let unnamed =
            History { latest: Crossing { block: NONE, is_def: false }, earlier: NONE, defs: 0, is_listed: false };
        let Crossings { values, histories, earlier } = &mut crossings;
        histories.resize(function.values.len(), unnamed);
        earlier.reserve(function.values.len() / 2);
        values.reserve(function.values.len() / 4);
        let histories = &mut histories[..];
        for (block, contents) in (0..).zip(&function.blocks) {
            for inst in &contents.insts {
                reads_then_writes(
                    inst,
                    |_| true,
                    #[inline(always)]
                    |value, flags| {
                        let (history, is_def) = (&mut histories[value.index()], flags.contains(RegFlags::DEF));
                        history.defs = history.defs.saturating_add(is_def.into());
                        if history.latest.block == block {
                            return;
                        } else if history.latest.block != NONE {
                            earlier.push((history.latest, history.earlier));
                            history.earlier = earlier.len() as u32 - 1;
                        }
                        history.latest = Crossing { block, is_def };
                        if !is_def && !std::mem::replace(&mut history.is_listed, true) {
                            values.push(value);
                        }
                    },
                );
            }
        }
        crossings
    }

    /// Never true in a function of one block, where nothing is counted.
    #[inline]
    pub fn has_one_def(&self, value: Value) -> bool {
        self.histories.get(value.index()).is_some_and(|history| history.defs == 1)
    }

    /// From the last block to the first.
    #[inline]
    fn of(&self, value: Value) -> impl Iterator<Item = Crossing> + Clone {
        let history = self.histories[value.index()];
        std::iter::successors(Some((history.latest, history.earlier)), |link| {
            self.earlier.get(link.1 as usize).copied()
        })
        .map(|link| link.0)
    }
}

/// Visits the values that `inst` reads, and then those that it writes, of the registers that are `wanted`.
///
/// Explicit definitions are the first operands, so one pass from the last will do, unless one is implicit.
#[inline(always)]
pub fn reads_then_writes(inst: &Inst, wanted: impl Fn(Value) -> bool, mut visit: impl FnMut(Value, RegFlags)) {
    const UNUSUAL: RegFlags = RegFlags::IMPLICIT.union(RegFlags::UNDEF);
    let (mut is_second_pass, mut needs_second_pass) = (false, false);
    loop {
        for &operand in inst.operands.iter().rev() {
            let Operand::Virtual { first, dwords, flags } = operand else { continue };
            if flags.intersects(UNUSUAL) || is_second_pass {
                let is_late = flags.contains(RegFlags::IMPLICIT | RegFlags::DEF);
                needs_second_pass |= is_late;
                if is_late != is_second_pass || flags & (RegFlags::UNDEF | RegFlags::DEF) == RegFlags::UNDEF {
                    continue;
                }
            }
            if wanted(first) {
                for_each_value(
                    first,
                    dwords,
                    #[inline(always)]
                    |value| visit(value, flags),
                );
            }
        }
        if is_second_pass || !needs_second_pass {
            return;
        }
        is_second_pass = true;
    }
}

/// A register has at least one dword, and most have no more, so the test comes last.
#[inline(always)]
pub fn for_each_value(mut value: Value, mut dwords: u8, mut visit: impl FnMut(Value)) {
    loop {
        visit(value);
        if dwords <= 1 {
            return;
        }
        (value, dwords) = (value.plus(1), dwords - 1);
    }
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
