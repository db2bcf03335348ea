//! Compiles a whole module: its functions side by side, then the object.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use wavec_ir::{GlobalId, Module};
use wavec_isa::{Setting, Target};
use wavec_mir::Function;

use crate::emit::{self, Code, Format, Statistics};
use crate::{Analysis, Error, ErrorKind, Options, Program, Result, compile_function};

/// Starting a thread costs about as much as compiling this many IR instructions.
const INSTRUCTIONS_WORTH_A_THREAD: usize = 300;

#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// `None` asks for the final machine IR as text.
    pub format: Option<Format>,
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

/// A function to compile. It owns its code, whose memory can then serve the passes that follow lowering.
struct Job {
    place: usize,
    id: GlobalId,
    code: wavec_ir::Function,
}

/// The output does not depend on the number of threads, nor does the choice of error.
pub fn compile_module(mut module: Module, options: &Options, request: Request) -> Result<Output> {
    let options = &Options { target: module_target(&module, options.target)?, ..options.clone() };
    let mut clock = Clock::new(request.time_passes);
    let analysis = Analysis::new(&mut module, options.target, request.format == Some(Format::Linked))?;
    let work = analysis.work(&module).into_iter();
    let work = work.filter_map(|(place, id)| Some(Job { place, id, code: module[id].body.as_mut()?.take_code() }));
    let (work, module) = (work.collect(), &module);
    let program = Program::new(module, options, analysis);
    clock.lap("module analysis");
    let Some(format) = request.format else {
        let functions = compile_all(&program, work, request.jobs, &mut clock, Ok)?;
        let text =
            wavec_mir::text::print_module(&functions, &|global| module.name(GlobalId::from_u32(global)).to_owned());
        return Ok(Output { bytes: text.into_bytes(), timings: clock.laps, ..Output::default() });
    };
    let encode = |function| Code::new(module, function, options, format == Format::Assembly || request.listing);
    let functions = compile_all(&program, work, request.jobs, &mut clock, encode)?;
    let (bytes, statistics) = emit::write_module(module, options.target, &functions, format)?;
    let listing = request.listing.then(|| emit::write_module(module, options.target, &functions, Format::Assembly));
    let listing = listing.transpose()?.map(|(text, _)| text);
    clock.lap("write");
    Ok(Output { bytes, listing, statistics, timings: clock.laps })
}

/// The target id covers the whole object, so a function that fixes `xnack` or `sramecc` fixes it for all.
fn module_target(module: &Module, mut target: Target) -> Result<Target> {
    for (id, _) in module.functions() {
        let features = module.string_attribute(module.function_attributes(id), "target-features").unwrap_or("");
        if !features.contains("xnack") && !features.contains("sramecc") {
            continue;
        }
        for (sign, name) in features.split(',').filter_map(|feature| feature.split_at_checked(1)) {
            let setting = match name {
                "xnack" => &mut target.xnack,
                "sramecc" => &mut target.sramecc,
                _ => continue,
            };
            let wanted = if sign == "+" { Setting::On } else { Setting::Off };
            if *setting == Setting::Any {
                *setting = wanted;
            } else if *setting != wanted && *setting != Setting::Unsupported {
                let message =
                    format!("`{}` asks for {sign}{name}, and the rest of the module does not", module.name(id));
                return Err(Error::invalid(message).at(module[id].position));
            }
        }
    }
    Ok(target)
}

fn compile_all<T: Send>(
    program: &Program<'_>,
    work: Vec<Job>,
    jobs: usize,
    clock: &mut Clock,
    finish: impl Fn(Function) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let module = program.module;
    let compile = |Job { id, code, .. }: Job, clock: &mut Clock| {
        let finished = compile_function(program, id, code, &mut |pass, _| clock.lap(pass)).and_then(&finish);
        clock.lap("encode");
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
    let (count, threads) = (work.len(), thread_count(jobs, work.iter().map(|job| job.code.inst_count())));
    if threads == 1 {
        return in_order(work.into_iter().map(|job| (job.place, compile(job, clock))).collect());
    }
    let (queue, is_timed) = (Mutex::new(work.into_iter()), clock.last.is_some());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = || {
        let (mut clock, mut results) = (Clock::new(is_timed), Vec::new());
        while let Some(job) = next() {
            results.push((job.place, compile(job, &mut clock)));
        }
        (clock, results)
    };
    let shares = std::thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let helpers: Vec<_> =
            (1..threads).filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, worker).ok()).collect();
        let mut shares = vec![worker()];
        shares.extend(
            helpers.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        );
        shares
    });
    let mut results = Vec::with_capacity(count);
    for (share_clock, share) in shares {
        share_clock.laps.into_iter().for_each(|(name, time)| clock.add(name, time));
        results.extend(share);
    }
    clock.last = clock.last.map(|_| Instant::now());
    in_order(results)
}

fn in_order<T>(mut results: Vec<(usize, Result<T>)>) -> Result<Vec<T>> {
    results.sort_unstable_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}

fn thread_count(jobs: usize, sizes: impl ExactSizeIterator<Item = usize> + Clone) -> usize {
    let beside_the_largest = sizes.clone().sum::<usize>() - sizes.clone().max().unwrap_or(0);
    match (jobs, sizes.len().min(1 + beside_the_largest / INSTRUCTIONS_WORTH_A_THREAD)) {
        (_, 0 | 1) => 1,
        (0, useful) => std::thread::available_parallelism().map_or(1, usize::from).min(useful),
        (jobs, useful) => jobs.min(useful),
    }
}

/// Charges the time since the last lap to a name.
pub struct Clock {
    last: Option<Instant>,
    pub laps: Vec<(&'static str, Duration)>,
}

impl Clock {
    /// One that is not running does nothing.
    pub fn new(is_running: bool) -> Clock {
        Clock { last: is_running.then(Instant::now), laps: Vec::new() }
    }

    pub fn lap(&mut self, name: &'static str) {
        if let Some(last) = self.last {
            let now = Instant::now();
            self.add(name, now - last);
            self.last = Some(now);
        }
    }

    fn add(&mut self, name: &'static str, time: Duration) {
        match self.laps.iter_mut().find(|lap| lap.0 == name) {
            Some(lap) => lap.1 += time,
            None => self.laps.push((name, time)),
        }
    }
}
