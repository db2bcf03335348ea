//! The two highest bits of each VGPR operand, which are in the mode register on a processor with 1,024 VGPRs.

use crate::{Bank, OpFlags, Opcode, Reg, Role};

/// As `s_set_vgpr_msb` spells them: two bits for each of the three sources, from the lowest, and then the result's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VgprMsbs(pub u8);

impl VgprMsbs {
    /// The bits that count for an operand.
    pub fn of_operand(self, opcode: Opcode, index: usize) -> u8 {
        opcode.msb_place(index).map_or(0, |place| self.0 >> place & 3)
    }

    /// What an instruction's operands need, and which bits they need at all. `None` if no mode serves all of them.
    pub fn needed(opcode: Opcode, operands: impl Iterator<Item = Option<Reg>>) -> Option<(VgprMsbs, u8)> {
        let (mut bits, mut mask) = (0, 0);
        for (index, reg) in operands.take(opcode.operands().len()).enumerate() {
            let Some(reg) = reg.filter(|reg| reg.bank() == Bank::Vgpr) else { continue };
            match opcode.msb_place(index) {
                Some(place) if (bits ^ reg.msbs() << place) & mask & 3 << place == 0 => {
                    (bits, mask) = (bits | reg.msbs() << place, mask | 3 << place);
                }
                None if reg.msbs() == 0 => {}
                _ => return None,
            }
        }
        Some((VgprMsbs(bits), mask))
    }
}

impl Opcode {
    /// Where an operand's bits are in [`VgprMsbs`]. `None` for one that reaches only the first 256 VGPRs.
    pub fn msb_place(self, index: usize) -> Option<u8> {
        let infos = self.operands();
        let index = infos.get(index)?.tied_to.map_or(index, usize::from);
        let follows_factor = index > 0 && infos[index - 1].role == Role::Imm;
        Some(match infos[index].role {
            Role::ScaleSrc0 | Role::ScaleSrc1 => return None,
            Role::Src0 | Role::Src0X | Role::Src0Y | Role::Src0Out | Role::Addr | Role::Vaddr => 0,
            Role::Src1 | Role::Src1X | Role::Src1Y if follows_factor => 4,
            Role::Src1 | Role::Src1X | Role::Src1Y | Role::Data0 => 2,
            Role::Vdata if !self.is(OpFlags::BUFFER) => 2,
            Role::Src2 | Role::Src2X | Role::Src2Y | Role::Data1 => 4,
            _ => 6,
        })
    }
}
