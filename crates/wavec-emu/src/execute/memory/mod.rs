//! Loads, stores and atomics.
//!
//! Every kind of instruction first turns its operands into a flat address for each lane, with LDS and scratch in their
//! apertures. One set of transfers then serves them all.

mod address;
mod arrival;
mod atomic;
mod atomic_functions;
mod counter;
mod formatted;
mod lds;
mod plain;
mod port;
mod scalar;
mod tensor;
mod transfer;
mod width;

use wavec_isa::OpFlags;

pub use address::scratch_descriptor;
pub use lds::Lds;
pub use port::Port;

use crate::check::Copier;
use crate::fault::Outcome;
use crate::state::decoded::Touch;
use crate::state::operands::Operands;

pub enum Access {
    Scalar(scalar::Load),
    Counter(counter::Counter),
    Arrival(address::Addressing, arrival::Arrival),
    Tensor(tensor::TensorCopy),
    Formatted(address::Addressing, formatted::Formatted),
    Vector(address::Addressing, transfer::Transfer),
}

impl Access {
    pub fn of(operands: Operands) -> Option<Access> {
        if operands.is(OpFlags::SMEM) {
            return scalar::Load::of(operands).map(Access::Scalar);
        } else if let Some(counter) = counter::Counter::of(operands) {
            return Some(Access::Counter(counter));
        } else if let Some(arrival) = arrival::Arrival::of(operands) {
            return Some(Access::Arrival(address::Addressing::of(operands)?, arrival));
        } else if let Some(copy) = tensor::TensorCopy::of(operands) {
            return Some(Access::Tensor(copy));
        } else if let Some(formatted) = formatted::Formatted::of(operands) {
            return Some(Access::Formatted(address::Addressing::of(operands)?, formatted));
        }
        let (addressing, transfer) = (address::Addressing::of(operands)?, transfer::Transfer::of(operands)?);
        Some(Access::Vector(addressing.scaled(operands, transfer.shape().bytes), transfer))
    }

    pub fn execute(&self, port: &mut Port) -> Outcome {
        match self {
            Access::Scalar(load) => load.execute(port),
            Access::Counter(counter) => counter.execute(port),
            Access::Arrival(addressing, arrival) => {
                let mut addresses = address::Addresses::new(port.wave.registers.exec());
                addressing.resolve(port, &mut addresses)?;
                arrival.execute(port, &addresses)
            }
            Access::Tensor(copy) => copy.execute(port),
            Access::Formatted(addressing, formatted) => {
                let mut addresses = address::Addresses::new(port.wave.registers.exec());
                addressing.resolve(port, &mut addresses)?;
                addresses.note(port, formatted.shape());
                formatted.execute(port, &addresses)
            }
            Access::Vector(addressing, transfer) => {
                let mut addresses = address::Addresses::new(port.wave.registers.exec());
                if addresses.lanes != 0 {
                    addressing.resolve(port, &mut addresses)?;
                    transfer.execute(port, &addresses)?;
                }
                addresses.note(port, transfer.shape());
                if matches!(transfer, transfer::Transfer::Async { .. }) {
                    port.wave.flights.start_copy(Copier::Lanes);
                }
                Ok(())
            }
        }
    }

    /// The halves of its data register that a memory instruction touches.
    pub fn halves(operands: Operands, is_load: bool) -> u16 {
        match width::movement(operands.operation()).map(|(width, _)| width) {
            Some(width) if width.half == Some(true) => Touch::HIGH,
            Some(width) if width.half.is_some() || (!is_load && width.bytes < 4) => Touch::LOW,
            _ => Touch::BOTH,
        }
    }
}
