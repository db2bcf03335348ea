//! Lets every multiply and add fuse, for front ends that have no flag for it.

use wavec_ir::{Flags, Module, Opcode};

pub fn allow_contraction(module: &mut Module) {
    for id in module.functions().map(|(id, _)| id).collect::<Vec<_>>() {
        let Some(body) = module[id].body.as_deref_mut() else { continue };
        for inst in body.all_insts().collect::<Vec<_>>() {
            if matches!(body[inst].opcode, Opcode::FAdd | Opcode::FSub | Opcode::FMul) {
                body[inst].flags |= Flags::CONTRACT;
            }
        }
    }
}
