//! Most vector operations read whole registers, and write one. Such an instruction becomes one function, which is compiled
//! for its operation and has no modifier to ask about.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Run;
use super::kernel::{Answer, Inputs, LaneFunction, fill};
use crate::simd::vectorised;
use crate::state::registers::{EXEC, Registers, blend, mask_of};

/// Past every row.
pub const STAGED: u16 = u16::MAX;

/// Where the operands of one instruction are. A long loop is bound by the host's caches, so it is small.
pub struct Wiring {
    /// Of each source, or `STAGED`.
    pub rows: [u16; 3],
    pub staged: SmallVec<[Staged; 2]>,
    /// These two are scalar registers.
    pub flags_from: u8,
    pub flags_to: Option<u8>,
    pub row: u16,
    pub result_bits: u8,
    pub sets_flags: bool,
    pub sets_exec: bool,
}

/// A dword of a source that is uniform, or whose sign is changed.
pub struct Staged {
    pub source: u8,
    pub dword: u8,
    pub from: Origin,
    pub clears_sign: bool,
    pub flipped: u32,
}

#[derive(Clone, Copy)]
pub enum Origin {
    /// The value is all in `flipped`.
    Constant,
    Scalar(u8),
    Row(u16),
}

/// Takes the general way too, which serves the other modes and the lanes that the function declines.
pub type Wire = Box<dyn FnOnce(Wiring, Run) -> Run + Send + Sync>;

pub fn wire<P, F: LaneFunction<P>>(function: Arc<F>) -> Wire {
    Box::new(move |wiring, general| {
        if (wiring.result_bits.into(), wiring.sets_flags) != (F::Answer::TYPE.bits(), F::Answer::SETS_FLAG) {
            return general;
        }
        Arc::new(move |registers| {
            vectorised(
                #[inline(always)]
                || {
                    if !(registers.mode.is_usual() && wiring.run(&*function, registers)) {
                        general(registers);
                    }
                },
            );
        })
    })
}

impl Wiring {
    /// Returns false, with no register changed, if the function declines a lane.
    #[inline(always)]
    fn run<P, F: LaneFunction<P>>(&self, function: &F, registers: &mut Registers) -> bool {
        for &Staged { source, dword, from, clears_sign, flipped } in &self.staged {
            let (staged, kept) =
                (&mut registers.staged[usize::from(source)][usize::from(dword)], !0 >> u8::from(clears_sign));
            match from {
                Origin::Constant => *staged = [flipped; 64],
                Origin::Scalar(index) => *staged = [registers.scalar[usize::from(index)] & kept ^ flipped; 64],
                Origin::Row(row) => {
                    let lanes = staged.iter_mut().zip(&registers.vector[row.into()]);
                    lanes.for_each(|(staged, value)| *staged = value & kept ^ flipped);
                }
            }
        }
        let flags = if F::READS_FLAGS { registers.pair(self.flags_from.into()) } else { 0 };
        let (exec, mode, lanes) = (registers.exec(), registers.mode, registers.lanes);
        let Registers { vector, staged, results: [outputs, _], .. } = registers;
        let dword = |source: usize, high: usize| {
            vector.get(usize::from(self.rows[source]) + high).unwrap_or(&staged[source][high])
        };
        let (low, high) = ([dword(0, 0), dword(1, 0), dword(2, 0)], [dword(0, 1), dword(1, 1), dword(2, 1)]);
        fill(function, &Inputs { low, high, flags, exec, mode }, outputs);
        if F::Answer::MAY_DECLINE
            && outputs.declined.iter().fold(0, |any, lane| any | lane) != 0
            && mask_of(&outputs.declined) & exec != 0
        {
            return false;
        }
        if F::Answer::TYPE.bits() > 0 {
            blend(&mut vector[self.row.into()], &outputs.low, exec, lanes);
        }
        if F::Answer::TYPE.bits() > 32 {
            blend(&mut vector[usize::from(self.row) + 1], &outputs.high, exec, lanes);
        }
        if F::Answer::SETS_FLAG {
            let mask = mask_of(&outputs.flags) & exec;
            self.flags_to.into_iter().for_each(|index| registers.set_mask(index.into(), mask));
            if self.sets_exec {
                registers.set_mask(EXEC, mask);
            }
        }
        true
    }
}
