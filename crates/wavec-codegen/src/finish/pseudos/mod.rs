//! Replaces the pseudo instructions that outlive allocation by real ones.
//!
//! Needs physical registers. It knows LLVM's pseudos as well as wavec's, so that llc can hand over a function after its
//! frame is laid out. Calls, returns, fences and inline assembly are left to later passes. The walk also takes the
//! [`survey`], which loses nothing by the moves that it adds.

mod copy;
mod gateway;

use wavec_isa::{Feature, Field, OpFlags, Opcode, Operation, Reg, Target};
use wavec_mir::{Function, Inst, Operand, RegFlags, Symbol};

use crate::abi::convention::RETURN_ADDRESS;
use crate::finish::edit::Insertions;
use crate::finish::survey;
use crate::{Error, Result};

/// The modes of `s_set_gpr_idx_on`.
const INDEX_SOURCE: i32 = 1;
const INDEX_RESULT: i32 = 8;

pub fn expand_pseudos(function: &mut Function) -> Result<()> {
    let target = function.target;
    let is_pseudo = |inst: &Inst| match inst.opcode {
        Opcode::S_MOV_B64 => matches!(inst.operands[1], Operand::Symbol(_)),
        Opcode::S_GETPC_B64_pseudo => true,
        opcode => {
            !target.encodes(opcode) || (opcode.is(OpFlags::TERMINATOR) && !opcode.is(OpFlags::BRANCH | OpFlags::RETURN))
        }
    };
    let (mut expanded, mut insertions) = (Vec::new(), Insertions::default());
    for block in &mut function.blocks {
        block.lane_successors.clear();
        // llc lets unreachable code run off the end of its block.
        if block.successors.is_empty() && !block.insts.last().is_some_and(|last| last.is(OpFlags::NO_FALLTHROUGH)) {
            block.insts.push(Inst::new(Opcode::S_ENDPGM, &[Operand::Imm(0)]));
        }
        let (mut kept, mut outcome) = (0, Ok(()));
        block.insts.retain_mut(|inst| {
            if is_identity(inst) {
                return false;
            } else if is_pseudo(inst) && outcome.is_ok() {
                let location = inst.location;
                outcome = Expansion { target, symbols: &function.symbols, out: &mut expanded }.expand(inst.clone());
                let Some(last) = expanded.pop() else { return false };
                expanded.drain(..).for_each(|earlier| insertions.before(kept, earlier.at(location)));
                *inst = last.at(location);
            }
            function.known -= survey::refuted_by(inst, target);
            kept += 1;
            true
        });
        outcome?;
        insertions.apply(&mut block.insts);
    }
    gateway::route_through_gateway(function);
    Ok(())
}

struct Expansion<'a> {
    target: Target,
    symbols: &'a [Symbol],
    out: &'a mut Vec<Inst>,
}

/// Most copies end up so.
#[inline]
fn is_identity(inst: &Inst) -> bool {
    inst.opcode == Opcode::COPY
        && matches!(inst.operands[..], [Operand::Physical { first: to, .. }, Operand::Physical { first: from, .. }, ..] if to == from)
}

/// The flags spare most opcodes a look at their name.
fn is_indexed_move(opcode: Opcode) -> bool {
    opcode.is(OpFlags::READS_M0) && opcode.name().contains("_INDIRECT_REG_")
}

fn implicit(operand: Operand) -> Operand {
    operand.with_flags(operand.flags() | RegFlags::IMPLICIT)
}

impl Expansion<'_> {
    fn put(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.out.push(Inst::new(opcode, operands));
    }

    fn expand(&mut self, inst: Inst) -> Result<()> {
        use Opcode as O;
        let target = self.target;
        match (inst.opcode, &inst.operands[..]) {
            (O::COPY | O::WWM_COPY, &[_, from, ..]) if from.flags().contains(RegFlags::UNDEF) => {}
            (
                O::COPY
                | O::WWM_COPY
                | O::EXIT_STRICT_WWM
                | O::S_MOV_B64
                | O::S_MOV_B64_IMM_PSEUDO
                | O::V_MOV_B64_PSEUDO
                | O::AV_MOV_B32_IMM_PSEUDO
                | O::AV_MOV_B64_IMM_PSEUDO,
                &[to, from, ..],
            ) => {
                match if let Operand::Symbol(index) = from { self.symbols[index as usize].as_constant() } else { None }
                {
                    Some(bits) => self.constant(to, bits),
                    None => self.copy(to, from)?,
                }
            }
            (O::IMPLICIT_DEF | O::KILL | O::BUNDLE | O::SI_MASKED_UNREACHABLE, _) => {}
            (O::SCHED_BARRIER | O::SCHED_GROUP_BARRIER, _) => {}
            (O::SI_RETURN, _) => {
                let address = Operand::phys(RETURN_ADDRESS, 2).with_flags(RegFlags::UNDEF);
                self.put(O::S_SETPC_B64_return, &[&[address], &inst.operands[..]].concat());
            }
            (O::S_GETPC_B64_pseudo, &[result, ..]) => self.program_counter(result),
            (O::SI_PC_ADD_REL_OFFSET, &[result, low, high, ..]) => {
                self.program_counter(result);
                for (opcode, half, addend) in
                    [(O::S_ADD_U32, result.part(0, 1), low), (O::S_ADDC_U32, result.part(1, 1), high)]
                {
                    self.put(opcode, &[half, half.as_use(), addend]);
                }
            }
            (O::SI_SPILL_S32_TO_VGPR, operands) => self.put(O::V_WRITELANE_B32, &operands[..4]),
            (O::SI_RESTORE_S32_FROM_VGPR, operands) => self.put(O::V_READLANE_B32, &operands[..3]),
            // Two moves, since SCC may be live.
            (O::ENTER_STRICT_WWM, &[saved, ..]) => {
                let exec = Operand::phys(Reg::EXEC_LO, target.mask_dwords());
                self.copy(saved, exec)?;
                self.constant(exec, u64::MAX);
            }
            (O::V_SET_INACTIVE_B32, &[result, active, inactive, mask, ..]) => {
                self.put(O::V_CNDMASK_B32_e64, &[result, inactive, active, mask])
            }
            (O::S_MUL_U64_U32_PSEUDO | O::S_MUL_I64_I32_PSEUDO, operands) => self.put(O::S_MUL_U64, operands),
            (O::V_FMA_MIX_F16_t16, &[result, a, b, c, ..]) => {
                let opcode = if inst.modifiers.bit(Field::OpSel, 3) { O::V_FMA_MIXHI_F16 } else { O::V_FMA_MIXLO_F16 };
                let modifiers = inst.modifiers.with_bit(Field::OpSel, 3, false);
                self.out.push(Inst::new(opcode, &[result, a, b, c, result.as_use()]).with_modifiers(modifiers));
            }
            (opcode, _) if opcode.is(OpFlags::TRUE16) && opcode.is(OpFlags::MEMORY) => self.half_access(inst)?,
            (opcode, [_, _, _, ..]) if is_indexed_move(opcode) => self.indexed_move(&inst)?,
            (opcode, _) => {
                let real = target.opcode(opcode.operation(), opcode.form()).filter(|_| opcode.is(OpFlags::TERMINATOR));
                self.out.push(Inst { opcode: real.unwrap_or(opcode), ..inst });
            }
        }
        Ok(())
    }

    /// gfx12's `s_getpc_b64` does not extend the sign of the address.
    fn program_counter(&mut self, result: Operand) {
        self.put(Opcode::S_GETPC_B64, &[result]);
        if self.target.has_feature(Feature::ZeroExtendedPc) {
            self.put(Opcode::S_SEXT_I32_I16, &[result.part(1, 1), result.part(1, 1).as_use()]);
        }
    }

    /// A true16 access names a half, where the hardware has an opcode for each.
    fn half_access(&mut self, mut inst: Inst) -> Result<()> {
        let (name, is_high) = (inst.operation().name(), inst.modifiers.bit(Field::OpSel, 3));
        let (stem, is_load) = (name.trim_end_matches("_D16"), inst.is(OpFlags::MAY_LOAD));
        let suffix = if is_high { "_D16_HI" } else { ["", "_D16"][usize::from(is_load)] };
        let opcode =
            Operation::from_name(&format!("{stem}{suffix}")).and_then(|it| self.target.opcode(it, inst.opcode.form()));
        inst.operands.truncate(inst.opcode.operands().len());
        inst.opcode = opcode.ok_or_else(|| Error::unsupported(format!("`{}` is not supported", inst.opcode.name())))?;
        inst.modifiers = inst.modifiers.with_bit(Field::OpSel, 3, false);
        if is_load {
            inst.operands.push(inst.operands[0].as_use());
        }
        self.out.push(inst);
        Ok(())
    }

    /// LLVM's have one more operand than wavec's: the dword of the tuple that the index counts from.
    fn indexed_move(&mut self, inst: &Inst) -> Result<()> {
        let (name, operands) = (inst.opcode.name(), &inst.operands[..]);
        let &[result, tuple, source, ..] = operands else {
            return Err(Error::invalid(format!("`{name}` lacks operands")));
        };
        let start = operands
            .get(inst.opcode.operands().len() - 1)
            .map_or(Some(0), |last| last.constant())
            .filter(|&start| start < tuple.dwords().into());
        let start =
            start.ok_or_else(|| Error::unsupported(format!("the subregister of `{name}` is not supported")))? as u8;
        let wide = 1 + u8::from(name.contains("_B64_"));
        let element = tuple.part(start, wide).with_flags(RegFlags::UNDEF);
        let write = [element, source, implicit(result), implicit(tuple)];
        if name.contains("MOVREL") {
            let scalar = if wide == 2 { Opcode::S_MOVRELD_B64 } else { Opcode::S_MOVRELD_B32 };
            self.put(if inst.is(OpFlags::SALU) { scalar } else { Opcode::V_MOVRELD_B32_e32 }, &write);
            return Ok(());
        }
        let read = [result, element, implicit(tuple)];
        let (index, mode, [in_region, relative], operands) = match operands.get(3).filter(|_| !name.contains("READ")) {
            None => (source, INDEX_SOURCE, [Opcode::V_MOV_B32_indirect_read, Opcode::V_MOVRELS_B32_e32], &read[..]),
            Some(&index) => {
                (index, INDEX_RESULT, [Opcode::V_MOV_B32_indirect_write, Opcode::V_MOVRELD_B32_e32], &write[..])
            }
        };
        if !self.target.has_feature(Feature::IndexMode) {
            self.put(Opcode::S_MOV_B32, &[Operand::phys(Reg::M0, 1).as_def(), index]);
            self.put(relative, operands);
        } else {
            self.put(Opcode::S_SET_GPR_IDX_ON, &[index, Operand::Imm(mode)]);
            self.put(in_region, operands);
            self.put(Opcode::S_SET_GPR_IDX_OFF, &[]);
        }
        Ok(())
    }
}
