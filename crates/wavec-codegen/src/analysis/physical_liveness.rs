//! Which physical registers hold a value that may still be read, along the wave's edges.
//!
//! No pass of a usual compile needs this, so it is plain bit sets and a fixed point.

use wavec_isa::{Bank, OpFlags, Reg};
use wavec_mir::{Function, Inst, Operand, RegBits, RegFlags};

pub const VCC: Operand = Operand::phys(Reg::VCC_LO, 2);

/// Some registers of each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(RegBits<{ Reg::COUNT / 64 }>);

/// The dwords of a physical register. Other operands have none.
pub fn dwords_of(operand: Operand) -> impl Iterator<Item = Reg> {
    let (first, dwords) = operand.physical().unwrap_or((Reg(0), 0));
    (0..dwords).map(move |dword| first.plus(dword.into()))
}

impl Registers {
    pub fn contains(&self, reg: Reg) -> bool {
        self.0.contains(reg.0)
    }

    pub fn overlaps(&self, operand: Operand) -> bool {
        dwords_of(operand).any(|reg| self.contains(reg))
    }

    pub fn insert(&mut self, operand: Operand) {
        dwords_of(operand).for_each(|reg| self.0.insert(reg.0));
    }

    pub fn remove(&mut self, operand: Operand) {
        dwords_of(operand).for_each(|reg| self.0.remove(reg.0));
    }

    /// Says whether any register was new.
    pub fn include(&mut self, other: &Registers) -> bool {
        let before = std::mem::replace(self, Registers(self.0 | other.0));
        before != *self
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        let bank = |bank: Bank| self.0.iter().map(Reg).filter(move |reg| reg.bank() == bank);
        [Bank::Sgpr, Bank::Vgpr, Bank::Agpr].into_iter().flat_map(bank)
    }

    /// From what is live after `inst` to what is live before it. An implicit result may be written only in part, except
    /// by a call.
    pub fn step_back(&mut self, inst: &Inst) {
        let is_whole = |def: &Operand| inst.is(OpFlags::CALL) || !def.flags().contains(RegFlags::IMPLICIT);
        inst.defs().filter(is_whole).for_each(|def| self.remove(def));
        let implied = [
            (Operand::phys(Reg::SCC, 1), OpFlags::WRITES_SCC, OpFlags::READS_SCC),
            (VCC, OpFlags::WRITES_VCC, OpFlags::READS_VCC),
        ];
        for (register, writes, reads) in implied {
            if inst.is(reads) {
                self.insert(register);
            } else if inst.is(writes) {
                self.remove(register);
            }
        }
        inst.uses().filter(|read| !read.flags().contains(RegFlags::UNDEF)).for_each(|read| self.insert(read));
    }
}

/// For each block, what is live at its end.
pub fn live_out(function: &Function) -> Vec<Registers> {
    let (count, predecessors) = (function.blocks.len(), function.predecessors());
    let (mut sets, mut stale) =
        (vec![Registers::default(); count], (0..count).collect::<std::collections::BTreeSet<_>>());
    while let Some(index) = stale.pop_last() {
        let mut live = sets[index];
        function.blocks[index].insts.iter().rev().for_each(|inst| live.step_back(inst));
        stale.extend(predecessors[index].iter().map(|from| from.index()).filter(|&from| sets[from].include(&live)));
    }
    sets
}
