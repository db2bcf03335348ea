//! Integer arithmetic and logic on 32 and 64 bits, simplified as it is built.
//!
//! A constant operand is always the second. 64-bit logic falls apart into dwords at once, and 64-bit arithmetic when
//! the known bits show that a dword is enough.

use wavec_isa::Operation;

use crate::Sign::{Signed, Unsigned};
use crate::{Graph, NodeFlags, Op, Shape, Sign, Val};

const LOW: u64 = u32::MAX as u64;
/// Enough to see through a small integer that was extended, masked and merged with another.
const DEMAND_DEPTH: usize = 3;

fn low_mask(bits: u32) -> u64 {
    !u64::MAX.checked_shl(bits).unwrap_or(0)
}

impl Graph {
    /// A constant goes second, and other operands by age, so that equal sums look alike.
    #[inline]
    fn ordered(&self, a: Val, b: Val) -> (Val, Val) {
        if (self.constant(a).is_some(), a) > (self.constant(b).is_some(), b) { (b, a) } else { (a, b) }
    }

    pub fn signed_constant(&self, val: Val) -> Option<i64> {
        self.constant(val).map(|bits| if self.shape(val) == Shape::B32 { i64::from(bits as i32) } else { bits as i64 })
    }

    /// A dword as 64 bits.
    pub fn widen(&mut self, val: Val, sign: Sign) -> Val {
        let high =
            if sign == Signed && !self.is_non_negative(val) { self.shr_by(val, 31, Signed) } else { self.int(0) };
        let wide = self.pair(val, high);
        if sign == Signed { self.assume_signed_bits(wide, self.signed_bits(val)) } else { wide }
    }

    pub fn add(&mut self, a: Val, b: Val) -> Val {
        self.add_with(a, b, NodeFlags::empty())
    }

    pub fn add_constant(&mut self, a: Val, amount: i64) -> Val {
        if amount == 0 && !self.is_undef(a) {
            return a;
        }
        let amount = self.like(a, amount as u64);
        self.add(a, amount)
    }

    pub fn add_with(&mut self, a: Val, b: Val, mut flags: NodeFlags) -> Val {
        let (a, b) = self.ordered(a, b);
        let shape = self.shape(a);
        if let Some(second) = self.constant(b) {
            if let Some(first) = self.constant(a) {
                return self.number(shape, first.wrapping_add(second));
            } else if second == 0 {
                // x + 0 => x
                return a;
            } else if let Some((inner, first)) = self.with_constant(a, Op::Add)
                && self.op(inner) != Op::Param
            {
                let sum = self.number(shape, first.wrapping_add(second));
                // (x + c) + d => x + (c + d), which is as exact as both steps unless c + d itself overflows.
                let total = first.wrapping_add(second);
                let overflows = ((first ^ total) & (second ^ total)) >> (self.bits(a) - 1) & 1 != 0;
                let kept = if overflows { flags - NodeFlags::NSW } else { flags };
                return self.add_with(inner, sum, kept & self[a.node()].flags);
            }
        }
        if let Some(joined) = self.joined_shifts(a, b) {
            return joined;
        }
        let largest = self.largest(a).checked_add(self.largest(b)).filter(|&sum| sum <= shape.mask());
        if shape == Shape::B64 {
            let ((a_low, a_high), (b_low, b_high)) = (self.split(a), self.split(b));
            if self.largest(a_low) + self.largest(b_low) <= LOW
                && (largest <= Some(LOW) && largest.is_some() || a_low != a.part(0, 1) && b_low != b.part(0, 1))
            {
                // h:l + i:m => (h + i):(l + m), if l + m cannot carry
                let (low, high) = (self.add(a_low, b_low), self.add(a_high, b_high));
                return self.pair(low, high);
            }
        }
        let signed_bits = self.signed_bits(a).max(self.signed_bits(b)) + 1;
        flags.set(NodeFlags::NUW, flags.contains(NodeFlags::NUW) || largest.is_some());
        flags.set(NodeFlags::NSW, flags.contains(NodeFlags::NSW) || signed_bits <= self.bits(a));
        let sum = self.intern((Op::Add, shape, flags, 0), &[a, b]);
        // A bit is zero if both operands' are, and even the largest operands carry nothing into it.
        let carries = self.largest(a).wrapping_add(self.largest(b)) ^ self.largest(a) ^ self.largest(b);
        self.assume_zeros(sum, self.zeros(a) & self.zeros(b) & !carries);
        if flags.contains(NodeFlags::NSW) && self.is_non_negative(a) && self.is_non_negative(b) {
            self.assume_active_bits(sum, self.bits(a) - 1);
        }
        self.assume_signed_bits(sum, signed_bits)
    }

    pub fn sub(&mut self, a: Val, b: Val) -> Val {
        if let Some(amount) = self.constant(b) {
            // x - c => x + -c
            return self.add_constant(a, amount.wrapping_neg() as i64);
        } else if a == b {
            // x - x => 0
            return self.like(a, 0);
        }
        let difference = self.pure(Op::Sub, self.shape(a), &[a, b]);
        self.assume_zeros(difference, low_mask(self.trailing_zeros(a).min(self.trailing_zeros(b))));
        if let Some(first) = self.constant(a).filter(|&first| first >= self.largest(b)) {
            self.assume_active_bits(difference, 64 - first.leading_zeros());
        }
        self.assume_signed_bits(difference, self.signed_bits(a).max(self.signed_bits(b)) + 1)
    }

    pub fn negate(&mut self, val: Val) -> Val {
        let zero = self.like(val, 0);
        self.sub(zero, val)
    }

    pub fn mul(&mut self, a: Val, b: Val) -> Val {
        let (a, b) = self.ordered(a, b);
        let shape = self.shape(a);
        match (self.constant(a), self.constant(b)) {
            (Some(first), Some(second)) => return self.number(shape, first.wrapping_mul(second)),
            // x * 0 => 0
            (_, Some(0)) => return self.number(shape, 0),
            // x * -1 => 0 - x
            (_, Some(factor)) if factor == shape.mask() => return self.negate(a),
            // x * 2^c => x << c
            (_, Some(factor)) if factor.is_power_of_two() => return self.shl_by(a, factor.trailing_zeros()),
            _ => {}
        }
        let largest = self.largest(a).checked_mul(self.largest(b)).filter(|&product| product <= shape.mask());
        let product = if shape == Shape::B32 {
            let flags = if largest.is_some() { NodeFlags::NUW } else { NodeFlags::empty() };
            self.intern((Op::Mul, shape, flags, 0), &[a, b])
        } else {
            self.mul_by_dwords(a, b)
        };
        self.assume_active_bits(product, largest.map_or(64, |largest| 64 - largest.leading_zeros()));
        self.assume_zeros(product, low_mask(self.trailing_zeros(a) + self.trailing_zeros(b)));
        self.assume_signed_bits(product, self.signed_bits(a) + self.signed_bits(b))
    }

    pub fn scale(&mut self, val: Val, factor: u64) -> Val {
        if factor.is_power_of_two() && factor <= self.shape(val).mask() {
            return self.shl_by(val, factor.trailing_zeros());
        }
        let factor = self.like(val, factor);
        self.mul(val, factor)
    }

    fn mul_by_dwords(&mut self, a: Val, b: Val) -> Val {
        let ((a_low, a_high), (b_low, b_high)) = (self.split(a), self.split(b));
        if self.active_bits(a).max(self.active_bits(b)) > 32 && self.signed_bits(a).max(self.signed_bits(b)) <= 32 {
            // sext(x) * sext(y) => mul_wide(x, y)
            return self.mul_wide(a_low, b_low, Signed);
        } else if self.active_bits(a).max(self.active_bits(b)) > 32 && self.target.has(Operation::V_MUL_U64) {
            return self.alu(Operation::V_MUL_U64, Shape::B64, &[a, b]);
        }
        // h:l * i:m => mul_wide(l, m) + (l * i + h * m):0
        let product = self.mul_wide(a_low, b_low, Unsigned);
        let (low, mut high) = self.split(product);
        for (x, y) in [(a_low, b_high), (a_high, b_low)] {
            let cross = self.mul(x, y);
            high = self.add(high, cross);
        }
        self.pair(low, high)
    }

    /// The 64-bit product of two dwords.
    pub fn mul_wide(&mut self, a: Val, b: Val, sign: Sign) -> Val {
        let (a, b) = self.ordered(a, b);
        if sign == Unsigned && self.largest(a) * self.largest(b) <= LOW {
            // mul_wide(x, y) => 0:(x * y), if that fits
            let product = self.mul(a, b);
            return self.widen(product, Unsigned);
        }
        if self.constant(a).is_some() || self.constant(b).is_some_and(|factor| factor <= 1) {
            // mul_wide(x, 0) => 0, and mul_wide(x, 1) => x extended
            let (a, b) = (self.widen(a, sign), self.widen(b, sign));
            return match (self.constant(a), self.constant(b)) {
                (Some(first), Some(second)) => self.number(Shape::B64, first.wrapping_mul(second)),
                (_, Some(0)) => b,
                _ => a,
            };
        }
        let product = self.pure(Op::MulWide(sign), Shape::B64, &[a, b]);
        match sign {
            Unsigned => self.assume_active_bits(product, self.active_bits(a) + self.active_bits(b)),
            Signed => self.assume_signed_bits(product, self.signed_bits(a) + self.signed_bits(b)),
        }
    }

    /// The high dword of the product of two dwords.
    pub fn mul_high(&mut self, a: Val, b: Val, sign: Sign) -> Val {
        let product = self.mul_wide(a, b, sign);
        self.dword(product, 1)
    }

    fn by_dwords(&mut self, a: Val, b: Val, apply: fn(&mut Graph, Val, Val) -> Val) -> Val {
        let ((a_low, a_high), (b_low, b_high)) = (self.split(a), self.split(b));
        let (low, high) = (apply(self, a_low, b_low), apply(self, a_high, b_high));
        let result = self.pair(low, high);
        self.assume_signed_bits(result, self.signed_bits(a).max(self.signed_bits(b)))
    }

    fn logic(&mut self, op: Op, flags: NodeFlags, a: Val, b: Val, zeros: u64) -> Val {
        let result = self.intern((op, self.shape(a), flags, 0), &[a, b]);
        self.assume_signed_bits(result, self.signed_bits(a).max(self.signed_bits(b)));
        self.assume_zeros(result, zeros)
    }

    pub fn and(&mut self, a: Val, b: Val) -> Val {
        let (a, b) = self.ordered(a, b);
        if self.shape(a) == Shape::B64 {
            return self.by_dwords(a, b, Graph::and);
        } else if self.largest(a) & self.largest(b) == 0 {
            // x & y => 0, if no bit may be set in both
            return self.like(a, 0);
        }
        if let Some(mask) = self.constant(b) {
            if let Some(first) = self.constant(a) {
                return self.like(a, first & mask);
            } else if self.largest(a) & !mask == 0 {
                // x & c => x, if c has every bit that x may have
                return a;
            } else if let Some((inner, first)) = self.with_constant(a, Op::And) {
                // (x & c) & d => x & (c & d)
                return self.and_constant(inner, first & mask);
            }
            let needed = self.demanding(a, mask);
            if needed != a {
                // f(x) & c => x & c, if f leaves the bits of c alone
                return self.and(needed, b);
            }
        }
        // x & x => x
        if a == b { a } else { self.logic(Op::And, NodeFlags::empty(), a, b, self.zeros(a) | self.zeros(b)) }
    }

    pub fn and_constant(&mut self, a: Val, mask: u64) -> Val {
        let mask = self.like(a, mask);
        self.and(a, mask)
    }

    /// An earlier value that agrees with the dword `val` in the bits of `mask`.
    pub fn demanding(&self, mut val: Val, mask: u64) -> Val {
        for _ in 0..DEMAND_DEPTH {
            val = match self.op(val) {
                Op::SignExtend if mask >> self[val.node()].data == 0 => self.arg(val, 0),
                Op::And if self.constant(self.arg(val, 1)).is_some_and(|kept| mask & !kept == 0) => self.arg(val, 0),
                Op::Or | Op::Xor if mask & self.largest(self.arg(val, 1)) == 0 => self.arg(val, 0),
                Op::Or | Op::Xor if mask & self.largest(self.arg(val, 0)) == 0 => self.arg(val, 1),
                _ => break,
            };
        }
        val
    }

    pub fn or(&mut self, a: Val, b: Val) -> Val {
        self.or_with(a, b, false)
    }

    pub fn or_with(&mut self, a: Val, b: Val, is_disjoint: bool) -> Val {
        let (a, b) = self.ordered(a, b);
        if self.shape(a) == Shape::B64 {
            return self.by_dwords(a, b, if is_disjoint { |graph, a, b| graph.or_with(a, b, true) } else { Graph::or });
        }
        match (self.constant(a), self.constant(b)) {
            (Some(first), Some(second)) => return self.like(a, first | second),
            // x | 0 => x
            (_, Some(0)) => return a,
            // x | c => c, if c has every bit that x may have
            (_, Some(bits)) if self.largest(a) & !bits == 0 => return b,
            // x | x => x
            _ if a == b => return a,
            _ => {}
        }
        if self.shape(a) == Shape::BOOL {
            if let Some(carry) = self.joined_carries(a, b).or_else(|| self.joined_carries(b, a)) {
                return carry;
            }
        } else if let Some(joined) = self.joined_shifts(a, b) {
            return joined;
        } else if let Some(((x, first), (y, second))) =
            self.with_constant(a, Op::And).zip(self.with_constant(b, Op::And))
            && x == y
        {
            // x & c | x & d => x & (c | d)
            return self.and_constant(x, first | second);
        }
        let is_disjoint = is_disjoint || self.largest(a) & self.largest(b) == 0;
        let flags = if is_disjoint { NodeFlags::NUW | NodeFlags::NSW } else { NodeFlags::empty() };
        self.logic(Op::Or, flags, a, b, self.zeros(a) & self.zeros(b))
    }

    /// h << (32 - c) | l >> c => funnel(h, l, c), unless whole bytes move, which are traced
    #[inline]
    fn joined_shifts(&mut self, a: Val, b: Val) -> Option<Val> {
        let (left, right) = if self.op(a) == Op::Shl { (a, b) } else { (b, a) };
        let ((high, up), (low, down)) =
            (self.with_constant(left, Op::Shl)?, self.with_constant(right, Op::Shr(Unsigned))?);
        let is_funnel =
            up + down == 32 && self.shape(a) == Shape::B32 && (self[high.node()].varies || self[low.node()].varies);
        (is_funnel && (down % 8 != 0 || high == low)).then(|| self.funnel(high, low, self.arg(right, 1)))
    }

    pub fn or_constant(&mut self, a: Val, bits: u64) -> Val {
        let bits = self.like(a, bits);
        self.or(a, bits)
    }

    pub fn xor(&mut self, a: Val, b: Val) -> Val {
        let (a, b) = self.ordered(a, b);
        if self.shape(a) == Shape::B64 {
            return self.by_dwords(a, b, Graph::xor);
        } else if a == b {
            // x ^ x => 0
            return self.like(a, 0);
        } else if self.largest(a) & self.largest(b) == 0 {
            // x ^ y => x | y, if no bit may be set in both
            return self.or(a, b);
        }
        if let Some(second) = self.constant(b) {
            if let Some(first) = self.constant(a) {
                return self.like(a, first ^ second);
            } else if second == 0 {
                // x ^ 0 => x
                return a;
            } else if let Some((inner, first)) = self.with_constant(a, Op::Xor) {
                // (x ^ c) ^ d => x ^ (c ^ d)
                return self.xor_constant(inner, first ^ second);
            }
        }
        self.logic(Op::Xor, NodeFlags::empty(), a, b, self.zeros(a) & self.zeros(b))
    }

    pub fn xor_constant(&mut self, a: Val, bits: u64) -> Val {
        let bits = self.like(a, bits);
        self.xor(a, bits)
    }

    pub fn not(&mut self, val: Val) -> Val {
        self.xor_constant(val, u64::MAX)
    }

    pub fn shl(&mut self, val: Val, amount: Val) -> Val {
        let amount = self.demanding(amount, u64::from(self.bits(val) - 1));
        if let Some(count) = self.constant(amount) {
            return self.shl_by(val, count as u32);
        }
        let shifted = self.pure(Op::Shl, self.shape(val), &[val, amount]);
        self.assume_active_bits(shifted, self.active_bits(val) + self.largest(amount).min(64) as u32);
        self.assume_zeros(shifted, low_mask(self.trailing_zeros(val)))
    }

    pub fn shl_by(&mut self, val: Val, count: u32) -> Val {
        let (shape, bits) = (self.shape(val), self.bits(val));
        let count = count & (bits - 1);
        let largest = self.largest(val) << count & shape.mask();
        if let Some(first) = self.constant(val) {
            return self.number(shape, first << count);
        } else if count == 0 || largest == 0 {
            // x << 0 => x, and x << c => 0 if no bit that may be set is left
            return if count == 0 { val } else { self.number(shape, 0) };
        } else if let Some((inner, first)) = self.with_constant(val, Op::Shl) {
            // (x << c) << d => x << (c + d)
            return self.shl_by(inner, first as u32 + count);
        } else if let Some((inner, _)) = self.shifted_right(val).filter(|by| by.1 == count.into()) {
            // (x >> c) << c => x & (-1 << c)
            return self.and_constant(inner, u64::MAX << count);
        } else if shape == Shape::B64 && (count >= 32 || largest <= LOW) {
            // h:l << c => (l << (c - 32)):0, or 0:(l << c) if that fits
            let (low, zero) = (self.dword(val, 0), self.int(0));
            let shifted = self.shl_by(low, count % 32);
            return if count >= 32 { self.pair(zero, shifted) } else { self.pair(shifted, zero) };
        }
        let source = if shape == Shape::B32 { self.demanding(val, LOW >> count) } else { val };
        let is_exact = self.active_bits(source) + count <= bits;
        let flags = if is_exact { NodeFlags::NUW } else { NodeFlags::empty() };
        let amount = self.int(count);
        let shifted = self.intern((Op::Shl, shape, flags, 0), &[source, amount]);
        self.assume_signed_bits(shifted, self.signed_bits(val) + count);
        self.assume_zeros(shifted, !largest)
    }

    /// What `val` is, and by how much it is shifted right, with either sign.
    pub fn shifted_right(&self, val: Val) -> Option<(Val, u64)> {
        let Op::Shr(_) = self.op(val) else { return None };
        Some((self.arg(val, 0), self.constant(self.arg(val, 1))?))
    }

    pub fn shr_by(&mut self, val: Val, amount: u32, sign: Sign) -> Val {
        let amount = self.int(amount);
        self.shr(val, amount, sign)
    }

    pub fn shr(&mut self, val: Val, amount: Val, sign: Sign) -> Val {
        let (shape, bits) = (self.shape(val), self.bits(val));
        // A signed shift of what is never negative is an unsigned one.
        let sign = if self.is_non_negative(val) { Unsigned } else { sign };
        let amount = self.demanding(amount, u64::from(bits - 1));
        let known = self.constant(amount).map(|count| count as u32 & (bits - 1));
        let count = known.unwrap_or(0);
        if known == Some(0) {
            // x >> 0 => x
            return val;
        } else if let (Some(first), Some(_)) = (self.signed_constant(val), known) {
            let shifted = if sign == Signed { (first >> count) as u64 } else { (first as u64 & shape.mask()) >> count };
            return self.number(shape, shifted);
        } else if sign == Unsigned && self.largest(val) >> count == 0 {
            // x >> c => 0, if no bit that may be set is left
            return self.number(shape, 0);
        } else if let Some((inner, first)) = self.with_constant(val, Op::Shr(sign)).filter(|_| known.is_some()) {
            // (x >> c) >> d => x >> (c + d)
            return self.shr_by(inner, (first as u32 + count).min(bits - 1), sign);
        } else if let Some((inner, _)) = self.with_constant(val, Op::Shr(Signed)).filter(|_| count == bits - 1) {
            // (x >>s c) >> 31 => x >> 31
            return self.shr_by(inner, count, sign);
        }
        if shape == Shape::B64 && known.is_some() {
            let fits = if sign == Signed { self.signed_bits(val) } else { self.active_bits(val) } <= 32;
            if count >= 32 || fits {
                // h:l >> c => h >> (c - 32) extended, or l >> c extended if h only extends l
                let source = self.dword(val, u8::from(count >= 32));
                let shifted = self.shr_by(source, count % 32, sign);
                return self.widen(shifted, sign);
            }
        } else if let Some((inner, first)) = self.with_constant(val, Op::Shl).filter(|by| by.1 <= count.into()) {
            // (x << c) >> d => x >> (d - c), extended from the bits that are left
            let field = self.shr_by(inner, count - first as u32, Unsigned);
            return self.extend(field, bits - count, sign);
        } else if known.is_some()
            && let inner = self.demanding(val, LOW & !low_mask(count))
            && inner != val
        {
            // f(x) >> c => x >> c, if f changes only bits that fall off
            return self.shr(inner, amount, sign);
        }
        let amount = known.map_or(amount, |count| self.int(count));
        let shifted = self.pure(Op::Shr(sign), shape, &[val, amount]);
        match sign {
            Signed => self.assume_signed_bits(shifted, self.signed_bits(val).saturating_sub(count).max(1)),
            Unsigned if known.is_some() => self.assume_zeros(shifted, !(self.largest(val) >> count)),
            Unsigned => self.assume_active_bits(shifted, self.active_bits(val)),
        }
    }

    /// Fills everything above the low `bits`.
    pub fn extend(&mut self, val: Val, bits: u32, sign: Sign) -> Val {
        if bits >= self.bits(val) {
            return val;
        } else if sign == Unsigned || self.zeros(val) >> (bits - 1) & 1 != 0 {
            // sext(x) => x & mask, if the sign is never set
            return self.and_constant(val, low_mask(bits));
        } else if self.signed_bits(val) <= bits {
            // sext(x) => x, if x is extended already
            return val;
        } else if self.shape(val) == Shape::B64 {
            let (low, high) = self.split(val);
            let part = self.extend(if bits > 32 { high } else { low }, (bits - 1) % 32 + 1, Signed);
            let extended = if bits > 32 { self.pair(low, part) } else { self.widen(part, Signed) };
            return self.assume_signed_bits(extended, bits);
        } else if let Some(number) = self.constant(val) {
            return self.int(((number << (32 - bits)) as i32 >> (32 - bits)) as u32);
        }
        match self.with_constant(val, Op::Shr(Unsigned)) {
            // sext(x >>u c) => x >>s c, if the sign is the top bit of x
            Some((inner, count)) if count as u32 + bits == 32 => self.shr_by(inner, count as u32, Signed),
            _ => {
                let source = self.demanding(val, low_mask(bits));
                let extended = self.intern((Op::SignExtend, Shape::B32, NodeFlags::empty(), bits.into()), &[source]);
                self.assume_signed_bits(extended, bits)
            }
        }
    }

    pub fn min(&mut self, a: Val, b: Val, sign: Sign) -> Val {
        self.extreme(a, b, sign, false)
    }

    pub fn max(&mut self, a: Val, b: Val, sign: Sign) -> Val {
        self.extreme(a, b, sign, true)
    }

    pub fn extreme(&mut self, a: Val, b: Val, sign: Sign, is_max: bool) -> Val {
        let (a, b) = self.ordered(a, b);
        if self.shape(a) == Shape::B64 || self.constant(a).is_some() {
            let is_less = self.less(a, b, sign);
            return if is_max { self.select(is_less, b, a) } else { self.select(is_less, a, b) };
        }
        let operation = match (sign, is_max) {
            (Unsigned, false) => Operation::V_MIN_U32,
            (Unsigned, true) => Operation::V_MAX_U32,
            (Signed, false) => Operation::V_MIN_I32,
            (Signed, true) => Operation::V_MAX_I32,
        };
        let result = self.alu(operation, Shape::B32, &[a, b]);
        match (sign, is_max) {
            (Unsigned, false) => self.assume_active_bits(result, self.active_bits(a).min(self.active_bits(b))),
            (Signed, true) if self.is_non_negative(a) || self.is_non_negative(b) => self.assume_active_bits(result, 31),
            _ => result,
        };
        self.assume_signed_bits(result, self.signed_bits(a).max(self.signed_bits(b)));
        self.assume_zeros(result, self.zeros(a) & self.zeros(b))
    }

    /// The low dword of `high:low >> amount`, of which five bits count.
    pub fn funnel(&mut self, high: Val, low: Val, amount: Val) -> Val {
        match self.constant(amount).map(|count| count as u32 % 32) {
            // funnel(h, l, 0) => l
            Some(0) => low,
            Some(count) if self.constant(high).is_some() || self.constant(low).is_some() => {
                // funnel(h, l, c) => h << (32 - c) | l >> c, one side of which folds
                let (high, low) = (self.shl_by(high, 32 - count), self.shr_by(low, count, Unsigned));
                self.or(high, low)
            }
            _ => self.alu(Operation::V_ALIGNBIT_B32, Shape::B32, &[high, low, self.demanding(amount, 31)]),
        }
    }
}
