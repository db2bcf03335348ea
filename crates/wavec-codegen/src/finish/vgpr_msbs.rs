//! Inserts the `s_set_vgpr_msb` instructions through which operands reach the VGPRs past 256.
//!
//! Runs after the last pass that adds or moves a vector instruction. The bits are zero between blocks and at calls. A switch
//! also sets the bits that only later instructions need, so it serves for as long as any one mode can.

use wavec_isa::{Feature, OpFlags, Opcode, Operation, VgprMsbs};
use wavec_mir::{Function, Inst};

use super::edit::{Insertions, simm16, with_simm16};
use crate::{Error, Result};

const ALL_ZERO: (VgprMsbs, u8) = (VgprMsbs(0), u8::MAX);

pub fn set_vgpr_msbs(function: &mut Function) -> Result<()> {
    if !function.target.has_feature(Feature::VgprBanks) {
        return Ok(());
    }
    for block in &mut function.blocks {
        let mut switches = Switches { insertions: Insertions::default(), mode: 0, settled: u8::MAX, mode_write: None };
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

/// The mode that an instruction needs, and which of its bits matter.
pub(super) fn needed(inst: &Inst) -> Option<(VgprMsbs, u8)> {
    VgprMsbs::needed(inst.opcode, inst.operands.iter().map(|operand| Some(operand.physical()?.0)))
}

fn names_mode(inst: &Inst) -> bool {
    use Operation::*;
    const MODE: u16 = 1;
    matches!(inst.operation(), S_GETREG_B32 | S_SETREG_B32 | S_SETREG_IMM32_B32) && simm16(inst) & 63 == MODE
}

struct Switches {
    insertions: Insertions,
    mode: u8,
    /// The bits that instructions have counted on since the latest switch. That may still change the others.
    settled: u8,
    /// The index that follows the latest `s_setreg` of the mode.
    mode_write: Option<usize>,
}

impl Switches {
    fn require(&mut self, index: usize, (VgprMsbs(bits), mask): (VgprMsbs, u8)) {
        let (mode, wrong) = (self.mode & !mask | bits, (self.mode ^ bits) & mask);
        if wrong & self.settled != 0 {
            self.switch(index, mode);
        } else if let Some((_, latest)) = self.insertions.latest().filter(|_| wrong != 0) {
            *latest = with_simm16(Opcode::S_SET_VGPR_MSB, simm16(latest) & 0xff00 | u16::from(mode));
        }
        (self.mode, self.settled) = (mode, self.settled | mask);
    }

    fn switch(&mut self, index: usize, mode: u8) {
        // The hardware drops a switch that comes straight after a write of the mode.
        if self.mode_write.take() == Some(index) {
            self.insertions.before(index, with_simm16(Opcode::S_NOP, 0));
        }
        // The high byte tells a trap handler what the mode was.
        self.insertions.before(index, with_simm16(Opcode::S_SET_VGPR_MSB, u16::from_le_bytes([mode, self.mode])));
        self.settled = 0;
    }

    /// Whichever field it names, a write of the mode may take these bits from bits 12 to 19 of its value.
    fn follow_mode_write(&mut self, index: usize, write: &Inst) {
        self.mode_write = Some(index + 1);
        if write.operands[0].constant().is_none_or(|value| value >> 12 & 0xff != 0) {
            self.switch(index + 1, 0);
        }
    }
}
