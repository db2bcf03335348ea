//! `missing wait`: which accesses may still be in flight, by the counters' ordering rules.
//!
//! An access takes effect at once, but its registers stay pending until a wait proves that it has finished, however long
//! ago it was issued.

use std::collections::VecDeque;

use wavec_isa::{Counter, Feature, OpFlags, Operation, Target, Waits};

use super::status::Status;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::state::decoded::{Decoded, Touch};
use crate::state::operands::{Allocation, Operands};

/// A set of the queues that accesses return from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queues(u8);

const LOAD: usize = 0;
const STORE: usize = 1;
const LDS: usize = 2;
const SCALAR: usize = 3;

impl Queues {
    pub const NONE: Queues = Queues(0);
    pub const LDS: Queues = Queues(1 << LDS);
    pub const VECTOR_MEMORY: Queues = Queues(1 << LOAD | 1 << STORE);

    /// The counter of each queue, by its gfx12 name.
    pub const COUNTERS: [Counter; 4] = [Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar];

    pub fn of(operands: Operands) -> Queues {
        use Operation::*;
        let returns = operands.instruction.opcode.def_count() > 0 || operands.instruction.opcode.flags().is_lds_dma();
        let counts_stores = operands.target().has_feature(Feature::StoreCounter);
        let vector = if returns || !counts_stores { 1 << LOAD } else { 1 << STORE };
        Queues(match operands.operation() {
            BUFFER_GL0_INV | BUFFER_GL1_INV | FLAT_PREFETCH_B8 | GLOBAL_PREFETCH_B8 => 0,
            _ if operands.instruction.opcode.implicit_defs().contains(&wavec_isa::Reg::ASYNC_COUNT) => 0,
            GLOBAL_INV => 1 << LOAD,
            S_SENDMSG_RTN_B32 | S_SENDMSG_RTN_B64 => 1 << SCALAR,
            _ if operands.is(OpFlags::SMEM) && returns => 1 << SCALAR,
            _ if operands.is(OpFlags::DS) => 1 << LDS,
            _ if operands.is(OpFlags::FLAT) => vector | 1 << LDS,
            _ if operands.is(OpFlags::VMEM) => vector,
            _ => 0,
        })
    }

    #[must_use]
    pub fn with(self, other: Queues) -> Queues {
        Queues(self.0 | other.0)
    }

    /// A flat access raises both its counters, but its data comes only from the memories that its lanes named.
    #[must_use]
    pub fn narrowed(self, touched: Queues) -> Queues {
        let is_flat = self.0.count_ones() > 1;
        if is_flat { Queues(self.0 | (self.0 & !touched.0) << 4) } else { self }
    }

    pub fn has(self, queue: usize) -> bool {
        self.0 >> queue & 1 != 0
    }

    fn brings_data(self, queue: usize) -> bool {
        self.0 >> (4 + queue) & 1 == 0
    }
}

#[derive(Clone, Copy)]
struct Flight {
    pc: u32,
    /// Counts the accesses of its queue from 1.
    ticket: u32,
    first: Touch,
    dwords: u16,
    /// It returns after the ordered accesses before it, and before those after it.
    ordered: bool,
}

impl Flight {
    fn mark(&self, status: &mut [Status], change: fn(u16, u16) -> u16) {
        for status in &mut status[self.first.slot.into()..][..self.dwords.into()] {
            status.pending = change(status.pending, self.first.halves & 0x0101);
        }
    }

    fn covers(&self, touch: &Touch) -> bool {
        touch.slot.wrapping_sub(self.first.slot) < self.dwords && touch.halves & self.first.halves != 0
    }
}

#[derive(Default)]
pub struct Flights {
    queues: [VecDeque<Flight>; 4],
    issued: [u32; 4],
    /// Before gfx12, `lgkmcnt` counts scalar loads as well as LDS accesses.
    shares_counter: bool,
    /// Where copies into LDS have counters of their own, the tickets of those that may be in flight.
    copies: Option<[std::ops::Range<u32>; 2]>,
}

/// The two kinds of copy into LDS. Each finishes in order, but not in order with the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copier {
    Lanes,
    Tensors,
}

impl Flights {
    pub fn new(target: Target) -> Flights {
        Flights { copies: target.has_feature(Feature::AsyncCopies).then_some([1..1, 1..1]), ..Flights::default() }
    }

    pub fn start_copy(&mut self, copier: Copier) {
        const MOST_COPIES: u32 = 63;
        self.copies.iter_mut().for_each(|copies| copies[copier as usize].end += 1);
        self.wait_for_copies(copier, MOST_COPIES);
    }

    pub fn wait_for_copies(&mut self, copier: Copier, left: u32) {
        if let Some(copies) = self.copies.as_mut().map(|copies| &mut copies[copier as usize]) {
            copies.start = copies.start.max(copies.end.saturating_sub(left));
        }
    }

    pub fn next_ticket(&self, copier: Copier) -> u32 {
        self.copies.as_ref().map_or(self.issued[LOAD] + 1, |copies| copies[copier as usize].end)
    }

    /// For each copier. All its loads with lower tickets have finished.
    pub fn oldest_tickets(&self) -> [u32; 2] {
        match &self.copies {
            Some([lanes, tensors]) => [lanes.start, tensors.start],
            None => [self.queues[LOAD].front().map_or(self.issued[LOAD] + 1, |flight| flight.ticket); 2],
        }
    }

    pub fn start(&mut self, op: &Decoded, queues: Queues, pc: u32, status: &mut [Status], target: Target) {
        self.shares_counter = !target.has_feature(Feature::SplitCounters);
        let is_unordered_flat =
            target.has_feature(Feature::UnorderedFlatAccesses) && op.instruction.opcode.is(OpFlags::FLAT);
        for (queue, counter) in Queues::COUNTERS.into_iter().enumerate() {
            if !queues.has(queue) {
                continue;
            }
            self.issued[queue] += 1;
            let flight = Flight {
                pc,
                ticket: self.issued[queue],
                first: op.defs.first().copied().unwrap_or(Touch { slot: 0, halves: 0 }),
                dwords: if queues.brings_data(queue) { op.defs.len() as u16 } else { 0 },
                ordered: queue != SCALAR && !is_unordered_flat,
            };
            // An unordered access that brings nothing proves nothing about the others.
            if flight.ordered || flight.dwords > 0 {
                flight.mark(status, u16::wrapping_add);
                self.queues[queue].push_back(flight);
            }
            // A full counter holds the next access back until an old one has finished.
            if self.queues[queue].len() > usize::from(counter.limit(target)) && queue != SCALAR {
                self.retire(queue, counter.limit(target), status);
            }
        }
    }

    pub fn wait(&mut self, waits: Waits, status: &mut [Status]) {
        let scalar = if self.shares_counter { Counter::Lds } else { Counter::Scalar };
        for (queue, counter) in [Counter::Load, Counter::Store, Counter::Lds, scalar].into_iter().enumerate() {
            if let Some(left) = waits.get(counter) {
                self.retire(queue, left, status);
            }
        }
    }

    fn retire(&mut self, queue: usize, left: u8, status: &mut [Status]) {
        let flights = &mut self.queues[queue];
        if left == 0 {
            return flights.drain(..).for_each(|flight| flight.mark(status, u16::wrapping_sub));
        } else if flights.len() <= left.into() {
            return;
        }
        let mut surplus = flights.iter().filter(|flight| flight.ordered).count().saturating_sub(left.into());
        flights.retain(|flight| {
            let finished = flight.ordered && surplus > 0;
            if finished {
                surplus -= 1;
                flight.mark(status, u16::wrapping_sub);
            }
            !finished
        });
    }

    /// Called when a register of `op` is pending. That is fine only if `op` is a load that must return after the others.
    #[cold]
    pub fn check(&self, op: &Decoded, queues: Queues, allocation: &Allocation) -> Outcome {
        let target = allocation.target;
        for (queue, flights) in self.queues.iter().enumerate() {
            // A flat access may leave its counters early, but its data keeps its place among that of the same memory.
            let keeps_order = queue == LDS || (queue == LOAD && target.has_feature(Feature::OrderedLoadResults));
            let writes_in_order = keeps_order && queues == Queues(1 << queue);
            for flight in flights {
                let read = op.uses.iter().find(|touch| flight.covers(touch));
                let written = op.defs.iter().find(|touch| flight.covers(touch) && !writes_in_order);
                let Some(touch) = read.or(written) else { continue };
                let names = match target.has_feature(Feature::SplitCounters) {
                    true => ["loadcnt", "storecnt", "dscnt", "kmcnt"],
                    false => ["vmcnt", "vscnt", "lgkmcnt", "lgkmcnt"],
                };
                let (name, verb) =
                    (allocation.name(touch.slot.into()), if read.is_some() { "read" } else { "written" });
                let message = format!("{name} is {verb} while a load into it may be in flight ({})", names[queue]);
                return Err(Stop::new(FaultKind::MissingWait, message).after(flight.pc));
            }
        }
        Ok(())
    }
}
