//! Instructions that only read and write registers. Each is decoded once, into a closure.

mod compare;
mod convert;
mod direct;
mod divide;
mod dot;
mod integer;
mod kernel;
mod lanes;
mod matrix;
mod modifiers;
mod packed;
mod real;
mod real_functions;
mod scalar;
mod small_floats;
#[cfg(test)]
mod tests;
mod usual;
mod vector;

use std::sync::Arc;

use wavec_isa::{Field, OpFlags, Operation};

pub use compare::is_compare;

use crate::state::operands::Operands;
use crate::state::registers::Registers;

/// Which lanes of its vector operands an instruction looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Each active lane reads and writes itself.
    OwnLane,
    /// It may read any lane, and may leave an active lane as it was.
    OtherLanes,
    /// It reads and writes every lane, active or not.
    WholeWave,
}

pub type Run = Arc<dyn Fn(&mut Registers) + Send + Sync>;

pub struct Alu {
    pub run: Run,
    pub reach: Reach,
    /// Part of the result register's old value may survive.
    pub merges: bool,
    /// The bits of MODE that must be clear: the host rounds this operation, and only to nearest.
    pub unsupported_modes: u32,
    pub sets_mode: bool,
}

impl Alu {
    fn new(run: impl Fn(&mut Registers) + Send + Sync + 'static) -> Alu {
        Alu { run: Arc::new(run), reach: Reach::OwnLane, merges: false, unsupported_modes: 0, sets_mode: false }
    }

    fn reaching(self, reach: Reach) -> Alu {
        Alu { reach, merges: reach == Reach::OtherLanes, ..self }
    }

    /// `next` is the address of the instruction that follows.
    pub fn prepare(operands: Operands, next: u64) -> Option<Alu> {
        if operands.is(OpFlags::SALU) || scalar::is_transcendental(operands.operation()) {
            scalar::prepare(operands, next)
        } else if operands.is(OpFlags::MFMA | OpFlags::WMMA | OpFlags::SWMMAC) {
            matrix::prepare(operands)
        } else {
            [lanes::prepare, packed::prepare, vector::prepare, small_floats::prepare, dot::prepare]
                .iter()
                .find_map(|family| family(operands))
        }
    }
}

/// What a vector operation, or a scalar one on floats, computes in a lane.
fn kernel(operation: Operation, operands: Operands) -> Option<kernel::Kernel> {
    let defined = definition(operation, operands)?;
    Some(match usual::kernel(operation).filter(|_| !defined.saturates || operands.field(Field::Clamp) == 0) {
        Some(usual) => defined.but_usually(usual),
        None => defined,
    })
}

fn definition(operation: Operation, operands: Operands) -> Option<kernel::Kernel> {
    let families = [integer::kernel, real::kernel, compare::kernel, convert::kernel, divide::kernel, dot::kernel];
    families.iter().find_map(|family| family(operation, operands))
}
