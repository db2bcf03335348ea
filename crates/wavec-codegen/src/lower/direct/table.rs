//! A row for each intrinsic that is one instruction.

use wavec_ir::Intrinsic;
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
const PREFETCH: Arguments = &[Source, modifier(Field::CachePolicy, 0, 5)];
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
    ($($($name:ident)|+ => $($row:expr),+;)*) => {
        pub fn rows(intrinsic: Intrinsic) -> &'static [Row] {
            match intrinsic {
                $($(Intrinsic::$name)|+ => const { &[$($row),+] },)*
                _ => &[],
            }
        }
    };
}

table! {
    // Floats.
    Rcp => float(RCP);
    Rsq => float(RSQ);
    HardwareSqrt => float(SQRT);
    FrexpMant => float(MANTISSA);
    DivFixup => float(DIV_FIXUP);
    HardwareExp2 => float([V_EXP_F16, V_EXP_F32, V_NOP]);
    HardwareLog => float([V_LOG_F16, V_LOG_F32, V_NOP]);
    HardwareSin => float([V_SIN_F16, V_SIN_F32, V_NOP]);
    HardwareCos => float([V_COS_F16, V_COS_F32, V_NOP]);
    HardwareTanh => float([V_TANH_F16, V_TANH_F32, V_NOP]);
    Fmed3 => float([V_MED3_F16, V_MED3_F32, V_NOP]);
    FmadFtz => float([V_MAD_F16, V_MAD_F32, V_NOP]);
    Fract => float([V_FRACT_F16, V_FRACT_F32, V_FRACT_F64]);
    TrigPreop => float([V_NOP, V_NOP, V_TRIG_PREOP_F64]);
    FmulLegacy => alu(V_MUL_LEGACY_F32);
    FmaLegacy => alu(V_FMA_LEGACY_F32);
    Cubeid => alu(V_CUBEID_F32);
    Cubema => alu(V_CUBEMA_F32);
    Cubesc => alu(V_CUBESC_F32);
    Cubetc => alu(V_CUBETC_F32);

    // Integers.
    Perm => alu(V_PERM_B32);
    Alignbyte => alu(V_ALIGNBYTE_B32);
    Lerp => alu(V_LERP_U8);
    Ubfe => alu(V_BFE_U32);
    Sbfe => alu(V_BFE_I32);
    Sffbh => alu(V_FFBH_I32);
    MulU24 => alu(V_MUL_U32_U24);
    MulI24 => alu(V_MUL_I32_I24);
    MulhiU24 => alu(V_MUL_HI_U32_U24);
    MulhiI24 => alu(V_MUL_HI_I32_I24);
    PrngB32 => alu(V_PRNG_B32);
    SadU8 => alu(V_SAD_U8);
    SadHiU8 => alu(V_SAD_HI_U8);
    SadU16 => alu(V_SAD_U16);
    MsadU8 => alu(V_MSAD_U8);
    QsadPkU16U8 => alu(V_QSAD_PK_U16_U8);
    MqsadPkU16U8 => alu(V_MQSAD_PK_U16_U8);
    MqsadU32U8 => alu(V_MQSAD_U32_U8);
    AshrPkI8I32 => alu(V_ASHR_PK_I8_I32);
    AshrPkU8I32 => alu(V_ASHR_PK_U8_I32);
    Bitop3 => alu(V_BITOP3_B32).taking(&[Source, Source, Source, TRUTH_TABLE]);

    // Dot products.
    Fdot2 => alu(V_DOT2_F32_F16).taking(DOT);
    Fdot2F32Bf16 | Fdot2cF32Bf16 => alu(V_DOT2_F32_BF16).taking(DOT);
    Sdot2 => alu(V_DOT2_I32_I16).taking(DOT);
    Udot2 => alu(V_DOT2_U32_U16).taking(DOT);
    Udot4 => alu(V_DOT4_U32_U8).taking(DOT);
    Udot8 => alu(V_DOT8_U32_U4).taking(DOT);
    Sdot4 => alu(V_DOT4_I32_IU8).taking(DOT).with(Field::Neg, 3), alu(V_DOT4_I32_I8).taking(DOT);
    Sdot8 => alu(V_DOT8_I32_IU4).taking(DOT).with(Field::Neg, 3), alu(V_DOT8_I32_I4).taking(DOT);
    Sudot4 => alu(V_DOT4_I32_IU8).taking(DOT_WITH_SIGNS);
    Sudot8 => alu(V_DOT8_I32_IU4).taking(DOT_WITH_SIGNS);
    Fdot2F16F16 => alu(V_DOT2_F16_F16);
    Fdot2Bf16Bf16 => alu(V_DOT2_BF16_BF16);
    Dot4F32Fp8Fp8 => alu(V_DOT4_F32_FP8_FP8);
    Dot4F32Fp8Bf8 => alu(V_DOT4_F32_FP8_BF8);
    Dot4F32Bf8Fp8 => alu(V_DOT4_F32_BF8_FP8);
    Dot4F32Bf8Bf8 => alu(V_DOT4_F32_BF8_BF8);

    // Conversions.
    CvtOffF32I4 => alu(V_CVT_OFF_F32_I4);
    CvtPkU8F32 => alu(V_CVT_PK_U8_F32);
    CvtPkrtz => alu(V_CVT_PKRTZ_F16_F32);
    CvtPknormI16 => alu(V_CVT_PKNORM_I16_F32);
    CvtPknormU16 => alu(V_CVT_PKNORM_U16_F32);
    CvtPkI16 => alu(V_CVT_PK_I16_I32);
    CvtPkU16 => alu(V_CVT_PK_U16_U32);
    CvtF32Fp8 => alu(V_CVT_F32_FP8).taking(FROM_BYTE), alu(V_CVT_F32_FP8_OP_SEL).taking(FROM_BYTE);
    CvtF32Bf8 => alu(V_CVT_F32_BF8).taking(FROM_BYTE), alu(V_CVT_F32_BF8_OP_SEL).taking(FROM_BYTE);
    CvtPkF32Fp8 => alu(V_CVT_PK_F32_FP8).taking(&[Source, SourcePart(16)]);
    CvtPkF32Bf8 => alu(V_CVT_PK_F32_BF8).taking(&[Source, SourcePart(16)]);
    CvtPkFp8F32 => alu(V_CVT_PK_FP8_F32).taking(&[Source, Source, LastSource, RESULT_HALF]);
    CvtPkBf8F32 => alu(V_CVT_PK_BF8_F32).taking(&[Source, Source, LastSource, RESULT_HALF]);
    CvtSrFp8F32 => alu(V_CVT_SR_FP8_F32).taking(&[Source, Source, LastSource, ResultByte]);
    CvtSrBf8F32 => alu(V_CVT_SR_BF8_F32).taking(&[Source, Source, LastSource, ResultByte]);
    CvtSrF16F32 => alu(V_CVT_SR_F16_F32).taking(TWO_TO_HALF);
    CvtSrBf16F32 => alu(V_CVT_SR_BF16_F32).taking(TWO_TO_HALF);

    // Conversions with a scale, from the small floats.
    CvtScalef32F32Fp8 => alu(V_CVT_SCALEF32_F32_FP8).taking(SCALED_FROM_BYTE);
    CvtScalef32F32Bf8 => alu(V_CVT_SCALEF32_F32_BF8).taking(SCALED_FROM_BYTE);
    CvtScalef32F16Fp8 => alu(V_CVT_SCALEF32_F16_FP8).taking(&[LastSource, Source, Source, SOURCE_BYTE, RESULT_HALF]);
    CvtScalef32F16Bf8 => alu(V_CVT_SCALEF32_F16_BF8).taking(&[LastSource, Source, Source, SOURCE_BYTE, RESULT_HALF]);
    CvtScalef32PkF32Fp8 => alu(V_CVT_SCALEF32_PK_F32_FP8).taking(SCALED_FROM_HALF);
    CvtScalef32PkF32Bf8 => alu(V_CVT_SCALEF32_PK_F32_BF8).taking(SCALED_FROM_HALF);
    CvtScalef32PkF32Fp4 => alu(V_CVT_SCALEF32_PK_F32_FP4).taking(SCALED_FROM_BYTE);
    CvtScalef32Pk32F32Fp6 => alu(V_CVT_SCALEF32_PK32_F32_FP6);
    CvtScalef32Pk32F32Bf6 => alu(V_CVT_SCALEF32_PK32_F32_BF6);
    CvtScalef32PkF16Fp8 => alu(V_CVT_SCALEF32_PK_F16_FP8).taking(SCALED_FROM_HALF);
    CvtScalef32PkF16Bf8 => alu(V_CVT_SCALEF32_PK_F16_BF8).taking(SCALED_FROM_HALF);
    CvtScalef32PkF16Fp4 => alu(V_CVT_SCALEF32_PK_F16_FP4).taking(SCALED_FROM_BYTE);
    CvtScalef32Pk32F16Fp6 => alu(V_CVT_SCALEF32_PK32_F16_FP6);
    CvtScalef32Pk32F16Bf6 => alu(V_CVT_SCALEF32_PK32_F16_BF6);
    CvtScalef32PkBf16Fp8 => alu(V_CVT_SCALEF32_PK_BF16_FP8).taking(SCALED_FROM_HALF);
    CvtScalef32PkBf16Bf8 => alu(V_CVT_SCALEF32_PK_BF16_BF8).taking(SCALED_FROM_HALF);
    CvtScalef32PkBf16Fp4 => alu(V_CVT_SCALEF32_PK_BF16_FP4).taking(SCALED_FROM_BYTE);
    CvtScalef32Pk32Bf16Fp6 => alu(V_CVT_SCALEF32_PK32_BF16_FP6);
    CvtScalef32Pk32Bf16Bf6 => alu(V_CVT_SCALEF32_PK32_BF16_BF6);

    // And to them.
    CvtScalef32PkFp8F32 => alu(V_CVT_SCALEF32_PK_FP8_F32).taking(THREE_TO_HALF);
    CvtScalef32PkBf8F32 => alu(V_CVT_SCALEF32_PK_BF8_F32).taking(THREE_TO_HALF);
    CvtScalef32PkFp4F32 => alu(V_CVT_SCALEF32_PK_FP4_F32).taking(THREE_TO_BYTE);
    CvtScalef322xpk16Fp6F32 => alu(V_CVT_SCALEF32_2XPK16_FP6_F32);
    CvtScalef322xpk16Bf6F32 => alu(V_CVT_SCALEF32_2XPK16_BF6_F32);
    CvtScalef32PkFp8F16 => alu(V_CVT_SCALEF32_PK_FP8_F16).taking(TWO_TO_HALF);
    CvtScalef32PkBf8F16 => alu(V_CVT_SCALEF32_PK_BF8_F16).taking(TWO_TO_HALF);
    CvtScalef32PkFp4F16 => alu(V_CVT_SCALEF32_PK_FP4_F16).taking(TWO_TO_BYTE);
    CvtScalef32Pk32Fp6F16 => alu(V_CVT_SCALEF32_PK32_FP6_F16);
    CvtScalef32Pk32Bf6F16 => alu(V_CVT_SCALEF32_PK32_BF6_F16);
    CvtScalef32PkFp8Bf16 => alu(V_CVT_SCALEF32_PK_FP8_BF16).taking(TWO_TO_HALF);
    CvtScalef32PkBf8Bf16 => alu(V_CVT_SCALEF32_PK_BF8_BF16).taking(TWO_TO_HALF);
    CvtScalef32PkFp4Bf16 => alu(V_CVT_SCALEF32_PK_FP4_BF16).taking(TWO_TO_BYTE);
    CvtScalef32Pk32Fp6Bf16 => alu(V_CVT_SCALEF32_PK32_FP6_BF16);
    CvtScalef32Pk32Bf6Bf16 => alu(V_CVT_SCALEF32_PK32_BF6_BF16);

    // The same, with stochastic rounding.
    CvtScalef32SrFp8F32 => alu(V_CVT_SCALEF32_SR_FP8_F32).taking(THREE_TO_BYTE);
    CvtScalef32SrBf8F32 => alu(V_CVT_SCALEF32_SR_BF8_F32).taking(THREE_TO_BYTE);
    CvtScalef32SrPkFp4F32 => alu(V_CVT_SCALEF32_SR_PK_FP4_F32).taking(THREE_TO_BYTE);
    CvtScalef32SrPk32Fp6F32 => alu(V_CVT_SCALEF32_SR_PK32_FP6_F32);
    CvtScalef32SrPk32Bf6F32 => alu(V_CVT_SCALEF32_SR_PK32_BF6_F32);
    CvtScalef32SrFp8F16 => alu(V_CVT_SCALEF32_SR_FP8_F16).taking(THREE_TO_BYTE);
    CvtScalef32SrBf8F16 => alu(V_CVT_SCALEF32_SR_BF8_F16).taking(THREE_TO_BYTE);
    CvtScalef32SrPkFp4F16 => alu(V_CVT_SCALEF32_SR_PK_FP4_F16).taking(THREE_TO_BYTE);
    CvtScalef32SrPk32Fp6F16 => alu(V_CVT_SCALEF32_SR_PK32_FP6_F16);
    CvtScalef32SrPk32Bf6F16 => alu(V_CVT_SCALEF32_SR_PK32_BF6_F16);
    CvtScalef32SrFp8Bf16 => alu(V_CVT_SCALEF32_SR_FP8_BF16).taking(THREE_TO_BYTE);
    CvtScalef32SrBf8Bf16 => alu(V_CVT_SCALEF32_SR_BF8_BF16).taking(THREE_TO_BYTE);
    CvtScalef32SrPkFp4Bf16 => alu(V_CVT_SCALEF32_SR_PK_FP4_BF16).taking(THREE_TO_BYTE);
    CvtScalef32SrPk32Fp6Bf16 => alu(V_CVT_SCALEF32_SR_PK32_FP6_BF16);
    CvtScalef32SrPk32Bf6Bf16 => alu(V_CVT_SCALEF32_SR_PK32_BF6_BF16);

    // Lane masks.
    SWqm => scalar(Opcode::S_WQM_B32), scalar(Opcode::S_WQM_B64);
    SQuadmask => scalar(Opcode::S_QUADMASK_B32), scalar(Opcode::S_QUADMASK_B64);
    SBitreplicate => scalar(Opcode::S_BITREPLICATE_B64_B32);

    // The state of the wave.
    SGetpc => effect(Opcode::S_GETPC_B64_pseudo);
    SGetreg => effect(Opcode::S_GETREG_B32).taking(WORD);
    SSetreg => effect(Opcode::S_SETREG_B32).taking(&[LastImmediate(16), Source]);
    SSetprio => effect(Opcode::S_SETPRIO).taking(WORD);
    SSleep => effect(Opcode::S_SLEEP).taking(WORD);
    SNop => effect(Opcode::S_NOP).taking(WORD);
    SSethalt => effect(Opcode::S_SETHALT).taking(WORD);
    SIncperflevel => effect(Opcode::S_INCPERFLEVEL).taking(WORD);
    SDecperflevel => effect(Opcode::S_DECPERFLEVEL).taking(WORD);
    STtracedataImm => effect(Opcode::S_TTRACEDATA_IMM).taking(WORD);
    SSleepVar => effect(Opcode::S_SLEEP_VAR);
    STtracedata => effect(Opcode::S_TTRACEDATA).taking(&[M0]);
    SSendmsg => effect(Opcode::S_SENDMSG).taking(&[Immediate(16), M0]);
    SSendmsghalt => effect(Opcode::S_SENDMSGHALT).taking(&[Immediate(16), M0]);
    SSendmsgRtn => effect(Opcode::S_SENDMSG_RTN_B32).taking(MESSAGE), effect(Opcode::S_SENDMSG_RTN_B64).taking(MESSAGE);

    // Waits and caches.
    SWaitcnt => effect(Opcode::S_WAITCNT).taking(WORD);
    SWaitLoadcnt => effect(Opcode::S_WAIT_LOADCNT).taking(WORD);
    SWaitStorecnt => effect(Opcode::S_WAIT_STORECNT).taking(WORD);
    SWaitDscnt => effect(Opcode::S_WAIT_DSCNT).taking(WORD);
    SWaitKmcnt => effect(Opcode::S_WAIT_KMCNT).taking(WORD);
    SWaitExpcnt => effect(Opcode::S_WAIT_EXPCNT).taking(WORD);
    SWaitSamplecnt => effect(Opcode::S_WAIT_SAMPLECNT).taking(WORD);
    SWaitBvhcnt => effect(Opcode::S_WAIT_BVHCNT).taking(WORD);
    SWaitAsynccnt => effect(Opcode::S_WAIT_ASYNCCNT).taking(WORD);
    SWaitTensorcnt => effect(Opcode::S_WAIT_TENSORCNT).taking(WORD);
    GlobalPrefetch => effect(Opcode::GLOBAL_PREFETCH_B8).taking(PREFETCH);
    FlatPrefetch => effect(Opcode::FLAT_PREFETCH_B8).taking(PREFETCH);
    SDcacheInv => effect(Opcode::S_DCACHE_INV);
    SDcacheWb => effect(Opcode::S_DCACHE_WB);
    SDcacheInvVol => effect(Opcode::S_DCACHE_INV_VOL);
    SDcacheWbVol => effect(Opcode::S_DCACHE_WB_VOL);
    BufferWbinvl1 => effect(Opcode::BUFFER_WBINVL1);
    BufferWbinvl1Vol => effect(Opcode::BUFFER_WBINVL1_VOL);
    SPrefetchData => effect(Opcode::S_PREFETCH_DATA);
    SBufferPrefetchData => effect(Opcode::S_BUFFER_PREFETCH_DATA).taking(&[Source, BUFFER_OFFSET, Source]);
}
