//! The intrinsics that access memory: through buffer descriptors, straight into LDS, or transposing.

use wavec_graph::{Atomic, NodeFlags, Op, Shape, Sign, Space, Vals};
use wavec_ir::Intrinsic::*;
use wavec_ir::alias::Objects;
use wavec_ir::{AtomicOp, Type, Value};
use wavec_isa::Operation::{self, *};
use wavec_isa::{Feature, Form, OpFlags, Opcode};
use wavec_mir::{AccessFlags, Spaces};

use super::Lowerer;
use super::amdgcn::operation_named;
use super::floats::Float;
use super::intrinsics::{IntrinsicCall, Lowered};
use super::memory::Place;
use super::values::Elements;
use crate::Result;

/// In the `aux` operand.
const VOLATILE: u32 = 1 << 31;

impl Lowerer<'_> {
    pub fn buffer_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        let name = call.hardware_name();
        match (call.intrinsic, call.args) {
            (MakeBufferRsrc, &[base, stride, records, flags]) => {
                return Ok(self.descriptor(call, base, stride, records, flags));
            }
            (GlobalLoadTrB64 | GlobalLoadTrB128 | GlobalLoadTr4B64 | GlobalLoadTr6B96 | DsLoadTrFamily, &[pointer]) => {
                return self.transposing_load(call, operation_named("", name), pointer);
            }
            (GlobalLoadLds | GlobalLoadAsyncLds | LoadToLds | LoadAsyncToLds, &[from, to, _, _, _]) => {
                let mut place = self.place(from, 4)?;
                place.memory.policy = self.immediate(call, 4)? as u8;
                return self.load_to_lds(call, place, to, 3);
            }
            (GlobalLoadAsyncToLdsFamily | GlobalStoreAsyncFromLdsFamily, &[global, local, _, _]) => {
                return self.copy_asynchronously(call, global, local);
            }
            (ClusterLoadFamily, _) => return self.cluster_load(call),
            (TensorFamily, _) => return self.copy_tensor(call),
            (SBufferLoad, &[descriptor, offset, _]) => return self.constant_buffer_load(call, descriptor, offset),
            _ => {}
        }
        let (prefix, rest) = name.split_at(name.bytes().position(|byte| byte == b'b').unwrap_or(0));
        let Some(action) = rest.strip_prefix("buffer.") else { return Ok(None) };
        let is_indexed = prefix.starts_with("struct");
        let (address_args, aux) = (3 + usize::from(is_indexed), call.args.len().saturating_sub(1));
        let (to_lds, is_typed) = (action.ends_with(".lds"), prefix.ends_with(".t"));
        let Some(first) = aux.checked_sub(address_args + if to_lds { 3 } else { usize::from(is_typed) }) else {
            return Ok(None);
        };
        let offsets = &call.args[first + if to_lds { 3 } else { 1 }..][..address_args - 1];
        let mut address = Vals::from_slice(&[self.register(call.args[first])?]);
        address
            .extend(offsets.iter().cycle().skip(is_indexed.into()).take(offsets.len()).map(|&offset| self.one(offset)));
        if address.iter().zip([4, 1, 1, 1]).any(|(&arg, dwords)| self.graph.shape(arg) != Shape::dwords(dwords)) {
            return Ok(None);
        }
        let mut place = Place::new(if is_indexed { Space::IndexedBuffer } else { Space::Buffer }, &address, 4);
        if is_typed {
            place.memory.format = self.immediate(call, aux - 1)? as u8;
        }
        let aux = self.immediate(call, aux)?;
        place.memory.policy = aux as u8;
        place.memory.objects = self.aliases.objects(call.args[first]);
        place.memory.scopes = self.aliases.scopes(call.inst);
        place.memory.access.flags.set(AccessFlags::VOLATILE, aux & VOLATILE != 0 || prefix.ends_with("atomic."));
        if to_lds {
            return self.load_to_lds(call, place, call.args[1], call.args.len() - 2);
        }
        let place = place.with_split_offset(&mut self.graph);
        match (action, &call.args[..first]) {
            ("load", []) | ("store", [_]) if is_typed => {
                self.formatted(call, &format!("tbuffer.{action}.format"), place)
            }
            ("load", []) => Ok(Some(self.load_value(&place, call.ty))),
            ("store", &[value]) => {
                let scalars = self.get(value);
                self.store_value(&place, self.type_of(value), &scalars);
                Ok(Some(Vals::new()))
            }
            ("load.format", []) | ("store.format", [_]) => self.formatted(call, &format!("buffer.{action}"), place),
            (_, values) => {
                let Some(atomic) = action.strip_prefix("atomic.").and_then(|name| self.buffer_atomic(name, call.ty))
                else {
                    return Ok(None);
                };
                let Elements { bits, count } = self.elements(call.ty);
                let is_whole = match atomic {
                    Atomic::AddHalves | Atomic::AddBfloats => count == 2,
                    Atomic::Update(AtomicOp::Xchg) | Atomic::CompareSwap => matches!(bits * count, 32 | 64),
                    Atomic::Update(_) => count == 1 && matches!(bits, 32 | 64),
                };
                if !is_whole
                    || values.len() != 1 + usize::from(atomic == Atomic::CompareSwap)
                    || values.iter().any(|&value| self.type_of(value) != call.ty)
                {
                    return Ok(None);
                }
                let operands = values.iter().map(|&value| self.register(value)).collect::<Result<Vals>>()?;
                self.native_atomic(call.inst, atomic, place, &operands, call.ty).map(Some)
            }
        }
    }

    /// It goes through the vector cache, as llc's does when the offset is divergent.
    fn constant_buffer_load(&mut self, call: IntrinsicCall<'_>, descriptor: Value, offset: Value) -> Lowered {
        let address = [self.register(descriptor)?, self.one(offset), self.graph.int(0)];
        if address.iter().zip([4, 1]).any(|(&arg, dwords)| self.graph.shape(arg) != Shape::dwords(dwords)) {
            return Ok(None);
        }
        let mut place = Place::new(Space::Buffer, &address, 4).with_split_offset(&mut self.graph);
        place.memory.policy = self.immediate(call, 2)? as u8;
        Ok(Some(self.load_value(&place, call.ty)))
    }

    fn descriptor(
        &mut self,
        call: IntrinsicCall<'_>,
        base: Value,
        stride: Value,
        records: Value,
        flags: Value,
    ) -> Option<Vals> {
        let &[low, high] = &self.packed(base)[..] else { return None };
        let mut scalars = if self.graph.target.has_feature(Feature::LongBuffers) {
            self.long_descriptor([low, high], stride, records, flags)
        } else {
            let [stride, records, flags] =
                [stride, records, flags].map(|value| self.int(value).low_dword(&mut self.graph));
            let graph = &mut self.graph;
            let (high, stride) = (graph.extend(high, 16, Sign::Unsigned), graph.shl_by(stride, 16));
            Vals::from_slice(&[low, graph.or(high, stride), records, flags])
        };
        if self.elements(call.ty).bits > 128 {
            scalars.insert(0, self.graph.int(0));
        }
        Some(scalars)
    }

    /// 57 bits of the base and 45 of the size; then, from bit 108, 16 of the stride and 4 of the flags.
    fn long_descriptor(&mut self, base: [wavec_graph::Val; 2], stride: Value, records: Value, flags: Value) -> Vals {
        let [stride, flags] = [stride, flags].map(|value| self.int(value).low_dword(&mut self.graph));
        let size = self.int(records).resize(&mut self.graph, 64, Sign::Unsigned).val();
        let graph = &mut self.graph;
        let (size_low, size_high) = graph.split(size);
        // Each piece is so many bits of a value, from its first, at a place in the dword.
        let mut dword = |pieces: &[(wavec_graph::Val, u32, u32, u32)]| {
            pieces.iter().fold(graph.int(0), |dword, &(value, first, bits, place)| {
                let shifted = graph.shr_by(value, first, Sign::Unsigned);
                let field = graph.extend(shifted, bits, Sign::Unsigned);
                let placed = graph.shl_by(field, place);
                graph.or(dword, placed)
            })
        };
        Vals::from_slice(&[
            base[0],
            dword(&[(base[1], 0, 25, 0), (size_low, 0, 7, 25)]),
            dword(&[(size_low, 7, 25, 0), (size_high, 0, 7, 25)]),
            dword(&[(size_high, 7, 6, 0), (stride, 0, 16, 12), (flags, 0, 4, 28)]),
        ])
    }

    fn buffer_atomic(&self, name: &str, ty: Type) -> Option<Atomic> {
        Some(Atomic::Update(match (name, Float::of(self.module.types.scalar(ty))) {
            ("cmpswap", _) => return Some(Atomic::CompareSwap),
            ("fadd", Some(Float::Half)) => return Some(Atomic::AddHalves),
            ("fadd", Some(Float::Bfloat)) => return Some(Atomic::AddBfloats),
            ("swap", _) => AtomicOp::Xchg,
            ("smin", _) => AtomicOp::Min,
            ("smax", _) => AtomicOp::Max,
            ("inc", _) => AtomicOp::UIncWrap,
            ("dec", _) => AtomicOp::UDecWrap,
            ("cond.sub.u32", _) => AtomicOp::USubCond,
            ("sub.clamp.u32" | "csub", _) => AtomicOp::USubSat,
            _ => AtomicOp::ALL.iter().copied().find(|update| update.name() == name)?,
        }))
    }

    /// The descriptor, or the instruction if it is typed, says how the elements are stored.
    fn formatted(&mut self, call: IntrinsicCall<'_>, action: &str, mut place: Place) -> Lowered {
        let is_load = action.contains("load");
        let elements = self.elements(if is_load { call.ty } else { self.type_of(call.args[0]) });
        let Some(components) = "xyzw".get(..elements.count as usize).filter(|_| matches!(elements.bits, 16 | 32))
        else {
            return Ok(None);
        };
        let name = format!("{action}.{}{components}", if elements.bits == 16 { "d16." } else { "" });
        place.memory.operation = operation_named("", &name).filter(|&operation| self.graph.target.has(operation));
        let (memory, mut args) = place.piece(&mut self.graph, 0, 4 * elements.dwords() as u8);
        if memory.operation.is_none() {
            return Ok(None);
        } else if is_load {
            let loaded = self.graph.access(Op::Load, Shape::dwords(elements.dwords() as u8), memory, &args);
            return self.read_register(call.ty, loaded).map(Some);
        }
        args.push(self.register(call.args[0])?);
        self.graph.access(Op::Store, Shape::NONE, memory, &args);
        Ok(Some(Vals::new()))
    }

    /// A store whose data is the LDS address. The instruction's offset applies to both sides, so nothing folds into it.
    fn load_to_lds(&mut self, call: IntrinsicCall<'_>, place: Place, to: Value, offset_index: usize) -> Lowered {
        let (bytes, offset) = (self.immediate(call, 2)?, self.immediate(call, offset_index)? as i32);
        let choices: [(u32, Operation, Operation); 5] = [
            (1, GLOBAL_LOAD_LDS_UBYTE, BUFFER_LOAD_UBYTE_LDS),
            (2, GLOBAL_LOAD_LDS_USHORT, BUFFER_LOAD_USHORT_LDS),
            (4, GLOBAL_LOAD_LDS_DWORD, BUFFER_LOAD_DWORD_LDS),
            (12, GLOBAL_LOAD_LDS_DWORDX3, BUFFER_LOAD_DWORDX3_LDS),
            (16, GLOBAL_LOAD_LDS_DWORDX4, BUFFER_LOAD_DWORDX4_LDS),
        ];
        let operation =
            choices.into_iter().find(|choice| choice.0 == bytes).and_then(|choice| match place.memory.space {
                Space::Global => Some(choice.1),
                Space::Buffer | Space::IndexedBuffer => Some(choice.2),
                _ => None,
            });
        let Some(operation) = operation.filter(|&operation| self.graph.target.has(operation)) else { return Ok(None) };
        Ok(self.copy_with_lds(call, operation, place, to, (bytes as u8, offset)))
    }

    /// Only `s_wait_asynccnt` waits for it, and that is the program's to place.
    pub fn copy_asynchronously(&mut self, call: IntrinsicCall<'_>, global: Value, local: Value) -> Lowered {
        let name = call.hardware_name();
        let operation = operation_named("", name).filter(|&operation| self.graph.target.has(operation));
        let bits = name.rsplit_once(".b").and_then(|(_, bits)| bits.parse::<u8>().ok());
        let (mut place, offset) = (self.place(global, 4)?, self.immediate(call, 2)? as i32);
        let has_spaces =
            place.memory.space == Space::Global && self.space_of(self.type_of(local)) == wavec_ir::address_space::LOCAL;
        let (Some(operation), Some(bits), true) = (operation, bits, has_spaces) else { return Ok(None) };
        place.memory.policy = self.immediate(call, 3)? as u8;
        Ok(self.copy_with_lds(call, operation, place, local, (bits / 8, offset)))
    }

    fn copy_with_lds(
        &mut self,
        call: IntrinsicCall<'_>,
        operation: Operation,
        place: Place,
        to: Value,
        (bytes, offset): (u8, i32),
    ) -> Option<Vals> {
        let (mut memory, mut args) = place.at(offset as u64).piece(&mut self.graph, 0, bytes);
        let base = self.one(to);
        args.push(self.graph.add_constant(base, (offset - memory.offset).into()));
        // Counts that are written by hand rely on its place among the other loads, so it stands for all global memory.
        (memory.operation, memory.objects) = (Some(operation), Objects::GLOBAL | self.aliases.objects(to));
        memory.scopes = self.aliases.scopes(call.inst);
        memory.access.flags.set(AccessFlags::ASYNC, call.name.contains(".async."));
        memory.access.spaces |= Spaces::LDS;
        self.graph.access(Op::Store, Shape::NONE, memory, &args);
        Some(Vals::new())
    }

    pub fn transposing_load(
        &mut self,
        call: IntrinsicCall<'_>,
        operation: Option<Operation>,
        pointer: Value,
    ) -> Lowered {
        let place = self.place(pointer, 4)?;
        self.special_load(call, operation, place, NodeFlags::empty())
    }

    /// A load into VGPRs by an instruction of its own.
    pub fn special_load(
        &mut self,
        call: IntrinsicCall<'_>,
        operation: Option<Operation>,
        place: Place,
        flags: NodeFlags,
    ) -> Lowered {
        let (mut place, dwords) = (place.with_split_offset(&mut self.graph), self.elements(call.ty).dwords());
        // The size of the result may depend on that of the wave.
        let opcode = operation.and_then(|operation| self.graph.target.opcode(operation, Form::Plain));
        let is_in_space =
            |opcode: Opcode| place.memory.space == if opcode.is(OpFlags::DS) { Space::Lds } else { Space::Global };
        if !opcode.is_some_and(|opcode| self.fits_result(opcode, call) && is_in_space(opcode)) {
            return Ok(None);
        }
        (place.memory.operation, place.memory.scopes) = (operation, self.aliases.scopes(call.inst));
        let (memory, args) = place.piece(&mut self.graph, 0, 4 * dwords as u8);
        let loaded = self.graph.access(Op::Load, Shape::dwords(dwords as u8), memory, &args);
        self.graph[loaded.node()].flags |= NodeFlags::DIVERGENT | flags;
        self.read_register(call.ty, loaded).map(Some)
    }
}
