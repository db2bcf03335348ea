//! Where each dword of each virtual register is live.
//!
//! Values may have several definitions. SGPRs flow along the wave's edges, VGPRs and AGPRs along the lanes', so two
//! values that are live in different lanes can share a register. Values are traced back from their uses, 64 at a
//! time, which costs the size of the answer, where one bit set for all would cost blocks times values.

use std::collections::BinaryHeap;

use wavec_ir::{Block, Cfg, Dominators};
use wavec_isa::Bank;
use wavec_mir::{BlockId, Function, Inst, LiveSet, Liveness, Operand, RegFlags, Value};

const NONE: u32 = u32::MAX;

/// An SGPR value that spans more blocks than this is not traced. A nest has a mask for each level, and tracing each
/// through all the levels inside it would cost the square of the depth.
const LONGEST_TRACE: u32 = 128;
/// The gaps in a VGPR's life are worth more, so long ones are traced unless there are more than any register file holds.
const MOST_LONG_VECTORS: usize = 256;

pub fn liveness(function: &Function) -> Liveness {
    trace(function, &Crossings::new(function))
}

pub fn trace(function: &Function, crossings: &Crossings) -> Liveness {
    let blocks = &function.blocks;
    let mut liveness = Liveness { starts: vec![0; blocks.len() + 2], ..Liveness::default() };
    if crossings.values.is_empty() {
        return liveness;
    }
    let (mut scalars, mut vectors): (Vec<Value>, Vec<Value>) =
        crossings.values.iter().partition(|value| function.values[value.index()].bank == Bank::Sgpr);
    for (values, by_lane, most_traced) in [(&mut scalars, false, 0), (&mut vectors, true, MOST_LONG_VECTORS)] {
        let may_be_long = blocks.len() > LONGEST_TRACE as usize && values.len() > most_traced;
        let Some(extents) = may_be_long.then(|| Extents::new(function, by_lane)).flatten() else { continue };
        let ends: Vec<_> = values.iter().map(|&value| extents.last_block(crossings.of(value))).collect();
        if ends.iter().flatten().count() > most_traced {
            let mut ends = ends.into_iter();
            values.retain(|&value| ends.next().flatten().map(|last| liveness.long_lived.push((value, last))).is_none());
        }
    }
    let mut found = Vec::new();
    for (group, members) in (0..).zip(liveness.long_lived.chunks(64)) {
        for (bit, &(value, _)) in members.iter().enumerate() {
            let written = crossings.of(value).filter(|crossing| crossing.is_def);
            found.extend(written.map(|crossing| (crossing.block, LiveSet { group, bits: 1 << bit })));
        }
        liveness.groups.push(members.iter().map(|member| member.0).collect());
    }
    let mut tracer =
        Tracer { marks: vec![Marks::default(); blocks.len()], touched: Vec::new(), work: BinaryHeap::new() };
    for (values, by_lane) in [(scalars, false), (vectors, true)] {
        let edges = Predecessors::new(function, by_lane);
        for values in values.chunks(64) {
            tracer.trace(liveness.groups.len() as u32, values, crossings, &edges, &mut found);
            liveness.groups.push(values.to_vec());
        }
    }
    let starts = &mut liveness.starts[..];
    found.iter().for_each(|&(block, _)| starts[block as usize + 2] += 1);
    accumulate(starts);
    liveness.sets = vec![LiveSet::default(); found.len()];
    for (block, set) in found {
        liveness.sets[starts[block as usize + 1] as usize] = set;
        starts[block as usize + 1] += 1;
    }
    liveness
}

/// What holds in one block, with a bit for each of the values being traced.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// The block writes it, or is known to have it live on entry.
    ends_trace: u64,
    /// It is live on entry, and the predecessors have yet to hear.
    pending: u64,
    live_out: u64,
}

struct Tracer {
    marks: Vec<Marks>,
    /// The blocks that have marks.
    touched: Vec<u32>,
    /// The last block goes first, so that most blocks are visited once.
    work: BinaryHeap<u32>,
}

impl Tracer {
    /// Adds to `found` each block at whose end some of the group's values are live.
    fn trace(
        &mut self,
        group: u32,
        values: &[Value],
        crossings: &Crossings,
        edges: &Predecessors,
        found: &mut Vec<(u32, LiveSet)>,
    ) {
        for (bit, &value) in values.iter().enumerate() {
            for crossing in crossings.of(value) {
                self.mark(crossing.block, 0, 1 << bit, u64::from(!crossing.is_def) << bit);
            }
        }
        while let Some(block) = self.work.pop() {
            let live = std::mem::take(&mut self.marks[block as usize].pending);
            for &predecessor in edges.of(block) {
                self.mark(predecessor, live, live, live & !self.marks[predecessor as usize].ends_trace);
            }
        }
        for block in self.touched.drain(..) {
            let bits = std::mem::take(&mut self.marks[block as usize]).live_out;
            if bits != 0 {
                found.push((block, LiveSet { group, bits }));
            }
        }
    }

    #[inline(always)]
    fn mark(&mut self, block: u32, live_out: u64, ends_trace: u64, pending: u64) {
        let marks = &mut self.marks[block as usize];
        if marks.ends_trace == 0 {
            self.touched.push(block);
        }
        if marks.pending == 0 && pending != 0 {
            self.work.push(block);
        }
        marks.live_out |= live_out;
        marks.ends_trace |= ends_trace;
        marks.pending |= pending;
    }
}

/// The middle step of a counting sort, whose counts stand two places on.
fn accumulate(starts: &mut [u32]) {
    (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
}

fn edges_of(block: &wavec_mir::Block, by_lane: bool) -> &[BlockId] {
    if by_lane { &block.lane_successors } else { &block.successors }
}

struct Predecessors {
    starts: Vec<u32>,
    blocks: Vec<u32>,
}

impl Predecessors {
    fn new(function: &Function, by_lane: bool) -> Predecessors {
        let lists = function.blocks.iter().map(|block| edges_of(block, by_lane));
        let mut starts = vec![0; function.blocks.len() + 2];
        lists.clone().flatten().for_each(|to| starts[to.index() + 2] += 1);
        accumulate(&mut starts);
        let mut blocks = vec![0; starts[function.blocks.len() + 1] as usize];
        for (from, successors) in (0..).zip(lists) {
            for to in successors {
                blocks[starts[to.index() + 1] as usize] = from;
                starts[to.index() + 1] += 1;
            }
        }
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
    /// One for each edge that does not go forward, in order of their first blocks.
    cycles: Vec<Cycle>,
}

#[derive(Clone, Copy)]
struct Cycle {
    first: u32,
    /// Where it ends, together with the cycles that start inside it.
    last: u32,
    /// The index of the first cycle that starts after `last`.
    next: usize,
}

impl Extents {
    fn new(function: &Function, by_lane: bool) -> Option<Extents> {
        let successors = |block: Block| {
            edges_of(&function.blocks[block.index()], by_lane).iter().map(|next| Block::from_u32(next.0))
        };
        let cfg = Cfg::new(function.blocks.len(), successors);
        let dominators = Dominators::new(&cfg);
        let edges = cfg.order.iter().flat_map(|&from| successors(from).map(move |to| (to.as_u32(), from.as_u32())));
        let mut back_edges: Vec<_> = edges.filter(|(to, from)| to <= from).collect();
        back_edges.sort_unstable();
        let mut cycles: Vec<_> = back_edges.into_iter().map(|(first, last)| Cycle { first, last, next: 0 }).collect();
        for index in (0..cycles.len()).rev() {
            (cycles[index].last, cycles[index].next) = past_cycles(&cycles, index + 1, cycles[index].last);
        }
        let is_in_order = cfg.order.len() == function.blocks.len()
            && cfg.order.iter().all(|&block| dominators.parent(block) <= block);
        is_in_order.then_some(Extents { dominators, cycles })
    }

    /// `None` for a value with a short life, or whose first definition does not dominate the rest.
    fn last_block(&self, mut crossings: impl Iterator<Item = Crossing> + Clone) -> Option<BlockId> {
        let (last, first) = (crossings.clone().next()?.block, crossings.clone().last()?);
        let (last, _) =
            past_cycles(&self.cycles, self.cycles.partition_point(|cycle| cycle.first <= first.block), last);
        let is_dominated =
            |other: Crossing| self.dominators.dominates(Block::from_u32(first.block), Block::from_u32(other.block));
        (last - first.block > LONGEST_TRACE && first.is_def && crossings.all(is_dominated)).then_some(BlockId(last))
    }
}

/// Moves `last` to the end of every cycle from `index` on that starts by then. Also returns the first that does not.
fn past_cycles(cycles: &[Cycle], mut index: usize, mut last: u32) -> (u32, usize) {
    while let Some(cycle) = cycles.get(index).filter(|cycle| cycle.first <= last) {
        (last, index) = (last.max(cycle.last), cycle.next);
    }
    (last, index)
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
