//! What is in flight at one point of the code, and which registers wait for it.

use wavec_isa::{Bank, Counter, Feature, Reg, Target, Waits};

bitflags::bitflags! {
    /// The kinds of operation that a counter is counting. Different kinds finish in any order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Events: u8 {
        const ACCESS = 1;
        const SCRATCH_STORE = 1 << 1;
        /// These finish in any order even among themselves.
        const SCALAR_LOAD = 1 << 2;
        const MESSAGE = 1 << 3;
        /// A scalar load of memory that a later store may change.
        const MUTABLE_LOAD = 1 << 4;
        /// An invalidate, which finishes in order with the loads.
        const INVALIDATE = 1 << 5;
    }
}

/// Stand-ins among the operand codes of constants: for the latest flat access, for each class of loads into LDS, and
/// for those loads as each `ASYNCMARK` found them, the latest first.
pub const FLAT_ACCESS: Reg = Reg(128);
pub const LDS_CONTENTS: Reg = Reg(129);
pub const LDS_CLASSES: u8 = 16;
const MARKS: Reg = LDS_CONTENTS.plus(LDS_CLASSES as u16);
const MOST_MARKS: u16 = 32;

const COUNTERS: usize = Counter::ALL.len();
/// Any tuple lies within two words of a set of registers.
const WORDS: usize = Reg::COUNT.next_power_of_two() / 64;
/// More than any counter holds.
const FARTHEST: u32 = 64;

/// A scoreboard between blocks.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    events: [Events; COUNTERS],
    /// Sorted by the first number, which is a register's and a column's together; then how many operations came later.
    results: Vec<(u16, u8)>,
}

impl Summary {
    /// Takes the worse of the two for each register, and says whether anything got worse.
    pub fn join(&mut self, other: &Summary) -> bool {
        let events = self.events;
        self.events = std::array::from_fn(|counter| events[counter] | other.events[counter]);
        if other.results.is_empty() || other.results == self.results {
            return events != self.events;
        }
        let mut results = [&self.results[..], &other.results].concat();
        results.sort();
        results.dedup_by_key(|result| result.0);
        std::mem::replace(&mut self.results, results) != self.results || events != self.events
    }
}

/// Operations are numbered as they issue, counter by counter.
pub struct Scoreboard {
    target: Target,
    events: [Events; COUNTERS],
    issued: [u32; COUNTERS],
    /// Every operation up to this number has finished.
    finished: [u32; COUNTERS],
    /// For each register, the latest vector memory operation that writes it, and the latest of any other kind.
    writers: Vec<[u32; 2]>,
    /// A bit for each register that may have a writer in flight.
    written: [u64; WORDS],
}

impl Scoreboard {
    pub fn new(target: Target) -> Scoreboard {
        let (events, writers) = (Default::default(), vec![[0; 2]; target.register_numbers() + usize::from(u8::MAX)]);
        Scoreboard { target, events, issued: [0; COUNTERS], finished: [0; COUNTERS], writers, written: [0; _] }
    }

    /// The counter of scalar loads and messages.
    #[inline]
    pub fn scalar_counter(&self) -> Counter {
        if self.target.has_feature(Feature::SplitCounters) { Counter::Scalar } else { Counter::Lds }
    }

    #[inline]
    fn counters_of(&self, reg: Reg) -> [Counter; 2] {
        [
            Counter::Load,
            if reg.bank() == Bank::Sgpr && reg != FLAT_ACCESS { self.scalar_counter() } else { Counter::Lds },
        ]
    }

    #[inline]
    pub fn events(&self, counter: Counter) -> Events {
        self.events[counter as usize]
    }

    /// Whether some register may be waiting for a result.
    #[inline]
    pub fn has_results(&self) -> bool {
        !(self.events(Counter::Load) | self.events(Counter::Lds) | self.events(Counter::Scalar)).is_empty()
    }

    /// Something is in flight that the hardware may not count.
    pub fn mark(&mut self, counter: Counter, events: Events) {
        self.events[counter as usize] |= events;
    }

    pub fn issue(&mut self, counter: Counter, events: Events, results: impl Iterator<Item = (Reg, u8)>) {
        self.mark(counter, events);
        self.issued[counter as usize] += 1;
        for (first, dwords) in results.filter(|_| counter != Counter::Store) {
            for reg in usize::from(first.0)..usize::from(first.0) + usize::from(dwords) {
                self.writers[reg][usize::from(counter != Counter::Load)] = self.issued[counter as usize];
                self.written[reg / 64] |= 1 << (reg % 64);
            }
        }
    }

    pub fn set_async_mark(&mut self) {
        if self.events(Counter::Load).is_empty() {
            return;
        }
        let latest_load = |board: &Scoreboard, reg: Reg| board.writers[usize::from(reg.0)][0];
        let classes = (0..LDS_CLASSES.into()).map(|class| latest_load(self, LDS_CONTENTS.plus(class)));
        let mut load = classes.max().unwrap_or(0);
        for mark in usize::from(MARKS.0)..usize::from(MARKS.0 + MOST_MARKS) {
            self.written[mark / 64] |= 1 << (mark % 64);
            load = std::mem::replace(&mut self.writers[mark][0], load);
        }
    }

    /// Adds the wait after which only the loads of the latest `open` marks may still be in flight.
    pub fn require_async_marks(&self, open: u16, waits: &mut Waits) {
        self.require(MARKS.plus(open.min(MOST_MARKS - 1)), 1, false, waits);
    }

    fn is_out_of_order(&self, counter: Counter) -> bool {
        let events = self.events(counter) - Events::INVALIDATE;
        events.contains(Events::SCALAR_LOAD) || events.bits().count_ones() > 1
    }

    pub fn is_loading(&self, reg: Reg) -> bool {
        self.writers[usize::from(reg.0)][0] > self.finished[Counter::Load as usize]
    }

    pub fn is_reading_lds(&self, reg: Reg) -> bool {
        self.writers[usize::from(reg.0)][1] > self.finished[Counter::Lds as usize]
    }

    /// On gfx9 a flat access may leave either counter early.
    fn has_unordered_flat_access(&self) -> bool {
        self.target.has_feature(Feature::UnorderedFlatAccesses)
            && (self.is_loading(FLAT_ACCESS) || self.is_reading_lds(FLAT_ACCESS))
    }

    /// False for most registers that wait for nothing, and for no others.
    #[inline]
    pub fn may_be_pending(&self, first: Reg, dwords: u8) -> bool {
        let word = usize::from(first.0 / 64);
        let window = u128::from(self.written[word % WORDS]) | u128::from(self.written[(word + 1) % WORDS]) << 64;
        (window >> (first.0 % 64)) as u64 & !(u64::MAX << (dwords % 64)) != 0
    }

    /// Also remembers which of the registers have their results.
    pub fn is_pending(&mut self, first: Reg, dwords: u8) -> bool {
        let finished = self.counters_of(first).map(|counter| self.finished[counter as usize]);
        let mut is_pending = false;
        for reg in usize::from(first.0)..usize::from(first.0) + usize::from(dwords) {
            if self.writers[reg][0] > finished[0] || self.writers[reg][1] > finished[1] {
                is_pending = true;
            } else {
                self.written[reg / 64 % WORDS] &= !(1 << (reg % 64));
            }
        }
        is_pending
    }

    /// Adds the waits after which the registers are written. `follows_loads` leaves out those for vector loads.
    #[inline]
    pub fn require(&self, first: Reg, dwords: u8, follows_loads: bool, waits: &mut Waits) {
        if self.may_be_pending(first, dwords) {
            self.require_written(first, dwords, follows_loads, waits);
        }
    }

    fn require_written(&self, first: Reg, dwords: u8, follows_loads: bool, waits: &mut Waits) {
        let mut latest = [0; 2];
        for writer in &self.writers[usize::from(first.0)..][..usize::from(dwords)] {
            latest = [latest[0].max(writer[0]), latest[1].max(writer[1])];
        }
        let [loads, others] = self.counters_of(first);
        for (counter, writer) in [(loads, if follows_loads { 0 } else { latest[0] }), (others, latest[1])] {
            if writer > self.finished[counter as usize] {
                let later = (self.issued[counter as usize] - writer).min(u32::from(counter.limit(self.target)) - 1);
                let is_counted = !self.is_out_of_order(counter) && !self.has_unordered_flat_access();
                waits.require(counter, if is_counted { later as u8 } else { 0 });
            }
        }
    }

    pub fn without_idle_counters(&self, mut waits: Waits) -> Waits {
        Counter::ALL.into_iter().filter(|&counter| self.events(counter).is_empty()).for_each(|idle| waits.clear(idle));
        waits
    }

    pub fn apply(&mut self, waits: Waits) {
        // Nothing is issued on the others.
        for counter in [Counter::Load, Counter::Lds, Counter::Store, Counter::Scalar] {
            let index = counter as usize;
            match waits.get(counter) {
                Some(0) => (self.finished[index], self.events[index]) = (self.issued[index], Events::empty()),
                Some(count) if !self.is_out_of_order(counter) => {
                    self.finished[index] = self.finished[index].max(self.issued[index].saturating_sub(count.into()));
                }
                _ => {}
            }
        }
        if !self.has_results() {
            self.written = [0; _];
        }
    }

    pub fn restore(&mut self, summary: &Summary) {
        self.events = summary.events;
        self.finished = self.issued;
        self.issued = self.issued.map(|issued| issued + FARTHEST + 1);
        self.written = [0; _];
        for &(key, later) in &summary.results {
            let (reg, column) = (usize::from(key / 2), usize::from(key % 2));
            let counter = self.counters_of(Reg(key / 2))[column];
            self.writers[reg][column] = self.issued[counter as usize] - u32::from(later);
            self.written[reg / 64] |= 1 << (reg % 64);
        }
    }

    pub fn save(&self, summary: &mut Summary) {
        summary.events = self.events;
        summary.results.clear();
        for (word, mut bits) in self.written.into_iter().enumerate().filter(|_| self.has_results()) {
            while bits != 0 {
                let reg = word as u16 * 64 + bits.trailing_zeros() as u16;
                bits &= bits - 1;
                for (column, counter) in self.counters_of(Reg(reg)).into_iter().enumerate() {
                    let writer = self.writers[usize::from(reg)][column];
                    if writer > self.finished[counter as usize] {
                        let later = (self.issued[counter as usize] - writer).min(FARTHEST);
                        summary.results.push((2 * reg + column as u16, later as u8));
                    }
                }
            }
        }
    }
}
