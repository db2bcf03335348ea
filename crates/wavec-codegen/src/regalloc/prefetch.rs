//! Starts reloads from scratch early, so that their latencies overlap.
//!
//! Needs a bank that is assigned. A reloaded piece moves to the registers that have been free for longest, so this takes
//! only what assignment has left, and can never make it fail.

use wavec_isa::{Bank, OpFlags, Opcode};
use wavec_mir::{Function, Inst, Operand, RegBits, Value};

use super::Allocator;
use super::hints::Hints;
use crate::analysis::intervals::Intervals;
use crate::analysis::loops::writes_exec;

/// In instructions: about the latency of a reload.
const REACH: usize = 192;
/// A piece that lives for longer than this keeps its registers.
const LONGEST_MOVED: usize = 512;
/// Three reloads of four dwords. Each register of room is one more that spills, so a small file gives up only a fraction.
const MOST_ROOM: i32 = 12;
const ROOM_DIVISOR: i32 = 10;

/// How many of the `available` registers spilling should leave for reloads in flight. With none, Triton's
/// attention kernels on RDNA take twice as long.
pub fn room(available: i32, peak: i32) -> i32 {
    // Where most values are in memory, reloads come so thick that more must be in flight.
    let more = (peak - available * 3 / 2).max(0) / ROOM_DIVISOR;
    (available / ROOM_DIVISOR).min(MOST_ROOM) + more.min(available / ROOM_DIVISOR)
}

/// The allocator's intervals no longer hold afterwards.
pub(super) fn hoist_reloads<const WORDS: usize>(allocator: &mut Allocator<'_>, bank: Bank, allowed: RegBits<WORDS>) {
    let Allocator { function, intervals, hints, places, .. } = allocator;
    let mut hoister =
        Hoister { taken: taken_registers(function, intervals, bank, places), intervals, hints, allowed, places };
    for index in 0..function.blocks.len() {
        let (insts, start) = (&function.blocks[index].insts, intervals.block_starts[index] as usize);
        // Reloads return in order, so none passes another.
        let (mut floor, mut moves) = (0, Vec::new());
        for (at, inst) in insts.iter().enumerate() {
            if writes_exec(inst) || inst.is(OpFlags::CALL) || inst.opcode == Opcode::INLINEASM {
                floor = at + 1;
            } else if inst.opcode == Opcode::SI_SPILL_V32_RESTORE && function.bank(inst.operands[0]) == Some(bank) {
                let earlier = (floor.max(at.saturating_sub(REACH))..at).rev();
                let earliest = earlier.take_while(|&other| !conflicts(&insts[other], inst)).last().unwrap_or(at);
                floor = hoister.hoist(function, inst.operands[0], start + earliest, start + at) - start;
                moves.extend((floor < at).then_some((floor, at)));
            }
        }
        if !moves.is_empty() {
            let mut old: Vec<_> = function.blocks[index].insts.drain(..).map(Some).collect();
            let (insts, mut pending) = (&mut function.blocks[index].insts, moves.iter().peekable());
            for at in 0..old.len() {
                while let Some(&(_, from)) = pending.next_if(|&&(to, _)| to == at) {
                    insts.extend(old[from].take());
                }
                insts.extend(old[at].take());
            }
        }
    }
}

/// For each slot.
fn taken_registers<const WORDS: usize>(
    function: &Function,
    intervals: &Intervals,
    bank: Bank,
    places: &[u16],
) -> Vec<RegBits<WORDS>> {
    let own = intervals.births.iter().filter(|value| function.values[value.index()].bank == bank);
    let lives = own
        .flat_map(|value| intervals.segments[value.index()].iter().map(|it| (places[value.index()], it.start, it.end)));
    let fixed = intervals.fixed.iter().filter(|it| it.reg.bank() == bank).map(|it| (it.reg.index(), it.start, it.end));
    // First the registers that change hands at each slot.
    let mut taken = vec![RegBits::default(); intervals.slots() as usize + 1];
    for (register, start, end) in lives {
        [start, end].into_iter().for_each(|slot| taken[slot as usize].toggle(register));
    }
    for slot in 1..taken.len() {
        taken[slot] = taken[slot] ^ taken[slot - 1];
    }
    for (register, start, end) in fixed {
        taken[start as usize..end as usize].iter_mut().for_each(|set| set.insert(register));
    }
    taken
}

struct Hoister<'a, const WORDS: usize> {
    taken: Vec<RegBits<WORDS>>,
    intervals: &'a Intervals,
    hints: &'a Hints,
    allowed: RegBits<WORDS>,
    places: &'a mut [u16],
}

impl<const WORDS: usize> Hoister<'_, WORDS> {
    /// Returns the earliest slot, from `earliest` to `before`, after which the reload of `part` can come.
    fn hoist(&mut self, function: &Function, part: Operand, earliest: usize, before: usize) -> usize {
        let Operand::Virtual { first, dwords, .. } = part else { return before };
        let info = function.values[first.index()];
        let piece = Value(first.0 - u32::from(info.offset));
        if let Some(end) = self.end_if_born_after(piece, info.dwords, before) {
            self.move_piece(function, piece, earliest, before + 1..end);
        }
        let place = self.places[first.index()];
        let own = RegBits::range(place..place + u16::from(dwords));
        let is_free = |&slot: &usize| (self.taken[slot] & own).is_empty();
        let slot = (earliest..=before).rev().take_while(is_free).last().unwrap_or(before);
        self.taken[slot..=before].iter_mut().for_each(|taken| *taken |= own);
        slot
    }

    /// The end of a short piece that nothing has written by `slot`, and that no call finds in its registers.
    fn end_if_born_after(&self, piece: Value, dwords: u8, slot: usize) -> Option<usize> {
        let segments = (0..dwords).flat_map(|dword| &self.intervals.segments[piece.plus(dword).index()]);
        let end = segments.clone().map(|segment| segment.end).max()?;
        let next_call = self.intervals.calls.get(self.intervals.calls.partition_point(|&call| call as usize <= slot));
        let is_short = end as usize <= slot + LONGEST_MOVED && next_call.is_none_or(|&call| call >= end);
        (is_short && segments.into_iter().all(|segment| segment.start as usize > slot)).then_some(end as usize)
    }

    /// Gives a piece the registers that are free through `life`, and from as near to `earliest` as can be.
    fn move_piece(&mut self, function: &Function, piece: Value, earliest: usize, life: std::ops::Range<usize>) {
        let info = function.values[piece.index()];
        let starts = self.hints.starts(function, piece);
        let fits =
            |free: RegBits<WORDS>| (1..info.dwords).fold(free & starts, |fits, dword| fits & free.lowered_by(dword));
        self.toggle_piece(piece, info.dwords);
        let mut free = self.taken[life.clone()].iter().fold(self.allowed, |free, &taken| free & !taken);
        let mut best = None;
        for slot in (earliest..life.start).rev() {
            let left = free & !self.taken[slot];
            if left != free || best.is_none() {
                let Some(place) = fits(left).first() else { break };
                (free, best) = (left, Some(place));
            }
        }
        for (dword, place) in (0..info.dwords).zip(best.into_iter().flat_map(|first| first..)) {
            self.places[piece.plus(dword).index()] = place;
        }
        self.toggle_piece(piece, info.dwords);
    }

    fn toggle_piece(&mut self, piece: Value, dwords: u8) {
        for value in (0..dwords).map(|dword| piece.plus(dword).index()) {
            for segment in &self.intervals.segments[value] {
                let slots = &mut self.taken[segment.start as usize..segment.end as usize];
                slots.iter_mut().for_each(|taken| taken.toggle(self.places[value]));
            }
        }
    }
}

fn conflicts(earlier: &Inst, reload: &Inst) -> bool {
    let slots = |inst: &Inst| {
        let first = inst.operands[1].constant().unwrap_or(0);
        first..first + u64::from(inst.operands[0].dwords())
    };
    let is_stored = || slots(earlier).start < slots(reload).end && slots(reload).start < slots(earlier).end;
    earlier.opcode == Opcode::SI_SPILL_V32_SAVE && is_stored()
}
