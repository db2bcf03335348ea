//! Folds an instruction into the one that makes its source: a clamp into a float operation, and a copy to an AGPR into
//! a load. What is left is a plain copy.

use wavec_isa::{Bank, Feature, Field, Modifiers, OpFlags, Opcode, Operation};
use wavec_mir::{Function, Inst, Operand};

use super::census::{Census, register_of};

/// Says whether anything changed.
pub fn fold_into_producers(function: &mut Function) -> bool {
    let (census, mut has_changed) = (Census::new(function), false);
    for block in 0..function.blocks.len() {
        for index in 0..function.blocks[block].insts.len() {
            let consumer = &function.blocks[block].insts[index];
            let (true, &[result, source, ..]) = (is_consumer(function, consumer), &consumer.operands[..]) else {
                continue;
            };
            let reads = consumer.uses().filter(|&read| read == source).count() as u32;
            let place = census.only_write(function, source).filter(|_| census.reads(function, source) == reads);
            let Some((producer_block, position)) = place else { continue };
            let producer = &function.blocks[producer_block as usize].insts[position as usize];
            let Some(register) = register_of(function, source).filter(|_| can_absorb(producer, consumer)) else {
                continue;
            };
            if consumer.opcode == Opcode::COPY {
                let dwords = function.values[register].dwords.into();
                function.values[register..][..dwords].iter_mut().for_each(|value| value.bank = Bank::Agpr);
            } else {
                function.blocks[block].insts[index] = Inst::copy(result, source).at(consumer.location);
                let producer = &mut function.blocks[producer_block as usize].insts[position as usize];
                producer.modifiers = producer.modifiers.with(Field::Clamp, 1);
            }
            has_changed = true;
        }
    }
    has_changed
}

#[inline]
pub fn is_clamped(inst: &Inst) -> bool {
    inst.modifiers == Modifiers::NONE.with(Field::Clamp, 1)
}

/// A copy to a physical register is none: whoever reads that decides its bank.
#[inline]
pub fn is_consumer(function: &Function, inst: &Inst) -> bool {
    use Operation::*;
    match inst.operands[..] {
        [to @ Operand::Virtual { .. }, from @ Operand::Virtual { .. }, ..] if inst.opcode == Opcode::COPY => {
            function.target.has_feature(Feature::Agprs)
                && [to, from].map(|it| function.bank(it)) == [Some(Bank::Agpr), Some(Bank::Vgpr)]
        }
        [_, a, b, ..] => is_clamped(inst) && a == b && matches!(inst.operation(), V_MAX_F32 | V_MAX_F64),
        _ => false,
    }
}

fn can_absorb(producer: &Inst, consumer: &Inst) -> bool {
    let infos = producer.opcode.operands();
    let Some(result) = infos.first().filter(|_| producer.operands[0].as_use() == consumer.operands[1]) else {
        return false;
    };
    if infos.iter().any(|info| info.tied_to.is_some()) {
        false
    } else if consumer.opcode == Opcode::COPY {
        producer.is(OpFlags::VMEM | OpFlags::DS) && !producer.is(OpFlags::MAY_STORE) && result.accepts(Bank::Agpr)
    } else {
        // An integer operation's clamp saturates instead.
        producer.is(OpFlags::READS_MODE)
            && !producer.is(OpFlags::VOP3P | OpFlags::MAI | OpFlags::DPP | OpFlags::SDWA)
            && producer.opcode.has_field(Field::Clamp)
            && result.value_type == consumer.opcode.operands()[0].value_type
    }
}
