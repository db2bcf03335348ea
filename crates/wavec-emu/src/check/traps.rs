//! `trap`: every trap stops the run, and the message tells one that hardware could run past.

use wavec_isa::{Erratum, Instruction, OpFlags, Opcode, Role, Target, Value};

use crate::fault::{FaultKind, Stop};
use crate::state::decoded::Decoded;

const ABORT_TRAP: u16 = 2;
const MESSAGE_INTERRUPT: u16 = 1;
/// The most instructions from a trap to its halt.
const REACH: usize = 64;

/// `fetch` gives the instruction at a program counter, and where the next one starts.
pub fn trap_fault(op: &Decoded, target: Target, fetch: impl Fn(u32) -> Option<(Instruction, u32)>) -> Box<Stop> {
    let is_abort = op.instruction.opcode == Opcode::S_TRAP
        && op.instruction.operand(Role::Simm16) == Some(Value::Constant(ABORT_TRAP.into()));
    let erratum = Erratum::IgnoredTrap;
    if is_abort && target.has_erratum(erratum) && !interrupts_and_halts(op.next_pc, fetch) {
        let problem = "a privileged wave would run on, since no interrupt and halt follow";
        return Stop::new(FaultKind::Trap, format!("the kernel trapped ({}: {problem})", erratum.name()));
    }
    Stop::new(FaultKind::Trap, "the kernel trapped")
}

fn interrupts_and_halts(mut pc: u32, fetch: impl Fn(u32) -> Option<(Instruction, u32)>) -> bool {
    let mut has_interrupted = false;
    for _ in 0..REACH {
        let Some((instruction, next)) = fetch(pc) else { break };
        let simm16 = if let Some(Value::Constant(bits)) = instruction.operand(Role::Simm16) { bits as u16 } else { 0 };
        pc = next;
        match instruction.opcode {
            Opcode::S_SENDMSG => has_interrupted |= simm16 == MESSAGE_INTERRUPT,
            Opcode::S_SETHALT => return has_interrupted && simm16 != 0,
            Opcode::S_BRANCH => pc = next.wrapping_add_signed(4 * i32::from(simm16 as i16)),
            // The start of a long branch, which this does not follow.
            Opcode::S_GETPC_B64 => return true,
            opcode if opcode.is(OpFlags::TERMINATOR | OpFlags::CALL) => break,
            _ => {}
        }
    }
    false
}
