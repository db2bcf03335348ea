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
mod intervals;
mod occupancy_map;
mod registers;
mod spill;

use wavec_isa::Bank;
use wavec_mir::Function;

pub use self::check::preserving_dataflow;
pub use self::coalesce::coalesce;
use self::intervals::Intervals;
pub use self::registers::{Budget, RegSet, callee_saved};
use self::spill::Home;
use crate::{Error, Options, Result};

pub fn allocate(function: &mut Function, options: &Options) -> Result<()> {
    let budget = Budget::new(function, options);
    let mut intervals = Intervals::new(function);

    let sgprs = budget.allocatable(function, Bank::Sgpr);
    let lanes = allocate_bank(function, &mut intervals, Bank::Sgpr, sgprs, budget, Home::Slots { first: 0 })?;
    function.frame.spill_lanes = lanes;

    let vgprs = budget.allocatable(function, Bank::Vgpr) & !crate::frame::lane_register_reserve(function, budget);
    let home = if budget.agprs > 0 { Home::Agprs } else { Home::Slots { first: 0 } };
    let mut slots = allocate_bank(function, &mut intervals, Bank::Vgpr, vgprs, budget, home)?;

    if function.values.iter().any(|info| info.bank == Bank::Agpr) {
        let agprs = if budget.agprs > 0 { budget.allocatable(function, Bank::Agpr) } else { RegSet::range(0..256) };
        slots = allocate_bank(function, &mut intervals, Bank::Agpr, agprs, budget, Home::Slots { first: slots })?;
    }
    function.frame.spill_dwords = slots;
    function.values.clear();
    Ok(())
}

/// Returns the first spill slot that is still free.
///
/// Pressure under the limit does not promise that the tuples fit. Each failure starts again from the same code, and
/// spills down to a lower pressure.
fn allocate_bank(
    function: &mut Function,
    intervals: &mut Intervals,
    bank: Bank,
    allocatable: RegSet,
    budget: Budget,
    home: Home,
) -> Result<u32> {
    if assign::assign(function, intervals, bank, allocatable) {
        return Ok(if let Home::Slots { first } = home { first } else { 0 });
    }
    let available = i32::from(allocatable.len());
    let across_calls = i32::from((allocatable & callee_saved(bank)).len());
    let mut slack = 0;
    loop {
        let mut attempt = function.clone();
        let moved = home == Home::Agprs && accumulators::move_to_agprs(&mut attempt, intervals, budget, slack);
        let renewed = moved.then(|| Intervals::new(&attempt));
        let before = renewed.as_ref().unwrap_or(intervals);

        let mut excess = before.pressure(&attempt, bank);
        excess.iter_mut().for_each(|pressure| *pressure -= available - slack);
        for &slot in &before.calls {
            excess[slot as usize] += available - across_calls;
        }
        let chosen = evict::choose(&attempt, before, bank, &excess);
        let slots = spill::spill(&mut attempt, before, chosen, home);
        let after = Intervals::new(&attempt);
        if assign::assign(&mut attempt, &after, bank, allocatable) {
            (*function, *intervals) = (attempt, after);
            return Ok(slots);
        }
        if slack >= available {
            return Err(Error::limit(format!(
                "one instruction of `{}` needs more than the {available} {bank:?}s that the function may use",
                function.name
            )));
        }
        slack = (slack * 2).max(2);
    }
}
