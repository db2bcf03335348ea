//! Loop-invariant code motion: a pure node goes to the preheader of the outermost loop that defines none of its arguments.
//!
//! What is hoisted holds a register through the whole loop. So once a loop is crowded, one instruction that frees no
//! register is cheaper to repeat than to spill.

use crate::{Block, Graph, Layout, NodeFlags, NodeId, Op, Val};

/// The share of the VGPRs that may hold what lives round a loop. The rest is for what one round works out.
const CARRIED_QUARTERS: u32 = 3;
/// Loops further out than this are not counted.
const NEST_DEPTH: usize = 8;

/// Of the `most` VGPRs, those past the `usual` cost extra instructions, and are for loops that need them anyway.
pub fn hoist_invariants(graph: &mut Graph, layout: &Layout, [usual, most]: [u32; 2]) {
    let share = |vgprs: u32| vgprs * CARRIED_QUARTERS / 4;
    let mut held = None;
    for &block in layout.order() {
        let Some(innermost) = layout.loops.header_of(block) else { continue };
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        let mut kept = 0;
        for index in 0..nodes.len() {
            let node = nodes[index];
            let mut header = destination(graph, layout, block, node);
            // A further result is read off its instruction, so it goes wherever that went.
            if header.is_some() && !matches!(graph[node].op, Op::Result(_)) {
                let freed: u32 = graph.args(node).iter().map(|&arg| only_read_dwords(graph, arg)).sum();
                let growth = lane_dwords(graph, node).saturating_sub(freed);
                if growth > 0 {
                    let held = held.get_or_insert_with(|| Held::count(graph, layout, (block, &nodes)));
                    let limit = |to: Block| share(if held.carried[to.index()] > usual { most } else { usual });
                    let has_room = |&to: &Block| held.within(layout, to) + growth <= limit(to);
                    if is_cheap(graph[node].op) {
                        header = header.filter(has_room).or(Some(innermost).filter(has_room));
                    }
                    header.iter().for_each(|header| held.hoisted[header.index()] += growth);
                }
                header = header.filter(|_| graph.may_rewrite());
            }
            if let Some(preheader) = header.map(|header| layout.preheader(header)) {
                graph[node].block = preheader;
                graph[preheader].nodes.push(node);
            } else {
                nodes[kept] = node;
                kept += 1;
            }
        }
        nodes.truncate(kept);
        graph[block].nodes = nodes;
    }
}

/// The header of the outermost loop that the node may leave.
#[inline]
fn destination(graph: &Graph, layout: &Layout, block: Block, node: NodeId) -> Option<Block> {
    let is_here = |arg: &Val| graph[arg.node()].block == block;
    if graph[node].flags.contains(NodeFlags::PINNED) || graph.args(node).iter().any(is_here) {
        return None;
    }
    let latest = graph.args(node).iter().map(|arg| layout.place(graph[arg.node()].block)).max();
    layout.outermost_loop_after(block, latest.unwrap_or(0))
}

fn is_cheap(op: Op) -> bool {
    matches!(op, Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr(_) | Op::SignExtend | Op::Permute)
}

fn lane_dwords(graph: &Graph, node: NodeId) -> u32 {
    if graph[node].varies { graph[node].shape.len().into() } else { 0 }
}

fn only_read_dwords(graph: &Graph, val: Val) -> u32 {
    if val.is_whole() && graph.uses[val.node().index()] == 1 { lane_dwords(graph, val.node()) } else { 0 }
}

/// About how many VGPRs hold what lives round each loop, by its header.
struct Held {
    /// Its parameters and what it reads from outside, with those of the heaviest loop in it.
    carried: Vec<u32>,
    hoisted: Vec<u32>,
}

impl Held {
    fn count(graph: &Graph, layout: &Layout, taken: (Block, &[NodeId])) -> Held {
        let (mut carried, mut inner) = (count_carried(graph, layout, taken), vec![0; graph.blocks.len()]);
        for &header in layout.order().iter().rev().filter(|&&block| layout.loops.is_header(block)) {
            carried[header.index()] += inner[header.index()];
            if let Some(outer) = layout.loops.outer(header) {
                inner[outer.index()] = carried[header.index()].max(inner[outer.index()]);
            }
        }
        Held { carried, hoisted: vec![0; graph.blocks.len()] }
    }

    /// What has left a loop further out lives through this one too.
    fn within(&self, layout: &Layout, header: Block) -> u32 {
        let nest = std::iter::successors(Some(header), |&header| layout.loops.outer(header)).take(NEST_DEPTH);
        self.carried[header.index()] + nest.map(|header| self.hoisted[header.index()]).sum::<u32>()
    }
}

/// Counts the blocks of each loop that are in no loop further in. The nodes of one block are given apart.
fn count_carried(graph: &Graph, layout: &Layout, (taken, nodes): (Block, &[NodeId])) -> Vec<u32> {
    let (mut carried, mut counted_for) = (vec![0; graph.blocks.len()], vec![None; graph.nodes.len()]);
    for &block in layout.order() {
        let Some(header) = layout.loops.header_of(block) else { continue };
        if block == header {
            carried[header.index()] += graph[block].params.iter().map(|&param| lane_dwords(graph, param)).sum::<u32>();
        }
        let own = if block == taken { nodes } else { &graph[block].nodes };
        for source in own.iter().flat_map(|&node| graph.args(node)).map(|arg| arg.node()) {
            let is_outside = graph[source].block != block && !layout.contains(header, graph[source].block);
            if is_outside && counted_for[source.index()].replace(header) != Some(header) {
                carried[header.index()] += lane_dwords(graph, source);
            }
        }
    }
    carried
}
