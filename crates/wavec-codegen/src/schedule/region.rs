//! The dependences between the units of a region, and the registers that each one takes and frees.

use std::ops::{Add, Range, Sub};

use wavec_isa::{Bank, OpFlags, Opcode, Operation, Target};
use wavec_mir::{AccessFlags, Function, Inst, Spaces, Value};

use crate::liveness::{values_read, values_written};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
pub struct Pressure {
    pub vector: i32,
    pub scalar: i32,
}

impl Pressure {
    fn of(is_scalar: bool) -> Pressure {
        Pressure { vector: i32::from(!is_scalar), scalar: i32::from(is_scalar) }
    }
}

impl Add for Pressure {
    type Output = Pressure;
    #[inline]
    fn add(self, other: Pressure) -> Pressure {
        Pressure { vector: self.vector + other.vector, scalar: self.scalar + other.scalar }
    }
}

impl Sub for Pressure {
    type Output = Pressure;
    #[inline]
    fn sub(self, other: Pressure) -> Pressure {
        Pressure { vector: self.vector - other.vector, scalar: self.scalar - other.scalar }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Alu,
    /// From LDS or the scalar cache.
    NearLoad,
    FarLoad,
    Matrix,
    /// A store, a barrier, or anything else with an effect.
    Effect,
}

#[derive(Clone)]
pub struct Unit {
    pub insts: Range<u32>,
    pub kind: Kind,
    /// In issue slots, until the result can be read.
    pub latency: u16,
    /// It needs its sources this much sooner than other instructions do.
    pub lead: u8,
    /// The results that something reads.
    pub takes: Pressure,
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
    is_scalar: bool,
}

/// Units are numbered from the region's end.
#[derive(Default)]
pub struct Region {
    pub units: Vec<Unit>,
    pub contents: Vec<Content>,
    pub on_entry: Pressure,
    successors: Vec<Edge>,
    predecessor_starts: Vec<u32>,
    predecessors: Vec<u32>,
    reads: Vec<u32>,
    /// Linked lists of the units that read each value, or each kind of memory.
    readers: Vec<(u32, u32)>,
    touched: Vec<Value>,
    /// For each unit, the latest edge into it.
    latest_edge: Vec<u32>,
}

/// What the backward walk over a block knows of one value.
#[derive(Clone, Copy)]
struct Track {
    /// The number of the block in which it is live just here.
    live_in_block: u32,
    content: u32,
    readers: u32,
    next_writer: u32,
}

pub struct Liveness {
    tracks: Vec<Track>,
    block: u32,
    pressure: Pressure,
}

const UNTRACKED: Track = Track { live_in_block: 0, content: NONE, readers: NONE, next_writer: NONE };

fn is_scalar(function: &Function, value: Value) -> bool {
    function.values[value.index()].bank == Bank::Sgpr
}

impl Liveness {
    pub fn new(function: &Function) -> Liveness {
        Liveness { tracks: vec![UNTRACKED; function.values.len()], block: 0, pressure: Pressure::default() }
    }

    pub fn start_block(&mut self, function: &Function, live_out: &[Value]) {
        (self.block, self.pressure) = (self.block + 1, Pressure::default());
        live_out.iter().for_each(|&value| self.set(function, value, true));
    }

    #[inline]
    fn set(&mut self, function: &Function, value: Value, is_live: bool) {
        let old =
            std::mem::replace(&mut self.tracks[value.index()].live_in_block, if is_live { self.block } else { 0 });
        let one = Pressure::of(is_scalar(function, value));
        match (old == self.block, is_live) {
            (false, true) => self.pressure = self.pressure + one,
            (true, false) => self.pressure = self.pressure - one,
            _ => {}
        }
    }

    pub fn step_back(&mut self, function: &Function, inst: &Inst) {
        inst.operands
            .iter()
            .flat_map(|&operand| values_written(operand))
            .for_each(|value| self.set(function, value, false));
        inst.operands
            .iter()
            .flat_map(|&operand| values_read(operand))
            .for_each(|value| self.set(function, value, true));
    }
}

impl Region {
    #[inline]
    pub fn successors(&self, unit: u32) -> &[Edge] {
        let range = &self.units[unit as usize].successors;
        &self.successors[range.start as usize..range.end as usize]
    }

    /// Those at the end of the longest chains come first: going down them while holding the others costs registers.
    #[inline]
    pub fn predecessors(&self, unit: u32) -> &[u32] {
        &self.predecessors
            [self.predecessor_starts[unit as usize] as usize..self.predecessor_starts[unit as usize + 1] as usize]
    }

    #[inline]
    fn reads(&self, unit: u32) -> &[u32] {
        let range = &self.units[unit as usize].reads;
        &self.reads[range.start as usize..range.end as usize]
    }

    /// How the pressure changes if `unit` comes next, given how many reads each content has left.
    #[inline]
    pub fn change(&self, unit: u32, contents: &[Content]) -> Pressure {
        let freed =
            self.reads(unit).iter().map(|&content| contents[content as usize]).filter(|content| content.reads == 1);
        freed.fold(self.units[unit as usize].takes, |change, content| change - Pressure::of(content.is_scalar))
    }

    #[inline]
    pub fn count_reads(&self, unit: u32, contents: &mut [Content], step: i32) {
        for &content in self.reads(unit) {
            let reads = &mut contents[content as usize].reads;
            *reads = reads.wrapping_add_signed(step);
        }
    }

    /// Walks `liveness` back over the units, which come last first.
    pub fn build(&mut self, function: &Function, insts: &[Inst], ranges: &[Range<u32>], liveness: &mut Liveness) {
        self.units.clear();
        self.contents.clear();
        self.successors.clear();
        self.reads.clear();
        self.readers.clear();
        self.latest_edge.clear();
        self.latest_edge.resize(ranges.len(), NONE);
        self.units.reserve(ranges.len());
        self.contents.reserve(ranges.len());
        self.successors.reserve(2 * ranges.len());
        self.reads.reserve(2 * ranges.len());
        self.readers.reserve(2 * ranges.len());
        self.touched.reserve(2 * ranges.len());
        let mut memories = [UNTRACKED; 3];
        for (number, range) in (0..).zip(ranges) {
            let (successors, reads) = (self.successors.len() as u32, self.reads.len() as u32);
            let mut unit = Unit {
                insts: range.clone(),
                kind: Kind::Alu,
                latency: 0,
                lead: 0,
                takes: Pressure::default(),
                successors: successors..0,
                reads: reads..0,
            };
            for inst in insts[range.start as usize..range.end as usize].iter().rev() {
                describe(function.target, inst, &mut unit);
                self.add_registers(function, inst, number, &mut unit, liveness);
                if inst.is(OpFlags::MEMORY | OpFlags::SIDE_EFFECTS) {
                    self.add_memory(inst, number, &unit, &mut memories);
                }
            }
            (unit.successors.end, unit.reads.end) = (self.successors.len() as u32, self.reads.len() as u32);
            self.units.push(unit);
        }
        for value in self.touched.drain(..) {
            let track = &mut liveness.tracks[value.index()];
            *track = Track { live_in_block: track.live_in_block, ..UNTRACKED };
        }
        self.on_entry = liveness.pressure;
        self.find_predecessors();
    }

    #[inline]
    fn add_edge(&mut self, from: u32, unit: &Unit, to: u32, is_data: bool) {
        let Some(latest) = self.latest_edge.get_mut(to as usize).filter(|_| to != from) else { return };
        match self.successors.get_mut(*latest as usize).filter(|_| *latest >= unit.successors.start) {
            Some(edge) => edge.is_data |= is_data,
            None => {
                *latest = self.successors.len() as u32;
                self.successors.push(Edge { unit: to, is_data });
            }
        }
    }

    #[inline]
    fn add_write(&mut self, number: u32, unit: &Unit, track: &mut Track, is_data: bool) {
        let mut link = std::mem::replace(&mut track.readers, NONE);
        while let Some(&(reader, next)) = self.readers.get(link as usize) {
            self.add_edge(number, unit, reader, is_data);
            link = next;
        }
        self.add_edge(number, unit, std::mem::replace(&mut track.next_writer, number), false);
    }

    /// Returns false if the unit reads it already.
    #[inline]
    fn add_read(&mut self, number: u32, track: &mut Track) -> bool {
        let is_new = self.readers.get(track.readers as usize).is_none_or(|latest| latest.0 != number);
        if is_new {
            let next = std::mem::replace(&mut track.readers, self.readers.len() as u32);
            self.readers.push((number, next));
        }
        is_new
    }

    fn add_registers(
        &mut self,
        function: &Function,
        inst: &Inst,
        number: u32,
        unit: &mut Unit,
        liveness: &mut Liveness,
    ) {
        for &operand in &inst.operands {
            for value in values_written(operand) {
                let track = &mut liveness.tracks[value.index()];
                self.touched.push(value);
                self.add_write(number, unit, track, true);
                track.content = NONE;
                if track.live_in_block == liveness.block {
                    unit.takes = unit.takes + Pressure::of(is_scalar(function, value));
                    liveness.set(function, value, false);
                }
            }
        }
        for &operand in &inst.operands {
            for value in values_read(operand) {
                let track = &mut liveness.tracks[value.index()];
                if !self.add_read(number, track) {
                    continue;
                }
                self.add_edge(number, unit, track.next_writer, false);
                if track.content == NONE {
                    track.content = self.contents.len() as u32;
                    self.contents.push(Content {
                        reads: u32::from(track.live_in_block == liveness.block),
                        is_scalar: is_scalar(function, value),
                    });
                    self.touched.push(value);
                }
                self.contents[track.content as usize].reads += 1;
                self.reads.push(track.content);
                liveness.set(function, value, true);
            }
        }
    }

    fn add_memory(&mut self, inst: &Inst, number: u32, unit: &Unit, memories: &mut [Track; 3]) {
        let (access, is_effect) = (inst.access, is_effect(inst));
        let spaces =
            if access.is_ordered() || is_effect && access.spaces.is_empty() { Spaces::all() } else { access.spaces };
        for (track, _) in memories
            .iter_mut()
            .zip([Spaces::GLOBAL, Spaces::LDS, Spaces::SCRATCH])
            .filter(|(_, space)| spaces.contains(*space))
        {
            if is_effect {
                self.add_write(number, unit, track, false);
            } else if !access.flags.contains(AccessFlags::INVARIANT) {
                self.add_edge(number, unit, track.next_writer, false);
                if !access.flags.contains(AccessFlags::UNCLOBBERED) {
                    self.add_read(number, track);
                }
            }
        }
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
        let depths = &mut self.latest_edge;
        for unit in (0..self.units.len()).rev() {
            let own = &mut self.predecessors[starts[unit] as usize..starts[unit + 1] as usize];
            own.sort_by_key(|&earlier| std::cmp::Reverse(depths[earlier as usize]));
            depths[unit] = own.first().map_or(0, |&deepest| depths[deepest as usize] + 1);
        }
    }
}

fn is_effect(inst: &Inst) -> bool {
    inst.is(OpFlags::MAY_STORE)
        || inst.access.is_ordered()
        || inst.is(OpFlags::SIDE_EFFECTS) && !inst.is(OpFlags::MEMORY)
}

/// The latencies are rough, and count issue slots: four cycles on gfx9, and one on RDNA.
fn describe(target: Target, inst: &Inst, unit: &mut Unit) {
    let by_family = |gfx9: u16, rdna: u16| if target.is_rdna() { rdna } else { gfx9 };
    let (kind, latency) = match inst.opcode {
        _ if inst.is(OpFlags::VMEM) => (Kind::FarLoad, by_family(120, 320)),
        _ if inst.is(OpFlags::DS | OpFlags::SMEM) => (Kind::NearLoad, by_family(24, 48)),
        opcode if inst.is(OpFlags::MFMA) => (Kind::Matrix, u16::from(opcode.mfma_passes(inst.modifiers, target)) + 2),
        _ if inst.is(OpFlags::WMMA | OpFlags::SWMMAC) => (Kind::Matrix, 4),
        _ if inst.is(OpFlags::TRANS) => (Kind::Alu, by_family(2, 10)),
        _ if inst.is(OpFlags::VALU) && inst.is(OpFlags::COMPARE) => (Kind::Alu, by_family(3, 5)),
        _ if inst.is(OpFlags::VALU) => (Kind::Alu, by_family(1, 5)),
        Opcode::IMPLICIT_DEF => (Kind::Alu, 0),
        _ => (Kind::Alu, by_family(1, 2)),
    };
    let kind = if is_effect(inst) { Kind::Effect } else { kind };
    if unit.kind != Kind::Effect && kind != Kind::Alu {
        unit.kind = kind;
    }
    unit.latency = unit.latency.max(latency);
    let reads_lanes = inst.is(OpFlags::DPP | OpFlags::MFMA)
        || matches!(inst.operation(), Operation::V_READLANE_B32 | Operation::V_READFIRSTLANE_B32);
    unit.lead = if reads_lanes && !target.is_rdna() { 2 } else { unit.lead };
}
