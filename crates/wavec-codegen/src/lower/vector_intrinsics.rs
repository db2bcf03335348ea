//! The generic intrinsics that rearrange, search or reduce a vector's elements, or make a mask for them.

use smallvec::smallvec;
use wavec_graph::Sign::{self, Signed, Unsigned};
use wavec_graph::{Graph, Val, Vals};
use wavec_ir::Intrinsic::*;
use wavec_ir::{Opcode, Predicate, Type, Value};

use super::floats::{ADD, Float, MAX, MIN, MUL, Precision};
use super::int::Int;
use super::intrinsics::IntrinsicCall;
use super::operators::integer_operator;
use super::values::{Elements, bit_is_set};
use super::{Lowerer, bits};

/// The scalars of each element.
type Vector = Vec<Vals>;

/// How `llvm.vector.reduce` combines two elements.
#[derive(Clone, Copy)]
pub enum Reduction {
    Operator(Opcode, u32),
    Extreme { sign: Sign, is_max: bool, bits: u32 },
    Float(Float, FloatReduction, Precision),
}

type FloatReduction = fn(Float, &mut Graph, &[Val], Precision) -> Val;

impl Reduction {
    pub fn combine(self, graph: &mut Graph, a: &[Val], b: &[Val]) -> Vals {
        let mut ints = |bits: u32| [a, b].map(|scalars| Int::new(graph, bits, scalars));
        let combined = match self {
            Reduction::Operator(opcode, bits) => {
                let [a, b] = ints(bits);
                integer_operator(graph, opcode, &a, &b)
            }
            Reduction::Extreme { sign, is_max, bits } => {
                let [a, b] = ints(bits);
                a.min_or_max(graph, &b, sign, is_max)
            }
            Reduction::Float(Float::Bfloat, apply, precision) => {
                let on_singles = |graph: &mut Graph, args: &[Val]| apply(Float::Single, graph, args, precision);
                return smallvec![Float::Bfloat.through_single(graph, &[a[0], b[0]], on_singles)];
            }
            Reduction::Float(kind, apply, precision) => return smallvec![apply(kind, graph, &[a[0], b[0]], precision)],
        };
        Vals::from_slice(&combined.scalars(graph))
    }
}

pub fn select_element(graph: &mut Graph, condition: Val, then: &[Val], otherwise: &[Val]) -> Vals {
    then.iter().zip(otherwise).map(|(&a, &b)| graph.select(condition, a, b)).collect()
}

/// Whether each of the first `count` indices is below `limit`.
pub fn indices_below(graph: &mut Graph, limit: &Int, count: u32) -> Vals {
    let limit = limit.resize(graph, limit.bits.max(32), Unsigned);
    (0..count).map(|index| limit.like(graph, index.into()).less(graph, &limit, Unsigned)).collect()
}

/// Each chosen element moves down by the number of others before it, a bit of that distance at a time, and so never
/// meets another. One that has no more to do has a distance of zero, and stays until something lands on it.
fn compress(graph: &mut Graph, mut vector: Vector, mask: &[Val], rest: &[Vals]) -> Vector {
    let (zero, mut gaps) = (graph.int(0), graph.int(0));
    let mut distances = Vals::new();
    for &is_chosen in mask {
        distances.push(graph.select(is_chosen, gaps, zero));
        let gap = graph.select_constants(is_chosen, 0, 1);
        gaps = graph.add(gaps, gap);
    }
    for bit in 0..mask.len().next_power_of_two().ilog2() {
        let moves: Vals = distances.iter().map(|&distance| bit_is_set(graph, distance, bit)).collect();
        for (to, from) in (0..mask.len()).zip(1 << bit..) {
            distances[to] = graph.select(moves[to], zero, distances[to]);
            if let Some(&arrives) = moves.get(from) {
                distances[to] = graph.select(arrives, distances[from], distances[to]);
                vector[to] = select_element(graph, arrives, &vector[from], &vector[to]);
            }
        }
    }
    let each = |(index, (chosen, other)): (usize, (&Vals, &Vals))| {
        let is_filled = graph.compare_constant(Predicate::Ult, gaps, (mask.len() - index) as u64);
        select_element(graph, is_filled, chosen, other)
    };
    vector.iter().zip(rest).enumerate().map(each).collect()
}

impl Lowerer<'_> {
    pub fn vector(&mut self, value: Value) -> Vector {
        self.get(value).chunks(self.elements_of(value).parts()).map(Vals::from_slice).collect()
    }

    /// The reduction of that name, for elements of the type `element`.
    pub fn reduction(&self, call: IntrinsicCall<'_>, name: &str, element: Type) -> Option<Reduction> {
        if let Some(kind) = Float::of(element) {
            let apply: FloatReduction = match name {
                "fadd" => |kind, graph, args, _| kind.apply(graph, ADD, args),
                "fmul" => |kind, graph, args, _| kind.apply(graph, MUL, args),
                "fmin" => |kind, graph, args, precision| kind.extreme_number(graph, MIN, args, precision),
                "fmax" => |kind, graph, args, precision| kind.extreme_number(graph, MAX, args, precision),
                "fminimum" => |kind, graph, args, precision| kind.extreme(graph, MIN, args, precision),
                "fmaximum" => |kind, graph, args, precision| kind.extreme(graph, MAX, args, precision),
                _ => return None,
            };
            return Some(Reduction::Float(kind, apply, self.precision(call.inst)));
        }
        let bits = self.module.types.int_width(element)?;
        Some(match name {
            "add" | "mul" | "and" | "or" | "xor" => Reduction::Operator(Opcode::from_name(name.as_bytes())?, bits),
            "smin" | "smax" => Reduction::Extreme { sign: Signed, is_max: name == "smax", bits },
            "umin" | "umax" => Reduction::Extreme { sign: Unsigned, is_max: name == "umax", bits },
            _ => return None,
        })
    }

    /// `name` is what follows `vector.`.
    pub fn vector_intrinsic(&mut self, call: IntrinsicCall<'_>, name: &str) -> Option<Vals> {
        let (types, first) = (&self.module.types, self.type_of(*call.args.first()?));
        let (element, length) = (types.scalar(first), self.elements(first).count as usize);
        let alike = call.args.iter().take_while(|&&arg| types.scalar(self.type_of(arg)) == element).count();
        let (mut joined, mut lengths) = (Vector::new(), Vec::new());
        for &arg in call.args[..alike].iter().filter(|_| types.bits(element) != 0) {
            joined.extend(self.vector(arg));
            lengths.push(self.elements_of(arg).count as usize);
        }
        let are_even = lengths.iter().all(|&other| other == length);
        let picked = |indices: &mut dyn Iterator<Item = usize>| indices.flat_map(|at| joined[at].clone()).collect();
        Some(match (name, call.args) {
            _ if joined.is_empty() => return None,
            _ if let Some(name) = name.strip_prefix("reduce.") => {
                let reduction = self.reduction(call, name, element)?;
                joined.into_iter().reduce(|a, b| reduction.combine(&mut self.graph, &a, &b))?
            }
            _ if let Some(name) = name.strip_prefix("partial.reduce.") => {
                let reduction = self.reduction(call, name, element)?;
                for index in length..joined.len() {
                    joined[index % length] =
                        reduction.combine(&mut self.graph, &joined[index % length], &joined[index]);
                }
                joined.into_iter().take(length).flatten().collect()
            }
            ("reverse", [_]) => picked(&mut (0..length).rev()),
            // Before LLVM 22 there was one splice, with a negative count for the right.
            ("splice" | "splice.left" | "splice.right", &[_, _, count]) if are_even && alike >= 2 => {
                let count = self.module.as_signed(count)? * if name == "splice.right" { -1 } else { 1 };
                let start = if count < 0 || name == "splice.right" { length as i64 + count } else { count };
                let start = usize::try_from(start).ok().filter(|&start| start <= length)?;
                picked(&mut (start..start + length))
            }
            _ if name.strip_prefix("interleave").is_some_and(|count| count.parse() == Ok(alike)) && are_even => {
                picked(&mut (0..joined.len()).map(|index| index % alike * length + index / alike))
            }
            (_, [_]) if let Some(count) = name.strip_prefix("deinterleave") => {
                let count: usize = count.parse().ok().filter(|&count| length.is_multiple_of(count))?;
                picked(&mut (0..count).flat_map(|first| (first..length).step_by(count)))
            }
            ("compress", &[vector, mask, rest]) if self.type_of(rest) == first => {
                let (vector, rest) = (self.vector(vector), self.vector(rest));
                let mask = self.mask(mask).filter(|mask| mask.len() == length)?;
                compress(&mut self.graph, vector, &mask, &rest).into_iter().flatten().collect()
            }
            ("extract.last.active", &[_, mask, none]) if self.type_of(none) == element => {
                let (mask, none) = (self.mask(mask)?, self.get(none));
                let graph = &mut self.graph;
                joined
                    .iter()
                    .zip(mask)
                    .fold(none, |last, (own, is_active)| select_element(graph, is_active, own, &last))
            }
            ("match", &[searched, wanted, mask]) if alike >= 2 => {
                let (searched, wanted, mask) = (self.ints(searched), self.ints(wanted), self.mask(mask)?);
                let graph = &mut self.graph;
                let is_found = |(own, is_active): (&Int, Val)| {
                    let any = wanted.iter().fold(graph.truth(false), |any, other| {
                        let is_equal = own.compare(graph, Predicate::Eq, other);
                        graph.or(any, is_equal)
                    });
                    graph.and(any, is_active)
                };
                searched.iter().zip(mask).map(is_found).collect()
            }
            _ => return None,
        })
    }

    /// The intrinsics by which a vectorised loop finds its active elements.
    pub fn loop_mask_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Option<Vals> {
        let Elements { bits, count } = self.elements(call.ty);
        match (call.intrinsic, call.args) {
            _ if bits == 0 || call.args.iter().any(|&arg| self.elements_of(arg).bits == 0) => None,
            (GetActiveLaneMask, &[base, end]) if self.type_of(base) == self.type_of(end) => {
                let (base, end) = (self.int(base), self.int(end));
                let left = bits::saturating(&mut self.graph, Opcode::Sub, &end, &base, Unsigned);
                Some(indices_below(&mut self.graph, &left, count))
            }
            (ExperimentalGetVectorLength, &[left, _, _]) => {
                let (left, most, graph) = (self.int(left), self.immediate(call, 1).ok()?, &mut self.graph);
                let left = left.resize(graph, left.bits.max(32), Unsigned);
                let length = left.like(graph, most.into()).min_or_max(graph, &left, Unsigned, false);
                Some(smallvec![length.low_dword(graph)])
            }
            (ExperimentalCttzElts, &[vector, _]) => {
                let (everywhere, length) = (self.graph.truth(true), self.elements_of(vector).count);
                let none = self.graph.int(length);
                Some(self.first_set_element(vector, &vec![everywhere; length as usize], none, bits))
            }
            (LoopDependenceRawMask | LoopDependenceWarMask, &[first, second, size]) => {
                let size = self.module.as_signed(size)?;
                let [first, second] =
                    [first, second].map(|pointer| self.int(pointer).resize(&mut self.graph, 64, Unsigned));
                let graph = &mut self.graph;
                let (distance, zero) = (second.sub(graph, &first), first.like(graph, 0));
                let distance = if call.intrinsic == LoopDependenceRawMask { distance.abs(graph) } else { distance };
                let is_safe = distance.compare(graph, Predicate::Sle, &zero);
                let each = |index: u32| {
                    let is_apart = zero.like(graph, size.wrapping_mul(index.into())).less(graph, &distance, Signed);
                    graph.or(is_safe, is_apart)
                };
                Some((0..count).map(each).collect())
            }
            _ => None,
        }
    }

    /// The index of the first active element that is not zero, or else the dword `none`, as an integer of `bits`.
    pub fn first_set_element(&mut self, vector: Value, mask: &[Val], none: Val, bits: u32) -> Vals {
        let (ints, graph) = (self.ints(vector), &mut self.graph);
        let first = ints.iter().zip(mask).enumerate().rfold(none, |later, (index, (int, &is_active))| {
            let is_set = int.like(graph, 0).compare(graph, Predicate::Ne, int);
            let (counts, index) = (graph.and(is_set, is_active), graph.int(index as u32));
            graph.select(counts, index, later)
        });
        Vals::from_slice(&Int::of(32, first).resize(graph, bits, Unsigned).scalars(graph))
    }
}
