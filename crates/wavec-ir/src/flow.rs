//! Facts about any graph of blocks: edges, dominators and loops. Unreachable blocks have no edges here.

use std::ops::Range;

use crate::{Block, Function};

const NONE: u32 = u32::MAX;

/// The reachable blocks, and the edges into them.
#[derive(Clone, Debug)]
pub struct Cfg {
    /// The reachable blocks, in reverse postorder. Where there is a choice, a first successor comes first.
    pub order: Vec<Block>,
    rank: Vec<u32>,
    /// The blocks as the search met them, each with its parent's place in this list.
    search: Vec<(Block, u32)>,
    predecessor_starts: Vec<u32>,
    predecessors: Vec<Block>,
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        Cfg::new(function.block_count(), |block| function.successors(block).iter().copied())
    }

    pub fn new<I: Iterator<Item = Block>>(count: usize, successors: impl Fn(Block) -> I) -> Cfg {
        let (mut order, mut search) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut rank, mut starts) = (vec![NONE; count], vec![0u32; count + 2]);
        // Successors are asked for once, and kept here. `spans` has their ranges, in postorder.
        let (mut targets, mut spans) = (Vec::with_capacity(2 * count), Vec::with_capacity(count));
        // A block's place in `search`, its targets, and the end of those that are still to be tried.
        let mut stack: Vec<(u32, Range<u32>, u32)> = Vec::new();
        let mut met = Some((Block::ENTRY, 0));
        loop {
            if let Some((block, parent)) = met.take() {
                let first = targets.len() as u32;
                successors(block).for_each(|next| targets.push(next));
                stack.push((search.len() as u32, first..targets.len() as u32, targets.len() as u32));
                search.push((block, parent));
                rank[block.index()] = 0;
            }
            let Some((place, span, untried)) = stack.last_mut() else { break };
            if *untried == span.start {
                order.push(search[*place as usize].0);
                spans.push(span.clone());
                stack.pop();
                continue;
            }
            *untried -= 1;
            let next = targets[*untried as usize];
            starts[next.index() + 2] += 1;
            met = (rank[next.index()] == NONE).then_some((next, *place));
        }
        order.reverse();
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut predecessors = vec![Block::ENTRY; starts[count + 1] as usize];
        for ((place, &block), span) in (0..).zip(&order).zip(spans.iter().rev()) {
            rank[block.index()] = place;
            for next in &targets[span.start as usize..span.end as usize] {
                predecessors[starts[next.index() + 1] as usize] = block;
                starts[next.index() + 1] += 1;
            }
        }
        Cfg { order, rank, search, predecessor_starts: starts, predecessors }
    }

    /// The size of a table indexed by [`Block`].
    pub fn block_count(&self) -> usize {
        self.rank.len()
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block.index()] != NONE
    }

    /// A reachable block's place in `order`.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block.index()]
    }

    /// One for each edge from a reachable block, in `order`.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let starts = &self.predecessor_starts[block.index()..];
        &self.predecessors[starts[0] as usize..starts[1] as usize]
    }
}

/// The dominator tree, by semi-dominators and nearest common ancestors (Georgiadis, 2005).
#[derive(Clone, Debug)]
pub struct Dominators {
    /// A walk of the tree from the top. Siblings keep the order of [`Cfg::order`].
    pub preorder: Vec<Block>,
    parents: Vec<Block>,
    /// Each block's place in `preorder`, and the size of its subtree.
    spans: Vec<(u32, u32)>,
}

/// A block in the search for dominators. Each field is a place in `Cfg::search`.
#[derive(Clone, Copy)]
struct Vertex {
    parent: u32,
    ancestor: u32,
    semi: u32,
    least: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut number = vec![0; cfg.block_count()];
        for (index, (block, _)) in (0..).zip(&cfg.search) {
            number[block.index()] = index;
        }
        let vertex = |(index, &(_, parent))| Vertex { parent, ancestor: parent, semi: index, least: index };
        let (mut vertices, mut path) = (Vec::from_iter((0..).zip(&cfg.search).map(vertex)), Vec::new());
        for index in (1..vertices.len() as u32).rev() {
            let mut semi = index;
            for predecessor in cfg.predecessors(cfg.search[index as usize].0) {
                let start = number[predecessor.index()];
                let mut top = start;
                while top > index {
                    path.push(top as usize);
                    top = vertices[top as usize].ancestor;
                }
                let mut lowest = NONE;
                while let Some(step) = path.pop() {
                    lowest = lowest.min(vertices[step].least);
                    (vertices[step].least, vertices[step].ancestor) = (lowest, top);
                }
                semi = semi.min(if start > index { lowest } else { start });
            }
            vertices[index as usize] = Vertex { semi, least: semi, ..vertices[index as usize] };
        }
        let mut parents = vec![Block::ENTRY; cfg.block_count()];
        for index in 1..vertices.len() {
            let Vertex { mut parent, semi, .. } = vertices[index];
            while parent > semi {
                parent = vertices[parent as usize].parent;
            }
            vertices[index].parent = parent;
            parents[cfg.search[index].0.index()] = cfg.search[parent as usize].0;
        }
        Dominators::from_parents(&cfg.order, parents)
    }

    /// Any tree over `order`, in which a parent comes before its children.
    pub fn from_parents(order: &[Block], parents: Vec<Block>) -> Dominators {
        let mut spans = vec![(0, 0); parents.len()];
        for &block in order.iter().rev() {
            spans[block.index()].1 += 1;
            if block != Block::ENTRY {
                spans[parents[block.index()].index()].1 += spans[block.index()].1;
            }
        }
        let mut next_child = vec![1; parents.len()];
        let mut preorder = vec![Block::ENTRY; order.len()];
        for &block in &order[1..] {
            let parent = parents[block.index()].index();
            let place = next_child[parent];
            next_child[parent] += spans[block.index()].1;
            next_child[block.index()] = place + 1;
            spans[block.index()].0 = place;
            preorder[place as usize] = block;
        }
        Dominators { preorder, parents, spans }
    }

    /// The immediate dominator. The entry is its own.
    #[inline]
    pub fn parent(&self, block: Block) -> Block {
        self.parents[block.index()]
    }

    /// A reachable block's place in `preorder`.
    #[inline]
    pub fn place(&self, block: Block) -> u32 {
        self.spans[block.index()].0
    }

    /// Every block dominates itself. `below` must be reachable.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (first, size) = self.spans[above.index()];
        self.place(below).wrapping_sub(first) < size
    }

    /// For each block, the joins at which its dominance ends.
    pub fn frontiers(&self, cfg: &Cfg) -> Vec<smallvec::SmallVec<[Block; 2]>> {
        let mut frontiers = vec![smallvec::SmallVec::new(); cfg.block_count()];
        for &join in &cfg.order {
            for &from in cfg.predecessors(join) {
                let mut runner = from;
                while runner != self.parent(join) && frontiers[runner.index()].last() != Some(&join) {
                    frontiers[runner.index()].push(join);
                    runner = self.parent(runner);
                }
            }
        }
        frontiers
    }
}

/// The natural loops, each named by its header.
#[derive(Clone, Debug)]
pub struct Loops {
    /// Some cycle has two entries. It is not among the loops.
    pub is_irreducible: bool,
    innermost: Vec<u32>,
    outer: Vec<u32>,
    depths: Vec<u32>,
    /// For each header, a loop further out, so placed that a search of the nest takes a logarithm of its depth (Myers,
    /// "An Applicative Random-Access Stack", 1983).
    skips: Vec<u32>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let count = cfg.block_count();
        let (mut innermost, mut outer) = (vec![NONE; count], vec![NONE; count]);
        // The outermost header found so far, so that an inner loop is crossed in one step.
        let mut merged: Vec<u32> = (0..count as u32).collect();
        let mut is_irreducible = false;
        let mut work = Vec::new();
        for &header in cfg.order.iter().rev() {
            for &latch in cfg.predecessors(header).iter().filter(|&&from| cfg.rank(from) >= cfg.rank(header)) {
                if dominators.dominates(header, latch) {
                    innermost[header.index()] = header.as_u32();
                    work.push(latch);
                } else {
                    is_irreducible = true;
                }
            }
            while let Some(block) = work.pop() {
                let mut top = block.index();
                while merged[top] as usize != top {
                    merged[top] = merged[merged[top] as usize];
                    top = merged[top] as usize;
                }
                if top != header.index() {
                    merged[top] = header.as_u32();
                    *(if innermost[top] == NONE { &mut innermost[top] } else { &mut outer[top] }) = header.as_u32();
                    work.extend_from_slice(cfg.predecessors(Block::from_u32(top as u32)));
                }
            }
        }
        let (mut depths, mut skips) = (vec![0; count], vec![NONE; count]);
        for block in cfg.order.iter().map(|block| block.index()) {
            let depth_of = |header: u32| depths.get(header as usize).copied().unwrap_or(0);
            let is_header = innermost[block] as usize == block;
            if is_header {
                let skip_of = |header: u32| skips.get(header as usize).copied().unwrap_or(NONE);
                let (near, far) = (skip_of(outer[block]), skip_of(skip_of(outer[block])));
                let are_even = depth_of(outer[block]) - depth_of(near) == depth_of(near) - depth_of(far);
                skips[block] = if are_even { far } else { outer[block] };
            }
            depths[block] = if is_header { depth_of(outer[block]) + 1 } else { depth_of(innermost[block]) };
        }
        Loops { is_irreducible, innermost, outer, depths, skips }
    }

    /// The header of the innermost loop that holds `block`.
    #[inline]
    pub fn header_of(&self, block: Block) -> Option<Block> {
        Some(self.innermost[block.index()]).filter(|&header| header != NONE).map(Block::from_u32)
    }

    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.innermost[block.index()] == block.as_u32()
    }

    /// The header of the next loop out.
    #[inline]
    pub fn outer(&self, header: Block) -> Option<Block> {
        Some(self.outer[header.index()]).filter(|&header| header != NONE).map(Block::from_u32)
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.depths[block.index()]
    }

    /// The headers of the loops that hold `block`, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.header_of(block), |&header| self.outer(header))
    }

    /// The outermost loop round `block` that passes `test`. If one passes, those inside it must too.
    pub fn outermost(&self, block: Block, test: impl Fn(Block) -> bool) -> Option<Block> {
        let passes = |header: &u32| *header != NONE && test(Block::from_u32(*header));
        let mut header = Some(self.innermost[block.index()]).filter(passes)?;
        while let Some(next) = [self.skips[header as usize], self.outer[header as usize]].into_iter().find(passes) {
            header = next;
        }
        Some(Block::from_u32(header))
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.outermost(block, |inner| self.depth(inner) >= self.depth(header)) == Some(header)
    }
}
