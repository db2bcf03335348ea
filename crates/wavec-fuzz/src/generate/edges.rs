//! Expressions at the edge of what the IR defines: poison that never reaches a result, and constants at the ends of
//! their range.

use super::builder::{Builder, Operand};
use super::expression::{Want, splat};
use super::types::{Scalar, Type};

impl Builder<'_> {
    /// An operation whose flag may not hold, beside its twin with no flag. A select keeps it only where the flag does.
    pub(super) fn guarded_poison(&mut self, ty: Type, want: Want) -> Operand {
        let (a, b) = (self.operand(ty, want), self.operand(ty, want));
        let (risky, holds, other) = if ty.is_float() { self.risky_float(&a, &b) } else { self.risky_integer(&a, &b) };
        let other = if self.one_in(3) { self.operand(ty, want) } else { other };
        match self.below(5) {
            0 => {
                let frozen = self.emit(ty, format!("freeze {risky}"));
                self.select(&holds, &frozen, &other)
            }
            // Any frozen value is one value: it equals itself, and a mask bounds it.
            1 if !ty.is_float() => {
                let frozen = self.emit(ty, format!("freeze {risky}"));
                let [low, high] = [1, !1].map(|mask| self.binary("and", &frozen, &splat(ty, mask)));
                let whole = self.binary("xor", &low, &high);
                let zero = self.binary("xor", &whole, &frozen);
                self.binary("xor", &zero, &other)
            }
            // A select of truth values stops poison, where `and` would not.
            2 => {
                let is_less = self.compare(if ty.is_float() { "olt" } else { "slt" }, &risky, &b);
                let both = self.select(&holds, &is_less, &splat(is_less.ty, 0));
                self.select(&both, &a, &other)
            }
            _ => self.select(&holds, &risky, &other),
        }
    }

    /// An instruction with the flag and without it, in either order.
    fn twins(&mut self, ty: Type, opcode: &str, flag: &str, operands: String) -> [Operand; 2] {
        let mut texts = [format!("{opcode} {flag} {operands}"), format!("{opcode} {operands}")];
        let turns = self.below(2) as usize;
        texts.rotate_left(turns);
        let mut made = texts.map(|text| self.emit(ty, text));
        made.rotate_left(turns);
        made
    }

    /// A value that may be poison, where it is not, and a value that never is.
    fn risky_integer(&mut self, a: &Operand, b: &Operand) -> (Operand, Operand, Operand) {
        let (ty, zero, signed) = (a.ty, splat(a.ty, 0), self.one_in(2));
        let (both, count) = (format!("{a}, {}", b.text), splat(ty, self.below(ty.bits()).into()));
        let (wrap, widen, right) = if signed { ("nsw", "sext", "ashr") } else { ("nuw", "zext", "lshr") };
        let wide = ty.with(Scalar::Int(2 * ty.bits()));
        let can_widen = wide.bits() * wide.length <= 128 && (ty.length == 1 || ty.bits() <= 32);
        let ([risky, plain], holds) = match self.below(10) {
            0..4 if can_widen => {
                let opcode = self.pick(&["add", "add", "sub", "mul"]);
                let twins = self.twins(ty, opcode, wrap, both);
                let [a, b, result] = [a, b, &twins[1]].map(|value| self.cast(widen, value, wide));
                let exact = self.binary(opcode, &a, &b);
                // The twin's wide value is what a flag that leaked to it would change.
                (twins, self.compare("eq", &exact, &result))
            }
            0 | 4 => {
                let twins = self.twins(ty, "shl", wrap, format!("{a}, {}", count.text));
                let back = self.binary(right, &twins[1], &count);
                (twins, self.compare("eq", &back, a))
            }
            1 | 5 => {
                let twins = self.twins(ty, right, "exact", format!("{a}, {}", count.text));
                let back = self.binary("shl", &twins[1], &count);
                (twins, self.compare("eq", &back, a))
            }
            2 | 6 => {
                let (twins, common) = (self.twins(ty, "or", "disjoint", both), self.binary("and", a, b));
                (twins, self.compare("eq", &common, &zero))
            }
            7 if can_widen => {
                let twins = self.twins(wide, "zext", "nneg", format!("{a} to {wide}"));
                let middles = twins.map(|value| {
                    let shifted = self.binary("lshr", &value, &splat(wide, (ty.bits() / 2).into()));
                    self.cast("trunc", &shifted, ty)
                });
                (middles, self.compare("sge", a, &zero))
            }
            8 => {
                let name = self.pick(&["ctlz", "cttz", "abs"]);
                let twins = [1, 0].map(|poisons| self.intrinsic(name, &[a.clone(), splat(Type::I1, poisons)]));
                (twins, self.compare("ne", a, &splat(ty, u128::from(name == "abs") << (ty.bits() - 1))))
            }
            _ => {
                let amount = self.binary("and", b, &splat(ty, (2 * ty.bits().next_power_of_two() - 1).into()));
                let opcode = self.pick(&["shl", right]);
                let shifted = self.binary(opcode, a, &amount);
                ([shifted, zero], self.compare("ult", &amount, &splat(ty, ty.bits().into())))
            }
        };
        (risky, holds, plain)
    }

    fn risky_float(&mut self, a: &Operand, b: &Operand) -> (Operand, Operand, Operand) {
        let (ty, opcode) = (a.ty, self.pick(&["fadd", "fsub", "fmul", "fdiv"]));
        let flags = self.pick(&["nnan", "ninf", "nnan ninf"]);
        let [risky, plain] = self.twins(ty, opcode, flags, format!("{a}, {}", b.text));
        const FINITE: u32 = 0x1f8;
        let truths = ty.with(Scalar::Int(1));
        let [x, y, z] = [a, b, &plain].map(|value| {
            self.emit(truths, format!("call {truths} @llvm.is.fpclass.{}({value}, i32 {FINITE})", ty.suffix()))
        });
        let inputs = self.binary("and", &x, &y);
        (risky, self.binary("and", &inputs, &z), plain)
    }

    /// Two steps by constants whose sum or product may wrap though neither step does, and a use that a flag would simplify.
    pub(super) fn extreme_steps(&mut self, ty: Type, want: Want) -> Operand {
        let sign = 1u128 << (ty.bits() - 1);
        let extreme = |builder: &mut Self| {
            let near = builder.pick(&[sign, sign, sign / 2, sign / 2 * 3, 0]);
            splat(ty, near.wrapping_add(builder.pick(&[0, 0, 1, 3, u128::MAX, u128::MAX, u128::MAX - 2])))
        };
        let any = self.operand(ty, want);
        let mut value = self.binary("and", &any, &splat(ty, 7));
        if ty.bits() >= 8 && self.one_in(2) {
            // From one end of the range most of the way to the other.
            let (downwards, (opcode, negates)) = (self.one_in(2), self.pick(&[("add nsw", false), ("sub nsw", true)]));
            value = self.binary("xor", &value, &splat(ty, sign - u128::from(downwards)));
            for _ in 0..2 {
                let length = sign / 2 + self.random.u128(..sign / 2 - 8);
                value = self.binary(
                    opcode,
                    &value,
                    &splat(ty, if downwards == negates { length } else { length.wrapping_neg() }),
                );
            }
        } else {
            for opcode in ["xor"].into_iter().chain([self.pick(&["add", "add", "sub", "mul"]); 2]) {
                let step = extreme(self);
                value = self.binary(opcode, &value, &step);
            }
        }
        match self.below(3) {
            0 if ty.length == 1 && ty.bits() <= 64 => {
                let (wide, opcode) = (ty.with(Scalar::Int(2 * ty.bits())), self.pick(&["sext", "zext"]));
                let widened = self.cast(opcode, &value, wide);
                let middle = self.binary("lshr", &widened, &splat(wide, (ty.bits() / 2).into()));
                self.cast("trunc", &middle, ty)
            }
            1 => {
                let (limit, predicate) = (extreme(self), self.pick(&["slt", "sgt", "ult", "ugt"]));
                let holds = self.compare(predicate, &value, &limit);
                self.select(&holds, &any, &value)
            }
            _ => value,
        }
    }

    /// A quotient or a root of normal numbers so small or large that the steps towards it need denormals, or scaling.
    pub(super) fn extreme_quotient(&mut self, ty: Type, want: Want) -> Operand {
        let (integers, most) = (ty.with(Scalar::Int(ty.bits())), ty.largest_exponent());
        let first = self.pick(&[-1, -1, 1]) * (most - 2 - self.below(most as u32 / 4) as i32);
        let second = first * self.below(5) as i32 / 4;
        let [a, b] = [first, second].map(|exponent| {
            let (any, mask) = (self.operand(integers, want), ty.power_of_two(1) - ty.power_of_two(0) - 1);
            let mixed = self.binary("mul", &any, &splat(integers, 0x9e37_79b9_7f4a_7c15));
            let fraction = self.binary("and", &mixed, &splat(integers, mask));
            let bits = self.binary("or", &fraction, &splat(integers, ty.power_of_two(exponent)));
            self.cast("bitcast", &bits, ty)
        });
        if self.one_in(4) { self.intrinsic("sqrt", &[a]) } else { self.binary("fdiv", &a, &b) }
    }
}
