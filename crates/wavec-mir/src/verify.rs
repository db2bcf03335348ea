//! Checks that each instruction is one that the hardware can run, and that branches agree with the edges.
//!
//! It works on virtual and physical registers alike. It does not follow values: the allocation checker does that.

use smallvec::SmallVec;
use wavec_isa::encode;
use wavec_isa::{Bank, Field, Instruction, OpFlags, Opcode, OperandInfo, Operation, Reg, Role, Target};

use crate::legality::{ConstantBus, is_literal};
use crate::{BlockId, Function, Inst, Operand, RegFlags, text};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in `{function}`, bb.{}: {problem}", block.0)]
pub struct VerifyError {
    pub function: String,
    pub block: BlockId,
    pub problem: String,
}

type Check = Result<(), String>;

fn require(holds: bool, problem: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(problem()) }
}

pub fn verify(function: &Function) -> Result<(), VerifyError> {
    for (index, block) in function.blocks.iter().enumerate() {
        let error = |problem| VerifyError { function: function.name.clone(), block: BlockId(index as u32), problem };
        for inst in &block.insts {
            check_references(function, inst).map_err(|problem| error(format!("{problem}: {inst:?}")))?;
            verify_instruction(function, inst).map_err(|problem| {
                error(format!("{problem}: `{}`", text::print_instruction(function, inst, &|global| global.to_string())))
            })?;
        }
        check_edges(function, index).map_err(error)?;
    }
    Ok(())
}

fn check_edges(function: &Function, index: usize) -> Check {
    let block = &function.blocks[index];
    let branches = block.insts.iter().rev().take_while(|inst| inst.is(OpFlags::TERMINATOR | OpFlags::META)).count();
    let (body, branches) = block.insts.split_at(block.insts.len() - branches);
    require(!body.iter().any(|inst| inst.is(OpFlags::BRANCH)), || "a branch is not at the end".to_owned())?;
    let mut edges = block.successors.iter().chain(&block.lane_successors);
    require(edges.all(|edge| edge.index() < function.blocks.len()), || "a successor does not exist".to_owned())?;
    if branches.iter().any(|inst| inst.opcode == Opcode::S_SETPC_B64) {
        return Ok(());
    }
    let operands = branches.iter().flat_map(|inst| &inst.operands);
    let mut reached: SmallVec<[BlockId; 4]> =
        operands.filter_map(|operand| if let Operand::Block(block) = operand { Some(*block) } else { None }).collect();
    // A block with no successors and no return is never left.
    if !branches.iter().any(|inst| inst.is(OpFlags::NO_FALLTHROUGH)) && !block.successors.is_empty() {
        reached.push(BlockId(index as u32 + 1));
    }
    if let Some(missing) = reached.iter().find(|target| !block.successors.contains(target)) {
        return Err(format!("it goes to bb.{}, which is not a successor", missing.0));
    }
    match block.successors.iter().find(|successor| !reached.contains(successor)) {
        Some(spare) => Err(format!("nothing goes to its successor bb.{}", spare.0)),
        None => Ok(()),
    }
}

fn check_references(function: &Function, inst: &Inst) -> Check {
    let exists = |operand: &Operand| match *operand {
        Operand::Virtual { first, dwords, .. } => {
            function.values.get(first.index()).is_some_and(|info| dwords > 0 && info.offset + dwords <= info.dwords)
        }
        Operand::Physical { first, dwords, .. } => {
            dwords > 0
                && first.index() + u16::from(dwords) <= function.target.register_count(first.bank()).max(Reg::PER_BANK)
        }
        Operand::Symbol(index) => (index as usize) < function.symbols.len(),
        Operand::Block(block) => block.index() < function.blocks.len(),
        Operand::Imm(_) | Operand::ImmHigh(_) => true,
    };
    require(inst.operands.iter().all(exists), || "an operand does not exist".to_owned())
}

/// Checks one instruction by itself.
pub fn verify_instruction(function: &Function, inst: &Inst) -> Result<(), String> {
    let (target, opcode, infos) = (function.target, inst.opcode, inst.opcode.operands());
    if let (Opcode::COPY, [to, from, ..]) = (opcode, &inst.operands[..]) {
        require(to.is_def() && !from.is_def(), || "a copy writes its first operand and reads its second".to_owned())?;
        return require(!from.is_register() || to.dwords() == from.dwords(), || "the sizes differ".to_owned());
    }
    // A frame index may yet become a register or a number.
    let is_open = |operand: &Operand| matches!(*operand, Operand::Symbol(index) if function.symbols[index as usize].global == text::UNKNOWN_GLOBAL);
    // gfx12 gets its two-part barrier from the memory model.
    if inst.is(OpFlags::CALL) || opcode == Opcode::S_BARRIER || inst.operands.iter().any(is_open) {
        return Ok(());
    } else if !target.encodes(opcode) {
        let is_real = wavec_isa::Processor::ALL.iter().any(|&processor| Target::new(processor).encodes(opcode));
        return require(!is_real, || "the target has no such instruction".to_owned());
    }
    let listed = inst.operands.iter().take_while(|operand| !operand.flags().contains(RegFlags::IMPLICIT)).count();
    require(listed == infos.len(), || format!("it has {listed} operands, and needs {}", infos.len()))?;
    for (index, (info, &operand)) in infos.iter().zip(&inst.operands).enumerate() {
        check_operand(function, inst, info, operand).map_err(|problem| format!("operand {index} {problem}"))?;
    }
    check_scalar_inputs(function, inst)?;
    let offset = inst.modifiers.offset();
    if inst.is(OpFlags::MEMORY) && opcode.has_field(Field::Offset) {
        require(opcode.offset_range(target).contains(&offset), || format!("the offset {offset} is out of range"))?;
    }
    match on_physical_registers(inst) {
        Some(instruction) => encode(&instruction, target).map(drop).map_err(|error| error.problem.to_string()),
        None => Ok(()),
    }
}

fn check_operand(function: &Function, inst: &Inst, info: &OperandInfo, operand: Operand) -> Check {
    let target = function.target;
    require(operand.is_def() == info.is_def(), || {
        format!("must {}be written", ["not ", ""][usize::from(info.is_def())])
    })?;
    let Some(bank) = function.bank(operand) else {
        let is_number = !info.accepts_register() && !info.accepts_inline_constant() && !info.is_always_literal();
        let fits = match operand {
            Operand::Block(_) => info.is_branch_target() || info.accepts_literal(target),
            _ if is_number => operand.constant().is_some(),
            _ if is_literal(operand, info) => {
                let is_wide_move = inst.operation() == Operation::S_MOV_B64;
                let has_literal =
                    |bits| info.value_type.literal_for(bits).is_some() || (is_wide_move && bits >> 32 == 0);
                info.accepts_literal(target) && operand.constant().is_none_or(has_literal)
            }
            _ => !inst.is(OpFlags::SDWA),
        };
        return require(fits, || "cannot be this constant".to_owned());
    };
    require(info.accepts(bank), || format!("cannot be in the bank {bank:?}"))?;
    let dwords = info.dwords(target);
    require(operand.dwords() == dwords, || format!("has {} dwords, and needs {dwords}", operand.dwords()))?;
    let place = match operand {
        Operand::Virtual { first, .. } => u16::from(function.values[first.index()].offset),
        Operand::Physical { first, .. } if bank != Bank::Sgpr || first < Reg::M0 => first.index(),
        _ => 0,
    };
    require(place % u16::from(target.alignment(bank, dwords)) == 0, || "is not aligned".to_owned())?;
    if let (Operand::Physical { first, .. }, Bank::Sgpr) = (operand, bank) {
        require(info.accepts_scalar(first), || "cannot be this special register".to_owned())?;
    }
    let untied = inst
        .opcode
        .operands()
        .iter()
        .zip(&inst.operands)
        .filter(|(other, _)| other.tied_to.is_none() && other.role != Role::VdstIn);
    let is_clobbered = |(_, other): (_, &Operand)| !other.is_def() && other.overlaps(operand);
    // An MFMA may accumulate in place.
    let may_overlap = !info.is_early_clobber() || inst.is(OpFlags::MFMA);
    require(may_overlap || !untied.into_iter().any(is_clobbered), || "overlaps a source".to_owned())
}

fn check_scalar_inputs(function: &Function, inst: &Inst) -> Check {
    let mut bus = ConstantBus::new(inst.opcode, function.target);
    for (info, &operand) in inst.opcode.operands().iter().zip(&inst.operands).filter(|(info, _)| !info.is_def()) {
        let is_carried = match function.bank(operand) {
            Some(Bank::Sgpr) => bus.take_register(info, operand),
            None if is_literal(operand, info) => {
                require(!bus.has_other_literal(operand), || "it needs two literals".to_owned())?;
                bus.take_literal(operand)
            }
            _ => true,
        };
        require(is_carried, || {
            format!(
                "it reads more scalars than the constant bus carries, which is {}",
                ConstantBus::limit(inst.opcode, function.target)
            )
        })?;
    }
    Ok(())
}

/// The instruction as the encoder takes it, with no distances or addresses filled in.
fn on_physical_registers(inst: &Inst) -> Option<Instruction> {
    let value = |(info, operand): (&OperandInfo, &Operand)| match *operand {
        Operand::Virtual { .. } => None,
        Operand::Physical { first, .. } => Some(wavec_isa::Value::Reg(first)),
        Operand::Block(_) if info.is_branch_target() => Some(wavec_isa::Value::Constant(0)),
        Operand::Block(_) | Operand::Symbol(_) => Some(wavec_isa::Value::Literal(0)),
        Operand::Imm(_) | Operand::ImmHigh(_) => operand.constant().map(wavec_isa::Value::Constant),
    };
    let values: Option<SmallVec<[_; 8]>> = inst.opcode.operands().iter().zip(&inst.operands).map(value).collect();
    Some(Instruction::new(inst.opcode, values?, inst.modifiers))
}
