//! When to drain the vector loads before a loop.
//!
//! A wait inside a loop for a load from outside it also waits, on every later trip, for the loop's own accesses. If the
//! loop has no use for those itself, one wait before it is cheaper.

use cranelift_entity::EntityRef;
use wavec_ir::{Block, Cfg, Dominators};
use wavec_isa::{Bank, Generation, OpFlags, Reg};
use wavec_mir::Function;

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

    /// Whether `block` is the only way into a loop that is better entered with no load in flight.
    pub fn should_drain(&mut self, block: usize, board: &Scoreboard) -> bool {
        let (function, target) = (self.function, self.function.target);
        let ([header], true) = (&function.blocks[block].successors[..], self.has_loops) else { return false };
        if target.generation() == Generation::Gfx12 {
            return false;
        }
        let (cfg, dominators) = &*self.graph.get_or_insert_with(|| {
            let successors =
                |block: Block| function.blocks[block.index()].successors.iter().map(|next| Block::new(next.index()));
            let cfg = Cfg::new(function.blocks.len(), successors);
            let dominators = Dominators::new(&cfg);
            (cfg, dominators)
        });
        let (preheader, header) = (Block::new(block), Block::new(header.index()));
        let sources = cfg.predecessors(header);
        let is_entrance = |source: &Block| !dominators.dominates(header, *source);
        if sources.len() < 2 || !sources.iter().all(|source| is_entrance(source) == (*source == preheader)) {
            return false;
        }
        self.scans += 1;
        self.marks.resize(function.blocks.len(), 0);
        self.marks[block] = self.scans;
        let (mut is_read, mut is_loaded) = ([false; Reg::COUNT], [false; Reg::COUNT]);
        let (mut loads, mut stores, mut uses_earlier_load) = (false, false, false);
        let mut stack = vec![header];
        while let Some(member) = stack.pop() {
            if std::mem::replace(&mut self.marks[member.index()], self.scans) == self.scans {
                continue;
            }
            stack.extend(cfg.predecessors(member));
            let insts = &function.blocks[member.index()].insts;
            let Some(budget) = self.budget.checked_sub(insts.len() + 1) else { return false };
            self.budget = budget;
            for inst in insts {
                let is_load = inst.is(OpFlags::VMEM) && inst.is(OpFlags::MAY_LOAD);
                loads |= is_load;
                stores |= inst.is(OpFlags::VMEM) && inst.is(OpFlags::MAY_STORE);
                for operand in inst.operands.iter().filter(|operand| is_load || !operand.is_def()) {
                    let Some((first, dwords)) = operand.physical().filter(|it| it.0.bank() != Bank::Sgpr) else {
                        continue;
                    };
                    for reg in (0..dwords.into()).map(|offset| first.plus(offset)) {
                        let index = usize::from(reg.0);
                        (if operand.is_def() { &mut is_loaded } else { &mut is_read })[index] = true;
                        uses_earlier_load |= !operand.is_def() && board.is_loading(reg);
                        if is_loaded[index] && is_read[index] {
                            return false;
                        }
                    }
                }
            }
        }
        uses_earlier_load && (loads || (stores && !target.is_rdna()))
    }
}
