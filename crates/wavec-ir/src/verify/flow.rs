//! Blocks, phi edges, and definitions that dominate their uses.

use super::{Check, require};
use crate::{Block, Cfg, Dominators, Function, Inst, Opcode, Value};

type Fault = (Option<Inst>, &'static str);

const NOT_DOMINATED: &str = "an operand is not defined on every path to its use";

/// An instruction's block, and its place in the function's layout.
#[derive(Clone, Copy)]
struct InstPosition {
    block: Block,
    order: u32,
}

const NOWHERE: u32 = u32::MAX;

/// `check_types` gets each instruction once its operands are known to exist.
pub(super) fn check(function: &Function, check_types: impl Fn(Inst) -> Check) -> Result<(), Fault> {
    let places = place_instructions(function)?;
    let cfg = Cfg::of(function);
    if let Some(&from) = cfg.predecessors(Block::ENTRY).first() {
        return Err((Some(function.terminator(from)), "nothing may branch to the entry block"));
    }
    let dominators = Dominators::new(&cfg);
    let is_defined_at = |value: Value, at: InstPosition| {
        let Some(inst) = value.as_inst() else { return true };
        let Some(definition) = places.get(inst.index()) else { return false };
        if definition.order < at.order && definition.block == at.block {
            return true;
        }
        let is_above = || definition.block != at.block && dominators.dominates(definition.block, at.block);
        definition.order != NOWHERE && (!cfg.is_reachable(at.block) || is_above())
    };
    let mut edges = Edges { counts: vec![(0, Value::argument(0)); function.block_count()] };
    let unreachable = function.blocks().filter(|&block| !cfg.is_reachable(block));
    let mut dead_edges: Vec<_> =
        unreachable.flat_map(|from| function.successors(from).iter().map(move |&to| (to, from))).collect();
    dead_edges.sort_unstable_by(|a, b| b.cmp(a));
    let mut predecessors = Vec::new();
    for block in function.blocks() {
        cfg.predecessors(block).clone_into(&mut predecessors);
        while let Some((_, from)) = dead_edges.pop_if(|edge| edge.0 == block) {
            predecessors.push(from);
        }
        let mut previous = None;
        for &inst in function.insts(block) {
            let is_dominated = if function[inst].opcode == Opcode::Phi {
                edges.check(function, inst, previous.replace(inst), &predecessors).map_err(|why| (Some(inst), why))?;
                function
                    .phi_incoming(inst)
                    .all(|(value, block)| is_defined_at(value, InstPosition { block, order: NOWHERE }))
            } else {
                let at = places[inst.index()];
                function.operands(inst).iter().all(|&value| is_defined_at(value, at))
            };
            require(is_dominated, NOT_DOMINATED).and_then(|()| check_types(inst)).map_err(|why| (Some(inst), why))?;
        }
    }
    Ok(())
}

fn place_instructions(function: &Function) -> Result<Vec<InstPosition>, Fault> {
    let (mut places, mut order) =
        (vec![InstPosition { block: Block::ENTRY, order: NOWHERE }; function.inst_count()], 0);
    require(function.block_count() > 0, "a function needs a block").map_err(|why| (None, why))?;
    for block in function.blocks() {
        let (insts, phi_count) = (function.insts(block), function.phis(block).len());
        let last = *insts.last().ok_or((None, "a block is empty"))?;
        for (index, &inst) in insts.iter().enumerate() {
            let opcode = function[inst].opcode;
            let holds = |holds: bool, rule: &'static str| require(holds, rule).map_err(|why| (Some(inst), why));
            holds(opcode.is_terminator() == (inst == last), "a block ends in its one terminator")?;
            holds(opcode != Opcode::Phi || index < phi_count, "phis come first in their block")?;
            holds(places[inst.index()].order == NOWHERE, "an instruction is in two places")?;
            places[inst.index()] = InstPosition { block, order };
            order += 1;
        }
        if function.block_operands(last).iter().any(|target| target.index() >= function.block_count()) {
            return Err((Some(last), "a branch leaves the function"));
        }
    }
    Ok(places)
}

/// For each block, how many of its edges the phi has yet to list, and the value that it gave.
struct Edges {
    counts: Vec<(u32, Value)>,
}

impl Edges {
    fn check(&mut self, function: &Function, phi: Inst, previous: Option<Inst>, predecessors: &[Block]) -> Check {
        const MISMATCH: &str = "a phi needs one value for each edge into its block";
        let incoming = function.block_operands(phi);
        require(incoming.len() == predecessors.len(), MISMATCH)?;
        if let [first, second] = incoming
            && first != second
            && previous.is_some_and(|previous| function.block_operands(previous) == incoming)
        {
            return Ok(());
        }
        predecessors.iter().for_each(|from| self.counts[from.index()].0 += 1);
        for (value, from) in function.phi_incoming(phi) {
            let entry = self.counts.get_mut(from.index()).filter(|entry| entry.0 > 0).ok_or(MISMATCH)?;
            *entry = (entry.0 - 1, value);
        }
        let agrees = |(value, from): (Value, Block)| self.counts[from.index()].1 == value;
        require(function.phi_incoming(phi).all(agrees), "a phi has two values for one predecessor")
    }
}
