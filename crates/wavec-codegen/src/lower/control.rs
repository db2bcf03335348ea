//! Blocks, phis and terminators. All returns meet in one exit block.

use smallvec::SmallVec;
use wavec_graph::{Edge, Shape, Sign, Val, Vals};
use wavec_ir::{Block, Cfg, Inst, Opcode, Predicate, Type, Value};

use super::Lowerer;
use super::int::Int;
use super::values::{Elements, Leaf};
use crate::Result;

/// A switch with more cases than this starts with a binary search.
const MOST_CHAINED_CASES: usize = 4;

#[derive(Default)]
pub struct Control {
    /// For each IR block, where its graph starts.
    heads: Vec<Block>,
    /// For each IR block, its successors that have phis, each with the block's place in their first phi.
    phi_places: Vec<SmallVec<[(Block, u32); 2]>>,
    /// A block with one predecessor gets its phis' values directly.
    has_one_edge: Vec<bool>,
    needs_exit: bool,
    exit: Option<Block>,
    /// The function has one `ret`, and no other end.
    pub has_one_end: bool,
}

/// Several cases in a row that go to one block.
struct Case {
    first: Value,
    /// With the sign bit flipped, so that small negative numbers are next to zero.
    key: u64,
    count: u64,
    target: Block,
}

impl Lowerer<'_> {
    pub fn prepare_blocks(&mut self, cfg: &Cfg) {
        let (body, count) = (self.body, self.body.block_count());
        self.control.heads = vec![Block::ENTRY; count];
        self.control.phi_places = vec![SmallVec::new(); count];
        self.control.has_one_edge = body.blocks().map(|block| cfg.predecessors(block).len() == 1).collect();
        let ends = cfg.order.iter().filter(|&&block| body.successors(block).is_empty() && !self.is_dead_end(block));
        self.control.has_one_end = ends.count() == 1;
        self.control.needs_exit = cfg.order.iter().filter(|&&block| body.successors(block).is_empty()).count() > 1;
        for &block in &cfg.order[1..] {
            let head = self.graph.new_block();
            self.control.heads[block.index()] = head;
            for &first in body.phis(block).iter().take(1) {
                for (place, from) in (0..).zip(body.block_operands(first)) {
                    self.control.phi_places[from.index()].push((block, place));
                }
            }
            for &phi in body.phis(block).iter().filter(|_| cfg.predecessors(block).len() > 1) {
                self.add_params(head, body[phi].ty);
            }
        }
        self.control.phi_places.iter_mut().for_each(|places| places.sort_unstable());
    }

    fn is_dead_end(&self, block: Block) -> bool {
        block != Block::ENTRY && self.body[self.body.insts(block)[0]].opcode == Opcode::Unreachable
    }

    /// Vectors of small elements cross edges packed.
    fn add_params(&mut self, block: Block, ty: Type) {
        for Leaf { elements, .. } in self.leaves(ty) {
            let shape = if elements.is_packed() { Shape::B32 } else { elements.shape() };
            for _ in 0..param_count(elements) {
                self.graph.new_param(block, shape);
            }
        }
    }

    fn add_args(&mut self, args: &mut Vec<Val>, value: Value) {
        let scalars = self.get(value);
        if scalars.len() == 1 {
            return args.push(scalars[0]);
        }
        let mut rest = &scalars[..];
        for leaf in self.leaves(self.type_of(value)) {
            let own = leaf.take(&mut rest);
            args.extend(if leaf.elements.is_packed() { leaf.elements.pack(&mut self.graph, own) } else { own.into() });
        }
    }

    fn take_params(&mut self, params: &mut &[Val], ty: Type) -> Vals {
        let mut scalars = Vals::new();
        for Leaf { elements, .. } in self.leaves(ty) {
            let own = params.split_off(..param_count(elements)).unwrap_or_default();
            scalars.extend(if elements.is_packed() { elements.unpack(&mut self.graph, own) } else { own.into() });
        }
        scalars
    }

    fn params(&self, head: Block) -> Vec<Val> {
        self.graph[head].params.iter().map(|param| param.val()).collect()
    }

    pub fn enter_block(&mut self, block: Block) {
        let head = self.control.heads[block.index()];
        self.graph.enter(head);
        if !self.control.has_one_edge[block.index()] {
            let params = self.params(head);
            let mut rest = &params[..];
            for &phi in self.body.phis(block) {
                let scalars = self.take_params(&mut rest, self.body[phi].ty);
                self.define(phi.into(), &scalars);
            }
        }
    }

    fn edge(&mut self, from: Block, to: Block) -> Edge {
        let body = self.body;
        let places = &self.control.phi_places[from.index()];
        let usual = places.get(places.partition_point(|place| place.0 < to)).map_or(0, |place| place.1 as usize);
        let mut args = Vec::with_capacity(self.graph[self.control.heads[to.index()]].params.len());
        for &phi in body.phis(to) {
            let is_usual = body.block_operands(phi).get(usual) == Some(&from);
            let Some(value) = (if is_usual { Some(body.operand(phi, usual)) } else { body.phi_value(phi, from) })
            else {
                continue;
            };
            if self.control.has_one_edge[to.index()] {
                let scalars = self.get(value);
                self.define(phi.into(), &scalars);
            } else {
                self.add_args(&mut args, value);
            }
        }
        Edge { to: self.control.heads[to.index()], args }
    }

    pub fn lower_terminator(&mut self, block: Block, inst: Inst) -> Result<()> {
        let (operands, targets) = (self.body.operands(inst), self.body.block_operands(inst));
        match self.body[inst].opcode {
            Opcode::Br => {
                let edge = self.edge(block, targets[0]);
                self.graph.jump(edge);
            }
            Opcode::CondBr => {
                let condition = match [0, 1].map(|index| self.is_dead_end(targets[index])) {
                    [false, false] => self.one(operands[0]),
                    [_, other_is_dead] => self.graph.truth(other_is_dead),
                };
                let (taken, other) = (self.edge(block, targets[0]), self.edge(block, targets[1]));
                self.graph.branch(condition, taken, other);
            }
            Opcode::Switch => self.switch(block, inst),
            _ if !self.control.needs_exit => {
                let scalars = match operands.first() {
                    Some(&value) => self.get(value),
                    None => self.blank(self.result_type(), false),
                };
                self.lower_return(&scalars)?;
            }
            _ => self.jump_to_exit(operands.first().copied()),
        }
        Ok(())
    }

    fn switch(&mut self, block: Block, inst: Inst) {
        let selector = self.int(self.body.operand(inst, 0));
        let mut cases: Vec<Case> = Vec::new();
        for (first, target) in self.body.switch_cases(inst) {
            let key = self.module.as_signed(first).map_or(0, |number| number as u64 ^ 1 << 63);
            cases.push(Case { first, key, count: 1, target });
        }
        cases.sort_by_key(|case| case.key);
        cases.dedup_by(|next, run| {
            let follows = !selector.is_wide() && next.target == run.target && next.key == run.key + run.count;
            run.count += u64::from(follows);
            follows
        });
        let default = self.body.block_operands(inst)[0];
        let default = (cases.is_empty() || !self.is_dead_end(default)).then(|| self.edge(block, default));
        let edges: Vec<Edge> = cases.iter().map(|case| self.edge(block, case.target)).collect();
        let selector = selector.clean(&mut self.graph, Sign::Signed);

        let open = self.graph.open_count();
        let mut pending = vec![(self.graph.current, 0..cases.len())];
        while let Some((start, range)) = pending.pop() {
            self.graph.current = start;
            if range.len() > MOST_CHAINED_CASES && !selector.is_wide() {
                let middle = range.start + range.len() / 2;
                let bound = self.int(cases[middle].first);
                let is_below = selector.less(&mut self.graph, &bound, Sign::Signed);
                let [below, above] = [(); 2].map(|()| self.graph.new_block());
                self.graph.branch(is_below, Edge::new(below, &[]), Edge::new(above, &[]));
                pending.extend([(above, middle..range.end), (below, range.start..middle)]);
                continue;
            }
            let (tested, otherwise) = match &default {
                Some(default) => (range, default.clone()),
                None => (range.start..range.end - 1, edges[range.end - 1].clone()),
            };
            if tested.is_empty() {
                self.graph.jump(otherwise.clone());
            }
            for index in tested.clone() {
                let matches = self.is_in_case(&selector, &cases[index]);
                let other =
                    if index + 1 == tested.end { otherwise.clone() } else { Edge::new(self.graph.new_block(), &[]) };
                let next = other.to;
                self.graph.branch(matches, edges[index].clone(), other);
                self.graph.current = next;
            }
        }
        self.graph.close_to(open);
    }

    fn is_in_case(&mut self, selector: &Int, case: &Case) -> Val {
        let (first, graph) = (self.int(case.first), &mut self.graph);
        if case.count == 1 {
            let first = first.clean(graph, Sign::Signed);
            return selector.compare(graph, Predicate::Eq, &first);
        }
        let span = first.like(graph, case.count as i64 - 1);
        selector.sub(graph, &first).compare(graph, Predicate::Ule, &span)
    }

    pub fn result_type(&self) -> Type {
        self.module.types.signature(self.module[self.global].value_type).map_or(Type::VOID, |signature| signature.0)
    }

    /// `unreachable` returns too, so that no lane is left waiting.
    fn jump_to_exit(&mut self, value: Option<Value>) {
        let exit = self.control.exit.unwrap_or_else(|| {
            let exit = self.graph.new_block();
            self.add_params(exit, self.result_type());
            exit
        });
        self.control.exit = Some(exit);
        let mut args = Vec::new();
        match value {
            Some(value) => self.add_args(&mut args, value),
            None => args.extend(self.params(exit).into_iter().map(|param| self.graph.undef(self.graph.shape(param)))),
        }
        self.graph.jump(Edge { to: exit, args });
    }

    pub fn lower_exit(&mut self) -> Result<()> {
        if let Some(exit) = self.control.exit {
            self.graph.close_to(1);
            self.graph.enter(exit);
            let scalars = self.take_params(&mut &self.params(exit)[..], self.result_type());
            self.lower_return(&scalars)?;
        }
        if let wavec_mir::Interface::Kernel(inputs) = &mut self.function.interface {
            inputs.flat_scratch_init = self.inputs.uses_flat;
        }
        Ok(())
    }
}

fn param_count(elements: Elements) -> usize {
    if elements.is_packed() { elements.dwords() as usize } else { elements.count as usize * elements.parts() }
}
