//! Orders the instructions of each block: first for few registers, then for speed within an occupancy step. Where there
//! are matrix products that means a busy matrix pipe, and elsewhere hidden latency.
//!
//! Needs coalesced virtual registers. A block is cut into regions at the instructions that nothing may cross. The
//! largest blocks go first, since they usually set the occupancy, and smaller ones may then use what that leaves free.

mod directives;
mod latency;
mod limits;
mod machine;
mod memory_order;
mod pacing;
mod pressure;
mod profile;
mod region;
mod rotate;
mod timing;
mod units;

use std::cmp::Reverse;
use std::ops::Range;

use wavec_isa::OpFlags;
use wavec_mir::{Function, Inst};

use self::limits::{CROWDED_SHARE, Demand, crowded, scalar_limit, vector_limit};
use self::machine::Cycles;
use self::region::{Liveness, Pressure, Region};
use self::rotate::Seam;
use self::units::cut_units;
use crate::abi::Budget;
use crate::{Options, Result};

/// The order that suits the matrix pipe best is taken if it leaves this many VGPRs for loads in flight.
const PACING_ROOM: i32 = 4;
/// With fewer VGPRs than this, enough other waves fill the matrix pipe while one starts its round.
const LEAST_TO_ROTATE: i32 = 112;
/// How far a region that has to spill may go above the order that needs fewest.
const SPILLED_HEADROOM: i32 = 8;
/// Blocks no longer than this go in the order of the layout, which is that of their memory.
const SHORT_BLOCK: usize = 16;

pub fn schedule(function: &mut Function, options: &Options) -> Result<()> {
    let has_choice = |insts: &[Inst]| insts.len() > 2 || insts.get(1).is_some_and(|last| !last.is(OpFlags::TERMINATOR));
    let sizes = function.blocks.iter().enumerate().filter(|(_, block)| has_choice(&block.insts));
    let mut blocks: Vec<_> = sizes.map(|(index, block)| (Reverse(block.insts.len().max(SHORT_BLOCK)), index)).collect();
    blocks.sort_unstable();
    let mut scheduler = Scheduler::new(function, options);
    let seams = scheduler.order_blocks(function, blocks.into_iter().map(|(_, index)| (index, 0)));
    if !seams.is_empty() {
        let predecessors = function.predecessors();
        let allowed = seams.into_iter().filter(|_| options.rewrites.allows_another());
        let latches: Vec<(usize, Cycles)> = allowed
            .filter_map(|(body, seam)| Some((rotate::rotate(function, &predecessors, body, seam)?, seam.rest)))
            .collect();
        scheduler.order_blocks(function, latches.into_iter());
    }
    Ok(())
}

/// The fewest VGPRs in which the scheduler can order these blocks, if that is more than `enough`.
pub fn least_pressure(
    function: &Function,
    options: &Options,
    live: &wavec_mir::Liveness,
    blocks: Range<usize>,
    enough: i32,
) -> Option<i32> {
    let Scheduler { budget, free, mut liveness, mut region, mut by_pressure, mut ranges, .. } =
        Scheduler::new(function, options);
    let mut peak = 0;
    for index in blocks {
        let mut insts = &function.blocks[index].insts[..];
        liveness.start_block(function, live, index);
        if insts.iter().rev().all(|inst| liveness.step_back(function, inst).vector() <= enough) {
            continue;
        }
        liveness.start_block(function, live, index);
        while !insts.is_empty() {
            let boundary = cut_units(insts, &mut ranges);
            if !ranges.is_empty() {
                region.build(function, insts, &ranges, &mut liveness);
                peak = peak.max(by_pressure.order(&mut region, free, crowded(budget), |peak| peak));
            }
            insts[boundary.clone()].iter().rev().for_each(|inst| _ = liveness.step_back(function, inst));
            insts = &insts[..boundary.start];
        }
    }
    (peak > enough).then_some(peak)
}

struct Scheduler<'a> {
    options: &'a Options,
    budget: Budget,
    /// The VGPRs that cost no wave.
    free: i32,
    /// The most that any region so far needs.
    peak: i32,
    liveness: Liveness,
    region: Region,
    by_pressure: pressure::Workspace,
    by_latency: latency::Workspace,
    by_units: pacing::Workspace,
    ranges: Vec<Range<u32>>,
    places: Vec<u32>,
}

impl<'a> Scheduler<'a> {
    fn new(function: &Function, options: &'a Options) -> Scheduler<'a> {
        let budget = Budget::new(function, options);
        Scheduler {
            options,
            budget,
            free: limits::free_vgprs(function, budget),
            peak: 0,
            liveness: Liveness::new(function),
            region: Region::default(),
            by_pressure: pressure::Workspace::default(),
            by_latency: latency::Workspace::new(function.target),
            by_units: pacing::Workspace::new(function),
            ranges: Vec::new(),
            places: Vec::new(),
        }
    }

    /// Each comes with the cycles that its loop is known to spend elsewhere. Returns the blocks of loops whose matrix pipe is idle at the start of a round.
    fn order_blocks(
        &mut self,
        function: &mut Function,
        blocks: impl Iterator<Item = (usize, Cycles)>,
    ) -> Vec<(usize, Seam)> {
        let between_blocks = function.liveness.take().unwrap_or_else(|| crate::analysis::liveness::liveness(function));
        let mut seams = Vec::new();
        for (index, elsewhere) in blocks {
            let mut insts = std::mem::take(&mut function.blocks[index].insts);
            self.liveness.start_block(function, &between_blocks, index);
            let (mut end, mut boundaries) = (insts.len(), 0);
            while end > 0 {
                let boundary = cut_units(&insts[..end], &mut self.ranges);
                if self.ranges.len() > 1 && self.options.rewrites.allows_another() {
                    let is_paced = self.order_region(function, &mut insts[..end], boundary.end, elsewhere);
                    let is_whole_body = boundaries == 1 && boundary.is_empty() && function.blocks[index].loop_depth > 0;
                    if is_paced && is_whole_body && self.has_room_to_rotate() {
                        seams.extend(Seam::find(self.by_units.timeline(&self.region)).map(|seam| (index, seam)));
                    }
                    end = boundary.end;
                }
                insts[boundary.start..end].iter().rev().for_each(|inst| _ = self.liveness.step_back(function, inst));
                (end, boundaries) = (boundary.start, boundaries + 1);
            }
            function.blocks[index].insts = insts;
        }
        function.liveness = Some(between_blocks);
        seams
    }

    /// Both rounds' operands are live in the latch.
    fn has_room_to_rotate(&self) -> bool {
        let vgprs = i32::from(self.budget.vgprs);
        let file = if self.peak > vgprs { vgprs + i32::from(self.budget.agprs) } else { vgprs };
        (LEAST_TO_ROTATE..=CROWDED_SHARE.of(file)).contains(&self.peak)
    }

    /// The region runs from `first` to the end of `insts`. Returns whether it was ordered for the matrix pipe.
    fn order_region(&mut self, function: &Function, insts: &mut [Inst], first: usize, elsewhere: Cycles) -> bool {
        let Scheduler { budget, region, by_pressure, by_latency, by_units, places, .. } = self;
        region.build(function, insts, &self.ranges, &mut self.liveness);
        let grouped = if region.has_directives { directives::grouped_units(function, region, insts) } else { vec![] };
        let is_paced = region.has_products && grouped.is_empty();
        let order = if grouped.is_empty() {
            let ceiling = |peak: i32| peak.max(vector_limit(function, *budget, peak, Demand::default()) - PACING_ROOM);
            self.peak = self.peak.max(by_pressure.order(region, self.free, crowded(*budget), ceiling));
            let limit =
                Pressure::new(vector_limit(function, *budget, self.peak, Demand::of(region)), scalar_limit(*budget));
            // The spiller makes room for what is past the budget, and can as well make a little more for loads in flight.
            if by_pressure.profile.peak().vector() > (budget.vgprs + budget.agprs).into() {
                by_pressure.profile.flatten(limit.vector() - SPILLED_HEADROOM);
            }
            if is_paced {
                by_units.prepare(function, region, insts, &by_pressure.order, elsewhere);
                by_units.order(region, &by_pressure.order, &mut by_pressure.profile, limit)
            } else {
                by_latency.order(region, &by_pressure.order, &mut by_pressure.profile, limit)
            }
        } else {
            by_pressure.order_by(region, &grouped);
            &by_pressure.order
        };
        places.reserve(insts.len() - first);
        for &unit in order {
            let own = &region.units[unit as usize].insts;
            places.push(own.start - first as u32);
            if own.len() > 1 {
                places.extend((own.start + 1..own.end).map(|at| at - first as u32));
            }
        }
        permute(&mut insts[first..], places);
        is_paced
    }
}

/// Puts at each index the instruction that `places` names, and empties `places`.
fn permute(insts: &mut [Inst], places: &mut Vec<u32>) {
    for start in 0..places.len() {
        let mut at = start;
        loop {
            let from = std::mem::replace(&mut places[at], at as u32) as usize;
            if from == start || from == at {
                break;
            }
            insts.swap(at, from);
            at = from;
        }
    }
    places.clear();
}
