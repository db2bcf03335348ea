//! Barriers that lie in LDS. Each arrival counts one down; past zero, the count starts again and the phase changes.

use wavec_isa::{Operation, Role};

use super::Port;
use super::address::Addresses;
use super::port::Data;
use crate::check::{AccessKind, Accessor, Copier};
use crate::fault::Outcome;
use crate::state::operands::Operands;
use crate::state::registers::lanes_in;

/// The count's bits, below the phase. The width is configurable, and Triton expects this one.
const COUNT: u32 = (1 << 29) - 1;

pub enum Arrival {
    /// With the rows of its step and of the old state.
    Returning { step: usize, result: usize },
    /// After the wave's asynchronous loads.
    Deferred,
}

impl Arrival {
    pub fn of(operands: Operands) -> Option<Arrival> {
        match operands.operation() {
            Operation::DS_ATOMIC_BARRIER_ARRIVE_RTN_B64 => {
                Some(Arrival::Returning { step: operands.row(Role::Data0)?, result: operands.row(Role::Vdst)? })
            }
            Operation::DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 => Some(Arrival::Deferred),
            _ => None,
        }
    }

    pub fn execute(&self, port: &mut Port, addresses: &Addresses) -> Outcome {
        let Arrival::Returning { step, result } = *self else {
            port.wave.flights.wait_for_copies(Copier::Lanes, 0);
            return lanes_in(addresses.lanes).try_for_each(|lane| arrive(port, addresses.of[lane], 1, lane).map(drop));
        };
        for lane in lanes_in(addresses.lanes) {
            let old = arrive(port, addresses.of[lane], port.wave.registers.vector[step][lane], lane)?;
            for dword in 0..2 {
                port.wave.registers.vector[result + dword][lane] = old.dwords[dword];
                port.wave.shadow.set(result + dword, lane, old.undefined[dword]);
            }
        }
        Ok(())
    }
}

/// Returns the barrier as it was.
pub fn arrive(port: &mut Port, address: u64, step: u32, lane: usize) -> Outcome<Data> {
    port.lds.history.meet_others(port.wave.progress());
    let change = |old: u64| {
        let state = (old as u32).wrapping_sub(step);
        let is_complete = state & COUNT > COUNT / 2;
        old >> 32 << 32 | u64::from(if is_complete { state & !COUNT | (old >> 32) as u32 & 0xffff } else { state })
    };
    let by = Accessor::new(port.wave.progress(), AccessKind::Atomic, &port.dispatch.races);
    port.update(address, 8, change, 0, lane, &by)
}
