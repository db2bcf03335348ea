//! gfx12: once a vector instruction has read a pair of SGPRs, a later write to the pair may not be seen by the reads
//! that follow it, until the write has drained.

use super::{Cure, Hazard, Rigour, Span, Step, Tracker, include};
use crate::{Dependency, OpFlags, Opcode, Reg, Target};

const VCC: u128 = Span::VCC.sgpr_bits();

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SgprReads {
    /// A bit for each pair that a vector instruction may have read.
    exposed_pairs: u64,
    /// Exposed SGPRs whose latest scalar write has not drained, and likewise for vector writes.
    scalar_writes: u128,
    vector_writes: u128,
    rigour: Rigour,
}

/// VCC counts as one register, whichever half is named.
#[inline]
fn bits_of(span: Span) -> u128 {
    if span.overlaps(Span::VCC) { VCC } else { span.sgpr_bits() }
}

#[inline]
fn pair_bit(span: Span) -> u64 {
    if span.first() < Reg::M0 && span != Span::EMPTY { 1 << (span.first().0 / 2) } else { 0 }
}

impl SgprReads {
    /// At the start of a function that others call.
    pub const UNKNOWN: SgprReads = SgprReads { exposed_pairs: u64::MAX, ..SgprReads::new(Rigour::Compiler) };

    pub const fn new(rigour: Rigour) -> SgprReads {
        SgprReads { exposed_pairs: 0, scalar_writes: 0, vector_writes: 0, rigour }
    }

    /// Takes the step's reads into account, and returns the SGPRs among them whose writes may be stale.
    #[inline]
    fn read(&mut self, step: &Step) -> u128 {
        let (is_valu, mut stale) = (step.is(OpFlags::VALU), 0);
        let is_compiling = self.rigour == Rigour::Compiler;
        // LLVM takes every trap temporary for `s0`.
        let as_llvm = |span: Span| {
            if is_compiling && (Reg::ttmp(0)..Reg::M0).contains(&span.first()) {
                Span::new(Reg::sgpr(0), span.dwords() as u8)
            } else {
                span
            }
        };
        for span in step.sources().map(as_llvm).chain(step.is(OpFlags::READS_VCC).then_some(Span::VCC)) {
            let pair = pair_bit(span);
            // A compiler knows only what some path may have exposed, and counts on the wait below for all of that.
            if !is_compiling && !is_valu && bits_of(span) & !VCC != 0 {
                self.vector_writes &= VCC;
            }
            if self.exposed_pairs & pair == 0 {
                self.exposed_pairs |= if is_valu { pair } else { 0 };
                continue;
            }
            // A scalar read waits for the vector writes by itself.
            if !is_valu && bits_of(span) != VCC {
                self.vector_writes &= VCC;
            } else if !is_valu && self.vector_writes & VCC != 0 {
                self.vector_writes &= !VCC;
                self.scalar_writes &= !VCC;
            }
            stale |= bits_of(span);
        }
        stale
    }
}

impl Tracker for SgprReads {
    #[inline]
    fn check(&self, next: &Step, _: Target) -> Option<(Hazard, Cure)> {
        if self.scalar_writes | self.vector_writes == 0 || !next.is(OpFlags::VALU | OpFlags::SALU) {
            return None;
        }
        let mut after = *self;
        let read = if self.rigour == Rigour::Compiler && next.leaves_function() { u128::MAX } else { after.read(next) };
        let fields = [
            (Dependency::SaSdst, after.scalar_writes),
            (Dependency::VaSdst, after.vector_writes & !VCC),
            (Dependency::VaVcc, after.vector_writes & VCC),
        ];
        let owed = fields.iter().filter(|field| field.1 & read != 0).fold(0, |owed, field| owed | field.0.mask());
        (owed != 0).then_some((Hazard::SgprReadThenWrite, Cure::drain(owed)))
    }

    #[inline]
    fn advance(&mut self, step: &Step, _: Target) {
        if step.is(OpFlags::BUFFER | OpFlags::SMEM) {
            (self.scalar_writes, self.vector_writes) = (0, 0);
        } else if step.opcode == Opcode::S_WAITCNT_DEPCTR {
            let kept = |field: Dependency, bits: u128| if field.is_drained_by(step.simm16) { 0 } else { bits };
            self.scalar_writes = kept(Dependency::SaSdst, self.scalar_writes);
            self.vector_writes &= kept(Dependency::VaSdst, !VCC) | kept(Dependency::VaVcc, VCC);
        } else if step.is(OpFlags::VALU | OpFlags::SALU) && !step.is(OpFlags::META) {
            self.read(step);
            if step.is(OpFlags::CALL) && self.rigour == Rigour::Compiler {
                self.exposed_pairs = u64::MAX;
            } else if step.is(OpFlags::CALL) {
                // The jump comes between this write and any read. LLVM has no callee wait for its return address either.
                return;
            }
            for span in step.results().chain(step.is(OpFlags::WRITES_VCC).then_some(Span::VCC)) {
                if self.exposed_pairs & pair_bit(span) == 0 {
                    continue;
                }
                let (scalar, vector) = (&mut self.scalar_writes, &mut self.vector_writes);
                let (own, other) = if step.is(OpFlags::VALU) { (vector, scalar) } else { (scalar, vector) };
                *own |= bits_of(span);
                *other &= !(bits_of(span) & VCC);
            }
        }
    }

    fn join(&mut self, other: &SgprReads) -> bool {
        include(&mut self.exposed_pairs, other.exposed_pairs)
            | include(&mut self.scalar_writes, other.scalar_writes)
            | include(&mut self.vector_writes, other.vector_writes)
    }
}
