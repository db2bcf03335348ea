//! Gives each virtual register of one bank a physical place for its whole life.
//!
//! First fit, long lives and large tuples first. Each dword takes its register only where it is live, so small values
//! fill the holes of half-dead tuples. Nothing is ever moved: the caller spills what finds no place.

use wavec_isa::{Bank, Reg};
use wavec_mir::{Function, Operand, RegBits, RegSet, Value};

use super::hints::{Hints, REGISTER_BANKS};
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

/// Past this many, spilling the misfits themselves is no cure.
const MOST_MISFITS: usize = 96;
/// Another order is tried where the first one passes an occupancy step of many registers by no more than a few.
const MOST_OVERSHOOT: u16 = 6;
const LEAST_STEP_TO_REGAIN: u16 = 128;
/// In a key, the bits of a slot that are left below the two that say how little a loop needs the register.
const START_BITS: u32 = 26;

/// One bank of one function, to be assigned.
pub struct Task<'a, const WORDS: usize> {
    pub function: &'a Function,
    pub intervals: &'a Intervals,
    pub hints: &'a Hints,
    pub bank: Bank,
    pub allocatable: RegBits<WORDS>,
}

/// The first values of the registers that found no place. None if they are too many.
pub struct Misfits(pub Vec<Value>);

impl<const WORDS: usize> Task<'_, WORDS> {
    /// Gives the bank's values their `places`, and returns the registers taken. `None` if they do not fit.
    pub fn assign(&self, places: &mut Vec<u16>) -> Option<RegBits<WORDS>> {
        let target = self.function.target;
        let Ok(used) = self.attempt(self.allocatable, Order::LongLivesFirst, places) else {
            return self
                .may_fit(self.allocatable)
                .then(|| self.attempt(self.allocatable, Order::BySize, places).ok())?;
        };
        let count = if self.bank == Bank::Vgpr && used.len() > LEAST_STEP_TO_REGAIN { used.end() } else { 0 };
        let step = target.vgprs_for_waves(target.waves_for_vgprs(count.into()) + 1) as u16;
        let within = self.allocatable & RegBits::range(0..step);
        if (step + 1..=step + MOST_OVERSHOOT).contains(&count) && self.may_fit(within) {
            let mut others = places.clone();
            if let Ok(fewer) = self.attempt(within, Order::BySize, &mut others) {
                *places = others;
                return Some(fewer);
            }
        }
        Some(used)
    }

    pub fn may_fit(&self, registers: RegBits<WORDS>) -> bool {
        self.intervals.pressure(self.function, self.bank).iter().all(|&pressure| pressure <= registers.len().into())
    }

    /// Like `assign`, but it goes on past those that do not fit. They are the ones that loops need least.
    pub fn assign_most(&self, places: &mut Vec<u16>) -> Result<RegBits<WORDS>, Misfits> {
        let mut depths = vec![0; self.function.values.len()];
        for block in self.function.blocks.iter().filter(|block| block.loop_depth > 0) {
            for operand in block.insts.iter().flat_map(|inst| &inst.operands) {
                if let Operand::Virtual { first, .. } = *operand {
                    let depth = &mut depths[first.index() - usize::from(self.function.values[first.index()].offset)];
                    *depth = block.loop_depth.max(*depth);
                }
            }
        }
        self.attempt(self.allocatable, Order::HotLivesFirst { depths: &depths }, places)
    }

    fn attempt(
        &self,
        allocatable: RegBits<WORDS>,
        order: Order<'_>,
        places: &mut Vec<u16>,
    ) -> Result<RegBits<WORDS>, Misfits> {
        let Task { function, intervals, hints, bank, .. } = *self;
        if order != Order::LongLivesFirst {
            let own = places.iter_mut().zip(&function.values).filter(|(_, info)| info.bank == bank);
            own.for_each(|(place, _)| *place = UNASSIGNED);
        }
        places.resize(function.values.len(), UNASSIGNED);
        // A callee pays for each saved register with a store and a load.
        let cheap = if function.is_kernel() { allocatable } else { allocatable & !callee_saved(bank).resized() };
        let (used, misfits) = (RegBits::default(), Vec::new());
        let mut assigner =
            Assigner { function, intervals, hints, bank, order, allocatable, cheap, places, used, misfits };
        match assigner.place_all() {
            Some(()) if assigner.misfits.is_empty() => Ok(assigner.used),
            finished => Err(Misfits(finished.map_or(Vec::new(), |()| assigner.misfits))),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order<'a> {
    LongLivesFirst,
    BySize,
    /// Long lives first, and among the single dwords those that the deepest loops name.
    HotLivesFirst {
        depths: &'a [u8],
    },
}

struct Assigner<'a, const WORDS: usize> {
    function: &'a Function,
    intervals: &'a Intervals,
    hints: &'a Hints,
    bank: Bank,
    order: Order<'a>,
    allocatable: RegBits<WORDS>,
    cheap: RegBits<WORDS>,
    places: &'a mut [u16],
    used: RegBits<WORDS>,
    misfits: Vec<Value>,
}

impl<const WORDS: usize> Assigner<'_, WORDS> {
    const IS_WIDE: bool = WORDS > Reg::PER_BANK as usize / 64;

    fn place_all(&mut self) -> Option<()> {
        let long_life = match self.order {
            Order::BySize => u32::MAX,
            _ => LONG_LIFE.min(self.intervals.slots() / LONG_LIFE_DIVISOR),
        };
        let (keys, singles) = self.keys(long_life);
        let mut map = OccupancyMap::new(self.intervals.slots());
        for fixed in self.intervals.fixed.iter().filter(|fixed| fixed.reg.bank() == self.bank) {
            map.take(RegBits::<WORDS>::from_iter([fixed.reg.index()]), fixed.start, fixed.end);
        }
        for &slot in &self.intervals.calls {
            map.take(self.allocatable & !kept_by_calls(self.function, self.bank).resized(), slot, slot + 1);
        }
        for (first, class) in keys.into_iter().map(|key| (Value(key.item()), key.class())) {
            // Long tuples go from the top, so that the other values have the first 256 and seldom need another mode.
            let is_stowed = Self::IS_WIDE && (1..=WIDEST_TUPLE - MOST_TIDY).contains(&class);
            self.place_in_map(first, is_stowed, &mut map).or_else(|| self.leave_out(first))?;
        }
        self.sweep(&singles, &map.freeze())
    }

    /// `None` if there is no point in going on.
    #[cold]
    fn leave_out(&mut self, first: Value) -> Option<()> {
        self.misfits.push(first);
        (matches!(self.order, Order::HotLivesFirst { .. }) && self.misfits.len() <= MOST_MISFITS).then_some(())
    }

    /// The sorted keys of the registers that go first, and then the short unbroken dwords and masks, by their starts.
    fn keys(&self, long_life: u32) -> (Vec<Priority>, Vec<Value>) {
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
                && !self.goes_first(value, only.start)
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
            let class = match self.goes_first(Value(first as u32), start) {
                true => 0,
                false => WIDEST_TUPLE - info.dwords + WIDEST_TUPLE * u8::from(end - start < long_life),
            };
            if let Order::HotLivesFirst { depths } = self.order
                && info.dwords == 1
                && end - start >= long_life
            {
                start = start.min((1 << START_BITS) - 1) | u32::from(3 - depths[first].min(3)) << START_BITS;
            }
            keys.push(Priority::new(class, start, first as u32));
        }
        keys.sort_unstable();
        (keys, singles)
    }

    /// What arrives in a register stays there, and what needs a low one gets it, before a tuple can take the place.
    #[inline]
    fn goes_first(&self, first: Value, start: u32) -> bool {
        start < INPUT_SLOTS && self.hints.of(first).any(|hint| hint.partner.physical().is_some())
            || Self::IS_WIDE && self.hints.needs_low_vgprs(first)
    }

    fn place_in_map(&mut self, first: Value, from_the_top: bool, map: &mut OccupancyMap) -> Option<()> {
        let dwords = self.function.values[first.index()].dwords;
        let intervals = self.intervals;
        let part = |offset: u8| &intervals.segments[first.plus(offset).index()];
        let mut fits = self.hints.starts(self.function, first);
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
            fits = fits & !straddles_vcc(dwords).resized();
        }
        // Tuples that start at multiples of their size leave gaps that others of that size can use.
        let tidy = RegBits::multiples_of(if dwords.is_power_of_two() { dwords.min(MOST_TIDY) } else { 1 });
        // Those that are short of registers have no gaps to spare for this.
        let bank = self.hints.register_bank(first).filter(|_| self.order == Order::LongLivesFirst);
        let tidy = bank.map_or(tidy, |bank| RegBits::multiples_of(REGISTER_BANKS).lowered_by(REGISTER_BANKS - bank));
        let choices = [fits & self.cheap & tidy, fits & self.cheap, fits & tidy, fits];
        let end = |choice: &RegBits<WORDS>| if from_the_top { choice.last() } else { choice.first() };
        let place = self.hinted(first, fits).or_else(|| choices.iter().find_map(end))?;
        let mut run = RegBits::<WORDS>::default();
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
            (vec![UNASSIGNED; self.intervals.slots() as usize + 1], [[UNASSIGNED; 64]; WORDS]);
        let next_ending = next_ending.as_flattened_mut();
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
                fits = fits & fits.lowered_by(1) & RegBits::multiples_of(2);
            }
            let first = self.hinted(value, fits).or_else(|| (fits & self.cheap).first()).or_else(|| fits.first());
            let Some(first) = first else {
                self.leave_out(value)?;
                continue;
            };
            for_each_value(value, dwords, |part| {
                let place = first + (part.0 - value.0) as u16;
                idle.remove(place);
                next_ending[usize::from(place) % (64 * WORDS)] =
                    std::mem::replace(&mut ending[segment.end as usize], place);
                self.places[part.index()] = place;
                self.used.insert(place);
            });
        }
        Some(())
    }

    #[inline]
    fn hinted(&self, first: Value, fits: RegBits<WORDS>) -> Option<u16> {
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
