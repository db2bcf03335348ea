//! Puts off arithmetic on what a masked load gave, so that the next masked loads start before it has to wait.
//!
//! Needs a graph without dead nodes. The scheduler cannot do this, since each masked load has a block of its own. A node
//! moves down to the last block of its loop that comes before all its users.

use crate::{Block, Graph, Layout, NodeFlags, NodeId, Op, Val};

/// In blocks, two for each load. It bounds the loaded values that wait in registers.
const REACH: u32 = 48;

pub fn sink_users_of_masked_loads(graph: &mut Graph, layout: &Layout) {
    let Some(is_late) = find_late_nodes(graph, layout) else { return };
    let mut wanted: Vec<Option<Block>> = vec![None; graph.nodes.len()];
    let want = |wanted: &mut [Option<Block>], val: Val, block: Block| {
        if is_late[val.node().index()] {
            let slot = &mut wanted[val.node().index()];
            *slot = Some(slot.map_or(block, |other| common_parent(layout, other, block)));
        }
    };
    let mut arrivals: Vec<Vec<NodeId>> = vec![Vec::new(); graph.blocks.len()];
    for &block in layout.order().iter().rev() {
        let passed = graph[block].edges.iter().flat_map(|edge| &edge.args);
        passed.chain(&graph[block].condition).for_each(|&val| want(&mut wanted, val, block));
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        for &node in nodes.iter().rev() {
            let is_near = |&to: &Block| {
                layout.place(to).wrapping_sub(layout.place(block)) <= REACH
                    && layout.tree.dominates(block, to)
                    && layout.loops.header_of(to) == layout.loops.header_of(block)
            };
            let destination =
                wanted[node.index()].filter(|to| *to != block && is_near(to) && graph.may_rewrite()).unwrap_or(block);
            if destination != block {
                graph[node].block = destination;
                arrivals[destination.index()].push(node);
            }
            // An instruction that reads across lanes may count on those that are inactive where it stands.
            let reader =
                if matches!(graph[node].op, Op::Machine(_) | Op::InlineAsm) { Block::ENTRY } else { destination };
            graph.args(node).iter().for_each(|&arg| want(&mut wanted, arg, reader));
        }
        nodes.retain(|&node| graph[node].block == block);
        graph[block].nodes = nodes;
    }
    for (block, arrived) in graph.blocks.iter_mut().zip(arrivals) {
        block.nodes.splice(..0, arrived.into_iter().rev());
    }
}

/// The pure nodes that wait for a load from another block. `None` if there are not two such loads to overlap.
fn find_late_nodes(graph: &Graph, layout: &Layout) -> Option<Vec<bool>> {
    let mut loaded = Vec::new();
    for &block in layout.order() {
        let [edge] = &graph[block].edges[..] else { continue };
        for (&param, arg) in graph[edge.to].params.iter().zip(&edge.args) {
            let source = &graph[arg.node()];
            if source.op == Op::Load && source.block == block && source.varies && !layout.loops.is_header(edge.to) {
                loaded.push(param);
            }
        }
    }
    if loaded.len() < 2 {
        return None;
    }
    let mut is_late = vec![false; graph.nodes.len()];
    loaded.iter().for_each(|param| is_late[param.index()] = true);
    for &node in layout.order().iter().flat_map(|&block| &graph[block].nodes) {
        let is_free = !graph[node].flags.contains(NodeFlags::PINNED) && !matches!(graph[node].op, Op::Result(_));
        is_late[node.index()] = is_free && graph.args(node).iter().any(|arg| is_late[arg.node().index()]);
    }
    Some(is_late)
}

/// The search is bounded: from further away, the entry will do.
fn common_parent(layout: &Layout, a: Block, b: Block) -> Block {
    let above = std::iter::successors(Some(b), |&block| Some(layout.tree.parent(block)));
    above.take(REACH as usize).find(|&block| layout.tree.dominates(block, a)).unwrap_or(Block::ENTRY)
}
