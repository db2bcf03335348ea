//! Steps each loop counter after its last use. It can then keep its register, and the back edge needs no copy.

use crate::{Graph, Layout, NodeId, Op, Val};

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
        if !steps.is_empty() {
            steps.sort_unstable();
            graph[block].nodes.retain(|node| steps.binary_search(node).is_err());
            graph[block].nodes.append(&mut steps);
        }
    }
}
