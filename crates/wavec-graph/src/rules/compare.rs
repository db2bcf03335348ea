//! Comparisons and selects, simplified as they are built.

use wavec_ir::Predicate;

use crate::{Graph, NodeFlags, Op, Shape, Sign, Val};

impl Graph {
    /// The least and the greatest number that `val` may be.
    fn bounds(&self, val: Val, is_signed: bool) -> (i128, i128) {
        match (self.constant(val), self.signed_constant(val)) {
            (_, Some(number)) if is_signed => (number.into(), number.into()),
            (Some(number), _) => (number.into(), number.into()),
            _ if !is_signed || self.is_non_negative(val) => (0, (!self.zeros(val)).into()),
            _ => (-1 << (self.signed_bits(val) - 1), (1 << (self.signed_bits(val) - 1)) - 1),
        }
    }

    /// Compares two integers.
    pub fn compare(&mut self, predicate: Predicate, a: Val, b: Val) -> Val {
        use Predicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        if self.constant(a).is_some() && self.constant(b).is_none() {
            // c < x => x > c
            return self.compare(predicate.swapped(), b, a);
        }
        let ((a_least, a_most), (b_least, b_most)) =
            (self.bounds(a, predicate.is_signed()), self.bounds(b, predicate.is_signed()));
        let (lowest, highest) = (a_least.cmp(&b_most), a_most.cmp(&b_least));
        let is_equality = matches!(predicate, Eq | Ne);
        if a == b {
            // x < x => false
            return self.truth(predicate.holds(std::cmp::Ordering::Equal));
        } else if lowest == highest || !is_equality && predicate.holds(lowest) == predicate.holds(highest) {
            // x < y => true, if the greatest x is less than the least y
            return self.truth(predicate.holds(lowest));
        }
        if self.shape(a) == Shape::B64 {
            let ((a_low, a_high), (b_low, b_high)) = (self.split(a), self.split(b));
            if self.signed_bits(a).max(self.signed_bits(b)) <= 32 {
                // sext(x) < sext(y) => x < y
                return self.compare(predicate, a_low, b_low);
            } else if a_high == b_high {
                // h:l < h:m => l <u m
                let unsigned = [(Slt, Ult), (Sle, Ule), (Sgt, Ugt), (Sge, Uge)].into_iter().find(|p| p.0 == predicate);
                return self.compare(unsigned.map_or(predicate, |pair| pair.1), a_low, b_low);
            } else if matches!(
                (predicate, self.constant(b_low)),
                (Slt | Sge | Ult | Uge, Some(0)) | (Sgt | Sle | Ugt | Ule, Some(0xffff_ffff))
            ) {
                // h:l < i:0 => h < i
                return self.compare(predicate, a_high, b_high);
            }
        } else if self.op(a) == Op::Select
            && [self.arg(a, 1), self.arg(a, 2), b].iter().all(|&val| self.constant(val).is_some())
        {
            // (p ? c : d) < e => p ? c < e : d < e
            let [then, otherwise] = [1, 2].map(|index| self.compare(predicate, self.arg(a, index), b));
            return self.select(self.arg(a, 0), then, otherwise);
        }
        self.pure(Op::Compare(predicate), Shape::BOOL, &[a, b])
    }

    pub fn compare_constant(&mut self, predicate: Predicate, a: Val, number: u64) -> Val {
        let b = self.like(a, number);
        self.compare(predicate, a, b)
    }

    pub fn less(&mut self, a: Val, b: Val, sign: Sign) -> Val {
        self.compare(if sign == Sign::Signed { Predicate::Slt } else { Predicate::Ult }, a, b)
    }

    /// Compares two floats that are 16, 32 or 64 bits wide.
    pub fn compare_floats(&mut self, predicate: Predicate, bits: u32, a: Val, b: Val) -> Val {
        match predicate {
            Predicate::FFalse | Predicate::FTrue => self.truth(predicate == Predicate::FTrue),
            _ => self.intern((Op::Compare(predicate), Shape::BOOL, NodeFlags::empty(), bits.into()), &[a, b]),
        }
    }

    pub fn select(&mut self, condition: Val, then: Val, otherwise: Val) -> Val {
        if let Some(holds) = self.constant(condition) {
            return if holds != 0 { then } else { otherwise };
        } else if then == otherwise || self.is_undef(otherwise) {
            // p ? x : x => x, and p ? x : undef => x
            return then;
        } else if self.is_undef(then) {
            return otherwise;
        } else if let Some((inverse, _)) = self.with_constant(condition, Op::Xor) {
            // !p ? x : y => p ? y : x
            return self.select(inverse, otherwise, then);
        }
        let result = match self.shape(then) {
            Shape::BOOL => return self.select_truth(condition, then, otherwise),
            Shape::B32 if let Some([then, otherwise]) = self.as_high_halves([then, otherwise]) => {
                // p ? c : x >> 16 => (p ? c << 16 : x) >> 16, since most readers take a high half for nothing
                let chosen = self.select(condition, then, otherwise);
                return self.shr_by(chosen, 16, Sign::Unsigned);
            }
            Shape::B32 => self.pure(Op::Select, Shape::B32, &[condition, then, otherwise]),
            _ => {
                let (mut parts, others) = (self.dwords(then), self.dwords(otherwise));
                for (part, other) in parts.iter_mut().zip(others) {
                    *part = self.select(condition, *part, other);
                }
                self.tuple(&parts)
            }
        };
        // An undefined dword lets the other side through, whatever it holds.
        if self.op(result) == Op::Select {
            self.assume_signed_bits(result, self.signed_bits(then).max(self.signed_bits(otherwise)));
            self.assume_zeros(result, self.zeros(then) & self.zeros(otherwise));
        }
        result
    }

    /// The dwords whose high halves these are, where one is a constant and the other a shift.
    fn as_high_halves(&mut self, halves: [Val; 2]) -> Option<[Val; 2]> {
        let shifted = halves.iter().position(|&half| self.op(half) == Op::Shr(Sign::Unsigned))?;
        let (dword, _) = self.with_constant(halves[shifted], Op::Shr(Sign::Unsigned)).filter(|shift| shift.1 == 16)?;
        let number = u16::try_from(self.constant(halves[1 - shifted])?).ok()?;
        let mut dwords = [self.int(u32::from(number) << 16); 2];
        dwords[shifted] = dword;
        Some(dwords)
    }

    pub fn select_constants(&mut self, condition: Val, then: u32, otherwise: u32) -> Val {
        let (then, otherwise) = (self.int(then), self.int(otherwise));
        self.select(condition, then, otherwise)
    }

    fn select_truth(&mut self, condition: Val, then: Val, otherwise: Val) -> Val {
        let inverse = self.not(condition);
        match (self.constant(then), self.constant(otherwise)) {
            // p ? true : q => p | q
            (Some(1), _) => self.or(condition, otherwise),
            // p ? q : true => !p | q
            (_, Some(1)) => self.or(inverse, then),
            _ => {
                // p ? q : r => p & q | !p & r
                let (first, second) = (self.and(condition, then), self.and(inverse, otherwise));
                self.or(first, second)
            }
        }
    }
}
