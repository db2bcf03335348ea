//! IR values as lists of scalars, and those lists as the dwords that memory and instructions hold.

use smallvec::{SmallVec, smallvec};
use wavec_graph::{Byte, Graph, Shape, Sign, Val, Vals};
use wavec_ir::{Constant, Inst, Opcode, Predicate, Type, TypeKind, Types, Value, ValueKind};

use super::Lowerer;
use super::int::Int;
use crate::{Error, Result};

/// The most scalars that one value may have.
const MOST_SCALARS: u64 = 1 << 16;

/// A scalar or vector type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Elements {
    pub bits: u32,
    pub count: u32,
}

impl Elements {
    #[inline]
    pub fn of(types: &Types, ty: Type) -> Elements {
        match types[ty] {
            TypeKind::Vector { element, length } => Elements { bits: types.bits(element), count: length },
            _ => Elements { bits: types.bits(ty), count: 1 },
        }
    }

    /// Graph values for each element.
    #[inline]
    pub fn parts(self) -> usize {
        if self.bits > 64 { self.bits.div_ceil(32) as usize } else { 1 }
    }

    pub fn shape(self) -> Shape {
        match self.bits {
            1 => Shape::BOOL,
            33..=64 => Shape::B64,
            _ => Shape::B32,
        }
    }

    pub fn dwords(self) -> u32 {
        (self.bits * self.count).div_ceil(32)
    }

    /// Whether several elements share a dword exactly.
    #[inline]
    pub fn is_packed(self) -> bool {
        self.count > 1 && matches!(self.bits, 8 | 16)
    }

    /// The elements' bits, side by side. Those past the last are unspecified.
    pub fn pack(self, graph: &mut Graph, scalars: &[Val]) -> Vals {
        match self.bits {
            bits if bits % 32 == 0 && bits != 64 || self.count == 1 && !matches!(bits, 1 | 33..=64) => {
                Vals::from_slice(scalars)
            }
            bits if bits == 64 || self.count == 1 && bits > 1 => {
                scalars.iter().flat_map(|&val| [graph.dword(val, 0), graph.dword(val, 1)]).collect()
            }
            8 | 16 => {
                let size = self.bits as usize / 8;
                let pack = |scalars: &[Val]| {
                    let byte = |at: usize| {
                        scalars.get(at / size).map_or(Byte::Undefined, |&val| graph.byte(val, (at % size) as u8))
                    };
                    if scalars.len() == 1 { scalars[0] } else { graph.pack_bytes(std::array::from_fn(byte)) }
                };
                scalars.chunks(4 / size).map(pack).collect()
            }
            _ => {
                let mut dwords: Vals = smallvec![graph.int(0); self.dwords() as usize];
                for (element, parts) in (0..).zip(scalars.chunks(self.parts())) {
                    let clean = Int::new(graph, self.bits, parts).clean(graph, Sign::Unsigned).dwords(graph);
                    for (position, dword) in (element * self.bits..).step_by(32).zip(clean) {
                        let (index, shift) = (position as usize / 32, position % 32);
                        let low = graph.shl_by(dword, shift);
                        dwords[index] = graph.or(dwords[index], low);
                        if shift > 0 && index + 1 < dwords.len() {
                            let high = graph.shr_by(dword, 32 - shift, Sign::Unsigned);
                            dwords[index + 1] = graph.or(dwords[index + 1], high);
                        }
                    }
                }
                dwords
            }
        }
    }

    pub fn unpack(self, graph: &mut Graph, dwords: &[Val]) -> Vals {
        let count = self.count as usize;
        match self.bits {
            32 if count == 1 => smallvec![dwords[0]],
            64 if count == 1 => smallvec![graph.pair(dwords[0], dwords[1])],
            bits if bits % 32 == 0 && bits != 64 => Vals::from_slice(&dwords[..count * self.parts()]),
            64 => dwords.chunks(2).take(count).map(|pair| graph.tuple(pair)).collect(),
            8 | 16 => {
                let size = self.bits as usize / 8;
                (0..count)
                    .map(|at| graph.take_bytes(dwords[at * size / 4], (at * size % 4) as u8, size as u8))
                    .collect()
            }
            1 => (0..count).map(|at| bit_is_set(graph, dwords[at / 32], at as u32 % 32)).collect(),
            _ => {
                let mut scalars = Vals::new();
                for first in (0..self.count).map(|element| element * self.bits) {
                    let dword_at = |position: u32| {
                        let (index, shift) = (position as usize / 32, position % 32);
                        if shift + (first + self.bits - position).min(32) <= 32 {
                            return graph.shr_by(dwords[index], shift, Sign::Unsigned);
                        }
                        let shift = graph.int(shift);
                        graph.funnel(dwords[index + 1], dwords[index], shift)
                    };
                    let own: Vals = (first..first + self.bits).step_by(32).map(dword_at).collect();
                    scalars.extend(Int::from_dwords(graph, self.bits, &own).parts);
                }
                scalars
            }
        }
    }
}

pub fn bit_is_set(graph: &mut Graph, dword: Val, bit: u32) -> Val {
    let masked = graph.and_constant(dword, 1 << bit);
    graph.compare_constant(Predicate::Ne, masked, 0)
}

/// A scalar or vector inside a value of any type.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub elements: Elements,
    /// In memory.
    pub offset: u64,
}

impl Leaf {
    /// Takes the leaf's scalars from the front of `scalars`.
    pub fn take<'a>(self, scalars: &mut &'a [Val]) -> &'a [Val] {
        scalars.split_off(..self.elements.count as usize * self.elements.parts()).unwrap_or_default()
    }
}

impl Lowerer<'_> {
    #[inline]
    pub fn elements(&self, ty: Type) -> Elements {
        Elements::of(&self.module.types, ty)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.body, value)
    }

    #[inline]
    pub fn elements_of(&self, value: Value) -> Elements {
        self.elements(self.type_of(value))
    }

    /// How many graph values a value of `ty` has.
    pub fn scalar_count(&self, ty: Type) -> u64 {
        match &self.module.types[ty] {
            TypeKind::Array { element, length } => self.scalar_count(*element).saturating_mul(*length),
            TypeKind::Struct { fields, .. } => {
                fields.iter().fold(0, |sum, &ty| sum.saturating_add(self.scalar_count(ty)))
            }
            _ if !self.module.types.is_sized(ty) => 0,
            _ => u64::from(self.elements(ty).count) * self.elements(ty).parts() as u64,
        }
    }

    #[inline]
    pub fn check_type(&self, ty: Type) -> Result<()> {
        if ty > Type::PTR && self.module.types.is_sized(ty) && self.module.types.size(ty) > MOST_SCALARS {
            return Err(Error::limit(format!("a value in registers may have at most {MOST_SCALARS} bytes")));
        }
        Ok(())
    }

    /// The bits of an `fp128` may be moved about, and nothing else.
    pub fn check_wide_floats(&self, inst: Inst) -> Result<()> {
        let (data, types) = (&self.body[inst], &self.module.types);
        let computes = match data.opcode {
            Opcode::Call => self.body.direct_callee(inst).is_some_and(|callee| self.module[callee].is_intrinsic()),
            Opcode::AtomicRmw | Opcode::FCmp | Opcode::FNeg => true,
            opcode => opcode.is_float_binary() || opcode.is_cast() && opcode != Opcode::BitCast,
        };
        let involved = self.body.operands(inst).iter().map(|&operand| self.type_of(operand)).chain([data.ty]);
        match involved.map(|ty| &types[types.scalar(ty)]).find(|kind| matches!(kind, TypeKind::WideFloat(_))) {
            Some(TypeKind::WideFloat(format)) if computes => {
                Err(Error::unsupported(format!("computing with `{}` is not supported", format.name())))
            }
            _ => Ok(()),
        }
    }

    pub fn leaves(&self, ty: Type) -> SmallVec<[Leaf; 2]> {
        let types = &self.module.types;
        if types.bits(ty) != 0 {
            return smallvec![Leaf { elements: self.elements(ty), offset: 0 }];
        }
        let mut leaves = SmallVec::new();
        let mut pending: SmallVec<[(Type, u64); 4]> = smallvec![(ty, 0)];
        while let Some((ty, offset)) = pending.pop() {
            if !types.is_sized(ty) || types.size(ty) == 0 {
                continue;
            } else if !types.is_aggregate(ty) {
                leaves.push(Leaf { elements: self.elements(ty), offset });
                continue;
            }
            for index in (0..types.member_count(ty)).rev() {
                pending.extend(types.member(ty, index).map(|member| (member, offset + types.member_offset(ty, index))));
            }
        }
        leaves
    }

    #[inline]
    pub fn get(&mut self, value: Value) -> Vals {
        let Some(slot) = self.slot(value) else { return self.constant(value) };
        if self.spans[slot].len == 0
            && let Some(index) = value.as_argument()
        {
            self.load_kernel_argument(index);
        }
        let span = self.spans[slot];
        match &self.pool[span.start as usize..][..span.len as usize] {
            &[only] => smallvec![only],
            scalars => Vals::from_slice(scalars),
        }
    }

    /// The first scalar.
    #[inline]
    pub fn one(&mut self, value: Value) -> Val {
        match value.as_inst() {
            Some(inst) => self.pool[self.spans[inst.index()].start as usize],
            None => match self.module.constants.of(value) {
                Some(Constant::Int(bits) | Constant::Float(bits)) => {
                    self.graph.number(self.elements_of(value).shape(), bits)
                }
                _ => self.get(value)[0],
            },
        }
    }

    pub fn ints(&mut self, value: Value) -> SmallVec<[Int; 1]> {
        let elements = self.elements_of(value);
        if elements.count == 1 {
            return smallvec![self.int(value)];
        }
        self.get(value).chunks(elements.parts()).map(|parts| Int::new(&mut self.graph, elements.bits, parts)).collect()
    }

    pub fn int(&mut self, value: Value) -> Int {
        if let bits @ (32 | 64) = self.elements_of(value).bits {
            return Int::of(bits, self.one(value));
        }
        let (elements, scalars) = (self.elements_of(value), self.get(value));
        Int::new(&mut self.graph, elements.bits, &scalars[..elements.parts()])
    }

    /// The bits of a scalar or a vector.
    pub fn packed(&mut self, value: Value) -> Vals {
        let scalars = self.get(value);
        self.elements_of(value).pack(&mut self.graph, &scalars)
    }

    /// The same as one value, for an instruction's operand.
    pub fn register(&mut self, value: Value) -> Result<Val> {
        let dwords = if self.module.types.is_aggregate(self.type_of(value)) { Vals::new() } else { self.packed(value) };
        if !(1..=32).contains(&dwords.len()) {
            return Err(Error::unsupported("an instruction's operand must be a scalar or a vector of up to 32 dwords"));
        }
        Ok(self.graph.tuple(&dwords))
    }

    /// The scalars of `ty` that an instruction left in `register`.
    pub fn read_register(&mut self, ty: Type, register: Val) -> Result<Vals> {
        let (elements, dwords) = (self.elements(ty), self.graph.dwords(register));
        if self.module.types.is_aggregate(ty) || elements.dwords() as usize != dwords.len() {
            return Err(Error::invalid(format!("the result must have {} bits", 32 * dwords.len())));
        }
        Ok(elements.unpack(&mut self.graph, &dwords))
    }

    /// A value of `ty` in which every scalar is zero, or undefined.
    pub fn blank(&mut self, ty: Type, is_zero: bool) -> Vals {
        let mut scalars = Vals::new();
        for Leaf { elements, .. } in self.leaves(ty) {
            let scalar =
                if is_zero { self.graph.number(elements.shape(), 0) } else { self.graph.undef(elements.shape()) };
            scalars.resize(scalars.len() + elements.count as usize * elements.parts(), scalar);
        }
        scalars
    }

    fn constant(&mut self, value: Value) -> Vals {
        let ty = self.module.type_of_constant(value);
        let constant = match value.kind() {
            ValueKind::Constant(id) => self.module.constants.get(id),
            ValueKind::Global(id) => return self.global_address(id),
            _ => Constant::Undef,
        };
        match constant {
            Constant::Int(bits) | Constant::Float(bits) => {
                smallvec![self.graph.number(self.elements(ty).shape(), bits)]
            }
            Constant::WideInt(words) => {
                let dwords = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
                dwords.take(self.elements(ty).parts()).map(|dword| self.graph.int(dword)).collect()
            }
            Constant::Zero | Constant::Undef | Constant::Poison => self.blank(ty, constant == Constant::Zero),
            Constant::Aggregate(members) => members.iter().flat_map(|&member| self.constant(member)).collect(),
            Constant::Bytes(bytes) => bytes.iter().map(|&byte| self.graph.int(byte.into())).collect(),
            Constant::Expression(expression) => {
                let (flags, operands) = (expression.flags, expression.operands);
                match expression.opcode {
                    Opcode::GetElementPtr => self.element_pointer(flags, expression.source_type, ty, operands),
                    opcode if opcode.is_cast() => self.cast(opcode, flags, operands[0], ty),
                    opcode => self.integer_binary(opcode, flags, ty, operands),
                }
            }
        }
    }
}
