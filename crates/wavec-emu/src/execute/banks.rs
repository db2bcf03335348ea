//! The banks of 256 VGPRs that the mode register chooses for each operand.

use wavec_isa::{Bank, Feature, Instruction, Reg, Target, Value, VgprMsbs};

use crate::state::registers::Mode;

/// The mode's bits, from the result's to the third source's.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Banks(u8);

impl Banks {
    /// The bits that count on a target.
    pub fn mask(target: Target) -> Banks {
        Banks(if target.has_feature(Feature::VgprBanks) { u8::MAX } else { 0 })
    }

    /// Those of them that a mode has.
    #[inline]
    pub fn of(self, mode: Mode) -> Banks {
        Banks(self.0 & (mode.0 >> Mode::FIRST_BANK_BIT) as u8)
    }

    /// The instruction with the whole numbers of its VGPRs.
    pub fn apply(self, mut instruction: Instruction) -> Instruction {
        // The mode has the result's bits first.
        let (opcode, msbs) = (instruction.opcode, VgprMsbs(self.0.rotate_right(2)));
        for (index, value) in instruction.operands_mut().iter_mut().enumerate().filter(|_| self.0 != 0) {
            if let Some(reg) = value.reg().filter(|reg| reg.bank() == Bank::Vgpr) {
                *value = Value::Reg(reg.plus(Reg::PER_BANK * u16::from(msbs.of_operand(opcode, index))));
            }
        }
        instruction
    }
}
