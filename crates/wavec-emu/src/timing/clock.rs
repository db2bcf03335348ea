//! A wave's clock, as if it had the SIMD to itself.

use super::cost::{Timing, UNITS, Unit};

/// One wave's time.
#[derive(Default)]
pub struct Clock {
    pub now: u64,
    pub(super) free_at: [u64; UNITS],
    pub(super) busy: [u64; UNITS],
}

impl Clock {
    /// Issues an instruction whose operands are there at `ready`, and returns when its result is.
    #[inline]
    pub fn issue(&mut self, timing: &Timing, ready: u64) -> u64 {
        let unit = timing.unit as usize;
        let issued = self.now.max(ready);
        let started = issued.max(self.free_at[unit]);
        // Memory instructions queue for their unit while the wave goes on.
        self.now =
            if matches!(timing.unit, Unit::Lds | Unit::Memory) { issued } else { started } + u64::from(timing.issue);
        self.free_at[unit] = started + u64::from(timing.busy);
        self.busy[unit] += u64::from(timing.busy);
        started + u64::from(timing.latency)
    }

    pub fn take_branch(&mut self, timing: &Timing) {
        self.now += u64::from(timing.latency - timing.issue);
    }

    pub fn stall_until(&mut self, cycle: u64) {
        self.now = self.now.max(cycle);
    }
}
