//! The banks of 256 VGPRs that the mode register chooses for each operand.

use wavec_isa::{Bank, Feature, Instruction, OpFlags, Role, Target, Value};

use crate::state::registers::Mode;

/// The mode's bits, from the result's to the third source's.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Banks(u8);

const RESULT: u8 = 0;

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
        let (opcode, infos) = (instruction.opcode, instruction.opcode.operands());
        for (index, value) in instruction.operands_mut().iter_mut().enumerate().filter(|_| self.0 != 0) {
            let index = infos[index].tied_to.map_or(index, usize::from);
            let follows_factor = index > 0 && infos[index - 1].role == Role::Imm;
            let pair = match infos[index].role {
                Role::ScaleSrc0 | Role::ScaleSrc1 => continue,
                Role::Src0 | Role::Src0X | Role::Src0Y | Role::Src0Out | Role::Addr | Role::Vaddr => 1,
                Role::Src1 | Role::Src1X | Role::Src1Y if follows_factor => 3,
                Role::Src1 | Role::Src1X | Role::Src1Y | Role::Data0 => 2,
                Role::Vdata if !opcode.is(OpFlags::BUFFER) => 2,
                Role::Src2 | Role::Src2X | Role::Src2Y | Role::Data1 => 3,
                _ => RESULT,
            };
            if let Some(reg) = value.reg().filter(|reg| reg.bank() == Bank::Vgpr) {
                *value = Value::Reg(reg.plus(256 * u16::from(self.0 >> (2 * pair) & 3)));
            }
        }
        instruction
    }
}
