//! Rewrites the registers that `evict` chose.
//!
//! Each run of references between two evictions, a piece, gets a virtual register of its own, so it can go anywhere.
//! A dword is reloaded just before a piece first reads it, and stored just after it is written if it outlives the
//! piece. So spill code always runs under the exec mask of the instruction that it serves, and `prefetch`
//! keeps that true as it moves reloads up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wavec_isa::{Bank, Feature, Opcode};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use super::evict::Candidate;
use crate::analysis::intervals::Intervals;

/// The widest scratch access.
const MOST_DWORDS: u8 = 4;

/// Where a bank's spilled values go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpillArea {
    /// Numbered dwords: lanes of a VGPR for SGPRs, scratch memory for the rest.
    Slots {
        first: u32,
    },
    Agprs,
}

/// Returns the first slot that is still free. Keeps `function.liveness` true, or drops it.
pub fn spill(function: &mut Function, intervals: &Intervals, chosen: Vec<Candidate>, area: SpillArea) -> u32 {
    let (spill_slots, next_slot) = assign_spill_slots(function, intervals, &chosen, area);
    let mut owners = vec![u32::MAX; function.values.len()];
    let mut is_touched = vec![false; function.blocks.len()];
    for (index, candidate) in (0..).zip(&chosen) {
        candidate.values().for_each(|value| owners[value.index()] = index);
        candidate.references.iter().for_each(|reference| is_touched[reference.block as usize] = true);
    }
    // No piece leaves its block, but a spill slot in AGPRs does.
    match &mut function.liveness {
        Some(liveness) if area != SpillArea::Agprs => liveness.retain(|value| owners[value.index()] == u32::MAX),
        liveness => *liveness = None,
    }
    let mut spilled: Vec<_> = std::iter::zip(chosen, spill_slots)
        .map(|(candidate, spill_slot)| Spilled { candidate, spill_slot, piece: Operand::Imm(0), piece_end: 0, held: 0 })
        .collect();

    let mut stores = Vec::new();
    for block in (0..function.blocks.len()).filter(|&block| is_touched[block]) {
        let old = std::mem::take(&mut function.blocks[block].insts);
        let mut insts = Vec::with_capacity(old.len() + old.len() / 2);
        for (slot, mut inst) in (intervals.block_starts[block] + 1..).zip(old) {
            let mut is_remade_later = false;
            // Reads go first: a tied operand needs the old value.
            for index in (0..inst.operands.len()).rev() {
                let operand @ Operand::Virtual { first, dwords, flags } = inst.operands[index] else { continue };
                let Some(spilled) = spilled.get_mut(owners[first.index()] as usize) else { continue };
                let offset = function.values[first.index()].offset;
                spilled.enter_piece(function, slot);
                inst.operands[index] = spilled.piece.part(offset, dwords).with_flags(flags);
                let dword_mask = (u64::MAX >> (64 - dwords)) << offset;
                if !operand.is_def() {
                    let missing = if flags.contains(RegFlags::UNDEF) { 0 } else { dword_mask & !spilled.held };
                    spilled.transfer(function, missing, false, &mut insts);
                } else if spilled.candidate.rematerialisation.is_some() {
                    is_remade_later = true;
                    continue;
                } else if inst.opcode != Opcode::IMPLICIT_DEF {
                    let outlives = |dword: &u8| {
                        let segment = intervals.segment_at(spilled.candidate.first.plus(*dword), slot);
                        segment.is_some_and(|segment| segment.end > spilled.piece_end)
                    };
                    let needed = (offset..offset + dwords).filter(outlives).fold(0, |mask, dword| mask | 1 << dword);
                    spilled.transfer(function, needed, true, &mut stores);
                }
                spilled.held |= dword_mask;
            }
            if !is_remade_later {
                insts.push(inst);
            }
            insts.append(&mut stores);
        }
        function.blocks[block].insts = insts;
    }
    next_slot
}

struct Spilled {
    candidate: Candidate,
    /// A slot number, or a register of the same size.
    spill_slot: Operand,
    piece: Operand,
    /// The slot of the piece's last reference.
    piece_end: u32,
    /// The dwords that the piece's register has so far.
    held: u64,
}

impl Spilled {
    fn enter_piece(&mut self, function: &mut Function, slot: u32) {
        if slot > self.piece_end {
            let references = &self.candidate.references;
            let rest = &references[references.partition_point(|reference| reference.slot < slot)..];
            self.piece_end = rest.iter().find(|reference| reference.ends_piece).map_or(slot, |last| last.slot);
            let bank = function.values[self.candidate.first.index()].bank;
            self.piece = function.new_register(bank, self.candidate.dwords);
            self.held = 0;
        }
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
            let register = self.piece.part(offset, dwords);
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
