//! Takes one function through the pipeline, from lowering on.

use wavec_ir::GlobalId;
use wavec_mir::Function;

use crate::debug::Tracer;
use crate::lower::{Lowered, lower};
use crate::module::{Program, global_name};
use crate::pipeline::Run;
use crate::variables::Tracker;
use crate::{Error, PassId, Result, select};

/// A function after a pass.
pub enum Stage {
    Graph(Box<Lowered>),
    Machine(Box<Function>, Option<Box<Tracker>>),
}

impl Stage {
    pub fn text(&self, program: &Program<'_>) -> String {
        let names = |global| global_name(program.module, global);
        match self {
            Stage::Graph(lowered) => lowered.text(&names),
            Stage::Machine(function, _) => wavec_mir::text::print_function(function, &names),
        }
    }

    fn verify(&self) -> std::result::Result<(), String> {
        match self {
            Stage::Graph(lowered) => wavec_graph::verify(&lowered.graph, lowered.layout.as_ref()),
            Stage::Machine(function, _) => wavec_mir::verify(function).map_err(|error| error.to_string()),
        }
    }
}

/// A function waits for its callees, so start them in the order of [`Analysis::work`](crate::module::Analysis::work).
pub fn compile_function(
    program: &Program<'_>,
    global: GlobalId,
    code: wavec_ir::Function,
    tracer: &mut Tracer<'_>,
) -> Result<Stage> {
    let report = program.call_order.report(global);
    tracer.starts(PassId::LOWER);
    let mut stage = Stage::Graph(Box::new(lower(program, global, &code)?));
    // A long function is bound by the caches, so each form is freed as soon as the next is made.
    drop(code);
    let name = program.module.name(global);
    for id in PassId::all().skip(PassId::LOWER.0.into()) {
        if id != PassId::LOWER && tracer.starts(id) {
            stage = run(id.pass().run, stage, program)?;
        }
        // This changes no code, so it is no pass.
        if let (PassId::ALLOCATE, Stage::Machine(function, Some(tracker))) = (id, &mut stage) {
            tracker.after_allocation(function, program.options)?;
        }
        let flow = tracer.ends(id, Some(name), &|| stage.text(program));
        if program.options.verify {
            stage.verify().map_err(|error| Error::internal(format!("after {}: {error}", id.pass().name)))?;
        }
        if flow.is_break() {
            return Ok(stage);
        }
    }
    if let Stage::Machine(function, _) = &stage {
        report.make(function);
    }
    Ok(stage)
}

fn run(pass: Run, mut stage: Stage, program: &Program<'_>) -> Result<Stage> {
    match (pass, &mut stage) {
        (Run::Graph(run), Stage::Graph(lowered)) => run(lowered),
        (Run::Machine(run), Stage::Machine(function, _)) => run(function, program.options)?,
        _ => {
            let (Run::Select, Stage::Graph(lowered)) = (pass, stage) else {
                return Err(Error::internal("a pass is out of order"));
            };
            let (mut function, tracker) = select::select(*lowered)?;
            program.call_order.learn_from_callees(&mut function);
            return Ok(Stage::Machine(Box::new(function), tracker));
        }
    }
    Ok(stage)
}
