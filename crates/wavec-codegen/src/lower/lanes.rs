//! The intrinsics that work across lanes. Each depends on which lanes are active, so it is pinned to its block.

use smallvec::smallvec;
use wavec_ir::{Predicate, Value};
use wavec_isa::Operation::{self, *};
use wavec_isa::{Field, Form, Modifiers, Opcode};

use super::Lowerer;
use super::amdgcn::operation_named;
use super::bits::count_zeros;
use super::int::Int;
use super::intrinsics::{Intrinsic, Lowered};
use crate::graph::Sign::{Signed, Unsigned};
use crate::graph::{Graph, NodeFlags, Op, Shape, Val, Vals};

const PER_LANE: NodeFlags = NodeFlags::PINNED.union(NodeFlags::DIVERGENT);

pub fn ballot(graph: &mut Graph, condition: Val) -> Val {
    let shape = Shape::dwords(graph.target.mask_dwords());
    match graph.constant(condition) {
        Some(0) => graph.number(shape, 0),
        _ => graph.intern((Op::Ballot, shape, NodeFlags::PINNED, 0), &[condition]),
    }
}

fn first_lane(graph: &mut Graph, dword: Val) -> Val {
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

/// Combines a number from every active lane, one lane a round.
pub fn reduce_over_lanes(
    graph: &mut Graph,
    val: Val,
    identity: u64,
    combine: impl Fn(&mut Graph, Val, Val) -> Val,
) -> Val {
    let everywhere = graph.truth(true);
    let start = [graph.like(val, identity), ballot(graph, everywhere)];
    let last = graph.repeat(&start, |graph, state| {
        let lane = count_zeros(graph, &Int::of(graph.bits(state[1]), state[1]), false, false);
        let dwords: Vals = graph.dwords(val).into_iter().map(|dword| read_lane(graph, dword, lane)).collect();
        let (own, below) = (graph.tuple(&dwords), graph.add_constant(state[1], -1));
        let rest = graph.and(state[1], below);
        (smallvec![combine(graph, state[0], own), rest], graph.compare_constant(Predicate::Ne, rest, 0))
    });
    last[0]
}

impl Lowerer<'_> {
    pub fn lane_intrinsic(&mut self, call: Intrinsic<'_>, name: &str) -> Lowered {
        let (target, none) = (self.graph.target, Modifiers::NONE);
        const DPP: [Field; 4] = [Field::DppCtrl, Field::RowMask, Field::BankMask, Field::BoundCtrl];
        match (name, call.args) {
            ("readfirstlane", &[value]) => {
                self.each_dword(call, &[value], |graph, dwords| first_lane(graph, dwords[0]))
            }
            ("readlane", &[value, lane]) => {
                let lane = self.one(lane);
                self.each_dword(call, &[value], |graph, dwords| read_lane(graph, dwords[0], lane))
            }
            ("writelane", &[value, lane, old]) => {
                let (lane, head) = (self.one(lane), (Op::Machine(Opcode::V_WRITELANE_B32), Shape::B32, PER_LANE, 0));
                self.each_dword(call, &[value, old], |graph, dwords| graph.intern(head, &[dwords[0], lane, dwords[1]]))
            }
            ("update.dpp", &[old, value, _, _, _, _]) => {
                self.moved(call, Form::Dpp, self.immediates(call, 2, &DPP)?, [old, value])
            }
            ("mov.dpp", &[value, _, _, _, _]) => {
                self.moved(call, Form::Dpp, self.immediates(call, 1, &DPP)?, [value, value])
            }
            ("mov.dpp8", &[value, _]) => {
                self.moved(call, Form::Dpp8, self.immediates(call, 1, &[Field::Dpp8])?, [value, value])
            }
            (
                "permlane16" | "permlanex16" | "permlane16.var" | "permlanex16.var",
                &[old, value, ref rest @ .., _, _],
            ) => {
                let operations = [[V_PERMLANE16_B32, V_PERMLANEX16_B32], [V_PERMLANE16_VAR_B32, V_PERMLANEX16_VAR_B32]];
                let operation = operations[usize::from(name.ends_with("var"))][usize::from(name.contains('x'))];
                let Some(opcode) = target.opcode(operation, Form::E64) else {
                    return Ok(None);
                };
                let flags = self.immediate(call, rest.len() + 2)? | self.immediate(call, rest.len() + 3)? << 1;
                let head = (Op::Machine(opcode), Shape::B32, PER_LANE, none.with(Field::OpSel, flags).bits());
                let selectors: Vals = rest.iter().map(|&selector| self.one(selector)).collect();
                if selectors.len() + 3 != opcode.operands().len() {
                    return Ok(None);
                }
                self.each_dword(call, &[value, old], |graph, dwords| {
                    graph.intern(head, &[&dwords[..1], &selectors, &dwords[1..]].concat())
                })
            }
            ("strict.wwm" | "wwm" | "set.inactive", values)
                if self.elements(call.ty).bits > 1 && values.len() == 1 + usize::from(name == "set.inactive") =>
            {
                let head = (
                    Op::Machine([Opcode::STRICT_WWM, Opcode::V_SET_INACTIVE_B32][values.len() - 1]),
                    Shape::B32,
                    PER_LANE,
                    0,
                );
                self.each_dword(call, values, |graph, dwords| graph.intern(head, dwords))
            }
            ("permlane64", &[value]) if target.has(V_PERMLANE64_B32) => {
                let head = (Op::Machine(Opcode::V_PERMLANE64_B32), Shape::B32, PER_LANE, 0);
                self.each_dword(call, &[value], |graph, dwords| graph.intern(head, dwords))
            }
            ("permlane16.swap" | "permlane32.swap", &[a, b, _, _]) => {
                let operation = if name == "permlane16.swap" { V_PERMLANE16_SWAP_B32 } else { V_PERMLANE32_SWAP_B32 };
                let modifiers = self.immediates(call, 2, &[Field::FetchInactive, Field::BoundCtrl])?;
                let Some(opcode) = target.opcode(operation, if modifiers == none { Form::E32 } else { Form::E64 })
                else {
                    return Ok(None);
                };
                let args = [self.one(a), self.one(b)];
                let first = self.graph.intern((Op::Machine(opcode), Shape::B32, PER_LANE, modifiers.bits()), &args);
                Ok(Some(smallvec![first, self.graph.pure(Op::Result(1), Shape::B32, &[first])]))
            }
            ("ds.bpermute" | "ds.permute" | "ds.bpermute.fi.b32", &[address, value]) => {
                let operation = match name {
                    "ds.bpermute" => DS_BPERMUTE_B32,
                    "ds.permute" => DS_PERMUTE_B32,
                    _ => DS_BPERMUTE_FI_B32,
                };
                let Some(opcode) = target.opcode(operation, Form::Plain) else {
                    return Ok(None);
                };
                let (address, head) = (self.one(address), (Op::Machine(opcode), Shape::B32, PER_LANE, 0));
                self.each_dword(call, &[value], |graph, dwords| graph.intern(head, &[address, dwords[0]]))
            }
            ("ds.swizzle", &[value, _]) => {
                let pattern = none.with_offset((self.immediate(call, 1)? & 0xffff) as i32);
                let head = (Op::Machine(Opcode::DS_SWIZZLE_B32), Shape::B32, PER_LANE, pattern.bits());
                self.each_dword(call, &[value], |graph, dwords| graph.intern(head, dwords))
            }
            ("mbcnt.lo" | "mbcnt.hi", &[mask, start]) => {
                Ok(Some(smallvec![self.count_lanes_below(name == "mbcnt.lo", mask, start)]))
            }
            ("ballot", &[condition]) if self.elements_of(condition).bits == 1 => {
                let condition = self.one(condition);
                Ok(Some(self.lane_mask(call, condition)))
            }
            ("icmp" | "fcmp", _) => {
                Ok(self.balloted_comparison(call)?.map(|condition| self.lane_mask(call, condition)))
            }
            ("inverse.ballot", &[mask]) => {
                let mask = self.int(mask).resize(&mut self.graph, target.wave_size.into(), Unsigned).val();
                Ok(Some(smallvec![self.graph.intern((Op::InverseBallot, Shape::BOOL, PER_LANE, 0), &[mask])]))
            }
            (_, &[value, _]) if name.starts_with("wave.reduce.") => {
                Ok(self.wave_reduction(&name["wave.reduce.".len()..], value))
            }
            (_, &[pointer]) if name.starts_with("ds.read.tr") => {
                let operation = name["ds.read.tr".len()..]
                    .split_once('.')
                    .and_then(|(element, size)| operation_named("", &format!("ds.read.{size}.tr.b{element}")));
                self.transposing_load(call, operation, pointer)
            }
            _ => Ok(None),
        }
    }

    fn each_dword(
        &mut self,
        call: Intrinsic<'_>,
        values: &[Value],
        apply: impl FnMut(&mut Graph, &[Val]) -> Val,
    ) -> Lowered {
        let fits =
            values.iter().all(|&value| self.type_of(value) == call.ty) && !self.module.types.is_aggregate(call.ty);
        Ok(fits.then(|| self.map_dwords(self.elements(call.ty), values, apply)))
    }

    fn moved(&mut self, call: Intrinsic<'_>, form: Form, modifiers: Modifiers, values: [Value; 2]) -> Lowered {
        let Some(opcode) = self.graph.target.opcode(V_MOV_B32, form) else { return Ok(None) };
        let writes_all = [(Field::RowMask, 15), (Field::BankMask, 15), (Field::BoundCtrl, 1)]
            .iter()
            .all(|&(field, all)| modifiers.get(field) == all);
        self.each_dword(call, &values, |graph, dwords| {
            let old = if writes_all && form == Form::Dpp { graph.undef(Shape::B32) } else { dwords[0] };
            graph.intern((Op::Machine(opcode), Shape::B32, PER_LANE, modifiers.bits()), &[old, dwords[1]])
        })
    }

    fn count_lanes_below(&mut self, is_low: bool, mask: Value, start: Value) -> Val {
        let (args, graph) = ([self.one(mask), self.one(start)], &mut self.graph);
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

    fn lane_mask(&mut self, call: Intrinsic<'_>, condition: Val) -> Vals {
        let (bits, graph) = (self.elements(call.ty).bits, &mut self.graph);
        Int::of(graph.target.wave_size.into(), ballot(graph, condition))
            .resize(graph, bits, Unsigned)
            .parts
            .into_iter()
            .collect()
    }

    fn wave_reduction(&mut self, name: &str, value: Value) -> Option<Vals> {
        let (val, bits) =
            (self.one(value), self.module.types.int_width(self.type_of(value)).filter(|bits| matches!(bits, 32 | 64))?);
        type Combine = fn(&mut Graph, Val, Val) -> Val;
        let (identity, combine): (u64, Combine) = match name {
            "umin" => (u64::MAX, |graph, a, b| graph.min(a, b, Unsigned)),
            "umax" => (0, |graph, a, b| graph.max(a, b, Unsigned)),
            "min" => ((1 << (bits - 1)) - 1, |graph, a, b| graph.min(a, b, Signed)),
            "max" => (1 << (bits - 1), |graph, a, b| graph.max(a, b, Signed)),
            "add" => (0, Graph::add),
            "sub" => (0, Graph::sub),
            "and" => (u64::MAX, Graph::and),
            "or" => (0, Graph::or),
            "xor" => (0, Graph::xor),
            _ => return None,
        };
        Some(smallvec![reduce_over_lanes(&mut self.graph, val, identity, combine)])
    }
}
