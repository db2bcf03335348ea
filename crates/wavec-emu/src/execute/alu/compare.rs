//! What each compare tests, and the vector compares.

use wavec_isa::Operation;

use super::kernel::{Kernel, Parameter, Type, all, each};
use crate::float::{Format, is_signalling};
use crate::state::operands::Operands;
use crate::table::DataType::{self, *};
use crate::table::{grid, rows};

/// The outcomes for which a compare is true.
#[derive(Clone, Copy)]
pub struct Predicate {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Predicate {
    /// With the type of the sources.
    pub fn of(operation: Operation) -> Option<(Predicate, DataType)> {
        let (relation, data_type) = relation(operation)?;
        let [less, equal, greater, unordered] = [1, 2, 4, 8].map(|bit| relation as u8 & bit != 0);
        Some((Predicate { less, equal, greater, unordered }, data_type))
    }

    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (less, equal, greater) = (a < b, a == b, a > b);
        (less & self.less)
            | (equal & self.equal)
            | (greater & self.greater)
            | (!(less | equal | greater) & self.unordered)
    }

    fn on<T: Parameter + PartialOrd + 'static>(self) -> Kernel {
        all(move |a: T, b: T| self.holds(a, b))
    }
}

pub fn is_compare(operation: Operation) -> bool {
    relation(operation).is_some() || classified_format(operation).is_some()
}

pub fn kernel(operation: Operation, _: Operands) -> Option<Kernel> {
    if let Some(format) = classified_format(operation) {
        let kernel = each(move |a: u64, classes: u32| classes >> class(format.decode(a), format) & 1 != 0);
        return Some(kernel.with_sources(&[Type::Bits(format.bits()), Type::Bits(format.bits().min(32))]));
    }
    let (predicate, data_type) = Predicate::of(operation)?;
    let half = |bits: u16| Format::HALF.decode(bits.into());
    Some(match data_type {
        I16 => predicate.on::<i16>(),
        U16 => predicate.on::<u16>(),
        I32 => predicate.on::<i32>(),
        U32 => predicate.on::<u32>(),
        I64 => predicate.on::<i64>(),
        U64 => predicate.on::<u64>(),
        F32 => predicate.on::<f32>(),
        F64 => predicate.on::<f64>(),
        F16 => {
            each(move |a: u16, b: u16| predicate.holds(half(a), half(b))).with_sources(&[Type::Float(Format::HALF); 2])
        }
        _ => return None,
    })
}

/// The value's bit in the mask of `v_cmp_class`.
fn class(value: f64, format: Format) -> u32 {
    let size = match value {
        _ if value.is_nan() => return u32::from(!is_signalling(value)),
        0.0 => 0,
        _ if format.is_denormal(value) => 1,
        _ if value.is_finite() => 2,
        _ => 3,
    };
    if value.is_sign_negative() { 5 - size } else { 6 + size }
}

fn classified_format(operation: Operation) -> Option<Format> {
    rows! { operation;
        V_CMPX_CLASS_F16 | V_CMP_CLASS_F16 => Format::HALF,
        V_CMPX_CLASS_F32 | V_CMP_CLASS_F32 => Format::SINGLE,
        V_CMPX_CLASS_F64 | V_CMP_CLASS_F64 => Format::DOUBLE,
    }
}

/// Each one's number spells its outcomes: less, equal, greater and unordered, from the lowest bit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    LessOrGreater,
    GreaterOrEqual,
    Ordered,
    Unordered,
    NotGreaterOrEqual,
    NotLessOrGreater,
    NotGreater,
    NotLessOrEqual,
    NotEqual,
    NotLess,
    Always,
}

fn relation(operation: Operation) -> Option<(Relation, DataType)> {
    use Relation::*;
    grid! { operation;
        Never => {
            V_CMPX_F_F16 | V_CMP_F_F16 => F16, V_CMPX_F_F32 | V_CMP_F_F32 => F32, V_CMPX_F_F64 | V_CMP_F_F64 => F64,
            V_CMPX_F_I16 | V_CMP_F_I16 => I16, V_CMPX_F_I32 | V_CMP_F_I32 => I32, V_CMPX_F_I64 | V_CMP_F_I64 => I64,
            V_CMPX_F_U16 | V_CMP_F_U16 => U16, V_CMPX_F_U32 | V_CMP_F_U32 => U32, V_CMPX_F_U64 | V_CMP_F_U64 => U64,
        }
        Less => {
            V_CMPX_LT_F16 | V_CMP_LT_F16 | S_CMP_LT_F16 => F16, V_CMPX_LT_F32 | V_CMP_LT_F32 | S_CMP_LT_F32 => F32,
            V_CMPX_LT_F64 | V_CMP_LT_F64 => F64, V_CMPX_LT_I16 | V_CMP_LT_I16 => I16,
            V_CMPX_LT_I32 | V_CMP_LT_I32 | S_CMPK_LT_I32 | S_CMP_LT_I32 => I32, V_CMPX_LT_I64 | V_CMP_LT_I64 => I64,
            V_CMPX_LT_U16 | V_CMP_LT_U16 => U16, V_CMPX_LT_U32 | V_CMP_LT_U32 | S_CMPK_LT_U32 | S_CMP_LT_U32 => U32,
            V_CMPX_LT_U64 | V_CMP_LT_U64 => U64,
        }
        Equal => {
            V_CMPX_EQ_F16 | V_CMP_EQ_F16 | S_CMP_EQ_F16 => F16, V_CMPX_EQ_F32 | V_CMP_EQ_F32 | S_CMP_EQ_F32 => F32,
            V_CMPX_EQ_F64 | V_CMP_EQ_F64 => F64, V_CMPX_EQ_I16 | V_CMP_EQ_I16 => I16,
            V_CMPX_EQ_I32 | V_CMP_EQ_I32 | S_CMPK_EQ_I32 | S_CMP_EQ_I32 => I32, V_CMPX_EQ_I64 | V_CMP_EQ_I64 => I64,
            V_CMPX_EQ_U16 | V_CMP_EQ_U16 => U16, V_CMPX_EQ_U32 | V_CMP_EQ_U32 | S_CMPK_EQ_U32 | S_CMP_EQ_U32 => U32,
            V_CMPX_EQ_U64 | V_CMP_EQ_U64 | S_CMP_EQ_U64 => U64,
        }
        LessOrEqual => {
            V_CMPX_LE_F16 | V_CMP_LE_F16 | S_CMP_LE_F16 => F16, V_CMPX_LE_F32 | V_CMP_LE_F32 | S_CMP_LE_F32 => F32,
            V_CMPX_LE_F64 | V_CMP_LE_F64 => F64, V_CMPX_LE_I16 | V_CMP_LE_I16 => I16,
            V_CMPX_LE_I32 | V_CMP_LE_I32 | S_CMPK_LE_I32 | S_CMP_LE_I32 => I32, V_CMPX_LE_I64 | V_CMP_LE_I64 => I64,
            V_CMPX_LE_U16 | V_CMP_LE_U16 => U16, V_CMPX_LE_U32 | V_CMP_LE_U32 | S_CMPK_LE_U32 | S_CMP_LE_U32 => U32,
            V_CMPX_LE_U64 | V_CMP_LE_U64 => U64,
        }
        Greater => {
            V_CMPX_GT_F16 | V_CMP_GT_F16 | S_CMP_GT_F16 => F16, V_CMPX_GT_F32 | V_CMP_GT_F32 | S_CMP_GT_F32 => F32,
            V_CMPX_GT_F64 | V_CMP_GT_F64 => F64, V_CMPX_GT_I16 | V_CMP_GT_I16 => I16,
            V_CMPX_GT_I32 | V_CMP_GT_I32 | S_CMPK_GT_I32 | S_CMP_GT_I32 => I32, V_CMPX_GT_I64 | V_CMP_GT_I64 => I64,
            V_CMPX_GT_U16 | V_CMP_GT_U16 => U16, V_CMPX_GT_U32 | V_CMP_GT_U32 | S_CMPK_GT_U32 | S_CMP_GT_U32 => U32,
            V_CMPX_GT_U64 | V_CMP_GT_U64 => U64,
        }
        LessOrGreater => {
            V_CMPX_LG_F16 | V_CMP_LG_F16 | S_CMP_LG_F16 => F16, V_CMPX_LG_F32 | V_CMP_LG_F32 | S_CMP_LG_F32 => F32,
            V_CMPX_LG_F64 | V_CMP_LG_F64 => F64, V_CMPX_NE_I16 | V_CMP_NE_I16 => I16,
            V_CMPX_NE_I32 | V_CMP_NE_I32 | S_CMPK_LG_I32 | S_CMP_LG_I32 => I32, V_CMPX_NE_I64 | V_CMP_NE_I64 => I64,
            V_CMPX_NE_U16 | V_CMP_NE_U16 => U16, V_CMPX_NE_U32 | V_CMP_NE_U32 | S_CMPK_LG_U32 | S_CMP_LG_U32 => U32,
            V_CMPX_NE_U64 | V_CMP_NE_U64 | S_CMP_LG_U64 => U64,
        }
        GreaterOrEqual => {
            V_CMPX_GE_F16 | V_CMP_GE_F16 | S_CMP_GE_F16 => F16, V_CMPX_GE_F32 | V_CMP_GE_F32 | S_CMP_GE_F32 => F32,
            V_CMPX_GE_F64 | V_CMP_GE_F64 => F64, V_CMPX_GE_I16 | V_CMP_GE_I16 => I16,
            V_CMPX_GE_I32 | V_CMP_GE_I32 | S_CMPK_GE_I32 | S_CMP_GE_I32 => I32, V_CMPX_GE_I64 | V_CMP_GE_I64 => I64,
            V_CMPX_GE_U16 | V_CMP_GE_U16 => U16, V_CMPX_GE_U32 | V_CMP_GE_U32 | S_CMPK_GE_U32 | S_CMP_GE_U32 => U32,
            V_CMPX_GE_U64 | V_CMP_GE_U64 => U64,
        }
        Ordered => {
            V_CMPX_O_F16 | V_CMP_O_F16 | S_CMP_O_F16 => F16, V_CMPX_O_F32 | V_CMP_O_F32 | S_CMP_O_F32 => F32,
            V_CMPX_O_F64 | V_CMP_O_F64 => F64,
        }
        Unordered => {
            V_CMPX_U_F16 | V_CMP_U_F16 | S_CMP_U_F16 => F16, V_CMPX_U_F32 | V_CMP_U_F32 | S_CMP_U_F32 => F32,
            V_CMPX_U_F64 | V_CMP_U_F64 => F64,
        }
        NotGreaterOrEqual => {
            V_CMPX_NGE_F16 | V_CMP_NGE_F16 | S_CMP_NGE_F16 => F16,
            V_CMPX_NGE_F32 | V_CMP_NGE_F32 | S_CMP_NGE_F32 => F32, V_CMPX_NGE_F64 | V_CMP_NGE_F64 => F64,
        }
        NotLessOrGreater => {
            V_CMPX_NLG_F16 | V_CMP_NLG_F16 | S_CMP_NLG_F16 => F16,
            V_CMPX_NLG_F32 | V_CMP_NLG_F32 | S_CMP_NLG_F32 => F32, V_CMPX_NLG_F64 | V_CMP_NLG_F64 => F64,
        }
        NotGreater => {
            V_CMPX_NGT_F16 | V_CMP_NGT_F16 | S_CMP_NGT_F16 => F16,
            V_CMPX_NGT_F32 | V_CMP_NGT_F32 | S_CMP_NGT_F32 => F32, V_CMPX_NGT_F64 | V_CMP_NGT_F64 => F64,
        }
        NotLessOrEqual => {
            V_CMPX_NLE_F16 | V_CMP_NLE_F16 | S_CMP_NLE_F16 => F16,
            V_CMPX_NLE_F32 | V_CMP_NLE_F32 | S_CMP_NLE_F32 => F32, V_CMPX_NLE_F64 | V_CMP_NLE_F64 => F64,
        }
        NotEqual => {
            V_CMPX_NEQ_F16 | V_CMP_NEQ_F16 | S_CMP_NEQ_F16 => F16,
            V_CMPX_NEQ_F32 | V_CMP_NEQ_F32 | S_CMP_NEQ_F32 => F32, V_CMPX_NEQ_F64 | V_CMP_NEQ_F64 => F64,
        }
        NotLess => {
            V_CMPX_NLT_F16 | V_CMP_NLT_F16 | S_CMP_NLT_F16 => F16,
            V_CMPX_NLT_F32 | V_CMP_NLT_F32 | S_CMP_NLT_F32 => F32, V_CMPX_NLT_F64 | V_CMP_NLT_F64 => F64,
        }
        Always => {
            V_CMPX_TRU_F16 | V_CMP_TRU_F16 => F16, V_CMPX_TRU_F32 | V_CMP_TRU_F32 => F32,
            V_CMPX_TRU_F64 | V_CMP_TRU_F64 => F64, V_CMPX_T_I16 | V_CMP_T_I16 => I16, V_CMPX_T_I32 | V_CMP_T_I32 => I32,
            V_CMPX_T_I64 | V_CMP_T_I64 => I64, V_CMPX_T_U16 | V_CMP_T_U16 => U16, V_CMPX_T_U32 | V_CMP_T_U32 => U32,
            V_CMPX_T_U64 | V_CMP_T_U64 => U64,
        }
    }
}
