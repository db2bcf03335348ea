//! Sorts the loads that write LDS into classes, so that an access to LDS waits only for those that it may see.

use wavec_ir::alias::Identity;
use wavec_isa::{Feature, OpFlags, Reg, Waits};
use wavec_mir::{AccessFlags, Function, Inst, Known};

use super::scoreboard::{LDS_CLASSES, LDS_CONTENTS, Scoreboard};

/// The first two classes: loads that any access may see, and those that none waits for by itself.
const UNKNOWN: usize = 0;
const ASYNC: usize = 1;
const FIRST_KNOWN: usize = 2;

pub struct LdsLoads {
    /// From the class `FIRST_KNOWN` on. They have no extents, which say nothing of another round of a loop.
    identities: Vec<Identity>,
    has_async: bool,
}

fn contents(class: usize) -> Reg {
    LDS_CONTENTS.plus(class as u16)
}

/// Any other access to LDS waits for every class.
fn may_pass_loads(inst: &Inst) -> bool {
    inst.is(OpFlags::DS) && !inst.access.is_ordered()
}

impl LdsLoads {
    pub fn new(function: &Function) -> LdsLoads {
        let mut loads = LdsLoads { identities: Vec::new(), has_async: false };
        let may_have_loads =
            function.target.has_feature(Feature::LdsDma) && !function.known.contains(Known::NO_LDS_LOADS);
        for block in function.blocks.iter().filter(|_| may_have_loads && !function.identities.is_empty()) {
            for inst in block.insts.iter().filter(|inst| inst.opcode.flags().is_lds_dma()) {
                let has_room = FIRST_KNOWN + loads.identities.len() < LDS_CLASSES.into();
                match loads.class_of(function, inst) {
                    ASYNC => loads.has_async = true,
                    UNKNOWN if has_room => loads.identities.push(*function.identity(inst)),
                    _ => {}
                }
            }
        }
        loads
    }

    fn class_of(&self, function: &Function, load: &Inst) -> usize {
        if load.access.flags.contains(AccessFlags::ASYNC) {
            return ASYNC;
        }
        let known = self.identities.iter().position(|known| known == function.identity(load));
        known.map_or(UNKNOWN, |index| FIRST_KNOWN + index)
    }

    /// The scoreboard's stand-in for what a load writes.
    pub fn written_by(&self, function: &Function, load: &Inst) -> Reg {
        contents(self.class_of(function, load))
    }

    #[inline]
    pub fn require_seen_by(&self, function: &Function, access: &Inst, board: &Scoreboard, waits: &mut Waits) {
        if !may_pass_loads(access) {
            board.require(LDS_CONTENTS, LDS_CLASSES, false, waits);
        } else if !access.access.flags.contains(AccessFlags::ASYNC) {
            self.require_aliases(function.identity(access), board, waits);
        }
    }

    /// For a fence.
    pub fn require_synchronous(&self, board: &Scoreboard, waits: &mut Waits) {
        self.require_aliases(&Identity::UNKNOWN, board, waits);
    }

    #[inline]
    fn require_aliases(&self, identity: &Identity, board: &Scoreboard, waits: &mut Waits) {
        board.require(contents(UNKNOWN), 1, false, waits);
        for (class, _) in (FIRST_KNOWN..).zip(&self.identities).filter(|(_, load)| load.may_alias(identity)) {
            board.require(contents(class), 1, false, waits);
        }
    }

    pub fn mark_passing_accesses(&self, function: &mut Function) {
        if !self.has_async && self.identities.is_empty() {
            return;
        }
        let mut blocks = std::mem::take(&mut function.blocks);
        for inst in blocks.iter_mut().flat_map(|block| &mut block.insts).filter(|inst| may_pass_loads(inst)) {
            let passes = self.has_async
                || inst.access.flags.contains(AccessFlags::ASYNC)
                || self.identities.iter().any(|load| !load.may_alias(function.identity(inst)));
            inst.access.flags.set(AccessFlags::PASSES_LOADS, passes);
        }
        function.blocks = blocks;
    }
}
