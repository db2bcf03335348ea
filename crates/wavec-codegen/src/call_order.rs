//! Compiles callees before their callers, so that a caller can keep values in any register that they never touch.
//!
//! By the convention alone half the registers survive a call, which doubles what a caller with many live values needs.

use std::sync::OnceLock;

use wavec_ir::{GlobalId, Linkage, Module, Visibility, for_each_component};
use wavec_isa::{Bank, Reg};
use wavec_mir::{Function, RegSet};

use crate::convention::{RETURN_ADDRESS, SCRATCH_SGPRS};
use crate::reach::Reach;

pub struct CallOrder {
    /// For each global, the longest chain of calls under it, counting a cycle as one function.
    heights: Vec<u32>,
    /// For each global and bank, the registers that neither it nor its callees touch.
    untouched: Vec<OnceLock<[RegSet; 3]>>,
}

/// The duty to say what a function touches. Dropping it says "anything", so no caller waits for a function that failed.
pub struct Report<'a>(Option<&'a OnceLock<[RegSet; 3]>>);

impl CallOrder {
    pub fn new(module: &Module, reach: &Reach) -> CallOrder {
        let callees =
            |named: &Vec<GlobalId>| named.iter().filter(|&&id| is_final(module, id)).map(|id| id.index()).collect();
        let callees: Vec<Vec<usize>> = reach.named.iter().map(callees).collect();
        if callees.iter().all(Vec::is_empty) {
            return CallOrder { heights: Vec::new(), untouched: Vec::new() };
        }
        let mut heights = vec![0; callees.len()];
        for_each_component(
            callees.len(),
            |index| &callees[index],
            |members| {
                let below = members.iter().flat_map(|&member| &callees[member]).map(|&callee| heights[callee]).max();
                members.iter().for_each(|&member| heights[member] = below.unwrap_or(0) + 1);
            },
        );
        CallOrder { untouched: vec![OnceLock::new(); heights.len()], heights }
    }

    /// Functions must start compiling in rising order of this.
    pub fn height(&self, id: GlobalId) -> u32 {
        self.heights.get(id.index()).copied().unwrap_or(0)
    }

    pub fn report(&self, module: &Module, id: GlobalId) -> Report<'_> {
        Report(self.untouched.get(id.index()).filter(|_| is_final(module, id)))
    }

    /// Waits for the function's callees, and notes what they leave alone.
    pub fn learn_from_callees(&self, module: &Module, function: &mut Function) {
        let height = self.height(GlobalId::from_u32(function.global));
        let callees = function.callees.direct.iter().map(|&id| GlobalId::from_u32(id));
        if !function.callees.has_indirect && callees.clone().all(|id| is_final(module, id) && self.height(id) < height)
        {
            let reports = callees.map(|id| *self.untouched[id.index()].wait());
            function.callees.untouched = reports.reduce(common).unwrap_or_default();
        }
    }
}

impl Report<'_> {
    /// `function` is the final code.
    pub fn make(self, function: &Function) {
        let Some(slot) = self.0 else { return };
        let mut untouched = crate::frame::named(function, false).map(|named| !named);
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

/// A callable function that no linker or loader can replace.
fn is_final(module: &Module, id: GlobalId) -> bool {
    let global = &module[id];
    let binds_here = global.dso_local || global.visibility != Visibility::Default;
    global.body.is_some()
        && !global.is_kernel()
        && (global.linkage.is_local() || global.linkage == Linkage::External && binds_here)
}
