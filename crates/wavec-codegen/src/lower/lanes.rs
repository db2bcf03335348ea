//! The intrinsics that work across lanes. Each depends on which lanes are active, so it is pinned to its block.

use smallvec::smallvec;
use wavec_graph::Sign::{self, Signed, Unsigned};
use wavec_graph::{Graph, NodeFlags, Op, Shape, Val, Vals};
use wavec_ir::Intrinsic::*;
use wavec_ir::{Predicate, Value};
use wavec_isa::Operation::{self, *};
use wavec_isa::{Feature, Field, Form, Modifiers, Opcode, Target};

use super::Lowerer;
use super::amdgcn::operation_named;
use super::bits::count_zeros;
use super::floats::{ADD, Float, MAX, MIN};
use super::int::Int;
use super::intrinsics::{IntrinsicCall, Lowered};
use super::values::bit_is_set;
use crate::Error;

const PER_LANE: NodeFlags = NodeFlags::PINNED.union(NodeFlags::DIVERGENT);

pub fn ballot(graph: &mut Graph, condition: Val) -> Val {
    let shape = Shape::dwords(graph.target.mask_dwords());
    match graph.constant(condition) {
        Some(0) => graph.number(shape, 0),
        _ => graph.intern((Op::Ballot, shape, NodeFlags::PINNED, 0), &[condition]),
    }
}

pub fn first_lane(graph: &mut Graph, dword: Val) -> Val {
    if graph.constant(dword).is_some() {
        return dword;
    }
    let read = graph.intern((Op::FirstLane, Shape::B32, NodeFlags::PINNED, 0), &[dword]);
    graph.assume_zeros(read, graph.zeros(dword))
}

fn read_lane(graph: &mut Graph, dword: Val, lane: Val) -> Val {
    let read = graph.intern((Op::Machine(Opcode::V_READLANE_B32), Shape::B32, NodeFlags::PINNED, 0), &[dword, lane]);
    graph[read.node()].varies = false;
    read
}

pub fn lane_number(graph: &mut Graph) -> Val {
    let (all, zero) = (graph.int(u32::MAX), graph.int(0));
    let low = count_lanes_below(graph, true, [all, zero]);
    count_lanes_below(graph, false, [all, low])
}

/// `args` are half of a mask, and a number to add.
fn count_lanes_below(graph: &mut Graph, is_low: bool, args: [Val; 2]) -> Val {
    if !is_low && graph.target.wave_size == 32 {
        return args[1];
    }
    let operation: Operation = if is_low { V_MBCNT_LO_U32_B32 } else { V_MBCNT_HI_U32_B32 };
    let count = graph.intern((Op::Alu(operation), Shape::B32, NodeFlags::DIVERGENT, 0), &args);
    let is_lane_number = if is_low {
        graph.constant(args[1]) == Some(0)
    } else {
        graph.op(args[1]) == Op::Alu(V_MBCNT_LO_U32_B32) && graph.constant(graph.arg(args[1], 1)) == Some(0)
    };
    let bits = if is_lane_number { graph.target.wave_size.ilog2() } else { graph.active_bits(args[1]).max(6) + 1 };
    graph.assume_active_bits(count, bits)
}

/// What the active lane `index` holds, where the index wraps round the wave.
fn shuffle(graph: &mut Graph, dword: Val, index: Val) -> Val {
    let on_lanes = |graph: &mut Graph, opcode: Opcode, args: &[Val]| {
        graph.intern((Op::Machine(opcode), Shape::B32, PER_LANE, 0), args)
    };
    let (target, address) = (graph.target, graph.shl_by(index, 2));
    if target.wave_size == 32 || !target.has_feature(Feature::HalfWavePermutes) {
        return on_lanes(graph, Opcode::DS_BPERMUTE_B32, &[address, dword]);
    } else if !target.has(V_PERMLANE64_B32) {
        // Only a lane read crosses from one half of the wave to the other.
        let index = graph.and_constant(index, 63);
        return for_each_lane(graph, dword, |graph, found, lane| {
            let (is_wanted, own) = (graph.compare(Predicate::Eq, index, lane), read_lane(graph, dword, lane));
            graph.select(is_wanted, own, found)
        });
    }
    // A permute stays within its half. The other half's values come over through lanes that may be inactive.
    let near = on_lanes(graph, Opcode::DS_BPERMUTE_B32, &[address, dword]);
    let zero = graph.int(0);
    let [address, dword] = [address, dword].map(|val| on_lanes(graph, Opcode::V_SET_INACTIVE_B32, &[val, zero]));
    let swapped = on_lanes(graph, Opcode::V_PERMLANE64_B32, &[dword]);
    let far = on_lanes(graph, Opcode::DS_BPERMUTE_B32, &[address, swapped]);
    let (far, lane) = (on_lanes(graph, Opcode::STRICT_WWM, &[far]), lane_number(graph));
    let difference = graph.xor(lane, index);
    let is_far = bit_is_set(graph, difference, 5);
    graph.select(is_far, far, near)
}

/// Takes `start` through a step for each active lane, from the lowest. A step gets the value so far and the lane's number.
fn for_each_lane(graph: &mut Graph, start: Val, step: impl FnOnce(&mut Graph, Val, Val) -> Val) -> Val {
    let everywhere = graph.truth(true);
    let start = [start, ballot(graph, everywhere)];
    let last = graph.repeat(&start, |graph, state| {
        let lane = count_zeros(graph, &Int::of(graph.bits(state[1]), state[1]), false, false);
        let below = graph.add_constant(state[1], -1);
        let rest = graph.and(state[1], below);
        (smallvec![step(graph, state[0], lane), rest], graph.compare_constant(Predicate::Ne, rest, 0))
    });
    last[0]
}

/// Combines a number from every active lane.
pub fn reduce_over_lanes(
    graph: &mut Graph,
    val: Val,
    identity: u64,
    combine: impl Fn(&mut Graph, Val, Val) -> Val,
) -> Val {
    let identity = graph.like(val, identity);
    for_each_lane(graph, identity, |graph, total, lane| {
        let dwords: Vals = graph.dwords(val).into_iter().map(|dword| read_lane(graph, dword, lane)).collect();
        let own = graph.tuple(&dwords);
        combine(graph, total, own)
    })
}

fn is_dpp_control(control: u32, target: Target) -> bool {
    match control {
        // Within quads; shifts, rotations and mirrors of rows.
        0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => true,
        0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => target.has_feature(Feature::DppAcrossRows),
        0x150..=0x15f => target.has_feature(Feature::DppRowBroadcast),
        0x160..=0x16f => target.has_feature(Feature::DppRowXor),
        _ => false,
    }
}

impl Lowerer<'_> {
    pub fn lane_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        let (target, none) = (self.graph.target, Modifiers::NONE);
        const DPP: [Field; 4] = [Field::DppCtrl, Field::RowMask, Field::BankMask, Field::BoundCtrl];
        match (call.intrinsic, call.args) {
            (Readfirstlane, &[value]) => self.each_dword(call, &[value], |graph, dwords| first_lane(graph, dwords[0])),
            (Readlane, &[value, lane]) => {
                let lane = self.dword_argument(call, lane)?;
                self.each_dword(call, &[value], |graph, dwords| read_lane(graph, dwords[0], lane))
            }
            (Writelane, &[value, lane, old]) => {
                let (lane, head) =
                    (self.dword_argument(call, lane)?, (Op::Machine(Opcode::V_WRITELANE_B32), Shape::B32, PER_LANE, 0));
                self.each_dword(call, &[value, old], |graph, dwords| graph.intern(head, &[dwords[0], lane, dwords[1]]))
            }
            (UpdateDpp, &[old, value, _, _, _, _]) => {
                self.moved(call, Form::Dpp, self.immediates(call, 2, &DPP)?, [old, value])
            }
            (MovDpp, &[value, _, _, _, _]) => {
                self.moved(call, Form::Dpp, self.immediates(call, 1, &DPP)?, [value, value])
            }
            (MovDpp8, &[value, _]) => {
                self.moved(call, Form::Dpp8, self.immediates(call, 1, &[Field::Dpp8])?, [value, value])
            }
            (Permlane16 | Permlanex16 | Permlane16Var | Permlanex16Var, &[old, value, ref rest @ .., _, _]) => {
                let operations = [[V_PERMLANE16_B32, V_PERMLANEX16_B32], [V_PERMLANE16_VAR_B32, V_PERMLANEX16_VAR_B32]];
                let operation = operations[usize::from(matches!(call.intrinsic, Permlane16Var | Permlanex16Var))]
                    [usize::from(matches!(call.intrinsic, Permlanex16 | Permlanex16Var))];
                let Some(opcode) = target.opcode(operation, Form::E64) else {
                    return Ok(None);
                };
                let flags = self.immediate(call, rest.len() + 2)? | self.immediate(call, rest.len() + 3)? << 1;
                let head = (Op::Machine(opcode), Shape::B32, PER_LANE, none.with(Field::OpSel, flags).bits());
                let selectors = rest
                    .iter()
                    .map(|&selector| self.dword_argument(call, selector))
                    .collect::<crate::Result<Vals>>()?;
                if selectors.len() + 3 != opcode.operands().len() {
                    return Ok(None);
                }
                self.each_dword(call, &[value, old], |graph, dwords| {
                    graph.intern(head, &[&dwords[..1], &selectors, &dwords[1..]].concat())
                })
            }
            (StrictWwm | Wwm | SetInactive, values)
                if self.elements(call.ty).bits > 1
                    && values.len() == 1 + usize::from(call.intrinsic == SetInactive) =>
            {
                let head = (
                    Op::Machine([Opcode::STRICT_WWM, Opcode::V_SET_INACTIVE_B32][values.len() - 1]),
                    Shape::B32,
                    PER_LANE,
                    0,
                );
                self.each_dword(call, values, |graph, dwords| graph.intern(head, dwords))
            }
            (Permlane64, &[value]) if target.has(V_PERMLANE64_B32) => {
                let head = (Op::Machine(Opcode::V_PERMLANE64_B32), Shape::B32, PER_LANE, 0);
                self.each_dword(call, &[value], |graph, dwords| graph.intern(head, dwords))
            }
            (Permlane16Swap | Permlane32Swap, &[a, b, _, _]) => {
                let operation =
                    if call.intrinsic == Permlane16Swap { V_PERMLANE16_SWAP_B32 } else { V_PERMLANE32_SWAP_B32 };
                let modifiers = self.immediates(call, 2, &[Field::FetchInactive, Field::BoundCtrl])?;
                let Some(opcode) = target.opcode(operation, if modifiers == none { Form::E32 } else { Form::E64 })
                else {
                    return Ok(None);
                };
                let args = [self.dword_argument(call, a)?, self.dword_argument(call, b)?];
                let first = self.graph.intern((Op::Machine(opcode), Shape::B32, PER_LANE, modifiers.bits()), &args);
                Ok(Some(smallvec![first, self.graph.pure(Op::Result(1), Shape::B32, &[first])]))
            }
            (DsBpermute | DsPermute | DsBpermuteFiB32, &[address, value]) => {
                let operation = match call.intrinsic {
                    DsBpermute => DS_BPERMUTE_B32,
                    DsPermute => DS_PERMUTE_B32,
                    _ => DS_BPERMUTE_FI_B32,
                };
                let Some(opcode) = target.opcode(operation, Form::Plain) else {
                    return Ok(None);
                };
                let (address, head) =
                    (self.dword_argument(call, address)?, (Op::Machine(opcode), Shape::B32, PER_LANE, 0));
                self.each_dword(call, &[value], |graph, dwords| graph.intern(head, &[address, dwords[0]]))
            }
            (DsSwizzle, &[value, _]) => {
                let pattern = none.with_offset((self.immediate(call, 1)? & 0xffff) as i32);
                let head = (Op::Machine(Opcode::DS_SWIZZLE_B32), Shape::B32, PER_LANE, pattern.bits());
                self.each_dword(call, &[value], |graph, dwords| graph.intern(head, dwords))
            }
            (MbcntLo | MbcntHi, &[mask, start]) => {
                let args = [self.dword_argument(call, mask)?, self.dword_argument(call, start)?];
                Ok(Some(smallvec![count_lanes_below(&mut self.graph, call.intrinsic == MbcntLo, args)]))
            }
            (WaveShuffle, &[value, index]) => {
                let index = self.int(index).low_dword(&mut self.graph);
                self.each_dword(call, &[value], |graph, dwords| shuffle(graph, dwords[0], index))
            }
            (WqmVote, &[condition]) if self.elements_of(condition).bits == 1 => {
                let (condition, graph) = (self.one(condition), &mut self.graph);
                let opcode = if target.wave_size == 32 { Opcode::S_WQM_B32 } else { Opcode::S_WQM_B64 };
                let lanes = ballot(graph, condition);
                let quads = graph.intern((Op::Machine(opcode), graph.shape(lanes), NodeFlags::PINNED, 0), &[lanes]);
                Ok(Some(smallvec![graph.intern((Op::InverseBallot, Shape::BOOL, PER_LANE, 0), &[quads])]))
            }
            // A compute wave has no helper lanes.
            (Softwqm, &[value]) => Ok(Some(self.get(value))),
            (PsLive | LiveMask, []) => Ok(Some(smallvec![self.graph.truth(true)])),
            (Ballot, &[condition]) if self.elements_of(condition).bits == 1 => {
                let condition = self.one(condition);
                Ok(Some(self.lane_mask(call, condition)))
            }
            (Icmp | Fcmp, _) => Ok(self.balloted_comparison(call)?.map(|condition| self.lane_mask(call, condition))),
            (InverseBallot, &[mask]) => {
                let mask = self.int(mask).resize(&mut self.graph, target.wave_size.into(), Unsigned).val();
                Ok(Some(smallvec![self.graph.intern((Op::InverseBallot, Shape::BOOL, PER_LANE, 0), &[mask])]))
            }
            (WaveReduceFamily, &[value, _]) => Ok(self.wave_reduction(WaveReduceFamily.member(call.name), value)),
            (DsReadTrFamily, &[pointer]) => {
                let operation = DsReadTrFamily
                    .member(call.name)
                    .split_once('.')
                    .and_then(|(element, size)| operation_named("", &format!("ds.read.{size}.tr.b{element}")));
                self.transposing_load(call, operation, pointer)
            }
            _ => Ok(None),
        }
    }

    fn each_dword(
        &mut self,
        call: IntrinsicCall<'_>,
        values: &[Value],
        apply: impl FnMut(&mut Graph, &[Val]) -> Val,
    ) -> Lowered {
        let fits =
            values.iter().all(|&value| self.type_of(value) == call.ty) && !self.module.types.is_aggregate(call.ty);
        Ok(fits.then(|| self.map_dwords(self.elements(call.ty), values, apply)))
    }

    fn moved(&mut self, call: IntrinsicCall<'_>, form: Form, modifiers: Modifiers, values: [Value; 2]) -> Lowered {
        let Some(opcode) = self.graph.target.opcode(V_MOV_B32, form) else { return Ok(None) };
        let (control, target) = (modifiers.get(Field::DppCtrl), self.graph.target);
        if form == Form::Dpp && !is_dpp_control(control, target) {
            return Err(Error::unsupported(format!("{} has no DPP control {control:#x}", target.processor.name())));
        }
        let writes_all = [(Field::RowMask, 15), (Field::BankMask, 15), (Field::BoundCtrl, 1)]
            .iter()
            .all(|&(field, all)| modifiers.get(field) == all);
        self.each_dword(call, &values, |graph, dwords| {
            let old = if writes_all && form == Form::Dpp { graph.undef(Shape::B32) } else { dwords[0] };
            graph.intern((Op::Machine(opcode), Shape::B32, PER_LANE, modifiers.bits()), &[old, dwords[1]])
        })
    }

    fn lane_mask(&mut self, call: IntrinsicCall<'_>, condition: Val) -> Vals {
        let (bits, graph) = (self.elements(call.ty).bits, &mut self.graph);
        Int::of(graph.target.wave_size.into(), ballot(graph, condition))
            .resize(graph, bits, Unsigned)
            .parts
            .into_iter()
            .collect()
    }

    fn wave_reduction(&mut self, name: &str, value: Value) -> Option<Vals> {
        type Combine = fn(&mut Graph, Val, Val) -> Val;
        let ty = self.type_of(value);
        if let Some(kind) = Float::of(ty).filter(|&kind| kind != Float::Bfloat) {
            let (mut val, graph) = (self.one(value), &mut self.graph);
            let (identity, operations) = match name {
                "fadd" => (-0.0, ADD),
                "fsub" => (0.0, ADD),
                "fmin" => (f64::NAN, MIN),
                "fmax" => (f64::NAN, MAX),
                _ => return None,
            };
            if name == "fsub" {
                val = kind.negate(graph, val);
            } else if operations != ADD {
                val = kind.quiet(graph, val);
            }
            let identity = kind.bits_of(identity);
            return Some(smallvec![reduce_over_lanes(graph, val, identity, |graph, a, b| kind.apply(
                graph,
                operations,
                &[a, b]
            ))]);
        }
        let bits = self.module.types.int_width(ty).filter(|&bits| bits <= 64)?;
        let (sign, is_greatest, combine): (Sign, bool, Combine) = match name {
            "umin" => (Unsigned, true, |graph, a, b| graph.min(a, b, Unsigned)),
            "umax" => (Unsigned, false, |graph, a, b| graph.max(a, b, Unsigned)),
            "min" => (Signed, true, |graph, a, b| graph.min(a, b, Signed)),
            "max" => (Signed, false, |graph, a, b| graph.max(a, b, Signed)),
            "add" => (Unsigned, false, Graph::add),
            "sub" => (Unsigned, false, Graph::sub),
            "and" => (Unsigned, true, Graph::and),
            "or" => (Unsigned, false, Graph::or),
            "xor" => (Unsigned, false, Graph::xor),
            _ => return None,
        };
        let (int, graph) = (self.int(value), &mut self.graph);
        let [val, identity] =
            [int, Int::extreme(graph, bits, sign, is_greatest)].map(|int| int.clean(graph, sign).val());
        let total = reduce_over_lanes(graph, val, graph.constant(identity)?, combine);
        Some(Vals::from_slice(&Int::of(bits, total).scalars(graph)))
    }
}
