//! Chooses what to spill, so that the pressure in one bank stays under a limit.
//!
//! One sweep over the layout. Where pressure is too high, it gives up the gap between two references to a register:
//! first the gaps whose reload runs least often, and among those the one that ends last, which is Belady's rule. A
//! register that spans blocks and loses one gap stays in memory between blocks, so edges never need repair code.

use std::collections::BinaryHeap;

use smallvec::SmallVec;
use wavec_isa::{Bank, OpFlags, Operation};
use wavec_mir::{Function, Inst, Operand, Value};

use super::priority::Priority;
use crate::analysis::intervals::Intervals;

/// What spilling a register costs, by its dearest reference. Any reference in a deeper loop costs more than all the rest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost(u8);

impl Cost {
    /// In order: making the value again, a reload, and a store as well.
    const STEPS_IN_A_LOOP: u8 = 4;
    const DEEPEST_LOOP: u8 = 60;

    fn of_reference(loop_depth: u8, writes: bool) -> Cost {
        Cost(loop_depth.min(Cost::DEEPEST_LOOP) * Cost::STEPS_IN_A_LOOP + 1 + u8::from(writes))
    }

    /// Such a value is never stored, so a read in a loop costs less than any access of the loop round it.
    fn rematerialised(self) -> Cost {
        Cost(self.0.saturating_sub(2) / Cost::STEPS_IN_A_LOOP * Cost::STEPS_IN_A_LOOP)
    }
}

/// One virtual register's references, and which of the gaps between them it spends in memory.
#[derive(Clone)]
pub struct Candidate {
    pub first: Value,
    pub dwords: u8,
    pub references: SmallVec<[Reference; 4]>,
    /// An instruction that makes the value again from nothing.
    pub rematerialisation: Option<Box<Inst>>,
    pub is_spilled: bool,
    spans_blocks: bool,
    cost: Cost,
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub slot: u32,
    pub block: u32,
    writes: bool,
    /// A reload comes after the call, so it takes no register during it.
    follows_call: bool,
    /// The register is given up after this reference.
    pub ends_piece: bool,
}

/// Returns the registers that lose a gap, and leaves `candidates` as they were.
pub fn choose(candidates: &mut [Candidate], intervals: &Intervals, excess: &[i32]) -> Vec<Candidate> {
    let offers = Offers::new(candidates, intervals, excess);
    let mut sweep = Sweep { intervals, slot: 0, freed: 0, freed_steps: vec![0; excess.len() + 1] };
    let mut best = BinaryHeap::new();
    for (slot, &excess) in (0..).zip(excess) {
        sweep.slot = slot;
        sweep.freed += sweep.freed_steps[slot as usize];
        let mut next = offers.latest[slot as usize];
        while let Some(offer) = offers.list.get(next as usize) {
            best.push(Priority::new(!offer.cost.0, offer.end, next));
            next = offer.earlier;
        }
        while excess > sweep.freed {
            let Some(key) = best.pop() else { break };
            let Offer { candidate, gap, end, .. } = offers.list[key.item() as usize];
            if slot < end {
                sweep.evict(&mut candidates[candidate as usize], gap as usize);
            }
        }
    }
    let hand_over = |candidate: &mut Candidate| {
        let chosen = candidate.clone();
        candidate.is_spilled = false;
        candidate.references.iter_mut().for_each(|reference| reference.ends_piece = false);
        chosen
    };
    candidates.iter_mut().filter(|candidate| candidate.is_spilled).map(hand_over).collect()
}

/// A gap, named by how many references come before it.
#[derive(Clone, Copy)]
struct Offer {
    candidate: u32,
    gap: u32,
    end: u32,
    cost: Cost,
    /// Another offer at the same slot.
    earlier: u32,
}

/// A gap is offered wherever it may begin to hold a register, at the first excess between there and its end.
struct Offers {
    list: Vec<Offer>,
    /// For each slot.
    latest: Vec<u32>,
}

impl Offers {
    fn new(candidates: &[Candidate], intervals: &Intervals, excess: &[i32]) -> Offers {
        let mut next_excess = vec![u32::MAX; excess.len() + 1];
        for slot in (0..excess.len()).rev() {
            next_excess[slot] = if excess[slot] > 0 { slot as u32 } else { next_excess[slot + 1] };
        }
        let (mut list, mut latest) = (Vec::<Offer>::new(), vec![u32::MAX; excess.len()]);
        for (index, candidate) in (0..).zip(candidates) {
            let mut offer = |start: u32, gap: usize| {
                let (slot, end) = (next_excess[start as usize], candidate.gap(gap).end);
                let is_known = |other: &Offer| (other.candidate, other.gap) == (index, gap as u32);
                if slot < end && !list.get(latest[slot as usize] as usize).is_some_and(is_known) {
                    let earlier = std::mem::replace(&mut latest[slot as usize], list.len() as u32);
                    list.push(Offer { candidate: index, gap: gap as u32, end, cost: candidate.cost, earlier });
                }
            };
            for (gap, reference) in (1..).zip(&candidate.references) {
                if gap < candidate.references.len() || candidate.spans_blocks {
                    offer(reference.slot + u32::from(reference.writes), gap);
                }
            }
            if candidate.spans_blocks {
                for segment in candidate.values().flat_map(|value| &intervals.segments[value.index()]) {
                    let gap = candidate.references.partition_point(|reference| reference.slot <= segment.start);
                    if gap == 0 || candidate.references[gap - 1].slot != segment.start {
                        offer(segment.start, gap);
                    }
                }
            }
        }
        Offers { list, latest }
    }
}

impl Candidate {
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (self.first.0..self.first.0 + u32::from(self.dwords)).map(Value)
    }

    /// The slots that are free once the gap is given up: not those of the store or the reload.
    fn gap(&self, gap: usize) -> std::ops::Range<u32> {
        let before = gap.checked_sub(1).map(|index| self.references[index]);
        before.map_or(0, |before| before.slot + u32::from(before.writes))
            ..self.references.get(gap).map_or(u32::MAX, |after| after.slot - u32::from(!after.follows_call))
    }

    fn leaves_block(&self, gap: usize) -> bool {
        gap == 0 || self.references.get(gap).is_none_or(|after| after.block != self.references[gap - 1].block)
    }
}

struct Sweep<'a> {
    intervals: &'a Intervals,
    slot: u32,
    /// Registers freed at `slot`, and how that changes at each later one.
    freed: i32,
    freed_steps: Vec<i32>,
}

impl Sweep<'_> {
    fn evict(&mut self, candidate: &mut Candidate, gap: usize) {
        let is_live = candidate.values().any(|value| self.intervals.segment_at(value, self.slot).is_some());
        if !is_live || (candidate.is_spilled && (gap == 0 || candidate.references[gap - 1].ends_piece)) {
            return;
        }
        let was_spilled = std::mem::replace(&mut candidate.is_spilled, true);
        if !candidate.leaves_block(gap) {
            self.free(candidate, gap);
        }
        if !was_spilled {
            for gap in 0..=candidate.references.len() {
                if candidate.leaves_block(gap) {
                    self.free(candidate, gap);
                }
            }
        }
    }

    fn free(&mut self, candidate: &mut Candidate, gap: usize) {
        if gap > 0 {
            candidate.references[gap - 1].ends_piece = true;
        }
        let range = candidate.gap(gap);
        let from = range.start.max(self.slot);
        for value in candidate.values() {
            let segments = &self.intervals.segments[value.index()];
            let rest = &segments[segments.partition_point(|segment| segment.end <= from)..];
            for segment in rest.iter().take_while(|segment| segment.start < range.end && from < range.end) {
                match segment.start.max(from) {
                    start if start == self.slot => self.freed += 1,
                    start => self.freed_steps[start as usize] += 1,
                }
                self.freed_steps[segment.end.min(range.end) as usize] -= 1;
            }
        }
    }
}

pub fn candidates(function: &Function, intervals: &Intervals, bank: Bank) -> Vec<Candidate> {
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut is_after_call = false;
    let mut numbers = vec![u32::MAX; function.values.len()];
    for (block, contents) in (0..).zip(&function.blocks) {
        for (slot, inst) in (intervals.block_starts[block as usize] + 1..).zip(&contents.insts) {
            let follows_call = std::mem::replace(&mut is_after_call, inst.is(OpFlags::CALL));
            for &operand in &inst.operands {
                let Operand::Virtual { first, dwords, .. } = operand else { continue };
                let info = function.values[first.index()];
                if info.bank != bank {
                    continue;
                }
                let first = Value(first.0 - u32::from(info.offset));
                if numbers[first.index()] == u32::MAX {
                    numbers[first.index()] = candidates.len() as u32;
                    candidates.push(Candidate {
                        first,
                        dwords: info.dwords,
                        references: SmallVec::new(),
                        rematerialisation: (dwords == info.dwords && is_constant_move(inst))
                            .then(|| inst.clone().into()),
                        is_spilled: false,
                        spans_blocks: false,
                        cost: Cost::default(),
                    });
                }
                let candidate = &mut candidates[numbers[first.index()] as usize];
                let writes = operand.is_def();
                if writes && !candidate.references.is_empty() {
                    candidate.rematerialisation = None;
                }
                candidate.cost = candidate.cost.max(Cost::of_reference(contents.loop_depth, writes));
                match candidate.references.last_mut() {
                    Some(last) if last.slot == slot => last.writes |= writes,
                    _ => candidate.references.push(Reference { slot, block, writes, follows_call, ends_piece: false }),
                }
            }
        }
    }
    for candidate in &mut candidates {
        let block = candidate.references[0].block as usize;
        let within = intervals.block_starts[block] + 1..intervals.block_starts[block + 1];
        let mut segments = candidate.values().flat_map(|value| &intervals.segments[value.index()]);
        candidate.spans_blocks = segments.any(|segment| segment.start < within.start || segment.end >= within.end);
        if candidate.rematerialisation.is_some() {
            candidate.cost = candidate.cost.rematerialised();
        }
    }
    candidates
}

pub fn is_constant_move(inst: &Inst) -> bool {
    use Operation::{S_MOV_B32, S_MOV_B64, V_ACCVGPR_WRITE_B32, V_MOV_B32, V_MOV_B64};
    matches!(inst.operation(), S_MOV_B32 | S_MOV_B64 | V_MOV_B32 | V_MOV_B64 | V_ACCVGPR_WRITE_B32)
        && !inst.is(OpFlags::DPP | OpFlags::SDWA)
        && inst.operands.len() == 2
        && inst.operands[1].constant().is_some()
}
