//! Accesses to some elements of a vector: `llvm.masked`, their predicated twins, and histograms.
//!
//! An element that is masked off is never touched, so each run of elements with one condition gets a branch.

use wavec_graph::Sign::{Signed, Unsigned};
use wavec_graph::{Graph, Val, Vals};
use wavec_ir::{Opcode, Type, Value};

use super::int::Int;
use super::intrinsics::{IntrinsicCall, Lowered};
use super::memory::Place;
use super::values::Elements;
use super::{Lowerer, bits};
use crate::Result;

/// With more branches than this, one wide access serves the usual case in which no element is masked off.
const MOST_RUNS_WITHOUT_A_SHORTCUT: usize = 2;

/// Where a vector's elements are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    Contiguous,
    /// Contiguous, but one that is masked off takes no room.
    Compressed,
    /// This many bytes apart.
    Strided(Value),
    /// Each has a pointer of its own.
    Scattered,
}

pub struct MaskedAccess {
    pub spread: Spread,
    /// The number of the argument that has the address. A store's data comes before it.
    pub pointer: usize,
    pub align: u64,
    pub ty: Type,
    /// What is stored, or what a load gives where it is masked off.
    pub data: Vals,
    pub mask: Vals,
}

/// Runs `body` where `condition` holds, and otherwise gives `unchanged`.
fn guarded(graph: &mut Graph, condition: Val, unchanged: &[Val], body: impl FnOnce(&mut Graph) -> Vals) -> Vals {
    match graph.constant(condition) {
        Some(0) => unchanged.into(),
        Some(_) => body(graph),
        None => graph.either(condition, body, |_| unchanged.into()),
    }
}

/// Stores `scalars` and gives nothing, or gives as many from memory.
fn transfer(graph: &mut Graph, place: &Place, bits: u32, scalars: &[Val], is_store: bool) -> Vals {
    let elements = Elements { bits, count: (scalars.len() / Elements { bits, count: 1 }.parts()) as u32 };
    if is_store {
        place.store_elements(graph, elements, scalars);
        return Vals::new();
    }
    place.load_elements(graph, elements)
}

/// The start may lie outside the object, so it cannot stay the base of an instruction's offset in every address space.
fn further(graph: &mut Graph, start: &Place, bytes: Val, step: u64) -> Place {
    start.advanced(graph, bytes, 1 << (step | 64).trailing_zeros()).with_split_offset(graph)
}

impl Lowerer<'_> {
    pub fn masked_intrinsic(&mut self, call: IntrinsicCall<'_>, name: &str) -> Lowered {
        let (spread, pointer) = match name {
            "load" => (Spread::Contiguous, 0),
            "store" => (Spread::Contiguous, 1),
            "expandload" => (Spread::Compressed, 0),
            "compressstore" => (Spread::Compressed, 1),
            "gather" => (Spread::Scattered, 0),
            "scatter" => (Spread::Scattered, 1),
            _ => return Ok(None),
        };
        // Before LLVM 22 the alignment was an operand, after the pointer.
        let (align, rest) = match call.args.len() {
            3 => (self.parameter_align(call, pointer), pointer + 1),
            4 => (self.immediate(call, pointer + 1)?.max(1).into(), pointer + 2),
            _ => return Ok(None),
        };
        let data = call.args[if pointer == 1 { 0 } else { rest + 1 }];
        let Some(mask) = self.mask(call.args[rest]) else { return Ok(None) };
        let access = MaskedAccess { spread, pointer, align, ty: self.type_of(data), data: self.get(data), mask };
        self.masked_access(call, &access)
    }

    /// The scalars of a vector of `i1`.
    pub fn mask(&mut self, value: Value) -> Option<Vals> {
        (self.elements_of(value).bits == 1).then(|| self.get(value))
    }

    pub fn masked_access(&mut self, call: IntrinsicCall<'_>, access: &MaskedAccess) -> Lowered {
        let (elements, pointer, is_store) = (self.elements(access.ty), call.args[access.pointer], access.pointer == 1);
        let is_adjacent = matches!(access.spread, Spread::Contiguous | Spread::Compressed);
        let pointers = if access.spread == Spread::Scattered { elements.count } else { 1 };
        let Some(places) = self.places(pointer, access.align)?.filter(|places| places.len() == pointers as usize)
        else {
            return Ok(None);
        };
        if elements.bits == 0 || access.mask.len() != elements.count as usize || is_adjacent && elements.bits % 8 != 0 {
            return Ok(None);
        }
        let stride = match access.spread {
            Spread::Strided(stride) => Some(self.int(stride).resize(&mut self.graph, 64, Signed).val()),
            _ => None,
        };
        let (graph, size, parts) = (&mut self.graph, u64::from(elements.bits / 8), elements.parts());
        let runs = || access.mask.chunk_by(|a, b| a == b && is_adjacent);
        let by_runs = |graph: &mut Graph| {
            let (mut first, mut position, mut loaded) = (0, graph.int(0), Vals::new());
            for run in runs() {
                let place = match (access.spread, stride) {
                    (Spread::Scattered, _) => places[first].with_split_offset(graph),
                    (_, Some(stride)) => {
                        let bytes = graph.scale(stride, first as u64);
                        further(graph, &places[0], bytes, access.align)
                    }
                    (Spread::Compressed, _) => further(graph, &places[0], position, size),
                    _ => further(graph, &places[0], position, first as u64 * size),
                };
                let scalars = &access.data[first * parts..][..run.len() * parts];
                let unchanged = if is_store { &[] } else { scalars };
                let body = |graph: &mut Graph| transfer(graph, &place, elements.bits, scalars, is_store);
                loaded.extend(guarded(graph, run[0], unchanged, body));
                let (bytes, takes_room) = ((run.len() as u64 * size) as u32, access.spread != Spread::Compressed);
                let step = graph.select_constants(run[0], bytes, if takes_room { bytes } else { 0 });
                (first, position) = (first + run.len(), graph.add(position, step));
            }
            loaded
        };
        if !is_adjacent || runs().count() <= MOST_RUNS_WITHOUT_A_SHORTCUT {
            return Ok(Some(by_runs(graph)));
        }
        let all = access.mask.iter().fold(graph.truth(true), |all, &condition| graph.and(all, condition));
        if graph.constant(all).is_some() {
            return Ok(Some(by_runs(graph)));
        }
        let whole = places[0].with_split_offset(graph);
        Ok(Some(graph.either(all, |graph| transfer(graph, &whole, elements.bits, &access.data, is_store), by_runs)))
    }

    /// Where a pointer leads, or each of a vector of them.
    fn places(&mut self, pointers: Value, align: u64) -> Result<Option<Vec<Place>>> {
        let (ty, types) = (self.type_of(pointers), &self.module.types);
        let Some(space) = types.address_space(types.scalar(ty)) else { return Ok(None) };
        if types.vector_length(ty).is_none() {
            return Ok(Some(vec![self.place(pointers, align)?]));
        }
        let scalars = self.get(pointers);
        let places = scalars.chunks(self.elements(ty).parts()).map(|parts| self.place_in(space, parts, align));
        places.collect::<Result<_>>().map(Some)
    }

    /// Updates the bucket that each pointer leads to, in turn, since several may lead to one.
    pub fn histogram(&mut self, call: IntrinsicCall<'_>, update: &str) -> Lowered {
        let &[pointers, operand, mask] = call.args else { return Ok(None) };
        let combine: fn(&mut Graph, &Int, &Int) -> Int = match update {
            "add" => |graph, a, b| a.add(graph, b),
            "uadd.sat" => |graph, a, b| bits::saturating(graph, Opcode::Add, a, b, Unsigned),
            "umax" => |graph, a, b| a.min_or_max(graph, b, Unsigned, true),
            "umin" => |graph, a, b| a.min_or_max(graph, b, Unsigned, false),
            _ => return Ok(None),
        };
        let ty = self.type_of(operand);
        let (places, mask) = (self.places(pointers, self.module.types.align(ty))?, self.mask(mask));
        let (Some(places), Some(mask), Some(bits)) = (places, mask, self.module.types.int_width(ty)) else {
            return Ok(None);
        };
        let (operand, elements) = (self.int(operand), Elements { bits, count: 1 });
        for (place, condition) in places.into_iter().zip(mask) {
            guarded(&mut self.graph, condition, &[], |graph| {
                let place = place.with_split_offset(graph);
                let old = place.load_elements(graph, elements);
                let old = Int::new(graph, bits, &old);
                let new = combine(graph, &old, &operand).scalars(graph);
                transfer(graph, &place, bits, &new, true)
            });
        }
        Ok(Some(Vals::new()))
    }
}
