//! The middle end's passes over one function, under the names of LLVM's that do the same job.
//!
//! Each needs tidy branches and leaves them so. It says whether it may have left work for others.

use wavec_ir::Module;

use crate::editor::Editor;
use crate::inline::Inliner;
use crate::promote::{Indexing, promote};
use crate::{Level, address_spaces, addresses, branches, dead_code, loops, simplify};

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    /// The back end can do without it.
    pub is_optional: bool,
    pub(crate) run: fn(&mut Editor<'_>, &mut Inliner) -> bool,
}

const fn optional(name: &'static str, run: fn(&mut Editor<'_>, &mut Inliner) -> bool) -> Pass {
    Pass { name, is_optional: true, run }
}

fn tidied(is_changed: bool, editor: &mut Editor<'_>) -> bool {
    if is_changed {
        branches::tidy(editor);
    }
    is_changed
}

pub const PRIVATE_ALLOCAS: Pass = Pass {
    name: "private-allocas",
    is_optional: false,
    run: |editor, _| {
        address_spaces::make_allocas_private(editor);
        true
    },
};
pub const INLINE: Pass = optional("inline", |editor, inliner| tidied(inliner.inline_calls(editor), editor));
pub const SROA: Pass = optional("sroa", |editor, _| promote(editor, Indexing::Constant));
pub const PROMOTE_ALLOCA: Pass = optional("amdgpu-promote-alloca", |editor, _| promote(editor, Indexing::Dynamic));
pub const INSTCOMBINE: Pass = optional("instcombine", |editor, _| {
    simplify::simplify(editor);
    tidied(true, editor)
});
pub const SIMPLIFY_CFG: Pass = optional("simplifycfg", |editor, _| branches::make_selects(editor));
pub const LOOP_ROTATE: Pass = optional("loop-rotate", |editor, _| tidied(loops::rotate(editor), editor));
pub const LOOP_UNROLL: Pass = optional("loop-unroll", |editor, _| tidied(loops::unroll(editor), editor));
pub const INFER_ADDRESS_SPACES: Pass = optional("infer-address-spaces", |editor, _| address_spaces::infer(editor));
pub const SPLIT_ADDRESSES: Pass = optional("split-addresses", |editor, _| addresses::reshape(editor));
pub const DCE: Pass = optional("dce", |editor, _| {
    dead_code::sweep(editor);
    false
});

/// Those that `wavec opt` runs by name.
pub const OPTIONAL: [Pass; 10] = [
    INLINE,
    SROA,
    PROMOTE_ALLOCA,
    INSTCOMBINE,
    SIMPLIFY_CFG,
    LOOP_ROTATE,
    LOOP_UNROLL,
    INFER_ADDRESS_SPACES,
    SPLIT_ADDRESSES,
    DCE,
];

impl Pass {
    /// Runs it once over a module that has been through the passes of [`Level::None`], and leaves no dead code.
    pub fn run_alone(self, module: &mut Module) {
        let mut inliner = Inliner::new(module, Level::Full, true);
        for id in inliner.callees_first() {
            let Some(mut editor) = Editor::open(module, id) else { continue };
            if !editor.is_left_alone() {
                branches::tidy(&mut editor);
                (self.run)(&mut editor, &mut inliner);
                dead_code::sweep(&mut editor);
            }
            editor.close();
        }
    }
}
