//! `ds_append` and `ds_consume`: one atomic step for the whole wave, by the number of its active lanes.

use wavec_isa::{Field, Operation, Role};

use super::Port;
use crate::check::{AccessKind, Accessor};
use crate::fault::Outcome;
use crate::state::SHARED_APERTURE;
use crate::state::operands::Operands;
use crate::state::registers::{M0, lanes_in};

pub struct Counter {
    row: usize,
    offset: u32,
    step: i64,
}

impl Counter {
    pub fn of(operands: Operands) -> Option<Counter> {
        let step = match operands.operation() {
            _ if operands.field(Field::Gds) != 0 => return None,
            Operation::DS_APPEND => 1,
            Operation::DS_CONSUME => -1,
            _ => return None,
        };
        Some(Counter { row: operands.row(Role::Vdst)?, offset: operands.offset() as u32, step })
    }

    /// M0 counts in the address, as llc's code needs, though the manuals leave it out.
    pub fn execute(&self, port: &mut Port) -> Outcome {
        port.wave.shadow.require_scalar(M0, "an address", &port.dispatch.program.allocation)?;
        let (exec, by) =
            (port.wave.registers.exec(), Accessor::new(port.wave.progress(), AccessKind::Atomic, &port.dispatch.races));
        let Some(first) = lanes_in(exec).next() else { return Ok(()) };
        let address = SHARED_APERTURE | u64::from(port.wave.registers.scalar[M0].wrapping_add(self.offset));
        let change = |old: u64| old.wrapping_add_signed(self.step * i64::from(exec.count_ones()));
        let old = port.update(address, 4, change, 0, first, &by)?;
        for lane in lanes_in(exec) {
            port.wave.registers.vector[self.row][lane] = old.dwords[0];
            port.wave.shadow.set(self.row, lane, old.undefined[0]);
        }
        Ok(())
    }
}
