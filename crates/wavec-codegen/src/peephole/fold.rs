//! Folds constants and copies into the instructions that read them, and drops the moves that are left unread.
//!
//! Needs virtual registers, but not SSA: only a value with one definition is folded. A constant goes anywhere. A copy is
//! followed only inside its block, while its source and exec stay the same, and never from a physical register. Whether
//! a move is indexed is told by its opcode alone.

use wavec_isa::{Bank, Modifiers, OpFlags, Opcode, OperandInfo, Operation, Reg, ValueType};
use wavec_mir::{Function, Inst, Operand, RegFlags, Value, verify_instruction};

/// A copy of a copy takes one round each.
const MOST_ROUNDS: usize = 4;

#[derive(Clone, Copy, Default)]
struct Facts {
    reads: u32,
    writes: u32,
    /// When it was last written.
    time: u32,
    /// For the first value that a foldable move writes: the move's size and source.
    source: Option<(u8, Operand)>,
    was_folded: bool,
}

pub fn fold_operands(function: &mut Function) {
    let mut facts = vec![Facts::default(); function.values.len()];
    for &operand in function.insts().flat_map(|inst| &inst.operands) {
        for fact in &mut facts[range(operand)] {
            *(if operand.is_def() { &mut fact.writes } else { &mut fact.reads }) += 1;
        }
    }
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut folder = Folder { function, facts, time: 0, horizon: 0, has_folded: false };
    for block in &mut blocks {
        folder.horizon = folder.time;
        block.insts.iter_mut().for_each(|inst| folder.visit(inst));
    }
    for block in blocks.iter_mut().filter(|_| folder.has_folded) {
        block.insts.retain(|inst| !folder.is_spent(inst));
    }
    function.blocks = blocks;
}

#[inline]
fn range(operand: Operand) -> std::ops::Range<usize> {
    if let Operand::Virtual { first, dwords, .. } = operand {
        first.index()..first.index() + usize::from(dwords)
    } else {
        0..0
    }
}

#[inline]
fn is_move(inst: &Inst) -> bool {
    use Opcode as O;
    matches!(
        inst.opcode,
        O::COPY
            | O::S_MOV_B32
            | O::S_MOV_B64
            | O::V_MOV_B32_e32
            | O::V_MOV_B32_e64
            | O::V_MOV_B64_PSEUDO
            | O::V_MOV_B64_e32
    ) && inst.modifiers == Modifiers::NONE
}

struct Folder<'a> {
    function: &'a Function,
    facts: Vec<Facts>,
    time: u32,
    /// Copies made up to this time are in another block, or were made for other lanes.
    horizon: u32,
    has_folded: bool,
}

impl Folder<'_> {
    #[inline]
    fn visit(&mut self, inst: &mut Inst) {
        for index in 0..inst.operands.len() {
            for _ in 0..MOST_ROUNDS {
                let Some((moved, source)) = inst.operands.get(index).and_then(|&operand| self.source_of(operand))
                else {
                    break;
                };
                let Some(folded) = self.with_source(inst, inst.operands[index], source) else { break };
                self.count_reads(inst, -1);
                self.count_reads(&folded, 1);
                (*inst, self.facts[moved.index()].was_folded, self.has_folded) = (folded, true, true);
            }
        }
        self.time += 1;
        for def in inst.defs() {
            self.facts[range(def)].iter_mut().for_each(|fact| fact.time = self.time);
            if def.overlaps(Operand::phys(Reg::EXEC_LO, 2)) {
                self.horizon = self.time;
            }
        }
        if inst.is(OpFlags::WRITES_EXEC | OpFlags::CALL) || inst.opcode == Opcode::INLINEASM {
            self.horizon = self.time;
        } else if let (true, &[to @ Operand::Virtual { first, dwords, .. }, from, ..]) =
            (is_move(inst), &inst.operands[..])
        {
            let is_foldable = match from {
                Operand::Virtual { flags, .. } => !flags.contains(RegFlags::UNDEF) && from.dwords() == dwords,
                _ => from.constant().is_some(),
            };
            if is_foldable && self.facts[range(to)].iter().all(|fact| fact.writes == 1) && inst.defs().count() == 1 {
                self.facts[first.index()].source = Some((dwords, from));
            }
        }
    }

    fn count_reads(&mut self, inst: &Inst, change: i32) {
        for operand in inst.uses() {
            self.facts[range(operand)].iter_mut().for_each(|fact| fact.reads = fact.reads.wrapping_add_signed(change));
        }
    }

    /// The value that a move wrote, and what `operand` could read instead.
    #[inline]
    fn source_of(&self, operand: Operand) -> Option<(Value, Operand)> {
        let Operand::Virtual { first, dwords, flags } = operand else { return None };
        let fact = self.facts[first.index()];
        let (_, source) = fact.source.filter(|source| source.0 == dwords && flags.is_empty())?;
        let is_intact =
            || fact.time > self.horizon && self.facts[range(source)].iter().all(|read| read.time < fact.time);
        (!source.is_register() || is_intact()).then_some((first, source))
    }

    /// `inst` with `source` wherever it reads `operand`, if it can take that.
    fn with_source(&self, inst: &Inst, operand: Operand, source: Operand) -> Option<Inst> {
        let (function, mut folded) = (self.function, inst.clone());
        let banks = [operand, source].map(|operand| function.bank(operand));
        if inst.opcode == Opcode::COPY {
            let (to, bank) = (inst.operands[0], function.bank(inst.operands[0]));
            folded.operands[1] = source;
            folded.opcode = match (bank, banks[1], to.dwords()) {
                _ if to.physical().is_some() || inst.operands[1] != operand => return None,
                (_, Some(_), _) if banks[0] == banks[1] => Opcode::COPY,
                (Some(Bank::Sgpr), None, 1) => Opcode::S_MOV_B32,
                (Some(Bank::Vgpr), None, 1) => Opcode::V_MOV_B32_e32,
                _ => return None,
            };
            return Some(folded);
        }
        let is_special = inst.is(OpFlags::SIDE_EFFECTS
            | OpFlags::DPP
            | OpFlags::SDWA
            | OpFlags::MAI
            | OpFlags::CALL
            | OpFlags::READS_M0);
        if is_special
            || !function.target.encodes(inst.opcode)
            || !(banks[0] == banks[1] || matches!(banks[1], None | Some(Bank::Sgpr)))
        {
            return None;
        }
        let infos = inst.opcode.operands();
        for (index, slot) in folded.operands.iter_mut().enumerate().filter(|(_, slot)| **slot == operand) {
            let info = infos.get(index).filter(|info| info.tied_to.is_none())?;
            *slot = Some(source)
                .filter(|source| source.is_register() || takes_constant_as_it_is(info, operand.dwords()))?;
        }
        if let (Operation::V_CNDMASK_B32, Modifiers::NONE, &[to, a, b, ..]) =
            (inst.operation(), inst.modifiers, &folded.operands[..])
            && a == b
        {
            return Some(Inst::new(Opcode::V_MOV_B32_e32, &[to, a]).at(inst.location));
        }
        if verify_instruction(function, &folded).is_err() {
            folded.opcode = inst.opcode.commuted().filter(|_| inst.is(OpFlags::VOP2 | OpFlags::VOPC))?;
            folded.operands.swap(inst.opcode.def_count(), inst.opcode.def_count() + 1);
            verify_instruction(function, &folded).ok()?;
        }
        Some(folded)
    }

    fn is_spent(&self, inst: &Inst) -> bool {
        let is_unread = |facts: &[Facts]| {
            facts.first().is_some_and(|first| first.was_folded) && facts.iter().all(|fact| fact.reads == 0)
        };
        is_move(inst) && is_unread(&self.facts[range(inst.operands[0])])
    }
}

/// Narrow and packed operands read a constant otherwise than they read a register that holds it.
fn takes_constant_as_it_is(info: &OperandInfo, dwords: u8) -> bool {
    !info.is_lane_mask()
        && matches!(
            (info.value_type, dwords),
            (ValueType::I32 | ValueType::F32, 1) | (ValueType::I64 | ValueType::F64, 2)
        )
}
