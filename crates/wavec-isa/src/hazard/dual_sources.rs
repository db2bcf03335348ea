//! Which VGPRs a dual instruction on gfx11 could read too early. Only the emulator asks: the compiler never forms such
//! a pair.

use super::{Cure, Hazard, Span, Step, sources_of_one_parity};
use crate::{Dependency, OpFlags, Opcode};

/// No source says when a write has surely landed. This is more than `va_vdst` can count.
const MOST_IN_FLIGHT: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct DualSources {
    /// The latest vector results, newest first.
    in_flight: [Span; MOST_IN_FLIGHT],
}

impl DualSources {
    pub fn check(&self, next: &Step) -> Option<(Hazard, Cure)> {
        let mut exposed = sources_of_one_parity(next.opcode, |index| Some(next.spans().get(index)?.first()));
        exposed
            .any(|reg| self.in_flight.iter().any(|result| result.overlaps(Span::new(reg, 1))))
            .then_some((Hazard::DualSourceParity, Cure::drain(Dependency::VaVdst.mask())))
    }

    pub fn advance(&mut self, step: &Step) {
        if step.opcode == Opcode::S_WAITCNT_DEPCTR && Dependency::VaVdst.is_drained_by(step.simm16) {
            *self = DualSources::default();
        }
        for result in step.results().filter(|span| span.is_vector()) {
            if step.is(OpFlags::VALU) {
                self.in_flight.rotate_right(1);
                self.in_flight[0] = result;
            } else {
                self.in_flight.iter_mut().filter(|old| result.covers(**old)).for_each(|old| *old = Span::EMPTY);
            }
        }
    }
}
