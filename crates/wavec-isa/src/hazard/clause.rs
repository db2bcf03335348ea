//! `replayed-clause`, where page faults may be retried.

use super::{Span, Step, include};
use crate::{OpFlags, Reg};

/// The one processor with more registers has clauses of scalar accesses only.
const REGISTERS: u16 = 3 * Reg::PER_BANK;

/// A bit for each register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Registers([u64; REGISTERS as usize / 64 + 1]);

impl Registers {
    fn bits(span: Span) -> (usize, u128) {
        (usize::from(span.first().0 % REGISTERS / 64), ((1 << span.dwords()) - 1) << (span.first().0 % 64))
    }

    fn insert(&mut self, span: Span) {
        let (word, bits) = Registers::bits(span);
        self.0[word] |= bits as u64;
        self.0[word + 1] |= (bits >> 64) as u64;
    }

    fn overlaps(&self, span: Span) -> bool {
        let (word, bits) = Registers::bits(span);
        self.0[word] & bits as u64 | self.0[word + 1] & (bits >> 64) as u64 != 0
    }

    fn join(&mut self, other: &Registers) -> bool {
        self.0.iter_mut().zip(other.0).fold(false, |grew, (word, other)| include(word, other) | grew)
    }
}

/// Memory instructions of one kind in a row. After a page fault the hardware runs them all again, so none may overwrite
/// what another reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Clause {
    /// Empty when there is no clause.
    kinds: OpFlags,
    has_result: bool,
    overwrites_itself: bool,
    read: Registers,
    written: Registers,
}

impl Clause {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    pub fn join(&mut self, other: &Clause) -> bool {
        !other.is_empty()
            && include(&mut self.kinds, other.kinds)
                | include(&mut self.has_result, other.has_result)
                | include(&mut self.overwrites_itself, other.overwrites_itself)
                | self.read.join(&other.read)
                | self.written.join(&other.written)
    }

    pub fn is_broken_by(&self, next: &Step) -> bool {
        next.is(self.kinds)
            && self.has_result
            && (next.is(OpFlags::MAY_STORE)
                || self.overwrites_itself
                || next.sources().any(|span| self.written.overlaps(span))
                || next.results().any(|span| self.read.overlaps(span) || next.reads(span)))
    }

    #[inline]
    pub fn advance(&mut self, step: &Step) {
        if !self.kinds.is_empty() && !step.is(self.kinds) {
            *self = Clause::default();
        }
        if step.is(OpFlags::SMEM | OpFlags::VMEM) {
            self.kinds = if step.is(OpFlags::SMEM) { OpFlags::SMEM } else { OpFlags::VMEM };
            step.sources().for_each(|span| self.read.insert(span));
            for span in step.results() {
                self.written.insert(span);
                self.has_result = true;
                self.overwrites_itself |= self.read.overlaps(span);
            }
        }
    }
}
