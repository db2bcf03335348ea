//! Float arithmetic that the hardware has, or nearly. Negation and absolute value are bit operations in the graph, which
//! selection turns into source modifiers.

use smallvec::{SmallVec, smallvec};
use wavec_graph::{Graph, NodeFlags, Op, Shape, Sign, Val, Vals};
use wavec_ir::{Flags, Inst, MetadataKind, Opcode, Predicate, Type, Value};
use wavec_isa::Feature;
use wavec_isa::Operation::{self, *};
use wavec_isa::{Field, Modifiers, OpFlags};

use super::operators::BOTH_HALVES;
use super::values::Elements;
use super::{Lowerer, maths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    Half,
    Single,
    Double,
    /// Has no instructions of its own: see [`Float::through_single`].
    Bfloat,
}

/// One operation's instructions for halves, singles and doubles.
pub type ByWidth = [Operation; 3];

pub const ADD: ByWidth = [V_ADD_F16, V_ADD_F32, V_ADD_F64];
pub const MUL: ByWidth = [V_MUL_F16, V_MUL_F32, V_MUL_F64];
pub const FMA: ByWidth = [V_FMA_F16, V_FMA_F32, V_FMA_F64];
pub const MIN: ByWidth = [V_MIN_F16, V_MIN_F32, V_MIN_F64];
pub const MAX: ByWidth = [V_MAX_F16, V_MAX_F32, V_MAX_F64];
pub const TRUNC: ByWidth = [V_TRUNC_F16, V_TRUNC_F32, V_TRUNC_F64];
pub const FLOOR: ByWidth = [V_FLOOR_F16, V_FLOOR_F32, V_FLOOR_F64];
pub const CEIL: ByWidth = [V_CEIL_F16, V_CEIL_F32, V_CEIL_F64];
pub const ROUND_EVEN: ByWidth = [V_RNDNE_F16, V_RNDNE_F32, V_RNDNE_F64];
pub const LDEXP: ByWidth = [V_LDEXP_F16, V_LDEXP_F32, V_LDEXP_F64];
pub const RCP: ByWidth = [V_RCP_F16, V_RCP_F32, V_RCP_F64];
pub const RSQ: ByWidth = [V_RSQ_F16, V_RSQ_F32, V_RSQ_F64];
pub const SQRT: ByWidth = [V_SQRT_F16, V_SQRT_F32, V_SQRT_F64];
pub const MANTISSA: ByWidth = [V_FREXP_MANT_F16, V_FREXP_MANT_F32, V_FREXP_MANT_F64];
pub const EXPONENT: ByWidth = [V_FREXP_EXP_I16_F16, V_FREXP_EXP_I32_F32, V_FREXP_EXP_I32_F64];
pub const DIV_FIXUP: ByWidth = [V_DIV_FIXUP_F16, V_DIV_FIXUP_F32, V_DIV_FIXUP_F64];
const CLASS: ByWidth = [V_CMP_CLASS_F16, V_CMP_CLASS_F32, V_CMP_CLASS_F64];

/// What an instruction allows in place of the exact result.
#[derive(Clone, Copy)]
pub struct Precision {
    pub flags: Flags,
    /// From `!fpmath`.
    pub ulps: f32,
    /// Both hold where the mode is not known until run time.
    pub keeps_denormals: bool,
    pub may_flush: bool,
}

impl Precision {
    pub fn allows(self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    fn node_flags(self) -> NodeFlags {
        if self.allows(Flags::CONTRACT) { NodeFlags::CONTRACT } else { NodeFlags::empty() }
    }
}

impl Float {
    pub fn of(ty: Type) -> Option<Float> {
        match ty {
            Type::HALF => Some(Float::Half),
            Type::BFLOAT => Some(Float::Bfloat),
            Type::FLOAT => Some(Float::Single),
            Type::DOUBLE => Some(Float::Double),
            _ => None,
        }
    }

    pub fn bits(self) -> u32 {
        [16, 32, 64, 16][self as usize]
    }

    pub fn shape(self) -> Shape {
        if self == Float::Double { Shape::B64 } else { Shape::B32 }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub fn bits_of(self, number: f64) -> u64 {
        match self {
            Float::Half => half::f16::from_f64(number).to_bits().into(),
            Float::Bfloat => half::bf16::from_f64(number).to_bits().into(),
            Float::Single => (number as f32).to_bits().into(),
            Float::Double => number.to_bits(),
        }
    }

    pub fn constant(self, graph: &mut Graph, number: f64) -> Val {
        graph.number(self.shape(), self.bits_of(number))
    }

    pub fn pick(self, operations: ByWidth) -> Operation {
        operations[self as usize]
    }

    pub fn apply(self, graph: &mut Graph, operations: ByWidth, args: &[Val]) -> Val {
        self.apply_with(graph, operations, NodeFlags::empty(), args)
    }

    fn apply_with(self, graph: &mut Graph, operations: ByWidth, flags: NodeFlags, args: &[Val]) -> Val {
        let operation = match self.pick(operations) {
            V_MIN_F64 if !graph.target.has(V_MIN_F64) => V_MIN_NUM_F64,
            V_MAX_F64 if !graph.target.has(V_MAX_F64) => V_MAX_NUM_F64,
            operation => operation,
        };
        graph.intern((Op::Alu(operation), self.shape(), flags, 0), args)
    }

    /// `val` combined with a constant.
    pub fn with(self, graph: &mut Graph, operations: ByWidth, val: Val, number: f64) -> Val {
        let number = self.constant(graph, number);
        self.apply(graph, operations, &[val, number])
    }

    pub fn sub(self, graph: &mut Graph, a: Val, b: Val) -> Val {
        let negated = self.negate(graph, b);
        self.apply(graph, ADD, &[a, negated])
    }

    /// `c - a * b`, rounded once.
    pub fn residual(self, graph: &mut Graph, a: Val, b: Val, c: Val) -> Val {
        let negated = self.negate(graph, a);
        self.apply(graph, FMA, &[negated, b, c])
    }

    pub fn negate(self, graph: &mut Graph, val: Val) -> Val {
        graph.xor_constant(val, self.sign_bit())
    }

    pub fn abs(self, graph: &mut Graph, val: Val) -> Val {
        graph.and_constant(val, self.sign_bit() - 1)
    }

    pub fn copy_sign(self, graph: &mut Graph, magnitude: Val, sign: Val) -> Val {
        let (magnitude, sign) = (self.abs(graph, magnitude), graph.and_constant(sign, self.sign_bit()));
        graph.or(magnitude, sign)
    }

    pub fn compare(self, graph: &mut Graph, predicate: Predicate, a: Val, b: Val) -> Val {
        if self == Float::Bfloat {
            let [a, b] = [a, b].map(|val| graph.shl_by(val, 16));
            return graph.compare_floats(predicate, 32, a, b);
        }
        graph.compare_floats(predicate, self.bits(), a, b)
    }

    pub fn compare_with(self, graph: &mut Graph, predicate: Predicate, a: Val, number: f64) -> Val {
        let number = self.constant(graph, number);
        self.compare(graph, predicate, a, number)
    }

    /// `classes` is a dword with the bits of `llvm.is.fpclass`.
    pub fn is_in_class(self, graph: &mut Graph, val: Val, classes: Val) -> Val {
        let (kind, val) = if self == Float::Bfloat { (Float::Single, graph.shl_by(val, 16)) } else { (self, val) };
        graph.alu(kind.pick(CLASS), Shape::BOOL, &[val, classes])
    }

    /// The exponent that `frexp` gives, as a clean dword.
    pub fn exponent(self, graph: &mut Graph, val: Val) -> Val {
        let exponent = graph.alu(self.pick(EXPONENT), Shape::B32, &[val]);
        if self == Float::Half { graph.extend(exponent, 16, Sign::Signed) } else { exponent }
    }

    /// Runs `apply` on singles. Their 24 bits make the second rounding of a basic operation harmless.
    pub fn through_single(self, graph: &mut Graph, args: &[Val], apply: impl FnOnce(&mut Graph, &[Val]) -> Val) -> Val {
        let singles: Vals = args.iter().map(|&arg| self.convert(graph, arg, Float::Single)).collect();
        let result = apply(graph, &singles);
        Float::Single.convert(graph, result, self)
    }

    /// Whether `val` is certainly not a signalling NaN.
    fn is_quiet(self, graph: &Graph, val: Val, depth: u32) -> bool {
        let inner = |index: usize| depth > 0 && self.is_quiet(graph, graph.arg(val, index), depth - 1);
        let converts = [V_CVT_F16_F32, V_CVT_F32_F16, V_CVT_F64_F32];
        match graph[val.node()].op {
            Op::Machine(opcode) if opcode.is(OpFlags::MFMA | OpFlags::WMMA) => self == Float::Single,
            _ if !val.is_whole() => false,
            Op::Const | Op::Undef => {
                let (bits, quiet_bit) = (graph[val.node()].data, [1 << 9, 1 << 22, 1 << 51][self as usize]);
                let magnitude = bits & (self.sign_bit() - 1);
                bits & quiet_bit != 0 || magnitude <= self.sign_bit() - 2 * quiet_bit
            }
            Op::Alu(operation) => {
                let arithmetic =
                    [ADD, MUL, FMA, MIN, MAX, TRUNC, FLOOR, CEIL, ROUND_EVEN, LDEXP, RCP, DIV_FIXUP, converts];
                arithmetic.iter().any(|&operations| self.pick(operations) == operation)
            }
            Op::Select => inner(1) && inner(2),
            Op::Xor | Op::And if self != Float::Double => {
                let sign_only = if graph.op(val) == Op::Xor { self.sign_bit() } else { self.sign_bit() - 1 };
                graph.constant(graph.arg(val, 1)) == Some(sign_only) && inner(0)
            }
            Op::Machine(opcode) => match opcode.operation() {
                V_MOV_B32 | V_PERMLANEX16_B32 => inner(0) && inner(1),
                DS_BPERMUTE_B32 => inner(1),
                DS_SWIZZLE_B32 | V_READLANE_B32 => inner(0),
                _ => false,
            },
            _ => false,
        }
    }

    pub fn quiet(self, graph: &mut Graph, val: Val) -> Val {
        if self.is_quiet(graph, val, 3) { val } else { self.apply(graph, MAX, &[val, val]) }
    }

    /// The lesser or the greater, and the other where one is a NaN.
    pub fn extreme_number(self, graph: &mut Graph, operations: ByWidth, args: &[Val], precision: Precision) -> Val {
        // In IEEE mode, which gfx12 dropped, the instruction gives a NaN for a signalling one.
        let is_exact = precision.allows(Flags::NNAN) || !graph.target.has_feature(Feature::IeeeModeBits);
        let quiet = |val: Val| if is_exact { val } else { self.quiet(graph, val) };
        let args = [args[0], args[1]].map(quiet);
        self.apply(graph, operations, &args)
    }

    /// The lesser or the greater, and a NaN where either is one.
    pub fn extreme(self, graph: &mut Graph, operations: ByWidth, args: &[Val], precision: Precision) -> Val {
        let native = match operations {
            MIN => [V_MINIMUM_F16, V_MINIMUM_F32, V_MINIMUM_F64],
            _ => [V_MAXIMUM_F16, V_MAXIMUM_F32, V_MAXIMUM_F64],
        };
        if graph.target.has(self.pick(native)) {
            return self.apply(graph, native, args);
        }
        let number = self.apply(graph, operations, args);
        if precision.allows(Flags::NNAN) {
            return number;
        }
        let (is_ordered, nan) =
            (self.compare(graph, Predicate::FOrd, args[0], args[1]), self.constant(graph, f64::NAN));
        graph.select(is_ordered, number, nan)
    }
}

impl Lowerer<'_> {
    pub fn float_of(&self, ty: Type) -> Float {
        Float::of(self.module.types.scalar(ty)).unwrap_or(Float::Single)
    }

    pub fn precision(&self, inst: Inst) -> Precision {
        let data = &self.body[inst];
        let bound =
            self.module.attachment(data, MetadataKind::FPMATH).and_then(|node| self.module.metadata_value(node, 0));
        let ulps = match bound.and_then(|bound| self.module.constants.of(bound)) {
            Some(wavec_ir::Constant::Float(bits)) => f32::from_bits(bits as u32),
            _ => 0.0,
        };
        Precision {
            flags: data.flags,
            ulps,
            keeps_denormals: self.function.mode.denormals_f32 != 0,
            may_flush: self.may_flush,
        }
    }

    /// Applies `apply` to each element of the operands, which have one float type. It never sees a bfloat.
    pub fn map_floats(&mut self, operands: &[Value], mut apply: impl FnMut(&mut Graph, Float, &[Val]) -> Val) -> Vals {
        let ty = self.type_of(operands[0]);
        let kind = self.float_of(ty);
        if Float::of(ty).is_some_and(|kind| kind != Float::Bfloat) && operands.len() <= 3 {
            let mut args = [self.one(operands[0]); 3];
            args.iter_mut().zip(operands).skip(1).for_each(|(arg, &operand)| *arg = self.one(operand));
            return Vals::from_slice(&[apply(&mut self.graph, kind, &args[..operands.len()])]);
        }
        let operands: SmallVec<[Vals; 3]> = operands.iter().map(|&operand| self.get(operand)).collect();
        let each = |index: usize| {
            let args: SmallVec<[Val; 4]> = operands.iter().map(|scalars| scalars[index]).collect();
            match kind {
                Float::Bfloat => {
                    kind.through_single(&mut self.graph, &args, |graph, args| apply(graph, Float::Single, args))
                }
                _ => apply(&mut self.graph, kind, &args),
            }
        };
        (0..operands[0].len()).map(each).collect()
    }

    /// `fneg`, or `fabs`.
    pub fn change_signs(&mut self, ty: Type, operand: Value, clears: bool) -> Vals {
        let (kind, elements) = (self.float_of(ty), self.elements(ty));
        if elements.is_packed() {
            return self.map_dwords(elements, &[operand], |graph, dwords| match clears {
                true => graph.and_constant(dwords[0], 0x7fff_7fff),
                false => graph.xor_constant(dwords[0], 0x8000_8000),
            });
        }
        let (scalars, graph) = (self.get(operand), &mut self.graph);
        scalars.into_iter().map(|val| if clears { kind.abs(graph, val) } else { kind.negate(graph, val) }).collect()
    }

    pub fn float_operator(&mut self, opcode: Opcode, operands: &[Value], precision: Precision) -> Vals {
        match opcode {
            Opcode::FAdd => self.float_arithmetic(ADD, false, operands, precision),
            Opcode::FSub => self.float_arithmetic(ADD, true, operands, precision),
            Opcode::FMul => self.float_arithmetic(MUL, false, operands, precision),
            Opcode::FDiv => {
                self.map_floats(operands, |graph, kind, args| maths::divide(graph, kind, args[0], args[1], precision))
            }
            _ => self
                .map_floats(operands, |graph, kind, args| maths::remainder(graph, kind, args[0], args[1], precision)),
        }
    }

    /// `ADD`, `MUL` or `FMA`, two elements at a time where the target can.
    pub fn float_arithmetic(
        &mut self,
        operations: ByWidth,
        subtracts: bool,
        operands: &[Value],
        precision: Precision,
    ) -> Vals {
        let (ty, flags) = (self.type_of(operands[0]), precision.node_flags());
        let scalar = |graph: &mut Graph, kind: Float, args: &[Val]| {
            let args = if subtracts { &[args[0], kind.negate(graph, args[1])] } else { args };
            kind.apply_with(graph, operations, flags, args)
        };
        if let (Type::FLOAT, &[a, b]) = (ty, operands) {
            let args = [self.one(a), self.one(b)];
            return smallvec![scalar(&mut self.graph, Float::Single, &args)];
        }
        let (kind, elements) = (self.float_of(ty), self.elements(ty));
        let packed = match operations {
            ADD => [V_PK_ADD_F16, V_PK_ADD_F32],
            MUL => [V_PK_MUL_F16, V_PK_MUL_F32],
            _ => [V_PK_FMA_F16, V_PK_FMA_F32],
        };
        let packed =
            packed.get(kind as usize).copied().filter(|&packed| elements.count > 1 && self.graph.target.has(packed));
        let Some(packed) = packed else { return self.map_floats(operands, scalar) };

        let modifiers = BOTH_HALVES.with_bit(Field::Neg, 1, subtracts).with_bit(Field::NegHi, 1, subtracts);
        let sources = [0, 1, 2].map(|index| operands.get(index).map_or_else(Vals::new, |&operand| self.get(operand)));
        let operands = &sources[..operands.len()];
        let (graph, pair) = (&mut self.graph, Elements { count: 2, ..elements });
        let mut scalars = Vals::new();
        for index in (0..elements.count as usize - 1).step_by(2) {
            let mut modifiers = modifiers;
            let mut args = Vals::new();
            for (source, own) in operands.iter().enumerate() {
                args.push(packed_source(graph, kind, [own[index], own[index + 1]], source, &mut modifiers));
            }
            let shape = Shape::dwords(pair.dwords() as u8);
            let result = graph.intern((Op::Alu(packed), shape, flags, modifiers.bits()), &args);
            match kind {
                Float::Single => graph.append_dwords(result, &mut scalars),
                _ => scalars.extend_from_slice(&pair.unpack(graph, &[result])),
            }
        }
        if elements.count % 2 == 1 {
            let args: Vals = operands.iter().map(|own| own[own.len() - 1]).collect();
            scalars.push(scalar(graph, kind, &args));
        }
        scalars
    }

    pub fn float_compare(&mut self, predicate: Predicate, operands: &[Value]) -> Vals {
        if let Some(kind) = Float::of(self.type_of(operands[0])) {
            let (a, b) = (self.one(operands[0]), self.one(operands[1]));
            return smallvec![kind.compare(&mut self.graph, predicate, a, b)];
        }
        let kind = self.float_of(self.type_of(operands[0]));
        let (a, b) = (self.get(operands[0]), self.get(operands[1]));
        std::iter::zip(a, b).map(|(a, b)| kind.compare(&mut self.graph, predicate, a, b)).collect()
    }
}

/// Two floats as one source of a packed instruction. Singles that are in one pair already stay there.
fn packed_source(graph: &mut Graph, kind: Float, mut vals: [Val; 2], source: usize, modifiers: &mut Modifiers) -> Val {
    if kind == Float::Half {
        return graph.pack_halves(vals[0], vals[1]);
    }
    for (val, field) in vals.iter_mut().zip([Field::Neg, Field::NegHi]) {
        if let Some((inner, _)) = graph.with_constant(*val, Op::Xor).filter(|by| by.1 == kind.sign_bit()) {
            (*val, *modifiers) = (inner, modifiers.with_bit(field, source, !modifiers.bit(field, source)));
        }
    }
    let [low, high] = vals;
    let (pair, halves) = if low.node() == high.node()
        && !low.is_whole()
        && low.offset() / 2 == high.offset() / 2
        && low.offset() | 1 < graph[low.node()].shape.len()
    {
        let both = [0, 1].map(|half| graph.dword(low.node().val(), low.offset() & !1 | half));
        (graph.tuple(&both), vals.map(|val| val.offset() % 2 == 1))
    } else if low == high {
        let unused = graph.undef(Shape::B32);
        (graph.pair(low, unused), [false, false])
    } else {
        (graph.pair(low, high), [false, true])
    };
    *modifiers = modifiers.with_bit(Field::OpSel, source, halves[0]).with_bit(Field::OpSelHi, source, halves[1]);
    pair
}
