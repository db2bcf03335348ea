//! The passes, in order.

use wavec_ir::GlobalId;
use wavec_mir::Function;

use crate::graph::{self, Layout, Uniformity};
use crate::{
    Error, Options, Program, Result, alloc, branches, dead_code, early_clobbers, frame, late, lower, peephole, pseudos,
    select, whole_wave,
};

pub struct Pass {
    /// LLVM's name, where LLVM has a pass with the same job.
    pub name: &'static str,
    pub run: fn(&mut Function, &Options) -> Result<()>,
}

/// A pass that takes no options and cannot fail.
macro_rules! simple {
    ($name:literal, $run:path) => {
        Pass {
            name: $name,
            run: |function, _| {
                $run(function);
                Ok(())
            },
        }
    };
}

/// Everything between selection and emission.
pub const PASSES: &[Pass] = &[
    simple!("dead-mi-elimination", dead_code::remove_dead_code),
    simple!("si-fold-operands", peephole::fold_operands),
    simple!("mark-early-clobbers", early_clobbers::mark_early_clobbers),
    Pass { name: "si-wqm", run: |function, _| whole_wave::enter_whole_wave_mode(function) },
    Pass { name: "si-pre-allocate-wwm-regs", run: |function, _| whole_wave::reserve_whole_wave_registers(function) },
    Pass {
        name: "register-coalescer",
        run: |function, options| {
            checked(function, options, |function| {
                alloc::coalesce(function);
                Ok(())
            })
        },
    },
    Pass {
        name: "machine-scheduler",
        run: |function, options| {
            crate::schedule::schedule(function, options);
            Ok(())
        },
    },
    Pass {
        name: "allocate",
        run: |function, options| checked(function, options, |function| alloc::allocate(function, options)),
    },
    Pass { name: "prologepilog", run: frame::build_frame },
    Pass { name: "postrapseudos", run: |function, _| pseudos::expand_pseudos(function) },
    simple!("simplify-branches", branches::simplify_branches),
    simple!("separate-lane-masks", peephole::separate_lane_masks),
    simple!("si-shrink-instructions", peephole::shrink_instructions),
    simple!("gcn-create-vopd", peephole::pair_for_dual_issue),
    simple!("si-pre-emit-peephole", peephole::tidy_before_emission),
    Pass { name: "expand-inline-asm", run: |function, _| late::expand_inline_asm(function) },
    simple!("move-shift-amounts", late::move_shift_amounts),
    simple!("work-around-errata", late::work_around_errata),
    simple!("si-memory-legalizer", late::apply_memory_model),
    simple!("si-insert-waitcnts", late::insert_waits),
    simple!("post-RA-hazard-rec", late::cure_hazards),
    simple!("amdgpu-wait-sgpr-hazards", late::cure_sgpr_hazards),
    simple!("si-insert-hard-clauses", late::insert_clauses),
    simple!("amdgpu-insert-delay-alu", late::insert_delay_hints),
];

/// Told as each step ends, with the machine code once there is some.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, Option<&Function>);

/// Compiles one function, down to physical registers. It waits for its callees, so start functions in the order of
/// [`Analysis::work`](crate::Analysis::work).
pub fn compile_function(
    program: &Program<'_>,
    global: GlobalId,
    code: wavec_ir::Function,
    observer: Observer<'_>,
) -> Result<Function> {
    let report = program.call_order.report(global);
    let (mut graph, function) = lower::lower(program, global, &code)?;
    drop(code);
    observer("lower", None);
    let layout = Layout::new(&mut graph);
    if function.is_kernel() {
        graph::mark_unclobbered_loads(&mut graph, &layout);
    }
    graph::merge_accesses(&mut graph, &layout);
    graph.stop_reusing_nodes();
    graph::place_nodes(&mut graph, &layout);
    let uniformity = Uniformity::new(&graph, &layout);
    observer("place", None);
    select::check_tail_calls(&graph, &layout, &uniformity)?;
    let mut function = select::select(&graph, &layout, &uniformity, function);
    drop((graph, layout, uniformity));
    program.call_order.learn_from_callees(&mut function);
    observer("select", Some(&function));
    for pass in PASSES {
        (pass.run)(&mut function, program.options)?;
        observer(pass.name, Some(&function));
        if program.options.verify {
            wavec_mir::verify(&function).map_err(|error| Error::internal(format!("after {}: {error}", pass.name)))?;
        }
    }
    report.make(&function);
    Ok(function)
}

/// Runs a pass that renames registers, under the allocation checker if verification is on.
fn checked(function: &mut Function, options: &Options, pass: impl FnOnce(&mut Function) -> Result<()>) -> Result<()> {
    if options.verify { alloc::preserving_dataflow(function, pass) } else { pass(function) }
}
