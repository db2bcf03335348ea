//! An instruction, made ready to execute many times.

use std::sync::OnceLock;

use wavec_isa::{Bank, Field, Instruction, Modifiers, OpFlags, Opcode, Operation, Reg, Role, Value, ValueType};

use crate::check::Queues;
use crate::execute::alu::Alu;
use crate::execute::banks::Banks;
use crate::execute::control::Control;
use crate::execute::memory::Access;
use crate::execute::stretch::Stretch;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::load::Program;
use crate::state::decoded::{Decoded, Touch, Touches};
use crate::state::operands::Operands;
use crate::table::one_of;
use crate::timing::Effect;

pub enum Action {
    Alu(Alu),
    Control(Control),
    Memory(Access),
    /// Its registers depend on M0: see [`Op::indexed`].
    Relative,
}

/// What is read first lies together.
#[repr(C)]
pub struct Op {
    /// Those that its registers were found in.
    pub(super) banks: Banks,
    /// The counters that it raises, if it finishes after it issues.
    pub queues: Queues,
    /// The one that starts here.
    pub(super) stretch: OnceLock<Option<Stretch>>,
    pub decoded: Decoded,
    pub action: Action,
}

impl Op {
    pub fn new(instruction: Instruction, next_pc: u32, program: &Program) -> Outcome<Op> {
        let operands = Operands { instruction: &instruction, allocation: &program.allocation };
        let is_relative = is_relative_move(operands.operation());
        let (uses, defs) = touches(operands, is_relative)?;
        let action = if is_relative {
            Some(Action::Relative)
        } else if let Some(control) = Control::of(operands, next_pc) {
            Some(Action::Control(control))
        } else if let Some(access) = Access::of(operands) {
            Some(Action::Memory(access))
        } else {
            Alu::prepare(operands, program.base + u64::from(next_pc)).map(Action::Alu)
        };
        let unknown = || format!("the emulator does not model `{}`", instruction.display(operands.target()));
        let action = action.ok_or_else(|| Stop::new(FaultKind::Unsupported, unknown()))?;
        Ok(Op {
            stretch: OnceLock::new(),
            decoded: Decoded { instruction, next_pc, uses, defs },
            action,
            queues: Queues::of(operands),
            banks: Banks::default(),
        })
    }

    #[inline]
    pub fn effect(&self) -> Effect {
        match self.action {
            Action::Memory(Access::Vector(..) | Access::Formatted(..)) => Effect::Access,
            Action::Control(Control::Branch { target, link: None, .. }) => Effect::Branch { target: Some(target) },
            Action::Control(
                Control::Branch { .. } | Control::Jump { .. } | Control::GlobalSync { .. } | Control::Meeting(_),
            ) => Effect::Branch { target: None },
            Action::Control(Control::Wait(waits)) => Effect::Wait(waits),
            Action::Control(Control::Barrier { signal, wait, .. }) => Effect::Barrier { signal, wait },
            Action::Control(Control::End) => Effect::End,
            _ => Effect::Plain,
        }
    }

    /// What a `movrel`, or a vector instruction in index mode, amounts to for this M0.
    pub fn indexed(&self, m0: u32, program: &Program) -> Outcome<Op> {
        use Operation::*;
        let (opcode, split) = (self.decoded.instruction.opcode, [m0 >> 16 & 0x3ff, m0 & 0x3ff]);
        let (opcode, [result, source]) = match opcode.operation() {
            S_MOVRELS_B32 => (Opcode::S_MOV_B32, [0, m0]),
            S_MOVRELS_B64 => (Opcode::S_MOV_B64, [0, m0]),
            S_MOVRELD_B32 => (Opcode::S_MOV_B32, [m0, 0]),
            S_MOVRELD_B64 => (Opcode::S_MOV_B64, [m0, 0]),
            S_MOVRELSD_2_B32 => (Opcode::S_MOV_B32, split),
            V_MOVRELS_B32 => (Opcode::V_MOV_B32_e32, [0, m0]),
            V_MOVRELD_B32 => (Opcode::V_MOV_B32_e32, [m0, 0]),
            V_MOVRELSD_B32 => (Opcode::V_MOV_B32_e32, [m0, m0]),
            V_MOVRELSD_2_B32 => (Opcode::V_MOV_B32_e32, split),
            _ => {
                let mut instruction = self.decoded.instruction;
                for (value, info) in instruction.operands_mut().iter_mut().zip(opcode.operands()) {
                    let enabled = m0 >> (12 + info.source_index().unwrap_or(3)) & 1 != 0;
                    if enabled && value.reg().is_some_and(|reg| reg.bank() != Bank::Sgpr) {
                        *value = displaced(*value, m0 & 0xff)?;
                    }
                }
                return Op::new(instruction, self.decoded.next_pc, program);
            }
        };
        if self.decoded.instruction.opcode.is(OpFlags::DPP | OpFlags::SDWA) {
            return Err(Stop::new(
                FaultKind::Unsupported,
                "the emulator does not model a relative move with DPP or SDWA",
            ));
        }
        let operand = |role: Role| self.decoded.instruction.operand(role);
        let [to, from] = [operand(Role::Vdst).or(operand(Role::Sdst)), operand(Role::Src0)]
            .map(|value| value.unwrap_or(Value::Constant(0)));
        Op::new(
            Instruction::new(opcode, [displaced(to, result)?, displaced(from, source)?], Modifiers::NONE),
            self.decoded.next_pc,
            program,
        )
    }
}

fn is_relative_move(operation: Operation) -> bool {
    one_of! { operation;
        S_MOVRELD_B32 | S_MOVRELD_B64 | S_MOVRELSD_2_B32 | S_MOVRELS_B32 | S_MOVRELS_B64 | V_MOVRELD_B32
        | V_MOVRELSD_2_B32 | V_MOVRELSD_B32 | V_MOVRELS_B32
    }
}

fn displaced(value: Value, index: u32) -> Outcome<Value> {
    let Value::Reg(reg) = value else { return Ok(value) };
    let limit = [Reg::VCC_LO.0, Reg::MOST_VGPRS, Reg::PER_BANK][reg.bank() as usize];
    if index != 0 && index >= limit.saturating_sub(reg.index()).into() {
        return Err(Stop::new(FaultKind::OutOfBounds, format!("register index {index} leaves the register file")));
    }
    Ok(Value::Reg(reg.plus(index as u16)))
}

/// The registers that an instruction reads, and those that it writes. Exec counts only as an operand or a result.
fn touches(operands: Operands, only_implicit: bool) -> Outcome<(Touches, Touches)> {
    let (allocation, opcode, target) = (operands.allocation, operands.instruction.opcode, operands.target());
    let mut lists = [Touches::new(), Touches::new()];
    let mut add = |is_def: bool, reg: Reg, dwords: u8, halves: u16| {
        let (prefix, count) = match reg.bank() {
            Bank::Vgpr => ('v', allocation.vgprs),
            Bank::Agpr => ('a', allocation.agprs),
            Bank::Sgpr if reg < Reg::FLAT_SCRATCH_LO => ('s', allocation.sgprs),
            Bank::Sgpr if reg == Reg::NULL || (reg > Reg::EXEC_HI && reg != Reg::SCC) => return Ok(()),
            Bank::Sgpr => ('s', usize::MAX),
        };
        let end = usize::from(reg.index()) + usize::from(dwords);
        if end > count {
            let message = format!("{prefix}{} is past the {count} that the kernel's descriptor allocates", end - 1);
            return Err(Stop::new(FaultKind::OutOfBounds, message));
        }
        let list = &mut lists[usize::from(is_def)];
        for slot in (allocation.slot(reg)..).take(if reg == Reg::SCC { 1 } else { dwords.into() }) {
            match list.iter_mut().find(|touch| usize::from(touch.slot) == slot) {
                Some(touch) => touch.halves |= halves,
                None => list.push(Touch { slot: slot as u16, halves }),
            }
        }
        Ok(())
    };
    for (value, info) in operands.instruction.operands().iter().zip(opcode.with_halves(target).operands()) {
        let Some(reg) = value.reg().filter(|_| !only_implicit) else { continue };
        if info.tied_to.is_some() && opcode.is(OpFlags::TIED_SOURCE_NOT_READ) {
            continue;
        }
        let halves = match info.role {
            Role::Vdst | Role::Vdata | Role::Data0 if opcode.is(OpFlags::MEMORY) => {
                Access::halves(operands, info.is_def())
            }
            _ if info.is_half() => [Touch::LOW, Touch::HIGH][usize::from(operands.bit(Field::OpSel, info.half_bit()))],
            _ => Touch::BOTH,
        };
        let selects = |index: usize| [Field::OpSel, Field::OpSelHi].map(|field| operands.bit(field, index));
        match info.source_index().filter(|_| info.value_type == ValueType::PackedF32).map(selects) {
            Some(_) if reg.bank() == Bank::Sgpr && target.has_feature(wavec_isa::Feature::ReplicatedScalarPairs) => {
                add(false, reg, 1, halves)?
            }
            // One dword of the pair serves both halves of the operation.
            Some([low, high]) if low == high => add(false, reg.plus(low.into()), 1, halves)?,
            _ => add(info.is_def(), reg, info.dwords(target), halves)?,
        }
        if info.is_def() && opcode.operation() == Operation::V_PK_FMAC_F16 {
            add(false, reg, 1, halves)?;
        }
    }
    for (is_def, regs) in [(false, opcode.implicit_uses()), (true, opcode.implicit_defs())] {
        for &reg in regs {
            match reg {
                Reg::EXEC_LO if !is_def => {}
                Reg::VCC_LO | Reg::EXEC_LO => add(is_def, reg, target.mask_dwords(), Touch::BOTH)?,
                Reg::SCC | Reg::M0 => add(is_def, reg, 1, Touch::BOTH)?,
                _ => {}
            }
        }
    }
    let [uses, defs] = lists;
    Ok((uses, defs))
}
