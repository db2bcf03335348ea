//! Every pass from IR to final machine code, in order. `compile`, `llc` and the bindings all run this list.

use wavec_graph::passes as graph;
use wavec_mir::Function;
use wavec_opt::passes as opt;

use crate::lower::Lowered;
use crate::module::{self, Unit};
use crate::{Options, PassId, Result, abi, finish, prepare, regalloc, schedule};

pub struct Pass {
    /// LLVM's name, where LLVM has a pass with the same job.
    pub name: &'static str,
    /// The code is right without it.
    pub is_optional: bool,
    pub run: Run,
}

pub type MachinePass = fn(&mut Function, &Options) -> Result<()>;

#[derive(Clone, Copy)]
pub enum Run {
    Module(fn(&mut Unit<'_, '_>) -> Result<()>),
    MiddleEnd,
    /// The middle end runs it, on one function at a time and in several rounds.
    InMiddleEnd,
    /// From here on, each function goes through the list by itself.
    Lower,
    Graph(fn(&mut Lowered)),
    Select,
    Machine(MachinePass),
}

const fn required(name: &'static str, run: Run) -> Pass {
    Pass { name, is_optional: false, run }
}

const fn optional(name: &'static str, run: Run) -> Pass {
    Pass { name, is_optional: true, run }
}

const fn in_middle_end(pass: &wavec_opt::Pass) -> Pass {
    Pass { name: pass.name, is_optional: pass.is_optional, run: Run::InMiddleEnd }
}

/// These three wrap a pass that needs only the code, and cannot fail.
macro_rules! on_module {
    ($run:path) => {
        Run::Module(|unit| {
            $run(&mut unit.module);
            Ok(())
        })
    };
}
macro_rules! on_graph {
    ($run:path) => {
        Run::Graph(|lowered| lowered.with_layout($run))
    };
}
macro_rules! on_machine {
    ($run:path) => {
        Run::Machine(|function, _| {
            $run(function);
            Ok(())
        })
    };
}

pub const PASSES: &[Pass] = &[
    // Before linking, since a library's sequences may count on each rounding.
    optional("fp-contract", Run::Module(module::allow_contraction)),
    required("link", Run::Module(module::link)),
    required("upgrade-intrinsics", on_module!(wavec_opt::upgrade_intrinsics)),
    required("tail-recursion", on_module!(wavec_opt::eliminate_tail_recursion)),
    in_middle_end(&opt::PRIVATE_ALLOCAS),
    in_middle_end(&opt::SPLIT_AGGREGATES),
    in_middle_end(&opt::SROA),
    in_middle_end(&opt::INSTCOMBINE),
    in_middle_end(&opt::DCE),
    in_middle_end(&opt::JUMP_THREADING),
    in_middle_end(&opt::SIMPLIFY_CFG),
    in_middle_end(&opt::INLINE),
    in_middle_end(&opt::PROPAGATE_ARGUMENTS),
    in_middle_end(&opt::LOOP_ROTATE),
    in_middle_end(&opt::LOOP_PEEL),
    in_middle_end(&opt::LOOP_UNROLL_FULL),
    in_middle_end(&opt::PROMOTE_ALLOCA),
    in_middle_end(&opt::INFER_ADDRESS_SPACES),
    in_middle_end(&opt::HOIST_ACCESSES),
    in_middle_end(&opt::LOOP_UNSWITCH),
    in_middle_end(&opt::SINK_COMMON),
    in_middle_end(&opt::INDVARS),
    in_middle_end(&opt::LOOP_UNROLL),
    in_middle_end(&opt::SCCP),
    in_middle_end(&opt::SPLIT_ADDRESSES),
    in_middle_end(&opt::REASSOCIATE),
    in_middle_end(&opt::GVN),
    in_middle_end(&opt::REPEATED_CHOICES),
    in_middle_end(&opt::DSE),
    in_middle_end(&opt::SLP),
    in_middle_end(&opt::CODE_SINKING),
    required(MIDDLE_END, Run::MiddleEnd),
    optional(LAST_FOR_ANY_TARGET, Run::Module(module::remove_unused_globals)),
    //
    required("lower-constructors", Run::Module(module::lower_constructors)),
    required("wave-sizes", Run::Module(module::settle_wave_sizes)),
    required("launch-modes", Run::Module(module::pass_modes_down)),
    required("hidden-arguments", Run::Module(module::waive_unused_services)),
    //
    required("lower", Run::Lower),
    required("lay-out", Run::Graph(Lowered::lay_out)),
    optional("unclobbered-loads", Run::Graph(Lowered::mark_unclobbered_loads)),
    optional("merge-accesses", on_graph!(graph::merge_accesses)),
    required("dead-nodes", on_graph!(graph::remove_dead_nodes)),
    optional("narrow", on_graph!(graph::narrow_sums)),
    optional("sink", on_graph!(graph::sink_users_of_masked_loads)),
    optional("licm", Run::Graph(Lowered::hoist_invariants)),
    optional("loop-reduce", on_graph!(graph::reduce_strength)),
    optional("load-halves", on_graph!(graph::load_into_halves)),
    optional("sink-increments", on_graph!(graph::sink_increments)),
    required("lcssa", on_graph!(graph::close_loops)),
    required("uniformity", Run::Graph(Lowered::find_uniformity)),
    //
    required("select", Run::Select),
    optional("dead-mi-elimination", on_machine!(prepare::remove_dead_code)),
    required("mark-early-clobbers", on_machine!(prepare::mark_early_clobbers)),
    required("si-wqm", Run::Machine(|function, _| prepare::enter_whole_wave_mode(function))),
    required("si-pre-allocate-wwm-regs", Run::Machine(|function, _| prepare::reserve_whole_wave_registers(function))),
    optional("gather-accumulators", on_machine!(regalloc::gather_accumulators)),
    optional("register-coalescer", Run::Machine(regalloc::coalesce)),
    optional("rematerialise", Run::Machine(prepare::rematerialise)),
    optional("machine-scheduler", Run::Machine(schedule::schedule)),
    required("allocate", Run::Machine(regalloc::allocate)),
    required("prologepilog", Run::Machine(abi::frame::build_frame)),
    //
    required("postrapseudos", Run::Machine(|function, _| finish::expand_pseudos(function))),
    optional("simplify-branches", on_machine!(finish::simplify_branches)),
    optional("separate-lane-masks", on_machine!(finish::separate_lane_masks)),
    optional("si-shrink-instructions", on_machine!(finish::shrink_instructions)),
    optional("group-by-vgpr-msbs", on_machine!(finish::group_by_vgpr_msbs)),
    optional("gcn-create-vopd", on_machine!(finish::pair_for_dual_issue)),
    optional("wide-literals", on_machine!(finish::join_constant_moves)),
    optional("merge-index-regions", on_machine!(finish::merge_index_regions)),
    required("expand-inline-asm", Run::Machine(|function, _| finish::expand_inline_asm(function))),
    required("move-shift-amounts", on_machine!(finish::move_shift_amounts)),
    required("work-around-errata", on_machine!(finish::work_around_errata)),
    required("si-memory-legalizer", on_machine!(finish::apply_memory_model)),
    required("si-insert-waitcnts", on_machine!(finish::insert_waits)),
    required("force-waits", Run::Machine(finish::force_waits)),
    optional("fill-hazard-slots", on_machine!(finish::fill_hazard_slots)),
    required("post-RA-hazard-rec", on_machine!(finish::cure_hazards)),
    required("amdgpu-wait-sgpr-hazards", on_machine!(finish::cure_sgpr_hazards)),
    required("amdgpu-lower-vgpr-encoding", Run::Machine(|function, _| finish::set_vgpr_msbs(function))),
    optional("si-insert-hard-clauses", on_machine!(finish::insert_clauses)),
    optional("amdgpu-insert-delay-alu", on_machine!(finish::insert_delay_hints)),
];

const MIDDLE_END: &str = "optimise";
/// What `--emit ir` shows. The passes after it are for one target and one kind of output.
const LAST_FOR_ANY_TARGET: &str = "globaldce";

impl PassId {
    pub const MIDDLE_END: PassId = PassId::known(MIDDLE_END);
    pub const LAST_FOR_ANY_TARGET: PassId = PassId::known(LAST_FOR_ANY_TARGET);
    pub const LOWER: PassId = PassId::known("lower");
    pub const SELECT: PassId = PassId::known("select");
    pub const ALLOCATE: PassId = PassId::known("allocate");
    pub const LAST: PassId = PassId(PASSES.len() as u8 - 1);

    pub const fn named(name: &str) -> Option<PassId> {
        let mut index = 0;
        while index < PASSES.len() {
            if PASSES[index].name.eq_ignore_ascii_case(name) {
                return Some(PassId(index as u8));
            }
            index += 1;
        }
        None
    }

    const fn known(name: &str) -> PassId {
        PassId::named(name).expect("the pass is in the list")
    }

    pub fn all() -> impl DoubleEndedIterator<Item = PassId> {
        (0..=PassId::LAST.0).map(PassId)
    }

    pub fn pass(self) -> &'static Pass {
        &PASSES[usize::from(self.0)]
    }
}
