//! `wavec compile`

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use wavec::{Emit, Options, Resources, Target};

use crate::diagnostic::Diagnostic;
use crate::{debugging, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// LLVM IR, as text or bitcode; `-` for standard input
    input: PathBuf,
    /// The processor, with any modes: gfx1100, gfx942:xnack-, native [default: the module's `target-cpu`]
    #[arg(long)]
    cpu: Option<String>,
    /// Modes for functions that do not set their own: +wavefrontsize64, +cumode
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    features: Vec<String>,
    /// Where to write; `-` for standard output [default: the input's name with the format's extension]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t = Format::Hsaco)]
    emit: Format,
    /// Take from this library what the input declares and uses, such as ocml.bc
    #[arg(long, value_name = "LIBRARY")]
    link: Vec<PathBuf>,
    /// 0 leaves out the middle end; any other level runs it where the input needs it
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    /// Let any multiply and add fuse, as if each had the flag `contract`
    #[arg(long)]
    fp_contract: bool,
    /// Compile functions on at most N threads; 0 for one on each core
    #[arg(short, long, value_name = "N", default_value_t = 0)]
    jobs: usize,
    /// Check wavec's own work after every pass
    #[arg(long)]
    verify: bool,
    /// Print the time that each step took
    #[arg(long)]
    time_passes: bool,
    /// Print each function's registers, spills and occupancy
    #[arg(long)]
    stats: bool,
    #[arg(long, hide = true)]
    max_vgprs: Option<u16>,
    #[arg(long, hide = true)]
    low_vgprs: Option<u16>,
    #[arg(long, hide = true)]
    max_sgprs: Option<u16>,
    #[arg(long, hide = true)]
    branch_range: Option<u32>,
    #[command(flatten)]
    debugging: debugging::Flags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A code object that is ready to load
    Hsaco,
    /// A relocatable object
    Obj,
    /// Assembly for llvm-mc
    Asm,
    /// The final code in LLVM's MIR
    Mir,
    /// LLVM IR, linked and optimised
    Ir,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (emit, extension) = match arguments.emit {
        Format::Hsaco => (Emit::CodeObject, "hsaco"),
        Format::Obj => (Emit::Object, "o"),
        Format::Asm => (Emit::Assembly, "s"),
        Format::Mir => (Emit::Mir, "mir"),
        Format::Ir => (Emit::Ir, "opt.ll"),
    };
    let input = arguments.input.as_path();
    let named = arguments.cpu.as_deref().map(str::parse::<Target>).transpose()?;
    let source = files::read_module(input)?;
    let target = named.map_or_else(|| Target::of_module(&source).map_err(|error| Diagnostic::new(input, error)), Ok)?;
    let mut options = Options::new(target.with_features(&arguments.features.join(","))?);
    (options.emit, options.jobs, options.time_passes) = (emit, arguments.jobs, arguments.time_passes);
    (options.optimise, options.fp_contract) = (arguments.level > 0, arguments.fp_contract);
    options.libraries =
        arguments.link.iter().map(|path| files::read_module(path).map(Into::into)).collect::<Result<_, _>>()?;
    options.verify |= arguments.verify;
    options.debugging = arguments.debugging.debugging();
    (options.max_vgprs, options.low_vgprs, options.max_sgprs, options.branch_range) =
        (arguments.max_vgprs, arguments.low_vgprs, arguments.max_sgprs, arguments.branch_range);
    let is_stopped = arguments.debugging.stop_after.is_some();
    let named_after_input = || if input == "-" || is_stopped { "-".into() } else { input.with_extension(extension) };
    let destination = arguments.output.clone().unwrap_or_else(named_after_input);
    files::keep_inputs(arguments.link.iter().map(PathBuf::as_path).chain([input]), &destination)?;
    let is_text = is_stopped || matches!(emit, Emit::Assembly | Emit::Mir | Emit::Ir);
    ensure!(
        is_text || destination.as_os_str() != "-" || !std::io::stdout().is_terminal(),
        "a code object is not text: name a file with -o, or use --emit asm"
    );

    let output = wavec::compile(&source, &options)
        .map_err(|error| Diagnostic::new(error.library().map_or(input, |index| &arguments.link[index]), error))?;
    files::write(&destination, &output.bytes)?;
    if arguments.stats {
        print_resources(&output.functions)?;
    }
    if arguments.time_passes {
        print_timings(&output.timings)?;
    }
    Ok(())
}

fn print_resources(functions: &[Resources]) -> std::io::Result<()> {
    let mut out = std::io::stderr().lock();
    writeln!(out, "   code   sgprs   vgprs   agprs s-spill v-spill scratch     lds   waves  function")?;
    for each in functions {
        let registers = [each.sgprs, each.vgprs, each.agprs, each.spilled_sgprs, each.spilled_vgprs];
        let figures =
            [each.code_bytes].into_iter().chain(registers).chain([each.scratch_bytes, each.lds_bytes, each.waves]);
        writeln!(out, "{} {}", figures.map(|figure| format!("{figure:7} ")).collect::<String>(), each.name)?;
    }
    Ok(())
}

pub fn print_timings(timings: &[(&str, Duration)]) -> std::io::Result<()> {
    let (mut out, total) = (std::io::stderr().lock(), timings.iter().map(|step| step.1).sum());
    for &(name, time) in timings.iter().chain([&("total", total)]) {
        writeln!(out, "{:9.3} ms {:5.1}%  {name}", time.as_secs_f64() * 1e3, 100.0 * time.div_duration_f64(total))?;
    }
    Ok(())
}
