//! Folds constants and copies into the instructions that read them, and drops the moves that are left unread.
//!
//! Needs virtual registers, but not SSA: only a value with one definition is folded. A constant goes anywhere. A copy is
//! followed only inside its block, while its source and exec stay the same, and never from a physical register. Whether
//! a move is indexed is told by its opcode alone.

use wavec_isa::{Bank, Modifiers, OpFlags, Opcode, OperandInfo, Operation, Reg, ValueType, inline_code};
use wavec_mir::{Block, Function, Inst, Operand, RegFlags, verify_instruction};

/// For one instruction: each of its sources may be a copy of a copy.
const MOST_FOLDS: usize = 8;

/// What is known of a virtual register, kept at its first value.
#[derive(Clone, Copy, Default)]
struct Facts {
    writes: u8,
    was_folded: bool,
    /// When it was last written.
    time: u32,
    /// If a foldable move writes all of it: the number of the move's source, from one.
    source: u32,
}

pub fn fold_operands(function: &mut Function) {
    let mut blocks = std::mem::take(&mut function.blocks);
    let facts = vec![Facts::default(); function.values.len()];
    let mut folder = Folder { function, facts, sources: Vec::new(), time: 0, horizon: 0, has_folded: false };
    for def in blocks.iter().flat_map(|block| &block.insts).flat_map(Inst::defs) {
        if let Some(register) = folder.register(def) {
            folder.facts[register].writes = folder.facts[register].writes.saturating_add(1);
        }
    }
    for block in &mut blocks {
        folder.horizon = folder.time;
        block.insts.iter_mut().for_each(|inst| folder.visit(inst));
    }
    if folder.has_folded {
        folder.remove_spent_moves(&mut blocks);
    }
    function.blocks = blocks;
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
    sources: Vec<Operand>,
    time: u32,
    /// Copies made up to this time are in another block, or were made for other lanes.
    horizon: u32,
    has_folded: bool,
}

impl Folder<'_> {
    #[inline]
    fn register(&self, operand: Operand) -> Option<usize> {
        let Operand::Virtual { first, .. } = operand else { return None };
        Some(first.index() - usize::from(self.function.values[first.index()].offset))
    }

    #[inline]
    fn visit(&mut self, inst: &mut Inst) {
        for _ in 0..MOST_FOLDS {
            let fold = |&operand: &Operand| {
                let (register, source) = self.source_of(operand)?;
                Some((register, self.with_source(inst, operand, source)?))
            };
            let Some((register, folded)) = inst.operands.iter().find_map(fold) else { break };
            (*inst, self.facts[register].was_folded, self.has_folded) = (folded, true, true);
        }
        self.time += 1;
        for def in inst.defs() {
            match self.register(def) {
                Some(register) => self.facts[register].time = self.time,
                None if def.overlaps(Operand::phys(Reg::EXEC_LO, 2)) => self.horizon = self.time,
                None => {}
            }
        }
        if inst.is(OpFlags::WRITES_EXEC | OpFlags::CALL) || inst.opcode == Opcode::INLINEASM {
            self.horizon = self.time;
        } else if let (true, &[Operand::Virtual { first, dwords, .. }, from, ..]) = (is_move(inst), &inst.operands[..])
        {
            let is_foldable = match from {
                Operand::Virtual { flags, .. } => !flags.contains(RegFlags::UNDEF) && from.dwords() == dwords,
                _ => from.constant().is_some(),
            };
            let is_only_write =
                self.function.values[first.index()].dwords == dwords && self.facts[first.index()].writes == 1;
            if is_foldable && is_only_write && inst.defs().count() == 1 {
                self.sources.push(from);
                self.facts[first.index()].source = self.sources.len() as u32;
            }
        }
    }

    /// The register that a move wrote, and what `operand` could read instead.
    #[inline]
    fn source_of(&self, operand: Operand) -> Option<(usize, Operand)> {
        let Operand::Virtual { first, dwords, flags } = operand else { return None };
        let fact = self.facts[first.index()];
        let source = self.sources[fact.source.checked_sub(1)? as usize];
        let is_intact = |read: usize| fact.time > self.horizon && self.facts[read].time < fact.time;
        let reads_all = flags.is_empty() && self.function.values[first.index()].dwords == dwords;
        (reads_all && self.register(source).is_none_or(is_intact)).then_some((first.index(), source))
    }

    /// `inst` with `source` wherever it reads `operand`, if it can take that.
    fn with_source(&self, inst: &Inst, operand: Operand, source: Operand) -> Option<Inst> {
        let function = self.function;
        let banks = [operand, source].map(|operand| function.bank(operand));
        if inst.opcode == Opcode::COPY {
            let (to, bank) = (inst.operands[0], function.bank(inst.operands[0]));
            let opcode = match (bank, banks[1], to.dwords()) {
                _ if to.physical().is_some() || inst.operands[1] != operand => return None,
                (_, Some(_), _) if banks[0] == banks[1] => Opcode::COPY,
                (Some(Bank::Sgpr), None, 1) => Opcode::S_MOV_B32,
                (Some(Bank::Vgpr), None, 1) => Opcode::V_MOV_B32_e32,
                _ => return None,
            };
            let mut folded = Inst { opcode, ..inst.clone() };
            folded.operands[1] = source;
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
        let (infos, can_commute) = (inst.opcode.operands(), inst.is(OpFlags::VOP2 | OpFlags::VOPC));
        let may_fit = |index: usize| {
            infos.get(index).filter(|info| info.tied_to.is_none()).is_some_and(|info| {
                match (banks[1], source.constant()) {
                    (Some(bank), _) => can_commute || info.accepts(bank),
                    (_, bits) => {
                        let is_inline = bits.is_some_and(|bits| inline_code(bits, info.value_type).is_some());
                        takes_constant_as_it_is(info, operand.dwords())
                            && (can_commute || is_inline || info.accepts_literal(function.target))
                    }
                }
            })
        };
        if !inst.operands.iter().enumerate().all(|(index, slot)| *slot != operand || may_fit(index)) {
            return None;
        }
        // The usual reason why selection left a copy, and far quicker to see here than in the verifier.
        let is_other_scalar = |other: Operand| other != source && function.bank(other) == Some(Bank::Sgpr);
        let bus_limit = function.target.constant_bus_limit(inst.operation());
        if banks == [Some(Bank::Vgpr), Some(Bank::Sgpr)]
            && inst.uses().filter(|&other| is_other_scalar(other)).count() >= bus_limit
        {
            return None;
        }
        let mut folded = inst.clone();
        folded.operands.iter_mut().filter(|slot| **slot == operand).for_each(|slot| *slot = source);
        if let (Operation::V_CNDMASK_B32, Modifiers::NONE, &[to, a, b, ..]) =
            (inst.operation(), inst.modifiers, &folded.operands[..])
            && a == b
        {
            return Some(Inst::new(Opcode::V_MOV_B32_e32, &[to, a]).at(inst.location));
        }
        if verify_instruction(function, &folded).is_err() {
            folded.opcode = inst.opcode.commuted().filter(|_| can_commute)?;
            folded.operands.swap(inst.opcode.def_count(), inst.opcode.def_count() + 1);
            verify_instruction(function, &folded).ok()?;
        }
        Some(folded)
    }

    fn remove_spent_moves(&mut self, blocks: &mut [Block]) {
        for operand in blocks.iter().flat_map(|block| &block.insts).flat_map(Inst::uses) {
            if let Some(register) = self.register(operand) {
                self.facts[register].was_folded = false;
            }
        }
        let is_spent =
            |inst: &Inst| is_move(inst) && self.register(inst.operands[0]).is_some_and(|it| self.facts[it].was_folded);
        blocks.iter_mut().for_each(|block| block.insts.retain(|inst| !is_spent(inst)));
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
