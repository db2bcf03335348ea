//! Register allocation.
//!
//! Needs coalesced, scheduled code. Leaves physical registers, with copies and spills still as pseudo instructions.
//! The banks go in the order in which they spill into each other: SGPRs to lanes of VGPRs, VGPRs to AGPRs, and either
//! to scratch memory.

mod accumulators;
mod assign;
mod check;
mod coalesce;
mod evict;
mod hints;
mod occupancy_map;
mod prefetch;
mod priority;
mod spill;

use wavec_isa::{Bank, Feature, Reg};
use wavec_mir::{Function, Operand, RegSet};

use self::check::preserving_dataflow;
use self::hints::Hints;
use self::spill::SpillArea;
use crate::abi::Budget;
use crate::abi::convention::kept_by_calls;
use crate::analysis::intervals::Intervals;
use crate::{Error, Options, Result};

/// How far below the number of registers a second round of spilling brings the pressure. Each further one doubles it.
const LEAST_SLACK: i32 = 2;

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
    let area = if budget.agprs > 0 { SpillArea::Agprs } else { SpillArea::Slots { first: 0 } };
    let (_, mut slots) = allocator.allocate_bank(Bank::Vgpr, allowed, area)?;

    if allocator.function.target.has_feature(Feature::Agprs)
        && allocator.function.values.iter().any(|info| info.bank == Bank::Agpr)
    {
        let allowed = RegSet::range(
            0..if budget.agprs > 0 { budget.agprs } else { allocator.function.target.register_count(Bank::Agpr) },
        );
        (_, slots) = allocator.allocate_bank(Bank::Agpr, allowed, SpillArea::Slots { first: slots })?;
    }
    allocator.function.frame.spill_dwords = slots;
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
    /// Returns the registers taken, and the first spill slot that is still free.
    ///
    /// Pressure under the limit does not promise that the tuples fit. Each failure starts again from the same code, and
    /// spills down to a lower pressure.
    fn allocate_bank(&mut self, bank: Bank, allowed: RegSet, area: SpillArea) -> Result<(RegSet, u32)> {
        let Allocator { function, budget, intervals, hints, places } = self;
        if let Some(used) = assign::assign(function, intervals, hints, (bank, allowed), places) {
            return Ok((used, if let SpillArea::Slots { first } = area { first } else { 0 }));
        }
        let available = i32::from(allowed.len());
        let across_calls = i32::from((allowed & kept_by_calls(function, bank)).len());
        let in_flight = if bank == Bank::Sgpr || area == SpillArea::Agprs { 0 } else { prefetch::room(available) };
        let mut slacks =
            std::iter::successors(Some(0), |&slack| (slack < available).then_some((slack * 2).max(LEAST_SLACK)));
        let survey = |function: &Function, intervals: &Intervals| {
            (intervals.pressure(function, bank), evict::candidates(function, intervals, bank))
        };
        let mut unchanged = None;
        let found = slacks.find_map(|slack| {
            let mut attempt = function.clone();
            let moved =
                area == SpillArea::Agprs && accumulators::move_to_agprs(&mut attempt, intervals, *budget, slack);
            let renewed = moved.then(|| Intervals::new(&mut attempt));
            let before = renewed.as_ref().unwrap_or(intervals);
            let (pressure, candidates) = match moved {
                true => &mut survey(&attempt, before),
                false => unchanged.get_or_insert_with(|| survey(&attempt, before)),
            };
            let limit = available - slack - in_flight;
            let mut excess: Vec<i32> = pressure.iter().map(|pressure| pressure - limit).collect();
            for &slot in &before.calls {
                excess[slot as usize] += available - in_flight - across_calls;
            }
            if !moved && excess.iter().all(|&excess| excess <= 0) {
                return None;
            }
            let chosen = evict::choose(candidates, before, &excess);
            let slots = spill::spill(&mut attempt, before, chosen, area);
            let mut after = Intervals::new(&mut attempt);
            if in_flight > 0 && prefetch::hoist_reloads(&mut attempt, &after, bank, available - 2 * slack) {
                after = Intervals::new(&mut attempt);
            }
            let new_hints = Hints::collect(&attempt);
            let used = assign::assign(&attempt, &after, &new_hints, (bank, allowed), places)?;
            (**function, *intervals, *hints) = (attempt, after, new_hints);
            Some((used, slots))
        });
        found.ok_or_else(|| {
            Error::limit(format!(
                "one instruction of `{}` needs more than the {available} {bank:?}s that the function may use",
                function.name
            ))
        })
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
