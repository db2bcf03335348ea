//! Finds the loads of a kernel that no write can come before.
//!
//! Only these may use the scalar cache, which does not see the kernel's own stores. They may also move up past stores.

use wavec_ir::alias::Objects;
use wavec_isa::Opcode;
use wavec_mir::{AccessFlags, Ordering, Scope, Spaces};

use crate::{Graph, Layout, NodeFlags, NodeId, Op};

pub fn mark_unclobbered_loads(graph: &mut Graph, layout: &Layout) {
    let blocks = || layout.order().iter().copied();
    let all_nodes = blocks().flat_map(|block| &graph[block].nodes);
    let anywhere = all_nodes.fold(Objects::NONE, |objects, &node| objects | written(graph, node, Objects::NONE));
    // What each loop writes counts from its header on.
    let mut before = vec![Objects::NONE; graph.blocks.len()];
    for block in blocks().rev().filter(|&block| layout.loops.depth(block) > 0) {
        let own = graph[block].nodes.iter().fold(Objects::NONE, |all, &node| all | written(graph, node, anywhere));
        for header in layout.loops.around(block).take(2) {
            before[header.index()] = before[header.index()] | own | before[block.index()];
            if header != block {
                break;
            }
        }
    }
    for block in blocks() {
        let mut objects = before[block.index()];
        for index in 0..graph[block].nodes.len() {
            let node = graph[block].nodes[index];
            if graph[node].op == Op::Load {
                let index = graph[node].data as usize;
                let memory = &mut graph.memories[index];
                if memory.access.spaces == Spaces::GLOBAL && !memory.objects.overlaps(objects) {
                    memory.access.flags |= AccessFlags::UNCLOBBERED;
                }
            }
            objects |= written(graph, node, anywhere);
        }
        graph[block].edges.iter().for_each(|edge| before[edge.to.index()] |= objects);
    }
}

/// The global memory that may change at `node`. Synchronising with the workgroup shows what its other waves wrote,
/// which is anything that the kernel writes `anywhere`.
#[inline]
fn written(graph: &Graph, node: NodeId, anywhere: Objects) -> Objects {
    let may_write = graph[node].flags.contains(NodeFlags::EFFECT) || graph[node].op == Op::InlineAsm;
    if may_write { written_by_effect(graph, node, anywhere) } else { Objects::NONE }
}

fn written_by_effect(graph: &Graph, node: NodeId, anywhere: Objects) -> Objects {
    let (own, access) = match graph[node].op {
        Op::Call | Op::InlineAsm | Op::Machine(Opcode::TENSOR_STORE_FROM_LDS | Opcode::TENSOR_STORE_FROM_LDS_D2) => {
            return Objects::ANY;
        }
        Op::Fence => (Objects::NONE, graph.fences[graph[node].data as usize]),
        op @ (Op::Load | Op::Store | Op::Atomic) => {
            let memory = graph.memory(node);
            let writes = op != Op::Load && memory.access.spaces.contains(Spaces::GLOBAL);
            (if writes { memory.objects } else { Objects::NONE }, memory.access)
        }
        Op::Machine(opcode) if is_barrier(opcode) => return anywhere,
        _ => return Objects::NONE,
    };
    match access.ordering {
        Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic | Ordering::Release => own,
        _ if access.scope <= Scope::Workgroup => own | anywhere,
        _ => Objects::ANY,
    }
}

/// Opcodes are in the order of their names.
fn is_barrier(opcode: Opcode) -> bool {
    (Opcode::S_BARRIER..=Opcode::S_BARRIER_WAIT).contains(&opcode)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_range_of_barriers_holds_every_barrier_and_nothing_else() {
        for opcode in Opcode::all() {
            assert_eq!(is_barrier(opcode), opcode.name().starts_with("S_BARRIER"), "{opcode:?}");
        }
    }
}
