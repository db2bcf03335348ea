//! The middle end's passes, in order.
//!
//! The back end numbers values, folds arithmetic, hoists out of loops and merges accesses by itself. What is left for
//! here changes the shape of a function: its calls, its variables in memory, its branches and its loops.

use wavec_ir::{Function, GlobalId, Module, Opcode, UnnamedAddress, address_space};

use crate::editor::Editor;
use crate::inline::Inliner;
use crate::promote::Indexing;
use crate::{References, address_spaces, addresses, branches, dead_code, loops, promote, simplify, upgrade};

/// Rounds of promotion, each of which can free the variables that the last one's pointers led to.
const PROMOTION_ROUNDS: usize = 4;
/// How many levels of a loop nest can be unrolled.
const UNROLLING_ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Only what the back end needs: private allocas, and no intrinsics of older LLVMs.
    None,
    /// What is left to do on optimised input: library calls, private arrays and flat pointers.
    Finish,
    Full,
}

impl Level {
    /// LLVM's optimiser marks each function whose address is not taken `local_unnamed_addr`, and no front end does.
    pub fn needed_by(module: &Module) -> Level {
        let is_optimised = module.functions().any(|(id, _)| module[id].unnamed_address == UnnamedAddress::Local);
        if is_optimised { Level::Finish } else { Level::Full }
    }
}

/// Optimises a verified module.
pub fn optimise(module: &mut Module, level: Level) {
    upgrade::upgrade_intrinsics(module);
    crate::tail_recursion::eliminate_tail_recursion(module);
    let surveys: Vec<_> = module.functions().map(|(id, body)| (id, Survey::of(module, body))).collect();
    if level == Level::Finish
        && surveys.iter().all(|&(id, survey)| survey == Survey::default() && !module[id].is_linked)
    {
        return;
    }
    let has_calls = surveys.iter().any(|(_, survey)| survey.has_calls);
    let mut inliner = Inliner::new(module, level, has_calls);
    let mut by_global = vec![Survey::default(); module.global_count()];
    surveys.iter().for_each(|&(id, survey)| by_global[id.index()] = survey);
    for id in inliner.callees_first() {
        let survey = by_global[id.index()];
        let is_raw = level == Level::Full || (level == Level::Finish && module[id].is_linked);
        let has_work = is_raw || survey.has_allocas || survey.has_flat_accesses || inliner.has_work(id);
        if (level == Level::None && !survey.has_allocas) || !has_work {
            continue;
        }
        let Some(mut editor) = Editor::open(module, id) else { continue };
        address_spaces::make_allocas_private(&mut editor);
        if level != Level::None && !editor.is_left_alone() {
            optimise_function(&mut editor, &mut inliner, is_raw);
        }
        editor.close();
    }
    if level == Level::Full || (level == Level::Finish && has_calls) {
        remove_unused_globals(module);
    }
}

fn optimise_function(editor: &mut Editor<'_>, inliner: &mut Inliner, is_raw: bool) {
    branches::tidy(editor);
    if is_raw && inliner.has_work(editor.global) {
        // A call on a path that is never taken is not worth inlining, and a pointer may turn out to be a known callee.
        settle(editor, true);
    }
    let is_changed = inliner.inline_calls(editor);
    if is_changed {
        branches::tidy(editor);
    }
    settle(editor, is_raw || is_changed);
    if is_raw {
        if loops::rotate(editor) {
            branches::tidy(editor);
            settle(editor, true);
        }
        for _ in 0..UNROLLING_ROUNDS {
            if !loops::unroll(editor) {
                break;
            }
            branches::tidy(editor);
            clean(editor);
            settle(editor, false);
        }
    }
    if promote::promote(editor, Indexing::Dynamic) {
        clean(editor);
    }
    if address_spaces::infer(editor) {
        dead_code::sweep(editor);
    }
    if is_raw && addresses::reshape(editor) {
        dead_code::sweep(editor);
    }
}

/// Promotes variables and cleans up, until nothing more can be promoted.
fn settle(editor: &mut Editor<'_>, must_clean: bool) {
    for round in 0..PROMOTION_ROUNDS {
        if !(promote::promote(editor, Indexing::Constant) || (must_clean && round == 0)) {
            break;
        }
        clean(editor);
    }
}

fn clean(editor: &mut Editor<'_>) {
    simplify::simplify(editor);
    branches::tidy(editor);
    dead_code::sweep(editor);
    if branches::make_selects(editor) {
        simplify::simplify(editor);
        branches::tidy(editor);
        dead_code::sweep(editor);
    }
}

/// What one quick look at a function finds for the middle end to do.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Survey {
    has_allocas: bool,
    has_flat_accesses: bool,
    /// Of anything but intrinsics and assembly.
    has_calls: bool,
}

impl Survey {
    fn of(module: &Module, function: &Function) -> Survey {
        let mut survey = Survey::default();
        function.all_insts().filter(|&inst| function[inst].opcode >= Opcode::Alloca).for_each(|inst| {
            survey.has_allocas |= function[inst].opcode == Opcode::Alloca;
            if let Some(pointer) = function.pointer_operand(inst) {
                survey.has_flat_accesses |=
                    module.types.address_space(module.type_of(function, pointer)) == Some(address_space::FLAT);
            } else if let Some(callee) = function.direct_callee(inst) {
                survey.has_calls |= !module[callee].is_intrinsic();
            }
        });
        survey
    }
}

fn remove_unused_globals(module: &mut Module) {
    if !module.globals().any(|(_, global)| global.linkage.is_discardable()) {
        return;
    }
    let roots = module.globals().filter(|(_, global)| !global.linkage.is_discardable() || global.is_kernel());
    let mut pending: Vec<GlobalId> = roots.map(|(id, _)| id).collect();
    let mut references = References::new(module);
    pending.iter().for_each(|&id| references.skip(id));
    references.of_metadata(module, &mut pending);
    let mut is_used = vec![false; module.global_count()];
    while let Some(id) = pending.pop() {
        is_used[id.index()] = true;
        references.of_global(module, id, &mut pending);
    }
    let unused: Vec<GlobalId> = module.globals().map(|(id, _)| id).filter(|id| !is_used[id.index()]).collect();
    unused.into_iter().for_each(|id| module.remove_global(id));
}
