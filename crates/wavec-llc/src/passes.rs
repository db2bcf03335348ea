//! The passes that take MIR.

use wavec_codegen::finish::merge_index_regions;
use wavec_codegen::{MachinePass, PassId, Run};

use crate::{exits, fold};

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    pub run: MachinePass,
    /// The pass of wavec's pipeline that it is, or that it follows.
    pub place: PassId,
}

/// Each with the pass that it follows. wavec's own selection leaves them nothing to do.
const FOR_LLVM_ALONE: [(&str, &str, MachinePass); 2] = [
    ("dead-mi-elimination", "si-fold-operands", |function, _| {
        fold::fold_operands(function);
        Ok(())
    }),
    ("gcn-create-vopd", "si-pre-emit-peephole", |function, _| {
        exits::simplify_exits(function);
        merge_index_regions(function);
        Ok(())
    }),
];

/// In order.
pub fn passes() -> Vec<Pass> {
    let mut passes = Vec::new();
    for place in PassId::all() {
        let (name, Run::Machine(run)) = (place.pass().name, place.pass().run) else { continue };
        passes.push(Pass { name, run, place });
        let following = FOR_LLVM_ALONE.into_iter().filter(|&(after, ..)| after == name);
        passes.extend(following.map(|(_, name, run)| Pass { name, run, place }));
    }
    passes
}
