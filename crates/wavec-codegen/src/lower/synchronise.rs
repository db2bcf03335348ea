//! The intrinsics by which waves meet: barriers, the global wave sync (GWS), and counters in LDS.

use smallvec::smallvec;
use wavec_graph::{Atomic, NodeFlags, Op, Shape, Sign, Val, Vals};
use wavec_ir::Intrinsic::*;
use wavec_ir::address_space::LOCAL;
use wavec_ir::{AtomicOp, Predicate, Value};
use wavec_isa::{Modifiers, Opcode, Reg};

use super::Lowerer;
use super::bits::{count_ones, count_zeros};
use super::int::Int;
use super::intrinsics::{IntrinsicCall, Lowered};
use super::lanes::{ballot, first_lane, lane_number};
use crate::{Error, Result};

/// The barrier that all waves of a workgroup belong to.
const WORKGROUP_BARRIER: i64 = -1;

impl Lowerer<'_> {
    pub fn synchronising_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        let is_one_wave = self.function.max_workgroup_size <= self.graph.target.wave_size.into();
        match (call.intrinsic, call.args) {
            (WaveBarrier, []) => self.graph.command(Opcode::WAVE_BARRIER, &[]),
            (SBarrier, []) => {
                self.graph.command(if is_one_wave { Opcode::WAVE_BARRIER } else { Opcode::S_BARRIER }, &[])
            }
            (DsAppend | DsConsume, &[pointer, _]) => {
                return self.count_in_lds(call, pointer, call.intrinsic == DsAppend);
            }
            (DsAtomicBarrierArriveRtnB64, _) => {
                return self.arrive_in_lds(call, Opcode::DS_ATOMIC_BARRIER_ARRIVE_RTN_B64);
            }
            (DsAtomicAsyncBarrierArriveB64, _) => {
                return self.arrive_in_lds(call, Opcode::DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64);
            }
            (DsGwsFamily, _) => return self.global_wave_sync(call, DsGwsFamily.member(call.name)),
            _ if self.graph.target.encodes(Opcode::S_BARRIER_WAIT) => {
                return self.split_barrier(call, is_one_wave);
            }
            _ => return Ok(None),
        }
        Ok(Some(Vals::new()))
    }

    fn split_barrier(&mut self, call: IntrinsicCall<'_>, is_one_wave: bool) -> Lowered {
        let (opcode, m0) = match (call.intrinsic, call.args) {
            (SBarrierSignal, [_]) => return self.numbered_barrier(call, Opcode::S_BARRIER_SIGNAL_IMM, is_one_wave),
            (SBarrierWait, [_]) => return self.numbered_barrier(call, Opcode::S_BARRIER_WAIT, is_one_wave),
            (SBarrierSignalIsfirst, [_]) => {
                return self.numbered_barrier(call, Opcode::S_BARRIER_SIGNAL_ISFIRST_IMM, is_one_wave);
            }
            (SBarrierLeave, [_]) => (Opcode::S_BARRIER_LEAVE, None),
            (SGetBarrierState, &[id]) => {
                (Opcode::S_GET_BARRIER_STATE_M0, Some(self.int(id).low_dword(&mut self.graph)))
            }
            (SGetNamedBarrierState, [_]) => (Opcode::S_GET_BARRIER_STATE_M0, Some(self.named_barrier(call))),
            (SBarrierJoin, [_]) => (Opcode::S_BARRIER_JOIN_M0, Some(self.named_barrier(call))),
            (SBarrierInit, [_, _]) => (Opcode::S_BARRIER_INIT_M0, Some(self.named_barrier(call))),
            (SBarrierSignalVar, [_, _]) => (Opcode::S_BARRIER_SIGNAL_M0, Some(self.named_barrier(call))),
            _ => return Ok(None),
        };
        if let Some(m0) = m0 {
            self.graph.effect(Op::Write(Reg::M0), Shape::NONE, 0, &[m0]);
        }
        let result = self.graph.effect(Op::Machine(opcode), Shape::dwords(opcode.def_count() as u8), 0, &[]);
        Ok(Some(std::iter::repeat_n(result, opcode.def_count()).collect()))
    }

    fn numbered_barrier(&mut self, call: IntrinsicCall<'_>, opcode: Opcode, is_one_wave: bool) -> Lowered {
        let id = self.module.as_signed(call.args[0]).filter(|id| (-16..=63).contains(id)).ok_or_else(|| {
            Error::invalid(format!("the barrier of `llvm.{}` must be a constant from -16 to 63", call.name))
        })?;
        let (graph, tells_first) = (&mut self.graph, opcode == Opcode::S_BARRIER_SIGNAL_ISFIRST_IMM);
        if is_one_wave && id == WORKGROUP_BARRIER {
            graph.command(Opcode::WAVE_BARRIER, &[]);
            return Ok(Some(tells_first.then(|| graph.truth(true)).into_iter().collect()));
        }
        let id = graph.int(if opcode == Opcode::S_BARRIER_WAIT { (id as u16).into() } else { id as u32 });
        let is_first = graph.effect(Op::Machine(opcode), Shape::dwords(tells_first.into()), 0, &[id]);
        Ok(Some(tells_first.then(|| graph.compare_constant(Predicate::Ne, is_first, 0)).into_iter().collect()))
    }

    /// M0 for a barrier that an LDS address names, 16 bytes to each, with the number of its members if there is one.
    fn named_barrier(&mut self, call: IntrinsicCall<'_>) -> Val {
        let address = self.int(call.args[0]).low_dword(&mut self.graph);
        let members = call.args.get(1).map(|&members| self.int(members).low_dword(&mut self.graph));
        let graph = &mut self.graph;
        let slot = graph.shr_by(address, 4, Sign::Unsigned);
        let id = graph.extend(slot, 6, Sign::Unsigned);
        members.map_or(id, |members| {
            let members = graph.shl_by(members, 16);
            graph.or(members, id)
        })
    }

    /// Counts down a barrier that lies in LDS, once for each lane.
    fn arrive_in_lds(&mut self, call: IntrinsicCall<'_>, opcode: Opcode) -> Lowered {
        let args = call.args.iter().map(|&arg| self.register(arg)).collect::<Result<Vals>>()?;
        if !self.graph.target.encodes(opcode) || !self.fits_operands(opcode, &args) || !self.fits_result(opcode, call) {
            return Ok(None);
        }
        let old = self.graph.effect(Op::Machine(opcode), Shape::dwords(2 * opcode.def_count() as u8), 0, &args);
        self.graph[old.node()].flags |= NodeFlags::DIVERGENT;
        Ok(Some(std::iter::repeat_n(old, opcode.def_count()).collect()))
    }

    fn global_wave_sync(&mut self, call: IntrinsicCall<'_>, operation: &str) -> Lowered {
        let opcode = match operation {
            "init" => Opcode::DS_GWS_INIT,
            "barrier" => Opcode::DS_GWS_BARRIER,
            "sema.v" => Opcode::DS_GWS_SEMA_V,
            "sema.br" => Opcode::DS_GWS_SEMA_BR,
            "sema.p" => Opcode::DS_GWS_SEMA_P,
            "sema.release.all" => Opcode::DS_GWS_SEMA_RELEASE_ALL,
            _ => return Ok(None),
        };
        if !self.graph.target.encodes(opcode) || call.args.len() != opcode.operands().len() + 1 {
            return Ok(None);
        }
        let mut args: Vals = call.args.iter().map(|&arg| self.int(arg).low_dword(&mut self.graph)).collect();
        let (graph, resource) = (&mut self.graph, args[args.len() - 1]);
        args.pop();
        // The count's register has to be even on some targets, so it starts a pair.
        if let Some(count) = args.first_mut().filter(|_| opcode.operands()[0].dwords(graph.target) == 2) {
            let unused = graph.undef(Shape::B32);
            *count = graph.pair(*count, unused);
        }
        // The resource is the offset plus six bits from the high half of M0.
        let (m0, offset) = match graph.constant(resource) {
            Some(number) => (graph.int(0), number as i32 & 63),
            None => (graph.shl_by(resource, 16), 0),
        };
        graph.effect(Op::Write(Reg::M0), Shape::NONE, 0, &[m0]);
        graph.effect(Op::Machine(opcode), Shape::NONE, Modifiers::NONE.with_offset(offset).bits(), &args);
        Ok(Some(Vals::new()))
    }

    /// Adds the number of active lanes to a counter, or takes it away. Every lane gets the old count.
    fn count_in_lds(&mut self, call: IntrinsicCall<'_>, pointer: Value, adds: bool) -> Lowered {
        if self.module.types.address_space(self.type_of(pointer)) != Some(LOCAL) {
            return Ok(None);
        }
        let address = self.one(pointer);
        let Some(offset) = self.graph.constant(address).and_then(|address| u16::try_from(address).ok()) else {
            return self.count_by_atomic(call, pointer, adds).map(Some);
        };
        let (graph, opcode) = (&mut self.graph, if adds { Opcode::DS_APPEND } else { Opcode::DS_CONSUME });
        let (base, modifiers) = (graph.int(0), Modifiers::NONE.with_offset(offset.into()));
        graph.effect(Op::Write(Reg::M0), Shape::NONE, 0, &[base]);
        Ok(Some(smallvec![graph.effect(Op::Machine(opcode), Shape::B32, modifiers.bits(), &[])]))
    }

    /// llc puts a variable address in M0, which the manuals say the instruction ignores for LDS. An atomic is right by both.
    fn count_by_atomic(&mut self, call: IntrinsicCall<'_>, pointer: Value, adds: bool) -> Result<Vals> {
        let mut place = self.place(pointer, 4)?;
        let graph = &mut self.graph;
        place.address[0] = first_lane(graph, place.address[0]);
        let everywhere = graph.truth(true);
        let active = Int::of(graph.target.wave_size.into(), ballot(graph, everywhere));
        let (count, first) = (count_ones(graph, &active).low_dword(graph), count_zeros(graph, &active, false, false));
        let (lane, zero) = (lane_number(graph), graph.int(0));
        let is_first = graph.compare(Predicate::Eq, lane, first);
        let step = graph.select(is_first, count, zero);
        let update = Atomic::Update(if adds { AtomicOp::Add } else { AtomicOp::Sub });
        let old = self.native_atomic(call.inst, update, place, &[step], call.ty)?;
        Ok(old.into_iter().map(|old| first_lane(&mut self.graph, old)).collect())
    }
}
