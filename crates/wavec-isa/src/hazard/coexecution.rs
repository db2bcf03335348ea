//! gfx1250, where WMMAs and transcendental operations run on while later vector instructions issue, and nothing checks
//! that they are independent. Only vector instructions count toward the distance. Its few rules for hardware registers
//! are here too.

use smallvec::SmallVec;

use super::{Cure, Hazard, Rigour, Span, Step, Tracker, include};
use crate::target::wmma_cycles;
use crate::{Dependency, Erratum, Feature, Field, OpFlags, Opcode, Operation, Reg, Role, Target};

/// The operand of `s_setreg` for the bit of MODE that lets several groups of accesses be in flight.
pub const REPLAY_MODE_BIT: u16 = MODE | 25 << 6;
const MODE: u16 = 1;
/// `STATUS`, `STATE_PRIV` and the two that hold exceptions: `s_getreg` does not wait for what may change them.
const UNGUARDED_REGISTERS: [u16; 4] = [2, 4, 17, 18];
const NOPS_BEFORE_MODE_WRITE: u8 = 2;

/// The SGPRs whose forwarding path the scratch base shares, and for how many ALU instructions a write stays on it.
const SCRATCH_BASE_ALIAS: Span = Span::new(Reg::sgpr(102), 2);
const ALIAS_SHADOW: u8 = 10;
const SGPR_WRITES: u16 = Dependency::SaSdst.mask() | Dependency::VaSdst.mask();

const MATRIX: OpFlags = OpFlags::WMMA.union(OpFlags::SWMMAC);

/// A register that a running instruction has yet to read or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Held {
    span: Span,
    is_result: bool,
    by_matrix: bool,
    /// Vector instructions until a WMMA may multiply it. Any other may use it one sooner.
    left: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Coexecution {
    held: SmallVec<[Held; 4]>,
    alias_shadow: u8,
    /// Something has issued since the ALUs were last drained.
    is_busy: bool,
    /// The `v_nop`s that a write of MODE would lack.
    missing_nops: u8,
    rigour: Rigour,
}

impl Coexecution {
    pub fn new(rigour: Rigour) -> Coexecution {
        Coexecution { rigour, ..Coexecution::default() }
    }

    /// The vector instructions that can issue while a WMMA runs. The compiler allows for the first, slower, stepping.
    fn slots_beside(&self, step: &Step, target: Target) -> u8 {
        const FP4: u32 = 4;
        let name = step.operation().name();
        match self.rigour {
            // The product of singles runs in the vector ALU itself.
            _ if name.contains("X16X4_") => 0,
            Rigour::Compiler => (wmma_cycles(step.opcode, target) as u8 / 2).max(4),
            _ if name.contains("X16X16_") || name.contains("X32_IU4") => 0,
            _ if step.is(OpFlags::SWMMAC) => 2,
            _ if name.ends_with("IU8") => 8,
            _ if name.contains("X64_") => 1,
            _ if name.ends_with("F8F6F4")
                && [Field::Cbsz, Field::Blgp].map(|it| step.modifiers.get(it)) == [FP4; 2] =>
            {
                1
            }
            _ => 4,
        }
    }

    fn conflict(&self, held: &Held, next: &Step) -> Option<Hazard> {
        let (reads, writes) = next.overlaps(held.span);
        let is_compiling = self.rigour == Rigour::Compiler;
        if held.by_matrix && next.is(MATRIX) {
            let index = if next.is(OpFlags::SWMMAC) { next.role_bit(Role::Src2) } else { 0 };
            let factors = next.role_bit(Role::Src0) | next.role_bit(Role::Src1) | index;
            return (held.is_result && reads & factors != 0).then_some(Hazard::WmmaThenWmma);
        }
        // LLVM takes two transcendental operations to be in order, and LLVM 22 overlooks dual instructions.
        let is_exempt = (!is_compiling && next.is(OpFlags::TRANS | OpFlags::VMEM))
            || (self.rigour == Rigour::Llvm22 && next.is(OpFlags::VOPD));
        let depends = match held.is_result {
            true => reads != 0 || (writes != 0 && held.by_matrix),
            false => writes != 0,
        };
        let hazard = if held.by_matrix { Hazard::WmmaThenValu } else { Hazard::TransCoexecution };
        (held.left > 1 && depends && !is_exempt).then_some(hazard)
    }

    fn hold(&mut self, held: Held) -> bool {
        let same = |old: &&mut Held| Held { left: held.left, ..**old } == held;
        match self.held.iter_mut().find(same) {
            Some(old) if old.left >= held.left => return false,
            Some(old) => old.left = held.left,
            None => self.held.push(held),
        }
        true
    }

    fn start(&mut self, step: &Step, target: Target) {
        let by_matrix = step.is(MATRIX);
        let left = 1 + if by_matrix { self.slots_beside(step, target) } else { 1 };
        // No LLVM keeps a WMMA's addend or scales from being overwritten, nor any SGPR.
        let factors = [Role::Src0, Role::Src1].map(|role| step.operand(role));
        let is_kept = |span: &Span| match self.rigour {
            Rigour::Compiler => true,
            _ if by_matrix => factors.contains(span),
            Rigour::Hardware => true,
            Rigour::Llvm22 => span.is_vector(),
        };
        let sources: SmallVec<[_; 5]> = step.sources().filter(is_kept).map(|span| (span, false)).collect();
        for (span, is_result) in sources.into_iter().chain(step.results().map(|span| (span, true))) {
            if span != Span::EMPTY {
                self.hold(Held { span, is_result, by_matrix, left });
            }
        }
    }
}

impl Tracker for Coexecution {
    fn check(&self, next: &Step, target: Target) -> Option<(Hazard, Cure)> {
        if !target.has_feature(Feature::Coexecution) {
            return None;
        }
        let is_compiling = self.rigour == Rigour::Compiler;
        let is_leaving = is_compiling && next.leaves_function();
        if self.alias_shadow > 0 && (is_leaving || next.reads(Span::new(Reg::SCRATCH_BASE_LO, 2))) {
            return Some((Hazard::StaleScratchBase, Cure::drain(SGPR_WRITES)));
        } else if is_leaving && !self.held.is_empty() {
            return Some((Hazard::OpenAtCall, Cure::VectorNop));
        }
        match next.operation() {
            Operation::S_GETREG_B32 if self.is_busy && UNGUARDED_REGISTERS.contains(&(next.simm16 & 63)) => {
                Some((Hazard::BusyAtGetreg, Cure::Drain(0)))
            }
            Operation::S_SETREG_B32 | Operation::S_SETREG_IMM32_B32 => {
                let writes_mode = next.simm16 & 63 == MODE && next.simm16 != REPLAY_MODE_BIT;
                (is_compiling && writes_mode && self.missing_nops > 0)
                    .then_some((Hazard::ValuThenModeWrite, Cure::VectorNop))
            }
            _ if next.is(OpFlags::VALU) => {
                self.held.iter().find_map(|held| self.conflict(held, next)).map(|hazard| (hazard, Cure::VectorNop))
            }
            _ => None,
        }
    }

    fn advance(&mut self, step: &Step, target: Target) {
        if step.is(OpFlags::META) {
            return;
        }
        let is_compiling = self.rigour == Rigour::Compiler;
        let drained = if step.opcode == Opcode::S_WAITCNT_DEPCTR { !step.simm16 } else { 0 };
        self.is_busy =
            drained & Dependency::NOTHING != Dependency::NOTHING && (self.is_busy || !step.is(OpFlags::SOPP));
        self.missing_nops = match step.operation() {
            Operation::V_NOP => self.missing_nops.saturating_sub(1),
            _ => NOPS_BEFORE_MODE_WRITE,
        };
        if drained & SGPR_WRITES == SGPR_WRITES {
            self.alias_shadow = 0;
        } else if step.is(OpFlags::SALU | OpFlags::VALU) && target.has_erratum(Erratum::StaleScratchBase) {
            self.alias_shadow = match step.overlaps(SCRATCH_BASE_ALIAS).1 {
                0 => self.alias_shadow.saturating_sub((!is_compiling).into()),
                _ => ALIAS_SHADOW,
            };
        }
        // LLVM counts copies into LDS too.
        if (step.is(OpFlags::VALU) || step.opcode.is_tensor_copy()) && !(is_compiling && step.is(OpFlags::MAY_LOAD)) {
            self.held.retain_mut(|held| {
                held.left -= 1;
                held.left > u8::from(!(held.by_matrix && held.is_result))
            });
            if step.is(MATRIX | OpFlags::TRANS) {
                self.start(step, target);
            }
        }
    }

    fn join(&mut self, other: &Coexecution) -> bool {
        let before = (self.alias_shadow, self.missing_nops);
        (self.alias_shadow, self.missing_nops) = (before.0.max(other.alias_shadow), before.1.max(other.missing_nops));
        other.held.iter().fold(false, |grew, &held| self.hold(held) | grew)
            | include(&mut self.is_busy, other.is_busy)
            | (before != (self.alias_shadow, self.missing_nops))
    }
}
