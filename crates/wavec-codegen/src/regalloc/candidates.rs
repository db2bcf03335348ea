//! Where each virtual register of one bank is named, and what spilling it would cost there.
//!
//! A life is split at the edges of each innermost loop that names the register. Its stay in such a loop is priced, and
//! given up, apart from the rest. So a value that loses its register elsewhere is reloaded once, before the loop.

use std::ops::Range;

use smallvec::SmallVec;
use wavec_isa::{Bank, OpFlags, Operation};
use wavec_mir::{Function, Inst, Operand, Value};

use crate::analysis::intervals::Intervals;
use crate::analysis::loops::{InnerLoop, inner_loops};

/// What spilling a register costs, by its dearest reference. Any reference in a deeper loop costs more than all the rest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(pub u8);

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
    pub stays: Vec<Stay>,
    /// An instruction that makes the value again from nothing.
    pub rematerialisation: Option<Box<Inst>>,
    pub is_spilled: bool,
    pub spans_blocks: bool,
    /// Outside its stays.
    cost: Cost,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Instruction,
    /// A reload comes after the call, so it takes no register during it.
    AfterCall,
    /// The start or the end of a stay.
    LoopEdge,
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub slot: u32,
    pub block: u32,
    pub kind: Kind,
    pub writes: bool,
    /// The register is given up after this reference.
    pub ends_piece: bool,
    /// A bit for each dword.
    pub named: u64,
    written: u64,
}

#[derive(Clone)]
pub struct Stay {
    pub blocks: Range<usize>,
    /// The gaps between the two references that stand for the loop's edges.
    pub gaps: Range<usize>,
    /// A bit for each dword that the loop names, and for each that it writes.
    pub named: u64,
    pub written: u64,
    pub is_given_up: bool,
    cost: Cost,
}

impl Candidate {
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (self.first.0..self.first.0 + u32::from(self.dwords)).map(Value)
    }

    /// The slots that are free once the gap is given up: not those of the store or the reload. A gap is named by how
    /// many references come before it.
    pub fn gap(&self, gap: usize) -> Range<u32> {
        let before = gap.checked_sub(1).map(|index| self.references[index]);
        before.map_or(0, |before| before.slot + u32::from(before.writes))
            ..self.references.get(gap).map_or(u32::MAX, |after| after.slot - u32::from(after.kind == Kind::Instruction))
    }

    pub fn leaves_block(&self, gap: usize) -> bool {
        gap == 0 || self.references.get(gap).is_none_or(|after| after.block != self.references[gap - 1].block)
    }

    pub fn stay_at(&self, gap: usize) -> Option<usize> {
        let index = self.stays.partition_point(|stay| stay.gaps.end <= gap);
        self.stays.get(index).filter(|stay| stay.gaps.contains(&gap)).map(|_| index)
    }

    pub fn cost_of(&self, gap: usize) -> Cost {
        let cost = self.stay_at(gap).map_or(self.cost, |stay| self.stays[stay].cost.max(self.cost));
        if self.rematerialisation.is_some() { cost.rematerialised() } else { cost }
    }

    /// Adds a stay for each loop that has some of the references but not all, and prices them.
    fn split_at_loops(&mut self, function: &Function, intervals: &Intervals, loops: &[InnerLoop]) {
        let all = std::mem::take(&mut self.references);
        let loop_of = |reference: &Reference| {
            let next = loops.get(loops.partition_point(|it| it.blocks.end <= reference.block as usize));
            next.filter(|it| it.blocks.start <= reference.block as usize).map(|it| (it.blocks.clone(), it.has_own_exit))
        };
        for run in all.chunk_by(|a, b| a.block == b.block || loop_of(a) == loop_of(b)) {
            let depth = |reference: &Reference| function.blocks[reference.block as usize].loop_depth;
            let cost = run.iter().map(|it| Cost::of_reference(depth(it), it.writes)).max().unwrap_or_default();
            let (named, written) = run.iter().fold((0, 0), |all, it| (all.0 | it.named, all.1 | it.written));
            let may_stay = |&(ref blocks, has_own_exit): &(Range<usize>, bool)| {
                // One that lives only from the preheader to the exit has nothing to split off.
                let is_far = |it: &Reference| !(blocks.start - 1..=blocks.end).contains(&(it.block as usize));
                [all[0], all[all.len() - 1]].iter().any(is_far)
                    && (written == 0 || has_own_exit && self.rematerialisation.is_none())
            };
            let Some((blocks, has_own_exit)) = loop_of(&run[0]).filter(may_stay) else {
                self.cost = self.cost.max(cost);
                self.references.extend_from_slice(run);
                continue;
            };
            let edge = |at: usize, block: u32| {
                let slot = intervals.block_starts[at];
                Reference { slot, block, kind: Kind::LoopEdge, writes: false, ends_piece: false, named: 0, written: 0 }
            };
            self.references.push(edge(blocks.start, blocks.start as u32 - 1));
            let gaps = self.references.len()..self.references.len() + run.len() + 1;
            self.references.extend_from_slice(run);
            self.references.push(edge(blocks.end, if has_own_exit { blocks.end as u32 } else { u32::MAX }));
            self.cost = self.cost.max(Cost::of_reference(depth(&run[0]) - 1, written != 0));
            self.stays.push(Stay { blocks, gaps, named, written, is_given_up: false, cost });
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
                        stays: Vec::new(),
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
                let named = dword_mask(info.offset, dwords);
                let written = if writes { named } else { 0 };
                match candidate.references.last_mut() {
                    Some(last) if last.slot == slot => {
                        (last.writes, last.named, last.written) =
                            (last.writes | writes, last.named | named, last.written | written)
                    }
                    _ => {
                        let kind = if follows_call { Kind::AfterCall } else { Kind::Instruction };
                        let reference = Reference { slot, block, kind, writes, ends_piece: false, named, written };
                        candidate.references.push(reference)
                    }
                }
            }
        }
    }
    let loops = inner_loops(function);
    for candidate in &mut candidates {
        let block = candidate.references[0].block as usize;
        let within = intervals.block_starts[block] + 1..intervals.block_starts[block + 1];
        let mut segments = candidate.values().flat_map(|value| &intervals.segments[value.index()]);
        candidate.spans_blocks = segments.any(|segment| segment.start < within.start || segment.end >= within.end);
        if candidate.spans_blocks && !loops.is_empty() {
            candidate.cost = Cost::default();
            candidate.split_at_loops(function, intervals, &loops);
        }
    }
    candidates
}

pub fn dword_mask(offset: u8, dwords: u8) -> u64 {
    (u64::MAX >> (u64::BITS - u32::from(dwords))) << offset
}

pub fn is_constant_move(inst: &Inst) -> bool {
    use Operation::{S_MOV_B32, S_MOV_B64, V_ACCVGPR_WRITE_B32, V_MOV_B32, V_MOV_B64};
    matches!(inst.operation(), S_MOV_B32 | S_MOV_B64 | V_MOV_B32 | V_MOV_B64 | V_ACCVGPR_WRITE_B32)
        && !inst.is(OpFlags::DPP | OpFlags::SDWA)
        && inst.operands.len() == 2
        && inst.operands[1].constant().is_some()
}
