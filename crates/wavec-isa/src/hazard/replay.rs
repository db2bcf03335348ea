//! gfx1250 runs an access again after a page fault, from its registers as they then are. So nothing may overwrite an
//! access's sources until `xcnt` says that its address is translated.
//!
//! Vector accesses are translated in order and scalar ones in any. The hardware drains one kind before it starts the other.

use super::clause::Clause;
use super::{Cure, Hazard, Rigour, Span, Step, Tracker, include};
use crate::{Counter, OpFlags, Opcode, Operation, Target, Waits};

/// The highest count that still waits for something.
const OLDEST: u8 = 62;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Replay {
    /// The sources of vector accesses, each with the number of accesses since.
    vector: Vec<(Span, u8)>,
    scalar: Vec<Span>,
    /// Scalar accesses in a row. The manual has no rule for them, but LLVM 22 keeps gfx9's, and so the compiler does.
    clause: Clause,
    /// With stores in flight, a wait for loads says nothing of the order of translations.
    has_stores: bool,
    /// The accesses since the latest store. Once that has finished, it and all before it are translated.
    since_store: u8,
    rigour: Rigour,
}

fn written(step: &Step) -> impl Iterator<Item = Span> {
    let implied =
        [(OpFlags::WRITES_EXEC, Span::EXEC), (OpFlags::WRITES_VCC, Span::VCC), (OpFlags::WRITES_M0, Span::M0)];
    step.results().chain(implied.into_iter().filter(|(flag, _)| step.is(*flag)).map(|(_, span)| span))
}

/// The hardware waits for all translations before these. LLVM 22 does not count on that, and so the compiler does not.
fn drains_by_itself(step: &Step) -> bool {
    use Operation::*;
    step.is(OpFlags::BRANCH)
        || step.leaves_function()
        || matches!(step.operation(), S_GETREG_B32 | S_SETREG_B32 | S_SETREG_IMM32_B32 | S_SET_VGPR_MSB | S_TRAP)
        || matches!(step.operation(), S_SENDMSG | S_SENDMSG_RTN_B32 | S_SENDMSG_RTN_B64)
        || matches!(step.operation(), S_BARRIER_WAIT | S_BARRIER_SIGNAL_IMM | S_BARRIER_SIGNAL_M0)
}

/// An atomic must not run twice, and the manual asks the same of the rest.
fn starts_afresh(step: &Step) -> bool {
    use Operation::*;
    const FOREVER: u16 = 1 << 15;
    step.leaves_function()
        || (step.is(OpFlags::ATOMIC) && step.is(OpFlags::VMEM))
        || (step.is(OpFlags::SMEM) && step.opcode.def_count() == 0)
        || (matches!(step.operation(), S_SLEEP | S_MONITOR_SLEEP) && step.simm16 & FOREVER != 0)
}

impl Replay {
    /// At the start of a function that others call.
    pub fn unknown() -> Replay {
        Replay { has_stores: true, ..Replay::default() }
    }

    pub fn new(rigour: Rigour) -> Replay {
        Replay { rigour, ..Replay::default() }
    }

    /// The accesses since the latest one that reads what `step` writes.
    fn distance_to_reader(&self, step: &Step) -> Option<u8> {
        let is_overwritten = |source: Span| written(step).any(|span| span.overlaps(source));
        self.vector.iter().filter(|(source, _)| is_overwritten(*source)).map(|&(_, later)| later).min()
    }

    fn retire_all_but(&mut self, count: u8) {
        self.vector.retain(|&(_, later)| later < count);
    }

    fn note(&mut self, source: Span, later: u8) -> bool {
        match self.vector.iter_mut().find(|old| old.0 == source) {
            Some(old) if old.1 <= later => return false,
            Some(old) => old.1 = later,
            None => self.vector.push((source, later)),
        }
        true
    }

    fn note_scalar(&mut self, source: Span) -> bool {
        let is_new = !self.scalar.contains(&source);
        self.scalar.extend(is_new.then_some(source));
        is_new
    }

    fn issue_vector(&mut self, step: &Step) {
        let is_compiling = self.rigour == Rigour::Compiler;
        let is_store = step.is(OpFlags::MAY_STORE) && step.is(OpFlags::VM_CNT) && step.opcode.def_count() == 0;
        self.has_stores |= is_store;
        // These take a place in the order, but have no address to keep.
        let is_cache_control =
            matches!(step.operation(), Operation::GLOBAL_INV | Operation::GLOBAL_WB | Operation::GLOBAL_WBINV);
        if is_cache_control {
            self.has_stores |= step.operation() != Operation::GLOBAL_INV;
            if is_compiling {
                return;
            }
        } else if !step.is(OpFlags::VM_CNT) {
            // Neither LLVM 22 nor LLVM 24 keeps the sources of an asynchronous copy or a prefetch.
            return;
        }
        self.scalar.clear();
        if let Some(count) = self.distance_to_reader(step).filter(|_| !is_compiling) {
            self.retire_all_but(count);
        }
        self.vector.iter_mut().for_each(|(_, later)| *later = OLDEST.min(*later + 1));
        self.since_store = if is_store { 0 } else { (OLDEST + 1).min(self.since_store + 1) };
        for source in step.sources().chain([Span::EXEC]).filter(|&span| span != Span::EMPTY && !is_cache_control) {
            self.note(source, 0);
        }
    }
}

impl Tracker for Replay {
    fn check(&self, next: &Step, _: Target) -> Option<(Hazard, Cure)> {
        let is_compiling = self.rigour == Rigour::Compiler;
        if (self.vector.is_empty() && self.scalar.is_empty())
            || next.is(OpFlags::META)
            || (!is_compiling && drains_by_itself(next))
            || (self.rigour == Rigour::Llvm22 && next.is(OpFlags::VOPD))
        {
            return None;
        }
        let overwrites_scalar = || written(next).any(|span| self.scalar.iter().any(|source| source.overlaps(span)));
        // A later vector access writes its result after the earlier ones are translated, unless it reads LDS.
        let is_in_order = next.is(OpFlags::VMEM) && !(is_compiling && next.is(OpFlags::FLAT));
        let count = if (is_compiling && starts_afresh(next)) || overwrites_scalar() {
            0
        } else if self.clause.is_broken_by(next) {
            return Some((Hazard::ReplayedClause, Cure::WaitStates(1)));
        } else if is_in_order || (next.is(OpFlags::SMEM) && !is_compiling) {
            return None;
        } else {
            self.distance_to_reader(next)? * u8::from(self.scalar.is_empty())
        };
        Some((Hazard::ReplayedAccess, Cure::TranslationWait(count)))
    }

    fn advance(&mut self, step: &Step, target: Target) {
        if step.is(OpFlags::SMEM) && self.rigour == Rigour::Compiler {
            self.clause.advance(step);
        } else if !self.clause.is_empty() && !step.is(OpFlags::META) {
            self.clause = Clause::default();
        }
        if step.is(OpFlags::VMEM) {
            self.issue_vector(step);
        } else if step.is(OpFlags::SMEM) {
            self.retire_all_but(0);
            step.sources().filter(|&span| span != Span::EMPTY).for_each(|source| _ = self.note_scalar(source));
        } else if step.operation() == Operation::S_WAIT_XCNT || step.opcode == Opcode::S_WAIT_IDLE {
            // Where paths with both kinds meet, LLVM trusts no count but zero.
            let count = if step.opcode == Opcode::S_WAIT_IDLE { 0 } else { step.simm16 as u8 & 63 };
            if count == 0 || self.scalar.is_empty() {
                self.retire_all_but(count);
                self.scalar.clear();
            }
        } else if self.rigour != Rigour::Compiler && drains_by_itself(step) {
            self.retire_all_but(0);
            self.scalar.clear();
        } else if step.is(OpFlags::CALL) {
            self.has_stores = true;
        } else if let Some(waits) = Waits::of(step.operation(), step.simm16, target) {
            // LLVM 22 counts on this only now and then, and so the compiler does not.
            if waits.get(Counter::Store) == Some(0) && self.has_stores && self.rigour != Rigour::Compiler {
                self.retire_all_but(self.since_store);
            }
            self.has_stores &= waits.get(Counter::Store) != Some(0);
            let is_mixed = !self.scalar.is_empty() && !self.vector.is_empty();
            if let Some(count) = waits.get(Counter::Load).filter(|_| !(self.has_stores || is_mixed)) {
                self.retire_all_but(count);
            }
            if waits.get(Counter::Scalar) == Some(0) && !is_mixed {
                self.scalar.clear();
            }
        }
    }

    fn join(&mut self, other: &Replay) -> bool {
        other.vector.iter().fold(false, |grew, &(source, later)| self.note(source, later) | grew)
            | other.scalar.iter().fold(false, |grew, &source| self.note_scalar(source) | grew)
            | include(&mut self.has_stores, other.has_stores)
            | self.clause.join(&other.clause)
    }
}
