//! Clusters of workgroups: a workgroup's place in one, and the loads that its members share.

use wavec_graph::{Graph, NodeFlags, Op, Shape, Sign, Val};
use wavec_ir::{Intrinsic, Predicate};
use wavec_isa::{Feature, Opcode, Reg};

use super::Lowerer;
use super::amdgcn::operation_named;
use super::intrinsics::{IntrinsicCall, Lowered};
use crate::module::Cluster;

/// Operands of `s_getreg`, for four bits of `IB_STS2` each: the cluster's number, from 1, and the workgroup's in it.
const CLUSTER_NUMBER: u32 = 28 | 6 << 6 | 3 << 11;
const FLAT_PLACE: u32 = 28 | 21 << 6 | 3 << 11;

/// The first of the fields of `ttmp6`, which have four bits each: the place along each axis, the last place, and the last
/// flat place.
const PLACES: u8 = 0;
const LAST_PLACES: u8 = 3;
const LAST_FLAT_PLACE: u8 = 6;

fn layout_field(graph: &mut Graph, field: u8) -> Val {
    let layout = graph.pure(Op::Read(Reg::ttmp(6)), Shape::B32, &[]);
    let shifted = graph.shr_by(layout, 4 * u32::from(field), Sign::Unsigned);
    graph.extend(shifted, 4, Sign::Unsigned)
}

fn status(graph: &mut Graph, operand: u32) -> Val {
    let operand = graph.int(operand);
    graph.intern((Op::Machine(Opcode::S_GETREG_B32), Shape::B32, NodeFlags::PINNED, 0), &[operand])
}

impl Lowerer<'_> {
    fn cluster(&self) -> Cluster {
        Cluster::of(self.module, self.global, self.graph.target).unwrap_or(Cluster::Unknown)
    }

    pub fn workgroup_id(&mut self, axis: u8) -> Val {
        let given = self.grid_position(axis);
        if self.cluster().size(axis) == Some(1) {
            return given;
        }
        let (place, last) = (self.place_in_cluster(axis), self.last_place(axis));
        let (is_certain, graph) = (self.cluster() != Cluster::Unknown, &mut self.graph);
        let size = graph.add_constant(last, 1);
        let start = graph.mul(given, size);
        let within = graph.add(start, place);
        if is_certain {
            return within;
        }
        let number = status(graph, CLUSTER_NUMBER);
        let is_alone = graph.compare_constant(Predicate::Eq, number, 0);
        graph.select(is_alone, given, within)
    }

    fn place_in_cluster(&mut self, axis: u8) -> Val {
        match self.cluster().size(axis) {
            Some(1) => self.graph.int(0),
            _ => layout_field(&mut self.graph, PLACES + axis),
        }
    }

    fn last_place(&mut self, axis: u8) -> Val {
        match self.cluster().size(axis) {
            Some(size) => self.graph.int(size - 1),
            None => layout_field(&mut self.graph, LAST_PLACES + axis),
        }
    }

    pub fn cluster_intrinsic(&mut self, call: IntrinsicCall<'_>) -> Option<Val> {
        let member =
            Some(call.intrinsic.member(call.name)).filter(|_| self.graph.target.has_feature(Feature::Clusters))?;
        let axis = |name: &str| ["x", "y", "z"].iter().position(|&axis| axis == name).map(|axis| axis as u8);
        let count: Option<u32> = (0..3).map(|axis| self.cluster().size(axis)).product();
        Some(match member.rsplit_once('.') {
            None if call.intrinsic == Intrinsic::ClusterIdFamily => self.grid_position(axis(member)?),
            Some(("id", name)) => self.place_in_cluster(axis(name)?),
            Some(("max.id", name)) => self.last_place(axis(name)?),
            Some(("max.flat", "id")) if let Some(count) = count => self.graph.int(count - 1),
            Some(("max.flat", "id")) => layout_field(&mut self.graph, LAST_FLAT_PLACE),
            Some(("flat", "id")) => status(&mut self.graph, FLAT_PLACE),
            _ => return None,
        })
    }

    /// The last argument goes in M0: a mask of the workgroups that make the same request.
    pub fn cluster_load(&mut self, call: IntrinsicCall<'_>) -> Lowered {
        let Some((&mask, args)) = call.args.split_last() else { return Ok(None) };
        let mask = self.dword_argument(call, mask)?;
        self.graph.effect(Op::Write(Reg::M0), Shape::NONE, 0, &[mask]);
        match *args {
            [global, local, _, _] => self.copy_asynchronously(call, global, local),
            [pointer, _] => {
                let mut place = self.place(pointer, 4)?;
                place.memory.policy = self.immediate(call, 1)? as u8;
                // As an effect, it stays after the write.
                self.special_load(call, operation_named("", call.hardware_name()), place, NodeFlags::EFFECT)
            }
            _ => Ok(None),
        }
    }
}
