//! How often each virtual register is read and written.

use wavec_mir::{Function, Operand};

use super::InstPosition;

#[derive(Clone, Copy, Default)]
struct Count {
    reads: u32,
    writes: u32,
    last_write: InstPosition,
}

/// Indexed by a register's first value.
pub struct Census(Vec<Count>);

/// The first value of the virtual register that `operand` is part of.
#[inline]
pub fn register_of(function: &Function, operand: Operand) -> Option<usize> {
    let Operand::Virtual { first, .. } = operand else { return None };
    Some(first.index() - usize::from(function.values[first.index()].offset))
}

impl Census {
    pub fn new(function: &Function) -> Census {
        let mut counts = vec![Count::default(); function.values.len()];
        for (number, block) in (0..).zip(&function.blocks) {
            for (index, inst) in (0..).zip(&block.insts) {
                for &operand in &inst.operands {
                    match register_of(function, operand).map(|register| &mut counts[register]) {
                        Some(count) if operand.is_def() => {
                            (count.writes, count.last_write) = (count.writes + 1, (number, index))
                        }
                        Some(count) => count.reads += 1,
                        None => {}
                    }
                }
            }
        }
        Census(counts)
    }

    pub fn only_write(&self, function: &Function, operand: Operand) -> Option<InstPosition> {
        let count = self.0[register_of(function, operand)?];
        (count.writes == 1).then_some(count.last_write)
    }

    pub fn reads(&self, function: &Function, operand: Operand) -> u32 {
        register_of(function, operand).map_or(0, |register| self.0[register].reads)
    }

    pub fn forget_read(&mut self, function: &Function, operand: Operand) {
        register_of(function, operand).into_iter().for_each(|register| self.0[register].reads -= 1);
    }
}
