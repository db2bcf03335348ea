//! Loop-invariant code motion: a pure node goes to the preheader of the outermost loop that defines none of its arguments.

use crate::{Graph, Layout, NodeFlags, Val};

pub fn hoist_invariants(graph: &mut Graph, layout: &Layout) {
    for &block in layout.order().iter().filter(|&&block| layout.loops.depth(block) > 0) {
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&node| {
            let is_here = |arg: &Val| graph[arg.node()].block == block;
            if graph[node].flags.contains(NodeFlags::PINNED) || graph.args(node).iter().any(is_here) {
                return true;
            }
            let latest = graph.args(node).iter().map(|arg| layout.place(graph[arg.node()].block)).max();
            let header = layout.outermost_loop_after(block, latest.unwrap_or(0));
            // A further result is read off its instruction, so it goes wherever that went.
            let must_follow = matches!(graph[node].op, crate::Op::Result(_));
            let Some(header) = header.filter(|_| must_follow || graph.may_rewrite()) else { return true };
            let preheader = layout.preheader(header);
            graph[node].block = preheader;
            graph[preheader].nodes.push(node);
            false
        });
        graph[block].nodes = nodes;
    }
}
