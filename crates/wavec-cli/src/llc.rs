//! `wavec llc`: LLVM's `llc`, as far as its flags go, over wavec's own passes.

use std::path::{Path, PathBuf};

use anstream::eprintln;
use anyhow::{Context, Result, anyhow, bail};
use clap::{Parser, ValueEnum};
use wavec_codegen::emit::Format;
use wavec_codegen::{
    Analysis, Clock, Error, MachineModule, Options, PASSES, Pass, Program, Request, compile_function, compile_module,
    embedded_module, global_name,
};
use wavec_ir::Module;
use wavec_isa::{Processor, Target};
use wavec_mir::Function;
use wavec_mir::text::{Document, print_function, print_resumable};

use crate::diagnostic::Diagnostic;
use crate::files;
use crate::llvm_flags::Words;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FileType {
    Asm,
    Obj,
    Null,
}

/// Compile IR, or run passes over machine IR. Every flag takes one dash or two.
#[derive(Parser)]
#[command(name = "wavec llc", no_binary_name = true, args_override_self = true, after_help = crate::help::LLC)]
struct Flags {
    /// LLVM IR, or MIR if the name ends in .mir
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write [default: the input's name with another extension]
    #[arg(short)]
    output: Option<PathBuf>,
    /// The input's language, where its name does not tell
    #[arg(short = 'x', value_parser = ["ir", "mir"])]
    language: Option<String>,
    /// Must be for amdgcn
    #[arg(long, alias = "march")]
    mtriple: Option<String>,
    /// The processor [default: the module's `target-cpu`]
    #[arg(long)]
    mcpu: Option<String>,
    /// Features, such as +wavefrontsize64, +cumode and -xnack
    #[arg(long, allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// Accepted; every level runs the same passes
    #[arg(short = 'O', value_parser = clap::value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    #[arg(long, value_enum, default_value = "asm")]
    filetype: FileType,
    /// Run only these passes, or `none`, and print MIR
    #[arg(long, alias = "passes", value_delimiter = ',', conflicts_with_all = ["start", "stop"])]
    run_pass: Vec<String>,
    #[arg(long, group = "start")]
    start_before: Option<String>,
    #[arg(long, group = "start")]
    start_after: Option<String>,
    #[arg(long, group = "stop")]
    stop_before: Option<String>,
    #[arg(long, group = "stop")]
    stop_after: Option<String>,
    /// Check the code after each pass
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "1", value_parser = clap::builder::BoolishValueParser::new())]
    verify_machineinstrs: Option<bool>,
    /// Accepted; no property is printed that the input lacks
    #[arg(long)]
    simplify_mir: bool,
    /// Print each function after each pass, on standard error
    #[arg(long)]
    print_after_all: bool,
    /// Print the time that each pass took over MIR, on standard error
    #[arg(long)]
    time_passes: bool,
}

pub fn run(words: &Words) -> Result<()> {
    let flags: Flags = words.parse()?;
    if let Some(triple) = flags.mtriple.as_ref().filter(|triple| !triple.starts_with("amdgcn")) {
        bail!("the triple `{triple}` is not supported: wavec compiles for amdgcn");
    }
    if flags.filetype != FileType::Null {
        files::keep_inputs([&*flags.input], &flags.output_path())?;
    }
    let input = files::read_module(&flags.input)?;
    let is_mir = flags.language.as_ref().map_or(flags.input.extension() == Some("mir".as_ref()), |it| it == "mir");
    let output = if is_mir { from_mir(&flags, &input) } else { from_ir(&flags, &input) };
    let output = output.map_err(|error| match error.downcast::<Error>() {
        Ok(error) => Diagnostic::new(&flags.input, wavec::Error::from_codegen(error, &input)).into(),
        Err(other) => other,
    })?;
    if flags.filetype == FileType::Null { Ok(()) } else { files::write(&flags.output_path(), &output) }
}

fn position_of(name: &str) -> Result<usize> {
    PASSES.iter().position(|pass| pass.name == name).ok_or_else(|| {
        let names: Vec<&str> = PASSES.iter().map(|pass| pass.name).collect();
        anyhow!("unknown pass `{name}`; the passes are {}", names.join(", "))
    })
}

impl Flags {
    fn prints_mir(&self) -> bool {
        !self.run_pass.is_empty() || self.stop_before.is_some() || self.stop_after.is_some()
    }

    fn output_path(&self) -> PathBuf {
        let extension = if self.filetype == FileType::Obj { "o" } else { "s" };
        let beside_input =
            || if self.input == Path::new("-") { "-".into() } else { self.input.with_extension(extension) };
        self.output.clone().unwrap_or_else(beside_input)
    }

    fn passes(&self) -> Result<Vec<&'static Pass>> {
        if !self.run_pass.is_empty() {
            return self
                .run_pass
                .iter()
                .filter(|name| *name != "none")
                .map(|name| Ok(&PASSES[position_of(name)?]))
                .collect();
        }
        let place = |before: &Option<String>, after: &Option<String>, otherwise: usize| match (before, after) {
            (Some(name), _) => position_of(name),
            (_, Some(name)) => position_of(name).map(|position| position + 1),
            _ => Ok(otherwise),
        };
        let start = place(&self.start_before, &self.start_after, 0)?;
        let passes = PASSES.get(start..place(&self.stop_before, &self.stop_after, PASSES.len())?);
        Ok(passes.context("the pass to stop at comes before the one to start at")?.iter().collect())
    }

    fn format(&self) -> Format {
        if self.filetype == FileType::Asm { Format::Assembly } else { Format::Relocatable }
    }

    fn show(&self, pass: &str, function: &Function, module: &Module) {
        if self.print_after_all {
            eprintln!("# After {pass}\n{}", print_function(function, &|global| global_name(module, global)));
        }
    }

    fn options(&self, module: &Module) -> Result<Options> {
        let mut own = module
            .functions()
            .filter_map(|(id, _)| module.string_attribute(module.function_attributes(id), "target-cpu"));
        let name = self.mcpu.as_deref().or_else(|| own.next()).context("no processor is given: pass -mcpu")?;
        let processor = Processor::from_name(name).with_context(|| {
            format!(
                "the processor `{name}` is not supported; these are: {}",
                Processor::ALL.map(Processor::name).join(", ")
            )
        })?;
        let target = Target::new(processor).with_features(&self.mattr.join(","));
        Ok(Options { verify: self.verify_machineinstrs == Some(true), ..Options::new(target) })
    }
}

fn from_mir(flags: &Flags, input: &[u8]) -> Result<Vec<u8>> {
    let passes = flags.passes()?;
    let text = std::str::from_utf8(input)
        .map_err(|error| Error::invalid("this is not UTF-8").at(error.valid_up_to() as u32))?;
    if let Some(place) = text.find('\r').filter(|_| !text.contains('\n')) {
        return Err(Error::invalid("lines must end in LF or CR LF, not in CR alone").at(place as u32).into());
    }
    let document = Document::parse(text).map_err(Error::from)?;
    let module = embedded_module(&document)?;
    let options = flags.options(&module)?;
    let mut machine = MachineModule::read(&document, module, options.target, &flags.mattr.join(","))?;
    if !passes.is_empty() || !flags.prints_mir() {
        machine.require_known_opcodes()?;
    }
    if !flags.prints_mir() {
        machine.require_saved_registers()?;
    }
    let mut clock = Clock::new(flags.time_passes);
    for function in &mut machine.functions {
        // LLVM's verifier lets through code that the target cannot encode, and tests rely on that.
        let fault = options.verify.then(|| wavec_mir::verify(function).err()).flatten();
        if let Some(fault) = &fault {
            eprintln!("warning: the input is not verified further: {fault}");
        }
        for pass in &passes {
            (pass.run)(function, &options)?;
            clock.lap(pass.name);
            flags.show(pass.name, function, &machine.module);
            if options.verify && fault.is_none() {
                wavec_mir::verify(function).with_context(|| format!("after {}", pass.name))?;
            }
        }
    }
    if flags.time_passes {
        crate::compile::print_timings(&clock.laps)?;
    }
    Ok(if flags.prints_mir() { machine.print().into_bytes() } else { machine.emit(&options, flags.format())? })
}

fn from_ir(flags: &Flags, input: &[u8]) -> Result<Vec<u8>> {
    if !flags.run_pass.is_empty() || flags.start_before.is_some() || flags.start_after.is_some() {
        bail!("-run-pass, -start-before and -start-after need MIR: name a .mir file, or pass -x mir");
    }
    let located = |error| Diagnostic::new(&flags.input, wavec::Error::from_ir(&error, input));
    let mut module = wavec_ir::parse(input).map_err(located)?;
    module.triple = flags.mtriple.clone().or(module.triple);
    wavec_ir::verify(&module).map_err(located)?;
    let (options, passes) = (flags.options(&module)?, flags.passes()?);
    if flags.prints_mir() || flags.print_after_all {
        let mut module = module.clone();
        let analysis = Analysis::new(&mut module, options.target, false)?;
        let (work, mut functions) = (analysis.work(&module), Vec::new());
        let program = Program::new(&module, &options, analysis);
        for (id, code) in work.into_iter().filter_map(|(_, id)| Some((id, module[id].body.as_deref()?.clone()))) {
            // The first machine code comes from selection, and each pass gives the next.
            let mut steps = 0..=passes.len();
            compile_function(&program, id, code, &mut |pass, function| {
                if let Some((function, step)) = function.and_then(|function| Some((function, steps.next()?))) {
                    flags.show(pass, function, &module);
                    functions.extend((step == passes.len()).then(|| function.clone()));
                }
            })?;
        }
        if flags.prints_mir() {
            functions.sort_by_key(|function| function.global);
            return Ok(print_resumable(&wavec_ir::print(&module), &functions, &|global| global_name(&module, global))
                .into_bytes());
        }
    }
    let request = Request { format: Some(flags.format()), listing: false, jobs: 0, time_passes: false };
    Ok(compile_module(module, &options, request)?.bytes)
}
