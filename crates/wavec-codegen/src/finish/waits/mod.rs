//! Makes each instruction wait for the memory operations that it depends on, and for no later ones.
//!
//! Needs physical registers. A wait that is already there stays; a soft one, from the memory model, stays only if
//! something can be in flight. The code is not changed until the data flow has settled, so a wait that only a back edge
//! calls for is never lost. Two chores ride along, as they do in LLVM: `vccz` is refreshed where gfx9 lets it go stale,
//! and a wave that ends with stores in flight gives back its VGPRs early.

mod lds_loads;
mod preheaders;
mod scoreboard;

use wavec_isa::{Bank, Counter, Erratum, Feature, Field, OpFlags, Opcode, Operation, Reg, Target, Waits};
use wavec_mir::{AccessFlags, Block, Function, Inst, Location, Operand, RegFlags, Spaces};

use super::edit::{Insertions, simm16, with_simm16};
use super::flow::Worklist;
use lds_loads::LdsLoads;
use preheaders::Preheaders;
use scoreboard::{Events, FLAT_ACCESS, Scoreboard, Summary};

const DEALLOCATE_VGPRS: u16 = 3;
const SOFT_WAITS: [Opcode; 8] = [
    Opcode::S_WAITCNT_soft,
    Opcode::S_WAITCNT_VSCNT_soft,
    Opcode::S_WAIT_LOADCNT_soft,
    Opcode::S_WAIT_STORECNT_soft,
    Opcode::S_WAIT_DSCNT_soft,
    Opcode::S_WAIT_KMCNT_soft,
    Opcode::S_WAIT_SAMPLECNT_soft,
    Opcode::S_WAIT_BVHCNT_soft,
];

pub fn insert_waits(function: &mut Function) {
    let (target, count) = (function.target, function.blocks.len());
    let (mut entries, mut plans) = (vec![Summary::default(); count], vec![Plan::default(); count]);
    let lds_loads = LdsLoads::new(function);
    let (board, preheaders) = (Scoreboard::new(target), Preheaders::new(function));
    let mut planner = Planner { target, function, board, preheaders, lds_loads: &lds_loads };
    let (mut worklist, mut exit) = (Worklist::with_all(count), Summary::default());
    while let Some(index) = worklist.pop() {
        let block = &function.blocks[index];
        planner.board.restore(&entries[index]);
        planner.plan(index, block, index == 0 && !function.is_kernel(), &mut plans[index]);
        planner.board.save(&mut exit);
        for successor in &block.successors {
            if entries[successor.index()].join(&exit) {
                worklist.push(successor.index());
            }
        }
    }
    drop(entries);
    lds_loads.mark_passing_accesses(function);
    let releases = plans.iter().any(|plan| plan.ends_while_storing) && is_limited_by_vgprs(function);
    let mut insertions = Insertions::default();
    for (block, plan) in function.blocks.iter_mut().zip(plans) {
        let mut old_waits = plan.old_waits.iter().peekable();
        let mut removed = 0;
        for (position, waits) in plan.waits {
            removed += std::iter::from_fn(|| old_waits.next_if(|&&old| old < position)).count();
            let location = block.insts.get(position).map_or(Location::NONE, |inst| inst.location);
            waits.instructions(target, |opcode, bits| {
                insertions.before(position - removed, with_simm16(opcode, bits).at(location))
            });
        }
        if !plan.old_waits.is_empty() {
            block.insts.retain(|inst| existing_wait(inst, target).is_none());
        }
        if plan.ends_while_storing && releases {
            for (opcode, bits) in [(Opcode::S_NOP, 0), (Opcode::S_SENDMSG, DEALLOCATE_VGPRS)] {
                insertions.before(block.insts.len() - 1, with_simm16(opcode, bits));
            }
        }
        insertions.apply(&mut block.insts);
        if target.has_feature(Feature::StaleVccz) {
            refresh_vccz(block);
        }
    }
    super::hazards::insert_translation_waits(function);
}

/// What one block needs, given all that can be in flight on entry.
#[derive(Clone, Default)]
struct Plan {
    /// Each goes before the instruction at its index. Together they replace the old waits.
    waits: Vec<(usize, Waits)>,
    old_waits: Vec<usize>,
    ends_while_storing: bool,
}

enum ExistingWait {
    Hard(Waits),
    Soft(Waits),
    /// For the loads that write LDS.
    LdsContents,
    /// For those before all but so many of the latest marks.
    AsyncMarks(u16),
    /// No wait, but it goes with them.
    AsyncMark,
}

#[inline]
fn existing_wait(inst: &Inst, target: Target) -> Option<ExistingWait> {
    if !inst.is(OpFlags::SALU) || inst.is(OpFlags::SOP1 | OpFlags::SOP2 | OpFlags::SOPC) {
        return None;
    }
    match inst.opcode {
        Opcode::S_WAITCNT_lds_direct => return Some(ExistingWait::LdsContents),
        Opcode::WAIT_ASYNCMARK => return Some(ExistingWait::AsyncMarks(simm16(inst))),
        Opcode::ASYNCMARK => return Some(ExistingWait::AsyncMark),
        _ => {}
    }
    let waits = Waits::of(inst.operation(), simm16(inst), target)?;
    // A count in an SGPR is unknown, and gfx12 gives the old instruction another meaning.
    let is_opaque = inst.uses().any(|operand| operand.physical().is_some_and(|it| it.0 != Reg::NULL))
        || (inst.operation() == Operation::S_WAITCNT && target.has_feature(Feature::SplitCounters));
    let is_soft = SOFT_WAITS.contains(&inst.opcode);
    (!is_opaque).then_some(if is_soft { ExistingWait::Soft(waits) } else { ExistingWait::Hard(waits) })
}

/// All but the stores, which a caller and its callee leave in flight.
fn results_drained(target: Target) -> Waits {
    let mut waits = Waits::NONE;
    let counters = Counter::ALL.into_iter().filter(|&counter| counter != Counter::Store && counter.limit(target) > 0);
    counters.for_each(|counter| waits.require(counter, 0));
    waits
}

struct Planner<'a> {
    target: Target,
    function: &'a Function,
    lds_loads: &'a LdsLoads,
    board: Scoreboard,
    preheaders: Preheaders<'a>,
}

impl Planner<'_> {
    fn plan(&mut self, index: usize, block: &Block, starts_callee: bool, plan: &mut Plan) {
        plan.waits.clear();
        plan.old_waits.clear();
        // The waits since the last real instruction, and where the first of them stands.
        let (mut waits, mut place) = (Waits::NONE, None);
        if starts_callee {
            waits = results_drained(self.target);
            self.assume_unknown_stores();
        }
        let branches = block.insts.iter().rev().take_while(|inst| inst.is(OpFlags::TERMINATOR)).count();
        let (body, mut next) = (&block.insts[..block.insts.len() - branches], 0);
        while next <= block.insts.len() {
            if place.is_none() && waits == Waits::NONE {
                next += self.needing_nothing(body.get(next..).unwrap_or_default());
            }
            let position = next;
            next += 1;
            let inst = block.insts.get(position);
            if let Some(existing) = inst.and_then(|inst| existing_wait(inst, self.target)) {
                match existing {
                    ExistingWait::Hard(more) => waits = waits.and(more),
                    ExistingWait::Soft(more) => waits = waits.and(self.board.without_idle_counters(more)),
                    ExistingWait::LdsContents => self.lds_loads.require_synchronous(&self.board, &mut waits),
                    ExistingWait::AsyncMarks(open) => self.board.require_async_marks(open, &mut waits),
                    ExistingWait::AsyncMark => self.board.set_async_mark(),
                }
                plan.old_waits.push(position);
                place.get_or_insert(position);
                continue;
            }
            if position + branches == block.insts.len()
                && let Some(counter) = self.preheaders.counter_to_drain(index, &self.board)
            {
                waits.require(counter, 0);
            }
            match inst {
                Some(inst) if inst.is(OpFlags::META) || inst.opcode == Opcode::BUNDLE => continue,
                Some(inst) => self.require_for(inst, &mut waits),
                None => {}
            }
            if waits != Waits::NONE {
                plan.waits.push((place.unwrap_or(position), waits));
                self.board.apply(waits);
            }
            (waits, place) = (Waits::NONE, None);
            if let Some(inst) = inst {
                self.issue(inst, &mut waits);
            }
        }
        plan.ends_while_storing = self.target.has_feature(Feature::EarlyVgprRelease)
            && self.board.events(Counter::Store) == Events::ACCESS
            && block.insts.last().is_some_and(|last| last.opcode == Opcode::S_ENDPGM)
            && !block.insts.iter().rev().take(2).any(|inst| inst.opcode == Opcode::S_SENDMSG);
    }

    /// How many ALU instructions lead `code` and touch no register that is still being loaded.
    #[inline]
    fn needing_nothing(&mut self, code: &[Inst]) -> usize {
        const SPECIAL: OpFlags = OpFlags::MEMORY
            .union(OpFlags::MAY_LOAD)
            .union(OpFlags::MAY_STORE)
            .union(OpFlags::SIDE_EFFECTS)
            .union(OpFlags::CALL)
            .union(OpFlags::RETURN)
            .union(OpFlags::SOPP)
            .union(OpFlags::SOPK);
        let board = &mut self.board;
        let has_results = board.has_results();
        if board.may_be_pending(Reg::VCC_LO, 2) || board.may_be_pending(Reg::SCC, 1) {
            return 0;
        }
        for (index, inst) in code.iter().enumerate() {
            if inst.is(SPECIAL) || !inst.is(OpFlags::VALU | OpFlags::SOP1 | OpFlags::SOP2 | OpFlags::SOPC) {
                return index;
            }
            for operand in if has_results { &inst.operands[..] } else { &[] } {
                if let Operand::Physical { first, dwords, .. } = *operand
                    && board.may_be_pending(first, dwords)
                    && board.is_pending(first, dwords)
                {
                    return index;
                }
            }
        }
        code.len()
    }

    fn assume_unknown_stores(&mut self) {
        if self.target.has_feature(Feature::StoreCounter) {
            self.board.mark(Counter::Store, Events::ACCESS | Events::SCRATCH_STORE);
        }
    }

    #[inline]
    fn require_for(&self, inst: &Inst, waits: &mut Waits) {
        let (board, flags) = (&self.board, inst.opcode.flags());
        if !board.has_results() {
            return;
        }
        if flags.intersects(OpFlags::SIDE_EFFECTS | OpFlags::CALL | OpFlags::RETURN) {
            match inst.operation() {
                // The callee starts by waiting for everything.
                _ if flags.contains(OpFlags::CALL) => {
                    let addresses = inst.operands.iter().take(inst.opcode.def_count() + 1);
                    return addresses
                        .filter_map(|it| it.physical())
                        .for_each(|it| board.require(it.0, it.1, false, waits));
                }
                Operation::S_ENDPGM => {}
                Operation::BUFFER_WBINVL1
                | Operation::BUFFER_WBINVL1_VOL
                | Operation::BUFFER_GL0_INV
                | Operation::BUFFER_GL1_INV
                    if !board.events(Counter::Load).is_empty() =>
                {
                    waits.require(Counter::Load, 0)
                }
                _ if flags.contains(OpFlags::RETURN) => {
                    let mut drained = board.without_idle_counters(results_drained(self.target));
                    if board.events(Counter::Load) == Events::INVALIDATE {
                        drained.clear(Counter::Load);
                    }
                    *waits = waits.and(drained);
                }
                Operation::S_BARRIER if self.target.has_erratum(Erratum::FaultAtBarrier) => {
                    *waits = waits.and(board.without_idle_counters(results_drained(self.target)));
                }
                _ => {}
            }
        }
        let is_memory = flags.intersects(OpFlags::MAY_LOAD | OpFlags::MAY_STORE);
        let writes_in_order =
            flags.intersects(OpFlags::VMEM - OpFlags::FLAT) && self.target.has_feature(Feature::OrderedLoadResults);
        let read =
            inst.operands.len() - usize::from(flags.contains(OpFlags::TIED_SOURCE_NOT_READ) && has_tied_input(inst));
        for &operand in &inst.operands[..read] {
            if let Operand::Physical { first, dwords, flags } = operand
                && !(is_memory && flags.contains(RegFlags::IMPLICIT) && first.bank() != Bank::Sgpr)
            {
                board.require(first, dwords, writes_in_order && operand.is_def(), waits);
            }
        }
        if flags.intersects(OpFlags::READS_VCC | OpFlags::WRITES_VCC) {
            board.require(Reg::VCC_LO, 2, false, waits);
        }
        if flags.intersects(OpFlags::FLAT | OpFlags::SCRATCH) && self.target.has_feature(Feature::PooledSgprs) {
            board.require(Reg::FLAT_SCRATCH_LO, 2, false, waits);
        }
        if flags.intersects(OpFlags::READS_SCC | OpFlags::WRITES_SCC) {
            board.require(Reg::SCC, 1, false, waits);
        }
        if is_memory
            && (flags.contains(OpFlags::DS) || may_reach_lds(inst) || inst.opcode == Opcode::BUFFER_STORE_LDS_DWORD)
        {
            self.lds_loads.require_seen_by(self.function, inst, board, waits);
        }
        let is_store = flags.intersects(OpFlags::VMEM - OpFlags::SCRATCH) && flags.contains(OpFlags::MAY_STORE);
        if is_store && board.events(board.scalar_counter()).contains(Events::MUTABLE_LOAD) {
            waits.require(board.scalar_counter(), 0);
        }
    }

    /// `next` gets what must be waited for straight afterwards.
    #[inline]
    fn issue(&mut self, inst: &Inst, next: &mut Waits) {
        let (flags, scalar) = (inst.opcode.flags(), self.board.scalar_counter());
        if !flags.intersects(OpFlags::MEMORY | OpFlags::SIDE_EFFECTS | OpFlags::CALL) {
            return;
        }
        let results = || results_of(inst);
        match inst.operation() {
            _ if flags.intersects(OpFlags::VMEM) => self.issue_vector_access(inst),
            _ if flags.contains(OpFlags::DS | OpFlags::LGKM_CNT) => {
                self.board.issue(Counter::Lds, Events::ACCESS, results());
                if flags.contains(OpFlags::GWS) || inst.modifiers.get(Field::Gds) != 0 {
                    *next = results_drained(self.target);
                }
            }
            _ if flags.contains(OpFlags::SMEM) => {
                let is_mutable = !inst.access.spaces.is_empty() && !inst.access.flags.contains(AccessFlags::INVARIANT);
                let mutable = if is_mutable { Events::MUTABLE_LOAD } else { Events::empty() };
                self.board.issue(scalar, Events::SCALAR_LOAD | mutable, results());
            }
            _ if flags.contains(OpFlags::CALL) => {
                self.board.apply(results_drained(self.target));
                self.assume_unknown_stores();
            }
            Operation::S_SENDMSG
            | Operation::S_SENDMSGHALT
            | Operation::S_SENDMSG_RTN_B32
            | Operation::S_SENDMSG_RTN_B64 => self.board.issue(scalar, Events::MESSAGE, results()),
            Operation::S_GET_BARRIER_STATE_IMM | Operation::S_GET_BARRIER_STATE_M0 => {
                self.board.issue(scalar, Events::SCALAR_LOAD, results())
            }
            Operation::S_BARRIER_SIGNAL_ISFIRST_IMM | Operation::S_BARRIER_SIGNAL_ISFIRST_M0 => {
                self.board.issue(scalar, Events::SCALAR_LOAD, [(Reg::SCC, 1)].into_iter())
            }
            _ => {}
        }
    }

    fn issue_vector_access(&mut self, inst: &Inst) {
        let (flags, spaces) = (inst.opcode.flags(), inst.access.spaces);
        let (mut counter, mut events) = (Counter::Load, Events::ACCESS);
        match inst.operation() {
            Operation::GLOBAL_INV => events = Events::INVALIDATE,
            Operation::GLOBAL_WB | Operation::GLOBAL_WBINV => counter = Counter::Store,
            Operation::BUFFER_WBL2 => return self.board.mark(counter, events),
            _ if !flags.intersects(OpFlags::MAY_LOAD | OpFlags::MAY_STORE) || !flags.contains(OpFlags::VM_CNT) => {
                return;
            }
            Operation::BUFFER_STORE_LDS_DWORD => {}
            _ if flags.is_lds_dma() => {
                if flags.intersects(OpFlags::ANY_FLAT) {
                    self.board.mark(Counter::Lds, Events::ACCESS);
                }
                let contents = self.lds_loads.written_by(self.function, inst);
                return self.board.issue(counter, events, [(contents, 1)].into_iter());
            }
            _ if self.target.has_feature(Feature::StoreCounter)
                && flags.contains(OpFlags::MAY_STORE)
                && inst.opcode.def_count() == 0 =>
            {
                let is_flat_scratch =
                    flags.contains(OpFlags::FLAT) && (spaces.is_empty() || spaces.contains(Spaces::SCRATCH));
                counter = Counter::Store;
                events =
                    if flags.contains(OpFlags::SCRATCH) || is_flat_scratch { Events::SCRATCH_STORE } else { events };
            }
            _ => {}
        }
        let is_lds_only = flags.contains(OpFlags::FLAT) && spaces == Spaces::LDS;
        let either = (may_reach_lds(inst) && !is_lds_only).then_some((FLAT_ACCESS, 1));
        let results = || results_of(inst).chain(either);
        if !is_lds_only {
            self.board.issue(counter, events, results());
        }
        if may_reach_lds(inst) {
            self.board.issue(Counter::Lds, Events::ACCESS, results());
        }
    }
}

/// An implicit result only tells that a wider register is live.
fn results_of(inst: &Inst) -> impl Iterator<Item = (Reg, u8)> {
    inst.operands.iter().take(inst.opcode.def_count()).filter_map(|operand| operand.physical())
}

fn may_reach_lds(inst: &Inst) -> bool {
    inst.is(OpFlags::FLAT) && !matches!(inst.access.spaces, Spaces::GLOBAL | Spaces::SCRATCH)
}

fn has_tied_input(inst: &Inst) -> bool {
    let infos = inst.opcode.operands();
    infos.len() == inst.operands.len() && infos.last().is_some_and(|info| info.tied_to.is_some())
}

/// Whether more waves would fit if this one had fewer VGPRs.
fn is_limited_by_vgprs(function: &Function) -> bool {
    let mut end = 0;
    for block in &function.blocks {
        for inst in &block.insts {
            for operand in &inst.operands {
                if let Operand::Physical { first, dwords, .. } = *operand {
                    end = end.max((first.0 + u16::from(dwords)).saturating_sub(Reg::vgpr(0).0));
                }
            }
        }
    }
    function.frame.has_calls || function.target.waves_for_vgprs(end.into()) < function.target.max_waves()
}

/// On gfx9 only a write of all of VCC updates `vccz`.
fn refresh_vccz(block: &mut Block) {
    let is_branch_on_vccz = |inst: &Inst| matches!(inst.opcode, Opcode::S_CBRANCH_VCCZ | Opcode::S_CBRANCH_VCCNZ);
    let mut branches = block.insts.iter().rev().take_while(|inst| inst.is(OpFlags::TERMINATOR));
    let Some(branch) = branches.position(is_branch_on_vccz).map(|distance| block.insts.len() - 1 - distance) else {
        return;
    };
    let vcc = Operand::phys(Reg::VCC_LO, 2);
    let writes_all = |inst: &Inst| match inst.defs().find(|operand| operand.overlaps(vcc)) {
        Some(written) => Some(written.dwords() == 2),
        None => inst.is(OpFlags::WRITES_VCC).then_some(true),
    };
    if block.insts[..branch].iter().rev().find_map(writes_all) != Some(true) {
        let refresh = Inst::new(Opcode::S_MOV_B64, &[vcc.as_def(), vcc]).at(block.insts[branch].location);
        block.insts.insert(branch, refresh);
    }
}
