//! The operands of inline assembly, each in the bank that its constraint and its value call for.

use smallvec::SmallVec;
use wavec_graph::{AsmOperand, Class, NodeId, Val};
use wavec_isa::{Bank, Opcode, Reg};
use wavec_mir::{Inst, Operand, RegFlags};

use super::{NOTHING, Selector};

/// An operand, with the value that it takes in.
type Bound = (AsmOperand, Option<Val>);

impl Selector<'_> {
    pub fn inline_asm(&mut self, id: NodeId) -> Operand {
        let (number, operands) = (self.graph[id].data as usize, self.asm_operands(id));
        let mut inst = Inst::new(Opcode::INLINEASM, &[Operand::Imm(number as i32)]);
        let place = |selector: &mut Self, bank: Bank, dwords: u8, fixed: Option<Reg>| {
            fixed.map_or_else(|| selector.register(bank, dwords), |first| Operand::phys(first, dwords))
        };
        for (index, &(operand, val)) in operands.iter().enumerate() {
            let operand = match operand {
                AsmOperand::Output { bank, dwords, fixed, is_early_clobber, .. } => {
                    let is_tied =
                        |other: &Bound| matches!(other.0, AsmOperand::Tied { output } if usize::from(output) == index);
                    let is_early = is_early_clobber && !operands.iter().any(is_tied);
                    let flags = if is_early { RegFlags::DEF | RegFlags::EARLY_CLOBBER } else { RegFlags::DEF };
                    place(self, bank, dwords, fixed).with_flags(flags)
                }
                AsmOperand::Input { bank, fixed, .. } => place(self, bank, self.dwords_of(val), fixed),
                AsmOperand::Tied { output } => inst.operands[usize::from(output) + 1].as_use(),
                AsmOperand::Immediate(number) => Operand::Imm(number),
                AsmOperand::Clobber { first, dwords } => Operand::phys(first, dwords)
                    .with_flags(RegFlags::DEF | RegFlags::IMPLICIT | RegFlags::EARLY_CLOBBER),
            };
            val.into_iter().for_each(|val| self.assign(operand, val));
            inst.operands.push(operand);
        }
        let outputs: SmallVec<[Operand; 4]> =
            inst.defs().filter(|output| !output.flags().contains(RegFlags::IMPLICIT)).collect();
        self.push(inst);
        for (index, output) in (0..).zip(outputs) {
            let bank = if self.function.bank(output) == Some(Bank::Sgpr) { Bank::Sgpr } else { Bank::Vgpr };
            let result = self.register(bank, output.dwords());
            self.copy(result, output.as_use());
            self.further_results.insert((id, index), result);
        }
        self.further_results.get(&(id, 0)).copied().unwrap_or(NOTHING)
    }

    fn dwords_of(&self, val: Option<Val>) -> u8 {
        val.map_or(0, |val| self.graph.shape(val).len())
    }

    /// A value that differs between lanes goes in VGPRs if its constraint allows.
    ///
    /// llc does the same for `s`. So does wavec where the instructions can read VGPRs. Where they cannot, the author knows
    /// that the lanes agree, and the first lane's value serves.
    fn asm_operands(&self, id: NodeId) -> Vec<Bound> {
        let (number, mut args) = (self.graph[id].data as usize, self.graph.args(id).iter().copied());
        let mut operands: Vec<Bound> = Vec::new();
        let mut doubtful = Vec::new();
        for (index, mut operand) in self.graph.asm_operands[number].iter().copied().enumerate() {
            let takes_value = matches!(operand, AsmOperand::Input { .. } | AsmOperand::Tied { .. });
            let val = if takes_value { args.next() } else { None };
            let diverges = val.is_some_and(|val| self.uniformity.class(val) == Class::Divergent);
            match &mut operand {
                AsmOperand::Output { bank: bank @ Bank::Sgpr, .. }
                    if self.uniformity.class_of_asm_output(self.graph, id, index as u8) == Class::Divergent =>
                {
                    *bank = Bank::Vgpr;
                }
                AsmOperand::Input { bank: bank @ Bank::Sgpr, fixed: None, is_any_bank } if diverges => {
                    if *is_any_bank {
                        *bank = Bank::Vgpr
                    } else {
                        doubtful.push(index)
                    }
                }
                _ => {}
            }
            operands.push((operand, val));
        }
        for index in doubtful {
            let in_vgprs = AsmOperand::Input { bank: Bank::Vgpr, fixed: None, is_any_bank: false };
            let in_sgprs = std::mem::replace(&mut operands[index].0, in_vgprs);
            if !self.would_assemble(number, &operands) {
                operands[index].0 = in_sgprs;
            }
        }
        operands
    }

    fn would_assemble(&self, number: usize, operands: &[Bound]) -> bool {
        let mut trial = Inst::new(Opcode::INLINEASM, &[NOTHING]);
        let any =
            |bank: Bank, dwords: u8, fixed: Option<Reg>| Operand::phys(fixed.unwrap_or(Reg::new(bank, 0)), dwords);
        for &(operand, val) in operands {
            trial.operands.push(match operand {
                AsmOperand::Output { bank, dwords, fixed, .. } => any(bank, dwords, fixed),
                AsmOperand::Input { bank, fixed, .. } => any(bank, self.dwords_of(val), fixed),
                AsmOperand::Tied { output } => trial.operands[usize::from(output) + 1],
                AsmOperand::Immediate(number) => Operand::Imm(number),
                AsmOperand::Clobber { first, dwords } => Operand::phys(first, dwords),
            });
        }
        crate::finish::assembles(&trial, &self.function.inline_asm[number].text, self.target)
    }
}
