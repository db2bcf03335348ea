//! Register allocation.
//!
//! Needs coalesced, scheduled code. Leaves physical registers, with copies and spills still as pseudo instructions.
//! The banks go in the order in which they spill into each other: SGPRs to lanes of VGPRs, VGPRs to AGPRs, and either
//! to scratch memory.

mod accumulators;
mod assign;
mod candidates;
mod check;
mod coalesce;
mod evict;
mod hints;
mod occupancy_map;
mod prefetch;
mod priority;
mod spill;

pub use accumulators::gather_accumulators;
use wavec_isa::{Bank, Feature, Reg};
use wavec_mir::{Function, Operand, RegBits, RegSet, WideRegSet};

use self::assign::{Misfits, Task};
use self::check::preserving_dataflow;
use self::hints::Hints;
use self::spill::SpillArea;
use crate::abi::Budget;
use crate::abi::convention::kept_by_calls;
use crate::analysis::intervals::Intervals;
use crate::{Error, Options, Result};

/// Where spilling the misfits is no cure, the pressure is brought this much lower, and then twice as much each time.
const LEAST_SLACK: i32 = 4;
const MOST_MISFIT_ROUNDS: u32 = 4;
const MOST_SPILLED_FOR_A_WAVE: usize = 6;

pub fn coalesce(function: &mut Function, options: &Options) -> Result<()> {
    checked(function, options, |function| {
        coalesce::coalesce(function, &options.rewrites);
        Ok(())
    })
}

pub fn allocate(function: &mut Function, options: &Options) -> Result<()> {
    checked(function, options, |function| allocate_banks(function, options))
}

/// Runs a pass that renames registers, under the allocation checker if verification is on.
fn checked(function: &mut Function, options: &Options, pass: impl FnOnce(&mut Function) -> Result<()>) -> Result<()> {
    if options.verify { preserving_dataflow(function, pass) } else { pass(function) }
}

fn allocate_banks(function: &mut Function, options: &Options) -> Result<()> {
    let budget = Budget::new(function, options);
    let intervals = Intervals::new(function);
    let hints = Hints::collect(function);
    let mut allocator = Allocator { function, budget, intervals, hints, places: Vec::new() };

    let allowed = budget.allocatable(allocator.function, Bank::Sgpr);
    let (sgprs, lanes) = allocator.allocate_bank(Bank::Sgpr, allowed, SpillArea::Slots { first: 0 })?;
    allocator.function.frame.spill_lanes = lanes;

    let reserve = crate::abi::frame::lane_register_reserve(allocator.function, budget, sgprs);
    let allowed = budget.allocatable(allocator.function, Bank::Vgpr) & !reserve;
    allocator.function.frame.spill_dwords = match budget.vgprs > Reg::PER_BANK {
        true => allocator.allocate_many_vgprs(allowed & RegSet::range(0..options.low_vgprs.unwrap_or(u16::MAX)))?,
        false => allocator.allocate_vectors(allowed)?,
    };
    allocator.rename();
    Ok(())
}

struct Allocator<'a> {
    function: &'a mut Function,
    budget: Budget,
    intervals: Intervals,
    hints: Hints,
    /// For each value, its register's index in its bank.
    places: Vec<u16>,
}

impl Allocator<'_> {
    /// Gives out the VGPRs and then the AGPRs. Returns the spill slots taken.
    fn allocate_vectors<const WORDS: usize>(&mut self, vgprs: RegBits<WORDS>) -> Result<u32> {
        let (target, agprs) = (self.function.target, self.budget.agprs);
        let area = if agprs > 0 { SpillArea::Agprs } else { SpillArea::Slots { first: 0 } };
        let (_, mut slots) = self.allocate_bank(Bank::Vgpr, vgprs, area)?;
        let mut reloaded = (slots > 0).then_some((Bank::Vgpr, vgprs));
        if target.has_feature(Feature::Agprs) && self.function.values.iter().any(|info| info.bank == Bank::Agpr) {
            let allowed = RegBits::range(0..if agprs > 0 { agprs } else { target.register_count(Bank::Agpr) });
            (_, slots) = self.allocate_bank(Bank::Agpr, allowed, SpillArea::Slots { first: slots })?;
            reloaded = reloaded.or((slots > 0).then_some((Bank::Agpr, allowed)));
        }
        if let Some((bank, allowed)) = reloaded {
            prefetch::hoist_reloads(self, bank, allowed);
        }
        Ok(slots)
    }

    /// The same where the budget goes past 256 VGPRs, of which `low` may be taken. Long tuples are then placed from the top,
    /// so it first tries each limit that would save a wave or a mode.
    fn allocate_many_vgprs(&mut self, low: RegSet) -> Result<u32> {
        let (target, most) = (self.function.target, self.budget.vgprs);
        let up_to = |end: u16| low.resized() | WideRegSet::range(Reg::PER_BANK..end);
        let waves = |vgprs: u16| target.waves_for_vgprs(vgprs.into());
        let mut limits =
            (Reg::PER_BANK + 1..most).filter(|&end| end % Reg::PER_BANK == 0 || waves(end + 1) < waves(end));
        if self.fits_vgprs(low) || limits.any(|end| self.fits_vgprs(up_to(end))) {
            return Ok(0);
        }
        self.allocate_vectors(up_to(most))
    }

    fn fits_vgprs<const WORDS: usize>(&mut self, allocatable: RegBits<WORDS>) -> bool {
        let Allocator { function, intervals, hints, places, .. } = self;
        Task { function, intervals, hints, bank: Bank::Vgpr, allocatable }.assign(places).is_some()
    }

    /// Returns the registers taken, and the first spill slot that is still free.
    ///
    /// One sweep spills until the pressure is under the limit. That does not promise that the tuples leave a place for
    /// everything, so what finds none is spilled too. Nothing is undone.
    fn allocate_bank<const WORDS: usize>(
        &mut self,
        bank: Bank,
        allowed: RegBits<WORDS>,
        mut area: SpillArea,
    ) -> Result<(RegBits<WORDS>, u32)> {
        let next_slot = |area| if let SpillArea::Slots { first } = area { first } else { 0 };
        let Allocator { function, budget, intervals, hints, places } = self;
        let task = Task { function, intervals, hints, bank, allocatable: allowed };
        if let Some(used) = task.assign(places) {
            return Ok((used, next_slot(area)));
        }
        // The first AGPR costs the SIMD its second wave, which is worth more than a few reloads.
        let are_few = |Misfits(misfits)| (1..=MOST_SPILLED_FOR_A_WAVE).contains(&misfits.len());
        let has_agprs = || function.values.iter().any(|info| info.bank == Bank::Agpr);
        if area == SpillArea::Agprs
            && !has_agprs()
            && !function.target.has_separate_agprs()
            && task.may_fit(allowed)
            && task.assign_most(places).err().is_none_or(are_few)
        {
            area = SpillArea::Slots { first: 0 };
        }
        if area == SpillArea::Agprs && accumulators::move_to_agprs(function, intervals, *budget) {
            *intervals = Intervals::new(function);
        }
        let available = i32::from(allowed.len());
        let across_calls = i32::from((allowed & kept_by_calls(function, bank).resized()).len());
        let is_scratch = bank != Bank::Sgpr && area != SpillArea::Agprs;
        let (mut misfits, mut slack) = (Vec::new(), 0);
        for round in 0.. {
            let candidates = candidates::candidates(function, intervals, bank);
            let mut chosen = evict::misfits(&candidates, &misfits);
            if chosen.len() < misfits.len().max(1) || round >= MOST_MISFIT_ROUNDS {
                let pressure = intervals.pressure(function, bank);
                let peak = pressure.iter().copied().max().unwrap_or(0);
                let must_spill = peak > available || round > 0;
                let limit =
                    available - slack - if is_scratch && must_spill { prefetch::room(available, peak) } else { 0 };
                let mut excess: Vec<i32> = pressure.iter().map(|pressure| pressure - limit).collect();
                for &slot in &intervals.calls {
                    excess[slot as usize] += limit + slack - across_calls;
                }
                chosen = evict::choose(candidates, intervals, &excess);
                slack = (2 * slack).max(LEAST_SLACK);
            }
            if !chosen.is_empty() {
                area = spill::spill(function, intervals, chosen, area);
                *intervals = Intervals::new(function);
            }
            *hints = Hints::collect(function);
            match (Task { function, intervals, hints, bank, allocatable: allowed }).assign_most(places) {
                Ok(used) => return Ok((used, next_slot(area))),
                Err(Misfits(left_out)) if slack <= 4 * available => misfits = left_out,
                Err(_) => break,
            }
        }
        Err(Error::limit(format!(
            "one instruction of `{}` needs more than the {available} {bank:?}s that the function may use",
            function.name
        )))
    }

    fn rename(self) {
        self.function.liveness = None;
        let mut places = self.places;
        places.resize(self.function.values.len(), assign::UNASSIGNED);
        for (place, info) in places.iter_mut().zip(std::mem::take(&mut self.function.values)) {
            *place = Reg::new(info.bank, if *place == assign::UNASSIGNED { 0 } else { *place }).0;
        }
        for inst in self.function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            for operand in &mut inst.operands[..] {
                if let Operand::Virtual { first, dwords, flags } = *operand {
                    *operand = Operand::Physical { first: Reg(places[first.index()]), dwords, flags };
                }
            }
        }
    }
}
