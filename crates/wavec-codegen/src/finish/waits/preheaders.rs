//! When to drain a counter before a loop.
//!
//! A wait inside a loop for a load from outside it also waits, on every later trip, for the loop's own accesses. If the
//! loop has no use for those itself, one wait before it is cheaper. That holds for vector memory up to gfx11, whose
//! loads finish in order, and for LDS on gfx12, where it has a counter to itself.

use cranelift_entity::EntityRef;
use wavec_ir::{Block, Cfg, Dominators};
use wavec_isa::{Bank, Counter, Feature, OpFlags, Reg};
use wavec_mir::{Function, Inst, Operand};

use super::scoreboard::Scoreboard;

/// Deeply nested loops are each scanned from their preheader, up to this many times the function in all.
const SCANS_PER_INSTRUCTION: usize = 16;

pub struct Preheaders<'a> {
    function: &'a Function,
    has_loops: bool,
    graph: Option<(Cfg, Dominators)>,
    /// The latest scan to reach each block.
    marks: Vec<u32>,
    scans: u32,
    budget: usize,
}

impl<'a> Preheaders<'a> {
    pub fn new(function: &'a Function) -> Preheaders<'a> {
        let mut blocks = function.blocks.iter().enumerate();
        let has_loops = blocks.any(|(index, block)| block.successors.iter().any(|next| next.index() <= index));
        let budget = SCANS_PER_INSTRUCTION * function.blocks.iter().map(|block| block.insts.len() + 1).sum::<usize>();
        Preheaders { function, has_loops, graph: None, marks: Vec::new(), scans: 0, budget }
    }

    pub fn counter_to_drain(&mut self, block: usize, board: &Scoreboard) -> Option<Counter> {
        let target = self.function.target;
        let counter = if target.has_feature(Feature::SplitCounters) { Counter::Lds } else { Counter::Load };
        let body = (self.has_loops && !board.events(counter).is_empty()).then(|| self.loop_after(block)).flatten()?;
        let drains = match counter {
            Counter::Lds => is_lds_worth_draining(&body, board),
            _ => are_loads_worth_draining(&body, board, !target.has_feature(Feature::StoreCounter)),
        };
        drains.then_some(counter)
    }

    /// The code of the loop that `block` is the only way into.
    fn loop_after(&mut self, block: usize) -> Option<Vec<&'a [Inst]>> {
        let blocks = &self.function.blocks;
        let [header] = blocks[block].successors[..] else { return None };
        let (cfg, dominators) = &*self.graph.get_or_insert_with(|| {
            let cfg = Cfg::new(blocks.len(), |block| {
                blocks[block.index()].successors.iter().map(|to| Block::new(to.index()))
            });
            let dominators = Dominators::new(&cfg);
            (cfg, dominators)
        });
        let (preheader, header) = (Block::new(block), Block::new(header.index()));
        let sources = cfg.predecessors(header);
        let is_entrance = |source: &Block| !dominators.dominates(header, *source);
        if !cfg.is_reachable(preheader)
            || sources.len() < 2
            || !sources.iter().all(|it| is_entrance(it) == (*it == preheader))
        {
            return None;
        }
        self.scans += 1;
        self.marks.resize(blocks.len(), 0);
        self.marks[block] = self.scans;
        let (mut stack, mut body) = (vec![header], Vec::new());
        while let Some(member) = stack.pop() {
            if std::mem::replace(&mut self.marks[member.index()], self.scans) != self.scans {
                stack.extend(cfg.predecessors(member));
                body.push(&blocks[member.index()].insts[..]);
                self.budget = self.budget.checked_sub(blocks[member.index()].insts.len() + 1)?;
            }
        }
        Some(body)
    }
}

fn vector_registers(operands: impl Iterator<Item = Operand>) -> impl Iterator<Item = Reg> {
    let tuples = operands.filter_map(Operand::physical).filter(|tuple| tuple.0.bank() != Bank::Sgpr);
    tuples.flat_map(|(first, dwords)| (0..dwords.into()).map(move |offset| first.plus(offset)))
}

fn are_loads_worth_draining(body: &[&[Inst]], board: &Scoreboard, counts_stores: bool) -> bool {
    let (mut is_read, mut is_loaded) = ([false; Reg::COUNT], [false; Reg::COUNT]);
    let (mut has_accesses, mut uses_earlier_load) = (false, false);
    for inst in body.iter().copied().flatten() {
        let is_load = inst.is(OpFlags::VMEM) && inst.is(OpFlags::MAY_LOAD);
        has_accesses |= is_load || (counts_stores && inst.is(OpFlags::VMEM) && inst.is(OpFlags::MAY_STORE));
        for reg in vector_registers(inst.uses()) {
            is_read[usize::from(reg.0)] = true;
            uses_earlier_load |= board.is_loading(reg);
            if is_loaded[usize::from(reg.0)] {
                return false;
            }
        }
        for reg in vector_registers(inst.defs().filter(|_| is_load)) {
            is_loaded[usize::from(reg.0)] = true;
            if is_read[usize::from(reg.0)] {
                return false;
            }
        }
    }
    uses_earlier_load && has_accesses
}

/// A read whose result is used only on the next trip does not count against draining.
fn is_lds_worth_draining(body: &[&[Inst]], board: &Scoreboard) -> bool {
    let mut uses_earlier_read = false;
    for insts in body {
        let mut is_loaded = [false; Reg::COUNT];
        for inst in *insts {
            for reg in vector_registers(inst.uses()) {
                uses_earlier_read |= board.is_reading_lds(reg);
                if is_loaded[usize::from(reg.0)] {
                    return false;
                }
            }
            if inst.is(OpFlags::DS) && inst.is(OpFlags::MAY_STORE) {
                return false;
            } else if inst.is(OpFlags::DS) && inst.is(OpFlags::MAY_LOAD) {
                vector_registers(inst.defs()).for_each(|reg| is_loaded[usize::from(reg.0)] = true);
            }
        }
    }
    uses_earlier_read
}
