//! Compiles callees before their callers, so that a caller can keep values in any register that they never touch.
//!
//! By the convention alone half the registers survive a call, which doubles what a caller with many live values needs.

use std::sync::OnceLock;

use wavec_ir::{GlobalId, GlobalKind, Linkage, Module, Visibility, for_each_component};
use wavec_isa::{Bank, Reg};
use wavec_mir::{Function, RegSet};

use crate::abi::convention::{RETURN_ADDRESS, SCRATCH_SGPRS};
use crate::module::reach::{Reach, aliasee};

pub struct CallOrder {
    /// For each global, the longest chain of calls under it, counting a cycle as one function.
    heights: Vec<u32>,
    /// For each function that no linker or loader can replace, and each bank, the registers that neither it nor its
    /// callees touch.
    untouched: Vec<Option<OnceLock<[RegSet; 3]>>>,
}

/// The duty to say what a function touches. Dropping it says "anything", so no caller waits for a function that failed.
pub struct Report<'a>(Option<&'a OnceLock<[RegSet; 3]>>);

impl CallOrder {
    pub fn new(module: &Module, reach: &Reach) -> CallOrder {
        if reach.named.iter().flatten().all(|&id| !is_final(module, id)) {
            return CallOrder { heights: Vec::new(), untouched: Vec::new() };
        }
        let mut untouched = vec![None; module.global_count()];
        module.globals().for_each(|(id, _)| untouched[id.index()] = is_final(module, id).then(OnceLock::new));
        // A call through an alias counts as one of its aliasee, and the alias may be replaced.
        for (alias, _) in module.globals().filter(|(_, global)| global.kind == GlobalKind::Alias) {
            untouched[aliasee(module, alias).index()] = None;
        }
        let callees =
            |named: &Vec<GlobalId>| named.iter().map(|id| id.index()).filter(|&id| untouched[id].is_some()).collect();
        let callees: Vec<Vec<usize>> = reach.named.iter().map(callees).collect();
        let mut heights = vec![0; callees.len()];
        for_each_component(
            callees.len(),
            |index| &callees[index],
            |members| {
                let below = members.iter().flat_map(|&member| &callees[member]).map(|&callee| heights[callee]).max();
                members.iter().for_each(|&member| heights[member] = below.unwrap_or(0) + 1);
            },
        );
        CallOrder { heights, untouched }
    }

    /// Functions must start compiling in rising order of this.
    pub fn height(&self, id: GlobalId) -> u32 {
        self.heights.get(id.index()).copied().unwrap_or(0)
    }

    pub fn report(&self, id: GlobalId) -> Report<'_> {
        Report(self.untouched.get(id.index()).and_then(Option::as_ref))
    }

    /// Waits for the function's callees, and notes what they leave alone.
    pub fn learn_from_callees(&self, function: &mut Function) {
        let height = self.height(GlobalId::from_u32(function.global));
        let report = |&callee: &u32| {
            let slot = self.untouched.get(callee as usize).filter(|_| self.heights[callee as usize] < height);
            slot.and_then(Option::as_ref).map_or_else(Default::default, |slot| *slot.wait())
        };
        if !function.callees.has_indirect {
            function.callees.untouched = function.callees.direct.iter().map(report).reduce(common).unwrap_or_default();
        }
    }
}

impl Report<'_> {
    /// `function` is the final code.
    pub fn make(self, function: &Function) {
        let Some(slot) = self.0 else { return };
        let mut untouched = crate::abi::frame::named(function, false).map(|named| !named);
        let sgprs = &mut untouched[Bank::Sgpr as usize];
        *sgprs = *sgprs & RegSet::range(0..Reg::VCC_LO.0);
        for pair in [RETURN_ADDRESS, SCRATCH_SGPRS] {
            *sgprs = *sgprs & !RegSet::range(pair.0..pair.0 + 2);
        }
        if function.inline_asm.is_empty() {
            _ = slot.set(if function.callees.is_empty() {
                untouched
            } else {
                common(untouched, function.callees.untouched)
            });
        }
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        self.0.into_iter().for_each(|slot| _ = slot.set(Default::default()));
    }
}

fn common(a: [RegSet; 3], b: [RegSet; 3]) -> [RegSet; 3] {
    std::array::from_fn(|bank| a[bank] & b[bank])
}

fn is_final(module: &Module, id: GlobalId) -> bool {
    let global = &module[id];
    let binds_here = global.comdat.is_none() && (global.dso_local || global.visibility != Visibility::Default);
    global.body.is_some()
        && !global.is_kernel()
        && (global.linkage.is_local() || global.linkage == Linkage::External && binds_here)
}
