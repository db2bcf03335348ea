//! Values of any type.

use super::builder::{Builder, Operand};
use super::types::{Scalar, Type};

const INT_PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const FLOAT_PREDICATES: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];

/// What is wanted of the operands of an expression.
#[derive(Clone, Copy)]
pub(super) struct Want {
    uniform: bool,
    depth: u32,
}

pub fn splat(ty: Type, bits: u128) -> Operand {
    Operand::new(ty.constant(|| bits), ty, true)
}

impl Builder<'_> {
    pub fn value(&mut self, ty: Type, uniform: bool, depth: u32) -> Operand {
        // Reduction can swap an expression for a leaf, and then the leaf for a constant.
        let (leaf_seed, is_inner) = (self.random.u64(..), depth > 0 && !self.one_in(5));
        let want = Want { uniform, depth: depth.saturating_sub(1) };
        let made = if is_inner { self.optional(|builder| builder.expression(ty, want)) } else { None };
        let Some(made) = made else {
            return self
                .seeded(leaf_seed, |builder| builder.optional(|builder| builder.leaf(ty, uniform)))
                .unwrap_or(splat(ty, 0));
        };
        self.recent.push(Operand { uniform, ..made.clone() });
        made
    }

    pub fn condition(&mut self, uniform: bool) -> Operand {
        let depth = self.below(3);
        let compared = self.optional(|builder| builder.comparison(Type::I1, Want { uniform, depth }));
        compared.filter(|_| !self.one_in(4)).unwrap_or_else(|| self.value(Type::I1, uniform, 2))
    }

    fn constant(&mut self, ty: Type) -> Operand {
        let (first, is_splat) = (ty.interesting(&mut self.random), self.one_in(2));
        let element = || {
            let bits = if is_splat { first } else { ty.interesting(&mut self.random) };
            if self.avoids_denormals { ty.flushed(bits) } else { bits }
        };
        Operand::new(ty.constant(element), ty, true)
    }

    fn leaf(&mut self, ty: Type, uniform: bool) -> Operand {
        let kind = self.below(8);
        let pool = if kind < 2 {
            &self.recent
        } else if kind == 2 {
            &self.givens
        } else {
            &self.variables
        };
        let usable: Vec<Operand> = pool.iter().filter(|operand| operand.uniform || !uniform).cloned().collect();
        let exact: Vec<Operand> = usable.iter().filter(|operand| operand.ty == ty).cloned().collect();
        if kind >= 6 || usable.is_empty() {
            return self.constant(ty);
        }
        let found = self.pick(if exact.is_empty() { &usable } else { &exact });
        self.convert(found, ty)
    }

    pub(super) fn operand(&mut self, ty: Type, want: Want) -> Operand {
        let uniform = self.one_in(6) | want.uniform;
        self.value(ty, uniform, want.depth)
    }

    pub fn binary(&mut self, opcode: &str, a: &Operand, b: &Operand) -> Operand {
        self.emit(a.ty, format!("{opcode} {a}, {}", b.text))
    }

    /// An intrinsic whose result has the type of its first operand.
    pub fn intrinsic(&mut self, name: &str, operands: &[Operand]) -> Operand {
        let (ty, list) = (operands[0].ty, operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(", "));
        self.emit(ty, format!("call {ty} @llvm.{name}.{}({list})", ty.suffix()))
    }

    fn applied(&mut self, names: &[&str], count: usize, ty: Type, want: Want) -> Operand {
        let (name, operands): (&str, Vec<Operand>) =
            (self.pick(names), (0..count).map(|_| self.operand(ty, want)).collect());
        self.intrinsic(name, &operands)
    }

    pub fn cast(&mut self, opcode: &str, value: &Operand, ty: Type) -> Operand {
        if value.ty == ty { value.clone() } else { self.emit(ty, format!("{opcode} {value} to {ty}")) }
    }

    pub fn compare(&mut self, predicate: &str, a: &Operand, b: &Operand) -> Operand {
        let opcode = if a.ty.is_float() { "fcmp" } else { "icmp" };
        self.emit(a.ty.with(Scalar::Int(1)), format!("{opcode} {predicate} {a}, {}", b.text))
    }

    pub fn select(&mut self, condition: &Operand, a: &Operand, b: &Operand) -> Operand {
        self.emit(a.ty, format!("select {condition}, {a}, {b}"))
    }

    /// A NaN's bits are not fixed, and one from memory may be signalling, so they become a number here.
    pub fn without_nan(&mut self, value: Operand) -> Operand {
        if !value.ty.is_float() {
            return value;
        }
        const NAN_OR_DENORMAL: u32 = 0x93;
        let (truths, suffix) = (value.ty.with(Scalar::Int(1)), value.ty.suffix());
        let is_nan = match self.avoids_denormals {
            true => {
                self.emit(truths, format!("call {truths} @llvm.is.fpclass.{suffix}({value}, i32 {NAN_OR_DENORMAL})"))
            }
            false => self.compare("uno", &value, &splat(value.ty, 0)),
        };
        self.select(&is_nan, &splat(value.ty, value.ty.power_of_two(1)), &value)
    }

    pub fn convert(&mut self, mut value: Operand, ty: Type) -> Operand {
        if value.ty.length > 1 && value.ty.length != ty.length {
            let index = self.below(value.ty.length);
            value = self.emit(Type::of(value.ty.scalar), format!("extractelement {value}, i32 {index}"));
        }
        let (from, to, signed) = (value.ty, value.ty.with(ty.scalar), self.one_in(2));
        let value = match (from.is_float(), to.is_float()) {
            (false, false) if to.bits() < from.bits() => self.cast("trunc", &value, to),
            (false, false) => self.cast(if signed { "sext" } else { "zext" }, &value, to),
            (true, true) if from != to && from.bits() == to.bits() => {
                let single = self.cast("fpext", &value, from.with(Scalar::Float));
                self.cast("fptrunc", &single, to)
            }
            (true, true) => self.cast(if to.bits() < from.bits() { "fptrunc" } else { "fpext" }, &value, to),
            (false, true) => {
                // llc rounds twice on the way to bfloat, so the integer is kept exact as a single.
                let most = if to.scalar == Scalar::BFloat { 16 } else { 64 };
                let value = self.cast("trunc", &value, from.with(Scalar::Int(from.bits().min(most))));
                self.cast(if signed { "sitofp" } else { "uitofp" }, &value, to)
            }
            (true, false) => self.float_to_integer(value, to, signed),
        };
        if value.ty == ty {
            return value;
        }
        let first = self.emit(ty, format!("insertelement {ty} poison, {value}, i32 0"));
        self.emit(ty, format!("shufflevector {first}, {ty} poison, {} zeroinitializer", ty.with(Scalar::Int(32))))
    }

    fn float_to_integer(&mut self, value: Operand, to: Type, signed: bool) -> Operand {
        let (opcode, from) = (if signed { "fptosi" } else { "fptoui" }, value.ty);
        let usual = to.with(Scalar::Int(to.bits().next_power_of_two().clamp(8, 64)));
        let converted = if self.one_in(2) {
            self.emit(usual, format!("call {usual} @llvm.{opcode}.sat.{}.{}({value})", usual.suffix(), from.suffix()))
        } else {
            let exponent = (usual.bits() as i32 - 1).min(if from.scalar == Scalar::Half { 15 } else { 63 });
            let magnitude = self.intrinsic("fabs", std::slice::from_ref(&value));
            let fits = self.compare("olt", &magnitude, &splat(from, from.power_of_two(exponent)));
            let value = self.select(&fits, if signed { &value } else { &magnitude }, &splat(from, 0));
            self.cast(opcode, &value, usual)
        };
        self.convert(converted, to)
    }

    fn expression(&mut self, ty: Type, want: Want) -> Operand {
        match self.below(27) {
            24 if ty.bits() > 1 => self.guarded_poison(ty, want),
            25 | 26 if ty.is_float() => self.extreme_quotient(ty, want),
            25 | 26 if ty.bits() > 3 => self.extreme_steps(ty, want),
            0 | 1 => {
                let shape = if self.one_in(2) { Type::I1 } else { ty.with(Scalar::Int(1)) };
                let (condition, a, b) = (self.operand(shape, want), self.operand(ty, want), self.operand(ty, want));
                self.select(&condition, &a, &b)
            }
            2 | 3 => {
                let from = self.some_type();
                let value = self.operand(from, want);
                self.convert(value, ty)
            }
            4 => self.reinterpretation(ty, want),
            5 if ty.is_storable() => self.load(ty, want.uniform, want.depth),
            6 | 7 if !want.uniform && !self.callees.is_empty() => self.call(ty, want),
            7 if self.one_in(2) => self.across_lanes(ty, want),
            8..12 if ty.length > 1 => self.rearrangement(ty, want),
            8 => self.element(ty, want),
            _ if ty.is_float() => self.float(ty, want),
            9..19 if ty.bits() == 1 => self.comparison(ty, want),
            _ if ty.bits() == 1 => {
                let (opcode, a, b) = (self.pick(&["and", "or", "xor"]), self.operand(ty, want), self.operand(ty, want));
                self.binary(opcode, &a, &b)
            }
            _ => self.integer(ty, want),
        }
    }

    /// Operations across lanes, used so that the result is the same whichever other lanes are active.
    fn across_lanes(&mut self, ty: Type, want: Want) -> Operand {
        if self.is_kernel && self.one_in(3) {
            let shared = self.pick(&["%any", "%group"]);
            let first = self.emit(Type::I32, format!("call i32 @llvm.amdgcn.readfirstlane.i32(i32 {shared})"));
            return self.convert(first, ty);
        }
        let low = self.temporary("call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)");
        let lane = self.emit(Type::I32, format!("call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 {low})"));
        let own = if self.one_in(3) {
            let (address, value) = (self.binary("shl", &lane, &splat(Type::I32, 2)), self.operand(Type::I32, want));
            self.emit(Type::I32, format!("call i32 @llvm.amdgcn.ds.bpermute({address}, {value})"))
        } else {
            let (condition, wide) = (self.operand(Type::I1, want), Type::of(Scalar::Int(64)));
            let (mask, count) = (
                self.emit(wide, format!("call i64 @llvm.amdgcn.ballot.i64({condition})")),
                self.cast("zext", &lane, wide),
            );
            let shifted = self.binary("lshr", &mask, &count);
            self.cast("trunc", &shifted, Type::I1)
        };
        self.convert(own, ty)
    }

    fn reinterpretation(&mut self, ty: Type, want: Want) -> Operand {
        use Scalar::*;
        let total = ty.bits() * ty.length;
        let scalars = [Int(8), Int(16), Int(32), Int(64), Half, Float, Double].map(Type::of);
        let shapes = scalars.map(|element| Type { length: total / element.bits(), ..element });
        let mut fitting: Vec<Type> =
            shapes.into_iter().filter(|from| from.bits() * from.length == total && from.length <= 8).collect();
        fitting.extend((total <= 128).then_some(Type::of(Int(total))));
        let from = if fitting.is_empty() { ty } else { self.pick(&fitting) };
        let value = self.operand(from, want);
        let value = self.without_nan(value);
        let value = self.cast("bitcast", &value, ty);
        self.without_nan(value)
    }

    fn index(&mut self, length: u32, want: Want) -> Operand {
        if self.one_in(2) || !length.is_power_of_two() {
            return splat(Type::I32, self.below(length).into());
        }
        let index = self.operand(Type::I32, want);
        self.binary("and", &index, &splat(Type::I32, (length - 1).into()))
    }

    fn element(&mut self, ty: Type, want: Want) -> Operand {
        if !ty.bits().is_power_of_two() || ty.bits() > 64 || (2..8).contains(&ty.bits()) {
            let value = self.operand(ty, want);
            return self.emit(ty, format!("freeze {value}"));
        }
        let length = self.pick(&[2, 4, 8]).min(256 / ty.bits());
        let vector = self.operand(Type { length, ..ty }, want);
        if !ty.is_float() && self.one_in(4) {
            let name = self.pick(&["add", "and", "or", "xor", "smax", "umin"]);
            return self.emit(ty, format!("call {ty} @llvm.vector.reduce.{name}.{}({vector})", vector.ty.suffix()));
        }
        let index = self.index(length, want);
        self.emit(ty, format!("extractelement {vector}, {index}"))
    }

    fn rearrangement(&mut self, ty: Type, want: Want) -> Operand {
        if self.one_in(2) {
            let (vector, element) = (self.operand(ty, want), self.operand(Type::of(ty.scalar), want));
            let index = self.index(ty.length, want);
            return self.emit(ty, format!("insertelement {vector}, {element}, {index}"));
        }
        let from = Type { length: self.pick(&[2, 4, ty.length]), ..ty };
        let (a, b, mask) = (self.operand(from, want), self.operand(from, want), ty.with(Scalar::Int(32)));
        let lanes = mask.constant(|| self.below(2 * from.length).into());
        self.emit(ty, format!("shufflevector {a}, {b}, {mask} {lanes}"))
    }

    fn comparison(&mut self, ty: Type, want: Want) -> Operand {
        let element = Some(self.some_type()).filter(|from| ty.length == 1 || [8, 16, 32].contains(&from.bits()));
        let from = ty.with(element.map_or(Scalar::Int(32), |from| from.scalar));
        let (a, b) = (self.operand(from, want), self.operand(from, want));
        match self.below(8) {
            0 if from.is_float() => {
                let classes = self.below(256) << 2 | self.pick(&[0, 3]);
                self.emit(ty, format!("call {ty} @llvm.is.fpclass.{}({a}, i32 {classes})", from.suffix()))
            }
            0 if ty.length == 1 && from.bits() > 1 => self.overflowing(&a, &b).1,
            1 | 2 if !from.is_float() => {
                let bit = splat(from, 1 << self.below(from.bits().min(8)));
                let masked = self.binary("and", &a, &bit);
                self.compare("ne", &masked, &splat(from, 0))
            }
            _ => {
                let predicate = self.pick(if from.is_float() { &FLOAT_PREDICATES } else { &INT_PREDICATES });
                self.compare(predicate, &a, &b)
            }
        }
    }

    fn overflowing(&mut self, a: &Operand, b: &Operand) -> (Operand, Operand) {
        let (name, pair) =
            (self.pick(&["uadd", "usub", "sadd", "ssub", "umul", "smul"]), format!("{{ {}, i1 }}", a.ty));
        let both = self.temporary(&format!("call {pair} @llvm.{name}.with.overflow.{}({a}, {b})", a.ty.suffix()));
        (
            self.emit(a.ty, format!("extractvalue {pair} {both}, 0")),
            self.emit(Type::I1, format!("extractvalue {pair} {both}, 1")),
        )
    }

    /// A value whose high bits are known, as the patterns for narrow multiplies and for bit fields want.
    fn narrow(&mut self, ty: Type, want: Want) -> Operand {
        let (value, bits) = (self.operand(ty, want), self.pick(&[8, 16, 23, 24, 25, 31, 32, 33]).min(ty.bits() - 1));
        let spare = splat(ty, (ty.bits() - bits).into());
        match self.below(4) {
            0 => self.binary("and", &value, &splat(ty, (1 << bits) - 1)),
            1 => self.binary("lshr", &value, &spare),
            2 if ty.length == 1 || bits.is_power_of_two() && bits >= 8 => {
                let low = self.cast("trunc", &value, ty.with(Scalar::Int(bits)));
                self.convert(low, ty)
            }
            _ => {
                let top = self.binary("shl", &value, &spare);
                self.binary("ashr", &top, &spare)
            }
        }
    }

    fn integer(&mut self, ty: Type, want: Want) -> Operand {
        let bits = ty.bits();
        match self.below(24) {
            0..4 => {
                let (opcode, value) = (self.pick(&["shl", "lshr", "ashr"]), self.operand(ty, want));
                let mut count = splat(ty, self.below(bits).into());
                if self.one_in(3) {
                    let (any, most) = (self.operand(ty, want), splat(ty, (bits - 1).into()));
                    count = if bits.is_power_of_two() {
                        self.binary("and", &any, &most)
                    } else {
                        self.intrinsic("umin", &[any, most])
                    };
                }
                self.binary(opcode, &value, &count)
            }
            4 if bits * ty.length <= 128 => self.division(ty, want),
            5 | 6 => self.applied(&["smin", "smax", "umin", "umax"], 2, ty, want),
            7 => self.applied(&["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"], 2, ty, want),
            8 => self.applied(&["fshl", "fshr"], 3, ty, want),
            9 => self.applied(
                &["ctpop", "bitreverse", "bswap"][..if bits.is_multiple_of(16) { 3 } else { 2 }],
                1,
                ty,
                want,
            ),
            10 => {
                let (name, value) = (self.pick(&["abs", "ctlz", "cttz"]), self.operand(ty, want));
                self.intrinsic(name, &[value, splat(Type::I1, 0)])
            }
            11 => self.narrow(ty, want),
            12 | 13 => {
                let (a, b, c) = (self.narrow(ty, want), self.narrow(ty, want), self.operand(ty, want));
                let product = self.binary("mul", &a, &b);
                if self.one_in(3) {
                    self.binary("lshr", &product, &splat(ty, (bits / 2).into()))
                } else {
                    self.binary("add", &product, &c)
                }
            }
            14 if ty.length == 1 => {
                let (a, b) = (self.operand(ty, want), self.operand(ty, want));
                let (result, overflow) = self.overflowing(&a, &b);
                let carry = self.cast("zext", &overflow, ty);
                self.recent.push(Operand { uniform: want.uniform, ..overflow });
                self.binary("add", &result, &carry)
            }
            15 => {
                let (a, b, split) =
                    (self.operand(ty, want), self.operand(ty, want), self.pick(&[1, 8, 16, 32]).min(bits - 1));
                let (high, low) = (
                    self.binary("shl", &a, &splat(ty, split.into())),
                    self.binary("and", &b, &splat(ty, (1 << split) - 1)),
                );
                let opcode = self.pick(&["or", "or disjoint", "add nuw nsw"]);
                self.binary(opcode, &high, &low)
            }
            _ => {
                let opcode = self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]);
                let (a, b) = (self.operand(ty, want), self.operand(ty, want));
                self.binary(opcode, &a, &b)
            }
        }
    }

    fn division(&mut self, ty: Type, want: Want) -> Operand {
        let opcode = self.pick(&["udiv", "urem", "sdiv", "srem"]);
        let dividend = if self.one_in(3) { self.narrow(ty, want) } else { self.operand(ty, want) };
        let (mask, constant) = (u128::MAX >> (128 - ty.bits()), ty.interesting(&mut self.random));
        let divisor = if self.one_in(2) && ![0, mask].contains(&(constant & mask)) {
            splat(ty, constant)
        } else {
            // Neither 0 nor -1.
            let any = if self.one_in(3) { self.narrow(ty, want) } else { self.operand(ty, want) };
            let next = self.binary("add", &any, &splat(ty, 1));
            let is_safe = self.compare("ugt", &next, &splat(ty, 1));
            self.select(&is_safe, &any, &splat(ty, 1))
        };
        self.binary(opcode, &dividend, &divisor)
    }

    fn float(&mut self, ty: Type, want: Want) -> Operand {
        match self.below(16) {
            0 => {
                let value = self.operand(ty, want);
                self.emit(ty, format!("fneg {value}"))
            }
            1 => self.applied(&["fabs"], 1, ty, want),
            2 => self.applied(&["floor", "ceil", "trunc", "rint", "roundeven", "round", "sqrt"], 1, ty, want),
            3 | 4 if ty.scalar != Scalar::BFloat => self.applied(&["fma"], 3, ty, want),
            5 => self.applied(&["minimum", "maximum"], 2, ty, want),
            6 | 7 => {
                // These may give either zero for two of opposite signs. Adding +0 settles it.
                let chosen = self.applied(&["minnum", "maxnum"], 2, ty, want);
                self.binary("fadd", &chosen, &splat(ty, 0))
            }
            8 => {
                let (magnitude, sign) = (self.operand(ty, want), self.operand(ty, want));
                let sign = self.without_nan(sign);
                self.intrinsic("copysign", &[magnitude, sign])
            }
            9 if ty.length == 1 && ty.scalar != Scalar::BFloat => {
                let (value, exponent) = (self.operand(ty, want), self.operand(Type::I32, want));
                self.emit(ty, format!("call {ty} @llvm.ldexp.{}.i32({value}, {exponent})", ty.suffix()))
            }
            _ => {
                let opcode = self.pick(&["fadd", "fadd", "fsub", "fmul", "fmul", "fdiv"]);
                let (a, b) = (self.operand(ty, want), self.operand(ty, want));
                self.binary(opcode, &a, &b)
            }
        }
    }

    fn call(&mut self, ty: Type, want: Want) -> Operand {
        let callee = self.pick(&self.callees.clone());
        let shallow = Want { depth: if callee.parameters.len() > 4 { 0 } else { want.depth }, ..want };
        let arguments: String =
            callee.parameters.iter().map(|&ty| format!(", {}", self.operand(ty, shallow))).collect();
        let target = match &callee.names[..] {
            [first, second] => {
                let uniform = self.one_in(2);
                let condition = self.value(Type::I1, uniform, 1);
                self.temporary(&format!("select {condition}, ptr {first}, ptr {second}"))
            }
            names => names[0].clone(),
        };
        let returned = callee.returned();
        let name = self
            .temporary(&format!("call {returned} {target}(ptr addrspace(1) %in, ptr addrspace(1) %own{arguments})"));
        self.keep_last();
        let field = self.below(callee.results.len() as u32) as usize;
        let result = match callee.results[..] {
            [only] => Operand::new(name, only, false),
            _ => self.emit(callee.results[field], format!("extractvalue {returned} {name}, {field}")),
        };
        self.convert(result, ty)
    }
}
