//! Inserts the `s_set_vgpr_msb` instructions through which operands reach the VGPRs past 256.
//!
//! The bits are zero between blocks and at calls. A switch also sets the bits that only later instructions need, so it
//! serves for as long as any one mode can.

use wavec_isa::{Feature, OpFlags, Opcode, Operation, VgprMsbs};
use wavec_mir::{Function, Inst};

use super::edit::{Insertions, simm16, with_simm16};
use super::reorder::{depends, may_be_passed};
use crate::{Error, Result};

/// A mode, and which of its bits matter.
type Need = (VgprMsbs, u8);

const ALL_ZERO: Need = (VgprMsbs(0), u8::MAX);

/// How far an instruction moves up to save a switch, and how many may pass the one that needs it.
const WINDOW: usize = 16;
const MOST_OVERTAKERS: usize = 6;

/// Before a switch, runs what follows it and needs none.
pub fn group_by_vgpr_msbs(function: &mut Function) {
    if !function.target.has_feature(Feature::VgprBanks) {
        return;
    }
    for insts in function.blocks.iter_mut().map(|block| &mut block.insts) {
        let (mut mode, mut overtakers) = (Mode::ZERO, 0);
        for index in 0..insts.len() {
            let suits = |inst: &Inst| needed(inst).is_some_and(|need| mode.allows(need));
            let found =
                (overtakers < MOST_OVERTAKERS && !suits(&insts[index])).then(|| overtaker(&insts[index..], suits));
            overtakers = found.flatten().map_or(0, |at| {
                insts[index..=index + at].rotate_right(1);
                overtakers + 1
            });
            mode = needed(&insts[index]).map_or(mode, |need| mode.serving(need));
        }
    }
}

fn overtaker(code: &[Inst], suits: impl Fn(&Inst) -> bool) -> Option<usize> {
    const ACCESSES: OpFlags = OpFlags::MAY_LOAD.union(OpFlags::MAY_STORE);
    let movable = code.iter().take(WINDOW).take_while(|inst| may_be_passed(inst)).count();
    (1..movable).find(|&at| {
        let (inst, is_access) = (&code[at], code[at].is(ACCESSES));
        let is_in_the_way = |passed: &Inst| is_access && passed.is(ACCESSES) || depends(inst, passed);
        !inst.is(OpFlags::SALU | OpFlags::SMEM) && suits(inst) && !code[..at].iter().any(is_in_the_way)
    })
}

/// Runs after the last pass that adds or moves a vector instruction.
pub fn set_vgpr_msbs(function: &mut Function) -> Result<()> {
    if !function.target.has_feature(Feature::VgprBanks) {
        return Ok(());
    }
    for block in &mut function.blocks {
        let mut switches = Switches { insertions: Insertions::default(), mode: Mode::ZERO, mode_write: None };
        for (index, inst) in block.insts.iter().enumerate().filter(|(_, inst)| !inst.is(OpFlags::META)) {
            let need = match inst.opcode {
                Opcode::S_ENDPGM => continue,
                Opcode::S_CLAUSE | Opcode::S_SET_VGPR_MSB => ALL_ZERO,
                _ if inst.is(OpFlags::TERMINATOR | OpFlags::CALL) || names_mode(inst) => ALL_ZERO,
                _ => needed(inst).ok_or_else(|| {
                    Error::unsupported(format!("no mode reaches all the VGPRs of a `{}`", inst.opcode.name()))
                })?,
            };
            switches.require(index, need);
            if names_mode(inst) && inst.operation() != Operation::S_GETREG_B32 {
                switches.follow_mode_write(index, inst);
            }
        }
        if block.insts.last().is_none_or(|last| last.opcode != Opcode::S_ENDPGM) {
            switches.require(block.insts.len(), ALL_ZERO);
        }
        switches.insertions.apply(&mut block.insts);
    }
    Ok(())
}

pub(super) fn needed(inst: &Inst) -> Option<Need> {
    VgprMsbs::needed(inst.opcode, inst.operands.iter().map(|operand| Some(operand.physical()?.0)))
}

fn names_mode(inst: &Inst) -> bool {
    use Operation::*;
    const MODE: u16 = 1;
    matches!(inst.operation(), S_GETREG_B32 | S_SETREG_B32 | S_SETREG_IMM32_B32) && simm16(inst) & 63 == MODE
}

#[derive(Clone, Copy)]
struct Mode {
    bits: u8,
    /// The bits that instructions have counted on since the latest switch. That may still change the others.
    settled: u8,
}

impl Mode {
    const ZERO: Mode = Mode { bits: 0, settled: u8::MAX };

    fn allows(self, (VgprMsbs(bits), mask): Need) -> bool {
        (self.bits ^ bits) & mask & self.settled == 0
    }

    /// After a switch, if that takes one.
    fn serving(self, need @ (VgprMsbs(bits), mask): Need) -> Mode {
        Mode { bits: self.bits & !mask | bits, settled: mask | if self.allows(need) { self.settled } else { 0 } }
    }
}

struct Switches {
    insertions: Insertions,
    mode: Mode,
    /// The index that follows the latest `s_setreg` of the mode.
    mode_write: Option<usize>,
}

impl Switches {
    fn require(&mut self, index: usize, need: Need) {
        let mode = self.mode.serving(need);
        if !self.mode.allows(need) {
            self.switch(index, mode.bits);
        } else if let Some((_, latest)) = self.insertions.latest().filter(|_| mode.bits != self.mode.bits) {
            *latest = with_simm16(Opcode::S_SET_VGPR_MSB, simm16(latest) & 0xff00 | u16::from(mode.bits));
        }
        self.mode = mode;
    }

    fn switch(&mut self, index: usize, bits: u8) {
        // The hardware drops a switch that comes straight after a write of the mode.
        if self.mode_write.take() == Some(index) {
            self.insertions.before(index, with_simm16(Opcode::S_NOP, 0));
        }
        // The high byte tells a trap handler what the mode was.
        self.insertions.before(index, with_simm16(Opcode::S_SET_VGPR_MSB, u16::from_le_bytes([bits, self.mode.bits])));
        self.mode = Mode { bits, settled: 0 };
    }

    /// Whichever field it names, a write of the mode may take these bits from bits 12 to 19 of its value.
    fn follow_mode_write(&mut self, index: usize, write: &Inst) {
        self.mode_write = Some(index + 1);
        if write.operands[0].constant().is_none_or(|value| value >> 12 & 0xff != 0) {
            self.switch(index + 1, 0);
        }
    }
}
