//! Steps each loop counter after its last use. It can then keep its register, and the back edge needs no copy.
//! A sum that some rounds reset is stepped late too.

use crate::{Block, Graph, Layout, NodeFlags, NodeId, Op, Val};

pub fn sink_increments(graph: &mut Graph, layout: &Layout) {
    for &block in layout.order() {
        let Some(header) = layout.loops.header_of(block) else { continue };
        let Some(back) = graph[block].edges.iter().find(|edge| edge.to == header) else { continue };
        let is_step = |&(&param, arg): &(&NodeId, &Val)| {
            let is_own = graph[arg.node()].block == block && graph.uses[arg.node().index()] == 1;
            is_own && graph.op(*arg) == Op::Add && graph.uses[param.index()] > 1 && {
                let (a, b) = (graph.arg(*arg, 0), graph.arg(*arg, 1));
                let is_fixed = |step: Val| !layout.contains(header, graph[step.node()].block);
                a == param.val() && is_fixed(b) || b == param.val() && is_fixed(a)
            }
        };
        let mut steps: Vec<NodeId> =
            graph[header].params.iter().zip(&back.args).filter(is_step).map(|step| step.1.node()).collect();
        steps.extend(resets(graph, layout, block));
        if !steps.is_empty() {
            steps.sort_unstable();
            let mut sources: Vec<_> =
                steps.iter().map(|&node| std::mem::replace(&mut graph[node].block, block)).collect();
            sources.sort_unstable();
            sources.dedup();
            sources.into_iter().for_each(|from| graph[from].nodes.retain(|node| steps.binary_search(node).is_err()));
            graph[block].nodes.append(&mut steps);
        }
    }
}

/// The choices between a constant and a value with other uses, made earlier in the loop, that only the latch's edges read.
fn resets(graph: &Graph, layout: &Layout, latch: Block) -> Vec<NodeId> {
    let is_reset = |&node: &NodeId| {
        let arms = || graph.args(node)[1..].iter().copied();
        graph[node].op == Op::Select
            && graph[node].block != latch
            && layout.loops.header_of(graph[node].block) == layout.loops.header_of(latch)
            && !graph[node].flags.contains(NodeFlags::PINNED)
            && arms().any(|arm| graph.constant(arm).is_some())
            && arms().any(|arm| graph.constant(arm).is_none() && graph.uses[arm.node().index()] > 1)
    };
    let passed = graph[latch].edges.iter().flat_map(|edge| &edge.args).map(|arg| arg.node());
    let mut reads: Vec<NodeId> = passed.filter(is_reset).collect();
    reads.sort_unstable();
    let are_all = |reads: &&[NodeId]| reads.len() == graph.uses[reads[0].index()] as usize;
    reads.chunk_by(NodeId::eq).filter(are_all).map(|reads| reads[0]).collect()
}
