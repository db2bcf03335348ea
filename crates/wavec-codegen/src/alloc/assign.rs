//! Gives each virtual register of one bank a physical place for its whole life.
//!
//! First fit, long lives and large tuples first. Each dword takes its register only where it is live, so small values fill the holes
//! of half-dead tuples. Nothing is ever moved: where no place fits, the caller spills more and tries again.

use smallvec::SmallVec;
use wavec_isa::{Bank, OpFlags, Opcode, Operation, Reg};
use wavec_mir::{Function, Inst, Operand, Value};

use super::intervals::Intervals;
use super::occupancy_map::OccupancyMap;
use super::registers::{RegSet, callee_saved};

const UNASSIGNED: u16 = u16::MAX;
/// The copies from the function's inputs come first, and there are no more than this.
const INPUT_SLOTS: u32 = 24;
/// In slots: about one round of a matrix loop.
const LONG_LIFE: u32 = 256;
const MOST_TIDY: u8 = 8;

/// Replaces the bank's virtual registers and returns true, or changes nothing and returns false.
pub fn assign(function: &mut Function, intervals: &Intervals, bank: Bank, allocatable: RegSet) -> bool {
    let hints = Hints::collect(function, bank);
    let find = |long_first| find_places(function, intervals, &hints, (bank, allocatable), long_first);
    let Some(places) = find(true).or_else(|| find(false)) else { return false };

    for operand in function.blocks.iter_mut().flat_map(|block| &mut block.insts).flat_map(|inst| &mut inst.operands) {
        if let Operand::Virtual { first, dwords, flags } = *operand
            && function.values[first.index()].bank == bank
        {
            // Only a register that is never written has no place, and any will do for it.
            let place = Some(places[first.index()]).filter(|&place| place != UNASSIGNED).unwrap_or(0);
            *operand = Operand::Physical { first: Reg::new(bank, place), dwords, flags };
        }
    }
    true
}

fn find_places(
    function: &Function,
    intervals: &Intervals,
    hints: &Hints,
    (bank, allocatable): (Bank, RegSet),
    long_first: bool,
) -> Option<Vec<u16>> {
    let order = assignment_order(function, intervals, hints, bank, long_first);
    let mut map = OccupancyMap::new(intervals.slots());
    for fixed in intervals.fixed.iter().filter(|fixed| fixed.reg.bank() == bank) {
        map.take(fixed.reg.index(), fixed.start, fixed.end);
    }
    let saved = if intervals.calls.is_empty() && function.is_kernel() { RegSet::default() } else { callee_saved(bank) };
    for &slot in &intervals.calls {
        (allocatable & !saved).iter().for_each(|register| map.take(register, slot, slot + 1));
    }
    // A callee pays for each saved register with a store and a load.
    let cheap = if function.is_kernel() { allocatable } else { allocatable & !saved };

    let mut places = vec![UNASSIGNED; function.values.len()];
    for first in order {
        let dwords = function.values[first.index()].dwords;
        let mut fits = RegSet::multiples_of(function.target.alignment(bank, dwords));
        for offset in 0..dwords {
            let mut taken = !allocatable;
            for segment in &intervals.segments[first.plus(offset).index()] {
                taken |= map.taken(segment.start, segment.end);
            }
            fits = fits & if offset == 0 { !taken } else { (!taken).lowered_by(offset) };
        }
        if dwords > 1 && bank == Bank::Sgpr {
            fits = fits & !straddles_vcc(dwords);
        }
        let hinted = hints.of(first).filter_map(|hint| hint.place(&places)).find(|&place| fits.contains(place));
        // Tuples that start at multiples of their size leave gaps that others of that size can use.
        let tidy = RegSet::multiples_of(if dwords.is_power_of_two() { dwords.min(MOST_TIDY) } else { 1 });
        let choices = [fits & cheap & tidy, fits & cheap, fits & tidy, fits];
        let place = hinted.or_else(|| choices.iter().find_map(RegSet::first))?;
        for offset in 0..dwords {
            let (value, register) = (first.plus(offset), place + u16::from(offset));
            places[value.index()] = register;
            for segment in &intervals.segments[value.index()] {
                map.take(register, segment.start, segment.end);
            }
        }
    }
    Some(places)
}

/// VCC follows the last SGPR in number, but no tuple spans both.
fn straddles_vcc(dwords: u8) -> RegSet {
    RegSet::range(Reg::VCC_LO.0 + 1 - u16::from(dwords)..Reg::VCC_LO.0)
}

fn assignment_order(
    function: &Function,
    intervals: &Intervals,
    hints: &Hints,
    bank: Bank,
    long_first: bool,
) -> impl Iterator<Item = Value> + use<> {
    let mut keys = Vec::new();
    for (first, info) in function.values.iter().enumerate().filter(|(_, info)| info.bank == bank && info.offset == 0) {
        let parts = &intervals.segments[first..first + usize::from(info.dwords)];
        let Some(start) = parts.iter().filter_map(|segments| segments.first()).map(|s| s.start).min() else { continue };
        // What arrives in a register stays there, before a tuple can take the place.
        let is_input =
            start < INPUT_SLOTS && hints.of(Value(first as u32)).any(|hint| hint.partner.physical().is_some());
        // Once short tuples are everywhere, no register is free for long.
        let end = parts.iter().filter_map(|segments| segments.last()).map(|segment| segment.end).max().unwrap_or(start);
        let is_short = long_first && end - start < LONG_LIFE.min(intervals.slots() / 4);
        let class = if is_input { 0 } else { 64 - info.dwords + 64 * u8::from(is_short) };
        keys.push(u64::from(class) << 56 | u64::from(start) << 28 | first as u64);
    }
    keys.sort_unstable();
    keys.into_iter().map(|key| Value(key as u32 & ((1 << 28) - 1)))
}

/// Places that would make a copy vanish, or allow a short encoding.
struct Hints {
    /// For each register's first value, its latest hint, plus one.
    latest: Vec<u32>,
    hints: Vec<Hint>,
}

#[derive(Clone, Copy)]
struct Hint {
    partner: Operand,
    /// The dword of the hinted register that should meet the partner's first.
    offset: u8,
    earlier: u32,
}

impl Hint {
    fn place(self, places: &[u16]) -> Option<u16> {
        let partner = match self.partner {
            Operand::Virtual { first, .. } => Some(places[first.index()]).filter(|&place| place != UNASSIGNED)?,
            other => other.physical()?.0.index(),
        };
        partner.checked_sub(self.offset.into())
    }
}

impl Hints {
    fn collect(function: &Function, bank: Bank) -> Hints {
        let mut hints = Hints { latest: vec![0; function.values.len()], hints: Vec::new() };
        for inst in function.insts() {
            for (a, b) in affinities(function, inst) {
                if function.bank(a) == Some(bank) && function.bank(b) == Some(bank) {
                    hints.add(function, a, b);
                    hints.add(function, b, a);
                }
            }
        }
        hints
    }

    fn add(&mut self, function: &Function, operand: Operand, partner: Operand) {
        if let Operand::Virtual { first, .. } = operand {
            let offset = function.values[first.index()].offset;
            let latest = &mut self.latest[first.index() - usize::from(offset)];
            self.hints.push(Hint { partner, offset, earlier: *latest });
            *latest = self.hints.len() as u32;
        }
    }

    fn of(&self, first: Value) -> impl Iterator<Item = Hint> + '_ {
        let hint = |number: u32| number.checked_sub(1).map(|index| self.hints[index as usize]);
        std::iter::successors(hint(self.latest[first.index()]), move |latest| hint(latest.earlier))
    }
}

#[inline]
fn affinities(function: &Function, inst: &Inst) -> SmallVec<[(Operand, Operand); 1]> {
    let vcc = Operand::phys(Reg::VCC_LO, function.target.mask_dwords());
    let operands = &inst.operands;
    let pair = match inst.operation() {
        _ if inst.opcode == Opcode::COPY => Some((operands[0], operands[1])),
        _ if inst.is(OpFlags::VOPC) && operands.len() == 3 => Some((operands[0], vcc)),
        Operation::V_FMA_F32 | Operation::V_FMA_F64 => Some((operands[0], operands[3])),
        Operation::V_ADD_CO_U32 | Operation::V_SUB_CO_U32 => Some((operands[1], vcc)),
        _ => None,
    };
    pair.into_iter().collect()
}
