//! Vector integer and bit operations.

use wavec_isa::Field;
use wavec_isa::Operation::{self, *};

use super::kernel::{Flag, Kernel, LaneId, Type, all, each};
use crate::state::operands::Operands;
use crate::table::DataType::{self, *};
use crate::table::grid;

pub fn kernel(operation: Operation, operands: Operands) -> Option<Kernel> {
    let clamp = operands.field(Field::Clamp) != 0;
    let common = if clamp { saturating_carry(operation).map(Kernel::saturating) } else { wrapping(operation) };
    common.or_else(|| bits(operation, operands)).or_else(|| exact(operation, clamp))
}

fn unsigned_24(value: u32) -> u32 {
    value & 0xff_ffff
}

fn signed_24(value: i32) -> i32 {
    value << 8 >> 8
}

fn subtract(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | (borrow & (a == b)))
}

fn add(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, (sum < a) | (carry & (sum == a)))
}

fn wrapping(operation: Operation) -> Option<Kernel> {
    Some(match operation {
        V_ADD_U32 => all(u32::wrapping_add),
        V_SUB_U32 => all(u32::wrapping_sub),
        V_SUBREV_U32 => all(|a: u32, b: u32| b.wrapping_sub(a)),
        V_ADD_CO_U32 => all(|a: u32, b: u32| add(a, b, false)),
        V_SUB_CO_U32 => all(|a: u32, b: u32| subtract(a, b, false)),
        V_SUBREV_CO_U32 => all(|a: u32, b: u32| subtract(b, a, false)),
        V_ADDC_U32 => all(|a: u32, b: u32, carry: Flag| add(a, b, carry.0)),
        V_SUBB_U32 => all(|a: u32, b: u32, borrow: Flag| subtract(a, b, borrow.0)),
        V_SUBBREV_U32 => all(|a: u32, b: u32, borrow: Flag| subtract(b, a, borrow.0)),
        V_MUL_U32_U24 => all(|a: u32, b: u32| unsigned_24(a).wrapping_mul(unsigned_24(b))),
        V_MAD_U32_U24 => all(|a: u32, b: u32, c: u32| unsigned_24(a).wrapping_mul(unsigned_24(b)).wrapping_add(c)),
        V_MAD_NC_U64_U32 => all(|a: u32, b: u32, c: u64| (u64::from(a) * u64::from(b)).wrapping_add(c)),
        V_MAD_NC_I64_I32 => all(|a: i32, b: i32, c: i64| (i64::from(a) * i64::from(b)).wrapping_add(c)),
        V_MAD_U32 => all(|a: u32, b: u32, c: u32| a.wrapping_mul(b).wrapping_add(c)),
        V_ADD_U64 => all(u64::wrapping_add),
        V_SUB_U64 => all(u64::wrapping_sub),
        V_MUL_U64 => all(u64::wrapping_mul),
        V_MIN_U64 => all(|a: u64, b: u64| a.min(b)),
        V_MAX_U64 => all(|a: u64, b: u64| a.max(b)),
        V_MIN_I64 => all(|a: i64, b: i64| a.min(b)),
        V_MAX_I64 => all(|a: i64, b: i64| a.max(b)),
        V_MAD_U64_U32 => all(|a: u32, b: u32, c: u64| (u64::from(a) * u64::from(b)).overflowing_add(c)),
        V_MAD_I64_I32 => all(|a: i32, b: i32, c: i64| {
            // The carry is the sign of the exact sum.
            let product = i64::from(a) * i64::from(b);
            (product.wrapping_add(c), (product & c) + ((product ^ c) >> 1) < 0)
        }),
        _ => return None,
    })
}

fn saturating_carry(operation: Operation) -> Option<Kernel> {
    let up = |(sum, carry): (u32, bool)| (if carry { u32::MAX } else { sum }, carry);
    let down = |(difference, borrow): (u32, bool)| (if borrow { 0 } else { difference }, borrow);
    Some(match operation {
        V_ADD_CO_U32 => each(move |a: u32, b: u32| up(add(a, b, false))),
        V_SUB_CO_U32 => each(move |a: u32, b: u32| down(subtract(a, b, false))),
        V_SUBREV_CO_U32 => each(move |a: u32, b: u32| down(subtract(b, a, false))),
        V_ADDC_U32 => each(move |a: u32, b: u32, carry: Flag| up(add(a, b, carry.0))),
        V_SUBB_U32 => each(move |a: u32, b: u32, borrow: Flag| down(subtract(a, b, borrow.0))),
        V_SUBBREV_U32 => each(move |a: u32, b: u32, borrow: Flag| down(subtract(b, a, borrow.0))),
        V_MAD_U64_U32 => each(|a: u32, b: u32, c: u64| {
            let product = u64::from(a) * u64::from(b);
            (product.saturating_add(c), product.overflowing_add(c).1)
        }),
        V_MAD_I64_I32 => each(|a: i32, b: i32, c: i64| {
            let sum = (i64::from(a) * i64::from(b)).saturating_add(c);
            (sum, sum < 0)
        }),
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arithmetic {
    Add,
    Sub,
    SubRev,
    Mul,
    Mad,
    Min,
    Max,
    Min3,
    Max3,
    Med3,
    MinMax,
    MaxMin,
}

/// With the type of the first two sources, and the bits of the third and of the result.
fn arithmetic(operation: Operation) -> Option<(Arithmetic, (DataType, u32))> {
    use Arithmetic::*;
    grid! { operation;
        Add => {
            V_ADD_I16 => (I16, 16), V_ADD_I32 => (I32, 32), V_ADD_NC_U16 | V_ADD_U16 => (U16, 16),
            V_ADD_U32 => (U32, 32),
        }
        Sub => {
            V_SUB_I16 => (I16, 16), V_SUB_I32 => (I32, 32), V_SUB_NC_U16 | V_SUB_U16 => (U16, 16),
            V_SUB_U32 => (U32, 32),
        }
        SubRev => { V_SUBREV_U16 => (U16, 16), V_SUBREV_U32 => (U32, 32) }
        Mul => { V_MUL_I32_I24 => (I24, 32), V_MUL_LO_U16 => (U16, 16), V_MUL_U32_U24 => (U24, 32) }
        Mad => {
            V_MAD_I16 => (I16, 16), V_MAD_I32_I16 => (I16, 32), V_MAD_I32_I24 => (I24, 32), V_MAD_I64_I32 => (I32, 64),
            V_MAD_U16 => (U16, 16), V_MAD_U32_U16 => (U16, 32), V_MAD_U32_U24 => (U24, 32), V_MAD_U64_U32 => (U32, 64),
        }
        Min => { V_MIN_I16 => (I16, 16), V_MIN_I32 => (I32, 32), V_MIN_U16 => (U16, 16), V_MIN_U32 => (U32, 32) }
        Max => { V_MAX_I16 => (I16, 16), V_MAX_I32 => (I32, 32), V_MAX_U16 => (U16, 16), V_MAX_U32 => (U32, 32) }
        Min3 => { V_MIN3_I16 => (I16, 16), V_MIN3_I32 => (I32, 32), V_MIN3_U16 => (U16, 16), V_MIN3_U32 => (U32, 32) }
        Max3 => { V_MAX3_I16 => (I16, 16), V_MAX3_I32 => (I32, 32), V_MAX3_U16 => (U16, 16), V_MAX3_U32 => (U32, 32) }
        Med3 => { V_MED3_I16 => (I16, 16), V_MED3_I32 => (I32, 32), V_MED3_U16 => (U16, 16), V_MED3_U32 => (U32, 32) }
        MinMax => { V_MINMAX_I32 => (I32, 32), V_MINMAX_U32 => (U32, 32) }
        MaxMin => { V_MAXMIN_I32 => (I32, 32), V_MAXMIN_U32 => (U32, 32) }
    }
}

/// Operations that are computed without overflow, and then wrap or saturate.
fn exact(operation: Operation, clamp: bool) -> Option<Kernel> {
    use Arithmetic::*;
    let (arithmetic, (source, result_bits)) = arithmetic(operation)?;
    let (source_bits, signed) = (source.integer_bits()?, source.is_signed_integer());
    let (count, function): (usize, fn(i64, i64, i64) -> i64) = match arithmetic {
        Add => (2, |a, b, _| a + b),
        Sub => (2, |a, b, _| a - b),
        SubRev => (2, |a, b, _| b - a),
        Mul => (2, |a, b, _| a.wrapping_mul(b)),
        Mad => (3, |a, b, c| a.wrapping_mul(b).wrapping_add(c)),
        Min => (2, |a, b, _| a.min(b)),
        Max => (2, |a, b, _| a.max(b)),
        Min3 => (3, |a, b, c| a.min(b).min(c)),
        Max3 => (3, |a, b, c| a.max(b).max(c)),
        Med3 => (3, |a, b, c| c.clamp(a.min(b), a.max(b))),
        MinMax => (3, |a, b, c| a.min(b).max(c)),
        MaxMin => (3, |a, b, c| a.max(b).min(c)),
    };
    let extend = move |value: u32, bits: u32| match signed {
        true => i64::from(value) << (64 - bits) >> (64 - bits),
        false => i64::from(value) & ((1 << bits) - 1),
    };
    let least = if signed { -1 << (result_bits - 1) } else { 0 };
    let kernel = each(move |a: u32, b: u32, c: u32| {
        let value = function(extend(a, source_bits), extend(b, source_bits), extend(c, result_bits));
        (if clamp { value.clamp(least, least + (1 << result_bits) - 1) } else { value }) as u32
    });
    let [source, result] = [source_bits, result_bits].map(|bits| Type::Bits(bits.next_multiple_of(16)));
    Some(kernel.with_sources(&[source, source, result][..count]).with_result(result).saturating())
}

fn bits(operation: Operation, operands: Operands) -> Option<Kernel> {
    let table = operands.field(Field::BitOp3);
    let or_none = |position: u32| if position == 32 { u32::MAX } else { position };
    Some(match operation {
        V_MOV_B32 | V_ACCVGPR_MOV_B32 | V_ACCVGPR_READ_B32 | V_ACCVGPR_WRITE_B32 => all(|a: u32| a),
        V_MOV_B64 => all(|a: u64| a),
        V_MOV_B16 => all(|a: u16| a),
        V_CNDMASK_B32 => all(|a: u32, b: u32, choice: Flag| if choice.0 { b } else { a }),
        V_CNDMASK_B16 => all(|a: u16, b: u16, choice: Flag| if choice.0 { b } else { a }),
        V_NOT_B32 => all(|a: u32| !a),
        V_AND_B32 => all(|a: u32, b: u32| a & b),
        V_OR_B32 => all(|a: u32, b: u32| a | b),
        V_XOR_B32 => all(|a: u32, b: u32| a ^ b),
        V_XNOR_B32 => all(|a: u32, b: u32| !(a ^ b)),
        V_NOT_B16 => each(|a: u16| !a),
        V_AND_B16 => all(|a: u16, b: u16| a & b),
        V_OR_B16 => all(|a: u16, b: u16| a | b),
        V_XOR_B16 => each(|a: u16, b: u16| a ^ b),
        V_OR3_B32 => all(|a: u32, b: u32, c: u32| a | b | c),
        V_XOR3_B32 => all(|a: u32, b: u32, c: u32| a ^ b ^ c),
        V_AND_OR_B32 => all(|a: u32, b: u32, c: u32| a & b | c),
        V_BFI_B32 => all(|a: u32, b: u32, c: u32| a & b | !a & c),
        V_BITOP3_B32 => all(move |a: u32, b: u32, c: u32| by_truth_table(table, a, b, c)),
        V_BITOP3_B16 => each(move |a: u16, b: u16, c: u16| by_truth_table(table, a.into(), b.into(), c.into()) as u16),
        V_LSHLREV_B32 => all(|count: u32, a: u32| a.wrapping_shl(count)),
        V_LSHRREV_B32 => all(|count: u32, a: u32| a.wrapping_shr(count)),
        V_ASHRREV_I32 => all(|count: u32, a: i32| a.wrapping_shr(count)),
        V_LSHLREV_B16 => all(|count: u16, a: u16| a.wrapping_shl(count.into())),
        V_LSHRREV_B16 => all(|count: u16, a: u16| a.wrapping_shr(count.into())),
        V_ASHRREV_I16 => each(|count: u16, a: i16| a.wrapping_shr(count.into())),
        V_LSHLREV_B64 => all(|count: u32, a: u64| a.wrapping_shl(count)),
        V_LSHRREV_B64 => all(|count: u32, a: u64| a.wrapping_shr(count)),
        V_ASHRREV_I64 => all(|count: u32, a: i64| a.wrapping_shr(count)),
        V_LSHL_OR_B32 => all(|a: u32, count: u32, c: u32| a.wrapping_shl(count) | c),
        V_LSHL_ADD_U32 => all(|a: u32, count: u32, c: u32| a.wrapping_shl(count).wrapping_add(c)),
        // The hardware shifts by at most four, and takes a larger count for zero.
        V_LSHL_ADD_U64 => {
            all(|a: u64, count: u32, c: u64| (a << if count & 7 > 4 { 0 } else { count & 7 }).wrapping_add(c))
        }
        V_ADD_LSHL_U32 => all(|a: u32, b: u32, count: u32| a.wrapping_add(b).wrapping_shl(count)),
        V_ADD3_U32 => all(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        V_XAD_U32 => all(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        V_MUL_LO_U32 => all(u32::wrapping_mul),
        V_MUL_HI_U32 => all(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        V_MUL_HI_I32 => all(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        V_MUL_HI_U32_U24 => {
            each(|a: u32, b: u32| ((u64::from(unsigned_24(a)) * u64::from(unsigned_24(b))) >> 32) as u32)
        }
        V_MUL_HI_I32_I24 => each(|a: i32, b: i32| ((i64::from(signed_24(a)) * i64::from(signed_24(b))) >> 32) as i32),
        V_BFE_U32 => all(|a: u32, start: u32, width: u32| a.wrapping_shr(start) & !u32::MAX.wrapping_shl(width)),
        V_BFE_I32 => all(|a: i32, start: u32, width: u32| match width & 31 {
            0 => 0,
            width => a.wrapping_shr(start) << (32 - width) >> (32 - width),
        }),
        V_BFM_B32 => each(|width: u32, start: u32| (!u32::MAX.wrapping_shl(width)).wrapping_shl(start)),
        V_ALIGNBIT_B32 => all(|a: u32, b: u32, count: u16| (joined(a, b) >> (count & 31)) as u32),
        V_ALIGNBYTE_B32 => each(|a: u32, b: u32, count: u16| (joined(a, b) >> (8 * (count & 3))) as u32),
        V_PERM_B32 => all(
            #[inline(always)]
            |high: u32, low: u32, selectors: u32| permute_bytes(high, low, selectors),
        ),
        V_BFREV_B32 => each(u32::reverse_bits),
        V_BCNT_U32_B32 => all(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        V_FFBH_U32 => each(move |a: u32| or_none(a.leading_zeros())),
        V_FFBH_I32 => each(move |a: i32| or_none((a ^ a >> 31).leading_zeros())),
        V_FFBL_B32 => each(move |a: u32| or_none(a.trailing_zeros())),
        V_MBCNT_LO_U32_B32 => all(|a: u32, b: u32, lane: LaneId| below(a.into(), lane).wrapping_add(b)),
        V_MBCNT_HI_U32_B32 => all(|a: u32, b: u32, lane: LaneId| below(u64::from(a) << 32, lane).wrapping_add(b)),
        V_ADD_MAX_I32 => each(|a: i32, b: i32, c: i32| a.saturating_add(b).max(c)),
        V_ADD_MIN_I32 => each(|a: i32, b: i32, c: i32| a.saturating_add(b).min(c)),
        V_ADD_MAX_U32 => each(|a: u32, b: u32, c: u32| a.saturating_add(b).max(c)),
        V_ADD_MIN_U32 => each(|a: u32, b: u32, c: u32| a.saturating_add(b).min(c)),
        V_PRNG_B32 => each(next_random),
        _ => return None,
    })
}

/// A step of the hardware's linear-feedback shift register.
pub fn next_random(seed: u32) -> u32 {
    (seed << 1) ^ ((seed >> 31) * 197)
}

fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn below(mask: u64, lane: LaneId) -> u32 {
    (mask & !(u64::MAX << lane.0)).count_ones()
}

fn by_truth_table(table: u32, a: u32, b: u32, c: u32) -> u32 {
    let literal = |value: u32, wanted: u32| if wanted != 0 { value } else { !value };
    let rows = (0..8).filter(|row| table >> row & 1 != 0);
    rows.fold(0, |result, row| result | literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1))
}

#[inline(always)]
fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let byte = |shift: u32| {
        let selector = selectors >> shift & 0xff;
        let plain = (if selector & 4 != 0 { high } else { low }) >> (8 * (selector & 3));
        let sign = ((if selector & 2 != 0 { high } else { low }) << (16 * (!selector & 1))) as i32 >> 31;
        let beyond = if selector < 12 { sign as u32 } else { u32::from(selector > 12).wrapping_neg() };
        (if selector < 8 { plain } else { beyond } & 0xff) << shift
    };
    byte(0) | byte(8) | byte(16) | byte(24)
}
