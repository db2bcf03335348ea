//! Keeps the matrix pipe busy: a list scheduler over a model of the machine's units.
//!
//! A product goes whenever the pipe is free. Everything else goes in its shadow, the most critical first, and accesses
//! at no more than the rate of their unit, so that no queue fills and stalls the products too. Barriers and waits order
//! only memory, so they move up among the products as soon as they would not stall.
//!
//! It starts from an order that needs few registers, and a unit leaves its place there only while registers are free.

use wavec_isa::{Counter, Feature, Unit};
use wavec_mir::{Function, Inst};

use super::machine::{Awaits, Cycles, Machine, Needs, Work};
use super::profile::Profile;
use super::region::{Content, Pressure, Region};
use super::timing::Kind;

/// How far ahead, in units, one may come from.
const WINDOW: usize = 768;
const WINDOW_STEP: usize = 64;
/// A unit with more time to spare than this leaves so many VGPRs to those with less.
const URGENT_SLACK: Cycles = 256;
const URGENT_RESERVE: i32 = 16;
/// With more to spare than this, it takes no registers yet. Neither rule holds for a load from memory.
const MOST_SLACK: Cycles = 512;
/// Memory on a busy chip takes nearly twice as long. What can afford to allows for that.
const BUSY_MEMORY: Cycles = 440;

/// Units of one stream compete for one resource, so the first few that are ready stand for them all.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stream {
    Matrix,
    Lds,
    Memory,
    /// Barriers, waits and other effects.
    Order,
    /// Arithmetic that only leads to accesses to memory. It must not queue behind what waits for loads.
    Pointer,
    /// Arithmetic that only leads to accesses of any kind, and scalar work.
    Address,
    Packed,
    Arithmetic,
}

/// With how many of each are looked at.
const STREAMS: [(Stream, usize); 8] = [
    (Stream::Matrix, 6),
    (Stream::Lds, 4),
    (Stream::Memory, 2),
    (Stream::Order, 1),
    (Stream::Pointer, 2),
    (Stream::Address, 4),
    (Stream::Packed, 3),
    (Stream::Arithmetic, 8),
];

/// One for each unit.
#[derive(Clone, Copy)]
struct State {
    work: Work,
    stream: Stream,
    place: u32,
    waiting: u32,
    /// The cycles from its start to the end of the region, at least.
    height: Cycles,
    ready_at: Cycles,
    /// When its operands from memory arrive.
    loaded_at: Option<Cycles>,
    /// The instructions that must have issued before it, for wait states.
    ready_after: Cycles,
    needs: Needs,
    is_placed: bool,
}

#[derive(Clone, Copy)]
struct Choice {
    unit: u32,
    start: Cycles,
    height: Cycles,
}

impl Choice {
    fn precedes(self, other: Option<Choice>) -> bool {
        other.is_none_or(|other| (self.start, other.height) < (other.start, self.height))
    }
}

#[derive(Clone, Copy)]
pub struct Step {
    pub insts: usize,
    pub start: Cycles,
    /// For how long it holds the matrix pipe.
    pub product: Cycles,
}

pub struct Workspace {
    machine: Machine,
    has_wait_states: bool,
    order: Vec<u32>,
    states: Vec<State>,
    contents: Vec<Content>,
    /// For each stream, the places in the window whose units are ready, from the last to the first.
    ready: [Vec<u32>; STREAMS.len()],
    /// The end of the window.
    admitted: usize,
    /// The first place in the starting order whose unit is not placed.
    next: usize,
    /// Nothing has issued since the latest product.
    has_whole_shadow: bool,
    /// For each unit of `order`, when it starts.
    starts: Vec<Cycles>,
}

impl Workspace {
    pub fn new(function: &Function) -> Workspace {
        Workspace {
            machine: Machine::new(function),
            has_wait_states: !function.target.has_feature(Feature::Interlocks),
            order: Vec::new(),
            states: Vec::new(),
            contents: Vec::new(),
            ready: Default::default(),
            admitted: 0,
            next: 0,
            has_whole_shadow: false,
            starts: Vec::new(),
        }
    }

    /// The region is one part of a round that also takes `elsewhere`.
    pub fn prepare(&mut self, function: &Function, region: &Region, insts: &[Inst], start: &[u32], elsewhere: Cycles) {
        self.states.clear();
        // Successors have lower numbers.
        for (number, unit) in (0..).zip(&region.units) {
            let mut work = Work::of(function, &insts[unit.insts.start as usize..unit.insts.end as usize]);
            let leads_to = |stream| region.successors(number).iter().any(|it| self.stream(it.unit) == stream);
            let stream = match work.cost.unit {
                Unit::Matrix => Stream::Matrix,
                Unit::Lds => Stream::Lds,
                Unit::Memory => Stream::Memory,
                Unit::Packed => Stream::Packed,
                _ if unit.kind == Kind::Effect => Stream::Order,
                Unit::Scalar => Stream::Address,
                _ if leads_to(Stream::Arithmetic) => Stream::Arithmetic,
                _ if leads_to(Stream::Memory) || leads_to(Stream::Pointer) => Stream::Pointer,
                _ if leads_to(Stream::Lds) || leads_to(Stream::Address) => Stream::Address,
                _ => Stream::Arithmetic,
            };
            if unit.kind == Kind::Alu {
                work.cost.latency = work.cost.latency.max(unit.latency * self.machine.turn() as u16);
            }
            self.states.push(State {
                work,
                stream,
                place: 0,
                waiting: region.predecessors(number).len() as u32,
                height: 0,
                ready_at: 0,
                loaded_at: None,
                ready_after: 0,
                needs: Needs::default(),
                is_placed: false,
            });
        }
        let length = self.find_heights(region, start);
        self.machine.restart(start.iter().map(|&unit| &self.states[unit as usize].work), length, elsewhere);
        for (place, &unit) in (0..).zip(start) {
            self.states[unit as usize].place = place;
        }
        self.contents.clone_from(&region.contents);
        self.order.clear();
        self.starts.clear();
        (self.next, self.admitted, self.has_whole_shadow) = (0, 0, false);
    }

    fn stream(&self, unit: u32) -> Stream {
        self.states[unit as usize].stream
    }

    /// Each stream counts as a chain in the starting order. Returns the greatest height.
    fn find_heights(&mut self, region: &Region, start: &[u32]) -> Cycles {
        let mut chains = [0; STREAMS.len()];
        for &unit in start.iter().rev() {
            let State { work, stream, .. } = self.states[unit as usize];
            let (latency, issue) = (self.machine.latency(&work), Cycles::from(work.cost.issue));
            // A load that nothing here reads may be needed as soon as the next round starts.
            let mut height = latency.max(chains[stream as usize] + self.machine.interval(&work));
            for edge in region.successors(unit) {
                let next = &self.states[edge.unit as usize];
                let drains = |counter| matches!(next.work.awaits, Awaits::Counts(it) if it.get(counter) == Some(0));
                let distance = match stream {
                    Stream::Matrix if next.stream == Stream::Matrix => work.cost.busy.into(),
                    Stream::Lds if drains(Counter::Lds) => latency,
                    Stream::Memory if drains(Counter::Load) => latency,
                    _ if edge.is_data => latency,
                    _ => issue,
                };
                height = height.max(distance + next.height);
            }
            (self.states[unit as usize].height, chains[stream as usize]) = (height, height);
        }
        chains.into_iter().max().unwrap_or(0)
    }

    /// Lists a unit whose predecessors are all placed, if it is in the window.
    #[inline]
    fn make_ready(&mut self, unit: u32) {
        let State { stream, place, .. } = self.states[unit as usize];
        if (place as usize) < self.admitted {
            let ready = &mut self.ready[stream as usize];
            ready.insert(ready.partition_point(|&later| later > place), place);
        }
    }

    pub fn order(&mut self, region: &Region, start: &[u32], profile: &mut Profile, limit: Pressure) -> &[u32] {
        while self.order.len() < start.len() {
            while self.states[start[self.next] as usize].is_placed {
                self.next += 1;
            }
            while self.admitted < start.len().min((self.next + WINDOW) / WINDOW_STEP * WINDOW_STEP) {
                let unit = start[self.admitted];
                self.admitted += 1;
                if self.states[unit as usize].waiting == 0 {
                    self.make_ready(unit);
                }
            }
            let choice = self.choose(region, start, profile, limit);
            let change = region.take(choice.unit, &mut self.contents);
            profile.add(self.next..self.states[choice.unit as usize].place as usize, change);
            self.issue(region, choice);
        }
        &self.order
    }

    /// What became of each unit of the latest order.
    pub fn timeline<'a>(&'a self, region: &'a Region) -> impl DoubleEndedIterator<Item = Step> + Clone + 'a {
        self.order.iter().zip(&self.starts).map(|(&unit, &start)| {
            let State { work, stream, .. } = self.states[unit as usize];
            let product = if stream == Stream::Matrix { work.cost.busy.into() } else { 0 };
            Step { insts: region.units[unit as usize].insts.len(), start, product }
        })
    }

    fn choose(&self, region: &Region, start: &[u32], profile: &Profile, limit: Pressure) -> Choice {
        let machine = &self.machine;
        let heads = self.ready.iter().filter_map(|ready| ready.last());
        let horizon = heads.map(|&place| self.states[start[place as usize] as usize].height).max().unwrap_or(0);
        let (mut product, mut best) = (None::<Choice>, None::<Choice>);
        for (&(stream, most), ready) in STREAMS.iter().zip(&self.ready).filter(|(_, ready)| !ready.is_empty()) {
            for place in ready.iter().rev().take(most).map(|&place| place as usize) {
                let (unit, state) = (start[place], &self.states[start[place] as usize]);
                let slack = (horizon - state.height).max(0);
                let unstalled = machine.earliest(&state.work, state.needs);
                let counted = machine.now + (state.ready_after - machine.issued) * machine.turn();
                let loaded = state.loaded_at.max(machine.awaited_memory(&state.work));
                let loaded = loaded.map_or(0, |at| at.max((at + BUSY_MEMORY).min(machine.now + slack)));
                let start = unstalled.max(counted).max(loaded).max(state.ready_at);
                // Packed arithmetic can hide behind nothing, so it takes its chance while the pipe is idle.
                let height = if stream == Stream::Packed { horizon } else { state.height };
                let choice = Choice { unit, start, height };
                // What would hold up the next product goes straight after one, unless it is the more critical.
                let overruns = |product: Choice| {
                    start + Cycles::from(state.work.cost.issue) > product.start && state.height <= product.height
                };
                let is_next = self.has_whole_shadow && stream != Stream::Packed;
                if !choice.precedes(best) || stream != Stream::Matrix && !is_next && product.is_some_and(overruns) {
                    continue;
                }
                if place > self.next {
                    let change = region.change(unit, &self.contents);
                    let is_early = change.vector() > 0 && slack > URGENT_SLACK && stream != Stream::Memory;
                    let reserve = Pressure::new(if is_early { URGENT_RESERVE } else { 0 }, 0);
                    let is_needless = is_early && slack > MOST_SLACK;
                    if is_needless || !profile.fits(self.next..place, change, limit - reserve) {
                        continue;
                    }
                }
                best = Some(choice);
                if start <= machine.now || stream == Stream::Matrix && start <= machine.matrix_free_at {
                    break;
                }
            }
            if stream == Stream::Matrix {
                product = best;
                // Where the pipe runs beside the other units, nothing is worth leaving it idle for.
                let leaves_room = |it: &Choice| {
                    let cost = self.states[it.unit as usize].work.cost;
                    cost.vector_port < cost.busy
                };
                if let Some(product) = product.filter(|it| it.start <= machine.now && leaves_room(it)) {
                    return product;
                }
            }
        }
        // The first unit that is not placed is ready, and needs no more registers.
        best.unwrap_or(Choice { unit: start[self.next], start: machine.now, height: 0 })
    }

    fn issue(&mut self, region: &Region, Choice { unit, start, .. }: Choice) {
        let State { work, stream, needs, place, .. } = self.states[unit as usize];
        self.states[unit as usize].is_placed = true;
        let ready = &mut self.ready[stream as usize];
        ready.remove(ready.iter().rposition(|&other| other == place).expect("only a ready unit is chosen"));
        self.order.push(unit);
        self.starts.push(start);
        self.has_whole_shadow = stream == Stream::Matrix;
        let (finish, needs) = self.machine.issue(&work, needs, start);
        for edge in region.successors(unit) {
            let next = &mut self.states[edge.unit as usize];
            next.waiting -= 1;
            // An MFMA hands its sum to the next at once.
            let is_chained = self.has_wait_states && stream == Stream::Matrix && next.stream == Stream::Matrix;
            if edge.is_data && !is_chained {
                let wait_states = match stream {
                    Stream::Matrix if self.has_wait_states => Cycles::from(work.cost.latency) / self.machine.turn(),
                    Stream::Lds | Stream::Memory => 0,
                    _ => region.units[edge.unit as usize].lead.max(region.units[unit as usize].trail).into(),
                };
                next.ready_after = next.ready_after.max(self.machine.issued + wait_states);
                next.ready_at = next.ready_at.max(finish);
                next.loaded_at = next.loaded_at.max((stream == Stream::Memory).then_some(finish));
                next.needs = std::array::from_fn(|queue| next.needs[queue].max(needs[queue]));
            }
            if next.waiting == 0 {
                self.make_ready(edge.unit);
            }
        }
    }
}
