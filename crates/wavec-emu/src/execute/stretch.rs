//! A run of arithmetic under one exec mask and mode, whose registers are checked once for all its instructions.

use smallvec::SmallVec;

use super::alu::{Reach, Run};
use super::control::Control;
use super::op::{Action, Op};
use super::wave::Wave;
use crate::check::Queues;
use crate::state::registers::{EXEC, Mode, SCALARS};

/// In instructions. A wave's turn ends only between stretches.
const LONGEST: u32 = 64;

pub struct Stretch {
    pub instructions: u32,
    pub next_pc: u32,
    /// The bits of MODE that must be clear.
    unsupported_modes: u32,
    /// The registers whose old values count, and those that are written.
    inputs: SmallVec<[u16; 8]>,
    results: SmallVec<[u16; 8]>,
    runs: Box<[Run]>,
}

impl Stretch {
    /// The longest that starts at `first`, which is at `pc`. `fetch` gives the instruction at an address.
    pub fn new<'a>(first: &'a Op, mut pc: u32, fetch: impl Fn(u32) -> Option<&'a Op>) -> Option<Stretch> {
        let (mut inputs, mut results, mut runs) = (SmallVec::new(), SmallVec::new(), Vec::new());
        let (mut instructions, mut unsupported_modes, mut next) = (0, Mode::INDEXING, Some(first));
        while let Some(op) = next.filter(|op| op.queues == Queues::NONE) {
            let merges = match &op.action {
                Action::Alu(alu) if alu.reach == Reach::OwnLane && !alu.sets_mode => {
                    runs.push(alu.run.clone());
                    unsupported_modes |= alu.unsupported_modes;
                    alu.merges
                }
                Action::Control(Control::Nothing) if op.decoded.defs.is_empty() => false,
                _ => break,
            };
            let (uses, defs) = (&op.decoded.uses, &op.decoded.defs);
            for touch in uses.iter().chain(defs.iter().filter(|_| merges)) {
                let is_new = !results.contains(&touch.slot) && !inputs.contains(&touch.slot);
                inputs.extend(is_new.then_some(touch.slot));
            }
            for touch in defs {
                results.extend((!results.contains(&touch.slot)).then_some(touch.slot));
            }
            (instructions, pc) = (instructions + 1, op.decoded.next_pc);
            let sets_exec = defs.iter().any(|touch| usize::from(touch.slot) & !1 == EXEC);
            next = (instructions < LONGEST && !sets_exec).then(|| fetch(pc)).flatten();
        }
        let runs = runs.into();
        (instructions > 0).then_some(Stretch { instructions, next_pc: pc, unsupported_modes, inputs, results, runs })
    }

    /// Whether no register needs a closer look: none waits for a load, and all that is read is defined.
    #[inline(always)]
    pub fn suits(&self, wave: &Wave) -> bool {
        let (status, exec) = (&wave.shadow.status[..], wave.registers.exec());
        let mut doubts = u64::from(wave.registers.mode.0 & self.unsupported_modes);
        for slot in self.inputs.iter().map(|&slot| usize::from(slot)) {
            doubts |= u64::from(status[slot].pending) | status[slot].undefined & lanes(slot, exec);
        }
        self.results.iter().fold(doubts, |doubts, &slot| doubts | u64::from(status[usize::from(slot)].pending)) == 0
    }

    #[inline(always)]
    pub fn run(&self, wave: &mut Wave) {
        let (status, exec) = (&mut wave.shadow.status[..], wave.registers.exec());
        for slot in self.results.iter().map(|&slot| usize::from(slot)) {
            status[slot].undefined &= !lanes(slot, exec);
        }
        self.runs.iter().for_each(|run| run(&mut wave.registers));
        wave.pc = self.next_pc;
        wave.trace.executed += u64::from(self.instructions);
    }
}

/// The part of a register's status that an instruction under `exec` reaches.
#[inline(always)]
fn lanes(slot: usize, exec: u64) -> u64 {
    exec | u64::from(slot < SCALARS).wrapping_neg()
}
