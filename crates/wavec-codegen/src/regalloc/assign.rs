//! Gives each virtual register of one bank a physical place for its whole life.
//!
//! First fit, long lives and large tuples first. Each dword takes its register only where it is live, so small values
//! fill the holes of half-dead tuples. Nothing is ever moved: where no place fits, the caller spills more and tries again.

use wavec_isa::{Bank, Reg};
use wavec_mir::{Function, Operand, RegSet, Value};

use super::hints::Hints;
use super::occupancy_map::{FrozenMap, OccupancyMap};
use super::priority::Priority;
use crate::abi::convention::{callee_saved, kept_by_calls};
use crate::analysis::intervals::Intervals;
use crate::analysis::liveness::for_each_value;

/// Only a register that is never live keeps this, and any place will do for it.
pub const UNASSIGNED: u16 = u16::MAX;
/// The copies from the function's inputs come first, and there are no more than this.
const INPUT_SLOTS: u32 = 24;
/// In slots: about one round of a matrix loop.
const LONG_LIFE: u32 = 256;
/// A tuple starts at a multiple of its size, up to this, so that the holes between tuples fit other tuples.
const MOST_TIDY: u8 = 8;
const WIDEST_TUPLE: u8 = 64;
/// In a short function, a life is long if it takes this fraction of it.
const LONG_LIFE_DIVISOR: u32 = 4;

/// Gives the bank's values their `places`, and returns the registers taken. `None` if they do not fit.
pub fn assign(
    function: &Function,
    intervals: &Intervals,
    hints: &Hints,
    (bank, allocatable): (Bank, RegSet),
    places: &mut Vec<u16>,
) -> Option<RegSet> {
    places.resize(function.values.len(), UNASSIGNED);
    // A callee pays for each saved register with a store and a load.
    let cheap = if function.is_kernel() { allocatable } else { allocatable & !callee_saved(bank) };
    let mut assigner =
        Assigner { function, intervals, hints, bank, allocatable, cheap, places, used: RegSet::default() };
    for long_life in [LONG_LIFE.min(intervals.slots() / LONG_LIFE_DIVISOR), u32::MAX] {
        if assigner.place_all(long_life).is_some() {
            return Some(assigner.used);
        }
        assigner.used = RegSet::default();
        let own = assigner.places.iter_mut().zip(&function.values).filter(|(_, info)| info.bank == bank);
        own.for_each(|(place, _)| *place = UNASSIGNED);
        if intervals.pressure(function, bank).iter().any(|&pressure| pressure > allocatable.len().into()) {
            break;
        }
    }
    None
}

struct Assigner<'a> {
    function: &'a Function,
    intervals: &'a Intervals,
    hints: &'a Hints,
    bank: Bank,
    allocatable: RegSet,
    cheap: RegSet,
    places: &'a mut [u16],
    used: RegSet,
}

impl Assigner<'_> {
    fn place_all(&mut self, long_life: u32) -> Option<()> {
        let (keys, singles) = self.order(long_life);
        let mut map = OccupancyMap::new(self.intervals.slots());
        for fixed in self.intervals.fixed.iter().filter(|fixed| fixed.reg.bank() == self.bank) {
            map.take(RegSet::from_iter([fixed.reg.index()]), fixed.start, fixed.end);
        }
        for &slot in &self.intervals.calls {
            map.take(self.allocatable & !kept_by_calls(self.function, self.bank), slot, slot + 1);
        }
        for key in keys {
            self.place_in_map(Value(key.item()), &mut map)?;
        }
        self.sweep(&singles, &map.freeze())
    }

    /// The sorted keys of the registers that go first, and then the short unbroken dwords and masks, by their starts.
    fn order(&self, long_life: u32) -> (Vec<Priority>, Vec<Value>) {
        let (mut keys, mut singles, mut swept) =
            (Vec::with_capacity(64), Vec::with_capacity(self.intervals.births.len()), 0);
        // Lane masks are many, and SGPRs seldom so few that the gaps between them matter.
        let sweeps_pairs = self.bank == Bank::Sgpr && long_life != u32::MAX;
        let mut is_listed = vec![false; self.function.values.len()];
        for &value in &self.intervals.births {
            let info = self.function.values[value.index()];
            if info.bank != self.bank {
                continue;
            }
            if let Some(only) = self.intervals.segments.only(value.index())
                && only.start >= swept
                && only.end - only.start < long_life
                && (info.dwords == 1
                    || sweeps_pairs
                        && info.dwords == 2
                        && info.offset == 0
                        && !is_listed[value.index()]
                        && self.intervals.segments.only(value.index() + 1) == Some(only))
                && !self.is_input(value, only.start)
            {
                (swept, is_listed[value.index()]) = (only.start, true);
                singles.push(value);
                continue;
            }
            let first = value.index() - usize::from(info.offset);
            if std::mem::replace(&mut is_listed[first], true) {
                continue;
            }
            let (mut start, mut end) = (u32::MAX, 0);
            for segments in (first..first + usize::from(info.dwords)).map(|value| &self.intervals.segments[value]) {
                if let (Some(earliest), Some(latest)) = (segments.first(), segments.last()) {
                    (start, end) = (start.min(earliest.start), end.max(latest.end));
                }
            }
            // Once short tuples are everywhere, no register is free for long.
            let class = match self.is_input(Value(first as u32), start) {
                true => 0,
                false => WIDEST_TUPLE - info.dwords + WIDEST_TUPLE * u8::from(end - start < long_life),
            };
            keys.push(Priority::new(class, start, first as u32));
        }
        keys.sort_unstable();
        (keys, singles)
    }

    /// What arrives in a register stays there, before a tuple can take the place.
    #[inline]
    fn is_input(&self, first: Value, start: u32) -> bool {
        start < INPUT_SLOTS && self.hints.of(first).any(|hint| hint.partner.physical().is_some())
    }

    fn place_in_map(&mut self, first: Value, map: &mut OccupancyMap) -> Option<()> {
        let dwords = self.function.values[first.index()].dwords;
        let intervals = self.intervals;
        let part = |offset: u8| &intervals.segments[first.plus(offset).index()];
        let mut fits = RegSet::multiples_of(self.function.target.alignment(self.bank, dwords));
        // A bit for each dword that starts a run of dwords with the same life.
        let (mut free, mut runs) = (self.allocatable, 0u64);
        for offset in 0..dwords {
            if offset == 0 || part(offset) != part(offset - 1) {
                free = part(offset).iter().fold(self.allocatable, |free, it| free & !map.taken(it.start, it.end));
                runs |= 1 << offset;
            }
            fits = fits & if offset == 0 { free } else { free.lowered_by(offset) };
        }
        if dwords > 1 && self.bank == Bank::Sgpr {
            fits = fits & !straddles_vcc(dwords);
        }
        // Tuples that start at multiples of their size leave gaps that others of that size can use.
        let tidy = RegSet::multiples_of(if dwords.is_power_of_two() { dwords.min(MOST_TIDY) } else { 1 });
        let choices = [fits & self.cheap & tidy, fits & self.cheap, fits & tidy, fits];
        let place = self.hinted(first, fits).or_else(|| choices.iter().find_map(RegSet::first))?;
        let mut run = RegSet::default();
        for offset in (0..dwords).rev() {
            self.places[first.plus(offset).index()] = place + u16::from(offset);
            run.insert(place + u16::from(offset));
            if runs >> offset & 1 != 0 {
                part(offset).iter().for_each(|segment| map.take(run, segment.start, segment.end));
                self.used |= std::mem::take(&mut run);
            }
        }
        Some(())
    }

    /// Most values are these. They come last and in order, so the map need not record them.
    fn sweep(&mut self, singles: &[Value], map: &FrozenMap) -> Option<()> {
        // For each slot, a list of the registers that become free there.
        let (mut ending, mut next_ending) =
            (vec![UNASSIGNED; self.intervals.slots() as usize + 1], [UNASSIGNED; Reg::PER_BANK as usize]);
        let (mut idle, mut swept) = (self.allocatable, 0);
        for &value in singles {
            let segment = self.intervals.segments[value.index()][0];
            for &(mut register) in &ending[swept..segment.start as usize + 1] {
                while let Some(&next) = next_ending.get(usize::from(register)) {
                    idle.insert(std::mem::replace(&mut register, next));
                }
            }
            swept = segment.start as usize + 1;
            let (mut fits, dwords) =
                (idle & !map.taken(segment.start, segment.end), self.function.values[value.index()].dwords);
            if dwords == 2 {
                fits = fits & fits.lowered_by(1) & RegSet::multiples_of(2);
            }
            let first = self.hinted(value, fits).or_else(|| (fits & self.cheap).first()).or_else(|| fits.first())?;
            for_each_value(value, dwords, |part| {
                let place = first + (part.0 - value.0) as u16;
                idle.remove(place);
                next_ending[usize::from(place % Reg::PER_BANK)] =
                    std::mem::replace(&mut ending[segment.end as usize], place);
                self.places[part.index()] = place;
                self.used.insert(place);
            });
        }
        Some(())
    }

    #[inline]
    fn hinted(&self, first: Value, fits: RegSet) -> Option<u16> {
        self.hints.of(first).find_map(|hint| {
            let partner = match hint.partner {
                Operand::Virtual { first, .. } => self.places[first.index()],
                other => other.physical()?.0.index(),
            };
            partner.checked_sub(hint.offset.into()).filter(|&place| fits.contains(place))
        })
    }
}

/// VCC follows the last SGPR in number, but no tuple spans both.
fn straddles_vcc(dwords: u8) -> RegSet {
    RegSet::range(Reg::VCC_LO.0 + 1 - u16::from(dwords)..Reg::VCC_LO.0)
}
