//! Copies and constants of any size, as the target's moves.

use wavec_isa::{Bank, Form, Opcode, Operation, Reg, ValueType, inline_code};
use wavec_mir::Operand;

use super::Expansion;
use crate::{Error, Result};

impl Expansion<'_> {
    pub(super) fn copy(&mut self, to: Operand, from: Operand) -> Result<()> {
        let (Some((to_first, dwords)), Some((from_first, from_dwords))) = (to.physical(), from.physical()) else {
            let bits =
                from.constant().ok_or_else(|| Error::unsupported("only registers and constants can be copied"))?;
            self.constant(to, bits);
            return Ok(());
        };
        let (to, from) = (to.as_def(), from.as_use());
        match (to_first, from_first) {
            _ if to_first == from_first => {}
            (Reg::SCC, _) => self.put(
                [Opcode::S_CMP_LG_U32, Opcode::S_CMP_LG_U64][usize::from(from_dwords > 1)],
                &[from, Operand::Imm(0)],
            ),
            (_, Reg::SCC) if to_first.bank() == Bank::Sgpr => {
                let opcode = [Opcode::S_CSELECT_B32, Opcode::S_CSELECT_B64][usize::from(dwords > 1)];
                self.put(opcode, &[to, Operand::Imm(1), Operand::Imm(0)]);
            }
            _ if to_first.bank() == Bank::Sgpr && from_first.bank() != Bank::Sgpr => {
                return Err(Error::invalid("a vector register cannot be copied to a scalar one"));
            }
            _ => {
                let has_pairs = self.pair_move(to_first.bank(), from_first.bank()).is_some();
                // An aperture is one register of 64 bits, whatever its number.
                let is_aperture = (Reg::SHARED_BASE..=Reg::PRIVATE_LIMIT).contains(&from_first);
                let (start, mut offset) = (self.out.len(), 0);
                while offset < dwords {
                    let is_even = |first: Reg| first.plus(offset.into()).0.is_multiple_of(2);
                    let is_pair =
                        has_pairs && offset + 1 < dwords && is_even(to_first) && (is_even(from_first) || is_aperture);
                    let size = 1 + u8::from(is_pair);
                    self.move_one(to.part(offset, size), from.part(offset, size), from_first.bank());
                    offset += size;
                }
                // Where the two overlap, each register is read before it is written.
                if to_first > from_first {
                    self.out[start..].reverse();
                }
            }
        }
        Ok(())
    }

    fn pair_move(&self, to: Bank, from: Bank) -> Option<Opcode> {
        match (to, from) {
            (Bank::Sgpr, _) => Some(Opcode::S_MOV_B64),
            (Bank::Vgpr, Bank::Sgpr | Bank::Vgpr) => self.target.opcode(Operation::V_MOV_B64, Form::E32),
            _ => None,
        }
    }

    /// One dword, or a pair that [`Self::pair_move`] allows. A constant counts as scalar.
    fn move_one(&mut self, to: Operand, from: Operand, from_bank: Bank) {
        let bank = to.physical().map_or(Bank::Vgpr, |register| register.0.bank());
        let opcode = match (bank, from_bank, self.pair_move(bank, from_bank)) {
            (_, _, Some(pair)) if to.dwords() == 2 => pair,
            (Bank::Sgpr, ..) => Opcode::S_MOV_B32,
            (Bank::Vgpr, Bank::Agpr, _) => Opcode::V_ACCVGPR_READ_B32_e64,
            (Bank::Vgpr, ..) => Opcode::V_MOV_B32_e32,
            (Bank::Agpr, Bank::Agpr, _) => Opcode::V_ACCVGPR_MOV_B32,
            (Bank::Agpr, ..) => Opcode::V_ACCVGPR_WRITE_B32_e64,
        };
        self.put(opcode, &[to, from]);
    }

    pub(super) fn constant(&mut self, to: Operand, bits: u64) {
        let (to, bank) = (to.as_def(), to.physical().map_or(Bank::Vgpr, |register| register.0.bank()));
        let is_short =
            i32::try_from(bits as i64).is_ok_and(|small| small >= 0 || inline_code(bits, ValueType::I64).is_some());
        if to.dwords() == 2 && is_short && self.pair_move(bank, Bank::Sgpr).is_some() {
            return self.move_one(to, Operand::Imm(bits as i32), Bank::Sgpr);
        }
        for offset in 0..to.dwords().min(2) {
            self.move_one(to.part(offset, 1), Operand::Imm((bits >> (32 * offset)) as i32), Bank::Sgpr);
        }
    }
}
