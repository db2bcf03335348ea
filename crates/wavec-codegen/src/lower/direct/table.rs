//! A row for each intrinsic that is one instruction.

use wavec_isa::Operation::{self, *};
use wavec_isa::{Field, Modifiers, Opcode};

use super::Argument::{self, *};
use super::{Instruction, Row};
use crate::lower::floats::{ByWidth, DIV_FIXUP, MANTISSA, RCP, RSQ, SQRT};

const fn row(instruction: Instruction) -> Row {
    Row { instruction, arguments: &[], modifiers: Modifiers::NONE }
}

const fn alu(operation: Operation) -> Row {
    row(Instruction::Alu(operation))
}

/// `V_NOP` stands for a width that has no instruction.
const fn float(operations: ByWidth) -> Row {
    row(Instruction::Float(operations))
}

const fn scalar(opcode: Opcode) -> Row {
    row(Instruction::Scalar(opcode))
}

const fn effect(opcode: Opcode) -> Row {
    row(Instruction::Effect(opcode))
}

impl Row {
    const fn taking(self, arguments: &'static [Argument]) -> Row {
        Row { arguments, ..self }
    }

    const fn with(self, field: Field, value: u32) -> Row {
        Row { modifiers: self.modifiers.with(field, value), ..self }
    }
}

const fn modifier(field: Field, first: u32, bits: u32) -> Argument {
    Modifier { field, first, bits }
}

const CLAMP: Argument = modifier(Field::Clamp, 0, 1);
const TRUTH_TABLE: Argument = modifier(Field::BitOp3, 0, 8);
const BUFFER_OFFSET: Argument = modifier(Field::Offset, 0, 23);
const SOURCE_BYTE: Argument = modifier(Field::OpSel, 0, 2);
const RESULT_HALF: Argument = modifier(Field::OpSel, 3, 1);

type Arguments = &'static [Argument];

const WORD: Arguments = &[Immediate(16)];
const MESSAGE: Arguments = &[Immediate(8)];
const DOT: Arguments = &[Source, Source, Source, CLAMP];
const DOT_WITH_SIGNS: Arguments =
    &[modifier(Field::Neg, 0, 1), Source, modifier(Field::Neg, 1, 1), Source, Source, CLAMP];
const FROM_BYTE: Arguments = &[Source, SourcePart(8)];
const SCALED_FROM_BYTE: Arguments = &[Source, Source, SOURCE_BYTE];
const SCALED_FROM_HALF: Arguments = &[Source, Source, modifier(Field::OpSel, 0, 1)];
// The old value comes first, then so many sources, then the part of it to write.
const TWO_TO_HALF: Arguments = &[LastSource, Source, Source, RESULT_HALF];
const TWO_TO_BYTE: Arguments = &[LastSource, Source, Source, ResultByte];
const THREE_TO_HALF: Arguments = &[LastSource, Source, Source, Source, RESULT_HALF];
const THREE_TO_BYTE: Arguments = &[LastSource, Source, Source, Source, ResultByte];

macro_rules! table {
    ($($($name:literal)|+ => $($row:expr),+;)*) => {
        /// `name` is what follows `amdgcn.`.
        pub fn rows(name: &str) -> &'static [Row] {
            match name {
                $($($name)|+ => const { &[$($row),+] },)*
                _ => &[],
            }
        }
    };
}

table! {
    // Floats.
    "rcp" => float(RCP);
    "rsq" => float(RSQ);
    "sqrt" => float(SQRT);
    "frexp.mant" => float(MANTISSA);
    "div.fixup" => float(DIV_FIXUP);
    "exp2" => float([V_EXP_F16, V_EXP_F32, V_NOP]);
    "log" => float([V_LOG_F16, V_LOG_F32, V_NOP]);
    "sin" => float([V_SIN_F16, V_SIN_F32, V_NOP]);
    "cos" => float([V_COS_F16, V_COS_F32, V_NOP]);
    "fmed3" => float([V_MED3_F16, V_MED3_F32, V_NOP]);
    "fmad.ftz" => float([V_MAD_F16, V_MAD_F32, V_NOP]);
    "fract" => float([V_FRACT_F16, V_FRACT_F32, V_FRACT_F64]);
    "trig.preop" => float([V_NOP, V_NOP, V_TRIG_PREOP_F64]);
    "fmul.legacy" => alu(V_MUL_LEGACY_F32);
    "fma.legacy" => alu(V_FMA_LEGACY_F32);
    "cubeid" => alu(V_CUBEID_F32);
    "cubema" => alu(V_CUBEMA_F32);
    "cubesc" => alu(V_CUBESC_F32);
    "cubetc" => alu(V_CUBETC_F32);

    // Integers.
    "perm" => alu(V_PERM_B32);
    "alignbyte" => alu(V_ALIGNBYTE_B32);
    "lerp" => alu(V_LERP_U8);
    "ubfe" => alu(V_BFE_U32);
    "sbfe" => alu(V_BFE_I32);
    "sffbh" => alu(V_FFBH_I32);
    "mul.u24" => alu(V_MUL_U32_U24);
    "mul.i24" => alu(V_MUL_I32_I24);
    "mulhi.u24" => alu(V_MUL_HI_U32_U24);
    "mulhi.i24" => alu(V_MUL_HI_I32_I24);
    "prng.b32" => alu(V_PRNG_B32);
    "sad.u8" => alu(V_SAD_U8);
    "sad.hi.u8" => alu(V_SAD_HI_U8);
    "sad.u16" => alu(V_SAD_U16);
    "msad.u8" => alu(V_MSAD_U8);
    "qsad.pk.u16.u8" => alu(V_QSAD_PK_U16_U8);
    "mqsad.pk.u16.u8" => alu(V_MQSAD_PK_U16_U8);
    "mqsad.u32.u8" => alu(V_MQSAD_U32_U8);
    "ashr.pk.i8.i32" => alu(V_ASHR_PK_I8_I32);
    "ashr.pk.u8.i32" => alu(V_ASHR_PK_U8_I32);
    "bitop3" => alu(V_BITOP3_B32).taking(&[Source, Source, Source, TRUTH_TABLE]);

    // Dot products.
    "fdot2" => alu(V_DOT2_F32_F16).taking(DOT);
    "fdot2.f32.bf16" | "fdot2c.f32.bf16" => alu(V_DOT2_F32_BF16).taking(DOT);
    "sdot2" => alu(V_DOT2_I32_I16).taking(DOT);
    "udot2" => alu(V_DOT2_U32_U16).taking(DOT);
    "udot4" => alu(V_DOT4_U32_U8).taking(DOT);
    "udot8" => alu(V_DOT8_U32_U4).taking(DOT);
    "sdot4" => alu(V_DOT4_I32_IU8).taking(DOT).with(Field::Neg, 3), alu(V_DOT4_I32_I8).taking(DOT);
    "sdot8" => alu(V_DOT8_I32_IU4).taking(DOT).with(Field::Neg, 3), alu(V_DOT8_I32_I4).taking(DOT);
    "sudot4" => alu(V_DOT4_I32_IU8).taking(DOT_WITH_SIGNS);
    "sudot8" => alu(V_DOT8_I32_IU4).taking(DOT_WITH_SIGNS);
    "fdot2.f16.f16" => alu(V_DOT2_F16_F16);
    "fdot2.bf16.bf16" => alu(V_DOT2_BF16_BF16);
    "dot4.f32.fp8.fp8" => alu(V_DOT4_F32_FP8_FP8);
    "dot4.f32.fp8.bf8" => alu(V_DOT4_F32_FP8_BF8);
    "dot4.f32.bf8.fp8" => alu(V_DOT4_F32_BF8_FP8);
    "dot4.f32.bf8.bf8" => alu(V_DOT4_F32_BF8_BF8);

    // Conversions.
    "cvt.off.f32.i4" => alu(V_CVT_OFF_F32_I4);
    "cvt.pk.u8.f32" => alu(V_CVT_PK_U8_F32);
    "cvt.pkrtz" => alu(V_CVT_PKRTZ_F16_F32);
    "cvt.pknorm.i16" => alu(V_CVT_PKNORM_I16_F32);
    "cvt.pknorm.u16" => alu(V_CVT_PKNORM_U16_F32);
    "cvt.pk.i16" => alu(V_CVT_PK_I16_I32);
    "cvt.pk.u16" => alu(V_CVT_PK_U16_U32);
    "cvt.f32.fp8" => alu(V_CVT_F32_FP8).taking(FROM_BYTE), alu(V_CVT_F32_FP8_OP_SEL).taking(FROM_BYTE);
    "cvt.f32.bf8" => alu(V_CVT_F32_BF8).taking(FROM_BYTE), alu(V_CVT_F32_BF8_OP_SEL).taking(FROM_BYTE);
    "cvt.pk.f32.fp8" => alu(V_CVT_PK_F32_FP8).taking(&[Source, SourcePart(16)]);
    "cvt.pk.f32.bf8" => alu(V_CVT_PK_F32_BF8).taking(&[Source, SourcePart(16)]);
    "cvt.pk.fp8.f32" => alu(V_CVT_PK_FP8_F32).taking(&[Source, Source, LastSource, RESULT_HALF]);
    "cvt.pk.bf8.f32" => alu(V_CVT_PK_BF8_F32).taking(&[Source, Source, LastSource, RESULT_HALF]);
    "cvt.sr.fp8.f32" => alu(V_CVT_SR_FP8_F32).taking(&[Source, Source, LastSource, ResultByte]);
    "cvt.sr.bf8.f32" => alu(V_CVT_SR_BF8_F32).taking(&[Source, Source, LastSource, ResultByte]);
    "cvt.sr.f16.f32" => alu(V_CVT_SR_F16_F32).taking(TWO_TO_HALF);
    "cvt.sr.bf16.f32" => alu(V_CVT_SR_BF16_F32).taking(TWO_TO_HALF);

    // Conversions with a scale, from the small floats.
    "cvt.scalef32.f32.fp8" => alu(V_CVT_SCALEF32_F32_FP8).taking(SCALED_FROM_BYTE);
    "cvt.scalef32.f32.bf8" => alu(V_CVT_SCALEF32_F32_BF8).taking(SCALED_FROM_BYTE);
    "cvt.scalef32.f16.fp8" => alu(V_CVT_SCALEF32_F16_FP8).taking(&[LastSource, Source, Source, SOURCE_BYTE, RESULT_HALF]);
    "cvt.scalef32.f16.bf8" => alu(V_CVT_SCALEF32_F16_BF8).taking(&[LastSource, Source, Source, SOURCE_BYTE, RESULT_HALF]);
    "cvt.scalef32.pk.f32.fp8" => alu(V_CVT_SCALEF32_PK_F32_FP8).taking(SCALED_FROM_HALF);
    "cvt.scalef32.pk.f32.bf8" => alu(V_CVT_SCALEF32_PK_F32_BF8).taking(SCALED_FROM_HALF);
    "cvt.scalef32.pk.f32.fp4" => alu(V_CVT_SCALEF32_PK_F32_FP4).taking(SCALED_FROM_BYTE);
    "cvt.scalef32.pk32.f32.fp6" => alu(V_CVT_SCALEF32_PK32_F32_FP6);
    "cvt.scalef32.pk32.f32.bf6" => alu(V_CVT_SCALEF32_PK32_F32_BF6);
    "cvt.scalef32.pk.f16.fp8" => alu(V_CVT_SCALEF32_PK_F16_FP8).taking(SCALED_FROM_HALF);
    "cvt.scalef32.pk.f16.bf8" => alu(V_CVT_SCALEF32_PK_F16_BF8).taking(SCALED_FROM_HALF);
    "cvt.scalef32.pk.f16.fp4" => alu(V_CVT_SCALEF32_PK_F16_FP4).taking(SCALED_FROM_BYTE);
    "cvt.scalef32.pk32.f16.fp6" => alu(V_CVT_SCALEF32_PK32_F16_FP6);
    "cvt.scalef32.pk32.f16.bf6" => alu(V_CVT_SCALEF32_PK32_F16_BF6);
    "cvt.scalef32.pk.bf16.fp8" => alu(V_CVT_SCALEF32_PK_BF16_FP8).taking(SCALED_FROM_HALF);
    "cvt.scalef32.pk.bf16.bf8" => alu(V_CVT_SCALEF32_PK_BF16_BF8).taking(SCALED_FROM_HALF);
    "cvt.scalef32.pk.bf16.fp4" => alu(V_CVT_SCALEF32_PK_BF16_FP4).taking(SCALED_FROM_BYTE);
    "cvt.scalef32.pk32.bf16.fp6" => alu(V_CVT_SCALEF32_PK32_BF16_FP6);
    "cvt.scalef32.pk32.bf16.bf6" => alu(V_CVT_SCALEF32_PK32_BF16_BF6);

    // And to them.
    "cvt.scalef32.pk.fp8.f32" => alu(V_CVT_SCALEF32_PK_FP8_F32).taking(THREE_TO_HALF);
    "cvt.scalef32.pk.bf8.f32" => alu(V_CVT_SCALEF32_PK_BF8_F32).taking(THREE_TO_HALF);
    "cvt.scalef32.pk.fp4.f32" => alu(V_CVT_SCALEF32_PK_FP4_F32).taking(THREE_TO_BYTE);
    "cvt.scalef32.2xpk16.fp6.f32" => alu(V_CVT_SCALEF32_2XPK16_FP6_F32);
    "cvt.scalef32.2xpk16.bf6.f32" => alu(V_CVT_SCALEF32_2XPK16_BF6_F32);
    "cvt.scalef32.pk.fp8.f16" => alu(V_CVT_SCALEF32_PK_FP8_F16).taking(TWO_TO_HALF);
    "cvt.scalef32.pk.bf8.f16" => alu(V_CVT_SCALEF32_PK_BF8_F16).taking(TWO_TO_HALF);
    "cvt.scalef32.pk.fp4.f16" => alu(V_CVT_SCALEF32_PK_FP4_F16).taking(TWO_TO_BYTE);
    "cvt.scalef32.pk32.fp6.f16" => alu(V_CVT_SCALEF32_PK32_FP6_F16);
    "cvt.scalef32.pk32.bf6.f16" => alu(V_CVT_SCALEF32_PK32_BF6_F16);
    "cvt.scalef32.pk.fp8.bf16" => alu(V_CVT_SCALEF32_PK_FP8_BF16).taking(TWO_TO_HALF);
    "cvt.scalef32.pk.bf8.bf16" => alu(V_CVT_SCALEF32_PK_BF8_BF16).taking(TWO_TO_HALF);
    "cvt.scalef32.pk.fp4.bf16" => alu(V_CVT_SCALEF32_PK_FP4_BF16).taking(TWO_TO_BYTE);
    "cvt.scalef32.pk32.fp6.bf16" => alu(V_CVT_SCALEF32_PK32_FP6_BF16);
    "cvt.scalef32.pk32.bf6.bf16" => alu(V_CVT_SCALEF32_PK32_BF6_BF16);

    // The same, with stochastic rounding.
    "cvt.scalef32.sr.fp8.f32" => alu(V_CVT_SCALEF32_SR_FP8_F32).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.bf8.f32" => alu(V_CVT_SCALEF32_SR_BF8_F32).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.pk.fp4.f32" => alu(V_CVT_SCALEF32_SR_PK_FP4_F32).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.pk32.fp6.f32" => alu(V_CVT_SCALEF32_SR_PK32_FP6_F32);
    "cvt.scalef32.sr.pk32.bf6.f32" => alu(V_CVT_SCALEF32_SR_PK32_BF6_F32);
    "cvt.scalef32.sr.fp8.f16" => alu(V_CVT_SCALEF32_SR_FP8_F16).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.bf8.f16" => alu(V_CVT_SCALEF32_SR_BF8_F16).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.pk.fp4.f16" => alu(V_CVT_SCALEF32_SR_PK_FP4_F16).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.pk32.fp6.f16" => alu(V_CVT_SCALEF32_SR_PK32_FP6_F16);
    "cvt.scalef32.sr.pk32.bf6.f16" => alu(V_CVT_SCALEF32_SR_PK32_BF6_F16);
    "cvt.scalef32.sr.fp8.bf16" => alu(V_CVT_SCALEF32_SR_FP8_BF16).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.bf8.bf16" => alu(V_CVT_SCALEF32_SR_BF8_BF16).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.pk.fp4.bf16" => alu(V_CVT_SCALEF32_SR_PK_FP4_BF16).taking(THREE_TO_BYTE);
    "cvt.scalef32.sr.pk32.fp6.bf16" => alu(V_CVT_SCALEF32_SR_PK32_FP6_BF16);
    "cvt.scalef32.sr.pk32.bf6.bf16" => alu(V_CVT_SCALEF32_SR_PK32_BF6_BF16);

    // Lane masks.
    "s.wqm" => scalar(Opcode::S_WQM_B32), scalar(Opcode::S_WQM_B64);
    "s.quadmask" => scalar(Opcode::S_QUADMASK_B32), scalar(Opcode::S_QUADMASK_B64);
    "s.bitreplicate" => scalar(Opcode::S_BITREPLICATE_B64_B32);

    // The state of the wave.
    "s.getpc" => effect(Opcode::S_GETPC_B64_pseudo);
    "s.getreg" => effect(Opcode::S_GETREG_B32).taking(WORD);
    "s.setreg" => effect(Opcode::S_SETREG_B32).taking(&[LastImmediate(16), Source]);
    "s.setprio" => effect(Opcode::S_SETPRIO).taking(WORD);
    "s.sleep" => effect(Opcode::S_SLEEP).taking(WORD);
    "s.nop" => effect(Opcode::S_NOP).taking(WORD);
    "s.sethalt" => effect(Opcode::S_SETHALT).taking(WORD);
    "s.incperflevel" => effect(Opcode::S_INCPERFLEVEL).taking(WORD);
    "s.decperflevel" => effect(Opcode::S_DECPERFLEVEL).taking(WORD);
    "s.ttracedata.imm" => effect(Opcode::S_TTRACEDATA_IMM).taking(WORD);
    "s.sleep.var" => effect(Opcode::S_SLEEP_VAR);
    "s.ttracedata" => effect(Opcode::S_TTRACEDATA).taking(&[M0]);
    "s.sendmsg" => effect(Opcode::S_SENDMSG).taking(&[Immediate(16), M0]);
    "s.sendmsghalt" => effect(Opcode::S_SENDMSGHALT).taking(&[Immediate(16), M0]);
    "s.sendmsg.rtn" => effect(Opcode::S_SENDMSG_RTN_B32).taking(MESSAGE), effect(Opcode::S_SENDMSG_RTN_B64).taking(MESSAGE);

    // Waits and caches.
    "s.waitcnt" => effect(Opcode::S_WAITCNT).taking(WORD);
    "s.wait.loadcnt" => effect(Opcode::S_WAIT_LOADCNT).taking(WORD);
    "s.wait.storecnt" => effect(Opcode::S_WAIT_STORECNT).taking(WORD);
    "s.wait.dscnt" => effect(Opcode::S_WAIT_DSCNT).taking(WORD);
    "s.wait.kmcnt" => effect(Opcode::S_WAIT_KMCNT).taking(WORD);
    "s.wait.expcnt" => effect(Opcode::S_WAIT_EXPCNT).taking(WORD);
    "s.wait.samplecnt" => effect(Opcode::S_WAIT_SAMPLECNT).taking(WORD);
    "s.wait.bvhcnt" => effect(Opcode::S_WAIT_BVHCNT).taking(WORD);
    "s.dcache.inv" => effect(Opcode::S_DCACHE_INV);
    "s.dcache.wb" => effect(Opcode::S_DCACHE_WB);
    "s.dcache.inv.vol" => effect(Opcode::S_DCACHE_INV_VOL);
    "s.dcache.wb.vol" => effect(Opcode::S_DCACHE_WB_VOL);
    "buffer.wbinvl1" => effect(Opcode::BUFFER_WBINVL1);
    "buffer.wbinvl1.vol" => effect(Opcode::BUFFER_WBINVL1_VOL);
    "s.prefetch.data" => effect(Opcode::S_PREFETCH_DATA);
    "s.buffer.prefetch.data" => effect(Opcode::S_BUFFER_PREFETCH_DATA).taking(&[Source, BUFFER_OFFSET, Source]);
}
