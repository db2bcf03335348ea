//! Folds constants and copies into the instructions that read them, and drops the moves that are left unread.
//!
//! Needs virtual registers, but not SSA. Inside its block a move is followed until either register changes, or exec
//! does. Beyond it, only a move that is its register's one write counts. A copy from a physical register is never
//! followed, and whether a move is indexed is told by its opcode alone.
//!
//! The sweep only looks closer at an instruction that names a move's register, and counts reads and writes only once a
//! fold depends on them.

mod census;
mod producers;
mod substitute;

use std::cell::OnceCell;

use wavec_isa::{Bank, Modifiers, OpFlags, Opcode, Reg};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use census::Census;
pub use census::register_of;
use substitute::with_source;

/// For one instruction: each of its sources may be a copy of a copy.
const MOST_FOLDS: usize = 8;

pub fn fold_operands(function: &mut Function) {
    if sweep(function) && producers::fold_into_producers(function) {
        sweep(function);
    }
}

/// An instruction's block, and its index there.
type InstPosition = (u32, u32);

/// A virtual register that a move reads or writes.
#[derive(Clone, Copy, Default)]
struct Watched {
    /// Just after its latest write.
    written: InstPosition,
    /// If that write was a foldable move of all of it, the move's source.
    source: Option<Operand>,
    /// Up to two, since it was first watched.
    writes: u8,
    /// A read that no fold has replaced has been seen, or a loop may lead back to one.
    is_kept: bool,
    was_folded: bool,
}

#[derive(Default)]
struct Folder {
    /// For each value, its register's index in `watched`. The first entry there stands for all other operands.
    slots: Vec<u32>,
    watched: Vec<Watched>,
    /// Vector copies made up to here are in another block, or were made for other lanes.
    horizon: InstPosition,
    census: OnceCell<Census>,
}

/// Says whether there is an instruction that its source's producer might absorb.
fn sweep(function: &mut Function) -> bool {
    let mut folder =
        Folder { slots: vec![0; function.values.len()], watched: vec![Watched::default()], ..Folder::default() };
    let mut has_consumers = false;
    for block in 0..function.blocks.len() {
        folder.horizon = (block as u32, 0);
        let mut next = 0;
        while let Some(index) = folder.next_concern(function, &function.blocks[block].insts, next) {
            next = index + 1;
            for _ in 0..MOST_FOLDS {
                let Some(folded) = folder.fold_one(function, block, index) else { break };
                function.blocks[block].insts[index] = folded;
            }
            let inst = &function.blocks[block].insts[index];
            folder.record(function, inst, (block as u32, next as u32));
            has_consumers |= producers::is_consumer(function, inst);
        }
    }
    if folder.watched.iter().any(|it| it.was_folded || (it.source.is_some() && !it.is_kept)) {
        folder.remove_spent_moves(function);
    }
    has_consumers
}

#[inline]
fn is_move(opcode: Opcode) -> bool {
    use Opcode as O;
    matches!(
        opcode,
        O::COPY
            | O::S_MOV_B32
            | O::S_MOV_B64
            | O::S_MOV_B64_IMM_PSEUDO
            | O::V_MOV_B32_e32
            | O::V_MOV_B32_e64
            | O::V_MOV_B64_PSEUDO
            | O::V_MOV_B64_e32
    )
}

/// The result and the source of a plain move to all of a virtual register.
#[inline]
fn whole_move(function: &Function, inst: &Inst) -> Option<(Operand, Operand)> {
    if !is_move(inst.opcode) || inst.modifiers != Modifiers::NONE {
        return None;
    }
    let &[to @ Operand::Virtual { first, dwords, .. }, from, ..] = &inst.operands[..] else { return None };
    (function.values[first.index()].dwords == dwords).then_some((to, from))
}

#[inline]
fn may_change_exec(inst: &Inst) -> bool {
    inst.is(OpFlags::WRITES_EXEC | OpFlags::CALL) || inst.opcode == Opcode::INLINEASM
}

/// A constant's 64 bits, those that only MIR text can hold included.
fn constant_of(function: &Function, operand: Operand) -> Option<u64> {
    match operand {
        Operand::Symbol(index) => function.symbols[index as usize].as_constant(),
        _ => operand.constant(),
    }
}

impl Folder {
    /// The first instruction from `start` that is more than a use of unwatched registers.
    #[inline]
    fn next_concern(&self, function: &Function, insts: &[Inst], start: usize) -> Option<usize> {
        for (index, inst) in (start..).zip(&insts[start..]) {
            for operand in &inst.operands {
                match *operand {
                    Operand::Virtual { first, .. } if self.slots[first.index()] != 0 => return Some(index),
                    Operand::Physical { first: Reg::EXEC_LO | Reg::EXEC_HI, .. } => return Some(index),
                    _ => {}
                }
            }
            if whole_move(function, inst).is_some() || may_change_exec(inst) || producers::is_clamped(inst) {
                return Some(index);
            }
        }
        None
    }

    #[inline]
    fn slot(&self, operand: Operand) -> usize {
        if let Operand::Virtual { first, .. } = operand { self.slots[first.index()] as usize } else { 0 }
    }

    #[inline]
    fn watch(&mut self, function: &Function, operand: Operand) {
        if let (0, Some(register)) = (self.slot(operand), register_of(function, operand)) {
            self.slots[register..][..function.values[register].dwords.into()].fill(self.watched.len() as u32);
            self.watched.push(Watched::default());
        }
    }

    /// `after` is the place that follows the instruction.
    #[inline]
    fn record(&mut self, function: &Function, inst: &Inst, after: InstPosition) {
        let moved = whole_move(function, inst).filter(|&(to, from)| match from {
            Operand::Virtual { flags, .. } => {
                !flags.contains(RegFlags::UNDEF) && from.dwords() == to.dwords() && !from.overlaps(to)
            }
            _ => constant_of(function, from).is_some(),
        });
        if let Some((to, from)) = moved {
            self.watch(function, from);
            self.watch(function, to);
        }
        let mut defs = 0;
        for &operand in &inst.operands {
            let slot = self.slot(operand);
            let watched = &mut self.watched[slot];
            if !operand.is_def() {
                watched.is_kept = true;
                continue;
            } else if operand.overlaps(Operand::phys(Reg::EXEC_LO, 2)) {
                self.horizon = after;
            }
            (watched.written, watched.source, watched.writes) = (after, None, watched.writes.min(1) + 1);
            defs += 1;
        }
        if may_change_exec(inst) {
            self.horizon = after;
        } else if let Some((to, from)) = moved.filter(|_| defs == 1) {
            let slot = self.slot(to);
            self.watched[slot].source = Some(from);
            self.watched[slot].is_kept |= function.blocks[after.0 as usize].loop_depth > 0;
        }
    }

    /// The instruction, with what a move gave one of its operands in that operand's place.
    #[inline]
    fn fold_one(&mut self, function: &Function, block: usize, index: usize) -> Option<Inst> {
        let inst = &function.blocks[block].insts[index];
        for &operand in &inst.operands {
            let slot = self.slot(operand);
            if self.watched[slot].source.is_some()
                && operand.flags().is_empty()
                && let Some((source, is_local)) = self.source_of(function, operand, block)
                && let Some(folded) = with_source(function, inst, operand, source)
                && (is_local || self.holds_everywhere(function, operand, source))
            {
                self.watched[slot].was_folded = true;
                return Some(folded);
            }
        }
        None
    }

    /// What `operand` could read instead, and whether the sweep so far proves that.
    fn source_of(&self, function: &Function, operand: Operand, block: usize) -> Option<(Operand, bool)> {
        let Operand::Virtual { first, dwords, .. } = operand else { return None };
        let (watched, info) = (&self.watched[self.slot(operand)], function.values[first.index()]);
        let (source, written) = (watched.source?, watched.written);
        let is_local = if info.bank == Bank::Sgpr { written.0 as usize == block } else { written > self.horizon };
        // What selection moves before a loop, and reads inside it, is the first value of a variable.
        if !is_local && (watched.writes > 1 || function.blocks[block].loop_depth > 0) {
            None
        } else if source.is_register() {
            let is_intact = info.dwords == dwords && self.watched[self.slot(source)].written < written;
            (is_intact && (is_local || info.bank == Bank::Sgpr)).then_some((source, is_local))
        } else if info.dwords == dwords {
            Some((source, is_local))
        } else {
            let bits = constant_of(function, source).filter(|_| info.dwords == 2)?;
            Some((Operand::Imm((bits >> (32 * info.offset)) as i32), is_local))
        }
    }

    /// A source that is written only in the copy's block, and before it, changes only when the copy does.
    fn holds_everywhere(&self, function: &Function, operand: Operand, source: Operand) -> bool {
        let census = self.census.get_or_init(|| Census::new(function));
        census.only_write(function, operand).is_some_and(|copy| {
            let is_in_step = |write: InstPosition| write.0 == copy.0 && write < copy;
            !source.is_register() || census.only_write(function, source).is_some_and(is_in_step)
        })
    }

    /// Backwards, so that a chain of moves goes whole.
    fn remove_spent_moves(&self, function: &mut Function) {
        let (mut census, mut blocks) = (Census::new(function), std::mem::take(&mut function.blocks));
        for block in blocks.iter_mut().rev() {
            let mut is_spent: Vec<bool> = Vec::with_capacity(block.insts.len());
            for inst in block.insts.iter().rev() {
                let result = inst.operands.first().copied().filter(|_| is_move(inst.opcode));
                let is_unread = |result: Operand| {
                    let watched = self.watched[self.slot(result)];
                    watched.source.is_some() && census.reads(function, result) == 0 && inst.defs().count() == 1
                };
                is_spent.push(result.is_some_and(is_unread));
                if is_spent.last() == Some(&true) {
                    inst.uses().for_each(|source| census.forget_read(function, source));
                }
            }
            block.insts.retain(|_| is_spent.pop() == Some(false));
        }
        function.blocks = blocks;
    }
}
