//! Making nodes and blocks.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use smallvec::smallvec;
use wavec_ir::RewriteLimit;
use wavec_isa::{Modifiers, Opcode, Operation, Target};
use wavec_mir::Location;

use crate::table::NodeTable;
use crate::{Block, BlockData, Edge, Graph, Input, Memory, Node, NodeFlags, NodeId, Op, Shape, Val, Vals};

/// How many loads are searched for one that is repeated.
const RECENT_LOADS: usize = 64;

/// The part of a node that makes it equal to another, less its arguments.
type Head = (Op, Shape, NodeFlags, u64);

/// Leaves out what tells few nodes apart.
#[inline]
fn hash((op, _, _, data): Head, args: &[Val]) -> u32 {
    let mut hasher = FxHasher::default();
    (std::mem::discriminant(&op), data).hash(&mut hasher);
    match args {
        [] => {}
        [a] => a.hash(&mut hasher),
        [a, b] => (a, b).hash(&mut hasher),
        _ => args.hash(&mut hasher),
    }
    hasher.finish() as u32
}

impl Graph {
    /// A graph with an entry block, and room for about `size` nodes.
    pub fn new(target: Target, size: usize) -> Graph {
        let mut graph = Graph {
            target,
            nodes: Vec::with_capacity(size),
            blocks: vec![BlockData::default()],
            memories: Vec::new(),
            fences: Vec::new(),
            calls: Vec::new(),
            asm_operands: Vec::new(),
            uses: Vec::new(),
            reads_low_dword: Vec::new(),
            watched: Vec::new(),
            inputs: Vec::new(),
            args: Vec::with_capacity(2 * size),
            current: Block::ENTRY,
            location: Location::NONE,
            rewrites: RewriteLimit::default(),
            equal_nodes: NodeTable::with_capacity(size),
            recent_loads: Vec::new(),
            open_blocks: Vec::new(),
        };
        graph.enter(Block::ENTRY);
        graph
    }

    /// Frees the table of equal nodes.
    pub fn stop_reusing_nodes(&mut self) {
        self.equal_nodes = NodeTable::with_capacity(0);
    }

    /// A node that is in no block's list yet.
    #[inline(always)]
    pub fn create(&mut self, (op, shape, flags, data): Head, args: &[Val]) -> NodeId {
        let (first_arg, mut varies) = (self.args.len() as u32, flags.contains(NodeFlags::DIVERGENT));
        args.iter().for_each(|arg| varies |= self[arg.node()].varies);
        self.args.extend(args.iter().copied());
        let varies = match op {
            Op::Input(input) => input.is_per_lane(),
            Op::FirstLane | Op::Ballot => false,
            _ => varies,
        };
        self.nodes.push(Node {
            varies,
            op,
            shape,
            flags,
            signed_bits: 64,
            first_arg,
            arg_count: args.len() as u32,
            block: self.current,
            location: self.location,
            data,
            zeros: !shape.mask(),
        });
        NodeId((self.nodes.len() - 1) as u32)
    }

    /// A node that is like no other.
    pub fn append(&mut self, head: Head, args: &[Val]) -> Val {
        let node = self.create(head, args);
        self.blocks[self.current.index()].nodes.push(node);
        if head.2.contains(NodeFlags::EFFECT) || head.0 == Op::InlineAsm {
            self.forget_loads();
        }
        node.val()
    }

    /// A node whose result depends on its arguments alone, or if pinned, on the block's lanes too.
    #[inline(always)]
    pub fn intern(&mut self, head: Head, args: &[Val]) -> Val {
        match *args {
            [] => self.intern_array(head, []),
            [a] => self.intern_array(head, [a]),
            [a, b] => self.intern_array(head, [a, b]),
            _ => self.intern_slice(head, args),
        }
    }

    /// With the number of arguments known, no loop over them is left.
    #[inline(never)]
    fn intern_array<const COUNT: usize>(&mut self, head: Head, args: [Val; COUNT]) -> Val {
        self.find_or_create(head, &args)
    }

    #[inline(never)]
    fn intern_slice(&mut self, head: Head, args: &[Val]) -> Val {
        self.find_or_create(head, args)
    }

    #[inline(always)]
    fn find_or_create(&mut self, head: Head, args: &[Val]) -> Val {
        let Graph { nodes, args: pool, equal_nodes, blocks, current, .. } = self;
        let new = NodeId(nodes.len() as u32);
        let slot = equal_nodes.find_or_insert(
            (new, args),
            || hash(head, args),
            #[inline(always)]
            |id: NodeId| {
                let node = &nodes[id.index()];
                (node.arg_count as usize, node.data) == (args.len(), head.3)
                    && std::iter::zip(args, &pool[node.first_arg as usize..][..args.len()]).all(|(new, old)| new == old)
                    && node.shape == head.1
                    && node.flags == head.2
                    && node.op == head.0
            },
        );
        if let Some(old) = nodes.get(slot.index()) {
            let is_pinned = head.2.contains(NodeFlags::PINNED);
            if old.is_floating() || (if is_pinned { old.block == *current } else { blocks[old.block.index()].is_open })
            {
                return slot.val();
            }
            *slot = new;
        }
        self.create(head, args);
        if self[new].is_floating() {
            self[new].block = Block::ENTRY;
        } else {
            self.blocks[self.current.index()].nodes.push(new);
        }
        new.val()
    }

    #[inline]
    pub fn pure(&mut self, op: Op, shape: Shape, args: &[Val]) -> Val {
        self.intern((op, shape, NodeFlags::empty(), 0), args)
    }

    #[inline]
    pub fn effect(&mut self, op: Op, shape: Shape, data: u64, args: &[Val]) -> Val {
        self.append((op, shape, NodeFlags::EFFECT | NodeFlags::PINNED, data), args)
    }

    pub fn number(&mut self, shape: Shape, bits: u64) -> Val {
        let bits = bits & shape.mask();
        let before = self.nodes.len();
        let val = self.intern((Op::Const, shape, NodeFlags::empty(), bits), &[]);
        if self.nodes.len() == before {
            return val;
        }
        let signed = if shape == Shape::B32 { i64::from(bits as i32) } else { bits as i64 };
        self.assume_signed_bits(val, 65 - (signed ^ signed >> 63).leading_zeros());
        self.assume_zeros(val, !bits)
    }

    #[inline]
    pub fn int(&mut self, bits: u32) -> Val {
        self.number(Shape::B32, bits.into())
    }

    /// A constant as wide as `other`.
    #[inline]
    pub fn like(&mut self, other: Val, bits: u64) -> Val {
        self.number(self.shape(other), bits)
    }

    pub fn truth(&mut self, holds: bool) -> Val {
        self.number(Shape::BOOL, holds.into())
    }

    pub fn undef(&mut self, shape: Shape) -> Val {
        self.pure(Op::Undef, shape, &[])
    }

    pub fn input(&mut self, input: Input) -> Val {
        let is_pointer = matches!(input, Input::DispatchPtr | Input::QueuePtr | Input::KernargPtr);
        let shape = if is_pointer || input == Input::DispatchId { Shape::B64 } else { Shape::B32 };
        let val = self.pure(Op::Input(input), shape, &[]);
        if !self.inputs.contains(&(val.node(), input)) {
            self.inputs.push((val.node(), input));
        }
        self.assume_zeros(val, if is_pointer || input == Input::Frame { 3 } else { 0 })
    }

    /// A vector ALU operation, which selection may still give to the scalar unit.
    pub fn alu(&mut self, operation: Operation, shape: Shape, args: &[Val]) -> Val {
        self.pure(Op::Alu(operation), shape, args)
    }

    pub fn alu_with(&mut self, operation: Operation, shape: Shape, modifiers: Modifiers, args: &[Val]) -> Val {
        self.intern((Op::Alu(operation), shape, NodeFlags::empty(), modifiers.bits()), args)
    }

    /// An instruction that gives nothing, and stays in its place.
    pub fn command(&mut self, opcode: Opcode, args: &[Val]) {
        self.effect(Op::Machine(opcode), Shape::NONE, 0, args);
    }

    pub fn access(&mut self, op: Op, shape: Shape, memory: Memory, args: &[Val]) -> Val {
        let is_effect = op != Op::Load || memory.access.is_ordered();
        let flags = if is_effect { NodeFlags::EFFECT | NodeFlags::PINNED } else { NodeFlags::PINNED };
        self.memories.push(memory);
        self.append((op, shape, flags, self.memories.len() as u64 - 1), args)
    }

    /// A load, or a recent one of the same bytes that nothing since can have written.
    pub fn load(&mut self, shape: Shape, memory: Memory, address: &[Val]) -> Val {
        let is_same = |&&earlier: &&NodeId| {
            let (node, other) = (&self[earlier], self.memory(earlier));
            (other.offset, other.bytes) == (memory.offset, memory.bytes)
                && self.args(earlier) == address
                && (node.block, other.space, other.access, other.policy)
                    == (self.current, memory.space, memory.access, memory.policy)
        };
        let is_plain = !memory.access.is_ordered() && memory.operation.is_none();
        if let Some(&earlier) =
            self.recent_loads.iter().rev().take(RECENT_LOADS).find(is_same).filter(|_| is_plain && self.may_rewrite())
        {
            return earlier.val();
        }
        let load = self.access(Op::Load, shape, memory, address);
        self.recent_loads.extend(is_plain.then_some(load.node()));
        load
    }

    pub fn forget_loads(&mut self) {
        self.recent_loads.clear();
    }

    /// Dword `index` of a value.
    #[inline]
    pub fn dword(&mut self, val: Val, index: u8) -> Val {
        let node = &self[val.node()];
        match node.op {
            _ if self.shape(val) == Shape::B32 => val,
            Op::Tuple => self.arg(val, usize::from(val.offset() + index)),
            Op::Const => self.int((node.data >> (32 * index)) as u32),
            Op::Undef => self.undef(Shape::B32),
            _ => val.part(index, 1),
        }
    }

    #[inline]
    pub fn dwords(&mut self, val: Val) -> Vals {
        let mut dwords = Vals::new();
        self.append_dwords(val, &mut dwords);
        dwords
    }

    pub fn append_dwords(&mut self, val: Val, dwords: &mut Vals) {
        (0..self.shape(val).len()).for_each(|index| dwords.push(self.dword(val, index)));
    }

    #[inline]
    pub fn split(&mut self, val: Val) -> (Val, Val) {
        (self.dword(val, 0), self.dword(val, 1))
    }

    /// One to 32 dwords as one value.
    pub fn tuple(&mut self, parts: &[Val]) -> Val {
        let (first, count) = (parts[0], parts.len() as u8);
        if count == 1 {
            return first;
        }
        let is_run = !first.is_whole()
            && first.offset() + count <= self[first.node()].shape.len()
            && (0..).zip(parts).all(|(index, &part)| part == first.part(index, 1));
        if is_run && count == self[first.node()].shape.len() {
            return first.node().val();
        } else if is_run && count.is_power_of_two() && first.offset() % count.min(4) == 0 {
            return first.part(0, count);
        } else if parts.iter().all(|&part| self.is_undef(part)) {
            return self.undef(Shape::dwords(count));
        }
        let &[low, high] = parts else { return self.pure(Op::Tuple, Shape::dwords(count), parts) };
        if let (Some(low), Some(high)) = (self.constant(low), self.constant(high)) {
            return self.number(Shape::B64, high << 32 | low);
        }
        let pair = self.pure(Op::Tuple, Shape::B64, parts);
        self.assume_zeros(pair, self.zeros(high) << 32 | self.zeros(low) & Shape::B32.mask())
    }

    #[inline]
    pub fn pair(&mut self, low: Val, high: Val) -> Val {
        self.tuple(&[low, high])
    }
}

/// Blocks. They are entered in an order in which each follows its dominators.
impl Graph {
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::from_u32(self.blocks.len() as u32 - 1)
    }

    pub fn new_param(&mut self, block: Block, shape: Shape) -> Val {
        let param = self.create((Op::Param, shape, NodeFlags::PINNED, self[block].params.len() as u64), &[]);
        self[param].block = block;
        self[block].params.push(param);
        param.val()
    }

    /// Goes on in `block`, which every open block must dominate.
    pub fn enter(&mut self, block: Block) {
        self.current = block;
        self[block].is_open = true;
        self.open_blocks.push(block);
    }

    pub fn reserve_in_block(&mut self, nodes: usize) {
        self.blocks[self.current.index()].nodes.reserve(nodes);
    }

    pub fn open_count(&self) -> usize {
        self.open_blocks.len()
    }

    /// Stops reusing the nodes of all but the first `count` open blocks.
    pub fn close_to(&mut self, count: usize) {
        for block in self.open_blocks.drain(count..) {
            self.blocks[block.index()].is_open = false;
        }
    }

    fn pass_guesses(&mut self, edge: &Edge, diverges: bool) {
        for (param, arg) in self.blocks[edge.to.index()].params.iter().zip(&edge.args) {
            self.nodes[param.index()].varies |= diverges || self.nodes[arg.node().index()].varies;
        }
    }

    pub fn jump(&mut self, edge: Edge) {
        self.pass_guesses(&edge, false);
        self.blocks[self.current.index()].edges = smallvec![edge];
    }

    pub fn branch(&mut self, condition: Val, taken: Edge, other: Edge) {
        if let Some(holds) = self.constant(condition) {
            return self.jump(if holds != 0 { taken } else { other });
        }
        if let Some((inverse, _)) = self.with_constant(condition, Op::Xor) {
            return self.branch(inverse, other, taken);
        }
        if taken.to == other.to {
            let args = std::iter::zip(taken.args, other.args).map(|(a, b)| self.select(condition, a, b)).collect();
            return self.jump(Edge { to: taken.to, args });
        }
        for edge in [&taken, &other] {
            self.pass_guesses(edge, self[condition.node()].varies);
        }
        let block = &mut self.blocks[self.current.index()];
        (block.condition, block.edges) = (Some(condition), smallvec![taken, other]);
    }

    /// Runs one of two pieces of code, which give values of the same shapes.
    pub fn either(
        &mut self,
        condition: Val,
        then: impl FnOnce(&mut Graph) -> Vals,
        otherwise: impl FnOnce(&mut Graph) -> Vals,
    ) -> Vals {
        let [first, second, join] = [(); 3].map(|()| self.new_block());
        self.branch(condition, Edge::new(first, &[]), Edge::new(second, &[]));
        let open = self.open_count();
        self.enter(first);
        let results = then(self);
        self.jump(Edge::new(join, &results));
        self.close_to(open);
        self.enter(second);
        let results = otherwise(self);
        self.jump(Edge::new(join, &results));
        self.close_to(open);
        self.enter(join);
        results.iter().map(|&result| self.new_param(join, self.shape(result))).collect()
    }

    /// Runs `body` at least once. It gives the next state, and whether to go round again. Returns the last state.
    pub fn repeat(&mut self, state: &[Val], body: impl FnOnce(&mut Graph, &[Val]) -> (Vals, Val)) -> Vals {
        let [header, exit] = [(); 2].map(|()| self.new_block());
        let params: Vals = state.iter().map(|&val| self.new_param(header, self.shape(val))).collect();
        self.jump(Edge::new(header, state));
        self.enter(header);
        let (next, again) = body(self, &params);
        self.branch(again, Edge::new(header, &next), Edge::new(exit, &[]));
        self.enter(exit);
        next
    }
}
