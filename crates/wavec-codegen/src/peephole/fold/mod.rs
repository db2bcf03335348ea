//! Folds constants and copies into the instructions that read them, and drops the moves that are left unread.
//!
//! Needs virtual registers, but not SSA. Inside its block a move is followed until either register changes, or exec
//! does. Beyond it, only a move that is its register's one write counts. A copy from a physical register is never
//! followed, and whether a move is indexed is told by its opcode alone.
//!
//! Selection leaves little to fold, so the sweep only looks closer at an instruction that names a move's register, and
//! counts reads and writes only once a fold depends on them.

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
type Place = (u32, u32);

/// A virtual register that a move reads or writes.
#[derive(Clone, Copy, Default)]
struct Watched {
    /// Just after its latest write.
    written: Place,
    /// If that write was a foldable move of all of it, the move's source.
    source: Option<Operand>,
    /// A read that no fold has replaced has been seen.
    is_kept: bool,
    was_folded: bool,
}

#[derive(Default)]
struct Folder {
    /// For each value, its register's index in `watched`, or zero.
    slots: Vec<u32>,
    watched: Vec<Watched>,
    /// Vector copies made up to here are in another block, or were made for other lanes.
    horizon: Place,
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
        while let Some(skipped) = function.blocks[block].insts[next..].iter().position(|inst| folder.concerns(inst)) {
            next += skipped + 1;
            folder.visit(function, (block as u32, next as u32));
            has_consumers |= producers::is_consumer(function, &function.blocks[block].insts[next - 1]);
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
    #[inline]
    fn concerns(&self, inst: &Inst) -> bool {
        for operand in &inst.operands {
            match *operand {
                Operand::Virtual { first, .. } if self.slots[first.index()] != 0 => return true,
                Operand::Physical { first: Reg::EXEC_LO | Reg::EXEC_HI, .. } => return true,
                _ => {}
            }
        }
        is_move(inst.opcode) || may_change_exec(inst) || producers::is_clamped(inst)
    }

    #[inline]
    fn slot(&self, operand: Operand) -> usize {
        if let Operand::Virtual { first, .. } = operand { self.slots[first.index()] as usize } else { 0 }
    }

    fn watch(&mut self, function: &Function, operand: Operand) -> usize {
        if let (0, Some(register)) = (self.slot(operand), register_of(function, operand)) {
            self.slots[register..][..function.values[register].dwords.into()].fill(self.watched.len() as u32);
            self.watched.push(Watched::default());
        }
        self.slot(operand)
    }

    /// `after` is the place that follows the instruction.
    fn visit(&mut self, function: &mut Function, after: Place) {
        let (block, index) = (after.0 as usize, after.1 as usize - 1);
        for _ in 0..MOST_FOLDS {
            let inst = &function.blocks[block].insts[index];
            let fold = |&operand: &Operand| Some((self.slot(operand), self.folded(function, inst, operand, after.0)?));
            let Some((slot, folded)) = inst.operands.iter().find_map(fold) else { break };
            (function.blocks[block].insts[index], self.watched[slot].was_folded) = (folded, true);
        }
        let inst = &function.blocks[block].insts[index];
        for &operand in &inst.operands {
            match self.slot(operand) {
                0 if operand.is_def() && operand.overlaps(Operand::phys(Reg::EXEC_LO, 2)) => self.horizon = after,
                0 => {}
                slot if operand.is_def() => (self.watched[slot].written, self.watched[slot].source) = (after, None),
                slot => self.watched[slot].is_kept = true,
            }
        }
        if may_change_exec(inst) {
            self.horizon = after;
        } else if is_move(inst.opcode)
            && let &[to @ Operand::Virtual { first, dwords, .. }, from, ref rest @ ..] = &inst.operands[..]
            && function.values[first.index()].dwords == dwords
            && inst.modifiers == Modifiers::NONE
            && !rest.iter().any(|operand| operand.is_def())
        {
            let is_foldable = match from {
                Operand::Virtual { flags, .. } => !flags.contains(RegFlags::UNDEF) && from.dwords() == dwords,
                _ => constant_of(function, from).is_some(),
            };
            if is_foldable && !from.overlaps(to) {
                let (source, slot) = (self.watch(function, from), self.watch(function, to));
                self.watched[source].is_kept = true;
                (self.watched[slot].written, self.watched[slot].source) = (after, Some(from));
            }
        }
    }

    /// `inst`, in `block`, with what a move gave `operand` in its place.
    #[inline]
    fn folded(&self, function: &Function, inst: &Inst, operand: Operand, block: u32) -> Option<Inst> {
        let Operand::Virtual { first, dwords, flags } = operand else { return None };
        let Watched { written, source, .. } = self.watched[self.slots[first.index()] as usize];
        let (mut source, info) = (source.filter(|_| flags.is_empty())?, function.values[first.index()]);
        let is_local = if info.bank == Bank::Sgpr { written.0 == block } else { written > self.horizon };
        if source.is_register() {
            let is_intact = info.dwords == dwords && self.watched[self.slot(source)].written < written;
            if !is_intact || !(is_local || info.bank == Bank::Sgpr) {
                return None;
            }
        } else if info.dwords != dwords {
            let bits = constant_of(function, source).filter(|_| info.dwords == 2)?;
            source = Operand::Imm((bits >> (32 * info.offset)) as i32);
        }
        let folded = with_source(function, inst, operand, source)?;
        let holds_everywhere = || {
            let census = self.census.get_or_init(|| Census::new(function));
            // A source that is written only in the copy's block, and before it, changes only when the copy does.
            let is_in_step = |write: Place| write.0 == written.0 && write < written;
            census.only_write(function, operand).is_some()
                && (!source.is_register() || census.only_write(function, source).is_some_and(is_in_step))
        };
        (is_local || holds_everywhere()).then_some(folded)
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
