//! The `llvm.vp` intrinsics, whose last operands are a mask and the number of elements that count.
//!
//! The other elements of a result are poison, and no arithmetic traps, so only reductions and accesses heed the two.

use wavec_graph::Vals;
use wavec_ir::{Flags, Intrinsic, Metadata, Opcode, Predicate};

use super::Lowerer;
use super::intrinsics::{IntrinsicCall, Lowered};
use super::masked::{MaskedAccess, Spread};
use super::vector_intrinsics::{indices_below, select_element};

impl Lowerer<'_> {
    /// `name` is what follows `vp.`.
    pub fn predicated_intrinsic(&mut self, call: IntrinsicCall<'_>, name: &str) -> Lowered {
        let (mask, length, args) = match (name, call.args) {
            ("select" | "merge", [mask, args @ .., length]) | (_, [args @ .., mask, length]) => (*mask, *length, args),
            _ => return Ok(None),
        };
        let (Some(mut mask), Some(_)) = (self.mask(mask), self.module.types.int_width(self.type_of(length))) else {
            return Ok(None);
        };
        let length = self.int(length);
        let counted =
            if name == "select" { Vals::new() } else { indices_below(&mut self.graph, &length, mask.len() as u32) };
        mask.iter_mut().zip(counted).for_each(|(is_active, counts)| *is_active = self.graph.and(*is_active, counts));
        let (spread, pointer) = match (name, args) {
            ("load", [_]) => (Spread::Contiguous, 0),
            ("store", [_, _]) => (Spread::Contiguous, 1),
            ("gather", [_]) => (Spread::Scattered, 0),
            ("scatter", [_, _]) => (Spread::Scattered, 1),
            ("strided.load", &[_, stride]) => (Spread::Strided(stride), 0),
            ("strided.store", &[_, _, stride]) => (Spread::Strided(stride), 1),
            ("select" | "merge", &[then, otherwise]) if self.type_of(then) == self.type_of(otherwise) => {
                let elements = self.vector(then).into_iter().zip(self.vector(otherwise)).zip(mask);
                let chosen = elements.map(|((a, b), is_active)| select_element(&mut self.graph, is_active, &a, &b));
                return Ok(Some(chosen.flatten().collect()));
            }
            ("cttz.elts", &[vector, _]) => {
                let none = length.low_dword(&mut self.graph);
                return Ok(Some(self.first_set_element(vector, &mask, none, self.elements(call.ty).bits)));
            }
            (_, &[start, vector]) if let Some(name) = name.strip_prefix("reduce.") => {
                let element = self.module.types.scalar(self.type_of(vector));
                let reduction = self.reduction(call, name, element).filter(|_| self.type_of(start) == element);
                let Some(reduction) = reduction else { return Ok(None) };
                let (start, vector, graph) = (self.get(start), self.vector(vector), &mut self.graph);
                return Ok(Some(vector.iter().zip(mask).fold(start, |total, (own, is_active)| {
                    let more = reduction.combine(graph, &total, own);
                    select_element(graph, is_active, &more, &total)
                })));
            }
            _ => return Ok(self.unpredicated(IntrinsicCall { name, args, ..call })),
        };
        let (ty, data) = match pointer {
            0 => (call.ty, self.blank(call.ty, false)),
            _ => (self.type_of(args[0]), self.get(args[0])),
        };
        let align = self.parameter_align(call, pointer);
        self.masked_access(call, &MaskedAccess { spread, pointer, align, ty, data, mask })
    }

    /// The instruction or the intrinsic of the same name.
    fn unpredicated(&mut self, call: IntrinsicCall<'_>) -> Option<Vals> {
        let Some(opcode) = Opcode::from_name(call.name.as_bytes()) else {
            let name = if call.name == "roundtozero" { "trunc" } else { call.name };
            return self.arithmetic_intrinsic(IntrinsicCall { intrinsic: Intrinsic::named(name), name, ..call });
        };
        let (types, from) = (&self.module.types, self.type_of(*call.args.first()?));
        let (is_float, gives_floats) = (types.is_float(types.scalar(from)), types.is_float(types.scalar(call.ty)));
        let are_alike = call.args.get(1).is_some_and(|&second| self.type_of(second) == from);
        Some(match (opcode, call.args) {
            _ if types.vector_length(from)? != types.vector_length(call.ty)? => return None,
            (Opcode::FNeg, &[operand]) if is_float => self.change_signs(from, operand, false),
            (Opcode::ICmp | Opcode::FCmp, &[_, _, predicate]) if are_alike && is_float == (opcode == Opcode::FCmp) => {
                let Metadata::String(text) = self.module.metadata.get(predicate.as_metadata()?) else { return None };
                let is_named =
                    |predicate: &Predicate| predicate.is_float() == is_float && predicate.name() == &self.module[text];
                let predicate = (0..64).filter_map(Predicate::from_code).find(is_named)?;
                let compare = if is_float { Self::float_compare } else { Self::integer_compare };
                compare(self, predicate, &call.args[..2])
            }
            (_, [_, _]) if are_alike && is_float && opcode.is_float_binary() => {
                self.float_operator(opcode, call.args, self.precision(call.inst))
            }
            (_, [_, _]) if are_alike && !is_float && opcode.is_integer_binary() => {
                self.integer_binary(opcode, Flags::empty(), from, call.args)
            }
            (Opcode::FPExt | Opcode::FPTrunc | Opcode::FPToSI | Opcode::FPToUI, _) if !is_float => return None,
            (Opcode::FPExt | Opcode::FPTrunc | Opcode::SIToFP | Opcode::UIToFP, _) if !gives_floats => return None,
            (_, &[operand]) if opcode.is_cast() => self.cast(opcode, Flags::empty(), operand, call.ty),
            _ => return None,
        })
    }
}
