//! The rounds in which the middle end runs its passes.
//!
//! The back end numbers values, folds arithmetic, hoists out of loops and merges accesses by itself. What is left for
//! here changes the shape of a function: its calls, its variables in memory, its branches and its loops.

use std::ops::ControlFlow;

use wavec_ir::{Function, Module, Opcode, RewriteLimit, UnnamedAddress, address_space};

use crate::branches;
use crate::editor::Editor;
use crate::inline::Inliner;
use crate::passes::{
    DCE, INFER_ADDRESS_SPACES, INLINE, INSTCOMBINE, LOOP_ROTATE, LOOP_UNROLL, PRIVATE_ALLOCAS, PROMOTE_ALLOCA, Pass,
    SIMPLIFY_CFG, SPLIT_ADDRESSES, SROA,
};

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

/// Asked before each pass on each function, and told after it.
pub trait Observer {
    /// Whether the pass is to run.
    fn starts(&mut self, pass: &str) -> bool;
    /// Whether it ran or not. After a break, no more passes run on the function.
    fn ends(&mut self, pass: &str, function: &str, text: &dyn Fn() -> String) -> ControlFlow<()>;
}

/// Optimises the functions of a verified module. Says whether that may have left globals unused.
pub fn optimise_functions(
    module: &mut Module,
    level: Level,
    rewrites: &RewriteLimit,
    mut observer: Option<&mut dyn Observer>,
) -> bool {
    let surveys: Vec<_> = module.functions().map(|(id, body)| (id, Survey::of(module, body))).collect();
    if level == Level::Finish
        && surveys.iter().all(|&(id, survey)| survey == Survey::default() && !module[id].is_linked)
    {
        return false;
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
        editor.rewrites = rewrites.clone();
        let observer = observer.as_mut().map(|observer| &mut **observer as &mut dyn Observer);
        let mut rounds = Rounds { editor, inliner: &mut inliner, observer, is_stopped: false };
        rounds.run(&PRIVATE_ALLOCAS);
        if level != Level::None && !rounds.editor.is_left_alone() {
            rounds.optimise(is_raw);
        }
        rounds.editor.close();
    }
    level == Level::Full || (level == Level::Finish && has_calls)
}

/// One function's way through the passes.
struct Rounds<'a> {
    editor: Editor<'a>,
    inliner: &'a mut Inliner,
    observer: Option<&'a mut dyn Observer>,
    is_stopped: bool,
}

impl Rounds<'_> {
    fn optimise(&mut self, is_raw: bool) {
        branches::tidy(&mut self.editor);
        if is_raw && self.inliner.has_work(self.editor.global) {
            // A call on a path that is never taken is not worth inlining, and a pointer may turn out to be a known callee.
            self.settle(true);
        }
        let is_changed = self.run(&INLINE);
        self.settle(is_raw || is_changed);
        if is_raw {
            if self.run(&LOOP_ROTATE) {
                self.settle(true);
            }
            for _ in 0..UNROLLING_ROUNDS {
                if !self.run(&LOOP_UNROLL) {
                    break;
                }
                self.clean();
                self.settle(false);
            }
        }
        if self.run(&PROMOTE_ALLOCA) {
            self.clean();
        }
        if self.run(&INFER_ADDRESS_SPACES) {
            self.run(&DCE);
        }
        if is_raw && self.run(&SPLIT_ADDRESSES) {
            self.run(&DCE);
        }
    }

    /// Promotes variables and cleans up, until nothing more can be promoted.
    fn settle(&mut self, must_clean: bool) {
        for round in 0..PROMOTION_ROUNDS {
            if !(self.run(&SROA) || (must_clean && round == 0)) {
                break;
            }
            self.clean();
        }
    }

    fn clean(&mut self) {
        self.run(&INSTCOMBINE);
        self.run(&DCE);
        if self.run(&SIMPLIFY_CFG) {
            self.run(&INSTCOMBINE);
            self.run(&DCE);
        }
    }

    /// Says whether the pass may have left work for others.
    fn run(&mut self, pass: &Pass) -> bool {
        let Rounds { editor, inliner, observer, is_stopped } = self;
        let Some(observer) = observer else { return (pass.run)(editor, inliner) };
        if *is_stopped {
            return false;
        }
        let is_changed = observer.starts(pass.name) && (pass.run)(editor, inliner);
        editor.apply_replacements();
        let text = || editor.module.function_text(editor.global, &editor.function);
        *is_stopped = observer.ends(pass.name, editor.module.name(editor.global), &text).is_break();
        is_changed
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
