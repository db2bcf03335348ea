//! What one instruction must not do with its own operands. No wait cures these: the compiler picks other registers, or
//! another form.

use super::{Breach, Hazard, Remedy, Span, Step};
use crate::{Bank, Erratum, Form, OpFlags, Opcode, Operation, Reg, Role, Target};

/// An MFMA whose result has no more dwords than this reads all of its accumulator before it writes.
const MOST_BUFFERED_DWORDS: u16 = 4;

/// The distance of [`Erratum::BranchOf63`].
pub const FAULTY_BRANCH_DWORDS: u16 = 63;

/// The amount is the first source.
#[inline]
pub fn is_wide_shift(operation: Operation) -> bool {
    matches!(operation, Operation::V_LSHLREV_B64 | Operation::V_LSHRREV_B64 | Operation::V_ASHRREV_I64)
}

/// The packed conversions do not have [`Erratum::PlainFp8Conversion`].
#[inline]
pub fn widens_one_fp8(operation: Operation) -> bool {
    matches!(operation, Operation::V_CVT_F32_FP8 | Operation::V_CVT_F32_BF8)
}

/// These write a part of their result before they have read all their sources, and LLVM 22's tables do not say so.
#[inline]
pub fn is_unmarked_multipass(operation: Operation) -> bool {
    matches!(operation, Operation::V_CVT_SCALEF32_2XPK16_FP6_F32 | Operation::V_CVT_SCALEF32_2XPK16_BF6_F32)
}

/// A wave64 runs on RDNA as two halves, and the first writes its dword of a lane mask before the second reads.
#[inline]
pub fn issues_in_halves(target: Target) -> bool {
    target.is_rdna() && target.wave_size == 64
}

impl Step {
    fn overwrites_source(&self, target: Target) -> bool {
        let (infos, result) = (self.opcode.operands(), self.operand(Role::Vdst));
        if self.is(OpFlags::MFMA) {
            let accumulator = self.operand(Role::Src2);
            return result.dwords() > MOST_BUFFERED_DWORDS && accumulator != result && accumulator.overlaps(result);
        }
        let is_mad = matches!(self.operation(), Operation::V_MAD_U64_U32 | Operation::V_MAD_I64_I32);
        let writes_early = match self.operation() {
            _ if is_mad => target.has_erratum(Erratum::MadReadsOwnResult),
            operation => is_unmarked_multipass(operation) || infos.first().is_some_and(|info| info.is_early_clobber()),
        };
        let is_overwritten = |role: Role| match (role, self.operand(role)) {
            (Role::Src2, source) if self.is(OpFlags::WMMA) && source == result => false,
            // Where only the low half of the sum is wanted, llc gives the addend whichever high half is at hand.
            (Role::Src2, source) if is_mad && source.is_vector() => Span::new(source.first(), 1).overlaps(result),
            (_, source) => source.overlaps(result),
        };
        writes_early && [Role::Src0, Role::Src1, Role::Src2].into_iter().any(is_overwritten)
    }

    fn writes_mask_over_source(&self) -> bool {
        let operands = || self.opcode.operands().iter().zip(self.spans());
        let named = operands().find(|(info, _)| info.is_def() && info.is_lane_mask()).map(|(_, &span)| span);
        let mask = named.or(self.is(OpFlags::WRITES_VCC).then_some(Span::VCC)).filter(|&span| span != Span::EMPTY);
        mask.is_some_and(|mask| {
            let low = Span::new(mask.first(), 1);
            operands().any(|(info, span)| !info.is_def() && !info.is_lane_mask() && span.overlaps(low))
        })
    }

    /// The rule that the instruction breaks by itself, in a wave that owns so many VGPRs and AGPRs together.
    pub fn misuse(&self, target: Target, registers: u16) -> Option<Breach> {
        let (operation, offset) = (self.operation(), self.modifiers.offset());
        let has = |erratum| target.has_erratum(erratum);
        let (hazard, advice, escapes_llvm) = if self.is(OpFlags::SCRATCH)
            && target.has_erratum(Erratum::NegativeScratchOffset)
            && self.operand(Role::Saddr) != Span::EMPTY
            && self.modifiers.offset() < 0
        {
            (Hazard::NegativeScratchOffset, "with an SGPR base, the offset must not be negative", false)
        } else if self.is(OpFlags::SCRATCH) && offset < 0 && offset % 4 != 0 && has(Erratum::OddNegativeScratchOffset) {
            (Hazard::OddNegativeScratchOffset, "a negative offset must be a multiple of four", false)
        } else if self.is(OpFlags::FLAT) && offset != 0 && has(Erratum::IgnoredFlatOffset) {
            (Hazard::IgnoredFlatOffset, "the offset is dropped where the address is global", false)
        } else if self.is(OpFlags::BRANCH) && self.simm16 == FAULTY_BRANCH_DWORDS && has(Erratum::BranchOf63) {
            (Hazard::BranchOf63, "a branch must not go 63 dwords ahead", false)
        } else if operation == Operation::S_INST_PREFETCH && has(Erratum::PrefetchHangs) {
            (Hazard::PrefetchHangs, "the instruction can hang the processor", false)
        } else if !self.is(OpFlags::VALU) {
            return None;
        } else if self.is(OpFlags::MFMA) && self.operand(Role::Src2) == Span::EMPTY && has(Erratum::ConstantAccumulator)
        {
            (Hazard::ConstantAccumulator, "the accumulator must be in registers", false)
        } else if widens_one_fp8(operation)
            && self.opcode.form() == Form::E32
            && target.has_erratum(Erratum::PlainFp8Conversion)
        {
            (Hazard::PlainFp8Conversion, "this form of the conversion is unreliable, and the SDWA form is not", false)
        } else if is_wide_shift(operation)
            && target.has_erratum(Erratum::ShiftAmountInLastVgpr)
            && self.operand(Role::Src0).first() == Reg::vgpr(registers - 1)
        {
            let escapes_llvm = target.cdna_version() >= 3;
            (Hazard::ShiftAmountInLastVgpr, "the amount must not be in the last VGPR that the wave owns", escapes_llvm)
        } else if self.overwrites_source(target) {
            // LLVM lets a result overlap the undefined dwords of a source.
            let advice = "the instruction writes its result while it still reads that source";
            (Hazard::ResultOverlapsSource, advice, true)
        } else if issues_in_halves(target) && self.writes_mask_over_source() {
            (Hazard::MaskOverlapsSource, "the first half of the wave overwrites an SGPR that the second reads", true)
        } else {
            return None;
        };
        Some(Breach { hazard, remedy: Remedy::Rewrite(advice), escapes_llvm })
    }
}

/// The VGPRs of a dual instruction that meet [`Erratum::DualSourceParity`]. `register` gives an operand by its index.
#[inline]
pub fn sources_of_one_parity(opcode: Opcode, register: impl Fn(usize) -> Option<Reg>) -> impl Iterator<Item = Reg> {
    let port = move |first: Role, second: Role, port: usize| {
        let index = opcode.operand_index(first)? + port;
        // After a constant factor, the second source goes through the third port.
        let is_there = port == 0 || opcode.operand_index(second) == Some(index);
        register(index).filter(|reg| is_there && reg.bank() != Bank::Sgpr)
    };
    let pair = move |number| Some([port(Role::Src0X, Role::Src1X, number)?, port(Role::Src0Y, Role::Src1Y, number)?]);
    (0..2).filter_map(pair).filter(|[x, y]| x != y && (x.0 ^ y.0) & 1 == 0).flatten()
}
