//! The middle end's passes one at a time, under the names of LLVM's that do the same job.

use wavec_ir::Module;

use crate::editor::Editor;
use crate::inline::Inliner;
use crate::promote::{Indexing, promote};
use crate::{Level, address_spaces, branches, dead_code, loops, optimise, simplify};

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    run: fn(&mut Editor<'_>, &mut Inliner),
}

pub const PASSES: &[Pass] = &[
    Pass { name: "inline", run: |editor, inliner| _ = inliner.inline_calls(editor) },
    Pass { name: "sroa", run: |editor, _| _ = promote(editor, Indexing::Constant) },
    Pass { name: "amdgpu-promote-alloca", run: |editor, _| _ = promote(editor, Indexing::Dynamic) },
    Pass { name: "instcombine", run: |editor, _| simplify::simplify(editor) },
    Pass { name: "simplifycfg", run: |editor, _| _ = branches::make_selects(editor) },
    Pass { name: "loop-rotate", run: |editor, _| _ = loops::rotate(editor) },
    Pass { name: "loop-unroll", run: |editor, _| _ = loops::unroll(editor) },
    Pass { name: "infer-address-spaces", run: |editor, _| _ = address_spaces::infer(editor) },
    Pass { name: "dce", run: |_, _| {} },
];

impl Pass {
    /// Runs it over a verified module. Each pass needs tidy branches, and leaves them so, with no dead code.
    pub fn run(self, module: &mut Module) {
        optimise(module, Level::None);
        let mut inliner = Inliner::new(module, Level::Full, true);
        for id in inliner.callees_first() {
            let Some(mut editor) = Editor::open(module, id) else { continue };
            if !editor.is_left_alone() {
                branches::tidy(&mut editor);
                (self.run)(&mut editor, &mut inliner);
                branches::tidy(&mut editor);
                dead_code::sweep(&mut editor);
            }
            editor.close();
        }
    }
}
