//! Expands copies, and the other pseudo instructions that had to stay whole while registers were allocated.

use wavec_isa::{Bank, Form, Generation, Opcode, Operation, Reg, Target};
use wavec_mir::{Function, Inst, Operand, RegFlags};

use crate::late::edit::Insertions;

/// The modes of `s_set_gpr_idx_on`.
const INDEX_SOURCE: i32 = 1;
const INDEX_RESULT: i32 = 8;

pub fn expand_pseudos(function: &mut Function) {
    let target = function.target;
    let is_pseudo = |inst: &Inst| {
        matches!(
            inst.opcode,
            Opcode::COPY
                | Opcode::IMPLICIT_DEF
                | Opcode::SCHED_BARRIER
                | Opcode::SI_PC_ADD_REL_OFFSET
                | Opcode::V_INDIRECT_REG_READ_GPR_IDX_B32_V32
                | Opcode::V_INDIRECT_REG_WRITE_GPR_IDX_B32_V32
        )
    };
    let (mut expansion, mut longer) = (Vec::new(), Insertions::default());
    for block in &mut function.blocks {
        block.lane_successors.clear();
        // Most of them become one instruction or none, which needs no second list.
        let mut kept = 0;
        block.insts.retain_mut(|inst| {
            if is_pseudo(inst) {
                expand(target, inst, &mut expansion);
                expansion.iter_mut().for_each(|new| new.location = inst.location);
                let Some(last) = expansion.pop() else { return false };
                expansion.drain(..).for_each(|earlier| longer.before(kept, earlier));
                *inst = last;
            }
            kept += 1;
            true
        });
        longer.apply(&mut block.insts);
    }
}

fn expand(target: Target, inst: &Inst, out: &mut Vec<Inst>) {
    let mut push = |opcode: Opcode, operands: &[Operand]| out.push(Inst::new(opcode, operands));
    let implicit = |operand: Operand| operand.with_flags(operand.flags() | RegFlags::IMPLICIT);
    match (inst.opcode, &inst.operands[..]) {
        (Opcode::COPY, &[to, from]) => copy(target, to, from, out),
        (Opcode::SI_PC_ADD_REL_OFFSET, &[address, low_part, high_part]) => {
            let (low, high) = (address.part(0, 1), address.part(1, 1));
            push(Opcode::S_GETPC_B64, &[address]);
            // gfx12 extends the 48 bits of the program counter with zeros.
            if target.generation() == Generation::Gfx12 {
                push(Opcode::S_SEXT_I32_I16, &[high, high.as_use()]);
            }
            push(Opcode::S_ADD_U32, &[low, low.as_use(), low_part]);
            push(Opcode::S_ADDC_U32, &[high, high.as_use(), high_part]);
        }
        (Opcode::V_INDIRECT_REG_READ_GPR_IDX_B32_V32, &[result, vector, index]) => {
            let operands = [result, vector.part(0, 1), implicit(vector)];
            indexed(
                target,
                index,
                INDEX_SOURCE,
                [Opcode::V_MOV_B32_indirect_read, Opcode::V_MOVRELS_B32_e32],
                &operands,
                out,
            );
        }
        (Opcode::V_INDIRECT_REG_WRITE_GPR_IDX_B32_V32, &[result, vector, element, index]) => {
            let operands = [vector.part(0, 1), element, implicit(result), implicit(vector)];
            indexed(
                target,
                index,
                INDEX_RESULT,
                [Opcode::V_MOV_B32_indirect_write, Opcode::V_MOVRELD_B32_e32],
                &operands,
                out,
            );
        }
        _ => {}
    }
}

fn indexed(
    target: Target,
    index: Operand,
    mode: i32,
    [in_region, relative]: [Opcode; 2],
    operands: &[Operand],
    out: &mut Vec<Inst>,
) {
    if target.is_rdna() {
        out.push(Inst::new(Opcode::S_MOV_B32, &[Operand::phys(Reg::M0, 1).as_def(), index]));
        out.push(Inst::new(relative, operands));
    } else {
        out.push(Inst::new(Opcode::S_SET_GPR_IDX_ON, &[index, Operand::Imm(mode)]));
        out.extend([Inst::new(in_region, operands), Inst::new(Opcode::S_SET_GPR_IDX_OFF, &[])]);
    }
}

fn copy(target: Target, to: Operand, from: Operand, out: &mut Vec<Inst>) {
    let (Some((to_first, dwords)), Some((from_first, _))) = (to.physical(), from.physical()) else { return };
    if to_first == from_first {
        return;
    }
    let (narrow, wide) = match (to_first.bank(), from_first.bank()) {
        (Bank::Sgpr, _) => (Opcode::S_MOV_B32, Some(Opcode::S_MOV_B64)),
        (Bank::Vgpr, Bank::Agpr) => (Opcode::V_ACCVGPR_READ_B32_e64, None),
        (Bank::Vgpr, _) => (Opcode::V_MOV_B32_e32, target.opcode(Operation::V_MOV_B64, Form::E32)),
        (Bank::Agpr, Bank::Agpr) => (Opcode::V_ACCVGPR_MOV_B32, None),
        (Bank::Agpr, _) => (Opcode::V_ACCVGPR_WRITE_B32_e64, None),
    };
    // An aperture is one register of 64 bits.
    let is_even = |offset: u8| {
        (to_first.0 + u16::from(offset)) % 2 == 0
            && ((from_first.0 + u16::from(offset)) % 2 == 0
                || from_first == Reg::SHARED_BASE
                || from_first == Reg::PRIVATE_BASE)
    };
    let (start, mut offset) = (out.len(), 0);
    while offset < dwords {
        let (opcode, size) =
            wide.filter(|_| offset + 1 < dwords && is_even(offset)).map_or((narrow, 1), |wide| (wide, 2));
        out.push(Inst::new(opcode, &[to.part(offset, size), from.part(offset, size)]));
        offset += size;
    }
    // Where the two overlap, each register is read before it is written.
    if to_first > from_first {
        out[start..].reverse();
    }
}
