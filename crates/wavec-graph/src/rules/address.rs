//! Finds the constant part of an address, which the instruction can add for free.

use crate::{Graph, NodeFlags, Op, Shape, Sign, Val};

/// How far into the address's expression the search goes.
const DEPTH: u32 = 8;
/// An index of this many bits, times an element of up to 64 bytes, still fits a dword.
const MOST_INDEX_BITS: u32 = 26;

impl Graph {
    /// A base and a constant that add up to `address`. With `exact` flags, only sums that have them are taken apart,
    /// so the base and the constant add up without wrapping too.
    pub fn split_offset(&mut self, address: Val, exact: NodeFlags) -> (Val, i64) {
        self.split_within(address, exact, DEPTH)
    }

    #[inline]
    fn split_within(&mut self, val: Val, exact: NodeFlags, depth: u32) -> (Val, i64) {
        let may_split = matches!(
            self.op(val),
            Op::Const | Op::Add | Op::Or | Op::Xor | Op::Shl | Op::Mul | Op::MulWide(_) | Op::Tuple
        );
        if may_split { self.split_operation(val, exact, depth) } else { (val, 0) }
    }

    fn split_operation(&mut self, val: Val, exact: NodeFlags, depth: u32) -> (Val, i64) {
        let flags = self[val.node()].flags;
        let number = |graph: &Graph, val: Val| match exact {
            NodeFlags::NUW => graph.constant(val).map(|bits| bits as i64),
            _ => graph.signed_constant(val),
        };
        match self.op(val) {
            Op::Const => (self.like(val, 0), number(self, val).unwrap_or(0)),
            _ if depth == 0 => (val, 0),
            Op::Add | Op::Or
                if flags.contains(exact) && (self.op(val) == Op::Add || flags.contains(NodeFlags::NUW)) =>
            {
                // (x + c) + (y + d) => (x + y) + (c + d)
                let (a, b) = (self.arg(val, 0), self.arg(val, 1));
                // What is left of a signed sum might overflow, unless it is an operand as it stands.
                if exact == NodeFlags::NSW {
                    return number(self, b).map_or((val, 0), |offset| (a, offset));
                }
                let (a_rest, a_offset) = self.split_within(a, exact, depth - 1);
                let (b_rest, b_offset) = self.split_within(b, exact, depth - 1);
                match a_offset.wrapping_add(b_offset) {
                    0 if (a_rest, b_rest) == (a, b) => (val, 0),
                    offset if self.constant(b).is_some() => (a_rest, offset),
                    offset => (self.add_with(a_rest, b_rest, exact), offset),
                }
            }
            Op::Xor if exact != NodeFlags::NSW => {
                let Some((inner, bits)) = self.with_constant(val, Op::Xor) else { return (val, 0) };
                // Swizzled LDS addresses: the bits above those that may be set are simply added.
                let added = bits >> self.active_bits(inner) << self.active_bits(inner) & i32::MAX as u64;
                (self.xor_constant(inner, bits ^ added), added as i64)
            }
            op @ (Op::Shl | Op::Mul) if flags.contains(exact) && exact != NodeFlags::NSW => {
                let Some((inner, amount)) = self.with_constant(val, op) else { return (val, 0) };
                // (x + c) * d => x * d + c * d
                let factor = if op == Op::Shl { 1 << amount } else { amount };
                match self.split_within(inner, exact, depth - 1) {
                    (sum, offset)
                        if self.shape(val) == Shape::B64
                            && self.op(sum) == Op::Add
                            && self.is_worth_parting(self.arg(sum, 0), self.arg(sum, 1)) =>
                    {
                        let [a, b] = [0, 1].map(|index| self.scale(self.arg(sum, index), factor));
                        (self.add(a, b), offset.wrapping_mul(factor as i64))
                    }
                    (_, 0) => (val, 0),
                    (inner, offset) => (self.scale(inner, factor), offset.wrapping_mul(factor as i64)),
                }
            }
            Op::MulWide(sign) if exact.is_empty() => {
                // mul_wide(x + c, d) => mul_wide(x, d) + c * d, if x + c does not wrap
                let (inner, factor) = (self.arg(val, 0), self.arg(val, 1));
                let wide_factor = self.widen(factor, sign);
                let Some(number) = self.constant(wide_factor) else { return (val, 0) };
                let (inner, offset) = self.split_within(inner, no_wrap(sign), depth - 1);
                (self.mul_wide(inner, factor, sign), offset.wrapping_mul(number as i64))
            }
            Op::Tuple if self.shape(val) == Shape::B64 && exact != NodeFlags::NSW => self.split_pair(val, exact, depth),
            _ => (val, 0),
        }
    }

    /// Splits the sign extension of a dword. A constant deep in a sum comes out once the terms are extended singly.
    /// Most searches find none, so a base that is still one dword is left for the caller to extend.
    fn split_extended(&mut self, dword: Val, depth: u32) -> (Val, i64) {
        let (rest, offset) = self.split_within(dword, NodeFlags::NSW, depth.saturating_sub(1));
        let is_exact = self[rest.node()].flags.contains(NodeFlags::NSW) && depth > 1;
        if let Some((a, b)) = self.binary(rest, Op::Add).or(self.binary(rest, Op::Or)).filter(|_| is_exact) {
            let [(a, a_offset), (b, b_offset)] = [a, b].map(|term| self.split_extended(term, depth / 2));
            if a_offset + b_offset != 0 || self.is_worth_parting(a, b) {
                let [a, b] = [a, b].map(|term| self.extended(term));
                return (self.add(a, b), offset + a_offset + b_offset);
            }
        }
        (rest, offset)
    }

    fn extended(&mut self, term: Val) -> Val {
        if self.shape(term) == Shape::B64 { term } else { self.widen(term, Sign::Signed) }
    }

    /// Whether one term is for the scalar unit, and the other is small enough to stay one dword when it is scaled.
    fn is_worth_parting(&self, a: Val, b: Val) -> bool {
        let suits = |shared: Val, own: Val| !self[shared.node()].varies && self.active_bits(own) <= MOST_INDEX_BITS;
        self[a.node()].varies != self[b.node()].varies && (suits(a, b) || suits(b, a))
    }

    fn split_pair(&mut self, val: Val, exact: NodeFlags, depth: u32) -> (Val, i64) {
        let (low, high) = self.split(val);
        if exact.is_empty() && self.with_constant(high, Op::Shr(Sign::Signed)) == Some((low, 31)) {
            let (base, offset) = self.split_extended(low, depth);
            return (if base == low { val } else { self.extended(base) }, offset);
        }
        match self.split_within(low, NodeFlags::NUW, depth - 1) {
            (_, 0) => (val, 0),
            (low, offset) => (self.pair(low, high), offset),
        }
    }
}

fn no_wrap(sign: Sign) -> NodeFlags {
    if sign == Sign::Signed { NodeFlags::NSW } else { NodeFlags::NUW }
}
