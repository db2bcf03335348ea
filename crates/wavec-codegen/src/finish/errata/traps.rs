//! Where a wave may run past `s_trap 2`, it goes on to do the trap handler's work: it tells the host to abort its queue,
//! and halts. All the traps of a function share that code.

use smallvec::smallvec;
use wavec_isa::{Opcode, Reg};
use wavec_mir::{Block, BlockId, Function, Inst, Operand};

use crate::finish::edit::{simm16, with_simm16};

const ABORT_TRAP: u16 = 2;
const MESSAGE_INTERRUPT: u16 = 1;
const MESSAGE_GET_DOORBELL: i32 = 0x80;
/// An interrupt's payload: the queue's doorbell, and the cause.
const DOORBELL_BITS: i32 = 0x3ff;
const WAVE_ABORTED: i32 = 0x400;
const FATAL_HALT: u16 = 5;

pub fn halt_after_traps(function: &mut Function) {
    let report = BlockId(function.blocks.len() as u32);
    let halt = BlockId(report.0 + 1);
    let (jump, mut location) = (|to| Inst::new(Opcode::S_BRANCH, &[Operand::Block(to)]), None);
    for block in &mut function.blocks {
        let is_abort = |inst: &Inst| inst.opcode == Opcode::S_TRAP && simm16(inst) == ABORT_TRAP;
        let Some(index) = block.insts.iter().position(is_abort) else { continue };
        let here = *location.insert(block.insts[index].location);
        block.insts.truncate(index + 1);
        block.insts.push(jump(report).at(here));
        block.successors = smallvec![report];
    }
    let Some(location) = location else { return };
    // Only a privileged wave comes here, so it may use the trap handler's registers, and leave the rest for a debugger.
    let [m0, saved_m0, doorbell] = [Reg::M0, Reg::ttmp(2), Reg::ttmp(3)].map(|reg| Operand::phys(reg, 1));
    let interrupt = vec![
        Inst::new(Opcode::S_SENDMSG_RTN_B32, &[doorbell.as_def(), Operand::Imm(MESSAGE_GET_DOORBELL)]),
        Inst::new(Opcode::S_MOV_B32, &[saved_m0.as_def(), m0]),
        Inst::new(Opcode::S_AND_B32, &[doorbell.as_def(), doorbell, Operand::Imm(DOORBELL_BITS)]),
        Inst::new(Opcode::S_OR_B32, &[m0.as_def(), doorbell, Operand::Imm(WAVE_ABORTED)]),
        with_simm16(Opcode::S_SENDMSG, MESSAGE_INTERRUPT),
        Inst::new(Opcode::S_MOV_B32, &[m0.as_def(), saved_m0]),
    ];
    for insts in [interrupt, vec![with_simm16(Opcode::S_SETHALT, FATAL_HALT), jump(halt)]] {
        let insts = insts.into_iter().map(|inst| inst.at(location)).collect();
        function.blocks.push(Block { insts, successors: smallvec![halt], ..Block::default() });
    }
}
