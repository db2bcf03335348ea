//! Which physical registers hold a value that may still be read, along the wave's edges.
//!
//! No pass of a usual compile needs this, so it is plain bit sets and a fixed point.

use wavec_isa::{OpFlags, Reg};
use wavec_mir::{Function, Inst, Operand, RegFlags, RegSet};

pub const VCC: Operand = Operand::phys(Reg::VCC_LO, 2);

/// Some registers of each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers([RegSet; 3]);

/// The dwords of a physical register. Other operands have none.
pub fn dwords_of(operand: Operand) -> impl Iterator<Item = Reg> {
    let (first, dwords) = operand.physical().unwrap_or((Reg(0), 0));
    (0..dwords).map(move |dword| first.plus(dword.into()))
}

impl Registers {
    pub fn contains(&self, reg: Reg) -> bool {
        self.0[reg.bank() as usize].contains(reg.index())
    }

    pub fn overlaps(&self, operand: Operand) -> bool {
        dwords_of(operand).any(|reg| self.contains(reg))
    }

    pub fn insert(&mut self, operand: Operand) {
        dwords_of(operand).for_each(|reg| self.0[reg.bank() as usize].insert(reg.index()));
    }

    pub fn remove(&mut self, operand: Operand) {
        dwords_of(operand).for_each(|reg| self.0[reg.bank() as usize].remove(reg.index()));
    }

    /// Says whether any register was new.
    pub fn include(&mut self, other: &Registers) -> bool {
        let before = std::mem::replace(self, Registers(std::array::from_fn(|bank| self.0[bank] | other.0[bank])));
        before != *self
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        (0..Reg::COUNT as u16).map(Reg).filter(|&reg| self.contains(reg))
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
