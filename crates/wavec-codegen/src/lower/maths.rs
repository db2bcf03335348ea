//! Division, square root and the transcendental functions, built round the hardware's approximations.
//!
//! Those are good to one ulp, but flush denormals, so small numbers are scaled on the way in or out.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use smallvec::smallvec;
use wavec_graph::{Graph, Op, Shape, Val};
use wavec_ir::{Flags, Predicate};
use wavec_isa::Operation::{self, *};

use super::floats::Float::{self, Double, Half, Single};
use super::floats::{ADD, DIV_FIXUP, FMA, LDEXP, MANTISSA, MUL, Precision, RCP, ROUND_EVEN, RSQ, SQRT, TRUNC};

/// Zeros and positive infinity, as `v_cmp_class` numbers them.
const OWN_ROOTS: u32 = 0x260;

fn single(graph: &mut Graph, operation: Operation, val: Val) -> Val {
    graph.alu(operation, Shape::B32, &[val])
}

/// `val` times two to the `power` where `condition` holds.
fn scale_if(graph: &mut Graph, kind: Float, condition: Val, val: Val, power: i32) -> Val {
    let power = graph.select_constants(condition, power as u32, 0);
    kind.apply(graph, LDEXP, &[val, power])
}

pub fn divide(graph: &mut Graph, kind: Float, a: Val, b: Val, precision: Precision) -> Val {
    let one = kind.constant(graph, 1.0);
    let is_reciprocal = kind.abs(graph, a) == one;
    let is_rough = precision.allows(Flags::AFN)
        || kind == Half && (is_reciprocal || precision.allows(Flags::ARCP))
        || kind == Single && is_reciprocal && precision.ulps >= 1.0 && !precision.keeps_denormals;
    match kind {
        Double if is_rough => {
            let reciprocal = refined_reciprocal(graph, kind, b, 2);
            let quotient = kind.apply(graph, MUL, &[a, reciprocal]);
            let rest = kind.residual(graph, b, quotient, a);
            kind.apply(graph, FMA, &[rest, reciprocal, quotient])
        }
        _ if is_rough => {
            let reciprocal = kind.apply(graph, RCP, &[b]);
            if a == one { reciprocal } else { kind.apply(graph, MUL, &[a, reciprocal]) }
        }
        Half => {
            let rounded = kind.through_single(graph, &[a, b], |graph, args| {
                let reciprocal = Single.apply(graph, RCP, &args[1..]);
                let quotient = Single.apply(graph, MUL, &[args[0], reciprocal]);
                let rest = Single.residual(graph, args[1], quotient, args[0]);
                Single.apply(graph, FMA, &[rest, reciprocal, quotient])
            });
            kind.apply(graph, DIV_FIXUP, &[rounded, b, a])
        }
        Single if precision.ulps >= 2.5 || is_reciprocal && precision.ulps >= 1.0 => {
            let (mantissa, exponent) = (kind.apply(graph, MANTISSA, &[b]), kind.exponent(graph, b));
            let mut quotient = kind.apply(graph, RCP, &[mantissa]);
            let mut power = graph.negate(exponent);
            if a != one {
                let (mantissa, own) = (kind.apply(graph, MANTISSA, &[a]), kind.exponent(graph, a));
                (quotient, power) = (kind.apply(graph, MUL, &[mantissa, quotient]), graph.sub(own, exponent));
            }
            kind.apply(graph, LDEXP, &[quotient, power])
        }
        // The exact sequence needs denormals, and doubles have them without a change of mode.
        Single if precision.may_flush => {
            let [a, b] = [a, b].map(|val| kind.convert(graph, val, Double));
            let quotient = divide_exactly(graph, Double, a, b);
            Double.convert(graph, quotient, kind)
        }
        _ => divide_exactly(graph, kind, a, b),
    }
}

fn refined_reciprocal(graph: &mut Graph, kind: Float, val: Val, steps: u32) -> Val {
    let one = kind.constant(graph, 1.0);
    (0..steps).fold(kind.apply(graph, RCP, &[val]), |reciprocal, _| {
        let error = kind.residual(graph, val, reciprocal, one);
        kind.apply(graph, FMA, &[error, reciprocal, reciprocal])
    })
}

/// The sequence that `v_div_scale`, `v_div_fmas` and `v_div_fixup` are made for.
fn divide_exactly(graph: &mut Graph, kind: Float, a: Val, b: Val) -> Val {
    let (scale, finish) =
        if kind == Double { (V_DIV_SCALE_F64, V_DIV_FMAS_F64) } else { (V_DIV_SCALE_F32, V_DIV_FMAS_F32) };
    let divisor = graph.alu(scale, kind.shape(), &[b, b, a]);
    let reciprocal = refined_reciprocal(graph, kind, divisor, if kind == Double { 2 } else { 1 });
    let dividend = graph.alu(scale, kind.shape(), &[a, b, a]);
    let was_scaled = graph.pure(Op::Result(1), Shape::BOOL, &[dividend]);
    let mut quotient = kind.apply(graph, MUL, &[dividend, reciprocal]);
    if kind == Single {
        let rest = kind.residual(graph, divisor, quotient, dividend);
        quotient = kind.apply(graph, FMA, &[rest, reciprocal, quotient]);
    }
    let rest = kind.residual(graph, divisor, quotient, dividend);
    let quotient = graph.alu(finish, kind.shape(), &[rest, reciprocal, quotient, was_scaled]);
    kind.apply(graph, DIV_FIXUP, &[quotient, b, a])
}

/// `frem`. Each round takes away the largest multiple of the divisor by a power of two, which is exact.
pub fn remainder(graph: &mut Graph, kind: Float, a: Val, b: Val, precision: Precision) -> Val {
    if kind == Half {
        return kind
            .through_single(graph, &[a, b], |graph, args| remainder(graph, Single, args[0], args[1], precision));
    } else if precision.allows(Flags::AFN | Flags::NINF) {
        // An approximate quotient of a multiple may fall just short of the whole number, and leave the divisor itself.
        let quotient = divide(graph, kind, a, b, Precision { flags: Flags::empty(), ulps: 0.0, ..precision });
        let whole = kind.apply(graph, TRUNC, &[quotient]);
        let [dividend, divisor, whole] = [a, b, whole].map(|val| kind.abs(graph, val));
        let rest = kind.residual(graph, whole, divisor, dividend);
        // The exact one may still round up to the next.
        let (is_past, back) =
            (kind.compare_with(graph, Predicate::FOlt, rest, 0.0), kind.apply(graph, ADD, &[rest, divisor]));
        let rest = graph.select(is_past, back, rest);
        return kind.copy_sign(graph, rest, a);
    }
    let (dividend, divisor) = (kind.abs(graph, a), kind.abs(graph, b));
    let is_finite = kind.compare_with(graph, Predicate::FOlt, dividend, f64::INFINITY);
    let is_divisor = kind.compare_with(graph, Predicate::FOgt, divisor, 0.0);
    let (is_defined, nan) = (graph.and(is_finite, is_divisor), kind.constant(graph, f64::NAN));
    let (start, mantissa) = (graph.select(is_defined, dividend, nan), kind.apply(graph, MANTISSA, &[divisor]));
    let last = graph.repeat(&[start], |graph, state| {
        let rest = state[0];
        let (own, exponent) = (kind.apply(graph, MANTISSA, &[rest]), kind.exponent(graph, rest));
        let is_smaller = kind.compare(graph, Predicate::FOlt, own, mantissa);
        let step = graph.select_constants(is_smaller, u32::MAX, 0);
        let power = graph.add(exponent, step);
        let multiple = kind.apply(graph, LDEXP, &[mantissa, power]);
        let (less, goes_on) = (kind.sub(graph, rest, multiple), kind.compare(graph, Predicate::FOge, rest, divisor));
        (smallvec![graph.select(goes_on, less, rest)], goes_on)
    });
    kind.copy_sign(graph, last[0], a)
}

pub fn square_root(graph: &mut Graph, kind: Float, val: Val, precision: Precision) -> Val {
    if kind == Half || kind == Single && precision.allows(Flags::AFN) {
        return kind.apply(graph, SQRT, &[val]);
    }
    // So small a number would make the residuals denormal.
    let (threshold, power) = if kind == Double { (-767, 256) } else { (-64, 96) };
    let is_tiny = kind.compare_with(graph, Predicate::FOlt, val, 2f64.powi(threshold));
    let scaled = scale_if(graph, kind, is_tiny, val, power);
    if kind == Single {
        let estimate = kind.apply(graph, SQRT, &[scaled]);
        let mut root = estimate;
        // A neighbour is nearer if the number is past the product of the two. Zeros and infinity give NaNs, and stay.
        for (step, predicate) in
            [(-1, Predicate::FOle), (1, Predicate::FOgt)].into_iter().filter(|_| precision.ulps < 1.0)
        {
            let neighbour = graph.add_constant(estimate, step);
            let rest = kind.residual(graph, neighbour, estimate, scaled);
            let is_nearer = kind.compare_with(graph, predicate, rest, 0.0);
            root = graph.select(is_nearer, neighbour, root);
        }
        let root = scale_if(graph, kind, is_tiny, root, -power / 2);
        return if precision.ulps < 1.0 { unless_own_root(graph, kind, scaled, root) } else { root };
    }
    // Goldschmidt's step brings the root and half its reciprocal on together, and two of Newton's finish.
    let inverse = kind.apply(graph, RSQ, &[scaled]);
    let (root, half_inverse) = (kind.apply(graph, MUL, &[scaled, inverse]), kind.with(graph, MUL, inverse, 0.5));
    let half = kind.constant(graph, 0.5);
    let error = kind.residual(graph, half_inverse, root, half);
    let [mut root, half_inverse] = [root, half_inverse].map(|val| kind.apply(graph, FMA, &[val, error, val]));
    for _ in 0..2 {
        let rest = kind.residual(graph, root, root, scaled);
        root = kind.apply(graph, FMA, &[rest, half_inverse, root]);
    }
    let root = scale_if(graph, kind, is_tiny, root, -power / 2);
    unless_own_root(graph, kind, scaled, root)
}

fn unless_own_root(graph: &mut Graph, kind: Float, val: Val, root: Val) -> Val {
    let classes = graph.int(OWN_ROOTS);
    let is_own = kind.is_in_class(graph, val, classes);
    graph.select(is_own, val, root)
}

/// Half away from zero.
pub fn round(graph: &mut Graph, kind: Float, val: Val) -> Val {
    let whole = kind.apply(graph, TRUNC, &[val]);
    let fraction = kind.sub(graph, val, whole);
    let size = kind.abs(graph, fraction);
    let goes_up = kind.compare_with(graph, Predicate::FOge, size, 0.5);
    let [one, zero] = [1.0, 0.0].map(|number| kind.constant(graph, number));
    let step = graph.select(goes_up, one, zero);
    let step = kind.copy_sign(graph, step, val);
    kind.apply(graph, ADD, &[whole, step])
}

/// What `llvm.modf` leaves after the point.
pub fn fraction(graph: &mut Graph, kind: Float, val: Val) -> Val {
    let (whole, zero) = (kind.apply(graph, TRUNC, &[val]), kind.constant(graph, 0.0));
    // An infinity less itself would be a NaN.
    let (rest, is_whole) = (kind.sub(graph, val, whole), kind.compare(graph, Predicate::FOeq, val, whole));
    let rest = graph.select(is_whole, zero, rest);
    kind.copy_sign(graph, rest, val)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    TowardZero,
}

/// Converts to a narrower kind. The result is the nearest number or its neighbour, so the rounding mode can stay.
pub fn narrow_towards(graph: &mut Graph, from: Float, val: Val, to: Float, direction: Direction) -> Val {
    if (from, to, direction) == (Single, Half, Direction::TowardZero) {
        let unused = graph.undef(Shape::B32);
        return graph.alu(V_CVT_PKRTZ_F16_F32, Shape::B32, &[val, unused]);
    }
    let nearest = from.convert(graph, val, to);
    let back = to.convert(graph, nearest, from);
    let [exact, rounded] = [val, back].map(|val| from.abs(graph, val));
    let (is_past, is_short) =
        (from.compare(graph, Predicate::FOgt, rounded, exact), from.compare(graph, Predicate::FOlt, rounded, exact));
    let (inward, outward) = (graph.select_constants(is_past, u32::MAX, 0), graph.select_constants(is_short, 1, 0));
    let goes_outward = match direction {
        Direction::Up => from.compare_with(graph, Predicate::FOgt, val, 0.0),
        Direction::Down => from.compare_with(graph, Predicate::FOlt, val, 0.0),
        Direction::TowardZero => graph.truth(false),
    };
    let step = graph.select(goes_outward, outward, inward);
    graph.add(nearest, step)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Two,
    E,
    Ten,
}

/// `val` times `factor` as a rounded product and what it misses.
fn exact_product(graph: &mut Graph, val: Val, factor: f64) -> (Val, Val) {
    let leading = f32::from_bits((factor as f32).to_bits() - u32::from(f64::from(factor as f32) > factor));
    let [head, tail] = [leading.into(), factor - f64::from(leading)].map(|part| Single.constant(graph, part));
    let product = Single.apply(graph, MUL, &[val, head]);
    let negated = Single.negate(graph, product);
    let error = Single.apply(graph, FMA, &[val, head, negated]);
    (product, Single.apply(graph, FMA, &[val, tail, error]))
}

/// For halves and singles.
pub fn exponential(graph: &mut Graph, kind: Float, base: Base, val: Val, precision: Precision) -> Val {
    let factor = [1.0, LOG2_E, LOG2_10][base as usize];
    if kind == Half {
        let rough = Precision { flags: Flags::AFN, keeps_denormals: false, ..precision };
        return match base {
            Base::Two => single(graph, V_EXP_F16, val),
            _ => kind.through_single(graph, &[val], |graph, args| exponential(graph, Single, base, args[0], rough)),
        };
    } else if base == Base::Two || precision.allows(Flags::AFN) {
        let power = if base == Base::Two { val } else { kind.with(graph, MUL, val, factor) };
        if !precision.keeps_denormals {
            return single(graph, V_EXP_F32, power);
        }
        let is_tiny = kind.compare_with(graph, Predicate::FOlt, power, -126.0);
        let lift = graph.select_constants(is_tiny, 64f32.to_bits(), 0);
        let lifted = kind.apply(graph, ADD, &[power, lift]);
        let result = single(graph, V_EXP_F32, lifted);
        return scale_if(graph, kind, is_tiny, result, -64);
    }
    let (product, error) = exact_product(graph, val, factor);
    let whole = kind.apply(graph, ROUND_EVEN, &[product]);
    let fraction = kind.sub(graph, product, whole);
    let fraction = kind.apply(graph, ADD, &[fraction, error]);
    let (mantissa, exponent) = (single(graph, V_EXP_F32, fraction), single(graph, V_CVT_I32_F32, whole));
    let mut result = kind.apply(graph, LDEXP, &[mantissa, exponent]);
    for (predicate, power, limit) in [(Predicate::FUge, -151.0, 0.0), (Predicate::FUle, 129.0, f64::INFINITY)] {
        if limit == 0.0 || !precision.allows(Flags::NINF) {
            let (is_within, limit) =
                (kind.compare_with(graph, predicate, val, power / factor), kind.constant(graph, limit));
            result = graph.select(is_within, result, limit);
        }
    }
    result
}

/// For halves and singles.
pub fn logarithm(graph: &mut Graph, kind: Float, base: Base, val: Val, precision: Precision) -> Val {
    let factor = [1.0, LN_2, LOG10_2][base as usize];
    if kind == Half {
        let rough = Precision { flags: Flags::AFN, keeps_denormals: false, ..precision };
        return match base {
            Base::Two => single(graph, V_LOG_F16, val),
            _ => kind.through_single(graph, &[val], |graph, args| logarithm(graph, Single, base, args[0], rough)),
        };
    }
    let is_tiny =
        precision.keeps_denormals.then(|| kind.compare_with(graph, Predicate::FOlt, val, f32::MIN_POSITIVE.into()));
    let scaled = is_tiny.map_or(val, |is_tiny| scale_if(graph, kind, is_tiny, val, 32));
    let mut result = single(graph, V_LOG_F32, scaled);
    if base != Base::Two && precision.allows(Flags::AFN) {
        result = kind.with(graph, MUL, result, factor);
    } else if base != Base::Two {
        let (product, error) = exact_product(graph, result, factor);
        let (sum, size) = (kind.apply(graph, ADD, &[product, error]), kind.abs(graph, result));
        let is_finite = kind.compare_with(graph, Predicate::FOlt, size, f64::INFINITY);
        result = graph.select(is_finite, sum, result);
    }
    let Some(is_tiny) = is_tiny else { return result };
    let excess = graph.select_constants(is_tiny, ((32.0 * factor) as f32).to_bits(), 0);
    kind.sub(graph, result, excess)
}

/// A constant power up to this one is a product, which is both shorter and closer.
const MOST_MULTIPLIED: f32 = 16.0;

/// For halves and singles, with the special cases of C's `pow`.
pub fn power(graph: &mut Graph, kind: Float, a: Val, b: Val, precision: Precision) -> Val {
    let number = |val: Val| {
        let bits = graph.constant(val)?;
        Some(if kind == Half { half::f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits as u32) })
    };
    let (base, exponent) = (number(a), number(b));
    if let Some((base, exponent)) = base.zip(exponent) {
        return kind.constant(graph, f64::from(base).powf(exponent.into()));
    }
    let is_positive = base.is_some_and(|base| base.is_sign_positive()) || graph.zeros(a) & kind.sign_bit() != 0;
    kind.through_single(graph, &[a, b], |graph, args| {
        let &[a, b] = args else { return a };
        if let Some(count) = exponent.filter(|count| count.fract() == 0.0 && (-1.0..=MOST_MULTIPLIED).contains(count)) {
            let count = graph.int(count as i32 as u32);
            return integer_power(graph, Single, a, count, precision);
        }
        let size = if is_positive { a } else { Single.abs(graph, a) };
        let logarithm = logarithm(graph, Single, Base::Two, size, precision);
        // This product is zero if either factor is, as a power needs.
        let product = graph.alu(V_MUL_LEGACY_F32, Shape::B32, &[b, logarithm]);
        let result = exponential(graph, Single, Base::Two, product, precision);
        if is_positive { result } else { with_sign_of_power(graph, result, a, b, precision) }
    })
}

/// An odd power has its base's sign, and a negative number has only whole powers.
fn with_sign_of_power(graph: &mut Graph, size: Val, base: Val, exponent: Val, precision: Precision) -> Val {
    /// Negative numbers that are finite and not zero, as `v_cmp_class` numbers them.
    const NEGATIVE: u32 = 0x18;
    let halved = Single.with(graph, MUL, exponent, 0.5);
    let whole = Single.apply(graph, TRUNC, &[halved]);
    let fraction = Single.sub(graph, halved, whole);
    let fraction = Single.abs(graph, fraction);
    let (is_odd, signed) =
        (Single.compare_with(graph, Predicate::FOeq, fraction, 0.5), Single.copy_sign(graph, size, base));
    let result = graph.select(is_odd, signed, size);
    if precision.allows(Flags::NNAN) {
        return result;
    }
    let (whole, classes) = (Single.apply(graph, TRUNC, &[exponent]), graph.int(NEGATIVE));
    let (is_negative, is_fraction) =
        (Single.is_in_class(graph, base, classes), Single.compare(graph, Predicate::FUne, whole, exponent));
    let (is_undefined, nan) = (graph.and(is_negative, is_fraction), Single.constant(graph, f64::NAN));
    graph.select(is_undefined, nan, result)
}

/// By squaring. `exponent` is a clean dword.
pub fn integer_power(graph: &mut Graph, kind: Float, val: Val, exponent: Val, precision: Precision) -> Val {
    let (one, count) = (kind.constant(graph, 1.0), super::int::Int::of(32, exponent).abs(graph).val());
    if let Some(known) = graph.constant(exponent).map(|bits| bits as i32) {
        let count = known.unsigned_abs();
        let Some(top) = count.checked_ilog2() else { return one };
        let product = (0..top).rev().fold(val, |product, bit| {
            let square = kind.apply(graph, MUL, &[product; 2]);
            if count >> bit & 1 != 0 { kind.apply(graph, MUL, &[square, val]) } else { square }
        });
        return if known < 0 { divide(graph, kind, one, product, precision) } else { product };
    }
    let last = graph.repeat(&[one, val, count], |graph, state| {
        let (is_odd, product) = (super::values::bit_is_set(graph, state[2], 0), kind.apply(graph, MUL, &state[..2]));
        let (square, rest) =
            (kind.apply(graph, MUL, &[state[1]; 2]), graph.shr_by(state[2], 1, wavec_graph::Sign::Unsigned));
        (
            smallvec![graph.select(is_odd, product, state[0]), square, rest],
            graph.compare_constant(Predicate::Ne, rest, 0),
        )
    });
    let (is_negative, inverse) =
        (graph.compare_constant(Predicate::Slt, exponent, 0), divide(graph, kind, one, last[0], precision));
    graph.select(is_negative, inverse, last[0])
}

/// For halves and singles. The instructions count in turns.
pub fn sine_or_cosine(graph: &mut Graph, kind: Float, val: Val, is_sine: bool) -> Val {
    let turns = kind.with(graph, MUL, val, 1.0 / TAU);
    single(graph, [[V_COS_F16, V_COS_F32], [V_SIN_F16, V_SIN_F32]][usize::from(is_sine)][kind as usize], turns)
}
