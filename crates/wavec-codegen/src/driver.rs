//! Compiles a whole module: the passes over it, then its functions side by side, then the object.

use std::time::Duration;

use wavec_ir::{GlobalId, Module, RewriteLimit, parallel};
use wavec_mir::Function;
use wavec_opt::Library;

use crate::debug::Tracer;
use crate::emit::{self, Code, Format, Statistics};
use crate::function_driver::{Stage, compile_function};
use crate::module::{self, Analysis, Program, Unit, global_name, module_target};
use crate::pipeline::Run;
use crate::variables::Tracker;
use crate::{Error, ErrorKind, Options, PassId, Result};

/// Starting a thread costs about as much as compiling this many IR instructions.
const INSTRUCTIONS_WORTH_A_THREAD: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// Linked and optimised.
    Ir,
    /// The final code, with no more of the module than its names.
    Mir,
    Code(Format),
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Unless the switches stop at a pass.
    pub product: Product,
    /// Asks for [`Output::listing`] too.
    pub listing: bool,
    /// The most threads; 0 for one on each core.
    pub jobs: usize,
    pub time_passes: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    /// The same code as assembly.
    pub listing: Option<Vec<u8>>,
    pub statistics: Vec<Statistics>,
    /// Summed over functions, in order of first use.
    pub timings: Vec<(&'static str, Duration)>,
}

impl From<String> for Output {
    fn from(text: String) -> Output {
        Output { bytes: text.into_bytes(), ..Output::default() }
    }
}

/// A function to compile. It owns its code, whose memory can then serve the passes that follow lowering.
struct Job {
    /// In the output.
    place: usize,
    id: GlobalId,
    code: wavec_ir::Function,
}

/// Compiles a verified module. The output does not depend on the number of threads, nor does the choice of error.
pub fn compile_module(
    module: Module,
    libraries: Vec<Library<'_>>,
    options: &Options,
    request: Request,
) -> Result<Output> {
    options.switches.check()?;
    let options = &Options { rewrites: RewriteLimit::new(options.switches.max_rewrites), ..options.clone() };
    let mut tracer = Tracer::new(&options.switches, &options.rewrites, request.time_passes);
    let mut unit = Unit::new(module, libraries, options, request.product == Product::Code(Format::Linked));
    let last = match options.switches.stop_after {
        Some(id) if matches!(id.pass().run, Run::InMiddleEnd) => PassId::MIDDLE_END,
        Some(id) => id,
        None if request.product == Product::Ir => PassId::LAST_FOR_ANY_TARGET,
        None => PassId::LAST,
    };
    run_module_passes(&mut unit, &mut tracer, last, request.jobs)?;
    let output = if last < PassId::LOWER {
        wavec_ir::print(&unit.module).into()
    } else {
        generate_code(&mut unit, &mut tracer, last, request)?
    };
    tracer.finish();
    Ok(Output { timings: tracer.clock.laps, ..output })
}

/// Runs the passes that suit any target.
pub fn optimise(module: Module, options: &Options) -> Result<Module> {
    let mut tracer = Tracer::new(&options.switches, &options.rewrites, false);
    let mut unit = Unit::new(module, Vec::new(), options, false);
    run_module_passes(&mut unit, &mut tracer, PassId::LAST_FOR_ANY_TARGET, 1).map(|()| unit.module)
}

fn run_module_passes(unit: &mut Unit<'_, '_>, tracer: &mut Tracer<'_>, last: PassId, jobs: usize) -> Result<()> {
    for id in PassId::all().take_while(|&id| id <= last) {
        match id.pass().run {
            Run::Module(_) | Run::MiddleEnd if !tracer.starts(id) => {}
            Run::Module(run) => run(unit)?,
            Run::MiddleEnd => module::optimise(unit, jobs, tracer.is_watching().then_some(&mut *tracer)),
            _ => continue,
        }
        _ = tracer.ends(id, None, &|| wavec_ir::print(&unit.module));
        if unit.options.verify {
            wavec_ir::verify(&unit.module)
                .map_err(|error| Error::internal(format!("after {}: {error}", id.pass().name)))?;
        }
    }
    Ok(())
}

fn generate_code(unit: &mut Unit<'_, '_>, tracer: &mut Tracer<'_>, last: PassId, request: Request) -> Result<Output> {
    let is_stopped = unit.options.switches.stop_after.is_some();
    if request.product == Product::Code(Format::Linked) && !is_stopped {
        wavec_opt::check_rocm_libraries(&unit.module)?;
    }
    let options = &Options { target: module_target(&unit.module, unit.options.target)?, ..unit.options.clone() };
    let (module, reach) = unit.with_reach();
    let analysis = Analysis::new(module, reach);
    let module_text = if is_stopped { wavec_ir::print(module) } else { String::new() };
    let work = analysis.work(module).into_iter();
    let work = work.filter_map(|(place, id)| Some(Job { place, id, code: module[id].body.as_mut()?.take_code() }));
    let (work, module) = (work.collect(), &unit.module);
    let program = Program::new(module, options, analysis);
    tracer.clock.lap("module analysis");

    let jobs = if options.switches.needs_one_thread() { 1 } else { request.jobs };
    let names = |global| global_name(module, global);
    match request.product {
        _ if last < PassId::SELECT => {
            Ok(compile_all(&program, work, jobs, tracer, |stage| Ok(stage.text(&program)))?.join("\n").into())
        }
        Product::Code(format) if !is_stopped => {
            let wants_text = format == Format::Assembly || request.listing;
            let encode = |stage| {
                let (function, tracker) = machine_code(stage)?;
                Code::with_variables(&program, function, tracker.as_deref(), wants_text)
            };
            let functions = compile_all(&program, work, jobs, tracer, encode)?;
            let write = |format| emit::write_module(module, options.target, &functions, format);
            let (bytes, statistics) = write(format)?;
            let listing = request.listing.then(|| write(Format::Assembly)).transpose()?.map(|(text, _)| text);
            tracer.clock.lap("write");
            Ok(Output { bytes, listing, statistics, timings: Vec::new() })
        }
        _ => {
            let functions = compile_all(&program, work, jobs, tracer, |stage| Ok(machine_code(stage)?.0))?;
            Ok(match is_stopped {
                true => wavec_mir::text::print_resumable(&module_text, &functions, &names).into(),
                false => wavec_mir::text::print_module(&functions, &names).into(),
            })
        }
    }
}

fn machine_code(stage: Stage) -> Result<(Function, Option<Box<Tracker>>)> {
    let Stage::Machine(function, tracker) = stage else { return Err(Error::internal("the function was not selected")) };
    Ok((*function, tracker))
}

fn compile_all<T: Send>(
    program: &Program<'_>,
    work: Vec<Job>,
    jobs: usize,
    tracer: &mut Tracer<'_>,
    finish: impl Fn(Stage) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (module, options) = (program.module, program.options);
    let compile = |Job { id, code, .. }: Job, tracer: &mut Tracer<'_>| {
        let finished = compile_function(program, id, code, tracer).and_then(&finish);
        tracer.clock.lap("encode");
        finished.map_err(|error| {
            match error.kind {
                // Bitcode has no positions to say which function it was.
                kind if kind == ErrorKind::Internal || error.position.unwrap_or(module[id].position) == 0 => {
                    Error { message: format!("in `@{}`: {}", module.name(id), error.message), ..error }
                }
                _ => error,
            }
            .at(module[id].position)
        })
    };
    let threads =
        parallel::thread_count(jobs, work.iter().map(|job| job.code.inst_count()), INSTRUCTIONS_WORTH_A_THREAD);
    if threads == 1 {
        return in_order(work.into_iter().map(|job| (job.place, compile(job, tracer))).collect());
    }
    let mut tracers: Vec<_> =
        (0..threads).map(|_| Tracer::new(&options.switches, &options.rewrites, tracer.clock.is_running())).collect();
    let results = parallel::share(&mut tracers, work, |tracer, job| (job.place, compile(job, tracer)));
    tracers.into_iter().for_each(|other| tracer.clock.absorb(other.clock));
    in_order(results.into_iter().flatten().collect())
}

fn in_order<T>(mut results: Vec<(usize, Result<T>)>) -> Result<Vec<T>> {
    results.sort_unstable_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}
