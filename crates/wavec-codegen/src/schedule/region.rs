//! The dependences between the units of a region, and the registers that each one takes and frees.

use std::ops::{Add, Range, Sub};

use wavec_isa::{Bank, OpFlags};
use wavec_mir::{Function, Inst, Known, Operand, RegFlags, Value};

use super::directives::{Barriers, is_directive};
use super::memory_order::MemoryOrder;
use super::timing::{Kind, Latencies, Timing};
use crate::analysis::liveness::for_each_value;

const NONE: u32 = u32::MAX;

/// A count of vector registers and one of scalar registers, in one number so that they add at once.
#[derive(Clone, Copy, Default)]
pub struct Pressure(i64);

impl Pressure {
    pub fn new(vector: i32, scalar: i32) -> Pressure {
        Pressure(i64::from(vector) + (i64::from(scalar) << 32))
    }

    #[inline]
    pub fn vector(self) -> i32 {
        self.0 as i32
    }

    #[inline]
    pub fn scalar(self) -> i32 {
        ((self.0 - i64::from(self.vector())) >> 32) as i32
    }

    /// The bit that counts one register of the value's bank.
    #[inline]
    fn shift(function: &Function, value: Value) -> u32 {
        32 * u32::from(function.values[value.index()].bank == Bank::Sgpr)
    }

    #[inline]
    fn one_if(holds: bool, shift: u32) -> Pressure {
        Pressure(i64::from(holds).wrapping_shl(shift))
    }
}

impl Add for Pressure {
    type Output = Pressure;
    #[inline]
    fn add(self, other: Pressure) -> Pressure {
        Pressure(self.0 + other.0)
    }
}

impl Sub for Pressure {
    type Output = Pressure;
    #[inline]
    fn sub(self, other: Pressure) -> Pressure {
        Pressure(self.0 - other.0)
    }
}

#[derive(Clone)]
pub struct Unit {
    pub insts: Range<u32>,
    pub kind: Kind,
    pub latency: u16,
    pub lead: u8,
    pub trail: u8,
    pub is_transcendental: bool,
    /// The results that something reads.
    pub takes: Pressure,
    /// What is live after it, in the order as written.
    pub after: Pressure,
    successors: Range<u32>,
    reads: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub unit: u32,
    /// The later unit reads what the earlier wrote.
    pub is_data: bool,
}

/// What one write leaves in one dword.
#[derive(Clone, Copy)]
pub struct Content {
    /// One more if it outlives the region.
    pub reads: u32,
    shift: u32,
}

impl Content {
    #[inline]
    fn freed_by_read(self) -> Pressure {
        Pressure::one_if(self.reads == 1, self.shift)
    }
}

/// Units are numbered from the region's end.
#[derive(Default)]
pub struct Region {
    pub units: Vec<Unit>,
    pub contents: Vec<Content>,
    pub on_entry: Pressure,
    pub has_products: bool,
    pub has_directives: bool,
    successors: Vec<Edge>,
    predecessor_starts: Vec<u32>,
    predecessors: Vec<u32>,
    reads: Vec<Read>,
    /// For each unit, the latest edge into it.
    latest_edge: Vec<u32>,
    memory_order: MemoryOrder,
}

#[derive(Clone, Copy)]
struct Read {
    content: u32,
    unit: u32,
    /// The next read of the same content.
    next: u32,
}

/// What the backward walk over a block knows of one value.
#[derive(Clone, Copy, Default)]
struct Track {
    /// The number of the block in which it is live just here.
    live_in_block: u32,
    /// These two are numbered through all regions, so what an earlier region left is out of range.
    next_read: u32,
    next_writer: u32,
}

pub struct Liveness {
    tracks: Vec<Track>,
    block: u32,
    pressure: Pressure,
    first_read: u32,
    first_unit: u32,
}

impl Liveness {
    pub fn new(function: &Function) -> Liveness {
        let tracks = vec![Track::default(); function.values.len()];
        Liveness { tracks, block: 0, pressure: Pressure::default(), first_read: 1, first_unit: 1 }
    }

    pub fn start_block(&mut self, function: &Function, between_blocks: &wavec_mir::Liveness, index: usize) {
        (self.block, self.pressure) = (self.block + 1, Pressure::default());
        between_blocks.for_each_live_out(index, |value| self.set(function, value, true));
    }

    #[inline(always)]
    fn set(&mut self, function: &Function, value: Value, is_live: bool) {
        let old =
            std::mem::replace(&mut self.tracks[value.index()].live_in_block, if is_live { self.block } else { 0 });
        let shift = Pressure::shift(function, value);
        self.pressure = self.pressure + Pressure::one_if(is_live, shift) - Pressure::one_if(old == self.block, shift);
    }

    /// Returns what is live before `inst`.
    pub fn step_back(&mut self, function: &Function, inst: &Inst) -> Pressure {
        for is_def in [true, false] {
            for &operand in &inst.operands[..] {
                if let Operand::Virtual { first, dwords, flags } = operand
                    && operand.is_def() == is_def
                    && (is_def || !flags.contains(RegFlags::UNDEF))
                {
                    for_each_value(first, dwords, |value| self.set(function, value, !is_def));
                }
            }
        }
        self.pressure
    }
}

impl Region {
    pub fn has(&self, kind: Kind) -> bool {
        self.units.iter().any(|unit| unit.kind == kind)
    }

    #[inline]
    pub fn successors(&self, unit: u32) -> &[Edge] {
        let range = &self.units[unit as usize].successors;
        &self.successors[range.start as usize..range.end as usize]
    }

    #[inline]
    pub fn predecessors(&self, unit: u32) -> &[u32] {
        &self.predecessors
            [self.predecessor_starts[unit as usize] as usize..self.predecessor_starts[unit as usize + 1] as usize]
    }

    #[inline]
    fn reads(&self, unit: u32) -> &[Read] {
        let range = &self.units[unit as usize].reads;
        &self.reads[range.start as usize..range.end as usize]
    }

    /// How the pressure changes if `unit` comes next, given how many reads each content has left.
    #[inline]
    pub fn change(&self, unit: u32, contents: &[Content]) -> Pressure {
        let mut change = self.units[unit as usize].takes;
        for content in self.reads(unit).iter().map(|read| contents[read.content as usize]) {
            change = change - content.freed_by_read();
        }
        change
    }

    /// The same, and counts its reads as done.
    #[inline]
    pub fn take(&self, unit: u32, contents: &mut [Content]) -> Pressure {
        let mut change = self.units[unit as usize].takes;
        for read in self.reads(unit) {
            let content = &mut contents[read.content as usize];
            change = change - content.freed_by_read();
            content.reads -= 1;
        }
        change
    }

    #[inline]
    pub fn put_back(&self, unit: u32, contents: &mut [Content]) {
        self.reads(unit).iter().for_each(|read| contents[read.content as usize].reads += 1);
    }

    /// Walks `liveness` back over the units, which come last first.
    pub fn build(&mut self, function: &Function, insts: &[Inst], ranges: &[Range<u32>], liveness: &mut Liveness) {
        self.units.clear();
        self.contents.clear();
        self.successors.clear();
        self.reads.clear();
        self.latest_edge.clear();
        self.latest_edge.resize(ranges.len(), NONE);
        if self.units.capacity() < ranges.len() {
            self.units.reserve(ranges.len());
            self.contents.reserve(ranges.len());
            self.successors.reserve(2 * ranges.len());
            self.reads.reserve(2 * ranges.len());
        }
        let mut memory_order = std::mem::take(&mut self.memory_order);
        memory_order.clear();
        let all = &insts[ranges[ranges.len() - 1].start as usize..ranges[0].end as usize];
        self.has_directives = !function.known.contains(Known::NO_DIRECTIVES) && all.iter().any(is_directive);
        let mut barriers = self.has_directives.then(Barriers::default);
        self.has_products = false;
        let latencies = Latencies::new(function.target);
        for (number, range) in (0..).zip(ranges) {
            let (successors, reads, after) = (self.successors.len() as u32, self.reads.len() as u32, liveness.pressure);
            let (mut timing, mut takes) = (Timing::NONE, Pressure::default());
            for inst in insts[range.start as usize..range.end as usize].iter().rev() {
                timing = timing.with(latencies.of(inst));
                takes = takes + self.add_registers(function, inst, number, successors, liveness);
                let mut precedes = |later: u32| self.add_edge(number, successors, later, false);
                if inst.is(OpFlags::MEMORY | OpFlags::SIDE_EFFECTS) && !is_directive(inst) {
                    memory_order.add(function, inst, number, &mut precedes);
                }
                if let Some(barriers) = &mut barriers {
                    barriers.add(function, inst, number, precedes);
                }
            }
            let Timing { kind, latency, lead, trail, is_transcendental } = timing;
            self.has_products |= kind == Kind::Matrix;
            let (successors, reads) = (successors..self.successors.len() as u32, reads..self.reads.len() as u32);
            self.units.push(Unit {
                insts: range.clone(),
                kind,
                latency,
                lead,
                trail,
                is_transcendental,
                takes,
                after,
                successors,
                reads,
            });
        }
        liveness.first_read += self.reads.len() as u32;
        liveness.first_unit += self.units.len() as u32;
        (self.on_entry, self.memory_order) = (liveness.pressure, memory_order);
        self.find_predecessors();
    }

    /// The edges of `from` start at `first_edge`. Only units that come later have smaller numbers.
    #[inline(always)]
    fn add_edge(&mut self, from: u32, first_edge: u32, to: u32, is_data: bool) {
        if to >= from {
            return;
        }
        let latest = &mut self.latest_edge[to as usize];
        if latest.wrapping_add(1) > first_edge {
            self.successors[*latest as usize].is_data |= is_data;
        } else {
            *latest = self.successors.len() as u32;
            self.successors.push(Edge { unit: to, is_data });
        }
    }

    /// Returns the results that something reads. Only a boundary has a definition after a read among its operands.
    #[inline(never)]
    fn add_registers(
        &mut self,
        function: &Function,
        inst: &Inst,
        number: u32,
        first_edge: u32,
        liveness: &mut Liveness,
    ) -> Pressure {
        let Liveness { block, first_read, first_unit, .. } = *liveness;
        let (tracks, mut takes, mut frees) = (&mut liveness.tracks[..], Pressure::default(), Pressure::default());
        for &operand in &inst.operands[..] {
            let Operand::Virtual { first, dwords, flags } = operand else { continue };
            let shift = Pressure::shift(function, first);
            if flags & (RegFlags::DEF | RegFlags::UNDEF) == RegFlags::UNDEF {
                continue;
            }
            for track in &mut tracks[first.index()..][..usize::from(dwords)] {
                let (is_live, mut next) = (track.live_in_block == block, track.next_read.wrapping_sub(first_read));
                self.add_edge(number, first_edge, track.next_writer.wrapping_sub(first_unit), false);
                if flags.contains(RegFlags::DEF) {
                    while let Some(&read) = self.reads.get(next as usize) {
                        self.add_edge(number, first_edge, read.unit, true);
                        next = read.next;
                    }
                    *track = Track { live_in_block: 0, next_read: 0, next_writer: first_unit + number };
                    takes = takes + Pressure::one_if(is_live, shift);
                    continue;
                }
                let content = match self.reads.get(next as usize) {
                    Some(later) if later.unit == number => continue,
                    Some(later) => {
                        self.contents[later.content as usize].reads += 1;
                        later.content
                    }
                    None => {
                        (track.live_in_block, frees) = (block, frees + Pressure::one_if(!is_live, shift));
                        self.contents.push(Content { reads: 1 + u32::from(is_live), shift });
                        self.contents.len() as u32 - 1
                    }
                };
                track.next_read = first_read + self.reads.len() as u32;
                self.reads.push(Read { content, unit: number, next });
            }
        }
        liveness.pressure = liveness.pressure - takes + frees;
        takes
    }

    fn find_predecessors(&mut self) {
        let starts = &mut self.predecessor_starts;
        starts.clear();
        starts.resize(self.units.len() + 2, 0);
        self.successors.iter().for_each(|edge| starts[edge.unit as usize + 2] += 1);
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        self.predecessors.resize(self.successors.len(), 0);
        for (number, unit) in self.units.iter().enumerate().rev() {
            for edge in &self.successors[unit.successors.start as usize..unit.successors.end as usize] {
                self.predecessors[starts[edge.unit as usize + 1] as usize] = number as u32;
                starts[edge.unit as usize + 1] += 1;
            }
        }
    }

    /// Puts first those at the end of the longest chains: going down them while holding the others costs registers.
    pub fn sort_predecessors(&mut self) {
        let (starts, depths) = (&self.predecessor_starts, &mut self.latest_edge);
        for unit in (0..self.units.len()).rev() {
            let own = &mut self.predecessors[starts[unit] as usize..starts[unit + 1] as usize];
            match own {
                [] | [_] => {}
                [a, b] if depths[*a as usize] >= depths[*b as usize] => {}
                _ => own.sort_by_key(|&earlier| std::cmp::Reverse(depths[earlier as usize])),
            }
            depths[unit] = own.first().map_or(0, |&deepest| depths[deepest as usize] + 1);
        }
    }
}
