//! Loop-closed SSA: a value is read outside its loop through a `LoopExit`, since lanes may leave in different rounds.

use rustc_hash::FxHashMap;

use crate::{Block, Graph, Layout, NodeFlags, Op, Val};

pub fn close_loops(graph: &mut Graph, layout: &Layout) {
    let mut exits = FxHashMap::default();
    let mut read_in = |graph: &mut Graph, val: Val, block: Block| {
        let (node, source) = (val.node(), graph[val.node()].block);
        let Some(header) = layout.outermost_loop_left(source, block) else { return val };
        let exit = *exits.entry((node, header)).or_insert_with(|| {
            (graph.current, graph.location) = (source, graph[node].location);
            let head = (Op::LoopExit, graph[node].shape, NodeFlags::PINNED, header.as_u32().into());
            let exit = graph.append(head, &[node.val()]);
            graph[exit.node()].zeros = graph[node].zeros;
            graph.uses.push(0);
            exit
        });
        graph.uses[exit.node().index()] += 1;
        val.part_dwords().map_or(exit, |dwords| exit.part(val.offset(), dwords))
    };
    for &block in layout.order().iter().skip_while(|&&block| layout.loops.depth(block) == 0) {
        for index in 0..graph[block].nodes.len() {
            for arg in graph[graph[block].nodes[index]].arg_range() {
                if ![block, Block::ENTRY].contains(&graph[graph.args[arg].node()].block) {
                    graph.args[arg] = read_in(graph, graph.args[arg], block);
                }
            }
        }
        let mut edges = std::mem::take(&mut graph[block].edges);
        for arg in edges.iter_mut().flat_map(|edge| &mut edge.args) {
            *arg = read_in(graph, *arg, block);
        }
        graph[block].edges = edges;
        graph[block].condition = graph[block].condition.map(|condition| read_in(graph, condition, block));
    }
}
