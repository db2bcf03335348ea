//! `wavec run`: launches a kernel on the emulator.

pub mod argument;
mod breakpoints;
mod npy;
mod profile;
mod stats;
mod timeline;

use std::io::{BufWriter, Stdout, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use wavec::emulator::Fault;
use wavec_emu::{Hit, Launch, Observer, Stream};
use wavec_object::CodeObject;

use crate::files;

#[derive(clap::Args)]
#[command(after_help = argument::HELP)]
pub struct Arguments {
    /// The code object, or - for standard input
    file: PathBuf,
    /// The kernel's arguments, in order
    #[arg(value_name = "ARG")]
    values: Vec<String>,
    /// The kernel to launch; needless if there is only one
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The member of a generic target to run as [default: the first]
    #[arg(long)]
    cpu: Option<wavec::Target>,
    /// Workgroups in each dimension
    #[arg(long, value_name = "X,Y,Z", value_parser = dimensions, default_value = "1")]
    grid: [u32; 3],
    /// Work-items of a workgroup in each dimension
    #[arg(long, value_name = "X,Y,Z", value_parser = dimensions)]
    block: [u32; 3],
    /// Dynamic LDS for each workgroup
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    lds: u32,
    /// Keep all workgroups resident, for a kernel that calls grid.sync()
    #[arg(long)]
    cooperative: bool,
    /// Workgroups of a cluster [default: what the kernel requires, or no clusters]
    #[arg(long, value_name = "X,Y,Z", value_parser = dimensions)]
    cluster: Option<[u32; 3]>,
    /// Write instructions, modelled cycles, and each hot loop's use of the matrix pipe and stalls, as JSON
    #[arg(long, value_name = "OUT.json")]
    stats: Option<PathBuf>,
    /// Write the modelled waves, units and stalls as a trace for Perfetto, with source lines
    #[arg(long, value_name = "OUT.json")]
    timeline: Option<PathBuf>,
    /// Print each instruction as it executes, with what it wrote
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    breakpoints: breakpoints::Arguments,
    /// Print instructions and modelled cycles by source line, or by instruction if there is no line table; then the hot loops
    #[arg(long)]
    profile: bool,
    /// Threads to run workgroups on; 0 for one a core. A run is repeatable on one
    #[arg(long, short, value_name = "N", default_value_t = 1)]
    jobs: usize,
    /// Give up after this many instructions
    #[arg(long, value_name = "N", default_value_t = Launch::DEFAULT_STEP_LIMIT)]
    max_steps: u64,
    #[command(flatten)]
    emulation: Emulation,
}

/// What `emulate` takes too.
#[derive(clap::Args)]
pub struct Emulation {
    /// Stack for each work-item, if a kernel recurses or has a dynamic alloca
    #[arg(long, value_name = "BYTES", default_value_t = Launch::DEFAULT_STACK)]
    stack: u32,
    /// Do not report these kinds of fault
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<Check>,
    /// Chooses how waves interleave
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Emulation {
    pub fn launch(&self, grid: [u32; 3], block: [u32; 3]) -> wavec::emulator::Launch {
        let mut launch = wavec::emulator::Launch::new(grid, block);
        (launch.stack_bytes, launch.seed) = (self.stack, self.seed);
        launch.allow = self.allow.iter().map(Check::fault).collect();
        launch
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Check {
    MissingWait,
    Hazard,
    OutOfBounds,
    #[value(alias = "uninitialized")]
    Uninitialised,
    Race,
    Deadlock,
}

impl Check {
    fn fault(&self) -> Fault {
        match self {
            Check::MissingWait => Fault::MissingWait,
            Check::Hazard => Fault::Hazard,
            Check::OutOfBounds => Fault::OutOfBounds,
            Check::Uninitialised => Fault::Uninitialised,
            Check::Race => Fault::Race,
            Check::Deadlock => Fault::Deadlock,
        }
    }
}

fn dimensions(text: &str) -> Result<[u32; 3], String> {
    let mut lengths = [1; 3];
    for (axis, part) in text.split(',').enumerate() {
        let length = lengths.get_mut(axis).ok_or("there are at most three dimensions")?;
        *length = part.trim().parse().map_err(|error| format!("`{part}`: {error}"))?;
    }
    Ok(lengths)
}

struct Terminal {
    /// It draws nothing unless standard error is a terminal.
    progress: ProgressBar,
    trace: Mutex<BufWriter<Stdout>>,
    stops: Mutex<breakpoints::Stops>,
}

impl Observer for Terminal {
    fn trace(&self, line: &str) {
        // A reader such as `head` may leave before the run is over.
        if let Ok(mut out) = self.trace.lock() {
            writeln!(out, "{line}").ok();
        }
    }

    fn hit(&self, hit: &Hit) {
        if self.stops.lock().is_ok_and(|mut stops| stops.is_news(hit)) {
            self.print(Stream::Output, format!("{hit}\n").as_bytes());
        }
    }

    fn print(&self, stream: Stream, text: &[u8]) {
        self.progress.suspend(|| match (stream, self.trace.lock()) {
            (Stream::Output, Ok(mut out)) => out.write_all(text).ok(),
            _ => std::io::stderr().write_all(text).ok(),
        });
    }

    fn workgroup_finished(&self) {
        self.progress.inc(1);
    }
}

impl Arguments {
    /// `buf:X:X` asks for its file to be replaced. No other output may replace an input, or another output.
    fn keep_files(&self) -> Result<()> {
        let buffers = || self.values.iter().filter_map(|text| argument::files(text));
        let inputs = || buffers().map(|(input, _)| input).chain([&*self.file]);
        let mut outputs: Vec<&Path> = Vec::new();
        for (own, output) in buffers().filter_map(|(input, output)| Some((input, output?))) {
            if !files::is_same(own, output) {
                files::keep_inputs(inputs(), output)?;
            }
            outputs.push(output);
        }
        for output in self.stats.iter().chain(&self.timeline) {
            files::keep_inputs(inputs(), output)?;
            outputs.push(output);
        }
        files::keep_outputs(&outputs)
    }

    fn launch(&self, object: &CodeObject) -> Result<Launch> {
        let mut launch = self.emulation.launch(self.grid, self.block);
        (launch.kernel, launch.lds_bytes, launch.processor) = (self.kernel.clone(), self.lds, self.cpu);
        (launch.jobs, launch.max_steps, launch.cooperative) = (self.jobs, self.max_steps, self.cooperative);
        launch.cluster = self.cluster;
        let (profile, timeline) = (self.profile, self.timeline.is_some());
        let is_timed = profile || timeline || self.stats.is_some();
        let launch = launch.for_emulator(object.metadata.kernels.iter())?;
        Ok(Launch {
            is_timed,
            profile,
            timeline,
            trace: self.trace,
            breakpoints: self.breakpoints.resolve(object, &launch.kernel)?,
            ..launch
        })
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    arguments.keep_files()?;
    let bytes = files::read(&arguments.file)?;
    let object = CodeObject::parse(&bytes).with_context(|| arguments.file.display().to_string())?;
    let launch = arguments.launch(&object)?;
    let parse = |text: &String| argument::parse(text).with_context(|| format!("argument `{text}`"));
    let (mut values, sinks): (Vec<_>, Vec<_>) = arguments.values.iter().map(parse).collect::<Result<_>>()?;

    let progress = if launch.trace { ProgressBar::hidden() } else { ProgressBar::new(launch.workgroups()) };
    let terminal = Terminal { progress, trace: Mutex::new(BufWriter::new(std::io::stdout())), stops: Mutex::default() };
    let outcome = wavec_emu::run(&object, &launch, &mut values, &terminal);
    terminal.progress.finish_and_clear();
    drop(terminal);
    let report = outcome?;

    sinks.iter().zip(&values).try_for_each(|(sink, value)| sink.deliver(value))?;
    if let Some(path) = &arguments.stats {
        files::write(path, format!("{:#}\n", stats::json(&report)).as_bytes())?;
    }
    if let Some((path, timeline)) = arguments.timeline.as_ref().zip(report.timeline.as_ref()) {
        files::write(path, timeline::json(timeline)?.as_bytes())?;
        if timeline.is_cut_short {
            eprintln!("note: the timeline ends after its first {} spans", timeline.spans.len());
        }
    }
    if arguments.profile {
        let text = profile::table(&object, &launch.kernel, &report)? + &stats::loops_as_text(&report)?;
        files::write("-".as_ref(), text.as_bytes())?;
    }
    Ok(())
}
