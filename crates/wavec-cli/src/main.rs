//! The `wavec` command. Each subcommand is a module with its `Arguments` and a `run` function.

mod check;
mod compile;
mod diagnostic;
mod disasm;
mod files;
mod heap;
mod info;
mod llc;
mod llvm_flags;
mod opt;
mod reduce;
mod run;
mod split;
mod targets;
mod workbench;

use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

/// A compiler back end for AMD GPUs: LLVM IR in, HSA code object out.
#[derive(Parser)]
#[command(name = "wavec", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile LLVM IR to a code object
    Compile(compile::Arguments),
    /// Run a kernel on the emulator
    Run(run::Arguments),
    /// Print the instructions of a code object
    Disasm(disasm::Arguments),
    /// Print the kernels of a code object, their arguments and their resources
    Info(info::Arguments),
    /// Stand in for llc: run single passes over machine IR
    Llc(llvm_flags::Words),
    /// Stand in for opt: rename, strip or optimise IR
    Opt(llvm_flags::Words),
    /// Stand in for llvm-split: cut a module into parts that compile by themselves
    Split(llvm_flags::Words),
    /// Stand in for FileCheck: check text against directives
    Check(llvm_flags::Words),
    /// Stand in for llvm-reduce: shrink IR or MIR while a test finds it interesting
    Reduce(llvm_flags::Words),
    /// List what a reviewer would ask of a test
    Lint(workbench::Lint),
    /// Clean a test, as far as it goes on passing
    Tidy(workbench::Tidy),
    /// Write a test's check lines from the output of its RUN lines
    Bless(workbench::Rewrite),
    /// List the processors that --cpu accepts
    Targets,
}

fn main() -> ExitCode {
    let words = command_line();
    if words.get(1).is_some_and(|subcommand| subcommand == "compile") {
        heap::open();
    }
    let outcome = match CommandLine::parse_from(words).command {
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Disasm(arguments) => disasm::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Llc(words) => llc::run(&words),
        Command::Opt(words) => opt::run(&words),
        Command::Split(words) => split::run(&words),
        Command::Check(words) => return check::run(&words),
        Command::Reduce(words) => reduce::run(&words),
        Command::Lint(arguments) => workbench::lint(&arguments),
        Command::Tidy(arguments) => workbench::tidy(&arguments),
        Command::Bless(arguments) => workbench::bless(&arguments),
        Command::Targets => targets::run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report(&error),
    }
}

/// Through a link that has the name of one of LLVM's tools, wavec is that tool.
fn command_line() -> Vec<OsString> {
    const LINKS: [(&str, &str); 4] = [("llc", "llc"), ("FileCheck", "check"), ("llvm-split", "split"), ("opt", "opt")];
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let name = words.first().and_then(|program| Path::new(program).file_stem());
    if let Some((_, subcommand)) = LINKS.iter().find(|link| name == Some(link.0.as_ref())) {
        words.insert(1, subcommand.into());
    }
    words
}

fn report(error: &anyhow::Error) -> ExitCode {
    /// `EX_SOFTWARE`, so that a script can tell wavec's own bug from a refusal.
    const OWN_BUG: u8 = 70;
    let Some(diagnostic) = error.downcast_ref::<diagnostic::Diagnostic>() else {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    };
    eprintln!("{diagnostic}");
    if diagnostic.is_own_bug() { ExitCode::from(OWN_BUG) } else { ExitCode::FAILURE }
}
