//! Which function each atomic operation applies, and to what kind of number.

use wavec_isa::Operation;

use crate::table::grid;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Swap,
    /// Takes the new value, and then the expected one.
    CompareSwap,
    /// Takes the expected value, and then the new one.
    CompareStore,
    Add,
    Sub,
    ReverseSub,
    ClampedSub,
    ConditionalSub,
    Wrap,
    Increment,
    Decrement,
    And,
    Or,
    Xor,
    MaskedOr,
    Min,
    Max,
}

/// An integer or a float is as wide as the data operand. Halves and bfloats come in pairs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
    Halves,
    Bfloats,
}

pub fn function_of(operation: Operation) -> Option<(Function, Number)> {
    use {Function::*, Number::*};
    grid! { operation;
        Swap => {
            BUFFER_ATOMIC_SWAP | BUFFER_ATOMIC_SWAP_X2 | DS_WRXCHG_RTN_B32 | DS_WRXCHG_RTN_B64 | FLAT_ATOMIC_SWAP
            | FLAT_ATOMIC_SWAP_X2 | GLOBAL_ATOMIC_SWAP | GLOBAL_ATOMIC_SWAP_X2 => Unsigned,
        }
        CompareSwap => {
            BUFFER_ATOMIC_CMPSWAP | BUFFER_ATOMIC_CMPSWAP_X2 | DS_CMPSTORE_B32 | DS_CMPSTORE_B64 | DS_CMPSTORE_RTN_B32
            | DS_CMPSTORE_RTN_B64 | FLAT_ATOMIC_CMPSWAP | FLAT_ATOMIC_CMPSWAP_X2 | GLOBAL_ATOMIC_CMPSWAP
            | GLOBAL_ATOMIC_CMPSWAP_X2 => Unsigned,
            BUFFER_ATOMIC_FCMPSWAP | BUFFER_ATOMIC_FCMPSWAP_X2 | DS_CMPSTORE_F32 | DS_CMPSTORE_F64 | DS_CMPSTORE_RTN_F32
            | DS_CMPSTORE_RTN_F64 | FLAT_ATOMIC_FCMPSWAP | FLAT_ATOMIC_FCMPSWAP_X2 | GLOBAL_ATOMIC_FCMPSWAP
            | GLOBAL_ATOMIC_FCMPSWAP_X2 => Float,
        }
        CompareStore => {
            DS_CMPST_B32 | DS_CMPST_B64 | DS_CMPST_RTN_B32 | DS_CMPST_RTN_B64 => Unsigned,
            DS_CMPST_F32 | DS_CMPST_F64 | DS_CMPST_RTN_F32 | DS_CMPST_RTN_F64 => Float,
        }
        Add => {
            BUFFER_ATOMIC_ADD | BUFFER_ATOMIC_ADD_X2 | DS_ADD_RTN_U32 | DS_ADD_RTN_U64 | DS_ADD_U32 | DS_ADD_U64
            | FLAT_ATOMIC_ADD | FLAT_ATOMIC_ADD_X2 | GLOBAL_ATOMIC_ADD | GLOBAL_ATOMIC_ADD_X2 => Unsigned,
            BUFFER_ATOMIC_ADD_F32 | BUFFER_ATOMIC_ADD_F64 | DS_ADD_F32 | DS_ADD_F64 | DS_ADD_RTN_F32 | DS_ADD_RTN_F64
            | FLAT_ATOMIC_ADD_F32 | FLAT_ATOMIC_ADD_F64 | GLOBAL_ATOMIC_ADD_F32 | GLOBAL_ATOMIC_ADD_F64 => Float,
            BUFFER_ATOMIC_PK_ADD_BF16 | DS_PK_ADD_BF16 | DS_PK_ADD_RTN_BF16 | FLAT_ATOMIC_PK_ADD_BF16
            | GLOBAL_ATOMIC_PK_ADD_BF16 => Bfloats,
            BUFFER_ATOMIC_PK_ADD_F16 | DS_PK_ADD_F16 | DS_PK_ADD_RTN_F16 | FLAT_ATOMIC_PK_ADD_F16
            | GLOBAL_ATOMIC_PK_ADD_F16 => Halves,
        }
        Sub => {
            BUFFER_ATOMIC_SUB | BUFFER_ATOMIC_SUB_X2 | DS_SUB_RTN_U32 | DS_SUB_RTN_U64 | DS_SUB_U32 | DS_SUB_U64
            | FLAT_ATOMIC_SUB | FLAT_ATOMIC_SUB_X2 | GLOBAL_ATOMIC_SUB | GLOBAL_ATOMIC_SUB_X2 => Unsigned,
        }
        ReverseSub => { DS_RSUB_RTN_U32 | DS_RSUB_RTN_U64 | DS_RSUB_U32 | DS_RSUB_U64 => Unsigned }
        ClampedSub => {
            BUFFER_ATOMIC_CSUB | DS_SUB_CLAMP_RTN_U32 | DS_SUB_CLAMP_U32 | FLAT_ATOMIC_CSUB_U32
            | GLOBAL_ATOMIC_CSUB => Unsigned,
        }
        ConditionalSub => {
            BUFFER_ATOMIC_COND_SUB_U32 | DS_COND_SUB_RTN_U32 | DS_COND_SUB_U32 | FLAT_ATOMIC_COND_SUB_U32
            | GLOBAL_ATOMIC_COND_SUB_U32 => Unsigned,
        }
        Wrap => { DS_WRAP_RTN_B32 => Unsigned }
        Increment => {
            BUFFER_ATOMIC_INC | BUFFER_ATOMIC_INC_X2 | DS_INC_RTN_U32 | DS_INC_RTN_U64 | DS_INC_U32 | DS_INC_U64
            | FLAT_ATOMIC_INC | FLAT_ATOMIC_INC_X2 | GLOBAL_ATOMIC_INC | GLOBAL_ATOMIC_INC_X2 => Unsigned,
        }
        Decrement => {
            BUFFER_ATOMIC_DEC | BUFFER_ATOMIC_DEC_X2 | DS_DEC_RTN_U32 | DS_DEC_RTN_U64 | DS_DEC_U32 | DS_DEC_U64
            | FLAT_ATOMIC_DEC | FLAT_ATOMIC_DEC_X2 | GLOBAL_ATOMIC_DEC | GLOBAL_ATOMIC_DEC_X2 => Unsigned,
        }
        And => {
            BUFFER_ATOMIC_AND | BUFFER_ATOMIC_AND_X2 | DS_AND_B32 | DS_AND_B64 | DS_AND_RTN_B32 | DS_AND_RTN_B64
            | FLAT_ATOMIC_AND | FLAT_ATOMIC_AND_X2 | GLOBAL_ATOMIC_AND | GLOBAL_ATOMIC_AND_X2 => Unsigned,
        }
        Or => {
            BUFFER_ATOMIC_OR | BUFFER_ATOMIC_OR_X2 | DS_OR_B32 | DS_OR_B64 | DS_OR_RTN_B32 | DS_OR_RTN_B64
            | FLAT_ATOMIC_OR | FLAT_ATOMIC_OR_X2 | GLOBAL_ATOMIC_OR | GLOBAL_ATOMIC_OR_X2 => Unsigned,
        }
        Xor => {
            BUFFER_ATOMIC_XOR | BUFFER_ATOMIC_XOR_X2 | DS_XOR_B32 | DS_XOR_B64 | DS_XOR_RTN_B32 | DS_XOR_RTN_B64
            | FLAT_ATOMIC_XOR | FLAT_ATOMIC_XOR_X2 | GLOBAL_ATOMIC_XOR | GLOBAL_ATOMIC_XOR_X2 => Unsigned,
        }
        MaskedOr => { DS_MSKOR_B32 | DS_MSKOR_B64 | DS_MSKOR_RTN_B32 | DS_MSKOR_RTN_B64 => Unsigned }
        Min => {
            BUFFER_ATOMIC_FMIN | BUFFER_ATOMIC_MIN_F64 | DS_MIN_F32 | DS_MIN_F64 | DS_MIN_RTN_F32 | DS_MIN_RTN_F64
            | FLAT_ATOMIC_FMIN | FLAT_ATOMIC_MIN_F64 | GLOBAL_ATOMIC_FMIN | GLOBAL_ATOMIC_MIN_F64 => Float,
            BUFFER_ATOMIC_SMIN | BUFFER_ATOMIC_SMIN_X2 | DS_MIN_I32 | DS_MIN_I64 | DS_MIN_RTN_I32 | DS_MIN_RTN_I64
            | FLAT_ATOMIC_SMIN | FLAT_ATOMIC_SMIN_X2 | GLOBAL_ATOMIC_SMIN | GLOBAL_ATOMIC_SMIN_X2 => Signed,
            BUFFER_ATOMIC_UMIN | BUFFER_ATOMIC_UMIN_X2 | DS_MIN_RTN_U32 | DS_MIN_RTN_U64 | DS_MIN_U32 | DS_MIN_U64
            | FLAT_ATOMIC_UMIN | FLAT_ATOMIC_UMIN_X2 | GLOBAL_ATOMIC_UMIN | GLOBAL_ATOMIC_UMIN_X2 => Unsigned,
        }
        Max => {
            BUFFER_ATOMIC_FMAX | BUFFER_ATOMIC_MAX_F64 | DS_MAX_F32 | DS_MAX_F64 | DS_MAX_RTN_F32 | DS_MAX_RTN_F64
            | FLAT_ATOMIC_FMAX | FLAT_ATOMIC_MAX_F64 | GLOBAL_ATOMIC_FMAX | GLOBAL_ATOMIC_MAX_F64 => Float,
            BUFFER_ATOMIC_SMAX | BUFFER_ATOMIC_SMAX_X2 | DS_MAX_I32 | DS_MAX_I64 | DS_MAX_RTN_I32 | DS_MAX_RTN_I64
            | FLAT_ATOMIC_SMAX | FLAT_ATOMIC_SMAX_X2 | GLOBAL_ATOMIC_SMAX | GLOBAL_ATOMIC_SMAX_X2 => Signed,
            BUFFER_ATOMIC_UMAX | BUFFER_ATOMIC_UMAX_X2 | DS_MAX_RTN_U32 | DS_MAX_RTN_U64 | DS_MAX_U32 | DS_MAX_U64
            | FLAT_ATOMIC_UMAX | FLAT_ATOMIC_UMAX_X2 | GLOBAL_ATOMIC_UMAX | GLOBAL_ATOMIC_UMAX_X2 => Unsigned,
        }
    }
}
