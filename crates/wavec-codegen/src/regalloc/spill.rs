//! Rewrites the registers that `evict` chose.
//!
//! Each run of references between two evictions, a piece, gets a virtual register of its own, no longer than what it
//! names, so it can go anywhere. A dword is reloaded just before a piece first reads it, and stored just after it is
//! written if it outlives the piece. So spill code always runs under the exec mask of the instruction that it serves, and
//! `prefetch` keeps that true as it moves reloads up. A piece that stays through a loop is reloaded in the preheader and
//! stored at the exit, where all the loop's lanes are active.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use wavec_isa::{Bank, Feature, Opcode};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use super::candidates::{Candidate, Stay, dword_mask};
use crate::analysis::intervals::Intervals;
use crate::analysis::loops::body_length;

/// The widest scratch access.
const MOST_DWORDS: u8 = 4;
/// No operand needs more alignment than this, so a piece that starts at such a dword keeps them all aligned.
const MOST_ALIGNMENT: u8 = 4;

/// Where a bank's spilled values go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpillArea {
    /// Numbered dwords: lanes of a VGPR for SGPRs, scratch memory for the rest.
    Slots {
        first: u32,
    },
    Agprs,
}

/// Returns what is left of the area. Keeps `function.liveness` true, or drops it.
pub fn spill(function: &mut Function, intervals: &Intervals, mut chosen: Vec<Candidate>, area: SpillArea) -> SpillArea {
    let (spill_slots, next_slot) = assign_spill_slots(function, intervals, &chosen, area);
    let mut owners = vec![u32::MAX; function.values.len()];
    let mut is_touched = vec![false; function.blocks.len()];
    // The stays that start after each block, and those that end before it.
    let (mut entries, mut exits) = (BTreeMap::<usize, Vec<_>>::new(), BTreeMap::<usize, Vec<_>>::new());
    for (index, candidate) in (0..).zip(&mut chosen) {
        candidate.values().for_each(|value| owners[value.index()] = index);
        drop_stays_given_up(candidate);
        for stay in &candidate.stays {
            entries.entry(stay.blocks.start - 1).or_default().push((index as usize, stay.clone()));
            exits.entry(stay.blocks.end).or_default().push((index as usize, stay.clone()));
            is_touched[stay.blocks.end] = true;
        }
        for reference in &candidate.references {
            is_touched.get_mut(reference.block as usize).into_iter().for_each(|is_touched| *is_touched = true);
        }
    }
    // Only a stay or a spill slot in AGPRs leaves its block.
    match &mut function.liveness {
        Some(liveness) if area != SpillArea::Agprs && entries.is_empty() => {
            liveness.retain(|value| owners[value.index()] == u32::MAX)
        }
        liveness => *liveness = None,
    }
    let mut spilled: Vec<_> = std::iter::zip(chosen, spill_slots)
        .map(|(candidate, spill_slot)| Spilled {
            candidate,
            spill_slot,
            piece: Operand::Imm(0),
            piece_offset: 0,
            piece_end: 0,
            held: 0,
            is_staying: false,
        })
        .collect();

    let mut stores = Vec::new();
    for block in (0..function.blocks.len()).filter(|&block| is_touched[block]) {
        let old = std::mem::take(&mut function.blocks[block].insts);
        let mut insts = Vec::with_capacity(old.len() + old.len() / 2);
        let (start, end) = (intervals.block_starts[block], intervals.block_starts[block + 1]);
        for (index, stay) in exits.get(&block).into_iter().flatten() {
            let spilled = &mut spilled[*index];
            spilled.is_staying = false;
            spilled.transfer(function, spilled.outliving(intervals, stay.written, start..end), true, &mut insts);
        }
        for (slot, mut inst) in (start + 1..).zip(old) {
            let mut is_remade_later = false;
            // Reads go first: a tied operand needs the old value.
            for index in (0..inst.operands.len()).rev() {
                let operand @ Operand::Virtual { first, dwords, flags } = inst.operands[index] else { continue };
                let Some(spilled) = spilled.get_mut(owners[first.index()] as usize) else { continue };
                let offset = function.values[first.index()].offset;
                spilled.enter_piece(function, slot);
                inst.operands[index] = spilled.part(offset, dwords).with_flags(flags);
                let dword_mask = dword_mask(offset, dwords);
                if !operand.is_def() {
                    let missing = if flags.contains(RegFlags::UNDEF) { 0 } else { dword_mask & !spilled.held };
                    spilled.transfer(function, missing, false, &mut insts);
                } else if spilled.candidate.rematerialisation.is_some() {
                    is_remade_later = true;
                    continue;
                } else if inst.opcode != Opcode::IMPLICIT_DEF && !spilled.is_staying {
                    spilled.transfer(function, spilled.outliving(intervals, dword_mask, slot..end), true, &mut stores);
                }
                spilled.held |= dword_mask;
            }
            if !is_remade_later {
                insts.push(inst);
            }
            insts.append(&mut stores);
        }
        function.blocks[block].insts = insts;
        for (index, stay) in entries.get(&block).into_iter().flatten() {
            let mut reloads = Vec::new();
            spilled[*index].begin_stay(function, intervals, stay, &mut reloads);
            let at = body_length(&function.blocks[block]);
            function.blocks[block].insts.splice(at..at, reloads);
        }
    }
    if area == SpillArea::Agprs { area } else { SpillArea::Slots { first: next_slot } }
}

/// The references that stood for their edges go with them.
fn drop_stays_given_up(candidate: &mut Candidate) {
    let mut is_kept = vec![true; if candidate.stays.is_empty() { 0 } else { candidate.references.len() }];
    for stay in candidate.stays.extract_if(.., |stay| stay.is_given_up) {
        let entry = stay.gaps.start - 1;
        candidate.references[entry.saturating_sub(1)].ends_piece = true;
        (is_kept[entry], is_kept[stay.gaps.end - 1]) = (false, false);
    }
    let mut is_kept = is_kept.into_iter();
    candidate.references.retain(|_| is_kept.next().unwrap_or(true));
}

struct Spilled {
    candidate: Candidate,
    /// A slot number, or a register of the same size.
    spill_slot: Operand,
    piece: Operand,
    /// The dword of the spilled register that the piece starts with.
    piece_offset: u8,
    /// The slot of the piece's last reference.
    piece_end: u32,
    /// The dwords that the piece's register has so far.
    held: u64,
    is_staying: bool,
}

impl Spilled {
    fn enter_piece(&mut self, function: &mut Function, slot: u32) {
        if slot > self.piece_end {
            let references = &self.candidate.references;
            let rest = &references[references.partition_point(|reference| reference.slot < slot)..];
            self.piece_end = rest.iter().find(|reference| reference.ends_piece).map_or(slot, |last| last.slot);
            let bank = function.values[self.candidate.first.index()].bank;
            let own = rest.iter().take_while(|reference| reference.slot <= self.piece_end);
            let remade = self.candidate.rematerialisation.as_ref().map_or(0, |_| dword_mask(0, self.candidate.dwords));
            let named = own.fold(remade, |named, reference| named | reference.named);
            let last = named.checked_ilog2().unwrap_or(0) as u8;
            self.piece_offset = last.min(named.trailing_zeros() as u8) / MOST_ALIGNMENT * MOST_ALIGNMENT;
            self.piece = function.new_register(bank, last + 1 - self.piece_offset);
            self.held = 0;
        }
    }

    /// Where the piece has these dwords of the spilled register.
    fn part(&self, offset: u8, dwords: u8) -> Operand {
        assert!(offset >= self.piece_offset && offset + dwords <= self.piece_offset + self.piece.dwords());
        self.piece.part(offset - self.piece_offset, dwords)
    }

    fn begin_stay(&mut self, function: &mut Function, intervals: &Intervals, stay: &Stay, insts: &mut Vec<Inst>) {
        let slot = intervals.block_starts[stay.blocks.start];
        self.enter_piece(function, slot);
        self.transfer(function, self.live(intervals, stay.named & !self.held, slot, slot), false, insts);
        (self.held, self.is_staying) = (self.held | stay.named, true);
    }

    /// Those of the dwords in `mask` that are live at `slot`, and still after `until`.
    fn live(&self, intervals: &Intervals, mask: u64, slot: u32, until: u32) -> u64 {
        let lasts = |&dword: &u8| {
            let segment = || intervals.segment_at(self.candidate.first.plus(dword), slot);
            mask >> dword & 1 != 0 && segment().is_some_and(|segment| segment.end > until)
        };
        (0..self.candidate.dwords).filter(lasts).fold(0, |live, dword| live | 1 << dword)
    }

    /// Those that a later piece may need, given the slots that are left of their block.
    fn outliving(&self, intervals: &Intervals, mask: u64, rest: std::ops::Range<u32>) -> u64 {
        // A stay that this piece runs into stores what it writes itself.
        let stays = &self.candidate.stays;
        let next = stays.binary_search_by_key(&rest.end, |stay| intervals.block_starts[stay.blocks.start]);
        let stored_later = next.ok().filter(|_| self.piece_end >= rest.end).map_or(0, |next| stays[next].written);
        self.live(intervals, mask & !stored_later, rest.start, self.piece_end.min(rest.end - 1))
    }

    /// Stores or reloads the dwords in `mask`.
    fn transfer(&self, function: &mut Function, mut mask: u64, is_store: bool, insts: &mut Vec<Inst>) {
        if let Some(rematerialisation) = self.candidate.rematerialisation.as_ref().filter(|_| mask != 0) {
            let mut remade = Inst::clone(rematerialisation);
            remade.operands[0] = self.piece.as_def();
            insts.push(remade);
            return;
        }
        let is_scalar = function.bank(self.piece) == Some(Bank::Sgpr);
        while mask != 0 {
            let offset = mask.trailing_zeros() as u8;
            let is_aligned = offset.is_multiple_of(2) || !function.target.has_feature(Feature::AlignedVectorTuples);
            let most = if is_scalar || !is_aligned { 1 } else { MOST_DWORDS };
            let dwords = ((mask >> offset).trailing_ones() as u8).min(most);
            mask &= !(((1 << dwords) - 1) << offset);
            let register = self.part(offset, dwords);
            if is_store {
                *(if is_scalar { &mut function.spilled_sgprs } else { &mut function.spilled_vgprs }) +=
                    u32::from(dwords) * u32::from(!self.spill_slot.is_register());
            }
            insts.push(match (self.spill_slot, is_store) {
                (Operand::Imm(first), _) => {
                    let slot = Operand::Imm(first + i32::from(offset));
                    match (is_scalar, is_store) {
                        (true, true) => Inst::new(Opcode::SI_SPILL_S32_SAVE, &[register, slot]),
                        (true, false) => Inst::new(Opcode::SI_SPILL_S32_RESTORE, &[register.as_def(), slot]),
                        (false, true) => Inst::new(Opcode::SI_SPILL_V32_SAVE, &[register, slot]),
                        (false, false) => Inst::new(Opcode::SI_SPILL_V32_RESTORE, &[register.as_def(), slot]),
                    }
                }
                (spill_slot, true) => Inst::copy(spill_slot.part(offset, dwords), register),
                (spill_slot, false) => Inst::copy(register, spill_slot.part(offset, dwords)),
            });
        }
    }
}

/// Registers share slots only if their whole lives are apart, so a wide store never overwrites a live neighbour.
fn assign_spill_slots(
    function: &mut Function,
    intervals: &Intervals,
    chosen: &[Candidate],
    area: SpillArea,
) -> (Vec<Operand>, u32) {
    let SpillArea::Slots { first: mut next_slot } = area else {
        return (chosen.iter().map(|candidate| function.new_register(Bank::Agpr, candidate.dwords)).collect(), 0);
    };
    let life = |candidate: &Candidate| {
        let segments = candidate.values().flat_map(|value| &intervals.segments[value.index()]);
        segments.fold((u32::MAX, 0), |(start, end), segment| (start.min(segment.start), end.max(segment.end)))
    };
    let mut lives: Vec<_> =
        chosen.iter().map(life).zip(0..).filter(|&(_, at)| chosen[at].rematerialisation.is_none()).collect();
    lives.sort_unstable();
    let mut spill_slots = vec![Operand::Imm(0); chosen.len()];
    let mut occupied = vec![BinaryHeap::<Reverse<(u32, u32)>>::new(); 65];
    for ((start, end), index) in lives {
        let same_size = &mut occupied[usize::from(chosen[index].dwords)];
        let slot = match same_size.peek() {
            Some(&Reverse((free_from, slot))) if free_from < start => {
                same_size.pop();
                slot
            }
            _ => {
                next_slot += u32::from(chosen[index].dwords);
                next_slot - u32::from(chosen[index].dwords)
            }
        };
        same_size.push(Reverse((end, slot)));
        spill_slots[index] = Operand::Imm(slot as i32);
    }
    (spill_slots, next_slot)
}
