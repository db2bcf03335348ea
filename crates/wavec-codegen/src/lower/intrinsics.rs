//! The intrinsics that every LLVM target has.

use smallvec::smallvec;
use wavec_ir::address_space::{FLAT, PRIVATE};
use wavec_ir::{GlobalId, Inst, Metadata, Opcode, Type, Value};
use wavec_isa::{Field, Modifiers};
use wavec_isa::{Opcode as Machine, Operation};
use wavec_mir::AccessFlags;

use super::copying::{Source, copy, for_each_index};
use super::fixed_point::FixedPoint;
use super::floats::{ByWidth, CEIL, FLOOR, FMA, Float, LDEXP, MANTISSA, MAX, MIN, ROUND_EVEN, TRUNC};
use super::inline_asm::named_register;
use super::int::Int;
use super::maths::{self, Base, Direction};
use super::memory::Place;
use super::operators::BOTH_HALVES;
use super::pointers::{from_flat, to_flat};
use super::{Lowerer, bits};
use crate::graph::Sign::{self, Signed, Unsigned};
use crate::graph::{Graph, NodeFlags, Op, Shape, Val, Vals};
use crate::{Error, Result};

/// The maths functions that have no expansion for doubles, and then those that have none at all.
const LIBRARY_FUNCTIONS: &[&str] = &[
    "exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "sincos", "pow", "tan", "asin", "acos", "atan",
    "atan2", "sinh", "cosh", "tanh", "sincospi",
];

/// A call to an intrinsic.
#[derive(Clone, Copy)]
pub struct Intrinsic<'a> {
    pub inst: Inst,
    pub id: GlobalId,
    /// Without `llvm.` and without mangling.
    pub name: &'a str,
    pub args: &'a [Value],
    pub ty: Type,
}

impl Intrinsic<'_> {
    pub fn unsupported(&self) -> Error {
        if LIBRARY_FUNCTIONS.contains(&self.name) {
            return Error::unsupported(format!(
                "`llvm.{}` of this type needs the device library: link ocml.bc",
                self.name
            ));
        }
        Error::unsupported(format!(
            "the intrinsic `llvm.{}` is not supported, with these operands and this target",
            self.name
        ))
    }

    fn sign(&self) -> Sign {
        if self.name.starts_with('s') { Signed } else { Unsigned }
    }

    fn operator(&self) -> Opcode {
        [("add", Opcode::Add), ("sub", Opcode::Sub)]
            .into_iter()
            .find(|(word, _)| self.name[1..].starts_with(word))
            .map_or(Opcode::Mul, |found| found.1)
    }
}

/// `None` where the name is not of the family.
pub type Lowered = Result<Option<Vals>>;

impl<'a> Lowerer<'a> {
    pub fn intrinsic(&mut self, inst: Inst, id: GlobalId, name: &'a str) -> Result<Vals> {
        let call = Intrinsic { inst, id, name, args: self.body.call(inst).arguments, ty: self.body[inst].ty };
        let lowered = match name.strip_prefix("amdgcn.") {
            Some(rest) => self.amdgcn_intrinsic(call, rest)?,
            None => self.generic_intrinsic(call)?,
        };
        // Front ends declare intrinsics with whatever types they like.
        let fits = |scalars: &Vals| {
            scalars.len() as u64 == self.scalar_count(call.ty)
                && (scalars.is_empty()
                    || self.module.types.is_aggregate(call.ty)
                    || self.graph.shape(scalars[0]) == self.elements(call.ty).shape())
        };
        lowered.filter(fits).ok_or_else(|| call.unsupported())
    }

    fn generic_intrinsic(&mut self, call: Intrinsic<'_>) -> Lowered {
        match call.name.strip_prefix("experimental.").unwrap_or(call.name).split_once('.') {
            Some(("masked", rest)) => return self.masked_intrinsic(call, rest),
            Some(("vp", rest)) => return self.predicated_intrinsic(call, rest),
            Some(("vector", rest)) => match rest.strip_prefix("histogram.") {
                Some(update) => return self.histogram(call, update),
                None => return Ok(self.vector_intrinsic(call, rest)),
            },
            _ => {}
        }
        if let Some(scalars) = self.arithmetic_intrinsic(call) {
            return Ok(Some(scalars));
        }
        Ok(self
            .other_intrinsic(call)?
            .or_else(|| self.environment_intrinsic(call))
            .or_else(|| self.loop_mask_intrinsic(call)))
    }

    pub fn arithmetic_intrinsic(&mut self, call: Intrinsic<'_>) -> Option<Vals> {
        let first = self.module.types.scalar(self.type_of(*call.args.first()?));
        match self.module.types.is_float(first) {
            true => self.float_intrinsic(call),
            false => self.module.types.int_width(first).and_then(|_| self.integer_intrinsic(call)),
        }
    }

    /// An argument that has to be a constant.
    pub fn immediate(&self, call: Intrinsic<'_>, index: usize) -> Result<u32> {
        let number = call.args.get(index).and_then(|&arg| self.module.constants.as_int(arg));
        number
            .map(|number| number as u32)
            .ok_or_else(|| Error::invalid(format!("operand {} of `llvm.{}` must be a constant", index + 1, call.name)))
    }

    /// The same, for a field of `bits`. A word may also be negative.
    pub fn bounded_immediate(&self, call: Intrinsic<'_>, index: usize, bits: u32) -> Result<u32> {
        match self.immediate(call, index)? {
            number if number >> bits == 0 => Ok(number),
            number if bits == 16 && i16::try_from(number as i32).is_ok() => Ok(number & 0xffff),
            _ => Err(Error::invalid(format!(
                "operand {} of `llvm.{}` must be below {}",
                index + 1,
                call.name,
                1 << bits
            ))),
        }
    }

    pub fn parameter_align(&self, call: Intrinsic<'_>, index: usize) -> u64 {
        let attributes = self.module.attributes.parameter(self.body.call(call.inst).site.attributes, index);
        self.module.int_attribute(attributes, "align").unwrap_or(1)
    }

    /// The constant arguments from `first` on, each in its field.
    pub fn immediates(&self, call: Intrinsic<'_>, first: usize, fields: &[Field]) -> Result<Modifiers> {
        let mut fields = fields.iter().zip(first..);
        fields.try_fold(Modifiers::NONE, |all, (&field, index)| {
            let bits = Modifiers::NONE.with(field, u32::MAX).get(field).count_ones();
            Ok(all.with(field, self.bounded_immediate(call, index, bits)?))
        })
    }

    fn integer_intrinsic(&mut self, call: Intrinsic<'_>) -> Option<Vals> {
        let (args, sign) = (call.args, call.sign());
        let alike = args.iter().take_while(|&&arg| self.type_of(arg) == self.type_of(args[0])).count();
        let elements = self.elements_of(args[0]);
        Some(match (call.name, alike) {
            ("smin" | "smax" | "umin" | "umax", 2) if elements.is_packed() && elements.bits == 16 => {
                use Operation::{V_PK_MAX_I16, V_PK_MAX_U16, V_PK_MIN_I16, V_PK_MIN_U16};
                let operations = [[V_PK_MIN_U16, V_PK_MIN_I16], [V_PK_MAX_U16, V_PK_MAX_I16]];
                self.packed_halves(operations[usize::from(call.name.ends_with('x'))][sign as usize], BOTH_HALVES, args)
            }
            ("smin" | "smax" | "umin" | "umax", 2) => {
                self.map_ints(args, |graph, ints| ints[0].min_or_max(graph, ints[1], sign, call.name.ends_with('x')))
            }
            ("abs", _) => self.map_ints(&args[..1], |graph, ints| ints[0].abs(graph)),
            ("ctpop", _) => self.map_ints(&args[..1], |graph, ints| bits::count_ones(graph, ints[0])),
            ("ctlz" | "cttz", _) => {
                let may_be_zero = self.immediate(call, 1).ok()? == 0;
                self.map_ints(&args[..1], |graph, ints| {
                    bits::count_zeros_as_int(graph, ints[0], call.name == "ctlz", may_be_zero)
                })
            }
            ("bswap" | "bitreverse", _) => {
                self.map_ints(&args[..1], |graph, ints| bits::reverse(graph, ints[0], call.name == "bswap"))
            }
            ("fshl" | "fshr", 3) => self.map_ints(args, |graph, ints| {
                bits::funnel_shift(graph, ints[0], ints[1], ints[2], call.name == "fshl")
            }),
            ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat", 2) => {
                self.map_ints(args, |graph, ints| bits::saturating(graph, call.operator(), ints[0], ints[1], sign))
            }
            ("sshl.sat" | "ushl.sat", 2) => {
                self.map_ints(args, |graph, ints| bits::saturating_shl(graph, ints[0], ints[1], sign))
            }
            ("clmul", 2) => self.map_ints(args, |graph, ints| bits::carry_less_product(graph, ints[0], ints[1])),
            (name, 2..)
                if args.len() == 3 && matches!(&name[1..], "mul.fix" | "mul.fix.sat" | "div.fix" | "div.fix.sat") =>
            {
                let scale = self.immediate(call, 2).ok().filter(|&scale| scale <= elements.bits)?;
                let format = FixedPoint { sign, scale, saturates: name.ends_with("sat") };
                let apply = if name.contains("mul") { FixedPoint::multiply } else { FixedPoint::divide };
                self.map_ints(&args[..2], |graph, ints| apply(format, graph, ints[0], ints[1]))
            }
            ("scmp" | "ucmp", 2) => {
                let width = self.elements(call.ty).bits;
                self.map_ints(args, |graph, ints| bits::three_way(graph, ints[0], ints[1], sign, width))
            }
            (name, 2) if name.ends_with(".with.overflow") => {
                let mut flags = Vals::new();
                let mut scalars = self.map_ints(args, |graph, ints| {
                    let (result, overflows) = bits::with_overflow(graph, call.operator(), ints[0], ints[1], sign);
                    flags.push(overflows);
                    result
                });
                scalars.append(&mut flags);
                scalars
            }
            _ => return None,
        })
    }

    fn float_intrinsic(&mut self, call: Intrinsic<'_>) -> Option<Vals> {
        let (args, precision) = (call.args, self.precision(call.inst));
        let alike = args.iter().take_while(|&&arg| self.type_of(arg) == self.type_of(args[0])).count();
        let (kind, elements) = (self.float_of(self.type_of(args[0])), self.elements_of(args[0]));
        let extreme = if call.name.starts_with("min") { MIN } else { MAX };
        let base = if call.name.ends_with('2') {
            Base::Two
        } else if call.name.ends_with("10") {
            Base::Ten
        } else {
            Base::E
        };
        let mut simple =
            |operations: ByWidth| self.map_floats(args, |graph, kind, args| kind.apply(graph, operations, args));
        Some(match (call.name, alike) {
            ("floor", 1) => simple(FLOOR),
            ("ceil", 1) => simple(CEIL),
            ("trunc", 1) => simple(TRUNC),
            ("rint" | "nearbyint" | "roundeven", 1) => simple(ROUND_EVEN),
            ("round", 1) => self.map_floats(args, |graph, kind, args| maths::round(graph, kind, args[0])),
            ("fabs", 1) => self.change_signs(self.type_of(args[0]), args[0], true),
            ("arithmetic.fence", 1) => self.freeze(args[0]),
            ("canonicalize", 1) => self.map_floats(args, |graph, kind, args| kind.quiet(graph, args[0])),
            ("copysign", 2) => {
                let (magnitudes, signs) = (self.get(args[0]), self.get(args[1]));
                std::iter::zip(magnitudes, signs).map(|(a, b)| kind.copy_sign(&mut self.graph, a, b)).collect()
            }
            ("fma", 3) if kind == Float::Brain => self.brain_fma(args),
            ("fma" | "fmuladd", 3) => self.float_arithmetic(FMA, false, args, precision),
            ("minnum" | "maxnum" | "minimumnum" | "maximumnum", 2) if kind == Float::Half && elements.is_packed() => {
                let operation = if extreme == MIN { Operation::V_PK_MIN_F16 } else { Operation::V_PK_MAX_F16 };
                self.map_dwords(elements, args, |graph, dwords| {
                    let quiet = [0, 1]
                        .map(|at| graph.alu_with(Operation::V_PK_MAX_F16, Shape::B32, BOTH_HALVES, &[dwords[at]; 2]));
                    graph.alu_with(operation, Shape::B32, BOTH_HALVES, &quiet)
                })
            }
            ("minnum" | "maxnum" | "minimumnum" | "maximumnum", 2) => {
                self.map_floats(args, |graph, kind, args| kind.extreme_number(graph, extreme, args, precision))
            }
            ("minimum" | "maximum", 2) => {
                self.map_floats(args, |graph, kind, args| kind.extreme(graph, extreme, args, precision))
            }
            ("sqrt", 1) => {
                self.map_floats(args, |graph, kind, args| maths::square_root(graph, kind, args[0], precision))
            }
            ("exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "sin" | "cos" | "sincos" | "pow", _)
                if kind == Float::Double =>
            {
                return None;
            }
            ("exp" | "exp2" | "exp10", 1) => {
                self.map_floats(args, |graph, kind, args| maths::exponential(graph, kind, base, args[0], precision))
            }
            ("log" | "log2" | "log10", 1) => {
                self.map_floats(args, |graph, kind, args| maths::logarithm(graph, kind, base, args[0], precision))
            }
            ("sin" | "cos", 1) => self
                .map_floats(args, |graph, kind, args| maths::sine_or_cosine(graph, kind, args[0], call.name == "sin")),
            ("sincos", 1) => {
                let each = |is_sine| {
                    self.map_floats(args, |graph, kind, args| maths::sine_or_cosine(graph, kind, args[0], is_sine))
                };
                [true, false].into_iter().flat_map(each).collect()
            }
            ("modf", 1) => {
                let mut wholes = simple(TRUNC);
                wholes.insert_many(0, self.map_floats(args, |graph, kind, args| maths::fraction(graph, kind, args[0])));
                wholes
            }
            ("fptrunc.round", 1) => return self.directed_truncation(call, kind),
            ("pow", 2) => {
                self.map_floats(args, |graph, kind, args| maths::power(graph, kind, args[0], args[1], precision))
            }
            ("ldexp" | "powi", 1) if args.len() == 2 => {
                let exponents = self.ints(args[1]);
                let mut exponents = exponents.iter().cycle();
                self.map_floats(&args[..1], |graph, kind, args| {
                    let Some(exponent) = exponents.next() else { return args[0] };
                    let exponent =
                        clamp_to(graph, exponent, if kind == Float::Half && call.name == "ldexp" { 16 } else { 32 });
                    match call.name {
                        "ldexp" => kind.apply(graph, LDEXP, &[args[0], exponent]),
                        _ => maths::integer_power(graph, kind, args[0], exponent, precision),
                    }
                })
            }
            ("frexp", 1) => {
                let (mut exponents, width) = (Vals::new(), self.elements(self.module.types.member(call.ty, 1)?).bits);
                let mut scalars = self.map_floats(args, |graph, kind, args| {
                    exponents
                        .extend(Int::of(32, kind.exponent(graph, args[0])).resize(graph, width, Signed).scalars(graph));
                    kind.apply(graph, MANTISSA, args)
                });
                scalars.append(&mut exponents);
                scalars
            }
            ("is.fpclass", 1) => {
                let classes = self.immediate(call, 1).ok()?;
                let classes = self.graph.int(classes);
                self.get(args[0]).into_iter().map(|val| kind.is_in_class(&mut self.graph, val, classes)).collect()
            }
            ("fptosi.sat" | "fptoui.sat" | "lround" | "llround" | "lrint" | "llrint", 1) => {
                let (width, sign) =
                    (self.elements(call.ty).bits, if call.name == "fptoui.sat" { Unsigned } else { Signed });
                let wholes = match call.name {
                    "lround" | "llround" => {
                        self.map_floats(args, |graph, kind, args| maths::round(graph, kind, args[0]))
                    }
                    "lrint" | "llrint" => {
                        self.map_floats(args, |graph, kind, args| kind.apply(graph, ROUND_EVEN, args))
                    }
                    _ => self.get(args[0]),
                };
                let graph = &mut self.graph;
                wholes.into_iter().flat_map(|val| kind.saturate(graph, val, width, sign).scalars(graph)).collect()
            }
            _ => return None,
        })
    }

    fn directed_truncation(&mut self, call: Intrinsic<'_>, from: Float) -> Option<Vals> {
        let to = Float::of(self.module.types.scalar(call.ty)).filter(|to| to.bits() < from.bits())?;
        let Metadata::String(mode) = self.module.metadata.get(call.args.get(1)?.as_metadata()?) else { return None };
        let direction = match &self.module[mode] {
            "round.tonearest" => None,
            "round.upward" => Some(Direction::Up),
            "round.downward" => Some(Direction::Down),
            "round.towardzero" => Some(Direction::TowardZero),
            _ => return None,
        };
        let (scalars, graph) = (self.get(call.args[0]), &mut self.graph);
        let narrow = |val: Val| match direction {
            Some(direction) => maths::narrow_towards(graph, from, val, to, direction),
            None => from.convert(graph, val, to),
        };
        Some(scalars.into_iter().map(narrow).collect())
    }

    /// A single holds the product of two bfloats exactly, but rounding the sum twice could be wrong.
    fn brain_fma(&mut self, args: &[Value]) -> Vals {
        let [a, b, c] = [0, 1, 2].map(|index| self.get(args[index]));
        let each = |index: usize| {
            let wide =
                [a[index], b[index], c[index]].map(|val| Float::Brain.convert(&mut self.graph, val, Float::Double));
            let sum = Float::Double.apply(&mut self.graph, FMA, &wide);
            Float::Double.convert(&mut self.graph, sum, Float::Brain)
        };
        (0..a.len()).map(each).collect()
    }

    fn other_intrinsic(&mut self, call: Intrinsic<'_>) -> Lowered {
        match (call.name, call.args) {
            ("assume" | "donothing" | "sideeffect" | "prefetch" | "va_end" | "fake.use" | "var.annotation", _)
            | ("codeview.annotation" | "pcmarker" | "pseudoprobe", _)
            | ("lifetime.start" | "lifetime.end" | "invariant.end" | "experimental.noalias.scope.decl", _) => {}
            (name, _) if name.starts_with("experimental.convergence.") || name.starts_with("dbg.") => {}
            ("invariant.start" | "is.constant" | "returnaddress" | "frameaddress" | "get.dynamic.area.offset", _) => {
                return Ok(Some(self.blank(call.ty, true)));
            }
            ("ssa.copy", &[value]) => {
                // What is computed from such a copy, and into one, stays between the two: `strictfp` code relies on it.
                let (scalars, graph) = (self.get(value), &mut self.graph);
                let pinned = |val: Val| graph.append((Op::Alias, graph.shape(val), NodeFlags::PINNED, 0), &[val]);
                return Ok(Some(scalars.into_iter().map(pinned).collect()));
            }
            ("expect" | "expect.with.probability" | "annotation" | "ptr.annotation", [value, ..])
            | ("launder.invariant.group" | "strip.invariant.group" | "threadlocal.address", [value]) => {
                return Ok(Some(self.get(*value)));
            }
            ("objectsize", _) => {
                let unknown = i64::from(self.immediate(call, 1)?) - 1;
                let bits = self.elements(call.ty).bits;
                return Ok(Some(Int::constant(&mut self.graph, bits, unknown).parts.into_iter().collect()));
            }
            ("ptrmask", &[pointer, mask]) if self.elements_of(pointer) == self.elements_of(mask) => {
                return Ok(Some(self.map_ints(call.args, |graph, ints| ints[0].zip(graph, ints[1], Graph::and))));
            }
            ("trap" | "ubsantrap" | "debugtrap", _) => {
                let id = self.graph.int(if call.name == "debugtrap" { 3 } else { 2 });
                self.graph.command(Machine::S_TRAP, &[id]);
            }
            ("memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline", [_, _, _, _]) => {
                self.memory_intrinsic(call)?
            }
            ("experimental.memset.pattern", &[_, pattern, count, _]) => self.fill_with_pattern(call, pattern, count)?,
            ("load.relative", &[table, offset]) if self.type_of(table) == Type::PTR => {
                let (place, offset) = (self.place(table, 4)?, self.int(offset).resize(&mut self.graph, 64, Signed));
                let (base, graph) = (self.one(table), &mut self.graph);
                let distance = place.advanced(graph, offset.val(), 4).load(graph, 4)[0];
                let distance = graph.widen(distance, Signed);
                return Ok(Some(smallvec![graph.add(base, distance)]));
            }
            ("va_start", &[list]) => self.start_variadic(list)?,
            ("va_copy", &[to, from]) => {
                let (to, from, length) = (self.place(to, 8)?, Source::Memory(self.place(from, 8)?), self.graph.int(8));
                copy(&mut self.graph, &to, &from, length, false);
            }
            ("stacksave" | "stackaddress", []) => {
                let top = self.stack_pointer();
                return Ok(Some(smallvec![if call.ty == Type::PTR {
                    to_flat(&mut self.graph, top, PRIVATE)
                } else {
                    top
                }]));
            }
            ("stackrestore", &[pointer]) => {
                let (top, is_flat) = (self.one(pointer), self.space_of(self.type_of(pointer)) == FLAT);
                let top = if is_flat { from_flat(&mut self.graph, top) } else { top };
                self.set_stack_pointer(top);
            }
            ("read_register" | "read_volatile_register" | "write_register", _) => return self.named_register(call),
            _ => return Ok(None),
        }
        Ok(Some(Vals::new()))
    }

    fn named_register(&mut self, call: Intrinsic<'_>) -> Lowered {
        let name = call.args.first().and_then(|arg| self.module.metadata_string(arg.as_metadata()?, 0));
        let Some((register, dwords)) = name.and_then(|name| named_register(name, self.graph.target)) else {
            return Ok(None);
        };
        if let Some(&value) = call.args.get(1) {
            let val = self.register(value)?;
            if self.graph.shape(val) != Shape::dwords(dwords) {
                return Ok(None);
            }
            self.graph.effect(Op::Write(register), Shape::NONE, 0, &[val]);
            return Ok(Some(Vals::new()));
        }
        Ok(Some(smallvec![self.graph.append((Op::Read(register), Shape::dwords(dwords), NodeFlags::PINNED, 0), &[])]))
    }

    /// Where an argument of `memcpy` or its kin leads.
    fn block_place(&mut self, call: Intrinsic<'_>, index: usize) -> Result<Place> {
        let mut place = self.place(call.args[index], self.parameter_align(call, index))?;
        place.memory.access.flags.set(AccessFlags::VOLATILE, self.immediate(call, 3)? != 0);
        Ok(place)
    }

    /// As a clean number of 32 bits if that is enough, and else of 64.
    fn length(&mut self, value: Value) -> Val {
        let length = self.int(value).resize(&mut self.graph, 64, Unsigned).val();
        if self.graph.active_bits(length) <= 32 { self.graph.dword(length, 0) } else { length }
    }

    fn fill_with_pattern(&mut self, call: Intrinsic<'_>, pattern: Value, count: Value) -> Result<()> {
        let (start, count, ty) = (self.block_place(call, 0)?, self.length(count), self.type_of(pattern));
        let (scalars, leaves, size) = (self.get(pattern), self.leaves(ty), self.module.types.size(ty));
        for_each_index(&mut self.graph, count, |graph, index| {
            let index = Int::of(graph.bits(index), index).resize(graph, 64, Unsigned).val();
            let (position, mut rest) = (graph.scale(index, size), &scalars[..]);
            let place = start.advanced(graph, position, 1 << (size | 64).trailing_zeros()).with_split_offset(graph);
            leaves
                .iter()
                .for_each(|leaf| place.at(leaf.offset).store_elements(graph, leaf.elements, leaf.take(&mut rest)));
        });
        Ok(())
    }

    fn memory_intrinsic(&mut self, call: Intrinsic<'_>) -> Result<()> {
        let from = if call.name.starts_with("memset") {
            let byte = self.one(call.args[1]);
            Source::Fill(self.graph.pack_bytes([self.graph.byte(byte, 0); 4]))
        } else {
            Source::Memory(self.block_place(call, 1)?)
        };
        let (to, length) = (self.block_place(call, 0)?, self.length(call.args[2]));
        copy(&mut self.graph, &to, &from, length, call.name == "memmove");
        Ok(())
    }
}

/// The nearest signed number of `bits`, as a clean dword.
fn clamp_to(graph: &mut Graph, int: &Int, bits: u32) -> Val {
    let mut int = int.clean(graph, Signed);
    if int.bits > bits && (int.is_wide() || graph.signed_bits(int.val()) > bits) {
        for is_greatest in [false, true] {
            let limit = Int::extreme(graph, bits, Signed, is_greatest).resize(graph, int.bits, Signed);
            int = int.min_or_max(graph, &limit, Signed, !is_greatest);
        }
    }
    int.resize(graph, 32, Signed).val()
}
