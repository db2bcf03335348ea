//! RDNA, where the hardware checks dependencies, but a few of its forwarding paths give stale values.

use smallvec::SmallVec;

use super::{Cure, Hazard, Rigour, Span, Step, Tracker, include};
use crate::{Dependency, Erratum, OpFlags, Opcode, Operation, Reg, Role, Target, Waits};

/// A VGPR result that may not have reached the register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Pending {
    span: Span,
    /// Vector instructions since.
    age: u8,
    /// `None` unless it comes from the transcendental unit; otherwise how many such instructions have followed.
    later_trans: Option<u8>,
    /// Its age when a scalar instruction last wrote exec.
    age_at_exec_write: Option<u8>,
}

/// A transcendental result is safe after six vector instructions, or two transcendental ones.
const TRANS_SHADOW: u8 = 6;
const TRANS_AFTER_TRANS: u8 = 2;
/// The two results of a partial forwarding are at most this far apart, and the later one at most this old.
const PARTIAL_GAP: u8 = 3;
const PARTIAL_AGE: u8 = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Forwarding {
    /// Wait states until an `s_denorm_mode` is safe.
    float_atomic_shadow: u8,
    /// The latest vector instruction was a compare that wrote exec.
    after_cmpx: bool,
    /// The result of the latest vector instruction on each path, where that was a WMMA.
    wmma_results: SmallVec<[Span; 2]>,
    pending: SmallVec<[Pending; 4]>,
    /// SGPRs that a vector instruction has read as a lane mask since they were written.
    masks_read: u128,
    /// The fields of `s_waitcnt_depctr` that must drain next.
    owed: u16,
    /// The latest SGPR that a vector instruction read was a lane mask.
    after_mask_read: bool,
    /// A bit for each hardware register that the latest instruction changed as a side effect.
    changed_state: u8,
    rigour: Rigour,
}

/// Bits for `changed_state`.
const STATUS: u8 = 1 << 2;
const PRIVILEGED_STATE: u8 = 1 << 4;

impl Forwarding {
    pub fn new(rigour: Rigour) -> Forwarding {
        Forwarding { rigour, ..Forwarding::default() }
    }

    /// Closes what the far side of a call or a return could meet.
    fn before_leaving(&self) -> Option<Cure> {
        if self.after_mask_read {
            Some(Cure::ScalarRead)
        } else if self.after_cmpx {
            Some(Cure::VectorMove(Reg::vgpr(0)))
        } else if !self.wmma_results.is_empty() {
            Some(Cure::VectorNop)
        } else if !self.pending.is_empty() {
            Some(Cure::drain(Dependency::VaVdst.mask()))
        } else {
            (self.float_atomic_shadow > 1).then(|| Cure::WaitStates(self.float_atomic_shadow - 1))
        }
    }

    /// Whether nothing that came before can matter any more, and only the few kinds of instruction that start a hazard
    /// would change that.
    #[inline]
    pub fn is_idle(&self, target: Target) -> bool {
        self.pending.is_empty()
            && self.wmma_results.is_empty()
            && !self.after_cmpx
            && self.float_atomic_shadow == 0
            && self.changed_state == 0
            && !target.has_erratum(Erratum::PartialForwarding)
            && !target.has_erratum(Erratum::MaskReadThenWrite)
    }

    fn is_partly_forwarded(&self, next: &Step) -> bool {
        let sources = || self.pending.iter().filter(|result| next.reads(result.span));
        sources().any(|before| {
            let Some(age_at_write) = before.age_at_exec_write else { return false };
            let ages = before.age.saturating_sub(PARTIAL_GAP)..(before.age - age_at_write).min(PARTIAL_AGE + 1);
            let reads_beyond =
                |after: Span| next.sources().any(|read| read.overlaps(before.span) && !after.covers(read));
            sources().any(|after| after.span != before.span && reads_beyond(after.span) && ages.contains(&after.age))
        })
    }

    fn track_results(&mut self, step: &Step, target: Target) {
        let is_trans = step.is(OpFlags::TRANS) && target.has_erratum(Erratum::TransThenValu);
        let tracks_all = target.has_erratum(Erratum::PartialForwarding);
        let is_drain = step.opcode == Opcode::S_WAITCNT_DEPCTR && Dependency::VaVdst.is_drained_by(step.simm16);
        if is_drain || step.is(OpFlags::VMEM | OpFlags::DS) {
            self.pending.clear();
        } else if step.is(OpFlags::VALU) {
            self.pending.retain_mut(|result| {
                result.age += 1;
                let later = result.later_trans.map(|count| count + u8::from(is_trans));
                result.later_trans = later.filter(|&count| count < TRANS_AFTER_TRANS && result.age < TRANS_SHADOW);
                let is_replaced = step.results().any(|span| span.covers(result.span));
                result.later_trans.is_some() || (tracks_all && !is_replaced && result.age <= PARTIAL_AGE + PARTIAL_GAP)
            });
            if is_trans || tracks_all {
                let fresh =
                    |span| Pending { span, age: 0, later_trans: is_trans.then_some(0), age_at_exec_write: None };
                self.pending.extend(step.results().filter(|span| span.is_vector()).map(fresh));
            }
        } else if tracks_all && step.writes_exec() {
            self.pending.iter_mut().for_each(|result| _ = result.age_at_exec_write.get_or_insert(result.age));
        }
    }

    fn track_masks(&mut self, step: &Step) {
        use Operation::*;
        let vcc = |flag| if step.is(flag) { Span::VCC.sgpr_bits() } else { 0 };
        if step.opcode == Opcode::S_WAITCNT_DEPCTR {
            self.owed &= step.simm16;
        }
        // Each function sees only its own masks, so at a call the cure is another read of an SGPR.
        if self.rigour < Rigour::Compiler && !self.after_mask_read && step.leaves_function() {
            self.masks_read = 0;
        }
        let written = step.results().fold(vcc(OpFlags::WRITES_VCC), |bits, span| bits | span.sgpr_bits());
        if written & self.masks_read != 0 && step.is(OpFlags::SALU | OpFlags::VALU) {
            let field = match step.is(OpFlags::VALU) {
                false => Dependency::SaSdst,
                true if written & Span::VCC.sgpr_bits() != 0 => Dependency::VaVcc,
                true => Dependency::VaSdst,
            };
            self.owed |= field.mask();
        }
        self.masks_read &= !written;
        if step.is(OpFlags::VALU) {
            let takes_mask =
                matches!(step.operation(), V_CNDMASK_B32 | V_CNDMASK_B16 | V_ADDC_U32 | V_SUBB_U32 | V_SUBBREV_U32);
            let mask = vcc(OpFlags::READS_VCC) | if takes_mask { step.operand(Role::Src2).sgpr_bits() } else { 0 };
            self.masks_read |= mask;
            self.after_mask_read =
                mask != 0 || self.after_mask_read && step.sources().all(|span| span.sgpr_bits() == 0);
        }
    }
}

impl Tracker for Forwarding {
    #[inline]
    fn check(&self, next: &Step, target: Target) -> Option<(Hazard, Cure)> {
        if self.owed != 0 && next.opcode != Opcode::S_WAITCNT_DEPCTR && !next.is(OpFlags::META) {
            return Some((Hazard::MaskReadThenWrite, Cure::drain(self.owed)));
        } else if self.float_atomic_shadow > 0 && next.opcode == Opcode::S_DENORM_MODE {
            return Some((Hazard::FloatAtomicThenDenormMode, Cure::WaitStates(self.float_atomic_shadow)));
        } else if self.changed_state != 0 && next.operation() == Operation::S_GETREG_B32 {
            let is_changed = u64::from(self.changed_state) >> (next.simm16 & 63) & 1 != 0;
            return is_changed.then_some((Hazard::StateWriteThenGetreg, Cure::WaitStates(1)));
        } else if !next.is(OpFlags::VALU) {
            let is_leaving = self.rigour == Rigour::Compiler && next.leaves_function();
            return is_leaving.then(|| self.before_leaving()).flatten().map(|cure| (Hazard::OpenAtCall, cure));
        } else if self.after_cmpx && next.is_permlane() {
            let source = Some(next.operand(Role::Src0)).filter(|span| span.is_vector());
            return Some((Hazard::CmpxThenPermlane, Cure::VectorMove(source.map_or(Reg::vgpr(0), Span::first))));
        }
        let all_results = Cure::drain(Dependency::VaVdst.mask());
        if self.pending.iter().any(|result| result.later_trans.is_some() && next.reads(result.span)) {
            return Some((Hazard::TransThenValu, all_results));
        } else if target.has_erratum(Erratum::PartialForwarding) && self.is_partly_forwarded(next) {
            return Some((Hazard::PartialForwarding, all_results));
        }
        let multiplies = |result: &Span| {
            let sources = &[Role::Src0, Role::Src1, Role::Src2][..2 + usize::from(next.is(OpFlags::SWMMAC))];
            sources.iter().any(|&role| next.operand(role).overlaps(*result))
        };
        (next.is(OpFlags::WMMA | OpFlags::SWMMAC) && self.wmma_results.iter().any(multiplies))
            .then_some((Hazard::WmmaThenWmma, Cure::VectorNop))
    }

    #[inline]
    fn advance(&mut self, step: &Step, target: Target) {
        if target.has_erratum(Erratum::FloatAtomicThenDenormMode) {
            if step.is(OpFlags::FLOAT_ATOMIC) && step.is(OpFlags::VMEM) {
                self.float_atomic_shadow = 3;
            } else if self.float_atomic_shadow > 0 {
                let is_wait = Waits::of(step.operation(), 0, target).is_some() || step.opcode == Opcode::S_WAIT_IDLE;
                let elapsed = if is_wait || step.is(OpFlags::VALU) { u8::MAX } else { step.wait_states() };
                self.float_atomic_shadow = self.float_atomic_shadow.saturating_sub(elapsed);
            }
        }
        if target.has_erratum(Erratum::StateWriteThenGetreg) && self.rigour > Rigour::Llvm22 && !step.is(OpFlags::META)
        {
            self.changed_state = match step.opcode {
                Opcode::S_SETHALT => STATUS | PRIVILEGED_STATE,
                Opcode::S_SETPRIO => PRIVILEGED_STATE,
                _ => 0,
            };
        }
        if step.is(OpFlags::VALU) {
            if target.has_erratum(Erratum::CmpxThenPermlane) && step.operation() != Operation::V_NOP {
                self.after_cmpx = step.is(OpFlags::COMPARE) && step.writes_exec();
            }
            self.wmma_results.clear();
            if step.is(OpFlags::WMMA | OpFlags::SWMMAC) {
                self.wmma_results.push(step.operand(Role::Vdst));
            }
        }
        if target.has_erratum(Erratum::TransThenValu) || target.has_erratum(Erratum::PartialForwarding) {
            self.track_results(step, target);
        }
        if target.has_erratum(Erratum::MaskReadThenWrite) {
            self.track_masks(step);
        }
    }

    fn join(&mut self, other: &Forwarding) -> bool {
        let before = (self.float_atomic_shadow, self.wmma_results.len(), self.pending.len());
        self.float_atomic_shadow = self.float_atomic_shadow.max(other.float_atomic_shadow);
        for result in &other.wmma_results {
            if !self.wmma_results.contains(result) {
                self.wmma_results.push(*result);
            }
        }
        for result in &other.pending {
            if !self.pending.contains(result) {
                self.pending.push(*result);
            }
        }
        include(&mut self.after_cmpx, other.after_cmpx)
            | include(&mut self.masks_read, other.masks_read)
            | include(&mut self.after_mask_read, other.after_mask_read)
            | include(&mut self.changed_state, other.changed_state)
            | include(&mut self.owed, other.owed)
            | (before != (self.float_atomic_shadow, self.wmma_results.len(), self.pending.len()))
    }
}
