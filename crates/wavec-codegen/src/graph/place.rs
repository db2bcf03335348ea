//! Settles which nodes exist and where.
//!
//! Drops dead nodes and parameters, hoists out of loops what does not change in them, and counts uses. A value that is
//! read outside its loop is then read through an `Escape`, since lanes may leave the loop in different rounds.

use rustc_hash::FxHashMap;

use super::sink::sink_users_of_masked_loads;
use super::{Block, Graph, Layout, NodeFlags, NodeId, Op, Val};

pub fn place_nodes(graph: &mut Graph, layout: &Layout) {
    count_uses(graph, layout);
    drop_dead(graph, layout);
    sink_users_of_masked_loads(graph, layout);
    if layout.order().iter().any(|&block| layout.loops.is_header(block)) {
        hoist(graph, layout);
        step_last(graph, layout);
        add_escapes(graph, layout);
    }
}

fn count_uses(graph: &mut Graph, layout: &Layout) {
    let mut uses = vec![0; graph.nodes.len()];
    let mut work = Vec::new();
    let mut reads_low_dword = vec![false; graph.nodes.len()];
    let mut read = |val: Val, work: &mut Vec<NodeId>| {
        let node = val.node();
        reads_low_dword[node.index()] |= val.offset() == 0;
        uses[node.index()] += 1;
        if uses[node.index()] == 1 && !graph[node].flags.contains(NodeFlags::EFFECT) {
            work.push(node);
        }
    };
    for &block in layout.order() {
        work.extend(graph[block].nodes.iter().filter(|&&node| graph[node].flags.contains(NodeFlags::EFFECT)));
        graph[block].condition.into_iter().for_each(|condition| read(condition, &mut work));
    }
    while let Some(node) = work.pop() {
        graph.args(node).iter().for_each(|&arg| read(arg, &mut work));
        if graph[node].op == Op::Param {
            let block = graph[node].block;
            for edge in layout.cfg.predecessors(block).iter().flat_map(|&from| &graph[from].edges) {
                if edge.to == block {
                    read(edge.args[graph[node].data as usize], &mut work);
                }
            }
        }
    }
    (graph.uses, graph.reads_low_dword) = (uses, reads_low_dword);
}

fn drop_dead(graph: &mut Graph, layout: &Layout) {
    let Graph { nodes, blocks, uses, .. } = graph;
    let is_live = |node: &NodeId| uses[node.index()] > 0 || nodes[node.index()].flags.contains(NodeFlags::EFFECT);
    for block in layout.order().iter().map(|block| block.index()) {
        let mut edges = std::mem::take(&mut blocks[block].edges);
        for edge in &mut edges {
            let mut params = blocks[edge.to.index()].params.iter();
            edge.args.retain(|_| params.next().is_some_and(is_live));
        }
        blocks[block].edges = edges;
        blocks[block].nodes.retain(is_live);
    }
    for block in layout.order() {
        blocks[block.index()].params.retain(is_live);
    }
}

fn hoist(graph: &mut Graph, layout: &Layout) {
    for &block in layout.order().iter().filter(|&&block| layout.loops.depth(block) > 0) {
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&node| {
            let is_here = |arg: &Val| graph[arg.node()].block == block;
            if graph[node].flags.contains(NodeFlags::PINNED) || graph.args(node).iter().any(is_here) {
                return true;
            }
            let latest = graph.args(node).iter().map(|arg| layout.place(graph[arg.node()].block)).max();
            let Some(header) = layout.outermost_loop_after(block, latest.unwrap_or(0)) else { return true };
            let preheader = layout.preheader(header);
            graph[node].block = preheader;
            graph[preheader].nodes.push(node);
            false
        });
        graph[block].nodes = nodes;
    }
}

/// A counter that is stepped after its last use can keep its register, so the back edge needs no copy.
fn step_last(graph: &mut Graph, layout: &Layout) {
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

fn add_escapes(graph: &mut Graph, layout: &Layout) {
    let mut escapes = FxHashMap::default();
    let mut read_in = |graph: &mut Graph, val: Val, block: Block| {
        let (node, home) = (val.node(), graph[val.node()].block);
        let Some(header) = layout.outermost_loop_left(home, block) else { return val };
        let escape = *escapes.entry((node, header)).or_insert_with(|| {
            (graph.current, graph.location) = (home, graph[node].location);
            let head = (Op::Escape, graph[node].shape, NodeFlags::PINNED, header.as_u32().into());
            let escape = graph.append(head, &[node.val()]);
            graph[escape.node()].zeros = graph[node].zeros;
            graph.uses.push(0);
            escape
        });
        graph.uses[escape.node().index()] += 1;
        val.part_dwords().map_or(escape, |dwords| escape.part(val.offset(), dwords))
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
