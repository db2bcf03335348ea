//! Adding instructions to a block in one sweep.

use wavec_isa::{Opcode, Reg};
use wavec_mir::{Inst, Location, Operand};

/// New instructions for one block, each with the index of the old one that it goes before.
#[derive(Default)]
pub struct Insertions {
    pending: Vec<(usize, Inst)>,
}

impl Insertions {
    /// Indices must not decrease. The block's length stands for its end.
    #[inline]
    pub fn before(&mut self, index: usize, inst: Inst) {
        self.pending.push((index, inst));
    }

    pub fn latest(&mut self) -> Option<&mut (usize, Inst)> {
        self.pending.last_mut()
    }

    /// A new instruction without a location takes that of the one that it goes before.
    pub fn apply(&mut self, insts: &mut Vec<Inst>) {
        if self.pending.is_empty() {
            return;
        }
        let last = insts.last().map_or(Location::NONE, |inst| inst.location);
        let room = Vec::with_capacity(insts.len() + self.pending.len());
        let (mut old, mut moved) = (std::mem::replace(insts, room).into_iter(), 0);
        for (index, inst) in self.pending.drain(..) {
            insts.extend(old.by_ref().take(index - std::mem::replace(&mut moved, index)));
            let next = old.as_slice().first().map_or(last, |next| next.location);
            insts.push(if inst.location == Location::NONE { inst.at(next) } else { inst });
        }
        insts.extend(old);
    }
}

/// An instruction whose operand is a `simm16`.
pub fn with_simm16(opcode: Opcode, simm16: u16) -> Inst {
    let operands = [Operand::phys(Reg::NULL, 1), Operand::Imm(simm16.into())];
    Inst::new(opcode, &operands[2 - opcode.operands().len()..])
}

/// The last constant among the operands.
pub fn simm16(inst: &Inst) -> u16 {
    inst.operands.iter().rev().find_map(|operand| operand.constant()).unwrap_or(0) as u16
}
